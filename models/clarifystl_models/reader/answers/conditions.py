"""Answers that give a condition, or name the thing that is meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models.analysis import UnsettledError
from clarifystl_models.reader import kinds
from clarifystl_models.reader.answers.wording import as_clause, spaced
from clarifystl_models.reader.gaps import Edits, Slot, at
from clarifystl_models.reader.parsing import parse_phrase
from clarifystl_models.reader.syntax import Guard, Noun

_NO_CONDITION = re.compile(
    r"(?:always|at all times|in (?:all|every) cases?|unconditionally|no (?:condition|exception)s?"
    r"|never|none|drop|remove|delete)\b(?! (?:when|if|while|unless|except))",
    re.I,
)


def as_condition(answer: str, marker: str) -> str | None:
    """The answer as a condition. `marker` opens it, unless it has a "when" of its own."""
    if re.search(r"\bthe (?:first|second|former|latter)\b(?! \d)", answer, re.I):
        return None
    answer = re.sub(r"^(?:from|of|since)(?: when)? ", "after ", answer, flags=re.I)
    if isinstance(parse_phrase(answer, "guard"), Guard):
        return answer[0].lower() + answer[1:]
    clause = as_clause(answer)
    return f"{marker} {clause}" if clause else None


def write_condition(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    span = slot.span
    before, after = text[: span.start], text[span.end :]
    if _NO_CONDITION.match(answer):
        yield ((span, "" if slot.hint == "unless" or before else "at all times"),)
    extends_list = slot.hint.startswith(",")
    said = as_condition(answer, "when" if extends_list else slot.hint)
    if said is None:
        if span.start == span.end and isinstance(parse_phrase(answer, "noun"), Noun):
            yield (spaced(text, span, f"after {answer}"),)
        raise UnsettledError("Give a condition, such as “when the pressure is above 8 bar”.")
    if extends_list or (slot.hint == "unless" and said.startswith(("when ", "if ", "while "))):
        said = f"{slot.hint} {said.partition(' ')[2]}"
    elif before.endswith("only "):
        said = said.removeprefix("only ")
    if re.search(r"\b(?:shall|must|should|will|may)\s+(?:be\s+)?$", before):
        # In "shall normally be …", a condition cannot stand where the vague word did.
        end = span.end + len(re.split(r"\.(?:\s|$)", after)[0])
        yield ((span, ""), (at(end), f" {said}"))
    opens = before.rstrip()[-1:] in ("", ".") and not after.startswith(",")
    yield (spaced(text, span, f"{said}," if opens else said),)


def write_noun(_text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    noun = parse_phrase(answer, "object")
    if noun is None or (isinstance(noun, Noun) and _names_nothing(noun)):
        raise UnsettledError("Name the signal or the part that is meant.")
    bare = isinstance(noun, Noun) and _needs_article(noun)
    yield ((slot.span, f"the {answer}" if bare else answer),)


def _names_nothing(noun: Noun) -> bool:
    return bool(noun.pronoun) or noun.head in ("one", "signal", "value")


def _needs_article(noun: Noun) -> bool:
    return not (noun.determiner or kinds.is_symbol(noun) or noun.head[-1:].isdigit())
