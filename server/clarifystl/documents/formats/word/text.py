"""The paragraphs and tables of a Word file, with tracked changes as if accepted.

python-docx's own `text` leaves out insertions, content controls and equations, and keeps what is
struck out, so its XML tree is walked here.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from clarifystl.documents.common import limits, wording
from clarifystl.documents.common.flow import (
    Grid,
    GridRow,
    Paragraph,
    Part,
    Shift,
    as_meant,
    as_shown,
    shift_sign,
)
from clarifystl.documents.formats.word.styles import (
    VAL,
    Element,
    Look,
    Numbering,
    Styles,
    W,
    integer,
    value_of,
)

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_P, _R, _T, _TABLE = f"{W}p", f"{W}r", f"{W}t", f"{W}tbl"
_DELETED = {f"{W}del", f"{W}moveFrom"}
_UNSEEN = {*_DELETED, f"{W}pPr", f"{W}sdtPr", f"{W}sectPr", f"{_MC}Fallback"}
_SIGNS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n"} | {
    f"{W}noBreakHyphen": "-"
}
_DRAWINGS = {f"{W}drawing", f"{W}pict", f"{W}object", f"{_MC}AlternateContent"}
_COMMENT_EDGES = {f"{W}commentRangeStart", f"{W}commentRangeEnd"}
_OBJECT = "\ufffc"  # stands for a picture or an object inside a sentence
_CONTENTS_STYLES = ("toc ", "table of figures", "index ")


class Piece(NamedTuple):
    """A child of a run, and where its characters stand in the paragraph's text."""

    element: Element
    start: int
    end: int


@dataclass(slots=True)
class _Draft:
    paragraph: Paragraph
    pieces: list[Piece] = field(default_factory=list)
    hidden: str = ""
    struck: str = ""
    shift: Shift = ""
    underlined: bool = False
    boxes: list[Element] = field(default_factory=list)


class WordText:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.pieces: dict[Paragraph, list[Piece]] = {}
        self.comment_edges: dict[str, list[tuple[Paragraph, int]]] = {}
        self.embedded: list[str] = []  # the places of whole documents that lie inside this one
        self._styles = styles
        self._numbering = numbering
        self._paragraphs = self._tables = 0
        self._fields: list[bool] = []  # for each open field, whether its code is still going on

    def parts(self, container: Element, place: str = "", depth: int = 0) -> list[Part]:
        """`place` is that of everything inside, as in a table's row."""
        limits.check_nesting(depth, place)
        parts: list[Part] = []
        draft = None
        for element in _children(container, (_P, _TABLE, f"{W}altChunk")):
            if element.tag == _P:
                draft = draft or _Draft(Paragraph("", place or self._next_place()))
                if not self._read_paragraph(element, draft):
                    continue
            if draft:
                parts += self._finished(draft, place, depth)
                draft = None
            if element.tag == _TABLE:
                parts.append(self._grid(element, place, depth))
            elif element.tag != _P:
                self.embedded.append(place or self._next_place())
        return parts + self._finished(draft, place, depth) if draft else parts

    def _next_place(self) -> str:
        return f"paragraph {self._paragraphs + 1}"

    def _read_paragraph(self, element: Element, draft: _Draft) -> bool:
        """Whether it ends here. One whose mark is deleted runs on into the next."""
        properties = element[0] if len(element) and element[0].tag == f"{W}pPr" else None
        shape = self._styles.shape(properties)
        paragraph = draft.paragraph
        self._read_inline(element, shape.look, draft)
        self._fields.clear()  # a field that is never closed must not swallow the document
        mark = None if properties is None else properties.find(f"{W}rPr")
        if mark is not None and any(child.tag in _DELETED for child in mark):
            return False
        if paragraph.text or not shape.look.with_properties(mark).hidden:
            number, paragraph.indent = self._numbering.count(shape)
            paragraph.number = paragraph.number or number
        paragraph.heading = shape.heading
        if shape.name.startswith(_CONTENTS_STYLES):
            paragraph.text = ""
        return True

    def _finished(self, draft: _Draft, place: str, depth: int) -> list[Part]:
        paragraph = draft.paragraph
        parts: list[Part] = []
        if place and not paragraph.text.strip():  # a cell that holds only its automatic number
            paragraph.number = paragraph.number.strip("[]().:")
        words = paragraph.text.strip(f" \t\n\u00a0{_OBJECT}")
        if _is_withdrawn(words, draft.struck + draft.hidden):
            # Its ID must not be taken for that of the next paragraph.
            parts.append(Paragraph("", paragraph.place, skipped="struck out"))
        elif words or wording.is_id(paragraph.number) or (place and paragraph.number.strip("-")):
            self._paragraphs += not place
            self.pieces[paragraph] = draft.pieces
            parts.append(paragraph)
        if draft.hidden:
            parts.append(Paragraph(draft.hidden, paragraph.place, skipped="hidden text"))
        for box in draft.boxes:
            parts += self.parts(box, paragraph.place, depth + 1)
        return parts

    def _read_inline(self, parent: Element, look: Look, draft: _Draft) -> None:
        for element in parent:
            tag = element.tag
            if tag == _R:
                self._read_run(element, look, draft)
            elif tag in _COMMENT_EDGES:
                self._mark_comment(element, draft)
            elif tag == f"{_M}oMath":
                draft.paragraph.text += _equation(element)
            elif tag in _UNSEEN:
                deleted = element.iter(_T, f"{W}delText") if tag in _DELETED else ()
                draft.struck += "".join(words.text or "" for words in deleted)
            elif len(element):
                self._read_inline(element, look, draft)

    def _mark_comment(self, element: Element, draft: _Draft) -> None:
        edges = self.comment_edges.setdefault(element.get(f"{W}id", ""), [])
        edges.append((draft.paragraph, len(draft.paragraph.text)))

    def _read_run(self, run: Element, look: Look, draft: _Draft) -> None:
        for element in run:
            tag = element.tag
            words = ""
            if tag == _T:
                words = as_shown(element.text or "", symbol_font=look.symbol_font)
            elif tag == f"{W}rPr":
                look = self._styles.look(look, element)
            elif tag in _SIGNS:
                words = _SIGNS[tag]
            elif tag == f"{W}sym":
                words = _symbol(element)
            elif tag == f"{W}fldChar":
                self._follow_field(element.get(f"{W}fldCharType"))
            elif tag == f"{W}commentReference":
                self._mark_comment(element, draft)
            elif tag in _DRAWINGS:
                boxes = list(_children(element, (f"{W}txbxContent",)))
                draft.boxes += [] if look.hidden else boxes
                # A picture in mid-sentence is a formula or a sign, and must leave a trace.
                inline = tag == f"{W}object" or any(c.tag.endswith("}inline") for c in element)
                unfinished = draft.paragraph.text.rstrip()[-1:] not in ".:!?"
                words = _OBJECT if inline and unfinished and not boxes else ""
            if words and (look.struck or look.twice_struck):
                draft.struck += words
            elif words and not any(self._fields):
                _add(words, element, look, draft)

    def _follow_field(self, edge: str | None) -> None:
        if edge == "begin":
            self._fields.append(True)
        elif self._fields:
            self._fields[-1:] = [False] if edge == "separate" else []

    def _grid(self, table: Element, place: str, depth: int) -> Grid:
        self._tables += not place
        name, grid = f"table {self._tables}", Grid()
        for row in _children(table, (f"{W}tr",)):
            if row.find(f"{W}trPr/{W}del") is not None:
                continue
            here = place or f"{name}, row {len(grid.rows) + 1}"
            above = grid.rows[-1].cells if grid.rows else []
            cells = _blanks(integer(row.find(f"{W}trPr/{W}gridBefore")))
            for cell in _children(row, (f"{W}tc",)):
                properties = cell.find(f"{W}tcPr")
                merge = None if properties is None else properties.find(f"{W}vMerge")
                if merge is not None and merge.get(VAL) != "restart" and len(cells) < len(above):
                    cells.append(above[len(cells)])
                else:
                    cells.append(self.parts(cell, here, depth + 1))
                if value_of(properties, "gridSpan"):
                    cells += _blanks(integer(cell.find(f"{W}tcPr/{W}gridSpan")) - 1)
                limits.check_table_size(len(grid.rows), len(cells))
            grid.rows.append(GridRow(cells, here))
        return grid


def _is_withdrawn(words: str, unseen: str) -> bool:
    """Whether nothing is left of a paragraph's text, but perhaps its ID."""
    if not words.strip("."):
        return bool(unseen.strip())
    return len(unseen.split()) > 2 and wording.is_id(words.strip("[]().:–- \t"))


def _blanks(count: int) -> list[list[Part]]:
    limits.check_table_size(0, count)
    return [[] for _ in range(count)]


def _children(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Also those that a content control or a tracked insertion wraps."""
    for element in parent:
        if element.tag in tags:
            yield element
        elif element.tag not in _UNSEEN:
            yield from _children(element, tags)


def _add(words: str, element: Element, look: Look, draft: _Draft) -> None:
    paragraph = draft.paragraph
    if look.hidden:
        draft.hidden += words
        return
    if draft.hidden and not paragraph.text.strip() and wording.is_id(draft.hidden.strip(" :[]")):
        paragraph.number = draft.hidden.strip(" :[]")  # requirement tools hide their tags so
    if look.shift or look.underlined:
        # Among underlined words, or in place of struck ones, the line is no part of a sign.
        alone = look.underlined and not (draft.underlined or draft.struck)
        words = as_meant(words, look.shift, underlined=alone)
    if look.shift != draft.shift and paragraph.text[-1:].strip():
        paragraph.text += shift_sign(look.shift, words)
    draft.shift, draft.underlined = look.shift, look.underlined
    start = len(paragraph.text)
    paragraph.text += words
    if look.bold and paragraph.bold == start:
        paragraph.bold = len(paragraph.text)
    draft.pieces.append(Piece(element, start, len(paragraph.text)))


def _symbol(element: Element) -> str:
    try:
        sign = chr(int(element.get(f"{W}char", ""), 16))
    except (ValueError, OverflowError):
        return _OBJECT
    if element.get(f"{W}font") == "Symbol":
        return as_shown(sign, symbol_font=True)
    return _OBJECT if "\uf000" <= sign <= "\uf0ff" else sign


def _equation(element: Element) -> str:
    """On one line, as it would be typed."""
    if element.tag in _UNSEEN or element.tag == f"{_M}ctrlPr":
        return ""
    tag = str(element.tag).removeprefix(_M)
    if tag in ("t", _T):
        return element.text or ""
    inner = [words for child in element if (words := _equation(child))]
    words = "".join(inner)
    grouped = words if words.lstrip("-−").replace(".", "").isalnum() else f"({words})"
    if tag == "d":
        signs = {str(sign.tag): sign.get(f"{_M}val", "") for sign in element.iterfind(f"{_M}dPr/*")}
        return signs.get(f"{_M}begChr", "(") + ", ".join(inner) + signs.get(f"{_M}endChr", ")")
    if tag in ("nary", "acc", "bar", "m"):
        return _OBJECT  # a sum, or a dot for a rate: dropping its sign would change the meaning
    forms = {"sup": f"^{grouped}", "sub": f"_{grouped}", "num": grouped, "den": f"/{grouped}"}
    return words and (f"√({words})" if tag == "rad" else forms.get(tag, words))
