"""Turns the paths of a command line into the documents to read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from clarifystl.documents import SUFFIXES
from clarifystl.errors import UserError

_SKIPPED_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# They say "shall" and "must", but about no system.
_SKIPPED_STEMS = {"license", "licence", "copying", "notice", "cmakelists"}


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename}: {error.strerror}")


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, onerror=_refuse):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _SKIPPED_FOLDERS)
        for name in sorted(names):
            path = Path(folder, name)
            # "~$" starts the lock file of an open spreadsheet.
            hidden = name.startswith((".", "~$")) or path.stem.lower() in _SKIPPED_STEMS
            if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
                yield path


def find_documents(paths: Iterable[Path]) -> list[Path]:
    """Each file as it is named, and the documents under each folder, once and in order."""
    found: dict[str, Path] = {}
    for path in paths:
        inside = list(_walk(path)) if os.path.isdir(path) else [path]
        if not inside:
            raise UserError(f"{path}: no documents here ({', '.join(sorted(SUFFIXES))})")
        for file in inside:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())
