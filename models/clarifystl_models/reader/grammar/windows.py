"""Deadlines, durations, periods and windows."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Origin, lacks_unit
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import unit_of
from clarifystl_models.reader.syntax import (
    Blank,
    Chain,
    Noun,
    Quantity,
    Spread,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token

_KIND_BY_BOTH_WORDS = {
    ("for", "for"): "for",
    ("for", "within"): "for_at_most",
    ("within", "within"): "within",
    ("after", "within"): "within",
    ("after", "not_before"): "not_before",
    ("after", "for"): "not_before",
    ("every", "within"): "every",
}
_DELAY_BY_RELATION = {
    None: "after",
    "<=": "within",
    "<": "under",
    ">=": "not_before",
    "==": "exactly",
}


def _from(time: Time, origin: Origin | None) -> Time:
    if origin is None:
        return time
    return time._replace(frame=origin) if isinstance(origin, str) else time._replace(anchor=origin)


def _timed(kind: str, span: Span, length: Value, frame: Word | None = None) -> Time:
    return Time(kind, span, length, frame=frame.value if frame else "")


choice("frame", '"the|a|an|the whole of the|all of the|the entire|the whole|at least the"? FRAME')


@rule("bounded", "TIME_BOUND frame? duration ~AT_A_TIME? origin?")
def _bounded(
    span: Span, bound: Word, frame: Word | None, length: Value, origin: Origin | None
) -> Time | Costly | None:
    time = _from(_timed(bound.value, span, length, frame), origin)
    if bound.key in words("seldom_time"):
        # Without a unit of time, these are seldom about time at all.
        end = length.high if isinstance(length, Spread) else length
        blank = isinstance(end, Blank) and end.unit is None and bound.key in ("at", "by")
        name = isinstance(end, Noun) and bound.key not in ("after", "by")
        if blank or name or lacks_unit(end):
            return None
    if bound.key == "in" and frame:
        return time._replace(kind="during")
    return Costly(time, 0.3) if bound.value == "after" and time.anchor else time


@rule("bounded", "TIME_BOUND duration TIME_BOUND_AFTER ~AT_A_TIME? origin?")
def _bounded_after(
    span: Span, bound: Word, length: Value, after: Word, origin: Origin | None
) -> Time | None:
    """As in "For 2 s or longer", "after 5 s at the latest"."""
    if (bound.value, after.value) == ("every", "for"):
        kind = "every" if after.key.startswith("at") else None  # not "every 5 s or more"
    else:
        kind = _KIND_BY_BOTH_WORDS.get((bound.value, after.value))
    return _from(Time(kind, span, length), origin) if kind else None


@rule("bounded", 'relation? duration "after|later|afterwards" condition?', cost=0.2)
def _delay(span: Span, op: str | None, length: Value, anchor: Chain | None) -> Time | None:
    """As in "At most 2 s after X", "5 s later"."""
    kind = _DELAY_BY_RELATION.get(op)
    if isinstance(length, Spread) and not length.either and op is None:
        return Time("between", span, length.high, length.low, "trigger", anchor)
    return Time(kind, span, length, None, "trigger", anchor) if kind else None


@rule(
    "bounded", '"after|starting|in|within|at"? "between" length "and|to" length origin?', cost=-0.9
)
def _between(span: Span, low: Value, high: Value, origin: Origin | None) -> Time | None:
    if lacks_unit(high):
        return None
    return _from(Time("between", span, high, low), origin)


choice("instant", "length", '"t|time" "="? length')


@rule("instant", '"second" NUMBER')
def _second_number(span: Span, number: Quantity) -> Value | None:
    return Quantity(number.value, "s", span) if number.unit is None else None


@rule("bounded", '"from" instant "to|until|till|through" instant origin?', cost=-0.6)
@rule("bounded", '"between" "t|time" "="? length "and" instant origin?', cost=-0.6)
@rule(
    "bounded",
    '"during|in|over|throughout" "the"? "time"? "interval|window|period" "from|between"? '
    'instant "to|and|-" instant origin?',
    cost=-0.6,
)
@rule(
    "bounded",
    '"during|in|over|throughout" "the"? "time"? "interval|window|period"? '
    '"[" length "," length "]" origin?',
    cost=-0.6,
)
def _window(span: Span, low: Value, high: Value, origin: Origin | None) -> Time | None:
    if lacks_unit(high):
        return None
    return _from(Time("during", span, high, low), origin)


@rule("bounded", '"from" instant "on|onwards|onward"', cost=-0.2)
def _onwards(span: Span, low: Value) -> Time:
    return Time("during", span, None, low)


@rule("bounded", '"during|throughout|over" frame? duration origin?', cost=-0.1)
def _during(span: Span, frame: Word | None, length: Value, origin: Origin | None) -> Time | None:
    if isinstance(length, Noun) or (frame is None and lacks_unit(length)):
        return None
    return _from(_timed("during", span, length, frame), origin)


@rule("bounded", '"during|throughout|for|in" "the" duration origin')
def _during_the(span: Span, length: Value, origin: Origin) -> Time:
    return _from(Time("during", span, length), origin)


@rule(
    "bounded",
    '"in|within" "the" duration "before|preceding"',
    '"before" "at most|less than" duration',
)
@rule("bounded", '"before" duration', cost=0.2)
def _looking_back(span: Span, length: Value) -> Time | None:
    return Time("within", span, length, frame="past") if not isinstance(length, Noun) else None


@rule(
    "bounded",
    '"at most|no more than|up to|within" duration "earlier|before|previously|ago|beforehand"',
)
def _earlier(span: Span, length: Value) -> Time:
    return Time("within", span, length, frame="past")


@rule("bounded", "OPEN_TIME")
def _open(span: Span, word: Word) -> Costly:
    # The longest phrase wins: "in the future before the simulation ends" is one time, not two.
    return Costly(Time("during", span, frame=word.value), -0.02 * len(word.key) ** 1.2)


@rule(
    "bounded",
    '"at least"? "once"? "every|each|per|once per|once a|once an" UNIT "or faster|or more often"?',
)
def _every_unit(span: Span, unit: Token) -> Time | None:
    one = Quantity(Fraction(1), unit.text, unit.span)
    return Time("every", span, one) if kinds.is_time_unit(unit.text) else None


@rule("bounded", '"at least"? "once" NUMBER "or faster|or more often"?')
def _once_a_second(span: Span, length: Quantity) -> Time | None:
    return (
        Time("every", span, length)
        if length.value == 1 and kinds.is_time_unit(length.unit)
        else None
    )


@rule("bounded", '"at least"? HOURLY')
def _hourly(span: Span, word: Word) -> Time:
    return Time("every", span, Quantity(Fraction(1), word.value, word.span))


@rule(
    "bounded",
    '"at least"? NUMBER "times" "per|every|each|a" UNIT',
    '"at least"? double "per|every|each|a" UNIT',
)
def _times_per(span: Span, count: Quantity, unit: Token) -> Time | None:
    if count.unit or count.value <= 0 or not kinds.is_time_unit(unit.text):
        return None
    return Time("every", span, Quantity(1 / count.value, unit.text, span))


@rule(
    "bounded",
    '"at|with" "a rate of|a frequency of|a minimum rate of"? '
    '"at least|no less than|a minimum of|>="? NUMBER "or more|or faster|or higher|minimum"?',
    cost=0.3,
)
def _rate(span: Span, rate: Quantity) -> Time | None:
    size = {"hz": 1, "hertz": 1, "khz": 1000}.get((rate.unit or "").lower())
    if size is None or rate.value <= 0:
        return None
    return Time("rate", span, Quantity(1 / (rate.value * size), "s", span))


@rule("bounded", '"in|within|during|for|over" frame UNIT', cost=0.1)
def _last_minute(span: Span, frame: Word, unit: Token) -> Time | None:
    one = Quantity(Fraction(1), unit.text, unit.span)
    return _timed("during", span, one, frame) if units.seconds_per(unit.text) else None


@rule("bounded", "relation length", cost=1.3)
def _bare_length(span: Span, op: str, length: Value) -> Time | None:
    """As in "Lasts at least 2 min", "stays open more than 5 s"."""
    kind = {">=": "for", ">": "for_over", "<=": "for_at_most", "<": "for_at_most"}.get(op)
    return Time(kind, span, length, bare=True) if kind and unit_of(length) else None


@rule("bounded", '"at least"? NUMBER "times" NUMBER', '"at least"? double NUMBER', cost=-0.1)
def _times_a(span: Span, count: Quantity, length: Quantity) -> Time | None:
    """As in "twice a second"."""
    if count.unit or count.value <= 0 or length.value != 1 or not kinds.is_time_unit(length.unit):
        return None
    return Time("every", span, Quantity(1 / count.value, length.unit, span))
