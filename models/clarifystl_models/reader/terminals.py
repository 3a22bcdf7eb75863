"""Marks each token with the phrases of the lexicon and the open-class words that start there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import lexicon
from clarifystl_models.reader.chart import Hit, Marks
from clarifystl_models.reader.grammar import GRAMMAR
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.syntax import Blank, Quantity, Word
from clarifystl_models.reader.tokens import Token

_LONGEST_NAME = 12


class _Phrase(NamedTuple):
    rest: list[str]
    terminal: str
    key: str
    value: str


@cache
def _index() -> tuple[dict[str, list[_Phrase]], dict[str, list[_Phrase]]]:
    """Phrases by their first word: those that match as written, and those that are inflected."""
    fixed: dict[str, list[_Phrase]] = {}
    inflected: dict[str, list[_Phrase]] = {}
    classes = {name.upper(): phrases for name, phrases in lexicon.classes().items()}
    classes |= {text: dict.fromkeys(text[1:-1].split("|"), "") for text in GRAMMAR.literals}
    wanted = GRAMMAR.terminals() | {"COMPOUND", "PURPOSE", "CONCESSION", "EXAMPLE", "REFERENCE"}
    for terminal in wanted & classes.keys():
        index = inflected if terminal.endswith("_VERB") else fixed
        for phrase, value in classes[terminal].items():
            first, *rest = phrase.split()
            index.setdefault(first, []).append(_Phrase(rest, terminal, phrase, value))
    return fixed, inflected


def mark(tokens: Sequence[Token]) -> list[Marks]:
    keys = [token.key for token in tokens]
    marks = [_phrases_at(tokens, keys, at) for at in range(len(tokens))]
    for at, (token, here) in enumerate(zip(tokens, marks, strict=True)):
        if token.kind == "number":
            here["NUMBER"] = [(at + 1, 0, Quantity(token.value, token.unit, token.span))]
            if token.unit is None and token.text.isdigit():
                here["DIGITS"] = [(at + 1, 0, token)]
        elif token.key == "|":
            here["BAR"] = [(at + 1, 0, token)]
        elif token.kind == "blank":
            here["BLANK"] = [(at + 1, 0, Blank(token.span, token.unit))]
        elif token.kind == "word":
            _mark_word(token, at, here)
        if names := list(_names(tokens, marks, at)):
            here["NAME"] = names
        if asides := list(_asides(tokens, marks, at)):
            here["ASIDE"] = asides
    return marks


def _phrases_at(tokens: Sequence[Token], keys: list[str], at: int) -> Marks:
    here: Marks = {}
    fixed, inflected = _index()
    token = tokens[at]
    if token.key == "a" and keys[at + 1 : at + 2] in (["<"], [">"], ["="], ["<="], [">="], ["!="]):
        return {"NAME": [(at + 1, 0, (token,))]}
    if at and token.text == "A" and tokens[at - 1].key not in (":", ";"):
        return here  # "pump A"
    capitals = (
        token.text.isupper()
        and token.key not in ("high", "low")
        and not tokens[at - 1].text.isupper()
    )
    verb = analyse(token.key)
    verbs = inflected.get(verb.lemma, ()) if verb.known else ()
    if verb.lemma != token.key and token.key in inflected:
        verbs = [*verbs, *(p for p in inflected[token.key] if p.rest)]
    for rest, terminal, key, value in (*fixed.get(token.key, ()), *verbs):
        end = at + 1 + len(rest)
        if not rest or keys[at + 1 : end] == rest:
            span = Span(token.span.start, tokens[end - 1].span.end) if rest else token.span
            here.setdefault(terminal, []).append(
                (end, 0, Word(key, value, span, verb.forms, capitals))
            )
    return here


def is_open(token: Token) -> bool:
    """Whether the word may be part of a name."""
    key = token.key
    if token.kind != "word" or key in words("closed"):
        return token.text in ("Consecutive", "Successive")  # part of a proper name
    # An adverb that we do not know may hide a time or a degree.
    return (
        not key.endswith("ly") or key in words("not_an_adverb") or token.text != token.text.lower()
    )


def _mark_word(token: Token, at: int, here: Marks) -> None:
    if len(token.key) > 1 and units.is_unit(token.text):
        here["UNIT"] = [(at + 1, 0, token)]
    if not is_open(token):
        if token.text == "A" and at:
            here["WORD"] = [(at + 1, 0, token)]
        return
    here["WORD"] = [(at + 1, 0, token)]
    verb = analyse(token.key)
    if verb.known or token.key.replace("-", "").isalpha():
        cost = 0 if verb.known else 1.5 if verb.forms & {"third", "base"} else 0.3
        here["VERB"] = [(at + 1, cost, Word(verb.lemma, "", token.span, verb.forms))]


def _names(tokens: Sequence[Token], marks: list[Marks], start: int) -> Iterator[Hit]:
    """Each run of open words from `start`. One that seems to hold a verb costs more."""
    at, cost, has_noun = start, 0.0, False
    while at < len(tokens) and at - start < _LONGEST_NAME:
        token, first = tokens[at], at == start
        if "EDGE" in marks[at] or (token.key in ("provided", "providing", "given") and not first):
            return
        if "COMPOUND" in marks[at]:
            at = max(end for end, _, _ in marks[at]["COMPOUND"])
            yield at, cost + 0.1, tuple(tokens[start:at])
            continue
        at += 1
        after_the = first and start > 0 and tokens[start - 1].key in ("the", "a", "an")
        if token.kind == "quoted" or (token.text == "A" and not first):
            yield at, cost, tuple(tokens[start:at])
        elif token.kind == "number":
            if after_the and units.kind_of(token.unit) == "voltage":
                continue  # "the 24 V supply"
            if first or token.unit or token.value.denominator != 1 or token.value < 0:
                return
            cost += 0.4 if token.text[0].isdigit() else 1.5
            unit_follows = at < len(tokens) and tokens[at].kind == "number"
            yield at, cost + unit_follows, tuple(tokens[start:at])
        elif is_open(token):
            verb = analyse(token.key)
            final = inner = 0.0
            if not first and verb.known and "base" not in verb.forms:
                final, inner = (1.0, 2.5) if "third" in verb.forms else (0.8, 0.8 * has_noun)
            if has_noun and token.key in words("limiting"):
                inner = 2.0  # "a truck towing trailers"
            if not verb.known or verb.forms & {"base", "third"}:
                has_noun = True
            elif after_the and "participle" in verb.forms:
                final = 2.0  # "the estimated"
            if token.key in ("up", "down", "back", "away", "first") or token.key in words(
                "plain_state"
            ):
                final, inner = 1.5, 0.0 if first else 0.7
            if token.key in words("degree") and not first:
                final = 2.5
            graded = words("graded").get(token.key)
            if graded is None or token.text.isupper():
                yield at, cost + final, tuple(tokens[start:at])
            elif graded == "measure" or token.key in ("constant", "close"):
                yield at, cost + 1, tuple(tokens[start:at])
            cost += inner
        elif not (after_the and (token.key in ("on", "off") or token.key in words("manner"))):
            return


_ENDS_ASIDE = frozenset((",", ";", ")", ":", "shall", "must", "should", "will"))
_NEVER_SET_ASIDE = frozenset(
    [
        "when",
        "whenever",
        "if",
        "unless",
        "while",
        "until",
        "within",
        "before",
        "after",
        "once",
        "during",
        "upon",
        "every",
        "immediately",
        "except",
        "only",
        "but",
        "for",
    ]
)


def _asides(tokens: Sequence[Token], marks: list[Marks], start: int) -> Iterator[Hit]:
    """Purposes, concessions, examples and references. None of them swallows a condition or a time."""
    here = marks[start]
    kind = next((k for k in ("PURPOSE", "CONCESSION", "EXAMPLE", "REFERENCE") if k in here), None)
    if kind is not None:
        at = max(end for end, _, _ in here[kind])
    elif tokens[start].key == "to" and start + 2 < len(tokens):
        verb = tokens[start + 1].key
        opens = start == 0 and analyse(verb).known and "base" in analyse(verb).forms
        if verb not in words("purpose_word") and not opens:
            return
        kind, at = "PURPOSE", start + 2
    else:
        return
    if kind == "EXAMPLE" and start and tokens[start - 1].key not in (",", "(", ";", "-"):
        if tokens[start].key != "such" and tokens[start].key != "eg":
            return
    first = at = at + (kind == "EXAMPLE" and at < len(tokens) and tokens[at].key in (",", ":"))
    leads = start == 0
    while at < len(tokens) and tokens[at].key not in _ENDS_ASIDE:
        key, following = tokens[at].key, tokens[at + 1 : at + 2]
        timed = key != "for" or any(
            t.kind in ("number", "blank") or t.key == "at" for t in following
        )
        if (
            key in _NEVER_SET_ASIDE
            and timed
            and not leads
            and not (kind == "EXAMPLE" and at == first)
        ):
            break
        if at > first and (key in ("and", "or") or (leads and key == "the")):
            yield at, 1.0, None  # what follows is a clause of its own, if it can be one
        at += 1
    body = tokens[first:at]
    if (
        kind == "EXAMPLE"
        and any(t.key in ("etc", "like", "similar") for t in body)
        and tokens[start].key == "such"
    ):
        return
    if body and (kind != "REFERENCE" or any(_cites(token) for token in body)):
        joined = sum(token.key in ("and", "or") for token in body)
        yield at, 0.3 + 1.2 * min(joined, 1), None


def _cites(token: Token) -> bool:
    return token.text[0].isupper() or token.key in ("#", "standard", "section", "clause", "table")
