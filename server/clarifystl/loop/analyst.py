"""Reads requirements under one glossary, and remembers, so that each text is read once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from clarifystl.common.errors import UserError
from clarifystl.documents import Notes, Requirement
from clarifystl.loop import dismissal, interpretation
from clarifystl.loop.approval import Approved, examine_approvals
from clarifystl.loop.diagnostics import Diagnostic, diagnostics_of, diagnostics_of_notes
from clarifystl.loop.interpretation import Interpreted
from clarifystl.loop.proposals import with_proposal
from clarifystl.loop.renaming import in_stored_names
from clarifystl.loop.separators import question_separators
from clarifystl.loop.stored import Stored, examine
from clarifystl.settings import Settings
from clarifystl_models.analysis import Analysis, Finding, Sentence, Span, UnsettledError
from clarifystl_models.engines import CancelledError, Engine, Job, Request
from clarifystl_models.engines.drift import Drift, drift

# Texts that are kept beyond the document's own, so that undo finds its results again.
_SPARE = 1000


class Assessment(NamedTuple):
    """All that is known of a requirement from its own text and notes, wherever it stands."""

    analysis: Analysis
    stored: Stored | None
    diagnostics: tuple[Diagnostic, ...]
    interpreted: Interpreted | None = None
    approved: Approved | None = None


class _Depth(IntEnum):
    BUILT_IN = 0
    LEARNED = 1
    LLM = 2


class _Entry(NamedTuple):
    analysis: Analysis
    depth: _Depth
    assessments: dict[tuple[str, Notes] | None, Assessment]  # by source and notes


class _Answered(NamedTuple):
    rewrite: str | None
    objection: str = ""


def request_for(requirement: Requirement) -> Request:
    text = interpretation.wording_of(requirement)
    return Request(text, requirement.lead_in, requirement.notes.waivers)


def log_fault(what: str) -> None:
    import logging

    logging.getLogger("clarifystl").exception("Internal error while %s", what)


class Analyst:
    """Safe from several threads: at worst, two of them read the same text."""

    def __init__(self, engine: Engine, settings: Settings, *, decimal_commas: bool = False) -> None:
        self.engine = engine
        self.settings = settings
        self.decimal_commas = decimal_commas
        self._entries: dict[Request, _Entry] = {}
        # A question, its light bulb and an answer for many all try the same answers.
        self._answers: dict[tuple[object, ...], _Answered] = {}

    def read(self, request: Request) -> Analysis:
        """The best result at hand: a model's if it was consulted, else the built-in one."""
        return self._entry(request).analysis

    @property
    def is_new(self) -> bool:
        return not self._entries

    def knows(self, request: Request) -> bool:
        return request in self._entries

    def learn(self, request: Request, reading: Analysis) -> None:
        """Takes in a result of `read_afresh`, which may be that of an earlier run."""
        analysis = self._in_context(request, reading)
        self._entries.setdefault(request, _Entry(analysis, _Depth.BUILT_IN, {}))

    def read_plainly(self, request: Request) -> Analysis:
        """By the built-in reader alone, as a colleague without models has it."""
        if self.engine.instant:
            return self.read(request)
        return self._in_context(request, self.read_afresh(request))

    def answer(self, text: str, finding: Finding, typed: str, lead_in: str, job: Job | None) -> str:
        """The text with the answer in it. Raises UnsettledError with the reason."""
        if finding.engine != "builtin":  # a model may do better the next time
            return self.engine.answer(text, finding, typed, lead_in=lead_in, job=job)
        key = (text, lead_in, finding.code, finding.span, typed)
        if (known := self._answers.get(key)) is None:
            try:
                rewrite = self.engine.answer(text, finding, typed, lead_in=lead_in, job=job)
                known = _Answered(rewrite)
            except UnsettledError as error:
                known = _Answered(None, str(error))
            self._answers[key] = known
        if known.rewrite is None:
            raise UnsettledError(known.objection)
        return known.rewrite

    def assess(self, requirement: Requirement) -> Assessment:
        analysis, _, known = self._entry(request_for(requirement))
        key = (requirement.text, requirement.notes) if requirement.stored else None
        assessment = known.get(key)
        if assessment is None:
            if len(known) > _SPARE:
                known.clear()
            assessment = known[key] = self._assessed(requirement, analysis)
        return assessment

    def drift_of(self, requirement: Requirement, wording: str) -> tuple[Drift, ...]:
        """What this wording drops or adds, beyond answers to the source's own questions."""
        source = self.read_afresh(Request(requirement.text, requirement.lead_in, ()))
        return tuple(drift(source, wording))

    def _assessed(self, requirement: Requirement, analysis: Analysis) -> Assessment:
        notes, stored = requirement.notes, None
        if dismissal.is_dismissed(requirement):
            analysis = dismissal.without_behaviour(analysis.text)
        elif notes.proposal:
            request = request_for(requirement)
            analysis = with_proposal(
                analysis, requirement, lambda text: self.read_plainly(request._replace(text=text))
            )
        interpreted = self._interpreted(requirement)
        if notes.formula:
            above = interpretation.above_wording(requirement)
            glossary = self.engine.glossary
            stored = examine(notes.formula, analysis, above, glossary, requirement.labels)
            ours = stored.state == "current" and not stored.by_person
            if ours and stored.formula not in (None, analysis.formula):
                assert stored.formula is not None
                analysis = in_stored_names(analysis, stored.formula)
            if interpreted and interpreted.state == "stale" and stored.state != "invalid":
                why = "The requirement has changed under its interpretation and this formula."
                stored = stored._replace(state="stale", why=why)
        approved = examine_approvals(requirement, notes, stored)
        diagnostics = (
            *diagnostics_of(analysis, stored, self.settings, self.engine.glossary),
            *diagnostics_of_notes(interpreted, approved, self.settings),
        )
        return Assessment(analysis, stored, diagnostics, interpreted, approved)

    def _interpreted(self, requirement: Requirement) -> Interpreted | None:
        note = requirement.notes.interpretation
        if note is None or not note.text:
            return None
        if not interpretation.is_current(note, requirement):
            return Interpreted(note.text, "stale")
        if interpretation.is_vouched_for(note):
            return Interpreted(note.text, "current")
        return Interpreted(note.text, "current", self.drift_of(requirement, note.text))

    def consult(self, requests: Iterable[Request], job: Job) -> bool:
        """Let the models read what they have not yet. Tells whether there was anything."""
        if self.engine.instant:
            return False
        depth = _Depth.LLM if job.allow_llm else _Depth.LEARNED
        wanted = [
            request
            for request in dict.fromkeys(requests)
            if request.text
            and (job.again or (entry := self._entries.get(request)) is None or entry.depth < depth)
        ]
        if not wanted:
            return False
        try:
            analyses = self.engine.read_many(wanted, job)
        except CancelledError:
            raise
        except Exception:
            log_fault("consulting the models")
            job.failed = True
            return False
        reached = _Depth.BUILT_IN if job.failed else depth
        for request, analysis in zip(wanted, analyses, strict=True):
            self._entries[request] = _Entry(self._in_context(request, analysis), reached, {})
        return True

    def forget_all_but(self, requirements: Sequence[Requirement]) -> None:
        """Keeps the memory of a long editing session in step with the document's size."""
        if len(self._answers) > len(requirements) + _SPARE:
            self._answers = {}
        if len(self._entries) > len(requirements) + _SPARE:
            entries = self._entries
            live = map(request_for, requirements)
            self._entries = {request: entries[request] for request in live if request in entries}

    def _entry(self, request: Request) -> _Entry:
        entry = self._entries.get(request)
        if entry is None:
            analysis = self._in_context(request, self.read_afresh(request))
            entry = self._entries.setdefault(request, _Entry(analysis, _Depth.BUILT_IN, {}))
        return entry

    def _in_context(self, request: Request, analysis: Analysis) -> Analysis:
        if not self.decimal_commas:
            return analysis
        return question_separators(
            analysis, request.waivers, lambda text: self.read_afresh(request._replace(text=text))
        )

    def read_afresh(self, request: Request) -> Analysis:
        """What the built-in reader makes of the text alone. It is not remembered."""
        text, lead_in, waivers = request
        whole = Span(0, len(text))
        if not text.strip():
            return Analysis(text, (Sentence(whole, "not-temporal", reason="It has no text."),))
        try:
            return self.engine.read_now(text, lead_in=lead_in, waivers=waivers)
        except ImportError as error:
            raise UserError(f"the installation is broken: {error}") from error
        except Exception:
            log_fault("reading a requirement")
            reason = "The reader failed on this requirement; the log has the details."
            return Analysis(text, (Sentence(whole, "unread", reason=reason, crashed=True),))
