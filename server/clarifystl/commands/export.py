"""`clarifystl export`: a complete specification file for another tool."""

from __future__ import annotations

import argparse
import io
import sys
from pathlib import Path

from clarifystl.errors import UserError
from clarifystl.exporting import DIALECTS, export_review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_json import print_json
from clarifystl.output.as_text import printable

HELP = "Print a document's formulas as a file for RTAMT, Breach or LaTeX, or as JSON"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH")
    parser.add_argument("--to", required=True, choices=DIALECTS)
    parser.add_argument("--lines", action="store_true", help="take each line as one requirement")
    add_session_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with Session.from_arguments(arguments) as session:
        review = session.review_file(arguments.path, "lines" if arguments.lines else None)
        exported = export_review(review, arguments.to)
    if not exported.labels and not exported.omitted:
        raise UserError(f"{arguments.path} has no requirement about behaviour")
    for label, reason in exported.omitted:
        print(printable(f"clarifystl: {label} is not exported: {reason}"), file=sys.stderr)
    if arguments.format == "json" and arguments.to != "json":
        omitted = [{"id": label, "reason": reason} for label, reason in exported.omitted]
        print_json({"to": arguments.to, "text": exported.text, "not_exported": omitted})
    elif exported.labels or arguments.to == "json":
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # it is a file, and LaTeX expects UTF-8
        print(exported.text, end="")
    return 2 if session.failed else 1 if exported.omitted else 0
