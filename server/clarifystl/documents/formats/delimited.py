"""CSV, with commas, semicolons, tabs or bars.

Python's `csv` gives no positions, so cells are found here, by the same rules.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import ClassVar

from clarifystl.documents.common import definitions, limits, notes, rewriting, skipped, wording
from clarifystl.documents.common.blocks import REMEMBERED, line_end_of
from clarifystl.documents.common.columns import header_role
from clarifystl.documents.common.fields import field_text
from clarifystl.documents.common.markup import EXPORTED, Markup, is_struck_out
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.tables import STL_HEADER, Slot, Table
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import (
    Document,
    DocumentError,
    Edit,
    Format,
    Note,
    Notes,
    Requirement,
    Skipped,
    in_order,
)

_DELIMITERS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=([,;\t|])"?(?:\r\n?|\n)', re.IGNORECASE)
_QUOTED = r' *+"(?:[^"]++|"")*+"'
_WHOLLY_QUOTED = re.compile(rf"({_QUOTED}) *")
_DOUBLED_QUOTE = re.compile(r'""')
# A spreadsheet runs a cell that begins with one of these. An apostrophe before it makes it text.
_FORMULA_SIGNS = ("=", "+", "-", "@")
_GUARD = re.compile(r"\A'(?=[-=+@])")
_SAMPLED_ROWS = 60
_SAMPLED_CHARACTERS = 1 << 16


class _CellMarkup(Markup):
    line_break = "\n"


_CELL = _CellMarkup()


class Csv(Format):
    name = "csv"

    def parse(self, source: str, path: Path | None) -> Document:
        declared = _DECLARATION.match(source)
        delimiter = declared[1] if declared else _find_delimiter(source[:_SAMPLED_CHARACTERS])
        rows = list(islice(_rows(source, delimiter), bool(declared), limits.TABLE_ROWS + 2))
        table = CsvTable(source, rows, delimiter)
        table.check_rows()
        found = table.listed_requirements()
        commas = table.has_decimal_comma()
        constants, terms = definitions.vocabulary(table.definitions(), decimal_commas=commas)
        left = skipped.without_repeats(_skipped(table, found), found)
        return Document(source, self, found, constants, terms, commas, left)

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        return _slot(requirement).rewrite(requirement, text)

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        table = _slot(changes[0][0]).table
        return table.store({_slot(owner).row: wanted for owner, wanted in changes})


def _skipped(table: Table, found: Sequence[Requirement]) -> Iterator[Skipped]:
    for row, column in table.unread_cells(found):
        yield from skipped.in_text(row.cells[column].text, row.start, row.line, "", skipped.OUTSIDE)


def _slot(requirement: Requirement) -> Slot:
    assert isinstance(requirement.anchor, Slot)
    return requirement.anchor


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of a cell and of a row. A quote that is never closed is an ordinary character here."""
    escaped = re.escape(delimiter)
    cell = rf"(?:{_QUOTED})?+[^{escaped}\r\n]*+"
    return re.compile(cell), re.compile(rf"({cell}(?:{escaped}{cell})*+)(?:\r\n?|\n|\Z)")


def rows_in(
    source: str, delimiter: str, span: tuple[int, int], line: int, markup: Markup
) -> Iterator[Row]:
    for match in _patterns(delimiter)[1].finditer(source, *span):
        if match[0]:
            yield Row(_cells(match[1], delimiter, markup), *match.span(1), line)
            line += match[0].count("\n") or match[0].count("\r")


def _rows(source: str, delimiter: str) -> Iterator[Row]:
    return rows_in(source, delimiter, (0, len(source)), 1, EXPORTED)


@lru_cache(maxsize=REMEMBERED)
def _cells(raw: str, delimiter: str, markup: Markup) -> tuple[Cell, ...]:
    cells: list[Cell] = []
    start = 0
    while start <= len(raw) and len(cells) <= limits.TABLE_COLUMNS:
        match = _patterns(delimiter)[0].match(raw, start)
        assert match is not None
        value = _value(match[0], start)
        if len(value.text) <= limits.REQUIREMENT_CHARACTERS:
            value = value.read_as(field_text(value.text, markup))
        cells.append(Cell(value, start, match.end(), not value.text and is_struck_out(match[0])))
        start = match.end() + 1
    return tuple(cells)


def _value(raw: str, start: int) -> Text:
    """What a cell holds, without its quoting."""
    if '"' in raw and (quoted := _WHOLLY_QUOTED.fullmatch(raw)):
        first = raw.index('"') + 1
        text = Text.verbatim(raw[first : quoted.end(1) - 1], start + first)
        text = text.sub(_DOUBLED_QUOTE, '"')
    else:
        text = Text.verbatim(raw, start)
    return text.sub(_GUARD, "") if text.text.startswith("'") else text


def _find_delimiter(source: str) -> str:
    """The one that gives the most known column names, and then the most rows of one width."""

    def rank(delimiter: str) -> tuple[int, int]:
        rows = list(islice(_rows(source, delimiter), _SAMPLED_ROWS))
        known = max(
            (sum(bool(header_role(cell.text.text)) for cell in row.cells) for row in rows[:30]),
            default=0,
        )
        # In a sentence a comma has a space after it, and no ID before it.
        widths = Counter(
            len(row.cells)
            for row in rows
            if len(row.cells) > 1
            and (
                not source.startswith(" ", row.start + row.cells[1].start)
                or wording.is_id(row.words(0))
            )
        )
        return known if known > 1 else 0, max(widths.values(), default=0)

    ranks = {delimiter: rank(delimiter) for delimiter in _DELIMITERS if delimiter in source}
    best = max(ranks, key=ranks.__getitem__, default=",")
    if ranks.get(best, (0, 0)) > (0, 0):
        return best
    # One column: any delimiter will do that cuts no sentence in two.
    for delimiter in _DELIMITERS:
        if all(len(row.cells) == 1 for row in islice(_rows(source, delimiter), _SAMPLED_ROWS)):
            return delimiter
    return best


class CsvTable(Table):
    note_markup: ClassVar[Markup] = _CELL

    def __init__(self, source: str, rows: Sequence[Row], delimiter: str) -> None:
        super().__init__(source, rows)
        self._delimiter = delimiter

    def check_rows(self) -> None:
        """Refuse broken quoting that would cut a requirement short or run two together."""
        column, header = self.columns.text, self.columns.header
        if column is None:
            return
        for row in self.rows[self.first_row :]:
            if column >= len(row.cells):
                continue
            raw = self._raw(row, row.cells[column])
            if raw.startswith('"') and not _WHOLLY_QUOTED.fullmatch(raw):
                if "\n" in raw or raw.count('"') == 1:
                    raise DocumentError(f"line {row.line}: a quoted cell is not closed")
            elif header is not None and not raw.endswith(('"', ".")):
                width = len(self.rows[header].cells)
                if any(cell.text.text for cell in row.cells[width:]) and (
                    not row.words(column + 1)[:1].isupper()
                    or self._raw(row, row.cells[column + 1]).startswith(" ")
                ):
                    raise DocumentError(
                        f"line {row.line} has {len(row.cells)} cells and the header has {width}; "
                        f"put quotes round a text that holds {self._delimiter!r}"
                    )

    def _raw(self, row: Row, cell: Cell) -> str:
        return self.source[row.start + cell.start : row.start + cell.end]

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        return _cell_notes(self._raw(row, cell), cell.start, self.note_markup)

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        column = self.columns.text or 0
        if column >= len(row.cells):
            filler = self._delimiter * (column + 1 - len(row.cells))
            return [Edit(row.end, row.end, filler + self._written(text))]
        cell = row.cells[column]
        start, end = row.start + cell.start, row.start + cell.end
        raw, first = self.source[start:end], requirement.span.start
        edits = self.word_edits(requirement, text, end)
        opens_cell = not self.source[start:first].strip(' "')
        if edits and opens_cell and text.startswith(_FORMULA_SIGNS):
            edits.insert(0, Edit(first, first, "'"))
        quoted = _WHOLLY_QUOTED.fullmatch(raw) is not None
        if not quoted and not any(self._needs_quotes(edit.text) for edit in edits):
            return edits
        line_end = line_end_of(self.source)
        edits = [Edit(a, b, new.replace('"', '""').replace("\n", line_end)) for a, b, new in edits]
        if quoted:
            return edits
        kept = [start + quote.start() for quote in re.finditer('"', raw)]
        doubled = [Edit(at, at, '"') for at in kept if not any(a <= at < b for a, b, _ in edits)]
        return in_order([Edit(start, start, '"'), *edits, *doubled, Edit(end, end, '"')])

    def word_edits(self, requirement: Requirement, text: str, cell_end: int) -> list[Edit]:
        """Before the cell's quoting is seen to."""
        return rewriting.word_edits(requirement, text)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {index: self._written_notes(wanted) for index, wanted in notes_by_row.items()}
        column = self.stl_column
        if column is None:
            column = max(len(row.cells) for row in self.rows)
            for index, row in enumerate(self.rows):
                is_title = index < self.first_row and len(row.cells) < column
                if self.source[row.start : row.end].strip() and not is_title:
                    cells.setdefault(index, "")
            if self.columns.header is not None:
                header = self.rows[self.columns.header]
                all_quoted = all(self._raw(header, cell).endswith('"') for cell in header.cells)
                cells[self.columns.header] = f'"{STL_HEADER}"' if all_quoted else STL_HEADER
        return [self._set(self.rows[index], column, written) for index, written in cells.items()]

    def _set(self, row: Row, column: int, written: str) -> Edit:
        if column < len(row.cells):
            cell = row.cells[column]
            return Edit(row.start + cell.start, row.start + cell.end, written)
        return Edit(row.end, row.end, self._delimiter * (column + 1 - len(row.cells)) + written)

    def _written_notes(self, wanted: Notes) -> str:
        value = self.render(wanted, self.note_markup)
        return self._written(f"STL: {value}" if value.startswith(_FORMULA_SIGNS) else value)

    def _written(self, value: str) -> str:
        if value.startswith(_FORMULA_SIGNS):
            value = f"'{value}"
        if not self._needs_quotes(value):
            return value
        return '"' + value.replace('"', '""').replace("\n", line_end_of(self.source)) + '"'

    def _needs_quotes(self, value: str) -> bool:
        return any(sign in value for sign in ('"', "\n", "\r", self._delimiter))


@lru_cache(maxsize=REMEMBERED)
def _cell_notes(raw: str, start: int, markup: Markup) -> tuple[Note, ...]:
    value = _value(raw, start)
    return tuple(notes.mapped(note, value) for note in notes.parse_cell(value.text, markup))
