"""Puts the words of a PDF page into lines, and the lines into reading order."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from clarifystl.documents.common.columns import header_role
from clarifystl.documents.common.flow import Shift, as_meant, shift_sign
from clarifystl.documents.formats.pdf.pages import Word

_GUTTER = 0.8  # of the size of the type
_TOUCHING_NUMBER = re.compile(
    r"^(?:\d+(?:\.\d+){2,}|\d+(?:\.\d+)*[.)])(?=[A-Z])"
)  # its tab is full
# After a word or the end of a sentence, a raised number is no exponent.
_BEFORE_A_NOTE_MARK = re.compile(r"(?:[a-z]{4}|[.,;:])$")


@dataclass(slots=True, eq=False)
class Line:
    words: list[Word]
    text: str
    baseline: float
    size: float
    bold: int  # how many characters at its start are bold

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    def pieces(self, gap: float = _GUTTER) -> list[list[Word]]:
        """Its words, split at each gap that is wider than so many times the type."""
        found = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.left - before.right > gap * self.size:
                found.append([])
            found[-1].append(word)
        return found

    def column_names(self) -> int:
        """How many of its pieces are known headers of a table."""
        return sum(bool(header_role(" ".join(w.text for w in piece))) for piece in self.pieces())


def lines_of(words: Iterable[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    main: Word | None = None
    for word in sorted(words, key=lambda word: word.baseline):
        if main is None or word.baseline - main.baseline > 0.55 * max(word.size, main.size):
            rows.append([])
            main = word
        elif word.size > 1.05 * main.size:
            main = word
        rows[-1].append(word)
    return [line_of(row) for row in rows]


def line_of(words: list[Word]) -> Line:
    words = sorted(words, key=lambda word: word.left)
    weights: Counter[tuple[float, float]] = Counter()
    for word in words:
        weights[round(word.baseline, 1), round(word.size, 1)] += len(word.text)
    baseline, size = max(weights, key=lambda key: weights[key] * key[1] ** 2)
    text, bold = "", 0
    before: Word | None = None
    shifted: Shift = ""
    for word in words:
        gap = word.left - before.right if before else 0
        if before and word.text == before.text and word.left - before.left < 0.1 * size:
            continue  # drawn twice, to look bold
        apart = gap > 0.15 * size or (word.spaced and gap > -0.1 * size and before is not None)
        rise = (baseline - word.baseline) / size
        shift: Shift = "raised" if rise > 0.15 else "lowered" if rise < -0.08 else ""
        shift = shift if before and gap < 0.15 * size else ""
        if shift == "raised" and word.text.isdigit() and _BEFORE_A_NOTE_MARK.search(text):
            continue
        meant = as_meant(word.text, "raised" if rise > 0.15 else "")
        sign = shift_sign(shift, meant) if shift != shifted else ""
        is_bold = word.bold and bold == len(text)
        text += (sign or " " * (apart and not shift)) + meant
        bold = len(text) if is_bold else bold
        before, shifted = word, shift
    return Line(words, _TOUCHING_NUMBER.sub(r"\g<0> ", text), baseline, size, bold)


def columns_of(words: list[Word]) -> Iterator[list[Word]]:
    """The stretches of a page that are each read from top to bottom, in their order."""
    pieces = [piece for line in _exact_lines(words) for piece in line.pieces()]
    if not pieces:
        return
    left, right = min(p[0].left for p in pieces), max(p[-1].right for p in pieces)
    width = right - left
    starts = Counter(
        round(p[0].left) for p in pieces if 0.27 < (p[0].left - left) / (width or 1) < 0.75
    )
    for start in sorted(start for start, _ in starts.most_common(4)):
        bands = list(_bands(pieces, start - 2))
        split = [_is_two_columns(band, start - 2, width) for band in bands]
        if any(split):
            whole: list[Word] = []
            for band, is_split in zip(bands, split, strict=True):
                inside = [word for piece in band for word in piece]
                if is_split:
                    yield from filter(None, [whole, [w for w in inside if w.left < start - 2]])
                    yield from columns_of([word for word in inside if word.left >= start - 2])
                whole = [] if is_split else whole + inside
            yield from filter(None, [whole])
            return
    yield words


def _exact_lines(words: list[Word]) -> Iterator[Line]:
    """Without their text. The lines of two columns may lie half a line apart."""
    rows: defaultdict[int, list[Word]] = defaultdict(list)
    for word in words:
        rows[round(word.baseline)].append(word)
    for level in sorted(rows):
        row = sorted(rows[level], key=lambda word: word.left)
        yield Line(row, "", level, row[0].size, 0)


def _bands(pieces: list[list[Word]], gutter: float) -> Iterator[list[list[Word]]]:
    """Runs of lines that leave the gutter free, and between them the lines that cross it."""
    crossed = {round(p[0].baseline) for p in pieces if p[0].left < gutter < p[-1].right}
    band: list[list[Word]] = []
    for piece in pieces:
        if band and (round(piece[0].baseline) in crossed) != (
            round(band[-1][0].baseline) in crossed
        ):
            yield band
            band = []
        band.append(piece)
    yield band


def _is_two_columns(band: list[list[Word]], gutter: float, width: float) -> bool:
    if any(piece[0].left < gutter < piece[-1].right for piece in band):
        return False
    prose = [
        piece for piece in band if len(piece) > 2 and piece[-1].right - piece[0].left > width / 6
    ]
    before = [piece for piece in prose if gutter - width / 5 < piece[-1].right <= gutter]
    return len(before) > 1 and any(piece[0].left >= gutter for piece in prose)
