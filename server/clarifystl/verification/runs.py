"""One run against all checks. What comes out is plain data, for a cache or another machine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from clarifystl.formulas import cycles, quantities
from clarifystl.logs import Choice, ColumnError, Log, LogError, Reading, read_log
from clarifystl.output.as_text import plural
from clarifystl.verification.binding import Binder, Binding
from clarifystl.verification.checks import Check, Plan, wanted
from clarifystl.verification.excerpt import excerpt_of
from clarifystl.verification.matching import UnboundError
from clarifystl.verification.plot import svg
from clarifystl.verification.series import NoValuesError, Timebase
from clarifystl.verification.wording import Words, clock_time, number, tidy
from clarifystl_models.units import UnitError
from stl_grammar import evidence, verdict
from stl_grammar.cycles import on_grid
from stl_grammar.evidence import Episode
from stl_grammar.monitor import MonitorError
from stl_grammar.printer import to_text
from stl_grammar.rules import rules_of
from stl_grammar.trace import Trace
from stl_grammar.tree import UNBOUNDED, Rate, Tally, walk
from stl_grammar.verdict import Court, Judgement

Verdict: TypeAlias = verdict.Verdict | Literal["skipped"]


class Violation(NamedTuple):
    """Times are in seconds, and `excess` is in the signal's unit."""

    start: float
    end: float
    late_by: float | None
    excess: float | None


class Judged(NamedTuple):
    """One requirement on one run."""

    verdict: Verdict
    reason: str  # one line; empty for a pass
    robustness: float | None = None  # None also where it is infinite, as when only flags decide
    first_violation: float | None = None
    obligations: Sequence[int] | None = None  # decided, violated, left out
    violations: Sequence[Violation] = ()
    closest_call: str = ""
    notes: Sequence[str] = ()  # what was converted, assumed or left out
    severity: Sequence[float] = ()  # of the worst violation or the closest call, to compare runs
    plot: str = ""  # SVG of the worst violation
    mismatch: bool = False  # of units
    unbound: Sequence[str] = ()  # signals for which a channel could be picked


class Run(NamedTuple):
    trace: str
    judged: Sequence[Sequence[Judged | None]] = ()  # for each plan and each of its checks
    rows: int | None = None
    start: float | None = None
    end: float | None = None
    began: str = ""  # by the clock
    notes: Sequence[str] = ()
    channels: dict[str, str | None] = {}  # with their units, if a signal is unbound  # noqa: RUF012
    choice: Choice | None = None
    error: str = ""  # why it could not be read


def restored(stored: list[Any]) -> Run:
    """A run that has been through JSON."""

    def judged(fields: list[Any]) -> Judged:
        one = Judged(*fields)
        return one._replace(violations=[Violation(*each) for each in one.violations])

    run = Run(*stored)
    return run._replace(
        judged=[[fields and judged(fields) for fields in plan] for plan in stored[1]],
        choice=run.choice and Choice(*run.choice),
    )


def name_of(paths: Sequence[Path]) -> str:
    return " + ".join(map(str, paths))


def judge_files(
    paths: Sequence[Path],
    reading: Reading,
    plans: Sequence[Plan],
    checkpoint: Callable[[], None] = lambda: None,
) -> Run:
    try:
        if len(paths) == 1:
            log = read_log(paths[0], reading, partial(wanted, plans))
        else:
            from clarifystl.logs.joining import read_joined

            log = read_joined(paths, reading, partial(wanted, plans))
        return judge_log(log, plans, checkpoint)
    except LogError as error:
        return Run(name_of(paths), error=str(error), choice=error.choice)
    except MemoryError:
        return Run(name_of(paths), error=f"{name_of(paths)}: it does not fit in memory")


def judge_log(
    log: Log, plans: Sequence[Plan], checkpoint: Callable[[], None] = lambda: None
) -> Run:
    """`checkpoint` is called before each requirement, and may raise to cancel."""
    judged: list[list[Judged | None]] = []
    for plan in plans:
        binder = Binder(log, plan)
        judged.append([])
        for check in plan.checks:
            checkpoint()
            judged[-1].append(check and _guarded(check, binder))
    unbound = any(one and one.unbound for each in judged for one in each)
    return Run(
        log.source,
        judged,
        len(log.ticks) if log.has_rows else None,
        float(log.start),
        float(log.end),
        clock_time(log.origin, log.start, dated=True),
        log.notes,
        {column.header.text: column.header.unit for column in log.columns if unbound},
        log.choice,
    )


def _guarded(check: Check, binder: Binder) -> Judged:
    try:
        return _judged(check, binder)
    except NoValuesError as error:
        return Judged("inconclusive", str(error))
    except (UnboundError, ColumnError, MonitorError, UnitError) as error:
        unbound = error.signals if isinstance(error, UnboundError) else ()
        mismatch = isinstance(error, UnitError)
        return Judged("skipped", str(error).rstrip("."), mismatch=mismatch, unbound=unbound)


def _require_one_clock(check: Check, log: Log) -> None:
    if check.steps and log.clock == "seconds":
        raise UnitError(
            f"its windows count {check.steps}, but the log's time is in seconds; "
            f"name a counter with --time COLUMN --time-unit {check.steps}"
        )
    if not check.steps and log.clock == "steps" and quantities.window_ends(check.formula):
        raise UnitError("its windows are in seconds, but the log's time counts steps")


def _needs_seconds(check: Check) -> bool:
    nodes = walk(check.formula)
    return any(isinstance(n, Rate) or (isinstance(n, Tally) and n.op == "time") for n in nodes)


def _grid_notes(cycle: Fraction, trace: Trace) -> Iterator[str]:
    yield f"judged on the grid of its cycles, of {number(cycle)} s"
    if 2 * len(trace) <= int(trace.ticks[-1]) + 2:
        yield "most cycles have no row in the log, so the last value holds over them"


def _judged(check: Check, binder: Binder) -> Judged:
    log = binder.log
    if check.mismatch:
        raise UnitError(check.mismatch)
    counted = check.cycle if log.clock == "steps" and not _needs_seconds(check) else None
    if counted:
        check = check._replace(steps="cycles", cycle=None)
    _require_one_clock(check, log)
    binding = binder.bind(check.formula, check.known)
    judged = _on_binding(check, binding, log, counted)
    if not binding.fractions:
        return judged
    name = binding.fractions[0]
    doubt = f"{name} is so small that it may be logged as a fraction, and not in %"
    remedy = f'say which under [logs.units], with {name} = "fraction" or "%"'
    if judged.verdict != "fail":
        scaled = binder.with_fractions(binding.fractions).bind(check.formula, check.known)
        if (other := _on_binding(check, scaled, log, counted).verdict) != judged.verdict:
            raise UnitError(f"{doubt}, and the verdict would then be {other}; {remedy}")
    return judged._replace(notes=[*judged.notes, f"{doubt}; {remedy}"])


def _on_binding(check: Check, binding: Binding, log: Log, counted: Fraction | None) -> Judged:
    """`counted` is the length of a cycle, if the log's time counts those."""
    if counted:
        binding = replace(binding, formula=cycles.rescaled(binding.formula, 1 / counted))
    notes = [*check.notes, *binding.notes]
    if check.steps and log.clock == "unstated":
        notes.append(f"the log's time is taken to count {check.steps}")
    formula = binding.formula
    from_start = any(rule.scope != UNBOUNDED for rule in rules_of(formula))
    rates = any(isinstance(node, Rate) for node in walk(formula))
    base = Timebase(log, binding.series, from_start=from_start, rates=rates)

    def judge(trace: Trace) -> Court:
        return Court(formula, on_grid(trace, check.cycle) if check.cycle else trace)

    court = judge(base.trace())
    notes += _grid_notes(check.cycle, court.clock.trace) if check.cycle else []
    if (
        court.judgement.verdict == "inconclusive"
        and from_start
        and base.starts_late
        and not log.has_rows
    ):
        # Channels start one by one. That alone must not leave "B not before A" undecided.
        lenient = judge(base.trace(late_starts=False))
        if lenient.judgement.verdict == "pass":
            court = lenient
            notes.append("each signal's first value is taken to hold from the start of the log")
    found = court.judgement
    words = Words(log.origin, binding.units, check.steps or "s")
    missing = "; ".join(one.missing for one in binding.series.values() if one.missing)
    if missing and found.verdict != "fail":
        held = judge(base.trace(gaps=False))
        if evidence.undecided_cells(court) > evidence.undecided_cells(held):
            return Judged("inconclusive", missing, obligations=_counts(found), notes=notes)
        missing += "; nothing depends on it there"
    notes += [missing] if missing else []
    why_undecided = _why_undecided(binding, base)
    if found.left_out and found.verdict != "inconclusive":
        notes.append(f"{plural(found.left_out, 'obligation')} left out: {why_undecided}")
    margin = found.robustness
    robustness = margin if margin is not None and math.isfinite(margin) else None
    judged = Judged(found.verdict, "", robustness, obligations=_counts(found), notes=notes)
    if found.verdict == "fail":
        return _failed(judged, check, binding, court, words)
    if found.verdict == "pass":
        call = evidence.closest_call(court)
        return (
            judged._replace(closest_call=words.closest_call(call), severity=call.severity)
            if call
            else judged
        )
    return judged._replace(reason=_why_no_verdict(found, why_undecided))


def _counts(found: Judgement) -> tuple[int, int, int]:
    return found.decided, found.violated, found.left_out


def _failed(judged: Judged, check: Check, binding: Binding, court: Court, words: Words) -> Judged:
    episodes = evidence.violations(court)
    worst = max(episodes, key=lambda episode: episode.severity)
    reason, count = (
        words.violation(worst, evidence.course_of(court, worst)),
        court.judgement.violated,
    )
    if count > 1:
        first = (
            ""
            if worst is episodes[0]
            else f", of which the first is at {number(episodes[0].start)} s"
        )
        reason += f" (the worst of {count}{first})"
    return judged._replace(
        reason=reason,
        first_violation=float(episodes[0].start),
        violations=list(map(_violation, episodes)),
        severity=worst.severity,
        plot=svg(excerpt_of(binding, court, worst, episodes), f"{check.label}: {reason}"),
    )


def _violation(episode: Episode) -> Violation:
    deadline, limit = episode.deadline, episode.limit
    late_by = (
        float(deadline.came - deadline.due) if deadline and deadline.came is not None else None
    )
    excess = tidy(-limit.margin) if limit else None
    return Violation(float(episode.start), float(episode.end), late_by, excess)


def _why_undecided(binding: Binding, base: Timebase) -> str:
    ends = "the log ends too soon"
    if "/" in to_text(binding.formula):
        ends += ", or a divisor is 0"
    if any(one.missing for one in binding.series.values()):
        return f"a signal is missing, or {ends}"
    return f"a signal has no value yet, or {ends}" if base.starts_late else ends


def _why_no_verdict(found: Judgement, why_undecided: str) -> str:
    if found.open_since is not None:
        return (
            f"not violated, but an obligation from {number(found.open_since)} s has no deadline "
            "and is still open when the log ends"
        )
    if found.verdict == "inconclusive":
        return f"nothing was decided: {why_undecided}"
    return "its trigger never occurs in the log"
