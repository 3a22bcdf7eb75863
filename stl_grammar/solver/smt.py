"""SMT-LIB text, and the one place that talks to z3.

Constraints are built as text because z3 parses it far faster than its Python API builds terms.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from stl_grammar.solver.signature import Signature, UnsupportedError
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    Compare,
    Conditional,
    Constant,
    Flag,
    Formula,
    Junction,
    Measure,
    Name,
    Not,
    Number,
    Term,
    recalled,
)

TRUE, FALSE = "true", "false"
SORTS = {"boolean": "Bool", "number": "Real", "enum": "Int"}
# A z3 context must not be used by two threads at once, and is slow to make.
_per_thread = threading.local()


class CancelledError(Exception):
    """The caller no longer wants the result."""


class GaveUpError(Exception):
    """z3 gave no answer, or the time is over. The message says which."""


def number(value: Fraction | int) -> str:
    text = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        text = f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def negated(text: str) -> str:
    if text in (TRUE, FALSE):
        return FALSE if text == TRUE else TRUE
    return text[5:-1] if text.startswith("(not ") else f"(not {text})"


def _joined(op: str, parts: Iterable[str], neutral: str, decisive: str) -> str:
    kept: dict[str, None] = {}
    for part in parts:
        if part == decisive:
            return decisive
        if part != neutral:
            kept[part] = None
    return f"({op} {' '.join(kept)})" if len(kept) > 1 else next(iter(kept), neutral)


def all_of(parts: Iterable[str]) -> str:
    return _joined("and", parts, TRUE, FALSE)


def any_of(parts: Iterable[str]) -> str:
    return _joined("or", parts, FALSE, TRUE)


def implies(premise: str, conclusion: str) -> str:
    return any_of((negated(premise), conclusion))


def choice(condition: str, then: str, otherwise: str) -> str:
    if condition == FALSE or then == otherwise:
        return otherwise
    return then if condition == TRUE else f"(ite {condition} {then} {otherwise})"


def is_enum(term: Term, signature: Signature) -> bool:
    signal = recalled(term)
    return isinstance(signal, Name) and signature.signals.get(signal.name) == "enum"


class Instant:
    """Translates what is said about one instant.

    `variable` gives a signal's value there, and `measure` that of a measure.
    """

    def __init__(
        self,
        signature: Signature,
        variable: Callable[[str], str],
        measure: Callable[[Measure], str] | None = None,
    ) -> None:
        self.measure = measure
        self.signature = signature
        self.variable = variable
        self.divisors: list[str] = []

    def formula(self, formula: Formula) -> str:
        match formula:
            case Constant(value):
                return TRUE if value else FALSE
            case Flag(name) if self.signature.signals.get(name) == "boolean":
                return self.variable(name)
            case Flag(name):
                return f"(not (= {self.term(Name(name))} 0.0))"
            case Compare(op, left, right):
                enum = any(is_enum(side, self.signature) for side in (left, right))
                sides = " ".join(map(self._enum if enum else self.term, (left, right)))
                return f"({ {'==': '=', '!=': 'distinct'}.get(op, op) } {sides})"
            case Not(operand):
                return negated(self.formula(operand))
            case Junction(op, operands):
                return (all_of if op == "&" else any_of)(map(self.formula, operands))
            case Conditional(op, left, right):
                return f"({'=>' if op == '->' else '='} {self.formula(left)} {self.formula(right)})"
        raise TypeError(f"not about one instant: {formula}")

    def term(self, term: Term) -> str:
        match term:
            case Number(value):
                return number(value)
            case Name(name) if name in self.signature.parameters:
                return f"p{self.signature.parameters.index(name)}"
            case Name(name):
                return self.variable(name)
            case Abs(operand):
                return f"(let ((x {self.term(operand)})) (ite (< x 0.0) (- x) x))"
            case Arithmetic(op, left, right):
                second = self.term(right)
                if op == "/":
                    self.divisors.append(second)
                return f"({op} {self.term(left)} {second})"
        assert self.measure is not None, "a state has no measure"
        return self.measure(term)

    def within_declaration(self, name: str) -> str:
        return self.as_declared(name, self.variable(name))

    def as_declared(self, name: str, value: str, *, or_between: bool = False) -> str:
        """`value` is one that the signal can have."""
        declared, kind = self.signature.declaration(name), self.signature.signals.get(name)
        if kind == "number" and declared.type == "boolean" and or_between:
            return f"(<= 0.0 {value} 1.0)"
        if kind == "number" and declared.type == "boolean":
            return f"(or (= {value} 0.0) (= {value} 1.0))"
        if kind == "number" and declared.range:
            return f"(<= {number(declared.range[0])} {value} {number(declared.range[1])})"
        if kind == "enum" and declared.values:
            codes = map(self.signature.enum_values.index, declared.values)
            return any_of(f"(= {value} {code})" for code in codes)
        return TRUE

    def _enum(self, term: Term) -> str:
        if is_enum(term, self.signature):
            return self.term(term)
        if not isinstance(term, Name):
            raise UnsupportedError("an enum is compared with a number")
        return str(self.signature.enum_values.index(term.name))


class Budget:
    """The time left for one question, and whether the caller still wants the answer."""

    def __init__(self, seconds: float, cancelled: Callable[[], bool] | None) -> None:
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds
        self.cancelled = cancelled

    def left(self) -> float:
        if self.cancelled and self.cancelled():
            raise CancelledError
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise GaveUpError(f"no answer within {self.seconds:g} s")
        return left


def context() -> Any:
    import z3

    if not hasattr(_per_thread, "context"):
        _per_thread.context = z3.Context()
    return _per_thread.context


class Query:
    """A growing set of constraints."""

    def __init__(self, budget: Budget) -> None:
        import z3

        self.budget = budget
        self._solver = z3.SimpleSolver(ctx=context())
        self._solver.set("ctrl_c", False)  # or z3 swallows the user's interrupt
        self._pending: list[str] = []
        self._sorts: dict[str, str] = {}
        self._model: Any = None

    def declare(self, name: str, sort: str, *, over_time: bool = False) -> str:
        self._sorts[name] = sort
        self._write(f"(declare-fun {name} ({'Real' if over_time else ''}) {sort})")
        return name

    def fresh(self, sort: str, *, over_time: bool = False) -> str:
        return self.declare(f"k{len(self._sorts)}", sort, over_time=over_time)

    def require(self, constraint: str) -> None:
        if constraint != TRUE:
            self._write(f"(assert {constraint})")

    def abbreviate(self, constraint: str, sort: str = "Bool") -> str:
        """A short name for the constraint, so that using it often keeps the text small."""
        if len(constraint) < 16:
            return constraint
        name = self.fresh(sort)
        self.require(f"(= {name} {constraint})")
        return name

    def is_satisfiable(self) -> bool:
        self._flush()
        self._solver.set("timeout", int(self.budget.left() * 1000) + 1)
        answer = str(self._solver.check())
        if answer == "unknown":
            self.budget.left()
            raise GaveUpError(f"z3 gave up ({self._solver.reason_unknown()})")
        if answer == "sat":
            self._model = self._solver.model()
        return answer == "sat"

    def prefer(self, constraint: str) -> bool:
        """Keep the constraint if it can be met together with all that is kept so far."""
        if constraint == FALSE:
            return False
        self._flush()
        self._solver.push()
        self.require(constraint)
        if not (met := self.is_satisfiable()):
            self._solver.pop()
        return met

    def value(self, name: str) -> Fraction:
        """From the last solution. True is 1, and an irrational number is approximated."""
        import z3

        make = {"Bool": z3.Bool, "Real": z3.Real, "Int": z3.Int}[self._sorts[name]]
        value = self._model.eval(make(name, context()), model_completion=True)
        if self._sorts[name] == "Bool":
            return Fraction(z3.is_true(value))
        return Fraction((value.approx(12) if z3.is_algebraic_value(value) else value).as_string())

    def _write(self, command: str) -> None:
        self._pending.append(command)
        if len(self._pending) % 500 == 0:
            self.budget.left()

    def _flush(self) -> None:
        if self._pending:
            self._solver.from_string("".join(self._pending))
            self._pending.clear()
