"""Findings as a compiler shows them: the place, the question, and the words underlined."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clarifystl.common import streams
from clarifystl.common.codes import PROPOSED, UNREAD
from clarifystl.documents import Requirement
from clarifystl.loop import edits, meaning
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review, Standing, label_of
from clarifystl.loop.stored import coverage_note
from clarifystl.output.findings import ReportItem, Totals, by_requirement, findings_of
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
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if streams.shows_colour() else text


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    text = streams.as_printed(text)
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


def _excerpt(review: Review, dossier: Dossier, diagnostic: Diagnostic) -> Iterator[str]:
    start, end = dossier.source_span(diagnostic)
    if not end:
        return  # a whole page or file
    first, last = review.lines.locate(start)[0], review.lines.locate(max(end - 1, start))[0]
    gutter = max(len(str(last + 1)), 4)
    for number in range(first, min(last + 1, first + _MOST_LINES)):
        line, offset = review.lines.line(number), review.lines.starts[number]
        if line.strip():
            begin = max(start - offset, len(line) - len(line.lstrip()))
            shown, indent, length = _underlined(line, begin, end - offset)
            yield f" {'' if dossier.requirement.place else number + 1:>{gutter}} | {shown}"
            yield f" {'':>{gutter}} | {' ' * indent}{paint('^' * length, diagnostic.severity)}"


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


def diagnostic_text(
    review: Review, dossier: Dossier, diagnostic: Diagnostic, *, options: bool = True
) -> str:
    requirement = dossier.requirement
    line, column = review.lines.locate(dossier.source_span(diagnostic).start)
    place = f"{review.path or '<text>'}:{requirement.place or f'{line + 1}:{column + 1}'}"
    kind = paint(f"{diagnostic.severity}[{diagnostic.code}]", diagnostic.severity)
    message = f"{requirement.id}: {diagnostic.message}" if requirement.id else diagnostic.message
    lines = [f"{paint(printable(place), 'bold')}: {kind}: {printable(message)}"]
    lines += _excerpt(review, dossier, diagnostic)
    if options and diagnostic.finding:
        kind = "reading" if diagnostic.code.startswith("ambiguous") else "option"
        lines += [f"      = {kind}: {printable(o.label)}" for o in diagnostic.finding.options]
    if diagnostic.code == PROPOSED:
        own = [
            sentence for sentence in dossier.analysis.sentences if sentence.span == diagnostic.span
        ]
        about = proposal_notes(replace(dossier.analysis, sentences=tuple(own)))
        lines += [f"      = {printable(note)}" for note in about]
    for other, note in diagnostic.related:
        lines.append(f"      = {place_of(review, other)}: {printable(label_of(other))}: {note}")
    return "\n".join(lines)


def formula_line(dossier: Dossier) -> str:
    formula, note = dossier.formula, dossier.coverage_note
    if formula is None and edits.formula_to_insert(dossier):
        formula, note = dossier.analysis.formula, coverage_note(dossier.analysis)
    if formula is not None:
        note = "; ".join(filter(None, (note, dossier.approval and dossier.approval.summary)))
        return f"{to_text(formula)}  ({note})" if note else to_text(formula)
    if dossier.proposal is not None:
        notes = filter(None, ("proposed, not accepted", coverage_note(dossier.analysis)))
        return f"no formula ({'; '.join(notes)}): {to_text(dossier.proposal)}"
    return f"no formula ({dossier.why_no_formula})"


def print_diagnostics(review: Review, findings: Sequence[ReportItem] | None = None) -> None:
    """The hints, and these findings; by default, all."""
    shown = by_requirement(findings_of(review) if findings is None else findings)
    for dossier in review.reported:
        # A long requirement can have a dozen unread sentences, which would bury its questions.
        unread = [d for d in dossier.diagnostics if d.code == UNREAD and not d.is_finding]
        for diagnostic in dossier.diagnostics:
            if diagnostic in unread[1:] or (
                diagnostic.is_finding and diagnostic not in shown[dossier]
            ):
                continue
            print(diagnostic_text(review, dossier, diagnostic))
            if diagnostic in unread and unread[1:]:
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
