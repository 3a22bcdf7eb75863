"""An assistant's wording, which waits under its requirement until a person accepts it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from clarifystl.documents import Proposal, Requirement
from clarifystl.loop.interpretation import fingerprint, wording_of
from clarifystl_models.analysis import QUESTION_CODES, Analysis, Span
from clarifystl_models.engines.drift import described, drift
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.suggestions import Suggestion, offering, suggested

_BY = "an assistant"


def _of_all_above(requirement: Requirement) -> str:
    return fingerprint(requirement.lead_in, requirement.text, wording_of(requirement))


def proposing(requirement: Requirement, wording: str) -> Proposal:
    return Proposal(wording, (_of_all_above(requirement),))


def with_proposal(
    analysis: Analysis, requirement: Requirement, read: Callable[[str], Analysis]
) -> Analysis:
    """It never closes a question: where one is open, it is one more answer to pick."""
    note = requirement.notes.proposal
    if note is None or not note.text or analysis.status == "clear":
        return analysis
    if note.fingerprints[:1] not in ((), (_of_all_above(requirement),)):
        return analysis
    if first := next((f for f in analysis.findings if f.code in QUESTION_CODES), None):
        reading = read(note.text)
        option = Suggestion(note.text, note.text, reading.formula or reading.proposal, _BY)
        sentences = (offering(s, option) if first in s.findings else s for s in analysis.sentences)
        return replace(analysis, sentences=tuple(sentences))
    try:
        sentence = suggested(analysis.text, Span(0, len(analysis.text)), note.text, read, _BY)
    except RejectedError:
        return analysis
    # An assistant that edits the file itself has passed no check.
    if changes := drift(analysis, note.text):
        sentence = replace(
            sentence, reason=f"{sentence.reason or ''} It {described(changes)}.".lstrip()
        )
    return replace(analysis, sentences=(sentence,))
