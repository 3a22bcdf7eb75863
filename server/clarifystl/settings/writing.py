"""Adds to a settings file, keeping its comments and its order."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tomlkit

from clarifystl.settings.files import table_prefix
from clarifystl.settings.parsing import parse_settings
from clarifystl_models.glossary import Definition


def with_term(source: str, path: Path, definition: Definition) -> str:
    """The file's text with the term defined. Raises SettingsError if the file is bad."""
    parse_settings(source, path)
    document = tomlkit.parse(source.replace("\r\n", "\n"))
    table: Any = document
    for part in ("tool", "clarifystl") if set(document) == {"tool"} else table_prefix(path):
        table = table.setdefault(part, tomlkit.table(is_super_table=True))
    terms = table.setdefault("terms", {})
    spellings = (term for term in terms if term.casefold() == definition.term.casefold())
    terms[next(spellings, definition.term)] = definition.meaning
    written = document.as_string()
    parse_settings(written, path)
    return written.replace("\n", "\r\n") if "\r\n" in source else written
