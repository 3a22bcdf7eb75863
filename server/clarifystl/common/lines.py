"""Lines and columns of a text. As in editors, only CR, LF and CRLF end a line."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

_LINE_END = re.compile(r"\r\n?|\n")


class Lines:
    def __init__(self, text: str) -> None:
        self.text = text
        if text.count("\r") == text.count("\r\n"):
            # Several times as fast as the search below, and it runs on every keystroke.
            lengths = (len(line) + 1 for line in text.split("\n")[:-1])
            self.starts = list(accumulate(lengths, initial=0))
        else:
            self.starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def locate(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 0."""
        line = bisect_right(self.starts, offset) - 1
        return line, offset - self.starts[line]

    def line(self, number: int) -> str:
        """Without its line end."""
        end = self.starts[number + 1] if number + 1 < len(self.starts) else len(self.text)
        return self.text[self.starts[number] : end].rstrip("\r\n")
