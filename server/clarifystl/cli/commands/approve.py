"""`clarifystl approve`: signs off the formula of a requirement."""

from __future__ import annotations

import argparse
from pathlib import Path

from clarifystl.common.errors import UserError
from clarifystl.documents import DocumentError
from clarifystl.loop import edits
from clarifystl.loop.session import Session, add_session_arguments
from clarifystl.output import as_json, as_text
from clarifystl_models.analysis import UnsettledError

HELP = "Sign off the formula of a requirement, until anything about it changes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH")
    parser.add_argument(
        "--id",
        action="append",
        required=True,
        help='the requirement, or "line N" if it has no ID (may be repeated)',
    )
    parser.add_argument("--by", required=True, metavar="NAME", help="who approves")
    parser.add_argument("--because", default="", metavar="TEXT", help="the reason, for the record")
    add_session_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with Session.from_arguments(arguments) as session:
        review = session.review_file(arguments.path, consult=False)
        chosen = [review.labelled(label) for label in dict.fromkeys(arguments.id)]
        indices = [review.requirements.index(dossier) for dossier in chosen]
        try:
            changes = edits.approve(review, chosen, arguments.by, arguments.because)
        except (UnsettledError, DocumentError) as error:
            raise UserError(as_text.printable(f"{review.path}: {error}")) from error
        review = session.saved(review, changes, consult=False)
        approved = [review.requirements[index] for index in indices]
        if arguments.format == "json":
            listed = [as_json.requirement_json(review, dossier) for dossier in approved]
            as_json.print_json({"files": [{"path": review.path, "requirements": listed}]})
        else:
            for dossier in approved:
                place = as_text.place_of(review, dossier.requirement)
                line = f"{place}: {dossier.label}: {as_text.formula_line(dossier)}"
                print(as_text.printable(line))
    return 0
