"""What is reported about one requirement, with the severity that the settings give it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clarifystl import codes
from clarifystl.codes import Severity
from clarifystl.documents import Approval, Interpretation, Requirement
from clarifystl.loop import separators
from clarifystl.loop.approval import Approved
from clarifystl.loop.interpretation import Interpreted
from clarifystl.loop.stored import Stored
from clarifystl.settings import Settings
from clarifystl_models.analysis import Analysis, Finding, Sentence, Span
from clarifystl_models.engines.drift import described
from stl_grammar.printer import to_text


class Related(NamedTuple):
    requirement: Requirement
    note: str


class Problem(NamedTuple):
    code: str
    severity: Severity
    message: str
    span: Span  # in the English that is read, or in its stored formula
    on_formula: bool = False
    finding: Finding | None = None
    related: tuple[Related, ...] = ()
    on_note: type | None = None  # it is about the whole note of this kind

    @property
    def is_finding(self) -> bool:
        """`unread` and `proposed` only inform, unless the settings make more of them."""
        return self.severity != "hint" or self.code not in (codes.UNREAD, codes.PROPOSED)


def asked(finding: Finding) -> str:
    """A model's questions are needless more often than the reader's, so they say whose they are."""
    by_model = finding.engine not in ("builtin", separators.ENGINE)
    return f"A model asks: {finding.question}" if by_model else finding.question


def _notice(sentence: Sentence) -> tuple[str, str, Span] | None:
    if sentence.status == "unread":
        message = sentence.reason or "This sentence could not be read."
        if sentence.rewording:
            message += f" This wording can be read: “{sentence.rewording.rewrite}”"
        return codes.UNREAD, message, sentence.stopped_at or sentence.span
    if sentence.proposal is not None:
        from stl_grammar.readback import read_back

        stl, meaning = to_text(sentence.proposal), read_back(sentence.proposal)
        return codes.PROPOSED, f"A model proposes {stl}, which says: {meaning}", sentence.span
    return None


def problems_of(analysis: Analysis, stored: Stored | None, settings: Settings) -> Iterator[Problem]:
    for finding in analysis.findings:
        key = codes.MISSING_DEADLINE if finding.missing_deadline else finding.code
        if severity := settings.severity_of(key):
            yield Problem(finding.code, severity, asked(finding), finding.span, finding=finding)

    if stored and stored.state != "current":
        code = codes.STALE_FORMULA if stored.state == "stale" else codes.INVALID_FORMULA
        start = max(min(stored.column, len(stored.text)) - 1, 0)
        if severity := settings.severity_of(code):
            yield Problem(code, severity, stored.why, Span(start, len(stored.text)), True)

    # A person's formula says what we could not read, so there is nothing left to point at.
    if not (stored and stored.by_person and stored.state == "current"):
        for code, message, span in filter(None, map(_notice, analysis.sentences)):
            if severity := settings.severity_of(code):
                yield Problem(code, severity, message, span)


def problems_of_notes(
    interpreted: Interpreted | None, approved: Approved | None, settings: Settings
) -> Iterator[Problem]:
    found: list[tuple[str, str, type]] = []
    if interpreted and interpreted.state == "stale":
        message = "The requirement has changed since this interpretation was written."
        found.append((codes.STALE_INTERPRETATION, message, Interpretation))
    elif interpreted and interpreted.drift and not (approved and approved.state == "current"):
        message = f"This interpretation {described(interpreted.drift)}, and no answer says so."
        found.append((codes.INTERPRETATION_DIFFERS, message, Interpretation))
    if approved and approved.state == "stale":
        found.append((codes.STALE_APPROVAL, approved.why, Approval))
    for code, message, kind in found:
        if severity := settings.severity_of(code):
            yield Problem(code, severity, message, Span(0, 0), on_note=kind)
