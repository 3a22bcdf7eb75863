"""Signals on their own time bases, and the trace that puts several of them on one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clarifystl.logs import Column, ColumnError, Log
from clarifystl.output.as_text import plural
from clarifystl.verification.gaps import Gaps, Sampling, gaps_of
from clarifystl.verification.wording import number
from stl_grammar.trace import Array, Trace


class NoValuesError(ColumnError):
    """The log has the channel, and no sample of it has a value."""


class Series(NamedTuple):
    ticks: Array  # on the log's clock
    values: Array
    gaps: Gaps
    labels: tuple[str, ...] = ()  # of an enum, whose values are indices into them
    notes: tuple[str, ...] = ()
    missing: str = ""  # its gaps, in words


def series_of(
    log: Log, column: Column, values: Array, max_gap: float | None, *, is_state: bool
) -> Series:
    """`values` has one entry for each of the column's samples, and NaN where it has no value."""
    content, title = column.content, f"“{column.header.text}”"
    ticks = rows = log.ticks if content.ticks is None else content.ticks
    absent = np.isnan(values)
    invalid = content.marked_missing
    if absent.all():
        raise NoValuesError(f"column {title} has no values")
    if absent.any():
        invalid += int(absent.sum()) - int(np.isnan(content.values).sum())
        ticks, values = ticks[~absent], values[~absent]
    only_changes = is_state and not invalid and bool((values[1:] != values[:-1]).all())
    span = int(log.ticks[0]), int(log.ticks[-1])
    sampling = Sampling(ticks, rows, span, float(1 / log.tick))
    gaps = gaps_of(sampling, max_gap, only_changes=only_changes)
    notes = [f"{title} {note}" for note in content.notes]
    missing = ""
    if len(gaps.starts):
        longest = int((gaps.stops - gaps.starts).argmax())
        ends = int(gaps.starts[longest]), min(int(gaps.stops[longest]), span[1])
        start, end = (number(log.seconds(tick)) for tick in ends)
        missing = f"{title} is missing from {start} s to {end} s"
        missing += f" (the longest of {len(gaps.starts)} gaps)" if len(gaps.starts) > 1 else ""
        missing += f", and its max_gap is {gaps.allowed * float(log.tick):.3g} s"
    elif invalid:
        notes.append(
            f"{title} has {plural(invalid, 'sample')} with no value, over which the last holds"
        )
    if gaps.on_change and content.ticks is not None:
        notes.append(f"{title} seems to be logged only when it changes, so each value holds")
    return Series(ticks, values, gaps, (), tuple(notes), missing)


class Timebase:
    """The instants at which any of some signals has a sample, or a gap begins."""

    def __init__(
        self, log: Log, series: Mapping[str, Series], *, from_start: bool, rates: bool = False
    ) -> None:
        """Without `from_start`, it begins with the first sample or gap, and not with the log.

        With `rates`, its traces tell the samples of each signal from the rows of others.
        """
        self._log, self._series = log, series
        bases = list({id(one.ticks): one.ticks for one in series.values()}.values())
        bases += [one.gaps.starts for one in series.values() if len(one.gaps.starts)]
        ends = log.ticks[[0, -1]] if from_start or log.has_rows or not bases else log.ticks[-1:]
        ticks = bases[0] if bases else ends
        if len(bases) > 1 or ticks[0] > ends[0] or ticks[-1] < ends[-1]:
            ticks = np.sort(np.concatenate((*bases, ends)), kind="stable")
            ticks = ticks[np.append(True, ticks[1:] != ticks[:-1])]
        self.ticks = ticks
        self._samples = {}
        for name, one in series.items():
            if rates and one.ticks is not ticks:
                self._samples[name] = np.zeros(len(ticks), bool)
                self._samples[name][np.searchsorted(ticks, one.ticks)] = True
        self.starts_late = any(one.ticks[0] > ticks[0] for one in series.values())

    def trace(self, *, gaps: bool = True, late_starts: bool = True) -> Trace:
        """Without `gaps` the last value holds over them, and without `late_starts` the first
        reaches back to the start."""
        rows = {name: self._values(one, gaps, late_starts) for name, one in self._series.items()}
        start = self._log.seconds(int(self.ticks[0]))
        return Trace.from_ticks(self.ticks, self._log.tick, start, rows, self._samples)

    def _values(self, series: Series, gaps: bool, late_starts: bool) -> Array:
        values = series.values
        if series.ticks is not self.ticks:
            latest = np.searchsorted(series.ticks, self.ticks, "right") - 1
            values = values[np.maximum(latest, 0)]
            starts, stops = series.gaps[:2]
            if late_starts and not (len(starts) and starts.min() < series.ticks[0]):
                values[latest < 0] = np.nan
            if gaps and len(starts):
                values[self._within(starts, stops)] = np.nan
            if gaps and self.ticks[-1] > (end := max(self._log.ticks[-1], series.ticks[-1])):
                values[self.ticks > end] = np.nan
        if not series.labels:
            return values
        return np.array([*series.labels, ""])[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def _within(self, starts: Array, stops: Array) -> Array:
        depth = np.zeros(len(self.ticks) + 1, np.int32)
        np.add.at(depth, np.searchsorted(self.ticks, starts), 1)
        np.add.at(depth, np.searchsorted(self.ticks, stops), -1)
        return np.asarray(np.cumsum(depth[:-1]) > 0)
