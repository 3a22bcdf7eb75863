"""A trace on the grid of a controller's cycles, so that "in the next cycle" survives jitter."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from stl_grammar.trace import Array, Trace

_MOST_JITTER = 0.4  # of a cycle


def on_grid(trace: Trace, cycle: Fraction) -> Trace:
    """Each row at the start of its cycle. Of several rows in one cycle, the last counts."""
    numbers = _cycle_numbers(trace, trace.ticks.astype(np.float64) * float(trace.tick / cycle))
    ticks = (numbers - numbers[0]).astype(np.int64)
    return Trace.from_ticks(ticks, cycle, trace.start, trace.signals, trace.samples)


def _cycle_numbers(trace: Trace, times: Array) -> Array:
    """`times` are in cycles."""
    shifted = times - _phase(times)
    nearest: Array = np.rint(shifted)
    if np.abs(shifted - nearest).max() < _MOST_JITTER and np.diff(nearest).all():
        return nearest
    # A logger's clock drifts against the controller's, and then only the intervals can be trusted.
    if (intervals := np.rint(np.diff(times))).all():
        return np.append(0, intervals.cumsum())
    # A log that is faster than the cycle shows by its changes where the cycles lie.
    changed = np.zeros(len(times) - 1, bool)
    for column in trace.signals.values():
        changed |= (column[1:] != column[:-1]) & (column[:-1] == column[:-1])
    return np.asarray(np.rint(times - _phase(times[1:][changed])))


def _phase(times: Array) -> float:
    """Where within a cycle the times gather: their mean, on a circle."""
    return float(np.angle(np.exp(2j * np.pi * (times % 1)).sum()) / (2 * np.pi))
