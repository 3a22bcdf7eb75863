"""Where a signal went missing for so long that its last value cannot be trusted."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from stl_grammar.trace import Array

_PERIODS = 5  # that may go by without a sample
# Loggers stall for a moment: so long a gap is allowed too, unless it is this share of the log.
_STALL_SECONDS, _STALL_SHARE = 1.0, 0.05
_ENOUGH_FOR_A_PERIOD, _ENOUGH_FOR_A_RATE = 8, 30  # intervals
_GLANCE = 5000  # intervals that stand for all


class Gaps(NamedTuple):
    """In ticks. The signal is unknown from each start up to its stop."""

    starts: Array
    stops: Array
    allowed: float = math.inf
    on_change: bool = False  # it is logged only when it changes, so silence tells nothing


class Sampling(NamedTuple):
    ticks: Array  # of the samples that have a value
    rows: Array  # at which it could have had one
    span: tuple[int, int]  # of the log
    second: float  # in ticks


class _Rhythm(NamedTuple):
    usual: float  # interval
    periodic: bool = False
    plentiful: bool = False  # there are enough intervals to call a far longer one a gap


def _rhythm(intervals: Array) -> _Rhythm:
    some = np.sort(intervals[:: len(intervals) // _GLANCE | 1])
    some = some[some > 0].astype(float)
    if not len(some):
        return _Rhythm(0)
    median = float(some[(len(some) - 1) // 2])
    regular = np.count_nonzero(np.abs(some - median) <= median / 2)
    if regular >= max(_ENOUGH_FOR_A_PERIOD, 0.75 * len(some)):
        return _Rhythm(median, True, True)
    if len(some) >= _ENOUGH_FOR_A_RATE:
        return _Rhythm(float(some[len(some) * 9 // 10]), False, True)
    return _Rhythm(median)


def _allowed(usual: float, sampling: Sampling) -> float:
    length = sampling.span[1] - sampling.span[0]
    stall = min(_STALL_SECONDS * sampling.second, _STALL_SHARE * length)
    return max(min(_PERIODS * usual, max(2 * usual, length / 2)), stall)


def gaps_of(sampling: Sampling, max_gap: float | None, *, only_changes: bool) -> Gaps:
    """`only_changes`: it is a state, and no sample repeats the one before."""
    ticks, rows, (first, last), second = sampling
    intervals = np.diff(ticks)
    usual, periodic, plentiful = _rhythm(intervals)
    on_change = max_gap is None and only_changes and len(ticks) > 1 and not periodic
    if (len(ticks) < 3 or on_change) and len(rows) > len(ticks):
        usual = _rhythm(np.diff(rows)).usual
    allowed = _allowed(usual, sampling) if max_gap is None else max_gap * second * (1 + 1e-12)
    # The value is trusted until the next sample was due.
    trusted = max(int(min(usual or allowed, allowed, last - first)), 1)
    starts, stops = [ticks[:0]], [ticks[:0]]
    if int(ticks[0]) - first > allowed:
        starts, stops = [np.array([first])], [ticks[:1]]
    if on_change:
        return Gaps(starts[0], stops[0], allowed, len(rows) > len(ticks) or last > ticks[-1])
    long = np.flatnonzero(intervals > allowed)
    before, after = ticks[long], ticks[long + 1]
    counts = after - first > allowed
    if max_gap is None and not plentiful:
        # A few uneven rows are a log of events, unless rows went by without a value.
        counts &= np.searchsorted(rows, after) > np.searchsorted(rows, before, "right")
    starts.append(before[counts] + trusted)
    stops.append(after[counts])
    if last - max(int(ticks[-1]), first) > allowed:
        starts.append(ticks[-1:] + trusted)
        stops.append(np.array([last + 1]))
    return Gaps(np.maximum(np.concatenate(starts), first), np.concatenate(stops), allowed)
