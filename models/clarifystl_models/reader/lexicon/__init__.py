"""The closed classes of English, read from the data files in this folder. Nouns stay open.

A class is a list of phrases, separated by commas. A class that is a table gives each phrase a
value. `{a|b}` is a choice, and `{a|}` may be left out. `COMMA` is a comma. A line may break
wherever a space may stand. In a class whose name ends in `_verb`, the first word of each phrase
is inflected. The grammar names a class in capitals.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

_CHOICE = re.compile(r"\{([^{}]*)\}")


def _expand(phrase: str) -> Iterator[str]:
    # The text between two choices is a choice of one.
    parts = [part.split("|") for part in _CHOICE.split(phrase.replace("COMMA", ","))]
    return (" ".join("".join(chosen).split()) for chosen in product(*parts))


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


@cache
def words(name: str) -> dict[str, str]:
    return classes()[name]


def is_in(word: str | None, *names: str) -> bool:
    """Whether any of these classes has the word."""
    return word in _union(names)


@cache
def _union(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset().union(*map(words, names))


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
