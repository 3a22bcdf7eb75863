"""A laid-out document, such as Word or PDF, as the paragraphs and tables that a reader sees."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Shift: TypeAlias = Literal["", "raised", "lowered"]

_NO_EXPONENT = re.compile(r"(?:st|nd|rd|th|TM|°[CF]|[®™©°*†‡.,]*)\s*$")
_DEGREE = re.compile(r"^[oO0º](?=[CF]?\s*$)")
_UNDERLINED = str.maketrans("<>+", "≤≥±")
# Adobe's Symbol font shows these signs in place of Latin letters.
_SYMBOL_FONT = dict(
    zip(
        "£³±°´¹»¸×®¬¥Ö·-abgdehqlmnprstfwDWSP",
        "≤≥±°×≠≈÷·→←∞√•−αβγδεηθλµνπρστφωΔΩΣΠ",
        strict=True,
    )
)
_SYMBOL_AREA = 0xF000  # where Word keeps the characters of symbol fonts
_PRIVATE_SIGNS = {_SYMBOL_AREA + code: chr(code) for code in b" 0123456789<=>+%().,/"} | {
    _SYMBOL_AREA + ord(letter): sign for letter, sign in _SYMBOL_FONT.items()
}
_PRIVATE_SIGNS[ord("\N{NON-BREAKING HYPHEN}")] = "-"
_SIGNS = _PRIVATE_SIGNS | {ord(letter): sign for letter, sign in _SYMBOL_FONT.items()}


@dataclass(slots=True, eq=False)
class Paragraph:
    text: str
    place: str
    number: str = ""  # an automatic number, a drawn bullet or a hidden ID: not part of `text`
    indent: float = 0  # in points
    heading: bool = False
    bold: int = 0  # how many characters at its start are bold
    key: bool = False  # it names the field that follows, as the left cell of a form does
    skipped: str = ""  # what it is, if it is not read: "a footnote"
    start: int = -1  # of `text` in the document's source, once that is written


@dataclass(slots=True, eq=False)
class GridRow:
    """A cell that is merged with the one above it is that very list."""

    cells: list[list[Part]]
    place: str


@dataclass(slots=True, eq=False)
class Grid:
    rows: list[GridRow] = field(default_factory=list)


Part: TypeAlias = Paragraph | Grid


def shift_sign(shift: Shift, words: str) -> str:
    """What goes before raised or lowered words, so that 10⁵ does not become 105."""
    if not shift or _NO_EXPONENT.match(words):
        return ""
    return "^" if shift == "raised" else "_"


def as_meant(words: str, shift: Shift, *, underlined: bool = False) -> str:
    """Of the same length. Typists raise an "o" for degrees, and underline "<" for ≤."""
    if shift == "raised":
        return _DEGREE.sub("°", words)
    return words.translate(_UNDERLINED) if underlined and words.strip() in "<>+" else words


def as_shown(words: str, *, symbol_font: bool = False) -> str:
    """Of the same length. In the Symbol font, "ms" shows as µs and "£" as ≤."""
    if symbol_font:
        return words.translate(_SIGNS)
    return words if words.isascii() else words.translate(_PRIVATE_SIGNS)


def paragraphs_of(parts: list[Part]) -> list[Paragraph]:
    """In reading order, with those of tables."""
    found: list[Paragraph] = []
    for part in parts:
        if isinstance(part, Paragraph):
            found.append(part)
        else:
            cells = {id(cell): cell for row in part.rows for cell in row.cells}
            found += [paragraph for cell in cells.values() for paragraph in paragraphs_of(cell)]
    return found
