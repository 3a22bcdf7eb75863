"""The closed classes of English, read from the data files in this folder. Nouns stay open."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_CHOICE = re.compile(r"\{([^{}]*)\}")


def _expand(phrase: str) -> Iterator[str]:
    choice = _CHOICE.search(phrase)
    if choice is None:
        yield " ".join(phrase.replace("COMMA", ",").split())
        return
    for option in choice[1].split("|"):
        yield from _expand(phrase[: choice.start()] + option + phrase[choice.end() :])


@cache
def classes() -> dict[str, dict[str, str]]:
    """For each class, its phrases and their values."""
    found: dict[str, dict[str, str]] = {}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, entry in tomllib.loads(path.read_text("utf-8")).items():
            groups = entry if isinstance(entry, dict) else {"": entry}
            found[name] = {
                phrase: value
                for value, phrases in groups.items()
                for pattern in phrases.split(",")
                for phrase in _expand(pattern)
            }
    return found


def words(name: str) -> dict[str, str]:
    return classes()[name]


@cache
def _by_first_word(name: str) -> dict[str, list[list[str]]]:
    index: dict[str, list[list[str]]] = {}
    for phrase in sorted(words(name), key=len, reverse=True):
        index.setdefault(phrase.split()[0], []).append(phrase.split())
    return index


def find_phrases(keys: list[str], name: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and value of each longest phrase of a class among the words."""
    start = 0
    while start < len(keys):
        phrases = _by_first_word(name).get(keys[start], ())
        found = next((p for p in phrases if keys[start : start + len(p)] == p), None)
        if found:
            yield start, start + len(found), words(name)[" ".join(found)]
        start += len(found) if found else 1
