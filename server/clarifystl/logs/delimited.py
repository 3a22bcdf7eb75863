"""CSV and its relatives. The delimiter and the header are found by looking for the time column."""

from __future__ import annotations

import csv
import io
import itertools
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from clarifystl.documents.encoding import decode
from clarifystl.documents.model import DocumentError
from clarifystl.logs import cells, timeline, timestamps
from clarifystl.logs.headers import DATE_NAMES, Header, key, parse_header, time_column
from clarifystl.logs.model import Column, Content, Log, LogError
from clarifystl_models import units

_DELIMITERS = (",", ";", "\t", "|", " ")
_OPENING_LINES = 300  # the header is among them
_BATCH = 256  # rows held as separate strings; more would wake the garbage collector
_COMMENT_MARKS = ("#", "//", "%")

_Row = tuple[int, list[str]]  # the line on which it ends, and its cells


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    headers: list[Header]
    time: int
    header_end: int  # line


def read(data: bytes, source: str, time: str | None, time_unit: str | None) -> Log:
    stream = _text(data)
    opening = list(itertools.islice(stream, _OPENING_LINES))
    layout = _layout(opening, time)
    lines = itertools.chain(opening[layout.header_end :], stream)
    rows = _rows(lines, layout.delimiter, layout.header_end, strict=True)
    notes: list[str] = []
    line_numbers = array("q")
    pieces: list[list[str]] = [[] for _ in layout.headers]
    sample: list[str] = []
    data_rows = _data_rows(rows, layout, notes)
    while batch := list(itertools.islice(data_rows, _BATCH)):
        line_numbers.extend(line for line, _ in batch)
        sample = sample or [cell for _, row in batch[:: len(batch) // 100 + 1] for cell in row]
        for piece, column in zip(pieces, zip(*(r for _, r in batch), strict=True), strict=True):
            piece.append(cells.SEPARATOR.join(column))
    if not line_numbers:
        raise LogError("it has a header but no rows")

    def place(row: int) -> str:
        return f"line {line_numbers[row]}"

    def load(index: int) -> Content:
        return cells.parse(cells.SEPARATOR.join(pieces[index]), style)

    style = cells.style_of(sample, layout.delimiter)
    times = timeline.from_text(
        _times(pieces, layout), layout.headers[layout.time], time_unit, style, place
    )
    columns = [Column(h, partial(load, n), place) for n, h in enumerate(layout.headers) if h.text]
    return timeline.assemble(source, times, columns, place, notes)


def _text(data: bytes) -> io.TextIOWrapper:
    if data.startswith((b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"MDF ", b"MATLAB ")):
        raise LogError("it is not text; save the log as CSV or Parquet")
    try:
        encoding = decode(data)[1]
    except DocumentError as error:
        if b"\0" not in data or not str(error).startswith("not a text file"):
            raise LogError(str(error)) from None
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise LogError(f"line {line} has a NUL byte: it is damaged, or it is not CSV") from None
    stream = io.BytesIO(data)
    stream.seek(len(encoding.mark))
    return io.TextIOWrapper(stream, encoding.name)


def _rows(lines: Iterable[str], delimiter: str, skipped: int, *, strict: bool) -> Iterator[_Row]:
    if delimiter == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    previous = 0
    try:
        for row in reader:
            # A quote that is never closed would swallow the rest of the log without a word.
            if strict and reader.line_num - previous > 1 and _holds_rows(row, delimiter):
                raise csv.Error("a quotation mark is not closed")
            previous = reader.line_num
            if any(row) and (row[0].strip() or "".join(row).strip()):
                yield skipped + previous, row
    except csv.Error as error:
        if strict:
            raise LogError(f"line {skipped + previous + 1}: {error}") from None


def _holds_rows(row: list[str], delimiter: str) -> bool:
    later_lines = (line for cell in row for line in cell.split("\n")[1:] if delimiter in line)
    return any(_is_time(line.partition(delimiter)[0]) for line in later_lines)


def _is_time(cell: str) -> bool:
    return cells.is_number(cell) or timestamps.is_timestamp(cell)


def _layout(opening: list[str], time: str | None) -> _Layout:
    readings = {d: list(_rows(opening, d, 0, strict=False)) for d in _DELIMITERS}
    found = [
        layout
        for delimiter, rows in readings.items()
        for index in range(len(rows))
        if (layout := _as_header(rows[index : index + 12], delimiter, time))
    ]
    if found:
        # Spaces are the last resort, since names and timestamps have them too.
        return max(found, key=lambda f: (f.delimiter != " ", len(f.names), -f.header_end))
    rows = [row for d in _DELIMITERS[:-1] for _, row in readings[d]]
    if not rows:
        raise LogError("it is empty")
    names = max(rows, key=len)
    if all(map(_is_time, names[:1])):
        raise LogError("it has no header; add a first line that names the columns")
    headers = [parse_header(name) for name in names]
    if time_column(headers, time) is not None:
        raise LogError("it has no rows with a time under its header")
    raise timeline.no_time_column(headers, time)


def _as_header(rows: list[_Row], delimiter: str, time: str | None) -> _Layout | None:
    """The first of these rows, if it is a header: it names a time column, and times follow."""
    (end, names), *below = rows
    names = [names[0].lstrip("#%/ "), *names[1:]]
    while names and not names[-1].strip():
        names.pop()
    if len(names) < 2 or _is_time(names[0]):
        return None
    below = [row for row in below if not row[1][0].startswith(_COMMENT_MARKS)]
    unit_row: list[str] = []
    if below and _is_unit_row(below[0][1]):
        (end, unit_row), *below = below
    headers = [
        parse_header(n, u) for n, u in zip(names, unit_row + [""] * len(names), strict=False)
    ]
    index = time_column(headers, time)
    firsts = [row[index or 0] for _, row in below[:2] if len(row) > (index or 0)]
    if index is None:
        # Timestamps can be nothing but the time, whatever their column is called.
        if time is not None or not firsts or not all(map(timestamps.is_timestamp, firsts)):
            return None
    elif (_is_time(names[1]) and len(names) == 2) or not any(map(_is_time, firsts)):
        return None  # "Time, 10:15:00" in a logger's preamble
    return _Layout(delimiter, names, headers, index or 0, end)


def _is_unit_row(row: list[str]) -> bool:
    words = [cell.strip(" []()") for cell in row]
    return not any(map(_is_time, words)) and any(map(units.is_unit, filter(None, words)))


def _data_rows(rows: Iterator[_Row], layout: _Layout, notes: list[str]) -> Iterator[_Row]:
    width, time_name = len(layout.names), layout.names[layout.time]
    remark: _Row | None = None
    for line, row in rows:
        if row[0].startswith(_COMMENT_MARKS) and row[0].casefold() not in cells.MISSING:
            continue
        if remark:
            raise LogError(f"line {remark[0]}: “{remark[1][0][:40]}” is not a time")
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise LogError(
                    f"line {line} has {len(row)} cells, but the header has {width}"
                    + ("; are decimal commas unquoted?" if layout.delimiter == "," else "")
                )
            row = row[:width] + [""] * (width - len(row))
        if row[layout.time] == time_name and row == layout.names:
            continue  # logs joined end to end repeat their header
        if not any(row[1:]) and not _is_time(row[0]):
            remark = line, row
        else:
            yield line, row
    if remark:
        notes.append(f"Line {remark[0]}, “{remark[1][0][:40]}”, is not a row and was left out.")


def _times(pieces: list[list[str]], layout: _Layout) -> str:
    """The time column, with the date put in front where that has a column of its own."""
    times = cells.SEPARATOR.join(pieces[layout.time])
    first = times.partition(cells.SEPARATOR)[0].strip()
    for index, header in enumerate(layout.headers):
        if index != layout.time and key(header.stem) in DATE_NAMES and ":" in first:
            dates = cells.SEPARATOR.join(pieces[index]).split(cells.SEPARATOR)
            if timestamps.is_timestamp(f"{dates[0]} {first}"):
                pairs = zip(dates, times.split(cells.SEPARATOR), strict=True)
                return cells.SEPARATOR.join(f"{day.strip()} {time.strip()}" for day, time in pairs)
    return times
