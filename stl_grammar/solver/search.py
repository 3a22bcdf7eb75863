"""Looks for a trace with a given number of switching points, at any real times.

The encoding is exact. A subformula can change only at finitely many symbolic times, its
*breakpoints*: the switching points moved by the bounds of its windows. So "at some time in this
window" is a finite choice between the window's near end and the breakpoints inside it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stl_grammar.solver import measured, smt
from stl_grammar.solver.core import (
    All,
    Core,
    Measured,
    Negation,
    Point,
    Program,
    Reach,
    Rise,
    State,
    Time,
    is_held,
)
from stl_grammar.tree import Term


class Search:
    """Row 0 holds from the start, row i from the time `t<i>`, and the last row for ever."""

    def __init__(self, program: Program, switches: int, budget: smt.Budget) -> None:
        self.program = program
        self.query = query = smt.Query(budget)
        self.origin = Point(program.start)
        self.times = [program.start._replace(base=row) for row in range(switches + 1)]
        self.cells = {
            name: [query.fresh(smt.SORTS[kind]) for _ in self.times]
            for name, kind in program.signature.signals.items()
        }
        self._rows = [self._row(row) for row in range(switches + 1)]
        self._truths: dict[tuple[Core, Point], str] = {}
        self._states: dict[tuple[State, int], str] = {}
        self._breakpoints: dict[Core, list[Time]] = {}
        self.values: dict[tuple[Term, Point], str] = {}  # of the measures
        self.between_rows: dict[Measured, list[str]] = {}

        program.declare_parameters(query)
        for earlier, later in zip(self.times, self.times[1:], strict=False):
            query.require(f"(< {program.text(earlier)} {query.declare(f't{later.base}', 'Real')})")
        query.require(self.truth(program.root, self.origin))
        for instant in self._rows:
            query.require(smt.all_of(map(instant.within_declaration, self.cells)))
            query.require(smt.all_of(f"(distinct {divisor} 0.0)" for divisor in instant.divisors))

    def _row(self, row: int) -> smt.Instant:
        # The closure must not hold `self`: a cycle would let another thread free z3's objects.
        cells = self.cells
        return smt.Instant(self.program.signature, lambda name: cells[name][row])

    def order(self, first: Point, second: Point, direction: int = 1) -> str:
        pair = (first, second) if direction > 0 else (second, first)
        return self.program.order(*pair, sorted_bases=True)

    def by_row(self, values: Sequence[str], now: Point) -> str:
        """The value of the row in which `now` lies."""
        chosen = values[0]
        for time, value in zip(self.times[1:], values[1:], strict=True):
            chosen = smt.choice(self.order(Point(time), now), value, chosen)
        return chosen

    def truth(self, node: Core, now: Point) -> str:
        if is_held(node) and now.side > 0:
            now = Point(now.time)
        key = node, now
        if key not in self._truths:
            self._truths[key] = self.query.abbreviate(self._meaning(node, now))
        return self._truths[key]

    def _meaning(self, node: Core, now: Point) -> str:
        match node:
            case State():
                return smt.any_of(self._rows_that_satisfy(node, now))
            case Measured():
                return measured.truth(self, node, now)
            case Negation(operand):
                return smt.negated(self.truth(operand, now))
            case All(operands):
                return smt.all_of(self.truth(operand, now) for operand in operands)
            case Rise(operand):
                if now.side:
                    return smt.FALSE
                before, at, after = (self.truth(operand, Point(now.time, s)) for s in (-1, 0, 1))
                started = smt.negated(self.order(now, self.origin))
                return smt.all_of((started, f"(ite {at} {smt.negated(before)} {after})"))
            case Reach():
                return smt.any_of(self._ways_to_reach(node, now))

    def _rows_that_satisfy(self, state: State, now: Point) -> Iterator[str]:
        begun = [smt.TRUE, *(self.order(Point(time), now) for time in self.times[1:]), smt.FALSE]
        for row, instant in enumerate(self._rows):
            if (state, row) not in self._states:
                self._states[state, row] = self.query.abbreviate(instant.formula(state.formula))
            yield smt.all_of((begun[row], smt.negated(begun[row + 1]), self._states[state, row]))

    def _ways_to_reach(self, reach: Reach, now: Point) -> Iterator[str]:
        way = reach.direction
        near, far = reach.ends(now)
        for point, inside in self._candidates(reach.goal, near, far, way):
            held = smt.TRUE
            at_once = point is near and reach.low == self.program.start and not reach.low_open
            if reach.hold is not None and not at_once:
                last = Point(point.time, point.side or -way)
                held = smt.all_of(
                    smt.implies(on_the_way, self.truth(reach.hold, step))
                    for step, on_the_way in self._candidates(reach.hold, now, last, way)
                )
            yield smt.all_of((inside, self.truth(reach.goal, point), held))

    def _candidates(
        self, node: Core, near: Point, far: Point | None, way: int
    ) -> Iterator[tuple[Point, str]]:
        """Where `node` can take a new value between the two ends, and when that is between them."""
        # A row holds from its first instant on, so a state has no value of its own at an instant.
        sides = (min(way, 0),) if is_held(node) else (0, way)
        for point in (near, *(Point(t, side) for t in self.changes(node) for side in sides)):
            inside = smt.all_of(
                (
                    self.order(near, point, way),
                    self.order(point, far, way) if far else smt.TRUE,
                    self.order(self.origin, point) if way < 0 else smt.TRUE,
                )
            )
            if inside != smt.FALSE:
                yield point, inside

    def changes(self, node: Core) -> list[Time]:
        if node not in self._breakpoints:
            self.query.budget.left()
            times = dict.fromkeys((self.program.start, *self._own_changes(node)))
            possible = (t for t in times if self.order(self.origin, Point(t)) != smt.FALSE)
            self._breakpoints[node] = list(possible)
        return self._breakpoints[node]

    def _own_changes(self, node: Core) -> list[Time]:
        match node:
            case State() | Measured(sloped=True):
                return self.times
            case Measured(atom):
                return measured.changes(self, atom.left) + measured.changes(self, atom.right)
            case Negation(operand) | Rise(operand):
                return self.changes(operand)
            case All(operands):
                return [time for operand in operands for time in self.changes(operand)]
            case Reach():
                held = self.changes(node.hold) if node.hold else []
                bounds = [node.low, node.high] if node.high else [node.low]
                times = self.changes(node.goal) + held
                return held + [t.moved(bound, -node.direction) for t in times for bound in bounds]
