"""Finds each "shall" that a reader of the document sees, and that is in no requirement."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Requirement, Skipped

OUTSIDE = "it stands outside the text of any"

SHALL = re.compile(r"(?i:(?<![^\W_])shall(?![^\W_]))")
# The word itself, as a document's conventions explain it.
_MENTION = re.compile(
    r"""["“'‘]shall(?: not)?[,.]?["”'’]|\b(?:key ?)?(?:word|term|verb)s? shall\b""", re.IGNORECASE
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s+[^a-z\s]|$)|$)", re.MULTILINE)
_BREAK = re.compile(r"\n[ \t>]*\r?\n|\r\r|\n(?=[ \t>]*(?:[-*+|#:`]|\d+[.)] ))|(?<=[`~]{3})\r?\n")
_REACH = 1000  # characters on either side of the word


def in_text(text: Text, base: int, line: int, place: str, reason: str) -> Iterator[Skipped]:
    """The sentences of a passage that say "shall"."""
    if SHALL.search(text.text):
        for match in _SENTENCE.finditer(text.text):
            if SHALL.search(_MENTION.sub("", match[0])):
                passage = Requirement(text.slice(*match.span()), base, line, place=place)
                yield Skipped.sentence(passage, reason)


def in_source(
    source: str,
    requirements: Sequence[Requirement],
    unseen: Iterable[tuple[int, int]],
    markup: Markup,
) -> list[Skipped]:
    """`unseen` is what no reader sees, such as comments."""
    found: list[Skipped] = []
    line, counted = 1, 0
    for start, end in _gaps(len(source), [*map(_covered, requirements), *unseen]):
        while hit := SHALL.search(source, start, end):
            first, start = _passage(source, hit.start(), start, end)
            for each in in_text(markup.plain(source[first:start]), first, 0, "", OUTSIDE):
                at = each.passage.span.start
                line += source.count("\n", counted, at)
                each.passage.line, counted = line, at
                found.append(each)
    return without_repeats(found, requirements)


def without_repeats(found: Iterable[Skipped], requirements: Sequence[Requirement]) -> list[Skipped]:
    """Without what is read after all, as a lead-in or in a requirement of the same words."""
    found = list(found)
    if not found:
        return []
    read = sorted(
        {_backwards(r.text) for r in requirements}
        | {_backwards(part) for r in requirements for part in r.lead_in.split(":")}
    )

    def is_read(words: str) -> bool:
        index = bisect_right(read, words)
        # An ID or a marker may stand before the words, so it is their ends that must agree.
        near = read[index - 1] if index else ""
        return "llahs" in near and words.startswith(near) and len(words) - len(near) < 20

    return [each for each in found if not is_read(_backwards(each.passage.text))]


def _backwards(text: str) -> str:
    return text.lower().rstrip(".: ")[::-1]


def _covered(requirement: Requirement) -> tuple[int, int]:
    if requirement.stored:
        return requirement.extent
    runs = requirement.mapped.runs
    return requirement.base + runs[0][2], requirement.base + runs[-1][3]


def _gaps(length: int, covered: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    position = 0
    for start, end in [*sorted(covered), (length, length)]:
        if start - position >= len("shall"):
            yield position, start
        position = max(position, end)


def _passage(source: str, at: int, start: int, end: int) -> tuple[int, int]:
    """The paragraph, item or row round an offset."""
    start, end = max(start, at - _REACH), min(end, at + _REACH)
    first = max((match.end() for match in _BREAK.finditer(source, start, at)), default=start)
    after = _BREAK.search(source, at, end)
    return first, after.start() if after else end
