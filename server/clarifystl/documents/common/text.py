"""Plain text that remembers where in the source each of its characters came from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

# (text start, text end, source start, source end). A run of equal lengths maps character by
# character; any other (an entity, a line break with its indent) maps only as a whole.
Run = tuple[int, int, int, int]

_TEXT_START = itemgetter(0)
_SOURCE_START = itemgetter(2)


class Text(NamedTuple):
    text: str
    runs: tuple[Run, ...]

    @staticmethod
    def verbatim(text: str, start: int = 0) -> Text:
        return Text(text, ((0, len(text), start, start + len(text)),))

    @staticmethod
    def standing_for(text: str, start: int, end: int) -> Text:
        return Text(text, ((0, len(text), start, end),))

    @staticmethod
    def concat(parts: Iterable[Text]) -> Text:
        texts: list[str] = []
        runs: list[Run] = []
        length = 0
        for text, part_runs in parts:
            if text:
                runs += [(length + a, length + b, start, end) for a, b, start, end in part_runs]
                texts.append(text)
                length += len(text)
        return Text("".join(texts), tuple(runs) or ((0, 0, 0, 0),))

    @staticmethod
    def join(separator: str, parts: Iterable[Text]) -> Text:
        """Each separator stands for the source between its neighbours."""
        joined: list[Text] = []
        for part in parts:
            if part.text:
                if joined:
                    joined.append(Text.standing_for(separator, joined[-1].end, part.start))
                joined.append(part)
        return joined[0] if len(joined) == 1 else Text.concat(joined)

    @property
    def start(self) -> int:
        return self.runs[0][2]

    @property
    def end(self) -> int:
        return self.runs[-1][3]

    def shifted(self, by: int) -> Text:
        return Text(self.text, tuple((a, b, s + by, e + by) for a, b, s, e in self.runs))

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """An empty span clings to the character before it."""
        start, end = max(start, 0), min(end, len(self.text))
        if end <= 0:
            return self.start, self.start
        a, b, source_start, source_end = self._run_at(end - 1)
        last = source_start + end - a if b - a == source_end - source_start else source_end
        if start >= end:
            return last, last
        a, b, source_start, source_end = self._run_at(start)
        exact = b - a == source_end - source_start
        return (source_start + start - a if exact else source_start), last

    def text_offset(self, source_offset: int) -> int:
        index = bisect_right(self.runs, source_offset, key=_SOURCE_START) - 1
        if index < 0:
            return 0
        a, b, source_start, _ = self.runs[index]
        return min(a + source_offset - source_start, b)

    def pieces(self, start: int, end: int) -> Iterator[Run]:
        """The runs of `text[start:end]`, cut to it."""
        runs = self.runs
        for index in range(max(bisect_right(runs, start, key=_TEXT_START) - 1, 0), len(runs)):
            a, b, source_start, source_end = runs[index]
            if a >= end:
                return
            first, last = max(a, start), min(b, end)
            if first >= last:
                continue
            if b - a == source_end - source_start:
                yield first, last, source_start + first - a, source_start + last - a
            else:
                yield first, last, source_start, source_end

    def slice(self, start: int, end: int | None = None) -> Text:
        end = len(self.text) if end is None else end
        if start == 0 and end == len(self.text):
            return self
        a, b, source_start, source_end = self.runs[-1]
        if a <= start <= end and b - a == source_end - source_start:
            first = source_start + start - a
            return Text(self.text[start:end], ((0, end - start, first, first + end - start),))
        runs = tuple((a - start, b - start, s, e) for a, b, s, e in self.pieces(start, end))
        return Text(self.text[start:end], runs or ((0, 0, *self.source_span(start, start)),))

    def strip(self) -> Text:
        stripped = self.text.strip()
        if len(stripped) == len(self.text):
            return self
        start = len(self.text) - len(self.text.lstrip())
        return self.slice(start, start + len(stripped))

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> Text:
        """With spans of the text replaced. They come in order and do not overlap."""
        parts = []
        position = 0
        for start, end, new in changes:
            if position < start:
                parts.append(self.slice(position, start))
            if new:
                parts.append(Text.standing_for(new, *self.source_span(start, end)))
            position = end
        if not position:
            return self
        result = Text.concat([*parts, self.slice(position)])
        return result if result.text else Text.verbatim("", self.start)

    def sub(self, pattern: re.Pattern[str], new: str) -> Text:
        return self.replaced((*match.span(), new) for match in pattern.finditer(self.text))

    def read_as(self, inner: Text) -> Text:
        """`inner`, which was read from this text, mapped through to this text's source."""
        if inner.text == self.text:
            return self
        if not inner.text:
            return Text.verbatim("", self.start)
        return Text.concat(
            self.slice(start, end)
            if self.text[start:end] == inner.text[a:b]
            else Text.standing_for(inner.text[a:b], *self.source_span(start, end))
            for a, b, start, end in inner.runs
        )

    def _run_at(self, offset: int) -> Run:
        return self.runs[bisect_right(self.runs, offset, key=_TEXT_START) - 1]
