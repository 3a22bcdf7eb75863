"""Wordings to try for a sentence that cannot be read."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from functools import cache

from clarifystl_models.analysis import Span
from clarifystl_models.reader.gaps import Choice
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import analyse


@cache
def _grammar_words() -> list[str]:
    timing = ("immediately", "eventually", "continuously")
    return [word for word in (*words("closed"), *timing) if len(word) > 3]


def rewordings(text: str, sentence: Span, stopped_at: Span) -> Iterator[Choice]:
    """Small changes near the words that stopped the reader. The caller checks that each reads."""
    start = max(sentence.start, stopped_at.start - 40)
    for word in re.compile(r"\b[a-z]{4,}\b").finditer(text, start, stopped_at.end):
        if not is_in(word[0], "closed", "measure") and not analyse(word[0]).known:
            for spelling in difflib.get_close_matches(word[0], _grammar_words(), 1, 0.84):
                yield Choice(
                    f"with “{spelling}” for “{word[0]}”", ((Span(*word.span()), spelling),)
                )
    for bracket in re.compile(r" ?\([^()]*\)").finditer(text, *sentence):
        yield Choice(f"without “{bracket[0].strip()}”", ((Span(*bracket.span()), ""),))
    end = sentence.end - (text[sentence.end - 1] == ".")
    rest = text[stopped_at.start : end]
    # Only a remark may go: leaving out a number or a condition would offer another requirement.
    remark = not re.search(r"\d|\b(?:when|if|unless|until|while|not)\b", rest)
    if remark and stopped_at.start > sentence.start:
        yield Choice(f"without “{rest.strip(' ,')}”", ((Span(stopped_at.start, end), ""),))
