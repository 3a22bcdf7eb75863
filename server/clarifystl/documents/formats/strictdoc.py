"""StrictDoc. Notes go in a field that the document's grammar allows: STL, COMMENT or STATEMENT."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from clarifystl.documents.common import (
    conditions,
    definitions,
    limits,
    notes,
    rewriting,
    skipped,
    wording,
)
from clarifystl.documents.common.blocks import REMEMBERED, line_end_of, without_lone_cr
from clarifystl.documents.common.fields import paragraph_spans
from clarifystl.documents.common.markup import PLAIN, MarkdownMarkup, Markup, RstMarkup
from clarifystl.documents.common.prose import note_lines
from clarifystl.documents.common.text import Text
from clarifystl.documents.files import read_text
from clarifystl.documents.formats import parse
from clarifystl.documents.model import (
    NO_NOTES,
    Document,
    DocumentError,
    Edit,
    Format,
    Interpretation,
    Note,
    Notes,
    Requirement,
    StoredFormula,
)
from clarifystl_models.analysis import Span

# A multi-line value that is never closed runs to the end, as it does for StrictDoc.
_MULTILINE = r">>>[ \t]*\r?\n(?P<lines>(?:(?!<<<)[^\n]*+\n)*+)(?:<<<|(?P<unclosed>))"
_FIELD = re.compile(rf"^(?P<name>[A-Z][\w-]*): ?(?:{_MULTILINE}|(?P<line>[^\r\n]*))", re.MULTILINE)
_NODE = re.compile(
    r"^\[\[?(?P<tag>/?[A-Z][A-Z_0-9]*)\]\]?[ \t]*\r?$"
    rf"(?:\n(?!\[)(?:[A-Z][\w-]*: {_MULTILINE}|)[^\n]*+)*+",
    re.MULTILINE,
)
_ELEMENT = re.compile(r"^- TAG: (\w+)|^  - TITLE: (\S+)\s+(?:HUMAN_TITLE: .*\s+)?TYPE: (\w+)", re.M)
_LINK = re.compile(r"\[LINK: ([^\],]{1,200})(?:, [^\]]{1,200})?\]|\[ANCHOR: [^\]]{1,200}\]")
_CONTENT_FIELDS = ("STATEMENT", "DESCRIPTION", "CONTENT")
_INTERPRETATION = "STL_INTERPRETATION"
_DEFAULT_FIELDS = ("MID", "UID", "LEVEL", "STATUS", "TAGS", "TITLE", "STATEMENT", "RATIONALE")
_DEFAULT_GRAMMAR = {"REQUIREMENT": dict.fromkeys((*_DEFAULT_FIELDS, "COMMENT"), "String")}
_NOT_REQUIREMENTS = re.compile(r"TEXT|SECTION|DOCUMENT.*|GRAMMAR|/.*|.*TEST.*")

Grammar = Mapping[str, Mapping[str, str]]  # of each tag: its fields in order, and their types


class _Links(Markup):
    def unwrapped(self, raw: str) -> Text:
        text = super().unwrapped(raw)
        return text.replaced((*link.span(), link[1] or "") for link in _LINK.finditer(text.text))


class _RstWithLinks(_Links, RstMarkup):
    pass


class _MarkdownWithLinks(_Links, MarkdownMarkup):
    pass


_MARKUPS: dict[str, Markup] = {
    "RST": _RstWithLinks(),
    "Markdown": _MarkdownWithLinks(),
    "Text": _Links(),
    "HTML": _MarkdownWithLinks(),
}


class _Field(NamedTuple):
    """Offsets count from the start of the node."""

    name: str
    start: int
    end: int
    value_start: int
    value_end: int
    text: Text
    stored: tuple[Note, ...]

    @property
    def is_multiline(self) -> bool:
        return self.value_end < self.end


class _Node(NamedTuple):
    """The anchor of a requirement."""

    tag: str
    fields: tuple[_Field, ...]
    content: _Field
    markup: Markup
    allowed: Mapping[str, str]


class StrictDoc(Format):
    name = "strictdoc"

    def parse(self, source: str, path: Path | None) -> Document:
        document = Document(source, self)
        markup = _MARKUPS["RST"]
        grammar: Grammar = _DEFAULT_GRAMMAR
        sections: list[str] = []
        prose: list[str] = []
        line, counted = 1, 0
        source = without_lone_cr(source)
        for match in _NODE.finditer(source):
            tag, base = match["tag"], match.start()
            line += source.count("\n", counted, base)
            counted = base
            if match["unclosed"] is not None:
                raise DocumentError(f"line {line}: a field opened with >>> is not closed with <<<")
            if tag == "DOCUMENT" and (option := re.search(r"^  MARKUP: (\w+)", match[0], re.M)):
                markup = _MARKUPS.get(option[1], markup)
            elif tag == "GRAMMAR":
                grammar = _grammar(match[0], path)
            elif tag == "/SECTION":
                del sections[-1:]
            fields = _fields(match[0], markup)
            words = {field.name: field.text.text for field in fields}
            content = next((field for field in fields if field.name in _CONTENT_FIELDS), None)
            if tag == "SECTION":
                sections.append(words.get("TITLE", ""))
                limits.check_nesting(len(sections), f"line {line}")
            elif tag == "TEXT" and content is not None:
                value = match[0][content.value_start : content.value_end]
                prose.append(f"{''.join(sections[-1:])}\n====\n\n{value}")
            elif _is_requirement(tag, content):
                end = len(match[0].rstrip())
                content = content or _Field("", end, end, end, end, Text.verbatim("", end), ())
                limits.check_requirement_length(len(content.text.text), f"line {line}")
                requirement = Requirement(
                    content.text,
                    base,
                    line + source.count("\n", base, base + content.text.start),
                    words.get("UID") or None,
                    words.get("TITLE", ""),
                    "".join(sections[-1:]),
                    conditions.of_fields(words.items()),
                    stored=tuple(note for field in fields for note in field.stored),
                    anchor=_Node(tag, fields, content, markup, grammar.get(tag, {})),
                )
                document.requirements.append(requirement)
        document.skipped = skipped.in_source(source, document.requirements, (), markup)
        return _with_definitions(document, "\n\n".join(prose), markup)

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        node = _node_of(requirement)
        end = requirement.span.end
        closing = re.compile(r"[^\r\n]*").match(document.source, end)
        end += len(closing[0].rstrip()) if closing else 0
        return rewriting.rewrite(document.source, requirement, text, node.markup, end)

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        source = document.source
        return [edit for owner, wanted in changes for edit in _note_edits(source, owner, wanted)]


def _is_requirement(tag: str, content: _Field | None) -> bool:
    if _NOT_REQUIREMENTS.fullmatch(tag):
        return False
    text = "" if content is None else content.text.text[: limits.REQUIREMENT_CHARACTERS]
    return "REQ" in tag or wording.force(text) >= wording.MUST


def _with_definitions(document: Document, prose: str, markup: Markup) -> Document:
    defining = parse(prose, "markdown" if isinstance(markup, MarkdownMarkup) else "rst")
    document.constants, document.terms = defining.constants, defining.terms
    document.decimal_commas = defining.decimal_commas or any(
        definitions.has_decimal_comma(requirement.text) for requirement in document.requirements
    )
    return document


def _grammar(declaration: str, path: Path | None) -> Grammar:
    """A grammar that cannot be found allows nothing, so notes then go in the statement."""
    if imported := re.search(r"^IMPORT_FROM_FILE: (.+\.sgra)\s*$", declaration, re.MULTILINE):
        beside = None if path is None else path.parent / imported[1]
        try:
            declaration = read_text(beside) if beside is not None and beside.is_file() else ""
        except (DocumentError, OSError):
            declaration = ""
    elif "IMPORT_FROM_FILE" not in declaration and "ELEMENTS:" not in declaration:
        return _DEFAULT_GRAMMAR
    grammar: dict[str, dict[str, str]] = {}
    fields: dict[str, str] = {}
    for tag, name, kind in _ELEMENT.findall(declaration):
        if tag:
            fields = grammar.setdefault(tag, {})
        else:
            fields[name] = kind
    return grammar


@lru_cache(maxsize=REMEMBERED)
def _fields(node: str, markup: Markup) -> tuple[_Field, ...]:
    fields = []
    for match in _FIELD.finditer(node):
        name, group = match["name"], "line" if match["lines"] is None else "lines"
        start, raw = match.start(group), match[group]
        raw = raw.rstrip("\r\n")
        parts, stored = [], []
        if name == "STL":
            stored = list(notes.parse_cell(raw, PLAIN if group == "line" else markup, start))
        elif name == _INTERPRETATION and len(raw) <= limits.REQUIREMENT_CHARACTERS:
            words = (PLAIN if group == "line" else markup).plain(raw).shifted(start)
            stored = [notes.wording_in(words, Span(start, start + len(raw)))]
        elif name not in (*_CONTENT_FIELDS, "COMMENT") or len(raw) > limits.REQUIREMENT_CHARACTERS:
            parts.append(Text.verbatim(raw, start).strip())
        else:
            for a, b in paragraph_spans(raw):
                if note := notes.parse(raw[a:b], markup):
                    stored.append(notes.shifted(note, start + a))
                else:
                    parts.append(markup.plain(raw[a:b]).shifted(start + a))
        text = Text.join("\n", parts) if any(part.text for part in parts) else None
        text = text or Text.verbatim("", start)
        fields.append(_Field(name, *match.span(), start, start + len(raw), text, tuple(stored)))
    return tuple(fields)


def _node_of(requirement: Requirement) -> _Node:
    node = requirement.anchor
    if not isinstance(node, _Node) or not node.content.name:
        raise DocumentError(f"line {requirement.line}: write the requirement's STATEMENT first")
    return node


def _note_edits(source: str, requirement: Requirement, wanted: Notes) -> Iterator[Edit]:
    """The interpretation has a field of its own, where the grammar declares one."""
    node = _node_of(requirement)
    own = next((field for field in node.fields if field.name == _INTERPRETATION), None)
    others = [field for field in node.fields if field is not own]
    if own is not None or node.allowed.get(_INTERPRETATION) == "String":
        alone = replace(requirement, stored=own.stored if own else ())
        if alone.notes.interpretation != wanted.interpretation:
            notes_of_own = Notes(interpretation=wanted.interpretation)
            yield from _field_edits(source, alone, notes_of_own, own, _INTERPRETATION)
        requirement = replace(requirement, stored=tuple(n for f in others for n in f.stored))
        wanted = replace(wanted, interpretation=None)
    if wanted != requirement.notes:
        holder = next((field for field in others if field.stored or field.name == "STL"), None)
        name = next((n for n in ("STL", "COMMENT") if node.allowed.get(n) == "String"), None)
        yield from _field_edits(source, requirement, wanted, holder, name)


def _field_edits(
    source: str, requirement: Requirement, wanted: Notes, holder: _Field | None, name: str | None
) -> Iterator[Edit]:
    """The notes go to `holder`, else to a new field of this name, else under the statement."""
    node, base = _node_of(requirement), requirement.base
    line_end = line_end_of(source)
    if holder is None and name is not None:
        order = list(node.allowed)
        earlier = [f for f in node.fields if f.name in order[: order.index(name) + 1]]
        end = base + (earlier[-1].end if earlier else node.fields[0].start - len(line_end))
        yield Edit(end, end, line_end + _whole_field(name, wanted, node, line_end))
    elif holder is not None and holder is not node.content and not holder.text.text:
        start, end = base + holder.start, base + holder.end
        if wanted == NO_NOTES:
            yield Edit(start - 1 - source.endswith("\r\n", 0, start), end, "")
        else:
            yield Edit(start, end, _whole_field(holder.name, wanted, node, line_end))
    else:
        holder = holder or node.content
        start, end = base + holder.value_start, base + holder.value_end
        if not holder.is_multiline:
            yield Edit(start - 1, start, f"{source[start - 1]}>>>{line_end}")
        yield from note_lines(source, requirement, wanted, node.markup, end, line_end * 2)
        if not holder.is_multiline:
            yield Edit(end, end, f"{line_end}<<<")


def _whole_field(name: str, wanted: Notes, node: _Node, line_end: str) -> str:
    # Fields above the content are shown as they stand, on one line.
    order = list(node.allowed)
    is_meta = {name, node.content.name} <= set(order) and (
        order.index(name) < order.index(node.content.name)
    )
    markup = PLAIN if is_meta else node.markup
    headed = {"STL": StoredFormula, _INTERPRETATION: Interpretation}.get(name)
    lines = notes.render_all(wanted, markup, headed=headed)
    if is_meta:
        return f"{name}: {' '.join(lines)}"
    return line_end.join([f"{name}: >>>", (line_end * 2).join(lines), "<<<"])
