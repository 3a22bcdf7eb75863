"""Comparisons: values become terms, and each signal keeps one unit."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from operator import add, mul, sub, truediv
from typing import Literal, TypeAlias, cast

from clarifystl_models import units
from clarifystl_models.analysis import UNIT_MISMATCH, Finding, SignalUse, Span
from clarifystl_models.reader.frame import MISSING_TERM
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context, DeclaredOtherwiseError, NoReadingError
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Calculation,
    Comparison,
    Near,
    Noun,
    Range,
    Spread,
    Value,
)
from clarifystl_models.reader.lexicon import is_in
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
    Compare,
    Formula,
    Name,
    Number,
    Relation,
    Term,
    conjunction,
)

Operator: TypeAlias = Literal["+", "-", "*", "/"]
_EXACT: dict[Operator, Callable[[Fraction, Fraction], Fraction]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
}


class Comparer:
    """One subject, and the values that it is compared with.

    `settle` is given each value that is not a number. It returns the value to use, or None after
    asking for one.
    """

    def __init__(
        self,
        context: Context,
        subject: Noun | Calculation,
        settle: Callable[[Noun | Blank | Spread], Noun | None],
        *,
        relative: bool = False,
    ) -> None:
        self._context, self._subject, self._settle = context, subject, settle
        self._uses: list[tuple[str, Span]] = []
        self._unit: str | None = None
        # The difference of two temperatures converts without an offset.
        self._relative = relative or (
            isinstance(subject, Calculation) and subject.op in ("distance", "-")
        )

    def formula(self, test: Comparison, aspect: str) -> Formula:
        left = (
            self._named(self._subject)
            if isinstance(self._subject, Noun)
            else self._term(self._subject)
        )
        formula: Formula
        if isinstance(test, Bound):
            formula = Compare(_relation(test, aspect), left, self._term(test.value))
        elif isinstance(test, Range):
            low, high = self._ends(test)
            above = Compare(">" if test.low_open else ">=", left, low)
            formula = conjunction(above, Compare("<" if test.high_open else "<=", left, high))
        else:
            formula = self._distance(left, test)
        known = self._context.memory.units
        for name, span in self._uses:
            if self._unit:
                known.setdefault(name, self._unit)
            self._context.signals.append(SignalUse(name, span, "number", known.get(name)))
        return formula

    def _ends(self, test: Range) -> tuple[Term, Term]:
        low, high = test.low, test.high
        if isinstance(low, Amount) and low.unit is None and isinstance(high, Amount):
            low = low._replace(unit=high.unit)
        if (
            isinstance(low, Amount)
            and low.unit is None
            and low.value
            and isinstance(high, Calculation)
        ):
            low = self._with_tail(low, high)
        first, second = self._term(low), self._term(high)
        if isinstance(first, Number) and isinstance(second, Number) and first.value > second.value:
            return second, first
        return first, second

    def _with_tail(self, low: Amount, high: Calculation) -> Value:
        """In "between 90 and 110 % of x", both are shares of x."""
        factor, *rest = high.operands
        if high.op != "*" or not isinstance(factor, Amount):
            self._context.doubt("odd bounds", high.span)
            return low
        percent = re.search("%|cent|pct", self._context.words(factor.span))
        share = low._replace(value=low.value / 100) if percent else low
        return Calculation("*", (share, *rest), high.span)

    def _distance(self, left: Term, test: Near) -> Formula:
        amount, centre = test.amount, test.centre
        if isinstance(centre, Amount) and centre.unit is None and isinstance(amount, Amount):
            share = amount.unit == "%" and not self._is_percentage(centre)
            centre = centre._replace(unit=None if share else amount.unit)
        middle = None if centre is None else self._term(centre)
        off = left if middle is None or middle == ZERO else Arithmetic("-", left, middle)
        percent = isinstance(amount, Amount) and amount.unit == "%" and not self._is_points(amount)
        if middle and percent and units.kind_of(self._unit) != "ratio":
            self._context.used.append(amount.span)
            allowed = _share(cast(Amount, amount).value / 100, middle)
        else:
            allowed = self._term(amount, relative=True)
        return Compare(cast(Relation, test.op), off if isinstance(off, Abs) else Abs(off), allowed)

    def _is_points(self, amount: Value) -> bool:
        return "point" in self._context.words(amount.span)

    def _is_percentage(self, centre: Amount) -> bool:
        """A humidity of "70 ± 5 %" is 70 %, but a voltage of "230 ± 5 %" is not 230 %."""
        other = is_in(getattr(self._subject, "head", ""), "unit_kind") or centre.value > 100
        return self._unit == "%" if self._unit else not other

    def _term(self, value: Value, *, relative: bool = False) -> Term:
        if isinstance(value, Amount):
            measure = value.measure
            self._context.used.append(
                value.span._replace(start=measure.span.end)
                if measure and measure.span.end < value.span.end
                else value.span
            )
            return Number(self._convert(value, relative or self._relative))
        if isinstance(value, Calculation):
            return self._calculated(value)
        noun = self._settle(value)
        return MISSING_TERM if noun is None else self._named(noun)

    def _calculated(self, value: Calculation) -> Term:
        first, *rest = value.operands
        if value.op == "/" and all(isinstance(each, Amount) for each in value.operands):
            self._context.doubt("odd bounds", value.span)  # "50/60 Hz", "+5/-2 V"
        if value.op == "percent" and self._is_points(first):
            return self._term(first)
        if value.op == "percent":
            self._context.used.append(first.span)
            return _share(cast(Amount, first).value / 100, self._term(rest[0]))
        total = self._term(first)
        if value.op == "abs":
            return Abs(total)
        for operand in rest:
            if isinstance(operand, Amount) and operand.unit == "%" and self._unit != "%":
                if self._unit:
                    raise NoReadingError(operand.span, "Say what this is a percentage of.")
                if value.op in "+-" and is_in(getattr(first, "head", ""), "unit_kind"):
                    operand = Calculation("percent", (operand, first), operand.span)
            total = _fold(
                "-" if value.op == "distance" else value.op,
                total,
                self._term(operand, relative=True),
            )
        if value.op == "distance":
            self._context.assume(f"“{self._context.words(value.span)}” counts in either direction.")
            return Abs(total)
        return total

    def _named(self, noun: Noun) -> Term:
        context = self._context
        name = names.name_of(noun)
        unit = context.memory.units.get(name)
        if signal := names.declared(context, [name, names.as_written(noun)], noun.span):
            if signal.type != "number":
                raise DeclaredOtherwiseError(
                    noun.span, f"The glossary says that {signal.name} is not a number."
                )
            name, unit = signal.name, signal.unit or context.memory.units.get(signal.name)
        declared = signal.difference if signal else None
        self._relative |= bool(units.is_difference(name) if declared is None else declared)
        self._uses.append((name, noun.span))
        if unit and self._unit and unit != self._unit:
            context.memory.units.setdefault(name, unit)
            return self._rescaled(Name(name), unit, noun.span)
        self._unit = self._unit or unit
        return Name(name)

    def _rescaled(self, name: Name, unit: str, span: Span) -> Term:
        zero, one = (self._convert(Amount(Fraction(n), unit, span), False) for n in (0, 1))
        scaled: Term = name if one - zero == 1 else Arithmetic("*", Number(one - zero), name)
        return Arithmetic("+", scaled, Number(zero)) if zero else scaled

    def _convert(self, amount: Amount, relative: bool) -> Fraction:
        if amount.unit is None or self._unit is None or self._unit == amount.unit:
            self._unit = self._unit or amount.unit
            return amount.value
        try:
            return units.convert(amount.value, amount.unit, self._unit, difference=relative)
        except units.UnitError as error:
            signal = self._uses[0][0] if self._uses else "The signal"
            message = f"{signal} is in {self._unit}, and {error}."
            said = self._context.words(amount.span)
            self._context.notes.append(Finding(UNIT_MISMATCH, amount.span, said, message))
            raise NoReadingError(amount.span, message) from error


def _relation(test: Bound, aspect: str) -> Relation:
    if test.op == "reach":
        return (
            "<="
            if aspect == "fall" or (isinstance(test.value, Amount) and test.value.value <= 0)
            else ">="
        )
    if test.op == "to":
        return ">=" if aspect == "rise" else "<=" if aspect == "fall" else "=="
    return cast(Relation, test.op)


def _share(share: Fraction, whole: Term) -> Term:
    if isinstance(whole, Number):
        return Number(share * abs(whole.value))
    return Arithmetic("*", Number(share), Abs(whole))


def _fold(op: Operator, left: Term, right: Term) -> Term:
    if isinstance(left, Number) and isinstance(right, Number) and (op != "/" or right.value):
        return Number(_EXACT[op](left.value, right.value))
    return Arithmetic(op, left, right)
