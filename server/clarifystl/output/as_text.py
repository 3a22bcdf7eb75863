"""Findings as a compiler shows them: the place, the question, and the words underlined."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clarifystl.codes import PROPOSED, UNREAD
from clarifystl.documents import Requirement
from clarifystl.loop import edits, meaning
from clarifystl.loop.problems import Problem
from clarifystl.loop.review import Review, Reviewed, Standing, label_of
from clarifystl.loop.stored import coverage_note
from clarifystl.output.findings import Found, Totals, by_requirement, findings_of
from clarifystl_models.analysis import Analysis, Status
from stl_grammar.printer import to_text

_COLOURS = {"error": "1;31", "warning": "1;33", "information": "1;36", "hint": "2", "bold": "1"}
_WIDTH = 140  # of a quoted line; a longer one is cut around the underlined words
_MOST_LINES = 4
# A document must not be able to move the cursor, or to colour the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def paint(text: str, style: str) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if not plain and sys.stdout.isatty() else text


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _underlined(line: str, start: int, end: int) -> tuple[str, int, int]:
    """The line cut to fit, with the indent and the length of its underline."""
    line = printable(line)
    first = max(0, min(start - _WIDTH // 2, len(line) - _WIDTH))
    last = first + _WIDTH
    before = ("…" if first else "") + line[first:start]
    shown = before + line[start:last] + ("…" if last < len(line) else "")
    return shown.rstrip(), _cells(before), max(_cells(line[start : min(end, last)]), 1)


def _excerpt(review: Review, reviewed: Reviewed, problem: Problem) -> Iterator[str]:
    start, end = reviewed.source_span(problem)
    if not end:
        return  # a whole page or file
    first, last = review.lines.locate(start)[0], review.lines.locate(max(end - 1, start))[0]
    gutter = max(len(str(last + 1)), 4)
    for number in range(first, min(last + 1, first + _MOST_LINES)):
        line, offset = review.lines.line(number), review.lines.starts[number]
        if line.strip():
            begin = max(start - offset, len(line) - len(line.lstrip()))
            shown, indent, length = _underlined(line, begin, end - offset)
            yield f" {'' if reviewed.requirement.place else number + 1:>{gutter}} | {shown}"
            yield f" {'':>{gutter}} | {' ' * indent}{paint('^' * length, problem.severity)}"


def place_of(review: Review, requirement: Requirement) -> str:
    return printable(f"{review.path or '<text>'}:{requirement.place or requirement.line}")


def proposal_notes(analysis: Analysis) -> list[str]:
    """What a person needs, to judge a proposal."""
    parts = "; ".join(f"“{words}” is {stl}" for words, stl in meaning.parts(analysis))
    return [
        *([f"parts: {parts}"] if parts else []),
        *(f"assumed: {assumption}" for assumption in meaning.assumptions(analysis)),
        *(f"set aside: “{words}”" for words in meaning.set_aside(analysis)),
        *(f"unsure: {doubt}" for doubt in meaning.doubts(analysis)),
    ]


def problem_text(
    review: Review, reviewed: Reviewed, problem: Problem, *, options: bool = True
) -> str:
    requirement = reviewed.requirement
    line, column = review.lines.locate(reviewed.source_span(problem).start)
    place = f"{review.path or '<text>'}:{requirement.place or f'{line + 1}:{column + 1}'}"
    kind = paint(f"{problem.severity}[{problem.code}]", problem.severity)
    message = f"{requirement.id}: {problem.message}" if requirement.id else problem.message
    lines = [f"{paint(printable(place), 'bold')}: {kind}: {printable(message)}"]
    lines += _excerpt(review, reviewed, problem)
    if options and problem.finding:
        kind = "reading" if problem.code.startswith("ambiguous") else "option"
        lines += [f"      = {kind}: {printable(o.label)}" for o in problem.finding.options]
    if problem.code == PROPOSED:
        own = [
            sentence for sentence in reviewed.analysis.sentences if sentence.span == problem.span
        ]
        about = proposal_notes(replace(reviewed.analysis, sentences=tuple(own)))
        lines += [f"      = {printable(note)}" for note in about]
    for other, note in problem.related:
        lines.append(f"      = {place_of(review, other)}: {printable(label_of(other))}: {note}")
    return "\n".join(lines)


def formula_line(reviewed: Reviewed) -> str:
    formula, note = reviewed.formula, reviewed.coverage_note
    if formula is None and edits.formula_to_insert(reviewed):
        formula, note = reviewed.analysis.formula, coverage_note(reviewed.analysis)
    if formula is not None:
        note = "; ".join(filter(None, (note, reviewed.approval and reviewed.approval.summary)))
        return f"{to_text(formula)}  ({note})" if note else to_text(formula)
    if reviewed.proposal is not None:
        notes = filter(None, ("proposed, not accepted", coverage_note(reviewed.analysis)))
        return f"no formula ({'; '.join(notes)}): {to_text(reviewed.proposal)}"
    return f"no formula ({reviewed.why_no_formula})"


def print_problems(review: Review, findings: Sequence[Found] | None = None) -> None:
    """The hints, and these findings; by default, all."""
    shown = by_requirement(findings_of(review) if findings is None else findings)
    for reviewed in review.reported:
        # A long requirement can have a dozen unread sentences, which would bury its questions.
        unread = [p for p in reviewed.problems if p.code == UNREAD and not p.is_finding]
        for problem in reviewed.problems:
            if problem in unread[1:] or (problem.is_finding and problem not in shown[reviewed]):
                continue
            print(problem_text(review, reviewed, problem))
            if problem in unread and unread[1:]:
                print(f"      = and {plural(len(unread) - 1, 'more unread sentence')}")
            print()


def summary(counts: Mapping[Status, int], findings: int, standings: Counter[Standing]) -> str:
    total = sum(counts.values()) + standings["off"]
    if not total:
        return "No requirements found."
    counted = [*counts.items(), ("turned off", standings["off"])]
    statuses = ", ".join(f"{n} {status.replace('-', ' ')}" for status, n in counted if n)
    line = f"{plural(total, 'requirement')}: {statuses}. {plural(findings, 'finding')}."
    if waiting := standings["proposed"]:
        line += f" {plural(waiting, 'proposal')} to accept or correct with `clarifystl clarify`."
    return line


def totals_line(totals: Totals) -> str:
    line = summary(totals.statuses, totals.severities.total(), totals.standings)
    return f"{line} {totals.in_baseline} more in the baseline." if totals.in_baseline else line


def has_no_lines(review: Review) -> bool:
    return any(requirement.place for requirement in review.document.requirements)


class TextWriter:
    def add(self, review: Review, findings: Sequence[Found]) -> None:
        if has_no_lines(review):
            from clarifystl.output.as_table import print_table

            print_table(review, findings)
        else:
            print_problems(review, findings)

    def finish(self, totals: Totals) -> None:
        print(totals_line(totals))
