"""Comparisons, ranges and tolerances, and the graded words that stand for one."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, alias, rule
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Calculation,
    Grade,
    Near,
    Noun,
    Opposite,
    Range,
    State,
    Test,
    Tests,
    Value,
    Word,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.tokens import Token

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_DENIED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@rule("bound", "RELATION term", "above 5 V")
@rule("bound", "RELATION spread", "more than 1-2 L/min", 0.5)
def bound(span: Span, relation: Word, value: Value) -> Noted | None:
    if isinstance(value, Noun) and value.head in ("true", "false") and len(value.words) == 1:
        return None
    is_place = isinstance(value, Noun) and not kinds.is_quantity(value)
    features: tuple[str, ...] = (f"bound:thing:{relation.key}",) if is_place else ()
    if is_place and is_in(relation.key, "place_or_bound"):
        features += ("bound:place",)
    if (
        relation.key == "over"
        and isinstance(value, Noun)
        and value.words
        and value.words[0].text.isupper()
    ):
        features += ("bound:over a bus",)
    return Noted(Bound(relation.value, value, span), features)


@rule("bound", '"no|not" RELATION term', "no more than 5 V", -0.1)
def _denied(span: Span, relation: Word, value: Value) -> Bound:
    return Bound(_DENIED[relation.value], value, span)


@rule("bound", "number RELATION_AFTER", "5 V or more", -0.2)
@rule("bound", "operation RELATION_AFTER", "half the rated speed or less", -0.2)
def _bound_after(span: Span, value: Value, relation: Word) -> Bound:
    return Bound(relation.value, value, span)


@rule("bound", '"a|an" EXTREME name "of" amount', "a maximum speed of 5 m/s", -0.5)
def _extreme(span: Span, side: Word, what: Noun, amount: Amount) -> Bound | None:
    named = kinds.is_measure(what) and not what.tail and not amount.measure
    return Bound(side.value, amount._replace(span=span, measure=what), span) if named else None


alias("comparison", "bound", "above 5 V")
alias("margin", "bound", "more than 5 K")


@rule("margin", 'RELATION "±" number', "more than ±1 %")
def _either_margin(span: Span, relation: Word, value: Value) -> Bound:
    return Bound(relation.value, value, span)


@rule("margin", '"±"? number', "5 K")
def _bare_margin(span: Span, value: Value) -> Bound:
    return Bound("to", value, span)


@rule("margin", '"only" number', "only 5 K")
def _small_margin(span: Span, value: Value) -> Bound:
    return Bound("<=", value, span)


@rule("margin", "VAGUE_MARGIN", "a little")
def _vague_margin(span: Span, _: Word) -> Bound:
    return Bound("to", Blank(span), span)


@rule("comparison", "margin RELATION term", "at least 5 K below the outlet temperature", -0.3)
def offset(span: Span, margin: Bound, relation: Word, base: Value) -> Bound | None:
    if relation.value[0] not in "<>" or relation.key == "up to":
        return None
    if not isinstance(margin.value, Amount | Blank):
        return None
    above = relation.value[0] == ">"
    op = margin.op if above or margin.op == "to" else MIRRORED[margin.op]
    amount: Value = margin.value
    if isinstance(amount, Amount) and amount.unit == "%":
        amount = Calculation("percent", (amount, base), amount.span)
    return Bound(op, Calculation("+" if above else "-", (base, amount), span), span)


@rule("bound", "RELATION number RELATION term", "lower than 5 K below the setpoint", -2)
def _past_offset(
    span: Span, side: Word, amount: Value, relation: Word, base: Value
) -> Bound | None:
    """Unlike "more than", these words compare with the point, and not with the distance."""
    point = offset(span, Bound("to", amount, span), relation, base)
    placed = side.key in ("lower than", "higher than", "below", "above")
    return point._replace(op=side.value) if point and placed else None


@rule("comparison", 'RELATION term "by" margin', "above the limit by more than 5 K", -0.8)
def by_margin(span: Span, relation: Word, base: Value, margin: Bound) -> Bound | None:
    return offset(span, margin._replace(op=">=") if margin.op == "to" else margin, relation, base)


@rule("comparison", 'term ","? PLUS_MINUS number', "12 V ± 0.5 V", -0.3)
@rule("comparison", 'term "(" PLUS_MINUS number ")"', "12 V (± 0.5 V)", -0.3)
def _tolerance(span: Span, centre: Value, _: Word, amount: Value) -> Near:
    return Near("<=", amount, centre, span)


@rule("comparison", 'NUMBER "+" NUMBER "/|,"? "-"? NUMBER', "28 V +2/-4 V", -2)
def _uneven(span: Span, centre: Amount, above: Amount, below: Amount) -> Range | None:
    if {above.unit, below.unit} - {None, centre.unit}:
        return None
    low, high = centre.value - abs(below.value), centre.value + above.value
    return Range(Amount(low, centre.unit, span), Amount(high, centre.unit, span), span)


@rule("comparison", 'WITHIN "±"? term "of|from|around" term', "within 2 % of the setpoint", -0.8)
@rule("comparison", 'WITHIN_BAND "±" term "of|from|around|about" term', "in a band of ±2 of x", -1)
def _near(span: Span, _: Word, amount: Value, centre: Value) -> Near | None:
    named = isinstance(amount, Noun) and not kinds.is_symbol(amount)
    return None if named else Near("<=", amount, centre, span)


@rule("comparison", 'margin "from|away from|off" term', "more than 2 m from the path")
def _far(span: Span, margin: Bound, centre: Value) -> Near | None:
    if margin.op == "to" or not isinstance(margin.value, Amount | Blank):
        return None
    return Near(margin.op, margin.value, centre, span)


@rule("comparison", "WITHIN? PLUS_MINUS number", "within ±10 mm")
@rule("comparison", "RELATION PLUS_MINUS number", "above ±10 mm")
def _either_sign(span: Span, relation: Word | None, _: Word, amount: Value) -> Near:
    return Near((relation and relation.value) or "<=", amount, None, span)


@rule("comparison", "WITHIN number", "within 2 mm", 0.3)
def _within(span: Span, _: Word, amount: Value) -> Test:
    if kinds.unit_kind(Bound("<=", amount, span)) in ("time", "steps"):
        return Bound("<=", amount, span)
    return Near("<=", amount, None, span)


@rule("comparison", 'bound ","? EITHER_DIRECTION', "below 3 m/s in magnitude", -0.5)
def _magnitude(span: Span, limit: Bound, _: Word) -> Near:
    return Near(limit.op, limit.value, None, span)


@rule("range", 'number "to|-|...|through|up to" number', "2 to 5 V")
@rule("range", '"from" number "-" number', "from 2-5 V", -1)
@rule("range", '"from" term "to|up to|through" term', "from 2 V to 5 V", 0.3)
@rule("range", '"between" term "and|to|-" term', "between 2 and 5 V", -0.5)
def _range(span: Span, low: Value, high: Value) -> Noted:
    if isinstance(low, Amount) and low.unit == "%" and isinstance(high, Calculation):
        share = Amount(low.value / 100, None, low.span)  # "between 90 % and 115 % of x"
        low = Calculation("*", (share, high.operands[-1]), span) if high.op == "*" else low
    words_only = all(
        isinstance(end, Noun)
        and end.head.isalpha()
        and len(end.head) > 1
        and not kinds.is_measure(end)
        for end in (low, high)
    )
    things = words_only or not (kinds.is_quantity(low) and kinds.is_quantity(high))
    return Noted(Range(low, high, span), ("range:things",) * things)


@rule("range", '"within" amount "and" amount', "within 207 V and 253 V", -2)
def _within_ends(span: Span, low: Amount, high: Amount) -> Range | None:
    alike = low.unit in (None, high.unit) and high.unit is not None
    return Range(low, high, span) if alike and 0 < low.value < high.value else None


@rule("range", '"strictly between" term "and" term', "strictly between 2 and 5 V", -0.5)
def _open_range(span: Span, low: Value, high: Value) -> Range:
    return Range(low, high, span, True, True)


@rule("range", 'BRACKET term "," term BRACKET', "[2, 5)", -0.5)
def _interval(span: Span, left: Word, low: Value, high: Value, right: Word) -> Range:
    return Range(low, high, span, left.key != "[", right.key != "]")


alias("named_range", "range", "2 to 5 V")


@rule("named_range", '"the|a"? RANGE_NOUN "of"? range', "the range of 2 to 5 V", -0.3)
@rule("named_range", '"the|a"? RANGE_NOUN "of"? ends', "the range 2 and 5 V")
def _named_range(span: Span, _: Word, limits: Range) -> Range:
    return limits._replace(span=span)


@rule("ends", 'number "and" number', "2 and 5 V")
def _ends(span: Span, low: Value, high: Value) -> Range:
    return Range(low, high, span)


alias("comparison", 'range "inclusive"?', "between 2 and 5 V")


@rule("comparison", "INSIDE named_range", "in the range 2 to 5 V")
def _inside(span: Span, _: Word, limits: Range) -> Range:
    return limits._replace(span=span)


@rule("comparison", "OUTSIDE named_range", "outside the range 2 to 5 V")
@rule("comparison", "OUTSIDE symmetric", "outside ±5 V")
def _outside(span: Span, _: Word, limits: Range) -> Opposite:
    return Opposite(limits, span)


@rule("symmetric", "term? PLUS_MINUS number", "12 V ± 1 V")
def _symmetric(span: Span, centre: Value | None, _: Word, amount: Value) -> Near:
    return Near("<=", amount, centre, span)


@rule("comparison", '"within|in|at" term PLUS_MINUS number', "within 12 V ± 1 V", -0.3)
def _in_tolerance(span: Span, centre: Value, _: Word, amount: Value) -> Near:
    return Near("<=", amount, centre, span)


@rule("comparison", "RELATION TRUTH", "= true")
def _truth(span: Span, relation: Word, value: Word) -> State:
    return State("true" if (value.key == "true") == (relation.value == "==") else "false", span)


@rule("comparison", "SIGN", "negative")
def _signed(span: Span, sign: Word) -> Bound:
    return Bound(sign.value, Amount(Fraction(0), None, span), span)


@rule("comparison", 'bound ","? NOUN_LINK comparison', "above 2 and below 9", -0.1)
def _both_bounds(span: Span, first: Test, link: Word, second: Test) -> Tests:
    return Tests(link.value, (first, second), span, link.span)


@rule(
    "comparison",
    '"no|not" RELATION term ","? "or|nor" RELATION term',
    "not below 2 nor above 9",
    -2,
)
def _neither_bound(span: Span, first: Word, low: Value, second: Word, high: Value) -> Tests | None:
    if first.value[0] == second.value[0]:
        return None
    both = (_denied(span, first, low), _denied(span, second, high))
    return Tests("and", both, span, second.span)


@rule("grade", "DEGREE? DEGREE? GRADED", "much too high")
def _graded(span: Span, first: Word | None, second: Word | None, word: Word) -> Noted | None:
    if is_in(word.key, "changed_by_some") and not (first or second):
        return None
    kind = word.value if word.value != "measure" else "either"
    bare = f"grade:{word.value}" if not (first or second) else "grade:degree"
    return Noted(Grade("grade", kind, span, word="" if first or second else word.key), (bare,))


@rule("grade", "DEGREE? STRONG_DEGREE WORD", "too oily", 0.2)
@rule("grade", 'DEGREE? WORD "enough"', "dry enough", 0.2)
@rule("grade", '"as" WORD "as" "reasonably"? "possible|practicable"', "as small as possible")
def _graded_by_degree(span: Span, *parts: Word | None) -> Grade:
    word = parts[-1]
    return Grade("grade", words("graded").get(word.key if word else "", "either"), span)


@rule("grade", 'WORD "enough" tail', "loud enough to wake a sleeper", 0.2)
@rule("grade", '"too" WORD tail', "too hot to touch", 0.5)
def _graded_for(span: Span, word: Word, aim: tuple[Token, ...]) -> Grade | None:
    return _graded_by_degree(span, word) if aim[0].key in ("to", "for") else None


@rule("grade", "DEGREE? CLOSE_TO term", "close to the setpoint", -0.3)
def _close(span: Span, _: Word | None, __: Word, centre: Value) -> Noted:
    place = isinstance(centre, Noun) and not kinds.is_quantity(centre)
    return Noted(Grade("near", "either", span, centre), ("near:place",) * place)


@rule("grade", "DEGREE DEGREE? RELATION term", "well above the setpoint", -0.3)
def _by_some(span: Span, _: Word, __: Word | None, relation: Word, base: Value) -> Grade:
    direction = {">": "above", "<": "below"}.get(relation.value[0], "either")
    return Grade("margin" if relation.value != "==" else "near", direction, span, base)


@rule("grade", "RANGE_SIDE name", "out of range", -0.5)
def _region(span: Span, side: Word, limits: Noun) -> Grade | None:
    if not kinds.is_unspecific(limits, "limit_noun") or limits.determiner in ("that", "this"):
        return None
    return Grade("region", "inside" if side.key in ("in", "within", "inside") else "outside", span)


@rule("comparison", 'bound "apart"', "no more than 4° apart", -1)
def _apart(span: Span, limit: Bound) -> Near:
    return Near(limit.op, limit.value, None, span, mutual=True)


@rule(
    "comparison",
    'WITHIN "±"? number "of each other|of one another"',
    "within 4° of each other",
    -1.5,
)
def _near_each_other(span: Span, _: Word, amount: Value) -> Near:
    return Near("<=", amount, None, span, mutual=True)


@rule("comparison", '"equal to|=|the same as" term ","? PLUS_MINUS number', "equal to x ± 3", -1)
def _equal_within(span: Span, centre: Value, _: Word, amount: Value) -> Near:
    return Near("<=", amount, centre, span)
