"""Numbers that vary over dense time, in the cells of `steps`. NaN is a value that is not known."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from stl_grammar import atoms, steps
from stl_grammar.atoms import Rounded
from stl_grammar.steps import Steps
from stl_grammar.trace import Array
from stl_grammar.tree import Term


class Curve(Protocol):
    """Smooth from each of its `breaks` to the next, and level there unless it is `sloped`."""

    breaks: Array
    sloped: bool

    def at(self, cells: Array, when: Array) -> Rounded:
        """The piece that covers each of the sorted `cells`, read at the instant `when`.

        That may be the instant at which the piece ends, which gives its limit. `when` may have
        several rows, to read each piece at several instants.
        """


def places(breaks: Array, cells: Array) -> Array:
    """The piece of each of the sorted cells. Only the breaks among them are searched."""
    if not len(cells):
        return np.zeros(0, np.intp)
    first, last = np.searchsorted(breaks, cells[[0, -1]], "right")
    among = breaks[first:last]
    if np.array_equal(among, cells[1:]):
        return np.arange(first, last + 1)
    return np.asarray(first + np.searchsorted(among, cells, "right"))


def union(all_breaks: Iterable[Array]) -> Array:
    """In linear time, since Timsort merges runs that are sorted already."""
    first, *others = {id(breaks): breaks for breaks in all_breaks}.values()
    if not others:
        return first
    merged = np.sort(np.concatenate((first, *others)), kind="stable")
    return np.concatenate((merged[:1], merged[1:][merged[1:] != merged[:-1]]))


def starts_of(breaks: Array) -> Array:
    return np.concatenate((np.zeros(1, breaks.dtype), breaks))


class Held:
    """A step function. Without `sizes`, its values are as exact as a logged number."""

    sloped = False

    def __init__(self, values: Steps, sizes: Steps | None = None) -> None:
        self.values = values.between(0, None) if (values.breaks[:1] <= 0).any() else values
        self.sizes = sizes
        self.breaks = self.values.breaks

    def at(self, cells: Array, when: Array) -> Rounded:
        pieces = places(self.breaks, cells)
        values = self.values.values[pieces]
        if self.sizes is None:
            return values, np.abs(values)
        if self.sizes.breaks is not self.breaks:
            pieces = places(self.sizes.breaks, cells)
        return values, self.sizes.values[pieces]


def held(curve: Curve) -> Held:
    """Each piece at the value with which it starts."""
    if isinstance(curve, Held):
        return curve
    starts = starts_of(curve.breaks)
    values, sizes = (np.broadcast_to(part, starts.shape) for part in curve.at(starts, starts & ~1))
    return Held(Steps(curve.breaks, values), Steps(curve.breaks, sizes))


def beginning(signal: Steps) -> int:
    """The first cell with a value. A logger may start its channels one by one."""
    piece = int(np.argmin(np.isnan(signal.values))) if np.isnan(signal.values[0]) else 0
    return int(signal.breaks[piece - 1]) if piece else 0


class Combined:
    """Arithmetic on other curves."""

    def __init__(self, term: Term, leaves: Mapping[Term, Curve], no_breaks: Array) -> None:
        self.term = term
        self.leaves = leaves
        self.breaks = union([leaf.breaks for leaf in leaves.values()] or [no_breaks])
        self.sloped = any(leaf.sloped for leaf in leaves.values())

    def at(self, cells: Array, when: Array) -> Rounded:
        return atoms.rounded(self.term, lambda leaf: self.leaves[leaf].at(cells, when))


class Delayed:
    """What a curve was `delay` cells ago, or its first value."""

    def __init__(self, curve: Curve, delay: int) -> None:
        self._curve = curve
        self._delay = delay
        self._begin = begin = beginning(held(curve).values)
        own = np.array([begin, begin + delay], curve.breaks.dtype)
        self.breaks = np.concatenate((own[own > 0], curve.breaks[curve.breaks > begin] + delay))
        self.sloped = curve.sloped

    def at(self, cells: Array, when: Array) -> Rounded:
        then = np.minimum(cells, np.maximum(cells - self._delay, self._begin))
        return self._curve.at(then, np.maximum(when - self._delay, self._begin & ~1))


class Integral:
    """The area under a step function over the last `width` cells, divided by `unit`.

    Without a `unit`, it is divided by as much of the window as there has been, which is the mean.
    """

    sloped = True
    _LARGEST = 1e200  # an infinity would spoil every later sum

    def __init__(self, signal: Held, width: int, unit: float | None = None) -> None:
        self._width = width
        self._unit = unit
        self._steps = signal.breaks
        self._begin = beginning(signal.values) & ~1
        self._starts = starts_of(signal.breaks) & ~1
        self._ends = np.concatenate((self._starts[1:], self._starts[-1:]))
        lengths = (self._ends - self._starts).astype(np.float64)
        self._values = signal.values.values.clip(-self._LARGEST, self._LARGEST)
        unknown = np.isnan(self._values)
        self._unknown = _sums(unknown) if unknown.any() else None
        areas = np.where(unknown, 0, self._values * lengths)
        self._areas = _sums(areas)
        # What each addition lost is summed too, so a window owes no error to the log before it.
        before, after = self._areas[:-1], self._areas[1:]
        added = after - before
        self._lost = _sums((before - (after - added)) + (areas - added))
        sizes = np.abs(self._values) if signal.sizes is None else signal.at(*[self._starts] * 2)[1]
        self._sizes = sizes.clip(0, self._LARGEST)
        self._bulk = _sums(np.where(unknown, 0, self._sizes * lengths))
        full = np.array([self._begin + width], signal.breaks.dtype)
        self.breaks = union((signal.breaks, signal.breaks + width, full))

    def at(self, cells: Array, when: Array) -> Rounded:
        newest = places(self._steps, cells)
        oldest = np.minimum(
            places(self._steps, np.maximum(cells - self._width, self._begin)), newest
        )
        inner = np.minimum(oldest + 1, newest)
        since = np.maximum(when - self._width, self._begin)
        span = (when - since).astype(np.float64)
        tail = (np.minimum(self._ends[oldest], when) - since).astype(np.float64)
        head = (when - self._starts[newest]).astype(np.float64)
        alone = oldest == newest
        head, tail = np.where(alone, span, head), np.where(alone, 0, tail)

        def total(values: Array, whole: Array) -> Any:
            return whole + values[newest] * head + values[oldest] * tail

        whole = self._areas[newest] - self._areas[inner]
        whole += self._lost[newest] - self._lost[inner]
        if self._unknown is not None:
            whole[self._unknown[newest] > self._unknown[inner]] = np.nan
        area = total(self._values, whole)
        size = 4 * total(
            self._sizes, np.maximum(self._bulk[newest] - self._bulk[inner], abs(whole))
        )
        if self._unit:
            return area / self._unit, size / self._unit
        if cells[0] > self._begin + 1:
            return area / span, size / span
        return (
            np.where(span > 0, area / span, self._values[newest]),
            np.where(span > 0, size / span, self._sizes[newest]),
        )


def _sums(values: Array) -> Array:
    """Entry `k` is the sum of the first `k` values."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def lately(signal: Steps, width: int) -> Steps:
    """The greatest value of the last `width` cells."""
    backwards = signal.mirrored().after(0, signal.bottom)
    return steps.eventually(backwards, steps.Reach(0, width, high_open=True)).mirrored()
