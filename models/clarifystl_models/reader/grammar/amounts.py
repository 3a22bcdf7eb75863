"""Numbers, and calculations on numbers and names."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any, cast

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, alias, rule
from clarifystl_models.reader.grammar.nouns import shared_head
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Calculation,
    Noun,
    Spread,
    Value,
    Word,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse, is_plural

alias("amount", "NUMBER", "5 V")
alias("amount", '"+|plus|positive|a positive value of|the value" NUMBER', "+5 V")


@rule("amount", "NUMBER UNIT_SUFFIX", "24 V DC")
def _with_suffix(span: Span, number: Amount, _: Word) -> Amount:
    return number._replace(span=span)


@rule("amount", "NUMBER ABOVE_GROUND", "120 m above the ground", -2)
def _above_ground(span: Span, number: Amount, _: Word) -> Amount | None:
    return number._replace(span=span) if units.kind_of(number.unit) == "length" else None


@rule("amount", "NUMBER SHARE_SUFFIX", "80 % open")
def _share_with_suffix(span: Span, number: Amount, _: Word) -> Amount | None:
    return number._replace(span=span) if number.unit == "%" else None


@rule("amount", '"-|minus|negative|a negative|a negative value of" NUMBER', "negative 5 V", 0.2)
def _negative(span: Span, number: Amount) -> Amount:
    return Amount(-abs(number.value), number.unit, span)


@rule("amount", '"a|an|the" name "of" amount', "a speed of 25 km/h", 0.2)
def _named_amount(span: Span, measure: Noun, amount: Amount) -> Amount | None:
    """Every word of the name is kept, so "a negative value of" is not this rule's."""
    signed = any(is_in(token.key, "extreme", "sign") for token in measure.words)
    if (measure.head, amount.unit) == ("power", None):
        return None  # "a power of two"
    if signed or measure.tail or measure.determiner or amount.measure:
        return None
    return amount._replace(span=span, measure=measure) if kinds.is_quantity(measure) else None


@rule("amount", "NUMBER COUNTED", "3 retries")
def _counted(span: Span, number: Amount, _: Word) -> Amount | None:
    return None if number.unit else number._replace(span=span)


@rule("amount", "NUMBER WORD", "68 daN", 1)
def _unknown_unit(span: Span, number: Amount, unit: Word) -> Amount | None:
    """A short word in mixed case, or a plural, is a unit that the table lacks."""
    text = unit.token.text
    word = text.islower() or text.isupper() or (text.istitle() and re.search("[aeiouy]", text))
    symbol = len(text) <= 5 and not word
    likely = unit.token.kind == "word" and (
        symbol or "/" in text or (is_plural(text) and text.islower() and not analyse(text).known)
    )
    return (
        Amount(number.value, text, span)
        if likely and not number.unit and number.span.end - number.span.start < 12
        else None
    )


alias("number", "amount", "5 V")
alias("number", "BLANK", "TBD ms")


@rule("number", "ROUGHLY amount", "about 50 °C")
def _rough(span: Span, _: Word, amount: Amount) -> Blank:
    return Blank(span, amount.unit, amount)


@rule("number", 'amount "or so|approx|approximately"', "50 °C or so")
def _rough_after(span: Span, amount: Amount) -> Blank:
    return Blank(span, amount.unit, amount)


@rule("spread", 'NUMBER "-|or|to" NUMBER', "1-2 L/min")
def _spread(span: Span, low: Amount, high: Amount) -> Spread | None:
    return Spread(low._replace(unit=low.unit or high.unit), high, span) if high.unit else None


alias("factor", "number", "5 V")
alias("factor", "name", "the set speed", 0.1)
alias("factor", '"(" term ")"', "(a + b)")
alias("factor", "operation", "twice the rated current")
alias("term", "factor", "the set speed")
alias("term", "calculation", "x + 5")


@rule("operation", 'NUMBER "of" factor', "110 % of the rated current", -0.5)
@rule("operation", "NUMBER name", "half the rated speed", 0.2)
def _share(span: Span, share: Amount, whole: Value) -> Calculation | None:
    if isinstance(whole, Noun) and whole.span.start <= share.span.end + 1 and not whole.determiner:
        return None
    if share.unit == "%":
        share = Amount(share.value / 100, None, share.span)
    elif share.unit or share.value.denominator == 1:
        return None
    if share.value.numerator == 1 and share.value.denominator % 3 == 0:
        return Calculation("/", (whole, share._replace(value=1 / share.value)), span)
    return Calculation("*", (share, whole), span)


@rule("operation", 'MULTIPLE "that of"? factor', "twice the rated current", -0.5)
def _multiple(span: Span, multiple: Word, whole: Value) -> Calculation:
    return Calculation("*", (Amount(Fraction(multiple.value), None, multiple.span), whole), span)


@rule("operation", '"abs" "(" term ")"', "abs(x - y)", -1)
@rule("operation", '"the magnitude of|the absolute value of" term', "the magnitude of x", -1)
@rule("operation", '"the modulus of" term', "the modulus of x", -1)
@rule("operation", "BAR term BAR", "|x - y|")
def _magnitude(span: Span, *parts: Any) -> Calculation:
    return Calculation("abs", (parts[len(parts) // 2],), span)


@rule(
    "operation",
    '"the|a|any"? "absolute"? DIFFERENCE "between|of" term "and|from" term',
    "the difference between x and y",
    -1,
)
def _difference(span: Span, _: Word, first: Value, second: Value) -> Calculation:
    return Calculation("distance", shared_head(first, second), span)


@rule("operation", '"the"? AGGREGATE "of" term "and|to" term', "the sum of x and y", -1)
def _aggregate(span: Span, kind: Word, first: Value, second: Value) -> Calculation:
    operands = shared_head(first, second)
    if kind.value == "mean":
        return Calculation(
            "/", (Calculation("+", operands, span), Amount(Fraction(2), None, span)), span
        )
    return Calculation(cast(Any, kind.value), operands, span)


@rule("calculation", "term OPERATOR factor", "the set speed plus 5 km/h", 0.2)
def _calculation(span: Span, left: Value, operator: Word, right: Value) -> Noted | None:
    op = cast(Any, operator.value)
    if op in "+-" and isinstance(left, Amount) and isinstance(right, Amount):
        return None  # a range or a tolerance
    bracketed = isinstance(left, Calculation) and left.span.start > span.start
    if op in "*/" and isinstance(left, Calculation) and left.op in "+-" and not bracketed:
        tighter = Calculation(op, (left.operands[1], right), span)
        op, left, right = left.op, left.operands[0], tighter
    return Noted(Calculation(op, (left, right), span), (f"operator:{operator.key}",))
