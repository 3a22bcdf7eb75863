"""The closed classes of English, read from the data files in this folder. Nouns stay open.

A class is a list of phrases, separated by commas. A class that is a table gives each phrase a
value. `{a|b}` is a choice, and `{a|}` may be left out. `COMMA` is a comma, and `BAR` a bar. A line
may break wherever a space may stand.
In a class whose name ends in `_verb`, the first word of each phrase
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
    return (" ".join("".join(chosen).replace("BAR", "|").split()) for chosen in product(*parts))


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
def _starts(name: str) -> dict[str, bool]:
    """Each way in which a phrase of the class starts, and whether that is a whole phrase."""
    split = [phrase.split() for phrase in words(name)]
    starts = (" ".join(keys[:n]) for keys in split for n in range(1, len(keys)))
    return dict.fromkeys(starts, False) | dict.fromkeys(words(name), True)


def find_phrases(keys: list[str], name: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and value of each longest phrase of a class among the words."""
    index, longest, covered = _starts(name), 0, 0
    for start in [at for at, key in enumerate(keys) if key in index]:
        said, end = keys[start], start + 1
        while start >= covered and said in index:
            longest = end if index[said] else longest
            said, end = f"{said} {keys[end]}" if end < len(keys) else "", end + 1
        if longest > max(start, covered):
            covered = longest
            yield start, longest, words(name)[" ".join(keys[start:longest])]
