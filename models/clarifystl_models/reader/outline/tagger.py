"""A span tagger, learned from real specifications: a second opinion on where the pieces lie.

It is one linear layer over the words around each token. It cannot invent a word, and the search
weighs its opinion like any other feature.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import exp

from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

TAGS = ("outside", "opens condition", "condition", "opens demand", "demand", "time", "remark")
_COLUMNS = {"condition": (1, 2), "demand": (3, 4), "remark": (6,), "opens": (1, 3)}
_STEPS = (0.05, 0.2, 0.5, 0.8, 0.95)


@lru_cache(maxsize=16384)
def _kind(key: str, kind: str, capital: bool) -> str:
    if kind != "word":
        return key if kind == "symbol" else kind
    if is_in(key, "modal"):
        return "modal"
    if key in words("closed"):
        return key
    verb = analyse(key)
    form = "+".join(sorted(verb.forms))
    return f"{'V' if verb.known else 'w'}{'C' * capital}:{form}"


def token_features(tokens: Sequence[Token]) -> Iterator[list[str]]:
    keys = [
        "<",
        "<",
        *(t.key if t.kind in ("word", "symbol") else t.kind for t in tokens),
        ">",
        ">",
    ]
    kinds = ["<", "<", *(_kind(t.key, t.kind, t.text[:1].isupper()) for t in tokens), ">", ">"]
    stops = [
        kind
        if kind == "modal" or kind in (",", ";", "(", ")") or is_in(kind, "hard_guard", "be")
        else ""
        for kind in kinds
    ]
    ahead, coming = [], ">"
    for stop in reversed(stops):
        ahead.append(coming)
        coming = stop or coming
    ahead.reverse()
    has_modal = "modal" in kinds
    opener, function, modal, depth = "<", "<", False, 0
    for at in range(2, len(keys) - 2):
        key, kind, before, after = keys[at], kinds[at], kinds[at - 1], kinds[at + 1]
        depth += (key == "(") - (key == ")")
        state = f"{opener}|{modal}|{has_modal}"
        yield [
            "bias", f"w={key}", f"k={kind}", f"w-1={keys[at - 1]}", f"w+1={keys[at + 1]}",
            f"k-1,k={before},{kind}", f"k,k+1={kind},{after}",
            f"k-2,k-1={kinds[at - 2]},{before}",
            f"k+1,k+2={after},{kinds[at + 2]}", f"s={state}|{depth > 0}",
            f"s,a={state}|{ahead[at]}",
            f"s,k-1={state}|{before}", f"f={function}|{modal}",
            f"f,a={function}|{opener}|{ahead[at]}",
        ]  # fmt: skip
        modal |= kind == "modal"
        if (
            kind == "modal"
            or key in (",", ";", "then")
            or is_in(key, "guard", "opens_span")
            or (at == 2 and is_in(key, "closed"))
        ):
            opener = kind if key != "," else f",{opener[-6:] if opener[0] != ',' else ''}"
        if is_in(key, "preposition", "opens_tail", "link", "guard", "noun_guard"):
            function = f"{key} {after}" if key == "to" else key


class Tags:
    """The tagger's probabilities for one sentence. With no weights it has no opinion."""

    def __init__(self, tokens: Sequence[Token], weights: Mapping[str, Sequence[float]]) -> None:
        self._by_start: dict[int, dict[str, float]] = {}
        for token, features in zip(tokens, token_features(tokens) if weights else (), strict=False):
            rows = [row for feature in features if (row := weights.get(feature))]
            odds = [exp(min(sum(column), 50)) for column in zip(*rows, strict=True)]
            total = sum(odds)
            self._by_start[token.span.start] = {
                name: sum([odds[n] for n in columns]) / total for name, columns in _COLUMNS.items()
            }

    def likelihood(self, token: Token, what: str) -> float:
        found = self._by_start.get(token.span.start)
        return found[what] if found else 0.0

    def features(self, tokens: Sequence[Token], role: str) -> tuple[str, ...]:
        """How far it agrees that these tokens are one piece with this role."""
        if not self._by_start:
            return ()
        against = sum([self.likelihood(token, role) < 0.2 for token in tokens])
        found = (f"tagger:against:{role}",) * min(against, 8)
        if role == "remark":
            return found
        return (*found, f"tagger:opens:{bisect(_STEPS, self.likelihood(tokens[0], 'opens'))}")

    def inside_name(self, token: Token) -> tuple[str, ...]:
        """What it has against this token standing in the middle of a name."""
        step = bisect(_STEPS, self.likelihood(token, "opens"))
        return (f"tagger:inside:{step}",) if step > 1 else ()
