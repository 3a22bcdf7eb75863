"""Adds to a settings file, keeping its comments and its order."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit

from clarifystl.documents import write_atomically
from clarifystl.documents.encoding import Encoding, decode
from clarifystl.settings.files import table_prefix
from clarifystl.settings.parsing import parse_settings
from clarifystl_models.glossary import Definition


def edited(source: str, path: Path, change: Callable[[Any], None]) -> str:
    """The file's text after `change` to our table. Raises SettingsError if the file is bad."""
    parse_settings(source, path)
    document = tomlkit.parse(source.replace("\r\n", "\n"))
    table: Any = document
    for part in ("tool", "clarifystl") if set(document) == {"tool"} else table_prefix(path):
        table = table.setdefault(part, tomlkit.table(is_super_table=True))
    change(table)
    written = document.as_string()
    parse_settings(written, path)
    return written.replace("\n", "\r\n") if "\r\n" in source else written


def with_term(source: str, path: Path, definition: Definition) -> str:
    def define(table: Any) -> None:
        terms = table.setdefault("terms", {})
        spellings = (term for term in terms if term.casefold() == definition.term.casefold())
        terms[next(spellings, definition.term)] = definition.meaning

    return edited(source, path, define)


def with_log_setting(source: str, path: Path, setting: str, value: str, signal: str = "") -> str:
    """A channel or a database joins those that are there, since other logs may need them."""

    def store(table: Any) -> None:
        table, name = table.setdefault("logs", {}), setting
        if setting == "channel":
            table, name = table.setdefault("channels", {}), signal
        before = table.get(name, []) if setting in ("channel", "dbc") else []
        values = list(dict.fromkeys([*([before] if isinstance(before, str) else before), value]))
        table[name] = values if len(values) > 1 else value

    return edited(source, path, store)


def rewrite_settings(path: Path, change: Callable[[str], str]) -> None:
    """In the file's own encoding. A file that is not there yet starts empty."""
    source, encoding = decode(path.read_bytes()) if path.exists() else ("", Encoding("utf-8"))
    write_atomically(path, encoding.encode(change(source)))
