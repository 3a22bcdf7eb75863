"""Units as engineers spell them. Conversion is pint's, loaded only when it is needed."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any


class UnitError(ValueError):
    """A unit is unknown, or two units do not measure the same thing."""


_SECONDS = {
    Fraction(1, 10**9): "ns nsec nanosecond",
    Fraction(1, 10**6): "µs μs us usec microsecond",
    Fraction(1, 1000): "ms mS msec millisecond milli-second",
    Fraction(1): "s sec second",
    Fraction(60): "min minute",
    Fraction(3600): "h hr hour",
    Fraction(86400): "day",
    Fraction(604800): "week",
}
# Spellings by what they measure. `spelling=name` gives pint's name where it differs.
_SPELLINGS = {
    "steps": "cycle step tick frame sample scan iteration time_unit",
    "ratio": "%=percent percent pct=percent ppm ppb %RH=percent vol%=percent %LEL pu",
    "temperature": """°C=degC ℃=degC degC C=degC celsius=degC centigrade=degC °F=degF ℉=degF degF
        F=degF fahrenheit=degF K kelvin""",
    "angle": "°=degree deg degree rad mrad radian arcsec arcmin arcsecond arcminute",
    "length": """nm µm μm um mm cm m km metre meter millimetre millimeter centimetre centimeter
        kilometre kilometer micron ft feet foot inch inches mile mi NM=nmi nmi yd""",
    "speed": "kph kmh=kph kmph=kph mph kn kt=knot kts=knot knot fpm=ft/min",
    "rotation": "rpm RPM=rpm rev=revolution revolution",
    "frequency": "Hz hz=Hz kHz khz=kHz MHz GHz mHz hertz bpm=1/min fps=1/s",
    "pressure": """Pa hPa kPa kpa=kPa MPa bar mbar barg=bar bara=bar millibar psi PSI=psi psig=psi
        psia=psi atm torr Torr=torr mmHg cmH2O cmH20=cmH2O mmH2O inHg inH2O pascal kilopascal""",
    "voltage": "V v=V mV µV kV volt millivolt kilovolt VDC=V VAC=V Vdc=V Vac=V Vrms=V",
    "current": "A mA µA μA uA kA amp ampere milliamp milliampere",
    "power": "W mW kW MW GW watt kilowatt megawatt VA kVA MVA var kvar kVAr MVAr Mvar hp dBm",
    "energy": "J kJ MJ mJ Wh kWh MWh joule eV keV",
    "charge": "Ah mAh",
    "resistance": "Ω=ohm Ω=ohm mΩ=mohm kΩ=kohm MΩ=Mohm ohm kohm kOhm=kohm Mohm MOhm=Mohm megohm",
    "force": "N kN MN mN newton kilonewton lbf kgf",
    "torque": "Nm=N*m N·m=N*m kNm=kN*m mNm=mN*m",
    "mass": "g mg µg μg ug mcg kg t tonne ton gram kilogram milligram lb lbs=lb pound",
    "volume": "L l mL ml µL μL µl uL dL dl litre liter millilitre milliliter gal gallon cc",
    "flow": "lpm=L/min LPM=L/min slpm=L/min gpm=gal/min cfm=ft**3/min",
    "level": "dB dBA=dB dBa=dB db=dB decibel",
    "light": "lx lux lm cd lumen",
    "data": "bit byte kB KB=kB MB GB TB KiB MiB GiB bps kbps Mbps Gbps kbit Mbit Gbit baud",
    "other": "mol mmol µmol mEq NTU µS Gy mGy Sv mSv µSv mT µT nT µF nF pF mH IU px",
}
_PREFIXES = {"m": Fraction(1, 1000), "": Fraction(1), "k": Fraction(1000), "M": Fraction(10**6)}
_PREFIXED = re.compile(r"([mkM]?)(bar|Pa|V|A|W|Wh|J|N|Hz|ohm|m|g|L)")
_FACTOR = re.compile(r"(.+?)(?:\^?(-?[23])|([²³]))?")
_QUANTITY = re.compile(r"\s*([-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(.*?)\s*", re.S)


@cache
def _table() -> dict[str, tuple[str, str]]:
    """From each spelling to what it measures and pint's name for it."""
    table: dict[str, tuple[str, str]] = {}
    for size, words in _SECONDS.items():
        name = "hour" if size == 3600 else words.split()[0]
        table |= dict.fromkeys(words.split(), ("time", name))
    for kind, words in _SPELLINGS.items():
        for word in words.split():
            spelling, _, name = word.partition("=")
            table[spelling] = (kind, name or spelling)
    return table


def _look_up(word: str) -> tuple[str, str] | None:
    table = _table()
    if word in table:
        return table[word]
    # Symbols are case-sensitive (mV, MV); spelt-out names are not, and take a plural.
    lower = word.lower()
    for form in (lower, lower.removesuffix("s")):
        if (len(form) > 2 and form in table) or form == "hr":
            return table[form]
    return None


@lru_cache(maxsize=4096)
def _parse(unit: str) -> tuple[str, str] | None:
    unit = re.sub(
        r"(?i)^(?:°|deg(?:rees?)?) ?(c|f)(?:elsius|ahrenheit|entigrade)?\b", _degrees, unit
    )
    unit = re.sub(r"\s+per\s+|\s*/\s*", "/", unit.strip()).replace(" ", "_")
    if known := _look_up(unit):
        return known
    kinds, names = [], []
    for factor in unit.split("/"):
        match = _FACTOR.fullmatch(factor)
        whole = _look_up(factor)
        known = whole or (_look_up(match[1]) if match else None)
        if known is None or match is None:
            return None
        power = "" if whole else match[2] or {"²": "2", "³": "3"}.get(match[3], "")
        kinds.append(known[0] + power)
        names.append(f"({known[1]})**{power}" if power else f"({known[1]})")
    kind = "/".join(kinds).replace("length3", "volume")
    return {"length/time": "speed", "volume/time": "flow"}.get(kind, kind), "/".join(names)


def _degrees(match: re.Match[str]) -> str:
    return "°" + match[1].upper()


def is_unit(text: str) -> bool:
    return _parse(text) is not None


def kind_of(unit: str | None) -> str | None:
    """What the unit measures ("time", "pressure"), or None if it is unknown."""
    known = _parse(unit) if unit else None
    return known[0] if known else None


def seconds_per(unit: str) -> Fraction | None:
    known = _parse(unit)
    if known is None or known[0] != "time":
        return None
    return next(size for size, words in _SECONDS.items() if known[1] in words.split())


def parse_quantity(text: str) -> tuple[Fraction, str | None] | None:
    """A number and its unit, if the text is just that."""
    match = _QUANTITY.fullmatch(text)
    if match is None or (match[2] and not is_unit(match[2])):
        return None
    return Fraction(match[1].replace("−", "-")), match[2] or None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def _prefix_ratio(source: str, target: str) -> Fraction | None:
    """How many `target` make one `source`, if they differ only in a common prefix: bar, mbar."""
    ours, theirs = _PREFIXED.fullmatch(source), _PREFIXED.fullmatch(target)
    if ours is None or theirs is None or ours[2] != theirs[2]:
        return None
    return _PREFIXES[ours[1]] / _PREFIXES[theirs[1]]


def convert(value: Fraction, source: str, target: str, *, difference: bool = False) -> Fraction:
    """`value` in another unit. A `difference` of temperatures takes no offset."""
    ours, theirs = _parse(source), _parse(target)
    if source == target or (ours is not None and ours == theirs):
        return value
    if (size := seconds_per(source)) and (other := seconds_per(target)):
        return value * size / other
    refusal = UnitError(f"{source} cannot be converted to {target}")
    kinds = {known[0] for known in (ours, theirs) if known}
    # pint counts angles, ratios, bits and cycles as plain numbers, and would mix them.
    if len(kinds) > 1 and kinds & {"angle", "ratio", "data", "steps", "level", "frequency"}:
        raise refusal
    # Two of our own kinds never convert, and pint need not be loaded to say so.
    if "steps" in kinds or (len(kinds) > 1 and kinds <= {"time", *_SPELLINGS} - {"other"}):
        raise refusal
    names = [known[1] if known else unit for known, unit in ((ours, source), (theirs, target))]
    if not all(re.fullmatch(r"(?:[^\W\d]\w*|1|\*\*-?[23](?!\*)|[*/() ]){1,40}", n) for n in names):
        raise refusal
    if ratio := _prefix_ratio(*names):
        result = value * ratio  # loading pint takes longer than reading a hundred sentences
    else:
        if difference or any("/" in name for name in names):
            names = [re.sub(r"\bdeg([CF])", r"delta_deg\1", name) for name in names]
        try:
            result = Fraction(_registry().Quantity(value, names[0]).to(names[1]).magnitude)
        except Exception as error:  # pint's parser raises many unrelated types
            raise refusal from error
    # Factors such as π have no exact form worth printing.
    return result if result.denominator <= 10**9 else Fraction(f"{float(result):.9g}")
