"""What `verify` and `report` share: their flags, and the way from those to the verdicts."""

from __future__ import annotations

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from clarifystl.batch.progress import Progress
from clarifystl.batch.workers import ALLOCATIONS_PER_COLLECTION, usable_cores
from clarifystl.common.errors import UserError
from clarifystl.discovery import Selection, find_documents
from clarifystl.loop.review import Review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_text import printable
from clarifystl_models.engines import Job

if TYPE_CHECKING:
    from clarifystl.verification import Report


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dbc",
        action="append",
        type=Path,
        metavar="FILE",
        help="decodes CAN frames; may be repeated",
    )
    parser.add_argument("--time", metavar="COLUMN", help="the time column, if not called time")
    parser.add_argument("--time-unit", metavar="UNIT", help="its unit, if its header has none")


def add_campaign_arguments(parser: argparse.ArgumentParser, *, needs_logs: bool) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="documents or folders")
    parser.add_argument(
        "--trace",
        action="append",
        nargs="+",
        required=needs_logs,
        metavar="LOG",
        help="logs, folders or patterns; each file is a run; may be repeated",
    )
    parser.add_argument("--join", action="store_true", help="merge the files into one run, by time")
    add_reading_arguments(parser)
    parser.add_argument(
        "--require", choices=["checked"], help="exit with 1 if no run decided some requirement"
    )
    parser.add_argument(
        "--jobs", type=_count, metavar="N", help="runs at a time (one for each core)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="hand the runs to a Dask scheduler")
    parser.add_argument("--no-input", action="store_true", help="never ask which channel is meant")
    parser.add_argument("--lines", action="store_true", help="take each line as one requirement")
    add_session_arguments(parser)


def _refuse_to_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output and output.exists():
        if any(path and path.exists() and path.samefile(output) for path in inputs):
            raise UserError(f"the report would overwrite {output}")
    elif output and not output.parent.is_dir():
        raise UserError(f"cannot write {output}: there is no folder {output.parent}")


def _sort_words(arguments: argparse.Namespace) -> list[str]:
    """The logs. `--trace` takes all that a shell makes of a pattern, but a PATH may follow it."""
    groups = [list(group) for group in arguments.trace or ()]
    longer = [group for group in groups if len(group) > 1]
    if not arguments.paths and not longer:
        raise UserError("name the requirements: a document, or a folder")
    if not arguments.paths:
        arguments.paths = [Path(longer[-1].pop())]
    for group in longer:
        while len(group) > 1 and group[-1].lower().endswith((".md", ".rst", ".sdoc")):
            arguments.paths.insert(0, Path(group.pop()))
    return [word for group in groups for word in group]


def _documents(arguments: argparse.Namespace, session: Session, logs: list[Path]) -> list[Path]:
    from clarifystl.logs.formats import SUFFIXES

    for path in arguments.paths:
        # A table of requirements is a CSV file too.
        if path.suffix.lower() in set(SUFFIXES) - {".csv", ".tsv"}:
            raise UserError(f"{path} is a log; give it with --trace")
    found = find_documents(arguments.paths, Selection(settings_for=session.settings_for))
    named, taken = set(arguments.paths), set(map(os.path.realpath, logs))
    return [path for path in found if path in named or os.path.realpath(path) not in taken]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Loading a format's library makes many objects and no garbage, and so does leaving it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collecting_seldom()
def judged(
    arguments: argparse.Namespace, session: Session, progress: Progress, output: Path | None
) -> Report:
    from clarifystl.logs import Reading
    from clarifystl.verification import Campaign, find_logs, verify_campaign

    traces = _sort_words(arguments)
    logs = find_logs(traces, but=arguments.paths)
    documents = _documents(arguments, session, logs)
    campaign = Campaign(
        [tuple(logs)] if arguments.join and logs else [(log,) for log in logs],
        Reading(arguments.time, arguments.time_unit, tuple(arguments.dbc or ())),
        session.engines.cache,
        arguments.jobs or usable_cores(),
        arguments.scheduler,
        progress.report,
    )
    at_a_terminal = sys.stdin is not None and all(
        s.isatty() for s in (sys.stdin, sys.stdout, sys.stderr)
    )
    may_ask = at_a_terminal and arguments.format == "text" and not arguments.no_input
    asked: set[object] = set()
    while True:
        reviews = [session.review_file(p, "lines" if arguments.lines else None) for p in documents]
        for review in reviews:
            _refuse_a_log(review, arguments.paths)
            review.read_all(Job(progress=progress.report))
        settings = [path for r in reviews for path in (r.settings.path, *r.settings.logs.dbc)]
        _refuse_to_overwrite(output, (*documents, *logs, *campaign.reading.dbc, *settings))
        try:
            report = verify_campaign(reviews, campaign)
        finally:
            progress.clear()
        if may_ask:
            from clarifystl.verification.prompts import offer_picks
        if not (may_ask and offer_picks(report, asked)):
            break
        session.forget_settings()
    for error in report.errors:
        print(f"clarifystl: {printable(error)}", file=sys.stderr)
    return report


def _refuse_a_log(review: Review, named: list[Path]) -> None:
    """A log that is taken for a document would be passed over in silence."""
    path = Path(review.path)
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt", ".log")
    if (
        is_table
        and len(named) > 1
        and path in named
        and not any(r.is_behavioural for r in review.requirements)
    ):
        raise UserError(f"{path} has no requirements; if it is a log, give it with --trace")


def exit_status(arguments: argparse.Namespace, session: Session, report: Report) -> int:
    from clarifystl.verification import as_text

    is_lacking = bool(arguments.require and report.unchecked)
    if is_lacking:
        print(f"clarifystl: {printable(as_text.unchecked(report))}", file=sys.stderr)
    if session.failed or report.errors:
        return 2
    return 1 if is_lacking or (report.runs and not report.ok) else 0
