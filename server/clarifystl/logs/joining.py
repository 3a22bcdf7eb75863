"""Several files as one run: side by side from different loggers, or one after another."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clarifystl.logs import read_log
from clarifystl.logs.headers import Header, time_column
from clarifystl.logs.model import (
    NO_DATE,
    Column,
    ColumnError,
    Content,
    Log,
    LogError,
    Pick,
    Reading,
)
from clarifystl.logs.timeline import EPOCH, NANOSECOND, in_nanoseconds
from stl_grammar.trace import Array


class _Part(NamedTuple):
    log: Log
    shift: Fraction  # seconds from its clock to the run's
    name: str

    def ticks(self, own: Array) -> Array:
        log = self.log
        return in_nanoseconds(own, log.tick, log.start + self.shift, int(log.ticks[0]))

    @property
    def span(self) -> tuple[int, int]:
        first, last = self.ticks(self.log.ticks[[0, -1]])
        return int(first), int(last)


def read_joined(paths: Sequence[Path], reading: Reading, pick: Pick) -> Log:
    stems = [path.stem for path in paths]
    names = [s if stems.count(s) == 1 else f"{s}{n}" for n, s in enumerate(stems, 1)]

    def pick_from(name: str, headers: Sequence[Header]) -> Collection[int]:
        return {*pick(headers), *pick([_qualified(name, header) for header in headers])}

    logs = [read_log(p, reading, partial(pick_from, n)) for p, n in zip(paths, names, strict=True)]
    if len({log.clock == "steps" for log in logs}) > 1:
        raise LogError("a log whose time counts steps cannot be joined with one in seconds")
    origin, shifts, notes = _aligned(logs)
    parts = sorted(map(_Part, logs, shifts, names), key=lambda part: part.span)
    notes += [f"{log.source}: {note}" for log in logs for note in log.notes]
    span = np.array([parts[0].span[0], max(part.span[1] for part in parts)])
    clock = "seconds" if any(log.clock == "seconds" for log in logs) else logs[0].clock
    source = " + ".join(log.source for log in logs)
    start, columns = int(span[0]) * NANOSECOND, _columns(parts)
    return Log(source, span, NANOSECOND, start, columns, clock, tuple(notes), origin, False)


def _aligned(logs: Sequence[Log]) -> tuple[datetime | None, list[Fraction], list[str]]:
    """By the clock if each has one, and else by their own times."""
    origins = [log.origin for log in logs if log.origin]
    if len(origins) < len(logs):
        notes = ["Not all have a clock, so their own times are taken to agree."] if origins else []
        return None, [Fraction(0)] * len(logs), notes
    if len({origin.year == NO_DATE.year for origin in origins}) > 1:
        raise LogError("a log with only the time of day cannot be joined with one that has a date")
    zoned = {origin.tzinfo is not None for origin in origins}
    notes = ["A clock without a time zone is taken to show UTC."] if len(zoned) > 1 else []
    moments = [origin.replace(tzinfo=origin.tzinfo or UTC) for origin in origins]
    zeros = [Fraction((m - EPOCH) // timedelta(microseconds=1), 10**6) for m in moments]
    first = min(range(len(logs)), key=lambda n: zeros[n] + logs[n].start)
    return origins[first], [zero - zeros[first] for zero in zeros], notes


def _qualified(name: str, header: Header) -> Header:
    short_names = (header.text, header.stem, *header.short_names)
    return header._replace(
        text=f"{name}.{header.text}", stem=f"{name}.{header.stem}", short_names=short_names
    )


def _columns(parts: Sequence[_Part]) -> tuple[Column, ...]:
    found: dict[Header, list[tuple[_Part, Column]]] = {}
    for part in parts:
        for column in part.log.columns:
            found.setdefault(column.header, []).append((part, column))
    columns = []
    for header, pieces in found.items():
        if all(a.span[1] <= b.span[0] for (a, _), (b, _) in pairwise(pieces)):
            columns.append(Column(header, partial(_end_to_end, pieces)))
        elif time_column([header], None) is None:
            # Two loggers have this name at one time, and only a person can choose between them.
            columns += [
                Column(_qualified(part.name, header), partial(_end_to_end, [(part, column)]))
                for part, column in pieces
            ]
    return tuple(columns)


def _end_to_end(pieces: Sequence[tuple[_Part, Column]]) -> Content:
    contents = [column.load() for _, column in pieces]
    filled = [content for content in contents if not np.isnan(content.values).all()] or contents
    if len({(content.labels is None, content.unit) for content in filled}) > 1:
        raise ColumnError("is not of the same kind and unit in all the joined files")
    labels = tuple(dict.fromkeys(label for content in filled for label in content.labels or ()))
    values, ticks = [], []
    for (part, _), content in zip(pieces, contents, strict=True):
        ticks.append(part.ticks(part.log.ticks if content.ticks is None else content.ticks))
        if content.labels is None:
            values.append(content.values)
        else:
            codes = np.array([*map(labels.index, content.labels), np.nan])
            values.append(codes[np.nan_to_num(content.values, nan=-1).astype(np.intp)])
    times = np.concatenate(ticks)
    order = np.argsort(times, kind="stable")
    return Content(
        np.concatenate(values)[order],
        labels or None,
        filled[0].unit,
        sum(content.marked_missing for content in contents),
        times[order],
        tuple(note for content in contents for note in content.notes),
    )
