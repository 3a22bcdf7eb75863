"""Finds names that are probably two spellings of one signal."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import combinations

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
# Words that differ by one of these look alike and mean the opposite: lock, unlock.
_OPPOSING = re.compile(r"^(un|dis|de|non|in|out|ex|over|under|min|max)")
_SHORTEST_ABBREVIATION = 3


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _abbreviates(short: str, long: str) -> bool:
    """`temp` for temperature, `spd` for speed, and `pump` for pumps."""
    if len(short) < _SHORTEST_ABBREVIATION:
        return False
    without_vowels = long[0] + re.sub("[aeiou]", "", long[1:])
    return long.startswith(short) or without_vowels == short


def _alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if not short.isalpha() or not long.isalpha():
        return False
    if _abbreviates(short, long):
        return True
    if _OPPOSING.findall(short) != _OPPOSING.findall(long) or short[0] != long[0]:
        return False
    return len(short) > 4 and SequenceMatcher(None, short, long).ratio() >= 0.85


def two_spellings(names: Iterable[str]) -> list[tuple[str, str]]:
    same_letters: dict[object, list[str]] = defaultdict(list)
    one_word_apart: dict[object, list[tuple[str, str]]] = defaultdict(list)
    for name in sorted(set(names)):
        words = _words(name)
        same_letters["".join(words)].append(name)
        if not any(word.isdigit() for word in words):
            same_letters[tuple(sorted(word for word in words if word != "of"))].append(name)
        for n, word in enumerate(words):
            one_word_apart[words[:n], word[0], words[n + 1 :]].append((name, word))
    pairs = {pair for group in same_letters.values() for pair in combinations(group, 2)}
    for rivals in one_word_apart.values():
        pairs.update((a, b) for (a, x), (b, y) in combinations(rivals, 2) if _alike(x, y))
    return sorted(pairs)
