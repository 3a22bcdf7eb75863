"""A report for a terminal, and the lines that the other formats share with it."""

from __future__ import annotations

from collections.abc import Iterator

from clarifystl.output.as_text import plural, printable
from clarifystl.verification.outcomes import Outcome, Report, number

_INDENT = " " * 15


def summary(report: Report) -> str:
    if not report.outcomes:
        return "No requirements found."
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().items() if count)
    warning = " Nothing was checked." if report.checked_nothing else ""
    return f"{plural(len(report.outcomes), 'requirement')}: {counts}.{warning}"


def about_log(report: Report) -> str:
    log = report.log
    span = f"from {number(log.start)} s to {number(log.end)} s"
    return " ".join((f"{log.source}: {plural(len(log.ticks), 'row')}, {span}.", *log.notes))


def headline(outcome: Outcome) -> str:
    margin = None if outcome.verdict == "not-triggered" else outcome.robustness
    parts = (outcome.reason, "" if margin is None else f"robustness {number(margin)}")
    return "; ".join(filter(None, parts))


def remarks(outcome: Outcome) -> list[str]:
    """Its notes, and each finding that the reason for skipping it has not told already."""
    told = outcome.verdict == "skipped"
    problems = (p for p in outcome.reviewed.problems if p.is_finding and not told)
    return [*outcome.notes, *(f"{problem.code}: {problem.message}" for problem in problems)]


def details(outcome: Outcome) -> Iterator[str]:
    if outcome.verdict == "fail":
        yield outcome.reviewed.requirement.text
        yield outcome.stl or ""
    yield from (f"note: {remark}" for remark in remarks(outcome))


def text(report: Report) -> str:
    lines = []
    for outcome in report.outcomes:
        verdict = "FAIL" if outcome.verdict == "fail" else outcome.verdict
        label = ": ".join(filter(None, (outcome.reviewed.label, headline(outcome))))
        lines.append(verdict.ljust(len(_INDENT)) + label)
        lines += (_INDENT + line for line in details(outcome))
    return "\n".join(map(printable, (*lines, "", about_log(report), summary(report))))
