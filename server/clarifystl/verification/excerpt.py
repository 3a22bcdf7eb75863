"""The part of a log that shows a failure, thinned so that a report stays small."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from clarifystl.verification.binding import Binding
from stl_grammar.monitor import bounds
from stl_grammar.trace import Array
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    Compare,
    Flag,
    Formula,
    Name,
    Node,
    Number,
    Temporal,
    Until,
    children,
    walk,
)
from stl_grammar.verdict import Judgement, Rule

_BUCKETS = 600  # about one for each pixel across


class Lane(NamedTuple):
    name: str
    kind: Literal["boolean", "number", "enum"]
    unit: str | None
    times: list[float]
    values: list[float]  # NaN before the first; for an enum, an index into `labels`
    labels: tuple[str, ...] = ()
    limits: tuple[float, ...] = ()


class Excerpt(NamedTuple):
    start: float
    end: float
    moment: float  # of the first violation
    triggered: bool
    window: tuple[float, float] | None  # in which the response was owed
    violations: tuple[tuple[float, float], ...]
    lanes: tuple[Lane, ...]


def awaits_response(rule: Rule | None) -> bool:
    """Whether time passes between the rule's trigger and what breaks it."""
    if rule is None or rule.body == rule.response:
        return False
    return any(isinstance(n, Temporal | Until) and n.op in "GFUW" for n in walk(rule.response))


def excerpt_of(binding: Binding, judgement: Judgement) -> Excerpt:
    trace, rule, moment = binding.trace, judgement.broken, judgement.first_violation
    assert rule is not None and moment is not None
    length = trace.end - trace.start
    ahead, behind = _reach(rule.body, "GFUW", length), _reach(rule.body, "HOS", length)
    times = trace.times
    row = int(np.searchsorted(times, float(moment)))
    # Without a window to set the scale, some hundred rows give the moment its context.
    nearby = times[min(row + 50, len(times) - 1)] - times[max(row - 50, 0)]
    margin = float(ahead + behind) or float(nearby) or 1.0
    start = max(float(trace.start), float(moment - behind) - margin)
    end = max(min(float(trace.end), float(moment + ahead) + margin), start + margin * 1e-6)
    first, last = np.searchsorted(times, (start, end), "right")
    rows = slice(max(first - 1, 0), last)
    names = dict.fromkeys(n.name for n in walk(rule.body) if isinstance(n, Name | Flag))
    lanes = tuple(
        _lane(name, binding, rule.body, times[rows].clip(start), trace.signals[name][rows])
        for name in names
        if name in trace.signals
    )
    spans = (
        (float(v.start), float(trace.end if v.end is None else v.end)) for v in judgement.violations
    )
    violations = tuple((low, min(high, end)) for low, high in spans if low <= end)
    window = None
    if isinstance(rule.response, Temporal | Until):
        low, high = bounds(rule.response.window)
        if high is not None and rule.response.op in "HOS":
            window = float(moment - high), float(moment - low)
        elif high is not None:
            window = float(moment + low), float(moment + high)
    triggered = awaits_response(rule)
    return Excerpt(start, end, float(moment), triggered, window, violations, lanes)


def _reach(node: Node, operators: str, endless: Fraction) -> Fraction:
    """How far from now these operators look."""
    inner = max(
        (_reach(child, operators, endless) for child in children(node)), default=Fraction(0)
    )
    if isinstance(node, Temporal | Until) and node.op in operators:
        high = bounds(node.window)[1]
        return inner + (endless if high is None else high)
    return inner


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
        tuple(sorted(set(_limits(name, body)))),
    )


def _extremes(times: Array, values: Array) -> list[int]:
    """The first, lowest, highest and last row of each bucket, so that no spike is thinned away."""
    changes = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    if len(changes) <= 4 * _BUCKETS:
        return list(changes)
    edges = np.searchsorted(times[changes], np.linspace(times[0], times[-1], _BUCKETS + 1)[1:-1])
    kept = set()
    for rows in np.split(changes, edges):
        if len(rows):
            levels = np.nan_to_num(values[rows], nan=values[rows[-1]])
            kept |= {rows[0], rows[levels.argmin()], rows[levels.argmax()], rows[-1]}
    return sorted(kept)


def _limits(name: str, body: Formula) -> Iterator[float]:
    for atom in (node for node in walk(body) if isinstance(node, Compare)):
        for side, other in ((atom.left, atom.right), (atom.right, atom.left)):
            match side, other:
                case Name(signal), Number(limit) if signal == name:
                    yield float(limit)
                case Abs(Name(signal)), Number(limit) if signal == name:
                    yield from (float(-limit), float(limit))
                case Abs(Arithmetic("-", Name(signal), Number(centre))), Number(limit) if (
                    signal == name
                ):
                    yield from (float(centre - limit), float(centre + limit))
