"""Finds the requirements among a document's blocks: IDs, lists and their lead-ins, and notes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clarifystl.documents.common import conditions, definitions, limits, notes, wording
from clarifystl.documents.common.blocks import Block, Passage
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Document, Format, Requirement

_PROSE = ("paragraph", "item")


class Place(NamedTuple):
    """The anchor of a requirement in prose. Its notes go under `last`, aligned with `first`."""

    first: Block
    last: Block


class _LeadIn(NamedTuple):
    words: str
    end: int  # the index of the first block after its list


def _is_aside(block: Block) -> bool:
    """A table of attributes, such as priority and status."""
    return (
        block.table is not None
        and block.table.columns.text is None
        and not any(block.table.definitions())
    )


def _joined(blocks: Sequence[Block]) -> list[Block]:
    """Without what is unseen, and with each sentence that a paragraph's end cuts made whole."""
    found: list[Block] = []
    for block in blocks:
        if found and _goes_on(found[-1], block) and _stands_alone(found[-1], block):
            above, rest = found[-1].passage, block.passage
            text = Text.join(" ", (above.text, rest.text.shifted(block.start - found[-1].start)))
            limits.check_requirement_length(len(text.text), f"line {found[-1].line}")
            whole = above._replace(text=text, force=wording.force(text.text), has_modal=True)
            whole = whole._replace(opens_list=rest.opens_list)
            found[-1] = replace(found[-1], end=block.end, after=block.after, passage=whole)
        elif block.kind != "unseen":
            found.append(block)
    return found


def _goes_on(above: Block, below: Block, words: str = "") -> bool:
    rest = below.passage
    return (
        not rest.id
        and below.kind == "paragraph"
        and rest.role == above.passage.role == "text"
        and above.aside == below.aside
        and wording.goes_on(words or above.passage.text.text, rest.text.text)
    )


def _stands_alone(above: Block, below: Block) -> bool:
    """The rest of an item may be that of its whole list, and a deeper paragraph may be an item."""
    is_own = above.kind == "paragraph" or (above.kind == "item" and above.passage.identified)
    return is_own and below.indent <= above.column


class Outline:
    def __init__(self, source: str, blocks: Sequence[Block]) -> None:
        self._source = source
        self._blocks = _joined(blocks)
        self._found: list[tuple[Requirement, int]] = []
        self._entries: list[definitions.Entry] = []
        self._headings: list[str] = []
        self._section = ""
        self._lead_ins: list[_LeadIn] = []
        self._bare_ids: set[Requirement] = set()  # an ID in prose, with no modal after it
        self._listed: set[Requirement] = set()  # in a specification, a listed "must" is enough
        self._decimal_commas = any(block.passage.decimal_comma for block in blocks)

    def document(self, format: Format, file_name: str) -> Document:
        index = 0
        while index < len(self._blocks):
            index = self._take(index)
        found = self._found
        casual = wording.is_casual(file_name, self._headings)
        if casual and all(owner in self._bare_ids for owner, _ in found if owner.id):
            found = [pair for pair in found if pair[0] not in self._bare_ids]  # ticket numbers
        has_ids = any(force == wording.IDENTIFIED and owner.id for owner, force in found)
        least = wording.least_force(file_name, casual=casual, has_ids=has_ids)
        commas = self._decimal_commas
        constants, terms = definitions.vocabulary(self._entries, decimal_commas=commas)
        requirements = [
            owner
            for owner, force in found
            if force >= least
            or owner.stored
            or (least < wording.SHALL and owner in self._listed)
            or wording.is_measured_in_specification(force, owner.section)
        ]
        return Document(self._source, format, requirements, constants, terms, commas)

    def _take(self, index: int) -> int:
        """Deal with one block and those that belong to it. Returns the index of the next."""
        block = self._blocks[index]
        passage = block.passage
        while self._lead_ins and self._lead_ins[-1].end <= index:
            self._lead_ins.pop()
        if passage.entry and (
            passage.entry.certain or definitions.DEFINING_SECTION.search(self._section)
        ):
            self._entries.append(passage.entry)
        if block.kind in _PROSE:
            if passage.role == "text":
                return self._take_prose(index)
            if passage.role == "label":
                return self._take_named(index, passage.title)
        elif block.kind == "heading":
            title = passage.title or passage.text.text
            if passage.identified:
                return self._take_named(index, title)
            self._section = f"{passage.id} {title}" if passage.id else title
            self._headings.append(title)
        elif block.kind == "directive":
            return self._take_named(index, passage.title)
        elif block.table is not None:
            self._found += block.table.requirements(self._section, self._lead_in())
            self._entries += block.table.definitions()
            self._decimal_commas = self._decimal_commas or block.table.has_decimal_comma()
        return index + 1

    def _take_prose(self, index: int) -> int:
        blocks = self._blocks
        block = blocks[index]
        passage = block.passage
        start = self._after_notes(index + 1)
        end = self._list_end(block, start)
        if end == start and conditions.announces(passage.text.text):
            self._lead_ins.append(_LeadIn(passage.text.text, self._run_end(passage, start)))
        if end == start:
            near = self._notes_after(index + 1)
            if passage.force or passage.identified or any(other.passage.note for other in near):
                self._add([block], passage, near)
            return start
        items = [item for item in blocks[start:end] if item.passage.role == "text"]
        if self._is_one_requirement(passage, items):
            if items and end < len(blocks):
                so_far = f"{passage.text.text} {items[-1].passage.text.text}"
                if _goes_on(blocks[end - 1], blocks[end], so_far):
                    items, end = [*items, blocks[end]], end + 1
            self._add([block, *items], passage, [*blocks[index + 1 : end], *self._notes_after(end)])
            return end
        *earlier, lead_in = wording.sentences(passage.text.text)
        if (passage.identified and (passage.has_modal or not wording.is_condition(lead_in))) or any(
            map(wording.force, earlier if passage.opens_list else [*earlier, lead_in])
        ):
            self._add([block], passage, blocks[index + 1 : start])
        if passage.opens_list and wording.is_condition(lead_in):
            self._lead_ins.append(_LeadIn(lead_in, end))
        return start

    def _run_end(self, lead: Passage, start: int) -> int:
        """The index after the table, or the unbroken run of requirements, that begins there."""
        blocks, end = self._blocks, start
        if start < len(blocks) and blocks[start].table is not None:
            return start + 1
        while end < len(blocks) and blocks[end].kind in _PROSE:
            passage = blocks[end].passage
            is_prose = blocks[end].kind != "item" and not (passage.identified or passage.has_modal)
            if passage.role == "text" and (is_prose or conditions.announces(passage.text.text)):
                break
            if lead.identified and passage.identified and not wording.is_child(passage.id, lead.id):
                break
            end += 1
        return end

    def _lead_in(self, own: str = "") -> str:
        return " ".join(filter(None, (*(lead_in.words for lead_in in self._lead_ins), own)))

    @staticmethod
    def _is_one_requirement(lead: Passage, items: Sequence[Block]) -> bool:
        if any(item.passage.identified for item in items):
            return False
        if lead.identified:
            return True
        outermost = [item for item in items if item.indent == items[0].indent]
        return lead.has_modal and not all(
            item.passage.has_modal or item.passage.text.text.endswith(":") for item in outermost
        )

    def _list_end(self, lead: Block, start: int) -> int:
        """The index after the list that `lead` opens at `start`; `start` if it opens none."""
        blocks = self._blocks
        least = lead.indent + (lead.kind == "item")
        if start == len(blocks) or blocks[start].indent < least:
            return start
        first = blocks[start]
        hangs = first.kind == "paragraph" and first.indent >= lead.column + (lead.kind != "item")
        opens = lead.passage.opens_list or lead.kind == "item" or first.indent > lead.column
        if not (first.kind == "item" or (hangs and lead.passage.opens_list)) or not opens:
            return start
        if first.passage.role == "field":
            return start
        end = start + 1
        completes_lead = not (first.passage.has_modal or first.passage.identified)
        while end < len(blocks):
            block = blocks[end]
            if block.kind == "item":
                aligned = block.indent >= first.indent or block.column == first.column
                apart = completes_lead and block.passage.identified and block.indent <= first.indent
                inside = block.indent >= least and aligned and not apart
            else:
                inside = block.kind == "paragraph" and block.indent > lead.column
            if not inside:
                break
            end += 1
        return end

    def _take_named(self, index: int, title: str) -> int:
        """The text under a directive, or under an ID that stands alone or in a heading."""
        blocks = self._blocks
        head = blocks[index]
        following = blocks[index + 1].indent if index + 1 < len(blocks) else 0
        enclosed = head.kind == "directive" and following > head.indent
        whole = enclosed or head.kind == "heading"
        body: list[Block] = []
        stated: list[tuple[str, str]] = []  # the fields that may give its condition
        closed = False
        end = index + 1
        while end < len(blocks):
            block = blocks[end]
            passage = block.passage
            if enclosed and block.indent <= head.indent:
                break
            if (block.kind == "other" and enclosed) or (whole and _is_aside(block)):
                closed = bool(body)
                stated += block.table.fields() if block.table else []
            elif block.kind not in _PROSE or passage.identified:
                break
            elif (whole or not body) and (field := conditions.as_field(passage.text.text)):
                stated.append(field)
                closed = bool(body)
            elif passage.role == "text":
                belongs = whole or not body or block.indent > body[0].indent
                if block.kind == "item" and body:
                    belongs = belongs or (body[0].kind != "item" and body[0].passage.opens_list)
                if not belongs or (closed and passage.force >= wording.SHALL):
                    break
                if not closed:
                    body.append(block)
            elif passage.role == "field" and not body and passage.text.text.endswith(":"):
                break
            elif passage.role == "field" or (passage.role == "note" and not whole):
                closed = bool(body)
            end += 1
        if body:
            force = max(block.passage.force for block in body)
            named = Passage("label", head.passage.text, head.passage.id, True, title, force)
            near = blocks[index + 1 : end]
            lead_in = f"{head.lead_in} {conditions.of_fields(stated)}".strip()
            self._add(body, named, near, lead_in, prose=head.kind != "directive")
        elif head.kind == "directive":
            empty = Text.verbatim("")
            name = head.passage.id
            requirement = Requirement(empty, head.end, head.line, name, title, self._section)
            self._found.append((requirement, wording.IDENTIFIED))
        elif head.kind == "heading":
            self._section = title
        return end

    def _after_notes(self, index: int) -> int:
        while index < len(self._blocks) and self._blocks[index].passage.role == "note":
            index += 1
        return index

    def _notes_after(self, start: int) -> Sequence[Block]:
        """The blocks up to the next text: a formula may stand below a rationale."""
        blocks, end = self._blocks, start
        while end < len(blocks) and blocks[end].passage.role in ("note", "field"):
            end += 1
        return blocks[start:end]

    def _add(
        self,
        body: Sequence[Block],
        head: Passage,
        near: Sequence[Block],
        lead_in: str = "",
        *,
        prose: bool = True,
    ) -> None:
        first = body[0]
        base = first.start
        if len(body) == 1:
            text = first.passage.text
        else:
            text = Text.join("\n", (self._part(block, base, block is first) for block in body))
            limits.check_requirement_length(len(text.text), f"line {first.line}")
        stored = tuple(
            [notes.shifted(note, b.start - base) for b in near if (note := b.passage.note)]
        )
        requirement = Requirement(
            text,
            base,
            first.line + self._source.count("\n", base, base + text.runs[0][2]),
            head.id,
            head.title,
            self._section,
            self._lead_in(lead_in) if self._lead_ins else lead_in,
            "",
            stored,
            Place(first if first.column <= body[-1].column else body[-1], body[-1]),
        )
        if prose and head.identified and not (head.force or stored):
            self._bare_ids.add(requirement)
        if first.kind == "item" and head.force >= wording.MUST:
            self._listed.add(requirement)
        self._found.append((requirement, wording.IDENTIFIED if head.identified else head.force))

    def _part(self, block: Block, base: int, is_first: bool) -> Text:
        text = block.passage.text.shifted(block.start - base)
        if block.kind != "item" or is_first:
            return text
        marker = self._source[block.marker_start : block.start].rstrip()
        start = block.marker_start - base
        space = Text.standing_for(" ", start + len(marker), block.start - base)
        return Text.concat([Text.verbatim(marker, start), space, text])
