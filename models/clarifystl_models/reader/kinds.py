"""What kind of thing a noun names, as far as its own words tell."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import analyse, singular
from clarifystl_models.reader.syntax import Noun
from clarifystl_models.reader.tokens import Token

_IDENTIFIER = re.compile(r"_|\d|.[A-Z]|\.|::")
_TIME_IDENTIFIER = re.compile(
    r"^(?:[tT](?:_|\d|[A-Z]|[a-z]{0,4}$)|dt|tau)|(?i:time|delay|period|_m?s$)"
)
_OCCASION = re.compile(
    r"(?:ion|ure|ing|al|up|down|-o(?:n|ff)|boot|reset|start|entry|exit|battery|fail)$"
)


def is_identifier(token: Token) -> bool:
    return token.kind == "quoted" or (token.kind == "word" and bool(_IDENTIFIER.search(token.text)))


def is_symbol(noun: Noun) -> bool:
    """A name as a program would have it: `V_batt`, `FT101`, `x`."""
    single = len(noun.words) == 1 and not noun.tail
    return single and (is_identifier(noun.words[0]) or len(noun.head) == 1)


def is_measure(noun: Noun) -> bool:
    return noun.head in words("measure") or singular(noun.head) in words("measure")


def is_mode(noun: Noun) -> bool:
    return noun.head in words("mode_noun")


def is_event(noun: Noun) -> bool:
    return noun.head in words("event_noun") or noun.head in words("nominal")


def is_occasion(noun: Noun) -> bool:
    """Something that can happen or go on, so that "on …" is a time and not a place."""
    definite = noun.determiner == "the" and not noun.tail
    return is_event(noun) or (not definite and bool(_OCCASION.search(noun.head)))


def is_duration(noun: Noun) -> bool:
    if is_symbol(noun):
        return bool(_TIME_IDENTIFIER.search(noun.words[0].text))
    only_time = len(noun.words) == 1 and noun.head == "time"
    return noun.head in words("duration_noun") and not noun.tail and not only_time


def is_unspecific(noun: Noun, heads: str) -> bool:
    """Whether a number is promised, but nothing names it: "the threshold", "a certain time"."""
    if noun.tail or noun.head not in words(heads):
        return False
    if len(noun.words) == 1 and not noun.determiner and noun.head in words("signal_when_bare"):
        return False
    definite = noun.determiner in ("the", "its")
    if not definite and heads == "duration_noun":
        return True
    modifiers = {token.key for token in noun.words[:-1]}
    if definite and modifiers & {"high", "low", "lower", "set"}:
        return False  # "the low limit" and "the set value" are names
    vague = ("unspecific", "vague_quality", "graded")
    return all(is_in(key, *vague) for key in modifiers - {"operating"})


def opens_with_verb(noun: Noun) -> bool:
    verb = analyse(noun.words[0].key) if noun.words and not noun.determiner else None
    return verb is not None and verb.known and bool(verb.forms & {"base", "third"})


def is_time_unit(unit: str | None) -> bool:
    return units.kind_of(unit) in ("time", "steps")
