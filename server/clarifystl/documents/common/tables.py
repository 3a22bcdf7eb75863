"""Tables of any format: the requirements and definitions in them."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from clarifystl.documents.common import conditions, limits, notes, records, skipped, wording
from clarifystl.documents.common.columns import (
    BRACKETED,
    find_columns,
    find_header,
    force_of,
    roles_in,
)
from clarifystl.documents.common.definitions import Entry, has_decimal_comma
from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.rows import Cell, Row
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import (
    DocumentError,
    Edit,
    Interpretation,
    Note,
    Notes,
    Requirement,
    StoredFormula,
)
from clarifystl_models.analysis import Span

STL_HEADER = "STL"
_FORM_ROWS = 40  # among which the first form has its ID and its statement
_LONGEST_HEADER = 30  # characters
_DITTO = re.compile(r"""\^\^|-? ?["”“〃] ?-?|''|ditto\.?|(?:same )?as above""", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-*•–]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]) ")
_NUMBERED_HEADING = re.compile(r"\d[\d.]* [^.]{1,80}")
_BLANK = ("", "-", "–", "—")


class Slot(NamedTuple):
    """The anchor of a requirement in a table."""

    table: Table
    row: int
    more_rows: int = 0  # over which its sentence goes on

    def rewrite(self, requirement: Requirement, text: str) -> list[Edit]:
        if self.more_rows:
            raise DocumentError(
                f"line {requirement.line}: it goes on over several rows; put it in one cell, "
                "or answer with --keep-source"
            )
        return self.table.rewrite(requirement, self.table.rows[self.row], text)


class Table(ABC):
    def __init__(self, source: str, rows: Sequence[Row], header: int | None = None) -> None:
        """Without `header`, the header row is looked for below any title rows."""
        limits.check_table_size(len(rows), max((len(row.cells) for row in rows), default=0))
        self.source = source
        self.rows = rows
        self.columns = find_columns(rows, find_header(rows) if header is None else header)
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

    def requirements(self, section: str = "", lead_in: str = "") -> list[tuple[Requirement, int]]:
        """Each that the rows may hold, with its force. `lead_in` governs the whole table."""
        if self.columns.text == 1 and (forms := self._forms(section, lead_in)):
            return [(requirement, wording.IDENTIFIED) for requirement in forms]
        found: list[tuple[Requirement, int]] = []
        for requirement, force in self._by_row(section, lead_in):
            if found and (whole := _continued(found[-1][0], requirement)):
                found[-1] = whole, max(found[-1][1], force_of(whole.text))
            else:
                found.append((requirement, force))
        return found

    def fields(self) -> list[tuple[str, str]]:
        """The names and values of a table of two columns. Empty for any other."""
        ours = {self.stl_column, self.interpretation_column, *self.columns.exported.values()}
        for row in self.rows:
            if any(row.words(c) for c in range(2, len(row.cells)) if c not in ours):
                return []
        return [(row.words(0).rstrip(": "), row.words(1)) for row in self.rows]

    def _forms(self, section: str, outer: str) -> list[Requirement]:
        """Each begins at the row of its ID. Nothing, unless the table has only whole forms."""
        if not records.is_form([(row.words(0), row.words(1)) for row in self.rows[:_FORM_ROWS]]):
            return []
        fields, found = self.fields(), []
        starts = [n for n, field in enumerate(fields) if records.id_in(*field)]
        for start, end in pairwise([*starts, len(fields)]):
            named = (n for n in range(start + 1, end) if records.names_the_statement(fields[n][0]))
            index = next(named, None)
            if index is None or not fields[index][1] or wording.MODAL.search(fields[start][1]):
                return []
            row, identifier = self.rows[index], records.id_in(*fields[start])
            limits.check_requirement_length(len(row.words(1)), f"line {row.line}")
            lead_in = f"{outer} {conditions.of_fields(fields[start:end])}".strip()
            stored = self._interpretation_in(row) + self._stl_notes_in(row)
            context = (identifier, "", section, lead_in, "", stored, Slot(self, index))
            found.append(Requirement(row.cells[1].text, row.start, row.line, *context))
        return found

    def _below(self, index: int) -> Table | None:
        """The rest, if this row is the header of another table, whose columns differ."""
        roles = roles_in(self.rows[index])
        if self.columns.header is None or roles == roles_in(self.rows[self.columns.header]):
            return None
        if "id" not in roles.values() or not {"statement", "description"} & set(roles.values()):
            return None
        rest = copy(self)
        rest.columns, rest.first_row = find_columns(self.rows, index), index + 1
        return rest if rest.columns.text is not None else None

    def _by_row(self, section: str, outer: str) -> Iterator[tuple[Requirement, int]]:
        columns = self.columns
        if columns.text is None:
            return
        title_column, section_column = columns.roles.get("title"), columns.roles.get("section")
        roles = {} if columns.header is None else roles_in(self.rows[columns.header])
        stating = [(r, c) for c, r in roles.items() if r in conditions.NAMES and c != columns.text]
        latest: defaultdict[int, str] = defaultdict(str)  # what each of those columns last said
        announced = parent = ""  # a condition in a row of its own, and that row's ID
        header = () if columns.header is None else self.rows[columns.header].words(columns.text)
        above: tuple[int, str, str] | None = None
        for index in range(self.first_row, len(self.rows)):
            row = self.rows[index]
            identifier, words = row.words(columns.id), row.words(columns.text)
            if len(words) < _LONGEST_HEADER and (rest := self._below(index)):
                yield from rest._by_row(section, outer)
                return
            if words == header or (identifier.isalpha() and _is_aside(identifier)):
                continue
            if columns.text < len(row.cells) and row.cells[columns.text].struck:
                continue
            if not words and above and identifier and identifier == above[1]:
                continue  # only its ID is merged with the row above
            if not words and not wording.is_id(identifier):
                heading = identifier or row.words(title_column) or row.words(0)
                if conditions.announces(heading):
                    announced, parent = heading, ""
                elif heading:
                    section, announced = heading, ""
                continue
            if conditions.announces(words):
                announced, parent = words, identifier
            elif parent and not wording.is_child(identifier, parent):
                announced = parent = ""
            limits.check_requirement_length(len(words), f"line {row.line}")
            if columns.text < len(row.cells):
                text = row.cells[columns.text].text
            else:
                text = Text.verbatim("", row.end - row.start)
            force = wording.IDENTIFIED if identifier and columns.named else force_of(words)
            if columns.id is None and (label := wording.label(words)) and label.certain:
                identifier, text, force = label.id, text.slice(label.end), wording.IDENTIFIED
            lead_in = outer
            if stating or announced:
                for _, column in stating:
                    if not _DITTO.fullmatch(row.words(column)):
                        latest[column] = row.words(column)
                own = conditions.lead_in((role, latest[column]) for role, column in stating)
                lead_in = " ".join(filter(None, (outer, announced * (announced != words), own)))
            here = (row.start + text.start, identifier, lead_in)
            if self.source and here == above:
                continue  # its cell is merged with the one above
            above = here
            stored = self._interpretation_in(row) + self._stl_notes_in(row)
            if not (identifier or force or stored) and _is_heading(row, words):
                section, announced = words, ""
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
        slots = (found.anchor for found in read if isinstance(found.anchor, Slot))
        texts = {(s.row + n, s.table.columns.text) for s in slots for n in range(s.more_rows + 1)}
        ours = (self.stl_column, self.interpretation_column, *self.columns.exported.values())
        for index, row in enumerate(self.rows):
            for column, cell in enumerate(row.cells):
                is_read = column in ours or (index, column) in texts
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
        bracketed = BRACKETED.search(self.rows[self.columns.header].words(roles["value"]))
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


_has_decimal_comma = lru_cache(maxsize=1 << 14)(has_decimal_comma)


def _continued(above: Requirement, rest: Requirement) -> Requirement | None:
    """The two as one, if the row has no ID of its own and ends the sentence or its list."""
    if rest.id not in (None, above.id) or rest.stored:
        return None
    assert isinstance(above.anchor, Slot) and isinstance(rest.anchor, Slot)
    more = above.anchor.more_rows + 1
    if rest.anchor.row != above.anchor.row + more or rest.lead_in not in (
        "",
        above.lead_in,
        above.text,
    ):
        return None
    opening = above.text.partition("\n")[0]
    listed = opening.endswith(":") and bool(above.id or wording.MODAL.search(opening))
    # Word's own list numbers are no part of a cell's text, and a heading is no item.
    unmarked = rest.text[:1].islower() or (
        rest.text.endswith((".", ";", ",")) and (more > 1 or opening == above.text)
    )
    is_item = listed and (
        _ITEM.match(rest.text) or (unmarked and not wording.MODAL.search(rest.text))
    )
    if not (is_item or wording.goes_on(above.text, rest.text)):
        return None
    parts = above.mapped, rest.mapped.shifted(rest.base - above.base)
    text = Text.join("\n" if is_item else " ", parts)
    limits.check_requirement_length(len(text.text), f"line {above.line}")
    return replace(above, mapped=text, anchor=above.anchor._replace(more_rows=more))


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
