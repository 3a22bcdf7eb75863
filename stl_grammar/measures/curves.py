"""Numbers that vary over dense time, in the cells of `steps`. NaN is a value that is not known."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Protocol

import numpy as np

from stl_grammar import atoms, steps
from stl_grammar.atoms import Rounded
from stl_grammar.steps import Steps
from stl_grammar.trace import Array
from stl_grammar.tree import Arithmetic, Term, is_sloped, walk


class Curve(Protocol):
    """Smooth from each of its breaks to the next, and level there unless it is `sloped`."""

    breaks: list[Array]  # sorted runs, which are merged only a part at a time
    sloped: bool
    straight_from: float  # the cell after which no piece bends
    unbroken: bool  # past its first instant, each piece starts at the value where the last ended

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
    if len(among) > 4 * len(cells):
        return np.asarray(first + np.searchsorted(among, cells, "right"))
    # One merge, in which the lowest bit tells the cells from the breaks, beats many searches.
    merged = np.concatenate((among * 2, cells * 2 + 1))
    merged.sort(kind="stable")
    return np.flatnonzero((merged & 1).astype(bool)) - np.arange(-first, len(cells) - first)


def union(all_breaks: Iterable[Array]) -> Array:
    """In linear time, since Timsort merges runs that are sorted already."""
    merged = np.concatenate(list({id(breaks): breaks for breaks in all_breaks}.values()))
    merged.sort(kind="stable")
    return np.concatenate((merged[:1], merged[1:][merged[1:] != merged[:-1]]))


def starts_of(breaks: Array) -> Array:
    return np.concatenate((np.zeros(1, breaks.dtype), breaks))


class Held:
    """A step function. Without `sizes`, its values are as exact as a logged number."""

    sloped = unbroken = False
    straight_from = 0.0

    def __init__(self, values: Steps, sizes: Steps | None = None) -> None:
        self.values = values.between(0, None) if (values.breaks[:1] <= 0).any() else values
        self.sizes = sizes
        self.breaks = [self.values.breaks]

    def at(self, cells: Array, when: Array) -> Rounded:
        pieces = places(self.values.breaks, cells)
        values = self.values.values[pieces]
        if self.sizes is None:
            return values, np.abs(values)
        if self.sizes.breaks is not self.values.breaks:
            pieces = places(self.sizes.breaks, cells)
        return values, self.sizes.values[pieces]


def held(curve: Curve) -> Held:
    """Each piece at the value with which it starts."""
    if isinstance(curve, Held):
        return curve
    starts = starts_of(breaks := union(curve.breaks))
    values, sizes = (np.broadcast_to(part, starts.shape) for part in curve.at(starts, starts & ~1))
    return Held(Steps(breaks, values), Steps(breaks, sizes))


def beginning(signal: Steps) -> int:
    """The first cell with a value. A logger may start its channels one by one."""
    piece = int(np.argmin(np.isnan(signal.values))) if np.isnan(signal.values[0]) else 0
    return int(signal.breaks[piece - 1]) if piece else 0


def bent(term: Arithmetic) -> bool:
    """Whether the operation makes a bent curve of straight ones."""
    return is_sloped(term.right) and (term.op == "/" or (term.op == "*" and is_sloped(term.left)))


class Combined:
    """Arithmetic on other curves."""

    def __init__(self, term: Term, leaves: Mapping[Term, Curve], no_breaks: Array) -> None:
        self.term = term
        self.leaves = leaves
        self.breaks = [run for leaf in leaves.values() for run in leaf.breaks] or [no_breaks]
        bends = any(isinstance(node, Arithmetic) and bent(node) for node in walk(term))
        straight = max((leaf.straight_from for leaf in leaves.values()), default=0)
        self.straight_from = math.inf if bends else straight
        self.sloped = any(leaf.sloped for leaf in leaves.values())
        self.unbroken = not bends and all(leaf.unbroken for leaf in leaves.values())

    def at(self, cells: Array, when: Array) -> Rounded:
        return atoms.rounded(self.term, lambda leaf: self.leaves[leaf].at(cells, when))


class Delayed:
    """What a curve was `delay` cells ago, or its first value."""

    unbroken = False

    def __init__(self, curve: Curve, delay: int) -> None:
        self._curve = curve
        self._delay = delay
        self._begin = begin = beginning(held(curve).values)
        own = np.array([begin, begin + delay], curve.breaks[0].dtype)
        self.breaks = [own[own > 0], *(run[run > begin] + delay for run in curve.breaks)]
        self.straight_from = curve.straight_from + delay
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
        self._steps = breaks = signal.values.breaks
        self._begin = beginning(signal.values) & ~1
        self._starts = np.concatenate(
            (np.zeros(1, breaks.dtype), breaks, np.zeros(1, breaks.dtype))
        )
        self._starts[-1] = self._starts[-2]
        self._starts &= ~1
        self._values = signal.values.values
        self._unknown = None
        if not (self._values.min() > -self._LARGEST and self._values.max() < self._LARGEST):
            self._unknown = np.append(0, np.isnan(self._values).cumsum())
            self._values = self._values.clip(-self._LARGEST, self._LARGEST)
        self.unbroken = self._unknown is None
        self._sizes: Array | None = None
        if signal.sizes is not None:
            self._sizes = signal.at(starts_of(breaks), breaks)[1].clip(0, self._LARGEST)
        self._sums = self._running_sums()
        self.straight_from = 0.0 if unit else self._begin + width
        self.breaks = [breaks, breaks + width, np.array([self._begin + width], breaks.dtype)]

    def _size(self, pieces: Array | slice) -> Array:
        return np.abs(self._values[pieces]) if self._sizes is None else self._sizes[pieces]

    def _running_sums(self) -> Array:
        """Of all the pieces before each: the area, what rounding lost of it, and its size.

        With what was lost, a window owes no error to the log before it.
        """
        sums = np.zeros((3, len(self._starts)))
        for first in range(0, len(self._values), steps.PIECE):
            pieces = slice(first, first + steps.PIECE)
            lengths = np.diff(self._starts[first : pieces.stop + 1]).astype(np.float64)
            area, lost, size = sums[:, first : pieces.stop + 1]
            area[1:] = areas = np.nan_to_num(self._values[pieces] * lengths)
            added = np.diff(area.cumsum(out=area))
            lost[1:] = (area[:-1] - (area[1:] - added)) + (areas - added)
            size[1:] = np.fmax(self._size(pieces) * lengths, 0)
            lost.cumsum(out=lost)
            size.cumsum(out=size)
        return sums

    def at(self, cells: Array, when: Array) -> Rounded:
        newest = places(self._steps, cells)
        oldest = places(self._steps, np.maximum(cells - self._width, self._begin))
        inner = np.minimum(oldest + 1, newest)
        since = np.maximum(when - self._width, self._begin)
        span = (when - since).astype(np.float64)
        head = np.minimum((when - self._starts[newest]).astype(np.float64), span)
        tail = (self._starts[inner] - since).astype(np.float64) * (oldest < newest)
        whole, lost, bulk = (sums[newest] - sums[inner] for sums in self._sums)
        whole += lost
        if self._unknown is not None:
            whole[self._unknown[newest] > self._unknown[inner]] = np.nan
        front, back = self._values[newest] * head, self._values[oldest] * tail
        area = whole + front + back
        if self._sizes is not None:
            front, back = self._sizes[newest] * head, self._sizes[oldest] * tail
        size = np.maximum(bulk, abs(whole)) + abs(front) + abs(back)
        divisor = self._unit or span
        if self._unit or cells[0] > self._begin + 1:
            return area / divisor, 4 * size / divisor
        return (
            np.where(span > 0, area / span, self._values[newest]),
            np.where(span > 0, 4 * size / span, self._size(newest)),
        )


def lately(signal: Steps, width: int) -> Steps:
    """The greatest value of the last `width` cells."""
    backwards = signal.mirrored().after(0, signal.bottom)
    return steps.eventually(backwards, steps.Reach(0, width, high_open=True)).mirrored()
