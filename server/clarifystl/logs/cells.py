"""A column of text cells as numbers, in whichever way they are written, or else as labels."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clarifystl.logs.floats import restored
from clarifystl.logs.model import ColumnError, Content
from clarifystl_models import units
from stl_grammar.trace import Array

SEPARATOR = "\0"  # between the cells of a column, which is kept as one string
MISSING = frozenset({"nan", "-nan", "null", "n/a", "#n/a", "<na>", "nat"})
# Among numbers these are gaps too, but an enum may well have a value `none`.
_MISSING_NUMBER = MISSING | {"", "na", "none", "-", "--", "–", "—"}
_NUMBER = re.compile(
    r"'?([-+−–]?)\s?((?:\d+(?:[.,]\d+|[ '’\u00a0\u202f\u2009]\d{3})*[.,]?|[.,]\d+))"
    r"([eE][-+−]?\d+)?\s*(\D.*)?"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1.234: a little over one, or over a thousand
_GROUPED = {
    ".": re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d*)?|\d*\.?\d*"),
    ",": re.compile(r"\d{1,3}(?:\.\d{3})+(?:,\d*)?|\d*,?\d*"),
}
_OTHER_MARK = {".": ",", ",": "."}


class Style(NamedTuple):
    """What the rest of the file says about a number that could be read in two ways."""

    delimiter: str = ","
    decimal_mark: str | None = None
    look_further: Callable[[], str | None] = lambda: None  # for the mark, through all of the file


def _parts(cell: str) -> tuple[str, str, str, str] | None:
    """The sign, digits, exponent and unit of a number."""
    match = _NUMBER.fullmatch(cell)
    if match is None or (match[4] and not units.is_unit(match[4])):
        return None
    digits = re.sub(r"[^\d.,]", "", match[2])
    if not any(pattern.fullmatch(digits) for pattern in _GROUPED.values()):
        return None
    return match[1], digits, match[3] or "", match[4] or ""


def is_number(cell: str) -> bool:
    return _parts(cell.strip()) is not None


def _decimal_mark(digits: str, exponent: str) -> str | None:
    marks = re.findall(r"[.,]", digits)
    if not marks or (_EITHER.fullmatch(digits) and not exponent):
        return None
    return _OTHER_MARK[marks[0]] if len(marks) > 1 and len(set(marks)) == 1 else marks[-1]


def style_of(cells: Iterable[str], delimiter: str) -> Style:
    numbers = filter(None, (_parts(cell.strip()) for cell in cells))
    marks = {_decimal_mark(digits, exponent) for _, digits, exponent, _ in numbers} - {None}
    return Style(delimiter, marks.pop() if len(marks) == 1 else None)


def parse(joined: str, style: Style) -> Content:
    if quick := _plain_numbers(joined, style):
        return quick
    cells = joined.split(SEPARATOR)
    codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    return spread(codes, np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells)), style)


def spread(cells: Iterable[str], rows: Array, style: Style) -> Content:
    """`rows` holds indices into the distinct `cells`."""
    distinct = [cell.strip() for cell in cells]
    table = _numbers(distinct, style) or _labels(distinct)
    marked = np.isnan(table.values) & np.array([bool(cell) for cell in distinct])
    return table._replace(values=table.values[rows], marked_missing=int(marked[rows].sum()))


def _plain_numbers(joined: str, style: Style) -> Content | None:
    """The common case, at the speed of `float`."""
    mark = style.decimal_mark or "."
    if re.search(f"[nN_{_OTHER_MARK[mark]}]", joined):
        return None
    if style.decimal_mark is None and style.delimiter == ";" and "." in joined:
        return None
    cells = joined.replace(",", ".").split(SEPARATOR)
    try:
        return Content(restored(np.array([cell or "nan" for cell in cells], np.float64)))
    except ValueError:
        return None


def _numbers(distinct: list[str], style: Style) -> Content | None:
    values = np.full(len(distinct), np.nan)
    written = {}
    for index, cell in enumerate(distinct):
        if re.fullmatch(r"[-+]?(?i:inf(inity)?)", cell):
            values[index] = float(cell)
        elif re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", cell):
            values[index] = int(cell, 16)
        elif parts := _parts(cell):
            written[index] = parts
        elif cell.casefold() not in _MISSING_NUMBER:
            return None
    if np.isnan(values).all() and not written:
        return None
    mark = _column_mark([parts[1:3] for parts in written.values()], style)
    for index, (sign, digits, exponent, _) in written.items():
        if not _GROUPED[mark].fullmatch(digits):
            raise ColumnError(f"mixes decimal points and decimal commas, as in “{distinct[index]}”")
        plain = digits.replace(_OTHER_MARK[mark], "").replace(",", ".") + exponent.replace("−", "-")
        values[index] = float(plain) * (1 if sign in ("", "+") else -1)
    in_cells = sorted({unit for *_, unit in written.values() if unit})
    if len(in_cells) > 1:
        raise ColumnError(f"mixes the units {' and '.join(in_cells)}")
    return Content(restored(values), unit=next(iter(in_cells), None))


def _column_mark(numbers: list[tuple[str, str]], style: Style) -> str:
    if own := next(filter(None, (_decimal_mark(*number) for number in numbers)), None):
        return own
    doubtful = next((digits for digits, _ in numbers if "," in digits), None)
    if style.delimiter == ";" and any(digits.isdecimal() for digits, _ in numbers):
        # Whatever writes 90 and not 90.000 would hardly give every other number three decimals.
        doubtful = doubtful or next((digits for digits, _ in numbers if "." in digits), None)
    if mark := style.decimal_mark or (style.look_further() if doubtful else "."):
        return mark
    name = "comma" if "," in (doubtful or "") else "point"
    raise ColumnError(
        f"has “{doubtful}”, whose {name} could mark decimals or thousands; "
        "save the log with decimal points and no thousands separators"
    )


def _labels(distinct: list[str]) -> Content:
    absent = MISSING | {""}
    present = dict.fromkeys(cell for cell in distinct if cell.casefold() not in absent)
    # Words first: a stray one among numbers is the label that an error should name.
    codes = {label: code for code, label in enumerate(sorted(present, key=is_number))}
    return Content(np.array([codes.get(cell, np.nan) for cell in distinct], float), tuple(codes))
