"""The line on which each key of a TOML file stands, which `tomllib` does not tell."""

from __future__ import annotations

import re
import tomllib
from typing import TypeAlias

Key: TypeAlias = tuple[str, ...]

_PART = r"""(?:[A-Za-z0-9_-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_DOTTED = rf"{_PART}(?:\s*\.\s*{_PART})*"
_HEADER = re.compile(rf"\s*\[\[?\s*({_DOTTED})\s*\]\]?\s*(?:#.*)?$")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED})\s*=")


def _split(dotted: str) -> Key:
    try:
        value: object = tomllib.loads(f"{dotted} = 0")
    except tomllib.TOMLDecodeError:
        return (dotted,)
    parts = []
    while isinstance(value, dict):
        [(part, value)] = value.items()
        parts.append(part)
    return tuple(parts)


def key_lines(source: str) -> dict[Key, int]:
    """Each key and table, with the line (from 1) that first names it."""
    lines: dict[Key, int] = {}
    table: Key = ()
    for number, line in enumerate(source.split("\n"), 1):
        if header := _HEADER.match(line):
            key = table = _split(header[1])
        elif assignment := _ASSIGNMENT.match(line):
            key = table + _split(assignment[1])
        else:
            continue
        for length in range(1, len(key) + 1):
            lines.setdefault(key[:length], number)
    return lines


def line_of(source: str, key: Key) -> int:
    """The line of the key or, inside an inline table, of the nearest key around it."""
    lines = key_lines(source)
    return next((lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in lines), 1)


def key_on_line(source: str, line: int) -> Key:
    keys = (key for key, number in key_lines(source).items() if number == line)
    return max(keys, key=len, default=())


def line_of_entry(source: str, table: str, name: str) -> int:
    """Of a signal, constant or term, in either kind of settings file."""
    prefix = ("tool", "clarifystl") if ("tool", "clarifystl") in key_lines(source) else ()
    return line_of(source, (*prefix, table, name))
