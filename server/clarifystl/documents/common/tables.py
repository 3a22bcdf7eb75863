"""Tables of any format: which column holds what, and the requirements and definitions in them."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from clarifystl.documents.common import limits, notes, skipped, wording
from clarifystl.documents.common.definitions import Entry, has_decimal_comma
from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import (
    Edit,
    Interpretation,
    Note,
    Notes,
    Requirement,
    StoredFormula,
)
from clarifystl_models.analysis import Span

STL_HEADER = "STL"
EXPORTED_PREFIX = "ClarifySTL "  # of the columns and attributes that an export adds

_SAMPLED_ROWS = 200
_TITLE_ROWS = 30
_REQUIREMENT = r"(?:requirements?|req|anforderung|exigence)"
_HEADERS = {
    "stl": r"stl(?: formula)?",
    "interpretation": r"stl interpretation",
    "id": rf"(?:(?:{_REQUIREMENT}|object|item|issue|unique|foreign) ?)?"
    r"(?:u?id|identifier|key|no|nr|number|#|ref|tag)",
    "statement": rf"(?:\w+ )?{_REQUIREMENT}(?: (?:text|statement|description))?"
    r"|(?:shall )?statement|(?:object |primary )?text",
    "description": r"description|desc|beschreibung|specification|content|details?",
    "title": rf"(?:{_REQUIREMENT} )?(?:title|summary|heading)|object heading",
    "name": r"(?:(?:constant|parameter) )?name|constants?|parameters?|terms?|threshold|limit",
    "symbol": r"symbol",
    "value": r"values?|definition|meaning",
    "unit": r"units?",
    "condition": r"(?:pre)?conditions?|trigger|when",
    "mode": r"(?:operating )?modes?",
    "section": r"section|chapter",
    "aside": r".*\b(?:clarifystl|rationale?|comments?|notes?|remarks?|justification"
    r"|verification|tests?|parent|expected|acceptance)\b.*",
}
_ROLE = re.compile(
    "|".join(
        f"(?P<{role}>{_HEADERS[role]})"
        for role in sorted(_HEADERS, key=lambda role: role != "aside")
    )
)
_NO_CONDITION = re.compile(r"[-–—*]?|(?:all|any)(?: modes?)?|always|none|n/?a", re.IGNORECASE)
_OPENED_CONDITION = re.compile(r"(?:when(?:ever)?|while|if|during|(?:up)?on|in|at|after) ", re.I)
_NUMBERED_HEADING = re.compile(r"\d[\d.]* [^.]{1,80}")
_BLANK = ("", "-", "–", "—")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


class Cell(NamedTuple):
    """Offsets count from the start of the row."""

    text: Text
    start: int
    end: int
    struck: bool = False  # all of its words are struck out


EMPTY_CELL = Cell(Text.verbatim(""), 0, 0)


class Row(NamedTuple):
    cells: Sequence[Cell]
    start: int
    end: int
    line: int

    def words(self, column: int | None) -> str:
        if column is None or column >= len(self.cells) or not self.cells:
            return ""
        return self.cells[column].text.text


@dataclass(frozen=True, slots=True)
class Columns:
    header: int | None  # the index of the header row
    roles: Mapping[str, int]
    text: int | None
    id: int | None
    named: bool  # the header or the IDs say that these are requirements
    exported: Mapping[str, int]  # the columns that an export added, by their headers


class Slot(NamedTuple):
    """The anchor of a requirement in a table."""

    table: Table
    row: int


class Table(ABC):
    def __init__(self, source: str, rows: Sequence[Row], header: int | None = None) -> None:
        """Without `header`, the header row is looked for below any title rows."""
        limits.check_table_size(len(rows), max((len(row.cells) for row in rows), default=0))
        self.source = source
        self.rows = rows
        self.columns = _find_columns(rows, _find_header(rows) if header is None else header)
        self.stl_column = self.columns.roles.get("stl")
        self.interpretation_column = self.columns.roles.get("interpretation")
        self._headed: type = StoredFormula  # what the header of `stl_column` stands for
        self.first_row = 0 if self.columns.header is None else self.columns.header + 1

    @abstractmethod
    def notes_in(self, row: Row, cell: Cell) -> tuple[Note, ...]:
        """The notes in a cell of the STL column, with offsets from the start of the row."""

    @abstractmethod
    def rewrite(self, requirement: Requirement, row: Row, text: str) -> list[Edit]: ...

    @abstractmethod
    def set_notes(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        """Edits for these rows, which also add the STL column if there is none."""

    def render(self, wanted: Notes, markup: Markup) -> str:
        """A cell of the STL column. Its header, if it has one, stands in for the label."""
        headed = None if self.columns.header is None else self._headed
        return markup.line_break.join(notes.render_all(wanted, markup, headed=headed))

    def store(self, notes_by_row: Mapping[int, Notes]) -> list[Edit]:
        """Like `set_notes`, but interpretations go to their own column, where there is one."""
        column = self.interpretation_column
        if column is None:
            return self.set_notes(notes_by_row)
        own: dict[int, Notes] = {}
        rest: dict[int, Notes] = {}
        for index, wanted in notes_by_row.items():
            row = self.rows[index]
            if column < len(row.cells):
                if wanted.interpretation != _as_notes(self._interpretation_in(row)).interpretation:
                    own[index] = Notes(interpretation=wanted.interpretation)
                wanted = replace(wanted, interpretation=None)
            if wanted != _as_notes(self._stl_notes_in(row)):
                rest[index] = wanted
        twin = copy(self)
        twin.stl_column, twin._headed = column, Interpretation
        return (twin.set_notes(own) if own else []) + (self.set_notes(rest) if rest else [])

    def notes_as_text(self, row: Row) -> str:
        """All of a row's notes, as one cell would hold them."""
        return joined_notes(row.words(self.stl_column), row.words(self.interpretation_column))

    def _stl_notes_in(self, row: Row) -> tuple[Note, ...]:
        column = self.stl_column
        if column is None or not row.words(column):
            return ()
        return self.notes_in(row, row.cells[column])

    def _interpretation_in(self, row: Row) -> tuple[Note, ...]:
        column = self.interpretation_column
        if column is None or row.words(column) in _BLANK:
            return ()
        text = row.cells[column].text
        return (notes.wording_in(text, Span(text.start, text.end)),)

    def requirements(self, section: str = "") -> Iterator[tuple[Requirement, int]]:
        """Each row that may be a requirement, with its force."""
        columns = self.columns
        if columns.text is None:
            return
        title_column, section_column = columns.roles.get("title"), columns.roles.get("section")
        conditional = "condition" in columns.roles or "mode" in columns.roles
        header = () if columns.header is None else self.rows[columns.header].words(columns.text)
        above: tuple[int, str, str] | None = None
        for index in range(self.first_row, len(self.rows)):
            row = self.rows[index]
            identifier, words = row.words(columns.id), row.words(columns.text)
            if words == header or (identifier.isalpha() and _is_aside(identifier)):
                continue
            if columns.text < len(row.cells) and row.cells[columns.text].struck:
                continue
            if not words and above and identifier and identifier == above[1]:
                continue  # only its ID is merged with the row above
            if not words and not wording.is_id(identifier):
                section = identifier or row.words(title_column) or row.words(0) or section
                continue
            limits.check_requirement_length(len(words), f"line {row.line}")
            if columns.text < len(row.cells):
                text = row.cells[columns.text].text
            else:
                text = Text.verbatim("", row.end - row.start)
            force = wording.IDENTIFIED if identifier and columns.named else _force(words)
            if columns.id is None and (label := wording.label(words)) and label.certain:
                identifier, text, force = label.id, text.slice(label.end), wording.IDENTIFIED
            lead_in = self._lead_in(row) if conditional else ""
            here = (row.start + text.start, identifier, lead_in)
            if self.source and here == above:
                continue  # its cell is merged with the one above
            above = here
            stored = self._interpretation_in(row) + self._stl_notes_in(row)
            if not (identifier or force or stored) and _is_heading(row, words):
                section = words
            title = row.words(title_column) if title_column != columns.text else ""
            requirement = Requirement(
                text,
                row.start,
                row.line + self.source.count("\n", row.start, row.start + max(text.start, 0)),
                identifier or None,
                "" if title == identifier else title,
                row.words(section_column) or section,
                lead_in,
                stored=stored,
                anchor=Slot(self, index),
            )
            yield requirement, wording.IDENTIFIED if stored else force

    def _lead_in(self, row: Row) -> str:
        """A condition in a column of its own governs the row, as a lead-in does a list."""
        lead_ins = []
        for role in ("mode", "condition"):
            column = self.columns.roles.get(role)
            words = row.words(column).rstrip(".,:")
            if column == self.columns.text or _NO_CONDITION.fullmatch(words):
                continue
            if not _OPENED_CONDITION.match(words):
                words = (
                    f"In {words.removesuffix(' mode')} mode" if role == "mode" else f"When {words}"
                )
            lead_ins.append(f"{words}:")
        return " ".join(lead_ins)

    def listed_requirements(self) -> list[Requirement]:
        """Of a table that is a whole file or sheet. In a column of requirements, all text is."""
        declared = self.columns.roles.get("statement", -1) == self.columns.text
        return [
            requirement
            for requirement, force in self.requirements()
            if force or (declared and self.columns.id is None)
        ]

    def unread_cells(self, read: Iterable[Requirement]) -> Iterator[tuple[Row, int]]:
        """The rows and columns of the cells that say "shall", and hold none of these."""
        rows = {found.anchor.row for found in read if isinstance(found.anchor, Slot)}
        ours = (self.stl_column, self.interpretation_column, *self.columns.exported.values())
        for index, row in enumerate(self.rows):
            for column, cell in enumerate(row.cells):
                is_read = column in ours or (column == self.columns.text and index in rows)
                if cell.text.text and not is_read and skipped.SHALL.search(cell.text.text):
                    yield row, column

    def definitions(self) -> Iterator[Entry]:
        roles = self.columns.roles
        if (
            "value" not in roles
            or self.columns.header is None
            or not {"symbol", "name"} & set(roles)
        ):
            return
        bracketed = _BRACKETED.search(self.rows[self.columns.header].words(roles["value"]))
        for row in self.rows[self.first_row :]:
            unit = row.words(roles.get("unit")).strip("-–—") or (bracketed[1] if bracketed else "")
            meaning = row.words(roles["value"])
            if unit and meaning[-1:].isdigit():
                meaning += f" {unit}"
            for role in ("symbol", "name"):
                yield Entry(row.words(roles.get(role)), meaning)

    def has_decimal_comma(self) -> bool:
        columns = {self.columns.text, self.columns.roles.get("value")} - {None}
        rows = self.rows[self.first_row :]
        return any(_has_decimal_comma(row.words(column)) for column in columns for row in rows)


_force = lru_cache(maxsize=1 << 14)(wording.force)
_has_decimal_comma = lru_cache(maxsize=1 << 14)(has_decimal_comma)


def _is_aside(name: str) -> bool:
    """Of a row such as "Rationale", under the requirement that it is about."""
    field = wording.field(f"{name}:")
    return field is not None and not field[0]


def _is_heading(row: Row, words: str) -> bool:
    alone = sum(bool(cell.text.text) for cell in row.cells) == 1 < len(row.cells)
    return alone and _NUMBERED_HEADING.fullmatch(words) is not None


def _as_notes(stored: tuple[Note, ...]) -> Notes:
    return Requirement(Text.verbatim(""), 0, 0, stored=stored).notes


def joined_notes(stl: str, interpretation: str) -> str:
    """For a listing, which has one place for what its source keeps in two columns."""
    if interpretation in _BLANK:
        return stl
    label = "" if notes.WORDING.match(interpretation) else "STL interpretation: "
    return f"{stl} {label}{interpretation}".lstrip()


def exported_name(header: str) -> str | None:
    """Of a column or an attribute that an export added, however it has been respelt since."""
    match = re.fullmatch(r"\W*clarify[\W_]*stl[\W_]*([a-z]+)\W*", header[:100].casefold())
    return match and EXPORTED_PREFIX + match[1]


def header_role(header: str) -> str | None:
    """Jira writes "Custom field (Requirement ID)", and others "Value [ms]"."""
    header = header[:100].casefold()
    for words in (_BRACKETED.sub("", header), *_BRACKETED.findall(header)):
        if match := _ROLE.fullmatch(" ".join(re.split(r"[\s_.:*-]+", words)).strip()):
            return match.lastgroup
    return None


def _roles(row: Row) -> dict[int, str]:
    return {c: role for c, cell in enumerate(row.cells) if (role := header_role(cell.text.text))}


def _find_columns(rows: Sequence[Row], header: int | None) -> Columns:
    roles = {} if header is None else _roles(rows[header])
    body = rows[0 if header is None else header + 1 :][:_SAMPLED_ROWS]
    if header is None:
        labelled = (len(row.cells) - 1 for row in rows if notes.START.match(row.words(-1)))
        roles = dict.fromkeys(labelled, "stl")
    found: dict[str, int] = {}
    for column, role in roles.items():
        found.setdefault(role, column)
    names = () if header is None else (exported_name(c.text.text) for c in rows[header].cells)
    exported = {name: column for column, name in enumerate(names) if name}
    roles |= dict.fromkeys(exported.values(), "aside")
    width = max((len(row.cells) for row in body), default=0)
    usable = [c for c in range(width) if roles.get(c) not in ("stl", "interpretation", "aside")]
    filled = {c: [words for row in body if (words := row.words(c))] for c in usable}
    with_ids = [
        c for c in usable if 2 * sum(map(wording.is_id, filled[c][:20])) > len(filled[c][:20])
    ]
    identifier = next((c for c in with_ids if roles.get(c) == "id"), found.get("id"))
    if (
        header is not None
        and identifier is not None
        and "".join(filled.get(identifier, ())).isdigit()
    ):
        # A tool's own serial number often stands before the requirement's ID.
        ids = [c for c in roles if roles[c] == "id" and "req" in rows[header].words(c).lower()]
        identifier = next((c for c in ids if filled.get(c)), identifier)
    if with_ids and identifier not in with_ids:
        unique = [c for c in with_ids if 2 * len(set(filled[c])) > len(filled[c])]
        first = unique[0] if unique else None
        if identifier is None or (first is not None and roles.get(first) == "statement"):
            identifier = first

    def rank(column: int) -> tuple[bool, bool, int, int]:
        firm = sum(_force(words[: limits.REQUIREMENT_CHARACTERS]) for words in filled[column])
        declared = roles.get(column) in ("statement", "description")
        return firm > 0 and declared, firm > 0 or declared, firm, sum(map(len, filled[column]))

    text = max((c for c in usable if c != identifier and filled[c]), key=rank, default=None)
    if text is None or not rank(text)[1]:
        return Columns(header, found, None, None, False, exported)
    id_words = "" if header is None else rows[header].words(identifier).casefold()
    named = (
        "statement" in found
        or "req" in id_words
        or (identifier is not None and rank(text)[2] > 0)
        or (identifier in with_ids and roles.get(identifier or 0) == "id")
    )
    return Columns(header, found, text, identifier, named, exported)


def _find_header(rows: Sequence[Row]) -> int | None:
    """Of the rows above the first requirement, the one with the most known column names."""
    best, best_rank = None, (False, 0, 0)
    below_a_sentence = False
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        words = [cell.text.text for cell in row.cells if cell.text.text]
        roles = _roles(row).values()
        is_data = len(roles) < 2 and (
            any(_force(cell[:1000]) for cell in words)
            or (len(words) > 1 and wording.is_id(words[0]))
        )
        if is_data and len(words) > 1:
            break
        below_a_sentence = below_a_sentence or is_data  # a title, or else a table of one column
        rank = ("stl" in roles, len(roles), len(words))
        if rank > best_rank and (len(roles) > 1 or not below_a_sentence):
            best, best_rank = index, rank
    return best
