"""Requirements that are written as forms: "ID: R-1", "Statement: …", "Rationale: …"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from clarifystl.documents.common import conditions, wording

_ID_KEY = re.compile(
    r"(?:(?:requirement|req\.?|unique) ?)?(?:u?id|identifier|identification|number|no\.?|#|tag)"
    r"|requirement|req\.?",
    re.IGNORECASE,
)
_STATEMENT_KEY = re.compile(
    r"(?:(?:requirement|req\.?|shall) )?(?:statement|description|text)|requirement", re.IGNORECASE
)
_FIELD = re.compile(r"(?P<key>[^\W\d][\w.#/-]*(?: [\w.#/()-]+){0,3})\s?:\s*")
_ONE_NAME = re.compile(r"\[?([\w.:/-]{1,80})\]?")
_MOST_LINES = 60  # between an ID and its statement


class Entry(NamedTuple):
    """A paragraph or a list item, or anything that ends a form."""

    words: str
    kind: Literal["paragraph", "item", "key", "break"]
    depth: int = 0


class Record(NamedTuple):
    """Of the entries from `start` to `end`, those in `statement` are the requirement's text."""

    id: str | None
    title: str
    start: int
    end: int
    statement: range
    cut: int  # the length of the label that opens the statement
    lead_in: str


class _Field(NamedTuple):
    key: str
    cut: int
    value: str


def is_form(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table has the names of its fields down the left, and not across the top."""
    keyed = [row for row in rows if len(row) > 1]
    return any(names_the_statement(row[0]) for row in keyed[1:]) and any(
        id_in(row[0], row[1]) for row in keyed
    )


def names_the_statement(key: str) -> bool:
    return _STATEMENT_KEY.fullmatch(key.rstrip(": ")) is not None


def id_in(key: str, value: str) -> str | None:
    """Of a form's row: "ID | R-1", or "R-1 | its title"."""
    if _ID_KEY.fullmatch(key.rstrip(": ")) and re.fullmatch(r"\S*\d\S*", value):
        return value
    return key if wording.is_id(key) else None


def find_records(entries: Sequence[Entry]) -> Iterator[Record]:
    fields = [_field(entry) for entry in entries]
    index = 0
    while index < len(entries):
        record = fields[index] and _record_at(entries, fields, index)
        if record:
            yield record
        index = record.end if record else index + 1


def names_a_field(key: str) -> bool:
    known = _ID_KEY.fullmatch(key) or _STATEMENT_KEY.fullmatch(key) or conditions.role_of(key)
    return bool(known or (wording.field(f"{key}:") and ":" not in key))


def _field(entry: Entry) -> _Field | None:
    if entry.kind == "key":
        return _Field(entry.words.rstrip(": "), len(entry.words), "")
    match = _FIELD.match(entry.words) if entry.kind != "break" else None
    if match is None or wording.is_id(match["key"]):
        return None
    key = match["key"]
    is_known = names_a_field(key)
    alone = match.end() == len(entry.words) and key.isupper() and not wording.MODAL.search(key)
    return _Field(key, match.end(), entry.words[match.end() :]) if is_known or alone else None


def _value(entries: Sequence[Entry], fields: Sequence[_Field | None], index: int) -> str:
    field = fields[index]
    if field is None or field.value:
        return field.value if field else ""
    below = index + 1 < len(entries) and fields[index + 1] is None
    return entries[index + 1].words if below else ""


def _whole_value(entries: Sequence[Entry], fields: Sequence[_Field | None], index: int) -> str:
    field, rest = fields[index], entries[index + 1 : _end_of_value(entries, fields, index)]
    parts = (field.value if field else "", *(entry.words for entry in rest))
    return ", ".join(part.rstrip(".,;") for part in parts if part)


def _id_at(entries: Sequence[Entry], fields: Sequence[_Field | None], index: int) -> str | None:
    field = fields[index]
    if field is None:
        return None
    if wording.is_id(field.key):
        return field.key
    name = _ID_KEY.fullmatch(field.key) and _ONE_NAME.fullmatch(_value(entries, fields, index))
    return name[1] if name else None


def _record_at(
    entries: Sequence[Entry], fields: Sequence[_Field | None], start: int
) -> Record | None:
    identifier, title = _id_at(entries, fields, start), ""
    for index in range(start, min(start + _MOST_LINES, len(entries))):
        field, named = fields[index], _id_at(entries, fields, index)
        if entries[index].kind == "break" or (named and index > start):
            return None
        if field is None:
            if wording.MODAL.search(entries[index].words) and index == start + 1:
                return None  # an ID with its statement right below it needs no form
            continue
        if field.key.lower() in ("title", "name") or field.key == named:
            title = _value(entries, fields, index)
        elif _STATEMENT_KEY.fullmatch(field.key) and not named:
            if identifier is None and field.key != "STATEMENT":
                return None
            last = _end_of_value(entries, fields, index)
            statement = range(index if field.value else index + 1, last)
            while (
                last < len(entries)
                and (other := fields[last])
                and not (_id_at(entries, fields, last) or _STATEMENT_KEY.fullmatch(other.key))
            ):
                last = _end_of_value(entries, fields, last)
            cut = field.cut if field.value else 0
            stated = (
                (role, _whole_value(entries, fields, n))
                for n, own in enumerate(fields[start:last], start)
                if own and (role := conditions.role_of(own.key))
            )
            return Record(
                identifier, title, start, last, statement, cut, conditions.lead_in(stated)
            )
        if identifier is None:
            return None
    return None


def _end_of_value(entries: Sequence[Entry], fields: Sequence[_Field | None], index: int) -> int:
    """A value beside its label takes in only the list that it opens."""
    field, head = fields[index], entries[index]
    end = index + 1
    while end < len(entries) and fields[end] is None and entries[end].kind != "break":
        entry = entries[end]
        listed = entry.depth > head.depth or (entry.kind == "item" and head.kind != "item")
        if field and field.value and not listed:
            break
        if end > index + 1 and (label := wording.label(entry.words)) and label.certain:
            break
        end += 1
    return end
