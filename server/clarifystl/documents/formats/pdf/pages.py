"""What is drawn on the pages of a PDF: words and straight lines, read with PDFium.

Positions are in points from the top left of the page, turned so that its text is upright.
"""

from __future__ import annotations

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

from clarifystl.documents.common import limits
from clarifystl.documents.common.flow import as_meant, as_shown
from clarifystl.documents.model import DocumentError

_LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's own signs for one
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "‐": "-"})
_BOLD = re.compile(rb"bold|black|heavy|cmbx|-medi\b", re.IGNORECASE)
_ONE_AT_A_TIME = threading.Lock()  # PDFium crashes when two threads call it
_THIN = 2.5
_BULLET_SIZE = (2, 7)
_MOST_SEGMENTS = 2000  # a path with more is a drawing, and no table
_DEEPEST_FORM = 8


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    spaced: bool  # a space is written before it


class Ruling(NamedTuple):
    """A straight line: at `position` on one axis, from `start` to `end` on the other."""

    position: float
    start: float
    end: float


@dataclass(slots=True, eq=False)
class Page:
    number: int
    height: float
    words: list[Word] = field(default_factory=list)
    across: list[Ruling] = field(default_factory=list)
    down: list[Ruling] = field(default_factory=list)
    dots: list[tuple[float, float]] = field(default_factory=list)  # bullets that are drawn
    turned: str = ""  # text at another angle, such as a watermark
    pictured: float = 0  # the share of the page that pictures cover


class _Glyph(NamedTuple):
    text: str
    box: tuple[float, float, float, float]
    origin: tuple[float, float]
    size: float
    bold: bool
    turn: int | None  # in quarters; none if it is slanted
    spaced: bool


def read_pages(data: bytes) -> list[Page]:
    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as document:
            if len(document) > limits.PAGES:
                raise DocumentError(f"longer than the limit of {limits.PAGES:,} pages; split it")
            return [_page(document[index], index + 1) for index in range(len(document))]
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise DocumentError(
                "it is encrypted; open it with its password, and save or print a copy without one"
            ) from None
        raise DocumentError(
            "not a readable PDF: it is damaged, cut short or of another kind"
        ) from None


def _page(source: Any, number: int) -> Page:
    text = source.get_textpage()
    glyphs = list(_glyphs(text.raw))
    turn = Counter(g.turn for g in glyphs if g.turn is not None).most_common(1) or [(0, 0)]
    left, bottom, right, top = source.get_bbox()
    upright = (
        pypdfium2.PdfMatrix(1, 0, 0, -1, -left, top),
        pypdfium2.PdfMatrix(0, 1, 1, 0, -bottom, -left),
        pypdfium2.PdfMatrix(-1, 0, 0, 1, right, -bottom),
        pypdfium2.PdfMatrix(0, -1, -1, 0, top, right),
    )[turn[0][0]]
    page = Page(number, right - left if turn[0][0] % 2 else top - bottom)
    _draw(page, source, None, upright, max((right - left) * (top - bottom), 1))
    page.turned = "".join(" " * g.spaced + g.text for g in glyphs if g.turn != turn[0][0])
    _spell(page, [glyph for glyph in glyphs if glyph.turn == turn[0][0]], upright)
    text.close()
    source.close()
    return page


def _glyphs(text: Any) -> Iterator[_Glyph]:
    box, matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    name = ctypes.create_string_buffer(128)
    spaced = True
    size, bold, turn, owner = 0.0, False, None, None
    for index in range(pdfium.FPDFText_CountChars(text)):
        code = pdfium.FPDFText_GetUnicode(text, index)
        letter = "-" if code in _LINE_END_HYPHENS else chr(code) if 0 < code < 0xD800 else ""
        letter = letter or (chr(code) if 0xE000 <= code <= 0x10FFFF else "\ufffd")
        if letter.isspace():
            # The line ends that PDFium adds also come before an exponent.
            spaced = spaced or letter not in "\r\n"
            continue
        drawn_by = bytes(pdfium.FPDFText_GetTextObject(text, index))
        if drawn_by != owner:
            owner = drawn_by
            pdfium.FPDFText_GetMatrix(text, index, matrix)
            size = abs(pdfium.FPDFText_GetFontSize(text, index))
            angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            scale = math.hypot(matrix.a, matrix.b) or 1
            size *= abs(matrix.a * matrix.d - matrix.b * matrix.c) / scale
            turn = round(angle) % 4 if abs(angle - round(angle)) < 0.06 else None
            pdfium.FPDFText_GetFontInfo(text, index, name, len(name), None)
            bold = _BOLD.search(name.value) is not None
        pdfium.FPDFText_GetLooseCharBox(text, index, box)
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        bounds = (box.left, box.bottom, box.right, box.top)
        yield _Glyph(letter, bounds, (x.value, y.value), size or 1, bold, turn, spaced)
        spaced = False


def _spell(page: Page, glyphs: list[_Glyph], upright: Any) -> None:
    a, b, c, d, e, f = upright.get()
    word: Word | None = None
    crossing: list[Ruling] = []
    level = math.inf
    struck = False
    for text, box, (x, y), size, bold, _, spaced in glyphs:
        left, baseline = a * x + c * y + e, b * x + d * y + f
        right = max(a * box[0] + c * box[1], a * box[2] + c * box[3]) + e
        if baseline != level:
            level = baseline
            crossing = [r for r in page.across if 0.15 * size < level - r.position < 0.45 * size]
        if crossing and any(rule.start <= (left + right) / 2 <= rule.end for rule in crossing):
            struck = True
            continue
        if text in "<>+" and _has_its_own_underline(page, left, right, baseline, size):
            text = as_meant(text, "", underlined=True)
        if (
            word
            and not (spaced or struck)
            and abs(word.baseline - baseline) < 0.1 * size
            and abs(word.size - size) < 0.1 * size
            and word.left - 0.1 * size <= left < word.right + 0.2 * size
        ):
            word.text += text
            word.right = max(word.right, right)
        else:
            word = Word(text, left, right, baseline, size, bold, spaced or struck)
            page.words.append(word)
        struck = False
    for word in page.words:
        if not word.text.isascii():
            word.text = as_shown(word.text).translate(_LIGATURES)


def _has_its_own_underline(
    page: Page, left: float, right: float, level: float, size: float
) -> bool:
    return any(
        -0.05 * size < rule.position - level < 0.3 * size
        and left - size / 2 < rule.start < (left + right) / 2 < rule.end < right + size / 2
        for rule in page.across
    )


def _draw(page: Page, source: Any, form: Any, outer: Any, area: float, depth: int = 0) -> None:
    count = pdfium.FPDFFormObj_CountObjects if form else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if form else pdfium.FPDFPage_GetObject
    own = pdfium.FS_MATRIX()
    for index in range(count(form or source.raw)):
        drawn = get(form or source.raw, index)
        kind = pdfium.FPDFPageObj_GetType(drawn)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetMatrix(drawn, own):
            continue
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            _trace(page, drawn, matrix)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            page.pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c) / area
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            _draw(page, source, drawn, matrix, area, depth + 1)


def _trace(page: Page, path: Any, matrix: Any) -> None:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
    for points, curved in _outlines(path, matrix):
        xs, ys = [x for x, _ in points], [y for _, y in points]
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        width, height = right - left, bottom - top
        if all(_BULLET_SIZE[0] <= side <= _BULLET_SIZE[1] for side in (width, height)):
            page.dots.append((left, bottom))
        elif min(width, height) <= _THIN:
            _add_rule(page, left, top, right, bottom)
        elif stroked.value and not curved:
            for (x, y), (to_x, to_y) in pairwise(points):
                _add_rule(page, min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y))


def _add_rule(page: Page, left: float, top: float, right: float, bottom: float) -> None:
    if bottom - top <= _THIN < right - left:
        page.across.append(Ruling((top + bottom) / 2, left, right))
    elif right - left <= _THIN < bottom - top:
        page.down.append(Ruling((left + right) / 2, top, bottom))


def _outlines(path: Any, matrix: Any) -> Iterator[tuple[list[tuple[float, float]], bool]]:
    """The points of each stroke of the pen, and whether it has a curve."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    curved = False
    count = pdfium.FPDFPath_CountSegments(path)
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points, curved
            points, curved = [], False
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        curved = curved or kind == pdfium.FPDF_SEGMENT_BEZIERTO
        if pdfium.FPDFPathSegment_GetClose(segment):
            points.append(points[0])
    if points:
        yield points, curved
