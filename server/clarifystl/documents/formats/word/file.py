"""Opens a Word file with python-docx, and reads it."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clarifystl.documents.common.flow import Paragraph, paragraphs_of
from clarifystl.documents.common.flow_reading import read_flow
from clarifystl.documents.common.imported import open_office_archive, read_member
from clarifystl.documents.formats.word.styles import Element, Numbering, Styles, W
from clarifystl.documents.formats.word.text import WordText
from clarifystl.documents.model import Document, DocumentError, Format, Skipped

if TYPE_CHECKING:
    from docx.document import Document as Package

_MARGINS = {
    "footnotes": "a footnote",
    "endnotes": "an endnote",
    "header": "a page header",
    "footer": "a page footer",
}
_EMBEDDED = "Another document is embedded here. Open and save the file in Word, which merges it."


class WordFile(NamedTuple):
    package: Package
    text: WordText
    document: Document


def open_word(format: Format, data: bytes, path: Path | None) -> WordFile:
    package = _package(data)
    styles = Styles(related(package, "styles"))
    text = WordText(styles, Numbering(related(package, "numbering")))
    if (body := package.element.find(f"{W}body")) is None:
        raise DocumentError("it has no body; save it again in Word")
    parts = [*text.parts(body), *_in_margins(package, styles)]
    document = read_flow(format, parts, path.name if path else "")
    unread = [Skipped.whole(place, _EMBEDDED) for place in text.embedded]
    document.skipped = [*document.skipped, *unread]
    return WordFile(package, text, document)


def related(package: Package, kind: str) -> Element | None:
    return next(_all_related(package, kind), None)


def _all_related(package: Package, kind: str) -> Iterator[Element]:
    from docx.opc.part import XmlPart
    from docx.oxml.parser import parse_xml
    from lxml.etree import XMLSyntaxError

    for link in package.part.rels.values():
        if link.reltype.endswith(f"/{kind}") and not link.is_external:
            part = link.target_part
            try:
                yield part.element if isinstance(part, XmlPart) else parse_xml(part.blob)
            except XMLSyntaxError:
                raise DocumentError(f"its {kind} part is damaged; save it again in Word") from None


def _in_margins(package: Package, styles: Styles) -> Iterator[Paragraph]:
    for kind, name in _MARGINS.items():
        for root in _all_related(package, kind):
            for paragraph in paragraphs_of(WordText(styles, Numbering(None)).parts(root, kind)):
                paragraph.skipped = f"in {name}"
                yield paragraph


def _package(data: bytes) -> Package:
    import docx

    archive = open_office_archive(data, "a .docx document")
    if "_rels/.rels" in archive.namelist() and b"purl.oclc.org" in read_member(
        archive, "_rels/.rels"
    ):
        raise DocumentError("it is Strict Open XML; in Word, save it as “Word Document (*.docx)”")
    try:
        package = docx.Document(io.BytesIO(data))
    except Exception as error:  # python-docx lets through whatever a damaged part provokes
        reason = "of another kind" if "is not a Word file" in str(error) else "damaged"
        raise DocumentError(f"not a .docx document: it is {reason}; save it again") from error
    if package.element.getroottree().docinfo.doctype:
        raise DocumentError("it declares XML entities, which are not resolved")
    return package
