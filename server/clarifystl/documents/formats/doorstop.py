"""Doorstop's items: one requirement in each file, in YAML or in Markdown with front matter."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import yaml

from clarifystl.documents.common import conditions, definitions, limits, notes, rewriting, skipped
from clarifystl.documents.common.blocks import Block, directive_passage, line_end_of
from clarifystl.documents.common.fields import field_text
from clarifystl.documents.common.markup import MARKDOWN, PLAIN
from clarifystl.documents.common.outline import Outline
from clarifystl.documents.common.text import Text
from clarifystl.documents.formats.markdown import Markdown
from clarifystl.documents.model import (
    Document,
    DocumentError,
    Edit,
    Format,
    Notes,
    Requirement,
    StoredFormula,
)

_FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE
)
_NOTES_KEY = "stl"  # an extended attribute, which leaves the item's review stamp alone
_ESCAPE = re.compile(r"\\(?:\r?\n\s*|x\w\w|u\w{4}|U\w{8}|.)")


class _Attribute(NamedTuple):
    value: str
    key_start: int
    start: int
    end: int
    style: str


def _attributes(source: str) -> dict[str, _Attribute]:
    """The item's own scalars. By events, so that no alias is expanded."""
    found, depth = {}, 0
    key: yaml.Event | None = None
    try:
        for event in yaml.parse(source, yaml.SafeLoader):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                if isinstance(key, yaml.ScalarEvent) and isinstance(event, yaml.ScalarEvent):
                    marks = (key.start_mark, event.start_mark, event.end_mark)
                    key_start, start, end = (mark.index if mark else 0 for mark in marks)
                    end = start + len(source[start:end].rstrip())
                    style = event.style or ""
                    found[key.value] = _Attribute(event.value, key_start, start, end, style)
                key = None if key else event
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            limits.check_nesting(depth, "the YAML")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise DocumentError(f"line {mark.line + 1 if mark else 1}: not YAML: {reason}") from None
    return found


def _is_off(attributes: dict[str, _Attribute], name: str) -> bool:
    return name in attributes and attributes[name].value.lower() in ("false", "no", "off", "0")


def _raw(source: str, attribute: _Attribute) -> Text:
    """A scalar's characters, without its quoting."""
    _, _, start, end, style = attribute
    if style in ("|", ">"):
        header = re.compile(r"[^\r\n]*\s*").match(source, start, end)
        start = header.end() if header else start
        return Text.verbatim(source[start:end], start)
    text = Text.verbatim(source[start + len(style) : end - len(style)], start + len(style))
    if style == '"':
        escapes = _ESCAPE.finditer(text.text)
        return text.replaced((*found.span(), yaml.safe_load(f'"{found[0]}"')) for found in escapes)
    return text.sub(re.compile("''"), "'") if style else text


class DoorstopYaml(Format):
    name = "doorstop"

    def parse(self, source: str, path: Path | None) -> Document:
        attributes = _attributes(source)
        if _is_off(attributes, "active") or "text" not in attributes:
            return Document(source, self)
        raw = _raw(source, attributes["text"])
        line = source.count("\n", 0, raw.start) + 1
        limits.check_requirement_length(len(raw.text), f"line {line}")
        text = raw.read_as(field_text(raw.text, MARKDOWN))
        if _is_off(attributes, "normative"):
            reason = "its item is not normative"
            return Document(source, self, skipped=list(skipped.in_text(text, 0, line, "", reason)))
        own = (
            _raw(source, attributes[_NOTES_KEY]) if _NOTES_KEY in attributes else Text.verbatim("")
        )
        stored = tuple(notes.mapped(note, own) for note in notes.parse_cell(own.text, PLAIN))
        title = attributes["header"].value.strip() if "header" in attributes else ""
        name = path.stem if path else None
        lead_in = conditions.of_fields((key, own.value.strip()) for key, own in attributes.items())
        found = [
            Requirement(text, 0, line, name, title, "", lead_in, stored=stored, anchor=attributes)
        ]
        left = skipped.in_source(
            source, [replace(found[0], stored=())], [(own.start, own.end)], PLAIN
        )
        commas = definitions.has_decimal_comma(text.text)
        return Document(source, self, found, decimal_commas=commas, skipped=left)

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        source = document.source
        attribute = _attributes(source)["text"]
        if attribute.style not in ("|", ">") or not requirement.text:
            return [Edit(attribute.start, attribute.end, json.dumps(text, ensure_ascii=False))]
        start = requirement.span.start
        indent = re.match(" *", source[source.rfind("\n", 0, start) + 1 : start])
        line_end = line_end_of(source) + (indent[0] if indent else "")
        edits = rewriting.rewrite(source, requirement, text, MARKDOWN, attribute.end)
        return [edit._replace(text=edit.text.replace("\n", line_end)) for edit in edits]

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        source, line_end = document.source, line_end_of(document.source)
        attributes = _attributes(source)
        lines = notes.render_all(changes[0][1], PLAIN, headed=StoredFormula)
        written = f"{line_end}  ".join([f"{_NOTES_KEY}: |", *lines]) + line_end if lines else ""
        # Doorstop sorts the attributes, so this one belongs right above the text.
        start = end = attributes["text"].key_start
        if old := attributes.get(_NOTES_KEY):
            start, end = old.key_start, source.find("\n", old.end) + 1 or len(source)
        return [Edit(start, end, written)]


class DoorstopMarkdown(Markdown):
    name = "doorstop-markdown"

    def outlined(self, source: str, blocks: list[Block], path: Path | None) -> Document:
        front = _FRONT_MATTER.match(source)
        attributes = _attributes(front[1]) if front else {}
        if _is_off(attributes, "active"):
            blocks[:] = [Block("unseen", 1, end=len(source))]
            return Document(source, self)
        if _is_off(attributes, "normative"):
            return Document(source, self)
        body = [block for block in blocks if block.kind != "unseen"]
        title = body.pop(0).passage.text.text if body and body[0].kind == "heading" else ""
        head = Block("directive", 1, indent=-1, end=len(source.rstrip()))
        head.passage = directive_passage(path.stem if path else None, title, PLAIN)
        return Outline(source, [head, *body]).document(self, "")
