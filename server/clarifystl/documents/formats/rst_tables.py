"""The tables of reStructuredText: grid tables, simple tables, `list-table` and `csv-table`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from clarifystl.documents.common import limits, notes, rewriting
from clarifystl.documents.common.blocks import REMEMBERED, line_end_of, split_lines
from clarifystl.documents.common.markup import RST
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.tables import STL_HEADER, Table
from clarifystl.documents.common.text import Text
from clarifystl.documents.formats.delimited import CsvTable, rows_in
from clarifystl.documents.model import DocumentError, Edit, Note, Notes, Requirement

_GRID_BORDER = re.compile(r"\+[-=+]+\+$")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")
_INNER_BORDER = re.compile(r"\+(?:-+|=+)(?=\+)")
_UNDERLINE = re.compile(r"-+(?: +-+)*$")  # in a simple table, it joins the columns above it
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
        self.source, self._lines, self._grid = source, lines, grid
        self._spans = _column_spans(lines, grid)
        limits.check_table_size(len(groups), len(self._spans))
        self._joined = {line.number: self._joined_columns([line]) for line in lines if grid}
        self._cell_lines: dict[int, list[list[Line]]] = {}  # by the first line of the row
        cells: list[list[Line]] = []
        for group in groups:
            joined = self._joined_columns(group)
            self._joined |= dict.fromkeys((line.number for line in group), joined)
            above = self._line(group[0].number - 1)
            cells = [
                cells[column] if cells and self._is_open(above, column) else []
                for column in range(len(self._spans))
            ]
            for cell in cells:
                cell += [above, *group] if cell else group
            self._cell_lines[group[0].number] = cells
        super().__init__(source, [self._row(group) for group in groups])

    def _line(self, number: int) -> Line:
        return self._lines[number - self._lines[0].number]

    def _joined_columns(self, group: Sequence[Line]) -> set[int]:
        """Those whose cell takes in the column to its right."""
        signs = "|+"
        if not self._grid:
            group, signs = [self._line(group[-1].number + 1)], " "
            if not _UNDERLINE.match(group[0].words):
                return set()
        return {
            column
            for column, (_, right) in enumerate(self._spans[:-1])
            for line in group
            if self.source[_offset(self.source, line, right) : line.end][:1] not in signs
        }

    def _is_open(self, border: Line, column: int) -> bool:
        """Whether the border leaves this column out, so that its cell goes on below."""
        if not self._grid:
            return False
        start, end = (_offset(self.source, border, edge) for edge in self._spans[column])
        return bool(self.source[start:end].strip("-=+"))

    def _cell_span(self, line: Line, column: int) -> tuple[int, int]:
        joined, last = self._joined.get(line.number, ()), column
        while last in joined:
            last += 1
        unbounded = not self._grid and last == len(self._spans) - 1
        end = line.end if unbounded else _offset(self.source, line, self._spans[last][1])
        taken_in = column - 1 in joined
        return end if taken_in else _offset(self.source, line, self._spans[column][0]), end

    def _raw(self, row_line: int, column: int) -> Text:
        base = self._line(row_line).line_start
        spans = [self._cell_span(line, column) for line in self._cell_lines[row_line][column]]
        parts = [Text.verbatim(self.source[a:b], a - base).strip() for a, b in spans]
        return Text.join(" ", parts) if any(part.text for part in parts) else parts[0]

    def _row(self, group: Sequence[Line]) -> Row:
        raws = [self._raw(group[0].number, column) for column in range(len(self._spans))]
        cells = [Cell(raw.read_as(RST.plain(raw.text)), raw.start, raw.end) for raw in raws]
        return Row(cells, group[0].line_start, group[-1].end, group[0].number)

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        raw = self._raw(row.line, self.stl_column or 0)
        return tuple(notes.mapped(note, raw) for note in notes.parse_cell(raw.text, RST))

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        column = self.columns.text or 0
        group, raw = self._cell_lines[row.line][column], self._raw(row.line, column)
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
                is_drawn = self._is_border(line) and not self._is_open(line, column)
                fill = self.source[at - 1] if is_drawn else " "
                padding.append(Edit(at, at, fill * (widest - grown)))
        return sorted([*edits, *padding], key=lambda edit: (edit.start, edit.end))

    def _is_border(self, line: Line) -> bool:
        if self._grid:
            return _INNER_BORDER.search(line.words) is not None
        return bool(_SIMPLE_BORDER.match(line.words) or _UNDERLINE.match(line.words))

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {self.rows[i].line: self.render(n, RST) for i, n in notes_by_row.items()}
        if self.stl_column is None:
            if self.columns.header is not None:
                cells[self.rows[self.columns.header].line] = STL_HEADER
            return self._add_column(cells)
        edits = []
        for index in notes_by_row:
            row = self.rows[index]
            lines = self._cell_lines[row.line][self.stl_column]
            if lines[0].number != row.line or self.stl_column - 1 in self._joined[row.line]:
                raise DocumentError(f"line {row.line}: its cell of the STL column is merged")
            for line in lines:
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
                added = ("=" if "+=" in line.words else "-") * (width + 2) + "+"
                if line.words.endswith("|"):  # beside a cell that is merged downwards
                    edits.append(Edit(line.start + len(line.words) - 1, line.end, f"+{added}"))
                    continue
            elif self._grid:
                added = f" {words}{' ' * (width - _width(words))} |"
            elif self._is_border(line):
                added = line.words[0] * missing + "  " + line.words[0] * width
            else:
                added = " " * (missing + 2) + words if words else ""
            if added:
                edits.append(Edit(line.start + len(line.words), line.end, added))
        return edits


def ruled_table(source: str, lines: Sequence[Line], first: int) -> tuple[Table | None, int]:
    """The table that begins at `first` (none if it is out of line), and the index after it."""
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
        elif _INNER_BORDER.search(line.words) if grid else _UNDERLINE.match(line.words):
            new_row = True
        elif line.words:
            if new_row or (not grid and line.indent == top.indent):
                groups.append([])
            groups[-1].append(line)
            new_row = False
            spans = not grid and end < len(lines) and _UNDERLINE.match(lines[end].words)
            regular = regular and bool(spans or _fits(source, top, line, grid))
    if not new_row:
        return None, end if grid else first + 1
    return _RuledTable(source, lines[first:end], groups, grid) if groups and regular else None, end


def _fits(source: str, top: Line, line: Line, grid: bool) -> bool:
    if grid:
        return _width(line.words) == len(top.words) and line.words.endswith("|")
    edges = [top.indent + edge.start() for edge in re.finditer(" ", top.words)]
    limits.check_table_size(1, len(edges) // 8)
    offsets = [_offset(source, line, edge) for edge in edges]
    return all(offset == line.end or source[offset] == " " for offset in offsets)


def _column_spans(lines: Sequence[Line], grid: bool) -> list[tuple[int, int]]:
    """A grid's first row may be merged, so every border counts."""
    top = lines[0]
    if not grid:
        return [
            (top.indent + m.start(), top.indent + m.end()) for m in re.finditer("=+", top.words)
        ]
    edges = {
        line.indent + _width(line.words[:edge])
        for line in lines
        for border in _INNER_BORDER.finditer(line.words)
        for edge in border.span()
    }
    return [(left + 1, right) for left, right in pairwise(sorted(edges))]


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
        return [*edits, *_one_more_width(self._options)]


def _one_more_width(options: Sequence[Line]) -> Iterator[Edit]:
    for line in options:
        if widths := _WIDTHS.match(line.words):
            end = line.start + len(line.words)
            yield Edit(
                end, end, (widths[1] or " ") + max(re.findall(r"\d{1,9}", line.words), key=int)
            )


class _CsvDirective(CsvTable):
    note_markup = RST
    options: Sequence[Line] = ()

    def word_edits(self, requirement: Requirement, text: str, cell_end: int) -> list[Edit]:
        end = requirement.span.end
        end += len(self.source[end:cell_end].rstrip('" '))
        return rewriting.rewrite(self.source, requirement, text, RST, end)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        widths = _one_more_width(self.options) if self.stl_column is None else ()
        return [*super().set_notes(notes_by_row), *widths]


def csv_table(source: str, options: Sequence[Line], body: Sequence[Line]) -> Table | None:
    content = [line for line in body if line.words]
    if not content:
        return None  # its rows are in a file, which is a document of its own
    delimiter = ","
    rows: list[Row] = []
    for line in options:
        name, _, value = line.words.partition(" ")
        if name == ":delim:":
            delimiter = {"tab": "\t", "space": " "}.get(value.strip(), value.strip()[:1] or ",")
        elif name == ":header:":
            rows += rows_in(source, ",", (line.start + len(name), line.end), line.number, RST)
    span = (content[0].start, content[-1].end)
    found = rows_in(source, delimiter, span, content[0].number, RST)
    rows += [row for row in found if source[row.start : row.end].strip()]
    table = _CsvDirective(source, rows, delimiter)
    table.options = options
    return table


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
