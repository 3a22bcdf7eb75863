"""What the read-only formats share: guarded archives, and a listing in place of a source."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from clarifystl.documents.common import definitions, limits, notes, skipped
from clarifystl.documents.common.markup import PLAIN
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.tables import Table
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
)

DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)

_OLE_MARK = bytes.fromhex("d0cf11e0")
_XML_SUFFIXES = (".xml", ".rels", ".reqif")


class Listed(NamedTuple):
    text: str
    id: str | None
    place: str
    title: str
    section: str
    notes: str
    lead_in: str = ""
    anchor: object = None


class Unlisted(NamedTuple):
    """Text that is no requirement, and why."""

    text: str
    place: str
    reason: str


class ReadOnlyTable(Table):
    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        return tuple(notes.mapped(n, cell.text) for n in notes.parse_cell(cell.text.text, PLAIN))

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        raise self._refusal(row)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        raise self._refusal(self.rows[min(notes_by_row)])

    def _refusal(self, row: Row) -> DocumentError:
        return DocumentError(f"line {row.line}: a table of this kind is only read")


def listing(
    format: Format,
    items: Iterable[Listed],
    entries: Iterable[definitions.Entry] = (),
    *,
    decimal_commas: bool = False,
    unlisted: Iterable[Unlisted] = (),
) -> Document:
    """A document whose source has a line for each requirement: its text, and then its notes."""
    lines, requirements = [], []
    offset = 0
    for number, item in enumerate(items, 1):
        limits.check_requirement_length(len(item.text), item.place)
        stored = notes.parse_cell(item.notes, PLAIN, len(item.text) + 1)
        text = Text.verbatim(item.text)
        context = (item.id, item.title, item.section, item.lead_in, item.place)
        requirements.append(Requirement(text, offset, number, *context, stored, item.anchor))
        lines.append(_line(f"{item.text} {item.notes}" if stored else item.text))
        offset += len(lines[-1])
        decimal_commas = decimal_commas or definitions.has_decimal_comma(item.text)
    left: list[Skipped] = []
    for words, place, reason in unlisted:
        if skipped.SHALL.search(words):
            lines.append(_line(words))
            left += skipped.in_text(Text.verbatim(words), offset, len(lines), place, reason)
            offset += len(lines[-1])
    left = skipped.without_repeats(left, requirements)
    constants, terms = definitions.vocabulary(entries, decimal_commas=decimal_commas)
    return Document("".join(lines), format, requirements, constants, terms, decimal_commas, left)


def _line(words: str) -> str:
    return words.replace("\n", " ").replace("\r", " ") + "\n"


def open_archive(data: bytes, kind: str) -> zipfile.ZipFile:
    """The sizes that an archive states can be trusted: `zipfile` reads no further."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise DocumentError(f"not {kind}: it is damaged, encrypted or of another kind") from None
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS:
        raise DocumentError(f"it holds more than the limit of {limits.ARCHIVE_MEMBERS:,} files")
    if sum(member.file_size for member in members) > limits.ARCHIVE_BYTES:
        limit = limits.ARCHIVE_BYTES // limits.MEGABYTE
        raise DocumentError(f"it expands past the limit of {limit} MB")
    if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
        # The other methods inflate a whole block at once, whatever size is stated.
        raise DocumentError("it uses a compression other than deflate; save it again")
    parts = [member for member in members if member.filename.lower().endswith(_XML_SUFFIXES)]
    if sum(member.file_size for member in parts) > len("<a/>") * limits.XML_ELEMENTS:
        chunks = (chunk for member in parts for chunk in chunks_of(archive, member))
        if sum(chunk.count(b"<") - chunk.count(b"</") for chunk in chunks) > limits.XML_ELEMENTS:
            raise DocumentError(f"it has more than the limit of {limits.XML_ELEMENTS:,} elements")
    return archive


def open_office_archive(data: bytes, kind: str) -> zipfile.ZipFile:
    if data.startswith(_OLE_MARK):
        raise DocumentError(
            f"not {kind}: it is encrypted, or in the format of Office 97–2003; "
            "save it again in today's format, without a password"
        )
    return open_archive(data, kind)


def chunks_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    try:
        with archive.open(member) as file:
            yield from iter(lambda: file.read(limits.MEGABYTE // 8), b"")
    except DAMAGED_ARCHIVE:
        raise DocumentError(f"{member.filename} in the archive is damaged or encrypted") from None


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    return b"".join(chunks_of(archive, archive.getinfo(name)))
