"""Which of the offered readings an answer in free words picks."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clarifystl_models.analysis import VAGUE_CONDITIONAL
from clarifystl_models.reader.frame import Choice, Hole, WordsSlot
from clarifystl_models.reader.questions.phrases import content_words

# "C only goes with B" binds the two, whichever of them it names.
_BINDS = re.compile(r"\bonly\b.* (?:to|with|for)\b|with .* only")
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "latter": -1, "last": -1}


def pick_reading(hole: Hole, answer: str) -> Choice | None:
    """The one reading that the answer picks. In doubt there is none: a wrong pick is worse."""
    choices, lower = hole.choices, answer.lower()
    if not choices:
        return None
    if numbered := _by_number(hole, lower):
        return numbered
    said = content_words(answer)
    named = _named(choices, said)
    cued = [choice for choice in choices if choice.cue and re.search(choice.cue, lower)]
    if any(choice.cue and choice.about for choice in choices):
        if any("both cases" in choice.cue for choice in choices) and (
            not cued or (len(cued) == 1 and _BINDS.search(lower))
        ):
            return cued[0] if cued and "not" not in lower.split() else None
        if re.search(r"\bnot\b|n't\b", lower) and not any(re.search(r"not\b", c.cue) for c in cued):
            return None  # "X alone is not enough" has the cue of the opposite reading
        return _by_cue_and_name(choices, said, cued, named)
    ordinal = re.fullmatch(r"(?:the )?(\w+)(?: one)?", lower)
    if not named and ordinal and ordinal[1] in _ORDINALS and all(c.about for c in choices[:2]):
        return choices[min(_ORDINALS[ordinal[1]], len(choices) - 1)]
    if len(cued) > 1 and hole.code == VAGUE_CONDITIONAL:
        return cued[0] if re.search(r"either|\bor\b|\bif\b|when", lower) else None
    whole = [choice for choice in choices if said and content_words(choice.about) == said]
    picked = whole or cued or ([] if re.search(r"\bnot\b", lower) else named)
    return picked[0] if len(picked) == 1 else None


def _by_number(hole: Hole, answer: str) -> Choice | None:
    """A "2" is the second reading, unless it could be a value or a part of a name."""
    if not answer.isdigit() or (hole.slot and not isinstance(hole.slot, WordsSlot)):
        return None
    in_a_name = any(answer in choice.about.split() for choice in hole.choices)
    listed = 0 < int(answer) <= len(hole.choices)
    return hole.choices[int(answer) - 1] if listed and not in_a_name else None


def _named(choices: Sequence[Choice], said: set[str]) -> list[Choice]:
    """The readings of which the answer has a word that no other reading has."""
    shared = [content_words(choice.about) & said for choice in choices]
    telling = {word for word in said if sum(word in found for found in shared) == 1}
    return [choice for choice, found in zip(choices, shared, strict=True) if found & telling]


def _by_cue_and_name(
    choices: Sequence[Choice], said: set[str], cued: list[Choice], named: list[Choice]
) -> Choice | None:
    if len(cued) == 1:
        # "Only X" picks a reading only if X is what that reading is about.
        choice = cued[0]
        agrees = bool(content_words(choice.about) & said) and named in ([], cued)
        says_more = said - content_words(choice.cue) - {"case"}
        return choice if agrees or not choice.about or not says_more else None
    # Where the question is how clauses group, to name one of them does not say what it does.
    groups = any("both|either" in choice.cue for choice in choices)
    if cued or groups or len(named) != 1:
        return None
    return named[0] if all(choice.about for choice in choices) else None
