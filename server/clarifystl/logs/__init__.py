"""Logs as loggers and spreadsheets save them, or columns that are already in memory."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clarifystl.logs import arrays, delimited, formats
from clarifystl.logs.model import (
    Choice,
    Column,
    ColumnError,
    Log,
    LogError,
    Pick,
    Reading,
    every_column,
)

__all__ = [
    "Choice",
    "Column",
    "ColumnError",
    "Log",
    "LogError",
    "Reading",
    "log_from_columns",
    "read_log",
]
_AS_IT_COMES = Reading()


def read_log(path: Path, reading: Reading = _AS_IT_COMES, pick: Pick = every_column) -> Log:
    """Columns that are not picked may have only their headers."""
    try:
        if path.is_dir():
            return formats.ROS_BAG.read(path, reading, pick)
        with open(path, "rb", buffering=0) as file:
            head = file.read(formats.HEAD_BYTES)
            if head.startswith(b"PAR1"):
                return arrays.read_parquet(path, reading)
            if native := formats.format_of(path, head):
                return native.read(path, reading, pick)
            if why := formats.why_unreadable(path, head):
                raise LogError(why)
            if file.seekable():
                file.seek(0)
                head = b""
            return delimited.read(head + file.read(), str(path), reading, pick)
    except OSError as error:
        raise LogError(
            f"cannot read {error.filename or path}: {error.strerror or error}"
        ) from error
    except LogError as error:
        raise LogError(f"{path}: {error}", error.choice) from None


def log_from_columns(columns: Mapping[str, Any], reading: Reading = _AS_IT_COMES) -> Log:
    """From a dict of sequences or a pandas DataFrame. Its keys are read like a CSV header."""
    return arrays.from_columns(columns, reading)
