"""`clarifystl export`: a complete specification file for another tool."""

from __future__ import annotations

import argparse
import io
import shlex
import subprocess
import sys
from pathlib import Path

from clarifystl.common.errors import UserError
from clarifystl.documents import format_for, write_atomically
from clarifystl.exchange.exporting import DIALECTS, export_review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_json import print_json
from clarifystl.output.as_text import plural, printable

HELP = "Write the formulas for RTAMT, Breach or LaTeX, as JSON, or into a copy of the source"

_COPIES = ("docx", "xlsx", "reqif")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH")
    parser.add_argument("--to", required=True, choices=(*DIALECTS, *_COPIES))
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help=f"the file to write; {', '.join(_COPIES)} need it",
    )
    parser.add_argument("--lines", action="store_true", help="take each line as one requirement")
    add_session_arguments(parser)


def _write_copy(arguments: argparse.Namespace) -> int:
    from clarifystl.exchange.returning import write_copy

    output = arguments.output
    if output is None:
        raise UserError(f"--to {arguments.to} writes a copy; name it with --output")
    with Session.from_arguments(arguments) as session:
        session.shows_skipped = True  # the copy is refused, if the companion is behind
        source, formulas, questions = write_copy(
            session.review_file(arguments.path), arguments.to, output
        )
    if arguments.format == "json":
        counts = {"formulas": formulas, "questions": questions}
        print_json({"to": arguments.to, "output": str(output), **counts})
    else:
        counted = f"{plural(formulas, 'formula')} and {plural(questions, 'question')}"
        print(printable(f"{output}: {counted}"))
        if questions:
            quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
            command = quoted(["clarifystl", "import", str(source), "--answers", str(output)])
            print(printable(f"To bring its answers in: {command}"))
    return 2 if session.failed else 0


def run(arguments: argparse.Namespace) -> int:
    if arguments.to in _COPIES:
        return _write_copy(arguments)
    output = arguments.output
    if (
        output
        and output.exists()
        and (output.samefile(arguments.path) or format_for(output) not in (None, "text"))
    ):
        raise UserError(f"{output} is a document, which an export does not replace")
    with Session.from_arguments(arguments) as session:
        review = session.review_file(arguments.path, "lines" if arguments.lines else None)
        exported = export_review(review, arguments.to)
    if not exported.labels and not exported.omitted:
        raise UserError(f"{arguments.path} has no requirement about behaviour")
    for label, reason in exported.omitted:
        print(printable(f"clarifystl: {label} is not exported: {reason}"), file=sys.stderr)
    if output and (exported.labels or arguments.to == "json"):
        write_atomically(output, exported.text.encode())
    if arguments.format == "json" and arguments.to != "json":
        omitted = [{"id": label, "reason": reason} for label, reason in exported.omitted]
        print_json({"to": arguments.to, "text": exported.text, "not_exported": omitted})
    elif not output and (exported.labels or arguments.to == "json"):
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # it is a file, and LaTeX expects UTF-8
        print(exported.text, end="")
    return 2 if session.failed else 1 if exported.omitted else 0
