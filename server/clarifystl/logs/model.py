"""A log and its columns. A column is parsed only when a requirement needs it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clarifystl.common.errors import UserError
from clarifystl.logs.headers import Header
from stl_grammar.trace import Array

# What the time column counts. Without a unit, it serves for both seconds and steps.
Clock: TypeAlias = Literal["seconds", "steps", "unstated"]

TRUTH_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "t", "y", "high", "active", "enabled", "1"), 1.0),
    **dict.fromkeys(("false", "off", "no", "f", "n", "low", "inactive", "disabled", "0"), 0.0),
    # As a German, French or Spanish spreadsheet saves them.
    **dict.fromkeys(("wahr", "vrai", "verdadero"), 1.0),
    **dict.fromkeys(("falsch", "faux", "falso"), 0.0),
}


NOT_LOADED = "was not among those that were loaded"
NO_DATE = datetime(1, 1, 2)  # in the origin of a log that gives only the time of day


class Choice(NamedTuple):
    """Something that a person can settle by picking an option, best first."""

    setting: Literal["channel", "time", "time_unit", "dbc"]
    question: str
    options: tuple[str, ...]
    signal: str = ""


class LogError(UserError):
    """The log as a whole cannot be read."""

    def __init__(self, message: str, choice: Choice | None = None) -> None:
        super().__init__(message)
        self.choice = choice


class ColumnError(ValueError):
    """One column cannot be used as asked. The rest of the log still can."""


class Content(NamedTuple):
    """Numbers, or with `labels` an index into them for each sample. NaN is no value."""

    values: Array
    labels: tuple[str, ...] | None = None
    unit: str | None = None  # written in the cells themselves
    marked_missing: int = 0  # samples that say NaN, null or invalid
    ticks: Array | None = None  # on the log's clock, if the column has its own time base
    notes: tuple[str, ...] = ()


def _sample(index: int) -> str:
    return f"sample {index + 1}"


@dataclass(frozen=True, eq=False)
class Column:
    header: Header
    load: Callable[[], Content]
    place: Callable[[int], str] = _sample  # "line 7", for the index of a row

    @cached_property
    def content(self) -> Content:
        try:
            return self.load()
        except ColumnError as error:
            raise ColumnError(f"column “{self.header.text}” {error}") from None

    @property
    def is_text(self) -> bool:
        return self.content.labels is not None

    @cached_property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.content.values).all())

    def numbers(self) -> Array:
        """True and false count as 1 and 0."""
        return self.translated(lambda label: TRUTH_WORDS.get(label.casefold()), "a number")

    def translated(self, meaning: Callable[[str], float | None], wanted: str) -> Array:
        values, labels = self.content[:2]
        if labels is None:
            return values
        table = [meaning(label) for label in labels]
        if None in table:
            code = table.index(None)
            raise ColumnError(
                f"column “{self.header.text}” has “{labels[code][:40]}” in "
                f"{self.place(int(np.argmax(values == code)))}, which is not {wanted}"
            )
        return np.array([*table, np.nan])[np.nan_to_num(values, nan=-1).astype(np.intp)]


@dataclass(frozen=True, eq=False)
class Log:
    source: str
    ticks: Array  # of each row; without rows, only the first and the last
    tick: Fraction  # seconds
    start: Fraction  # the first row's time, which is 0 where the log has timestamps
    columns: tuple[Column, ...]
    clock: Clock
    notes: tuple[str, ...] = ()  # what was assumed in reading it
    origin: datetime | None = None  # what a clock showed at 0 s
    has_rows: bool = True
    choice: Choice | None = None  # about what was assumed

    @property
    def end(self) -> Fraction:
        return self.seconds(int(self.ticks[-1]))

    def seconds(self, tick: int) -> Fraction:
        return self.start + (tick - int(self.ticks[0])) * self.tick


class Reading(NamedTuple):
    """How to read a log. It goes to other processes, and into the key of a cached verdict."""

    time: str | None = None
    time_unit: str | None = None
    dbc: tuple[Path, ...] = ()
    # From the settings, which serve many logs: they apply only where a log leaves it open.
    usual_time: str | None = None
    usual_time_unit: str | None = None


# Chooses the columns that will be used, so that a reader can load them in one pass, and no others.
Pick: TypeAlias = Callable[[Sequence[Header]], Collection[int]]


def every_column(headers: Sequence[Header]) -> Collection[int]:
    return range(len(headers))
