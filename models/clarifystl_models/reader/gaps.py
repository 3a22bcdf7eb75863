"""A gap is a question about a sentence, with what is needed to write the answer into it."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span

Edit: TypeAlias = tuple[Span, str]
Edits: TypeAlias = tuple[Edit, ...]

_LOWERED = ("The", "A", "An", "All", "Each", "Every", "Both", "Any", "No", "If", "When", "While")
ONLY_CUE = r"\bonly\b|\bjust\b|\balone\b"


class Choice(NamedTuple):
    """One reading, and the edits after which the sentence has no other."""

    label: str
    edits: Edits
    cue: str = ""  # a pattern for the words that people use to pick it
    about: str = ""  # the words of the sentence that an answer would name to pick it


class Slot(NamedTuple):
    """Where a typed answer goes. `answers` has one writer for each kind."""

    kind: Literal[
        "time",
        "length",
        "test",
        "margin",
        "approach",
        "region",
        "trend",
        "value",
        "tolerance",
        "amount",
        "condition",
        "noun",
    ]
    span: Span
    hint: str = ""  # the words to supply if the answer leaves them out
    outer: Span | None = None  # replaced instead, by an answer that says more
    remove: Span | None = None
    unit: str | None = None


class Gap(NamedTuple):
    code: str
    span: Span
    question: str
    slot: Slot | None = None
    choices: tuple[Choice, ...] = ()
    missing_deadline: bool = False
    definable: bool = False


def at(position: int) -> Span:
    return Span(position, position)


def apply_edits(text: str, edits: Edits) -> str:
    """Keeps the capital that opens a sentence, and single spaces around what changed."""
    for (start, end), new in sorted(edits, key=lambda edit: edit[0], reverse=True):
        before, old, after = text[:start], text[start:end], text[end:]
        opens = not before.strip() or (before.endswith(" ") and before.rstrip().endswith("."))
        if opens and (old + after)[:1].isupper():
            if not new:
                after = _capital(after.lstrip(" ,"))
            elif not old and after.split(" ")[0] in _LOWERED:
                after = after[0].lower() + after[1:]
            new = _capital(new)
        elif not new and (not after or after[0] in " ,.;"):
            before = before.removesuffix(" ")
            if before.endswith(",") and after[:1] in (",", ".", ""):
                before = before[:-1]
        text = before + new + after
    return text


def _capital(text: str) -> str:
    first = text.split(" ")[0].rstrip(",")
    return (
        text[0].upper() + text[1:] if first.isalpha() and first.islower() and text != "x" else text
    )


def time_preposition(kind: str) -> str:
    """The words that lead into an answer about this kind of time."""
    special = {"for": "for", "for_over": "for more than", "every": "at least once every"}
    return special.get(kind, "within")
