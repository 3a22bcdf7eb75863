"""Open stretches of words: any of them can be a name, at a cost for each thing that it holds.

This is what keeps a clause that no rule parses from being a dead end. `account` then refuses
to call a formula clear if one of its names holds a word of logic.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Features, Marks, Noted
from clarifystl_models.reader.grammar.syntax import Noun
from clarifystl_models.reader.grammar.terminals import leading
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import analyse, is_plural
from clarifystl_models.reader.text.tokens import Token

# Each open symbol, with the terminals that may start it and end it.
STRETCHES = {
    "name": ("NAME_START", "NAME_END"),
    "tail": ("TAIL_START", "NAME_END"),
    "duration_name": ("NAME_START", "DURATION_END"),
}
_LONGEST = 40
_SHORT = 4
_NEVER = "never"


class Hints(NamedTuple):
    """What others know of names."""

    declared: Callable[[str], bool] | None = None  # whether the glossary has one


def held(tokens: Sequence[Token], at: int) -> str:
    """What this token would bring into a name, beyond a plain word."""
    token = tokens[at]
    key = token.key
    before = tokens[at - 1] if at else None
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.kind in ("number", "blank"):
        rates = after and after.kind == "word" and not is_in(after.key, "closed", "not_rated")
        if token.kind == "blank" or (token.unit and not rates):
            return "quantity"
        if token.unit:
            return "rating" if before and is_in(before.key, "determiner") else "counted"
        labels = before and before.kind in ("word", "symbol") and not is_in(before.key, "closed")
        return "label" if labels else "number"
    if token.kind == "symbol":
        return words("held_symbol").get(key, "sign")
    if token.kind != "word":
        return ""
    kind = words("held").get(key) or ("closed" if key in words("closed") else "")
    if kind == "determiner" and before and is_in(before.key, "closed", "before_determiner"):
        return ""
    if key == "and" and any(t.key == "between" for t in tokens[:at][-7:]):
        return "pair"
    if kind == "auxiliary" and any(t.key in ("that", "which", "who") for t in tokens[:at][-6:]):
        return "relative"
    if kind or not token.text.islower():
        titled = token.text.istitle() and before and after and before.text.istitle()
        return "" if titled and kind not in (_NEVER, "negation") else kind
    return _as_verb(token, before, after)


def _as_verb(token: Token, before: Token | None, after: Token | None) -> str:
    if token.key.endswith("ly") and not is_in(token.key, "not_an_adverb"):
        return "adverb"
    verb = analyse(token.key)
    if before is None or is_in(before.key, "closed") or after is None:
        return ""
    governs = after.kind == "number" or is_in(after.key, "determiner", "preposition")
    if not governs or after.key == "of":
        return (
            "verb"
            if verb.known
            and "third" in verb.forms
            and after.key != "of"
            and not is_in(verb.lemma, "verb_or_thing")
            else ""
        )
    if "gerund" in verb.forms:
        return "gerund"
    if "participle" in verb.forms and "base" not in verb.forms:
        return "participle"
    return "verb" if verb.known and "third" in verb.forms else ""


class Stretches:
    def __init__(self, tokens: Sequence[Token], marks: Sequence[Marks], hints: Hints) -> None:
        self._tokens, self._marks, self._declared = tokens, marks, hints.declared
        self._features: list[Features] = []
        for at, token in enumerate(tokens):
            plain = token.kind != "symbol" and token.key not in words("closed")
            hit = [(at + 1, token)]
            if plain or "DETERMINER" in marks[at] or is_in(token.key, "pronoun", "opens_name"):
                marks[at]["NAME_START"] = hit
            if plain or is_in(token.key, "pronoun", "closes_name"):
                marks[at]["NAME_END"] = hit
            if plain and kinds.may_end_duration(token):
                marks[at]["DURATION_END"] = hit
            if (
                token.key not in (",", "and", "or")
                and is_in(token.key, "preposition", "opens_tail")
            ) or "MANNER" in marks[at]:
                marks[at]["TAIL_START"] = hit

    def _prepare(self) -> None:
        """Put off until a stretch is asked for, which most searches for a time never do."""
        tokens = self._tokens
        brought = [held(tokens, at) for at in range(len(tokens))]
        self._features = [_features(*pair) for pair in zip(brought, tokens, strict=True)]
        self._barred = list(accumulate((kind == _NEVER for kind in brought), initial=0))
        steps = ((token.key in ("(", "[")) - (token.key in (")", "]")) for token in tokens)
        self._depth = list(accumulate(steps, initial=0))

    def read(self, symbol: str, start: int, end: int) -> Noted | None:
        if not self._features:
            self._prepare()
        balanced = self._depth[start] == self._depth[end]
        if end - start > _LONGEST or self._barred[start] != self._barred[end] or not balanced:
            return None
        tokens = tuple(self._tokens[start:end])
        if symbol == "tail":
            inner = chain.from_iterable(self._features[start + 1 : end])
            opener = self._features[start] if is_in(tokens[0].key, "closed") else ()
            ends = ("tail:ends_mode",) * (tokens[-1].key in ("mode", "modes"))
            ends += _half_pair(tokens)
            graded = len(tokens) > 2 and is_in(tokens[1].key, "graded") and tokens[1].text.islower()
            ends += ("tail:graded",) * (graded and tokens[0].key in ("under", "in"))
            return Noted(
                tokens, (f"tail:{tokens[0].key}", *opener, *inner, *ends, *_length(tokens))
            )
        span = Span(tokens[0].span.start, tokens[-1].span.end)
        said = " ".join([token.key for token in tokens[:4]])
        if (
            is_in(tokens[0].key, "object_pronoun")
            and len(tokens) > 2
            and is_in(tokens[1].key, "preposition")
            and tokens[1].key != "of"
        ):
            return Noted(
                Noun((), span, tokens[0].key, tokens[1:]), ("name:pronoun", *_length(tokens))
            )
        if is_in(said, "nobody"):
            what = "object" if said == "nothing" else "person"
            return Noted(Noun((tokens[-1]._replace(text=what, key=what),), span, "no"), ())
        if len(tokens) < 5 and said in words("pronoun"):
            return Noted(Noun((), span, said), ("name:pronoun",))
        determiner, first = "", start
        for stop, word in self._marks[start].get("DETERMINER", ()):
            if stop < end and (word.key != "a" or self._is_article(start)):
                determiner, first = word.key, stop
        body = tokens[first - start :]
        if (
            body[0].unit
            and len(body) > 1
            and not determiner
            and is_in(body[1].key, "closed", "harmless_remark")
        ):
            return None
        own = (body[0], *leading(body[1:], "preposition", "opens_tail"))
        opens = is_in(own[0].key, "opens_name") and len(own) > 1 and not is_in(own[1].key, "closed")
        if is_in(own[0].key, "closed") and not opens and not is_in(own[0].key, "nobody"):
            return None
        noun = Noun(own, span, determiner, body[len(own) :])
        if self._declared and self._declared(" ".join(token.text for token in body)):
            return Noted(noun, ("name:declared",))
        inner = chain.from_iterable(
            self._features[
                first + (own[0].kind == "word" and not is_in(own[0].key, "preposition")) : end
            ]
        )
        return Noted(noun, (*_shape(noun), *_half_pair(noun.tail), *inner, *_length(body)))

    def _is_article(self, at: int) -> bool:
        return self._tokens[at].text == "a" or at == 0 or self._tokens[at - 1].key in (":", ",")


def _features(kind: str, token: Token) -> Features:
    if not kind:
        return ()
    lexical = token.kind != "number" and kind not in ("verb", "gerund", "participle", "adverb")
    return (f"holds:{kind}", f"holds:{kind}:{token.key}") if lexical else (f"holds:{kind}",)


def _half_pair(tokens: Sequence[Token]) -> Features:
    """As in "against both fire", cut off from "and smoke"."""
    keys = [token.key for token in tokens]
    cut = "both" in keys and "and" not in keys and not is_plural(keys[-1])
    return ("name:half pair",) * cut


def _length(tokens: Sequence[Token]) -> Features:
    return ("name:long",) * ((len(tokens) - _SHORT + 1) // 2)


def _shape(noun: Noun) -> list[str]:
    """How its first and last words speak against a name."""
    first, last = noun.words[0], (noun.tail or noun.words)[-1]
    found = []
    if first.kind in ("number", "blank") and len(noun.words) == 1:
        found.append("name:number")
    if not noun.determiner and first.kind == "word" and first.text[1:].islower():
        verb = analyse(first.key)
        if verb.known and not is_in(first.key, "measure", "indicator", "event_noun"):
            found.append(f"name:opens_{min(verb.forms)}")
    if last.kind == "word" and last.text.islower():
        verb = analyse(last.key)
        if is_in(last.key, "plain_state", "on_off"):
            found.append("name:ends_state")
        elif "participle" in verb.forms and "base" not in verb.forms:
            found.append("name:ends_participle")
        elif verb.known and "gerund" in verb.forms and last is not first:
            found.append("name:ends_gerund")
        elif verb.known and is_plural(last.key) and not is_in(verb.lemma, "verb_or_thing"):
            found.append("name:ends_verb")
        elif is_in(last.key, "graded") and not is_in(last.key, "measure"):
            found.append("name:ends_graded")
    if noun.tail and last.key in ("mode", "modes"):
        found.append("tail:ends_mode")
    if is_in(noun.head, "difference") and noun.tail and noun.tail[0].key == "between":
        found.append("name:difference")
    if noun.determiner in ("a", "an", "any") and len(noun.words) + len(noun.tail) > 2:
        said = [token.key for token in (*noun.words[1:], *noun.tail[:1])]
        if any(
            key in ("that", "which", "whose", "with") or key.endswith("ing")
            for key in said[: -1 if not noun.tail else None]
        ):
            found.append("name:described")
    if any(token.kind == "word" and is_in(token.key, "measure") for token in noun.words[:-1]):
        found.append("name:measure_inside")
    return found
