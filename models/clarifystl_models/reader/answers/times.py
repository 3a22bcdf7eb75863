"""Answers that give a time, or only its length."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models.analysis import Span, UnsettledError
from clarifystl_models.reader import kinds
from clarifystl_models.reader.answers.wording import quantity_in, spaced
from clarifystl_models.reader.gaps import Edits, Slot
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.parsing import parse_phrase
from clarifystl_models.reader.syntax import Guard, Noun, Time, VagueGuard
from clarifystl_models.reader.tokens import tokenize

_FOR_ALL = re.compile(
    r"(?:for )?(?:both|each|all)(?: of them| two| three)?[,:]? (.+)"
    r"|(.+?),? (?:for )?(?:both|each|all)(?: of them| three)?",
    re.I,
)
_ADVERBS = {
    "at the same instant": "immediately",
    "same instant": "immediately",
    "same cycle": "in the same cycle",
    "right then": "immediately",
    "next cycle": "within 1 cycle",
    "no deadline": "eventually",
}


def write_time(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    if shared := _FOR_ALL.fullmatch(answer):
        answer = shared[1] or shared[2]
        if slot.outer:
            word = "both" if "both" in shared[0].lower() else "all"
            for ((_, said),) in write_time(
                text, slot._replace(span=slot.outer, outer=None), answer
            ):
                yield ((slot.outer, f", {word}{said}"),)
    answer = _ADVERBS.get(answer.lower(), answer)
    time = _time_in(answer)
    if time and _fits(time, slot):
        said = answer
        if time.anchor and time.high and _is_anchored(text, slot.span):
            said = answer[: time.high.span.end]
        yield (spaced(text, slot.span, said),)
    if slot.hint.endswith("every") and (rate := _time_in(f"at {answer}")) and rate.kind == "rate":
        yield (spaced(text, slot.span, f"at {answer}"),)
    if slot.hint == "within" and re.match(r"at least|more than|no less|min|>", answer, re.I):
        raise UnsettledError("That is a least time. Give the deadline, such as “within 2 s”.")
    guard = parse_phrase(answer, "guard")
    if isinstance(guard, Guard | VagueGuard) and guard.kind in ("until", "while"):
        yield (spaced(text, slot.span, answer),)
    yield (spaced(text, slot.span, f"{_preposition(slot, answer)} {_length_in(answer, None)}"),)


def write_length(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    unit = answer.removeprefix("in ")
    if slot.hint and kinds.is_time_unit(unit):  # the sentence has the number already
        yield ((slot.span, f"{slot.hint} {unit}"),)
        return
    preposition = text[slot.outer.start : slot.span.start].strip().lower() if slot.outer else ""
    time = _time_in(answer)
    if slot.outer and time and time.anchor is None:
        says_more = time.high is None or time.low is not None or preposition.startswith("after")
        if says_more:
            yield ((slot.outer, answer),)
    length = _length_in(answer, slot.unit)
    if slot.outer and preposition == "after":
        yield ((slot.outer, f"within {length}"),)
    yield ((slot.span, length),)


def _time_in(answer: str) -> Time | None:
    """The answer as a whole time, if it is a definite one."""
    time: Time | None = parse_phrase(answer, "time") or parse_phrase(answer, "adverb")
    return time if time and time.vague is None else None


def _fits(time: Time, slot: Slot) -> bool:
    """A bare "after 5 s" would raise a new question, and "at most" cannot replace "too long"."""
    bare_after = time.kind == "after" and not time.anchor
    return (
        not bare_after
        and not time.bare
        and not (time.kind == "for_at_most" and slot.hint == "for more than")
    )


def _is_anchored(text: str, span: Span) -> bool:
    """Whether the sentence says already what the time counts from: "soon after the crash"."""
    return span.end > span.start and bool(re.match(r" (?:after|following)\b", text[span.end :]))


def _preposition(slot: Slot, answer: str) -> str:
    if slot.hint == "for" and re.match(r"at most|no more than|up to|max", answer, re.I):
        return "for at most"
    if slot.hint == "within" and re.match(r"under|less than|<(?!=)", answer):
        return "in under"
    return slot.hint


def _length_in(answer: str, unit: str | None) -> str:
    found = quantity_in(answer)
    if found is None:
        named = parse_phrase(answer, "length")
        if isinstance(named, Noun):
            return answer
        raise UnsettledError("Give a length of time, such as “200 ms”.")
    said, quantity = found
    if any(token.key in words("roughly") for token in tokenize(answer)):
        raise UnsettledError("That is still approximate. Give the exact limit.")
    if quantity.unit is None and unit is None:
        raise UnsettledError(f"“{said}” needs a unit of time, such as s or ms.")
    if quantity.unit and not kinds.is_time_unit(quantity.unit):
        raise UnsettledError(f"“{said}” is not a length of time.")
    if quantity.value < 0:
        raise UnsettledError("A length of time cannot be negative.")
    return said if quantity.unit else f"{said} {unit}"
