"""`clarifystl report`: one page for an assessor, with or without logs."""

from __future__ import annotations

import argparse
from pathlib import Path

from clarifystl.batch.progress import Progress
from clarifystl.cli.commands._campaign import add_campaign_arguments, exit_status, judged
from clarifystl.documents import write_atomically
from clarifystl.loop.session import Session
from clarifystl.output.as_json import print_json
from clarifystl_models.engines import Job

HELP = "Write one HTML page with each requirement, its formula, its examples and its verdicts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_campaign_arguments(parser, needs_logs=False)
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="FILE.html")
    parser.add_argument("--no-solver", action="store_true", help="leave the example traces out")


def run(arguments: argparse.Namespace) -> int:
    from clarifystl.verification import as_data, as_html, as_text, evidence_pack

    progress = Progress()
    with Session.from_arguments(arguments) as session:
        report = judged(arguments, session, progress, arguments.output)
        job = None if arguments.no_solver else Job(progress=progress.report)
        try:
            pack = evidence_pack.pack_for(report, session.engines.cache, job)
        finally:
            progress.clear()
        write_atomically(arguments.output, as_html.page(report, pack).encode())
        if arguments.format == "json":
            print_json({**as_data.json(report), "output": str(arguments.output)})
        else:
            print(f"Wrote {arguments.output}.", *[as_text.summary(report)] * bool(report.runs))
    return exit_status(arguments, session, report)
