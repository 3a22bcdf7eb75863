"""One version of a document with all that is known about it. Requirements are read on demand."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Literal, TypeAlias

from clarifystl.common.codes import SKIPPED, STALE_COMPANION
from clarifystl.common.errors import UserError
from clarifystl.common.lines import Lines
from clarifystl.documents import Document, Interpretation, Requirement, Skipped
from clarifystl.loop import dismissal, interpretation, separators
from clarifystl.loop.analyst import Analyst, Assessment, log_fault, request_for
from clarifystl.loop.approval import Approved
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.interpretation import Interpreted
from clarifystl.loop.stored import Stored, coverage_note
from clarifystl.loop.switches import switched_off
from clarifystl.settings import Settings
from clarifystl_models.analysis import (
    QUESTION_CODES,
    Analysis,
    Finding,
    Sentence,
    Span,
    Status,
    UnsettledError,
)
from clarifystl_models.engines import CancelledError, Engine, EngineError, Job, suggestions
from clarifystl_models.glossary import Glossary
from stl_grammar.tree import Formula

if TYPE_CHECKING:
    from clarifystl.documents import DocumentFile

STATUSES: tuple[Status, ...] = ("clear", "vague", "ambiguous", "proposed", "unread", "not-temporal")
Standing: TypeAlias = Literal[
    "done", "open", "proposed", "unread", "stale", "waived", "not-temporal", "off"
]
_SLICE = 8  # requirements that are read between two looks at whether the work is still wanted


def label_of(requirement: Requirement) -> str:
    return requirement.id or requirement.place or f"line {requirement.line}"


def term_of(finding: Finding) -> str:
    """What a definition would define: "low" belongs to its signal, and "promptly" to none."""
    return finding.term or finding.phrase


class Dossier:
    """A requirement with its analysis, its stored formula and its diagnostics."""

    __slots__ = ("_analyst", "_assessment", "_solver_diagnostics", "off", "requirement")

    def __init__(
        self,
        requirement: Requirement,
        analyst: Analyst,
        solver_diagnostics: tuple[Diagnostic, ...],
        off: bool = False,
    ) -> None:
        self.off = off  # a comment has turned checking off
        self.requirement = requirement
        self._analyst = analyst
        self._solver_diagnostics = solver_diagnostics
        self._assessment: Assessment | None = None

    def assess(self) -> Assessment:
        if self._assessment is None:
            self._assessment = self._analyst.assess(self.requirement)
        return self._assessment

    @property
    def label(self) -> str:
        return label_of(self.requirement)

    @property
    def analysis(self) -> Analysis:
        return self.assess().analysis

    @property
    def text(self) -> str:
        """The English that is read: the interpretation, or else the requirement's own text."""
        return interpretation.wording_of(self.requirement)

    @property
    def interpretation(self) -> Interpreted | None:
        return self.assess().interpreted

    @property
    def has_stale_interpretation(self) -> bool:
        return self.interpretation is not None and self.interpretation.state == "stale"

    @property
    def approval(self) -> Approved | None:
        return self.assess().approved

    @property
    def is_approved(self) -> bool:
        return self.approval is not None and self.approval.state == "current"

    @property
    def is_behavioural(self) -> bool:
        notes = self.requirement.notes
        return self.status != "not-temporal" or bool(notes.formula or self.has_stale_interpretation)

    @property
    def status(self) -> Status:
        return self.analysis.status

    @property
    def stored(self) -> Stored | None:
        return self.assess().stored

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return () if self.off else self.assess().diagnostics + self._solver_diagnostics

    @property
    def questions(self) -> list[Finding]:
        """The open questions, in the order in which they are asked."""
        findings = (diagnostic.finding for diagnostic in self.diagnostics)
        return [finding for finding in findings if finding and finding.code in QUESTION_CODES]

    @property
    def formula(self) -> Formula | None:
        """The formula to put to work: the stored one first, and never an outdated one."""
        if self.stored:
            return self.stored.formula if self.stored.state == "current" else None
        return None if self.has_stale_interpretation else self.analysis.formula

    @property
    def proposal(self) -> Formula | None:
        """The formula that waits to be accepted, unless a stored one has settled the matter."""
        if self.formula is not None or self.has_stale_interpretation:
            return None
        return self.analysis.proposal

    @property
    def standing(self) -> Standing:
        """What is left for its author to do."""
        if self.off:
            return "off"
        states = (note.state for note in (self.interpretation, self.stored, self.approval) if note)
        if any(state != "current" for state in states):
            return "stale"
        if self.questions:
            return "open"
        if self.formula is not None:
            return "done"
        if self.status in ("proposed", "unread", "not-temporal"):
            return self.status
        return "waived"

    @property
    def is_partial(self) -> bool:
        """Its formula speaks for only some of its sentences."""
        if self.stored:
            return self.stored.covers is not None
        covered, sentences = self.analysis.coverage
        return 0 < covered < sentences

    @property
    def needs_wording(self) -> bool:
        """Whether it has no sure reading, so that the form or a model may be the way on."""
        if self.standing in ("open", "not-temporal"):
            return any(s.unsure or s.rewording for s in self.analysis.sentences)
        return self.standing in ("unread", "proposed")

    @property
    def coverage_note(self) -> str:
        return (self.stored.covers or "") if self.stored else coverage_note(self.analysis)

    @property
    def why_no_formula(self) -> str:
        if self.formula is not None:
            return ""
        if self.has_stale_interpretation:
            return "its interpretation is stale"
        if self.stored:
            return f"its stored formula is {self.stored.state}"
        status = self.status
        if status == "proposed":
            return "its formula is only proposed; `clarifystl clarify` lets you accept it"
        if status in ("vague", "ambiguous") and self.analysis.findings:
            phrases = dict.fromkeys(f"“{finding.phrase}”" for finding in self.analysis.findings)
            return f"still {status}: {', '.join(phrases)}"
        reasons = (s.reason for s in self.analysis.sentences if s.status == status and s.reason)
        return ": ".join(filter(None, [status.replace("-", " "), next(reasons, "")]))

    def span_of(self, span: Span) -> Span:
        """Where a part of `text` stands in the source."""
        wording = interpretation.in_force(self.requirement)
        note = self.requirement.note_of(Interpretation) if wording else None
        if wording is None or note is None:
            return self.requirement.source_span(*span)
        if wording.mapped is None or span.end > len(wording.mapped.text):
            return note.body
        start, end = (note.span.start + offset for offset in wording.mapped.source_span(*span))
        return Span(start, end) if end <= note.body.end else note.body

    def text_offset(self, source_offset: int) -> int:
        """The offset in `text` that is nearest to an offset in the source."""
        wording = interpretation.in_force(self.requirement)
        note = self.requirement.note_of(Interpretation) if wording else None
        if wording is None or wording.mapped is None or note is None:
            return self.requirement.text_offset(source_offset)
        return wording.mapped.text_offset(source_offset - note.span.start)

    def source_span(self, diagnostic: Diagnostic) -> Span:
        if diagnostic.on_note and (note := self.requirement.note_of(diagnostic.on_note)):
            return note.body
        body = self.requirement.formula_span if diagnostic.on_formula else None
        if body is None:
            return self.span_of(diagnostic.span)
        # A formula whose source has escapes is longer there, so the end is then the body's.
        start, length = min(body.start + diagnostic.span.start, body.end), body.end - body.start
        exact = self.stored is not None and length == len(self.stored.text)
        return Span(start, body.start + diagnostic.span.end if exact else body.end)

    def phrase(self, diagnostic: Diagnostic) -> str:
        if diagnostic.finding:
            return diagnostic.finding.phrase
        if diagnostic.on_note is Interpretation and self.interpretation:
            return self.interpretation.text
        text = self.stored.text if diagnostic.on_formula and self.stored else self.text
        return text[diagnostic.span.start : diagnostic.span.end]


class _LeftOut(Dossier):
    """A passage that is no requirement, so that outputs can show it like one. It is never read."""

    __slots__ = ()

    def __init__(self, skipped: Skipped, analyst: Analyst, off: bool) -> None:
        super().__init__(skipped.passage, analyst, (), off)
        text = skipped.passage.text
        code, whole = STALE_COMPANION if skipped.behind else SKIPPED, Span(0, len(text))
        severity = analyst.settings.severity_of(code)
        diagnostics = (Diagnostic(code, severity, skipped.message, whole),) if severity else ()
        self._assessment = Assessment(
            Analysis(text, (Sentence(whole, "unread"),)), None, diagnostics
        )


def _section(dossier: Dossier) -> str:
    return dossier.requirement.section


@dataclass(frozen=True, eq=False)
class Review:
    document: Document
    analyst: Analyst
    path: str = ""
    file: DocumentFile | None = None
    solver_diagnostics: Mapping[Requirement, tuple[Diagnostic, ...]] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.analyst.settings

    @property
    def engine(self) -> Engine:
        return self.analyst.engine

    @property
    def glossary(self) -> Glossary:
        return self.engine.glossary

    @property
    def has_context(self) -> bool:
        """With `--lines`, no requirement is context for another."""
        return self.document.format.name != "lines"

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.document.source)

    @cached_property
    def requirements(self) -> list[Dossier]:
        analyst, solved = self.analyst, self.solver_diagnostics
        off = switched_off(self.document)
        return [
            Dossier(r, analyst, solved.get(r, ()), r in off) for r in self.document.requirements
        ]

    @cached_property
    def skipped(self) -> list[Dossier]:
        """What the document holds and is not read. Each has one diagnostic at most."""
        found = self.document.skipped
        off = switched_off(self.document) if found else ()
        return [_LeftOut(each, self.analyst, each.passage in off) for each in found]

    @property
    def reported(self) -> list[Dossier]:
        """All that can have diagnostics."""
        return [*self.requirements, *self.skipped]

    def index_at(self, offset: int) -> int:
        """Of the last requirement that starts at or before the offset, or -1."""
        found = self.document.requirements
        return bisect_right(found, offset, key=lambda r: r.extent.start) - 1

    def within(self, start: int, end: int) -> list[Dossier]:
        """The requirements whose text or notes touch this part of the source."""
        near = self.requirements[max(self.index_at(start), 0) : self.index_at(end) + 1]
        return [dossier for dossier in near if dossier.requirement.extent.end >= start]

    def at(self, offset: int) -> Dossier | None:
        return next(iter(self.within(offset, offset)), None)

    def labelled(self, label: str) -> Dossier:
        """By ID, or by where it stands if it has none."""
        found = [dossier for dossier in self.requirements if dossier.label == label]
        if len(found) != 1:
            how_many = f"{len(found)} requirements have" if found else "no requirement has"
            raise UserError(f"{self.path}: {how_many} the ID {label}")
        return found[0]

    def section_of(self, dossier: Dossier) -> list[Dossier]:
        """Its neighbours under the same heading. A heading that recurs starts another section."""
        sections = (list(run) for _, run in groupby(self.requirements, _section))
        return next(section for section in sections if dossier in section)

    def counts(self) -> dict[Status, int]:
        counted = Counter(dossier.status for dossier in self.requirements if not dossier.off)
        return {status: counted[status] for status in STATUSES}

    def standings(self) -> Counter[Standing]:
        return Counter(dossier.standing for dossier in self.requirements)

    def count_findings(self) -> int:
        return sum(d.is_finding for dossier in self.reported for d in dossier.diagnostics)

    def read_all(self, job: Job) -> None:
        for done, dossier in enumerate(self.requirements):
            if not done % _SLICE:
                job.raise_if_cancelled()
                job.report("Reading requirements", done / len(self.requirements))
            dossier.assess()
        self.analyst.forget_all_but(self.document.requirements)

    def consulted(self, job: Job) -> Review:
        """With the models' results merged in. It is this same review if they had nothing to do."""
        if self.engine.instant:
            return self
        wanted = (
            r for r in self.requirements if not (r.off or dismissal.is_dismissed(r.requirement))
        )
        if self.engine.name == "auto":  # which has nothing to add to a stored formula
            wanted = (r for r in wanted if not (r.requirement.notes.formula and r.formula))
        requests = (request_for(dossier.requirement) for dossier in wanted)
        return replace(self) if self.analyst.consult(requests, job) else self

    def reread(self, dossier: Dossier, text: str, job: Job | None = None) -> Analysis:
        """How the requirement would read with another text. Models take part if given a job."""
        request = request_for(dossier.requirement)._replace(text=text)
        if job:
            self.analyst.consult([request], job)
        return self.analyst.read(request)

    def read_plainly(self, dossier: Dossier, text: str) -> Analysis:
        """Like `reread`, by the built-in reader alone."""
        return self.analyst.read_plainly(request_for(dossier.requirement)._replace(text=text))

    def answer(
        self,
        dossier: Dossier,
        finding: Finding,
        typed: str,
        *,
        text: str | None = None,
        job: Job | None = None,
    ) -> str:
        """The requirement, or `text` if it was rewritten since, with the answer in it."""
        typed = " ".join(typed.split())
        if not typed:
            raise UnsettledError("The answer is empty.")
        for option in finding.options:
            if typed.casefold() in (option.label.casefold(), option.rewrite.casefold()):
                return option.rewrite
        if finding.engine == separators.ENGINE:
            raise UnsettledError(f"Answer {' or '.join(o.label for o in finding.options)}.")
        text, lead_in = dossier.text if text is None else text, dossier.requirement.lead_in
        if isinstance(finding, suggestions.Relayed):
            text, finding = finding.wording, finding.original
        try:
            return self.analyst.answer(text, finding, typed, lead_in, job)
        except (UnsettledError, CancelledError):
            raise
        except EngineError as error:
            raise UnsettledError(str(error)) from error
        except Exception as error:
            log_fault("applying an answer")
            raise UnsettledError("The reader failed on this answer; see the log.") from error
