"""`clarifystl verify`: each requirement against a log."""

from __future__ import annotations

import argparse
from pathlib import Path

from clarifystl.documents import write_atomically
from clarifystl.errors import UserError
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_json import print_json

HELP = "Check each requirement of a document against a log"
FORMATS = ("text", "json", "junit", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH")
    parser.add_argument("--trace", type=Path, required=True, metavar="LOG", help="CSV or Parquet")
    parser.add_argument("--time", metavar="COLUMN", help="the time column, if not called time")
    parser.add_argument("--time-unit", metavar="UNIT", help="its unit, if its header has none")
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        help="also write an HTML page that plots each failure",
    )
    parser.add_argument("--lines", action="store_true", help="take each line as one requirement")
    add_session_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from clarifystl.logs import read_log
    from clarifystl.verification import as_data, as_html, as_text, verify_review

    inputs = (arguments.path.resolve(), arguments.trace.resolve())
    if arguments.report and arguments.report.resolve() in inputs:
        raise UserError(f"the report would overwrite {arguments.report}")
    with Session.from_arguments(arguments) as session:
        review = session.review_file(arguments.path, "lines" if arguments.lines else None)
        log = read_log(arguments.trace, time=arguments.time, time_unit=arguments.time_unit)
        report = verify_review(review, log)
        if arguments.format == "json":
            print_json(as_data.json(report))
        else:
            writers = {"text": as_text.text, "junit": as_data.junit, "html": as_html.page}
            print(writers[arguments.format](report))
        if arguments.report:
            write_atomically(arguments.report, as_html.page(report).encode())
    return 2 if session.failed else 0 if report.ok else 1
