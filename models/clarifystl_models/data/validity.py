"""The check that drops a mutated sentence which is no longer English, or is not mutated at all."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from clarifystl_models.data.examples import CLOSE, OPEN, Example

_BREAKS = {
    "it repeats a word": r"\b([a-z]+) \1\b",
    "its punctuation is broken": rf"\s,|\s\.(?!\d)|,,|,\.|^\W*,|  |[{OPEN}{CLOSE}]",
    "it ends in mid-phrase": r"\b(?:the|an|of|than|and|or|within|shall|must|if|when)[.,](?!\w)",
    "an article has no noun": r"\b(?:the|an?) (?:the|an?|is|shall|must|it|and|or)\b",
    "two prepositions meet": r"\b(?:within|for|than|at least|at most) (?:within|for|after)\b",
}


def why_invalid(example: Example) -> str | None:
    text, twin = example.text, example.twin or ""
    if not example.marks:
        return "no words are marked as doubtful"
    if text == twin:
        return "nothing changed"
    if len(text.split()) < 4:
        return "it is too short to be a requirement"
    if text.count("(") != text.count(")") and twin.count("(") == twin.count(")"):
        return "a bracket is left open"
    for reason, pattern in _BREAKS.items():
        # What the author wrote is not ours to judge: only new faults count.
        if len(re.findall(pattern, text)) > len(re.findall(pattern, twin)):
            return reason
    if SequenceMatcher(None, text.lower().split(), twin.lower().split()).ratio() < 0.3:
        return "it is no longer the same requirement"
    return None
