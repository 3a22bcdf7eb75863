"""The verdict on each requirement over all runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from clarifystl.documents.model import ImportedFormat
from clarifystl.logs import Log, Reading
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.stored import coverage_note
from clarifystl.verification.campaign import Campaign
from clarifystl.verification.checks import formula_to_judge, plan_for
from clarifystl.verification.runs import Judged, Run, Verdict, judge_log
from clarifystl_models.analysis import UNIT_MISMATCH, Span
from stl_grammar.printer import to_text

VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "inconclusive", "not-triggered", "skipped")
# A requirement has the first of these that any run has.
PRECEDENCE: tuple[Verdict, ...] = ("fail", "inconclusive", "pass", "not-triggered", "skipped")
PROPOSAL_NOTE = "this formula is only a proposal, which nobody has accepted"


def _rank(judged: Judged) -> tuple[object, ...]:
    return -PRECEDENCE.index(judged.verdict), tuple(judged.severity), judged.mismatch


@dataclass(frozen=True)
class Outcome:
    review: Review
    dossier: Dossier
    runs: Sequence[Run]
    judged: Sequence[Judged]  # on each run

    @cached_property
    def deciding(self) -> int | None:
        """The run that gives the verdict. Among several, the one that came out worst."""
        readable = (n for n, run in enumerate(self.runs) if not run.error)
        return max(readable, key=lambda n: _rank(self.judged[n]), default=None)

    @property
    def worst(self) -> Judged:
        if self.deciding is not None:
            return self.judged[self.deciding]
        return Judged("skipped", _why_skipped(self.review, self.dossier) or "no log was given")

    @property
    def trace(self) -> str | None:
        return None if self.deciding is None else self.runs[self.deciding].trace

    @property
    def verdict(self) -> Verdict:
        return self.worst.verdict

    @property
    def robustness(self) -> float | None:
        alike = (one.robustness for one in self.judged if one.verdict == self.verdict)
        return min((margin for margin in alike if margin is not None), default=None)

    @property
    def stl(self) -> str | None:
        formula = formula_to_judge(self.dossier)
        return to_text(formula) if formula else None

    @property
    def is_proposal(self) -> bool:
        return self.dossier.formula is None and self.dossier.proposal is not None

    @property
    def is_unchecked(self) -> bool:
        """No run passed or failed it, although one could. A proposal that passes proves nothing."""
        deciding = ("fail",) if self.is_proposal else ("fail", "pass")
        decided = any(one.verdict in deciding for one in self.judged)
        return self.dossier.is_behavioural and not decided

    @property
    def is_untriggered(self) -> bool:
        """As far as the logs show: a gap may hide a trigger."""
        verdicts = {one.verdict for one in self.judged}
        return "not-triggered" in verdicts and not verdicts & {"pass", "fail"}

    @property
    def notes(self) -> list[str]:
        """What the formula covers, and what was converted or left out in the deciding run."""
        dossier, notes = self.dossier, []
        if self.is_proposal:
            notes += [PROPOSAL_NOTE, coverage_note(dossier.analysis)]
        elif dossier.formula is not None:
            notes.append(dossier.coverage_note)
            fresh = dossier.analysis.formula
            if dossier.stored and fresh is not None and to_text(fresh) != self.stl:
                notes.append(f"the stored formula is used; the sentence reads as {to_text(fresh)}")
        pairs = zip(self.runs, self.judged, strict=True)
        skipped = [
            (r.trace, one.reason) for r, one in pairs if one.verdict == "skipped" and not r.error
        ]
        if skipped and self.verdict != "skipped":
            more = f" and {len(skipped) - 1} more" if skipped[1:] else ""
            notes.append(f"skipped in {skipped[0][0]}{more}: {skipped[0][1]}")
        return [*filter(None, notes), *self.worst.notes]


@dataclass(frozen=True)
class Report:
    reviews: Sequence[Review]  # with the findings that only the logs could show
    runs: Sequence[Run]
    outcomes: Sequence[Outcome]
    inputs: Sequence[Path] = ()  # logs and databases

    def counts(self) -> dict[Verdict, int]:
        counted = Counter(outcome.verdict for outcome in self.outcomes)
        return {name: counted[name] for name in VERDICTS}

    def of(self, review: Review) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.review is review]

    @property
    def errors(self) -> list[str]:
        return [run.error for run in self.runs if run.error]

    @property
    def unchecked(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.is_unchecked]

    @property
    def checked_nothing(self) -> bool:
        return not any(one.obligations for outcome in self.outcomes for one in outcome.judged)

    @property
    def ok(self) -> bool:
        """No failure and no finding. Logs against which nothing was checked are not in order."""
        findings = any(review.count_findings() for review in self.reviews)
        return not (self.counts()["fail"] or findings or self.checked_nothing or self.errors)


def _reading(review: Review, given: Reading) -> Reading:
    usual = review.settings.logs
    return given._replace(
        dbc=given.dbc or usual.dbc, usual_time=usual.time, usual_time_unit=usual.time_unit
    )


def verify_log(review: Review, read: Callable[[Reading], Log], given: Reading) -> Report:
    """Against columns that are in memory."""
    run = judge_log(read(_reading(review, given)), [plan_for(review)])
    return _report({review: ([run], 0)}, [run], ())


def verify_campaign(reviews: Sequence[Review], campaign: Campaign) -> Report:
    # Documents whose settings read the logs in the same way share one pass over them.
    groups: dict[Reading, list[Review]] = {}
    for review in reviews:
        groups.setdefault(_reading(review, campaign.reading), []).append(review)
    found: dict[Review, tuple[list[Run], int]] = {}
    for reading, group in groups.items():
        finished = campaign.judge([plan_for(review) for review in group], reading)
        runs = _with_only_the_worst_plots(finished)
        found |= {review: (runs, n) for n, review in enumerate(group)}
    passes = zip(*(found[group[0]][0] for group in groups.values()), strict=True)
    shown = [next((run for run in same if run.error), same[0]) for same in passes]
    inputs = [*(p for files in campaign.runs for p in files), *(p for r in groups for p in r.dbc)]
    return _report(
        {review: found[review] for review in reviews}, shown, list(dict.fromkeys(inputs))
    )


def _with_only_the_worst_plots(finished: Iterable[tuple[int, Run]]) -> list[Run]:
    """In order. A plot for each failure of each run would make memory follow the campaign."""
    runs: dict[int, Run] = {}
    plots: dict[tuple[int, int], tuple[tuple[object, ...], int, str]] = {}
    for index, run in finished:
        judged = [list(checks) for checks in run.judged]
        for plan, checks in enumerate(judged):
            for check, one in enumerate(checks):
                if one and one.plot:
                    entry = (_rank(one), -index, one.plot)
                    plots[plan, check] = max(plots.get((plan, check), entry), entry)
                    checks[check] = one._replace(plot="")
        runs[index] = run._replace(judged=judged)
    for (plan, check), (_, index, plot) in plots.items():
        kept = cast(list[Judged], runs[-index].judged[plan])
        kept[check] = kept[check]._replace(plot=plot)
    return [runs[index] for index in sorted(runs)]


def _report(
    found: dict[Review, tuple[list[Run], int]], shown: Sequence[Run], inputs: Sequence[Path]
) -> Report:
    reviews, outcomes = [], []
    for review, (runs, plan) in found.items():
        rows = [
            _row(runs, plan, check, _why_skipped(review, dossier))
            for check, dossier in enumerate(review.requirements)
        ]
        reviews.append(_with_mismatches(review, runs, rows))
        pairs = zip(reviews[-1].requirements, rows, strict=True)
        outcomes += [Outcome(reviews[-1], dossier, runs, row) for dossier, row in pairs]
    return Report(reviews, shown, outcomes, inputs)


def _row(runs: Sequence[Run], plan: int, check: int, why_no_formula: str) -> list[Judged]:
    skipped = Judged("skipped", why_no_formula)
    return [
        Judged("skipped", run.error) if run.error else run.judged[plan][check] or skipped
        for run in runs
    ]


def _why_skipped(review: Review, dossier: Dossier) -> str:
    """Why it has no formula, and what to do about that. Empty if it has one."""
    why = dossier.why_no_formula
    if not why or not dossier.is_behavioural:
        return why
    if dossier.stored and dossier.stored.state == "invalid":
        remedy = "correct it where `clarifystl check` points"
    elif dossier.stored and dossier.stored.by_person and not dossier.has_stale_interpretation:
        remedy = "keep or renew it in the editor, or delete its [#…] if it is still right"
    elif dossier.stored and not dossier.has_stale_interpretation and dossier.analysis.formula:
        remedy = "renew it with `clarifystl translate --write`"
    elif dossier.questions or dossier.standing in ("stale", "unread"):
        remedy = "settle that in the editor, or with `clarifystl clarify`"
    else:
        remedy = "reword it, or write its formula under it"
    if isinstance(review.document.format, ImportedFormat):
        remedy = f"make a companion with `clarifystl import`, then {remedy}"
    return f"{why.rstrip('.')}; {remedy}"


def _with_mismatches(review: Review, runs: Sequence[Run], rows: list[list[Judged]]) -> Review:
    diagnostics = dict(review.solver_diagnostics)
    level = review.settings.severity_of(UNIT_MISMATCH)
    for dossier, row in zip(review.requirements, rows, strict=True):
        first = next((n for n, one in enumerate(row) if one.mismatch), None)
        if level and first is not None:
            message = f"In {runs[first].trace}, {row[first].reason}."
            diagnostic = Diagnostic(UNIT_MISMATCH, level, message, Span(0, len(dossier.text)))
            diagnostics[dossier.requirement] = (
                *diagnostics.get(dossier.requirement, ()),
                diagnostic,
            )
    return replace(review, solver_diagnostics=diagnostics)
