"""Logs whose columns have types already: Parquet files, dicts and data frames."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clarifystl.logs import cells, timeline
from clarifystl.logs.floats import restored
from clarifystl.logs.headers import Header, parse_header
from clarifystl.logs.model import Column, ColumnError, Content, Log, LogError, Reading
from stl_grammar.trace import Array


def read_parquet(path: Path, reading: Reading) -> Log:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise LogError('reading Parquet needs: pip install ".[parquet]" in a checkout') from None

    def load(index: int) -> Array:
        try:
            # By file and name, so that a wide log costs only the columns that are used.
            with pyarrow.parquet.ParquetFile(path) as file:
                column = file.read([schema.names[index]]).column(0)
            if pyarrow.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)
            return np.asarray(column.to_numpy())
        except (pyarrow.ArrowException, OSError) as error:
            raise LogError(f"column “{schema.names[index]}” cannot be read: {error}") from None

    try:
        schema = pyarrow.parquet.read_schema(path)
    except pyarrow.ArrowException as error:
        raise LogError(f"it is damaged Parquet: {error}") from None
    units = [(field.metadata or {}).get(b"unit", b"").decode(errors="replace") for field in schema]
    headers = list(map(parse_header, schema.names, units))
    stamped = [pyarrow.types.is_timestamp(field.type) for field in schema]
    return table_log(str(path), headers, load, stamped, reading)


def from_columns(table: Mapping[str, Any], reading: Reading) -> Log:
    named = [(str(name), np.asarray(values)) for name, values in table.items()]
    index: Any = getattr(table, "index", None)  # a data frame often keeps its time there
    if index is not None and (index.name is not None or index.dtype.kind in "Mm"):
        named.append((str(index.name or "time"), np.asarray(index)))
    for name, values in named:
        if values.ndim != 1 or len(values) != len(named[0][1]):
            raise LogError(f"“{name}” does not have one value for each row of “{named[0][0]}”")
    headers = [parse_header(name) for name, _ in named]
    stamped = [values.dtype.kind == "M" for _, values in named]
    return table_log("the log", headers, lambda n: named[n][1], stamped, reading)


def _place(row: int) -> str:
    return f"row {row + 1}"


def table_log(
    source: str,
    headers: Sequence[Header],
    load: Callable[[int], Array],
    stamped: Sequence[bool],
    reading: Reading,
) -> Log:
    index = timeline.time_index(headers, reading)
    if index is None and reading.time is None and sum(stamped) == 1:
        index = stamped.index(True)
    if index is None:
        raise timeline.no_time_column(headers, reading.time)
    times = _timeline(load(index), headers[index], timeline.time_unit(headers[index], reading))
    columns = [Column(h, partial(_loaded, load, n), _place) for n, h in enumerate(headers)]
    return timeline.assemble(source, times, columns, _place)


def _timeline(values: Array, header: Header, unit: str | None) -> timeline.Timeline:
    if not len(values):
        raise LogError("it has no rows")
    if values.dtype.kind in "Mm":
        if np.isnat(values).any():
            raise LogError(f"{_place(int(np.isnat(values).argmax()))} has no time")
        elapsed = (values - values[0]).astype("timedelta64[ns]").astype(np.int64)
        if values.dtype.kind == "M":
            return timeline.of_timestamps(
                elapsed, str(values[0]), values[0].astype("M8[us]").item()
            )
        start = int(values[0].astype("timedelta64[ns]").astype(np.int64)) * timeline.NANOSECOND
        return timeline.Timeline(elapsed, timeline.NANOSECOND, start)
    if values.dtype.kind in "iuf":
        return timeline.from_numbers(values, header, unit, _place)
    return timeline.from_text(_as_text(values), header, unit, cells.Style(), _place)


def _as_text(values: Array) -> str:
    def text(value: object) -> str:
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return "" if value is None or (isinstance(value, float) and value != value) else str(value)

    return cells.SEPARATOR.join(text(v).replace(cells.SEPARATOR, "") for v in values.tolist())


def _loaded(load: Callable[[int], Array], index: int) -> Content:
    try:
        return content_of(load(index))
    except LogError as error:
        raise ColumnError(f"is damaged ({error})") from None


def content_of(values: Array) -> Content:
    if values.dtype.kind == "m":
        return Content(values / np.timedelta64(1, "s"), unit="s")
    if values.dtype.kind in "biuf":
        return Content(restored(values))
    return cells.parse(_as_text(values), cells.Style())
