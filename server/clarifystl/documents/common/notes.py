"""The stored syntax of notes. Documents hold it for ever: it may grow, but never change.

STL interpretation: When a crash occurs, the doors shall unlock within 200 ms. [#77c0d4]
STL: G(crash -> F[0,0.2] unlocked) [#3fa2c1.9b01de] (covers 1 of 3 sentences)
STL waiver (vague-temporal, "promptly"): the supplier sets the time
STL approved (safety lead, 2026-12-25): agreed with the customer [#5e01a9c2]
STL proposal: When a crash occurs, the doors shall be unlocked within 200 ms. [#77c0d4]
STL answer (vague-temporal, "promptly"): 200 ms
"""

from __future__ import annotations

import re
from itertools import pairwise

from clarifystl.documents.common.markup import Markup
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import (
    AnswerLine,
    Approval,
    Interpretation,
    Note,
    Notes,
    Proposal,
    StoredFormula,
    Value,
)
from clarifystl_models.analysis import Span, Waiver

# The order in which they stand. A fingerprint is of what stands above it.
ORDER = (Interpretation, StoredFormula, Waiver, Approval, Proposal, AnswerLine)

WORDING = re.compile(r"[*_]{0,2}STL\s(?:[Ii]nterpretation|proposal)[*_]{0,2}\s?:")
_BRACKETED = r"STL\s(?:waiver|answer|approved)\s\("
START = re.compile(rf"[*_]{{0,2}}STL[*_]{{0,2}}\s?:|[*_]{{0,2}}{_BRACKETED}|{WORDING.pattern}")

_LABEL = re.compile(r"[*_]{0,2}STL[*_]{0,2}\s?:(?:[*_]{1,2}(?=\s))?\s*")
_FINGERPRINTS = re.compile(r"\\?\[#([0-9a-f]+(?:\.[0-9a-f]+)*)\\?\]")
_COVERAGE = re.compile(r"\((covers [^()]*)\)\s*$")
_QUESTION = re.compile(r'STL (waiver|answer) \(([\w-]+), ["“”](.*?)["“”]\)(?:\s?:\s*|$)', re.DOTALL)
_LAST_FINGERPRINTS = re.compile(rf"{_FINGERPRINTS.pattern}(?!.*\[#[0-9a-f])", re.DOTALL)
_APPROVAL = re.compile(
    r"STL approved \((?:(?P<by>.*?), (?P<date>\d{4}-\d\d-\d\d)|(?P<undated>[^()]*))\)(?:\s?:|$)",
    re.DOTALL,
)
_NEXT_IN_CELL = re.compile(rf"(?:<br ?/?>|\s)(?=STL:|{_BRACKETED}|{WORDING.pattern})")
# A note is one line, but the wording of a list has several.
_LINE_BREAK = re.compile(r" ?¶ ?")
# Tells a formula from the expansion of the abbreviation in a list of terms.
_LOOKS_LIKE_WORDS = re.compile(r"[A-Z][a-z]+ [A-Za-z]+ [A-Za-z]+")


def values_of(notes: Notes) -> list[Value]:
    above = (notes.interpretation, notes.formula, *notes.waivers)
    below = (*notes.approvals, notes.proposal, notes.answer)
    return [value for value in (*above, *below) if value is not None]


def render_all(notes: Notes, markup: Markup, *, headed: type | None = None) -> list[str]:
    """`headed` is the kind that a column's header or a field's name stands for."""
    return [
        render(value, markup, label=index > 0 or type(value) is not headed)
        for index, value in enumerate(values_of(notes))
    ]


def _stamp(fingerprints: tuple[str, ...]) -> str:
    return f" [#{'.'.join(fingerprints)}]" if fingerprints else ""


def render(value: Value, markup: Markup, *, label: bool = True) -> str:
    def words(text: str) -> str:
        return markup.escape(" ".join(text.split()))

    if isinstance(value, StoredFormula):
        line = ("STL: " if label else "") + markup.code(" ".join(value.stl.splitlines()))
        line += _stamp(value.fingerprints)
        if value.remark:
            line += f" ({words(value.remark)})"
    elif isinstance(value, Interpretation | Proposal):
        name = "STL interpretation: " if isinstance(value, Interpretation) else "STL proposal: "
        text = words(" ¶ ".join(value.text.splitlines()))
        line = (name if label else "") + text + _stamp(value.fingerprints)
    elif isinstance(value, Approval):
        line = f"STL approved ({', '.join(filter(None, (words(value.by), value.date)))})"
        line += f": {words(value.reason)}" if value.reason.strip() else ""
        line += _stamp(value.fingerprints)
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
    opening = " ".join(raw[:16].split())
    if opening.startswith(("STL waiver (", "STL answer (")):
        text = markup.plain(raw)
        match = _QUESTION.match(text.text)
        if match is None:
            return None
        rest = text.text[match.end() :]
        body = text.source_span(match.end(), len(text.text)) if rest else (len(raw), len(raw))
        kind = Waiver if match[1] == "waiver" else AnswerLine
        return Note(kind(match[2], match[3], rest), whole, Span(*body))
    if opening.startswith("STL approved ("):
        return _approval(markup.plain(raw), whole)
    if WORDING.match(raw):
        return wording_in(markup.plain(raw), whole)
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


def _unstamped(text: Text) -> tuple[Text, tuple[str, ...]]:
    """Words typed after the fingerprints belong to the text."""
    match = _LAST_FINGERPRINTS.search(text.text)
    if match is None:
        return text.strip(), ()
    before, after = text.slice(0, match.start()).strip(), text.slice(match.end()).strip()
    return Text.join(" ", (before, after)), tuple(match[1].split("."))


def wording_in(text: Text, span: Span) -> Note:
    """An interpretation or a proposal, from its plain text. In its own column it has no label."""
    label = WORDING.match(text.text) or _LABEL.match(text.text)
    text, fingerprints = _unstamped(text.slice(label.end() if label else 0))
    if not text.text:
        text = Text.verbatim("", span.end)
    text = text.sub(_LINE_BREAK, "\n")
    body = Span(text.start, text.end)
    if label and "proposal" in label[0]:
        return Note(Proposal(text.text, fingerprints), span, body)
    return Note(Interpretation(text.text, fingerprints, text.shifted(-span.start)), span, body)


def _approval(text: Text, span: Span) -> Note | None:
    text, fingerprints = _unstamped(text)
    match = _APPROVAL.match(text.text)
    if match is None:
        return None
    by, reason = match["by"] or match["undated"] or "", text.text[match.end() :].strip()
    return Note(Approval(by, match["date"] or "", reason, fingerprints), span, span)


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
