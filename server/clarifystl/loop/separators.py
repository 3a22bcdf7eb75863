"""Asks what "1,500" means in a document that also writes decimal commas, such as "0,5"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from clarifystl_models.analysis import (
    AMBIGUOUS_SEMANTIC,
    Analysis,
    Finding,
    Option,
    Sentence,
    Span,
    Waiver,
)

ENGINE = "document"
_DOUBTFUL = re.compile(r"(?<![\w.,])([1-9]\d{0,2}),(\d{3})(?![.,]?\d)")


def _finding(match: re.Match[str], read: Callable[[str], Analysis]) -> Finding:
    text = match.string
    thousands = match[1] + match[2]
    decimal = f"{match[1]}.{match[2]}".rstrip("0").rstrip(".")
    options = []
    for number in (thousands, decimal):
        rewrite = text[: match.start()] + number + text[match.end() :]
        reading = None if _DOUBTFUL.search(rewrite) else read(rewrite)
        formula = (reading.formula or reading.proposal) if reading else None
        options.append(Option(number, rewrite, formula))
    question = (
        f"Does “{match[0]}” mean {thousands} or {decimal}? This document also uses decimal commas."
    )
    return Finding(
        AMBIGUOUS_SEMANTIC, Span(*match.span()), match[0], question, tuple(options), engine=ENGINE
    )


def question_separators(
    analysis: Analysis, waivers: Sequence[Waiver], read: Callable[[str], Analysis]
) -> Analysis:
    waived = {waiver.phrase for waiver in waivers if waiver.code == AMBIGUOUS_SEMANTIC}

    def questioned(sentence: Sentence) -> Sentence:
        asked = {finding.span for finding in sentence.findings}
        numbers = _DOUBTFUL.finditer(analysis.text, *sentence.span)
        matches = [match for match in numbers if match.span() not in asked]
        if not matches or sentence.status in ("not-temporal", "unread"):
            return sentence
        findings = tuple(_finding(match, read) for match in matches if match[0] not in waived)
        # A waiver silences the question, but does not say which number was meant.
        return replace(
            sentence,
            status="vague" if sentence.status == "vague" else "ambiguous",
            formula=None,
            proposal=None,
            parts=(),
            findings=findings + sentence.findings,
            reason=sentence.reason or f"“{matches[0][0]}” can be read as two different numbers.",
        )

    return replace(analysis, sentences=tuple(map(questioned, analysis.sentences)))
