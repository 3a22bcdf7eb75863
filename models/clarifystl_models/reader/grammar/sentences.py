"""Main clauses, and the sentence that joins them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.grammar.parts import adjoins, chain_of, has_form, is_known_verb
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import is_bare_noun
from clarifystl_models.reader.syntax import (
    Clause,
    Guard,
    Link,
    Mark,
    Modifier,
    Noun,
    Time,
    Word,
)


@rule("item", "front* clause")
def _item(span: Span, front: tuple[Modifier, ...], clause: Clause) -> Clause | None:
    if not front:
        return clause
    if _steals_subject(front[-1], clause) or any(_ends_guard(*pair) for pair in pairwise(front)):
        return None
    return clause._replace(front=front, span=span)


def _steals_subject(guard: Modifier, clause: Clause) -> bool:
    """In "after the door opens", the noun is the verb's subject and no condition by itself."""
    if not isinstance(guard, Guard) or clause.subject is not None:
        return False
    inflected = clause.predicate.verb is not None and not has_form(clause.predicate, "base")
    *_, last = guard.chain.clauses()
    alone_last = clause.predicate.target is None and not clause.back  # "… after reset"
    return (inflected or alone_last) and adjoins(guard.span, clause.span) and is_bare_noun(last)


def _ends_guard(before: Modifier, after: Modifier) -> bool:
    """In "if A until B, C", the "until" is the condition's."""
    if isinstance(before, Guard) and isinstance(after, Time):  # and so is a time
        return after.high is not None and not after.moment and adjoins(before.span, after.span)
    if not isinstance(before, Guard) or not isinstance(after, Guard):
        return False
    ends = after.kind in ("until", "since", "before") and adjoins(before.span, after.span)
    return ends and not before.marker.key.startswith("from")


@rule("item", 'front* noun_clause "shall hold|shall be true|is true|holds"? time', cost=1.5)
def _named_flag(
    span: Span, front: tuple[Modifier, ...], clause: Clause, time: Time
) -> Clause | None:
    """As in "If a > b then limit_flag within 5 ms"."""
    named = isinstance(clause.subject, Noun) and (
        kinds.is_symbol(clause.subject) or clause.subject.head in words("indicator")
    )
    return (
        clause._replace(front=front, back=(time,), span=span)
        if named and front and not clause.back
        else None
    )


@rule("next_item", "link comma? item")
def _next_item(span: Span, link: Link, _: Mark | None, item: Clause) -> tuple[Link, Clause]:
    return link, item


@rule("next_item", '";" item', cost=0.2)
def _after_semicolon(span: Span, item: Clause) -> tuple[Link, Clause]:
    return Link(";", Span(span.start, span.start + 1), True), item


@rule("next_item", '"," item', cost=1.2)
def _after_comma(span: Span, item: Clause) -> tuple[Link, Clause]:
    return Link(",", Span(span.start, span.start + 1)), item


@rule("sentence", "opening_link? item next_item* open_end?")
def _sentence(
    span: Span,
    opening: Mark | None,
    first: Clause,
    rest: tuple[tuple[Link, Clause], ...],
    open_end: Span | None,
) -> Costly | None:
    if opening:
        first = first._replace(front=(opening, *first.front))
    later = [item for _, item in rest]
    if len({item.modal == "to" for item in (first, *later) if item.modal}) > 1:
        return None  # "pump to stop" is a style that does not mix with "shall"
    if (verb := _lone_verb(first)) and not (is_known_verb(verb) and "base" in verb.forms):
        return None  # with no subject, only an order can open: "Keep …"
    cost, modal = _unfinished_cost(first), first.modal
    for item in later:
        for doubt in _doubts(item, first, after_modal=bool(modal)):
            cost += doubt
        modal = item.modal or modal
    return Costly(chain_of(first, rest, span, open_end), cost)


def _lone_verb(clause: Clause) -> Word | None:
    """The verb of a clause that has neither a subject nor a modal."""
    return clause.predicate.verb if clause.subject is None and not clause.modal else None


def _unfinished_cost(clause: Clause) -> float:
    """The cost of a main clause whose verb has no tense: "valve closed", "pump running"."""
    if clause.finite or clause.predicate.verb is None or _lone_verb(clause):
        return 0.0
    return 0.5 if has_form(clause.predicate, "participle") else 2.5


def _doubts(item: Clause, first: Clause, *, after_modal: bool) -> Iterator[float]:
    """A cost for each reason to doubt that this is a further main clause."""
    if verb := _lone_verb(item):
        passive = "participle" in verb.forms and _is_passive(first)
        if ("base" if after_modal else "third") not in verb.forms and not passive:
            yield 1.5  # a second verb of one subject agrees with the first
        if not is_known_verb(verb):
            yield 1.0
    elif unfinished := _unfinished_cost(item):
        yield unfinished
    elif after_modal and not item.modal:
        yield 0.5
    if item.modal:
        if not after_modal:
            yield 1.0  # the clauses before it are more likely its condition
        return
    if item.subject is not None and not item.front:
        yield 0.3  # more likely the second half of a condition
    if after_modal and isinstance(item.subject, Noun) and kinds.opens_with_verb(item.subject):
        yield 1.5  # "… and switch on the lights"


def _is_passive(clause: Clause) -> bool:
    return clause.predicate.verb is not None and clause.predicate.verb.key == "be"


@rule("opening_link", 'LINK ","?')
def _otherwise(span: Span, word: Word) -> Mark | None:
    return Mark("otherwise", span) if word.value == "otherwise" else None


@rule("lead_in", "front*")
def _lead_in(span: Span, front: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
    return front
