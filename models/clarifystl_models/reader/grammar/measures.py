"""Counts, means and change. Each becomes a `Time` of one of the kinds in `MEASURES`."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import alias, rule
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Auxiliary,
    Bound,
    Calculation,
    Clause,
    Noun,
    State,
    Test,
    Thing,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.grammar.terminals import is_time_unit

MEASURES = frozenset(
    (
        "sliding",
        "mean",
        "count",
        "things",
        "total",
        "swing",
        "change",
        "period",
        "frozen",
        "gap",
        "recalled",
    )
)
DENIED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


# Windows

alias("extent", "length", "10 min")
alias("extent", '"window|period|interval|time window|time period" "of" length', "period of 10 min")


@rule("extent", "TIME_UNIT", "hour")
def one(span: Span, unit: Word) -> Amount:
    return Amount(Fraction(1), unit.key, span)


@rule("sliding", 'SLIDING extent WINDOW_NOUN? "of operation"?', "in any 10 min")
@rule("sliding", "ONE_WINDOW length WINDOW_NOUN", "over a 10 s window")
def _sliding(span: Span, _: Word, length: Value, __: Word | None) -> Time:
    return Time("sliding", span, length)


@rule("sliding", 'ONE_WINDOW WINDOW_NOUN "of" length', "over a window of 10 s")
def _window_of(span: Span, _: Word, __: Word, length: Value) -> Time:
    return Time("sliding", span, length)


@rule("sliding", '"in|within|over|during" "each|every" extent WINDOW_NOUN?', "in each hour")
@rule("sliding", '"per" extent WINDOW_NOUN? "of operation"?', "per hour")
def _per(span: Span, length: Value, _: Word | None) -> Time | None:
    return Time("sliding", span, length) if isinstance(length, Amount) else None


alias("measure", "sliding", "in any hour")


@rule("measure", "TAKEN WHICH_WINDOW? extent WINDOW_NOUN?", "averaged over 10 s")
def _taken(span: Span, how: Word, _: Word | None, length: Value, __: Word | None) -> Time:
    return Time(how.value, span, length)


@rule(
    "measure",
    '"as a|taken as a|measured as a|computed as a" DURATION MEASURE_NOUN',
    "as a 10 s mean",
)
@rule("measure", '"rolling|moving|sliding"? DURATION MEASURE_NOUN "of the|of"?', "10 s mean of")
def _mean_of(span: Span, length: Amount, noun: Word) -> Time | None:
    return Time("mean", span, length) if noun.value == "mean" else None


@rule("measure", '"on average|an average of"', "on average")
def _on_average(span: Span) -> Time:
    return Time("mean", span)


@rule("measure", "IN_TOTAL", "in total")
def _in_total(span: Span, _: Word) -> Time:
    return Time("total", span)


@rule("measure", "PEAK_TO_PEAK", "peak to peak")
def _peak_to_peak(span: Span, _: Word) -> Time:
    return Time("swing", span)


# Counts and total times


@rule("limit", '"no|not" RELATION', "no more than")
@rule("limit", '"no|not" MORE_OFTEN', "no more often than")
def _denied(_: Span, relation: Word) -> str | None:
    return DENIED.get(relation.value)


@rule("limit", "RELATION", "at most")
@rule("limit", "MORE_OFTEN", "more often than")
def _limit(_: Span, relation: Word) -> str | None:
    return relation.value if relation.value in DENIED else None


@rule("occasions", 'NUMBER "times"', "3 times")
def _times(_: Span, count: Amount) -> Amount | None:
    return count if count.unit is None and count.value.denominator == 1 else None


@rule("occasions", "HOW_OFTEN", "twice")
def _twice(span: Span, word: Word) -> Amount:
    return Amount(Fraction(word.value), None, span)


@rule("count", "limit? occasions", "more than 3 times")
def _count(span: Span, op: str | None, count: Amount) -> Time | None:
    if count.value == 1 and op in (None, ">="):
        return None  # "at least once" counts nothing
    return Time("count", span, limit=Bound(op or "to", count, span))


@rule("count", "occasions RELATION_AFTER", "3 times or more")
@rule("count", 'NUMBER RELATION_AFTER "times"', "3 or more times")
def _count_or_more(span: Span, count: Amount, relation: Word) -> Time | None:
    return None if count.unit else _count(span, relation.value, count)


@rule("count", '"for"? "the|a" ORDINAL "time"', "for the third time")
def _nth_time(span: Span, nth: Word) -> Time | None:
    return _count(span, None, _twice(span, nth))


alias("measure", "count", "at most twice")


@rule("measure", 'count "every|each"? DURATION', "at most twice an hour")
def _count_in(span: Span, count: Time, length: Amount) -> Time:
    return count._replace(span=span, high=length)


@rule("measure", 'count "every|each" TIME_UNIT', "at most twice every hour")
def _count_each(span: Span, count: Time, unit: Word) -> Time:
    return _count_in(span, count, one(unit.span, unit))


@rule("things", "limit? NUMBER", "no more than 3")
def _things(span: Span, op: str | None, count: Amount) -> Time | None:
    """It stands before a plural, or is a length of time."""
    if count.unit and not (op and is_time_unit(count.unit)):
        return None
    return Time("total" if count.unit else "things", span, limit=Bound(op or "to", count, span))


@rule("things", '"the|a" ORDINAL', "the third")
def _nth(span: Span, nth: Word) -> Time | None:
    return _things(span, None, _twice(span, nth))


@rule("things", "NUMBER RELATION_AFTER", "3 or more")
def _things_or_more(span: Span, count: Amount, relation: Word) -> Time | None:
    return _things(span, relation.value, count) if relation.value in DENIED else None


@rule("measure", '"for a total of|for a cumulative" limit? DURATION', "for a total of over 5 s")
def _for_a_total(span: Span, op: str | None, length: Amount) -> Time:
    return Time("total", span, limit=Bound(op or "to", length, span))


@rule("measure", '"for"? limit NUMBER "of the time"', "for at most 20 % of the time")
@rule(
    "measure",
    '"for"? limit NUMBER "of any|of each|of every" extent WINDOW_NOUN?',
    "up to 9 % of any hour",
)
def _share(
    span: Span, op: str, share: Amount, length: Value | None = None, *_: Word
) -> Time | None:
    return Time("total", span, length, limit=Bound(op, share, span)) if share.unit == "%" else None


@rule("tallied", "statement", "the valve is open")
@rule("tallied", "phrase", "the valve open")
@rule("tallied", "noun", "link loss", 1)
def _tallied(_: Span, state: Clause) -> Clause | None:
    return None if state.modal or state.negation else state


@rule("tallied", 'subject "spends" complement', "the pump spends in standby mode")
@rule("tallied", '"by"? subject? mode', "in standby mode")
def _spent(span: Span, subject: Thing | None, test: Test) -> Clause:
    return Clause(span, subject, test, predicate=test.span)


@rule(
    "statement", "TALLY tallied predicate", "the total time that the lid is open is below 2 s", -4
)
def _tally(span: Span, kind: Word, state: Clause, rest: Clause) -> Clause | None:
    limit = rest.test
    if not isinstance(limit, Bound) or not isinstance(limit.value, Amount):
        return None
    if (is_length(limit) or limit.value.unit == "%") != (kind.value == "total"):
        return None
    time = Time(kind.value, limit.span, limit=limit)
    return state._replace(span=span, auxiliary=rest.auxiliary, time=time)


@rule("action", "SPEND_VERB bound complement", "spends at most 5 s above 90 °C", -4)
def _spends(span: Span, verb: Word, limit: Bound, test: Test) -> Clause | None:
    time = Time("total", limit.span, limit=limit)
    return (
        Clause(span, None, test, "state", verb, predicate=span, time=time)
        if is_length(limit)
        else None
    )


def is_length(test: Test | None) -> bool:
    return kinds.unit_kind(test) in ("time", "steps")


@rule("action", '"average|averages" comparison', "averages at most 5 A", -3)
def _averages(span: Span, test: Test) -> Clause:
    return Clause(span, None, test, predicate=span, time=Time("mean", span))


# Change


def _changes(span: Span, verb: Word, limit: Bound, target: Thing | None = None) -> Clause:
    time = Time("change", limit.span, limit=limit, direction=verb.value)
    return Clause(span, None, limit, "state", verb, target, predicate=span, time=time)


def per_second(amount: Value) -> Amount | None:
    """A rate as the change in one second: 120 K/min is 2 K."""
    if not isinstance(amount, Amount) or amount.unit is None:
        return None
    unit = amount.unit.replace(" per ", "/")
    for power in ("²", "^2", "2"):
        if unit.endswith(f"/s{power}"):
            unit = f"{unit.removesuffix(power)}/s"
    own, _, time = unit.rpartition("/")
    seconds = units.seconds_per(time) if own else None
    return amount._replace(value=amount.value / seconds, unit=own) if seconds else None


@rule("action", 'CHANGE_VERB "by" margin', "rises by more than 2 °C", -2.5)
def _changes_by(span: Span, verb: Word, margin: Bound) -> Clause | None:
    return _changes(span, verb, margin) if isinstance(margin.value, Amount | Noun) else None


@rule("action", 'BE CHANGE_VERB "by" bound', "is changed by more than 2 °C", -2.5)
@rule("action", 'BE TREND_VERB "by" bound', "is lowered by more than 2 °C", -2.5)
def _is_changed_by(span: Span, _: Word, verb: Word, margin: Bound) -> Clause | None:
    return _changes_by(span, verb, margin)


@rule("action", "CHANGE_VERB MORE_OR_LESS amount", "drops more than 2 V", -2.5)
def _changes_more(span: Span, verb: Word, relation: Word, amount: Amount) -> Clause:
    return _changes(
        span, verb, Bound(relation.value, amount, span._replace(start=relation.span.start))
    )


@rule(
    "a_change",
    '"a|an|any" MEASURE_NOUN "in|of" name "of|by" margin',
    "a rise in x of more than 2 K",
)
def _a_change(span: Span, how: Word, noun: Noun, limit: Bound) -> Clause | None:
    moves = how.value in ("above", "below", "either") and isinstance(limit.value, Amount)
    return _changes(span, how, limit)._replace(subject=noun) if moves else None


@rule("a_change", '"a|an|any" name MEASURE_NOUN "of" margin', "a pressure drop of 2 bar")
def _a_change_after(span: Span, noun: Noun, how: Word, limit: Bound) -> Clause | None:
    return _a_change(span, how, noun, limit)


@rule("a_change", '"a|an|any" MEASURE_NOUN "of" margin "in" name', "a drop of 2 bar in x")
def _a_change_in(span: Span, how: Word, limit: Bound, noun: Noun) -> Clause | None:
    return _a_change(span, how, noun, limit)


alias("phrase", "a_change", "a drop of 2 bar in x", -6)


@rule("statement", "a_change happens", "a drop of 2 bar in x occurs", -6)
def _change_happens(span: Span, change: Clause, happens: Clause) -> Clause:
    return change._replace(span=span, auxiliary=happens.auxiliary)


@rule("subject", "a_change", "a drop of 2 bar in x", -4)
def _change_as_subject(span: Span, change: Clause) -> Noun | None:
    return (
        change.subject._replace(span=span, limit=change)
        if isinstance(change.subject, Noun)
        else None
    )


@rule(
    "pace", '"faster than|quicker than|more quickly than|more rapidly than" term', "faster than x"
)
def _faster(span: Span, value: Value) -> Bound:
    return Bound(">", value, span)


@rule("pace", '"no|not" pace', "no faster than 5 V/s")
def _no_faster(span: Span, pace: Bound) -> Bound:
    return pace._replace(op=DENIED[pace.op], span=span)


@rule("pace", "pace EITHER_DIRECTION", "faster than 5 V/s in either direction")
def _either_way(_: Span, pace: Bound, __: Word) -> Bound:
    return pace


@rule("pace", '"at|at a rate|at a rate of|with a slope of" bound', "at more than 5 V/s")
def _at_a_rate(_: Span, limit: Bound) -> Bound | None:
    return limit if limit.op in DENIED and per_second(limit.value) else None


@rule("action", "TREND_VERB thing? pace", "lower the speed faster than 5 rpm/s", -3)
@rule("action", "CHANGE_VERB thing? pace", "changes faster than 50 Nm/s", -3)
def _slews(span: Span, verb: Word, target: Thing | None, pace: Bound) -> Clause | None:
    if not isinstance(pace.value, Amount | Noun) or (target and not kinds.is_quantity(target)):
        return None
    clause = _changes(span, verb, pace, target)
    return clause._replace(time=clause.time and clause.time._replace(frame="pace"))


@rule("action", "BE TREND_VERB pace", "is raised faster than 1 K/s", -3)
@rule("action", "BE CHANGE_VERB pace", "is increased faster than 50 Nm/s", -3)
def _is_slewed(span: Span, _: Word, verb: Word, pace: Bound) -> Clause | None:
    return _slews(span, verb, None, pace)


@rule(
    "statement",
    '"the rate at which" name CHANGE_VERB predicate',
    "the rate at which x rises is below 2 K/s",
    -4,
)
def _rate_at_which(span: Span, noun: Noun, verb: Word, rest: Clause) -> Clause | None:
    clause = isinstance(rest.test, Bound) and _slews(span, verb, None, rest.test)
    return clause._replace(subject=noun, auxiliary=rest.auxiliary) if clause else None


def _frozen(span: Span, verb: Word | None, target: Thing | None) -> Clause:
    time = Time("frozen", span)
    return Clause(span, None, State("", span), "hold", verb, target, predicate=span, time=time)


@rule(
    "statement",
    'KEPT_VALUE "of" thing AUXILIARY BE "held|kept|retained"',
    "the last value of x shall be held",
    -4,
)
def _value_is_held(span: Span, _: Word, target: Thing, auxiliary: Auxiliary, verb: Word) -> Clause:
    return _frozen(span, verb, None)._replace(subject=target, auxiliary=auxiliary)


@rule("action", "RETAIN_VERB KEPT_VALUE", "holds its last value", -3)
@rule(
    "action",
    'BE "held at|frozen at|kept at|locked at|maintained at|latched at" KEPT_VALUE',
    "be held at its last value",
    -3,
)
def _holds_value(span: Span, verb: Word, value: Word) -> Clause | None:
    return None if value.key.startswith("the value") else _frozen(span, verb, None)


@rule("action", 'RETAIN_VERB KEPT_VALUE "of" thing', "holds the last value of x", -3)
def _holds_value_of(span: Span, verb: Word, value: Word, target: Thing) -> Clause | None:
    return None if value.key.startswith("the value") else _frozen(span, verb, target)


@rule(
    "action",
    '"hold|keep|freeze|maintain|retain" thing "at" KEPT_VALUE',
    "hold x at its last value",
    -3,
)
def _holds_at_value(span: Span, target: Thing, _: Word) -> Clause:
    return _frozen(span, None, target)


@rule(
    "operation",
    '"the|any"? OVERSHOOT "of" term "above|over|beyond|past|below|relative to" term',
    "the overshoot of x above y",
    -3,
)
def _overshoot(span: Span, word: Word, value: Value, target: Value) -> Calculation:
    return Calculation("-", (value, target) if word.key == "overshoot" else (target, value), span)


@rule(
    "operation",
    'name OVERSHOOT "above|over|beyond|past|below|relative to" term',
    "the x overshoot above y",
    -3,
)
def _overshoot_after(span: Span, value: Noun, word: Word, target: Value) -> Calculation:
    return _overshoot(span, word, value, target)
