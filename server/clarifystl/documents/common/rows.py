"""The rows and cells of a table of any format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarifystl.documents.common.text import Text


class Cell(NamedTuple):
    """Offsets count from the start of the row."""

    text: Text
    start: int
    end: int
    struck: bool = False  # all of its words are struck out


EMPTY_CELL = Cell(Text.verbatim(""), 0, 0)


class Row(NamedTuple):
    cells: Sequence[Cell]
    start: int
    end: int
    line: int

    def words(self, column: int | None) -> str:
        if column is None or column >= len(self.cells) or not self.cells:
            return ""
        return self.cells[column].text.text
