"""The time column as exact ticks, checked to run forwards."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from clarifystl.logs import cells, timestamps
from clarifystl.logs.floats import restored
from clarifystl.logs.headers import Header, key, time_column
from clarifystl.logs.model import Choice, Clock, Column, ColumnError, Log, LogError, Reading
from clarifystl_models import units
from stl_grammar.trace import Array, to_ticks

NANOSECOND = Fraction(1, 10**9)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EPOCH_SECONDS = range(10**9, 4 * 10**9)  # no stopwatch shows these
_DAY = 86400
_LONG_STEP = 5  # between rows, which is more likely milliseconds than seconds
_TIME_UNITS = ("s", "ms", "µs", "ns", "min", "h", "day", "cycles")
_SPREADSHEET_DAYS = (36526, 55000)  # the years 2000 to 2050
_UNIT_IN_NAME = {"millis": "ms", "milliseconds": "ms", "micros": "µs", "microseconds": "µs"}
_WHOLE_NUMBERS = re.compile(r"(?:-?\d{1,19}\0)*+")


class Timeline(NamedTuple):
    ticks: Array
    tick: Fraction
    start: Fraction = Fraction(0)
    notes: tuple[str, ...] = ()
    clock: Clock = "seconds"
    origin: datetime | None = None
    choice: Choice | None = None


def time_index(headers: Sequence[Header], reading: Reading) -> int | None:
    if reading.time is None and reading.usual_time:
        usual = time_column(headers, reading.usual_time)
        if usual is not None:
            return usual
    return time_column(headers, reading.time)


def time_unit(header: Header, reading: Reading) -> str | None:
    """The unit that the user gave for this time column."""
    stated = header.unit and (units.is_unit(header.unit) or units.is_unit(header.unit.lower()))
    another = reading.usual_time and time_column([header], reading.usual_time) is None
    return reading.time_unit or (None if stated or another else reading.usual_time_unit)


def _which_unit(header: Header, options: tuple[str, ...] = _TIME_UNITS) -> Choice:
    return Choice("time_unit", f"In which unit is “{header.text}”?", options)


def no_time_column(headers: Sequence[Header], wanted: str | None) -> LogError:
    names = ", ".join(header.text[:40] for header in headers[:8]) + ", …" * (len(headers) > 8)
    if wanted is not None:
        return LogError(f"there is no column “{wanted}” among {names}")

    def unlikely(header: Header) -> tuple[bool, bool]:
        named = re.search("(?i)time|clock|clk|tick|stamp|cycle|count", header.text)
        return units.kind_of(header.unit) not in ("time", "steps"), not named

    options = tuple(header.text for header in sorted(headers, key=unlikely) if header.text)
    return LogError(
        f"none of the columns ({names}) is called time; name one with --time",
        Choice("time", "Which column is the time?", options),
    )


def of_timestamps(nanoseconds: Array, first: str, origin: datetime | None) -> Timeline:
    notes = (f"Times are seconds since {first}.",)
    return Timeline(nanoseconds, NANOSECOND, notes=notes, origin=origin)


def from_text(
    joined: str, header: Header, unit: str | None, style: cells.Style, place: Callable[[int], str]
) -> Timeline:
    first = joined.partition(cells.SEPARATOR)[0].strip()
    if timestamps.is_timestamp(first):
        texts = joined.split(cells.SEPARATOR)
        elapsed = timestamps.nanoseconds(texts, place, unit := unit or header.unit)
        return of_timestamps(elapsed, first, timestamps.moment_of(first, texts[-1], unit))
    # Nanoseconds since 1970 have more digits than a float.
    if _WHOLE_NUMBERS.fullmatch(joined + "\0") and 15 < len(first) <= 19:
        whole = np.array([int(cell) for cell in joined.split(cells.SEPARATOR)], object)
        return from_numbers(whole, header, unit, place)
    try:
        content = cells.parse(joined, style)
    except ColumnError as error:
        raise LogError(f"the time column {error}") from None
    if content.labels is not None:
        for row, cell in enumerate(joined.split(cells.SEPARATOR)):
            if not cells.is_number(cell):
                raise LogError(f"{place(row)}: “{cell[:40]}” is not a time")
    return from_numbers(content.values, header, unit or content.unit, place)


def from_numbers(
    values: Array, header: Header, unit: str | None, place: Callable[[int], str]
) -> Timeline:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise LogError(f"{place(int(np.argmin(np.isfinite(values))))} has no time")
    notes: tuple[str, ...] = ()
    choice = None
    if unit and not header.unit:  # a unit that was saved for one log may not suit the next
        notes = (f"“{header.text}” is read in {unit}.",)
    unit = unit or header.unit or _UNIT_IN_NAME.get(key(header.stem))
    stated = unit is not None
    if unit is None:
        unit = _likely_unit(values, header)
        # A logger that counts milliseconds writes whole numbers.
        if unit != "s" or all((part % 1 == 0).all() for part in (values[:100], values)):
            choice = _which_unit(header) if _is_worth_asking(values, header) else None
            notes = (f"“{header.text}” has no unit and is read in {unit} (see --time-unit).",)
    seconds = units.seconds_per(unit) or units.seconds_per(unit.lower())
    if seconds is None and units.kind_of(unit) != "steps":
        message = f"“{unit}” is not a unit of time; give one with --time-unit"
        raise LogError(message, _which_unit(header))
    if seconds == _DAY:  # a spreadsheet's date, which is exact only to the millisecond
        elapsed = np.rint((values - values[0]).astype(float) * _DAY * 1000).astype(np.int64)
        dated = _SPREADSHEET_DAYS[0] <= values[0] < _SPREADSHEET_DAYS[1]
        since = timedelta(milliseconds=round(float(values[0]) * _DAY * 1000) if dated else 0)
        moment = datetime(1899, 12, 30) + since if dated else None
        return of_timestamps(elapsed * 10**6, f"day {values[0]}", moment)
    if values.dtype.kind == "f":
        ticks, tick = to_ticks(restored(values))
        origin = int(ticks[0])
    else:
        origin = int(values[0])
        ticks, tick = to_ticks(
            values.astype(object if values.dtype.kind == "O" else np.int64) - origin
        )
    tick *= seconds or 1
    clock: Clock = "steps" if not seconds else "seconds" if stated or unit != "s" else "unstated"
    since_1970 = seconds and int(origin * tick) in EPOCH_SECONDS
    return Timeline(ticks, tick, origin * tick, notes, clock, EPOCH if since_1970 else None, choice)


def _is_worth_asking(values: Array, header: Header) -> bool:
    """A column called time that goes 0, 1, 2 gets only a note."""
    strides = values[-1] - values[0] >= _LONG_STEP * max(len(values) - 1, 1)
    return values[0] < EPOCH_SECONDS.start and (strides or time_column([header], None) is None)


def _likely_unit(values: Array, header: Header) -> str:
    first, step = values[0], (values[-1] - values[0]) / len(values)
    dated = "date" in key(header.stem) or "stamp" in key(header.stem)
    if _SPREADSHEET_DAYS[0] <= first < _SPREADSHEET_DAYS[1] and 0 < step < (1 if dated else 1e-3):
        raise LogError(
            f"“{header.text}” starts at {first}, which could be a spreadsheet's date or seconds; "
            "say which with --time-unit day or --time-unit s",
            _which_unit(header, ("day", "s")),
        )
    # Only the time since 1970 is this large, and its size gives its unit away.
    sizes = {"ms": 1e12, "µs": 1e15, "ns": 1e18}
    return next((unit for unit, size in sizes.items() if size <= first < 4 * size), "s")


def in_nanoseconds(ticks: Array, tick: Fraction, start: Fraction, first: int) -> Array:
    """`first` is the tick that stands for `start`."""
    ratio, since = tick / NANOSECOND, ticks - first
    if ratio.denominator == 1:
        scaled = since.astype(np.int64) * int(ratio)
    else:
        scaled = np.rint(since.astype(np.float64) * float(ratio)).astype(np.int64)
    return np.asarray(scaled + round(start / NANOSECOND))


def assemble(
    source: str,
    timeline: Timeline,
    columns: Sequence[Column],
    place: Callable[[int], str],
    notes: Sequence[str] = (),
) -> Log:
    steps = np.diff(timeline.ticks)
    if (backwards := np.flatnonzero(steps < 0)).size:
        row = int(backwards[0])
        by = float(-int(steps[row]) * timeline.tick)
        raise LogError(f"{place(row + 1)}: time runs backwards, by {by:g} s from {place(row)}")
    notes = [*timeline.notes, *notes]
    if (repeats := np.flatnonzero(steps == 0)).size:
        notes.append(
            f"Rows that repeat the time before them: {repeats.size}, first in "
            f"{place(int(repeats[0]) + 1)}. Only the last values at each time count."
        )
    ticks, tick, start, _, clock, origin, choice = timeline
    return Log(
        source, ticks, tick, start, tuple(columns), clock, tuple(notes), origin, True, choice
    )
