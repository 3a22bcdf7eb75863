"""The one place where offsets become LSP positions, in the client's encoding, and back."""

from __future__ import annotations

from lsprotocol import types

from clarifystl.common.lines import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, text: str, encoding: str) -> None:
        self.lines = Lines(text)
        self._codec, self._unit = _CODECS[encoding]
        self._ascii = text.isascii()

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def pair(self, offset: int) -> tuple[int, int]:
        line, column = self.lines.locate(offset)
        if self._ascii:
            return line, column
        return line, self._units(self.lines.text[offset - column : offset])

    def position(self, offset: int) -> types.Position:
        return types.Position(*self.pair(offset))

    def range(self, span: tuple[int, int]) -> types.Range:
        return types.Range(self.position(span[0]), self.position(span[1]))

    def range_json(self, span: tuple[int, int]) -> dict[str, dict[str, int]]:
        (first, start), (last, end) = self.pair(span[0]), self.pair(span[1])
        return {
            "start": {"line": first, "character": start},
            "end": {"line": last, "character": end},
        }

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, is at that end."""
        if position.line >= len(self.lines.starts):
            return len(self.lines.text)
        line = self.lines.line(position.line)
        column = min(position.character, len(line))
        if not line.isascii():
            column = units = 0
            while column < len(line) and units < position.character:
                units += self._units(line[column])
                column += 1
        return self.lines.starts[position.line] + column

    def span(self, of: types.Range) -> tuple[int, int]:
        start, end = sorted((self.offset(of.start), self.offset(of.end)))
        return start, end

    def whole_lines(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.lines.locate(start)[0], self.lines.locate(end)[0]
        return self.lines.starts[first], self.lines.starts[last] + len(self.lines.line(last))

    def changed(self, change: types.TextDocumentContentChangeEvent) -> str:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        start, end = self.span(change.range)
        return self.lines.text[:start] + change.text + self.lines.text[end:]
