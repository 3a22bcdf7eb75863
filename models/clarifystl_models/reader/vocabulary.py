"""The glossary, indexed for the reader."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from typing import Any

from clarifystl_models.analysis import Span
from clarifystl_models.glossary import Glossary, NamedValue, Signal
from clarifystl_models.reader.chart import Marks
from clarifystl_models.reader.kinds import is_time_unit
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.parsing import best_parse
from clarifystl_models.reader.syntax import Quantity, Time
from clarifystl_models.reader.tokens import Token, tokenize

_SKIPPED = frozenset(("the", "a", "an", "is", "are", "of"))
# A definition beats every other reading of its words, the vague one above all.
_TERM_COST = -1.5
_CONSTANT_COST = -0.5


def name_key(name: str) -> tuple[str, ...]:
    """The same for `coolantTemp`, `coolant_temp` and "the coolant temp"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    parts = re.findall(r"[^\W_]+", spaced)
    return tuple(p for n, p in enumerate(parts) if p not in _SKIPPED or n == len(parts) - 1)


class Vocabulary:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._signals = {name_key(n): s for s in glossary.signals for n in (*s.aliases, s.name)}
        self._constants = {name_key(n): c for c in glossary.constants for n in (*c.aliases, c.name)}
        self._terms: dict[str, list[tuple[list[str], str]]] = {}
        for definition in glossary.terms:
            if keys := [token.key for token in tokenize(definition.term)]:
                self._terms.setdefault(keys[0], []).append((keys, definition.meaning))
        self._spelt_constants = [
            ([token.key for token in tokenize(name)], constant)
            for constant in glossary.constants
            for name in (*constant.aliases, constant.name)
        ]

    def signal(self, name: str) -> Signal | None:
        return self._signals.get(name_key(name)) if self._signals else None

    def constant(self, name: str) -> NamedValue | None:
        return self._constants.get(name_key(name)) if self._constants else None

    def nearest(self, name: str) -> str | None:
        spelt = {"_".join(key): signal.name for key, signal in self._signals.items()}
        close = difflib.get_close_matches("_".join(name_key(name)), spelt, 1, 0.6)
        return spelt[close[0]] if close else None

    def mark_terms(self, tokens: Sequence[Token], marks: list[Marks]) -> None:
        """Offer the grammar a term's meaning, or a constant's value, in place of its words."""
        if not self._terms and not self._constants:
            return
        keys = [token.key for token in tokens]
        for start, key in enumerate(keys):
            for term, meaning in self._terms.get(key, ()):
                end = start + len(term)
                if keys[start:end] == term:
                    for first in _with_article(keys, start):
                        span = Span(tokens[first].span.start, tokens[end - 1].span.end)
                        for terminal, value in _meanings(" ".join(term), meaning, span):
                            marks[first].setdefault(terminal, []).append((end, _TERM_COST, value))
            for name, constant in self._spelt_constants:
                end = start + len(name)
                if keys[start:end] == name:
                    for first in _with_article(keys, start):
                        span = Span(tokens[first].span.start, tokens[end - 1].span.end)
                        value = Quantity(constant.value, constant.unit, span)
                        hit = (end, _CONSTANT_COST, value)
                        marks[first].setdefault("TERM_VALUE", []).append(hit)


def _with_article(keys: list[str], start: int) -> tuple[int, ...]:
    return (
        (start, start - 1) if start and keys[start - 1] in ("the", "a", "an", "its") else (start,)
    )


def _meanings(term: str, meaning: str, span: Span) -> list[tuple[str, Any]]:
    tokens = [token._replace(span=span) for token in tokenize(meaning)]

    def read(start: str) -> Any:
        return best_parse(tokens, start)

    if amount := read("quantity"):
        found: list[tuple[str, Any]] = [("TERM_VALUE", amount)]
        if is_time_unit(amount.unit):
            found.append(("TERM_TIME", _as_time(term, amount, span)))
        elif direction := words("graded").get(term.split()[-1]):
            tokens.insert(0, Token("word", direction, direction, span))
            found += [("TERM_TEST", test)] if (test := read("comparison")) else []
        return [(terminal, value) for terminal, value in found if value]
    for terminal, start in (
        ("TERM_TIME", "time"),
        ("TERM_TIME", "adverb"),
        ("TERM_TEST", "comparison"),
        ("TERM_GUARD", "guard"),
    ):
        if value := read(start):
            return [(terminal, value)]
    if term in words("vague_condition"):
        marker = words("vague_condition")[term]
        tokens.insert(0, Token("word", marker, marker, span))
        return [("TERM_GUARD", guard)] if (guard := read("guard")) else []
    return [("TERM_CONDITION", chain)] if (chain := read("condition")) else []


def _as_time(term: str, length: Quantity, span: Span) -> Time | None:
    kind = words("vague_time").get(term) or words("time_bound").get(term.split()[0])
    if kind == "past":
        return Time("within", span, length, frame="past")
    return Time(kind or "within", span, length) if term not in words("vague_length") else None
