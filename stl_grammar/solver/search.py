"""Looks for a trace with a given number of switching points, at any real times.

The encoding is exact. A subformula can change only at finitely many symbolic times, its
*breakpoints*: the switching points moved by the bounds of its windows. So "at some time in this
window" is a finite choice between the window's near end and the breakpoints inside it.
"""

from __future__ import annotations

from collections.abc import Iterator

from stl_grammar.solver import smt
from stl_grammar.solver.core import All, Core, Negation, Point, Program, Reach, Rise, State, Time


class Search:
    """Row 0 holds from the start, row i from the time `t<i>`, and the last row for ever."""

    def __init__(self, program: Program, switches: int, budget: smt.Budget) -> None:
        self.program = program
        self.problem = problem = smt.Problem(budget)
        self.origin = Point(program.start)
        self.times = [program.start._replace(base=row) for row in range(switches + 1)]
        self.cells = {
            name: [problem.fresh(smt.SORTS[kind]) for _ in self.times]
            for name, kind in program.signature.signals.items()
        }
        self._rows = [self._row(row) for row in range(switches + 1)]
        self._truths: dict[tuple[Core, Point], str] = {}
        self._states: dict[tuple[State, int], str] = {}
        self._breakpoints: dict[Core, list[Time]] = {}

        program.declare_parameters(problem)
        for earlier, later in zip(self.times, self.times[1:], strict=False):
            problem.require(
                f"(< {program.text(earlier)} {problem.declare(f't{later.base}', 'Real')})"
            )
        problem.require(self._truth(program.root, self.origin))
        for instant in self._rows:
            problem.require(smt.all_of(map(instant.within_declaration, self.cells)))
            problem.require(smt.all_of(f"(distinct {divisor} 0.0)" for divisor in instant.divisors))

    def _row(self, row: int) -> smt.Instant:
        # The closure must not hold `self`: a cycle would let another thread free z3's objects.
        cells = self.cells
        return smt.Instant(self.program.signature, lambda name: cells[name][row])

    def _order(self, first: Point, second: Point, direction: int = 1) -> str:
        pair = (first, second) if direction > 0 else (second, first)
        return self.program.order(*pair, sorted_bases=True)

    def _truth(self, node: Core, now: Point) -> str:
        if isinstance(node, State) and now.side > 0:
            now = Point(now.time)
        key = node, now
        if key not in self._truths:
            self._truths[key] = self.problem.abbreviate(self._meaning(node, now))
        return self._truths[key]

    def _meaning(self, node: Core, now: Point) -> str:
        match node:
            case State():
                return smt.any_of(self._rows_that_satisfy(node, now))
            case Negation(operand):
                return smt.negated(self._truth(operand, now))
            case All(operands):
                return smt.all_of(self._truth(operand, now) for operand in operands)
            case Rise(operand):
                if now.side:
                    return smt.FALSE
                before, at, after = (self._truth(operand, Point(now.time, s)) for s in (-1, 0, 1))
                started = smt.negated(self._order(now, self.origin))
                return smt.all_of((started, f"(ite {at} {smt.negated(before)} {after})"))
            case Reach():
                return smt.any_of(self._ways_to_reach(node, now))

    def _rows_that_satisfy(self, state: State, now: Point) -> Iterator[str]:
        begun = [smt.TRUE, *(self._order(Point(time), now) for time in self.times[1:]), smt.FALSE]
        for row, instant in enumerate(self._rows):
            if (state, row) not in self._states:
                self._states[state, row] = self.problem.abbreviate(instant.formula(state.formula))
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
                    smt.implies(on_the_way, self._truth(reach.hold, step))
                    for step, on_the_way in self._candidates(reach.hold, now, last, way)
                )
            yield smt.all_of((inside, self._truth(reach.goal, point), held))

    def _candidates(
        self, node: Core, near: Point, far: Point | None, way: int
    ) -> Iterator[tuple[Point, str]]:
        """Where `node` can take a new value between the two ends, and when that is between them."""
        # A row holds from its first instant on, so a state has no value of its own at an instant.
        sides = (min(way, 0),) if isinstance(node, State) else (0, way)
        for point in (near, *(Point(t, side) for t in self._changes(node) for side in sides)):
            inside = smt.all_of(
                (
                    self._order(near, point, way),
                    self._order(point, far, way) if far else smt.TRUE,
                    self._order(self.origin, point) if way < 0 else smt.TRUE,
                )
            )
            if inside != smt.FALSE:
                yield point, inside

    def _changes(self, node: Core) -> list[Time]:
        if node not in self._breakpoints:
            self.problem.budget.left()
            times = dict.fromkeys((self.program.start, *self._own_changes(node)))
            possible = (t for t in times if self._order(self.origin, Point(t)) != smt.FALSE)
            self._breakpoints[node] = list(possible)
        return self._breakpoints[node]

    def _own_changes(self, node: Core) -> list[Time]:
        match node:
            case State():
                return self.times
            case Negation(operand) | Rise(operand):
                return self._changes(operand)
            case All(operands):
                return [time for operand in operands for time in self._changes(operand)]
            case Reach():
                held = self._changes(node.hold) if node.hold else []
                bounds = [node.low, node.high] if node.high else [node.low]
                times = self._changes(node.goal) + held
                return held + [t.moved(bound, -node.direction) for t in times for bound in bounds]
