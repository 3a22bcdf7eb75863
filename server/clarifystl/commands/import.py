"""`clarifystl import`: the Markdown companion of a Word, PDF, Excel or ReqIF file."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from clarifystl.documents import Requirement
from clarifystl.errors import UserError
from clarifystl.importing import Imported, import_file
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output.as_json import Json, print_json
from clarifystl.output.as_text import plural, printable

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


def _label(requirement: Requirement) -> str:
    return requirement.id or requirement.place or requirement.origin


def _lines(result: Imported) -> Iterator[str]:
    count = plural(len(result.source.requirements), "requirement")
    yield f"{result.companion}: {count}" + (" imported" if result.is_new else "")
    stale = set(result.stale)
    listed = {
        "new": [] if result.is_new else list(map(_label, result.added)),
        "gone": list(map(_label, result.removed)),
        "changed": [_label(r) for r in result.changed if r not in stale],
        "changed, and now stale": list(map(_label, result.stale)),
        "renumbered": [f"{_label(old)} → {_label(new)}" for old, new in result.renumbered],
    }
    yield from (f"  {what}: {'; '.join(labels)}" for what, labels in listed.items() if labels)
    for reply, refusal in result.answers:
        outcome = f"is kept, but not applied. {refusal}" if refusal else "is applied."
        yield f"  {_label(reply.requirement)}: the answer “{reply.text}” {outcome}"
    if skipped := len(result.source.skipped):
        yield f"  not read: {plural(skipped, 'passage')}, listed at the end of the companion"


def _json(path: Path, result: Imported) -> Json:
    def labels(requirements: Sequence[Requirement]) -> list[str]:
        return list(map(_label, requirements))

    return {
        "path": str(path),
        "companion": str(result.companion),
        "requirements": len(result.source.requirements),
        "added": labels(result.added),
        "removed": labels(result.removed),
        "changed": labels(result.changed),
        "stale": labels(result.stale),
        "renumbered": [{"from": _label(old), "to": _label(new)} for old, new in result.renumbered],
        "answers": [
            {"id": _label(reply.requirement), "answer": reply.text, "refusal": refusal or None}
            for reply, refusal in result.answers
        ],
        "skipped": len(result.source.skipped),
    }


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
            files.append(_json(path, result))
            if arguments.format == "text":
                print("\n".join(map(printable, _lines(result))))
    if files and arguments.format == "json":
        print_json({"files": files})
    return int(status)
