"""The Markdown companion of a file that is only read. Its form is stored, so it may only grow.

    <!-- clarifystl companion {"source": "spec.docx", "file": "…", "content": "…"} -->

    ## Doors <!-- imported -->

    ### `R-4` Crash (table 2, row 5) <!-- imported 3fa2c1d0 -->

    Condition: While driving:

    > When a crash is detected, the doors shall unlock promptly.

    **Stale:** the source has changed since the notes below were written: … <!-- stale -->

    STL interpretation: …

An import writes the lines that end in a comment, and the condition and quotation below a
requirement's heading. All else belongs to people.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from clarifystl.documents.common import limits, notes, skipped, wording
from clarifystl.documents.common.blocks import (
    MARKER,
    REMEMBERED,
    line_end_of,
    read_block,
    without_lone_cr,
)
from clarifystl.documents.common.markup import MARKDOWN, MARKDOWN_QUOTE
from clarifystl.documents.common.prose import end_of_line_above, note_lines
from clarifystl.documents.common.text import Text
from clarifystl.documents.files import load, read_bytes
from clarifystl.documents.formats import COMPANION_MARK, format_for, format_named
from clarifystl.documents.formats.markdown import Markdown
from clarifystl.documents.model import (
    Document,
    DocumentError,
    Edit,
    ImportedFormat,
    Note,
    Notes,
    Requirement,
    Skipped,
)
from clarifystl_models.glossary import Definition, NamedValue

STALE = (
    "**Stale:** the source has changed since the notes below were written: ",
    " <!-- stale -->",
)
_IMPORTED_LINE = re.compile(
    r"^(?P<words>.*) <!-- (?:(?:imported|(?P<gone>gone)) (?P<stamp>[0-9a-f]{8})"
    r"|imported(?: (?P<data>\{.*\}))?) -->[ \t]*(?=\r?$)",
    re.MULTILINE,
)
_HEADING = re.compile(
    r"#+ (?:Gone: )?(?:(?P<ticks>`+) ?(?P<id>.+?) ?(?P=ticks)(?!`) ?)?(?P<title>.*?)"
    r"(?: ?(?<!\\)\((?P<place>(?:\\.|[^()\\])*)\))?"
)
_SOURCE_TEXT = re.compile(
    r"\s*(?:Condition: (?P<lead_in>.*(?:\n[^\s>].*)*)\s*)?(?P<quote>(?:>.*\n?)*)"
    rf"(?:\s*{re.escape(STALE[0])}(?P<changes>.*){STALE[1]})?"
)
_QUOTED_LINE = re.compile(r">[ \t]*(.*?)\s*$", re.MULTILINE)


class Origin(NamedTuple):
    """What a companion says of its source."""

    source: str  # the path, from the companion's folder
    file: str  # a hash of its bytes
    content: str  # and of what was read in it
    decimal_commas: bool = False


@dataclass(slots=True, eq=False)
class Entry:
    requirement: Requirement
    stamp: str  # of the text as it was imported
    gone: bool
    before: str  # what people wrote between the section's heading and this one
    after: str
    changes: str = ""  # of the source since its notes were written, as Markdown


@dataclass(slots=True)
class Contents:
    origin: Origin
    mark: tuple[int, int]
    preamble: str = ""
    entries: list[Entry] = field(default_factory=list)
    tail: str = ""
    constants: list[NamedValue] = field(default_factory=list)
    terms: list[Definition] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unseen: list[tuple[int, int]] = field(default_factory=list)


class _Body(NamedTuple):
    """What stands below a requirement's heading. Offsets count from the end of that."""

    lead_in: str
    text: Text
    end: int  # of the quotation, or of the line that calls its notes stale
    changes: str
    stored: tuple[Note, ...]
    comments: tuple[tuple[int, int], ...]


class Companion(Markdown):
    keeps_source = True

    def parse(self, source: str, path: Path | None) -> Document:
        contents = read_contents(source)
        requirements = [entry.requirement for entry in contents.entries if not entry.gone]
        vocabulary = (tuple(contents.constants), tuple(contents.terms))
        document = Document(source, self, requirements, *vocabulary, contents.origin.decimal_commas)
        document.skipped = [
            *(_standing(document, contents, path) if path else ()),
            *contents.skipped,
            *skipped.in_source(source, requirements, contents.unseen, MARKDOWN),
        ]
        return document

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        raise DocumentError(f"line {requirement.line}: this text is imported; change its source")

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        source = document.source
        edits: list[Edit] = []
        gap = line_end_of(source) * 2
        for owner, wanted in changes:
            assert isinstance(owner.anchor, int)
            end, now = owner.base + owner.anchor, owner.notes
            renewed = (wanted.interpretation or wanted.formula) != (
                now.interpretation or now.formula
            )
            if renewed and source.endswith(STALE[1], 0, end):
                edits.append(Edit(end_of_line_above(source, end - 1), end, ""))
            edits.extend(note_lines(source, owner, wanted, MARKDOWN, end, gap))
        return edits


def stamp_of(lead_in: str, text: str) -> str:
    return sha256(" ".join(f"{lead_in} {text}".split()).encode("utf-8", "replace")).hexdigest()[:8]


def content_of(document: Document) -> str:
    """A hash of what was read, wherever it stands."""
    facts = [f"{_spaced(r.id)} {stamp_of(r.lead_in, r.text)}" for r in document.requirements]
    facts += [f"{c.name} {c.value} {c.unit} {c.aliases}" for c in document.constants]
    facts += [f"{term.term} {term.meaning}" for term in document.terms]
    return hash_of("\n".join(facts).encode("utf-8", "replace"))


def hash_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


def _spaced(words: str | None) -> str:
    return " ".join((words or "").split())


def read_origin(source: str) -> tuple[Origin, tuple[int, int]]:
    source = without_lone_cr(source)
    mark = re.search(rf"^{COMPANION_MARK}(.*)-->[ \t]*(?=\r?$)", source, re.MULTILINE)
    try:
        found = json.loads(mark[1] if mark else "")
        texts = [str(found[key]) for key in ("source", "file", "content")]
        origin = Origin(texts[0], texts[1], texts[2], bool(found.get("decimal_commas")))
    except (ValueError, LookupError, TypeError, RecursionError):
        line = source.count("\n", 0, source.find(COMPANION_MARK)) + 1
        raise DocumentError(f"line {line}: the comment that names the source is damaged") from None
    assert mark is not None
    return origin, mark.span()


@lru_cache(maxsize=1)  # an import looks at it several times
def read_contents(source: str) -> Contents:
    source = without_lone_cr(source)
    contents = Contents(*read_origin(source))
    marks = list(_imported_lines(source))
    contents.preamble = source[: marks[0].start() if marks else len(source)]
    contents.unseen.append(contents.mark)
    section = ""
    loose: list[str] = []
    line, counted = 1, 0
    for mark, end in zip(marks, [*(m.start() for m in marks[1:]), len(source)], strict=False):
        line += source.count("\n", counted, mark.start())
        counted = mark.start()
        below = source[mark.end() : end]
        contents.unseen.append((mark.start(), end if mark["gone"] else mark.end()))
        if mark["stamp"] is None:
            if mark["data"]:
                _take_data(contents, mark, line)
            else:
                section = MARKDOWN.plain(mark["words"].lstrip("# ")).text
            loose += filter(None, [_trimmed(below)])
            continue
        body, base = _body(below), mark.end()
        limits.check_requirement_length(len(body.text.text), f"line {line}")
        identifier, title, place = _heading(mark["words"])
        first = line + below.count("\n", 0, body.text.start)
        requirement = Requirement(body.text, base, first, identifier, title, section, body.lead_in)
        requirement.stored, requirement.anchor, requirement.origin = body.stored, body.end, place
        after = _trimmed(below[body.end :])
        entry = Entry(requirement, mark["stamp"], bool(mark["gone"]), "\n\n".join(loose), after)
        entry.changes = body.changes
        contents.entries.append(entry)
        contents.unseen += [(base + start, base + stop) for start, stop in body.comments]
        loose = []
    contents.tail = "\n\n".join(loose)
    return contents


def _imported_lines(source: str) -> Iterator[re.Match[str]]:
    for ending in re.finditer(r" -->[ \t]*\r?$", source, re.MULTILINE):
        if mark := _IMPORTED_LINE.match(source, source.rfind("\n", 0, ending.start()) + 1):
            yield mark


def _trimmed(words: str) -> str:
    """Without the blank lines round it, but with its indent."""
    return re.sub(r"\A\s*\n", "", words).rstrip().replace("\r\n", "\n")


@lru_cache(maxsize=REMEMBERED)
def _heading(words: str) -> tuple[str | None, str, str]:
    match = _HEADING.fullmatch(words[:2000])
    if match is None:
        return None, words, ""
    title, place = (MARKDOWN.plain(match[part] or "").text for part in ("title", "place"))
    return match["id"], title, place


@lru_cache(maxsize=REMEMBERED)
def _body(raw: str) -> _Body:
    match = _SOURCE_TEXT.match(raw)
    assert match is not None
    spans: list[tuple[int, int]] = []
    wraps = False
    for line in _QUOTED_LINE.finditer(raw, *match.span("quote")):
        if wraps and line[1] and not MARKER.match(line[1]):
            spans[-1] = (spans[-1][0], line.end(1))
        elif line[1]:
            spans.append(line.span(1))
        wraps = bool(line[1])
    end = len(raw[: match.end()].rstrip())
    lines = [MARKDOWN_QUOTE.plain(raw[start:stop]).shifted(start) for start, stop in spans]
    text = Text.join("\n", lines) if any(line.text for line in lines) else Text.verbatim("", end)
    rest = raw[end:]
    stored, comments = [], [match.span("changes")] if match["changes"] else []
    for block in Markdown().scan(rest) if rest.strip() else ():
        if block.kind == "unseen":
            comments.append((end + block.start, end + block.end))
        elif block.kind in ("paragraph", "item"):
            read_block(rest, block, MARKDOWN)
            if block.passage.note:
                stored.append(notes.shifted(block.passage.note, end + block.start))
            elif block.passage.identified or (
                rest.startswith(">", block.line_start) and block.passage.force >= wording.SHALL
            ):
                break  # the notes below another requirement are not of this one
    lead_in = MARKDOWN.plain(match["lead_in"] or "").text
    return _Body(lead_in, text, end, match["changes"] or "", tuple(stored), tuple(comments))


def _take_data(contents: Contents, mark: re.Match[str], line: int) -> None:
    try:
        data = json.loads(mark["data"])
        if "constant" in data:
            aliases = tuple(map(str, data["aliases"]))
            unit = data["unit"] and str(data["unit"])
            value = Fraction(*map(int, data["value"]))
            contents.constants.append(NamedValue(str(data["constant"]), value, unit, aliases))
        elif "term" in data:
            contents.terms.append(Definition(str(data["term"]), str(data["means"])))
        elif "skipped" in data:
            text = MARKDOWN.plain(mark["words"]).slice(len("- "))
            passage = Requirement(text, mark.start(), line)
            contents.skipped.append(Skipped(passage, str(data["skipped"])))
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
        raise DocumentError(f"line {line}: the comment at its end is damaged") from None


def source_of(companion: Path, origin: Origin) -> Path:
    source = companion.parent / origin.source
    if not isinstance(format_named(format_for(source) or "text"), ImportedFormat):
        raise DocumentError(f"{origin.source} is no Word, PDF, Excel or ReqIF file")
    return source


def _standing(document: Document, contents: Contents, path: Path) -> Iterable[Skipped]:
    """Says so, if the companion and its source differ."""
    origin, (start, _) = contents.origin, contents.mark
    line = document.source.count("\n", 0, start) + 1
    at = Requirement(Text.verbatim(COMPANION_MARK.strip()), start, line)
    remedy = f"`clarifystl import` of {origin.source} brings it up to date, and keeps your notes."
    try:
        source = source_of(path, origin)
        if not source.is_file():
            raise DocumentError(f"{origin.source} is not there")
        status = source.stat()
        now = _content_now(source, origin, status.st_mtime_ns, status.st_size)
    except (DocumentError, OSError, ValueError) as error:
        yield Skipped(at, f"This companion cannot be compared with its source: {error}.")
        now = origin.content
    if now != origin.content:
        yield Skipped(at, f"This companion is behind its source. {remedy}", behind=True)
    elif content_of(document) != now:
        yield Skipped(at, f"The imported text has been edited here. {remedy}", behind=True)


@lru_cache(maxsize=64)
def _content_now(source: Path, origin: Origin, *_version: int) -> str:
    """Saving a file changes its bytes, and need not change what it says."""
    same = hash_of(read_bytes(source)) == origin.file
    return origin.content if same else content_of(load(source).document)
