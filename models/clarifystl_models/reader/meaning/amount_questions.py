"""Questions about a threshold, an amount or a tolerance that has no number."""

from __future__ import annotations

import re

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_CONDITIONAL, VAGUE_NUMERICAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Edits, Gap, Slot, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.morphology import is_plural
from clarifystl_models.reader.syntax import Clause, Noun, Quantity, Vague
from clarifystl_models.reader.tokens import Token

_SIDE = {"above": "Above what value", "below": "Below what value"}
# These name one value or one of two things, so they need no number.
_NOT_GRADING = ("normal", "nominal", "constant", "lower")


def ask_amount(context: Context, clause: Clause, subject: Span | None, test: Vague) -> None:
    span, direction = test.span, test.direction
    what = context.phrase(subject) if subject else "it"
    if test.kind == "amount":
        _ask_by_or_to(context, what, test)
        return
    whole = Span(clause.subject.span.start, clause.predicate.span.end) if clause.subject else None
    centre = context.words(test.centre.span) if test.centre else ""
    if test.centre and test.kind == "approach":
        question = f"How close to {centre} must {what} be?"
        slot = Slot("approach", span, centre, whole)
    elif test.centre and test.kind in ("near", "rough"):
        unit = test.centre.unit if isinstance(test.centre, Quantity) else None
        question = f"How far from {centre} may {what} be?"
        slot = Slot("tolerance", span, centre, whole, unit=unit)
    elif test.centre and test.plain:
        side = "away from" if direction == "either" else direction
        question = f"By how much must {what} be {side} {centre}?"
        slot = Slot("margin", span, f"{direction} {centre}", whole)
    elif test.kind == "region":
        question = f"At what values does {what} count as outside its range?"
        slot = Slot("region", span, "be" if clause.modal else "is", whole)
    elif test.kind in ("trend", "manner"):
        verb, target = test.plain.span if test.plain else span, clause.predicate.target
        kept = max(verb.end, target.span.end if target else 0)
        span = span if test.kind == "manner" else verb
        question = _trend_question(context, clause, what, test, context.words(verb))
        slot = Slot("trend", Span(kept, max(kept, clause.predicate.span.end)), direction, whole)
    else:
        be = "are" if is_plural(what.rsplit(" ", 1)[-1]) else "is"
        question = f"{_SIDE.get(direction, 'At what values')} {be} {what} “{context.words(span)}”?"
        slot = Slot("test", span, direction, whole)
    context.ask(Gap(VAGUE_NUMERICAL, span, question, slot, definable=test.kind == "grade"))


def _trend_question(context: Context, clause: Clause, what: str, test: Vague, verb: str) -> str:
    if test.kind == "manner" or not clause.modal:
        return f"What measured value does “{context.words(test.span)}” stand for?"
    if verb.endswith("ed"):
        verb = f"be {verb}"
    if clause.negation and test.direction in _SIDE:
        return f"{_SIDE[test.direction]} must {what} not {verb}?"
    return f"To what value must {what} {verb}?"


def _ask_by_or_to(context: Context, what: str, test: Vague) -> None:
    amount = context.words(test.span)
    side = "or more" if test.direction == "above" else "or less"
    start = f"the initial {what.removeprefix('the ')}"
    choices = (
        Choice(
            f"to {amount} {side}",
            ((test.span, f"to {amount} {side}"),),
            r"^(?:\w+ )?to\b|absolute|final",
        ),
        Choice(
            f"by {amount}",
            ((test.span, f"to at least {amount} {test.direction} {start}"),),
            r"\bby\b|relative",
        ),
    )
    question = f"Must {what} change to {amount}, or by {amount}?"
    slot = Slot("trend", test.span, test.direction)
    context.ask(Gap(AMBIGUOUS_SEMANTIC, test.span, question, slot, choices))


def ask_graded_noun(context: Context, noun: Noun, *, is_flag: bool) -> bool:
    """Whether the noun raised a question: "strong wind" does, "a low-pressure alarm" does not."""
    for _, part in noun.tail:
        ask_graded_noun(context, part, is_flag=is_flag)
    keys = [token.key for token in noun.words]
    # "A serious fault" is vague; "the excessive speed alarm" is a name.
    names_indicator = noun.head in words("indicator") and not (
        len(keys) == 2 and keys[0] in words("vague_quality")
    )
    if len(keys) < 2 or names_indicator or keys[-2:] == ["high", "voltage"]:
        return False
    if keys[0] in words("unnamed_kind") and noun.determiner != "the":
        question = f"Exactly what counts as “{context.words(noun.span)}”?"
        choices = _leave_out(context.text, noun.span)
        context.ask(Gap(VAGUE_CONDITIONAL, noun.span, question, Slot("noun", noun.span), choices))
        return True
    if is_flag and noun.head in words("open_range_noun") and not noun.determiner:
        question = f"Which values are “{context.words(noun.span)}”?"
        slot = Slot("amount", at(noun.span.end), "either", noun.span, noun.words[0].span)
        context.ask(Gap(VAGUE_NUMERICAL, noun.span, question, slot))
        return True
    token = _grading_word(noun, is_flag)
    if token is None:
        return False
    span = Span(token.span.start, noun.words[-1].span.end)
    if context.is_waived(VAGUE_NUMERICAL, span):
        return False
    verb = "count" if is_plural(noun.head) else "counts"
    question = (
        f"What {context.words(Span(token.span.end, span.end))} {verb} as “{token.text.lower()}”?"
    )
    direction = words("graded").get(token.key, "either")
    slot = Slot("amount", at(noun.span.end), direction, noun.span, token.span)
    context.ask(Gap(VAGUE_NUMERICAL, span, question, slot))
    return True


def _grading_word(noun: Noun, is_flag: bool) -> Token | None:
    first = noun.words[0]
    graded = first.key in words("graded") and first.key not in _NOT_GRADING
    if (
        is_flag
        and graded
        and noun.determiner != "the"
        and (kinds.is_measure(noun) or noun.head in words("surroundings"))
    ):
        return first
    return next((token for token in noun.words[:-1] if token.key in words("vague_quality")), None)


def _leave_out(text: str, item: Span) -> tuple[Choice, ...]:
    """The choice to drop the last item of a list: "A, B or other faults" becomes "A or B"."""
    link = re.search(r",? (?:or|and) $", text[: item.start])
    if link is None:
        return ()
    edits: Edits = ((Span(link.start(), item.end), ""),)
    before = text[: link.start()]
    comma = re.search(r",(?= [^,]*$)", before)
    if comma and before.count(",") == 1 and not re.search(r"\b(?:shall|must|will)\b", before):
        edits += ((Span(*comma.span()), link[0].strip(",").rstrip()),)
    return (Choice("nothing else", edits, r"\bonly\b|\bjust\b|nothing|none|no other"),)
