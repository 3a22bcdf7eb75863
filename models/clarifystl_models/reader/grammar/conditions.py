"""Conditions, alone or joined."""

from __future__ import annotations

from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Item
from clarifystl_models.reader.shapes import is_bare_noun
from clarifystl_models.reader.syntax import (
    Chain,
    Clause,
    Guard,
    Link,
    Mark,
    Modifier,
    Noun,
    Nouns,
    Same,
    Time,
    Word,
)


@rule("condition_item", "condition_front* clause")
def _condition_item(span: Span, front: tuple[Modifier, ...], clause: Clause) -> Costly:
    cost = 4.0 * (clause.modal in ("must", "to")) + 0.5 * bool(clause.modal)
    # What follows a comma more likely belongs to the main clause.
    cost += sum(0.4 for m in clause.back if isinstance(m, Mark) and m.kind == ",")
    cost += sum(0.3 for m in clause.back if isinstance(m, Guard))
    cost += sum(0.05 for m in clause.back if isinstance(m, Time) and m.high is None)
    return Costly(clause._replace(front=front, span=span) if front else clause, cost)


choice("condition_item", "noun_clause", '"(" condition ")"')


@rule("condition_item", '"not|!" noun_clause', cost=0.3)
def _not_so(span: Span, clause: Clause) -> Clause | None:
    return clause._replace(front=(Mark("not", span),), span=span) if is_bare_noun(clause) else None


choice(
    "condition_front",
    'time ","?',
    'adverb ","?',
    "pair",
    "frame_mark",
    "there_is_a_moment",
    cost=0.2,
)


@rule("condition_front", '"not|!"', cost=0.5)
def _not_in_front(span: Span) -> Mark:
    return Mark("not", span)


@rule("pair", "PAIR_MARK")
def _pair(span: Span, word: Word) -> Mark | None:
    return Mark(word.key, span) if word.key != "neither" else None


@rule("link", "comma? LINK")
def _link(span: Span, comma: Mark | None, word: Word) -> Link:
    return Link(word.value, word.span, comma is not None)


@rule("comma", '",|;"')
def _comma(span: Span) -> Mark:
    return Mark(",", span)


@rule("condition_next", "link GUARD? condition_item")
def _condition_next(span: Span, link: Link, again: Word | None, item: Item) -> Costly | None:
    if link.op == "otherwise" or (again and again.value not in ("when", "while")):
        return None
    # A plain "then" more likely opens the main clause; "and since then" does not.
    long_link = link.span.end - link.span.start > len("and then")
    told_backwards = isinstance(item, Clause) and (
        long_link or isinstance(item.predicate.test, Same)
    )
    cost = 1.5 if link.op == "then" and not told_backwards else 0.2 * bool(again)
    return Costly((link._replace(loose=True) if again else link, item), cost)


@rule("condition_next", "comma condition_item", cost=1)
def _condition_listed(span: Span, comma: Mark, item: Item) -> tuple[Link, Item]:
    return Link(",", comma.span), item


@rule(
    "open_end",
    '","? ~OPEN_LIST',
    '","? "among other|and other such|or in similar|and in similar" ~NAME',
)
def _open_end(span: Span) -> Span:
    return span


@rule("condition", "condition_item condition_next* open_end?")
def _condition(
    span: Span, first: Item, rest: tuple[tuple[Link, Item], ...], open_end: Span | None
) -> Chain | Costly | None:
    verb = first.predicate.verb if isinstance(first, Clause) and first.subject is None else None
    if verb is not None and "base" in verb.forms and "participle" not in verb.forms:
        return None  # in "after start", that is a noun
    if not rest:
        return Chain((first,), (), span, open_end)
    links, items = zip(*rest, strict=True)
    if links[-1].op == "," and open_end is None:
        return None
    chain = Chain((first, *items), links, span, open_end)
    return Costly(chain, _unlike_cost(chain))


def _unlike_cost(chain: Chain) -> float:
    """Joined clauses are usually alike: all nouns, or all with verbs in the same form."""
    clauses = [item for item in chain.items if isinstance(item, Clause)]
    # In "on A or B and C", a group of nouns would hide the doubt about what binds first.
    cost = sum(
        3.5
        for clause in clauses
        if is_bare_noun(clause) and isinstance(clause.subject, Nouns) and not clause.subject.marked
    )
    for before, after in pairwise(clauses):
        if is_bare_noun(before) != is_bare_noun(after):
            noun = (before if is_bare_noun(before) else after).subject
            cost += 0 if isinstance(noun, Noun) and kinds.is_symbol(noun) else 2
        elif after.subject is None and not after.modal:
            if after.predicate.verb is None or before.predicate.verb is None:
                continue
            alike = after.predicate.verb.forms & before.predicate.verb.forms
            cost += 0 if alike or after.negation or after.perfect else 1.5
    return cost
