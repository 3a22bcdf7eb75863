"""Verbs with what follows them. The last rules take any verb, and make a named signal of it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, cast

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, alias, rule
from clarifystl_models.reader.grammar.comparisons import MIRRORED, by_margin
from clarifystl_models.reader.grammar.states import in_mode
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Aspect,
    Bound,
    Clause,
    Grade,
    Group,
    Mode,
    Move,
    Near,
    Noun,
    Opposite,
    Range,
    Same,
    State,
    Test,
    Tests,
    Thing,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

Tail = tuple[Token, ...]


def said(span: Span, verb: Word, test: Test, aspect: str, target: Thing | None = None) -> Clause:
    return Clause(span, None, test, cast(Aspect, aspect), verb, target, predicate=span)


def _fits(topic: Thing | None, test: Test) -> tuple[str, ...]:
    """A number is compared with a quantity more often than with a thing."""
    if not isinstance(topic, Noun) or not topic.words:
        return ()
    if isinstance(test, Mode):
        return (f"fit:value:{kinds.is_quantity(topic) or is_in(topic.head, 'enum_noun')}",)
    return ("fit:thing",) if kinds.is_numeric(test) and not kinds.is_quantity(topic) else ()


# Linking verbs


@rule("action", "LINK_VERB complement", "stays below 5 V")
def _linked(span: Span, verb: Word, test: Test) -> Noted | None:
    bare = isinstance(test, Bound) and test.op == "to" and test.span.start <= verb.span.end + 1
    if (bare and verb.value == "move") or (
        verb.value in ("rise", "fall") and (bare or not kinds.is_numeric(test))
    ):
        return None
    if isinstance(test, Range) and verb.value in ("move", "edge") and _opens_with_from(verb, test):
        return None  # "changes from 0 to 1"
    if verb.value == "fall" and isinstance(test, Bound) and test.op == ">":
        return None  # "sinks past 5"
    if isinstance(test, Mode) and test.noun.determiner and _is_phrasal(verb, test.preposition):
        return None  # "switch on the lamp"
    features: tuple[str, ...] = ()
    if not is_in(verb.key, "copula") and not kinds.is_numeric(test):
        is_state = isinstance(test, State) and is_in(test.word, "plain_state", "on_off", "state")
        features = () if is_state or isinstance(test, Same) else ("link:loose",)
    aspect = verb.value
    if verb.key in ("get", "go") and isinstance(test, State):
        aspect = "edge" if is_in(test.word, "logic_level") else "move"
    if verb.key == "go" and isinstance(test, Grade) and test.word in ("high", "low"):
        test, aspect = State("high" if test.direction == "above" else "low", test.span), "edge"
    if isinstance(test, State) and is_in(f"{verb.key} {test.word}", "state"):
        aspect = "act"  # "turns on"
    return Noted(said(span, verb, test, aspect), features)


@rule("action", 'LINK_VERB "past|beyond|through" term', "sinks past 5 V", -0.5)
def _falls_past(span: Span, verb: Word, value: Value) -> Clause | None:
    return said(span, verb, Bound("<", value, span), "fall") if verb.value == "fall" else None


@rule("action", "RUNS grade", "is running low", -1)
@rule("action", "RUNS bound", "is running below 5 L", -0.5)
def _runs_so(span: Span, _: Word, test: Test) -> Clause | None:
    stock = kinds.unit_kind(test) in ("volume", "mass", "ratio") or isinstance(test, Grade)
    return Clause(span, None, test, predicate=span) if stock else None


def _is_phrasal(verb: Word, particle: str) -> bool:
    return bool(particle) and verb.key != "be" and is_in(f"{verb.key} {particle}", "state")


def _opens_with_from(verb: Word, test: Range) -> bool:
    return test.low.span.start - verb.span.end == len(" from ")


@rule("action", "LINK_VERB comparison tail", "is below 5 bar in the tank", 0.8)
@rule("action", "LINK_VERB value tail", "is 5 bar at the outlet", 1.2)
def _linked_in_place(span: Span, verb: Word, test: Test, place: Tail) -> Clause | None:
    return (
        said(span, verb, test, verb.value)._replace(place=place) if kinds.amounts_in(test) else None
    )


alias("target", '"to|into|at" complement', "to 5 V")
alias("target", "comparison", "below 5 V")


@rule("target", '"from" complement "to|into|over to|back to" complement', "from IDLE to RUN", -1)
def _from_to(span: Span, source: Test, target: Test) -> Move:
    return Move(source, target, span)


@rule("target", '"out of" complement "and"? "to|into" complement', "out of IDLE and into RUN", -1)
def _out_of(span: Span, source: Test, target: Test) -> Move:
    return Move(source, target, span)


@rule("target", '"to|into" complement "from" complement', "to RUN from IDLE", -0.5)
def _to_from(span: Span, target: Test, source: Test) -> Move:
    return Move(source, target, span)


@rule("action", 'TAKE_VERB bound "to" action', "take at most 2 s to stop", -1)
def _takes(span: Span, _: Word, limit: Bound, inner: Clause) -> Clause | None:
    time = as_deadline(limit)
    return time and inner._replace(span=span, predicate=span, time=time)


@rule("action", "TAKE_VERB bound", "take less than 2 s", -0.3)
@rule("action", "LAST_VERB bound", "last less than 2 s", -0.3)
def _takes_in_all(span: Span, verb: Word, limit: Bound) -> Clause | None:
    time = as_deadline(limit)
    if time is None or time.kind == "longer":
        return None
    return said(span, verb, Same(span), "hold")._replace(time=time._replace(kind="for_at_most"))


def as_deadline(limit: Test) -> Time | None:
    """A time that is compared, as in "less than 2 s", as a time to act within."""
    if not isinstance(limit, Bound) or kinds.unit_kind(limit) not in ("time", "steps"):
        return None
    kind = {"<=": "within", "<": "under", ">": "longer", ">=": "longer"}.get(limit.op)
    return Time(kind, limit.span, limit.value) if kind else None


@rule(
    "action", 'LINK_VERB "state|states|mode|modes|its state|back"? target', "changes to park", 0.1
)
def _goes_to(span: Span, verb: Word, test: Test) -> Clause | None:
    if verb.key == "be" or (isinstance(test, State) and analyse(test.word).known and test.tail):
        return None
    aspect = "edge" if isinstance(test, Move) else verb.value
    return said(span, verb, as_target(test), aspect)


def as_target(test: Test) -> Test:
    if isinstance(test, Mode) and not test.preposition:
        return test._replace(preposition="to")
    if isinstance(test, State) and not test.tail and not test.manner:
        if test.verbal and not test.written[:1].isupper():
            return test
        word = test.written.lower() if test.verbal else test.word.strip('"')
        plain = is_in(test.word, "plain_state", "on_off", "logic_level") and not test.verbal
        token = Token("word", test.written, word, test.span)
        return test if plain else Mode("to", Noun((token,), test.span), test.span)
    if isinstance(test, Tests):
        return test._replace(items=tuple(map(as_target, test.items)))
    if isinstance(test, Move):
        ends = [as_target(end) for end in (test.source, test.target)]
        source, target = map(_as_mode, ends) if any(isinstance(end, Mode) for end in ends) else ends
        return test._replace(source=source, target=target)
    return test


def _as_mode(test: Test) -> Test:
    """Both ends of "from IDLE to RUN" are values of one enum, although "idle" is a state too."""
    if isinstance(test, State) and not test.tail and test.written:
        token = Token("word", test.written, test.written.lower(), test.span)
        return Mode("into", Noun((token,), test.span), test.span)
    return test._replace(preposition="into") if isinstance(test, Mode) else test


@rule("action", "ENTER_VERB thing", "enters standby mode", -0.2)
@rule("action", "LEAVE_VERB thing", "leaves standby mode", -0.2)
def _enters(span: Span, verb: Word, where: Thing) -> Clause | None:
    last = where.items[-1] if isinstance(where, Group) else where
    if not isinstance(last, Noun) or not (kinds.is_mode(last) or not last.determiner):
        return None
    if any(token.key == "from" for token in last.tail):
        return None
    test = in_mode(where.span, verb._replace(key="in"), where)
    return test and _crossing(span, verb, test)


@rule("action", 'ENTER_VERB complement "from" complement', "enters RUN from IDLE", -1)
def _enters_from(span: Span, verb: Word, target: Test, source: Test) -> Clause | None:
    named = all(isinstance(end, Mode | State) for end in (source, target))
    return _goes_to(span, verb, Move(source, target, span)) if named else None


@rule("action", "ENTER_VERB named_range", "enters the range 2 to 5 V", -0.5)
@rule("action", "LEAVE_VERB named_range", "leaves the range 2 to 5 V", -0.5)
@rule("action", "LEAVE_VERB value", "deviates from 5", 0.6)
def _crossing(span: Span, verb: Word, test: Test) -> Clause | None:
    if isinstance(test, Mode) and not test.preposition and verb.key != "deviate from":
        return None
    return said(span, verb, Opposite(test, span) if is_in(verb.key, "leave_verb") else test, "edge")


@rule("action", "LAST_VERB", "persists", -0.1)
def _lasts(span: Span, verb: Word) -> Clause:
    return said(span, verb, Same(span), "hold")


@rule("action", '"do so|does so|do this|do that"', "do so", -1)
def _does_so(span: Span) -> Clause:
    return Clause(span, None, Same(span._replace(start=span.start + 1)), "move", predicate=span)


@rule("action", "OCCUR_VERB tail?", "occurs", -0.3)
def _occurs(span: Span, verb: Word, tail: Tail | None) -> Clause:
    return said(span, verb, State("", span, tail=tail or ()), "act")


# Verbs that compare


@rule("action", "COMPARE_VERB term tail?", "exceeds 5 V", -0.3)
def _compares(span: Span, verb: Word, value: Value, place: Tail | None) -> Noted | None:
    if isinstance(value, Noun) and (
        place or (verb.key in ("pass", "cross") and not kinds.is_quantity(value))
    ):
        return None
    reaches = verb.value == ">=" and " " not in verb.key
    test = Bound("reach" if reaches else verb.value, value, span)
    thing = isinstance(value, Noun) and not kinds.is_quantity(value)
    features = (f"compare:thing:{verb.value}",) * thing + ("compare:place",) * bool(place)
    clause = said(span, verb, test, "move" if reaches else "state")
    return Noted(clause._replace(place=place or ()), features)


@rule("action", "COMPARE_VERB comparison", "reaches at least 5 V", -0.3)
def _reaches(span: Span, verb: Word, test: Test) -> Clause | None:
    if verb.value == ">" and isinstance(test, Near) and test.centre is None:
        return said(span, verb, test._replace(op=">"), "state")  # "exceeds ±5 V"
    return said(span, verb, test, "move") if verb.value in (">=", "==") else None


@rule("action", 'COMPARE_VERB term "by" margin', "exceeds the limit by 5 K or more", -1)
def _exceeds_by(span: Span, verb: Word, base: Value, margin: Bound) -> Clause | None:
    test = by_margin(span, verb, base, margin)
    return test and said(span, verb, test, "state")


@rule("action", 'BE COMPARE_VERB "by" name', "is exceeded by the return pressure", -1)
def _exceeded_by(span: Span, be: Word, verb: Word, other: Noun) -> Clause:
    return said(span, be._replace(key="be"), Bound(MIRRORED[verb.value], other, span), "state")


@rule("action", 'COMPARE_VERB term ","? PLUS_MINUS number', "equal x, give or take 3", -1)
def _equals_within(span: Span, verb: Word, centre: Value, _: Word, amount: Value) -> Clause | None:
    return (
        said(span, verb, Near("<=", amount, centre, span), "state") if verb.value == "==" else None
    )


@rule("action", '"agree|match" ACCURACY "±"? number', "agree to within 2 mm", -1)
def _agree(span: Span, _: Word, amount: Value) -> Clause:
    return Clause(span, None, Near("<=", amount, None, span, mutual=True), predicate=span)


@rule("action", 'DIFFER_VERB "from|with" term "by" margin', "differs from y by more than 2", -1.5)
def _differs_from(span: Span, verb: Word, other: Value | None, margin: Bound) -> Clause:
    op = ">=" if margin.op == "to" else margin.op
    return said(
        span,
        verb._replace(key="differ"),
        Near(op, margin.value, other, span, other is None),
        "state",
    )


@rule("action", 'DIFFER_VERB "by"? margin "from" term', "differs by more than 2 from y", -1.5)
def _differs_by(span: Span, verb: Word, margin: Bound, other: Value) -> Clause:
    return _differs_from(span, verb, other, margin)


@rule("action", 'DIFFER_VERB "by" margin', "differ by more than 2 rpm", -0.5)
def _differ(span: Span, verb: Word, margin: Bound) -> Clause:
    return _differs_from(span, verb, None, margin)


@rule("action", 'DIFFER_VERB VAGUE_MANNER "from" term', "differs significantly from y", -1.5)
def _differs_vaguely(span: Span, verb: Word, _: Word, other: Value) -> Clause:
    return said(span, verb, Grade("margin", "either", span, other), "state")


@rule("action", 'DIFFER_VERB "from" term VAGUE_MANNER', "differs from y significantly", -1.5)
def _differs_vaguely_after(span: Span, verb: Word, other: Value, manner: Word) -> Clause:
    return _differs_vaguely(span, verb, manner, other)


@rule("action", 'TRACK_VERB term ACCURACY "±"? number', "tracks the setpoint within 2 °C", -1.5)
def _tracks(span: Span, verb: Word, other: Value, _: Word, amount: Value) -> Clause:
    return said(span, verb, Near("<=", amount, other, span), "hold")


@rule("action", 'LINK_VERB TRACKED ACCURACY "±"? number', "be tracked within 2 °C", -1.5)
@rule("action", 'LINK_VERB TRACKED ACCURACY "±"? number "of" term', "be accurate to 2 % of x", -1.5)
def _tracked(
    span: Span, verb: Word, how: Word, _: Word, amount: Value, centre: Value | None = None
) -> Clause:
    """With no other side, that is what the subject is the setpoint or the reading of."""
    return said(span, verb._replace(key=how.value), Near("<=", amount, centre, span), "hold")


@rule("action", "VAGUE_MANNER TRACK_VERB term", "closely matches y", -1.5)
@rule("action", "ROUGHLY TRACK_VERB term", "roughly matches y", -1.5)
def _tracks_vaguely(span: Span, _: Word, verb: Word, other: Value) -> Clause:
    return said(span, verb, Grade("near", "either", span, other), "hold")


@rule("action", "TRACK_VERB term VAGUE_MANNER", "follows y closely", -1.5)
def _tracks_vaguely_after(span: Span, verb: Word, other: Value, manner: Word) -> Clause:
    return _tracks_vaguely(span, manner, verb, other)


@rule("action", 'TRACK_VERB term "with an error of" bound', "tracks y with an error of below 2", -2)
def _tracks_with_error(span: Span, verb: Word, other: Value, limit: Bound) -> Clause:
    return said(span, verb, Near(limit.op, limit.value, other, span), "hold")


@rule(
    "action",
    '"match|agree|are equal|be equal|are identical|be identical|are the same|be the same"',
    "are equal",
    -0.5,
)
def _are_equal(span: Span) -> Clause:
    same = Near("==", Amount(Fraction(0), None, span), None, span, mutual=True)
    return Clause(span, None, same, predicate=span)


@rule("action", "APPROACH_VERB term", "approaches the limit", 0.2)
def _approaches(span: Span, verb: Word, centre: Value) -> Clause | None:
    return (
        said(span, verb, Grade("near", "either", span, centre), "move")
        if kinds.is_quantity(centre)
        else None
    )


@rule("action", "MEASURED_VERB comparison", "travels faster than 2 m/s", 0.1)
@rule("action", 'MEASURED_VERB "at|with" comparison', "runs at no more than 900 rpm", 0.1)
@rule("action", 'MEASURED_VERB "at|with"? value', "draws 2 A", 0.3)
@rule(
    "action",
    'MEASURED_VERB "at" "a|an" "speed|altitude|height" "of"? comparison',
    "runs at a speed above 2 m/s",
    -0.5,
)
def _measured(span: Span, verb: Word, test: Test) -> Clause | None:
    """The unit says what is measured."""
    kind = kinds.unit_kind(test)
    fits = not is_in(verb.key, "motion") or kind in (
        "speed",
        "rotation",
        "length",
        "frequency",
        "angle/time",
    )
    return said(span, verb, test, "state") if kind and fits else None


@rule("action", 'BE MEASURED_VERB "at"? comparison', "be flown higher than 120 m", 0.1)
def _is_measured(span: Span, _: Word, verb: Word, test: Test) -> Clause | None:
    return _measured(span, verb, test) if is_in(verb.key, "motion") else None


@rule("action", 'BE "tilted|inclined|deflected|rotated" "by"? bound', "is tilted by more than 6°")
def _is_turned(span: Span, be: Word, limit: Bound) -> Clause | None:
    return _measured(span, be._replace(key="tilt"), limit)


@rule("action", "MEASURED_VERB comparison tail", "draws at most 2 A at the inlet", 1.5)
def _measured_there(span: Span, verb: Word, test: Test, place: Tail) -> Clause | None:
    clause = _measured(span, verb, test)
    return clause and clause._replace(place=place)


@rule("action", "VERB bound", "run above 60 °C", 1)
@rule("action", "BE adjective bound", "be off above 60 °C", 0.8)
def _at_values(span: Span, verb: Word, *rest: Any) -> Clause | None:
    """A bare comparison is a condition on what its unit measures."""
    *state, limit = rest
    if is_in(verb.key, "send_verb") and kinds.unit_kind(limit) == "frequency":
        return None  # that is how often
    if not is_in(kinds.unit_kind(limit), "ambient") or (
        state and not (state[0].verbal or is_in(state[0].word, "plain_state"))
    ):
        return None
    clause = (
        said(span, verb._replace(key="be"), state[0], "state")
        if state
        else said(span, verb, _act(verb, None, None, None), "act")
    )
    return clause._replace(cause=Clause(limit.span, None, limit, predicate=limit.span))


# Verbs that put something in a state


@rule("action", "KEEP_VERB thing complement", "keep the level above 40 %", -0.1)
@rule("action", "HAVE_VERB thing comparison", "have a mass below 5 kg", -0.1)
@rule("action", 'HAVE_VERB thing "of|at" comparison', "have a mass of at most 5 kg", -0.3)
@rule("action", 'HAVE_VERB thing "that is|which is" comparison', "has a mass that is below 5", -2.5)
def _keeps(span: Span, verb: Word, target: Thing, test: Test) -> Noted | None:
    named = isinstance(test, Mode) and not test.preposition and kinds.is_mode(test.noun)
    if verb.key == "leave" and (named or is_in(getattr(target, "head", ""), "range_noun")):
        return None  # it is gone out of, and not kept so
    loose = isinstance(test, Mode) and not kinds.is_mode(test.noun)
    if isinstance(test, State):
        loose = not test.verbal and not is_in(test.word, "plain_state", "on_off", "signal_state")
    aspect = "hold" if is_in(verb.key, "keep_verb") else "state"
    return Noted(
        said(span, verb, test, aspect, target), (*_fits(target, test), *("keep:loose",) * loose)
    )


@rule("action", 'HAVE_VERB name "of" bound tail', "apply a force of more than 5 N to it", 0.5)
def _has_there(span: Span, verb: Word, what: Noun, test: Test, place: Tail) -> Clause | None:
    measured = kinds.is_measure(what) and kinds.amounts_in(test)
    return said(span, verb, test, "state", what)._replace(place=place) if measured else None


@rule(
    "action",
    'HAVE_VERB "a value|the value|values" "of|that is"? complement',
    "have a value of 0",
    -2,
)
def _has_value(span: Span, verb: Word, test: Test) -> Clause | None:
    given = kinds.is_numeric(test) or (isinstance(test, State) and is_in(test.word, "truth"))
    return (
        said(span, verb._replace(key="be"), test, "state")
        if given and verb.key != "leave"
        else None
    )


@rule("action", '"have|has" thing adjective', "have the lamp on", 0.2)
def _has_so(span: Span, target: Thing, state: State) -> Clause | None:
    known = state.verbal or is_in(state.word, "plain_state")
    return Clause(span, None, state, "hold", None, target, predicate=span) if known else None


@rule("action", 'HAVE_VERB "a|an" EXTREME name "of" amount', "have a minimum height of 5 mm", -1)
def _has_extreme(span: Span, verb: Word, side: Word, what: Noun, amount: Amount) -> Clause:
    return said(span, verb, Bound(side.value, amount, span), "state", what)


@rule(
    "action",
    'BE "exposed to|subjected to" name "of"? comparison',
    "be exposed to a field above 2 mT",
    -1,
)
def _exposed_to(span: Span, be: Word, what: Noun, test: Test) -> Clause | None:
    return (
        said(span, be._replace(key="be"), test, "state", what) if kinds.amounts_in(test) else None
    )


@rule("action", "HAVE_VERB amount", "have a pressure of 5 bar", -0.3)
def _has_amount(span: Span, verb: Word, amount: Amount) -> Clause | None:
    test = Bound("to", amount._replace(measure=None), span)
    return amount.measure and said(span, verb, test, "state", amount.measure)


@rule("action", "PUT_VERB thing target", "set the torque to 5 Nm", 0.1)
def _puts(span: Span, verb: Word, target: Thing, test: Test) -> Noted:
    test = as_target(test)
    features = _fits(target, test) + ("put:infinitive",) * _is_infinitive(test)
    return Noted(said(span, verb, test, verb.value, target), features)


@rule("action", 'PUT_VERB "to" value ","? thing', "set to zero all of the counters", -0.5)
def _puts_first(span: Span, verb: Word, test: Test, target: Thing) -> Clause | None:
    return said(span, verb, test, verb.value, target) if kinds.amounts_in(test) else None


@rule("action", "PUT_VERB thing target tail", "set the flag to true in the header", 1.2)
def _puts_there(span: Span, verb: Word, target: Thing, test: Test, place: Tail) -> Clause | None:
    truth = isinstance(test, State) and is_in(test.word, "truth") and not test.tail
    if verb.key != "set" or not isinstance(target, Noun) or not (truth or kinds.amounts_in(test)):
        return None
    return said(span, verb, test, verb.value, target._replace(tail=target.tail + place))


@rule("action", "LINK_VERB PUT_VERB target", "be reduced to 5 Nm", -0.2)
@rule("action", "LINK_VERB KEEP_VERB complement", "be kept above 5 V", -0.5)
def _is_put(span: Span, link: Word, verb: Word, test: Test) -> Noted | None:
    if not is_in(link.key, "copula") or "participle" not in analyse(verb.token.key).forms:
        return None
    aspect = verb.value or "hold"
    test = as_target(test) if verb.value else test
    return Noted(said(span, verb, test, aspect), ("put:infinitive",) * _is_infinitive(test))


@rule("action", "LINK_VERB PUT_VERB target tail", "be set to 0 for the system", 0.8)
def _is_put_there(span: Span, link: Word, verb: Word, test: Test, place: Tail) -> Clause | None:
    put = _is_put(span, link, verb, test) if kinds.amounts_in(test) else None
    return put and cast(Clause, put.value)._replace(place=place)


def _is_infinitive(test: Test) -> bool:
    first = test.noun.words[0].key if isinstance(test, Mode) else getattr(test, "word", "")
    long = (
        bool(test.tail)
        if isinstance(test, State)
        else isinstance(test, Mode) and len(test.noun.words) > 1
    )
    return long and analyse(first).known and "base" in analyse(first).forms


@rule("ceiling", '"to|at" term', "to 5 A")
def _ceiling(span: Span, value: Value) -> Noted:
    thing = isinstance(value, Noun) and not kinds.is_quantity(value)
    return Noted(Bound("<=", value, span), ("ceiling:thing",) * thing)


alias("ceiling", '"to|at"? comparison', "to no more than 5 A")


@rule("action", "LIMIT_VERB thing ceiling tail?", "limit the current to 5 A", -0.8)
def _limits(span: Span, verb: Word, target: Thing | None, test: Test, place: Tail | None) -> Noted:
    clause = said(span, verb, test, "hold", target)._replace(place=place or ())
    return Noted(clause, ("compare:place",) * bool(place))


@rule("action", "LINK_VERB LIMIT_VERB ceiling tail?", "be limited to 5 A", -0.8)
def _is_limited(span: Span, _: Word, verb: Word, test: Test, place: Tail | None) -> Noted:
    return _limits(span, verb, None, test, place)


@rule("action", 'JUDGE_VERB thing "as|to be"? adjective', "mark the sensor as failed", 0.3)
def _judges(span: Span, verb: Word, target: Thing, state: State) -> Clause | None:
    known = state.verbal or is_in(state.word, "plain_state", "verdict", "logic_level")
    return said(span, verb, state, "act", target) if known else None


@rule("action", "BE? LEVEL_VERB thing? LEVEL", "pull the line low", -1)
def _drives(
    span: Span, be: Word | None, verb: Word, line: Thing | None, level: Word
) -> Clause | None:
    return (
        said(span, verb, State(level.key, level.span), "act", line)
        if bool(be) != bool(line)
        else None
    )


@rule("action", 'BE JUDGE_VERB "as|to be"? adjective', "be considered false", 0.2)
def _is_judged(span: Span, be: Word, verb: Word, state: State) -> Clause | None:
    judged = verb.token.key in ("considered", "deemed", "treated", "regarded")
    return said(span, be._replace(key="be"), state, "state") if judged else None


# Verbs that change a quantity by some amount


@rule("action", "TREND_VERB VAGUE_MANNER?", "rises sharply")
@rule("action", "LINK_VERB TREND_VERB VAGUE_MANNER?", "be reduced")
def _trend(span: Span, *parts: Word | None) -> Clause | None:
    *verbs, manner = parts
    link, verb = cast(Word, verbs[0]), cast(Word, verbs[-1])
    if link is not verb and not (
        is_in(link.key, "copula") and verb.token.key.endswith(("ed", "ing"))
    ):
        return None
    plain = State(verb.key, span, verb.token.text, verbal=True)
    test = Grade("trend", verb.value, span)
    return said(span, verb, test, "act")._replace(plain=None if manner else plain)


@rule("action", "TREND_VERB thing VAGUE_MANNER?", "reduce the torque", 0.1)
def _trend_of(span: Span, verb: Word, target: Thing, manner: Word | None) -> Clause | None:
    if not manner and not (isinstance(target, Noun) and kinds.is_measure(target)):
        return None
    return said(span, verb, Grade("trend", verb.value, span), "act", target)


@rule("action", "TREND_VERB thing? amount", "drop 15 t/h", 0.3)
def _by_or_to(span: Span, verb: Word, target: Thing | None, amount: Amount) -> Clause | None:
    if verb.value == "either" or not amount.unit:
        return None
    return said(span, verb, Grade("change", verb.value, amount.span, amount), "act", target)


@rule("action", "BE TREND_VERB amount", "be reduced 20 %")
def _is_changed(span: Span, _: Word, verb: Word, amount: Amount) -> Clause | None:
    return _by_or_to(span, verb, None, amount)


# Verbs that take another verb


@rule("action", 'PREVENT_VERB thing "from" action', "prevent the level from falling below 5 %", -1)
@rule("action", "FORBID_VERB thing participle", "prevent the level falling below 5 %", 0.5)
def _prevents(span: Span, verb: Word, target: Thing | None, inner: Clause) -> Clause:
    clause = _caused(span, verb, target, inner)
    return clause._replace(denied=not inner.denied, aspect="hold")


@rule("action", 'LINK_VERB PREVENT_VERB "from" action', "be prevented from starting", -1)
def _is_prevented(span: Span, _: Word, verb: Word, inner: Clause) -> Clause:
    return _prevents(span, verb, None, inner)


@rule("action", "FORBID_VERB thing", "prevent charging", -0.1)
@rule("action", "ALLOW_VERB thing", "allow charging", 0.4)
def _forbids(span: Span, verb: Word, target: Thing) -> Clause:
    clause = said(span, verb, State("", span), "hold", target)
    return clause._replace(denied=is_in(verb.key, "forbid_verb"))


@rule("action", "BE POSSIBLE", "be impossible", -0.3)
def _is_possible(span: Span, be: Word, word: Word) -> Clause | None:
    clause = said(span, be, State("", span), "hold")._replace(denied=word.value == "not")
    return clause if word.key.endswith("possible") else None


@rule("action", "LINK_VERB FORBID_VERB", "is prohibited", -0.3)
def _is_forbidden(span: Span, _: Word, verb: Word) -> Clause:
    return said(span, verb, State("", span), "hold")._replace(denied=True)


@rule("action", 'CAUSE_VERB thing "to" action', "cause the valve to close", -0.3)
@rule("action", "LET_VERB thing action", "let the level fall below 5 %", 0.5)
def _caused(span: Span, _: Word, target: Thing | None, inner: Clause) -> Clause:
    topic = target if inner.object is None else inner.object
    return inner._replace(span=span, predicate=span, object=topic)


@rule("action", 'CONTROL_VERB thing? "to" action', "modulate the valve to keep x below 2", -1)
@rule("action", '"be" CONTROL_VERB tail? "to" action', "be modulated to keep x below 2", -1)
def _controls(span: Span, _: Word, __: object, aim: Clause) -> Clause | None:
    test = aim.test
    if aim.object is None or aim.aspect != "hold":
        return None
    if isinstance(test, Mode) and kinds.is_quantity(test.noun):
        test = Bound("to", test.noun, test.span)
    if isinstance(test, Bound) and test.op == "to":  # no loop holds a value exactly
        test = Grade("near", "either", Span(aim.object.span.end + 1, span.end), test.value)
    return aim._replace(span=span, predicate=span, test=test) if kinds.is_numeric(test) else None


@rule("action", "RESULT_VERB thing", "result in a shutdown", -0.2)
def _results_in(span: Span, verb: Word, target: Thing) -> Clause:
    return said(span, verb, State("", span), "act", target)


@rule("action", '"results in|yields" "a|an"? adjective', "results in a Pass", -2)
@rule(
    "action",
    '"results in" "a transition|a change" target',
    "results in a change from ON to OFF",
    -2,
)
def _turns_out(span: Span, test: Test) -> Clause | None:
    named = isinstance(test, Move) or (isinstance(test, State) and test.written[:1].isupper())
    aspect: Aspect = "edge" if isinstance(test, Move) else "state"
    return Clause(span, None, as_target(test), aspect, predicate=span) if named else None


@rule("action", 'BE "followed by|answered by|answered with" thing', "be followed by a stop", -1)
def _followed_by(span: Span, be: Word, target: Thing) -> Clause:
    return said(span, be._replace(key="result in"), State("", span), "act", target)


@rule("action", 'BE "preceded by" thing', "be preceded by an alarm", -1)
def _preceded_by(span: Span, be: Word, target: Thing) -> Clause:
    earlier = Time("within", be.span, frame="past", moment="some")
    return _followed_by(span, be, target)._replace(time=earlier)


@rule("action", "RESPOND_VERB thing", "respond to a request", -0.3)
def _responds(span: Span, verb: Word, cause: Thing) -> Clause:
    state = State(verb.key.split(" ")[0], verb.span, verb.token.text, verbal=True)
    return said(span, verb, state, "act")._replace(cause=Clause(cause.span, cause))


@rule("action", 'ENSURE_VERB "that"? statement', "ensure that the level stays above 5 %", -0.5)
@rule("action", 'FIND_VERB "that" statement', "detects that the link is down", 0.2)
@rule("action", "JUDGES statement", "determines the link is down", 0.2)
def _ensures(span: Span, verb: Word, inner: Clause) -> Clause:
    denied = inner.denied != bool(inner.negation)
    aspect = "hold" if is_in(verb.key, "ensure_verb") and inner.aspect == "state" else inner.aspect
    return inner._replace(
        span=span,
        predicate=span,
        subject=None,
        object=inner.topic,
        auxiliary=None,
        denied=denied,
        aspect=aspect,
    )


@rule("action", "FAIL_VERB action", "fails to lock", -0.5)
def _fails_to(span: Span, _: Word, inner: Clause) -> Clause:
    return inner._replace(span=span, predicate=span, denied=not inner.denied)


@rule("action", 'PHASE_VERB "not" action', "starts not equaling 1", 0.2)
def _phase_denied(span: Span, verb: Word, inner: Clause) -> Clause | None:
    return inner.test and _phase(span, verb, inner._replace(test=Opposite(inner.test, span)))


@rule("action", "PHASE_VERB action", "stop charging", -0.1)
def _phase(span: Span, verb: Word, inner: Clause) -> Clause | None:
    gerund = inner.verb is not None and inner.verb.token.key.endswith("ing")
    if gerund == verb.key.endswith(" to"):
        return None
    clause = inner._replace(span=span, predicate=span)
    if verb.value == "go_on":
        return clause._replace(aspect="hold")
    if verb.value == "stop" and inner.test is not None:
        return clause._replace(test=Opposite(inner.test, span), aspect="act")
    return clause if inner.aspect == "edge" else clause._replace(aspect="act")


@rule(
    "action",
    '"start|begin|start up|power up|initialise|initialize" mode',
    "begin in the IDLE state",
    -2,
)
def _starts_in(span: Span, test: Test) -> Clause | None:
    if not isinstance(test, Mode) or test.noun.head != "state":
        return None
    start = Time("for", span, Amount(Fraction(0), None, span), frame="first")
    return Clause(span, None, test, predicate=span, time=start)


@rule("action", "ABLE_VERB action", "be able to stop", 0.1)
def _able(span: Span, _: Word, inner: Clause) -> Clause:
    return inner._replace(span=span, predicate=span)


# Any verb


def _act(verb: Word, particle: Word | None, manner: Word | None, tail: Tail | None) -> State:
    word = f"{verb.key} {particle.key}" if particle else verb.key
    return State(
        word, verb.span, verb.token.text, True, (manner.token,) if manner else (), tail or ()
    )


def _verb_features(verb: Word, target: Thing | None) -> tuple[str, ...]:
    found = [] if analyse(verb.token.key).known else ["verb:unknown"]
    if target is not None and is_in(verb.key, "intransitive"):
        found.append("verb:intransitive_object")
    if (
        isinstance(target, Noun)
        and not target.determiner
        and verb.token.key.endswith(("ing", "ed"))
    ):
        found.append("verb:participle_bare_object")
    if is_in(verb.key, "closed_but_verb", "compare_verb") and verb.key != "have":
        found.append(f"verb:{verb.key}")
    return tuple(found)


@rule("action", "MANNER? VERB PARTICLE? tail?", "shuts down", 0.4)
def _intransitive(
    span: Span, manner: Word | None, verb: Word, particle: Word | None, tail: Tail | None
) -> Noted | None:
    if is_in(verb.key, "trend_verb") and not (manner or particle or tail):
        return None  # `_trend` asks for its amount
    if verb.key == "refrain":
        return None
    features = _verb_features(verb, None) + ("verb:of",) * bool(tail and tail[0].key == "of")
    return Noted(said(span, verb, _act(verb, particle, manner, tail), "act"), features)


@rule("action", "MANNER? VERB PARTICLE? subject", "switch on the lamp", 0.4)
def _transitive(
    span: Span, manner: Word | None, verb: Word, particle: Word | None, target: Thing
) -> Noted | None:
    if particle and particle.key == "in" and not is_in(verb.key, "takes_in"):
        return None  # "sound in the cab"
    features = _verb_features(verb, target)
    if isinstance(target, Noun) and target.limit:
        features += ("object:limited",)
    if particle and not is_in(f"{verb.key} {particle.key}", "state"):
        features += (f"particle:{particle.key}",)
    return Noted(said(span, verb, _act(verb, particle, manner, None), "act", target), features)


@rule("action", "VERB thing PARTICLE tail?", "switch the lamp on", 0.2)
def _split_particle(
    span: Span, verb: Word, target: Thing, particle: Word, tail: Tail | None
) -> Noted:
    known = is_in(f"{verb.key} {particle.key}", "state")
    features = _verb_features(verb, target) + ("particle:split",) * (bool(tail) and not known)
    if particle.key in ("open", "closed", "shut"):
        state = State(
            "open" if particle.key == "open" else "close",
            particle.span,
            particle.key,
            tail=tail or (),
        )
        return Noted(said(span, verb, state, "act", target), features)
    return Noted(said(span, verb, _act(verb, particle, None, tail), "act", target), features)


@rule("action", "LINK_VERB GERUND subject", "is sending a frame", 0.3)
def _ongoing(span: Span, link: Word, verb: Word, target: Thing) -> Clause:
    return said(span, link, _act(verb, None, None, None), link.value, target)


@rule("action", '"be|been|being" action', "be staying above 5 V", 0.6)
def _progressive(span: Span, inner: Clause) -> Clause | None:
    ongoing = inner.verb is not None and inner.verb.token.key.endswith("ing")
    return inner._replace(span=span, predicate=span) if ongoing else None


@rule("action", '"is|are|was|were" action', "is rising above 5 V", 0.3)
def _is_going(span: Span, inner: Clause) -> Clause | None:
    passive = inner.verb is not None and inner.verb.key == "be"
    return _progressive(span, inner) if passive or not isinstance(inner.test, State) else None
