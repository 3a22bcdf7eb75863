"""The part of a log that shows a failure, thinned so that a report stays small."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from clarifystl.formulas import quantities
from clarifystl.verification.binding import Binding
from clarifystl.verification.wording import awaits_response
from stl_grammar.evidence import Episode
from stl_grammar.measures.curves import union
from stl_grammar.monitor import bounds
from stl_grammar.printer import to_text
from stl_grammar.trace import Array
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    Compare,
    Flag,
    Formula,
    Moving,
    Name,
    Node,
    Number,
    Tally,
    Temporal,
    Term,
    Until,
    children,
    has_measure,
    operands,
    walk,
)
from stl_grammar.verdict import Court

_BUCKETS = 400  # about one for every two pixels across


class Lane(NamedTuple):
    name: str
    kind: Literal["boolean", "number", "enum"]
    unit: str | None
    times: list[float]
    values: list[float]  # NaN where unknown; for an enum, an index into `labels`
    labels: tuple[str, ...] = ()
    limits: tuple[float, ...] = ()


class Excerpt(NamedTuple):
    start: float
    end: float
    moment: float  # of the trigger, or of the peak
    triggered: bool
    window: tuple[float, float] | None  # in which the response was owed
    violations: tuple[tuple[float, float], ...]
    lanes: tuple[Lane, ...]
    came: float | None = None  # the response, too late


def excerpt_of(
    binding: Binding, court: Court, shown: Episode, episodes: Sequence[Episode]
) -> Excerpt:
    trace, rule, deadline = court.clock.trace, shown.rule, shown.deadline
    triggered = awaits_response(rule)
    moment = shown.limit.at if shown.limit and not triggered else shown.start
    length = trace.end - trace.start
    ahead, behind = _reach(rule.body, "GFUW", length), _reach(rule.body, "HOS", length)
    earliest, latest = shown.start - behind, max(shown.start + ahead, moment)
    if deadline is None:
        latest = max(latest, shown.end)
    elif deadline.came is not None:
        latest = max(latest, deadline.came)

    def row_at(time: Fraction | float) -> int:
        tick = math.floor((Fraction(time) - trace.start) / trace.tick)
        return int(np.searchsorted(trace.ticks, tick, "right"))

    def times_of(rows: slice | list[int]) -> Array:
        return np.asarray(trace.ticks[rows].astype(float) * float(trace.tick) + float(trace.start))

    # Without a window to set the scale, some hundred rows give the moment its context.
    row = row_at(moment)
    nearby = np.diff(times_of([max(row - 50, 0), min(row + 50, len(trace) - 1)]))[0]
    margin = max(float(ahead + behind) or float(nearby) or 1.0, float(latest - earliest) / 4)
    start = max(float(trace.start), float(earliest) - margin)
    end = max(min(float(trace.end), float(latest) + margin), start + margin * 1e-6)
    rows = slice(max(row_at(start) - 1, 0), row_at(end + margin * 1e-9))
    names = dict.fromkeys(n.name for n in walk(rule.body) if isinstance(n, Name | Flag))
    lanes = tuple(
        _lane(name, binding, rule.body, times_of(rows).clip(start), trace.signals[name][rows])
        for name in names
        if name in trace.signals
    )
    lanes += tuple(_measure_lanes(binding, court, rule.body, start, end))
    spans = ((float(e.start), float(e.end)) for e in episodes if e.rule is rule)
    violations = tuple((max(a, start), min(b, end)) for a, b in spans if a <= end and b >= start)
    window = None
    if isinstance(rule.response, Temporal | Until):
        low, high = bounds(rule.response.window)
        if high is not None and rule.response.op in "HOS":
            window = float(shown.start - high), float(shown.start - low)
        elif high is not None:
            window = float(shown.start + low), float(shown.start + high)
    came = None if deadline is None or deadline.came is None else float(deadline.came)
    return Excerpt(start, end, float(moment), triggered, window, violations, lanes, came)


def _reach(node: Node, operators: str, endless: Fraction) -> Fraction:
    """How far from now these operators look."""
    inner = max(
        (_reach(child, operators, endless) for child in children(node)), default=Fraction(0)
    )
    if isinstance(node, Temporal | Until) and node.op in operators:
        high = bounds(node.window)[1]
        return inner + (endless if high is None else high)
    if isinstance(node, Tally | Moving) and "H" in operators:
        return inner + (bounds(node.window)[1] or 0)
    return inner


def _measure_lanes(
    binding: Binding, court: Court, body: Formula, start: float, end: float
) -> Iterator[Lane]:
    """Each side of a comparison that has a measure in it, as the monitor saw it."""
    clock = court.clock
    origin, cell = float(clock.trace.start), float(clock.cell)
    # Besides its own breaks, a sloped measure is read about once for each pixel.
    across = (np.linspace(start, end, 2 * _BUCKETS) - origin).clip(0) / cell
    across = np.array([int(at) & ~1 for at in across], clock.breaks.dtype)
    enums = {name for name, one in binding.series.items() if one.labels}
    shown = {
        side.operand if isinstance(side, Abs) else side: atom
        for atom in walk(body)
        if isinstance(atom, Compare) and enums.isdisjoint(operands(atom))
        for side in (atom.left, atom.right)
        if has_measure(side)
    }
    for term, atom in shown.items():
        runs = court.truth.measures.curve(term).breaks
        cells = union([across, *(run[(across[0] < run) & (run <= across[-1])] for run in runs)])
        times, values = (
            cells.astype(float) * cell + origin,
            court.truth.measures.sample(term, cells)[0],
        )
        kept, unit = _extremes(times, values), quantities.unit_of_comparison(atom, binding.units)
        limits = tuple(sorted(set(_limits(term, body))))
        yield Lane(
            to_text(term), "number", unit, times[kept].tolist(), values[kept].tolist(), (), limits
        )


def _lane(name: str, binding: Binding, body: Formula, times: Array, values: Array) -> Lane:
    labels: tuple[str, ...] = ()
    if values.dtype.kind == "U":
        distinct, codes = np.unique(values, return_inverse=True)
        labels, values = tuple(distinct.tolist()), np.where(values == "", np.nan, codes)
    elif name in binding.flags:
        values = np.abs(np.sign(values))
    kept = _extremes(times, values)
    return Lane(
        name,
        "enum" if labels else "boolean" if name in binding.flags else "number",
        binding.units.get(name),
        times[kept].tolist(),
        values[kept].tolist(),
        labels,
        tuple(sorted(set(_limits(Name(name), body)))),
    )


def _extremes(times: Array, values: Array) -> Array:
    """The lowest, highest and last row of each bucket, so that no spike is thinned away."""
    known = values == values
    changes = np.flatnonzero(
        np.append(True, (values[1:] != values[:-1]) & (known[1:] | known[:-1]))
    )
    if len(changes) <= 3 * _BUCKETS:
        return changes
    edges = np.searchsorted(times[changes], np.linspace(times[0], times[-1], _BUCKETS + 1)[:-1])
    ends = np.unique(np.append(edges, len(changes))).tolist()
    levels = values[changes]
    kept = [0]
    for first, stop in pairwise(ends):
        bucket = levels[first:stop]
        if np.isnan(bucket[lowest := bucket.argmin()]) and stop - first > 1:
            kept += (first + np.nanargmin(bucket), first + np.nanargmax(bucket))
        kept += (first + lowest, first + bucket.argmax(), stop - 1)
    return np.asarray(changes[np.unique(kept)])


def _limits(term: Term, body: Formula) -> Iterator[float]:
    for atom in (node for node in walk(body) if isinstance(node, Compare)):
        for side, other in ((atom.left, atom.right), (atom.right, atom.left)):
            match side, other:
                case plain, Number(limit) if plain == term:
                    yield float(limit)
                case Abs(inner), Number(limit) if inner == term:
                    yield from (float(-limit), float(limit))
                case Abs(Arithmetic("-", inner, Number(centre))), Number(limit) if inner == term:
                    yield from (float(centre - limit), float(centre + limit))
