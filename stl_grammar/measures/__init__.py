"""The measures of a formula on a trace, each in time linear in the trace, whatever its window.

A measure starts with the first value of what it measures. Where a value is missing later, it is
unknown for as long as it looks back on that; but a comparison that comes out the same whatever was
missed is still decided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from stl_grammar import atoms, steps
from stl_grammar.atoms import MonitorError
from stl_grammar.measures import crossings, curves
from stl_grammar.measures.curves import Combined, Curve, Delayed, Held, Integral
from stl_grammar.printer import to_text
from stl_grammar.steps import Steps
from stl_grammar.trace import Array
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    At,
    Compare,
    Flag,
    Formula,
    Moving,
    Name,
    Number,
    Rate,
    Tally,
    Term,
    is_sloped,
    recalled,
    walk,
)

if TYPE_CHECKING:
    from stl_grammar.monitor import Clock


class Measures:
    """A *lean* of 1 or -1 asks for the most or the least that a term can be, in place of NaN."""

    def __init__(self, clock: Clock, truth: Callable[[Formula], Steps]) -> None:
        self._clock = clock
        self._truth = truth
        self._curves: dict[tuple[Term, int], Curve] = {}
        self._codes: dict[str, int] = {}

    def compare(self, atom: Compare, *, robust: bool) -> Steps:
        """As `atoms.truth` or `atoms.margin`."""
        with np.errstate(all="ignore"):
            if self._is_enum_test(atom):
                truth = self._enum_truth(atom)
                infinite = np.array([0.0, np.inf, -np.inf])[truth.values]
                return Steps(truth.breaks, infinite) if robust else truth
            if atom.op in ("==", "!=") or not self._has_gaps(atom):
                return self._compared(atom, 0, robust)
            least, most = (self._compared(atom, lean, robust) for lean in (-1, 1))
            return steps.combine(_agreed, least, most)

    def sample(self, term: Term, cells: Array) -> tuple[Array, Array]:
        """Its values at the sorted cells, and its limit at the next cell after each."""
        ends = np.stack((cells, np.concatenate((cells[1:], cells[-1:])))) & ~1
        with np.errstate(all="ignore"):
            first, last = np.broadcast_to(
                atoms.snapped(*self.curve(term).at(cells, ends)), ends.shape
            )
        return first, last

    def curve(self, term: Term, lean: int = 0) -> Curve:
        if (term, lean) not in self._curves:
            with np.errstate(all="ignore"):
                self._curves[term, lean] = self._compute(term, lean)
        return self._curves[term, lean]

    def _compared(self, atom: Compare, lean: int, robust: bool) -> Steps:
        whole = Arithmetic("-", atom.left, atom.right)
        kinks = [self.curve(term) for term in _kinks(whole) if is_sloped(term)]
        marks = self._clock.breaks, self._clock.window_ends
        return crossings.compared(self.curve(whole, lean), atom.op, kinks, marks, robust)

    def _has_gaps(self, atom: Compare) -> bool:
        signals = self._clock.trace.signals
        names = {n.name for n in walk(atom) if isinstance(n, Name | Flag)} & signals.keys()
        columns = (signals[name] for name in names)
        unknown = (c == "" if c.dtype.kind == "U" else c != c for c in columns)
        return any((rows[1:] > rows[:-1]).any() for rows in unknown)

    def _compute(self, term: Term, lean: int) -> Curve:
        match term:
            case Name(name):
                return Held(Steps(self._clock.breaks, atoms.numbers(name, self._clock.trace)))
            case Tally("count"):
                return self._count(term, lean)
            case Tally():
                return self._time(term, lean)
            case Moving("ago", operand):
                return Delayed(self.curve(operand), self._width(term))
            case Moving("mean"):
                return Integral(self._stepped(term), self._width(term))
            case Moving():
                return self._extreme(term, lean)
            case Rate(operand):
                return self._rate(operand)
            case At(operand, event):
                return self._latched(self.curve(operand), event)
        leans: dict[Term, int] = {}
        for leaf, own in _leaves(term, lean):
            leans[leaf] = own if leans.get(leaf, own) == own else 0
        leaves = {leaf: self.curve(leaf, own) for leaf, own in leans.items()}
        return Combined(term, leaves, self._clock.breaks[:0])

    def _width(self, measure: Tally | Moving) -> int:
        width = self._clock.reach(measure.window).high
        if width is None or width <= 0:
            raise MonitorError(f"{to_text(measure)} looks back over no time.")
        return width

    def _stepped(self, measure: Moving) -> Held:
        if is_sloped(measure.operand):
            raise MonitorError(
                f"{to_text(measure)} cannot be evaluated: {measure.op} takes no time or mean, "
                "which vary between rows."
            )
        return curves.held(self.curve(measure.operand))

    def _events(self, event: Formula) -> Steps:
        """1 at each, 0 between them, and NaN where there may be some."""
        truth = self._truth(event).between(1, None)  # no edge is at cell 0, whatever is known there
        return Steps(truth.breaks, np.array([np.nan, 1.0, 0.0])[truth.values])

    def _count(self, measure: Tally, lean: int) -> Curve:
        events, width = self._events(measure.operand), self._width(measure)
        instants = events.breaks[events.values[1:] == 1]
        breaks, entered, left = steps.merge(instants, instants + width)
        seen = Steps(breaks, (entered - left).astype(np.float64))
        return Held(_despite_gaps(seen, events, width, lean))

    def _time(self, measure: Tally, lean: int) -> Curve:
        truth = self._truth(measure.operand).between(0, None)
        held = np.array([np.nan, 1.0, 0.0])[truth.values]
        if lean:
            begun = np.maximum.accumulate(truth.values != 0)
            held[begun & (truth.values == 0)] = lean > 0
        per_second = float(1 / self._clock.cell)
        return Integral(Held(Steps(truth.breaks, held)), self._width(measure), per_second)

    def _extreme(self, measure: Moving, lean: int) -> Curve:
        operand, width = self._stepped(measure), self._width(measure)
        signal, sign = (operand.values, 1) if measure.op == "max" else (-operand.values, -1)
        seen = curves.lately(_known(signal, -np.inf), width)
        greatest = _despite_gaps(seen, signal, width, lean * sign)
        sizes = operand.sizes and curves.lately(_known(operand.sizes, 0), width)
        return Held(greatest if sign > 0 else -greatest, sizes)

    def _rate(self, operand: Term) -> Curve:
        clock, curve = self._clock, self.curve(operand)
        cells = curves.starts_of(clock.breaks)
        values, sizes = (np.broadcast_to(part, cells.shape) for part in curve.at(cells, cells))
        unknown = np.isnan(values)
        first = int(np.argmin(unknown))
        sampled = clock.trace.sampled(n.name for n in walk(operand) if isinstance(n, Name | Flag))
        rows: Array | slice = slice(None)
        if sampled is not None:
            # A gap is a sample of nothing, and the value that ends it has none before it.
            sampled = sampled | np.append(True, unknown[1:] != unknown[:-1])
            rows, first = np.flatnonzero(sampled), int(np.count_nonzero(sampled[:first]))
        cells, values, sizes = cells[rows], values[rows], sizes[rows]
        seconds = np.diff(cells).astype(np.float64) / float(1 / clock.cell)
        slopes, bounds = np.zeros((2, len(cells)))
        np.divide(np.diff(values), seconds, out=slopes[1:])
        np.divide(2 * (sizes[1:] + sizes[:-1]), seconds, out=bounds[1:])
        slopes[:first] = np.nan
        slopes[first], bounds[first] = values[first] * 0, 0
        breaks = clock.breaks if sampled is None else cells[1:]
        return Held(Steps(breaks, slopes), Steps(breaks, bounds))

    def _latched(self, curve: Curve, event: Formula) -> Curve:
        events = self._events(event)
        begin, watched = curves.beginning(curves.held(curve).values), curves.beginning(events)
        taken = (events.values[1:] != 0) & (events.breaks > max(begin, watched))
        taken |= (events.values[1:] == 1) & (events.breaks > begin)
        cells = np.concatenate((np.array([begin], events.breaks.dtype), events.breaks[taken]))
        values, sizes = (np.broadcast_to(part, cells.shape) for part in curve.at(cells, cells & ~1))
        values = values * np.append(1, events.values[1:][taken])
        return Held(Steps(cells, np.append(np.nan, values)), Steps(cells, np.append(0, sizes)))

    def _is_enum_test(self, atom: Compare) -> bool:
        sides = [recalled(side) for side in (atom.left, atom.right)]
        return atoms.is_enum_test(Compare(atom.op, *sides), self._clock.trace)

    def _enum_truth(self, atom: Compare) -> Steps:
        leaves = {side: self._coded(side) for side in (atom.left, atom.right)}
        cells = curves.starts_of(curves.union(run for c in leaves.values() for run in c.breaks))
        left, right = (leaves[side].at(cells, cells)[0] for side in (atom.left, atom.right))
        return steps.compact(cells[1:], atoms.truth_of(atom.op, left - right))

    def _coded(self, term: Term) -> Curve:
        """An enum as numbers, the same one for the same text."""
        match term:
            case Moving(_, operand):
                return Delayed(self._coded(operand), self._width(term))
            case At(operand, event):
                return self._latched(self._coded(operand), event)
        texts, rows = np.unique(atoms.text(term, self._clock.trace), return_inverse=True)
        codes = [self._codes.setdefault(t, len(self._codes)) if t else np.nan for t in texts]
        values = np.array(codes, np.float64)[np.atleast_1d(rows)]
        return Held(steps.compact(self._clock.breaks[: len(values) - 1], values))


def _leaves(term: Term, lean: int) -> Iterator[tuple[Term, int]]:
    """The signals and measures in a sum, each with the lean that gives the sum its own."""
    match term:
        case Number():
            pass
        case Abs(operand):
            yield from _leaves(operand, 0)
        case Arithmetic("+" | "-" as op, left, right):
            yield from (*_leaves(left, lean), *_leaves(right, lean if op == "+" else -lean))
        case Arithmetic("*", Number(factor), scaled) | Arithmetic(_, scaled, Number(factor)):
            yield from _leaves(scaled, lean if factor > 0 else -lean)
        case Arithmetic(_, left, right):
            yield from (*_leaves(left, 0), *_leaves(right, 0))
        case _:
            yield term, lean


def _kinks(term: Term) -> Iterator[Term]:
    """The parts at whose zeros a term may turn, innermost first."""
    match term:
        case Abs(operand):
            yield from (*_kinks(operand), operand)
        case Arithmetic(_, left, right):
            yield from (*_kinks(left), *_kinks(right))
            if curves.bent(term):
                yield from (left, right)
        case Moving("ago", operand, window):
            yield from (Moving("ago", kink, window) for kink in _kinks(operand))


def _known(signal: Steps, otherwise: float) -> Steps:
    unknown = np.isnan(signal.values)
    if not unknown.any():
        return signal
    return Steps(signal.breaks, np.where(unknown, otherwise, signal.values))


def _despite_gaps(seen: Steps, signal: Steps, width: int, lean: int) -> Steps:
    """`seen` is from the signal's known values. What is missing can only add to it."""
    unknown = np.isnan(signal.values)
    if not unknown.any():
        return seen
    begun = np.maximum.accumulate(~unknown)
    if lean >= 0:
        gaps = curves.lately(steps.compact(signal.breaks, 1.0 * (unknown & begun)), width)
        filler = np.inf if lean else np.nan
        seen = steps.combine(lambda value, gap: np.where(gap > 0, filler, value), seen, gaps)
    return seen.before(curves.beginning(signal), np.nan) if begun[-1] else seen.constant(np.nan)


def _agreed(first: Array, second: Array) -> Array:
    """The one that is nearer to zero where they have the same sign, and else 0."""
    return np.asarray(np.clip(0, np.minimum(first, second), np.maximum(first, second)), first.dtype)
