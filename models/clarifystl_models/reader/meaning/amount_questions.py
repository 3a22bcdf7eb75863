"""Questions about a threshold, an amount or a tolerance that has no number."""

from __future__ import annotations

import re

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_CONDITIONAL, VAGUE_NUMERICAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.syntax import Clause, Noun, Quantity, Vague


def ask_amount(context: Context, clause: Clause, subject: Span | None, test: Vague) -> None:
    said = context.words(test.span)
    what = context.phrase(subject) if subject else "it"
    whole = Span(clause.subject.span.start, clause.predicate.span.end) if clause.subject else None
    if test.kind == "amount":
        _ask_by_or_to(context, what, test)
        return
    span = test.span
    if test.kind == "approach" and test.centre:
        centre = context.words(test.centre.span)
        question = f"How close to {centre} must {what} be?"
        slot = Slot("approach", span, centre, whole)
    elif test.kind in ("near", "rough") and test.centre:
        centre = context.words(test.centre.span)
        unit = test.centre.unit if isinstance(test.centre, Quantity) else None
        question = f"How far from {centre} may {what} be?"
        slot = Slot("tolerance", span, centre, whole, unit=unit)
    elif test.centre and test.plain:
        centre = context.words(test.centre.span)
        question = f"By how much must {what} be {test.direction if test.direction != 'either' else 'away from'} {centre}?"
        slot = Slot("margin", span, f"{test.direction} {centre}", whole)
    elif test.kind == "region":
        question = f"At what values does {what} count as outside its range?"
        slot = Slot("region", span, "be" if clause.modal else "is", whole)
    elif test.kind in ("trend", "manner"):
        end = clause.predicate.span.end
        target = clause.predicate.target
        verb = test.plain.span if test.plain else span
        kept = max(verb.end, target.span.end if target else 0)
        span = test.span if test.kind == "manner" else verb
        question = f"To what value must {what} {context.words(verb)}?"
        if clause.negation and test.direction in ("above", "below"):
            question = f"{test.direction.title()} what value must {what} not {context.words(verb)}?"
        if test.kind == "manner" or not clause.modal:
            question = f"At what value of {what} does “{said}” hold?"
        slot = Slot("trend", Span(kept, max(kept, end)), test.direction, whole)
    else:
        side = {"above": "Above what value", "below": "Below what value"}.get(
            test.direction, "At what values"
        )
        question = f"{side} is {what} “{said}”?"
        slot = Slot("test", span, test.direction, whole)
    context.ask(Gap(VAGUE_NUMERICAL, span, question, slot, definable=test.kind == "grade"))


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
    context.ask(
        Gap(
            AMBIGUOUS_SEMANTIC,
            test.span,
            question,
            Slot("trend", test.span, test.direction),
            choices,
        )
    )


def ask_graded_noun(context: Context, noun: Noun, *, is_flag: bool) -> bool:
    """ "Strong wind" needs a number; "the high beam" and "a low-pressure alarm" do not."""
    for _, part in noun.tail:
        ask_graded_noun(context, part, is_flag=is_flag)
    keys = [token.key for token in noun.words]
    if len(keys) < 2 or noun.head in words("indicator") or keys[-2:] == ["high", "voltage"]:
        return False
    if keys[0] in words("unnamed_kind") and noun.determiner != "the":
        question = f"Exactly what counts as “{context.words(noun.span)}”?"
        listed = re.search(r",? (?:or|and) $", context.text[: noun.span.start])
        choices: tuple[Choice, ...] = ()
        if listed:
            edits = [(Span(listed.start(), noun.span.end), "")]
            if comma := re.search(r",(?= [^,]*$)", context.text[: listed.start()]):
                edits += (
                    [(Span(*comma.span()), listed[0].strip(",").rstrip())]
                    if context.text[: comma.start()].count(",") == 0
                    and not re.search(r"\b(?:shall|must|will)\b", context.text[: listed.start()])
                    else []
                )
            choices = (
                Choice("nothing else", tuple(edits), r"\bonly\b|\bjust\b|nothing|none|no other"),
            )
        context.ask(Gap(VAGUE_CONDITIONAL, noun.span, question, Slot("noun", noun.span), choices))
        return True
    if (
        is_flag
        and noun.head
        in ("speeds", "temperatures", "pressures", "altitudes", "loads", "voltages", "currents")
        and not noun.determiner
    ):
        question = f"Which values are “{context.words(noun.span)}”?"
        context.ask(
            Gap(
                VAGUE_NUMERICAL,
                noun.span,
                question,
                Slot("amount", at(noun.span.end), "either", noun.span, noun.words[0].span),
            )
        )
        return True
    measured = is_flag and kinds.is_measure(noun) and noun.determiner != "the"
    for token in noun.words[:-1]:
        graded = (
            measured
            and token.key in words("graded")
            and token.key not in ("normal", "nominal", "constant", "lower")
        )
        if token.key in words("vague_quality") or (graded and token is noun.words[0]):
            if context.is_waived(VAGUE_NUMERICAL, Span(token.span.start, noun.words[-1].span.end)):
                return False
            span = Span(token.span.start, noun.words[-1].span.end)
            rest = context.words(Span(token.span.end, span.end))
            question = f"What {rest} counts as “{token.text.lower()}”?"
            direction = words("graded").get(token.key, "either")
            slot = Slot("amount", at(noun.span.end), direction, noun.span, token.span)
            context.ask(Gap(VAGUE_NUMERICAL, span, question, slot))
            return True
    return False
