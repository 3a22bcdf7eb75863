"""Excel workbooks, read with openpyxl. Every visible sheet is a table."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from clarifystl.documents import limits
from clarifystl.documents.definitions import Entry
from clarifystl.documents.fields import field_text
from clarifystl.documents.imported import Listed, listing, open_archive
from clarifystl.documents.markup import EXPORTED
from clarifystl.documents.model import (
    Document,
    DocumentError,
    Edit,
    ImportedFormat,
    Note,
    Notes,
    Requirement,
)
from clarifystl.documents.tables import Cell, Row, Slot, Table
from clarifystl.documents.text import Text

_ROWS_IN_A_SHEET = 1 << 20


class Xlsx(ImportedFormat):
    name = "xlsx"
    read_only_reason = "an .xlsx file is only read; save it as CSV to have formulas written into it"

    def read(self, data: bytes) -> Document:
        open_archive(data, "an .xlsx workbook")
        sheets = {name: _Sheet("", rows) for name, rows in _read_sheets(data).items()}
        items = [item for name, sheet in sheets.items() for item in sheet.items(name)]
        entries: list[Entry] = [entry for sheet in sheets.values() for entry in sheet.definitions()]
        commas = any(sheet.has_decimal_comma() for sheet in sheets.values())
        return listing(self, items, entries, decimal_commas=commas)


def _read_sheets(data: bytes) -> dict[str, list[Row]]:
    import openpyxl
    from defusedxml import DefusedXmlException

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            sheets = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # often stated wrongly
                    sheets[sheet.title] = list(_rows(sheet.iter_rows()))
            return sheets
    except DocumentError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part provokes
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise DocumentError("it declares XML entities, which are not resolved") from error
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise DocumentError(f"not a readable .xlsx workbook ({reason})") from error


def _rows(sheet: Iterable[Iterable[object]]) -> Iterator[Row]:
    count = 0
    for number, row in enumerate(islice(sheet, _ROWS_IN_A_SHEET), 1):
        values = [_shown(cell) for cell in row]
        while values and not values[-1]:
            values.pop()
        if values:
            count += 1
            limits.check_table_size(count, len(values))
            yield Row([Cell(Text.verbatim(value), 0, 0) for value in values], 0, 0, number)


def _shown(cell: object) -> str:
    value = getattr(cell, "value", None)
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        is_percent = "%" in getattr(cell, "number_format", "")
        return f"{value * 100:.15g} %" if is_percent else f"{value:.15g}"
    words = str(value).replace("_x000D_", "")
    too_long = len(words) > limits.REQUIREMENT_CHARACTERS
    return words if too_long else field_text(words, EXPORTED).text


class _Sheet(Table):
    def items(self, name: str) -> Iterator[Listed]:
        from openpyxl.utils import get_column_letter

        column = get_column_letter((self.columns.text or 0) + 1)
        for found in self.listed_requirements():
            assert isinstance(found.anchor, Slot)
            row = self.rows[found.anchor.row]
            place, section = f"{name}!{column}{row.line}", found.section or name
            yield Listed(
                found.text,
                found.id,
                place,
                found.title,
                section,
                self.notes_as_text(row),
                found.lead_in,
            )

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        return ()  # the listing reads them

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        raise DocumentError(Xlsx.read_only_reason)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        raise DocumentError(Xlsx.read_only_reason)
