"""Questions about what a "not" covers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clarifystl_models.analysis import Span
from clarifystl_models.reader.gaps import ONLY_CUE, Choice, Edits, at
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.morphology import is_plural
from clarifystl_models.reader.shapes import is_numeric, marks_in, times_in, topic
from clarifystl_models.reader.syntax import Clause, Link, Noun, Nouns, Tests

_NOT = re.compile(r"\bnot\b")


def check_negation(context: Context, clause: Clause) -> None:
    """A "not" over "and" may deny each part, or only both together."""
    both = marks_in(clause.middle + clause.predicate.modifiers, "both")
    if context.explicit or both or times_in(clause.modifiers, "together"):
        return
    test, group = clause.predicate.test, topic(clause)
    if isinstance(test, Tests) and _is_plain_and(test) and not is_numeric(test):
        _ask_negated_states(context, test)
    elif isinstance(group, Nouns) and _is_plain_and(group):
        _ask_negated_nouns(context, clause, group)
    elif isinstance(group, Noun) and group is clause.subject:
        if is_plural(group.head) and (opens := marks_in(clause.front, "both")):
            group = group._replace(
                determiner="both", span=Span(opens[0].span.start, group.span.end)
            )
        universal = group.determiner.startswith(("both", "all", "every"))
        if universal and (word := _NOT.search(context.text, group.span.end, test.span.end)):
            _ask_negated_all(context, clause, group, Span(*word.span()))


def ask_negated_verbs(context: Context, link: Link, second: Clause) -> None:
    """As in "shall not open and close"."""
    said = context.words(second.predicate.span)
    choices = (
        Choice(f"it must {said}", ((link.span, "and shall"),), ONLY_CUE),
        Choice("it must do neither", ((link.span, "or"),), r"neither|none|each|both"),
    )
    context.doubt_meaning(link.span, f"Does “not” also cover “{said}”?", choices)


def _is_plain_and(group: Nouns | Tests) -> bool:
    return group.op == "and" and not group.marked


def _ask_negated_states(context: Context, test: Tests) -> None:
    """As in "the door is not closed and locked"."""
    *first, last = (context.words(item.span) for item in test.items)
    others = ", ".join(first)
    together = r"not both|together|same time|\bboth\b|at once"
    choices = [
        Choice("not both", ((at(test.span.start), "both "),), together),
        Choice("neither", ((test.link, "or"),), r"neither|none|each"),
    ]
    start = context.text.rfind("not ", 0, test.span.start)
    if start + len("not ") == test.span.start:
        edit = (Span(start, test.span.end), f"{last} and not {others}")
        choices.append(Choice(f"{last}, and not {others}", (edit,), r"\bonly\b|\bbut\b"))
    question = (
        f"Does “not” mean not both {others} and {last}, neither of them, or only not {others}?"
    )
    context.doubt_meaning(test.span, question, choices)


def _ask_negated_nouns(context: Context, clause: Clause, group: Nouns) -> None:
    """As in "valve A and valve B shall not be open"."""
    text, end = context.text, clause.predicate.span.end
    start = (
        clause.negation.span.start if clause.negation else text.find("not ", group.span.end, end)
    )
    word = Span(start, start + len("not "))
    neither: Edits = ((group.link, "or"),)
    if group is clause.subject and len(group.items) == 2 and text[slice(*word)] == "not ":
        neither = ((at(group.span.start), "neither "), (group.link, "nor"), (word, ""))
    together = r"not both|together|same time|simultan|at once|one (?:at a time|may|can|of them may)"
    each = r"neither|none|each|both (?:must|shall|stay|remain|are|have)"
    choices = (
        Choice("not both at the same time", ((at(end), " at the same time"),), together),
        Choice("neither of them", neither, each),
    )
    _ask_each_or_all(context, group.span, choices)


def _ask_negated_all(context: Context, clause: Clause, noun: Noun, word: Span) -> None:
    """As in "all doors shall not be open"."""
    determiner = Span(noun.span.start, noun.words[0].span.start - 1)
    end, together = at(clause.predicate.span.end), r"not (?:all|both)|together|same time|at once"
    choices = (
        Choice("none of them", ((determiner, "no"), (word, "")), r"none|neither|\bno\b|each"),
        Choice("not all at the same time", ((end, " at the same time"),), together),
    )
    _ask_each_or_all(context, noun.span, choices)


def _ask_each_or_all(context: Context, span: Span, choices: Sequence[Choice]) -> None:
    question = "is it ruled out for each of them, or only for all at once?"
    context.doubt_meaning(span, f"For {context.phrase(span)}: {question}", choices)
