"""Sentences that STL cannot say, and why."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.tokens import Token


def why_not_temporal(tokens: Sequence[Token]) -> str | None:
    keys = [token.key for token in tokens]
    timed = any(kinds.is_time_unit(token.unit) for token in tokens)
    measured = any(token.unit for token in tokens)
    conditional = not words("sign_of_condition").keys().isdisjoint(keys)
    for _, _, topic in find_phrases(keys, "never_temporal"):
        # A timed response may mention a document or a material; a statistic rules it out.
        if topic.startswith("a ") or not (timed and conditional):
            return f"It is about {topic}."
    modal = _find_modal(keys)
    if not modal:  # none, or no subject before it
        return None
    subject = _subject(keys, modal)
    head = subject[-1] if subject else ""
    # "The driver" may be a circuit, which responds in time or has a longer name.
    device = conditional and (timed or len(subject) > 2)
    if head in words("party") or (head in words("person") and not device):
        return "It is about what people do."
    if conditional or ("alarm" in keys and measured):
        return None
    if head in words("fixed_property") and not timed and {"never", "always"}.isdisjoint(keys):
        return "It is about a fixed property of the design."
    return _why_only_design(keys, _demanded(keys, modal), measured=measured)


def _find_modal(keys: list[str]) -> int | None:
    for name in ("demanding", "weak_modal"):
        for at, key in enumerate(keys):
            if key in words(name):
                return at
    return None


def _subject(keys: list[str], modal: int) -> list[str]:
    """The words from the last comma up to the subject's head."""
    start = max((n + 1 for n in range(modal) if keys[n] == ","), default=0)
    opening = keys[start : start + 1 + (keys[start] == "the")]

    def belongs(key: str) -> bool:
        participle = key.endswith("ing") and key not in opening
        return key not in words("preposition") and not participle

    return list(takewhile(belongs, keys[start:modal]))


def _demanded(keys: list[str], modal: int) -> list[str]:
    """The first few words of weight after the modal."""
    if keys[modal + 2 : modal + 3] == ["to"] and keys[modal + 1] in (
        "required",
        "expected",
        "supposed",
    ):
        modal += 2
    said = [key for key in keys[modal + 1 : modal + 7] if key not in words("light_word")]
    return [key for key in said if not key.endswith("ly") or key in words("not_an_adverb")]


def _why_only_design(keys: list[str], demanded: list[str], *, measured: bool) -> str | None:
    if not demanded:
        return None
    verb, *rest = demanded
    if analyse(verb).lemma in words("design_verb") or _is_quality(verb):
        if any(find_phrases(keys, "vague_time")):
            return None
        compared = measured and any(key in words("relation") or key == "than" for key in keys)
        limited = (verb == "able" and "within" in keys) or (verb in ("use", "require") and compared)
        if not limited and words("sign_of_time").keys().isdisjoint(keys):
            return "It describes the design or a capability, and not behaviour over time."
    if verb == "provide" and not words("design_quality").keys().isdisjoint(rest):
        return "It describes an interface or a capability, and not behaviour over time."
    return None


def _is_quality(word: str) -> bool:
    ability = word.endswith(("able", "ible")) and not is_in(word, "observable", "graded")
    return ability or word in words("design_quality")
