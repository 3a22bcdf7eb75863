"""Periods, and the time between two events."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import alias, rule
from clarifystl_models.reader.grammar.measures import DENIED, is_length, one
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Auxiliary,
    Bound,
    Clause,
    Near,
    Noun,
    Range,
    Same,
    State,
    Test,
    Tests,
    Thing,
    Time,
    Word,
)
from clarifystl_models.reader.grammar.terminals import leading
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.text.morphology import analyse, is_plural, singular


@rule("tolerance", '","? PLUS_MINUS NUMBER', "± 10 ms")
@rule("tolerance", '"(" PLUS_MINUS NUMBER ")"', "(± 10 %)")
def _tolerance(_: Span, __: Word, amount: Amount) -> Amount:
    return amount


@rule("beat", 'BEAT NUMBER "intervals"?', "every 1 s")
@rule("beat", "BEAT TIME_UNIT", "once per second")
def _beat(span: Span, _: Word, length: Amount | Word) -> Amount:
    return length if isinstance(length, Amount) else one(span, length)


@rule("beat", 'HOW_OFTEN "per" TIME_UNIT', "twice per second")
def _twice_per(span: Span, often: Word, unit: Word) -> Amount:
    return Amount(Fraction(1, int(often.value)), unit.key, span)


alias("beat", '"once"? NUMBER', "60 times per minute", 0.1)


@rule("measure", "beat tolerance?", "every 100 ms ± 10 ms")
def _period(span: Span, beat: Amount, tolerance: Amount | None) -> Time | None:
    """It is a period only after some verbs, which the outline checks."""
    time = period(span, Near("<=", tolerance or beat, beat, span))
    return time if tolerance or not time else time._replace(limit=None)


@rule("measure", 'BEAT? "between|from"? NUMBER "to|and|-" NUMBER "intervals"?', "at 1 to 2 Hz")
def _period_between(span: Span, _: Word | None, low: Amount, high: Amount) -> Time | None:
    return period(span, Range(low, high, span))


def period(span: Span, limit: Near | Range) -> Time | None:
    """The limit is in a unit of time or of frequency, and a bare number has that of the other."""
    amounts = kinds.amounts_in(limit)
    unit = next((amount.unit for amount in amounts if amount.unit not in (None, "%")), None)
    if len(amounts) != 2 or amounts[0].unit == "%" or amounts[0].value <= 0:
        return None
    first, second = (_in_hertz(amount._replace(unit=amount.unit or unit)) for amount in amounts)
    if units.kind_of(first.unit) not in ("time", "frequency"):
        return None
    both = (
        Near("<=", second, first, span) if isinstance(limit, Near) else Range(first, second, span)
    )
    return Time("period", span, first, limit=both)


def _in_hertz(amount: Amount) -> Amount:
    what, _, time = (amount.unit or "").replace(" per ", "/").partition("/")
    seconds = is_plural(what) and not units.is_unit(what) and units.seconds_per(time)
    return Amount(amount.value / seconds, "Hz", amount.span) if seconds else amount


def occurrence(noun: Noun, owner: Noun | None = None) -> Clause | None:
    """One of "the pump starts", "starts of the pump" or "heartbeats"."""
    if not noun.words:
        return None
    last, head = noun.words[-1], singular(noun.head)
    verb = (words("nominal") | {"application": "apply"}).get(head) or analyse(head).lemma
    if is_in(verb, "counted_act"):
        own = noun.words[:-1]
        if noun.tail and noun.tail[0].key == "of" and not own:
            own = noun.tail[1 + is_in(noun.tail[1].key, "article") :]
        elif noun.tail:
            return None
        own = own or (owner.words if owner else ())
        state = State("start" if verb == "restart" else verb, last.span, "", True)
        if own and leading(own, "preposition") == own:
            return Clause(noun.span, Noun(own, noun.span, "the"), state, "act")
    each = last._replace(text=singular(last.text), key=singular(last.key))
    return Clause(noun.span, noun._replace(words=(*noun.words[:-1], each)))


@rule("series", '"any"? "two|2"? "consecutive|successive"? name', "two starts of the pump")
def _series(_: Span, noun: Noun) -> Noun | None:
    counts = any(
        token.kind == "number" or token.key in ("and", "consecutive", "successive")
        for token in (*noun.words, *noun.tail)
    )
    return noun if is_plural(noun.head) and not counts else None


@rule("event", "phrase", "the gate opening", 0.3)
@rule("event", "statement", "the gate opens", 0.5)
@rule("event", "noun", "a fault", 0.2)
@rule("event", "participle", "pressing the switch", 0.2)
def _event_named(_: Span, clause: Clause) -> Clause:
    return clause


@rule("event", '"the"? GERUND "of" thing', "the opening of the gate", -0.5)
def _nominal(span: Span, verb: Word, target: Thing) -> Clause:
    return Clause(span, target, State(verb.key, verb.span, "", True), "act", predicate=span)


@rule("ends_of_time", '"between|from" event "and|to|until" event', "from a fault to the trip")
def _from_to(_: Span, start: Clause, end: Clause) -> Clause | None:
    refused = start.modal or end.modal or getattr(end.subject, "head", "") == "next"
    return None if refused else end._replace(cause=start._replace(event=True))


@rule("ends_of_time", '"from one|from each" name "to the next"', "from one start to the next")
@rule("ends_of_time", '"between" series', "between two heartbeats")
def _between(_: Span, events: Noun) -> Clause | None:
    return occurrence(events)


@rule(
    "ends_of_time",
    '"between|from" "the end of" "one|a|each"? name "and|to" "the" "start|beginning" "of the next"',
    "between the end of one pulse and the start of the next",
)
def _rest(span: Span, event: Noun) -> Clause:
    """It is the time for which there is none."""
    return Clause(span, event, denied=True, time=Time("gap", span, frame="lasts"))


@rule(
    "statement",
    "duration_name ends_of_time predicate",
    "the delay from a fault to the trip is below 2 s",
    -3,
)
@rule(
    "phrase",
    'duration_name ends_of_time ":"? remainder',
    "delay from a fault to the trip: below 2 s",
    -2,
)
def _time_is(span: Span, name: Noun, end: Clause, rest: Clause) -> Clause | None:
    if (
        not is_in(name.head, "duration_noun")
        or name.tail
        or name.words[0].key in ("mean", "average")
    ):
        return None
    return spaced(span, end, rest.auxiliary, as_limit(name, rest.test))


alias("spacing", "comparison", "at least 5 s")


@rule("spacing", "A_GAP complement", "a gap of at least 5 s")
def _a_gap_of(_: Span, gap: Word, limit: Test) -> Test:
    least = "minimum" in gap.key or ("lock" in gap.key and getattr(limit, "op", "") == "to")
    return limit._replace(op=">=") if least and isinstance(limit, Bound) else limit


@rule(
    "statement",
    '"there" AUXILIARY? BE spacing ends_of_time',
    "there is at least 5 s between starts",
    -4,
)
@rule(
    "statement",
    '"it" AUXILIARY? TAKE_VERB spacing ends_of_time',
    "it takes at most 5 s from a fault to the trip",
    -4,
)
def _there_is_a_gap(
    span: Span, auxiliary: Auxiliary | None, _: Word, limit: Test, end: Clause
) -> Clause | None:
    return spaced(span, end, auxiliary, limit)


@rule(
    "statement",
    'spacing AUXILIARY "elapse|pass|be observed|be kept|be left" ends_of_time',
    "at least 5 s shall pass between starts",
    -4,
)
def _passes(span: Span, limit: Test, auxiliary: Auxiliary, end: Clause) -> Clause | None:
    return spaced(span, end, auxiliary, limit)


@rule(
    "statement",
    'name AUXILIARY "enforce|ensure|maintain|keep|observe|insert|guarantee" spacing ends_of_time',
    "the pump shall keep a gap of at least 5 s between doses",
    -4,
)
def _enforces(span: Span, _: Noun, auxiliary: Auxiliary, limit: Test, end: Clause) -> Clause | None:
    return spaced(span, end, auxiliary, limit)


@rule("statement", 'spacing AUXILIARY "separate" series', "at least 5 s shall separate starts", -4)
def _separates(span: Span, limit: Bound, auxiliary: Auxiliary, events: Noun) -> Clause | None:
    return spaced(span, occurrence(events), auxiliary, limit)


@rule(
    "statement",
    'series AUXILIARY? "be|are|occur|begin|start|come|happen" "spaced"? comparison "apart"',
    "starts shall be at least 5 s apart",
    -4,
)
@rule(
    "statement",
    'series AUXILIARY? "be|are" "separated by|spaced by" comparison',
    "starts shall be separated by at least 5 s",
    -4,
)
def _are_apart(span: Span, events: Noun, auxiliary: Auxiliary | None, limit: Test) -> Clause | None:
    return spaced(span, occurrence(events), auxiliary, limit)


@rule(
    "statement",
    'name AUXILIARY "wait|pause|rest|leave|allow" "for"? bound "between" series',
    "the pump shall wait at least 5 s between starts",
    -4,
)
def _waits(
    span: Span, owner: Noun, auxiliary: Auxiliary, limit: Bound, events: Noun
) -> Clause | None:
    return spaced(span, occurrence(events, owner), auxiliary, limit)


@rule("action", '"have|has|observe" name "of" complement', "have a minimum on-time of 5 s", -3)
def _has_time(span: Span, noun: Noun, test: Test) -> Clause | None:
    found = find_phrases([token.key for token in noun.words], "measure_noun")
    timed = any(kind in ("on", "off", "run", "period") for _, _, kind in found)
    return (
        Clause(span, None, test, object=noun, predicate=span) if timed and not noun.tail else None
    )


@rule("action", "LAST_VERB comparison", "lasts at least 2 s", -0.3)
def _lasts(span: Span, verb: Word, limit: Test) -> Clause | None:
    if (
        not isinstance(limit, Bound)
        or limit.op not in (">", ">=")
        or not is_length(limit)
        or verb.key != "last"
    ):
        return None
    time = Time("for" if limit.op == ">=" else "for_over", limit.span, limit.value)
    return Clause(span, None, Same(span), "hold", verb, predicate=span, time=time)


def as_limit(name: Noun, test: Test | None) -> Test | None:
    """In "the minimum gap is 5 s", the name gives the relation."""
    op = words("extreme").get(name.words[0].key) if name.words else None
    return test._replace(op=op) if op and isinstance(test, Bound) and test.op == "to" else test


def spaced(
    span: Span, end: Clause | None, auxiliary: Auxiliary | None, limit: Test | None
) -> Clause | None:
    """The time from the clause's cause to it, or else from each of its occurrences to the next."""
    if isinstance(limit, Tests) and limit.op == "and":
        sides = {getattr(test, "op", "?")[0]: test for test in limit.items}
        low, high = sides.get(">"), sides.get("<")
        if isinstance(low, Bound) and isinstance(high, Bound):
            limit = Range(low.value, high.value, limit.span)
    if end is None or limit is None:
        return None
    denied = bool(auxiliary and auxiliary.negation)
    time = None
    if (
        isinstance(limit, Bound)
        and limit.op in DENIED
        and is_length(limit)
        and isinstance(limit.value, Amount)
    ):
        op = DENIED[limit.op] if denied else limit.op
        after_cause = {"<=": "within", "<": "under"}.get(op, "not_before")
        kind = after_cause if end.cause else "every" if op[0] == "<" else "gap"
        time = Time(kind, limit.span, limit.value, limit=limit._replace(op=op))
        if end.time:
            time = time._replace(frame=end.time.frame) if kind == "gap" else None
    elif isinstance(limit, Near | Range) and not (denied or end.time):
        time = period(limit.span, limit)
        if time and end.cause:
            time = _two_sided(time) if is_length(limit) else None
    modal = auxiliary and auxiliary._replace(negation="")
    return time and end._replace(span=span, auxiliary=modal, time=time)


def _two_sided(time: Time) -> Time | None:
    low, high = (Amount(end, "s", time.span) for end in ends_of(time) or (Fraction(0),) * 2)
    return Time("two_sided", time.span, high, low) if high.value else None


def ends_of(time: Time) -> tuple[Fraction, Fraction] | None:
    """The shortest and the longest period, in seconds. Each may be given as a frequency."""
    assert time.limit is not None
    first, second = kinds.amounts_in(time.limit)
    kind, other = units.kind_of(first.unit), units.kind_of(second.unit)

    def size(amount: Amount) -> Fraction:
        hertz = units.kind_of(amount.unit) == "frequency"
        return units.convert(amount.value, amount.unit or "", "Hz" if hertz else "s")

    near, middle = isinstance(time.limit, Near), size(first)
    if near and kind == "frequency" and other == "time":
        middle, kind = 1 / middle, "time"
    if other != kind and not (near and second.unit == "%"):
        return None
    off = middle * second.value / 100 if second.unit == "%" else size(second)
    low, high = (middle - off, middle + off) if near else (middle, off)
    if not 0 < low <= high:
        return None
    return (low, high) if kind == "time" else (_rounded(1 / high), _rounded(1 / low))


def _rounded(seconds: Fraction) -> Fraction:
    return Fraction(f"{float(seconds):.6g}")
