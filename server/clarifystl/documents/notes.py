"""The stored syntax of notes. Documents hold it for ever: it may grow, but never change.

STL: G(crash -> F[0,0.2] unlocked) [#3fa2c1.9b01de] (covers 1 of 3 sentences)
STL waiver (vague-temporal, "promptly"): the supplier sets the time
STL answer (vague-temporal, "promptly"): 200 ms
"""

from __future__ import annotations

import re
from itertools import pairwise

from clarifystl.documents.markup import Markup
from clarifystl.documents.model import AnswerLine, Note, Notes, StoredFormula
from clarifystl.documents.text import Text
from clarifystl_models.analysis import Span, Waiver

Value = StoredFormula | Waiver | AnswerLine

START = re.compile(r"[*_]{0,2}STL(?:[*_]{0,2}\s?:| (?:waiver|answer) \()")

_LABEL = re.compile(r"[*_]{0,2}STL[*_]{0,2}\s?:(?:[*_]{1,2}(?=\s))?\s*")
_FINGERPRINTS = re.compile(r"\\?\[#([0-9a-f]+(?:\.[0-9a-f]+)*)\\?\]")
_COVERAGE = re.compile(r"\((covers [^()]*)\)\s*$")
_QUESTION = re.compile(r'STL (waiver|answer) \(([\w-]+), ["“”](.*?)["“”]\)(?:\s?:\s*|$)', re.DOTALL)
_NEXT_IN_CELL = re.compile(r"(?:<br ?/?>|\s)(?=STL (?:waiver|answer) \()")
# Tells a formula from the expansion of the abbreviation in a list of terms.
_LOOKS_LIKE_WORDS = re.compile(r"[A-Z][a-z]+ [A-Za-z]+ [A-Za-z]+")


def values_of(notes: Notes) -> list[Value]:
    return [value for value in (notes.formula, *notes.waivers, notes.answer) if value is not None]


def render(value: Value, markup: Markup, *, label: bool = True) -> str:
    def words(text: str) -> str:
        return markup.escape(" ".join(text.split()))

    if isinstance(value, StoredFormula):
        line = ("STL: " if label else "") + markup.code(" ".join(value.stl.splitlines()))
        if value.fingerprints:
            line += f" [#{'.'.join(value.fingerprints)}]"
        if value.remark:
            line += f" ({words(value.remark)})"
    elif isinstance(value, Waiver):
        line = f'STL waiver ({value.code}, "{words(value.phrase)}")'
        if value.reason.strip():
            line += f": {words(value.reason)}"
    else:
        line = f'STL answer ({value.code}, "{words(value.phrase)}"): {words(value.text)}'
    return markup.protect(line)


def parse(raw: str, markup: Markup, *, labelled: bool = True) -> Note | None:
    """One note, with spans in `raw`."""
    whole = Span(0, len(raw))
    if raw.startswith(("STL waiver (", "STL answer (")):
        text = markup.plain(raw)
        match = _QUESTION.match(text.text)
        if match is None:
            return None
        rest = text.text[match.end() :]
        body = text.source_span(match.end(), len(text.text)) if rest else (len(raw), len(raw))
        kind = Waiver if match[1] == "waiver" else AnswerLine
        return Note(kind(match[2], match[3], rest), whole, Span(*body))
    label = _LABEL.match(raw)
    if label is None and labelled:
        return None
    text = markup.unwrapped(raw)
    label = _LABEL.match(text.text)
    text = text.slice(label.end() if label else 0).strip()
    if labelled and _LOOKS_LIKE_WORDS.match(text.text):
        return None
    formula, fingerprints, remark = _formula_parts(text)
    if not formula.text:
        return None
    value = StoredFormula(formula.text, fingerprints, markup.plain(remark).text)
    return Note(value, whole, Span(formula.start, formula.end))


def parse_cell(raw: str, markup: Markup, offset: int = 0) -> tuple[Note, ...]:
    """The notes in a cell of the STL column, which begins at `offset`."""
    if not raw:
        return ()
    found = []
    gaps = [(0, 0), *(gap.span() for gap in _NEXT_IN_CELL.finditer(raw)), (len(raw), len(raw))]
    for (_, start), (end, _) in pairwise(gaps):
        words = raw[start:end].lstrip()
        if note := parse(words.rstrip(), markup, labelled=False):
            found.append(shifted(note, offset + end - len(words)))
    return tuple(found)


def shifted(note: Note, by: int) -> Note:
    value, span, body = note
    return Note(value, Span(span[0] + by, span[1] + by), Span(body[0] + by, body[1] + by))


def mapped(note: Note, text: Text) -> Note:
    """A note that was read from `text`, with its spans in the source of `text`."""
    value, span, body = note
    return Note(value, Span(*text.source_span(*span)), Span(*text.source_span(*body)))


def _formula_parts(text: Text) -> tuple[Text, tuple[str, ...], str]:
    """The formula is never read as markup: `F[0,5](x)` would pass for a link."""
    fingerprints: tuple[str, ...] = ()
    remark = ""
    if match := _FINGERPRINTS.search(text.text):
        fingerprints = tuple(match[1].split("."))
        remark = text.text[match.end() :].strip()
        text = text.slice(0, match.start()).strip()
    if match := _COVERAGE.search(text.text):
        remark = match[0].strip()
        text = text.slice(0, match.start()).strip()
    ticks = len(text.text) - len(text.text.lstrip("`"))
    closing = text.text.rfind("`" * ticks)
    if ticks and closing >= ticks:
        rest = text.text[closing + ticks :].strip()
        # Anything else after the code may be more formula, and must not be lost in silence.
        if rest in ("", ".") or (rest.startswith("(") and rest.endswith(")")):
            remark = remark or rest.strip(".")
            text = text.slice(ticks, closing).strip()
    return text, fingerprints, remark[1:-1] if remark[:1] + remark[-1:] == "()" else remark
