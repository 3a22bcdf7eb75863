"""reStructuredText, with the directives of sphinx-needs and of mlx.traceability (`item`).

It has a scanner of its own because docutils gives no positions inside a line, and rejects the
directives that Sphinx extensions add.
"""

from __future__ import annotations

import re
from itertools import takewhile

from clarifystl.documents.common import conditions, notes, wording
from clarifystl.documents.common.blocks import (
    EMPTY,
    MARKER,
    Block,
    BlockKind,
    continues_note,
    directive_passage,
    starts_passage,
)
from clarifystl.documents.common.definitions import Entry
from clarifystl.documents.common.markup import RST
from clarifystl.documents.common.outline import Place
from clarifystl.documents.common.prose import ProseFormat
from clarifystl.documents.formats.rst_tables import (
    BLANK,
    Line,
    csv_table,
    lines_of,
    list_table,
    ruled_table,
)

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}$")
_DIRECTIVE = re.compile(r"\.\. +(?:\|(?P<name>[^|]+)\| +)?(?P<type>[\w:.+-]+?) ?::(?: +|$)")
_MARKER_OR_LINE_BLOCK = re.compile(rf"{MARKER.pattern}|\| +")
_OPTION = re.compile(r":([\w -]+):(?:\s+|$)")
_TABLE_BORDER = re.compile(r"\+-[-+]*\+$|=+(?: +=+)+$")
# Their content may begin on the directive's own line.
_ADMONITIONS = re.compile(r"important|warning|caution|danger|attention|error|note|tip|hint|seealso")
_ASIDES = re.compile(r"note|tip|hint|seealso|figure|epigraph|version\w+|deprecated|\w+:.*")
_LISTED_NEED = re.compile(r"\* +(?:\((?P<id>[^()]+)\) *)?(?:(?P<title>[^.]*)\. +(?=\S))?")
_INLINE_OPTIONS = re.compile(r"\s*\(\(.*\)\)$")


class Rst(ProseFormat):
    name = "rst"
    markup = RST

    def scan(self, source: str) -> list[Block]:
        return _Scanner(source).scan()

    def indent_of(self, source: str, block: Block) -> str:
        return " " * block.column

    def needs_blank_line(self, source: str, place: Place) -> bool:
        return True


class _Scanner:
    def __init__(self, source: str) -> None:
        self._source = source
        self._lines = lines_of(source)
        self._blocks: list[Block] = []
        self._aside_until = self._needs_until = 0  # the numbers of their last lines

    def scan(self) -> list[Block]:
        index = 0
        while index < len(self._lines):
            index = self._take(index) if self._lines[index].words else index + 1
        return self._blocks

    def _take(self, index: int) -> int:
        line = self._lines[index]
        words = line.words
        if line.number <= self._needs_until and (need := _LISTED_NEED.match(words)):
            return self._take_listed_need(index, need)
        if not words[0].isalnum():
            if words.startswith(".. ") or words == "..":
                return self._take_directive(index)
            if _TABLE_BORDER.match(words):
                table, end = ruled_table(self._source, self._lines, index)
                self._add("table", line).table = table
                return end
            if _ADORNMENT.match(words):
                self._add("other", line)
                return index + 1
            if words.startswith((">>>", "{%")) or _OPTION.match(words):
                self._add("other", line)
                return self._end_of_body(index + 1, line.indent)
        below = self._line(index + 1)
        if below.words and not below.words[0].isalnum() and _ADORNMENT.match(below.words):
            self._add("heading", line)
            return index + 2
        return self._take_paragraph(index)

    def _take_paragraph(self, index: int) -> int:
        line = self._lines[index]
        marker = _MARKER_OR_LINE_BLOCK.match(line.words)
        block = self._add("item" if marker else "paragraph", line, marker.end() if marker else 0)
        below = self._line(index + 1)
        if below.words and below.indent > block.column and self._take_definition(index, block):
            return self._end_of_body(index + 1, block.column)
        return self._take_rest(index + 1, block)

    def _take_rest(self, index: int, block: Block) -> int:
        """The further lines of a paragraph."""
        while (line := self._line(index)).words and self._continues(block, line):
            block.end = line.end
            index += 1
        if self._lines[index - 1].words.endswith("::"):
            end = self._end_of_body(index, block.column)
            block.after = self._lines[end - 1].end
            return end
        return index

    def _continues(self, block: Block, line: Line) -> bool:
        if line.indent < block.column or line.words.startswith(".. "):
            return False
        if line.number <= self._needs_until and _LISTED_NEED.match(line.words):
            return False
        leaves = starts_passage(line.words)
        if notes.START.match(self._source, block.start):
            return line.indent == block.column and continues_note(self._source, block, line.words)
        if leaves == 2:
            return False
        if line.indent > block.column and line.number == block.line + 1:
            term = self._source[block.start : block.end]
            if (
                line.words[0].isupper()
                and len(term.split()) <= 5
                and not wording.MODAL.search(term)
            ):
                return False  # the ID or title of the requirement that is indented below it
        ending = self._source[max(block.end - 8, 0) : block.end].rstrip()[-1:]
        if MARKER.match(line.words):
            return ending not in ":;" and line.indent == block.column
        return not (leaves and ending in ".:;")

    def _take_definition(self, index: int, block: Block) -> bool:
        """A term of a definition list, with its meaning indented below it."""
        line = self._lines[index]
        term = RST.plain(line.words[:200]).text
        if (
            len(term.split()) > 5
            or term.endswith(":")
            or wording.label(term)
            or notes.START.match(term)
        ):
            return False
        body = self._lines[index + 1 : self._end_of_body(index + 1, block.column)]
        meaning = " ".join(part.words for part in body)
        if wording.MODAL.search(term) or wording.MODAL.search(meaning):
            return False
        block.kind = "other"
        entry = Entry(term, RST.plain(meaning[:1000]).text)
        block.passage = EMPTY._replace(entry=entry)
        return True

    def _take_directive(self, index: int) -> int:
        line = self._lines[index]
        end = self._end_of_body(index + 1, line.indent)
        match = _DIRECTIVE.match(line.words)
        if match is None:
            self._add("unseen", line).end = self._lines[end - 1].end  # a comment or a target
            return end
        kind, argument = match["type"].lower(), line.words[match.end() :]
        block = self._add("other", line)
        if match["name"]:
            if kind == "replace":
                entry = Entry(match["name"], RST.plain(argument[:1000]).text)
                block.passage = EMPTY._replace(entry=entry)
            return end
        options, body = self._options(index + 1, end)
        identifier = options.get("id")
        if kind == "item":
            identifier, _, argument = argument.partition(" ")
        if wording.is_requirement_directive(kind, has_id=bool(identifier)):
            block.kind = "directive"
            wrapped = takewhile(
                lambda part: not _OPTION.match(part.words), self._lines[index + 1 : body]
            )
            title = " ".join([argument, *(part.words for part in wrapped)]).strip()
            block.passage = directive_passage(identifier, title, RST)
            block.lead_in = conditions.of_fields(options.items())
            content = next((part.words for part in self._lines[body:end] if part.words), "")
            if (not content or notes.START.match(content)) and wording.MODAL.search(title):
                self._take_title(index, body, len(line.words) - len(argument))
            elif body == end and kind != "item":
                # Only an `item` may have its text below it, unindented.
                self._add("other", line)
            return body
        if kind == "list-table":
            block.kind = "table"
            block.table = list_table(self._source, self._lines, index, body, end)
            return end
        if kind == "csv-table":
            block.kind = "table"
            block.table = csv_table(
                self._source, self._lines[index + 1 : body], self._lines[body:end]
            )
            return end
        if kind == "list2need":
            self._needs_until = self._lines[end - 1].number
            return body
        if not wording.is_container_directive(kind, has_id=bool(identifier)):
            return end
        if _ASIDES.fullmatch(kind):
            self._aside_until = max(self._aside_until, self._lines[end - 1].number)
        if argument and _ADMONITIONS.fullmatch(kind):
            paragraph = self._add("paragraph", line, match.end())
            indents = [below.indent for below in self._lines[index + 1 : end] if below.words]
            paragraph.indent = paragraph.column = min(indents, default=line.indent + len(".. "))
            return max(self._take_rest(index + 1, paragraph), body)
        return body

    def _take_listed_need(self, index: int, need: re.Match[str]) -> int:
        """In `list2need`, an item is a title up to its first full stop, and then the content."""
        line, title = self._lines[index], need["title"] or ""
        is_statement = wording.MODAL.search(title) is not None
        head = self._add("directive", line)
        head.passage = directive_passage(need["id"], "" if is_statement else title, RST)
        block = self._add("paragraph", line, need.start("title") if is_statement else need.end())
        block.indent = block.column = line.indent + len("* ")
        end = self._take_rest(index + 1, block)
        if options := _INLINE_OPTIONS.search(self._source[block.start : block.end]):
            block.after, block.end = block.end, block.start + options.start()
        return end

    def _take_title(self, index: int, body: int, offset: int) -> None:
        """A need with no content, whose title is its statement."""
        line = self._lines[index]
        self._blocks[-1].passage = self._blocks[-1].passage._replace(title="")
        block = self._add("paragraph", line, offset)
        for below in self._lines[index + 1 : body]:
            if _OPTION.match(below.words):
                break
            block.end = below.end
        indents = [below.indent for below in self._lines[index + 1 : body]]
        block.indent = block.column = min(indents, default=line.indent + len(".. "))
        block.after = self._lines[body - 1].end

    def _options(self, index: int, end: int) -> tuple[dict[str, str], int]:
        """The options of a directive, and the index of the line after them."""
        options: dict[str, str] = {}
        first = index
        while index < end and (words := self._lines[index].words):
            if option := _OPTION.match(words):
                options[option[1].lower()] = words[option.end() :]
            index += 1
        # Without options, these lines are the content itself.
        return options, index if options else first

    def _end_of_body(self, index: int, indent: int) -> int:
        """The index after the last line, from `index` on, that is indented past `indent`."""
        end = index
        for position in range(index, len(self._lines)):
            line = self._lines[position]
            if line.words:
                if line.indent <= indent:
                    break
                end = position + 1
        return end

    def _line(self, index: int) -> Line:
        return self._lines[index] if index < len(self._lines) else BLANK

    def _add(
        self,
        kind: BlockKind,
        line: Line,
        marker: int = 0,
    ) -> Block:
        number, indent, start = line.number, line.indent, line.start
        block = Block(
            kind, number, line.line_start, indent, indent + marker, start, start + marker, line.end
        )
        block.aside = number <= self._aside_until
        self._blocks.append(block)
        return block
