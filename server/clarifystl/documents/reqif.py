"""ReqIF and zipped ReqIF, as DOORS, Polarion and others export them."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from clarifystl.documents import limits, wording
from clarifystl.documents.encoding import decode
from clarifystl.documents.fields import field_text
from clarifystl.documents.imported import Listed, listing, open_archive
from clarifystl.documents.markup import PLAIN
from clarifystl.documents.model import Document, DocumentError, ImportedFormat
from clarifystl.documents.tables import header_role, joined_notes

_STANDARD_ROLES = {
    "reqif.text": "statement",
    "reqif.foreignid": "id",
    "ie puid": "id",
    "reqif.chaptername": "title",
    "reqif.name": "title",
    "reqif.description": "description",
}
_NOT_A_REQUIREMENT = re.compile(
    r"heading|chapter|section|folder|information|^(?:info|text|note|comment)$|test|non.?req", re.I
)
_BLOCKS = frozenset(["p", "div", "li", "tr", "ul", "ol", "table", "blockquote", "pre", "dt", "dd"])
_UNREAD = frozenset(["del", "s", "strike", "object", "script", "style"])
_OPENS_WITH = {"li": "- ", "sup": "^", "sub": "_", "td": " ", "th": " ", "br": "\n"}


class ReqIf(ImportedFormat):
    name = "reqif"
    read_only_reason = "a ReqIF file is only read; change the text in the tool that exported it"

    def read(self, data: bytes) -> Document:
        return listing(self, _requirements(data))


class ReqIfArchive(ReqIf):
    name = "reqifz"

    def read(self, data: bytes) -> Document:
        archive = open_archive(data, "a .reqifz archive")
        names = [name for name in archive.namelist() if _is_reqif_member(name)]
        if not names:
            raise DocumentError("the archive holds no .reqif file")
        items = []
        for name in dict.fromkeys(names):
            try:
                with archive.open(name) as member:
                    found = _requirements(member.read(archive.getinfo(name).file_size))
                prefix = f"{name}: " if len(names) > 1 else ""
                items += [item._replace(place=prefix + item.place) for item in found]
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
                raise DocumentError(f"{name} in the archive is damaged or encrypted") from None
            except DocumentError as error:
                raise DocumentError(f"{name}: {error}") from None
        return listing(self, items)


def _is_reqif_member(name: str) -> bool:
    return name.lower().endswith(".reqif") and not name.startswith("__MACOSX/")


class _Builder(TreeBuilder):
    """Drops namespaces, on which tools disagree, and limits nesting."""

    depth = 0

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        self.depth += 1
        limits.check_nesting(self.depth, "the XML")
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def _tree(data: bytes) -> Element:
    parser = DefusedXMLParser(target=_Builder())
    try:
        # Editors change the encoding and leave the declaration, so the bytes decide.
        parser.feed(decode(data)[0].lstrip())
        root: Element = parser.close()
    except DefusedXmlException:
        raise DocumentError("it declares XML entities, which are not resolved") from None
    except ParseError as error:
        raise DocumentError(f"not well-formed XML: {error}") from None
    if root.tag != "REQ-IF":
        raise DocumentError(f"not ReqIF: its root element is {root.tag}, not REQ-IF")
    return root


def _requirements(data: bytes) -> Iterator[Listed]:
    root = _tree(data)
    names = {
        element.get("IDENTIFIER", ""): element.get("LONG-NAME", "")
        for element in root.iter()
        if element.tag.startswith(("ATTRIBUTE-DEFINITION", "SPEC-OBJECT-TYPE", "ENUM-VALUE"))
    }
    objects = {element.get("IDENTIFIER", ""): element for element in root.iter("SPEC-OBJECT")}
    ordered = [
        (reference.text or "").strip()
        for reference in root.iterfind(".//SPEC-HIERARCHY/OBJECT/SPEC-OBJECT-REF")
    ]
    section = ""
    for identifier in dict.fromkeys([*ordered, *objects]):
        if (element := objects.get(identifier)) is None:
            continue
        values, kinds = _attributes(element, names)
        title = values.get("title", "")
        text = values.get("statement") or values.get("description") or values.get("other", "")
        kinds.append(names.get(element.findtext("TYPE/SPEC-OBJECT-TYPE-REF", "").strip(), ""))
        if any(map(_NOT_A_REQUIREMENT.search, kinds)) or not text:
            is_heading = not text or any("head" in kind.lower() for kind in kinds)
            section = (title or text or section) if is_heading else section
            continue
        name = values.get("id") or element.get("LONG-NAME", "")
        name = name if "id" in values or wording.is_id(name) else identifier
        stored = joined_notes(values.get("stl", ""), values.get("interpretation", ""))
        yield Listed(text, name, name, title, section, stored)


def _attributes(element: Element, names: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """An object's values by their role, and those that say what kind of object it is."""
    values: dict[str, str] = {}
    kinds = []
    for value in element.iterfind("VALUES/*"):
        name = names.get(value.findtext("DEFINITION/*", "").strip(), "")
        words = _words(value, names)
        role = _STANDARD_ROLES.get(name.lower()) or header_role(name)
        if name.lower().endswith(("type", "kind", "category")):
            kinds.append(words)
        elif words and name.lower() in _STANDARD_ROLES:
            values[role or ""] = words
        elif words and role is not None:
            values.setdefault(role, words)
        elif wording.force(words[: limits.REQUIREMENT_CHARACTERS]) >= wording.MUST:
            values.setdefault("other", words)
    return values, kinds


def _words(value: Element, names: dict[str, str]) -> str:
    if (rich := value.find("THE-VALUE")) is not None:
        words = "".join(_rich_text(rich))
    elif (choice := value.findtext("VALUES/ENUM-VALUE-REF")) is not None:
        words = names.get(choice.strip(), "")
    else:
        words = value.get("THE-VALUE", "")
    words = re.sub(r"\n- \s+", "\n- ", words)  # a paragraph inside a list item
    return field_text(words, PLAIN).text if len(words) <= limits.REQUIREMENT_CHARACTERS else words


def _rich_text(element: Element) -> Iterator[str]:
    tag = element.tag.lower()
    if tag in _UNREAD or "line-through" in element.get("style", ""):
        return
    edge = "\n\n" if tag in _BLOCKS else ""
    yield edge + _OPENS_WITH.get(tag, "")
    yield re.sub(r"\s+", " ", element.text or "")
    for child in element:
        yield from _rich_text(child)
        yield re.sub(r"\s+", " ", child.tail or "")
    yield edge
