"""Proves that no trace exists, however often it switches.

Signals are unknown functions of time. "At some time" names a new instant; "at all times" is
applied only to the instants named so far, round after round. Every constraint is therefore true of
any real trace that satisfies the formula, and a contradiction among them rules out all traces.
The converse does not hold: finding no contradiction proves nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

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
from stl_grammar.tree import Measure, walk

# Each round multiplies the instants. Proofs about real requirements come long before this.
_MAX_INSTANCES = 4000


@dataclass(slots=True)
class _Throughout:
    """Under `guard`, `node` has the truth `value` at each time between `near` and `far`."""

    guard: str
    near: Point
    far: Point | None
    direction: int
    node: Core
    value: bool
    excuse: tuple[Core, Time] | None = None  # or else this fails between that time and there
    applied: int = 0  # to how many of the instants


class Refutation:
    def __init__(self, program: Program, budget: smt.Budget) -> None:
        self.program = program
        self.query = query = smt.Query(budget)
        self._signals = {
            name: query.fresh(smt.SORTS[kind], over_time=True)
            for name, kind in program.signature.signals.items()
        }
        # A measure is one more unknown function, of which only a few plain facts are used.
        self._measures = {
            node: query.fresh(
                "Int" if smt.is_enum(node, program.signature) else "Real", over_time=True
            )
            for node in dict.fromkeys(n for n in walk(program.formula) if isinstance(n, Measure))
        }
        self._instants: dict[Time, None] = {program.start: None}
        self._rules: list[_Throughout] = []
        self._predicates: dict[Core, str] = {}
        self._claims: dict[tuple[Core, Time, bool], str] = {}
        self._readers: dict[Time, smt.Instant] = {}
        self._variables = 0
        program.declare_parameters(query)
        query.require(self._claim(program.root, program.start, True))

    def deepen(self) -> bool:
        """Apply each rule to each instant it has not met. False if there is none, or too many."""
        instants, rules = list(self._instants), list(self._rules)
        if not 0 < sum(len(instants) - rule.applied for rule in rules) <= _MAX_INSTANCES:
            return False
        for rule in rules:
            for time in instants[rule.applied :]:
                self._apply(rule, time)
            rule.applied = len(instants)
        return True

    def _apply(self, rule: _Throughout, time: Time) -> None:
        inside = self._between(rule.near, time, rule.far, rule.direction)
        if inside == smt.FALSE:
            return
        cases = [self._claim(rule.node, time, rule.value)]
        if rule.excuse:
            hold, now = rule.excuse
            cases.append(
                self._sometime(Point(now), Point(time, -rule.direction), rule.direction, hold)
            )
        self.query.require(smt.implies(smt.all_of((rule.guard, inside)), smt.any_of(cases)))

    def _sometime(self, near: Point, far: Point, way: int, failing: Core) -> str:
        time = self._new_instant()
        return smt.all_of((self._between(near, time, far, way), self._claim(failing, time, False)))

    def _between(self, near: Point, time: Time, far: Point | None, way: int) -> str:
        point = Point(time)
        pairs = [(near, point), (point, far)] if far else [(near, point)]
        ordered = [self.program.order(*pair[::way]) for pair in pairs]
        return smt.all_of((self.program.order(Point(self.program.start), point), *ordered))

    def _new_instant(self) -> Time:
        self._variables += 1
        self.query.declare(f"t{self._variables}", "Real")
        time = self.program.start._replace(base=self._variables)
        self._instants[time] = None
        return time

    def _add(self, rule: _Throughout) -> None:
        self._rules.append(rule)
        # Two windows that overlap do so at an end of one of them, or a tick inside an open end.
        for end in filter(None, (rule.near, rule.far)):
            self._instants[end.time._replace(ticks=end.time.ticks + end.side)] = None

    def _claim(self, node: Core, time: Time, value: bool) -> str:
        """A constraint that is true just where `node` has that truth value at that time."""
        key = node, time, value
        if key not in self._claims:
            self._claims[key] = self._new_claim(node, time, value)
        return self._claims[key]

    def _new_claim(self, node: Core, time: Time, value: bool) -> str:
        match node:
            case Negation(operand):
                return self._claim(operand, time, not value)
            case All(operands):
                parts = [self._claim(operand, time, value) for operand in operands]
                return self.query.abbreviate(smt.all_of(parts) if value else smt.any_of(parts))
            case State(formula) | Measured(formula):
                holds = self._reader(time).formula(formula)
                return holds if value else smt.negated(holds)
        # One predicate for each subformula, so that it contradicts its own negation at once.
        if node not in self._predicates:
            self._predicates[node] = self.query.fresh("Bool", over_time=True)
        holds = f"({self._predicates[node]} {self.program.text(time)})"
        claim = holds if value else smt.negated(holds)
        if isinstance(node, Rise):
            self._explain_rise(node, time, value, claim)
        else:
            self._explain_reach(node, time, value, claim)
        return claim

    def _reader(self, time: Time) -> smt.Instant:
        if time not in self._readers:
            program, signals, measures = self.program, self._signals, self._measures
            at = program.text(time)
            reader = smt.Instant(
                program.signature,
                lambda name: f"({signals[name]} {at})",
                lambda measure: f"({measures[measure]} {at})",
            )
            for measure in measures:
                self.query.require(smt.all_of(measured.facts(program, measure, reader, at)))
            self.query.require(smt.all_of(map(reader.within_declaration, signals)))
            self._readers[time] = reader
        return self._readers[time]

    def _explain_reach(self, reach: Reach, now: Time, value: bool, claim: str) -> None:
        way = reach.direction
        near, far = reach.ends(Point(now))
        if not value:
            excuse = (reach.hold, now) if reach.hold else None
            self._add(_Throughout(claim, near, far, way, reach.goal, False, excuse))
            return
        then = self._new_instant()
        met = self._between(near, then, far, way), self._claim(reach.goal, then, True)
        self.query.require(smt.implies(claim, smt.all_of(met)))
        if reach.hold:
            self._rules.append(
                _Throughout(claim, Point(now), Point(then, -way), way, reach.hold, True)
            )

    def _explain_rise(self, rise: Rise, now: Time, value: bool, claim: str) -> None:
        operand = rise.operand
        started = self.program.order(Point(self.program.start, 1), Point(now))
        on, off = (self._claim(operand, now, truth) for truth in (True, False))
        came = smt.all_of((on, self._beside(operand, now, -1, not value)))
        # Only what is itself temporal can differ just after an instant from what it is there.
        if is_held(operand):
            comes = smt.FALSE if value else off
        else:
            comes = smt.all_of((off, self._beside(operand, now, 1, value)))
        either = smt.any_of((came, comes))
        meaning = smt.all_of((started, either)) if value else smt.implies(started, either)
        self.query.require(smt.implies(claim, meaning))

    def _beside(self, node: Core, now: Time, way: int, value: bool) -> str:
        """`node` has the value on a whole stretch just before or just after `now`."""
        guard, edge = self.query.fresh("Bool"), self._new_instant()
        near = Point(now, way)
        self._rules.append(_Throughout(guard, near, Point(edge), way, node, value))
        return smt.all_of(
            (guard, self._between(near, edge, None, way), self._claim(node, edge, value))
        )
