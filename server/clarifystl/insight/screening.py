"""Cheap tests that keep nearly all requirements, and pairs of them, away from the solver.

Each rule is tried on the same random states, as if the state lasted for ever; the results are the
bits of one integer. Screening only ever drops a question. No finding rests on it.
"""

from __future__ import annotations

import math
import operator
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from stl_grammar.printer import measures_as_signals, to_text
from stl_grammar.rules import conjuncts
from stl_grammar.solver import Domain
from stl_grammar.solver.signature import Signature, equated, names_in
from stl_grammar.tree import (
    OPERATIONS,
    ZERO,
    Abs,
    Arithmetic,
    At,
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Formula,
    Junction,
    Measure,
    Moving,
    Name,
    Not,
    Number,
    Tally,
    Temporal,
    Term,
    Until,
    length_of,
    negation,
    operands,
    outer_measures,
    walk,
)

_STATES = 2048
EVERY_STATE = (1 << _STATES) - 1
_JOINS = {"&": operator.and_, "|": operator.or_}


def _float(value: Fraction) -> float:
    return float(value) if abs(value) < 10**300 else 1e300 if value > 0 else -1e300


def _steady(compare: Compare) -> tuple[Compare, dict[str, Measure]]:
    """Each measure as a signal of its own, by name; but in `max(x, 1) < 5` it is just `x`."""
    measures = {to_text(measure): measure for measure in outer_measures(compare)}
    if not measures:
        return compare, measures
    match compare:
        case Compare(op, Moving(_, Name() as signal) | At(Name() as signal), Number() as limit):
            return Compare(op, signal, limit), {}
    return measures_as_signals(compare), measures


def _attainable(measure: Measure | None, values: set[float]) -> set[float]:
    if not isinstance(measure, Tally):
        return values
    if measure.op == "count":
        return {max(f(value), 0) for value in values for f in (math.floor, math.ceil)}
    length = length_of(measure)
    most = _float(length.value) if isinstance(length, Number) else math.inf
    return {min(max(value, 0), most) for value in values}


class States:
    """Values on and beside each signal's thresholds, within its declared range."""

    def __init__(self, formulas: Iterable[tuple[Formula, Signature]], domain: Domain) -> None:
        self._codes: dict[str, float] = defaultdict(lambda: float(len(self._codes) + 1))
        self._pools: dict[str, set[float]] = defaultdict(set)
        self._columns: dict[str, Any] = {}
        self._atoms: dict[Compare, int] = {}
        self._domain = domain
        for formula, signature in formulas:
            for node in walk(formula):
                if isinstance(node, Flag):
                    self._pools[node.name] |= {0.0, 1.0}
                elif isinstance(node, Compare):
                    self._collect(node, signature)

    def _collect(self, compare: Compare, signature: Signature) -> None:
        enum = any(signature.signals.get(name) == "enum" for name in operands(compare))
        compare, measures = _steady(compare)
        names = names_in(compare)
        signals = [name for name in names if name in signature.signals or name in measures]
        if enum:
            values = {0.0, *(self._codes[name] for name in names if name not in signals)}
        else:
            marks = {_float(node.value) for node in walk(compare) if isinstance(node, Number)}
            marks |= {0.0, 1.0, 100.0} if len(signals) > 1 else set()
            values = {mark + k * 1e-6 * (abs(mark) or 1) for mark in marks for k in (-1, 0, 1)}
        for name in signals:
            self._pools[name] |= _attainable(measures.get(name), values)

    def where(self, formula: Formula) -> int:
        """The states in which the formula holds. An edge counts as the level that it leads to."""
        match formula:
            case Constant(value):
                return EVERY_STATE * value
            case Flag(name):
                return self.where(Compare("!=", Name(name), ZERO))
            case Compare():
                if formula not in self._atoms:
                    self._atoms[formula] = self._compare(_steady(formula)[0])
                return self._atoms[formula]
            case Not(operand):
                return EVERY_STATE ^ self.where(operand)
            case Junction(op, operands):
                return int(reduce(_JOINS[op], map(self.where, operands)))
            case Conditional("->", left, right):
                return self.where(Not(left)) | self.where(right)
            case Conditional(_, left, right):
                return self.where(Not(left)) ^ self.where(right)
            case Edge(op, operand):
                level = self.where(operand if op == "rise" else Not(operand))
                return 0 if level == EVERY_STATE else level
            case Temporal(_, _, operand):
                return self.where(operand)
            case Until(op, _, left, right):
                return self.where(right) | (self.where(left) if op == "W" else 0)
        raise AssertionError(formula)

    def _compare(self, compare: Compare) -> int:
        import numpy as np

        with np.errstate(all="ignore"):
            truth = OPERATIONS[compare.op](self._values(compare.left), self._values(compare.right))
        return int.from_bytes(np.packbits(np.broadcast_to(truth, _STATES)).tobytes())

    def _values(self, term: Term) -> Any:
        import numpy as np

        match term:
            case Number(value):
                return np.float64(_float(value))
            case Name(name) if name not in self._pools:
                return np.float64(self._codes[name])
            case Name(name):
                if name not in self._columns:
                    generator = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
                    self._columns[name] = generator.choice(self._pool(name), _STATES)
                return self._columns[name]
            case Abs(operand):
                return abs(self._values(operand))
            case Arithmetic(op, left, right):
                return OPERATIONS[op](self._values(left), self._values(right))

    def _pool(self, name: str) -> list[float]:
        declared, pool = self._domain.get(name), self._pools[name]
        if declared and declared.values:
            return [self._codes[value] for value in declared.values]
        if declared and declared.type == "boolean":
            return [0.0, 1.0]
        if declared and declared.range:
            low, high = map(_float, declared.range)
            return sorted({low, high, *(value for value in pool if low <= value <= high)})
        return sorted(pool) or [0.0]


# The least and greatest value of each signal; the second number moves an open end inwards.
Box: TypeAlias = dict[str, tuple[tuple[float, int], tuple[float, int]]]
_LOWEST, _HIGHEST = (-math.inf, 0), (math.inf, 0)


def box_of(trigger: Formula, signature: Signature) -> Box:
    """Bounds that the trigger's plain conditions set at the moment when it fires."""
    box: Box = {}
    for name, op, value in _conditions(trigger, signature):
        low, high = box.get(name, (_LOWEST, _HIGHEST))
        if op in (">", ">=", "=="):
            low = max(low, (value, int(op == ">")))
        if op in ("<", "<=", "=="):
            high = min(high, (value, -int(op == "<")))
        box[name] = low, high
    return box


def _conditions(trigger: Formula, signature: Signature) -> Iterator[tuple[str, str, float]]:
    for part in conjuncts(trigger):
        match part:
            case Flag(name) | Not(Flag(name)) if signature.signals.get(name) == "boolean":
                yield name, "==", float(isinstance(part, Flag))
            case Compare(op, Name(name), Number(value)):
                yield name, op, _float(value)
            case Compare("==") if (pair := equated(part)) and pair[1] not in signature.signals:
                yield pair[0], "==", float(zlib.crc32(pair[1].encode(errors="replace")))
            case Edge(op, operand):
                yield from _conditions(operand if op == "rise" else negation(operand), signature)
            case Temporal("G" | "H", window, operand) if window.low == ZERO:
                yield from _conditions(operand, signature)


def are_disjoint(first: Box, second: Box) -> bool:
    return any(
        low > second[name][1] or high < second[name][0]
        for name, (low, high) in first.items()
        if name in second
    )


def pinned_names(response: Formula, *, positive: bool = True, free: bool = False) -> set[str]:
    """The names whose timing the response dictates.

    Two rules that each want something "at some time within" can always take turns.
    """
    match response:
        case Not(operand):
            return pinned_names(operand, positive=not positive, free=free)
        case Junction(_, operands):
            return {n for o in operands for n in pinned_names(o, positive=positive, free=free)}
        case Temporal(op, window, operand):
            choice = (op in "FO") == positive and window.low != window.high
            free = choice or (free and window.low == window.high)
            return pinned_names(operand, positive=positive, free=free)
        case Flag() | Compare() | Edge() if free:
            return set()
    return set(names_in(response))
