"""`clarifystl init`: drafts the settings and the glossary from the documents."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from clarifystl.discovery import find_documents
from clarifystl.documents import load, write_atomically
from clarifystl.errors import UserError
from clarifystl.loop.session import Session
from clarifystl.output import as_json, as_text
from clarifystl.settings import FILE_NAME, settings_file_for
from clarifystl.settings.draft import Draft
from clarifystl_models.engines import EngineConfig

HELP = f"Draft {FILE_NAME} from the signals and terms that the documents use"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: this folder")
    parser.add_argument("--print", action="store_true", help="print the draft, and write no file")


def _home(paths: list[Path]) -> Path:
    """A folder above all the documents, since settings are looked for upwards."""
    folders = [Path(os.path.abspath(path)).parent for path in paths]
    if all(folder.is_relative_to(Path.cwd()) for folder in folders):
        return Path()
    return Path(os.path.commonpath(folders))


def run(arguments: argparse.Namespace) -> int:
    paths = find_documents(arguments.paths or [Path()])
    file = None if arguments.print else _home(paths) / FILE_NAME
    if file and (existing := settings_file_for(file.parent)):
        raise UserError(f"{existing} already holds the settings; --print shows a fresh draft")
    with Session(EngineConfig(engine="builtin")) as session:
        reviews = (session.review(load(path).document) for path in paths)
        draft = Draft(reviewed.analysis for review in reviews for reviewed in review.requirements)
    toml = draft.toml()
    if file:
        write_atomically(file, toml.encode())
    if arguments.format == "json":
        as_json.print_json(
            {
                "path": file and str(file),
                "signals": sorted(draft.signals),
                "terms": sorted(draft.terms),
                "spellings": draft.spellings,
                "toml": toml,
            }
        )
    elif file:
        signals = as_text.plural(len(draft.signals), "signal")
        print(f"Wrote {file}: {signals}, and {as_text.plural(len(draft.terms), 'term')} to define.")
        for first, second in draft.spellings:
            print(f"Two spellings of one signal? {first} and {second}")
    else:
        print(toml, end="")
    return 0
