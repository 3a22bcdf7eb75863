"""A formula against a log, which ends: what was asked of the system, and what became of it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stl_grammar.monitor import Clock, Evaluation, Parameters, Stretch, with_parameters
from stl_grammar.rules import AT_THE_START, Rule, rules_of
from stl_grammar.steps import Steps, compact
from stl_grammar.trace import Array, Trace
from stl_grammar.tree import (
    TRUE,
    Flag,
    Formula,
    Moving,
    Name,
    Tally,
    Until,
    Window,
    walk,
)

__all__ = [
    "Court",
    "Hearing",
    "Judgement",
    "Rule",
    "Verdict",
    "judge",
    "least_within",
    "spans",
]

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive", "not-triggered"]

STRETCHES_KEPT = 200


@dataclass(frozen=True, slots=True)
class Judgement:
    """The counts are of obligations: one for each unbroken stretch of a trigger."""

    verdict: Verdict
    robustness: float | None = None  # over the decided obligations; None if inconclusive
    decided: int = 0
    violated: int = 0
    left_out: int = 0  # they run past the end of the log, or a value is missing
    open_since: Fraction | None = None  # the first obligation without an end that is still open
    broken: Rule | None = None  # the rule that was violated first
    violations: tuple[Stretch, ...] = ()  # of that rule, the first STRETCHES_KEPT

    @property
    def first_violation(self) -> Fraction | None:
        return self.violations[0].start if self.violations else None


class Hearing(NamedTuple):
    """The instants at which a rule was violated, was owed and decided, or stayed undecided."""

    rule: Rule
    violated: Steps
    decided: Steps
    undecided: Steps


def judge(formula: Formula, trace: Trace, *, parameters: Parameters = None) -> Judgement:
    return Court(with_parameters(formula, trace, parameters), trace).judgement


def _combined(parts: list[Judgement]) -> Judgement:
    verdicts = {part.verdict for part in parts}
    failures = [part for part in parts if part.violations]
    first = min(failures, key=lambda part: part.violations[0].start, default=Judgement("pass"))
    open_since = min((p.open_since for p in parts if p.open_since is not None), default=None)
    verdict: Verdict
    if failures:
        verdict = "fail"
    elif open_since is None and "pass" in verdicts:
        verdict = "pass"
    else:
        verdict = "inconclusive" if "inconclusive" in verdicts else "not-triggered"
    margins = [part.robustness for part in parts if part.robustness is not None]
    return Judgement(
        verdict,
        None if verdict == "inconclusive" else min(margins, default=None),
        sum(part.decided for part in parts),
        sum(part.violated for part in parts),
        sum(part.left_out for part in parts),
        open_since,
        first.broken,
        first.violations,
    )


def _where(signal: Steps, value: int) -> Steps:
    return compact(signal.breaks, np.where(signal.values == value, 1, -1).astype(np.int8))


def _count(mask: Steps) -> int:
    return int(np.count_nonzero(compact(mask.breaks, mask.values).values > 0))


def spans(mask: Steps) -> tuple[Array, Array]:
    """The first cell of each positive stretch, and the cell after its last."""
    turns = compact(mask.breaks, mask.values > 0).breaks
    return turns[::2], turns[1::2]


def least_within(signal: Steps, starts: Array, stops: Array) -> Array:
    first = np.searchsorted(signal.breaks, starts, "right")
    last = np.searchsorted(signal.breaks, stops)
    # Every other result is the least of `values[first:last]`, which leaves `last` to add.
    inner = np.minimum.reduceat(signal.values, np.stack((first, last), 1).ravel())[::2]
    return np.asarray(np.minimum(inner, signal.values[last]))


class Court:
    """Judges a formula, and keeps its working for `evidence`."""

    def __init__(self, formula: Formula, trace: Trace) -> None:
        self.clock = Clock(formula, trace)
        self.truth = Evaluation(self.clock, finite=True)
        self.margins = Evaluation(self.clock, finite=True, robust=True)
        self.margins.measures = self.truth.measures
        self.hearings: list[Hearing] = []
        self.judgement = _combined([self._judge(rule) for rule in rules_of(formula)])

    def _judge(self, rule: Rule) -> Judgement:
        clock = self.clock
        reach = clock.reach(rule.scope)
        end = clock.last if reach.high is None else reach.high - reach.high_open
        first, last = reach.low + reach.low_open + self._late_start(rule), min(end, clock.last)
        scope = self.truth.of(TRUE).before(first, -1).after(last, -1)
        cut_short = not reach.empty and max(first, end) > clock.last

        truth = self.truth.of(rule.body)
        violated, undecided = scope & _where(truth, -1), scope & _where(truth, 0)
        settled = scope & -undecided
        # What is still unknown once every bounded window is settled in our favour has no end.
        unending = scope.constant(-1)
        if _count(undecided) and any(isinstance(n, Window) and not n.high for n in walk(rule.body)):
            unending = undecided & _where(self.truth.of(rule.body, 1), 0)
        opened = clock.stretches(unending, 1)
        fired = scope & _where(self.truth.of(rule.trigger), 1)
        self.hearings.append(Hearing(rule, violated, settled & fired, undecided))
        decided = _count(self.hearings[-1].decided)
        left_out = _count(undecided & -unending) or int(cut_short)

        verdict: Verdict
        if _count(violated):
            verdict = "fail"
        elif opened or (cut_short and rule.trigger == TRUE):
            verdict, decided = "inconclusive", decided if opened else 0
        elif decided or reach.empty:
            verdict = "pass"
        elif cut_short or _count(fired) or not _count(settled):
            verdict = "inconclusive"
        else:
            might_have_fired = _count(undecided.before(self._warm(rule), -1))
            verdict = "inconclusive" if might_have_fired else "not-triggered"
        return Judgement(
            verdict,
            self._least_margin(rule, settled),
            decided,
            _count(violated),
            left_out,
            opened[0].start if opened else None,
            rule,
            tuple(self._blame(rule, violated)),
        )

    def _least_margin(self, rule: Rule, settled: Steps) -> float | None:
        if not _count(settled):
            return None
        return float(least_within(self.margins.of(rule.body), *spans(settled)).min()) + 0.0

    def _warm(self, rule: Rule) -> int:
        """The first cell after each signal got its first value. A logger that starts its
        channels one by one does not make a rule that never fires inconclusive."""
        row = 0
        for node in walk(rule.body):
            if isinstance(node, Name | Flag) and node.name in self.clock.trace.signals:
                column = self.clock.trace.signals[node.name]
                known = column != "" if column.dtype.kind == "U" else column == column
                row = max(row, int(np.argmax(known)))
        return int(self.clock.breaks[row - 1]) + 1 if row else 0

    def _late_start(self, rule: Rule) -> int:
        """`G[w,inf]` waits for a measure's window to be full, which takes longer if a signal
        comes late."""
        windows = (node.window for node in walk(rule.body) if isinstance(node, Tally | Moving))
        waits = any(window.high == rule.scope.low for window in windows)
        return self._warm(rule) & ~1 if waits else 0

    def _blame(self, rule: Rule, violated: Steps) -> list[Stretch]:
        found = self.clock.stretches(violated, STRETCHES_KEPT)
        if found and (cells := self.forbidden_stretch(rule)):
            during = violated.constant(1).before(cells[0], -1).after(cells[1] - 1, -1)
            return self.clock.stretches(during)
        return found

    def forbidden_stretch(self, rule: Rule) -> tuple[int, int] | None:
        """There is no trigger in "B not before A". What a reader looks for is the time of B."""
        response = rule.response
        untriggered = (rule.scope, rule.trigger) == (AT_THE_START, TRUE)
        if not (untriggered and isinstance(response, Until) and response.op != "S"):
            return None
        reach = self.clock.reach(response.window)
        end = self.clock.last if reach.high is None else min(reach.high, self.clock.last)
        starts, stops = spans(_where(self.truth.of(response.left), -1).before(0, -1).after(end, -1))
        return (int(starts[0]), int(stops[0])) if len(starts) else None
