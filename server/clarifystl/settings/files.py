"""Finds the settings file that governs a document."""

from __future__ import annotations

import os
import re
from pathlib import Path

from clarifystl.documents import DocumentError, read_text
from clarifystl.settings.model import DEFAULTS, FILE_NAME, PYPROJECT, Settings, SettingsError

# Looked for as text: a broken pyproject.toml that never mentions us is not ours to complain about.
_OUR_TABLE = re.compile(
    r"""^[ \t]*(\[\s*|)["']?tool["']?\s*\.\s*["']?clarifystl["']?\s*[].=]"""
    r"|^[ \t]*\[tool\][^[]*?^[ \t]*clarifystl\s*[.=]",
    re.MULTILINE,
)


def _has_our_table(path: Path) -> bool:
    try:
        return os.path.isfile(path) and _OUR_TABLE.search(read_text(path)) is not None
    except DocumentError:
        return False


def settings_file_for(path: Path) -> Path | None:
    """The nearest settings file in or above a folder, or a document's folder."""
    start = Path(os.path.abspath(path))
    for folder in (start, *start.parents):
        if os.path.isfile(folder / FILE_NAME):
            return folder / FILE_NAME
        if _has_our_table(folder / PYPROJECT):
            return folder / PYPROJECT
    return None


def load_settings(file: Path) -> Settings:
    from clarifystl.settings.parsing import parse_settings

    try:
        source = read_text(file)
    except DocumentError as error:
        raise SettingsError(file, 1, f"cannot be read: {error.reason}") from error
    return parse_settings(source, file)


def find_settings(path: Path) -> Settings:
    file = settings_file_for(path)
    return load_settings(file) if file else DEFAULTS
