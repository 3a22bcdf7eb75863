"""The time column as exact ticks, checked to run forwards."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from clarifystl.logs import cells, timestamps
from clarifystl.logs.headers import Header, key
from clarifystl.logs.model import Clock, Column, ColumnError, Log, LogError
from clarifystl_models import units
from stl_grammar.trace import Array, to_ticks

NANOSECOND = Fraction(1, 10**9)
_DAY = 86400
_SPREADSHEET_DAYS = (36526, 55000)  # the years 2000 to 2050
_UNIT_IN_NAME = {"millis": "ms", "milliseconds": "ms", "micros": "µs", "microseconds": "µs"}
_WHOLE_NUMBERS = re.compile(r"(?:-?\d{1,19}\0)*+")


class Timeline(NamedTuple):
    ticks: Array
    tick: Fraction
    start: Fraction = Fraction(0)
    notes: tuple[str, ...] = ()
    clock: Clock = "seconds"


def no_time_column(headers: Sequence[Header], wanted: str | None) -> LogError:
    names = ", ".join(header.text[:40] for header in headers[:8]) + ", …" * (len(headers) > 8)
    if wanted is not None:
        return LogError(f"there is no column “{wanted}” among {names}")
    return LogError(f"none of the columns ({names}) is called time; name one with --time")


def of_timestamps(nanoseconds: Array, first: str) -> Timeline:
    return Timeline(nanoseconds, NANOSECOND, notes=(f"Times are seconds since {first}.",))


def from_text(
    joined: str, header: Header, unit: str | None, style: cells.Style, place: Callable[[int], str]
) -> Timeline:
    first = joined.partition(cells.SEPARATOR)[0].strip()
    if timestamps.is_timestamp(first):
        texts = joined.split(cells.SEPARATOR)
        return of_timestamps(timestamps.nanoseconds(texts, place, unit or header.unit), first)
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
    unit = unit or header.unit or _UNIT_IN_NAME.get(key(header.stem))
    stated = unit is not None
    if unit is None:
        unit = _likely_unit(values, header)
        # A logger that counts milliseconds writes whole numbers.
        if unit != "s" or (values % 1 == 0).all():
            notes = (f"“{header.text}” has no unit and is read in {unit} (see --time-unit).",)
    seconds = units.seconds_per(unit) or units.seconds_per(unit.lower())
    if seconds is None and units.kind_of(unit) != "steps":
        raise LogError(f"“{unit}” is not a unit of time; give one with --time-unit")
    if seconds == _DAY:  # a spreadsheet's date, which is exact only to the millisecond
        elapsed = np.rint((values - values[0]).astype(float) * _DAY * 1000).astype(np.int64)
        return of_timestamps(elapsed * 10**6, f"day {values[0]}")
    if values.dtype.kind == "f":
        ticks, tick = to_ticks(values)
        origin = int(ticks[0])
    else:
        origin = int(values[0])
        ticks, tick = to_ticks(
            values.astype(object if values.dtype.kind == "O" else np.int64) - origin
        )
    tick *= seconds or 1
    clock: Clock = "steps" if not seconds else "seconds" if stated or unit != "s" else "unstated"
    return Timeline(ticks, tick, origin * tick, notes, clock)


def _likely_unit(values: Array, header: Header) -> str:
    first, step = values[0], (values[-1] - values[0]) / len(values)
    dated = "date" in key(header.stem) or "stamp" in key(header.stem)
    if _SPREADSHEET_DAYS[0] <= first < _SPREADSHEET_DAYS[1] and 0 < step < (1 if dated else 1e-3):
        raise LogError(
            f"“{header.text}” starts at {first}, which could be a spreadsheet's date or seconds; "
            "say which with --time-unit day or --time-unit s"
        )
    # Only the time since 1970 is this large, and its size gives its unit away.
    sizes = {"ms": 1e12, "µs": 1e15, "ns": 1e18}
    return next((unit for unit, size in sizes.items() if size <= first < 4 * size), "s")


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
    ticks, tick, start, _, clock = timeline
    return Log(source, ticks, tick, start, tuple(columns), clock, tuple(notes))
