"""Plain text: paragraphs, lists and IDs, as people type them."""

from __future__ import annotations

import re

from clarifystl.documents.common import notes, wording
from clarifystl.documents.common.blocks import (
    FIRST_MARKER,
    MARKER,
    Block,
    continues_note,
    split_lines,
    starts_passage,
)
from clarifystl.documents.common.markup import PLAIN
from clarifystl.documents.common.outline import Place
from clarifystl.documents.common.prose import ProseFormat

_RULE = re.compile(r"([-=~*_#])\1{2,}\s*$")
_HEADING = re.compile(r"#{1,6} |\d{1,3}(?:\.\d{1,3})*\.? (?=[A-Z][^.:;,]{0,60}$)")
_SWITCH = re.compile(r"(?:#|//|%|<!--)\s*clarifystl:")  # a comment that turns checking off or on
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|This|That|These|Those|Otherwise|Then|Else)\b")


class PlainText(ProseFormat):
    name = "text"
    markup = PLAIN

    def scan(self, source: str) -> list[Block]:
        blocks: list[Block] = []
        open_block: Block | None = None
        offset = 0
        lines = split_lines(source)
        for number, raw in enumerate(lines, 1):
            line_start, offset = offset, offset + len(raw) + 1
            line = raw.removesuffix("\r")
            words = line.lstrip()
            end = line_start + len(line)
            if not words or _SWITCH.match(words):
                open_block = None
            elif _RULE.match(words):
                if open_block and open_block.line == number - 1 and _is_title(lines[number - 2]):
                    open_block.kind = "heading"
                else:
                    blocks.append(Block("other", number))
                open_block = None
            elif open_block and _continues(source, open_block, line, words):
                open_block.end = end
            else:
                at = end - len(words)
                indent = len(source[line_start:at].expandtabs())
                alone = open_block is None and not "".join(lines[number : number + 1]).strip()
                heading = _HEADING.match(words) if alone and _is_title(words) else None
                marker = heading or MARKER.match(words)
                start = at + (marker.end() if marker else 0)
                column = len(source[line_start:start].expandtabs())
                open_block = Block("paragraph", number, line_start, indent, column, at, start, end)
                if marker:
                    # Under a lead-in, even a lone "1. Speed" is an item.
                    listed = (
                        blocks
                        and blocks[-1].kind in ("item", "paragraph")
                        and (blocks[-1].kind == "item" or source[blocks[-1].end - 1] == ":")
                    )
                    is_item = heading is None or (listed and MARKER.match(words))
                    open_block.kind = "item" if is_item else "heading"
                blocks.append(open_block)
        return blocks

    def needs_blank_line(self, source: str, place: Place) -> bool:
        return False


def _is_title(words: str) -> bool:
    return not wording.MODAL.search(words) and not notes.START.match(words.lstrip())


def _continues(source: str, block: Block, line: str, words: str) -> bool:
    leaves = starts_passage(words)
    if notes.START.match(source, block.start):
        return continues_note(source, block, words)
    ending = source[max(block.end - 8, 0) : block.end].rstrip()[-1:]
    if MARKER.match(words):
        return block.kind != "item" and ending not in ".:;," and not FIRST_MARKER.match(words)
    if leaves:
        return leaves == 1 and ending not in ".:;"
    # One requirement a line, with no blank lines between them.
    return not (
        ending == "."
        and words[0].isupper()
        and len(line) - len(words) <= block.indent
        and not _REFERS_BACK.match(words)
        and wording.MODAL.search(words)
        and not wording.label(source[block.start : min(block.end, block.start + 200)])
    )
