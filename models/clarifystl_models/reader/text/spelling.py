"""Slips in the words that carry the logic. Left alone, they would become part of a name."""

from __future__ import annotations

from functools import cache, lru_cache

from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.text.morphology import analyse

_SHORTEST = 6


def _shortened(word: str) -> set[str]:
    """The word, and the word less each of its letters but the first."""
    return {word, *(word[:n] + word[n + 1 :] for n in range(1, len(word)))}


@cache
def _by_shortened() -> dict[str, str]:
    return {short: word for word in words("worth_correcting") for short in _shortened(word)}


@lru_cache(maxsize=16384)
def corrected(word: str) -> str:
    if word in words("misspelt"):
        return words("misspelt")[word]
    if len(word) < _SHORTEST or word in words("spelt_right") or word in words("worth_correcting"):
        return word
    near = sorted(
        {_by_shortened()[short] for short in _shortened(word) if short in _by_shortened()}
    )
    inflected = len(near) == 1 and (word + "s" == near[0] or near[0] + "s" == word)
    return near[0] if len(near) == 1 and not inflected and not analyse(word).known else word
