"""`clarifystl check`: the findings of files and folders."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path

from clarifystl.discovery import find_documents
from clarifystl.documents import DocumentError
from clarifystl.loop.review import Review
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output import as_json, as_text
from clarifystl_models.analysis import Status

HELP = "Find the vague, ambiguous and conflicting requirements in files and folders"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument(
        "--lines", action="store_true", help="take each line as one requirement, read on its own"
    )
    parser.add_argument(
        "--no-solver", action="store_true", help="do not look for conflicts and redundancies"
    )
    add_session_arguments(parser)


def _review(session: Session, path: Path, arguments: argparse.Namespace) -> Review:
    review = session.review_file(path, "lines" if arguments.lines else None)
    if arguments.no_solver:
        return review
    from clarifystl.loop.crosschecks import cross_check

    return cross_check(review, session.engines.cache)


def run(arguments: argparse.Namespace) -> int:
    files = []
    counts: Counter[Status] = Counter()
    findings = unreadable = 0
    with Session.from_arguments(arguments) as session:
        paths = find_documents(arguments.paths)
        for path in paths:
            try:
                review = _review(session, path, arguments)
            except DocumentError as error:
                # One bad file does not hide the findings of the others.
                print(f"clarifystl: {error}", file=sys.stderr)
                unreadable += 1
                continue
            counts.update(review.counts())
            findings += review.count_findings()
            if arguments.format == "json":
                files.append(as_json.file_json(review))
            else:
                as_text.print_problems(review)
    if unreadable == len(paths):
        return 2
    if arguments.format == "json":
        as_json.print_json({"files": files})
    else:
        print(as_text.summary(counts, findings))
    return 2 if unreadable or session.failed else 1 if findings else 0
