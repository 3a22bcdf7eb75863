"""Lengths of time, and the points from which they count."""

from __future__ import annotations

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Origin
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.syntax import (
    Blank,
    Calculation,
    Chain,
    Noun,
    Quantity,
    Spread,
    Value,
)
from clarifystl_models.reader.tokens import Token


@rule("length", "quantity", "BLANK", "rough")
def _length(span: Span, value: Quantity | Blank) -> Value | Costly | None:
    if value.unit is None:
        return Costly(value, 0.6)
    negative = isinstance(value, Quantity) and value.value < 0
    return value if kinds.is_time_unit(value.unit) and not negative else None


@rule("length", "short_noun", cost=0.2)
def _named_length(span: Span, noun: Noun) -> Value | Costly | None:
    if kinds.is_unspecific(noun, "duration_noun"):
        return Blank(span)
    if noun.words[0].key in words("frame") and len(noun.words) < 3:
        return None
    if kinds.is_duration(noun):
        return noun
    return Costly(noun, 1.5) if kinds.is_symbol(noun) and "_" in noun.head else None


@rule(
    "length",
    "~VAGUE_LENGTH",
    '"a|an|some" ~DEGREE? ~WORD "amount|length|period" "of time"',
    cost=-0.1,
)
def _vague_length(span: Span) -> Value:
    return Blank(span)


@rule("length", 'short_noun "of" quantity', 'short_noun "(" "="? quantity ")"')
@rule("length", 'short_noun "=" quantity')
def _stated_length(span: Span, noun: Noun, value: Quantity) -> Value | None:
    timed = kinds.is_duration(noun) or noun.head == "cycle"
    return value._replace(span=span) if timed and kinds.is_time_unit(value.unit) else None


@rule("length", 'NUMBER "(" quantity ")"', '"control|scan|clock"? ~UNIT "(" quantity ")"', cost=0.2)
def _steps_restated(span: Span, *lengths: Quantity) -> Value | None:
    """As in "Every cycle (10 ms)", "5 cycles (50 ms)"."""
    steps = len(lengths) == 1 or units.kind_of(lengths[0].unit) == "steps"
    return (
        lengths[-1]._replace(span=span)
        if steps and units.kind_of(lengths[-1].unit) == "time"
        else None
    )


@rule("length", '"a|an|the" NUMBER NAME')
def _length_first(span: Span, value: Quantity, name: tuple[Token, ...]) -> Value | None:
    """As in "A 5 s window"."""
    timed = name[-1].key in words("duration_noun") and kinds.is_time_unit(value.unit)
    return value._replace(span=span) if timed else None


@rule("length", 'NUMBER "of" short_noun', 'NUMBER "times|*" short_noun')
def _share_of_length(span: Span, share: Quantity, whole: Noun) -> Value | None:
    return (
        Calculation("*", (share, whole), span)
        if kinds.is_duration(whole) and not share.unit
        else None
    )


choice("duration", "length")


@rule("duration", 'length "-|to" length', '"between" length "and|to" length', cost=-0.6)
def _spread(span: Span, low: Value, high: Value) -> Value:
    return Spread(low, high, span)


@rule("duration", 'length "or" length', cost=-0.4)
def _either(span: Span, low: Value, high: Value) -> Value:
    return Spread(low, high, span, either=True)


@rule("origin", "~ANCHOR condition")
def _anchor(span: Span, chain: Chain) -> Origin:
    return chain


@rule("origin", "~LATER")
def _later(span: Span) -> Origin:
    return "trigger"


@rule("origin", '"in the future"', cost=-1.2)
def _in_the_future(span: Span) -> Origin:
    return "next"


@rule("origin", '"in the past"', cost=-1.2)
def _in_the_past(span: Span) -> Origin:
    return "past"


@rule("origin", "~AFTER_THAT", cost=-0.3)
def _after_that(span: Span) -> Origin:
    return "further"


@rule("origin", "~AFTER_WINDOW", cost=-1)
def _after_window(span: Span) -> Origin:
    return "window"


@rule("origin", "~OF_THE_RUN", cost=-1)
def _from_the_start(span: Span) -> Origin:
    return "first"
