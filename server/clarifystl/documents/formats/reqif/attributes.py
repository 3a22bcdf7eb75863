"""Adds attributes to a copy of a ReqIF file.

Every identifier stays, and ours are the same in each export, so a tool takes it as an update.
"""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import TYPE_CHECKING
from zipfile import ZipFile

from lxml import etree

from clarifystl.documents.common.editing_xml import copy_archive, parse_xml, serialised
from clarifystl.documents.common.imported import read_member
from clarifystl.documents.common.remarks import ANSWERS, Remark
from clarifystl.documents.formats.reqif.format import SpecObject
from clarifystl.documents.model import Document, DocumentError

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_DATATYPE = "_clarifystl-text"


def with_attributes(data: bytes, document: Document, remarks: Sequence[Remark]) -> bytes:
    members: dict[str, dict[str, Remark]] = {}
    for requirement, remark in zip(document.requirements, remarks, strict=True):
        assert isinstance(requirement.anchor, SpecObject)
        members.setdefault(requirement.anchor.member, {})[requirement.anchor.identifier] = remark
    if document.format.name == "reqif":
        return _annotated(data, members.get("", {}))
    archive = ZipFile(io.BytesIO(data))
    changed = {name: _annotated(read_member(archive, name), own) for name, own in members.items()}
    return copy_archive(archive, changed)


def _annotated(data: bytes, remarks: Mapping[str, Remark]) -> bytes:
    root = parse_xml(data)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    types = {found.get("IDENTIFIER"): found for found in root.iter("{*}SPEC-OBJECT-TYPE")}
    for element in root.iter("{*}SPEC-OBJECT"):
        identifier = element.get("IDENTIFIER", "")
        if identifier not in remarks:
            continue
        kind = types.get((element.findtext("{*}TYPE/{*}SPEC-OBJECT-TYPE-REF") or "").strip())
        if kind is None:
            raise DocumentError(f"the object {identifier} has no type to add attributes to")
        values = _child(element, "VALUES")
        old = {(value.findtext("{*}DEFINITION/*") or "").strip(): value for value in values}
        for name, words in remarks[identifier].fields.items():
            key = _defined(kind, name, now)
            if key in old and old[key].get("THE-VALUE") == words:
                continue
            if key in old:
                values.remove(old[key])
            value = _add(values, "ATTRIBUTE-VALUE-STRING", {"THE-VALUE": words})
            _add(_add(value, "DEFINITION"), "ATTRIBUTE-DEFINITION-STRING-REF").text = key
            element.set("LAST-CHANGE", now)  # or else a tool takes it for the one that it has
    return serialised(root)


def _defined(kind: Element, name: str, now: str) -> str:
    """The identifier of this type's attribute, which is added if need be."""
    attributes = _child(kind, "SPEC-ATTRIBUTES")
    for found in attributes.iterfind("{*}ATTRIBUTE-DEFINITION-STRING"):
        if found.get("LONG-NAME") == name:
            return found.get("IDENTIFIER", "")
    key = "_clarifystl-" + sha256(f"{kind.get('IDENTIFIER')} {name}".encode()).hexdigest()[:16]
    editable = "true" if name == ANSWERS else "false"
    stated = {"IDENTIFIER": key, "LAST-CHANGE": now, "LONG-NAME": name, "IS-EDITABLE": editable}
    definition = _add(attributes, "ATTRIBUTE-DEFINITION-STRING", stated)
    _add(_add(definition, "TYPE"), "DATATYPE-DEFINITION-STRING-REF").text = _DATATYPE
    kind.set("LAST-CHANGE", now)
    _define_text(next(kind.iterancestors("{*}REQ-IF-CONTENT"), kind.getroottree().getroot()), now)
    return key


def _define_text(content: Element, now: str) -> None:
    if (datatypes := content.find("{*}DATATYPES")) is None:
        content.insert(0, datatypes := _add(content, "DATATYPES"))
    if all(found.get("IDENTIFIER") != _DATATYPE for found in datatypes):
        stated = {"IDENTIFIER": _DATATYPE, "LAST-CHANGE": now, "LONG-NAME": "ClarifySTL text"}
        _add(datatypes, "DATATYPE-DEFINITION-STRING", stated | {"MAX-LENGTH": "32000"})


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(f"{{*}}{tag}")
    return _add(parent, tag) if found is None else found


def _add(parent: Element, tag: str, attributes: Mapping[str, str] | None = None) -> Element:
    name = etree.QName(etree.QName(parent).namespace, tag)
    return etree.SubElement(parent, name, dict(attributes or {}))
