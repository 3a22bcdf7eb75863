"""A log and its columns. A column is parsed only when a requirement needs it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clarifystl.errors import UserError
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


class LogError(UserError):
    """The log as a whole cannot be read."""


class ColumnError(ValueError):
    """One column cannot be used as asked. The rest of the log still can."""


class Content(NamedTuple):
    """Numbers, or with `labels` an index into them for each row. NaN is an empty cell."""

    values: Array
    labels: tuple[str, ...] | None = None
    unit: str | None = None  # written in the cells themselves
    marked_missing: int = 0  # cells that say NaN, null or the like


@dataclass(frozen=True, eq=False)
class Column:
    header: Header
    load: Callable[[], Content]
    place: Callable[[int], str]  # "line 7", for the index of a row

    @cached_property
    def content(self) -> Content:
        """With each empty cell holding the last value."""
        try:
            content = self.load()
        except ColumnError as error:
            raise ColumnError(f"column “{self.header.text}” {error}") from None
        present = ~np.isnan(content.values)
        if not present.any():
            raise ColumnError(f"column “{self.header.text}” has no values")
        if present.all():
            return content
        latest = np.maximum.accumulate(np.where(present, np.arange(len(present)), 0))
        return content._replace(values=content.values[latest])

    @property
    def is_text(self) -> bool:
        return self.content.labels is not None

    def numbers(self) -> Array:
        """True and false count as 1 and 0."""
        return self._translated("a number")

    def flags(self) -> Array:
        return self._translated("true or false")

    def _translated(self, wanted: str) -> Array:
        values, labels = self.content[:2]
        if labels is None:
            return values
        table = [TRUTH_WORDS.get(label.casefold()) for label in labels]
        if None in table:
            code = table.index(None)
            raise ColumnError(
                f"column “{self.header.text}” has “{labels[code][:40]}” in "
                f"{self.place(int(np.argmax(values == code)))}, which is not {wanted}"
            )
        return self.spread(np.array([*table, np.nan]))

    def spread(self, table: Array) -> Array:
        """`table` has an entry for each label, and a last one for rows without a value."""
        return table[np.nan_to_num(self.content.values, nan=-1).astype(np.intp)]


@dataclass(frozen=True, eq=False)
class Log:
    source: str
    ticks: Array
    tick: Fraction  # seconds
    start: Fraction  # the first row's time, which is 0 where the log has timestamps
    columns: tuple[Column, ...]
    clock: Clock
    notes: tuple[str, ...] = ()  # what was assumed in reading it

    @property
    def end(self) -> Fraction:
        return self.start + (int(self.ticks[-1]) - int(self.ticks[0])) * self.tick
