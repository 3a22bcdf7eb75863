"""A rough view of English words, for checking models on sentences that the reader cannot parse."""

from __future__ import annotations

import re
from typing import NamedTuple

from clarifystl_models.analysis import Span


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that can come and go without changing what is required.
FILLERS = _set(
    "a an the shall must will should is are was were be been being has have had do does of to in"
    " at by that which then"
)
NEGATIONS = _set("not no never neither nor without cannot unless except")
COMPARISONS = _set(
    "above below over under exceed exceeds exceeding more less greater fewer higher lower than"
    " least most equal equals exactly between up"
)
# Words that tie a time, a condition or a clause into a sentence.
LINKS = _set(
    "within for every each once after before from until during later first next last"
    " if when whenever while and or both either stay stays remain remains"
)

_TOKEN = re.compile(r"(?:(?<![\w.)%])[-−](?=\d))?\d+(?:[.,]\d+)*|[^\W\d]\w*|[<>=≤≥≠!]=?|[%°±]")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_PLURAL = re.compile(r"(?<=..[^s])s$")
_ENDING = re.compile(r"(?:ation|ion|ment|ure|ated?|ating|ing|ied?|ed|e|y)$")
_IRREGULAR = {
    "sent": "send",
    "held": "hold",
    "lost": "lose",
    "loss": "lose",
    "lit": "light",
    "kept": "keep",
    "shown": "show",
    "given": "give",
    "taken": "take",
    "written": "write",
    "driven": "drive",
    "broken": "break",
    "ran": "run",
    "found": "find",
    "made": "make",
}


class Word(NamedTuple):
    text: str  # case-folded
    span: Span


def words(text: str) -> list[Word]:
    """Words, numbers and the symbols that carry meaning."""
    return [Word(match[0].casefold(), Span(*match.span())) for match in _TOKEN.finditer(text)]


def name_parts(text: str) -> list[str]:
    """The same parts for `valve_2_open`, `Valve2Open` and "valve 2 open"."""
    return [part.casefold() for part in _NAME_PART.findall(text)]


def stem(word: str) -> str:
    """One form for "stops", "stopped" and "stopping". It need not be a word."""
    word = _IRREGULAR.get(word) or _PLURAL.sub("", word)
    cut = _ENDING.sub("", word)
    if len(cut) < 3:
        return word
    return cut[:-1] if cut[-1] == cut[-2] else cut


def stems(text: str) -> set[str]:
    """Of the parts of words, and of whole words too, for "pH" and "re-trigger"."""
    whole = re.findall(r"[^\W\d_]+", text.replace("-", "").casefold())
    return {stem(part) for part in name_parts(text) + whole}


def find_phrase(text: str, phrase: str) -> Span | None:
    """Where whole words of `text` spell the phrase, in any case and spacing."""
    if not (parts := phrase.split()):
        return None
    pattern = r"\s+".join(map(re.escape, parts))
    start = r"(?<!\w)" if parts[0][0].isalnum() else ""
    end = r"(?!\w)" if parts[-1][-1].isalnum() else ""
    match = re.search(start + pattern + end, text, re.IGNORECASE)
    return Span(*match.span()) if match else None


def overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
