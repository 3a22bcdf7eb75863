"""Names and units in a header, and which column is the time."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from clarifystl_models import units

_BRACKETED = re.compile(r"(.*?)[\s_]*(?:\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\))")
_TRAILING = re.compile(r"(.+?)(?:\s+in\s+|,\s*|\s*/\s*)(\S+)")
_NO_UNIT = {"", "-", "–", "none", "bool", "boolean", "flag", "enum", "0/1", "on/off", "true/false"}
# Units that may end a name (`speed_kmh`). A lone letter is mostly something else (`phase_a`).
_SUFFIXES = {
    **{unit.casefold(): unit for unit in re.split(r"\s+", """ns us ms s sec seconds mm cm m km ft
        kph kmh mph kts rpm Hz kHz Pa hPa kPa bar mbar psi mV kV mA kW kWh Wh Ah mAh Nm kg deg rad
        degC degF pct percent ppm lpm""")},
    "mps": "m/s", "km_h": "km/h", "m_s": "m/s", "mps2": "m/s2", "m_s2": "m/s2",
    "deg_s": "deg/s", "rad_s": "rad/s", "deg_c": "°C", "deg_f": "°F",
}  # fmt: skip
_NO_VALUE = re.compile(
    r"s?na|(?:signal|value)?(?:notavailable|unavailable|invalid|error|undefined)"
)
_CASED_SUFFIXES = ("V", "A", "W", "K", "C", "F", "N")
# The likeliest first: `T` beside `time` is a temperature.
_TIME_NAMES = (
    {"time", "timestamp", "datetime", "zeit", "zeitstempel", "temps", "tiempo", "tempo"},
    {"elapsed", "elapsedtime", "timeelapsed", "simtime", "simulationtime", "reltime", "abstime"},
    {"relativetime", "absolutetime", "logtime", "timeofday", "uhrzeit", "timestamps", "times"},
    {"t", "ts", "tout", "stamp", "epoch", "unixtime", "utc", "timeutc", "timestamputc"},
    {"seconds", "secs", "sec", "millis", "milliseconds", "micros", "microseconds"},
    {"date", "datum"},
)
DATE_NAMES = _TIME_NAMES[-1]


def key(name: str) -> str:
    """What is left of a name without its case, spaces and punctuation."""
    text = unicodedata.normalize("NFKC", name).casefold()
    # The points and signs of numbers stay: `x1.5` is not `x15`, and gear -1 is not gear 1.
    return "".join(re.findall(r"[^\W_]|(?<=\d)\.(?=\d)|^-(?=\d)|[+-]$", text))


def is_placeholder(label: str) -> bool:
    """Whether the label, in place of a number, says that there is none."""
    return _NO_VALUE.fullmatch(key(label)) is not None


class Header(NamedTuple):
    text: str
    stem: str  # without the unit
    unit: str | None = None
    guessed: bool = False  # the unit is only the end of the name
    # The rest is known only where a format describes its channels.
    short_names: tuple[str, ...] = ()  # `speed` for `Wheel.speed`
    kind: Literal["boolean", "number", "text"] | None = None
    table: tuple[tuple[float, str], ...] = ()  # what its codes stand for
    range: tuple[float, float] | None = None


def parse_header(text: str, unit: str = "") -> Header:
    """`unit` is from a row of units, or from a file's metadata."""
    text = " ".join(text.split())
    if unit := unit.strip().strip("[]()").strip():
        own = parse_header(text)
        named = own.unit if own.unit and not own.guessed and units.is_unit(own.unit) else None
        if unit.casefold() in _NO_UNIT:
            return own if named else Header(text, own.stem)
        # No unit converts to one that is in dispute.
        return Header(
            text, own.stem, f"{named} or {unit}" if named and _differ(named, unit) else unit
        )
    if match := _BRACKETED.fullmatch(text):
        inside = (match[2] or match[3] or "").strip()
        if match[1] and not inside.isdecimal():  # `wheel[2]` is an element, not a unit
            return Header(text, match[1], None if inside.casefold() in _NO_UNIT else inside)
    if (match := _TRAILING.fullmatch(text)) and units.is_unit(match[2]):
        return Header(text, match[1], match[2])
    words = re.split(r"[_\s]+|(?<=[a-z])(?=Ms$|Us$|Ns$|Sec$)", text)
    for count in (2, 1):
        suffix = "_".join(words[-count:])
        found = suffix if suffix in _CASED_SUFFIXES else _SUFFIXES.get(suffix.casefold())
        if found and len(words) > count:
            return Header(text, "_".join(words[:-count]), found, guessed=True)
    return Header(text, text)


def _differ(unit: str, other: str) -> bool:
    try:
        return units.convert(Fraction(1), unit, other) != 1
    except units.UnitError:
        return True


def channel_header(path: Sequence[str], unit: str = "") -> Header:
    """Of a channel such as `("battery", "cell", "voltage")`, which any end of its path can name."""
    last = parse_header(path[-1], unit)
    parts = ".".join(path[:-1]).strip("/").replace("/", ".").split(".") if path[1:] else []
    ends = (
        ".".join((*parts[n:], *name.split(".")[m:]))
        for name in (last.text, last.stem)
        for n, m in [(n, 0) for n in range(len(parts))]
        + [(len(parts), m) for m in range(name.count(".") + 1)]
    )
    text, stem = (".".join((*path[:-1], name)) for name in (last.text, last.stem))
    return last._replace(text=text, stem=stem, short_names=tuple(dict.fromkeys(ends)))


def time_column(headers: Sequence[Header], wanted: str | None) -> int | None:
    if wanted is not None:
        exact = (n for n, header in enumerate(headers) if header.text == wanted)
        alike = (n for n, h in enumerate(headers) if key(wanted) in (key(h.text), key(h.stem)))
        return next(exact, next(alike, None))
    for names in _TIME_NAMES:
        for index, header in enumerate(headers):
            if key(header.stem) in names and not _measures_something_else(header.unit or ""):
                return index
    return None


def _measures_something_else(unit: str) -> bool:
    return units.kind_of(unit) not in (None, "time", "steps") and not units.seconds_per(
        unit.lower()
    )
