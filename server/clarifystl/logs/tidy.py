"""A large CSV file at the speed of NumPy's parser. At any surprise, it is read cell by cell."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from clarifystl.logs import cells, timeline, timestamps
from clarifystl.logs.floats import restored
from clarifystl.logs.headers import Header
from clarifystl.logs.model import NOT_LOADED, ColumnError, Content
from stl_grammar.trace import Array

_PLAIN = re.compile(r"\s*(?:[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?|[nN]a[nN])\s*")
_LONG_WHOLE = re.compile(r"\s*\d{16,19}\s*")  # nanoseconds since 1970 do not fit in a float
_SPARE_CHARACTERS = 12  # for a later cell that is longer than any of the first


class Body(NamedTuple):
    data: bytes
    encoding: str
    skipped: int  # lines
    delimiter: str
    style: cells.Style


class Table(NamedTuple):
    columns: dict[int, Array]  # floats, or else the bytes of the cells
    body: Body

    def content(self, index: int) -> Content:
        if index not in self.columns:
            raise ColumnError(NOT_LOADED)
        values = self.columns[index]
        if values.dtype.kind != "S":
            return Content(restored(values), marked_missing=int(np.isnan(values).sum()))
        return _with_empty_cells(values) or self._distinct_cells(values)

    def timeline(
        self, index: int, header: Header, unit: str | None, place: Callable[[int], str]
    ) -> timeline.Timeline:
        values = self.columns[index]
        if values.dtype.kind != "S":
            return timeline.from_numbers(values, header, unit, place)
        joined = self._as_written(cells.SEPARATOR.encode().join(values.tolist()))
        return timeline.from_text(joined, header, unit, self.body.style, place)

    def _as_written(self, cell: bytes) -> str:
        had_commas = self.body.style.decimal_mark == ","
        return (cell.replace(b".", b",") if had_commas else cell).decode(self.body.encoding)

    def _distinct_cells(self, values: Array) -> Content:
        changes = np.append(True, values[1:] != values[:-1])
        distinct, codes = np.unique(values[changes], return_inverse=True)
        texts = map(self._as_written, distinct.tolist())
        return cells.spread(texts, codes[np.cumsum(changes) - 1], self.body.style)


def _with_empty_cells(values: Array) -> Content | None:
    filled = values != b""
    numbers = np.full(len(values), np.nan)
    try:
        numbers[filled] = values[filled].astype(np.float64)
    except ValueError:
        return None
    if (values.view(np.uint8) == ord("_")).any():  # to Python, 1_2 is 12
        return None
    return Content(restored(numbers), marked_missing=int(np.isnan(numbers[filled]).sum()))


def read(
    body: Body, first: Sequence[list[str]], width: int, wanted: Collection[int], time: int
) -> Table | None:
    """`first` are the first rows, which tell what each column holds."""
    data, delimiter, mark = body.data, body.delimiter, body.style.decimal_mark
    if body.encoding not in ("utf-8", "windows-1252") or not first:
        return None
    first = first[:-1] or first  # the last may end within a quoted cell
    if any(len(row) < width or any(row[width:]) for row in first):
        return None
    start = 0
    for _ in range(body.skipped):
        start = data.find(b"\n", start) + 1
    if mark == ",":
        if delimiter == "," or data.find(b".", start) >= 0:
            return None
        data = data.replace(b",", b".")
    elif mark is None and delimiter != "," and any(data.find(m, start) >= 0 for m in b".,"):
        return None
    samples = [[row[n] for row in first] for n in range(width)]
    # The last attempt allows for empty cells that come only later.
    for floats in (wanted, [time]):
        kinds = [_kind(samples[n], n in floats) if n in wanted else "S1" for n in range(width)]
        rows = _parse(data, start, delimiter, kinds + ["S1"] * (len(first[0]) - width))
        if rows is not None:
            columns = {n: np.ascontiguousarray(rows[f"f{n}"]) for n in wanted}
            whole = not any(map(_may_be_cut, columns.values())) and _is_all_times(columns[time])
            unnamed = any((rows[f"f{n}"] != b"").any() for n in range(width, len(first[0])))
            return Table(columns, body) if whole and not unnamed else None
    return None


def _kind(sample: list[str], may_be_float: bool) -> str:
    if may_be_float and all(map(_PLAIN.fullmatch, sample)):
        return "i8" if all(map(_LONG_WHOLE.fullmatch, sample)) else "f8"
    return f"S{max(len(cell.encode()) for cell in sample) + _SPARE_CHARACTERS}"


def _parse(data: bytes, start: int, delimiter: str, kinds: list[str]) -> Array | None:
    stream = io.BytesIO(data)
    stream.seek(start)
    try:
        # Latin-1 hands each byte on as it is.
        rows = np.loadtxt(
            stream,
            np.dtype([(f"f{n}", kind) for n, kind in enumerate(kinds)]),
            comments=None,
            delimiter=None if delimiter == " " else delimiter,
            quotechar='"',
            encoding="latin-1",
            ndmin=1,
        )
    except (ValueError, OverflowError):
        return None
    end = len(data)
    while end > start and data[end - 1] in b"\r\n":
        end -= 1
    # One row a line, or else an open quotation mark has swallowed some, or lines are miscounted.
    lines = np.count_nonzero(np.frombuffer(data, np.uint8)[start:end] == ord("\n")) + 1
    return rows if len(rows) == lines else None


def _may_be_cut(values: Array) -> bool:
    size = values.dtype.itemsize
    return values.dtype.kind == "S" and bool(values.view(np.uint8)[size - 1 :: size].any())


def _is_all_times(values: Array) -> bool:
    """Among text, a comment or a repeated header would get past the parser."""
    if values.dtype.kind != "S":
        return True
    initials = values.view(np.uint8)[:: values.dtype.itemsize]
    digits = bool(((initials >= ord("0")) & (initials <= ord("9"))).all())
    return digits and timestamps.is_timestamp(values[0].decode("latin-1"))
