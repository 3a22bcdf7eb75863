"""A report for a terminal, and the lines that the other formats share with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from clarifystl.output.as_text import plural, printable
from clarifystl.verification.outcomes import PRECEDENCE, Outcome, Report
from clarifystl.verification.runs import Judged, Run
from clarifystl.verification.wording import number

_INDENT = " " * 15
_RUNS_NAMED = 5  # of those in which a requirement failed


def summary(report: Report) -> str:
    if not report.outcomes:
        return "No requirements found."
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().items() if count)
    runs = f" on {plural(len(report.runs), 'run')}" if len(report.runs) > 1 else ""
    told = [f"{plural(len(report.outcomes), 'requirement')}{runs}: {counts}."]
    if proposals := sum(o.is_proposal and o.verdict != "skipped" for o in report.outcomes):
        told.append(f"{proposals} judged by a formula that is only proposed.")
    if report.errors:
        told.append(f"{plural(len(report.errors), 'log')} could not be read.")
    return " ".join(told + ["Nothing was checked."] * report.checked_nothing)


def unchecked(report: Report) -> str:
    labels = ", ".join(outcome.dossier.label for outcome in report.unchecked)
    return f"Decided by no run: {labels}." if labels else ""


def about_run(run: Run) -> str:
    if run.error or run.start is None or run.end is None:
        return run.error
    rows = "" if run.rows is None else f"{plural(run.rows, 'row')}, "
    began = f", begun at {run.began}" if run.began and run.rows is None else ""
    span = f"from {run.start:.15g} s to {run.end:.15g} s"
    return " ".join((f"{run.trace}: {rows}{span}{began}.", *run.notes))


def in_words(judged: Judged) -> str:
    if judged.closest_call:
        return f"closest call: {judged.closest_call}"
    has_margin = judged.verdict == "pass" and judged.robustness is not None
    return f"robustness {number(judged.robustness or 0.0)}" if has_margin else judged.reason


def headline(outcome: Outcome) -> str:
    words = in_words(outcome.worst)
    if len(outcome.runs) < 2 or not words or outcome.stl is None:
        return words
    if outcome.verdict == "not-triggered":
        return "no run triggers it"
    return f"in {outcome.trace}, {words}"


def tally(outcome: Outcome) -> str:
    """How the runs came out, if there are several."""
    if len(outcome.runs) < 2 or outcome.stl is None:
        return ""
    counted = Counter(one.verdict for one in outcome.judged)
    return "runs: " + ", ".join(f"{counted[v]} {v}" for v in PRECEDENCE if counted[v])


def remarks(outcome: Outcome) -> list[str]:
    """Its notes, and each finding that the reason for skipping it has not told already."""
    told = outcome.verdict == "skipped"
    diagnostics = (d for d in outcome.dossier.diagnostics if d.is_finding and not told)
    return [
        *outcome.notes,
        *(f"{diagnostic.code}: {diagnostic.message}" for diagnostic in diagnostics),
    ]


def verdict_of(outcome: Outcome) -> str:
    proposed = outcome.is_proposal and outcome.verdict != "skipped"
    return f"{outcome.verdict} (proposed)" if proposed else outcome.verdict


def log_name(outcome: Outcome) -> str:
    return " + ".join(PurePath(name).name for name in (outcome.trace or "").split(" + "))


def for_an_editor(outcome: Outcome) -> str:
    """With its verdict and its log, since nothing else stands beside it."""
    parts = (f"{verdict_of(outcome)} in {log_name(outcome)}", in_words(outcome.worst))
    return "; ".join(filter(None, (": ".join(filter(None, parts)), tally(outcome))))


def other_failures(outcome: Outcome) -> list[str]:
    failed = (n for n, one in enumerate(outcome.judged) if one.verdict == "fail")
    others = [n for n in failed if n != outcome.deciding][:_RUNS_NAMED]
    return [f"also in {outcome.runs[n].trace}, {outcome.judged[n].reason}" for n in others]


def details(outcome: Outcome) -> Iterator[str]:
    if outcome.verdict == "fail":
        yield outcome.dossier.requirement.text
    if outcome.verdict == "fail" or (outcome.is_proposal and outcome.verdict != "skipped"):
        yield outcome.stl or ""
    if len({one.verdict for one in outcome.judged}) > 1 or outcome.verdict == "fail":
        yield from filter(None, [tally(outcome)])
    yield from other_failures(outcome)
    yield from (f"note: {remark}" for remark in remarks(outcome))


def text(report: Report) -> str:
    lines = []
    for review in report.reviews:
        lines += [f"{review.path}:"] if len(report.reviews) > 1 and review.requirements else []
        for outcome in report.of(review):
            verdict = "FAIL" if outcome.verdict == "fail" else outcome.verdict
            proposed = verdict_of(outcome).removeprefix(outcome.verdict)
            label = ": ".join(filter(None, (outcome.dossier.label + proposed, headline(outcome))))
            lines.append(verdict.ljust(len(_INDENT)) + label)
            lines += (_INDENT + line for line in details(outcome))
    lines += ["", *map(about_run, report.runs)]
    lines += filter(None, [unchecked(report)]) if len(report.runs) > 1 else ()
    return "\n".join(map(printable, (*lines, summary(report))))
