"""PDF files that hold text. A requirement's place is the page on which it starts."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clarifystl.documents.common import wording
from clarifystl.documents.common.flow import Grid, GridRow, Paragraph, Part
from clarifystl.documents.common.flow_reading import read_flow
from clarifystl.documents.formats.pdf.lines import columns_of
from clarifystl.documents.formats.pdf.margins import (
    remove_line_numbers,
    remove_margins,
    remove_watermarks,
)
from clarifystl.documents.formats.pdf.pages import Page, Word, read_pages
from clarifystl.documents.formats.pdf.paragraphs import Composer, Typesetting
from clarifystl.documents.formats.pdf.tables import Area, take_tables
from clarifystl.documents.model import Document, DocumentError, ImportedFormat, Skipped

_OCR = "run it through text recognition (OCR), for instance with ocrmypdf, or ask for its source"
_MOST_OF_A_PAGE = 0.5
_FEW_WORDS = 10


class Pdf(ImportedFormat):
    name = "pdf"
    kind = "a PDF"

    def read(self, data: bytes, path: Path | None = None) -> Document:
        pages = read_pages(data)
        margins = [
            Paragraph(text, f"page {page.number}", skipped="in a watermark")
            for page in pages
            if (text := remove_watermarks(page))
        ]
        margins += [
            Paragraph(text, f"page {page.number}", skipped="in a page header or footer")
            for page, text in remove_margins(pages)
        ]
        for page in pages:
            remove_line_numbers(page)
        unread = [page for page in pages if _is_scanned(page) or _is_garbled(page)]
        if not any(page.words for page in pages if page not in unread):
            raise DocumentError(f"it has no text that can be read, as with a scan; {_OCR}")
        turned = [
            Paragraph(page.turned, f"page {page.number}", skipped="set at an angle")
            for page in pages
            if page.turned
        ]
        parts = _Layout(pages).parts()
        document = read_flow(self, [*parts, *margins, *turned], path.name if path else "")
        message = f"This page has no text that can be read; {_OCR}."
        pictures = [Skipped.whole(f"page {page.number}", message) for page in unread]
        document.skipped = [*document.skipped, *pictures]
        return document


def _is_scanned(page: Page) -> bool:
    return page.pictured > _MOST_OF_A_PAGE and len(page.words) < _FEW_WORDS


def _is_garbled(page: Page) -> bool:
    """Its fonts do not say which letters they draw."""
    garbled = sum(not word.text.isprintable() or "\ufffd" in word.text for word in page.words)
    return garbled > max(len(page.words) / 2, _FEW_WORDS)


class _Layout:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        self._type = Typesetting(pages)
        self._body = Composer(self._type)
        self._last: Area | None = None  # the table that ended the page before
        self._last_row: list[Composer] = []

    def parts(self) -> list[Part]:
        for page in self._pages:
            goes_on = self._last.edges if self._last and not self._last.ruled else ()
            areas = take_tables(page, goes_on)
            words = page.words
            for area in areas:
                self._add_text([word for word in words if word.baseline < area.top], page)
                words = [word for word in words if word.baseline >= area.top]
                self._add_table(area, page, first=area is areas[0])
            self._add_text(words, page)
        return self._body.parts

    def _add_text(self, words: list[Word], page: Page) -> None:
        for column in columns_of(words):
            self._body.add_column(column, page)
            self._last = None

    def _add_table(self, area: Area, page: Page, *, first: bool) -> None:
        """One that goes on from the page before is the same table, and may be the same row."""
        grid = self._body.parts[-1] if self._last and first else None
        rows = area.rows
        if isinstance(grid, Grid) and self._last and len(self._last.edges) == len(area.edges):
            header = [_squeezed(cell) for cell in grid.rows[0].cells]
            if header == ["".join(word.text for word in cell) for cell in rows[0]]:
                rows = rows[1:]
            if rows and _carries_on(rows[0], grid.rows[-1]):
                for composer, words in zip(self._last_row, rows[0], strict=True):
                    composer.add_column(words, page, in_cell=True)
                rows = rows[1:]
        else:
            grid = Grid()
            self._body.add_part(grid)
        composers: dict[int, Composer] = {}
        for row in rows:
            for words in row:
                if id(words) not in composers:
                    composers[id(words)] = Composer(self._type)
                    composers[id(words)].add_column(words, page, in_cell=True)
            self._last_row = [composers[id(words)] for words in row]
            grid.rows.append(
                GridRow([cell.parts for cell in self._last_row], f"page {page.number}")
            )
        self._last = area


def _squeezed(cell: list[Part]) -> str:
    return "".join("".join(part.text.split()) for part in cell if isinstance(part, Paragraph))


def _carries_on(row: list[list[Word]], above: GridRow) -> bool:
    """The rest of a row has no ID of its own, or starts in mid-sentence."""
    if any(cell and wording.is_id(cell[0].text.rstrip(":")) for cell in row[:2]):
        return False
    longest = max(range(len(row)), key=lambda column: len(_squeezed(above.cells[column])))
    unfinished = bool(row[longest]) and row[longest][0].text[0].islower()
    return unfinished or (not row[0] and bool(above.cells[0]))
