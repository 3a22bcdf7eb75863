"""The way in: owns the engines, and makes the review of a file, a document or a sentence."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from clarifystl import documents
from clarifystl.common.codes import STALE_COMPANION
from clarifystl.common.errors import UserError
from clarifystl.documents import Document
from clarifystl.loop.analyst import Analyst
from clarifystl.loop.review import Review
from clarifystl.settings import DEFAULTS, Settings, load_settings, settings_file_for
from clarifystl_models.engines import (
    ConfigError,
    Engine,
    EngineConfig,
    EngineError,
    Engines,
    Job,
    add_engine_arguments,
    config_from_arguments,
)
from clarifystl_models.glossary import Glossary

if TYPE_CHECKING:
    import argparse


def add_session_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="settings, instead of the nearest ones"
    )
    add_engine_arguments(parser)


def _to_stderr(message: str) -> None:
    print(f"clarifystl: {message}", file=sys.stderr)


def glossary_for(document: Document, settings: Settings) -> Glossary:
    """The project's glossary, and what the document itself defines beyond it."""
    glossary = settings.glossary
    if not document.constants and not document.terms:
        return glossary
    taken = {definition.term.casefold() for definition in glossary.terms}
    for entry in glossary.signals + glossary.constants:
        taken.update(word.casefold() for word in (entry.name, *entry.aliases))
    constants = tuple(c for c in document.constants if c.name.casefold() not in taken)
    terms = tuple(t for t in document.terms if t.term.casefold() not in taken)
    return replace(glossary, constants=glossary.constants + constants, terms=glossary.terms + terms)


class Session:
    def __init__(
        self,
        config: EngineConfig | None = None,
        settings_path: Path | None = None,
        notify: Callable[[str], None] = _to_stderr,
    ) -> None:
        self.engines = Engines(config, notify=notify)
        self.failed = False  # an engine that the user asked for by name broke down
        self.keep_source = False  # whatever the settings say
        self.shows_skipped = False  # itself; or else a line says that there is something
        self._notify = notify
        self._settings_path = settings_path
        self._load_settings = lru_cache(maxsize=None)(load_settings)
        self._settings_file_for = lru_cache(maxsize=None)(settings_file_for)
        self._engine = lru_cache(maxsize=8)(self.engines.engine)
        self._last_progress = ""

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> Self:
        try:
            return cls(config_from_arguments(arguments), getattr(arguments, "config", None))
        except ConfigError as error:
            raise UserError(str(error)) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engines.close()

    def engine(self, glossary: Glossary) -> Engine:
        try:
            return self._engine(glossary)
        except EngineError as error:
            raise UserError(str(error)) from error

    def settings_for(self, folder: Path) -> Settings:
        file = self._settings_path or self._settings_file_for(folder)
        settings = self._load_settings(file) if file else DEFAULTS
        return replace(settings, keep_source=True) if self.keep_source else settings

    def forget_settings(self) -> None:
        """After a settings file was written."""
        self._load_settings.cache_clear()
        self._settings_file_for.cache_clear()

    def analyst(
        self, document: Document, settings: Settings, previous: Analyst | None = None
    ) -> Analyst:
        """`previous` itself, with all that it remembers, if it would read in the same way."""
        engine = self.engine(glossary_for(document, settings))
        wanted = (engine, settings, document.decimal_commas)
        if previous and (previous.engine, previous.settings, previous.decimal_commas) == wanted:
            return previous
        return Analyst(engine, settings, decimal_commas=document.decimal_commas)

    def job(self) -> Job:
        return Job(progress=self._show_progress)

    def consulted(self, review: Review) -> Review:
        job = self.job()
        review = review.consulted(job)
        self.failed |= job.failed and self.engines.config.engine != "auto"
        return review

    def review(self, document: Document, settings: Settings = DEFAULTS) -> Review:
        return self.consulted(Review(document, self.analyst(document, settings)))

    def review_file(self, path: Path, format: str | None = None, *, consult: bool = True) -> Review:
        file = documents.load(path, format)
        analyst = self.analyst(file.document, self.settings_for(path.parent))
        review = Review(file.document, analyst, str(path), file)
        if not self.shows_skipped:
            self._mention_skipped(review)
        return self.consulted(review) if consult else review

    def _mention_skipped(self, review: Review) -> None:
        """A result must not pass for that of the whole document, when it is not."""
        diagnostics = [diagnostic for each in review.skipped for diagnostic in each.diagnostics]
        behind = [diagnostic for diagnostic in diagnostics if diagnostic.code == STALE_COMPANION]
        for diagnostic in behind:
            self._notify(f"{review.path}: {diagnostic.message}")
        if count := len(diagnostics) - len(behind):
            some = "1 passage is" if count == 1 else f"{count} passages are"
            self._notify(f"{review.path}: {some} not read; `clarifystl check` says which")

    def review_text(self, text: str) -> Review:
        """One requirement, under the settings of the current folder."""
        document = documents.parse(" ".join(text.split()), "lines")
        if not document.requirements:
            raise UserError("the requirement's text is empty")
        return self.review(document, self.settings_for(Path.cwd()))

    def saved(self, review: Review, edits: list[documents.Edit], *, consult: bool = True) -> Review:
        """Write the edits to the review's file, and review the result."""
        if review.file is None:
            raise ValueError("this review is not of a file")
        file = review.file.save(edits)
        settings = self.settings_for(file.path.parent)
        analyst = self.analyst(file.document, settings, review.analyst)
        review = Review(file.document, analyst, review.path, file)
        return self.consulted(review) if consult else review

    def _show_progress(self, message: str, _done: float | None) -> None:
        if message != self._last_progress and sys.stderr.isatty():
            _to_stderr(message)
        self._last_progress = message
