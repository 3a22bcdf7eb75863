"""Small questions about a piece of syntax, which the grammar and the meaning both ask."""

from __future__ import annotations

from collections.abc import Iterable

from clarifystl_models.analysis import Span
from clarifystl_models.reader.syntax import (
    Blank,
    Bound,
    Clause,
    Distance,
    Guard,
    Mark,
    Modifier,
    Negated,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Range,
    State,
    Subject,
    Test,
    Tests,
    Time,
    Vague,
    Value,
)


def occurs(span: Span) -> State:
    """The test of a noun that is an event in itself: "a crash"."""
    return State("", span)


def bare_noun(noun: Noun | Nouns) -> Clause:
    """A noun as the condition that it occurs."""
    return Clause(noun, Predicate(occurs(noun.span), "state", noun.span), noun.span, finite=False)


def is_bare_noun(clause: Clause) -> bool:
    return clause.predicate.verb is None and clause.predicate.test == occurs(clause.predicate.span)


def is_numeric(test: Test) -> bool:
    match test:
        case Negated():
            return is_numeric(test.test)
        case Tests():
            return all(map(is_numeric, test.items))
    return isinstance(test, Bound | Range | Distance | Vague)


def topic(clause: Clause) -> Subject | None:
    """What the clause's test is about: its object, if it has one."""
    return clause.predicate.target or clause.subject


def word_of(test: Test | None) -> str | None:
    return test.word if isinstance(test, State) else None


def head_of(thing: Subject | Value | None) -> str:
    return thing.head if isinstance(thing, Noun) else ""


def determiner_of(thing: Subject | Value | None) -> str:
    return thing.determiner if isinstance(thing, Noun) else ""


def unit_of(value: Value | None) -> str | None:
    return value.unit if isinstance(value, Quantity | Blank) else None


def times_in(modifiers: Iterable[Modifier], *kinds: str) -> list[Time]:
    """The times among the modifiers: of these kinds, if any are given."""
    return [m for m in modifiers if isinstance(m, Time) and (not kinds or m.kind in kinds)]


def guards_in(modifiers: Iterable[Modifier], *kinds: str) -> list[Guard]:
    return [m for m in modifiers if isinstance(m, Guard) and (not kinds or m.kind in kinds)]


def marks_in(modifiers: Iterable[Modifier], *kinds: str) -> list[Mark]:
    return [m for m in modifiers if isinstance(m, Mark) and m.kind in kinds]
