"""What rules hand to one another on the way to a clause, and the checks that they share."""

from __future__ import annotations

from typing import Literal, NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.morphology import Form, analyse
from clarifystl_models.reader.shapes import unit_of
from clarifystl_models.reader.syntax import (
    Bound,
    Chain,
    Clause,
    Link,
    Modifier,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Subject,
    Test,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token


class VerbHelper(NamedTuple):
    """A modal, a negation or an auxiliary in front of the verb."""

    role: Literal["modal", "not", "auxiliary"]
    word: Word


Lead = VerbHelper | Modifier  # between the subject and its verb
Inner = tuple[Modifier | Word, ...]  # between a verb and its test; a Word is a negation
Back = tuple[Modifier, ...]  # one phrase after the predicate, with its comma
Tail = tuple[str, Noun]  # a preposition and its noun
Item = Clause | Chain
Origin = Chain | str  # where a window starts: a condition, or the name of a frame


def has_form(predicate: Predicate, form: Form) -> bool:
    return predicate.verb is not None and form in predicate.verb.forms


def is_known_verb(verb: Word) -> bool:
    """False for a word that is taken as a verb only for its place and its ending."""
    return analyse(verb.key.split()[0]).known


def is_timed(test: Test) -> bool:
    return isinstance(test, Bound) and kinds.is_time_unit(unit_of(test.value))


def lacks_unit(value: Value) -> bool:
    return isinstance(value, Quantity) and not value.unit


def noun_of(word: Word) -> Noun:
    return Noun((Token("word", word.key, word.key, word.span),), word.span)


def first_noun(subject: Subject | None) -> Noun | None:
    if isinstance(subject, Nouns):
        return subject.items[0]
    return subject if isinstance(subject, Noun) else None


def chain_of(
    first: Item, rest: tuple[tuple[Link, Item], ...], span: Span, open_end: Span | None = None
) -> Chain:
    items = (first, *(item for _, item in rest))
    return Chain(items, tuple(link for link, _ in rest), span, open_end)


def flattened(back: tuple[Back, ...]) -> Back:
    return tuple(modifier for phrase in back for modifier in phrase)


def adjoins(before: Span, after: Span) -> bool:
    """Whether there is no room for a comma between the two."""
    return after.start - before.end <= len(" ")
