"""Markdown, with GitHub's tables.

It has a scanner of its own because markdown-it gives no positions inside a line, and must parse
the whole document again after each keystroke.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from clarifystl.documents.common import conditions, limits, notes, rewriting, wording
from clarifystl.documents.common.blocks import (
    FIRST_MARKER,
    MARKER,
    REMEMBERED,
    Block,
    BlockKind,
    continues_note,
    directive_passage,
    split_lines,
    starts_passage,
)
from clarifystl.documents.common.markup import (
    MARKDOWN,
    MARKDOWN_CELL,
    MARKDOWN_QUOTE,
    Markup,
    is_struck_out,
)
from clarifystl.documents.common.outline import Place
from clarifystl.documents.common.prose import ProseFormat
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.tables import STL_HEADER, Table
from clarifystl.documents.formats.html_tables import html_table
from clarifystl.documents.model import Edit, Note, Notes, Requirement

_KIND = re.compile(
    r"""
      (?P<fence>`{3,}(?=[^`]*$)|~{3,}|:{3,}(?=\s*\{[\w-]+\}|\s*$)|\$\$\s*$)
    | (?P<heading>\#{1,6}(?:[ \t]+|$))
    | (?P<container>(?:!!!|\?\?\?\+?)[ \t]*\w|===[!+]*[ \t]+")
    | (?P<underline>(?:=+|-+)\s*$)
    | (?P<rule>(?:[-*_][ \t]*+){3,}$|\[[^\]]+\]:\s
        |</?(?:details|summary|div|table|t[rdh])\b|:::|!!!|///+(?:\s|$))
    | (?P<delimiters>(?=.*\|)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++\s*$)
    | (?P<html><!--(?!.*-->\s*\S)|<(?:pre|script|style)\b)
    """,
    re.VERBOSE,
)
_HTML_END = re.compile(r"-->|</(?:pre|script|style)>")
# Wrapping can put "> 5 km/h" at the start of a line, where it is not meant as a quotation.
_COMPARISON = re.compile(r"\s*>(?:=| ?[-−]?\d(?!\d*[.)] ))")
_DIRECTIVE = re.compile(r"([`~:]{3,})\s*\{([\w-]+)\}(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(.*)")
_YAML_OPTION = re.compile(r"""\s*([\w-]+):\s*["']?(.*?)["']?\s*$""")
_BAR = re.compile(r"(?<!\\)\|")
_NEXT_LINE_IS_BLANK = re.compile(r"(?:\r\n?|\n)?[ \t>]*(?:[\r\n]|\Z)")
_NOTE_LINE = re.compile(rf"\n[ \t]*(?:{notes.START.pattern})")
_CODE_INDENT = 4
_MOST_OPTIONS = 100


class _Line(NamedTuple):
    kind: str
    indent: int
    column: int
    marker_start: int
    start: int
    end: int
    quoted: int  # the column after the marks of a block quote
    leaves: int


@lru_cache(maxsize=REMEMBERED)
def _classify(line: str) -> _Line:
    line = line.removesuffix("\r")
    prefix = line[: len(line) - len(line.lstrip(" \t>"))]
    at, indent = len(prefix), len(prefix.expandtabs(4))
    quoted = prefix.rfind(">") + 1
    words = line[at:]
    if not words.strip():
        return _Line("blank", indent, indent, at, at, len(line), quoted, 0)
    if match := _KIND.match(words):
        start = at + match.end() if match["heading"] else at
        return _Line(match.lastgroup or "", indent, indent, at, start, len(line), quoted, 0)
    if match := MARKER.match(words):
        column = len(line[: at + match.end()].expandtabs(4))
        fenced = words.startswith(("```", "~~~"), match.end())
        leaves = 2 if FIRST_MARKER.match(words) else 1
        kind = "fence" if fenced else "item"
        return _Line(kind, indent, column, at, at + match.end(), len(line), quoted, leaves)
    kind = "note" if notes.START.match(words) else "text"
    return _Line(kind, indent, indent, at, at, len(line), quoted, starts_passage(words))


class Markdown(ProseFormat):
    name = "markdown"
    markup = MARKDOWN

    def scan(self, source: str) -> list[Block]:
        return _Scanner(source).scan()

    def markup_of(self, source: str, block: Block) -> Markup:
        return MARKDOWN_QUOTE if ">" in source[block.line_start : block.start] else MARKDOWN

    def indent_of(self, source: str, block: Block) -> str:
        indent = super().indent_of(source, block)
        return indent[: block.column] if block.after else indent

    def needs_blank_line(self, source: str, place: Place) -> bool:
        if place.first is not place.last:
            return True
        # A blank line would loosen a tight list.
        return place.last.kind != "item" and bool(_NEXT_LINE_IS_BLANK.match(source, place.last.end))


class _Scanner:
    def __init__(self, source: str) -> None:
        self._source = source
        self._lines = split_lines(source)
        self._index = 0
        self._offset = 0
        self._blocks: list[Block] = []
        self._fences: list[str] = []  # of the open directives whose content is Markdown

    def scan(self) -> list[Block]:
        lines, blocks = self._lines, self._blocks
        self._skip_front_matter()
        open_block: Block | None = None
        in_note = False
        list_column = quoted = 0
        while self._index < len(lines):
            raw, offset = lines[self._index], self._offset
            self._index += 1
            self._offset += len(raw) + 1
            line = _classify(raw) if raw else None
            if line is None or line.kind == "blank":
                open_block = None
                continue
            kind = line.kind
            if kind == "text" and raw[line.start] == "%" and not self._is_cut(open_block):
                self._add("unseen", line, offset)  # a comment, in MyST
                open_block = None
                continue
            if line.quoted > quoted:
                if open_block and not quoted and _COMPARISON.match(raw):
                    open_block.end = offset + line.end
                    continue
                open_block = None
            quoted = line.quoted
            if open_block is None:
                if line.indent >= max(list_column, quoted + 1 if quoted else 0) + _CODE_INDENT:
                    self._add("other", line, offset)
                    continue
                if line.indent < list_column:
                    list_column = line.indent
            elif kind in ("text", "item") and self._continues(open_block, in_note, line, raw):
                open_block.end = offset + line.end
                continue
            if kind in ("text", "note", "item"):
                if "|" in raw and self._take_table(line, offset):
                    open_block = None
                    continue
                open_block = self._add("item" if kind == "item" else "paragraph", line, offset)
                in_note = kind == "note"
                list_column = line.column if kind == "item" else list_column
                continue
            if (
                kind == "underline"
                and open_block
                and open_block.kind == "paragraph"
                and not in_note
            ):
                open_block.kind = "heading"
            elif kind == "heading":
                self._add("heading", line, offset).end = offset + len(raw.rstrip("# \r"))
                list_column = 0
            elif kind == "html":
                block = self._add("unseen", line, offset)
                self._skip_html(raw)
                block.end = offset if raw.startswith("<pre", line.start) else self._offset - 1
            elif kind == "container":  # of MkDocs, whose content is indented like code
                self._add("other", line, offset)
                list_column = line.indent + _CODE_INDENT
            elif kind == "rule" and self._take_html_table(raw, line, offset):
                pass
            elif kind != "fence" or not self._take_directive(raw[line.start :], line, offset):
                self._add("other", line, offset)
                if kind == "fence" and raw[line.start] != ":":
                    self._skip_fence(raw[line.start :], line)
            open_block = None
        return blocks

    def _continues(self, block: Block, in_note: bool, line: _Line, raw: str) -> bool:
        if "|" in raw and self._next_kind() == "delimiters":
            return False
        if in_note:
            return continues_note(self._source, block, raw[line.marker_start :])
        if line.leaves != 1:
            return not line.leaves
        if line.kind == "item" and (block.kind == "item" and line.indent < block.column):
            return False
        return self._is_cut(block)

    def _is_cut(self, block: Block | None) -> bool:
        """Whether it stops in mid-sentence."""
        if block is None:
            return False
        ending = self._source[max(block.end - 8, 0) : block.end]
        return not ending.rstrip(" *_\\").endswith((".", ":", ";"))

    def _add(self, kind: BlockKind, line: _Line, at: int) -> Block:
        marker, start, end = at + line.marker_start, at + line.start, at + line.end
        block = Block(kind, self._index, at, line.indent, line.column, marker, start, end)
        self._blocks.append(block)
        return block

    def _next_kind(self) -> str:
        at_end = self._index == len(self._lines)
        return "blank" if at_end else _classify(self._lines[self._index]).kind

    def _advance(self) -> str:
        raw = self._lines[self._index]
        self._index += 1
        self._offset += len(raw) + 1
        return raw

    def _skip_front_matter(self) -> None:
        fence = self._lines[0].rstrip()
        if fence in ("---", "+++") and re.match(r"[\w-]+ ?[:=]", "".join(self._lines[1:2])):
            ends = (i for i, raw in enumerate(self._lines) if i and raw.rstrip() in (fence, "..."))
            for _ in range(next(ends, -1) + 1):
                self._advance()
            self._blocks.append(Block("unseen", 1, end=self._offset))

    def _take_directive(self, words: str, line: _Line, offset: int) -> bool:
        """MyST writes a directive as a fence, whose content is mostly Markdown."""
        if self._fences and words.strip() == self._fences[-1]:
            self._fences.pop()
            self._add("other", line, offset).indent -= 1
            return True
        directive = _DIRECTIVE.match(words)
        if directive is None:
            return False
        kind, (options, end) = directive[2], self._options()
        is_need = wording.is_requirement_directive(kind, has_id="id" in options)
        if not (is_need or wording.is_container_directive(kind, has_id="id" in options)):
            return False
        self._fences.append(directive[1])
        block = self._add("other", line, offset)
        if is_need:
            block.kind = "directive"
            block.indent -= 1  # the content is not indented, yet lies inside
            block.passage = directive_passage(options.get("id"), directive[3], MARKDOWN)
            block.lead_in = conditions.of_fields(options.items())
        while self._index < end:
            self._advance()
        below = next(filter(str.strip, self._lines[end : end + 2]), "").strip()
        is_empty = below == directive[1] or notes.START.match(below)
        if wording.MODAL.search(directive[3]) and (is_empty or not is_need):
            # Its statement stands on its own first line, and notes go below the options.
            block.passage = block.passage._replace(title="")
            start = offset + line.end - len(words[directive.start(3) :].lstrip().removesuffix("\r"))
            after = self._offset - 1 - self._lines[end - 1].endswith("\r")
            column = line.indent
            self._blocks.append(
                Block(
                    "paragraph", block.line, offset, column, column, start, start, block.end, after
                )
            )
        return True

    def _options(self) -> tuple[dict[str, str], int]:
        """Those of the directive that was just opened, and the index of the line after them."""
        lines, end = self._lines, self._index
        options: dict[str, str] = {}
        if "".join(lines[end : end + 1]).strip() == "---":
            for index in range(end + 1, min(len(lines), end + _MOST_OPTIONS)):
                if lines[index].strip() == "---":
                    return options, index + 1
                if option := _YAML_OPTION.match(lines[index]):
                    options.setdefault(option[1], option[2])
            return {}, end
        while end < len(lines) and (option := _OPTION.match(lines[end])):
            options[option[1]] = option[2].strip()
            end += 1
        return options, end

    def _take_html_table(self, raw: str, line: _Line, offset: int) -> bool:
        if "<table" not in raw or line.quoted or self._source.find("</table", offset) < 0:
            return False
        found = html_table(self._source, offset + raw.index("<table"), self._index)
        # Paragraphs in its cells that have notes of their own, or no columns, stay paragraphs.
        if found is None or _NOTE_LINE.search(self._source, offset, found[1]):
            return False
        table, end = found
        if table.columns.text is None and "\n\n" in self._source[offset:end].replace("\r", ""):
            return False
        self._add("table", line, offset).table = table
        while self._offset < end:
            self._advance()
        return True

    def _skip_fence(self, opening: str, line: _Line) -> None:
        mark = opening[0]
        length = len(opening) - len(opening.lstrip(mark))
        while self._index < len(self._lines):
            if line.quoted and ">" not in self._lines[self._index][: line.quoted]:
                return
            raw = self._advance()
            words = raw.strip(" \t>\r")
            closes = len(words) >= length and not words.strip(mark)
            if closes and raw.index(mark) < line.column + _CODE_INDENT:
                return

    def _skip_html(self, raw: str) -> None:
        while not _HTML_END.search(raw) and self._index < len(self._lines):
            raw = self._advance()

    def _take_table(self, header: _Line, offset: int) -> bool:
        if self._next_kind() != "delimiters":
            return False
        block = self._add("table", header, offset)
        rows = [_row(self._lines[self._index - 1], offset, self._index)]
        while self._index < len(self._lines) and "|" in self._lines[self._index]:
            offset = self._offset
            rows.append(_row(self._advance(), offset, self._index))
        delimiters = rows.pop(1)
        block.table = _PipeTable(self._source, rows, delimiters)
        return True


def _row(raw: str, offset: int, line: int) -> Row:
    return Row(_cells(raw), offset, offset + len(raw.rstrip()), line)


@lru_cache(maxsize=REMEMBERED)
def _cells(raw: str) -> tuple[Cell, ...]:
    """A cell's span takes in its padding."""
    start, end = len(raw) - len(raw.lstrip(" \t>")), len(raw.rstrip())
    bars = [bar.start() for bar in _BAR.finditer(raw)]
    limits.check_table_size(1, len(bars) - 1)
    edges = bars if bars and bars[0] == start else [start - 1, *bars]
    if edges[-1] != end - 1 or len(edges) == 1:
        edges.append(end)
    cells = []
    for left, right in pairwise(edges):
        words = raw[left + 1 : right]
        first = left + 1 + len(words) - len(words.lstrip())
        text = MARKDOWN_CELL.plain(words.strip()).shifted(first)
        cells.append(Cell(text, left + 1, right, not text.text and is_struck_out(words)))
    return tuple(cells)


@lru_cache(maxsize=REMEMBERED)
def _cell_notes(raw: str, start: int) -> tuple[Note, ...]:
    return notes.parse_cell(raw, MARKDOWN_CELL, start)


class _PipeTable(Table):
    def __init__(self, source: str, rows: list[Row], delimiters: Row) -> None:
        super().__init__(source, rows, header=0)
        self._delimiters = delimiters

    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        return _cell_notes(self.source[row.start + cell.start : row.start + cell.end], cell.start)

    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]:
        cell = row.cells[min(self.columns.text or 0, len(row.cells) - 1)]
        end = row.start + len(self.source[row.start : row.start + cell.end].rstrip())
        end = max(end, requirement.span.end)
        return rewriting.rewrite(self.source, requirement, text, MARKDOWN_CELL, end)

    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        cells = {i: self.render(wanted, MARKDOWN_CELL) for i, wanted in notes_by_row.items()}
        if self.stl_column is not None:
            return [self._set(self.rows[i], self.stl_column, words) for i, words in cells.items()]
        column = len(self.rows[0].cells)
        cells[0] = STL_HEADER
        edits = [self._add(row, column, cells.get(i, "")) for i, row in enumerate(self.rows)]
        return [*edits, self._add(self._delimiters, column, "---")]

    def _set(self, row: Row, column: int, words: str) -> Edit:
        if column >= len(row.cells):
            return self._add(row, column, words)
        cell = row.cells[column]
        start, end = row.start + cell.start, row.start + cell.end
        closed = end < row.end
        return Edit(start, end, f" {words}" + (" " if closed else "" if words else "|"))

    def _add(self, row: Row, column: int, words: str) -> Edit:
        """A short row is filled up first. Cells past the header's, which do not show, move on."""
        kept = row.cells[:column]
        end = row.start + kept[-1].end
        filler = "|  " * (column - len(kept))
        if end < row.end:
            return Edit(end, end, f"{filler}| {words} ")
        return Edit(end, end, f" {filler}| {words}" + ("" if words else "|"))
