"""What kind of thing a noun names, as far as its own words tell."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Calculation,
    Grade,
    Group,
    Move,
    Near,
    Noun,
    Opposite,
    Range,
    Spread,
    Test,
    Tests,
    Thing,
    Value,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import analyse, singular
from clarifystl_models.reader.text.tokens import Token

_IDENTIFIER = re.compile(r"_|\d|.[A-Z]|\.|::")
_TIME_IDENTIFIER = re.compile(
    r"^(?:[tT](?:_|\d|[A-Z][a-z]|$)|dt$|tau)|(?i:time|delay|period|_m?s$)"
)


def is_identifier(token: Token) -> bool:
    return token.kind == "quoted" or (token.kind == "word" and bool(_IDENTIFIER.search(token.text)))


def is_symbol(noun: Noun) -> bool:
    """A name as a program would have it: `V_batt`, `FT101`, `x`."""
    single = len(noun.words) == 1 and not noun.tail
    return single and (is_identifier(noun.words[0]) or len(noun.head) == 1)


def is_formal(noun: Thing | None) -> bool:
    """Written as in a formula's gloss: "the value of x", "signal x", "the x signal"."""
    if not isinstance(noun, Noun) or not noun.words:
        return False
    if noun.tail:
        rest = [token for token in noun.tail[1:] if token.key not in ("the", "signal")]
        wraps = len(noun.words) == 1 and noun.head in ("value", "state", "mode")
        bare = len(rest) == 1 and (noun.tail[1].key != "the" or is_identifier(rest[0]))
        return wraps and noun.tail[0].key == "of" and bare
    other = [token for token in noun.words if token.key != "signal"]
    if len(noun.words) != 2 or len(other) != 1:
        return False
    acronym = noun.head == "signal" and other[0].text.isalpha() and other[0].text.isupper()
    return len(other[0].key) <= 2 or (is_identifier(other[0]) and not acronym)


def true_head(noun: Noun) -> str:
    """The head of "the space temperature TZon" is "temperature", and of "valve 2" is "valve"."""
    plain = (t.key for t in reversed(noun.words) if t.kind == "word" and not is_identifier(t))
    return singular(next((key for key in plain if len(key) > 1), noun.head))


def is_measure(noun: Noun) -> bool:
    return is_in(noun.head.rpartition("-")[2], "measure") or is_in(true_head(noun), "measure")


def is_quantity(thing: Thing | Value | None) -> bool:
    """Whether it could have a number for its value."""
    if isinstance(thing, Noun):
        limit = is_in(thing.head, "limit_noun", "reference_value")
        return limit or is_measure(thing) or is_symbol(thing) or is_formal(thing)
    return isinstance(thing, Calculation | Amount | Blank)


def joins_flag(thing: Thing) -> bool:
    """As in "brake_pressed and speed", of which only the second can be compared."""
    nouns = [i for i in thing.items if isinstance(i, Noun)] if isinstance(thing, Group) else []
    ends = (noun.head.rpartition("_")[2] for noun in nouns if "_" in noun.head)
    return any(
        is_in(end, "plain_state", "indicator") or "participle" in analyse(end).forms for end in ends
    )


def is_mode(noun: Noun) -> bool:
    named = len(noun.words) == 2 and noun.words[0].key in ("mode", "state")
    return (
        noun.head in words("mode_noun")
        or is_numbered(noun)
        or (named and is_identifier(noun.words[1]))
    )


def is_numbered(noun: Noun) -> bool:
    counted = len(noun.words) == 2 and noun.words[1].kind == "number" and not noun.words[1].unit
    return counted and not noun.tail and is_in(noun.words[0].key, "numbered_state")


def is_event(noun: Noun) -> bool:
    return is_in(noun.head, "event_noun", "nominal")


def may_end_duration(token: Token) -> bool:
    return token.key in words("duration_noun") or bool(_TIME_IDENTIFIER.search(token.text))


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
    if definite and modifiers & {"high", "low", "lower", "set", "nominal"}:
        return False  # "the low limit" and "the set value" are names
    vague = ("unspecific", "vague_quality", "graded", "degree")
    return all(is_in(key, *vague) for key in modifiers - {"operating"})


def is_numeric(test: Test | None) -> bool:
    match test:
        case Opposite():
            return is_numeric(test.test)
        case Tests():
            return any(map(is_numeric, test.items))
        case Move():
            return is_numeric(test.target)
    return isinstance(test, Bound | Range | Near | Grade)


def amounts_in(part: Test | Value | None) -> list[Amount]:
    match part:
        case Amount():
            return [part]
        case Spread():
            return [part.low, part.high]
        case Bound():
            return amounts_in(part.value)
        case Range():
            return amounts_in(part.low) + amounts_in(part.high)
        case Near():
            return amounts_in(part.centre) + amounts_in(part.amount)
        case Opposite():
            return amounts_in(part.test)
        case Tests():
            return [amount for item in part.items for amount in amounts_in(item)]
        case Calculation():
            return [amount for item in part.operands for amount in amounts_in(item)]
    return []


def unit_kind(test: Test | None) -> str | None:
    """What the test's numbers measure: "pressure", "time"."""
    kinds = [units.kind_of(amount.unit) for amount in amounts_in(test) if amount.unit]
    return next((kind for kind in kinds if kind != "ratio"), kinds[0] if kinds else None)
