"""Counts, means, change and rhythm. Each becomes a `Time` of one of the kinds in `MEASURES`."""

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
    Clause,
    Near,
    Noun,
    State,
    Thing,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.grammar.terminals import is_time_unit, leading
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse, is_plural, singular

MEASURES = frozenset(
    ("sliding", "mean", "count", "things", "total", "swing", "change", "period", "frozen", "gap")
)
DENIED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


# Windows

alias("extent", "length", "10 min")
alias("extent", '"window|period|interval|time window|time period" "of" length', "period of 10 min")


@rule("extent", "TIME_UNIT", "hour")
def _one(span: Span, unit: Word) -> Amount:
    return Amount(Fraction(1), unit.key, span)


@rule("sliding", 'SLIDING extent WINDOW_NOUN? "of operation"?', "in any 10 min")
@rule("sliding", "ONE_WINDOW length WINDOW_NOUN", "over a 10 s window")
def _sliding(span: Span, _: Word, length: Value, __: Word | None) -> Time:
    return Time("sliding", span, length)


@rule("sliding", 'ONE_WINDOW WINDOW_NOUN "of" length', "over a window of 10 s")
def _window_of(span: Span, _: Word, __: Word, length: Value) -> Time:
    return Time("sliding", span, length)


@rule("sliding", '"in|within" "each|every" extent WINDOW_NOUN?', "in each hour")
@rule("sliding", '"per" extent WINDOW_NOUN? "of operation"?', "per hour")
def _per(span: Span, length: Value, _: Word | None) -> Time | None:
    return Time("sliding", span, length) if isinstance(length, Amount) else None


alias("measure", "sliding", "in any hour")


@rule(
    "measure",
    'AVERAGED "any|a|an|each|every|the last|the past|the previous|the preceding|a rolling|'
    'a sliding|a moving"? extent WINDOW_NOUN?',
    "averaged over 10 s",
)
def _averaged(span: Span, _: Word, length: Value, __: Word | None) -> Time:
    return Time("mean", span, length)


@rule("measure", 'DURATION MEAN_NOUN "of the|of"?', "10 s moving average of")
def _mean_of(span: Span, length: Amount, _: Word) -> Time:
    return Time("mean", span, length)


@rule("measure", '"on average"', "on average")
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


alias("measure", "count", "at most twice")


@rule("measure", 'count "every|each"? DURATION', "at most twice an hour")
def _count_in(span: Span, count: Time, length: Amount) -> Time:
    return count._replace(span=span, high=length)


@rule("measure", 'count "every|each" TIME_UNIT', "at most twice every hour")
def _count_each(span: Span, count: Time, unit: Word) -> Time:
    return _count_in(span, count, _one(unit.span, unit))


@rule("things", "limit NUMBER", "no more than 3")
def _things(span: Span, op: str, count: Amount) -> Time | None:
    """It stands before a plural, or is a length of time."""
    if count.unit and not is_time_unit(count.unit):
        return None
    return Time("total" if count.unit else "things", span, limit=Bound(op, count, span))


@rule("things", "NUMBER RELATION_AFTER", "3 or more")
def _things_or_more(span: Span, count: Amount, relation: Word) -> Time | None:
    return _things(span, relation.value, count) if relation.value in DENIED else None


@rule("measure", '"for a total of|for a cumulative" limit? DURATION', "for a total of over 5 s")
def _for_a_total(span: Span, op: str | None, length: Amount) -> Time:
    return Time("total", span, limit=Bound(op or "to", length, span))


@rule(
    "statement",
    "TOTAL_TIME statement predicate",
    "the total time that the valve is open is below 2 s",
    -4,
)
def _total_time(span: Span, _: Word, state: Clause, rest: Clause) -> Clause | None:
    if state.modal or state.negation or not _is_length(rest.test):
        return None
    assert isinstance(rest.test, Bound)
    time = Time("total", rest.test.span, limit=rest.test)
    return state._replace(span=span, auxiliary=rest.auxiliary, time=time)


def _is_length(test: object) -> bool:
    return isinstance(test, Bound) and kinds.unit_kind(test) in ("time", "steps")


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


@rule("action", "CHANGE_VERB MORE_OR_LESS amount", "drops more than 2 V", -2.5)
def _changes_more(span: Span, verb: Word, relation: Word, amount: Amount) -> Clause:
    return _changes(
        span, verb, Bound(relation.value, amount, span._replace(start=relation.span.start))
    )


@rule(
    "pace", '"faster than|quicker than|more quickly than|more rapidly than" term', "faster than x"
)
def _faster(span: Span, value: Value) -> Bound:
    return Bound(">", value, span)


@rule("pace", '"no|not" pace', "no faster than 5 V/s")
def _no_faster(span: Span, pace: Bound) -> Bound:
    return pace._replace(op=DENIED[pace.op], span=span)


@rule("pace", '"at|at a rate|at a rate of|with a slope of" bound', "at more than 5 V/s")
def _at_a_rate(_: Span, limit: Bound) -> Bound | None:
    return limit if limit.op in DENIED and per_second(limit.value) else None


@rule("action", "CHANGE_VERB thing? pace", "changes faster than 50 Nm/s", -3)
def _slews(span: Span, verb: Word, target: Thing | None, pace: Bound) -> Clause | None:
    if not isinstance(pace.value, Amount | Noun) or (target and not kinds.is_quantity(target)):
        return None
    clause = _changes(span, verb, pace, target)
    return clause._replace(time=clause.time and clause.time._replace(frame="pace"))


def _frozen(span: Span, verb: Word | None, target: Thing | None) -> Clause:
    time = Time("frozen", span)
    return Clause(span, None, State("", span), "hold", verb, target, predicate=span, time=time)


@rule("action", "RETAIN_VERB KEPT_VALUE", "holds its last value", -3)
@rule("action", 'BE "held at|frozen at|kept at" KEPT_VALUE', "be held at its last value", -3)
def _holds_value(span: Span, verb: Word, value: Word) -> Clause | None:
    return None if value.key.startswith("the value") else _frozen(span, verb, None)


@rule("action", 'RETAIN_VERB KEPT_VALUE "of" thing', "holds the last value of x", -3)
def _holds_value_of(span: Span, verb: Word, value: Word, target: Thing) -> Clause | None:
    return None if value.key.startswith("the value") else _frozen(span, verb, target)


@rule("action", '"hold|keep|freeze" thing "at" KEPT_VALUE', "hold x at its last value", -3)
def _holds_at_value(span: Span, target: Thing, _: Word) -> Clause:
    return _frozen(span, None, target)


# Rhythm


@rule("tolerance", '","? PLUS_MINUS NUMBER', "± 10 ms")
@rule("tolerance", '"(" PLUS_MINUS NUMBER ")"', "(± 10 %)")
def _tolerance(_: Span, __: Word, amount: Amount) -> Amount:
    return amount


alias(
    "beat", '"every|once every|with a period of|at a period of|at intervals of" NUMBER', "every 1 s"
)
alias("beat", '"at|at a rate of|at a frequency of|with a frequency of" NUMBER', "at 1 Hz")


@rule("measure", "beat tolerance?", "every 100 ms ± 10 ms")
def _period(span: Span, beat: Amount, tolerance: Amount | None) -> Time | None:
    """It is a period only after some verbs, which the outline checks."""
    if beat.unit is None and tolerance and tolerance.unit != "%":
        beat = beat._replace(unit=tolerance.unit)
    if beat.value <= 0 or units.kind_of(beat.unit) not in ("time", "frequency"):
        return None
    near = tolerance and Near("<=", tolerance, beat, span)
    return Time("period", span, beat, limit=near)


def occurrence(noun: Noun) -> Clause | None:
    """One of "the pump starts", "starts of the pump" or "heartbeats"."""
    if not noun.words or not is_plural(noun.head):
        return None
    last, verb = noun.words[-1], analyse(singular(noun.head).removesuffix("ing")).lemma
    verb = "close" if verb == "clos" else verb
    if is_in(verb, "counted_act"):
        own = noun.words[:-1]
        if noun.tail and noun.tail[0].key == "of" and not own:
            own = noun.tail[1 + is_in(noun.tail[1].key, "article") :]
        elif noun.tail:
            return None
        state = State("start" if verb == "restart" else verb, last.span, "", True)
        if own and leading(own, "preposition") == own:
            return Clause(noun.span, Noun(own, noun.span, "the"), state, "act")
    one = last._replace(text=singular(last.text), key=singular(last.key))
    return Clause(noun.span, noun._replace(words=(*noun.words[:-1], one)))


@rule("series", '"any"? "two|2"? "consecutive|successive"? name', "two starts of the pump")
def _series(_: Span, noun: Noun) -> Clause | None:
    return None if any(token.kind == "number" for token in noun.words) else occurrence(noun)


def _apart(span: Span, event: Clause, auxiliary: Auxiliary | None, limit: object) -> Clause | None:
    if not isinstance(limit, Bound) or not _is_length(limit) or limit.op not in DENIED:
        return None
    denied = bool(auxiliary and auxiliary.negation)
    op = DENIED[limit.op] if denied else limit.op
    if op[0] != ">":
        return None  # a longest gap is a period
    time = Time("gap", limit.span, limit=limit._replace(op=op))
    modal = auxiliary and auxiliary._replace(negation="")
    return event._replace(span=span, auxiliary=modal, time=time)


@rule(
    "statement",
    '"the" "time|interval|gap|delay|pause|time interval" "between" series predicate',
    "the time between two starts is at least 5 s",
    -4,
)
def _least_gap(span: Span, event: Clause, rest: Clause) -> Clause | None:
    return _apart(span, event, rest.auxiliary, rest.test)


@rule(
    "statement",
    '"there" AUXILIARY? BE bound "between" series',
    "there shall be at least 5 s between starts",
    -4,
)
def _there_is_a_gap(
    span: Span, auxiliary: Auxiliary | None, _: Word, limit: Bound, event: Clause
) -> Clause | None:
    return _apart(span, event, auxiliary, limit)


@rule(
    "statement",
    'bound AUXILIARY "elapse|pass" "between" series',
    "at least 5 s shall pass between starts",
    -4,
)
def _passes(span: Span, limit: Bound, auxiliary: Auxiliary, event: Clause) -> Clause | None:
    return _apart(span, event, auxiliary, limit)


@rule("statement", 'series AUXILIARY? BE bound "apart"', "starts shall be at least 5 s apart", -4)
def _are_apart(
    span: Span, event: Clause, auxiliary: Auxiliary | None, _: Word, limit: Bound
) -> Clause | None:
    return _apart(span, event, auxiliary, limit)
