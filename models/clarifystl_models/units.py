"""Units as engineers spell them. Conversion is pint's, loaded only when it is needed."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any


class UnitError(ValueError):
    """A unit is unknown, or two units do not measure the same thing."""


class UnlikeUnitsError(UnitError):
    """They do not convert, and there is no more to say about why."""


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
    "speed": "kph kmh=kph kmph=kph mph kn=knot kt=knot kts=knot knot fpm=ft/min",
    "rotation": "rpm RPM=rpm rps rev=revolution revolution",
    "frequency": "Hz hz=Hz kHz khz=kHz MHz GHz mHz hertz bpm=1/min fps=1/s",
    "pressure": """Pa hPa kPa kpa=kPa MPa bar mbar barg=bar bara=bar millibar psi PSI=psi psig=psi
        psia=psi kPag=kPa kPaa=kPa MPag=MPa MPaa=MPa mbarg=mbar mbara=mbar
        atm torr Torr=torr mmHg cmH2O cmH20=cmH2O inHg pascal kilopascal
        mmH2O=cmH2O*mm/cm inH2O=cmH2O*inch/cm""",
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
    "data": """bit byte kB KB=kB MB GB TB KiB MiB GiB bps kbps Kbps=kbps Mbps Gbps kbit Mbit Gbit
        baud Bps=byte/s kBps=kB/s KBps=kB/s MBps=MB/s GBps=GB/s""",
    "other": "mol mmol µmol mEq NTU µS Gy mGy Sv mSv µSv mT µT nT µF nF pF mH IU px",
}
# Units of one dimension that measure different things. No factor turns one sense into another.
_SENSES = {
    "gauge pressure": "barg mbarg psig kPag MPag",
    "absolute pressure": "bara mbara psia kPaa MPaa",
    "real power": "W mW kW MW GW watt kilowatt megawatt hp",
    "apparent power": "VA kVA MVA",
    "reactive power": "var kvar kVAr MVAr Mvar",
    "a level in decibels": "dBm",
    "direct voltage": "VDC Vdc",
    "alternating voltage": "VAC Vac Vrms",
    "relative humidity": "%RH",
    "a share by volume": "vol%",
    "absorbed dose": "Gy mGy",
    "equivalent dose": "Sv mSv µSv",
    "symbols a second": "baud",
    "bits a second": "bps kbps Kbps Mbps Gbps Bps kBps KBps MBps GBps",
    "flow at standard conditions": "slpm",
    "actual flow": "lpm LPM gpm cfm",
}
_REFERENCE = re.compile(
    r"(?i)(m?bar|psi|[kM]Pa)[ _]?(?:[ _(\[])(?:(g)(?:auge)?|(a)(?:bs\.?|bsolute)?)[)\]]?"
)
_PER_TIME = re.compile(r"1 ?/ ?(min|s|sec|h)|(min|s|sec|h)(?:\^?-1|⁻¹)")
_TURNS = re.compile(r"(?:r|U|tr) ?/ ?(min|s)")
# In the name of a temperature, these make it a difference of two.
_DIFFERENCE = re.compile(
    r"\b(?:err(?:or)?|d ?t|d ?temp|delta|diff(?:erence|erential)?|rise|drop|deviation|offset|spread"
    r"|drift|overshoot|undershoot|superheat|subcooling|margin|increase|decrease|change|hysteresis"
    r"|imbalance|tolerance|ripple|swing|variation|gradient|residual|bias|mismatch|accuracy"
    r"|uniformity|stability|precision|resolution|fluctuation|excursion|uncertainty|deadband"
    r"|amplitude|repeatability|discrepancy|headroom)\b|δ"
)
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


def _listed(word: str) -> str | None:
    """The word as the table spells it."""
    table = _table()
    if word in table:
        return word
    if re.fullmatch(r"M(?:bar|rad|mol)|[kKmMgG]?B[pP][sS]", word):
        return None  # mega or milli, bytes or bits: only its case could tell
    # Symbols are case-sensitive (mV, MV); spelt-out names are not, and take a plural.
    lower = word.lower()
    for form in (lower, lower.removesuffix("s")):
        if (len(form) > 2 and form in table) or form == "hr":
            return form
    return None


def _look_up(word: str) -> tuple[str, str] | None:
    return _table().get(_listed(word) or "")


def _tidy(unit: str) -> str:
    unit = re.sub(
        r"(?i)^(?:°|deg(?:rees?)?) ?(c|f)(?:elsius|ahrenheit|entigrade)?\b", _degrees, unit.strip()
    )
    if match := _REFERENCE.fullmatch(unit):
        return match[1] + (match[2] or match[3]).lower()
    if match := _TURNS.fullmatch(unit):
        return f"rev/{match[1]}"
    return re.sub(r"\s+per\s+|\s*/\s*", "/", unit).replace(" ", "_")


@lru_cache(maxsize=4096)
def _parse(unit: str) -> tuple[str, str] | None:
    unit = _tidy(unit)
    if match := _PER_TIME.fullmatch(unit):
        return "frequency", f"1/{match[1] or match[2]}"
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
    named = {"length/time": "speed", "volume/time": "flow", "rotation/time": "rotation"}
    return named.get(kind, kind), "/".join(names)


def _degrees(match: re.Match[str]) -> str:
    return "°" + match[1].upper()


def is_unit(text: str) -> bool:
    return _parse(text) is not None


def kind_of(unit: str | None) -> str | None:
    """What the unit measures ("time", "pressure"), or None if it is unknown."""
    known = _parse(unit) if unit else None
    return known[0] if known else None


def is_kelvin(unit: str) -> bool:
    return _parse(unit) in (("temperature", "K"), ("temperature", "kelvin"))


@lru_cache(maxsize=4096)
def sense_of(unit: str) -> str | None:
    """What sets the unit apart from others of its dimension, such as "gauge pressure"."""
    word = _listed(_tidy(unit).partition("/")[0])
    return next((sense for sense, words in _SENSES.items() if word in words.split()), None)


def is_difference(name: str) -> bool | None:
    """Whether a temperature of this name is a difference of two. None if the name could be either.

    "Temperature error" is one and "oil temperature" is not, but "error trip temperature"?
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower().split()
    if not _DIFFERENCE.search(" ".join(words)):
        return False
    if words[-1] not in ("temp", "temperature"):
        return True
    return True if words[-2:-1] in (["delta"], ["diff"], ["differential"], ["d"]) else None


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
    """Called outside any `try` for a unit: a broken pint says nothing about the unit."""
    try:
        import pint

        return pint.UnitRegistry(non_int_type=Fraction)
    except Exception as error:
        advice = "pip install --force-reinstall pint"
        raise ImportError(f"pint does not load ({error!r}); try: {advice}", name="pint") from error


def _prefix_ratio(source: str, target: str) -> Fraction | None:
    """How many `target` make one `source`, if they differ only in a common prefix: bar, mbar."""
    ours, theirs = _PREFIXED.fullmatch(source), _PREFIXED.fullmatch(target)
    if ours is None or theirs is None or ours[2] != theirs[2]:
        return None
    return _PREFIXES[ours[1]] / _PREFIXES[theirs[1]]


def _as_turns(
    unit: str, known: tuple[str, str] | None, other: tuple[str, str] | None
) -> tuple[str, str] | None:
    """Beside rpm, 1/min counts revolutions. To pint it would count radians."""
    if known and other and other[0] == "rotation" and _PER_TIME.fullmatch(_tidy(unit)):
        return "rotation", "rpm" if known[1] == "1/min" else "revolution" + known[1][1:]
    return known


def product_in(powers: dict[str, int], target: str) -> Fraction:
    """How many `target` one of a product of units is: {"mV": 1, "A": 1} is 0.001 W."""
    names = {unit: known[1] for unit in (*powers, target) if (known := _parse(unit))}
    written = " · ".join(unit if n == 1 else f"{unit}^{n}" for unit, n in powers.items())
    registry = _registry()
    try:
        product = registry.Quantity(Fraction(1))
        for unit, power in powers.items():
            product = product * registry.Quantity(Fraction(1), names[unit]) ** power
        return Fraction(product.to(names[target]).magnitude)
    except Exception as error:  # pint raises many unrelated types
        raise UnlikeUnitsError(f"{written} cannot be converted to {target}") from error


def convert(value: Fraction, source: str, target: str, *, difference: bool = False) -> Fraction:
    """`value` in another unit. A `difference` of temperatures takes no offset."""
    ours, theirs = _parse(source), _parse(target)
    senses = sense_of(source), sense_of(target)
    alike = ours and theirs and ours[0] == theirs[0]
    if alike and all(senses) and senses[0] != senses[1]:
        raise UnitError(f"{source} is {senses[0]}, and {target} is {senses[1]}")
    ours, theirs = _as_turns(source, ours, theirs), _as_turns(target, theirs, ours)
    if source == target or (ours is not None and ours == theirs):
        return value
    if (size := seconds_per(source)) and (other := seconds_per(target)):
        return value * size / other
    refusal = UnlikeUnitsError(f"{source} cannot be converted to {target}")
    kinds = {known[0] for known in (ours, theirs) if known}
    # pint counts angles, ratios, bits and cycles as plain numbers, and would mix them.
    if len(kinds) > 1 and kinds & {"angle", "ratio", "data", "steps", "level", "frequency"}:
        raise refusal
    # It would also read a stranger's "counts" as a ratio, "grad" as gradians, and dBW as linear.
    turning = any(re.match("angle|rotation|frequency|ratio|level", kind) for kind in kinds)
    strange = [unit for unit, known in ((source, ours), (target, theirs)) if known is None]
    if any("dB" in unit or (turning and "arcsec" not in unit) for unit in strange):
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
        registry = _registry()
        try:
            result = Fraction(registry.Quantity(value, names[0]).to(names[1]).magnitude)
        except Exception as error:  # pint's parser raises many unrelated types
            raise refusal from error
    # Factors such as π have no exact form worth printing.
    return result if result.denominator <= 10**9 else Fraction(f"{float(result):.9g}")
