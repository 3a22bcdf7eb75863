"""Deadlines, durations, periods and windows."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.syntax import (
    Blank,
    Calculation,
    Chain,
    Noun,
    Quantity,
    Spread,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token

Origin = Chain | str  # where a window starts: a condition, or the name of a frame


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
    """ "Every cycle (10 ms)", "5 cycles (50 ms)"."""
    steps = len(lengths) == 1 or units.kind_of(lengths[0].unit) == "steps"
    return (
        lengths[-1]._replace(span=span)
        if steps and units.kind_of(lengths[-1].unit) == "time"
        else None
    )


@rule("length", '"a|an|the" NUMBER NAME')
def _length_first(span: Span, value: Quantity, name: tuple[Token, ...]) -> Value | None:
    """ "A 5 s window"."""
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
    if bound.key in ("in", "by", "at", "inside", "after", "exactly", "precisely", "longer than"):
        # Without a unit of time, these are seldom about time at all.
        end = length.high if isinstance(length, Spread) else length
        if (
            (isinstance(end, Blank) and end.unit is None and bound.key in ("at", "by"))
            or (isinstance(end, Quantity) and end.unit is None)
            or (isinstance(end, Noun) and bound.key not in ("after", "by"))
        ):
            return None
    if bound.key == "in" and frame:
        return time._replace(kind="during")
    return Costly(time, 0.3) if bound.value == "after" and time.anchor else time


@rule("bounded", "TIME_BOUND duration TIME_BOUND_AFTER ~AT_A_TIME? origin?")
def _bounded_after(
    span: Span, bound: Word, length: Value, after: Word, origin: Origin | None
) -> Time | None:
    """ "For 2 s or longer", "after 5 s at the latest"."""
    kinds_by_words = {
        ("for", "for"): "for",
        ("for", "within"): "for_at_most",
        ("within", "within"): "within",
        ("after", "within"): "within",
        ("after", "not_before"): "not_before",
        ("after", "for"): "not_before",
        ("every", "within"): "every",
        ("every", "for"): "every" if after.key.startswith("at") else "",
    }
    kind = kinds_by_words.get((bound.value, after.value))
    return _from(Time(kind, span, length), origin) if kind else None


@rule("bounded", 'relation? duration "after|later|afterwards" condition?', cost=0.2)
def _delay(span: Span, op: str | None, length: Value, anchor: Chain | None) -> Time | None:
    """ "At most 2 s after X", "5 s later"."""
    kind = {None: "after", "<=": "within", "<": "under", ">=": "not_before", "==": "exactly"}.get(
        op
    )
    if isinstance(length, Spread) and not length.either and op is None:
        return Time("between", span, length.high, length.low, "trigger", anchor)
    return Time(kind, span, length, None, "trigger", anchor) if kind else None


@rule(
    "bounded", '"after|starting|in|within|at"? "between" length "and|to" length origin?', cost=-0.9
)
def _between(span: Span, low: Value, high: Value, origin: Origin | None) -> Time | None:
    if isinstance(high, Quantity) and high.unit is None:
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
    '"during|in|over|throughout" "the"? "time"? "interval|window|period" "from|between"? instant "to|and|-" instant origin?',
    cost=-0.6,
)
@rule(
    "bounded",
    '"during|in|over|throughout" "the"? "time"? "interval|window|period"? "[" length "," length "]" origin?',
    cost=-0.6,
)
def _window(span: Span, low: Value, high: Value, origin: Origin | None) -> Time | None:
    if isinstance(high, Quantity) and high.unit is None:
        return None
    return _from(Time("during", span, high, low), origin)


@rule("bounded", '"from" instant "on|onwards|onward"', cost=-0.2)
def _onwards(span: Span, low: Value) -> Time:
    return Time("during", span, None, low)


@rule("bounded", '"during|throughout|over" frame? duration origin?', cost=-0.1)
def _during(span: Span, frame: Word | None, length: Value, origin: Origin | None) -> Time | None:
    if isinstance(length, Noun) or (
        frame is None and isinstance(length, Quantity) and not length.unit
    ):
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
    '"at|with" "a rate of|a frequency of|a minimum rate of"? "at least|no less than|a minimum of|>="? NUMBER "or more|or faster|or higher|minimum"?',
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


@rule("time", 'bounded ","? "and|but"? bounded', cost=-0.3)
def _two_sided(span: Span, first: Time, second: Time) -> Time | None:
    """ "No earlier than 1 s and no later than 3 s"."""
    by_kind = {first.kind: first, second.kind: second}
    low = by_kind.get("not_before") or by_kind.get("for")
    high = by_kind.get("within") or by_kind.get("for_at_most")
    if low is None or high is None or (first.anchor and second.anchor):
        return None
    kind = {("not_before", "within"): "two_sided", ("for", "for_at_most"): "for_between"}.get(
        (low.kind, high.kind)
    )
    return (
        Time(kind, span, high.high, low.high, anchor=first.anchor or second.anchor)
        if kind
        else None
    )


@rule("time", 'bounded ","? "and|but" relation length', cost=-0.3)
def _and_at_most(span: Span, first: Time, op: str, length: Value) -> Time | None:
    """ "For at least 1 s and at most 3 s"."""
    if (first.kind, op) == ("not_before", "<="):
        return Time("two_sided", span, length, first.high)
    return (
        Time("for_between", span, length, first.high) if (first.kind, op) == ("for", "<=") else None
    )


choice("time", "bounded", "TERM_TIME")


@rule("bounded", "relation length", cost=1.3)
def _bare_length(span: Span, op: str, length: Value) -> Time | None:
    """ "Lasts at least 2 min", "stays open more than 5 s"."""
    kind = {">=": "for", ">": "for_over", "<=": "for_at_most", "<": "for_at_most"}.get(op)
    return Time(kind, span, length, bare=True) if kind and getattr(length, "unit", None) else None


@rule("time", '"both|each|all|together" bounded', '"both|all" adverb')
def _shared(span: Span, time: Time) -> Time:
    return time._replace(span=span, shared=True)


@rule("moment", "~SOME_MOMENT")
def _some(span: Span) -> str:
    return "some"


@rule("moment", "~ANY_MOMENT")
def _any(span: Span) -> str:
    return "any"


@rule("moment", "~EACH_MOMENT")
def _each(span: Span) -> str:
    return "each"


@rule("time", "moment bounded", cost=-0.3)
def _moment_in(span: Span, moment: str, time: Time) -> Time | None:
    return time._replace(span=span, moment=moment) if time.kind != "every" else None


@rule(
    "time",
    '"at a|at some|at a certain" "past|earlier|previous" "moment|time|instant|time point|point"',
)
def _past_moment(span: Span) -> Time:
    return Time("during", span, frame="past", moment="some")


@rule("time", "moment", cost=0.2)
def _moment(span: Span, moment: str) -> Time:
    return Time("eventually" if moment == "some" else "always", span, moment=moment)


@rule("adverb", '"in|for|under|across" "all|any|every" NAME', cost=-0.3)
def _in_all_modes(span: Span, name: tuple[Token, ...]) -> Time | None:
    return (
        Time("always", span)
        if name[-1].key in ("modes", "mode", "conditions", "states", "cases", "phases")
        else None
    )


@rule("adverb", '"initially|at time zero"')
def _initially(span: Span) -> Time:
    return Time("during", span, Quantity(Fraction(0), None, span), frame="first")


@rule("adverb", "ADVERB")
def _adverb(span: Span, word: Word) -> Time | Costly:
    time = Time(word.value, span)
    return Costly(time, 0.8) if word.value == "once" else time


@rule("time", 'ADVERB "after|on|upon|following" condition', cost=0.1)
def _right_after(span: Span, word: Word, anchor: Chain) -> Time | None:
    return Time("now", span, anchor=anchor) if word.value == "now" else None


@rule("vague_time", "VAGUE_TIME ~AT_A_TIME?", cost=-0.1)
def _vague(span: Span, word: Word) -> Time:
    past = word.value == "past"
    return Time(
        "within" if past else word.value,
        span,
        Blank(word.span),
        frame="past" * past,
        vague=word.span,
    )


choice("adverb", "vague_time")


@rule("time", 'vague_time "after|following" condition', cost=-0.2)
def _soon_after(span: Span, time: Time, anchor: Chain) -> Time | None:
    return time._replace(span=span, anchor=anchor) if time.kind == "within" else None


choice(
    "time",
    '~vague_time "(" "ie"? ","? bounded ")"',
    '~vague_time ","? "ie|that is|meaning|namely" ","? bounded',
    cost=-0.5,
)
choice(
    "time",
    '~vague_time ","? "and|but"? "in any case|in any event|at the latest" bounded',
    cost=-0.5,
)


@rule(
    "time", 'ADVERB "(" "ie"? ","? bounded ")"', 'ADVERB "," "ie|that is" ","? bounded', cost=-0.5
)
def _immediately_meaning(span: Span, word: Word, time: Time) -> Time | None:
    return time if word.value == "now" else None


@rule("time", "vague_time bounded", cost=-0.5)
def _vague_made_exact(span: Span, vague: Time, time: Time) -> Time | None:
    """ "Periodically every 5 s"."""
    return time if vague.kind == time.kind or (vague.kind, time.kind) == ("every", "rate") else None
