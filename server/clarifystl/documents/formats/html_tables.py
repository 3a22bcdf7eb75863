"""The HTML tables that Markdown holds where its own cannot merge cells."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from clarifystl.documents.common import limits, notes, rewriting
from clarifystl.documents.common.markup import HTML, PLAIN, is_struck_out, is_unseen
from clarifystl.documents.common.rows import EMPTY_CELL, Cell, Row
from clarifystl.documents.common.tables import STL_HEADER, Table
from clarifystl.documents.model import DocumentError, Edit, Note, Notes, Requirement

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<closing>/?)(?P<name>table|t[rdh]|thead|tbody|tfoot)\b[^<>]*>",
    re.IGNORECASE | re.DOTALL,
)
_SPAN = re.compile(r"""\b(row|col)span\s*=\s*["']?(\d{1,9})""", re.IGNORECASE)


@dataclass(slots=True)
class _Element:
    tag: str
    start: int
    end: int = 0


@dataclass(slots=True)
class _RowElement:
    start: int
    end: int = 0  # after its last cell
    cells: list[_Element] = field(default_factory=list)


def html_table(source: str, start: int, line: int) -> tuple[Table, int] | None:
    """The table that opens at `start`, and where it ends. Tables inside it are text of a cell."""
    rows: list[_RowElement] = []
    depth = 0
    for tag in _TAG.finditer(source, start):
        name = (tag["name"] or "").lower()
        if name == "table":
            depth += -1 if tag["closing"] else 1
        if not name or depth > 1 or (name == "table" and depth):
            continue
        if rows and rows[-1].cells and not rows[-1].cells[-1].end:
            closes_cell = tag["closing"] and name in ("td", "th")
            rows[-1].cells[-1].end = tag.start()
            rows[-1].end = tag.end() if closes_cell else tag.start()
        if not depth:
            return _HtmlTable(source, [row for row in rows if row.cells], start, line), tag.end()
        if not tag["closing"] and (name == "tr" or (name in ("td", "th") and not rows)):
            rows.append(_RowElement(tag.start()))
        if not tag["closing"] and name in ("td", "th"):
            rows[-1].cells.append(_Element(tag[0], tag.end()))
    return None


class _HtmlTable(Table):
    def __init__(self, source: str, elements: list[_RowElement], start: int, line: int) -> None:
        rows: list[Row] = []
        merged: dict[int, tuple[_Element | None, int]] = {}  # by column, with the last row
        for index, element in enumerate(elements):
            line += source.count("\n", start, element.start)
            start = element.start
            placed = {column: cell for column, (cell, last) in merged.items() if last >= index}
            column = 0
            for cell in element.cells:
                spans = {kind.lower(): max(int(n), 1) for kind, n in _SPAN.findall(cell.tag)}
                while column in placed:
                    column += 1
                limits.check_table_size(index, column + spans.get("col", 1))
                for offset in range(spans.get("col", 1)):
                    placed[column + offset] = None if offset else cell
                    merged[column + offset] = (
                        placed[column + offset],
                        index + spans.get("row", 1) - 1,
                    )
            cells = [_cell(source, placed.get(c), start) for c in range(max(placed) + 1)]
            if is_unseen(source[start : source.index(">", start)]):
                cells = [cell._replace(struck=True) for cell in cells]
            rows.append(Row(cells, start, element.end, line))
        super().__init__(source, rows)

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        return tuple(notes.mapped(n, cell.text) for n in notes.parse_cell(cell.text.text, PLAIN))

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        return rewriting.rewrite(self.source, requirement, text, HTML)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {index: self.render(wanted, HTML) for index, wanted in notes_by_row.items()}
        if self.stl_column is not None:
            return [self._set(self.rows[i], self.stl_column, words) for i, words in cells.items()]
        column = max(len(row.cells) for row in self.rows)
        return [
            Edit(
                row.end, row.end, "<th></th>" * (column - len(row.cells)) + f"<th>{STL_HEADER}</th>"
            )
            if index == self.columns.header
            else self._set(row, column, cells.get(index, ""))
            for index, row in enumerate(self.rows)
        ]

    def _set(self, row: Row, column: int, words: str) -> Edit:
        if column >= len(row.cells):
            filler = "<td></td>" * (column - len(row.cells))
            return Edit(row.end, row.end, f"{filler}<td>{words}</td>")
        cell = row.cells[column]
        if cell.start <= 0:
            raise DocumentError(f"line {row.line}: its cell of the STL column is merged")
        return Edit(row.start + cell.start, row.start + cell.end, words)


def _cell(source: str, element: _Element | None, base: int) -> Cell:
    if element is None:
        return EMPTY_CELL
    raw, start = source[element.start : element.end], element.start - base
    text = HTML.plain("" if is_unseen(element.tag) else raw).shifted(start)
    struck = not text.text and is_struck_out(element.tag + raw)
    return Cell(text, start, element.end - base, struck)
