"""The text of a cell or field, which may be wrapped or hold a list."""

from __future__ import annotations

import re

from clarifystl.documents.common import notes
from clarifystl.documents.common.blocks import MARKER
from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.text import Text

_LINE = re.compile(r"\S[^\r\n]*")
_LINE_END = re.compile(r"\r\n?|\n")


def paragraph_spans(raw: str) -> list[tuple[int, int]]:
    """The paragraphs and list items of a field."""
    spans: list[tuple[int, int]] = []
    in_list = False
    for line in _LINE.finditer(raw):
        start, end = line.span()
        above = raw[max(spans[-1][1] - 8, 0) : spans[-1][1]].rstrip() if spans else ""
        marked = MARKER.match(line[0]) is not None and (
            # A wrapped line may happen to begin "20. ".
            in_list or above.endswith((":", ".", ";")) or not re.match(r"[2-9]|\d\d", line[0])
        )
        indented = raw[start - 1 : start] in (" ", "\t")
        if (
            not spans
            or marked
            or above.endswith(":")
            or len(_LINE_END.findall(raw, spans[-1][1], start)) > 1
            or (in_list and not indented and not line[0][0].islower())
            or notes.START.match(line[0])
        ):
            in_list = marked or above.endswith(":") or (in_list and not indented)
            spans.append((start, end))
        else:
            spans[-1] = (spans[-1][0], end)
    return spans


def field_text(raw: str, markup: Markup) -> Text:
    if "\n" not in raw and "\r" not in raw:
        return markup.plain(raw)
    return Text.join("\n", (markup.plain(raw[a:b]).shifted(a) for a, b in paragraph_spans(raw)))
