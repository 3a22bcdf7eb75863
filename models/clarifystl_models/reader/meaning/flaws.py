"""Sentences that parse and have no gap, and whose formula would still mislead.

Each check names a wording that looks like one that we read, and means something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from clarifystl_models.reader import kinds
from clarifystl_models.reader.grammar.parts import adjoins, noun_of
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.shapes import (
    guards_in,
    head_of,
    is_bare_noun,
    is_numeric,
    marks_in,
    times_in,
)
from clarifystl_models.reader.syntax import (
    Bound,
    Chain,
    Clause,
    Guard,
    Nouns,
    Range,
    Restricted,
    Same,
    State,
    Subject,
    all_clauses,
)


def find_flaw(chain: Chain) -> NoReadingError | None:
    return next(_flaws(chain), None)


def find_false_name(context: Context) -> NoReadingError | None:
    """A name made up of words that no signal is called by: the sentence was misread."""
    for use in context.signals:
        quoted = re.search('["“`]', context.words(use.span))
        if quoted or use.name in context.text or context.vocabulary.signal(use.name):
            continue
        name = f" {use.name.replace('_', ' ')} "
        if any(f" {phrase} " in name for phrase in words("never_in_name")):
            said = context.words(use.span)
            return NoReadingError(use.span, f"I cannot tell what to measure for “{said}”.")
    return None


def _flaws(chain: Chain) -> Iterator[NoReadingError]:
    demands = list(chain.clauses())
    if all(map(_is_permission, demands)):
        reason = "It allows something, and demands nothing."
        yield NoReadingError(chain.span, reason, temporal=False)
    for link, demand in zip(chain.links, demands[1:], strict=False):
        bare_limit = is_numeric(demand.predicate.test) and not demand.modifiers
        if link.op == ";" and bare_limit and guards_in(demands[0].modifiers):
            reason = "Is this under the same condition? Join it by “and”, or give it a sentence."
            yield NoReadingError(demand.span, reason)
    for demand in demands:
        yield from _in_demand(demand)
    for clause in all_clauses(chain):
        for guard in guards_in(clause.modifiers):
            yield from _in_condition(guard, clause)
        for first, second in pairwise(guards_in(clause.modifiers)):
            follows = second.marker.key in ("after", "following")
            if first.kind == "when" and follows and adjoins(first.span, second.span):
                reason = "Say how long before this may have happened: “within 5 s of …”."
                yield NoReadingError(second.span, reason)


def _is_permission(clause: Clause) -> bool:
    """As in "the pump may run". With "not", "only" or "at most", a "may" does demand."""
    if clause.modal != "may" or is_negated(clause) or marks_in(clause.modifiers, "only"):
        return False
    test = clause.predicate.test
    limits = isinstance(test, Range) or (isinstance(test, Bound) and test.op in ("<=", ">="))
    timed = any(time.high for time in times_in(clause.modifiers))
    restricted = guards_in(clause.modifiers, "only", "only_after", "iff")
    neither = isinstance(clause.subject, Nouns) and clause.subject.op == "neither"
    return not (limits or timed or restricted or neither)


def _in_demand(clause: Clause) -> Iterator[NoReadingError]:
    test, verb = clause.predicate.test, clause.predicate.verb
    exists = isinstance(test, State) and not test.word and verb is not None and verb.key == "be"
    if exists and isinstance(clause.subject, Restricted):
        yield NoReadingError(clause.span, "It says that something exists.", temporal=False)
    alone = not clause.modal and not clause.predicate.target and isinstance(test, State)
    if (
        alone
        and verb
        and "third" not in verb.forms
        and clause.subject
        and kinds.is_measure(noun_of(verb))
    ):
        yield NoReadingError(verb.span, "If this word ends a name, put a verb after it.")
    for guard in guards_in(clause.middle):
        if clause.subject and is_numeric(test) and _extends_name(guard, clause.subject):
            reason = "Put this first if it is a condition, or quote the name that it is part of."
            yield NoReadingError(guard.span, reason)
    starts = isinstance(test, State) and any(word == "from" for word, _ in test.tail)
    if starts and guards_in(clause.modifiers, "until"):
        yield NoReadingError(test.span, "If this says when it starts, write “when …” for “from”.")


def _extends_name(guard: Guard, subject: Subject) -> bool:
    """As in "the range until empty" and "the pressure after the filter"."""
    head = head_of(next(guard.chain.clauses()).subject)
    place = guard.marker.key == "after" and head in words("place_in_line")
    return adjoins(subject.span, guard.span) and (place or guard.kind in ("until", "before"))


def _mixes_and_or(chain: Chain) -> bool:
    """Whether a row of nouns has both words, and nothing that says which binds first."""
    groups = (item.subject for item in chain.items if isinstance(item, Clause))
    inner = {group.op for group in groups if isinstance(group, Nouns) and not group.marked}
    outer = {link.op for link in chain.links if not link.loose}
    return bool(inner) and inner | outer == {"and", "or"}


def _in_condition(guard: Guard, demand: Clause) -> Iterator[NoReadingError]:
    clauses = list(guard.chain.clauses())
    if guard.marker.key in words("noun_guard") and _mixes_and_or(guard.chain):
        yield NoReadingError(guard.span, "Put brackets around what belongs together.")
    for clause in clauses:
        test, head = clause.predicate.test, head_of(clause.subject)
        if guard.kind == "unless" and head in words("brief_event"):
            yield NoReadingError(guard.span, "Say instead for how long at most the limit may fail.")
        if guard.kind == "before" and is_bare_noun(clause) and head in words("place_in_line"):
            yield NoReadingError(guard.span, "This names a place, and not a time.")
        if isinstance(test, Same) and len(clauses) == 1 and not times_in(clause.modifiers):
            yield NoReadingError(clause.span, "Say for how long this must go on.")
        exact = isinstance(test, Bound) and test.op == "to" and guard.marker.key == "at"
        if exact and not is_numeric(demand.predicate.test):
            reason = "Say whether this holds from this value up, from it down, or just there."
            yield NoReadingError(guard.span, reason)
