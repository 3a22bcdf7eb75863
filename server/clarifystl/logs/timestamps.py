"""Dates and times of day, as nanoseconds."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache

import numpy as np

from clarifystl.logs.model import NO_DATE, Choice, LogError
from stl_grammar.trace import Array

_SECOND = 10**9
_DAY = 86400 * _SECOND
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_STAMP = re.compile(
    r"""(?:(?P<date>\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}
        |\d{1,2}[-\ ][a-z]{3,9}\.?[-\ ]\d{2,4}|[a-z]{3,9}\.?\ \d{1,2},?\ \d{4})(?:[T_]|,?\s+|$))?
    (?:(?P<first>\d{1,4}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d|60))?
        (?:(?:[.,]|(?<=:\d\d:\d\d):(?=\d{3}))(?P<fraction>\d+))?
        \s*(?P<half>[ap]m)?
        \s*(?:Z|UTC|GMT)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ISO = r"(?:19[7-9]|2[01]\d)\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?Z?"
_ALL_ISO = re.compile(f"(?:{_ISO}\0)*+")


def is_timestamp(cell: str) -> bool:
    return bool(cell.strip() and _STAMP.fullmatch(cell.strip()))


def nanoseconds(cells: Sequence[str], place: Callable[[int], str], unit: str | None) -> Array:
    """Since the first row. `unit` says whether 10:15 starts with hours or with minutes."""
    if (quick := _iso(cells)) is not None:
        return quick
    days: list[str] = []
    clock = []
    for row, cell in enumerate(cells):
        match = _STAMP.fullmatch(cell.strip())
        if match is None or not cell.strip() or (days and bool(match["date"]) != bool(days[0])):
            raise LogError(f"{place(row)}: “{cell[:40]}” is not a time like those before it")
        days.append(match["date"])
        clock.append(_time_of_day(match, unit, place(row)) if match["first"] else 0)
    times = np.array(clock, np.int64)
    if days[0]:
        times += _day_numbers(days, times, place) * _DAY
    else:  # a clock that jumps back by nearly a day has passed midnight
        drops = np.diff(times, prepend=times[0])
        times += np.cumsum((drops < -_DAY * 23 // 24) & (drops > -_DAY)) * _DAY
    return np.asarray(times - times[0])


def moment_of(first: str, last: str, unit: str | None) -> datetime:
    """What the clock showed in the first row. Without a date that is certain, it is on NO_DATE."""
    match, later = _STAMP.fullmatch(first.strip()), _STAMP.fullmatch(last.strip())
    assert match and later
    days = {
        _ordinal(match["date"], day_first)
        for day_first in (True, False)
        if match["date"] and _ordinal(later["date"], day_first)
    } - {0}
    day = datetime.fromordinal(days.pop()) if len(days) == 1 else NO_DATE
    elapsed = _time_of_day(match, unit, "") if match["first"] else 0
    moment = day + timedelta(microseconds=elapsed // 1000)
    if match["sign"]:
        return moment.replace(tzinfo=UTC).astimezone(timezone(timedelta(seconds=_offset(match))))
    return moment.replace(tzinfo=UTC) if re.search(r"(?i)(Z|UTC|GMT)\s*$", first) else moment


def _offset(match: re.Match[str]) -> int:
    seconds = (int(match["hours"]) * 3600 + int(match["minutes"] or 0) * 60) % 86400
    return seconds if match["sign"] == "+" else -seconds


def _iso(cells: Sequence[str]) -> Array | None:
    joined = "\0".join(cells)
    if not _ALL_ISO.fullmatch(joined + "\0"):
        return None
    try:
        times = np.array(joined.replace("Z", "").split("\0"), "datetime64[ns]").astype(np.int64)
    except ValueError:
        return None
    return np.asarray(times - times[0])


def _time_of_day(match: re.Match[str], unit: str | None, place: str) -> int:
    first, second = int(match["first"]), int(match["second"])
    if match["half"]:
        first = first % 12 + (12 if match["half"].lower() == "pm" else 0)
    says = (unit or "").lower()
    if match["third"] or match["date"] or match["half"] or says.startswith("h"):
        seconds = first * 3600 + second * 60 + int(match["third"] or 0)
    elif match["fraction"] or says.startswith("m"):
        seconds = first * 60 + second
    else:
        raise LogError(
            f"{place}: “{match[0]}” could start with hours or with minutes; "
            "say which with --time-unit h or --time-unit min",
            Choice("time_unit", f"What does “{match[0]}” start with?", ("h", "min")),
        )
    if match["sign"]:
        seconds -= _offset(match)
    return seconds * _SECOND + int((match["fraction"] or "").ljust(9, "0")[:9])


def _day_numbers(dates: list[str], clock: Array, place: Callable[[int], str]) -> Array:
    """Days since the first row. 01/02/2024 needs no deciding while both readings agree."""
    readings = []
    for day_first in (True, False):
        ordinals = [_ordinal(text, day_first) for text in dates]
        if all(ordinals):
            readings.append(np.array(ordinals, np.int64) - ordinals[0])
    if not readings:
        either = (n for n, d in enumerate(dates) if not (_ordinal(d, True) or _ordinal(d, False)))
        row = next(either, None) or next(n for n, d in enumerate(dates) if not _ordinal(d, True))
        raise LogError(f"{place(row)}: “{dates[row]}” is not a date")
    if max(np.abs(days).max() for days in readings) > 36500:
        raise LogError(f"{place(int(np.abs(readings[0]).argmax()))}: the date is a century off")
    forwards = [days for days in readings if (np.diff(days * _DAY + clock) >= 0).all()] or readings
    if (differing := np.flatnonzero(forwards[0] != forwards[-1])).size:
        row = int(differing[0])
        raise LogError(
            f"{place(row)}: “{dates[row]}” could have its day or its month first; "
            "write dates as 2024-12-31"
        )
    return np.asarray(forwards[0])


@lru_cache(maxsize=1024)
def _ordinal(text: str, day_first: bool) -> int:
    """0 for what is no date."""
    numbers = re.findall(r"\d+", text)
    try:
        if word := re.search(r"[a-z]{3}", text.lower()):
            day, month, year = int(numbers[0]), _MONTHS.index(word[0]) + 1, int(numbers[1])
        elif len(numbers[0]) == 4:
            year, month, day = map(int, numbers)
        elif day_first or "." in text:
            day, month, year = map(int, numbers)
        else:
            month, day, year = map(int, numbers)
        return date(year + 2000 if year < 100 else year, month, day).toordinal()
    except ValueError:
        return 0
