"""What the read-only formats share: guarded archives, and a listing in place of a source."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable
from typing import NamedTuple

from clarifystl.documents import definitions, limits, notes
from clarifystl.documents.markup import PLAIN
from clarifystl.documents.model import Document, DocumentError, Format, Requirement
from clarifystl.documents.text import Text


class Listed(NamedTuple):
    text: str
    id: str | None
    place: str
    title: str
    section: str
    notes: str
    lead_in: str = ""


def listing(
    format: Format,
    items: Iterable[Listed],
    entries: Iterable[definitions.Entry] = (),
    *,
    decimal_commas: bool = False,
) -> Document:
    """A document whose source has a line for each requirement: its text, and then its notes."""
    lines, requirements = [], []
    offset = 0
    for number, item in enumerate(items, 1):
        limits.check_requirement_length(len(item.text), item.place)
        stored = notes.parse_cell(item.notes, PLAIN, len(item.text) + 1)
        text = Text.verbatim(item.text)
        context = (item.id, item.title, item.section, item.lead_in, item.place)
        requirements.append(Requirement(text, offset, number, *context, stored))
        line = f"{item.text} {item.notes}" if stored else item.text
        lines.append(line.replace("\n", " ").replace("\r", " ") + "\n")
        offset += len(lines[-1])
        decimal_commas = decimal_commas or definitions.has_decimal_comma(item.text)
    constants, terms = definitions.vocabulary(entries, decimal_commas=decimal_commas)
    return Document("".join(lines), format, requirements, constants, terms, decimal_commas)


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
    return archive
