"""A model's or an assistant's wording of a sentence, as the reader reads it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from clarifystl_models.analysis import QUESTION_CODES, Analysis, Finding, Option, Sentence, Span
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.words import find_phrase, overlap

ENGINE = "wording"  # of a question that the reader asks about such a wording


@dataclass(frozen=True, slots=True)
class Suggestion(Option):
    """Its label is the new wording of the sentence alone."""

    by: str = "a model"


@dataclass(frozen=True, slots=True, kw_only=True)
class Relayed(Finding):
    """A question about a suggested wording. It is shown on the source's own words."""

    wording: str  # the whole requirement, as suggested
    original: Finding  # as the reader asked it there


def suggestion_of(sentence: Sentence) -> Suggestion | None:
    return sentence.rewording if isinstance(sentence.rewording, Suggestion) else None


def suggested_text(analysis: Analysis) -> str | None:
    """The requirement with every suggested wording in it, if there is any."""
    text = analysis.text
    for sentence in reversed(analysis.sentences):
        if suggestion := suggestion_of(sentence):
            text = text[: sentence.span.start] + suggestion.label + text[sentence.span.end :]
    return None if text == analysis.text else text


def read_in_place(text: str, span: Span, wording: str, read: Callable[[str], Analysis]) -> Analysis:
    """The text with the wording in it, and only the wording's own sentences."""
    reading = read(text[: span.start] + wording + text[span.end :])
    place = Span(span.start, span.start + len(wording))
    return replace(reading, sentences=tuple(s for s in reading.sentences if overlap(s.span, place)))


def complaint(reading: Analysis) -> str | None:
    """Why it leads to neither a formula nor a question."""
    for sentence in reading.sentences:
        if sentence.status == "unread":
            reason = sentence.reason or "It could not be read."
            stop = reading.text[slice(*sentence.stopped_at)] if sentence.stopped_at else ""
            return reason if stop in reason else f"{reason} It stopped at “{stop}”."
    if reading.formula or reading.proposal or _questions(reading):
        return None
    said = [f.question for f in reading.findings] + [
        s.reason for s in reading.sentences if s.reason
    ]
    return said[0] if said else "It demands no behaviour over time."


def suggested(
    text: str, span: Span, wording: str, read: Callable[[str], Analysis], by: str
) -> Sentence:
    """A proposal, or the wording's questions. Raises RejectedError with the reader's complaint."""
    reading = read_in_place(text, span, wording, read)
    if said := complaint(reading):
        raise RejectedError(f"the reader cannot take it: {said.rstrip('.')}")
    formula = reading.formula or reading.proposal
    suggestion = Suggestion(wording, reading.text, formula, by)
    signals = tuple(replace(use, span=span) for use in reading.signals)
    doubts = tuple(doubt for sentence in reading.sentences for doubt in sentence.doubts)
    new = Sentence(span, reading.status, signals=signals, rewording=suggestion, doubts=doubts)
    if formula is None:
        findings = tuple(_in_source(text, span, f, suggestion) for f in _questions(reading))
        return replace(new, findings=findings)
    return replace(
        new,
        status="proposed",
        proposal=formula,
        assumptions=tuple(a for sentence in reading.sentences for a in sentence.assumptions),
        reason=f"It was reworded by {by}: “{wording}”",
    )


def offering(sentence: Sentence, suggestion: Suggestion) -> Sentence:
    """A wording never closes a question: it is one more answer to pick, under the first."""
    option = replace(suggestion, label=f"as {suggestion.by} proposes: “{suggestion.label}”")
    first = _questions(Analysis("", (sentence,)))[0]
    findings = (
        replace(f, options=(*f.options, option)) if f is first else f for f in sentence.findings
    )
    return replace(sentence, findings=tuple(findings))


def is_offered(analysis: Analysis, text: str) -> bool:
    """Whether the text is such an answer."""
    options = (option for finding in analysis.findings for option in finding.options)
    return any(isinstance(option, Suggestion) and option.rewrite == text for option in options)


def _questions(reading: Analysis) -> list[Finding]:
    return [finding for finding in reading.findings if finding.code in QUESTION_CODES]


def _in_source(text: str, span: Span, finding: Finding, suggestion: Suggestion) -> Finding:
    found = find_phrase(text[slice(*span)], finding.phrase)
    return Relayed(
        finding.code,
        Span(span.start + found.start, span.start + found.end) if found else span,
        finding.phrase,
        f"{finding.question} It was reworded by {suggestion.by}: “{suggestion.label}”",
        finding.options,
        finding.missing_deadline,
        engine=ENGINE,
        term=finding.term,
        wording=suggestion.rewrite,
        original=finding,
    )
