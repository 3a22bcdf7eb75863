"""Where one sentence of a requirement ends and the next begins."""

from __future__ import annotations

import re
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import words

_STOP = re.compile(r"`[^`\n]{1,80}`|[.!?]+[\"”’)]?(?=\s+\S|[A-Z][a-z]+\b|A )|[()\[\]]")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|\d in|approx|incl|cf|vs|fig|ref|resp|acc|sect|para|rev|deg|nom|typ|ca)"
    r"|\b(?:reg|art)|\b[ei])$",
    re.I,
)
_MAY_END = re.compile(r"\b(?:max|min|etc|sec|no)$", re.I)
_SHORT = re.compile(
    r"\b(?:temp|freq|pos|avg|vol|curr|req|esp|cmd|num|alt|press|accel|ext|int)$", re.I
)
_CLIPPED = re.compile(r"(?<!\d )\b[A-Za-z]{2,5}$")  # "rel. humidity", but not "5 ms. motor off"
_DOTTED = re.compile(r"\d\.\d+\.\d+$|(?<=[a-z] )\d+\.\d+$|\b[a-z]\.[a-z]$")
_LIST_MARK = re.compile(r"(?:^|\n)\s*\(?\w{1,2}$")
_ITEM = re.compile(r"\n *(?:\(?\w{1,4}[.)]|[-*+•]) +([^\n]+)")
_MODAL = re.compile(r"\b(?:shall|must|should|will)\b", re.I)
_NEXT_ITEM = re.compile(r" *\n\s*(?:\(?\w{1,4}[.)]|[-*+•])\s")


class Stretch(NamedTuple):
    span: Span
    lead_in: Span | None = None


def split_sentences(text: str) -> list[Stretch]:
    """The items of a list are sentences, with a shared lead-in, if each has a modal."""
    items = list(_ITEM.finditer(text))
    opening = text[: items[0].start()].rstrip() if items else ""
    if not opening.endswith(":") or not all(_MODAL.search(item[1]) for item in items):
        return [Stretch(span) for span in _split(text, 0, len(text))]
    *before, lead_in = _split(text, 0, len(opening))
    stretches = [Stretch(span) for span in before]
    ends = [*(item.start() for item in items[1:]), len(text)]
    for item, following in zip(items, ends, strict=True):
        stretches += (Stretch(span, lead_in) for span in _split(text, *item.span(1)))
        stretches += (Stretch(span) for span in _split(text, item.end(), following))
    return stretches


def _split(text: str, start: int, end: int) -> list[Span]:
    spans, depth = [], 0
    part = text[start:end]
    # An unclosed bracket must not swallow every sentence after it.
    balanced = part.count("(") + part.count("[") == part.count(")") + part.count("]")
    for stop in _STOP.finditer(text, start, end):
        if stop[0][0] == "`":
            continue
        if stop[0] in "([":
            depth += balanced
            continue
        depth = max(0, depth - (stop[0][-1] in ")]"))
        if stop[0] not in ")]" and not depth and _ends_sentence(text, stop, start):
            spans.append(Span(start, stop.end()))
            start = stop.end()
    spans.append(Span(start, end))
    trimmed = [_trim(text, span) for span in spans]
    return [span for span in trimmed if span.start < span.end]


def _ends_sentence(text: str, stop: re.Match[str], start: int) -> bool:
    before = text[max(0, stop.start() - 12) : stop.start()]
    after = text[stop.end() : stop.end() + 12]
    if stop[0] == "!" and not before[-1:].isalnum():
        return False  # "if ! closed"
    if _ABBREVIATION.search(before) or _NEXT_ITEM.match(text, stop.end()):
        return False
    if stop.start() < 24 and re.fullmatch(r"\s*[A-Z][A-Z_-]*[-_]?\d[\d.-]*", text[: stop.start()]):
        return False  # an ID
    if "\n" in before and _LIST_MARK.search(before):
        return False
    if stop.start() - start < 6 and _MAY_END.search(before):
        return False  # "Max. Z speed"
    following = re.match(r" ([a-z]+)", after)
    cut_short = following and following[1] not in words("closed") and _CLIPPED.search(before)
    # With a modal on each side, they are two sentences even so.
    if cut_short and not (
        _MODAL.search(text, start, stop.start())
        and _MODAL.search(text, stop.end(), stop.end() + 60)
    ):
        return False
    if following and _DOTTED.search(before):
        return False  # "paragraph 5.3.1. shall", "100 p.s.i. or more"
    shortened = after.lstrip()[:1].islower() and _SHORT.search(before)
    if shortened or _MAY_END.search(before) or stop[0].startswith(("?", "..")):
        return after.lstrip()[:1].isupper() and stop[0] != "???"
    # "repair.The" is two sentences; "Motor.Speed" is one name.
    word = re.search(r"\w*$", before)
    return after[:1].isspace() or not (word and word[0][:1].isupper()) or after.startswith("The ")


def _trim(text: str, span: Span) -> Span:
    part = text[span.start : span.end]
    return Span(span.end - len(part.lstrip()), span.start + len(part.rstrip()))
