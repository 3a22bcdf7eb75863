"""Reads requirements under one glossary, and remembers, so that each text is read once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from clarifystl.documents import Requirement, StoredFormula
from clarifystl.loop.problems import Problem, problems_of
from clarifystl.loop.separators import question_separators
from clarifystl.loop.stored import Stored, examine
from clarifystl.settings import Settings
from clarifystl_models.analysis import Analysis, Sentence, Span
from clarifystl_models.engines import CancelledError, Engine, Job, Request

# Texts that are kept beyond the document's own, so that undo finds its results again.
_SPARE = 1000


class Assessment(NamedTuple):
    """All that is known of a requirement from its own text and notes, wherever it stands."""

    analysis: Analysis
    stored: Stored | None
    problems: tuple[Problem, ...]


class _Depth(IntEnum):
    BUILT_IN = 0
    LEARNED = 1
    LLM = 2


class _Entry(NamedTuple):
    analysis: Analysis
    depth: _Depth
    assessments: dict[StoredFormula | None, Assessment]


def request_for(requirement: Requirement) -> Request:
    return Request(requirement.text, requirement.lead_in, requirement.notes.waivers)


def log_fault(what: str) -> None:
    import logging

    logging.getLogger("clarifystl").exception("Internal error while %s", what)


class Reviewer:
    """Safe from several threads: at worst, two of them read the same text."""

    def __init__(self, engine: Engine, settings: Settings, *, decimal_commas: bool = False) -> None:
        self.engine = engine
        self.settings = settings
        self.decimal_commas = decimal_commas
        self._entries: dict[Request, _Entry] = {}

    def read(self, request: Request) -> Analysis:
        """The best result at hand: a model's if it was consulted, else the built-in one."""
        return self._entry(request).analysis

    def assess(self, requirement: Requirement) -> Assessment:
        notes = requirement.notes
        analysis, _, known = self._entry(
            Request(requirement.text, requirement.lead_in, notes.waivers)
        )
        assessment = known.get(notes.formula)
        if assessment is None:
            stored = (
                examine(notes.formula, analysis, requirement.lead_in) if notes.formula else None
            )
            problems = tuple(problems_of(analysis, stored, self.settings))
            if len(known) > _SPARE:
                known.clear()
            assessment = known[notes.formula] = Assessment(analysis, stored, problems)
        return assessment

    def consult(self, requests: Iterable[Request], job: Job) -> bool:
        """Let the models read what they have not yet. Tells whether there was anything."""
        if self.engine.instant:
            return False
        depth = _Depth.LLM if job.allow_llm else _Depth.LEARNED
        wanted = [
            request
            for request in dict.fromkeys(requests)
            if request.text
            and ((entry := self._entries.get(request)) is None or entry.depth < depth)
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
        if len(self._entries) > len(requirements) + _SPARE:
            entries = self._entries
            live = map(request_for, requirements)
            self._entries = {request: entries[request] for request in live if request in entries}

    def _entry(self, request: Request) -> _Entry:
        entry = self._entries.get(request)
        if entry is None:
            analysis = self._in_context(request, self._read_now(request))
            entry = self._entries.setdefault(request, _Entry(analysis, _Depth.BUILT_IN, {}))
        return entry

    def _in_context(self, request: Request, analysis: Analysis) -> Analysis:
        if not self.decimal_commas:
            return analysis
        return question_separators(
            analysis, request.waivers, lambda text: self._read_now(request._replace(text=text))
        )

    def _read_now(self, request: Request) -> Analysis:
        text, lead_in, waivers = request
        whole = Span(0, len(text))
        if not text.strip():
            return Analysis(text, (Sentence(whole, "not-temporal", reason="It has no text."),))
        try:
            return self.engine.read_now(text, lead_in=lead_in, waivers=waivers)
        except Exception:
            log_fault("reading a requirement")
            reason = "The reader failed on this requirement; the log has the details."
            return Analysis(text, (Sentence(whole, "unread", reason=reason),))
