"""What a learned detector found, and the question that goes with it when no LLM words one."""

from __future__ import annotations

import re
from typing import NamedTuple

from clarifystl_models import analysis
from clarifystl_models.analysis import Finding, Span

_QUESTIONS = {
    analysis.VAGUE_TEMPORAL: 'What time, as a number with a unit, is meant by "{}"?',
    analysis.VAGUE_NUMERICAL: 'What value, as a number with its unit, counts as "{}"?',
    analysis.VAGUE_CONDITIONAL: 'Under exactly which condition does this apply ("{}")?',
    analysis.AMBIGUOUS_REFERENTIAL: 'Which signal does "{}" refer to?',
    analysis.AMBIGUOUS_SEMANTIC: '"{}" can be read in more than one way. Which is meant?',
}
_NO_DEADLINE = 'Within how long must this happen ("{}")?'
_AFTER_MODAL = re.compile(r"\b(?:shall|must|should|will)(?: be)? $")
# Real text also demands without a modal: "If it rains, close it", "the flag is set".
_BEFORE_BARE_VERB = re.compile(r"(?:[,;]|\b(?:then|to|is|are)) $")
_ADVERB = re.compile(r"(?:\w+ly|soon|often|later?|fast)\b")


class Detection(NamedTuple):
    code: str
    score: float
    start: int
    end: int


def to_finding(text: str, detection: Detection, offset: int = 0) -> Finding:
    """`offset` is where `text` starts in its requirement."""
    code, _, start, end = detection
    phrase = text[start:end]
    is_bare = " " not in phrase and _BEFORE_BARE_VERB.search(text[:start])
    is_action = (is_bare or _AFTER_MODAL.search(text[:start])) and not _ADVERB.match(phrase)
    question = _NO_DEADLINE if code == analysis.VAGUE_TEMPORAL and is_action else _QUESTIONS[code]
    span = Span(start + offset, end + offset)
    return Finding(code, span, phrase, question.format(phrase), engine="learned")
