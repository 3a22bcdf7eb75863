"""Which row of a table is its header, and which column holds what."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from clarifystl.documents.common import conditions, limits, notes, wording
from clarifystl.documents.common.rows import Row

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
    **conditions.NAMES,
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
BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")

force_of = lru_cache(maxsize=1 << 14)(wording.force)


@dataclass(frozen=True, slots=True)
class Columns:
    header: int | None  # the index of the header row
    roles: Mapping[str, int]
    text: int | None
    id: int | None
    named: bool  # the header or the IDs say that these are requirements
    exported: Mapping[str, int]  # the columns that an export added, by their headers


def exported_name(header: str) -> str | None:
    """Of a column or an attribute that an export added, however it has been respelt since."""
    match = re.fullmatch(r"\W*clarify[\W_]*stl[\W_]*([a-z]+)\W*", header[:100].casefold())
    return match and EXPORTED_PREFIX + match[1]


def header_role(header: str) -> str | None:
    """Jira writes "Custom field (Requirement ID)", and others "Value [ms]"."""
    header = header[:100].casefold()
    for words in (BRACKETED.sub("", header), *BRACKETED.findall(header)):
        if match := _ROLE.fullmatch(" ".join(re.split(r"[\s_.:*-]+", words)).strip()):
            return match.lastgroup
    return None


def roles_in(row: Row) -> dict[int, str]:
    return {c: role for c, cell in enumerate(row.cells) if (role := header_role(cell.text.text))}


def find_columns(rows: Sequence[Row], header: int | None) -> Columns:
    roles = {} if header is None else roles_in(rows[header])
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
        firm = sum(force_of(words[: limits.REQUIREMENT_CHARACTERS]) for words in filled[column])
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


def find_header(rows: Sequence[Row]) -> int | None:
    """Of the rows above the first requirement, the one with the most known column names."""
    best, best_rank = None, (False, 0, 0)
    below_a_sentence = False
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        words = [cell.text.text for cell in row.cells if cell.text.text]
        roles = roles_in(row).values()
        is_data = len(roles) < 2 and (
            any(force_of(cell[:1000]) for cell in words)
            or (len(words) > 1 and wording.is_id(words[0]))
        )
        if is_data and len(words) > 1:
            break
        below_a_sentence = below_a_sentence or is_data  # a title, or else a table of one column
        rank = ("stl" in roles, len(roles), len(words))
        if rank > best_rank and (len(roles) > 1 or not below_a_sentence):
            best, best_rank = index, rank
    return best
