"""From a solution to a trace that a person can read: few changes, round numbers, early times."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from stl_grammar.solver import smt
from stl_grammar.solver.search import Search
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    At,
    Compare,
    Formula,
    Moving,
    Node,
    Number,
    Rate,
    Tally,
    children,
    operands,
    walk,
)

if TYPE_CHECKING:
    from stl_grammar.trace import Trace

Value: TypeAlias = bool | Fraction | str
_MOST_UNEVEN = 6


@dataclass(frozen=True, slots=True)
class Witness:
    """Row i holds from `times[i]` to the next time, and the last row for ever."""

    times: tuple[Fraction, ...]
    values: Mapping[str, tuple[Value, ...]]
    parameters: Mapping[str, Fraction]

    def trace(self) -> Trace:
        from stl_grammar.trace import Trace

        return Trace(self.times, self.values)

    def satisfies(self, formula: Formula) -> bool:
        """The monitor's verdict, which owes nothing to the solver."""
        from stl_grammar.monitor import holds

        return holds(formula, self.trace(), parameters=self.parameters)


def read_witness(search: Search) -> Witness:
    signature, value = search.program.signature, search.query.value
    unnamed: dict[int, str] = {}

    def enum_value(code: int) -> str:
        if 0 <= code < len(signature.enum_values):
            return signature.enum_values[code]
        return unnamed.setdefault(code, f"(other {len(unnamed) + 1})" if unnamed else "(other)")

    def column(name: str) -> tuple[Value, ...]:
        numbers = tuple(map(value, search.cells[name]))
        if signature.signals[name] == "enum":
            return tuple(enum_value(int(code)) for code in numbers)
        return tuple(map(bool, numbers)) if signature.signals[name] == "boolean" else numbers

    formula = search.program.formula
    times = [Fraction(0), *(value(f"t{time.base}") for time in search.times[1:])]
    columns = {name: column(name) for name in search.cells}
    # A row may only mark where a measure crosses a limit. To a rate, though, it is a sample.
    sampled = any(isinstance(node, Rate) for node in walk(formula))
    rows = [
        row
        for row in range(len(times))
        if sampled or not row or any(cells[row] != cells[row - 1] for cells in columns.values())
    ]
    return Witness(
        tuple(times[row] for row in rows),
        {name: tuple(cells[row] for row in rows) for name, cells in columns.items()},
        {name: value(f"p{index}") for index, name in enumerate(signature.parameters)},
    )


def tidy(search: Search) -> None:
    """Move the solution towards a plain one. Each step leaves a solution, so time may run out."""
    with suppress(smt.GaveUpError):
        paced = _space_evenly(search)
        _avoid_changes(search)
        if not paced:
            _round_times(search)
        _round_values(search)


def _space_evenly(search: Search) -> bool:
    """A long trace, such as one that exceeds a count, is easier to read at one pace."""
    rows, durations = search.times[1:], search.program.durations
    if len(rows) > _MOST_UNEVEN and durations and not search.program.signature.parameters:
        for room in (duration / len(rows) for duration in reversed(durations)):
            step = max(
                k * _power_of_ten(room) for k in (1, 2, 5) if k * _power_of_ten(room) <= room
            )
            paced = (f"(= t{time.base} {smt.number(time.base * step)})" for time in rows)
            if search.query.prefer(smt.all_of(paced)):
                return True
    return False


def _avoid_changes(search: Search) -> None:
    query, signature = search.query, search.program.signature
    for cells in search.cells.values():
        steady = [f"(= {earlier} {later})" for earlier, later in pairwise(cells)]
        if steady and not query.prefer(smt.all_of(steady)):
            for constraint in reversed(steady):
                query.prefer(constraint)
    for name, cells in search.cells.items():
        for cell in cells:
            if signature.signals[name] == "boolean":
                query.prefer(smt.negated(cell))
            elif signature.signals[name] == "enum" and not signature.declaration(name).values:
                # Values are numbered across all enums: a signal must not borrow another's.
                query.prefer(f"(= {cell} {len(signature.enum_values)})")


def _power_of_ten(value: Fraction) -> Fraction:
    """The largest that is not above the value."""
    power = Fraction(10) ** (len(str(value.numerator)) - len(str(value.denominator)))
    return power if power <= value else power / 10


def _neighbours(anchors: Iterable[Fraction], step: Fraction) -> set[Fraction]:
    """The multiples of `step` next above and next below each anchor."""
    shares = [anchor / step for anchor in anchors]
    return {k * step for share in shares for k in (math.floor(share) + 1, math.ceil(share) - 1)}


def _settle(query: smt.Query, variable: str, tiers: Iterable[Iterable[Fraction]]) -> Fraction:
    """Fix the variable at a value from the first tier that has a possible one."""
    for tier in tiers:
        if query.prefer(smt.any_of(f"(= {variable} {smt.number(v)})" for v in sorted(tier))):
            break
    value = query.value(variable)
    query.prefer(f"(= {variable} {smt.number(value)})")
    return value


def _round_times(search: Search) -> None:
    query, durations = search.query, list(search.program.durations)
    for index in range(len(search.program.signature.parameters)):
        unit = _power_of_ten(max(durations, default=Fraction(1)))
        steps = (unit * k for k in (2, 3, 5, 10, 1, Fraction(1, 2), Fraction(1, 10)))
        durations.append(_settle(query, f"p{index}", ([step] for step in steps)))
    times = [Fraction(0)]
    for time in search.times[1:]:
        variable = f"t{time.base}"
        choices = _time_choices(times, durations, query.value(variable))
        times.append(_settle(query, variable, ([t] for t in choices if t > times[-1])))


def _time_choices(
    earlier: list[Fraction], durations: list[Fraction], current: Fraction
) -> Iterator[Fraction]:
    unit = _power_of_ten(min(durations, default=Fraction(1)))
    deadlines = {time + duration for time in earlier for duration in durations}
    anchors = {earlier[-1], *deadlines}
    # A change exactly on a deadline makes a poor example, so those come late.
    for step in (unit, unit / 2):
        yield from sorted(_neighbours(anchors, step) - deadlines)
    yield from sorted(deadlines)
    for step in (unit, unit / 10, unit / 100, unit / 1000):
        yield from sorted(_neighbours({current, *anchors}, step))


def _round_values(search: Search) -> None:
    signature = search.program.signature
    comparisons = [node for node in walk(search.program.formula) if isinstance(node, Compare)]
    for name, cells in search.cells.items():
        if signature.signals[name] == "number":
            marks = _landmarks(name, comparisons)
            for cell in cells:
                _settle(search.query, cell, _value_tiers(marks, search.query.value(cell)))


def _parts(node: Node) -> Iterator[Node]:
    """Like `walk`, but not into a measure's window or condition."""
    yield node
    if isinstance(node, Moving | At):
        yield from _parts(node.operand)
    elif not isinstance(node, Tally):
        yield from (part for child in children(node) for part in _parts(child))


def _landmarks(name: str, comparisons: list[Compare]) -> set[Fraction]:
    """The numbers that the signal is compared with, or else those of the signals beside it."""

    def numbers(names: set[str]) -> set[Fraction]:
        own = [node for c in comparisons if names & set(operands(c)) for node in _parts(c)]
        for node in own:
            match node:
                case Compare(_, Abs(Arithmetic("-", _, Number(centre))), Number(margin)):
                    return {centre - margin, centre + margin}
        scaled = [node for node in own if isinstance(node, Arithmetic) and node.op in "*/"]
        factors = {side for node in scaled for side in (node.left, node.right)}
        return {node.value for node in own if isinstance(node, Number) and node not in factors}

    beside = {other for c in comparisons if name in operands(c) for other in operands(c)}
    return numbers({name}) or numbers(beside) or {Fraction(100)}


def _value_tiers(marks: set[Fraction], current: Fraction) -> Iterator[set[Fraction]]:
    whole = all(mark.denominator == 1 for mark in marks)
    coarse = _power_of_ten(max(map(abs, marks)) / 2 or Fraction(1))
    steps = [step for step in (coarse, coarse / 10) if step >= 1 or not whole] or [Fraction(1)]
    # A value exactly on a threshold makes a poor example, and so does a negative speed.
    for step in steps:
        yield {v for v in _neighbours(marks, step) - marks if v >= 0 or min(marks) < 0}
    yield marks
    for digits in range(7):
        step = coarse / 10**digits
        near = _neighbours({current, *marks}, step) | {round(current / step) * step}
        yield {value for value in near if value >= 0}
        yield near
