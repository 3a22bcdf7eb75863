"""Values, and the comparisons that are made with them."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import adjoins
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, is_plural
from clarifystl_models.reader.shapes import unit_of
from clarifystl_models.reader.syntax import (
    Blank,
    Bound,
    Calculation,
    Distance,
    Negated,
    Noun,
    Quantity,
    Range,
    Spread,
    Test,
    Vague,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token

COMPLEMENT = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
choice(
    "quantity", "NUMBER", '"+" NUMBER', '"the value|a value of|the value of" NUMBER', "TERM_VALUE"
)


@rule("quantity", '"minus|-" NUMBER', cost=0.5)
def _negative(span: Span, number: Quantity) -> Quantity:
    return Quantity(-number.value, number.unit, span)


@rule("quantity", "NUMBER WORD", cost=1.2)
def _own_unit(span: Span, number: Quantity, word: Token) -> Quantity | None:
    """A unit that we do not know, or what is counted: "40 NTU", "3 retries"."""
    unit_like = (
        is_plural(word.key)
        or (number.value == 1 and not analyse(word.key).known)
        or word.text != word.key
        or "/" in word.key
    )
    if number.unit or not unit_like or word.key in words("time_noun"):
        return None
    return Quantity(number.value, word.text, span)


@rule("quantity", "NUMBER UNIT_SUFFIX")
def _qualified_unit(span: Span, number: Quantity, _: Word) -> Quantity | None:
    return number._replace(span=span) if number.unit else None


@rule("quantity", 'NUMBER "and"? NUMBER', cost=0.4)
def _minutes_and_seconds(span: Span, large: Quantity, small: Quantity) -> Quantity | None:
    first, second = (units.seconds_per(q.unit or "") for q in (large, small))
    if not first or not second or first != 60 * second or small.value >= 60:
        return None
    return Quantity(large.value * 60 + small.value, small.unit, span)


@rule("named", "noun")
def _named(span: Span, noun: Noun) -> Noun | Blank | Costly | None:
    if kinds.is_unspecific(noun, "limit_noun"):
        return Blank(span)
    if noun.pronoun or noun.determiner in ("no", "any", "each", "every", "all"):
        return None
    if kinds.is_mode(noun) and noun.words[0].key != "initial":
        return None
    if noun.words[0].key in words("frame") and noun.head in words("time_noun"):
        return None
    return Costly(noun, 0.2)


@rule("named", 'short_noun "of" quantity', 'short_noun "(" "="? quantity ")"', cost=0.1)
def _named_with_value(span: Span, noun: Noun, value: Quantity) -> Quantity | None:
    """As in "The limit of 50 km/h"."""
    return value._replace(span=span) if noun.determiner or kinds.is_symbol(noun) else None


@rule("named", '"the|a|its" NUMBER NAME', cost=0.1)
def _value_with_name(span: Span, value: Quantity, name: tuple[Token, ...]) -> Quantity | None:
    """As in "The 50 km/h limit"."""
    limit = name[-1].key in words("limit_noun") or name[-1].key in ("setpoint", "mark", "target")
    return value._replace(span=span) if limit else None


choice("factor", "quantity", "BLANK", "named", "derived", '"(" sum ")"')


@rule("factor", 'quantity "of" named', "double named")
def _share(span: Span, share: Quantity, whole: Value) -> Calculation | None:
    percent = share.unit in ("%", "percent")
    if not percent and (share.unit or share.value in range(3, 100) or share.value == 1):
        return None
    size = Quantity(share.value / 100 if percent else share.value, None, share.span)
    return Calculation("*", (size, whole), span)


@rule("factor", "NUMBER named", cost=0.5)
def _half(span: Span, share: Quantity, whole: Value) -> Calculation | None:
    half = share.value == Fraction(1, 2) and not share.unit
    return Calculation("*", (share, whole), span) if half else None


@rule("double", '"twice|double"')
def _double(span: Span) -> Quantity:
    return Quantity(Fraction(2), None, span)


@rule("step", "OPERATOR factor")
def _step(span: Span, operator: Word, operand: Value) -> tuple[str, Value]:
    return operator.value, operand


@rule("sum", "factor step step*", cost=0.3)
def _sum(
    span: Span, first: Value, step: tuple[str, Value], more: tuple[tuple[str, Value], ...]
) -> Value | None:
    steps = (step, *more)
    if isinstance(first, Quantity) and isinstance(step[1], Quantity):
        return None  # "5-10" is a range, and "5 V +0.2/-0.1" a tolerance
    signs, terms = ["+"], [first]
    for op, operand in steps:
        if op in "*/":
            terms[-1] = Calculation(op, (terms[-1], operand), span)
        else:
            signs.append(op)
            terms.append(operand)
    total = terms[0]
    for sign, term in zip(signs[1:], terms[1:], strict=True):
        total = Calculation(sign, (total, term), span)
    return total


choice("term", "factor", "sum")
choice("value", "term", "spread", "rough")
choice("literal", "quantity", "BLANK")


@rule("spread", 'literal "-|to|..|...|through" literal "inclusive"?', cost=0.1)
def _spread(span: Span, low: Value, high: Value) -> Spread:
    return Spread(low, high, span)


@rule("spread", 'quantity "or" quantity', cost=0.3)
def _either(span: Span, low: Value, high: Value) -> Spread:
    return Spread(low, high, span, either=True)


@rule("rough", "~ROUGHLY quantity", '~ROUGHLY ~quantity "-|to" quantity', 'quantity "or so"')
def _rough(span: Span, number: Quantity) -> Blank:
    return Blank(span, number.unit)


@rule("rough", "~VAGUE_COUNT UNIT?", cost=0.3)
def _a_few(span: Span, unit: Token | None) -> Blank:
    return Blank(span, unit.text if unit else None)


@rule("relation", "RELATION")
def _relation(span: Span, word: Word) -> str:
    return word.value


@rule("relation", '"no" RELATION')
def _no_more(span: Span, word: Word) -> str | None:
    return COMPLEMENT.get(word.value) if word.key.endswith("than") else None


@rule("comparison", 'relation "=|of"? value')
def _bound(span: Span, op: str, value: Value) -> Test:
    if op == "==" and isinstance(value, Spread) and not value.either:
        return Range(value.low, value.high, span)
    return Bound(op, value, span)


@rule("comparison", "term RELATION_AFTER", 'term "(" RELATION_AFTER ")"')
def _or_more(span: Span, value: Value, word: Word) -> Test | None:
    named = isinstance(value, Noun) and (bool(value.determiner) or kinds.is_symbol(value))
    loose = isinstance(value, Noun) and (" " not in word.key or not named)
    return None if loose else Bound(word.value, value, span)


@rule("comparison", 'relation? "by"? quantity RELATION term', cost=-0.1)
def _offset(span: Span, op: str | None, margin: Quantity, side: Word, base: Value) -> Test | None:
    """As in "At least 5 K below the setpoint"."""
    if side.value not in "<>" or side.key in "<>":
        return None
    return beyond(span, side.value, base, Bound(op or "by", margin, span))


@rule("comparison", 'RELATION term "by" margin', cost=-0.1)
def _beyond_by(span: Span, side: Word, base: Value, margin: Test) -> Test | None:
    return beyond(span, side.value, base, margin)


choice("margin", "comparison", "vague_margin")


@rule("margin", "literal")
def _exact_margin(span: Span, value: Value) -> Test:
    return Bound("by", value, span)


@rule("vague_margin", "named", "rough", "~VAGUE_MANNER")
def _vague_margin(span: Span, value: Value | None = None) -> Test | None:
    return None if isinstance(value, Noun) else Bound(">", Blank(span), span)


def beyond(span: Span, side: str, base: Value, margin: Test) -> Test | None:
    """Above or below `base`, by a margin."""
    if not isinstance(margin, Bound) or side not in ("<", ">"):
        return None
    amount = margin.value
    if isinstance(amount, Quantity) and amount.unit == "%":
        amount = Calculation("percent", (amount, base), amount.span)
    shifted = Calculation("+" if side == ">" else "-", (base, amount), span)
    op = ">=" if margin.op == "by" else margin.op
    return Bound(op if side == ">" else MIRROR.get(op, op), shifted, span)


@rule(
    "range",
    '"between" term "and|to|-" term "inclusive"?',
    '"from" literal "to" literal "inclusive"?',
)
def _between(span: Span, low: Value, high: Value) -> Test:
    return Range(low, high, span)


@rule("range", '"between" literal "(" END ")" "and" literal "(" END ")"')
def _with_ends(span: Span, low: Value, first: Word, high: Value, second: Word) -> Test:
    return Range(low, high, span, first.value == "open", second.value == "open")


@rule("range", '"strictly between" term "and" term')
def _strictly_between(span: Span, low: Value, high: Value) -> Test:
    return Range(low, high, span, True, True)


@rule("extent", 'BRACKET term ",|;" term BRACKET')
def _interval(span: Span, opening: Word, low: Value, high: Value, closing: Word) -> Test | None:
    if opening.key not in "([" or closing.key not in ")]":
        return None
    if opening.key == "(" and isinstance(low, Noun):
        return None  # more likely a list of names
    return Range(low, high, span, opening.key == "(", closing.key == ")")


@rule("extent", "spread")
def _spread_range(span: Span, spread: Spread) -> Test | None:
    return None if spread.either else Range(spread.low, spread.high, span)


@rule(
    "extent",
    "term ~PLUS_MINUS literal",
    'term "(" ~PLUS_MINUS literal ")"',
    'term "," ~PLUS_MINUS literal',
)
def _toleranced(span: Span, centre: Value, tolerance: Value) -> Test:
    return Distance("<=", tolerance, centre, span)


@rule("extent", 'NUMBER "+" NUMBER "/"? "-"? NUMBER')
def _uneven(span: Span, centre: Quantity, up: Quantity, down: Quantity) -> Test | None:
    """As in "5 V +0.2/-0.1 V"."""
    said = {quantity.unit for quantity in (centre, up, down)} - {None}
    if len(said) > 1 or (adjoins(up.span, down.span) and down.value > 0):
        return None
    unit = next(iter(said), None)
    low, high = centre.value - abs(down.value), centre.value + up.value
    return Range(Quantity(low, unit, span), Quantity(high, unit, span), span)


@rule("extent", "~PLUS_MINUS literal")
def _about_zero(span: Span, tolerance: Value) -> Test:
    return Distance("<=", tolerance, None, span)


choice(
    "zone",
    "extent",
    '"the|a|its"? ~WORD? ~RANGE_NOUN "of"? extent',
    '"the|a|its"? ~RANGE_NOUN range',
)
choice("zone", '"the|a" extent ~RANGE_NOUN')
choice("comparison", "range", "~INSIDE zone")


@rule("comparison", "~OUTSIDE zone", "~OUTSIDE band")
def _outside(span: Span, zone: Test) -> Test:
    return Negated(zone, span)


@rule("band", '~PLUS_MINUS? margin_amount "of|from|around" term', cost=-0.1)
@rule("band", '"a" ~PLUS_MINUS? margin_amount "band|tolerance|margin|window" "of|around" term')
def _band(span: Span, tolerance: Value, centre: Value) -> Test | Costly:
    band = Distance("<=", tolerance, centre, span)
    timed = kinds.is_time_unit(unit_of(tolerance))  # "within 2 s of X" is a deadline
    return Costly(band, 3) if timed else band


choice("margin_amount", "literal", "rough", "named")
choice("comparison", '"to"? "within" band')


@rule("comparison", 'relation quantity "away"? "from|off" term', cost=0.6)
def _away_from(span: Span, op: str, amount: Quantity, centre: Value) -> Test | None:
    numeric = not isinstance(centre, Noun) or kinds.is_measure(centre) or kinds.is_symbol(centre)
    return Distance(op, amount, centre, span) if numeric else None


@rule("comparison", "RANGE_SIDE short_noun")
def _unnamed_range(span: Span, side: Word, noun: Noun) -> Test | None:
    """As in "Out of range", "within limits"."""
    ranged = noun.head in words("limit_noun") and noun.head not in ("value", "level", "point")
    return Vague("grade", span) if ranged and kinds.is_unspecific(noun, "limit_noun") else None


@rule("comparison", "~CLOSE_TO term", cost=-0.1)
def _near(span: Span, centre: Value) -> Test:
    return Vague("near", span, centre=centre)


@rule("comparison", "~ROUGHLY term", cost=-0.1)
def _roughly(span: Span, centre: Value) -> Test | None:
    return Vague("rough", span, centre=centre) if not isinstance(centre, Blank) else None


@rule("comparison", "~DEGREE RELATION term", cost=0.1)
def _well_above(span: Span, side: Word, base: Value) -> Test | None:
    direction = {">": "above", "<": "below", "!=": "either"}.get(side.value)
    plain = Bound(side.value, base, span)
    return Vague("grade", span, direction, base, plain) if direction else None


@rule("exact", "term")
def _exact(span: Span, value: Value) -> Test | None:
    """A bare value: "shall be 5 V". A bare word is a state or a mode instead."""
    if isinstance(value, Noun):
        verbal = analyse(value.words[0].key).known and not value.determiner
        if verbal or value.determiner not in ("the", "its") or kinds.is_mode(value):
            return None
        if not kinds.is_measure(value) and value.head not in words("limit_noun"):
            return None
    return Bound("to", value, span)


choice("exact", "extent")


@rule("exact", "spread")
def _unsettled_spread(span: Span, spread: Spread) -> Test | None:
    return Bound("to", spread, span) if spread.either else None
