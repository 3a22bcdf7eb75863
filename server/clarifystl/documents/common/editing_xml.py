"""Changes a part of an XML file or an archive, and leaves the rest as it is."""

from __future__ import annotations

import io
from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING
from zipfile import ZipFile

from lxml import etree

from clarifystl.documents.common.encoding import decode
from clarifystl.documents.common.imported import read_member
from clarifystl.documents.model import DocumentError

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, strip_cdata=False)
    try:
        return etree.fromstring(decode(data)[0].lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(f"not well-formed XML: {error}") from None


def serialised(root: Element) -> bytes:
    declaration = b'<?xml version="1.0" encoding="UTF-8"?>\n'
    return declaration + etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=False)


def copy_archive(archive: ZipFile, changed: Mapping[str, bytes]) -> bytes:
    output = io.BytesIO()
    with ZipFile(output, "w") as written:
        written.comment = archive.comment
        for member in archive.infolist():
            data = changed.get(member.filename) or read_member(archive, member.filename)
            written.writestr(copy(member), data)
    return output.getvalue()
