"""Step functions over dense time, and the operators of STL on them, each in linear time.

Every switching point and every end of a window is a whole number of ticks, so nothing can change
between two ticks. Time is therefore cut into *cells*: cell `2t` is the instant `t`, and cell
`2t + 1` is the open gap after it. That tells `[` from `(` with whole numbers alone, and gives an
edge a cell of its own.

Values are only compared and negated, so the same code serves truth (-1, 0 for unknown, 1) and
robustness.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stl_grammar.trace import Array

# Steps worked on at one time, so that the scratch arrays stay in the processor's cache.
PIECE = 2**14


class Reach(NamedTuple):
    """A window, in cells."""

    low: int
    high: int | None
    low_open: bool = False
    high_open: bool = False

    @property
    def empty(self) -> bool:
        return self.high is not None and self.low + self.low_open > self.high - self.high_open


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    """`values[k]` holds from cell `breaks[k - 1]` up to `breaks[k]`; the outer two have no end."""

    breaks: Array
    values: Array

    def __neg__(self) -> Steps:
        return Steps(self.breaks, -self.values)

    def __and__(self, other: Steps) -> Steps:
        return combine(np.minimum, self, other)

    def __or__(self, other: Steps) -> Steps:
        return combine(np.maximum, self, other)

    @property
    def bottom(self) -> float:
        return -np.inf if self.values.dtype.kind == "f" else -1

    def at(self, cell: int) -> float:
        return float(self.values[np.searchsorted(self.breaks, cell, "right")])

    def constant(self, value: float) -> Steps:
        return Steps(self.breaks[:0], np.full(1, value, self.values.dtype))

    def mirrored(self) -> Steps:
        """Time reversed, which turns a future operator into its past twin."""
        return Steps(1 - self.breaks[::-1], self.values[::-1])

    def after(self, cell: int, value: float) -> Steps:
        """The same up to and at `cell`, and `value` later."""
        kept = np.searchsorted(self.breaks, cell, "right")
        return Steps(
            np.concatenate((self.breaks[:kept], np.full(1, cell + 1, self.breaks.dtype))),
            np.concatenate((self.values[: kept + 1], np.full(1, value, self.values.dtype))),
        )

    def before(self, cell: int, value: float) -> Steps:
        return self.mirrored().after(-cell, value).mirrored()

    def between(self, start: int | None, stop: int | None) -> Steps:
        """Only the steps that touch the cells from `start` up to `stop`."""
        first = 0 if start is None else int(np.searchsorted(self.breaks, start, "right"))
        last = len(self.breaks) if stop is None else int(np.searchsorted(self.breaks, stop))
        return Steps(self.breaks[first:last], self.values[first : last + 1])


def compact(breaks: Array, values: Array) -> Steps:
    """Without the breaks at which nothing changes."""
    changes = values[1:] != values[:-1]
    if changes.all():
        return Steps(breaks, values)
    kept = np.flatnonzero(changes)
    return Steps(breaks[kept], np.concatenate((values[:1], values[1:][kept])))


def merge(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """The breaks of both, and for each step between them how many of either have gone by."""
    both = np.concatenate((first, second))
    order = np.argsort(both, kind="stable")  # Timsort: one linear merge of the two runs
    both = both[order]
    # `taken` counts the breaks behind each step. Equal breaks are taken together.
    boundary = np.ones(len(both) + 1, bool)
    boundary[1:-1] = both[1:] != both[:-1]
    taken = np.flatnonzero(boundary)
    of_first = np.zeros(len(both) + 1, np.intp)
    np.cumsum(order < len(first), out=of_first[1:])
    of_first = of_first[taken]
    return both[taken[:-1]], of_first, taken - of_first


def _aligned(first: Steps, second: Steps) -> tuple[Array, Array, Array]:
    if first.breaks is second.breaks:
        return first.breaks, first.values, second.values
    breaks, in_first, in_second = merge(first.breaks, second.breaks)
    return breaks, first.values[in_first], second.values[in_second]


def combine(operation: Callable[[Array, Array], Array], first: Steps, second: Steps) -> Steps:
    def whole(one: Steps, other: Steps) -> Steps:
        breaks, left, right = _aligned(one, other)
        return compact(breaks, operation(left, right))

    if first.breaks is second.breaks or not (cuts := _cuts(first, second)):
        return whole(first, second)
    return _joined(cuts, [whole(first.between(*r), second.between(*r)) for r in _ranges(cuts)])


def _cuts(*signals: Steps, apart: int = 1) -> list[int]:
    """Instants that part the signals into pieces of about PIECE steps."""
    cuts: list[int] = []
    for cell in sorted(int(c) & ~1 for signal in signals for c in signal.breaks[PIECE::PIECE]):
        if cell - (cuts[-1] if cuts else 0) >= apart:
            cuts.append(cell)
    return cuts


def _ranges(cuts: Sequence[int]) -> Iterator[tuple[int | None, int | None]]:
    return zip((None, *cuts), (*cuts, None), strict=True)


def _joined(cuts: Sequence[int], pieces: Sequence[Steps]) -> Steps:
    """One signal from pieces that are each right between their two cuts."""
    breaks: list[Array] = []
    values: list[Array] = []
    previous = None
    for (start, stop), piece in zip(_ranges(cuts), pieces, strict=True):
        piece = piece.between(start, stop)
        continues = bool(piece.values[0] == previous)
        if start is not None and not continues:
            breaks.append(np.full(1, start, piece.breaks.dtype))
        breaks.append(piece.breaks)
        values.append(piece.values[int(continues) :])
        previous = piece.values[-1]
    return Steps(np.concatenate(breaks), np.concatenate(values))


def _from_the_end(operator: Callable[..., Steps], *signals: Steps) -> Steps:
    """An operator without an end, by pieces: its result at a cut sums up all that comes later."""
    cuts = _cuts(*signals)
    pieces: list[Steps] = []
    for start, stop in reversed(list(_ranges(cuts))):
        operands = [signal.between(start, stop) for signal in signals]
        if stop is not None:
            operands = [operand.after(stop - 1, pieces[-1].at(stop)) for operand in operands]
        pieces.append(operator(*operands))
    return _joined(cuts, pieces[::-1])


def _moved(breaks: Array, values: Array) -> Steps:
    """For breaks that may have been moved onto one another."""
    moved, steps, _ = merge(breaks, breaks[:0])
    return Steps(moved, values[steps])


def eventually(signal: Steps, reach: Reach) -> Steps:
    """The largest value in the window."""
    if reach.empty:
        return signal.constant(signal.bottom)
    if reach.low == reach.high:
        return Steps(signal.breaks - reach.low, signal.values)
    low, high = reach.low, reach.high
    if high is None:
        best = _from_the_end(_best_to_come, signal)
        return _moved(_leaving(best, reach), best.values)
    # Pieces overlap by one window, so they are kept several windows long.
    cuts = [cut - low for cut in _cuts(signal, apart=4 * (high - low))]
    pieces = (
        signal.between(
            None if start is None else start + low, None if stop is None else stop + high
        )
        for start, stop in _ranges(cuts)
    )
    return _joined(cuts, [_slide(piece, reach, high) for piece in pieces])


def _best_to_come(signal: Steps) -> Steps:
    return compact(signal.breaks, np.maximum.accumulate(signal.values[::-1])[::-1])


def _leaving(signal: Steps, reach: Reach) -> Array:
    # An open end leaves out one cell when seen from an instant, and none when seen from a gap.
    return np.asarray((signal.breaks & ~1 if reach.low_open else signal.breaks) - reach.low)


def _slide(signal: Steps, reach: Reach, high: int) -> Steps:
    entering = (signal.breaks | 1 if reach.high_open else signal.breaks) - high
    cells, first, last = merge(_leaving(signal, reach), entering)
    return compact(cells, _largest(signal, first, last, high - reach.low))


def _largest(signal: Steps, first: Array, last: Array, width: int) -> Array:
    """The maximum of each `values[first : last + 1]`, the steps under a window of `width` cells.

    This is van Herk's method, on time in place of samples: cut time into blocks as wide as the
    window, and every window is the tail of one block and the head of the next. Blocks start at
    instants, so even an open window that starts in a block reaches that block's last cell.
    """
    if not len(signal.breaks):
        return signal.values[first]
    blocks = signal.breaks // width
    opens_block = np.ones(len(signal.values) + 1, bool)
    opens_block[2:-1] = blocks[1:] != blocks[:-1]
    block = np.cumsum(opens_block[:-1])
    heads = _running_maximum(block, signal.values)
    tails = _running_maximum(-block[::-1], signal.values[::-1])[::-1]
    # Step `first` began before the window, maybe blocks ago, so it is taken on its own.
    second = np.minimum(first + 1, last)
    head, tail = heads[last], tails[second]
    within_one = np.where(opens_block[second], head, tail)
    inside = np.where(block[second] == block[last], within_one, np.maximum(head, tail))
    earliest = signal.values[first]
    return np.where(first == last, earliest, np.maximum(earliest, inside))


def _running_maximum(block: Array, values: Array) -> Array:
    """Starts afresh in each block, since NumPy orders complex numbers by real part first."""
    pairs = np.empty(len(values), np.complex128)
    pairs.real, pairs.imag = block, values
    return np.maximum.accumulate(pairs, out=pairs).imag.astype(values.dtype)


def until(held: Steps, goal: Steps, reach: Reach) -> Steps:
    """`goal` comes in the window, and `held` holds from now up to that instant, but not at it."""
    if reach.empty:
        return held.constant(held.bottom)
    result = _from_the_end(_until_ever, held, goal)
    if reach.low_open:
        onwards = held & result
        result = held & _moved(onwards.breaks & ~1, onwards.values)  # its value just after now
    if reach.high is not None:
        result &= eventually(goal, reach._replace(low=0, high=reach.high - reach.low))
    if reach.low:
        waiting = -eventually(-held, Reach(0, reach.low, high_open=True))
        result = waiting & Steps(result.breaks - reach.low, result.values)
    return result


def _until_ever(held: Steps, goal: Steps) -> Steps:
    breaks, holds, arrives = _aligned(held, goal)
    if not len(breaks):
        return Steps(breaks, arrives)
    # A step that opens with a gap has no first instant: part of it passes before `goal` counts.
    gap = breaks & 1 == 1
    floor = np.where(gap, np.minimum(holds[1:], arrives[1:]), arrives[1:])
    ceiling = np.where(gap, holds[1:], np.maximum(holds[1:], arrives[1:]))
    later = np.concatenate((_clamp_backwards(floor, ceiling), arrives[-1:]))
    return compact(breaks, np.maximum(arrives, np.minimum(holds, later)))


def _clamp_backwards(floor: Array, ceiling: Array) -> Array:
    """Solve `x[k] = clip(x[k + 1], floor[k], ceiling[k])`, where the last `x` is its floor.

    Two clips in a row are one clip, so each round halves the problem.
    """
    count = len(floor)
    if count == 1:
        return floor
    if count % 2:
        floor, ceiling = np.append(floor, floor[-1]), np.append(ceiling, floor[-1])
    low, high = floor[::2], ceiling[::2]
    solved = floor.copy()
    solved[::2] = _clamp_backwards(floor[1::2].clip(low, high), ceiling[1::2].clip(low, high))
    solved[1:-1:2] = solved[2::2].clip(floor[1:-1:2], ceiling[1:-1:2])
    return solved[:count]


def rise(from_above: Steps, from_below: Steps) -> Steps:
    """The instants at which a signal turns true.

    The two are estimates of that one signal: the first is asked whether it was false, the second
    whether it is true. They differ only where a caller guesses at what is unknown.
    """
    breaks, was, now = _aligned(from_above, from_below)
    steady = np.minimum(-was, now)
    instants = breaks & ~1
    cells, _, _ = merge(instants, instants + 1)
    before, at, after = (np.searchsorted(breaks, cells + step, "right") for step in (-1, 0, 1))
    turning = np.maximum(np.minimum(-was[before], now[at]), np.minimum(-was[at], now[after]))
    values = np.where(cells & 1 == 0, turning, steady[at])
    return compact(cells, np.concatenate((steady[:1], values)))
