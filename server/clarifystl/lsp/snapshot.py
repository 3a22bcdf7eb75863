"""An open document, and the fixed versions of it that all work is done on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from clarifystl import documents
from clarifystl.discovery import is_left_out
from clarifystl.documents import Document, Requirement
from clarifystl.documents.formats import format_named
from clarifystl.loop.analyst import Analyst
from clarifystl.loop.definitions import Saved
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.lsp.positions import Positions
from clarifystl.lsp.reading import read_ahead
from clarifystl.settings import Settings
from clarifystl_models.engines import Job

T = TypeVar("T")

_CANCEL_POLL = 0.02  # seconds


class Verdict(NamedTuple):
    verdict: str
    message: str  # with its log and its notes
    brief: str
    notes: tuple[str, ...]
    mismatch: bool  # of units


def verdict_key(dossier: Dossier) -> object:
    """A verdict stands for as long as its requirement and its formula do."""
    return dossier.requirement.id, dossier.requirement.text, dossier.formula or dossier.proposal


class Mark(NamedTuple):
    """One diagnostic as the client gets it."""

    about: tuple[Requirement, ...]  # the one that it stands on, and those that it points to
    sent: dict[str, Any]


class Marked(NamedTuple):
    review: Review
    marks: list[Mark]


@dataclass(eq=False)
class OpenDocument:
    """What lasts from one version to the next."""

    uri: str
    format: str
    path: Path | None
    folder: Path | None  # where the search for settings starts
    root: Path | None = None  # of the workspace, if that holds the document
    definitions: list[Saved] = field(default_factory=list)  # so that they can be undone
    last_review: Review | None = None
    last_marked: Marked | None = None
    verdicts: dict[object, Verdict] = field(default_factory=dict)

    def verdict_of(self, dossier: Dossier) -> Verdict | None:
        return self.verdicts.get(verdict_key(dossier)) if self.verdicts else None


@contextmanager
def _holding(lock: threading.Lock, job: Job) -> Iterator[None]:
    while not lock.acquire(timeout=_CANCEL_POLL):
        job.raise_if_cancelled()
    try:
        yield
    finally:
        lock.release()


class Snapshot:
    """One version under one set of settings. Its methods block, so call them in a thread."""

    def __init__(
        self,
        document: OpenDocument,
        version: int,
        text: str,
        encoding: str,
        session: Session,
        settings_for: Callable[[Path | None], Settings],
        analyst: Analyst | None = None,
    ) -> None:
        self.document = document
        self.version = version
        self.text = text
        self.session = session
        self.is_checked = False  # to its last requirement
        self.shown_early: list[dict[str, Any]] | None = None  # what the client got before that
        self._encoding = encoding
        self._settings_for = settings_for
        self._analyst = analyst  # of the whole document, if this is a part
        self._review: Review | None = None
        self._parsing = threading.Lock()
        self._reading = threading.Lock()

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.text, self._encoding)

    @property
    def is_parsed(self) -> bool:
        return self._review is not None

    def before_parsing(self, job: Job, work: Callable[[], T]) -> T | None:
        """Requests that need the whole document wait for it, since they would slow it down."""
        with _holding(self._parsing, job):
            return None if self.is_parsed else work()

    def part(self, text: str, analyst: Analyst | None = None) -> Snapshot:
        """Some lines as a document of their own, which leaves no trace in this one."""
        opened = replace(self.document, last_review=None, last_marked=None)
        return Snapshot(
            opened, self.version, text, self._encoding, self.session, self._settings_for, analyst
        )

    def reads_as(self, earlier: Review) -> bool:
        """Whether the settings and the engine are still those of an earlier version."""
        settings = self._settings_for(self.document.folder)
        return self.session.analyst(earlier.document, settings, earlier.analyst) is earlier.analyst

    def review(self, job: Job) -> Review:
        """Parsed, and read only as far as it is used. Raises UserError past a limit."""
        with _holding(self._parsing, job):
            if self._review is None:
                self._review = self.document.last_review = self._parse()
            return self._review

    def read_review(self, job: Job) -> Review:
        """With every requirement read. One thread reads, and the others wait for it."""
        with _holding(self._reading, job):
            review = self.review(job)
            cache = self.session.engines.cache
            read_ahead(review.analyst, review.document.requirements, cache, job)
            review.read_all(job)
            return review

    def merge(self, solved: Mapping[Requirement, tuple[Diagnostic, ...]] | None = None) -> None:
        """Takes in the solver's diagnostics, and whatever the models have read since."""
        with self._parsing:
            if old := self._review:
                diagnostics = old.solver_diagnostics if solved is None else solved
                self._review = replace(old, solver_diagnostics=diagnostics)
                if self.document.last_review is old:
                    self.document.last_review = self._review

    def _parse(self) -> Review:
        opened, last = self.document, self.document.last_review
        settings = self._settings_for(opened.folder)
        if opened.path and is_left_out(opened.path, settings):
            document = Document(self.text, format_named(opened.format))
        else:
            document = documents.parse(self.text, opened.format, path=opened.path)
        analyst = self._analyst or self.session.analyst(
            document, settings, last.analyst if last else None
        )
        review = Review(document, analyst, str(opened.path or opened.uri))
        if last and last.solver_diagnostics:
            from clarifystl.loop.crosschecks import carried_over

            review = carried_over(last, review)
        return review
