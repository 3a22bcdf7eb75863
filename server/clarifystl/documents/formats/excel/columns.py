"""Adds columns to a copy of a workbook.

Its XML is edited in place, because openpyxl drops charts, shapes and more when it saves.
"""

from __future__ import annotations

import io
import posixpath
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING
from zipfile import ZipFile

from lxml import etree
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from clarifystl.documents.common.editing_xml import copy_archive, parse_xml, serialised
from clarifystl.documents.common.imported import read_member
from clarifystl.documents.common.remarks import FIELDS, Remark, for_xml
from clarifystl.documents.formats.excel.format import Sheet, SheetRows
from clarifystl.documents.model import Document, DocumentError, Requirement

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_STYLES = "xl/styles.xml"
_WIDTHS = (22, 45, 45, 55, 30)  # characters
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # points


def with_columns(data: bytes, document: Document, remarks: Sequence[Remark]) -> bytes:
    try:
        return _with_columns(data, document, remarks)
    except (ValueError, TypeError, LookupError) as error:  # in a part that reading passes over
        raise DocumentError(f"it is damaged ({error}); save it again in Excel") from error


def _with_columns(data: bytes, document: Document, remarks: Sequence[Remark]) -> bytes:
    values: dict[Sheet, dict[int, Mapping[str, str]]] = {}
    for requirement, remark in zip(document.requirements, remarks, strict=True):
        assert isinstance(requirement.anchor, SheetRows)
        sheet, rows = requirement.anchor
        values.setdefault(sheet, {}).update((row.line, remark.fields) for row in rows)
    archive = ZipFile(io.BytesIO(data))
    changed: dict[str, bytes] = {}
    wrapping = _add_wrapping_style(archive, changed)
    for sheet, rows_values in values.items():
        if sheet.columns.header is None:
            raise DocumentError(f"the sheet {sheet.name} has no header row to add columns to")
        root = parse_xml(read_member(archive, sheet.part))
        added = _fill(root, sheet, rows_values, wrapping)
        if added:
            header = sheet.rows[sheet.columns.header].line
            _widen(root, added)
            _extend_ranges(root, header, added)
            for name in _table_parts(archive, sheet.part):
                table = parse_xml(read_member(archive, name))
                if _extend_table(table, header, added):
                    changed[name] = serialised(table)
        changed[sheet.part] = serialised(root)
    return copy_archive(archive, changed)


def new_workbook(requirements: Sequence[Requirement], remarks: Sequence[Remark]) -> bytes:
    """For a source that is no workbook."""
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Requirements", "A2"
    sheet.append(["ID", "Place", "Condition", "Requirement", *FIELDS])
    for r, remark in zip(requirements, remarks, strict=True):
        sheet.append(
            [*map(for_xml, (r.id or "", r.place, r.lead_in, r.text)), *remark.fields.values()]
        )
    alignment = Alignment(wrap_text=True, vertical="top")
    for row in sheet.iter_rows():
        for cell in row:
            cell.alignment, cell.data_type = alignment, "s"  # text, even if it starts with "="
    for column, width in enumerate((14, 14, 20, 60, *_WIDTHS), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column).font = Font(bold=True)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _add_wrapping_style(archive: ZipFile, changed: dict[str, bytes]) -> str:
    root = parse_xml(read_member(archive, _STYLES)) if _STYLES in archive.namelist() else None
    formats = None if root is None else root.find(f"{_S}cellXfs")
    if root is None or formats is None:
        return "0"
    plain = dict.fromkeys(("numFmtId", "fontId", "fillId", "borderId"), "0")
    style = etree.SubElement(formats, f"{_S}xf", plain | {"applyAlignment": "1"})
    etree.SubElement(style, f"{_S}alignment", {"vertical": "top", "wrapText": "1"})
    formats.set("count", str(len(formats)))
    changed[_STYLES] = serialised(root)
    return str(len(formats) - 1)


def _grid(root: Element) -> dict[int, tuple[Element, dict[int, Element]]]:
    """Each row and its cells, by their numbers, which a file may leave out."""
    rows, number = {}, 0
    for row in root.iterfind(f"{_S}sheetData/{_S}row"):
        number = int(float(row.get("r") or number + 1))
        cells, column = {}, 0
        for cell in row.iterfind(f"{_S}c"):
            column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
            cells[column] = cell
        rows[number] = row, cells
    return rows


def _fill(
    root: Element, sheet: Sheet, values: Mapping[int, Mapping[str, str]], wrapping: str
) -> dict[str, int]:
    """Returns the columns that are new. Those of an earlier export are used again."""
    grid, header = _grid(root), sheet.rows[sheet.columns.header or 0]
    filled = [column for _, cells in grid.values() for column, cell in cells.items() if len(cell)]
    merged = [CellRange(found.get("ref", "A1")) for found in root.iter(f"{_S}mergeCell")]
    last = max([*filled, *(area.max_col for area in merged if area.max_row >= header.line)])
    columns = {name: column + 1 for name, column in sheet.columns.exported.items()}
    added = {name: last + n for n, name in enumerate((f for f in FIELDS if f not in columns), 1)}
    heading = grid[header.line][1].get((sheet.columns.text or 0) + 1)
    bold = wrapping if heading is None else heading.get("s", "0")
    for number, fields in {header.line: {name: name for name in added}, **values}.items():
        row, cells = grid[number]
        row.attrib.pop("spans", "")
        if row.get("ht") and row.get("customHeight") not in ("1", "true"):
            # Excel fits a row to its text only when that is typed.
            row.set("ht", f"{max(float(row.get('ht', '0')), _height(fields)):g}")
        for name, words in fields.items():
            column = added.get(name) or columns[name]
            style = bold if number == header.line else wrapping
            _put(row, cells, column, _cell(f"{get_column_letter(column)}{number}", words, style))
    return added


def _height(fields: Mapping[str, str]) -> float:
    widths = dict(zip(FIELDS, _WIDTHS, strict=True))
    lines = [sum(1 + len(s) // widths[name] for s in fields[name].split("\n")) for name in fields]
    return min(_LINE_HEIGHT * max(lines, default=1), _TALLEST_ROW)


def _cell(name: str, words: str, style: str) -> Element:
    cell = etree.Element(f"{_S}c", {"r": name, "s": style})
    if words:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{_S}is"), f"{_S}t").text = words
    return cell


def _put(row: Element, cells: dict[int, Element], column: int, cell: Element) -> None:
    if column in cells:
        row.replace(cells[column], cell)
    elif earlier := [other for other in cells if other < column]:
        cells[max(earlier)].addnext(cell)
    else:
        row.insert(0, cell)
    cells[column] = cell


def _widen(root: Element, added: Mapping[str, int]) -> None:
    first, last = min(added.values()), max(added.values())
    if (widths := root.find(f"{_S}cols")) is None:
        widths = etree.Element(f"{_S}cols")
        next(root.iterfind(f"{_S}sheetData")).addprevious(widths)
    kept = []
    for old in widths:
        low, high = int(old.get("min", "1")), int(old.get("max", "1"))
        for start, end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
            if start <= end:
                kept.append(part := deepcopy(old))
                part.attrib.update({"min": str(start), "max": str(end)})
    for name, column in added.items():
        size = {"width": str(_WIDTHS[FIELDS.index(name)]), "customWidth": "1"}
        kept.append(etree.Element(f"{_S}col", {"min": str(column), "max": str(column)} | size))
    widths[:] = sorted(kept, key=lambda part: int(part.get("min", "1")))


def _extend_ranges(root: Element, header: int, added: Mapping[str, int]) -> None:
    """Sorting by a filter must take the new cells along with their rows."""
    for element in (*root.iterfind(f"{_S}dimension"), *root.iterfind(f"{_S}autoFilter")):
        area = CellRange(element.get("ref", "A1"))
        if area.min_row <= header <= area.max_row:
            area.max_col = max(area.max_col, *added.values())
            element.set("ref", area.coord)


def _table_parts(archive: ZipFile, sheet: str) -> list[str]:
    folder, name = posixpath.split(sheet)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return []
    return [
        posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        for link in parse_xml(read_member(archive, links))
        if link.get("Type", "").endswith("/table")
    ]


def _extend_table(table: Element, header: int, added: Mapping[str, int]) -> bool:
    area, columns = CellRange(table.get("ref", "A1")), table.find(f"{_S}tableColumns")
    if columns is None or area.min_row != header or area.max_col + 1 != min(added.values()):
        return False
    area.max_col = max(added.values())
    table.set("ref", area.coord)
    _extend_ranges(table, header, added)
    last = max(int(column.get("id", "0")) for column in columns)
    for key, name in enumerate(added, last + 1):
        etree.SubElement(columns, f"{_S}tableColumn", {"id": str(key), "name": name})
    columns.set("count", str(len(columns)))
    return True
