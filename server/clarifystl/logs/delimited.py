"""CSV and its relatives. The delimiter and the header are found by looking for the time column."""

from __future__ import annotations

import csv
import io
import itertools
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from clarifystl.documents.common.encoding import Encoding, NotTextError, decode
from clarifystl.documents.model import DocumentError
from clarifystl.logs import cells, tidy, timeline, timestamps
from clarifystl.logs.headers import DATE_NAMES, Header, key, parse_header
from clarifystl.logs.model import Column, Content, Log, LogError, Pick, Reading
from clarifystl_models import units

_DELIMITERS = (",", ";", "\t", "|", " ")
_OPENING_LINES = 300  # the header is among them
_STYLE_ROWS = 30
_WORTH_HURRYING = 100_000  # bytes
_BATCH = 256  # rows held as separate strings; more would wake the garbage collector
_COMMENT_MARKS = ("#", "//", "%")
_SPREADSHEET_ERROR = re.compile(r"#(?:[^\W\d][\w/]*[!?]|N/[AD]|NV|#{3,})", re.IGNORECASE)

_Row = tuple[int, list[str]]  # the line on which it ends, and its cells


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    headers: list[Header]
    time: int
    header_end: int  # line


def read(data: bytes, source: str, reading: Reading, pick: Pick) -> Log:
    stream = _text(data)
    opening = list(itertools.islice(stream, _OPENING_LINES))
    layout = _layout(opening, reading)
    unit = timeline.time_unit(layout.headers[layout.time], reading)
    first = [row for _, row in _rows(opening[layout.header_end :], layout.delimiter, 0)]
    style = cells.style_of(itertools.chain.from_iterable(first[:_STYLE_ROWS]), layout.delimiter)
    if len(data) > _WORTH_HURRYING and _date_column(layout) is None:
        wanted = {layout.time, *pick(layout.headers)}
        body = tidy.Body(data, stream.encoding, layout.header_end, layout.delimiter, style)
        if table := tidy.read(body, first, len(layout.headers), wanted, layout.time):
            return _of_tidy_table(table, source, layout, unit)
    lines = itertools.chain(opening[layout.header_end :], stream)
    return _cell_by_cell(lines, source, layout, unit)


def _of_tidy_table(table: tidy.Table, source: str, layout: _Layout, unit: str | None) -> Log:
    def place(row: int) -> str:
        return f"line {layout.header_end + row + 1}"

    times = table.timeline(layout.time, layout.headers[layout.time], unit, place)
    return timeline.assemble(source, times, _columns(layout, table.content, place), place)


def _columns(
    layout: _Layout, load: Callable[[int], Content], place: Callable[[int], str]
) -> list[Column]:
    return [Column(h, partial(load, n), place) for n, h in enumerate(layout.headers) if h.text]


def _cell_by_cell(lines: Iterable[str], source: str, layout: _Layout, unit: str | None) -> Log:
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

    @cache
    def mark_anywhere() -> str | None:
        batches = itertools.chain.from_iterable(pieces)
        distinct = {cell for joined in batches for cell in joined.split(cells.SEPARATOR)}
        return cells.style_of(distinct, layout.delimiter).decimal_mark

    style = cells.style_of(sample, layout.delimiter)._replace(look_further=mark_anywhere)
    header = layout.headers[layout.time]
    times = timeline.from_text(_times(pieces, layout), header, unit, style, place)
    return timeline.assemble(source, times, _columns(layout, load, place), place, notes)


def _text(data: bytes) -> io.TextIOWrapper:
    if data.startswith((b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\x89HDF")):
        raise LogError("it is not text; save the log as CSV or Parquet")
    try:
        encoding = Encoding("utf-8") if data.isascii() and b"\0" not in data else decode(data)[1]
    except DocumentError as error:
        if b"\0" not in data or not isinstance(error, NotTextError):
            raise LogError(str(error)) from None
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise LogError(f"line {line} has a NUL byte: it is damaged, or it is not CSV") from None
    stream = io.BytesIO(data)
    stream.seek(len(encoding.mark))
    return io.TextIOWrapper(stream, encoding.name)


def _rows(
    lines: Iterable[str], delimiter: str, skipped: int, *, strict: bool = False
) -> Iterator[_Row]:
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


def _layout(opening: list[str], reading: Reading) -> _Layout:
    readings = {d: list(_rows(opening, d, 0)) for d in _DELIMITERS}
    found = [
        layout
        for delimiter, rows in readings.items()
        for index in range(len(rows))
        if (layout := _as_header(rows[index : index + 12], delimiter, reading))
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
    if timeline.time_index(headers, reading) is not None:
        raise LogError("it has no rows with a time under its header")
    raise timeline.no_time_column(headers, reading.time)


def _as_header(rows: list[_Row], delimiter: str, reading: Reading) -> _Layout | None:
    """The first of these rows, if it is a header: it names a time column, and times follow."""
    (end, names), *below = rows
    names = [names[0].lstrip("#%/ "), *names[1:]]
    while names and not names[-1].strip():
        names.pop()
    if len(names) < 2 or _is_time(names[0]):
        return None
    if any(row[0].startswith(_COMMENT_MARKS) for _, row in below):
        time = timeline.time_index([parse_header(name) for name in names], reading) or 0
        below = [row for row in below if not _is_comment(row[1], len(names), time)]
    unit_row: list[str] = []
    if below and _is_unit_row(below[0][1]):
        (end, unit_row), *below = below
    headers = [
        parse_header(n, u) for n, u in zip(names, unit_row + [""] * len(names), strict=False)
    ]
    index = timeline.time_index(headers, reading)
    firsts = [row[index or 0] for _, row in below[:2] if len(row) > (index or 0)]
    if index is None:
        # Timestamps can be nothing but the time, whatever their column is called.
        if reading.time is not None or not firsts or not all(map(timestamps.is_timestamp, firsts)):
            return None
    elif (_is_time(names[1]) and len(names) == 2) or not any(map(_is_time, firsts)):
        return None  # "Time, 10:15:00" in a logger's preamble
    return _Layout(delimiter, names, headers, index or 0, end)


def _is_comment(row: list[str], width: int, time: int = 0) -> bool:
    """A cell may start with a comment mark too: `#VALUE!`, or `#12` beside a time."""
    if not row[0].startswith(_COMMENT_MARKS) or _SPREADSHEET_ERROR.fullmatch(row[0].strip()):
        return False
    return not (len(row) == width and time and _is_time(row[time]))


def _is_unit_row(row: list[str]) -> bool:
    words = [cell.strip(" []()") for cell in row]
    has_unit = any(word == "-" or units.is_unit(word) for word in words if word)
    return has_unit and not any(map(_is_time, words))


def _data_rows(rows: Iterator[_Row], layout: _Layout, notes: list[str]) -> Iterator[_Row]:
    width, time_name = len(layout.names), layout.names[layout.time]
    lone: _Row | None = None  # a line of one cell, which may only be the last
    hidden_rows = []
    for line, row in rows:
        if _is_comment(row, width, layout.time):
            if len(row) == width and _is_time(row[0].lstrip("#%/ ")):
                hidden_rows.append(line)
            continue
        if lone and _is_time(lone[1][0]):
            raise _wrong_width(*lone, layout)
        if lone:
            raise LogError(f"line {lone[0]}: “{lone[1][0][:40]}” is not a time")
        if len(row) == 1 or not (any(row[1:]) or _is_time(row[0])):
            lone = line, row
            continue
        if len(row) != width:
            # Padding would put a value under the wrong name, if the missing cell is not the last.
            if len(row) < width or "".join(row[width:]).strip():
                raise _wrong_width(line, row, layout)
            row = row[:width]
        if row[layout.time] != time_name or row != layout.names:
            yield line, row  # logs joined end to end repeat their header
    if lone and layout.time == 0 and _is_time(lone[1][0]):
        notes.append(f"The last line, {lone[0]}, has only a time.")
        yield lone[0], [lone[1][0]] + [""] * (width - 1)
    elif lone:
        notes.append(f"Line {lone[0]}, “{lone[1][0][:40]}”, is not a row and was left out.")
    if hidden_rows:
        notes.append(
            f"Rows that are commented out: {len(hidden_rows)}, first in line {hidden_rows[0]}."
        )


def _wrong_width(line: int, row: list[str], layout: _Layout) -> LogError:
    width = len(layout.names)
    if len(row) < width:
        hint = "; is the file cut short, or a delimiter missing?"
    else:
        hint = "; are decimal commas unquoted?" if layout.delimiter == "," else ""
    cells_found = f"{len(row)} cell{'s' * (len(row) != 1)}"
    return LogError(f"line {line} has {cells_found}, but the header has {width}{hint}")


def _date_column(layout: _Layout) -> int | None:
    dated = (n for n, header in enumerate(layout.headers) if key(header.stem) in DATE_NAMES)
    return next((n for n in dated if n != layout.time), None)


def _times(pieces: list[list[str]], layout: _Layout) -> str:
    """The time column, with the date put in front where that has a column of its own."""
    times = cells.SEPARATOR.join(pieces[layout.time])
    first = times.partition(cells.SEPARATOR)[0].strip()
    if (index := _date_column(layout)) is not None and ":" in first:
        dates = cells.SEPARATOR.join(pieces[index]).split(cells.SEPARATOR)
        if timestamps.is_timestamp(f"{dates[0]} {first}"):
            pairs = zip(dates, times.split(cells.SEPARATOR), strict=True)
            return cells.SEPARATOR.join(f"{day.strip()} {time.strip()}" for day, time in pairs)
    return times
