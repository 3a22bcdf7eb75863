"""`clarifystl verify`: each requirement against each run."""

from __future__ import annotations

import argparse
from pathlib import Path

from clarifystl.batch.progress import Progress
from clarifystl.cli.commands._campaign import add_campaign_arguments, exit_status, judged
from clarifystl.documents import write_atomically
from clarifystl.loop.session import Session
from clarifystl.output.as_json import print_json

HELP = "Check each requirement against one log or many"
FORMATS = ("text", "json", "junit", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_campaign_arguments(parser, needs_logs=True)
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        help="also write an HTML page that plots each failure",
    )


def run(arguments: argparse.Namespace) -> int:
    from clarifystl.verification import as_data, as_text

    with Session.from_arguments(arguments) as session:
        report = judged(arguments, session, Progress(), arguments.report)
        if len(report.errors) == len(report.runs):
            return 2
        if arguments.report or arguments.format == "html":
            from clarifystl.verification import as_html, evidence_pack

            page = as_html.page(report, evidence_pack.pack_for(report, session.engines.cache))
        if arguments.format == "json":
            print_json(as_data.json(report))
        elif arguments.format == "html":
            print(page)
        else:
            print(as_data.junit(report) if arguments.format == "junit" else as_text.text(report))
        if arguments.report:
            write_atomically(arguments.report, page.encode())
    return exit_status(arguments, session, report)
