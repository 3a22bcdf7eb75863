"""Sentences that STL cannot say, and why."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import find_phrases, words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.tokens import Token

_MODALS = ("shall", "must", "should", "will", "may", "can", "needs", "need", "has", "is", "are")
_CONDITIONS = frozenset(
    [
        "when",
        "whenever",
        "if",
        "while",
        "unless",
        "until",
        "upon",
        "once",
        "during",
        "after",
        "within",
    ]
)


def why_not_temporal(tokens: Sequence[Token]) -> str | None:
    keys = [token.key for token in tokens]
    timed = any(kinds.is_time_unit(token.unit) for token in tokens)
    conditional = not _CONDITIONS.isdisjoint(keys)
    for _, _, topic in find_phrases(keys, "never_temporal"):
        if topic.startswith("a ") or not (timed and conditional):
            return f"It is about {topic}."
    at = next((n for n, key in enumerate(keys) if key in _MODALS[:4]), None)
    if at is None:
        at = next((n for n, key in enumerate(keys) if key in _MODALS), None)
    if at is None or at == 0:
        return None
    start = max((n + 1 for n in range(at) if keys[n] == ","), default=0)
    subject = list(
        takewhile(
            lambda key: (
                key not in words("preposition")
                and not (
                    key.endswith("ing")
                    and key not in keys[start : start + 1 + (keys[start] == "the")]
                )
            ),
            keys[start:at],
        )
    )
    head = subject[-1] if subject else ""
    if head in words("party") or (
        head in words("person") and not (conditional and (timed or len(subject) > 2))
    ):
        return "It is about what people do."
    if conditional or ("alarm" in keys and any(token.unit for token in tokens)):
        return None
    if (
        head in words("fixed_property")
        and not timed
        and "never" not in keys
        and "always" not in keys
    ):
        return "It is about a fixed property of the design."
    if keys[at + 2 : at + 3] == ["to"] and keys[at + 1] in ("required", "expected", "supposed"):
        at += 2
    after = [
        key
        for key in keys[at + 1 : at + 7]
        if key not in ("not", "be", "have", "also", "only", "a", "an", "the")
    ]
    after = [key for key in after if not key.endswith("ly") or key in words("not_an_adverb")]
    if after and (analyse(after[0]).lemma in words("design_verb") or _is_quality(after[0])):
        limited = any(key in words("relation") or key == "than" for key in keys) and any(
            t.unit for t in tokens
        )
        if any(find_phrases(keys, "vague_time")):
            return None
        limited_ability = after[0] == "able" and "within" in keys
        if (
            not limited_ability
            and not ({"every", "always", "never", "eventually", "hourly", "daily"} & set(keys))
            and not (limited and after[0] in ("use", "require"))
        ):
            return "It describes the design or a capability, and not behaviour over time."
    if (
        after[1:2]
        and after[0] == "provide"
        and not words("design_quality").keys().isdisjoint(after[1:])
    ):
        return "It describes an interface or a capability, and not behaviour over time."
    return None


def _is_quality(word: str) -> bool:
    signal = word in (
        "available",
        "unavailable",
        "visible",
        "audible",
        "stable",
        "enable",
        "disable",
        "re-enable",
    )
    return word in words("design_quality") or (
        word.endswith(("able", "ible")) and not signal and word not in words("graded")
    )
