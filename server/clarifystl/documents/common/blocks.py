"""The blocks that Markdown, reStructuredText and plain text are all made of."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from clarifystl.documents.common import definitions, limits, notes, wording
from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.tables import Table
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Note

# Room for every block of a document of 10,000 requirements with their formulas.
REMEMBERED = 1 << 15

MARKER = re.compile(
    r"(?:[-*+•‣◦▪–]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4}|#)\)|(?:\d{1,9}|[a-z]|[ivx]{2,4}|#)\.)"
    r"[ \t\u00a0]+"
)
# As in CommonMark, only these start a list in mid-sentence: a wrapped line may begin "20. ".
FIRST_MARKER = re.compile(r"[^\w(]|\(?[1aAi][.)]")
_SHORT_LINE = 60
_LONE_CR = re.compile(r"\r(?!\n)")
_LINE_END = re.compile(r"\r\n?|\n")
_FINISHED_FORMULA = re.compile(r"\[#[0-9a-f.]+\](?: \([^()]*\))?\s*$")
_SET_OFF = re.compile(r"(\*\*|__|``?)(?:(?!\1).){1,200}\1")
_CHECKBOX = re.compile(r"\[[ xX]\] ")
_POINTS_TO_A_LIST = re.compile(r" (?:following|follows|listed below)\b")


class Passage(NamedTuple):
    """What the words of a block are. It depends on nothing else, so it can be remembered."""

    role: Literal["text", "label", "field", "note", "empty"]
    text: Text  # without its label
    id: str | None = None
    identified: bool = False
    title: str = ""
    force: int = wording.NOTHING
    has_modal: bool = False
    opens_list: bool = False
    note: Note | None = None
    entry: definitions.Entry | None = None
    decimal_comma: bool = False


BlockKind: TypeAlias = Literal[
    "paragraph", "item", "heading", "directive", "table", "other", "unseen"
]

EMPTY = Passage("empty", Text.verbatim(""))


@dataclass(slots=True)
class Block:
    """A "directive" names the deeper blocks after it; "other" is code, a rule or the like.

    An "unseen" block is a comment, which no reader sees.
    """

    kind: BlockKind
    line: int
    line_start: int = 0
    indent: int = 0  # the column of the marker, or else of the words
    column: int = 0  # of the words
    marker_start: int = 0
    start: int = 0  # of the words
    end: int = 0  # of the last line, before its line end
    after: int = 0  # where notes go, if not at `end`
    passage: Passage = EMPTY
    table: Table | None = None
    aside: bool = False  # in a note or a tip, where only "shall" or an ID makes a requirement
    lead_in: str = ""  # of a form or a directive, from its fields for a condition or a mode


def split_lines(source: str) -> list[str]:
    """The lines that an editor shows. Each is followed by one character, and may end in CR."""
    return without_lone_cr(source).split("\n")


def without_lone_cr(source: str) -> str:
    """With every line ending in LF, and every offset unchanged."""
    return _LONE_CR.sub("\n", source) if "\r" in source else source


def line_end_of(source: str) -> str:
    match = _LINE_END.search(source)
    return match[0] if match else "\n"


@lru_cache(maxsize=REMEMBERED)
def starts_passage(words: str) -> int:
    """Does this line leave the paragraph above? 2: yes. 1: if that one's sentence has ended."""
    if notes.START.match(words) or (words[:1] in "*_" and wording.field(words)):
        return 2
    if wording.field(words):
        return 2 if words[0].isupper() else 0
    bare = words[:120].replace("**", "").replace("`", "")
    label = wording.label(bare, set_off=len(bare) if words[0] == "*" else -1)
    if label is None:
        return 0
    return 2 if label.certain and (words[0] == "*" or ":" in bare[: label.end]) else 1


def continues_note(source: str, block: Block, words: str) -> bool:
    """A note is one line, unless a formatter has wrapped it."""
    if starts_passage(words) or MARKER.match(words):
        return False
    note = source[block.start : min(block.end, block.start + limits.REQUIREMENT_CHARACTERS)]
    if _FINISHED_FORMULA.search(note[-80:]):
        return words.startswith("(covers ")
    if notes.WORDING.match(note):
        return not (note.rstrip().endswith((".", ":")) and words[0].isupper())
    ticks = note.count("``") if "``" in note else note.count("`")
    return (
        ticks % 2 == 1
        or note.count("(") > note.count(")")
        or words.startswith(("[#", "(covers ", "->", "&", "`"))
        # Only a long line can have been wrapped.
        or (words[0].islower() and len(note) > _SHORT_LINE and "STL answer" not in note)
    )


@lru_cache(maxsize=REMEMBERED)
def directive_passage(identifier: str | None, title: str, markup: Markup) -> Passage:
    return Passage("label", EMPTY.text, identifier or None, True, markup.plain(title[:1000]).text)


def read_block(source: str, block: Block, markup: Markup) -> None:
    raw = source[block.start : block.end]
    if len(raw) <= limits.REQUIREMENT_CHARACTERS:
        block.passage = read_passage(raw, markup)
    elif wording.MODAL.search(raw) or wording.label(raw[:200]):
        limits.check_requirement_length(len(raw), f"line {block.line}")


@lru_cache(maxsize=REMEMBERED)
def read_passage(raw: str, markup: Markup, bold: int = -1) -> Passage:
    """`bold` is where opening bold ends, in a format that has no markup for it."""
    if notes.START.match(raw) and (note := notes.parse(raw, markup)):
        return Passage("note", EMPTY.text, note=note)
    text = markup.plain(raw)
    if box := _CHECKBOX.match(text.text):
        text = text.slice(box.end())
    if not text.text:
        return EMPTY
    comma = definitions.has_decimal_comma(text.text)
    set_off = _SET_OFF.match(raw)
    set_off_end = text.text_offset(set_off.end() - len(set_off[1])) if set_off else -1
    if bold > 0:
        set_off_end = text.text_offset(bold)
    label = wording.label(text.text, set_off=set_off_end)
    title = label.title if label else ""
    if label:
        text, title = _without_label(raw, text, label, set_off_end)
    elif field := wording.field(text.text):
        if not field[0] or field[1] == len(text.text):
            return Passage("empty" if field[0] else "field", text, decimal_comma=comma)
        text = text.slice(field[1])
    words = text.text
    if label and not words:
        return Passage("label" if label.certain else "empty", text, label.id, label.certain, title)
    force = wording.force(words)
    has_modal = force >= wording.MUST or wording.MODAL.search(words) is not None
    entry = None if has_modal and "mean" not in words else definitions.entry_in(words)
    opens_list = words[-1] not in ".!?" or _POINTS_TO_A_LIST.search(words) is not None
    return Passage(
        "text",
        text,
        label.id if label else None,
        label is not None and label.certain,
        title,
        wording.NOTHING if entry and entry.certain else force,
        has_modal,
        opens_list,
        None,
        entry,
        comma,
    )


def _without_label(raw: str, text: Text, label: wording.Label, set_off: int) -> tuple[Text, str]:
    """The words after an ID, and the title that may stand between the two."""
    title_end = set_off
    if title_end <= label.end and (line_end := _LINE_END.search(raw)):
        # "REQ-1: Pump stop" on a line of its own, above the statement.
        first_line = text.text_offset(line_end.start())
        rest = text.text[first_line:].lstrip()
        if re.match(r"(?:The|When|If|While|An?|Upon|After) ", rest):
            title_end = first_line
    title = text.text[label.end : max(title_end, 0)].strip(" .:")
    rest = text.text[title_end:].lstrip(" .:–—-")
    if not title or wording.MODAL.search(title) or rest[:1].islower() or len(title.split()) > 8:
        return text.slice(label.end).strip(), label.title
    return text.slice(len(text.text) - len(rest)), title
