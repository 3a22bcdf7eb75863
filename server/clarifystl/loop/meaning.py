"""Shows what a formula means: its read-back, its parts, and traces that pass or fail it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from clarifystl.loop.english import in_english as in_english
from clarifystl.loop.english import retimed, time_unit
from clarifystl.loop.offers import own_options
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.stored import coverage_note
from clarifystl_models.analysis import Analysis, Finding, Part
from clarifystl_models.cache import Cache
from clarifystl_models.engines import CancelledError, Job
from clarifystl_models.engines.suggestions import suggested_text
from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula, negation

if TYPE_CHECKING:
    from clarifystl.insight.results import Distinction, Examples, Scenario


class Shown(NamedTuple):
    """The formula to show for a requirement."""

    formula: Formula
    origin: Literal["sentence", "stored", "person", "proposal"]
    coverage: str


class Segment(NamedTuple):
    text: str
    part: int | None  # the same number marks the words and the formula text that they became
    set_aside: bool = False


def shown_formula(dossier: Dossier) -> Shown | None:
    stored, analysis = dossier.stored, dossier.analysis
    if stored and dossier.formula is not None:
        origin: Literal["person", "stored"] = "person" if stored.by_person else "stored"
        return Shown(dossier.formula, origin, dossier.coverage_note)
    if dossier.has_stale_interpretation:
        return None
    if analysis.formula is not None:
        return Shown(analysis.formula, "sentence", coverage_note(analysis))
    if analysis.proposal is not None:
        return Shown(analysis.proposal, "proposal", coverage_note(analysis))
    return None


def shown_reading(review: Review, dossier: Dossier) -> Analysis:
    """The reading whose words match the formula: of the suggested wording, if there is one."""
    wording = suggested_text(dossier.analysis) if dossier.proposal else None
    return review.read_plainly(dossier, wording) if wording else dossier.analysis


def is_of_the_reading(shown: Shown | None, analysis: Analysis) -> bool:
    """A person's formula did not come from the sentence, unless it is an accepted proposal."""
    return not shown or shown.origin != "person" or shown.formula == analysis.proposal


def parts(analysis: Analysis) -> list[tuple[str, str]]:
    """The words of each part, and what they became."""
    found = sorted((p.span, p.stl) for sentence in analysis.sentences for p in sentence.parts)
    return list(dict.fromkeys((analysis.text[a:b], stl) for (a, b), stl in found if stl))


def doubts(analysis: Analysis) -> list[str]:
    """Why its formula is only proposed."""
    return [s.reason for s in analysis.sentences if s.status == "proposed" and s.reason]


def assumptions(analysis: Analysis) -> list[str]:
    return list(dict.fromkeys(a for sentence in analysis.sentences for a in sentence.assumptions))


def set_aside(analysis: Analysis) -> list[str]:
    return [analysis.text[a:b] for sentence in analysis.sentences for a, b in sentence.set_aside]


def reasons(analysis: Analysis) -> list[str]:
    """Why sentences have no formula. In a requirement of several, each is named."""
    lacking = [s for s in analysis.sentences if s.reason and s.status not in ("clear", "proposed")]
    if len(analysis.sentences) == 1:
        return [sentence.reason or "" for sentence in lacking]
    return [f"“{analysis.text[s.span.start : s.span.end]}”: {s.reason}" for s in lacking]


def _segments(text: str, marks: Sequence[tuple[int | None, bool]]) -> Iterator[Segment]:
    start = 0
    for mark, run in groupby(marks):
        end = start + sum(1 for _ in run)
        yield Segment(text[start:end], *mark)
        start = end


def _as_printed(atom: str, stl: str) -> str:
    """A "not" elsewhere in the sentence may have turned `x > 5` into `x <= 5`."""
    if atom in stl:
        return atom
    try:
        return to_text(negation(parse(atom)))
    except StlSyntaxError:  # a window
        return atom


def matching_parts(analysis: Analysis, stl: str) -> tuple[list[Segment], list[Segment]]:
    """The sentence and the formula, each cut into segments that are numbered alike."""
    plain = (None, False)
    in_text: list[tuple[int | None, bool]] = [plain] * len(analysis.text)
    in_stl: list[tuple[int | None, bool]] = [plain] * len(stl)
    printed = [
        Part(part.span, _as_printed(part.stl, stl))
        for sentence in analysis.sentences
        for part in sentence.parts
        if part.stl
    ]
    numbers = {text: n for n, text in enumerate(dict.fromkeys(part.stl for part in printed))}
    placed = set()
    # Longest first, so that `speed` does not take a piece of `speed > 5`.
    for text in sorted(numbers, key=len, reverse=True):
        before = r"(?<![\w.])" if re.match(r"\w", text) else ""
        after = r"(?![\w.])" if re.search(r"\w$", text) else ""
        for match in re.finditer(before + re.escape(text) + after, stl):
            if all(mark == plain for mark in in_stl[match.start() : match.end()]):
                in_stl[match.start() : match.end()] = [(numbers[text], False)] * len(text)
                placed.add(text)
    for part in sorted(printed, key=lambda part: part.span.start - part.span.end):
        if part.stl in placed:
            start, end = part.span
            in_text[start:end] = [(numbers[part.stl], False)] * (end - start)
    for sentence in analysis.sentences:
        for start, end in sentence.set_aside:
            in_text[start:end] = [(None, True)] * (end - start)
    return list(_segments(analysis.text, in_text)), list(_segments(stl, in_stl))


def example_traces(
    review: Review, dossier: Dossier | Analysis, formula: Formula, cache: Cache | None, job: Job
) -> tuple[Scenario | None, Scenario | None]:
    """A trace that passes the formula, and one that fails it."""
    found = examples(review, dossier, formula, cache, job)
    return found["passing"], found["failing"]


def examples(
    review: Review, dossier: Dossier | Analysis, formula: Formula, cache: Cache | None, job: Job
) -> Examples:
    """The two traces, and why the solver has not found one."""
    from clarifystl import insight

    analysis = dossier.analysis if isinstance(dossier, Dossier) else dossier
    try:
        found = insight.examples(
            formula,
            signals=analysis.signals,
            glossary=review.glossary,
            cache=cache,
            cancelled=lambda: job.cancelled,
        )
    except insight.CancelledError:
        raise CancelledError from None
    unit = time_unit(formula, analysis, review.glossary)
    passing, failing = (
        told and _retimed(told, unit) for told in (found["passing"], found["failing"])
    )
    return {**found, "passing": passing, "failing": failing}


def _retimed(told: Scenario, unit: str) -> Scenario:
    if unit == "s":
        return told
    return {"story": retimed(told["story"], unit), "diagram": {**told["diagram"], "counts": unit}}


def trace_question(
    review: Review,
    dossier: Dossier,
    finding: Finding,
    cache: Cache | None,
    job: Job,
    among: Sequence[int] | None = None,
) -> Distinction | None:
    """A trace that some readings allow and others do not. Its indices are of `finding.options`."""
    if not finding.code.startswith("ambiguous"):
        return None
    options = enumerate(own_options(review, dossier, finding))
    chosen = [(n, option) for n, option in options if among is None or n in among]
    readings = [option.formula for _, option in chosen if option.formula is not None]
    # With a reading left out, yes or no could pick the wrong one.
    if len(readings) < 2 or len(readings) < len(chosen):
        return None
    from clarifystl import insight

    signals = [use for _, o in chosen for use in review.reread(dossier, o.rewrite).signals]
    try:
        found = insight.distinguish(
            readings,
            signals=signals,
            glossary=review.glossary,
            cache=cache,
            cancelled=lambda: job.cancelled,
        )
    except insight.CancelledError:
        raise CancelledError from None
    if found is None:
        return None
    unit = time_unit(readings[0], dossier.analysis, review.glossary)
    return {
        **found,
        "question": retimed(found["question"], unit),
        "scenario": _retimed(found["scenario"], unit),
        "yes": [chosen[n][0] for n in found["yes"]],
        "no": [chosen[n][0] for n in found["no"]],
    }
