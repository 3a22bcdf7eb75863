"""The verdict on each requirement, with the words that explain it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias

from clarifystl import quantities
from clarifystl.logs import ColumnError, Log
from clarifystl.loop.problems import Problem
from clarifystl.loop.review import Review, Reviewed
from clarifystl.output.as_text import plural
from clarifystl.verification.binding import Binding, Columns, UnboundError, bind
from clarifystl.verification.excerpt import Excerpt, awaits_response, excerpt_of
from clarifystl_models.analysis import UNIT_MISMATCH, Span
from clarifystl_models.units import UnitError
from stl_grammar import verdict
from stl_grammar.monitor import MonitorError
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula
from stl_grammar.verdict import Judgement, judge

Verdict: TypeAlias = verdict.Verdict | Literal["skipped"]
VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "inconclusive", "not-triggered", "skipped")


def number(value: Fraction | float) -> str:
    return f"{float(value):.15g}" if isinstance(value, Fraction) else f"{value:.6g}"


@dataclass(frozen=True, slots=True)
class Outcome:
    reviewed: Reviewed
    verdict: Verdict
    reason: str  # one line; empty for a pass
    judgement: Judgement | None = None
    notes: tuple[str, ...] = ()  # what the formula covers, what was converted or left out
    excerpt: Excerpt | None = None  # of the log, around the first violation

    @property
    def stl(self) -> str | None:
        return None if self.reviewed.formula is None else to_text(self.reviewed.formula)

    @property
    def robustness(self) -> float | None:
        """None also where it is infinite, as it is when only flags decide."""
        margin = self.judgement.robustness if self.judgement else None
        return margin if margin is not None and math.isfinite(margin) else None

    @property
    def first_violation(self) -> float | None:
        time = self.judgement.first_violation if self.judgement else None
        return None if time is None else float(time)


@dataclass(frozen=True, slots=True)
class Report:
    review: Review  # with the findings that only the log could show
    log: Log
    outcomes: tuple[Outcome, ...]

    def counts(self) -> dict[Verdict, int]:
        counted = Counter(outcome.verdict for outcome in self.outcomes)
        return {name: counted[name] for name in VERDICTS}

    @property
    def checked_nothing(self) -> bool:
        return all(outcome.verdict == "skipped" for outcome in self.outcomes)

    @property
    def ok(self) -> bool:
        """No failure and no finding. A log against which nothing was checked is not in order."""
        return not (self.counts()["fail"] or self.review.count_findings() or self.checked_nothing)


def verify_review(
    review: Review, log: Log, checkpoint: Callable[[], None] = lambda: None
) -> Report:
    """`checkpoint` is called before each requirement, and may raise to cancel."""
    columns = Columns(log, review.glossary)
    problems = dict(review.solver_problems)
    outcomes = []
    for reviewed in review.requirements:
        checkpoint()
        try:
            outcomes.append(_outcome(reviewed, review, columns))
        except (UnboundError, ColumnError, MonitorError, UnitError) as error:
            outcomes.append(Outcome(reviewed, "skipped", str(error).rstrip(".")))
            if isinstance(error, UnitError) and (
                level := review.settings.severity_of(UNIT_MISMATCH)
            ):
                whole = Span(0, len(reviewed.requirement.text))
                problem = Problem(UNIT_MISMATCH, level, f"In {log.source}, {error}.", whole)
                problems[reviewed.requirement] = (*problems.get(reviewed.requirement, ()), problem)
    review = replace(review, solver_problems=problems)
    pairs = zip(outcomes, review.requirements, strict=True)
    return Report(review, log, tuple(_annotated(*pair) for pair in pairs))


def _annotated(outcome: Outcome, reviewed: Reviewed) -> Outcome:
    notes = []
    if reviewed.formula is not None:
        notes.append(reviewed.coverage_note)
        fresh = reviewed.analysis.formula
        if reviewed.stored and fresh is not None and to_text(fresh) != to_text(reviewed.formula):
            notes.append(f"the stored formula is used; the sentence reads as {to_text(fresh)}")
    return replace(outcome, reviewed=reviewed, notes=(*filter(None, notes), *outcome.notes))


def _outcome(reviewed: Reviewed, review: Review, columns: Columns) -> Outcome:
    formula: Formula | None = reviewed.formula
    if formula is None:
        return Outcome(reviewed, "skipped", reviewed.why_no_formula)
    steps = quantities.counted_in(formula, reviewed.requirement.text, review.glossary)
    _require_one_clock(formula, steps, columns.log)
    known = quantities.variables(reviewed, review.glossary)
    binding = bind(formula, known, review.glossary, columns)
    found = judge(binding.formula, binding.trace)
    notes = list(binding.notes)
    if steps and columns.log.clock == "unstated":
        notes.append(f"the log's time is taken to count {steps}")
    if "time unit" in reviewed.requirement.text:
        notes.append("a time unit is taken to be one second")
    if found.left_out and found.verdict != "inconclusive":
        notes.append(f"{plural(found.left_out, 'obligation')} left out: {_why_undecided(binding)}")
    excerpt = excerpt_of(binding, found) if found.verdict == "fail" else None
    return Outcome(reviewed, found.verdict, _reason(found, binding), found, tuple(notes), excerpt)


def _require_one_clock(formula: Formula, steps: str | None, log: Log) -> None:
    if steps and log.clock == "seconds":
        raise UnitError(
            f"its windows count {steps}, but the log's time is in seconds; "
            f"name a counter with --time COLUMN --time-unit {steps}"
        )
    if not steps and log.clock == "steps" and quantities.window_ends(formula):
        raise UnitError("its windows are in seconds, but the log's time counts steps")


def _why_undecided(binding: Binding) -> str:
    columns = binding.trace.signals.values()
    late = any(column[0] != column[0] or column[0] == "" for column in columns)
    ends = "the log ends too soon"
    if "/" in to_text(binding.formula):
        ends += ", or a divisor is 0"
    return f"a signal has no value yet, or {ends}" if late else ends


def _reason(found: Judgement, binding: Binding) -> str:
    if found.first_violation is not None:
        what = "violated for the trigger" if awaits_response(found.broken) else "violated"
        count = f" (the first of {found.violated})" if found.violated > 1 else ""
        return f"{what} at {number(found.first_violation)} s{count}"
    if found.open_since is not None:
        return (
            f"not violated, but an obligation from {number(found.open_since)} s has no deadline "
            "and is still open when the log ends"
        )
    if found.verdict == "inconclusive":
        return f"nothing was decided: {_why_undecided(binding)}"
    return "its trigger never occurs in the log" if found.verdict == "not-triggered" else ""
