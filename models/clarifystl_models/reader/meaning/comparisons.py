"""Comparisons: values become terms, each signal in one unit."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from operator import add, mul, sub, truediv
from typing import Literal, TypeAlias, cast

from clarifystl_models import units
from clarifystl_models.analysis import (
    AMBIGUOUS_SEMANTIC,
    UNIT_MISMATCH,
    VAGUE_NUMERICAL,
    Finding,
    SignalUse,
    Span,
)
from clarifystl_models.reader.gaps import Choice, Gap, Slot
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import names, references, windows
from clarifystl_models.reader.meaning.context import MISSING_TERM, Context, NoReadingError
from clarifystl_models.reader.syntax import (
    Blank,
    Bound,
    Calculation,
    Distance,
    Noun,
    Quantity,
    Range,
    Spread,
    Value,
)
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


class Comparison:
    """One subject, and the values that it is compared with."""

    def __init__(
        self, context: Context, subject: Noun | Calculation, test: Bound | Range | Distance
    ) -> None:
        self._context, self._subject, self._test = context, subject, test
        self._uses: list[tuple[str, Span]] = []
        self._unit: str | None = None
        # The difference of two temperatures converts without an offset.
        self._relative = isinstance(subject, Calculation) and subject.op in ("distance", "-")

    def formula(self, aspect: str) -> Formula:
        left, test = self._term(self._subject), self._test
        formula: Formula
        if isinstance(test, Bound):
            right = self._term(test.value)
            formula = Compare(_relation(test, aspect), left, right)
        elif isinstance(test, Range):
            low, high = self._ends(test)
            above = Compare(">" if test.low_open else ">=", left, low)
            formula = conjunction(above, Compare("<" if test.high_open else "<=", left, high))
        else:
            formula = self._distance(left, test)
        for name, span in self._uses:
            if self._unit:
                self._context.memory.units.setdefault(name, self._unit)
            unit = self._context.memory.units.get(name)
            self._context.signals.append(SignalUse(name, span, "number", unit))
        return formula

    def _ends(self, test: Range) -> tuple[Term, Term]:
        low, high = test.low, test.high
        if isinstance(low, Quantity) and low.unit is None and isinstance(high, Quantity):
            low = low._replace(unit=high.unit)
        first, second = self._term(low), self._term(high)
        if isinstance(first, Number) and isinstance(second, Number) and first.value > second.value:
            return second, first
        return first, second

    def _distance(self, left: Term, test: Distance) -> Formula:
        amount, centre = test.amount, test.centre
        if isinstance(centre, Quantity) and centre.unit is None and isinstance(amount, Quantity):
            centre = centre._replace(unit=amount.unit if amount.unit != "%" else None)
        middle = None if centre is None else self._term(centre)
        off = left if middle is None or middle == ZERO else Arithmetic("-", left, middle)
        percent = (
            amount.value
            if isinstance(amount, Quantity) and amount.unit in ("%", "percent")
            else None
        )
        if middle and percent is not None and units.kind_of(self._unit) != "ratio":
            allowed = _share(percent / 100, middle)
        else:
            allowed = self._term(amount, relative=True)
        distance = off if isinstance(off, Abs) else Abs(off)
        return Compare(cast(Relation, test.op), distance, allowed)

    def _term(self, value: Value, *, relative: bool = False) -> Term:
        match value:
            case Quantity():
                return Number(self._convert(value, relative or self._relative))
            case Noun():
                return self._named(value)
            case Blank():
                return self._blank(value.span, value.unit)
            case Spread():
                return self._spread(value)
        return self._calculated(value)

    def _calculated(self, value: Calculation) -> Term:
        first, *rest = value.operands
        if value.op == "percent":
            assert isinstance(first, Quantity)
            return _share(first.value / 100, self._term(rest[0]))
        total = self._term(first)
        if value.op == "abs":
            return Abs(total)
        op = cast(Operator, {"distance": "-", "mean": "+"}.get(value.op, value.op))
        for operand in rest:
            is_percentage = isinstance(operand, Quantity) and operand.unit == "%"
            if is_percentage and self._unit not in (None, "%"):
                raise NoReadingError(operand.span, "It is not said what this is a percentage of.")
            total = _fold(op, total, self._term(operand, relative=True))
        if value.op == "mean":
            return _fold("/", total, Number(Fraction(len(value.operands))))
        if value.op == "distance":
            self._context.assume(f"“{self._context.words(value.span)}” counts in either direction.")
            return Abs(total)
        return total

    def _named(self, noun: Noun) -> Term:
        context = self._context
        if noun is not self._subject:
            if _is_graded(noun) and not context.is_waived(VAGUE_NUMERICAL, noun.span):
                return self._blank(noun.span, None)
            noun = self._meant(noun)
        name = names.name_of(context, noun)
        unit = context.memory.units.get(name)
        if signal := names.declared(context, [name, names.as_written(noun)], noun.span):
            if signal.type != "number":
                reason = f"The glossary says that {signal.name} is not a number."
                raise NoReadingError(noun.span, reason)
            name, unit = signal.name, signal.unit or context.memory.units.get(signal.name)
        self._uses.append((name, noun.span))
        if unit and self._unit and unit != self._unit:
            context.memory.units.setdefault(name, unit)
            return self._rescaled(Name(name), unit, noun.span)
        self._unit = self._unit or unit
        return Name(name)

    def _meant(self, noun: Noun) -> Noun:
        """A value that leans on the subject, as in "its setpoint", by its full name."""
        subject = self._subject
        if noun.determiner in ("its", "their") and isinstance(subject, Noun):
            return noun._replace(words=subject.words + noun.words)
        if noun.determiner in ("this", "that"):
            raise NoReadingError(noun.span, "Name the value that is meant.")
        if noun.pronoun and isinstance(subject, Calculation) and noun in subject.operands:
            found = references.resolve(self._context, noun, self._test)
            return found if isinstance(found, Noun) else noun
        return noun

    def _rescaled(self, name: Name, unit: str, span: Span) -> Term:
        zero, one = (self._convert(Quantity(Fraction(n), unit, span), False) for n in (0, 1))
        scaled: Term = name if one - zero == 1 else Arithmetic("*", Number(one - zero), name)
        return Arithmetic("+", scaled, Number(zero)) if zero else scaled

    def _convert(self, quantity: Quantity, relative: bool) -> Fraction:
        if quantity.unit is None or self._unit in (None, quantity.unit):
            self._unit = self._unit or quantity.unit
            return quantity.value
        assert self._unit is not None
        try:
            return units.convert(quantity.value, quantity.unit, self._unit, difference=relative)
        except units.UnitError as error:
            signal = self._uses[0][0] if self._uses else "The signal"
            message = f"{signal} is in {self._unit}, and {error}."
            said = self._context.words(quantity.span)
            self._context.notes.append(Finding(UNIT_MISMATCH, quantity.span, said, message))
            raise NoReadingError(quantity.span, message) from error

    def _blank(self, span: Span, unit: str | None) -> Term:
        context = self._context
        subject = context.phrase(self._subject.span) or "the signal"
        question = f"What number does “{context.words(span)}” stand for, as a limit on {subject}?"
        slot = Slot("value", span, outer=self._test.span, unit=unit)
        context.ask(Gap(VAGUE_NUMERICAL, span, question, slot, definable=unit is None))
        return MISSING_TERM

    def _spread(self, spread: Spread) -> Term:
        """The words "more than 1-2 L/min" give two limits where one belongs."""
        low, high = windows.spread_ends(self._context, spread)
        choices = tuple(Choice(said, ((spread.span, said),), about=said) for said in (low, high))
        slot = Slot("value", spread.span, outer=self._test.span)
        question = f"Is the limit {low} or {high}?"
        self._context.ask(Gap(AMBIGUOUS_SEMANTIC, spread.span, question, slot, choices))
        return MISSING_TERM


def _is_graded(noun: Noun) -> bool:
    """As in "below a safe level"."""
    first = noun.words[0].key if noun.words else ""
    grades = first in words("graded") and first not in words("contrast")
    if grades and len(noun.words) > 1 and noun.determiner in ("a", "an", ""):
        return True
    return any(token.key in words("vague_quality") for token in noun.words)


def _relation(test: Bound, aspect: str) -> Relation:
    if test.op == "reach":
        return "<=" if isinstance(test.value, Quantity) and test.value.value <= 0 else ">="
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
