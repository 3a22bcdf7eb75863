"""What is reported about one requirement, with the severity that the settings give it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clarifystl.common import codes
from clarifystl.common.codes import Severity
from clarifystl.documents import Approval, Interpretation, Requirement
from clarifystl.loop import separators
from clarifystl.loop.approval import Approved
from clarifystl.loop.english import in_english
from clarifystl.loop.interpretation import Interpreted
from clarifystl.loop.stored import Stored
from clarifystl.loop.vocabulary import faults_in, has_channel
from clarifystl.settings import Settings
from clarifystl_models.analysis import Analysis, Finding, Sentence, Span
from clarifystl_models.engines import suggestions
from clarifystl_models.engines.drift import described
from clarifystl_models.glossary import Glossary
from stl_grammar.printer import to_text


class Related(NamedTuple):
    requirement: Requirement
    note: str


class Diagnostic(NamedTuple):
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
        """What is a hint by default only informs, unless the settings make more of it."""
        default = codes.CODES.get(self.code)
        return self.severity != "hint" or default is None or default.severity != "hint"


def asked(finding: Finding) -> str:
    """A model's questions are needless more often than the reader's, so they say whose they are."""
    by_model = finding.engine not in ("builtin", separators.ENGINE, suggestions.ENGINE)
    return f"A model asks: {finding.question}" if by_model else finding.question


def _notice(
    sentence: Sentence, analysis: Analysis, glossary: Glossary
) -> tuple[str, str, Span] | None:
    if sentence.status == "unread":
        message = sentence.reason or "This sentence could not be read."
        if sentence.rewording:
            message += f" This wording can be read: “{sentence.rewording.rewrite}”"
        return codes.UNREAD, message, sentence.stopped_at or sentence.span
    if sentence.proposal is not None:
        meaning = in_english(sentence.proposal, analysis, glossary)
        message = f"Is this what it means? {meaning} STL: {to_text(sentence.proposal)}"
        return codes.PROPOSED, message, sentence.span
    return None


def diagnostics_of(
    analysis: Analysis, stored: Stored | None, settings: Settings, glossary: Glossary
) -> Iterator[Diagnostic]:
    bound = settings.logs.bound
    for finding in analysis.findings:
        if bound and has_channel(finding, analysis, bound):
            continue
        key = codes.MISSING_DEADLINE if finding.missing_deadline else finding.code
        if severity := settings.severity_of(key):
            yield Diagnostic(finding.code, severity, asked(finding), finding.span, finding=finding)

    if stored and stored.state != "current":
        code = codes.STALE_FORMULA if stored.state == "stale" else codes.INVALID_FORMULA
        start = max(min(stored.column, len(stored.text)) - 1, 0)
        if severity := settings.severity_of(code):
            yield Diagnostic(code, severity, stored.why, Span(start, len(stored.text)), True)

    if stored and stored.by_person and stored.formula is not None:
        # The findings of the sentence already speak of the formula that was read from it.
        accepted = stored.formula in (analysis.formula, analysis.proposal)
        faults = () if accepted else faults_in(stored.formula, stored.text, glossary, bound)
        for code, message, span in faults:
            if severity := settings.severity_of(code):
                yield Diagnostic(code, severity, message, span, True)

    # A person's formula says what we could not read, and a stored one is no longer a proposal.
    current = stored is not None and stored.state == "current"
    for sentence in () if current and stored and stored.by_person else analysis.sentences:
        notice = _notice(sentence, analysis, glossary)
        if notice is None or (current and notice[0] == codes.PROPOSED):
            continue
        if severity := settings.severity_of(notice[0]):
            yield Diagnostic(notice[0], severity, notice[1], notice[2])


def diagnostics_of_notes(
    interpreted: Interpreted | None, approved: Approved | None, settings: Settings
) -> Iterator[Diagnostic]:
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
            yield Diagnostic(code, severity, message, Span(0, 0), on_note=kind)
