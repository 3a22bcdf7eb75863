"""`clarifystl init`: drafts the settings and the glossary from the documents."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from clarifystl.cli.commands._campaign import add_reading_arguments
from clarifystl.common.errors import UserError
from clarifystl.discovery import find_documents
from clarifystl.documents import Document, DocumentError, load, read_text, write_atomically
from clarifystl.loop.session import Session
from clarifystl.output import as_json, as_text
from clarifystl.settings import DEFAULTS, FILE_NAME, Settings, load_settings, settings_file_for
from clarifystl.settings.draft import Draft
from clarifystl.settings.parsing import parse_settings
from clarifystl_models.engines import EngineConfig

HELP = f"Draft {FILE_NAME} from the signals and terms that the documents use, or from a log"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: this folder")
    parser.add_argument("--print", action="store_true", help="print the draft, and write no file")
    parser.add_argument(
        "--from",
        dest="sources",
        action="append",
        type=Path,
        metavar="FILE",
        help="add the signals of a DBC file or a log to the settings; may be repeated",
    )
    add_reading_arguments(parser)


def _home(paths: list[Path]) -> Path:
    """A folder above all the documents, since settings are looked for upwards."""
    folders = [Path(os.path.abspath(path)).parent for path in paths]
    if all(folder.is_relative_to(Path.cwd()) for folder in folders):
        return Path()
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise UserError("the documents are on several drives, with no folder above all") from None


def _documents(paths: list[Path]) -> Iterator[Document]:
    for path in paths:
        try:
            yield load(path).document
        except DocumentError as error:
            if len(paths) == 1 or path.suffix.lower() != ".pdf":
                raise
            print(as_text.printable(f"clarifystl: {error}"), file=sys.stderr)  # as with a scan


def _draft_of(paths: list[Path], settings: Settings = DEFAULTS) -> Draft:
    with Session(EngineConfig(engine="builtin")) as session:
        reviews = (session.review(document, settings) for document in _documents(paths))
        return Draft(dossier.analysis for review in reviews for dossier in review.requirements)


def _documents_beside(arguments: argparse.Namespace) -> list[Path]:
    """A glossary may come before any document."""
    try:
        found = find_documents(arguments.paths or [Path()])
    except UserError:
        if arguments.paths:
            raise
        return []
    # A table that nobody named is more likely a log.
    return [p for p in found if p in arguments.paths or p.suffix.lower() not in (".csv", ".tsv")]


def _from_channels(arguments: argparse.Namespace) -> int:
    from clarifystl.logs import Reading
    from clarifystl.logs.headers import key
    from clarifystl.settings import writing
    from clarifystl.verification import drafting
    from clarifystl.verification.matching import best_first

    paths = _documents_beside(arguments)
    home = _home(paths)
    file = settings_file_for(home) or home / FILE_NAME
    settings = load_settings(file) if file.exists() else DEFAULTS
    databases = [p for p in arguments.sources if p.suffix.lower() in drafting.DATABASES]
    databases += arguments.dbc or []
    usual = settings.logs
    reading = Reading(
        arguments.time,
        arguments.time_unit,
        tuple(databases) or usual.dbc,
        usual.time,
        usual.time_unit,
    )
    channels = [
        channel for path in arguments.sources for channel in drafting.channels_in(path, reading)
    ]
    draft = _draft_of(paths)
    added = list(drafting.drafted(channels, settings, draft.signals))

    def change(source: str) -> str:
        source = source if file.exists() else draft.toml(signals=False)
        for database in databases:
            source = writing.with_log_setting(
                source, file, "dbc", writing.relative_to_settings(database, file)
            )
        return writing.with_signals(source, file, added)

    toml = change(read_text(file) if file.exists() else "")
    if not arguments.print:
        writing.rewrite_settings(file, lambda _: toml)
    settings = parse_settings(toml, file)
    glossary = settings.glossary
    declared = {
        key(word) for s in glossary.signals + glossary.constants for word in (s.name, *s.aliases)
    }
    units = {header.text: header.unit for header, _ in channels}
    unbound = {
        name: next(iter(best_first(name, uses[0].unit, units)), None)
        for name, uses in sorted(_draft_of(paths, settings).signals.items())
        if key(name) not in declared
    }
    if arguments.format == "json":
        path, names = None if arguments.print else str(file), [signal.name for signal in added]
        as_json.print_json(
            {
                "path": path,
                "signals": names,
                "terms": sorted(draft.terms),
                "spellings": [],
                "unbound": list(unbound),
                "toml": toml,
            }
        )
    elif arguments.print:
        print(toml, end="")
    else:
        print(f"Added {as_text.plural(len(added), 'signal')} to {file}.")
        for name, nearest in unbound.items():
            print(
                as_text.printable(
                    f"Not declared, since no channel has its name: {name} (nearest: {nearest})"
                )
            )
    return 0


def run(arguments: argparse.Namespace) -> int:
    if arguments.sources:
        return _from_channels(arguments)
    paths = find_documents(arguments.paths or [Path()])
    file = None if arguments.print else _home(paths) / FILE_NAME
    if file and (existing := settings_file_for(file.parent)):
        raise UserError(f"{existing} already holds the settings; --print shows a fresh draft")
    draft = _draft_of(paths)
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
