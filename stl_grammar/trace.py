"""A recording of signals, each of which keeps its value from one row to the next."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Value: TypeAlias = bool | int | float | Fraction | str

# Leaves room to double a time and add a window to it.
LARGEST_TICK = 2**60
_ROWS_AT_ONCE = 2**14


class TraceError(ValueError):
    """The rows do not make a trace."""


class Trace:
    """Row `i` holds from `times[i]` up to `times[i + 1]`. Of rows at one time, the last counts.

    Time is kept as whole `ticks` of `tick` seconds since `start`, so that no rounding can move a
    row across the end of a window. NaN and "" stand for a value that is not known.

    Where signals are logged at different times, `samples` marks the rows in which each was. A
    signal that is not listed there has a sample in every row.
    """

    def __init__(
        self,
        times: Sequence[int | float | Fraction] | Array,
        signals: Mapping[str, Sequence[Value] | Array],
    ) -> None:
        ticks, self.tick = to_ticks(times)
        self.start: Fraction = int(ticks[0]) * self.tick
        self._fill(ticks, signals, {})

    @classmethod
    def from_ticks(
        cls,
        ticks: Array,
        tick: Fraction,
        start: Fraction,
        signals: Mapping[str, Sequence[Value] | Array],
        samples: Mapping[str, Array] | None = None,
    ) -> Trace:
        """A trace whose times are whole numbers already. The first row is at `start` seconds."""
        trace = cls.__new__(cls)
        trace.tick, trace.start = tick, start
        trace._fill(ticks, signals, samples or {})
        return trace

    def _fill(
        self,
        ticks: Array,
        signals: Mapping[str, Sequence[Value] | Array],
        samples: Mapping[str, Array],
    ) -> None:
        columns = {name: _column(name, values, len(ticks)) for name, values in signals.items()}
        if not (ticks[1:] > ticks[:-1]).all():
            backwards = np.flatnonzero(ticks[1:] < ticks[:-1])
            if len(backwards):
                raise TraceError(f"Time runs backwards in row {backwards[0] + 2}.")
            last = np.append(ticks[1:] != ticks[:-1], True)
            firsts = np.flatnonzero(np.append(True, last[:-1]))
            samples = {name: np.logical_or.reduceat(rows, firsts) for name, rows in samples.items()}
            ticks = ticks[last]
            columns = {name: values[last] for name, values in columns.items()}
        self.ticks: Array = ticks - ticks[0] if ticks[0] else ticks
        self.signals: dict[str, Array] = columns
        self.samples = samples

    def sampled(self, names: Iterable[str]) -> Array | None:
        """The rows in which one of the signals has a sample, or None for all."""
        signals = [name for name in names if name in self.signals]
        if not signals or any(name not in self.samples for name in signals):
            return None
        return np.asarray(np.logical_or.reduce([self.samples[name] for name in signals]))

    def __len__(self) -> int:
        return len(self.ticks)

    @property
    def end(self) -> Fraction:
        return self.start + int(self.ticks[-1]) * self.tick

    @property
    def times(self) -> Array:
        """In seconds, rounded: for showing, not for deciding."""
        return self.ticks.astype(np.float64) / float(1 / self.tick) + float(self.start)


def to_ticks(times: Sequence[int | float | Fraction] | Array) -> tuple[Array, Fraction]:
    """The times as whole numbers, and the length of one of them."""
    given = np.asarray(times)
    if given.ndim != 1 or not len(given):
        raise TraceError("A trace needs at least one row.")
    if given.dtype.kind in "iu" and max(int(given.max()), -int(given.min())) < LARGEST_TICK:
        return given.astype(np.int64), Fraction(1)
    if given.dtype.kind == "f":
        return _snapped(widened(given))
    if given.dtype.kind not in "iuO":
        raise TraceError("Times must be numbers of seconds.")
    exact = [Fraction(str(time)) for time in given.tolist()]
    per_second = math.lcm(*(time.denominator for time in exact))
    whole = [int(time * per_second) for time in exact]
    fits = max(map(abs, whole)) < LARGEST_TICK
    return np.array(whole, dtype=np.int64 if fits else object), Fraction(1, per_second)


def _snapped(times: Array) -> tuple[Array, Fraction]:
    """Round to a nanosecond, which turns 0.30000000000000004 back into 0.3."""
    first, last = float(times.min()), float(times.max())
    if not math.isfinite(last - first):
        raise TraceError(f"Row {np.flatnonzero(~np.isfinite(times))[0] + 1} has no time.")
    # Finer for a trace under a second long; coarser where a float cannot hold nanoseconds.
    digits = 9 - min(0, math.floor(math.log10(last - first))) if last > first else 9
    if largest := max(last, -first):
        digits = min(digits, math.floor(-math.log10(4 * math.ulp(largest))))
    ticks = np.empty(len(times), np.int64)
    for row in range(0, len(times), _ROWS_AT_ONCE):
        rows = slice(row, row + _ROWS_AT_ONCE)
        ticks[rows] = np.rint(times[rows] * 10.0**digits)
    return ticks, Fraction(10) ** -digits


def widened(values: Array) -> Array:
    """As 64-bit floats. A narrower 0.1 becomes 0.1, and not 0.10000000149."""
    if values.dtype.kind == "f" and values.dtype.itemsize < 8:
        distinct, places = np.unique(values, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[places]
    return values.astype(np.float64, copy=False)


def _column(name: str, values: Sequence[Value] | Array, rows: int) -> Array:
    column = np.asarray(values)
    if column.shape != (rows,):
        raise TraceError(f"{name} has {column.size} values for {rows} times.")
    if column.dtype.kind in "bU":
        return column
    if column.dtype.kind in "iuf":
        return widened(column)
    items = column.tolist()
    if all(isinstance(item, str) for item in items):
        return column.astype(str)
    try:
        return np.array([Fraction(str(item + 0)) for item in items], dtype=object)
    except (TypeError, ValueError):
        raise TraceError(f"{name} must hold only numbers, only Booleans or only text.") from None
