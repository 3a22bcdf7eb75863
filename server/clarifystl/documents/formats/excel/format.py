"""Excel workbooks, read with openpyxl. Every visible sheet is a table."""

from __future__ import annotations

import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from clarifystl.documents.common import limits, skipped
from clarifystl.documents.common.definitions import Entry
from clarifystl.documents.common.fields import field_text
from clarifystl.documents.common.flow import Shift, as_meant, as_shown, shift_sign
from clarifystl.documents.common.imported import (
    Listed,
    ReadOnlyTable,
    Unlisted,
    chunks_of,
    listing,
    open_office_archive,
    read_member,
)
from clarifystl.documents.common.markup import EXPORTED
from clarifystl.documents.common.remarks import replies_in
from clarifystl.documents.common.rows import EMPTY_CELL, Cell, Row
from clarifystl.documents.common.tables import Slot
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Document, DocumentError, ImportedFormat, Reply, Requirement

if TYPE_CHECKING:
    from zipfile import ZipFile

_STRUCK = EMPTY_CELL._replace(struck=True)
_SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}
_TAGS_IN_A_ROW = 200_000  # Excel's 16,384 columns, with room to spare
_UNIT_IN_FORMAT = re.compile(r'[0#?](?:\\? )*"\s?([^"]{1,12})"$')


_Lines: TypeAlias = dict[tuple[int, int], str]  # the cells that have several, by row and column


class Xlsx(ImportedFormat):
    name = "xlsx"
    kind = "an Excel file"

    def read(self, data: bytes, path: Path | None = None) -> Document:
        archive = open_office_archive(data, "an .xlsx workbook")
        _check_rows(archive)
        everything = _read_sheets(data)
        sheets = [sheet for sheet in everything if sheet.visible]
        items = [item for sheet in sheets for item in sheet.items()]
        entries: list[Entry] = [entry for sheet in sheets for entry in sheet.definitions()]
        commas = any(sheet.has_decimal_comma() for sheet in sheets)
        unlisted = [*(cell for s in everything for cell in s.other_cells()), *_drawn_text(archive)]
        document = listing(self, items, entries, decimal_commas=commas, unlisted=unlisted)
        document.replies = [reply for found in document.requirements for reply in _replies(found)]
        return document


class Sheet(ReadOnlyTable):
    def __init__(
        self, name: str, part: str, rows: list[Row], lines: _Lines, *, visible: bool
    ) -> None:
        super().__init__("", rows)
        self._lines = lines
        self.name, self.part, self.visible = name, part, visible

    def items(self) -> Iterator[Listed]:
        """A test matrix repeats a requirement for each of its tests. It is listed once."""
        seen: dict[object, SheetRows] = {}
        for found in self.listed_requirements():
            assert isinstance(found.anchor, Slot)
            row = self.rows[found.anchor.row]
            stored = self.notes_as_text(row)
            key = (found.id or id(found.mapped), found.text, found.lead_in, stored)
            if key not in seen:
                seen[key] = SheetRows(self, [])
                place = self.place(row, found.anchor.table.columns.text or 0)
                context = (
                    found.title,
                    found.section or self.name,
                    stored,
                    found.lead_in,
                    seen[key],
                )
                yield Listed(found.text, found.id, place, *context)
            seen[key].rows.append(row)

    def other_cells(self) -> Iterator[Unlisted]:
        reason = skipped.OUTSIDE if self.visible else "it is on a hidden sheet"
        for row, column in self.unread_cells(self.listed_requirements() if self.visible else ()):
            yield Unlisted(row.words(column), self.place(row, column), reason)

    def typed(self, row: Row, column: int) -> str:
        """A cell with its line breaks, which a requirement's text loses."""
        return row.words(column) and self._lines.get((row.line, column), row.words(column))

    def place(self, row: Row, column: int) -> str:
        from openpyxl.utils import get_column_letter

        return f"{self.name}!{get_column_letter(column + 1)}{row.line}"


class SheetRows(NamedTuple):
    """The anchor of a requirement: every row that states it."""

    sheet: Sheet
    rows: list[Row]


def _replies(requirement: Requirement) -> Iterator[Reply]:
    assert isinstance(requirement.anchor, SheetRows)
    sheet, rows = requirement.anchor
    for row in rows if sheet.columns.exported else ():
        fields = {name: sheet.typed(row, c) for name, c in sheet.columns.exported.items()}
        yield from replies_in(requirement, fields)


def _check_rows(archive: ZipFile) -> None:
    """openpyxl holds a whole row in memory before anything of it can be counted."""
    for member in archive.infolist():
        if "worksheets/" in member.filename and member.file_size > _TAGS_IN_A_ROW:
            tags = 0
            for chunk in chunks_of(archive, member):
                if b"row>" in chunk or b"mergeCell " in chunk or b"hyperlink " in chunk:
                    tags = 0
                tags += len(re.findall(rb"<(?:\w+:)?(?:c|r|v|t|is)[ />]", chunk))
                if tags > _TAGS_IN_A_ROW:
                    limits.check_table_size(1, tags)


def _drawn_text(archive: ZipFile) -> Iterator[Unlisted]:
    for name in archive.namelist():
        if re.fullmatch(r"xl/drawings/[^/]+\.xml", name):
            for paragraph in read_member(archive, name).decode(errors="replace").split("</a:p>"):
                words = unescape("".join(re.findall(r"<a:t>([^<]*)", paragraph)))
                yield Unlisted(words, "a text box", "it is in no cell")


def _read_sheets(data: bytes) -> list[Sheet]:
    import openpyxl
    from defusedxml import DefusedXmlException

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            return [_sheet(sheet) for sheet in book.worksheets]
    except DocumentError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part provokes
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise DocumentError("it declares XML entities, which are not resolved") from error
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise DocumentError(f"not a readable .xlsx workbook ({reason})") from error


def _sheet(sheet: Any) -> Sheet:
    """By openpyxl's parser: its read-only rows have neither rich text nor merged cells."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    rows: list[Row] = []
    visible = sheet.sheet_state == "visible"
    lines: _Lines = {}
    size = 0
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, rich_text=True
        )
        for number, found in parser.parse():
            filled = (ReadOnlyCell(sheet, **cell) for cell in found if cell["value"] is not None)
            shown = {cell.column - 1: words for cell in filled if (words := _shown(cell)) != ""}
            for cell in found:
                if isinstance(cell["value"], str) and "\n" in cell["value"]:
                    lines[number, cell["column"] - 1] = cell["value"].replace("_x000D_", "")
            if not visible:  # only searched, so no limit of a table applies
                shown = {c: text for c, text in shown.items() if skipped.SHALL.search(text or "")}
            if shown:
                size += max(shown) + 1
                limits.check_table_size(len(rows) + 1, max(shown) + 1, size)
                cells = [EMPTY_CELL] * (max(shown) + 1)
                for column, words in shown.items():
                    cells[column] = Cell(Text.verbatim(words), 0, 0) if words else _STRUCK
                rows.append(Row(cells, 0, 0, number))
    if parser.merged_cells:
        _fill_merged(rows, parser.merged_cells.mergeCell)
    return Sheet(sheet.title, sheet._worksheet_path, rows, lines, visible=visible)


def _fill_merged(rows: list[Row], ranges: Iterable[Any]) -> None:
    """A cell that is merged downwards holds for each of its rows."""
    numbers = [row.line for row in rows]
    for merged in ranges:
        first, last = bisect_left(numbers, merged.min_row), bisect_right(numbers, merged.max_row)
        column = merged.min_col - 1
        if first < last and numbers[first] == merged.min_row and rows[first].words(column):
            for index in range(first + 1, last):
                cells = [*rows[index].cells, *[EMPTY_CELL] * (column + 1 - len(rows[index].cells))]
                cells[column] = rows[first].cells[column]
                rows[index] = rows[index]._replace(cells=cells)


def _shown(cell: Any) -> str | None:
    """Nothing, if it is all struck out."""
    value = cell.value
    font = cell.font if cell.has_style else None
    if isinstance(value, list):
        words = "".join(_rich_text(value, font))
        if not words.strip():
            return None
    elif font and font.strike:
        return None
    elif isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, cell.number_format)
    else:
        words = str(value)
    words = words.replace("_x000D_", "")
    too_long = len(words) > limits.REQUIREMENT_CHARACTERS
    return words if too_long else field_text(words, EXPORTED).text


def _number(value: float, format: str) -> str:
    if unit := _UNIT_IN_FORMAT.search(format):
        return f"{value:.15g} {unit[1]}"
    if (
        re.fullmatch(r"0\.0{1,9}", format)
        and float(shown := f"{value:.{len(format) - 2}f}") == value
    ):
        return shown  # the ID 1.10 is not 1.1
    return f"{value * 100:.15g} %" if "%" in format else f"{value:.15g}"


def _rich_text(runs: Iterable[Any], cell_font: Any) -> Iterator[str]:
    shifted: Shift = ""
    for run in runs:
        font, words = getattr(run, "font", cell_font), str(run)
        if not (font and font.strike):
            shift = _SHIFTS.get(font and font.vertAlign, "")
            words = as_meant(words, shift, underlined=bool(font and font.u))
            sign = shift_sign(shift, words) if shift != shifted else ""
            yield sign + as_shown(words, symbol_font=getattr(font, "rFont", "") == "Symbol")
            shifted = shift
