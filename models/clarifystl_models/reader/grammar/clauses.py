"""Whole clauses, and the parts of one that can stand alone in a row.

| Symbol      | Is                                    |
|-------------|---------------------------------------|
| `statement` | a subject and a finite verb           |
| `phrase`    | the same with no finite verb          |
| `predicate` | a verb with no subject                |
| `remainder` | a complement with no subject nor verb |
| `noun`      | a subject alone                       |
"""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, rule
from clarifystl_models.reader.grammar.comparisons import MIRRORED
from clarifystl_models.reader.grammar.states import is_two_limits
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Auxiliary,
    Bound,
    Clause,
    Grade,
    Group,
    Mode,
    Move,
    Noun,
    Opposite,
    Range,
    State,
    Test,
    Thing,
    Value,
    Word,
)
from clarifystl_models.reader.grammar.verbs import as_deadline, as_target
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse, is_known_as, is_plural
from clarifystl_models.reader.text.tokens import Token

_SWITCHED = (["switched"], ["turned"], ["switching"], ["turning"])


def verb_forms(clause: Clause) -> frozenset[str]:
    """The forms that its first verb may have."""
    verb = clause.verb
    opens = verb is not None and clause.predicate is not None
    if verb is None or (opens and clause.predicate and verb.span.start > clause.predicate.start):
        return frozenset(("base", "third", "linked"))
    return analyse(verb.token.key).forms


@rule("predicate", "AUXILIARY? action", "shall not open")
def _predicate(span: Span, auxiliary: Auxiliary | None, action: Clause) -> Noted | None:
    forms = verb_forms(action)
    if auxiliary is None:
        if not forms & {"base", "third", "past"}:
            return None
        return Noted(_with_inner_negation(action), ())
    wanted = "participle" if auxiliary.perfect else "base"
    features = () if wanted in forms or "linked" in forms else ("auxiliary:form",)
    clause = action._replace(span=span, auxiliary=auxiliary)
    return Noted(clause if auxiliary.negation else _with_inner_negation(clause), features)


def _with_inner_negation(clause: Clause) -> Clause:
    """In "is not open", the negation is the clause's and not the complement's."""
    test = clause.test
    if not (isinstance(test, Opposite) and clause.verb and clause.verb.key == "be"):
        return clause
    if test.test.span.start == test.span.start or isinstance(test.test, Mode | Range):
        return clause
    return clause._replace(test=test.test, auxiliary=Auxiliary(clause.modal, "not", test.span))


@rule("predicate", "BE NEGATION complement", "is no longer ready", -0.3)
def _is_not(span: Span, be: Word, denial: Word, test: Test) -> Clause | None:
    if denial.key == "not" and is_two_limits(test):
        return None
    negation = denial.key if denial.key in ("not", "no longer") else "never"
    verb = be._replace(key="be")
    return Clause(
        span, None, test, "state", verb, None, Auxiliary("", negation, denial.span), predicate=span
    )


@rule("predicate", "AUXILIARY comparison", "shall > 60 L/min", 1)
@rule("predicate", "AUXILIARY adjective", "shall closed", 2.5)
def _without_verb(span: Span, auxiliary: Auxiliary, test: Test) -> Clause | None:
    return (
        Clause(span, None, test, auxiliary=auxiliary, predicate=test.span)
        if auxiliary.modal
        else None
    )


@rule("statement", "subject predicate", "the pump stops")
def _statement(span: Span, subject: Thing, predicate: Clause) -> Noted:
    clause = predicate._replace(span=span, subject=subject)
    features = list(_agreement(subject, predicate))
    if isinstance(subject, Noun) and predicate.object is None and predicate.test is not None:
        clause, fit = _fitted(subject, clause)
        features += fit
    elif (
        isinstance(subject, Group)
        and isinstance(subject.items[-1], Noun)
        and predicate.object is None
    ):
        clause = _fitted(subject.items[-1], clause)[0]
        features += ("group:flag",) * (kinds.is_numeric(clause.test) and kinds.joins_flag(subject))
    return Noted(clause, tuple(features))


def _fitted(subject: Noun, clause: Clause) -> tuple[Clause, tuple[str, ...]]:
    """Only a quantity rises by an amount: a barrier that rises is in a state."""
    test, quantity = clause.test, kinds.is_quantity(subject) or not subject.words
    if clause.plain and not quantity and not is_in(clause.plain.word, "always_trend"):
        return clause._replace(test=clause.plain), ()
    if kinds.is_numeric(test) and not quantity:
        return clause, ("fit:thing" if kinds.amounts_in(test) else "fit:things",)
    return clause, ()


def _agreement(subject: Thing, predicate: Clause) -> tuple[str, ...]:
    forms = verb_forms(predicate)
    several = isinstance(subject, Group) and subject.op == "and"
    if (
        several
        and predicate.verb
        and predicate.verb.token.key in ("is", "was")
        and not predicate.modal
    ):
        return ("agreement:number",)
    if (
        predicate.auxiliary
        or predicate.verb is None
        or "linked" in forms
        or predicate.verb.key == "be"
    ):
        return ()
    plural = isinstance(subject, Group) or (
        isinstance(subject, Noun) and (is_plural(subject.head) or subject.determiner == "they")
    )
    found = []
    if ("base" if plural else "third") not in forms:
        found.append("agreement:past" if "past" in forms else "agreement:none")
    if is_in(predicate.verb.key, "verb_or_thing"):
        found.append("agreement:thing")
    return tuple(found)


@rule("statement", '"there" predicate', "there is no flow", -1.5)
def _there_is(span: Span, predicate: Clause) -> Clause | None:
    test = predicate.test
    if isinstance(test, Opposite):
        test, predicate = test.test, predicate._replace(denied=not predicate.denied)
    if isinstance(test, State) and not test.verbal:
        token = Token("word", test.written, test.word, test.span)
        test = Mode("", Noun((token,), test.span, tail=test.tail), test.span)
    if not isinstance(test, Mode) or test.preposition:
        return None
    return predicate._replace(span=span, object=test.noun, test=State("", span))


@rule("statement", '"there" AUXILIARY? BE phrase', "there is a voltage above 5 V", -1)
def _there_is_so(span: Span, auxiliary: Auxiliary | None, be: Word, inner: Clause) -> Clause:
    return inner._replace(span=span, auxiliary=auxiliary, verb=be._replace(key="be"))


@rule("statement", "EVENT_THAT statement happens", "the event that x exceeds 5 occurs", -2)
def _event(span: Span, _: Word, inner: Clause, happens: Clause) -> Clause:
    test = inner.test
    if test is not None and inner.negation:
        test = Opposite(test, test.span)
    return inner._replace(
        span=span, test=test, aspect="edge", event=True, auxiliary=happens.auxiliary
    )


@rule("happens", "AUXILIARY? HAPPENS", "does not occur")
def _happens(span: Span, auxiliary: Auxiliary | None, _: Word) -> Clause:
    return Clause(span, auxiliary=auxiliary)


@rule("happens", 'BE NEGATION "observed|detected"', "is not observed")
def _is_not_seen(span: Span, _: Word, denial: Word) -> Clause:
    return Clause(span, auxiliary=Auxiliary("", "not", denial.span))


@rule("statement", "subject AUXILIARY? HOLDS", "req holds", -0.5)
def _holds(span: Span, subject: Thing, auxiliary: Auxiliary | None, verb: Word) -> Clause | None:
    items = subject.items if isinstance(subject, Group) else (subject,)
    if not all(
        isinstance(item, Noun) and len(item.words) == 1 and not item.determiner for item in items
    ):
        return None
    return Clause(
        span, subject, State("true", verb.span), "state", verb, None, auxiliary, predicate=verb.span
    )


@rule("statement", "phrase AUXILIARY HOLDS", "x <= 5 shall hold", -1)
def _comparison_holds(span: Span, said: Clause, auxiliary: Auxiliary, _: Word) -> Clause | None:
    return said._replace(span=span, auxiliary=auxiliary) if kinds.is_numeric(said.test) else None


@rule("participle", "action", "running on battery")
def _participle(_: Span, action: Clause) -> Noted | None:
    forms = verb_forms(action)
    if "gerund" in forms:
        return Noted(action, ())
    return None


@rule("participle", "state", "connected to the grid", 0.3)
def _passive(span: Span, state: State) -> Clause | None:
    return Clause(span, None, state, predicate=span) if state.verbal else None


@rule("phrase", 'subject ":|=|of"? comparison', "the speed above 5 m/s")
@rule("phrase", 'subject ":|=|of" value', "mode = idle", 0.2)
@rule("phrase", 'subject ":|=" complement', "door = open", 0.3)
@rule("phrase", "subject grade", "pressure too high", 0.3)
@rule("phrase", "subject value", "bus voltage 28 V", 1.8)
@rule("phrase", "subject state", "the doors open", 0.5)
@rule("phrase", "subject mode", "the selector in park", 1.5)
def _verbless(span: Span, subject: Thing, test: Test) -> Noted | None:
    features: tuple[str, ...] = ()
    glued = subject.span.end + 1 >= test.span.start
    if isinstance(subject, Noun) and [t.key for t in subject.words] in _SWITCHED:
        return None  # "once switched on"
    if isinstance(test, State) and glued:
        known = is_in(test.word, "plain_state", "on_off", "signal_state", "logic_level")
        if not known and not test.verbal:
            return None
        features = ("phrase:tail",) * bool(test.tail)
    elif isinstance(test, Mode) and not test.preposition and test.span.start - subject.span.end > 3:
        return None  # "the level of the tank"
    elif glued and isinstance(test, Bound) and test.op == "to" and isinstance(test.value, Amount):
        features = () if test.value.unit else ("phrase:label",)
    elif isinstance(test, Mode) and not test.preposition:
        order = len(test.noun.words) > 1 and is_known_as(test.noun.words[0].key, "base")
        if glued or (order and not test.noun.determiner and not kinds.is_quantity(test.noun)):
            return None  # "low level: start pump"
    if isinstance(subject, Group) and not subject.marker:
        features += ("phrase:group",)
    if kinds.is_numeric(test) and isinstance(subject, Noun) and not kinds.is_quantity(subject):
        features += ("fit:thing" if kinds.amounts_in(test) else "fit:things",)
    return Noted(Clause(span, subject, test, predicate=test.span), features)


@rule("phrase", 'subject "not|no longer" complement', "the door not closed", 0.5)
def _verbless_denied(span: Span, subject: Thing, test: Test) -> Clause:
    return Clause(span, subject, test, denied=True, predicate=test.span)


@rule("phrase", "subject participle", "the altitude dropping below 10 m", 0.6)
def _with_participle(span: Span, subject: Thing, rest: Clause) -> Clause:
    clause = rest._replace(span=span, subject=subject)
    return _fitted(subject, clause)[0] if isinstance(subject, Noun) else clause


@rule("phrase", "number RELATION term RELATION number", "2 < x <= 5", -1)
def _between(
    span: Span, low: Value, left: Word, subject: Value, right: Word, high: Value
) -> Clause | None:
    if not isinstance(subject, Noun) or left.value[0] != "<" or right.value[0] != "<":
        return None
    return Clause(
        span, subject, Range(low, high, span, left.value == "<", right.value == "<"), predicate=span
    )


@rule("phrase", "number RELATION name", "5 < x", 0.5)
def _mirrored(span: Span, value: Value, relation: Word, subject: Noun) -> Clause | None:
    symbolic = relation.token.kind == "symbol"
    return (
        Clause(span, subject, Bound(MIRRORED[relation.value], value, span), predicate=span)
        if symbolic
        else None
    )


@rule("phrase", '"the|a|each|every|any"? EDGE "of|on" name', "the falling edge of CS_N", -2)
def _edge(span: Span, edge: Word, signal: Noun) -> Clause:
    return Clause(span, signal, State(edge.value, edge.span), "edge", event=True, predicate=span)


@rule("subject", '"the|a|each|every|any"? EDGE "of|on" name', "a rising edge on START", -2)
def _edge_as_subject(span: Span, edge: Word, signal: Noun) -> Noun:
    return signal._replace(span=span, limit=_edge(span, edge, signal))


@rule(
    "phrase",
    '"the|a|each|any"? "transition|change|switch" target',
    "a change from IDLE to RUN",
    -0.5,
)
def _transition(span: Span, test: Test) -> Clause | None:
    moves = isinstance(test, Move) or (isinstance(test, Mode) and kinds.is_mode(test.noun))
    return Clause(span, None, test, "edge", predicate=span) if moves else None


@rule(
    "subject",
    '"the|a|each|any"? "transition|change" "of|in" name target',
    "a change of the mode from IDLE to RUN",
    -1.5,
)
def _change_of(span: Span, signal: Noun, test: Test) -> Noun | None:
    change = Clause(span, signal, as_target(test), "edge", predicate=test.span)
    return signal._replace(span=span, limit=change) if isinstance(test, Move) else None


@rule(
    "statement",
    '"a|any|the"? "direct"? "transition|transitions" target NOT_ALLOWED',
    "a transition from IDLE to RUN is not allowed",
    -4,
)
@rule(
    "statement",
    '"there shall be no|there must be no" "direct"? "transition" target',
    "there shall be no transition from IDLE to RUN",
    -4,
)
def _no_transition(span: Span, test: Test, *_: Word) -> Clause | None:
    clause = _transition(span, test)
    return clause and clause._replace(auxiliary=Auxiliary("must", "not", span))


@rule(
    "statement",
    'name AUXILIARY BE "entered from|reached from|reachable from" complement',
    "the armed state shall be entered from IDLE",
    -4,
)
def _entered_from(span: Span, state: Noun, how: Auxiliary, _: Word, source: Test) -> Clause | None:
    move = Move(source, Mode("into", state, state.span), span)
    named = kinds.is_mode(state) or state.words[0].text.isupper()
    return Clause(span, None, move, "edge", auxiliary=how, predicate=span) if named else None


@rule("phrase", '"!|not" name', "!door_closed", 0.3)
def _bang(span: Span, signal: Noun) -> Clause | None:
    return (
        None
        if signal.determiner or (len(signal.words) == 1 and is_in(signal.head, "state"))
        else Clause(span, signal, State("true", span), denied=True, predicate=span)
    )


@rule("remainder", "complement", "below 60 V")
@rule("remainder", '"to" value', "to 2000 mm/s", 0.3)
def _remainder(span: Span, test: Test) -> Noted:
    kind = "numeric" if kinds.is_numeric(test) else type(test).__name__.lower()
    if isinstance(test, State):
        known = test.verbal or is_in(test.word, "plain_state", "on_off", "signal_state")
        kind = "state" if known else "word"
    return Noted(Clause(span, None, test, predicate=span), (f"remainder:{kind}",))


@rule("remainder", "NEGATION? participle", "receiving a command", 0.1)
def _gerund(span: Span, denial: Word | None, rest: Clause) -> Clause:
    return rest._replace(span=span, denied=rest.denied != bool(denial))


@rule("noun", "subject", "loss of power")
def _noun(span: Span, subject: Thing) -> Noted:
    pronoun = isinstance(subject, Noun) and not subject.words
    return Noted(Clause(span, subject), ("noun:pronoun",) * pronoun)


@rule("statement", "AUXILIARY subject action", "shall the contactor close", 2)
def _inverted(span: Span, auxiliary: Auxiliary, subject: Thing, action: Clause) -> Clause | None:
    return (
        action._replace(span=span, subject=subject, auxiliary=auxiliary)
        if auxiliary.modal
        else None
    )


@rule(
    "statement",
    '"it" AUXILIARY? TAKE_VERB bound "for" subject "to" action',
    "it takes at most 2 s for it to stop",
    -2,
)
def _it_takes(
    span: Span, auxiliary: Auxiliary | None, _: Word, limit: Bound, subject: Thing, action: Clause
) -> Clause | None:
    return _within(span, auxiliary, limit, action._replace(subject=subject))


@rule(
    "statement",
    'bound AUXILIARY "pass|elapse" "before" statement',
    "at most 2 s shall pass before it stops",
    -2,
)
def _passes_before(span: Span, limit: Bound, auxiliary: Auxiliary, event: Clause) -> Clause | None:
    return None if event.negation else _within(span, auxiliary, limit, event)


@rule("possible", '"it" AUXILIARY? BE NEGATION? POSSIBLE', "it shall not be possible")
def _possible(
    span: Span, auxiliary: Auxiliary | None, _: Word, denial: Word | None, word: Word
) -> Auxiliary:
    denied = (bool(auxiliary and auxiliary.negation) or bool(denial)) != (word.value == "not")
    return Auxiliary("must", "not", span) if denied else Auxiliary("may", "", span)


@rule("statement", 'possible "for"? thing? "to" action', "it is not possible to start it", -2)
def _is_possible(span: Span, auxiliary: Auxiliary, who: Thing | None, action: Clause) -> Clause:
    return action._replace(span=span, subject=who, auxiliary=auxiliary)


@rule("how_many", "bound", "at most two")
@rule("how_many", '"exactly" value', "exactly two")
def _how_many(_: Span, test: Test) -> Test | None:
    count = test.value if isinstance(test, Bound) else None
    if not isinstance(test, Bound) or not isinstance(count, Amount) or count.unit:
        return None
    any_at_all = test.op == ">=" and count.value == 1
    return test if count.value.denominator == 1 and not any_at_all else None


@rule("how_many", "TOO_MANY", "too many")
def _too_many(span: Span, word: Word) -> Grade:
    return Grade("grade", word.value, span)


@rule("statement", "how_many name predicate", "at most two pumps shall be running", -1)
def _count_of(span: Span, count: Test, things: Noun, said: Clause) -> Clause | None:
    """How many things are in a state is a signal of its own."""
    state = said.test
    if things.determiner or said.negation or said.object or not isinstance(state, State):
        return None
    rest = Span(things.span.end, span.end)
    words = (Token("word", text, text.lower(), rest) for text in (state.written, "count") if text)
    counted = Noun((*things.words, *things.tail, *state.manner, *words), span, tail=state.tail)
    return said._replace(span=span, subject=counted, test=count, aspect="state")


def _within(
    span: Span, auxiliary: Auxiliary | None, limit: Test | None, event: Clause
) -> Clause | None:
    time = limit and as_deadline(limit)
    if not time or (time.kind == "longer") != bool(auxiliary and auxiliary.negation):
        return None
    time = time._replace(kind="within") if time.kind == "longer" else time
    return event._replace(
        span=span, auxiliary=auxiliary and auxiliary._replace(negation=""), time=time
    )


@rule("phrase", '"the|a|an|each|any"? CROSSING name', "exit from rinse mode", -1.5)
def _crossing(span: Span, how: Word, mode: Noun) -> Clause | None:
    inside = Mode("in", mode, mode.span)
    test = inside if how.value == "in" else Opposite(inside, span)
    return (
        Clause(span, None, test, "edge", predicate=span)
        if kinds.is_mode(mode) or (len(mode.words) == 1 and mode.words[0].text.isupper())
        else None
    )
