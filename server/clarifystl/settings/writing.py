"""Adds to a settings file, keeping its comments and its order."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from clarifystl.documents import write_atomically
from clarifystl.documents.common.encoding import Encoding, decode
from clarifystl.settings.model import table_prefix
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


def with_signals(
    source: str, path: Path, signals: Sequence[tuple[str, Mapping[str, Any], str]]
) -> str:
    """Each is a name, its keys and a comment. They go at the end, so nothing above them moves."""
    parse_settings(source, path)
    nested = set(tomllib.loads(source)) == {"tool"}
    prefix = ("tool", "clarifystl") if nested else table_prefix(path)
    lines = []
    for name, entry, comment in signals:
        lines += ["", f"[{'.'.join((*prefix, 'signals', tomlkit.key(name).as_string()))}]"]
        lines += [f"# {comment}"] if comment else []
        lines += (f"{key} = {_inline(value).as_string()}" for key, value in entry.items())
    newline = "\r\n" if "\r\n" in source else "\n"
    ended = source if not source or source.endswith("\n") else source + newline
    written = ended + "".join(line + newline for line in lines)
    try:
        tomllib.loads(written)
    except tomllib.TOMLDecodeError:  # `signals = { … }` cannot be added to from outside
        added = {name: _inline(entry) for name, entry, _ in signals}
        return edited(source, path, lambda table: table["signals"].update(added))
    parse_settings(written, path)
    return written


def _inline(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def relative_to_settings(file: str | Path, settings: Path) -> str:
    try:
        return Path(os.path.relpath(file, settings.parent)).as_posix()
    except ValueError:  # on another drive
        return os.path.abspath(file)


def rewrite_settings(path: Path, change: Callable[[str], str]) -> None:
    """In the file's own encoding. A file that is not there yet starts empty."""
    source, encoding = decode(path.read_bytes()) if path.exists() else ("", Encoding("utf-8"))
    write_atomically(path, encoding.encode(change(source)))
