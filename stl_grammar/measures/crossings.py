"""A curve's comparison with zero as a step function, whose truth is right at every instant.

A sloped curve keeps its value at both ends of each piece, and is cut where it crosses zero. So its
least and greatest value between any two of its breaks are kept too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from stl_grammar import atoms
from stl_grammar.measures.curves import Curve, union
from stl_grammar.steps import PIECE, Steps
from stl_grammar.trace import Array
from stl_grammar.tree import Relation


def compared(
    curve: Curve, relation: Relation, kinks: Sequence[Curve], marks: Sequence[Array], robust: bool
) -> Steps:
    """The truth or the margin of `curve <relation> 0`.

    A sloped curve may turn where one of `kinks` is zero, and is also read at the cells of `marks`.
    """
    judge = atoms.margin_of if robust else atoms.truth_of
    breaks: list[Array] = []
    values: list[Array] = []
    for starts, stops in _batches([*curve.breaks, *marks] if curve.sloped else curve.breaks):
        if curve.sloped:
            cells, levels = _sloped(curve, kinks, starts, stops, robust)
        else:
            cells, levels = starts, _read(curve, starts, starts).copy()
        results = judge(relation, levels)
        kept = np.flatnonzero(np.append(True, results[1:] != results[:-1]))
        breaks.append(cells[kept])
        values.append(results[kept])
    return Steps(np.concatenate(breaks)[1:], np.concatenate(values))


def _batches(runs: Sequence[Array]) -> Iterator[tuple[Array, Array]]:
    """Where the pieces start and stop, few enough at a time to stay in the processor's cache."""
    runs = list({id(run): run for run in runs}.values())
    cuts = union([run[PIECE::PIECE] for run in runs])
    end = max((run[-1] for run in runs if len(run)), default=0) + 2  # the last piece is level
    cuts = np.concatenate((np.zeros(1, cuts.dtype), cuts, np.full(1, end, cuts.dtype)))
    places = [np.searchsorted(run, cuts) for run in runs]
    for n in range(len(cuts) - 1):
        parts = (run[at[n] : at[n + 1]] for run, at in zip(runs, places, strict=True))
        cells = union([cuts[n : n + 2], *parts])
        yield cells[:-1], cells[1:]


def _read(curve: Curve, cells: Array, when: Array) -> Array:
    return np.broadcast_to(atoms.snapped(*curve.at(cells, when)), when.shape)


def _sloped(
    curve: Curve, kinks: Sequence[Curve], starts: Array, stops: Array, robust: bool
) -> tuple[Array, Array]:
    for kink in kinks:
        starts, stops, _, _ = _cut(kink, starts, stops)
    starts, stops, first, last = _cut(curve, starts, stops)
    if robust and _is_unbroken(curve, starts):
        own = int(starts[0] < stops[0] - 1)  # the first piece has a cell before its last
        return np.append(starts[:own], stops - 1), np.append(first[:own], last)
    cells, values = np.empty(2 * len(starts), starts.dtype), np.empty(2 * len(starts))
    cells[::2], values[::2] = starts, first
    cells[1::2], values[1::2] = stops - 1, last
    if not robust:
        # A curve that starts at zero has left it at once. One that ends there is not there yet.
        cells[1::2] = np.where(first == 0, np.minimum(starts | 1, stops - 1), stops - 1)
        values[1::2] = np.where((last == 0) & (stops & 1 == 0), first, last)
    kept = np.ones(len(cells), bool)
    kept[::2] = cells[1::2] > starts
    # Where the curve goes on without a jump, one step serves both pieces.
    kept[2::2] &= ~(np.abs(first[1:] - last[:-1]) < 1e-13 * np.abs(first[1:]))
    rows = np.flatnonzero(kept)
    return cells[rows], values[rows]


def _is_unbroken(curve: Curve, starts: Array) -> bool:
    """Then one value serves the end of a piece and the start of the next."""
    return curve.unbroken and bool(starts[0] > 1)


def _cut(curve: Curve, starts: Array, stops: Array) -> tuple[Array, Array, Array, Array]:
    """The pieces, with those that cross zero cut in two, and the values at their two ends."""
    cells = np.append(starts, stops[-1:])
    instants = cells & ~1
    if unbroken := _is_unbroken(curve, starts):
        levels = _read(curve, cells, instants)
        first, last = levels[:-1], levels[1:]
    else:
        first, last = _read(curve, starts, np.stack((instants[:-1], instants[1:])))
    crosses = ((first < 0) & (last > 0)) | ((first > 0) & (last < 0))
    crossing = np.flatnonzero(crosses & (np.diff(instants) > 2))
    if not len(crossing):
        return starts, stops, first, last
    before = first[crossing]
    share = np.nan_to_num(before / (before - last[crossing]), nan=0.5)
    low, high = instants[crossing], instants[crossing + 1]
    zeros = _zeros(curve, starts[crossing], low, high, share, np.sign(before))
    added = crossing + np.arange(1, len(crossing) + 1)
    rows = np.ones(len(cells) + len(crossing), np.intp)
    rows[0] = rows[added] = 0
    rows = rows.cumsum()
    cells = cells[rows]
    cells[added] = zeros
    if unbroken:
        levels = levels[rows]
        first, last = levels[:-1], levels[1:]
    else:
        first, last = first[rows[:-1]], last[rows[:-1]]
    last[added - 1] = first[added] = 0
    return cells[:-1], cells[1:], first, last


def _zeros(curve: Curve, cells: Array, low: Array, high: Array, share: Array, sign: Array) -> Array:
    """The instant nearest to each crossing. On a straight piece, it is `share` of the way along."""
    steps = np.rint(share * (high - low).astype(np.float64) / 2)
    whole = steps.astype(np.int64) if low.dtype != object else np.array([*map(int, steps)], object)
    zeros: Array = np.minimum(np.maximum(low + 2 * whole, low + 2), high - 2)
    if cells[0] >= curve.straight_from:
        return zeros
    before, after = _read(curve, cells, np.stack((zeros - 1, zeros + 1))) * sign
    bent = np.flatnonzero((before < 0) | (after > 0))
    cells, sign, low, high = cells[bent], sign[bent], low[bent] + 2, high[bent] - 2
    while (low < high).any():
        middle = (low + high) // 4 * 2
        later = (curve.at(cells, middle + 1)[0] * sign > 0) & (low < high)
        low, high = np.where(later, middle + 2, low), np.where(later, high, middle)
    zeros[bent] = low
    return zeros
