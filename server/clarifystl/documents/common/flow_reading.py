"""Finds the requirements of a laid-out document, by the same outline as in Markdown.

Its `source` has a line for each paragraph, so that every span leads back to one.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from clarifystl.documents.common import definitions, limits, notes, records, skipped, wording
from clarifystl.documents.common.blocks import MARKER, Block, Passage, read_passage, starts_passage
from clarifystl.documents.common.flow import Grid, GridRow, Paragraph, Part, paragraphs_of
from clarifystl.documents.common.imported import ReadOnlyTable
from clarifystl.documents.common.markup import PLAIN
from clarifystl.documents.common.outline import Outline, Place
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Document, Format, Requirement, Skipped

_LINE = re.compile(r"\S[^\n]*")
_MARKER = re.compile(rf"{MARKER.pattern}|[●○■□·➢✓][ \t]*|[A-Z]\.[ \t]+(?=[A-Z][a-z])|o\t")
_CLAUSE = re.compile(r"[A-Z]?\d*(?:\.\d+)+")
_NUMBERED_NAME = re.compile(r"(?=.*\d)[^\W\d][\w .-]*")
_NOT_A_REQUIREMENT = re.compile(
    r"annex|appendix|section|chapter|part|table|figure|step|note|example|test", re.IGNORECASE
)
_LICENCE = re.compile(
    r"^(?:Apache|MIT|BSD|GNU|Mozilla|Eclipse)\b.{0,40}\bLicen[cs]e\b", re.I | re.M
)
_SAME_INDENT = 3  # points
_STEP = 4  # columns of `Block.indent` for each level
_LONGEST_TITLE = 8  # words
_MANY = 10  # requirements in tables or forms, before that counts as the document's way
_COMMENTARY = "it has no ID, unlike those in the tables or forms of this document"


class _Stretch(NamedTuple):
    """A paragraph, or one of the items that were typed into it between line breaks."""

    paragraph: Paragraph
    marker_start: int
    start: int
    end: int

    @property
    def number(self) -> str:
        return self.paragraph.number if self.marker_start < self.paragraph.start else ""


def read_flow(format: Format, parts: list[Part], file_name: str = "") -> Document:
    return _Reading(parts).document(format, file_name)


class _Reading:
    def __init__(self, parts: list[Part]) -> None:
        self._parts = list(_unwrapped(parts))
        self._paragraphs = paragraphs_of(self._parts)
        lines, offset = [], 0
        for paragraph in self._paragraphs:
            prefix = f"{paragraph.number} " if paragraph.number else ""
            paragraph.start = offset + len(prefix)
            # Line breaks become tabs, so that a paragraph stays one line of the source.
            lines.append(prefix + re.sub("[\r\n]", "\t", paragraph.text) + "\n")
            offset += len(lines[-1])
        self._source = "".join(lines)
        self._starts = [p.start - len(p.number) - bool(p.number) for p in self._paragraphs]
        self._levels: list[tuple[float, str]] = []
        self._numbers: dict[int, str] = {}  # of list items, by where their words start
        self._in_forms: set[int] = set()

    def document(self, format: Format, file_name: str) -> Document:
        document = Outline(self._source, self._blocks()).document(format, file_name)
        is_legal = wording.is_legal(file_name) or _LICENCE.search(self._source[:200])
        if is_legal and not any(
            r.id and not _CLAUSE.fullmatch(r.id) for r in document.requirements
        ):
            return Document(self._source, format)
        for requirement in document.requirements:
            requirement.line = self._line(requirement.span.start)
            requirement.place = self._paragraphs[requirement.line - 1].place
        commentary = self._commentary(document.requirements)
        requirements = [r for r in document.requirements if r not in commentary]
        self._name_by_number(requirements)
        left = [Skipped.sentence(r, _COMMENTARY) for r in commentary]
        left += skipped.without_repeats(self._unread(document.requirements), requirements)
        left.sort(key=lambda each: each.passage.span)
        return replace(document, requirements=requirements, skipped=left)

    def _line(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset), 1)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = []
        entries: list[records.Entry] = []
        for part in self._parts:
            if isinstance(part, Grid):
                blocks.append(Block("table", 0, table=self._table(part)))
                entries.append(records.Entry("", "break"))
                self._levels.clear()
            elif not part.skipped:
                for stretch in self._stretches(part):
                    block = self._block(stretch, entries[-1].words if entries else "")
                    blocks.append(block)
                    entries.append(self._entry(block, part))
        for record in reversed(list(records.find_records(entries))):
            blocks[record.start : record.end] = self._form(record, blocks)
        for block, below in pairwise(blocks):
            if _is_title_of(block, below):
                title = block.passage.text.text
                block.passage = Passage("label", Text.verbatim(""), block.passage.id, True, title)
        return blocks

    def _entry(self, block: Block, paragraph: Paragraph) -> records.Entry:
        words = " ".join(self._source[block.start : block.end].split())
        if block.kind == "heading":
            return records.Entry(words, "break")
        if paragraph.key:
            return records.Entry(words, "key")
        return records.Entry(words, "item" if block.kind == "item" else "paragraph", block.indent)

    def _stretches(self, paragraph: Paragraph) -> list[_Stretch]:
        found: list[_Stretch] = []
        for line in _LINE.finditer(paragraph.text):
            start, end = paragraph.start + line.start(), paragraph.start + line.end()
            marker = None if paragraph.heading else _MARKER.match(line[0])
            if not found and paragraph.number:
                found.append(_Stretch(paragraph, self._starts[self._line(start) - 1], start, end))
            elif not found or marker or starts_passage(line[0]):
                found.append(
                    _Stretch(paragraph, start, start + (marker.end() if marker else 0), end)
                )
            else:
                found[-1] = found[-1]._replace(end=end)
        start = paragraph.start
        return found or [_Stretch(paragraph, self._starts[self._line(start) - 1], start, start)]

    def _block(self, stretch: _Stretch, above: str) -> Block:
        paragraph, marker_start, start, end = stretch
        raw = self._source[start:end]
        if wording.MODAL.search(raw):
            limits.check_requirement_length(len(raw), paragraph.place)
        bold = max(paragraph.start + paragraph.bold - start, 0)
        bold = len(raw[:bold].rstrip()) or raw.find("\t", 0, 20)
        passage = read_passage(raw[: limits.REQUIREMENT_CHARACTERS], PLAIN, bold)
        passage = _numbered(passage, stretch.number, heading=paragraph.heading)
        if passage.identified and _CLAUSE.fullmatch(passage.id or ""):  # "A.3" of an appendix
            passage = passage._replace(
                identified=False, role="text" if passage.text.text else "empty"
            )
        block = Block("paragraph", self._line(start), marker_start, 0, 0, marker_start, start, end)
        block.passage = passage
        # Clauses are often numbered by a heading's style.
        if paragraph.heading and not (passage.force and (raw.rstrip()[-1] in ".:" or passage.id)):
            block.kind = "heading"
            self._levels.clear()
            return block
        marker = self._source[marker_start:start].strip()
        block.indent = block.column = _STEP * self._depth(paragraph.indent, marker, above)
        if marker:
            block.kind, block.column = "item", block.indent + 2
            self._numbers[start] = stretch.number
        return block

    def _depth(self, indent: float, marker: str, above: str) -> int:
        """By the indent. Where that is the same, a list of another kind after a colon is deeper."""
        kind = re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "1", marker)))
        levels = self._levels
        while levels and levels[-1][0] > indent + _SAME_INDENT:
            levels.pop()
        aligned = [i for i, level in enumerate(levels) if level[0] >= indent - _SAME_INDENT]
        same = [i for i in aligned if levels[i][1] == kind]
        if same:
            del levels[same[0] :]
        elif aligned and not (kind and levels[-1][1] and above.endswith(":")):
            del levels[aligned[0] :]
        levels.append((indent, kind))
        return min(len(levels) - 1, limits.NESTING_LEVELS)

    def _form(self, record: records.Record, blocks: Sequence[Block]) -> Iterator[Block]:
        first = blocks[record.start]
        head = Block("directive", first.line, indent=-1, end=first.end)
        head.passage = Passage("label", Text.verbatim(""), record.id, True, record.title)
        head.lead_in = record.lead_in
        yield head
        for index in record.statement:
            block = blocks[index]
            if index == record.statement.start:
                block.start += _raw_length(self._source[block.start : block.end], record.cut)
                self._in_forms.add(block.start)
            if block.passage.role != "note":
                text = PLAIN.plain(self._source[block.start : block.end])
                comma = definitions.has_decimal_comma(text.text)
                block.passage = Passage("text", text, decimal_comma=comma)
            yield block
        yield Block("other", first.line, indent=-1)

    def _table(self, grid: Grid) -> ReadOnlyTable:
        texts: dict[int, Text] = {}
        rows = []
        for row in grid.rows:
            own = paragraphs_of([part for c in row.cells if id(c) not in texts for part in c])
            if not own:
                continue
            line = self._line(own[0].start)
            start, cells = self._starts[line - 1], []
            for cell in row.cells:
                if id(cell) not in texts:
                    texts[id(cell)] = self._cell_text(paragraphs_of(cell))
                text = (
                    texts[id(cell)].shifted(-start) if texts[id(cell)].text else Text.verbatim("")
                )
                struck = (
                    bool(cell) and not text.text and all(p.skipped for p in paragraphs_of(cell))
                )
                cells.append(Cell(text, text.start, text.end, struck))
            rows.append(Row(cells, start, start, line))
        return ReadOnlyTable(self._source, rows)

    def _cell_text(self, paragraphs: Sequence[Paragraph]) -> Text:
        """Up to a field such as "Rationale:"."""
        lines: list[Text] = []
        stretches = [s for p in paragraphs if not p.skipped for s in self._stretches(p)]
        for _, marker_start, start, end in stretches:
            words = self._source[start:end]
            field = wording.field(words)
            if lines and field and not field[0] and not notes.START.match(words):
                break
            marker = self._source[marker_start:start]
            is_bare = len(stretches) == 1 and words and MARKER.fullmatch(marker)  # no list, no ID
            first = start if is_bare else marker_start
            lines.append(PLAIN.plain(self._source[first:end]).shifted(first))
        return Text.join("\n", lines)

    def _name_by_number(self, requirements: Sequence[Requirement]) -> None:
        """A plain "7." is an ID too, unless the lists start again and again."""
        numbers = {
            requirement: number
            for requirement in requirements
            if requirement.id is None
            and (number := self._numbers.get(requirement.base, "").strip("[]().")).isdigit()
        }
        if max(Counter(numbers.values()).values(), default=0) == 1:
            for requirement, number in numbers.items():
                requirement.id = number

    def _commentary(self, requirements: Sequence[Requirement]) -> dict[Requirement, None]:
        """What has no ID, far from the tables or forms that hold most of the requirements."""
        named = [
            r
            for r in requirements
            if r.id and (r.base in self._in_forms or not isinstance(r.anchor, Place))
        ]
        if len(named) < max(_MANY, len(requirements) / 2):
            return {}
        sections = {r.section for r in named}
        loose = (r for r in requirements if r.base not in self._in_forms)
        return {r: None for r in loose if not (r.id or r.stored or r.section in sections)}

    def _unread(self, requirements: Sequence[Requirement]) -> Iterator[Skipped]:
        read = {
            self._line(requirement.base + start)
            for requirement in requirements
            for _, _, start, _ in requirement.mapped.runs
        }
        for line, paragraph in enumerate(self._paragraphs, 1):
            if (line not in read or "\n" in paragraph.text) and skipped.SHALL.search(
                paragraph.text
            ):
                reason = f"it is {paragraph.skipped}" if paragraph.skipped else skipped.OUTSIDE
                for _, _, start, end in self._stretches(paragraph):
                    if line not in read or wording.field(self._source[start:end]):
                        text = PLAIN.plain(self._source[start:end])
                        yield from skipped.in_text(text, start, line, paragraph.place, reason)


def _raw_length(raw: str, length: int) -> int:
    """Of the first `length` characters of `raw` once it is single-spaced."""
    return PLAIN.plain(raw).source_span(length, length + 1)[0] if length else 0


def _numbered(passage: Passage, number: str, *, heading: bool) -> Passage:
    """With its automatic number as its ID, where that looks like one."""
    name = number.strip("[]():. \t")
    if passage.id or passage.role not in ("text", "empty") or not name:
        return passage
    if _CLAUSE.fullmatch(name) or (heading and name.isdigit()):
        return passage._replace(id=name)
    if _NUMBERED_NAME.fullmatch(name) and not _NOT_A_REQUIREMENT.match(name) and passage.text.text:
        return passage._replace(id=name, identified=True)
    return passage


def _is_title_of(block: Block, below: Block) -> bool:
    """A few words after an ID, above the statement itself."""
    passage, words = block.passage, block.passage.text.text
    return (
        block.kind != "heading"
        and passage.role == "text"
        and passage.identified
        and not passage.has_modal
        and len(words.split()) <= _LONGEST_TITLE
        and words[-1] not in ".:,"
        and not wording.goes_on(words, below.passage.text.text)
        and below.kind == "paragraph"
        and below.passage.has_modal
        and not below.passage.id
    )


def _words(cell: list[Part]) -> str:
    return " ".join(word for p in paragraphs_of(cell) for word in f"{p.number} {p.text}".split())


def _side_by_side(grid: Grid) -> list[Part]:
    """A table with a column for each requirement, as a form for each."""
    rows, width = grid.rows, len(grid.rows[0].cells)
    ids = [_words(cell) for cell in rows[0].cells[1:]]
    if width < 3 or not all(map(wording.is_id, ids)) or any(len(r.cells) != width for r in rows):
        return []
    if not records.is_form([[_words(cell) for cell in row.cells[:2]] for row in rows]):
        return []

    def beside_its_name(row: GridRow, column: int) -> GridRow:
        name: list[Part] = [replace(paragraph) for paragraph in paragraphs_of(row.cells[0])]
        return GridRow([name, row.cells[column]], row.place)

    return [Grid([beside_its_name(row, column) for row in rows]) for column in range(1, width)]


def _unwrapped(parts: list[Part]) -> Iterator[Part]:
    """Tables that only lay text out become paragraphs, and tables inside cells follow theirs."""
    for part in parts:
        if isinstance(part, Paragraph):
            yield part
            continue
        rows = [[cell for cell in row.cells if cell] for row in part.rows]
        cells = {id(cell): cell for row in rows for cell in row}
        if all(len(row) < 2 for row in rows):
            yield from _unwrapped([inner for cell in cells.values() for inner in cell])
        elif forms := _side_by_side(part):
            yield from _unwrapped(forms)
        elif records.is_form([[_words(cell) for cell in row[:2]] for row in rows]):
            for row in rows:
                for key in row[::2] if len(row) > 1 else ():
                    if isinstance(key[0], Paragraph) and len(_words(key).split()) <= 4:
                        key[0].key = True
            yield from _unwrapped([inner for cell in cells.values() for inner in cell])
            yield Grid()  # the form ends here
        else:
            lifted = []
            for cell in cells.values():
                if not all(isinstance(inner, Paragraph) for inner in cell):
                    inside = list(_unwrapped(cell))
                    cell[:] = [inner for inner in inside if isinstance(inner, Paragraph)]
                    lifted += [inner for inner in inside if isinstance(inner, Grid)]
            yield part
            yield from lifted
