"""What a rewording drops from its source, or adds to it: numbers and negations."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from clarifystl_models.analysis import (
    VAGUE_CONDITIONAL,
    VAGUE_NUMERICAL,
    VAGUE_TEMPORAL,
    Analysis,
    Span,
)
from clarifystl_models.engines.quantities import Quantity, find_quantities
from clarifystl_models.engines.words import FILLERS, NEGATIONS, stem, words

_NEGATION = re.compile(rf"\b(?:{'|'.join(sorted(NEGATIONS))}|none|\w+n['’]t)\b|!=?|[¬≠]", re.I)
# "Not exceed" and "no later than" state a bound, which other words can state as well.
_OPENS_BOUND = re.compile(
    r"\s+(?:\w+\s+){0,3}?(?:exceed\w*|(?:more|less|\w+er) than|above|below|under|over)\b", re.I
)
_BOUND = re.compile(
    r"\b(?:at (?:most|least)|or (?:less|more|equal)|within|up to|below|above|between|less than"
    r"|maximum|minimum)\b|[<>≤≥]",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"\((?:e\.g\.|for example|such as|see)[^()]*\)", re.IGNORECASE)
_NEGATIVE_WORD = re.compile(
    r"\b(?:only|off|false|absent|free|in(?:active|valid|hibit\w*)|prevent\w*|prohibit\w*|forbid\w*"
    r"|refus\w+|fails?|avoid\w*|block\w*|ignor\w+|(?:un|dis)\w+(?:ed|able))\b",
    re.IGNORECASE,
)
# What a wording can often say only with a negation. They are no excuse for dropping one.
_IMPLIES_NEGATION = re.compile(
    r"\b(?:otherwise|else|until|before|first|prior to|instead|(?:rather|other) than|outside|out of"
    r"|lack\w*|loss|lost|missing|impossible|exclud\w+|non-\w+)\b",
    re.IGNORECASE,
)
_IMPLIES_BOUND = re.compile(r"\b(?:limit\w*|prevent\w*|cap(?:s|ped)?|max|min|under)\b", re.I)


class Drift(NamedTuple):
    change: Literal["drops", "adds"]
    words: str
    span: Span  # in the source if it is dropped, in the wording if it is added


def drift(source: Analysis, wording: str, *, answered: bool = True) -> list[Drift]:
    """With `answered`, the wording may hold what the source's open questions ask for."""
    asked = [finding.code for finding in source.findings] if answered else []
    free = [span for sentence in source.sentences for span in sentence.set_aside]
    free += [
        finding.span for finding in source.findings if answered and not finding.missing_deadline
    ]
    free += [Span(*example.span()) for example in _EXAMPLE.finditer(source.text)]
    found = [*_numbers(source.text, wording, asked), *_negations(source.text, wording, asked)]
    return [d for d in found if d.change == "adds" or not any(_within(d.span, s) for s in free)]


def described(changes: Sequence[Drift]) -> str:
    """As in: drops “not” and adds “5 s”."""
    by_kind = {
        kind: ", ".join(f"“{change.words}”" for change in changes if change.change == kind)
        for kind in ("drops", "adds")
    }
    return " and ".join(f"{kind} {words}" for kind, words in by_kind.items() if words)


def _within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _same(old: Quantity, new: Quantity) -> bool:
    if old.unit is None or new.unit is None:
        return old.value == new.value and old.unit is None
    return new.to(old.unit) == old.value


def _is_label(quantity: Quantity, other_text: str) -> bool:
    """As the 2 of "valve 2" is, where the other text has `valve_2`."""
    inside_a_name = rf"[^\W\d]{re.escape(quantity.text)}(?!\d)"
    return quantity.unit is None and re.search(inside_a_name, other_text) is not None


def _numbers(source: str, wording: str, asked: Sequence[str]) -> Iterator[Drift]:
    old, new = find_quantities(source), find_quantities(wording)
    kept = [quantity for quantity in old if any(_same(quantity, other) for other in new)]
    spans = {span for quantity in kept for span in (quantity.span, quantity.instead_of)}
    for quantity in old:
        if not (quantity.optional or quantity.span in spans or _is_label(quantity, wording)):
            yield Drift("drops", quantity.text, quantity.span)
    if VAGUE_CONDITIONAL in asked:
        return
    times, amounts = asked.count(VAGUE_TEMPORAL), 2 * asked.count(VAGUE_NUMERICAL)  # a range
    for quantity in new:
        if quantity.optional or _is_label(quantity, source) or any(_same(o, quantity) for o in old):
            continue
        if times and quantity.seconds is not None:
            times -= 1
        elif amounts:
            amounts -= 1
        else:
            yield Drift("adds", quantity.text, quantity.span)


def _negations(source: str, wording: str, asked: Sequence[str]) -> Iterator[Drift]:
    for of_bounds in (True, False):
        old, new = _negations_in(source, of_bounds), _negations_in(wording, of_bounds)
        if (
            of_bounds
        ):  # a sentence may have several, so one that goes does not cancel one that comes
            gained = _more(_BOUND, wording, source)
            gone = _more(_BOUND, source, wording) + _more(_IMPLIES_BOUND, source, wording)
        else:
            net = len(_NEGATIVE_WORD.findall(wording)) - len(_NEGATIVE_WORD.findall(source))
            gained, gone = max(net, 0), max(-net, 0) + _more(_IMPLIES_NEGATION, source, wording)
        if (lost := len(old) - len(new) - gained) > 0:
            yield from _unmatched("drops", old, new)[:lost]
        explained = VAGUE_CONDITIONAL in asked or (of_bounds and asked)
        allowed = len(old) + gone + _repeats(old, new)
        if not explained and (extra := len(new) - allowed) > 0:
            yield from _unmatched("adds", new, old)[:extra]


def _more(kind: re.Pattern[str], text: str, other: str) -> int:
    """How many words of the kind the text has that the other lacks."""
    these, those = (Counter(kind.findall(each.casefold())) for each in (text, other))
    return (these - those).total()


def _repeats(old: list[re.Match[str]], new: list[re.Match[str]]) -> int:
    """How many only say again what the source says once: for each demand, or for each subject."""
    if not old:
        return 0
    said = Counter(_stems(old[0].string))
    negated = Counter(_around(word)[1] for word in old)
    shared = {word for word, times in negated.items() if times == said[word]}

    def repeats(negations: list[re.Match[str]]) -> int:
        places = map(_around, negations)
        return len(negations) - len({("" if b in shared else a, b) for a, b in places})

    return max(repeats(new) - repeats(old), 0)


def _stems(text: str) -> list[str]:
    return [stem(word.text) for word in words(text) if word.text not in FILLERS]


def _around(negation: re.Match[str]) -> tuple[str, str]:
    text = negation.string
    before, after = _stems(text[: negation.start()]), _stems(text[negation.end() :])
    return "".join(before[-1:]), "".join(after[:1])


def _negations_in(text: str, of_bounds: bool) -> list[re.Match[str]]:
    found = _NEGATION.finditer(text)
    return [word for word in found if bool(_OPENS_BOUND.match(text, word.end())) == of_bounds]


def _unmatched(
    change: Literal["drops", "adds"], these: list[re.Match[str]], others: list[re.Match[str]]
) -> list[Drift]:
    """First those that the other text does not have before the same word."""

    def context(word: re.Match[str]) -> list[str]:
        return word.string[word.start() :].casefold().split()[:3]

    known = list(map(context, others))
    ranked = sorted(these, key=lambda word: context(word) in known)
    return [Drift(change, word[0], Span(*word.span())) for word in ranked]
