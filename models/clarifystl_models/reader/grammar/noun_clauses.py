"""Conditions that have no verb: "loss of power", "ten minutes of inactivity"."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import bare_noun, is_numeric
from clarifystl_models.reader.syntax import (
    Clause,
    Defined,
    Mode,
    Negated,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Restricted,
    State,
    Test,
    Time,
    Value,
    Word,
)


@rule("noun_clause", "object back_time*", cost=0.6)
def _noun_clause(
    span: Span, noun: Noun | Nouns | Restricted, times: tuple[Time, ...]
) -> Clause | None:
    if isinstance(noun, Restricted) or (isinstance(noun, Noun) and noun.pronoun):
        return None
    if isinstance(noun, Noun) and len(noun.words) > 1 and not noun.determiner:
        verb = analyse(noun.words[0].key)
        if "gerund" in verb.forms and is_in(verb.lemma, "detect_verb", "handling"):
            return None  # "detecting smoke" is a clause
    return bare_noun(noun)._replace(span=span, back=times)


@rule("noun_clause", "restricted", cost=0.1)
def _restricted_noun(span: Span, restricted: Restricted) -> Clause | None:
    bracketed = (
        restricted.span.end > restricted.clause.predicate.span.end and not restricted.clause.back
    )
    return restricted.clause._replace(finite=False) if bracketed else None


@rule("back_time", "time", cost=0.3)
def _lasting(span: Span, time: Time) -> Time | None:
    return time if time.kind in ("for", "for_over") else None


@rule("back_time", '"lasting" relation? length')
def _lasting_for(span: Span, op: str | None, length: Value) -> Time | None:
    return Time("for", span, length) if op in (None, ">", ">=") else None


@rule("noun_clause", 'length "of" "continuous"? noun', 'length "in" noun', cost=-0.3)
def _spell_of(span: Span, length: Value, noun: Noun) -> Clause | None:
    """As in "Ten minutes of inactivity"."""
    if not isinstance(length, Quantity) or length.unit is None:
        return None
    if noun.determiner or noun.head in words("time_noun"):
        return None
    return bare_noun(noun)._replace(span=span, back=(Time("for", length.span, length),))


@rule("noun_clause", 'length "without|with no" noun', cost=-0.3)
def _spell_without(span: Span, length: Value, noun: Noun) -> Clause | None:
    clause = _spell_of(span, length, noun._replace(determiner=""))
    return clause and clause._replace(predicate=clause.predicate._replace(negated=True))


@rule("noun_clause", '"a|the|any|each|every"? EDGE "of|on" subject', cost=-0.5)
def _edge_of(span: Span, edge: Word, subject: Noun) -> Clause:
    state = State(edge.value, span)
    return Clause(subject, Predicate(state, "edge", span), span, finite=False)


@rule(
    "core",
    '"a|the|any" EDGE "of|on" subject lead* ~OCCUR_VERB',
    '"a|the|any" EDGE "of|on" subject lead* "is detected|is seen"',
    '"a|the|any" EDGE "occurs on|is detected on|is seen on" subject lead*',
    cost=-0.5,
)
def _edge_occurs(span: Span, edge: Word, subject: Noun, leads: tuple[object, ...]) -> Clause | None:
    return None if leads else _edge_of(span, edge, subject)._replace(finite=True)


@rule("noun_clause", '"a|the"? "transition|change|switch" "of|in" noun destination', cost=-0.5)
def _transition_of(span: Span, subject: Noun, goal: Test) -> Clause:
    return Clause(subject, Predicate(goal, "edge", span), span, finite=False)


@rule(
    "noun_clause", '"entry" "to|into" region', '"a|the"? "transition" "to|into" region', cost=-0.5
)
def _entry(span: Span, region: Test) -> Clause:
    return Clause(None, Predicate(region, "edge", span), span, finite=False)


@rule("noun_clause", '"detection|occurrence" "of" verbless', cost=0.2)
def _detection_of(span: Span, clause: Clause) -> Clause | None:
    return clause if is_numeric(clause.predicate.test) else None


@rule("noun_clause", "test", cost=1)
def _subjectless(span: Span, test: Test) -> Clause | None:
    """As in "When active", "while in standby"."""
    plain = isinstance(test, State) and (test.verbal or is_in(test.word, "plain_state", "on_off"))
    if not plain and not isinstance(test, Mode | Defined | Negated):
        return None
    return Clause(None, Predicate(test, "state", span), span, finite=False)
