"""From a stretch of text to its parses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.chart import Chart, Marks, TooComplexError
from clarifystl_models.reader.grammar import GRAMMAR
from clarifystl_models.reader.terminals import mark
from clarifystl_models.reader.tokens import Token, tokenize

LONGEST_SENTENCE = 250  # tokens; the longest real ones have about 100
MarkTerms = Callable[[Sequence[Token], list[Marks]], None]


class Parses(NamedTuple):
    ranked: list[tuple[float, Any]]
    stopped_at: Span | None


def parse(tokens: Sequence[Token], start: str, mark_terms: MarkTerms | None = None) -> Parses:
    """Raises TooComplexError past the limits of length, nesting and work."""
    if not tokens:
        return Parses([], None)
    if len(tokens) > LONGEST_SENTENCE:
        raise TooComplexError
    marks = mark(tokens)
    if mark_terms:
        mark_terms(tokens, marks)
    chart = Chart(GRAMMAR, tokens, marks)
    try:
        ranked = chart.complete(start)
    except RecursionError as error:
        raise TooComplexError from error
    rest = tokens[chart.reached :][:4] or tokens[-4:]
    return Parses(ranked, Span(rest[0].span.start, max(token.span.end for token in rest)))


def parse_phrase(text: str, start: str) -> Any:
    """The best parse of a short phrase, such as an answer, or None."""
    return best_parse(tokenize(text), start)


def best_parse(tokens: Sequence[Token], start: str) -> Any:
    try:
        ranked = parse(tokens, start).ranked
    except TooComplexError:
        return None
    return ranked[0][1] if ranked else None
