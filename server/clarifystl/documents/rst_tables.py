"""The tables of reStructuredText: grid tables, simple tables and `list-table`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from clarifystl.documents import limits, notes, rewriting
from clarifystl.documents.blocks import REMEMBERED, line_end_of, split_lines
from clarifystl.documents.markup import RST
from clarifystl.documents.model import DocumentError, Edit, Note, Notes, Requirement
from clarifystl.documents.tables import STL_HEADER, Cell, Row, Table
from clarifystl.documents.text import Text

_GRID_BORDER = re.compile(r"\+[-=+]+\+$")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")
_WIDTHS = re.compile(r":widths: +\d+(,? *)(?:\d+,? *)*$")


@dataclass(slots=True)
class Line:
    words: str
    indent: int
    number: int
    line_start: int
    start: int
    end: int


BLANK = Line("", 0, 0, 0, 0, 0)


def lines_of(source: str) -> list[Line]:
    lines = []
    offset = 0
    for number, raw in enumerate(split_lines(source), 1):
        if not raw:
            lines.append(BLANK)
            offset += 1
            continue
        words, indent, start, end = _shape(raw)
        lines.append(Line(words, indent, number, offset, offset + start, offset + end))
        offset += len(raw) + 1
    return lines


@lru_cache(maxsize=REMEMBERED)
def _shape(raw: str) -> tuple[str, int, int, int]:
    line = raw.removesuffix("\r")
    start = len(line) - len(line.lstrip())
    return line.strip(), len(line[:start].expandtabs()), start, len(line)


def _width(words: str) -> int:
    """In columns, as docutils counts them."""
    if words.isascii():
        return len(words)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in words
    )


def _offset(source: str, line: Line, column: int) -> int:
    """Where a column of the page begins in the source, or else the end of the line."""
    if line.words.isascii():
        return min(line.line_start + column, line.end)
    width = 0
    for offset in range(line.line_start, line.end):
        if width >= column and not unicodedata.combining(source[offset]):
            return offset
        width += _width(source[offset])
    return line.end


class _RuledTable(Table):
    """A table drawn in characters, whose lines must all stay aligned."""

    def __init__(
        self, source: str, lines: Sequence[Line], groups: Sequence[Sequence[Line]], grid: bool
    ) -> None:
        self.source, self._lines, self._groups, self._grid = source, lines, groups, grid
        top = lines[0]
        spans = [m.span() for m in re.finditer(r"-+" if grid else r"=+", top.words)]
        limits.check_table_size(len(groups), len(spans))
        self._spans = [(top.indent + left, top.indent + right) for left, right in spans]
        super().__init__(source, [self._row(group) for group in groups])

    def _cell_span(self, line: Line, column: int) -> tuple[int, int]:
        left, right = self._spans[column]
        unbounded = not self._grid and column == len(self._spans) - 1
        end = line.end if unbounded else _offset(self.source, line, right)
        return _offset(self.source, line, left), end

    def _raw(self, group: Sequence[Line], column: int) -> Text:
        base = group[0].line_start
        spans = [self._cell_span(line, column) for line in group]
        parts = [Text.verbatim(self.source[a:b], a - base).strip() for a, b in spans]
        return Text.join(" ", parts) if any(part.text for part in parts) else parts[0]

    def _row(self, group: Sequence[Line]) -> Row:
        raws = [self._raw(group, column) for column in range(len(self._spans))]
        cells = [Cell(raw.read_as(RST.plain(raw.text)), raw.start, raw.end) for raw in raws]
        return Row(cells, group[0].line_start, group[-1].end, group[0].number)

    def _group_of(self, row: Row) -> Sequence[Line]:
        first = row.line - self._lines[0].number
        last = first + len(split_lines(self.source[row.start : row.end]))
        return self._lines[first:last]

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        raw = self._raw(self._group_of(row), self.stl_column or 0)
        return tuple(notes.mapped(note, raw) for note in notes.parse_cell(raw.text, RST))

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        group, column = self._group_of(row), self.columns.text or 0
        raw = self._raw(group, column)
        words = RST.plain(raw.text)
        words = words.slice(len(words.text) - len(requirement.text))  # without an ID
        inner = Requirement(words, 0, row.line)
        edits = []
        for start, end, new in rewriting.rewrite(raw.text, inner, text, RST, len(raw.text)):
            spans = [(s, e) for a, b, s, e in raw.pieces(start, end) if b - a == e - s]
            for first, last in spans or [raw.source_span(start, start)]:
                edits.append(Edit(row.start + first, row.start + last, new))
                new = ""
        return self._realigned(self._flush_left(edits, group, column), column)

    def _flush_left(self, edits: list[Edit], group: Sequence[Line], column: int) -> list[Edit]:
        """A line of a cell that began with a space would be a block quote."""
        starts = set()
        for line in group:
            start, end = self._cell_span(line, column)
            starts.add(end - len(self.source[start:end].lstrip()))
        result = []
        for start, end, new in edits:
            if start in starts and not new.strip():
                end, new = end + (self.source[end : end + 1] == " " and start < end), ""
            result.append(Edit(start, end, new.lstrip() if start in starts else new))
        return result

    def _realigned(self, edits: list[Edit], column: int) -> list[Edit]:
        """Widen the column on every line. Only insertions are added, so that rewrites combine."""
        growth = [
            sum(
                _width(new) - _width(self.source[start:end])
                for start, end, new in edits
                if line.words and line.line_start <= start <= line.end
            )
            for line in self._lines
        ]
        if not self._grid and column == len(self._spans) - 1:
            return edits
        widest = max(0, *growth)
        padding = []
        for line, grown in zip(self._lines, growth, strict=True):
            at = self._cell_span(line, column)[1]
            if grown < widest and line.words:
                fill = self.source[at - 1] if self._is_border(line) else " "
                padding.append(Edit(at, at, fill * (widest - grown)))
        return sorted([*edits, *padding], key=lambda edit: (edit.start, edit.end))

    def _is_border(self, line: Line) -> bool:
        return bool((_GRID_BORDER if self._grid else _SIMPLE_BORDER).match(line.words))

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {self.rows[i].line: self.render(n, RST) for i, n in notes_by_row.items()}
        if self.stl_column is None:
            if self.columns.header is not None:
                cells[self.rows[self.columns.header].line] = STL_HEADER
            return self._add_column(cells)
        edits = []
        for index in notes_by_row:
            for line in self._groups[index]:
                start, end = self._cell_span(line, self.stl_column)
                left, right = self._spans[self.stl_column]
                short = " " * (left - _width(self.source[line.line_start : start]))
                words = cells.get(line.number, "")
                words = f" {words} " if self._grid else short + words
                if end < line.end:
                    words += " " * (right - left - _width(words))
                edits.append(Edit(start, end, words if words.strip() or end < line.end else ""))
        return self._realigned(edits, self.stl_column)

    def _add_column(self, cells: Mapping[int, str]) -> list[Edit]:
        width = max(map(_width, cells.values()))
        right = max(line.indent + _width(line.words) for line in self._lines)
        edits = []
        for line in self._lines:
            words = cells.get(line.number, "")
            missing = right - line.indent - _width(line.words)
            if self._grid and self._is_border(line):
                added = line.words[1] * (width + 2) + "+"
            elif self._grid:
                added = f" {words}{' ' * (width - _width(words))} |"
            elif self._is_border(line):
                added = "=" * missing + "  " + "=" * width
            else:
                added = " " * (missing + 2) + words if words else ""
            if added:
                edits.append(Edit(line.start + len(line.words), line.end, added))
        return edits


def ruled_table(source: str, lines: Sequence[Line], first: int) -> tuple[Table | None, int]:
    """The table that begins at `first` (none if it has merged cells), and the index after it."""
    top = lines[first]
    grid = top.words[0] == "+"
    groups: list[list[Line]] = []
    new_row = regular = True
    borders, end = 1, first + 1
    while end < len(lines):
        line = lines[end]
        if grid and not line.words.startswith(("+", "|")):
            break
        end += 1
        if (_GRID_BORDER if grid else _SIMPLE_BORDER).match(line.words):
            new_row = True
            borders += 1
            if not grid and (borders == 3 or end == len(lines) or not lines[end].words):
                break
        elif line.words:
            if new_row or (not grid and line.indent == top.indent):
                groups.append([])
            groups[-1].append(line)
            new_row = False
            regular = regular and _fits(source, top, line, grid)
    if not new_row:
        return None, end if grid else first + 1
    return _RuledTable(source, lines[first:end], groups, grid) if groups and regular else None, end


def _fits(source: str, top: Line, line: Line, grid: bool) -> bool:
    edges = [top.indent + edge.start() for edge in re.finditer(r"[+ ]", top.words)]
    limits.check_table_size(1, len(edges) // 8)
    offsets = [_offset(source, line, edge) for edge in edges]
    if grid:
        return all(source[offset : offset + 1] == "|" for offset in offsets)
    return not re.fullmatch(r"[- ]+", line.words) and all(
        offset == line.end or source[offset] == " " for offset in offsets
    )


class _ListTable(Table):
    def __init__(self, source: str, rows: list[Row], options: Sequence[Line], bullet: str) -> None:
        has_header = any(re.match(r":header-rows: *[1-9]", line.words) for line in options)
        super().__init__(source, rows, header=0 if has_header else None)
        self._options = options
        self._new_cell = line_end_of(source) + bullet

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        raw = self.source[row.start + cell.start : row.start + cell.end]
        return notes.parse_cell(raw, RST, cell.start)

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        end = row.start + row.cells[min(self.columns.text or 0, len(row.cells) - 1)].end
        return rewriting.rewrite(self.source, requirement, text, RST, end)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {i: f" {self.render(n, RST)}".rstrip() for i, n in notes_by_row.items()}
        if len({len(row.cells) for row in self.rows}) > 1:
            raise DocumentError(f"line {self.rows[0].line}: the table's rows differ in length")
        if self.stl_column is not None:
            spans = [(self.rows[i].start, self.rows[i].cells[self.stl_column], i) for i in cells]
            return [Edit(at + cell.start, at + cell.end, cells[i]) for at, cell, i in spans]
        if self.columns.header is not None:
            cells[self.columns.header] = f" {STL_HEADER}"
        edits = [
            Edit(row.end, row.end, self._new_cell + cells.get(index, ""))
            for index, row in enumerate(self.rows)
        ]
        for line in self._options:
            if widths := _WIDTHS.match(line.words):
                end = line.start + len(line.words)
                widest = max(re.findall(r"\d{1,9}", line.words), key=int)
                edits.append(Edit(end, end, (widths[1] or " ") + widest))
        return edits


def list_table(source: str, lines: Sequence[Line], first: int, body: int, end: int) -> Table | None:
    content = [line for line in lines[body:end] if line.words]
    opening = re.match(r"[-*+] +(?=[-*+])", content[0].words) if content else None
    if opening is None:
        return None
    indent = content[0].indent + opening.end()
    starts = [i for i, line in enumerate(content) if line.indent == content[0].indent]
    rows = []
    for start, stop in pairwise([*starts, len(content)]):
        head = content[start]
        spans = [[head.start + opening.end() + 1, head.start + len(head.words)]]
        for line in content[start + 1 : stop]:
            if line.indent == indent:
                spans.append([line.start + 1, 0])
            spans[-1][1] = line.start + len(line.words)
        cells = [
            Cell(RST.plain(source[a:b]).shifted(a - head.start), a - head.start, b - head.start)
            for a, b in ((min(a, b), b) for a, b in spans)
        ]
        rows.append(Row(cells, head.start, spans[-1][1], head.number))
    bullet = " " * indent + content[0].words[opening.end()]
    return _ListTable(source, rows, lines[first:body], bullet)
