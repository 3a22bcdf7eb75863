"""`clarifystl translate`: prints the formulas, or writes them into the documents."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

from clarifystl.batch.session import BatchSession, add_batch_arguments
from clarifystl.common.errors import UserError
from clarifystl.documents import DocumentError
from clarifystl.loop import edits
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.output import as_json, as_table, as_text

HELP = "Print the formulas of the clear requirements, or write them into the documents"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--text", metavar="SENTENCE", help="one requirement, instead of files")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="insert and update the formulas")
    mode.add_argument(
        "--check", action="store_true", help="fail if a formula is missing, stale or invalid"
    )
    add_batch_arguments(parser)


def _print_about(review: Review, dossier: Dossier, message: str) -> None:
    name = f" {dossier.requirement.id}:" if dossier.requirement.id else ""
    place = as_text.place_of(review, dossier.requirement)
    print(as_text.printable(f"{place}:{name} {message}"))


def _print_formulas(review: Review) -> None:
    if as_text.has_no_lines(review):
        as_table.print_table(review, [])
        return
    for dossier in review.requirements:
        _print_about(review, dossier, as_text.formula_line(dossier))


def _outdated(review: Review) -> Iterator[tuple[Dossier, str, str]]:
    """Each requirement whose formula is not as it should be, with its state and the remedy."""
    for dossier in review.requirements:
        stored = None if dossier.off else dossier.stored
        if review.document.writable and edits.formula_to_insert(dossier):
            yield dossier, "stale" if stored else "missing", "--write puts that right."
        elif stored and stored.state != "current":
            yield dossier, stored.state, stored.why
        elif dossier.has_stale_interpretation and not dossier.off:
            yield dossier, "stale", "The requirement has changed under its interpretation."


def _write(session: Session, review: Review) -> tuple[Review, int]:
    written = sum(edits.formula_to_insert(dossier) is not None for dossier in review.requirements)
    try:
        changes = edits.insert(review, review.requirements)
    except DocumentError as error:
        raise DocumentError(f"{review.path}: {error}") from error
    return session.saved(review, changes), written


def _print_written(review: Review, written: int) -> None:
    waiting = 0
    for dossier in review.requirements:
        waiting += bool(dossier.questions)
        if dossier.stored and dossier.stored.state != "current":
            place = as_text.place_of(review, dossier.requirement)
            whose = "a person's" if dossier.stored.by_person else "a"
            print(f"{place}: left {whose} formula as it is, although it is {dossier.stored.state}")
    remark = f"; open questions in {as_text.plural(waiting, 'requirement')}" if waiting else ""
    if proposed := review.standings()["proposed"]:
        remark += f"; {as_text.plural(proposed, 'proposal')} to accept with `clarifystl clarify`"
    print(f"{review.path}: wrote {as_text.plural(written, 'formula')}{remark}")


def _translate_text(session: Session, arguments: argparse.Namespace) -> int:
    review = session.review_text(arguments.text)
    [dossier] = review.requirements
    if arguments.format == "json":
        as_json.print_json(as_json.requirement_json(review, dossier))
    else:
        if dossier.formula is not None:
            print(as_text.formula_line(dossier))
        elif not dossier.diagnostics:
            print(as_text.printable(as_text.formula_line(dossier)))
        as_text.print_diagnostics(review)
    # A script that asks for one formula must be able to tell that it got none.
    return 1 if review.count_findings() or dossier.formula is None else 0


def _check_files(session: BatchSession, arguments: argparse.Namespace) -> int:
    count = proposed = 0
    files = []
    for review in session.reviews():
        outdated = list(_outdated(review))
        count += len(outdated)
        proposed += review.standings()["proposed"]
        if arguments.format == "json":
            listed = [
                {"id": dossier.requirement.id, "line": dossier.requirement.line, "state": state}
                for dossier, state, _ in outdated
            ]
            files.append(as_json.file_json(review) | {"outdated": listed})
        else:
            for dossier, state, remedy in outdated:
                _print_about(review, dossier, f"The formula is {state}. {remedy}")
    if arguments.format == "json":
        as_json.print_json({"files": files})
    elif count or not session.errors:
        print(f"{as_text.plural(count, 'formula')} missing, stale or invalid.")
        if proposed:
            print(f"{as_text.plural(proposed, 'proposal')} to accept with `clarifystl clarify`.")
    return 1 if count else 0


def _translate_files(session: BatchSession, arguments: argparse.Namespace) -> int:
    findings = 0
    files = []
    for review in session.reviews():
        written = 0
        if arguments.write:
            try:
                review, written = _write(session, review)
            except DocumentError as error:
                session.report_error(Path(review.path), error)
                continue
        findings += review.count_findings()
        if arguments.format == "json":
            files.append(as_json.file_json(review) | {"written": written})
        elif arguments.write:
            _print_written(review, written)
        else:
            _print_formulas(review)
    if arguments.format == "json" and (files or not session.errors):
        as_json.print_json({"files": files})
    return 1 if findings else 0


def run(arguments: argparse.Namespace) -> int:
    if (arguments.text is not None) == bool(arguments.paths):
        raise UserError("translate takes either paths or --text")
    if arguments.text is not None and (arguments.write or arguments.check):
        raise UserError("--write and --check need a file, not --text")
    with BatchSession(arguments) as session:
        if arguments.text is not None:
            status = _translate_text(session, arguments)
        else:
            status = (_check_files if arguments.check else _translate_files)(session, arguments)
    return 2 if session.failed or session.errors else status
