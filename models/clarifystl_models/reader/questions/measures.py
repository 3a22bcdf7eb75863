"""Questions about what a measure lacks: its window, or its tolerance."""

from __future__ import annotations

import re

from clarifystl_models.analysis import VAGUE_NUMERICAL, VAGUE_TEMPORAL, Span, UnsettledError
from clarifystl_models.reader.frame import Edit, Hole, TimeSlot, at
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.grammar.syntax import Amount, Blank, Value
from clarifystl_models.reader.questions.phrases import parse_phrase

SLOTS = ("sliding", "tolerance")
_BEFORE_TOLERANCE = re.compile(r"^(?:within|±|\+/?-|plus or minus|give or take| )+", re.I)
_BEFORE_LENGTH = re.compile(r"^(?:(?:in|within|over|during|per|any|every|each|the last) )+", re.I)


def ask_window(context: Context, span: Span, end: int, given: Value | None = None) -> None:
    """The answer goes in at `end`, or in place of a length that has no number."""
    place = (given.span, "{}") if isinstance(given, Blank) else (at(end), " in any {}")
    question = f"Over how long a time is “{context.phrase(span)}” measured?"
    context.ask(Hole(VAGUE_TEMPORAL, span, question, TimeSlot((place,), "sliding")))


def ask_tolerance(context: Context, span: Span) -> None:
    question = f"How far from “{context.words(span)}” may it be?"
    slot = TimeSlot(((at(span.end), " ± {}"),), "tolerance")
    context.ask(Hole(VAGUE_NUMERICAL, span, question, slot))


def measure_edits(slot: TimeSlot, answer: str) -> list[tuple[Edit, ...]]:
    if slot.kind == "tolerance":
        said = _BEFORE_TOLERANCE.sub("", answer)
        amount = parse_phrase(said, "amount")
        if not isinstance(amount, Amount) or amount.unit is None:
            raise UnsettledError("Give a tolerance with its unit, such as “10 %” or “20 ms”.")
    else:
        said = re.sub(r"^an? (?=[a-z]+$)", "", _BEFORE_LENGTH.sub("", answer))
        if isinstance(parse_phrase(said, "extent"), Blank | None):
            raise UnsettledError("Give a length of time, such as “10 s”.")
    return [((span, pattern.format(said)),) for span, pattern in slot.places]
