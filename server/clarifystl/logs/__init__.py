"""Logs as loggers and spreadsheets save them: CSV, Parquet, or columns already in memory."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clarifystl.logs import arrays, delimited
from clarifystl.logs.model import Column, ColumnError, Log, LogError

__all__ = ["Column", "ColumnError", "Log", "LogError", "log_from_columns", "read_log"]


def read_log(path: Path, *, time: str | None = None, time_unit: str | None = None) -> Log:
    """`time` names the time column, and `time_unit` overrides the unit in its header."""
    try:
        with open(path, "rb") as file:
            if file.peek(4)[:4] == b"PAR1":
                return arrays.read_parquet(path, time, time_unit)
            return delimited.read(file.read(), str(path), time, time_unit)
    except OSError as error:
        raise LogError(f"cannot read {path}: {error.strerror or error}") from error
    except LogError as error:
        raise LogError(f"{path}: {error}") from None


def log_from_columns(
    columns: Mapping[str, Any], *, time: str | None = None, time_unit: str | None = None
) -> Log:
    """From a dict of sequences or a pandas DataFrame. Its keys are read like a CSV header."""
    return arrays.from_columns(columns, time, time_unit)
