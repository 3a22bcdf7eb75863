"""Marks each token with the phrases of the lexicon and the open-class words that start there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import lexicon
from clarifystl_models.reader.chart import Hit, Marks
from clarifystl_models.reader.grammar import GRAMMAR
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import analyse, is_known_as
from clarifystl_models.reader.syntax import Blank, Quantity, Word
from clarifystl_models.reader.tokens import Token

_LONGEST_NAME = 12
_ASIDES = ("PURPOSE", "CONCESSION", "EXAMPLE", "REFERENCE")
_ARTICLES = ("the", "a", "an")
_COMPARISONS = ("<", ">", "=", "<=", ">=", "!=")


class _Phrase(NamedTuple):
    rest: list[str]  # after the first word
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
    wanted = GRAMMAR.terminals() | {"COMPOUND", *_ASIDES}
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


@lru_cache(maxsize=16384)
def _candidates(key: str, following: str) -> tuple[_Phrase, ...]:
    """The phrases that two words in a row do not rule out. Hundreds start with "if" or "in"."""
    fixed, inflected = _index()
    verb = analyse(key)
    phrases = [*fixed.get(key, ()), *(inflected.get(verb.lemma, ()) if verb.known else ())]
    if verb.lemma != key:  # a phrase that is listed in its inflected form: "reaches or exceeds"
        phrases += [phrase for phrase in inflected.get(key, ()) if phrase.rest]
    return tuple(phrase for phrase in phrases if not phrase.rest or phrase.rest[0] == following)


def _phrases_at(tokens: Sequence[Token], keys: list[str], at: int) -> Marks:
    here: Marks = {}
    token = tokens[at]
    following = keys[at + 1] if at + 1 < len(keys) else ""
    if token.key == "a" and following in _COMPARISONS:
        return {"NAME": [(at + 1, 0, (token,))]}  # "a > b"
    if at and token.text == "A" and tokens[at - 1].key not in (":", ";"):
        return here  # "pump A"
    stands_out = token.text.isupper() and not tokens[at - 1].text.isupper()
    capitals = stands_out and token.key not in ("high", "low")
    forms = analyse(token.key).forms
    for rest, terminal, key, value in _candidates(token.key, following):
        end = at + 1 + len(rest)
        if not rest or keys[at + 1 : end] == rest:
            span = Span(token.span.start, tokens[end - 1].span.end) if rest else token.span
            here.setdefault(terminal, []).append((end, 0, Word(key, value, span, forms, capitals)))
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
        after_the = first and start > 0 and tokens[start - 1].key in _ARTICLES
        if token.kind == "quoted" or (token.text == "A" and not first):
            yield at, cost, tuple(tokens[start:at])
        elif token.kind == "number":
            if after_the and units.kind_of(token.unit) == "voltage":
                continue  # "the 24 V supply"
            if first or token.unit or token.value.denominator != 1 or token.value < 0:
                return
            cost += 0.4 if token.text[0].isdigit() else 1.5
            number_follows = at < len(tokens) and tokens[at].kind == "number"
            yield at, cost + number_follows, tuple(tokens[start:at])
        elif is_open(token):
            role = _role(token.key, token.text.isupper(), first, after_the, has_noun)
            if role.as_last is not None:
                yield at, cost + role.as_last, tuple(tokens[start:at])
            cost += role.as_inner
            has_noun |= role.may_be_noun
        elif not (after_the and (token.key in ("on", "off") or token.key in words("manner"))):
            return


class _Role(NamedTuple):
    """What a word costs in a name."""

    as_last: float | None  # None if no name ends in it
    as_inner: float
    may_be_noun: bool


@lru_cache(maxsize=16384)
def _role(key: str, capitals: bool, first: bool, after_the: bool, after_noun: bool) -> _Role:
    verb = analyse(key)
    may_be_noun = not verb.known or bool(verb.forms & {"base", "third"})
    last = inner = 0.0
    if not first and verb.known and "base" not in verb.forms:
        last, inner = (1.0, 2.5) if "third" in verb.forms else (0.8, 0.8 * after_noun)
    if after_noun and key in words("limiting"):
        inner = 2.0  # "a truck towing trailers"
    if after_the and not may_be_noun and "participle" in verb.forms:
        last = 2.0  # "the estimated"
    if is_in(key, "seldom_last", "plain_state"):
        last, inner = 1.5, 0.0 if first else 0.7
    if key in words("degree") and not first:
        last = 2.5
    graded = words("graded").get(key)
    if graded is None or capitals:
        return _Role(last, inner, may_be_noun)
    also_noun = graded == "measure" or key in ("constant", "close")
    return _Role(1.0 if also_noun else None, inner, may_be_noun)


def _asides(tokens: Sequence[Token], marks: list[Marks], start: int) -> Iterator[Hit]:
    """Purposes, concessions, examples and references. None swallows a condition or a time."""
    opening = _aside_opening(tokens, marks[start], start)
    if opening is None:
        return
    kind, first = opening
    at, leads = first, start == 0
    while at < len(tokens) and tokens[at].key not in words("ends_aside"):
        opens_example = kind == "EXAMPLE" and at == first
        conditional = tokens[at].key in ("when", "if", "whenever", "unless", "while")
        if _must_be_read(tokens, at) and (conditional or not leads) and not opens_example:
            break
        key = tokens[at].key
        if at > first and (key in ("and", "or") or (leads and key == "the")):
            yield at, 1.0, None  # what follows is a clause of its own, if it can be one
        at += 1
    body = tokens[first:at]
    keys = {token.key for token in body}
    if tokens[start].key == "such" and keys & {"etc", "like", "similar"}:
        return  # an open list is to be asked about
    if body and (kind != "REFERENCE" or any(map(_cites, body))):
        yield at, 0.3 + 1.2 * bool(keys & {"and", "or"}), None


def _aside_opening(tokens: Sequence[Token], here: Marks, start: int) -> tuple[str, int] | None:
    """The kind of the aside that opens at `start`, and where its body begins."""
    kind = next((kind for kind in _ASIDES if kind in here), None)
    if kind is None:
        if tokens[start].key != "to" or start + 2 >= len(tokens):
            return None
        verb = tokens[start + 1].key
        opens_sentence = start == 0 and is_known_as(verb, "base")
        return ("PURPOSE", start + 2) if opens_sentence or verb in words("purpose_word") else None
    at = max(end for end, _, _ in here[kind])
    if kind != "EXAMPLE":
        return kind, at
    set_off = start == 0 or tokens[start - 1].key in (",", "(", ";", "-")
    if not set_off and tokens[start].key not in ("such", "eg"):
        return None  # "see" and "note" are verbs and nouns too
    return kind, at + (at < len(tokens) and tokens[at].key in (",", ":"))


def _must_be_read(tokens: Sequence[Token], at: int) -> bool:
    """Whether a condition or a time starts here."""
    if tokens[at].key != "for":
        return tokens[at].key in words("never_set_aside")
    return any(t.kind in ("number", "blank") or t.key == "at" for t in tokens[at + 1 : at + 2])


def _cites(token: Token) -> bool:
    return token.text[0].isupper() or token.key in ("#", "standard", "section", "clause", "table")
