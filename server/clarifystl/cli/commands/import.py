"""`clarifystl import`: the Markdown companion of a Word, PDF, Excel or ReqIF file."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from clarifystl.common.errors import UserError
from clarifystl.exchange.importing import import_file
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_json import print_json
from clarifystl.output.as_text import printable
from clarifystl.output.imports import import_json, import_lines

HELP = "Write or update the Markdown companion of a Word, PDF, Excel or ReqIF file"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="the companion, instead of NAME.stl.md"
    )
    parser.add_argument(
        "--answers",
        type=Path,
        action="append",
        default=[],
        metavar="COPY",
        help="take in the answers that were typed into this exported copy",
    )
    add_session_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.paths) > 1 and (arguments.output or arguments.answers):
        raise UserError("--output and --answers take one source")
    files, status = [], 0
    with Session.from_arguments(arguments) as session:
        for path in arguments.paths:
            try:
                result = import_file(path, session, arguments.output, arguments.answers)
            except UserError as error:
                print(printable(f"clarifystl: {error}"), file=sys.stderr)
                status = 2
                continue
            status = max(status, any(refusal for _, refusal in result.answers))
            files.append(import_json(path, result))
            if arguments.format == "text":
                print("\n".join(map(printable, import_lines(result))))
    if files and arguments.format == "json":
        print_json({"files": files})
    return int(status)
