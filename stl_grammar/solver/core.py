"""The five operators that all others reduce to, and the symbolic times at which they are read."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from stl_grammar import tree
from stl_grammar.printer import to_text
from stl_grammar.solver import smt
from stl_grammar.solver.signature import Signature, UnsupportedError


class Time(NamedTuple):
    """A time variable (number 0 is the start), plus ticks, plus a multiple of each parameter."""

    base: int
    ticks: int
    multiples: tuple[Fraction, ...]

    def moved(self, by: Time, sign: int) -> Time:
        multiples = self.multiples and tuple(
            own + sign * other for own, other in zip(self.multiples, by.multiples, strict=True)
        )
        return Time(self.base, self.ticks + sign * by.ticks, multiples)


class Point(NamedTuple):
    """A time (side 0), or the stretch just before it (-1) or just after it (+1)."""

    time: Time
    side: int = 0


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """Says nothing about other instants, so it changes only where a signal does."""

    formula: tree.Formula


@dataclass(frozen=True, eq=False, slots=True)
class Measured:
    """A comparison with a measure in it. If that is `sloped`, its relation is `<=`."""

    atom: tree.Compare
    sloped: bool


@dataclass(frozen=True, eq=False, slots=True)
class Negation:
    operand: Core


@dataclass(frozen=True, eq=False, slots=True)
class All:
    operands: tuple[Core, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Rise:
    operand: Core


@dataclass(frozen=True, eq=False, slots=True)
class Reach:
    """`goal` is met inside the window, with `hold` on the way: F and U, or backwards O and S."""

    direction: int
    low: Time
    high: Time | None
    low_open: bool
    high_open: bool
    hold: Core | None
    goal: Core

    def ends(self, now: Point) -> tuple[Point, Point | None]:
        """The window's near and far end, seen from `now`."""
        way = self.direction
        near = Point(now.time.moved(self.low, way), now.side or way * self.low_open)
        if self.high is None:
            return near, None
        return near, Point(now.time.moved(self.high, way), now.side or -way * self.high_open)


Core: TypeAlias = State | Measured | Negation | All | Rise | Reach
_TIMED = tree.Temporal | tree.Until | tree.Edge | tree.Measure


def is_state(formula: tree.Formula) -> bool:
    return not any(isinstance(node, _TIMED) for node in tree.walk(formula))


def is_held(node: Core) -> bool:
    """Whether it is the same just after any instant as at it."""
    return isinstance(node, State) or (isinstance(node, Measured) and not node.sloped)


def _at_most(atom: tree.Compare) -> tree.Formula:
    """One step towards `<=` alone, and without an outer `abs`, so that it changes only once along
    a straight line."""
    left, right = atom.left, atom.right
    if atom.op == "==":
        return tree.conjunction(tree.Compare("<=", left, right), tree.Compare("<=", right, left))
    if atom.op == ">=":
        return tree.Compare("<=", right, left)
    if atom.op != "<=":
        return tree.Not(tree.negation(atom))
    for side, join in ((left, tree.conjunction), (right, tree.disjunction)):
        if isinstance(side, tree.Abs) and tree.is_sloped(side):
            signed = side.operand, tree.Arithmetic("-", tree.ZERO, side.operand)
            pairs = ((part, right) if side is left else (left, part) for part in signed)
            return join(*(tree.Compare("<=", *pair) for pair in pairs))
    return atom


class Program:
    """A formula in core form. Equal subformulas are one object."""

    def __init__(self, formula: tree.Formula, signature: Signature) -> None:
        self.formula = formula
        self.signature = signature
        self.windows = list(
            dict.fromkeys(n for n in tree.walk(formula) if isinstance(n, tree.Window))
        )
        sums = [self._linear(bound) for w in self.windows for bound in (w.low, w.high) if bound]
        self.durations = sorted({abs(parts[0]) for parts in sums} - {Fraction(0)})
        # Ticks are whole numbers, and one tick is small beside every window.
        self.ticks_per_second = 1000 * math.lcm(*(d.denominator for d in self.durations))
        self.start = Time(0, 0, (Fraction(0),) * len(signature.parameters))
        self._reduced: dict[tree.Formula, Core] = {}
        self._orders: dict[tuple[int, Time, bool], str] = {}
        self.root = self.reduce(formula)

    def declare_parameters(self, query: smt.Query) -> None:
        """A parameter is a positive duration, and is not such as to leave a window empty."""
        for index in range(len(self.signature.parameters)):
            query.require(f"(> {query.declare(f'p{index}', 'Real')} 0.0)")
        for window in self.windows:
            if any(isinstance(node, tree.Name) for node in tree.walk(window)):
                low = self.duration(window.low)
                query.require(self.order(Point(self.start), Point(low)))
                if window.high is not None:
                    strict = window.low_open or window.high_open
                    query.require(self.order(Point(low, strict), Point(self.duration(window.high))))

    def text(self, time: Time) -> str:
        parts = [f"t{time.base}"] if time.base else []
        parts += [f"(* {smt.number(k)} p{i})" for i, k in enumerate(time.multiples) if k]
        if time.ticks or not parts:
            parts.append(smt.number(Fraction(time.ticks, self.ticks_per_second)))
        return parts[0] if len(parts) == 1 else f"(+ {' '.join(parts)})"

    def order(self, first: Point, second: Point, *, sorted_bases: bool = False) -> str:
        """`first` is not after `second`. With `sorted_bases`, t1 < t2 < … is known."""
        strict = first.side > second.side
        base, gap = first.time.base, second.time.moved(first.time, -1)
        if not any(gap.multiples):
            if base == gap.base:
                return smt.TRUE if gap.ticks >= strict else smt.FALSE
            if sorted_bases and base < gap.base and gap.ticks >= 0:
                return smt.TRUE
            if sorted_bases and base > gap.base and gap.ticks <= 0:
                return smt.FALSE
        key = base, gap, strict
        if key not in self._orders:
            left = f"t{base}" if base else "0.0"
            self._orders[key] = f"({'<' if strict else '<='} {left} {self.text(gap)})"
        return self._orders[key]

    def _linear(self, term: tree.Term) -> list[Fraction]:
        """A bound's constant, then its multiple of each parameter."""
        names = self.signature.parameters
        match term:
            case tree.Number(value):
                return [value] + [Fraction(0)] * len(names)
            case tree.Name(name):
                return [Fraction(0)] + [Fraction(name == other) for other in names]
            case tree.Abs(operand) if not any((parts := self._linear(operand))[1:]):
                return [abs(part) for part in parts]
            case tree.Arithmetic(op, left, right):
                first, second = self._linear(left), self._linear(right)
                if op in "+-":
                    sign = 1 if op == "+" else -1
                    return [a + sign * b for a, b in zip(first, second, strict=True)]
                if op == "*" and not any(first[1:]):
                    return [first[0] * part for part in second]
                if not any(second[1:]) and (op == "*" or second[0]):
                    return [part * (second[0] if op == "*" else 1 / second[0]) for part in first]
        raise UnsupportedError(f"the bound {to_text(term)} is not a sum of durations")

    def duration(self, term: tree.Term) -> Time:
        constant, *multiples = self._linear(term)
        return Time(0, int(constant * self.ticks_per_second), tuple(multiples))

    def _reach(self, op: str, window: tree.Window, hold: Core | None, goal: Core) -> Core:
        low = self.duration(window.low)
        high = None if window.high is None else self.duration(window.high)
        if any(end and end.ticks < 0 and not any(end.multiples) for end in (low, high)):
            raise UnsupportedError(f"the window {to_text(window)} has a negative bound")
        strict = window.low_open or window.high_open
        if high and self.order(Point(low, strict), Point(high)) == smt.FALSE:
            return State(tree.FALSE)
        way = 1 if op in "FU" else -1
        return Reach(way, low, high, window.low_open, window.high_open, hold, goal)

    def reduce(self, formula: tree.Formula) -> Core:
        if formula not in self._reduced:
            self._reduced[formula] = State(formula) if is_state(formula) else self._expand(formula)
        return self._reduced[formula]

    def _expand(self, formula: tree.Formula) -> Core:
        def false(operand: tree.Formula) -> Core:
            return self.reduce(tree.Not(operand))

        match formula:
            case tree.Compare(_, left, right) if not any(map(tree.is_sloped, (left, right))):
                return Measured(formula, False)
            case tree.Compare():
                simpler = _at_most(formula)
                return Measured(formula, True) if simpler == formula else self.reduce(simpler)
            case tree.Not(operand):
                return Negation(self.reduce(operand))
            case tree.Junction("&", operands):
                return All(tuple(map(self.reduce, operands)))
            case tree.Junction(_, operands):
                return Negation(All(tuple(map(false, operands))))
            case tree.Conditional("->", left, right):
                return Negation(All((self.reduce(left), false(right))))
            case tree.Conditional(_, left, right):
                ways = tree.Conditional("->", left, right), tree.Conditional("->", right, left)
                return All(tuple(map(self.reduce, ways)))
            case tree.Edge(op, operand):
                return Rise(self.reduce(operand) if op == "rise" else false(operand))
            case tree.Temporal("F" | "O" as op, window, operand):
                return self._reach(op, window, None, self.reduce(operand))
            case tree.Temporal(op, window, operand):
                return Negation(
                    self._reach("F" if op == "G" else "O", window, None, false(operand))
                )
            case tree.Until("W", window, left, right):
                whole = tree.Window(tree.ZERO, window.high, False, window.high_open)
                cases = tree.Until("U", window, left, right), tree.Temporal("G", whole, left)
                return self.reduce(tree.Junction("|", cases))
            case tree.Until(op, window, left, right):
                return self._reach(op, window, self.reduce(left), self.reduce(right))
        raise AssertionError(formula)
