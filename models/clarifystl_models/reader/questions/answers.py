"""From a typed answer to the edits that could write it into the sentence."""

from __future__ import annotations

import re

from clarifystl_models.analysis import UnsettledError
from clarifystl_models.reader.frame import Edit, Hole, TimeSlot, ValueSlot, WordsSlot
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Clause, Noun
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions.measures import SLOTS, measure_edits
from clarifystl_models.reader.questions.phrases import parse_phrase
from clarifystl_models.reader.questions.picking import pick_reading
from clarifystl_models.reader.questions.time_answers import time_edits
from clarifystl_models.reader.questions.value_answers import value_edits


def edits_for(text: str, hole: Hole, answer: str) -> list[tuple[Edit, ...]]:
    """Best first. Raises UnsettledError with the reason if the answer is of the wrong kind."""
    answer = " ".join(answer.split()).rstrip(".")
    if not answer:
        raise UnsettledError("The answer is empty.")
    slot = hole.slot
    labelled = next((c for c in hole.choices if c.label.casefold() == answer.casefold()), None)
    if labelled:
        return [labelled.edits]
    if isinstance(slot, TimeSlot):
        return (measure_edits if slot.kind in SLOTS else time_edits)(slot, answer)
    if isinstance(slot, ValueSlot):
        return value_edits(text, slot, answer)
    says_condition = slot is not None and slot.kind == "condition" and _opens_with_guard(answer)
    if not says_condition and (picked := pick_reading(hole, answer)):
        return [picked.edits]
    if slot is None:
        labels = " or ".join(f"“{choice.label}”" for choice in hole.choices)
        raise UnsettledError(f"That does not pick one reading. Answer {labels}.")
    said = _condition(slot, answer) if slot.kind == "condition" else _noun(answer)
    first = f"{said.split(' ')[0]} "
    return [
        (
            (
                span,
                pattern.format(
                    said.removeprefix(first) if text[: span.start].endswith(first) else said
                ),
            ),
        )
        for span, pattern in slot.places
    ]


def _opens_with_guard(answer: str) -> bool:
    first = answer.lower().removeprefix("only ").split(" ")
    return any(
        is_in(" ".join(first[:n]), "guard", "noun_guard", "setting", "link") for n in (1, 2, 3, 4)
    )


def _condition(slot: WordsSlot, answer: str) -> str:
    if _opens_with_guard(answer):
        return answer[0].lower() + answer[1:]
    if len(answer.split()) == 1 and not re.search(r"[_<>=]", answer):
        raise UnsettledError("Give the condition as a clause, such as “when the lid is open”.")
    clause: Clause | None = (
        None if parse_phrase(answer, "statement") else parse_phrase(answer, "phrase")
    )
    if (
        clause
        and clause.predicate
        and clause.verb is None
        and answer[clause.predicate.start].isalpha()
    ):
        answer = f"{answer[: clause.predicate.start]}is {answer[clause.predicate.start :]}"
    return f"{slot.guard} {answer}"


def _noun(answer: str) -> str:
    noun: Noun | None = parse_phrase(answer, "name")
    if (
        noun is None
        or not noun.words
        or noun.head == "one"
        or (is_in(noun.head, "generic_noun") and len(noun.words) == 1)
    ):
        raise UnsettledError("Name the signal, such as “the inlet pressure”.")
    return answer if noun.determiner or kinds.is_symbol(noun) else f"the {answer}"
