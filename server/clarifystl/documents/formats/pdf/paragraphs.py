"""Joins the lines of a PDF into paragraphs, across columns and pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from clarifystl.documents.common import records, wording
from clarifystl.documents.common.blocks import MARKER, starts_passage
from clarifystl.documents.common.flow import Paragraph, Part
from clarifystl.documents.formats.pdf.lines import Line, lines_of
from clarifystl.documents.formats.pdf.pages import Page, Word

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(\w*(?:-\w+)*)[-\u00ad]$")
_KEEPS_HYPHEN = re.compile(
    r"non|self|cross|half|quasi|anti|multi|semi|meta|well|high|low|real|fail"
)
_SUFFIX = re.compile(
    r".{0,3}$|ing|ment|ness|less|ful|[ai]ble|[ai]bil|[ai]?tion|[ae]nce|ally|ity|i[sz]|wise"
)
_BULLET = re.compile(r"[•●○■□·▪◦‣➢✓\ue000-\uf8ff]\s*|o\s+(?=[A-Z])")
_CAPITAL_ITEM = re.compile(r"[A-Z]\. [A-Z]")
_CLAUSE = re.compile(r"(?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3})*\.?\s+[A-Z]")
_ENDED = re.compile(r"[.:;!?][\"”')]?(?: ?\[[^\[\]]*\])?$")  # a tag may follow
_LONGEST_HEADING = 14  # words


@dataclass(slots=True)
class _Open:
    """A paragraph that the next line may carry on."""

    paragraph: Paragraph
    last: Line
    room: float  # left at the end of that line
    margin: float  # where its wrapped lines start, as far as that is known

    def indent_of(self, line: Line) -> float:
        return line.left - self.margin


class Typesetting:
    """What holds for the whole document: its usual type, line spacing and words."""

    def __init__(self, pages: Sequence[Page]) -> None:
        sizes = Counter(round(word.size, 1) for page in pages for word in page.words)
        self.size = sizes.most_common(1)[0][0] if sizes else 10
        texts = (word.text.lower() for page in pages for word in page.words)
        self._words = Counter(found for text in texts for found in _WORD.findall(text))
        self._parts = Counter[str]()
        for found, count in self._words.items():
            self._parts.update(dict.fromkeys(found.split("-"), count))
        steps: Counter[float] = Counter()
        for page in pages:
            for word, below in pairwise(page.words):
                step = (below.baseline - word.baseline) / word.size
                # Only a sentence that runs on shows how far apart the lines of a paragraph are.
                if 0.9 < step < 2.6 and below.text[0].islower() and word.text[-1].isalpha():
                    steps[round(step, 1)] += 1
        self.spacing = steps.most_common(1)[0][0] if steps else 1.2

    def joined(self, text: str, more: str) -> str:
        """A hyphen at the end of a line stays only where it is part of the word."""
        broken, rest = _BROKEN.search(text[-40:]), _WORD.match(more)
        if broken is None or not broken[1] or (rest and rest[0] in ("and", "or")):
            return f"{text} {more}"
        if text[-1] == "-" and (rest is None or self._is_compound(broken[1], rest[0])):
            return text + more
        return text[:-1] + more

    def _is_compound(self, head: str, tail: str) -> bool:
        if not (head[-1].islower() and tail[0].islower()):
            return True
        head, words = head.lower(), self._words
        if words[f"{head}-{tail}"] or words[head + tail]:
            return words[f"{head}-{tail}"] > words[head + tail]
        if "-" in head + tail or _KEEPS_HYPHEN.fullmatch(head):
            return True  # a word that has a hyphen is broken only there
        known = [self._parts[half] > 1 and len(half) > 2 for half in (head, tail)]
        return all(known) or (known[0] and len(head) > 4 and not _SUFFIX.match(tail))


class Composer:
    def __init__(self, typesetting: Typesetting) -> None:
        self.parts: list[Part] = []
        self._type = typesetting
        self._open: _Open | None = None

    def add_part(self, part: Part) -> None:
        self.parts.append(part)
        self._open = None

    def add_column(self, words: list[Word], page: Page, *, in_cell: bool = False) -> None:
        lines = lines_of(words) if in_cell else list(map(_with_a_colon, lines_of(words)))
        if not lines:
            return
        place = f"page {page.number}"
        squeezed = "".join(line.text for line in lines[:4])
        if in_cell and not self.parts and len(lines) < 4 and _is_wrapped_id(squeezed, lines):
            self.add_part(Paragraph(squeezed, place))
            return
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        notes = [] if in_cell else self._footnotes(lines, page)
        for index, line in enumerate(lines[: len(lines) - len(notes)]):
            bullet = _BULLET.match(line.text)
            marked = bullet is not None or _has_dot(line, page.dots)
            text = line.text[bullet.end() :] if bullet else line.text
            heading = not in_cell and not marked and self._is_heading(line)
            before = self._open
            if before and not marked and self._continues(before, line, heading, wraps=not index):
                paragraph = before.paragraph
                is_bold = paragraph.bold == len(paragraph.text)
                paragraph.text = self._type.joined(paragraph.text, text)
                paragraph.bold += line.bold + 1 if is_bold and line.bold else 0
                paragraph.heading = paragraph.heading and heading
                margin = line.left
            else:
                indent = line.left - left - (line.size if marked and not bullet else 0)
                paragraph = Paragraph(text, place, "-" * marked, indent, heading, line.bold)
                self.parts.append(paragraph)
                margin = left
            self._open = _Open(paragraph, line, right - line.right, margin)
        if notes:
            text = " ".join(line.text for line in notes)
            self.parts.append(Paragraph(text, place, skipped="in a footnote"))

    def _footnotes(self, lines: Sequence[Line], page: Page) -> Sequence[Line]:
        first = len(lines)
        while first and lines[first - 1].size < 0.93 * self._type.size:
            first -= 1
        opening = lines[first] if 0 < first < len(lines) else None
        is_note = opening and re.match(r"(?:\d{1,3}|[*†‡]) ?[^\W\d]", opening.text)
        return lines[first:] if is_note and lines[first].baseline > 0.7 * page.height else []

    def _is_heading(self, line: Line) -> bool:
        text = line.text
        if len(text.split()) > _LONGEST_HEADING or wording.MODAL.search(text) or text[-1] in ".:,;":
            return False
        if line.size > 1.12 * self._type.size:
            return True
        return _CLAUSE.match(text) is not None and (line.bold == len(text) or text.isupper())

    def _continues(self, before: _Open, line: Line, heading: bool, *, wraps: bool) -> bool:
        """`wraps` tells that the line is the first of a page or a column."""
        last, text = before.last, line.text
        step = (line.baseline - last.baseline) / max(line.size, last.size)
        if abs(line.size - last.size) > 0.1 * last.size or (
            heading and not before.paragraph.heading
        ):
            return False
        if not wraps and step > self._type.spacing + 0.25:
            return False
        ended = _ENDED.search(last.text) is not None
        first = line.words[0]
        short = before.room > first.right - first.left + line.size  # that word would have fitted
        if text[0].islower() and not MARKER.match(text):
            return not (short and last.text.endswith((";", ":")))
        if before.paragraph.heading:
            return heading and not wraps and not _CLAUSE.match(text)
        leaves = starts_passage(text)
        if leaves == 2:
            return False
        if leaves or MARKER.match(text) or _CAPITAL_ITEM.match(text):
            outdented = not wraps and line.left < last.left - line.size / 2
            listed = MARKER.match(before.paragraph.text) and abs(line.left - last.left) < 1
            return not (
                ended or short or outdented or listed or last.text.endswith((" and", " or"))
            )
        # Where only an indent opens a paragraph. That of a list or an ID hangs instead.
        opening = before.paragraph.text
        hangs = before.paragraph.number or MARKER.match(opening) or wording.label(opening[:100])
        if ended and not (hangs or wraps) and before.indent_of(line) > line.size / 2:
            return False
        if wraps:
            return not ended and (not short or wording.MODAL.search(last.text) is not None)
        return not (short and (ended or not wording.MODAL.search(before.paragraph.text)))


def _with_a_colon(line: Line) -> Line:
    """In a form with no lines, only a gap parts a field's name from its value."""
    pieces = line.pieces()
    name = " ".join(word.text for word in pieces[0])
    if len(pieces) != 2 or pieces[1][0].text[0].islower() or not records.names_a_field(name):
        return line
    return replace(line, text=line.text.replace(name, f"{name}:", 1))


def _is_wrapped_id(squeezed: str, lines: Sequence[Line]) -> bool:
    """A narrow column breaks an ID anywhere."""
    return wording.is_id(squeezed) and not any(wording.is_id(line.text) for line in lines[1:])


def _has_dot(line: Line, dots: Iterable[tuple[float, float]]) -> bool:
    return any(
        0 < line.left - x < 2.5 * line.size and -0.1 < (line.baseline - y) / line.size < 0.5
        for x, y in dots
    )
