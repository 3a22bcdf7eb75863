"""`clarifystl clarify`: the dialogue, in a terminal or scripted."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from clarifystl.common.codes import CODES, MISSING_DEADLINE
from clarifystl.common.errors import UserError
from clarifystl.documents import apply_edits
from clarifystl.loop.review import Review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output import as_json, as_text
from clarifystl_models.analysis import UnsettledError
from stl_grammar.printer import to_text

HELP = "Answer the questions about a document, or about one sentence"


def _answer(argument: str) -> tuple[str, str]:
    code, equals, text = argument.partition("=")
    if not equals or code.strip() not in CODES or code.strip() == MISSING_DEADLINE:
        raise UserError(f"--answer takes CODE=TEXT, such as vague-temporal=2 s, not {argument!r}")
    return code.strip(), text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH")
    parser.add_argument("--text", metavar="SENTENCE", help="one requirement, instead of a file")
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        metavar="CODE=TEXT",
        help="with --text: answers the first open question with that code (may be repeated)",
    )
    parser.add_argument(
        "--keep-source",
        action="store_true",
        help="write answers to an interpretation under each requirement, not into its text",
    )
    add_session_arguments(parser)


def _scripted(session: Session, text: str, answers: list[tuple[str, str]]) -> tuple[Review, bool]:
    review = session.review_text(text)
    all_taken = True
    for code, typed in answers:
        [dossier] = review.requirements
        finding = next((f for f in dossier.analysis.findings if f.code == code), None)
        try:
            if finding is None:
                raise UnsettledError("No open question has this code.")
            rewrite = review.answer(dossier, finding, typed, job=session.job())
        except UnsettledError as error:
            print(as_text.printable(f"clarifystl: {code}={typed}: {error}"), file=sys.stderr)
            all_taken = False
        else:
            review = session.review_text(rewrite)
    return review, all_taken


def _clarify_text(session: Session, arguments: argparse.Namespace) -> tuple[Review, bool]:
    answers = [_answer(argument) for argument in arguments.answer]
    review, all_taken = _scripted(session, arguments.text, answers)
    # A program that asks for JSON may never close its pipe, and is not there to be asked.
    if not answers and (arguments.format == "text" or sys.stdin.isatty()):
        from clarifystl.cli.dialogue import Dialogue

        review = Dialogue(
            session,
            review,
            lambda old, changes: session.review_text(apply_edits(old.document.source, changes)),
        ).run()
    [dossier] = review.requirements
    if arguments.format == "json":
        as_json.print_json(as_json.requirement_json(review, dossier))
        return review, all_taken
    print(as_text.printable(dossier.requirement.text))
    if dossier.formula is not None:
        note = f"  ({dossier.coverage_note})" if dossier.coverage_note else ""
        print(to_text(dossier.formula) + note)
    elif dossier.proposal is not None or not dossier.diagnostics:
        print(as_text.printable(as_text.formula_line(dossier)))
    as_text.print_diagnostics(review)
    return review, all_taken


def _clarify_file(session: Session, arguments: argparse.Namespace) -> Review:
    from clarifystl.cli.dialogue import Dialogue

    review = session.review_file(arguments.path)
    if not review.document.writable:
        raise UserError(f"{review.path}: {review.document.format.read_only_reason}")
    review = Dialogue(session, review, session.saved).run()
    if arguments.format == "json":
        as_json.print_json({"files": [as_json.file_json(review)]})
    else:
        print(as_text.summary(review.counts(), review.count_findings(), review.standings()))
    return review


def run(arguments: argparse.Namespace) -> int:
    if (arguments.text is None) == (arguments.path is None):
        raise UserError("clarify takes either a file or --text")
    if arguments.answer and arguments.text is None:
        raise UserError("--answer needs --text; in a file, the questions are asked one by one")
    with Session.from_arguments(arguments) as session:
        session.keep_source = arguments.keep_source
        if arguments.path is None:
            review, all_taken = _clarify_text(session, arguments)
        else:
            review, all_taken = _clarify_file(session, arguments), True
    return 2 if session.failed else 1 if review.count_findings() or not all_taken else 0
