"""`clarifystl translate`: prints the formulas, or writes them into the documents."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from clarifystl.discovery import find_documents
from clarifystl.documents import DocumentError
from clarifystl.errors import UserError
from clarifystl.loop import edits
from clarifystl.loop.review import Review, Reviewed
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.loop.stored import coverage_note
from clarifystl.output import as_json, as_text
from stl_grammar.printer import to_text

HELP = "Print the formulas of the clear requirements, or write them into the documents"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--text", metavar="SENTENCE", help="one requirement, instead of files")
    parser.add_argument("--write", action="store_true", help="insert and update the formulas")
    add_session_arguments(parser)


def _formula_line(reviewed: Reviewed) -> str:
    formula, note = reviewed.formula, reviewed.coverage_note
    if formula is None and edits.formula_to_insert(reviewed):
        formula, note = reviewed.analysis.formula, coverage_note(reviewed.analysis)
    if formula is not None:
        return f"{to_text(formula)}  ({note})" if note else to_text(formula)
    if reviewed.analysis.proposal is not None:
        return f"no formula, but a model proposes {to_text(reviewed.analysis.proposal)}"
    return f"no formula ({reviewed.why_no_formula})"


def _print_formulas(review: Review) -> None:
    for reviewed in review.requirements:
        name = f" {reviewed.requirement.id}:" if reviewed.requirement.id else ""
        place = as_text.place_of(review, reviewed.requirement)
        print(as_text.printable(f"{place}:{name} {_formula_line(reviewed)}"))


def _write(session: Session, review: Review) -> tuple[Review, int]:
    written = sum(edits.formula_to_insert(reviewed) is not None for reviewed in review.requirements)
    try:
        changes = edits.insert(review, review.requirements)
    except DocumentError as error:
        raise DocumentError(f"{review.path}: {error}") from error
    return session.saved(review, changes), written


def _print_written(review: Review, written: int) -> None:
    waiting = 0
    for reviewed in review.requirements:
        waiting += bool(reviewed.questions)
        if reviewed.stored and reviewed.stored.state != "current":
            place = as_text.place_of(review, reviewed.requirement)
            whose = "a person's" if reviewed.stored.by_person else "a"
            print(f"{place}: left {whose} formula as it is, although it is {reviewed.stored.state}")
    remark = f"; open questions in {as_text.plural(waiting, 'requirement')}" if waiting else ""
    print(f"{review.path}: wrote {as_text.plural(written, 'formula')}{remark}")


def _translate_text(session: Session, arguments: argparse.Namespace) -> int:
    review = session.review_text(arguments.text)
    [reviewed] = review.requirements
    if arguments.format == "json":
        as_json.print_json(as_json.requirement_json(review, reviewed))
    else:
        if reviewed.formula is not None:
            print(_formula_line(reviewed))
        elif not reviewed.problems:
            print(as_text.printable(_formula_line(reviewed)))
        as_text.print_problems(review)
    # A script that asks for one formula must be able to tell that it got none.
    return 1 if review.count_findings() or reviewed.formula is None else 0


def _translate_files(session: Session, arguments: argparse.Namespace) -> int:
    status = 0
    files = []
    for path in find_documents(arguments.paths):
        try:
            review, written = session.review_file(path), 0
            if arguments.write:
                review, written = _write(session, review)
        except DocumentError as error:
            print(f"clarifystl: {error}", file=sys.stderr)
            status = 2
            continue
        status = max(status, 1 if review.count_findings() else 0)
        if arguments.format == "json":
            files.append(as_json.file_json(review) | {"written": written})
        elif arguments.write:
            _print_written(review, written)
        else:
            _print_formulas(review)
    if files:
        as_json.print_json({"files": files})
    return status


def run(arguments: argparse.Namespace) -> int:
    if (arguments.text is not None) == bool(arguments.paths):
        raise UserError("translate takes either paths or --text")
    if arguments.text is not None and arguments.write:
        raise UserError("--write needs a file, not --text")
    with Session.from_arguments(arguments) as session:
        translate = _translate_files if arguments.paths else _translate_text
        status = translate(session, arguments)
    return 2 if session.failed else status
