"""Conditions that stand outside the sentence which they govern, and become its lead-in."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from clarifystl.documents.common import wording

# What a column, an attribute or a field of a form is called. A bare "State" is that of a review.
NAMES = {
    "condition": r"(?:(?:pre|entry|guard|trigger(?:ing)?|activation|enabl(?:e|ing)) ?)?conditions?"
    r"|trigger(?:s|(?:ing)? event)?|event|stimulus|when|while|if|given|applies when",
    "mode": r"(?:(?:applicable|operating|operational|operation|system|flight) )?modes?"
    r"|(?:applicable|operating|operational|flight) (?:state|phase)s?",
}
_NAME = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in NAMES.items()))
_NONE = re.compile(r"[-–—*]?|(?:all|any)(?: \w+)?|always|none|n/?a", re.IGNORECASE)
_OPENED = re.compile(r"(?:when(?:ever)?|while|if|during|(?:up)?on|in|at|after) ", re.IGNORECASE)
_ANNOUNCED = re.compile(
    r"(?:when(?:ever)?|while|whilst|if|unless|once|during|as long as) "
    r"|in .{0,60}\b(?:mode|state|phase)\b"
    r"|.{0,60}\b(?:following|these|below)\b.{0,40}\bappl(?:y|ies) (?:only )?"
    r"(?:when|while|if|during|in .{0,60}\b(?:mode|state|phase))\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def role_of(name: str) -> str | None:
    match = _NAME.fullmatch(" ".join(re.split(r"[\s_-]+", name[:100].casefold())))
    return match.lastgroup if match else None


def lead_in(fields: Iterable[tuple[str, str]]) -> str:
    """From the role and the words of each field. Modes come first."""
    lead_ins = []
    for role, words in sorted(fields, key=lambda field: field[0] != "mode"):
        words = words.rstrip(".,:")
        if _NONE.fullmatch(words):
            continue
        if not _OPENED.match(words):
            words = f"In {words.removesuffix(' mode')} mode" if role == "mode" else f"When {words}"
        lead_ins.append(f"{words}:")
    return " ".join(lead_ins)


def of_fields(fields: Iterable[tuple[str, str]]) -> str:
    """The lead-in that some of a requirement's fields give, by their names."""
    return lead_in((role, words) for name, words in fields if (role := role_of(name)))


def as_field(words: str) -> tuple[str, str] | None:
    """The name and the value of "Trigger: the door opens"."""
    name, _, value = words.partition(": ")
    return (name, value) if value and role_of(name) and not wording.MODAL.search(value) else None


def announces(words: str) -> bool:
    """Whether it is nothing but a condition for what follows, even if that is no list."""
    return words.endswith(":") and bool(_ANNOUNCED.match(words)) and not wording.MODAL.search(words)
