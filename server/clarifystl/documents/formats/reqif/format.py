"""ReqIF and zipped ReqIF, as DOORS, Polarion and others export them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from clarifystl.documents.common import conditions, limits, skipped, wording
from clarifystl.documents.common.columns import exported_name, header_role
from clarifystl.documents.common.encoding import decode
from clarifystl.documents.common.fields import field_text
from clarifystl.documents.common.flow import as_meant
from clarifystl.documents.common.imported import (
    Listed,
    Unlisted,
    listing,
    open_archive,
    read_member,
)
from clarifystl.documents.common.markup import PLAIN, is_unseen
from clarifystl.documents.common.remarks import replies_in
from clarifystl.documents.common.tables import joined_notes
from clarifystl.documents.model import Document, DocumentError, ImportedFormat

_STANDARD_ROLES = {
    "reqif.text": "statement",
    "reqif.foreignid": "id",
    "ie puid": "id",
    "reqif.chaptername": "title",
    "reqif.name": "title",
    "reqif.description": "description",
}
_NOT_A_REQUIREMENT = re.compile(
    r"heading|chapter|section|folder|information|^(?:info|text|note|comment)$|test", re.I
)
# Not "Verification Type" or "Test Category", which say how a requirement is checked.
_NAMES_THE_KIND = re.compile(
    r"(?:(?:reqif|ie|object|item|artifact|work ?item|requirements?|req|entry|element|content)"
    r"[ ._-]?)*(?:type|kind|category)",
    re.IGNORECASE,
)
_BLOCKS = frozenset(["p", "div", "li", "tr", "ul", "ol", "table", "blockquote", "pre", "dt", "dd"])
_UNREAD = frozenset(["del", "s", "strike", "object", "script", "style"])
_OPENS_WITH = {"li": "- ", "sup": "^", "sub": "_", "td": " ", "th": " ", "br": "\n"}


class ReqIf(ImportedFormat):
    name = "reqif"
    kind = "a ReqIF file"

    def read(self, data: bytes, path: Path | None = None) -> Document:
        found = list(self._objects(data))
        unlisted = (item for item in found if isinstance(item, Unlisted))
        document = listing(self, (i for i in found if isinstance(i, Listed)), unlisted=unlisted)
        document.replies = [
            reply
            for requirement in document.requirements
            if isinstance(requirement.anchor, SpecObject) and requirement.anchor.exported
            for reply in replies_in(requirement, requirement.anchor.exported)
        ]
        return document

    def _objects(self, data: bytes) -> Iterator[Listed | Unlisted]:
        return _requirements(data, "")


class ReqIfArchive(ReqIf):
    name = "reqifz"

    def _objects(self, data: bytes) -> Iterator[Listed | Unlisted]:
        archive = open_archive(data, "a .reqifz archive")
        names = [name for name in archive.namelist() if _is_reqif_member(name)]
        if not names:
            raise DocumentError("the archive holds no .reqif file")
        for name in dict.fromkeys(names):
            member = read_member(archive, name)
            try:
                for item in _requirements(member, name):
                    yield item._replace(place=f"{name}: {item.place}") if names[1:] else item
            except DocumentError as error:
                raise DocumentError(f"{name}: {error}") from None


class SpecObject(NamedTuple):
    """The anchor of a requirement."""

    member: str  # of the archive, if there is one
    identifier: str
    exported: dict[str, str]  # the attributes that an export added, by their names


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


def _requirements(data: bytes, member: str) -> Iterator[Listed | Unlisted]:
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
        values, kinds, named = _attributes(element, names)
        title = values.get("title", "")
        text = values.get("statement") or values.get("description") or values.get("other", "")
        kinds.append(names.get(element.findtext("TYPE/SPEC-OBJECT-TYPE-REF", "").strip(), ""))
        name = values.get("id") or element.get("LONG-NAME", "")
        name = name if "id" in values or wording.is_id(name) else identifier
        other = next(filter(_is_no_requirement, kinds), None)
        exported = {own: words for key, words in named if (own := exported_name(key))}
        used = (values.get("stl"), values.get("interpretation"), None if other else text)
        for key, words in named:
            if not exported_name(key) and words not in used:
                reason = f"its type is “{other}”" if other else f"it is in the attribute “{key}”"
                yield Unlisted(words, name, reason if other or key else skipped.OUTSIDE)
        if other or not text:
            is_heading = not text or any("head" in kind.lower() for kind in kinds)
            section = (title or text or section) if is_heading else section
            continue
        stored = joined_notes(values.get("stl", ""), values.get("interpretation", ""))
        anchor = SpecObject(member, identifier, exported)
        lead_in = conditions.of_fields(field for field in named if field[1] != text)
        yield Listed(text, name, name, title, section, stored, lead_in, anchor)


def _is_no_requirement(kind: str) -> bool:
    """A "Test Requirement" and an "Information Security Requirement" are requirements."""
    if re.search(r"non.?req|not? (?:a )?req", kind, re.IGNORECASE):
        return True
    return "requirement" not in kind.lower() and _NOT_A_REQUIREMENT.search(kind) is not None


def _attributes(
    element: Element, names: dict[str, str]
) -> tuple[dict[str, str], list[str], list[tuple[str, str]]]:
    """An object's values by their role, those that say what kind it is, and all by their names."""
    values: dict[str, str] = {}
    kinds, named = [], []
    for value in element.iterfind("VALUES/*"):
        name = names.get(value.findtext("DEFINITION/*", "").strip(), "")
        words = _words(value, names)
        role = "aside" if exported_name(name) else _STANDARD_ROLES.get(name.lower())
        role = role or header_role(name)
        named.append((name, value.get("THE-VALUE", words) if role == "aside" else words))
        if _NAMES_THE_KIND.fullmatch(name):
            kinds.append(words)
        elif words and name.lower() in _STANDARD_ROLES:
            values[role or ""] = words
        elif words and role is not None:
            values.setdefault(role, words)
        elif wording.force(words[: limits.REQUIREMENT_CHARACTERS]) >= wording.MUST:
            values.setdefault("other", words)
    return values, kinds, named


def _words(value: Element, names: dict[str, str]) -> str:
    if (rich := value.find("THE-VALUE")) is not None:
        words = "".join(_rich_text(rich))
    elif choices := value.findall("VALUES/ENUM-VALUE-REF"):
        words = " or ".join(names.get((choice.text or "").strip(), "") for choice in choices)
    else:
        words = value.get("THE-VALUE", "")
    words = re.sub(r"\n- \s+", "\n- ", words)  # a paragraph inside a list item
    return field_text(words, PLAIN).text if len(words) <= limits.REQUIREMENT_CHARACTERS else words


def _rich_text(element: Element) -> Iterator[str]:
    tag = element.tag.lower()
    if tag in _UNREAD or is_unseen(element.get("style", "")):
        return
    edge = "\n\n" if tag in _BLOCKS else ""
    aligned = re.search(r"vertical-align:\s*(sup|sub)", element.get("style", ""))
    kind, words = aligned[1] if aligned else tag, re.sub(r"\s+", " ", element.text or "")
    underlined = tag == "u" or "underline" in element.get("style", "")
    meant = as_meant(words, "raised" if kind == "sup" else "", underlined=underlined)
    yield edge + (_OPENS_WITH.get(kind, "") if meant == words else "")
    yield meant
    for child in element:
        yield from _rich_text(child)
        yield re.sub(r"\s+", " ", child.tail or "")
    yield edge
