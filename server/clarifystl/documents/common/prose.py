"""What the formats made of paragraphs share: their notes are lines under the requirement."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from clarifystl.documents.common import limits, notes, rewriting, skipped, wording
from clarifystl.documents.common.blocks import Block, line_end_of, read_block
from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.outline import Outline, Place
from clarifystl.documents.common.tables import Slot, Table
from clarifystl.documents.model import (
    Approval,
    Document,
    DocumentError,
    Edit,
    Format,
    Notes,
    Requirement,
)
from clarifystl_models.analysis import Waiver

_NOT_INDENT = re.compile(r"[^\s>]")


class ProseFormat(Format):
    markup: ClassVar[Markup]

    @abstractmethod
    def scan(self, source: str) -> list[Block]:
        """The blocks of the source. Those whose passage is not yet read are read afterwards."""

    @abstractmethod
    def needs_blank_line(self, source: str, place: Place) -> bool:
        """Whether a blank line must stand before each note."""

    def markup_of(self, source: str, block: Block) -> Markup:
        return self.markup

    def indent_of(self, source: str, block: Block) -> str:
        """What a line must begin with to stand under the words of `block`."""
        return _NOT_INDENT.sub(" ", source[block.line_start : block.start])

    def parse(self, source: str, path: Path | None) -> Document:
        blocks = self.scan(source)
        indents: list[int] = []
        for block in blocks:
            if block.kind in ("paragraph", "item", "heading"):
                read_block(
                    source, block, self.markup_of(source, block) if block.indent else self.markup
                )
                if block.aside and block.passage.force < wording.SHALL:
                    block.passage = block.passage._replace(force=wording.NOTHING)
            if block.indent or indents:
                while indents and indents[-1] >= block.indent:
                    indents.pop()
                indents += [block.indent] if block.indent else []
                if len(indents) > limits.NESTING_LEVELS:
                    limits.check_nesting(len(indents), f"line {block.line}")
        document = self.outlined(source, blocks, path)
        if not (path and wording.is_legal(path.name)):
            unseen = [(block.start, block.end) for block in blocks if block.kind == "unseen"]
            found = skipped.in_source(source, document.requirements, unseen, self.markup)
            document.skipped = [*document.skipped, *found]
        return document

    def outlined(self, source: str, blocks: list[Block], path: Path | None) -> Document:
        return Outline(source, blocks).document(self, path.name if path else "")

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        anchor, source = requirement.anchor, document.source
        if isinstance(anchor, Slot):
            return anchor.rewrite(requirement, text)
        last = _place_of(requirement).last
        end = last.start + len(source[last.start : last.end].rstrip())
        return rewriting.rewrite(source, requirement, text, self.markup_of(source, last), end)

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        source = document.source
        line_end = line_end_of(source)
        edits: list[Edit] = []
        tables: defaultdict[Table, dict[int, Notes]] = defaultdict(dict)
        for requirement, wanted in changes:
            if isinstance(requirement.anchor, Slot):
                tables[requirement.anchor.table][requirement.anchor.row] = wanted
                continue
            place = _place_of(requirement)
            indent = self.indent_of(source, place.first)
            blank = line_end + indent.rstrip() if self.needs_blank_line(source, place) else ""
            end = place.last.after or place.last.end
            gap = blank + line_end + indent
            edits += note_lines(source, requirement, wanted, self.markup, end, gap)
        for table, rows in tables.items():
            edits += table.store(rows)
        return edits


def note_lines(
    source: str, requirement: Requirement, wanted: Notes, markup: Markup, end: int, gap: str
) -> Iterator[Edit]:
    """Change or remove the notes that are there, and add the rest in order, with `gap` between."""
    missing, now = notes.values_of(wanted), requirement.notes
    # Several formulas or interpretations count as one, and stay as they are while that one does.
    kept = [new for new in missing if new in (now.formula, now.interpretation)]
    missing = [new for new in missing if new not in kept]
    standing: list[tuple[int, int]] = []
    for value, span, _ in requirement.located_notes:
        end = max(end, span.end)
        same_kind = [new for new in missing if type(new) is type(value)]
        if any(type(new) is type(value) for new in kept):
            pass
        elif value in missing:
            missing.remove(value)
        elif same_kind and not isinstance(value, Waiver | Approval):
            missing.remove(same_kind[0])
            yield Edit(*span, notes.render(same_kind[0], markup))
        else:
            yield Edit(end_of_line_above(source, span.start), span.end, "")
            continue
        standing.append((notes.ORDER.index(type(value)), span.start))
    for value in missing:
        line, rank = notes.render(value, markup), notes.ORDER.index(type(value))
        below = next((start for other, start in standing if other > rank), None)
        yield Edit(end, end, gap + line) if below is None else Edit(below, below, line + gap)


def end_of_line_above(source: str, offset: int) -> int:
    """Where the nearest line above `offset` that is not blank ends."""
    line_start = _line_start(source, offset)
    while line_start:
        end = line_start - (2 if source.endswith("\r\n", 0, line_start) else 1)
        line_start = _line_start(source, end)
        if _NOT_INDENT.search(source, line_start, end):
            return end
    return 0


def _line_start(source: str, offset: int) -> int:
    start = source.rfind("\n", 0, offset) + 1
    return max(start, source.rfind("\r", start, offset) + 1)


def _place_of(requirement: Requirement) -> Place:
    if not isinstance(requirement.anchor, Place):
        raise DocumentError(f"line {requirement.line}: write the requirement's text first")
    return requirement.anchor
