"""Verbs that take an amount: have, draw, differ by, track within."""

from __future__ import annotations

from typing import cast

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Inner, Tail, adjoins, has_form, is_timed
from clarifystl_models.reader.grammar.predicates import side_of, with_inner
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.shapes import is_numeric, unit_of
from clarifystl_models.reader.syntax import (
    Aspect,
    Bound,
    Distance,
    Noun,
    Predicate,
    Quantity,
    Range,
    State,
    Subject,
    Test,
    Tests,
    Time,
    Vague,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token


@rule("predicate", 'HAVE_VERB noun "of" test', "HAVE_VERB noun comparison", cost=0.1)
def _had(span: Span, verb: Word, target: Noun, test: Test) -> Predicate | None:
    """As in "Shall have a ripple below 50 mV"."""
    # In "provide an alarm above 80 °C", the number is not the alarm's.
    indicator = target.head in words("indicator") and target.head not in ("signal", "light")
    if indicator or target.pronoun or not is_numeric(test):
        return None
    # "Shall measure pressures up to 10 bar" is a capability, and no limit.
    senses = verb.key in words("sensing") and "base" in verb.forms
    if senses or (
        adjoins(target.span, test.span)
        and not kinds.is_measure(target)
        and not kinds.is_symbol(target)
    ):
        return None
    return Predicate(test, "state", span, verb, target)


@rule("predicate", 'TAKE_VERB relation length "to" predicate', cost=-0.3)
def _takes(span: Span, verb: Word, op: str, length: Value, main: Predicate) -> Predicate | None:
    """As in "Shall take no more than 2 s to stop"."""
    if op not in ("<=", "<", ">") or not has_form(main, "base") or main.negated:
        return None
    deadline = Time(
        "under" if op == "<" else "within", Span(verb.span.end + 1, length.span.end), length
    )
    # To take more than 2 s is not to do it within 2 s.
    return main._replace(
        span=span, verb=verb, negated=op == ">", modifiers=(deadline, *main.modifiers)
    )


choice("amounts", "comparison", "exact", '"at|with" comparison', '"at" exact')


@rule("amounts", "comparison next_test")
def _two_amounts(span: Span, first: Test, second: tuple[Word, Test]) -> Test:
    return Tests(second[0].value, (first, second[1]), span, second[0].span)


@rule("predicate", "VERB amounts tail*", cost=0.7)
def _measured_act(span: Span, verb: Word, test: Test, tail: tuple[Tail, ...]) -> Predicate | None:
    """As in "Draw more than 2 A", "travel faster than 5 m/s": the unit says what is measured."""
    if verb.key not in words("measured_act") or not is_numeric(test) or is_timed(test):
        return None
    # "Run above 60 °C" gives a condition: a verb of motion measures only a speed or a height.
    amount = test.items[0] if isinstance(test, Tests) else test
    value = (
        amount.value
        if isinstance(amount, Bound)
        else amount.high
        if isinstance(amount, Range)
        else None
    )
    kind = units.kind_of(unit_of(value))
    if kind == "temperature" or (
        verb.key in words("motion")
        and kind not in (None, "speed", "rotation", "length", "angle/time")
    ):
        return None
    return Predicate(test, "state", span, verb, tail=(("by unit", Noun((), span)), *tail))


@rule("predicate", 'HAVE_VERB comparison "of"? NAME', 'VERB comparison "of"? NAME', cost=0.6)
def _measured_noun(span: Span, verb: Word, test: Test, name: tuple[Token, ...]) -> Predicate | None:
    """As in "Apply no more than 5 Nm of torque"."""
    noun = Noun(name, Span(name[0].span.start, span.end))
    if not kinds.is_measure(noun) or not is_in(verb.key, "have_verb", "measured_act"):
        return None
    return Predicate(test, "state", span, verb, noun)


@rule(
    "predicate",
    'DIFFER_VERB from_value? "by" margin',
    "DIFFER_VERB from_value? comparison",
    cost=-0.1,
)
def _differed(span: Span, verb: Word, centre: Value | None, margin: Test) -> Predicate | None:
    if not isinstance(margin, Bound):
        return None
    op = ">=" if margin.op == "by" else margin.op
    return Predicate(Distance(op, margin.value, centre, span), "state", span, verb)


@rule("predicate", 'DIFFER_VERB "by"? relation literal from_value', cost=-0.1)
def _strayed(span: Span, verb: Word, op: str, amount: Value, centre: Value) -> Predicate:
    return Predicate(Distance(op, amount, centre, span), "state", span, verb)


choice("from_value", '"from|with" term')
choice("tolerance", '"to"? "within" ~PLUS_MINUS? literal', '"to"? ~PLUS_MINUS literal')


@rule("predicate", "TRACK_VERB term? tolerance", cost=-0.1)
def _tracked(span: Span, verb: Word, centre: Value | None, amount: Value) -> Predicate | None:
    """As in "Track the setpoint within 2 K"."""
    if kinds.is_time_unit(unit_of(amount)):
        return None
    if verb.key not in words("tracking"):
        if not isinstance(centre, Noun):
            return None
        plain_within = amount.span.start - centre.span.end == len(" within ")
        if plain_within and unit_of(amount) is None:
            return None  # "reach the target within 5" may be a deadline
    tail: tuple[Tail, ...] = ()
    qualifiers = centre.words[:-1] if isinstance(centre, Noun) else ()
    if isinstance(centre, Noun) and qualifiers and qualifiers[0].key in words("reference_word"):
        # What tracks "the target speed" is the speed.
        tail = (("instead", centre._replace(words=centre.words[1:], determiner="any")),)
    return Predicate(Distance("<=", amount, centre, span), "state", span, verb, tail=tail)


@rule("predicate", 'LINK_VERB "accurate to" "within"? band', cost=-0.3)
def _accurate_to(span: Span, verb: Word, band: Test) -> Predicate:
    return Predicate(band, "state", span, verb)


@rule("predicate", 'LINK_VERB "accurate" tolerance', 'LINK_VERB "accurate to" literal', cost=-0.2)
def _accurate(span: Span, verb: Word, amount: Value) -> Predicate:
    tail = (("part", Noun((), span, "error")),)
    return Predicate(Distance("<=", amount, None, span), "state", span, verb, tail=tail)


@rule("predicate", "LINK_VERB inner* test FRACTION_OF", cost=0.2)
def _partly(span: Span, verb: Word, inner: Inner, test: Test, state: Word) -> Predicate | None:
    """As in "At least 10 % open"."""
    tail = (("part", Noun((), span, state.value)),)
    return (
        with_inner(Predicate(test, cast(Aspect, verb.value), span, verb, tail=tail), inner)
        if is_numeric(test) and not isinstance(test, Vague)
        else None
    )


@rule("predicate", "PUT_VERB object? quantity", cost=0.3)
def _changed_amount(
    span: Span, verb: Word, target: Subject | None, amount: Quantity
) -> Predicate | None:
    """As in "Raise the speed 40 %": by, or to?"""
    if verb.value not in ("rise", "fall") or amount.unit is None or kinds.is_time_unit(amount.unit):
        return None
    return Predicate(
        Vague("amount", amount.span, side_of(verb.value), amount), "action", span, verb, target
    )


@rule("predicate", "APPROACH_VERB term", cost=-0.1)
def _approached(span: Span, verb: Word, centre: Value) -> Predicate:
    plain = State(
        verb.key, verb.span, True, tail=(("", centre),) if isinstance(centre, Noun) else ()
    )
    return Predicate(Vague("approach", span, centre=centre, plain=plain), "move", span, verb)
