"""A curve as a step function that has the curve's sign at every instant.

A sloped curve keeps its value at both ends of each piece, and is cut where it crosses zero. So its
least and greatest value between any two of its breaks are kept too.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stl_grammar import atoms
from stl_grammar.measures.curves import Curve, starts_of, union
from stl_grammar.steps import PIECE, Steps
from stl_grammar.trace import Array

# The limit of a curve that comes down to zero, but is not there yet.
ALMOST_ZERO = float(np.finfo(np.float64).tiny)


def as_steps(curve: Curve, kinks: Sequence[Curve], marks: Sequence[Array]) -> Steps:
    """The curve may turn where one of `kinks` is zero. It is also read at the cells of `marks`."""
    breaks = union((curve.breaks, *marks)) if curve.sloped else curve.breaks
    starts = starts_of(breaks)
    if not curve.sloped:
        pieces = (starts[n : n + PIECE] for n in range(0, len(starts), PIECE))
        return Steps(breaks, np.concatenate([_read(curve, cells, cells) for cells in pieces]))
    stops = np.concatenate((breaks, starts[-1:] + 2))  # the last piece is level
    parts = [
        _sloped(curve, kinks, starts[n : n + PIECE], stops[n : n + PIECE])
        for n in range(0, len(starts), PIECE)
    ]
    return Steps(np.concatenate([p[0] for p in parts])[1:], np.concatenate([p[1] for p in parts]))


def _read(curve: Curve, cells: Array, when: Array) -> Array:
    return np.broadcast_to(atoms.snapped(*curve.at(cells, when)), when.shape)


def _sloped(
    curve: Curve, kinks: Sequence[Curve], starts: Array, stops: Array
) -> tuple[Array, Array]:
    for kink in kinks:
        starts, stops, _, _ = _cut(kink, starts, stops)
    starts, stops, first, last = _cut(curve, starts, stops)
    in_a_gap = stops & 1 == 0
    last = np.where((last == 0) & in_a_gap, np.sign(first) * ALMOST_ZERO, last)
    # A curve that starts at zero has left it at once. Any other shows its last value only last.
    turns = np.where(np.abs(first) > 0, stops - 1, np.minimum(starts | 1, stops - 1))
    cells = np.stack((starts, turns), 1).ravel()
    values = np.stack((first, last), 1).ravel()
    kept = np.append(cells[1:] != cells[:-1], True)
    cells, values = cells[kept], values[kept]
    kept = np.append(True, values[1:] != values[:-1])
    return cells[kept], values[kept]


def _cut(curve: Curve, starts: Array, stops: Array) -> tuple[Array, Array, Array, Array]:
    """The pieces, with those that cross zero cut in two, and the values at their two ends."""
    ends = np.stack((starts, stops)) & ~1
    first, last = _read(curve, starts, ends)
    crossing = np.flatnonzero((np.sign(first) * np.sign(last) < 0) & (ends[1] - ends[0] > 2))
    if not len(crossing):
        return starts, stops, first, last
    low, high = ends[:, crossing]
    share = np.nan_to_num(first[crossing] / (first[crossing] - last[crossing]), nan=0.5)
    zeros = _zeros(curve, starts[crossing], low, high, share, np.sign(first[crossing]))
    return (
        np.insert(starts, crossing + 1, zeros),
        np.insert(stops, crossing, zeros),
        np.insert(first, crossing + 1, 0),
        np.insert(last, crossing, 0),
    )


def _zeros(curve: Curve, cells: Array, low: Array, high: Array, share: Array, sign: Array) -> Array:
    """The instant nearest to each crossing. On a straight piece, it is `share` of the way along."""
    steps = np.rint(share * (high - low).astype(np.float64) / 2)
    whole = steps.astype(np.int64) if low.dtype != object else np.array([*map(int, steps)], object)
    zeros = np.minimum(np.maximum(low + 2 * whole, low + 2), high - 2)
    before, after = _read(curve, cells, np.stack((zeros - 1, zeros + 1))) * sign
    bent = np.flatnonzero((before < 0) | (after > 0))
    cells, sign, low, high = cells[bent], sign[bent], low[bent] + 2, high[bent] - 2
    while (low < high).any():
        middle = (low + high) // 4 * 2
        later = (curve.at(cells, middle + 1)[0] * sign > 0) & (low < high)
        low, high = np.where(later, middle + 2, low), np.where(later, high, middle)
    zeros[bent] = low
    return zeros
