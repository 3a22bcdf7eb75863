"""The session of `check` and `translate`: it picks the files, and reads each as fast as it can."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Iterator
from pathlib import Path

from clarifystl.batch import workers
from clarifystl.batch.engine import CachedEngine
from clarifystl.batch.progress import Progress, SolverJob
from clarifystl.common.errors import UserError
from clarifystl.discovery import Selection, find_documents, why_unreadable
from clarifystl.documents import DocumentError, Skipped, parse
from clarifystl.loop.analyst import request_for
from clarifystl.loop.review import Review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_text import printable
from clarifystl_models.engines import ConfigError, Engine, Job, config_from_arguments
from clarifystl_models.glossary import Glossary


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 60:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 60")
    return int(text)


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files")
    for flag, help in (("--include", "read only what matches"), ("--exclude", "leave this out")):
        group.add_argument(
            flag, action="append", default=[], metavar="PATTERN", help=f"in folders, {help}"
        )
    group.add_argument(
        "--force-exclude", action="store_true", help="apply the patterns to named files too"
    )
    group.add_argument("--no-gitignore", action="store_true", help="read what Git ignores too")
    parser.add_argument(
        "--jobs", type=_positive, metavar="N", help="processes that read (one a core, up to 4)"
    )
    add_session_arguments(parser)


class BatchSession(Session):
    def __init__(self, arguments: argparse.Namespace) -> None:
        try:
            super().__init__(config_from_arguments(arguments), arguments.config, self.say)
        except ConfigError as error:
            raise UserError(str(error)) from error
        self.errors: list[tuple[Path, str]] = []
        self._arguments = arguments
        self._progress = Progress()
        self._workers = workers.Workers(arguments.jobs or workers.default_count())
        self._cached: CachedEngine | None = None
        self._thresholds = gc.get_threshold()
        gc.set_threshold(workers.ALLOCATIONS_PER_COLLECTION)

    def __exit__(self, *details: object) -> None:
        self._progress.clear()
        self._workers.close()
        if self._cached:
            self._cached.save()
        gc.set_threshold(*self._thresholds)
        super().__exit__(*details)

    def say(self, message: str) -> None:
        self._progress.clear()
        print(f"clarifystl: {printable(message)}", file=sys.stderr)

    def report_error(self, path: Path, error: DocumentError) -> None:
        self.errors.append((path, str(error)))
        self.say(str(error))

    def reviews(self, format: str | None = None, *, solver: bool = False) -> Iterator[Review]:
        """Of the files that the command line selects. A bad one does not hide the others."""
        given = self._arguments
        selection = Selection(
            given.include,
            given.exclude,
            forced=given.force_exclude,
            gitignore=not given.no_gitignore,
            settings_for=self.settings_for,
            unreadable=True,
        )
        paths = find_documents(given.paths, selection)
        for number, path in enumerate(paths, 1):
            self._progress.subject = f"{path} ({number} of {len(paths)})"
            is_named = path in given.paths and not given.force_exclude
            if not is_named and (why := why_unreadable(path)):
                yield self._left_out(path, why)
                continue
            try:
                review = self.review_file(path, format)
            except DocumentError as error:
                if is_named or path.suffix.lower() != ".pdf":
                    self.report_error(path, error)
                else:  # folders hold scans and data sheets, which are no reason to fail
                    yield self._left_out(path, error.reason)
                continue
            # An export that failed must not pass for a clean file.
            if not review.requirements and is_named:
                self.say(f"{path}: no requirements found")
            yield self._cross_checked(review) if solver and review.requirements else review

    def _left_out(self, path: Path, why: str) -> Review:
        document = parse("", "text")
        document.skipped = [Skipped.whole("", f"This file is not read: {why}.")]
        review = Review(document, self.analyst(document, self.settings_for(path.parent)), str(path))
        if not self.shows_skipped and review.skipped[0].diagnostics:
            self.say(f"{path} is not read: {why}")
        return review

    def engine(self, glossary: Glossary) -> Engine:
        engine = super().engine(glossary)
        if not engine.instant:
            return engine  # the models' calls are cached where they are made
        if self._cached is None or self._cached.glossary != glossary:
            if self._cached:
                self._cached.save()
            self._cached = CachedEngine(glossary, self.engines.cache, self._workers)
        return self._cached

    def job(self) -> Job:
        return Job(progress=self._progress.report)

    def consulted(self, review: Review) -> Review:
        if isinstance(review.engine, CachedEngine):
            review.engine.prepare(map(request_for, review.document.requirements), self.job())
        review = super().consulted(review)
        review.read_all(self.job())
        self._progress.clear()
        return review

    def _cross_checked(self, review: Review) -> Review:
        from clarifystl.loop.crosschecks import cross_check

        job = SolverJob(progress=self._progress.report)
        review = cross_check(review, self.engines.cache, job, self.say)
        self._progress.clear()
        return review
