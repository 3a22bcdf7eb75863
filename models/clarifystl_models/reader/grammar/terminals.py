"""Marks each token with the classes that start there: the lexicon's, and those found by form."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.chart import Marks
from clarifystl_models.reader.grammar.syntax import Amount, Auxiliary, Blank, Word
from clarifystl_models.reader.lexicon import classes, is_in, words
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

_HELPERS = ("have", "has", "had", "do", "does", "did")


class _Node:
    __slots__ = ("ends", "next")

    def __init__(self) -> None:
        self.next: dict[str, _Node] = {}
        self.ends: list[tuple[str, str, str]] = []  # terminal, phrase, value


class Marker:
    """Finds the phrases of the given terminals. A verb is found in any of its forms."""

    def __init__(self, terminals: Iterable[str]) -> None:
        self._plain, self._verbs = _Node(), _Node()
        for terminal in terminals:
            if terminal[0] == '"':
                phrases = dict.fromkeys(terminal[1:-1].split("|"), "")
            else:
                phrases = classes().get(terminal.lower(), {})
            for phrase, value in phrases.items():
                node = self._verbs if terminal.endswith("_VERB") else self._plain
                for key in phrase.split():
                    node = node.next.get(key) or node.next.setdefault(key, _Node())
                node.ends.append((terminal, phrase, value))

    def mark(self, tokens: Sequence[Token]) -> list[Marks]:
        marks: list[Marks] = [{} for _ in tokens]
        for start, token in enumerate(tokens):
            _follow(self._plain.next.get(token.key), tokens, start, marks[start])
            if token.kind == "number":
                amount = Amount(token.value, token.unit, token.span)
                marks[start]["NUMBER"] = [(start + 1, amount)]
                if is_time_unit(token.unit):
                    marks[start]["DURATION"] = [(start + 1, amount)]
            elif token.kind == "blank":
                marks[start]["BLANK"] = [(start + 1, Blank(token.span, token.unit))]
            elif token.kind == "word" and _may_be_verb(tokens, start):
                _follow(self._verbs.next.get(analyse(token.key).lemma), tokens, start, marks[start])
        return marks


def is_time_unit(unit: str | None) -> bool:
    return unit is not None and units.kind_of(unit) in ("time", "steps")


def _follow(node: _Node | None, tokens: Sequence[Token], start: int, marks: Marks) -> None:
    end, first = start + 1, tokens[start]
    while node is not None:
        if node.ends:
            span = Span(first.span.start, tokens[end - 1].span.end)
            for terminal, phrase, value in node.ends:
                marks.setdefault(terminal, []).append((end, Word(phrase, value, span, first)))
        node = node.next.get(tokens[end].key) if end < len(tokens) else None
        end += 1


def _may_be_verb(tokens: Sequence[Token], at: int) -> bool:
    """In "a Disable Table command", the capitals make a name."""
    before = tokens[at - 1].key if at else ","
    text = tokens[at].text
    nominal = text.endswith("ing") and (
        before == "of" or [t.key for t in tokens[at + 1 : at + 2]] == ["of"]
    )
    if before in ("the", "a", "an", "its", "of") and not nominal:
        return False
    return text.islower() or text.isupper() or is_in(before, "before_verb") or not at


def mark_open_classes(tokens: Sequence[Token], marks: Sequence[Marks]) -> None:
    """Verbs, auxiliaries and words of state, which no list can hold in full."""
    closed = words("closed")
    for at, token in enumerate(tokens):
        here = marks[at]
        if auxiliary := _auxiliary(tokens, marks, at):
            here["AUXILIARY"] = auxiliary
        if token.kind in ("quoted", "term") or (token.kind == "word" and token.key not in closed):
            here["WORD"] = [(at + 1, Word(token.key, "", token.span, token))]
        if token.kind != "word" or not _may_be_verb(tokens, at):
            continue
        if token.key.endswith("ly") and not is_in(token.key, "not_an_adverb"):
            here.setdefault("MANNER", here.get("WORD", []))
            continue
        verb = analyse(token.key)
        after_modal = at > 0 and is_in(tokens[at - 1].key, "before_verb")
        spelt_as_word = token.key.replace("-", "").isalpha() and token.text[1:].islower()
        likely = verb.known or (spelt_as_word and (after_modal or "base" not in verb.forms))
        if likely and (token.key not in closed or is_in(verb.lemma, "closed_but_verb")):
            hit = [(at + 1, Word(verb.lemma, "", token.span, token))]
            here["VERB"] = hit
            if verb.forms & {"participle", "gerund"}:
                here["GERUND" if "gerund" in verb.forms else "PARTICIPLE"] = hit


def _auxiliary(
    tokens: Sequence[Token], marks: Sequence[Marks], start: int
) -> list[tuple[int, Any]]:
    """Each prefix of a run such as "will not have to" or "has never"."""
    found = []
    at, modal, negation, perfect = start, "", "", False
    while at < len(tokens):
        here = marks[at]
        if "MODAL" in here:
            at, word = here["MODAL"][-1]
            if word.value == "must not":
                negation = "" if negation else "not"
            value = word.value.removesuffix(" not")
            modal = value if modal in ("", "will") or value == "may" else modal
        elif "NEGATION" in here and not negation:
            at, word = here["NEGATION"][-1]
            negation = word.key if word.key in ("not", "no longer") else "never"
        elif tokens[at].key in _HELPERS:
            at, perfect = at + 1, tokens[at].key[0] == "h"
        else:
            break
        span = Span(tokens[start].span.start, tokens[at - 1].span.end)
        found.append((at, Auxiliary(modal, negation, span, perfect)))
    return found


def leading(tokens: Sequence[Token], *stops: str) -> tuple[Token, ...]:
    """The tokens before the first that one of these classes has."""
    return tuple(takewhile(lambda token: not is_in(token.key, *stops), tokens))
