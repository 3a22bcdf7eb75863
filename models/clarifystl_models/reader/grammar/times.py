"""Phrases of time. They are found first, and the clauses are read without them."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import alias, rule
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Calculation,
    Noun,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.grammar.terminals import is_time_unit
from clarifystl_models.reader.lexicon import is_in, words

_LONGEST_NAME = 4

alias("length", '"t ="? DURATION', "2 s")
alias("length", '"a full|a whole|the full|the whole|a total of" length', "a full 2 s")


@rule("length", '"a|an" LENGTH_NOUN "of" length', "a period of 2 s")
def _period_of(_: Span, __: Word, length: Value) -> Value:
    return length


@rule("length", "BLANK", "TBD ms")
def _blank(_: Span, blank: Blank) -> Blank | None:
    return blank if blank.unit is None or is_time_unit(blank.unit) else None


@rule("length", "VAGUE_LENGTH", "a while")
@rule("length", "VAGUE_COUNT TIME_WORD", "a few seconds")
def _some_time(span: Span, *_: Word) -> Blank:
    return Blank(span)


@rule("length", "ROUGHLY DURATION", "about 2 s")
def _rough(span: Span, _: Word, length: Amount) -> Blank:
    return Blank(span, length.unit, length)


@rule("length", "duration_name", "T_hold", 0.5)
def _named(span: Span, noun: Noun) -> Value | None:
    if len(noun.words) > _LONGEST_NAME or noun.determiner not in ("", "the", "a", "an", "some"):
        return None
    if any(token.kind == "number" or is_in(token.key, "closed", "frame") for token in noun.words):
        return None
    if [token.key for token in noun.tail] == ["of", "time"]:
        return Blank(span) if is_in(noun.head, "duration_noun", "limit_noun", "measure") else None
    if not noun.determiner and not kinds.is_symbol(noun) and len(noun.words) == 1:
        return None
    if kinds.is_unspecific(noun, "duration_noun"):
        return Blank(span)
    return noun if kinds.is_duration(noun) else None


@rule("length", 'NUMBER "times|*" length', "3 times T_cycle")
def _multiple(span: Span, count: Amount, length: Value) -> Calculation | None:
    return None if count.unit else Calculation("*", (count, length), span)


@rule("length", 'NUMBER "of"? length', "half of the dwell time", -0.3)
def _share_of(span: Span, share: Amount, length: Value) -> Calculation | None:
    part = share.value / 100 if share.unit == "%" else None if share.unit else share.value
    if part is None or part.denominator == 1 or not isinstance(length, Noun):
        return None
    return Calculation("*", (Amount(part, None, share.span), length), span)


@rule("lengths", 'NUMBER "to|-|and|until" length', "1 to 3 s")
@rule("lengths", 'length "to|-|and|until" length', "800 ms and 6 s", 0.1)
def _lengths(_: Span, low: Value, high: Value) -> tuple[Value, Value] | None:
    if isinstance(low, Amount) and low.unit is None and isinstance(high, Amount | Blank):
        low = low._replace(unit=high.unit)
    return (low, high) if not isinstance(low, Amount) or is_time_unit(low.unit) else None


@rule("window", "TIME_BOUND length", "within 2 s")
def _bounded(span: Span, bound: Word, length: Value) -> Time | None:
    if not isinstance(length, Amount) and is_in(bound.key, "seldom_time"):
        named = isinstance(length, Noun) and not kinds.is_symbol(length)
        if named or (isinstance(length, Blank) and not length.unit and bound.key in ("at", "by")):
            return None
    return Time(bound.value, span, length, vague=isinstance(length, Blank) and not length.unit)


@rule("window", "TIME_BOUND NUMBER", "within 5", 1)
def _without_unit(span: Span, bound: Word, number: Amount) -> Time | None:
    plain = number.unit is None and bound.key.split()[0] in ("within", "for", "every", "after")
    return Time(bound.value, span, number) if plain else None


@rule("window", '"at least"? "once" DURATION', "once a minute", -0.5)
def _once_a(span: Span, length: Amount) -> Time:
    return Time("every", span, length)


@rule("window", "EVERY TIME_UNIT", "every second")
@rule("window", "EVERY WORD TIME_UNIT", "every control cycle", 0.5)
def _every_unit(span: Span, *parts: Word) -> Time | None:
    unit = parts[-1].key
    return (
        Time("every", span, Amount(Fraction(1), unit, parts[-1].span))
        if units.is_unit(unit)
        else None
    )


@rule("window", "HOURLY", "hourly")
def _hourly(span: Span, word: Word) -> Time:
    return Time("every", span, Amount(Fraction(1), word.value, span))


@rule("window", 'RATE NUMBER "or faster|or more|or higher|minimum"?', "at 10 Hz")
def _rate(span: Span, _: Word, rate: Amount) -> Time | None:
    if units.kind_of(rate.unit) != "frequency" or rate.value <= 0 or rate.unit is None:
        return None
    hertz = rate.value if rate.unit.lower() == "hz" else units.convert(rate.value, rate.unit, "Hz")
    return Time("rate", span, Amount(1 / hertz, "s", rate.span))


@rule("window", '"at least"? NUMBER', "10 times per second")
def _times_per(span: Span, count: Amount) -> Time | None:
    counted, _, unit = (count.unit or "").partition(" per ")
    if counted != "times" or not is_time_unit(unit) or count.value <= 0:
        return None
    return Time("every", span, Amount(1 / count.value, unit, count.span))


@rule("window", 'SPAN_WORD "the|a"? "whole|entire"? FRAME length', "during the first 20 s", -0.5)
def _framed(span: Span, word: Word, frame: Word, length: Value) -> Time:
    vague = isinstance(length, Blank) and not length.unit
    return Time(word.value, span, length, None, frame.value, vague=vague)


@rule("window", 'SPAN_WORD "the|a"? FRAME lengths', "in the next 3 to 5 s", -0.5)
def _framed_range(span: Span, word: Word, frame: Word, ends: tuple[Value, Value]) -> Time:
    return Time(word.value, span, ends[1], ends[0], frame.value)


@rule("window", 'SPAN_WORD "the" FRAME TIME_UNIT', "in the last minute", -0.5)
def _framed_unit(span: Span, word: Word, frame: Word, unit: Word) -> Time:
    one = Amount(Fraction(1), unit.key, unit.span)
    return Time(word.value, span, one, frame=frame.value)


@rule(
    "window",
    '"in|on|at|during|within" "the" "very"? FRAME WORD? TIME_UNIT',
    "in the next cycle",
    -1.5,
)
def _other_cycle(span: Span, frame: Word, _: Word | None, unit: Word) -> Time | None:
    one = Amount(Fraction(1), unit.key, unit.span)
    if units.kind_of(unit.key) != "steps" or frame.value not in ("next", "past"):
        return None
    if frame.value == "past":
        return Time("within", span, one, one, "past")
    return Time("exactly", span, one, anchored=True)


@rule(
    "window",
    '"by the next|by the end of the next|no later than the next" WORD? TIME_UNIT',
    "by the next cycle",
    -1.5,
)
def _by_next_cycle(span: Span, _: Word | None, unit: Word) -> Time | None:
    one = Amount(Fraction(1), unit.key, unit.span)
    return Time("within", span, one) if units.kind_of(unit.key) == "steps" else None


@rule("window", '"for exactly|for precisely" length', "for exactly 2 s", -0.5)
def _for_exactly(span: Span, length: Value) -> Time:
    return Time("for_between", span, length, length)


@rule("window", "RANGED lengths", "between 1 and 3 s")
def _ranged(span: Span, word: Word, ends: tuple[Value, Value]) -> Time:
    return Time(word.value, span, ends[1], ends[0])


@rule("window", '"during|over|throughout" length', "during 30 seconds", 0.5)
def _during(span: Span, length: Value) -> Time | None:
    return Time("for", span, length) if isinstance(length, Amount) else None


@rule("window", "BACK_BOUND length", "before at most 5 s")
def _back(span: Span, _: Word, length: Value) -> Time:
    return Time("within", span, length, frame="past")


@rule(
    "window",
    '"before|until" length "have|has|are|is"? "elapsed|passed|up|over|gone by|expired"',
    "before 4 s have elapsed",
)
def _before_elapsed(span: Span, length: Value) -> Time:
    return Time("within", span, length)


@rule("window", "length TIME_BOUND_AFTER", "2 s at the latest", 0.6)
@rule(
    "window", '"in|for|within|after|by|at|taking" length TIME_BOUND_AFTER', "in 2 s or less", -0.2
)
def _bound_after(span: Span, length: Value, bound: Word) -> Time:
    return Time(bound.value, span, length)


@rule("window", 'window ","? "and|but" window', "no earlier than 1 s and no later than 3 s", -0.5)
def _two_sided(span: Span, first: Time, second: Time) -> Time | None:
    least, most = (first, second) if first.kind in ("not_before", "for") else (second, first)
    kind = words("two_sided").get(f"{least.kind} {most.kind}")
    return Time(kind, span, most.high, least.high) if kind and not least.frame else None


@rule("window", 'window "and|but" MOST length', "for at least 1 s and at most 3 s", -0.5)
def _and_at_most(span: Span, least: Time, _: Word, most: Value) -> Time | None:
    kind = {"for": "for_between", "not_before": "two_sided"}.get(least.kind)
    return Time(kind, span, most, least.high) if kind else None


@rule("window", "OPEN_TIME", "in the future")
def _open(span: Span, word: Word) -> Time:
    return Time("within", span, frame=word.value)


alias("time", "window", "within 2 s")


@rule("time", "window AT_A_TIME", "for more than 3 s at a time")
@rule("time", "window OF_THE_RUN", "in the first 5 s of the run")
def _with_suffix(span: Span, time: Time, word: Word) -> Time:
    if is_in(word.key, "of_the_run"):
        return time._replace(span=span, frame="first")
    return time._replace(span=span, kind="for_over" if time.kind == "for" else time.kind)


@rule("time", "window OR_OFTENER", "every 2 s or more often")
def _or_oftener(span: Span, time: Time, _: Word) -> Time | None:
    return time._replace(span=span) if time.kind == "every" else None


@rule("time", "window LATER", "between 1 and 3 s later")
def _later(span: Span, time: Time, _: Word) -> Time:
    return time._replace(
        span=span, anchored=True, kind="between" if time.kind == "during" else time.kind
    )


@rule("time", "window AFTER_WINDOW", "for 30 s after the window ends", -1)
def _after_window(span: Span, time: Time, _: Word) -> Time:
    return time._replace(span=span, frame="after", anchored=True)


@rule("time", 'length "later|afterwards|afterward"', "5 s later")
def _length_later(span: Span, length: Value) -> Time:
    cycles = isinstance(length, Amount) and (length.unit or "").startswith("cycle")
    vague = isinstance(length, Blank) and not length.unit
    return Time("exactly" if cycles else "after", span, length, vague=vague)


@rule("time", 'MOMENT ","? window', "at some time in the last 5 s", -0.5)
@rule("time", 'there_is_a_moment window? "," WHICH', "there is a moment within 9 s, at which", -1)
@rule("time", "there_is_a_moment window? WHICH", "there is a moment within 9 s at which", -1)
def _quantified(span: Span, moment: Word, time: Time | None, *_: Word) -> Time | None:
    time = time or Time("eventually", span)
    if time.kind in ("every", "rate") or (moment.key == "at least once" and time.kind == "after"):
        return None
    kind = "between" if time.low is not None else "within"
    return time._replace(
        span=span, moment=moment.value, kind=time.kind if time.kind == "eventually" else kind
    )


@rule("time", 'window there_is_a_moment ","? WHICH', "within 9 s there is a moment at which", -1)
def _quantified_after(span: Span, time: Time, moment: Word, _: Word) -> Time | None:
    return _quantified(span, moment, time)


@rule("there_is_a_moment", '"there" AUXILIARY? EXISTS A_MOMENT', "there shall be a certain moment")
def _there_is_a_moment(_: Span, __: object, ___: Word, moment: Word) -> Word:
    return moment._replace(value="some")


@rule("time", "MOMENT", "at some time", 0.5)
def _moment(span: Span, moment: Word) -> Time:
    return Time("moment", span, moment=moment.value)


@rule("time", "ADVERB", "immediately")
def _adverb(span: Span, word: Word) -> Time:
    return Time(word.value, span)


@rule("time", "VAGUE_TIME", "promptly", -0.5)
def _vague(span: Span, word: Word) -> Time:
    past = word.value == "past"
    return Time(
        "within" if past else word.value, span, Blank(span), frame="past" * past, vague=True
    )


@rule("offset", "OFFSET? length", "at most 2 s")
def _offset(span: Span, bound: Word | None, length: Value) -> Time | None:
    """A length that "after" or "later" follows."""
    time = _length_later(span, length)
    return None if isinstance(length, Noun) else time._replace(kind=bound.value) if bound else time


@rule("offset", "lengths", "2 to 3 s")
def _offsets(span: Span, ends: tuple[Value, Value]) -> Time:
    return Time("between", span, ends[1], ends[0])


@rule(
    "time", 'VAGUE_TIME "after|afterwards|afterward|thereafter|after that"', "soon afterwards", -1
)
def _vague_later(span: Span, word: Word) -> Time:
    return _vague(span, word)


@rule("offset", 'offset "and|but" offset', "at least 4 s and at most 6 s")
def _offsets_both(span: Span, first: Time, second: Time) -> Time | None:
    return _two_sided(span, first, second)
