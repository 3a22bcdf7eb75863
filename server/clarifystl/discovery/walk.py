"""Turns the paths of a command line into the documents to read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clarifystl.common.errors import UserError
from clarifystl.discovery import gitignore
from clarifystl.documents import SUFFIXES, DocumentError, format_for, read_text
from clarifystl.documents.formats import COMPANION_SUFFIX, advice_for
from clarifystl.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# They say "shall" and "must", but about no system.
_SKIPPED_STEMS = {"license", "licence", "copying", "notice", "cmakelists"}
_OTHER_MARKUP = {".adoc", ".asciidoc", ".tex", ".html", ".htm", ".org", ".typ", ".dita", ".trlc"}
_SLIDES = {".ppt", ".pptx", ".odp"}


class Selection(NamedTuple):
    """Patterns are those of .gitignore. These count from the current folder."""

    include: Sequence[str] = ()  # instead of the settings' own
    exclude: Sequence[str] = ()  # as well as the settings' own
    forced: bool = False  # also for paths that are named, as a commit hook names every file
    gitignore: bool = True
    settings_for: Callable[[Path], Settings] = lambda folder: DEFAULTS
    unreadable: bool = False  # also the specifications in folders that cannot be read


class _Patterns(NamedTuple):
    folder: Path
    spec: GitIgnoreSpec

    def match(self, path: Path, *, is_folder: bool = False) -> bool:
        if path == self.folder:
            return False
        inside = path.is_relative_to(self.folder)
        name = path.relative_to(self.folder if inside else path.anchor).as_posix()
        return self.spec.match_file(f"{name}/" if is_folder else name)


@cache
def _compile(lines: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


def _patterns(folder: Path, lines: Sequence[str], source: object) -> list[_Patterns]:
    # A shell's completion writes "./docs", which to Git would match nothing.
    anchored = tuple(line[1:] if line.startswith("./") else line for line in lines)
    try:
        return [_Patterns(_absolute(folder), _compile(anchored))] if lines else []
    except ValueError as error:
        raise UserError(f"{source}: {error}") from error


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _is_hidden(path: Path) -> bool:
    # "~$" starts the lock file of an open spreadsheet.
    return path.name.startswith((".", "~$")) or path.stem.lower() in _SKIPPED_STEMS


def _is_document(path: Path) -> bool:
    return not _is_hidden(path) and (path.suffix.lower() in SUFFIXES or bool(format_for(path)))


def why_unreadable(path: Path) -> str | None:
    """If it looks like a specification, in a format that is not read."""
    suffix = path.suffix.lower()
    if advice := advice_for(path):
        is_talk = suffix in _SLIDES and not re.search("req|spec|srs", path.stem, re.IGNORECASE)
        return None if is_talk else f"{suffix} is none of our formats; {advice}"
    if suffix not in _OTHER_MARKUP:
        return None
    try:
        text = read_text(path)
    except DocumentError:
        return None
    if not re.search(r"\bshall\b", text) or "ClarifySTL" in text:  # a report or export of ours
        return None
    return f"it says “shall”, and {suffix} is none of our formats; convert it, as with pandoc"


def _is_selected(path: Path, root: Path, selection: Selection, *, is_folder: bool) -> bool:
    settings = selection.settings_for(path.parent)
    home = settings.path.parent if settings.path else Path()
    excluded = _patterns(Path(), selection.exclude, "--exclude")
    for patterns in _patterns(home, settings.exclude, f"{settings.path}: exclude"):
        if selection.forced or not patterns.match(root, is_folder=True):
            excluded.append(patterns)
    if any(patterns.match(path, is_folder=is_folder) for patterns in excluded):
        return False
    included = _patterns(Path(), selection.include, "--include")
    included = included or _patterns(home, settings.include, f"{settings.path}: include")
    return is_folder or all(patterns.match(path) for patterns in included)


def is_left_out(path: Path, settings: Settings) -> bool:
    """By the `include` and `exclude` of the settings."""
    file, selection = _absolute(path), Selection(forced=True, settings_for=lambda _: settings)
    return not _is_selected(file, file, selection, is_folder=False)


def _walk(named: Path, selection: Selection) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UserError(f"{error.filename}: {error.strerror}")

    def is_wanted(path: Path, ignores: list[gitignore.IgnoreLine], *, is_folder: bool) -> bool:
        ignored = gitignore.is_ignored(path, ignores, is_folder=is_folder)
        return not ignored and _is_selected(path, root, selection, is_folder=is_folder)

    root = _absolute(named)
    inherited = {root: gitignore.rules_above(root) if selection.gitignore else []}
    for folder, folders, names in os.walk(named, onerror=refuse):
        here = _absolute(Path(folder))
        ignores = inherited.pop(here) + (gitignore.rules_in(here) if selection.gitignore else [])
        visible = sorted(f for f in folders if f[0] != "." and f not in _SKIPPED_FOLDERS)
        folders[:] = [f for f in visible if is_wanted(here / f, ignores, is_folder=True)]
        inherited |= {here / name: ignores for name in folders}
        for name in sorted(names):
            path = here / name
            is_document = _is_document(path)
            may_be = is_document or (selection.unreadable and _may_be_a_specification(path))
            wanted = may_be and path.is_file() and is_wanted(path, ignores, is_folder=False)
            if wanted and (is_document or why_unreadable(path)):
                yield Path(folder, name)


def _may_be_a_specification(path: Path) -> bool:
    return not _is_hidden(path) and (path.suffix.lower() in _OTHER_MARKUP or bool(advice_for(path)))


def _sources_of_companions(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        if path.name.lower().endswith(COMPANION_SUFFIX):
            from clarifystl.documents.formats.companion.format import read_origin, source_of

            with suppress(DocumentError, ValueError):  # reading it says what is wrong
                yield os.path.realpath(source_of(path, read_origin(read_text(path))[0]))


def find_documents(paths: Iterable[Path], selection: Selection | None = None) -> list[Path]:
    """Each file as it is named, and the documents under each folder, once and in order.

    A companion stands for its source.
    """
    selection = selection or Selection()
    found: dict[str, Path] = {}
    for path in paths:
        if os.path.isdir(path):
            inside = list(_walk(path, selection))
            # A mistyped pattern must not make a CI job pass with nothing checked.
            if not any(map(_is_document, inside)) and not selection.forced:
                kinds = ", ".join(sorted(SUFFIXES))
                why = f". {inside[0].name}: {why_unreadable(inside[0])}" if inside else ""
                raise UserError(f"{path}: no documents here ({kinds}), or all are left out{why}")
        elif selection.forced:
            file = _absolute(path)
            wanted = _is_document(file) and _is_selected(file, file, selection, is_folder=False)
            inside = [path] if wanted else []
        else:
            inside = [path]
        for file in inside:
            found.setdefault(os.path.realpath(file), file)
    for source in list(_sources_of_companions(found.values())):
        found.pop(source, None)
    return list(found.values())
