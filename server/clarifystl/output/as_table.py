"""Results as a table: on screen for files that have no lines, and as CSV for any file."""

from __future__ import annotations

import csv
import io
import sys
import textwrap
from collections.abc import Iterator, Sequence
from shutil import get_terminal_size
from typing import NamedTuple

from clarifystl.common.codes import SKIPPED, STALE_COMPANION
from clarifystl.loop.review import Dossier, Review
from clarifystl.output.as_text import formula_line, printable
from clarifystl.output.findings import ReportItem, Totals, by_requirement

_NARROWEST_RESULT = 40
_PHRASE = 200  # characters


class Row(NamedTuple):
    """A finding, or a requirement that has none."""

    dossier: Dossier
    severity: str = ""
    code: str = ""
    phrase: str = ""
    message: str = ""

    @property
    def status(self) -> str:
        return "" if self.code in (SKIPPED, STALE_COMPANION) else self.dossier.status


def _rows(review: Review, findings: Sequence[ReportItem]) -> Iterator[Row]:
    diagnostics = by_requirement(findings)
    for dossier in review.requirements:
        for diagnostic in diagnostics[dossier]:
            phrase = dossier.phrase(diagnostic)
            yield Row(dossier, diagnostic.severity, diagnostic.code, phrase, diagnostic.message)
        if not diagnostics[dossier]:
            yield Row(dossier)
    for left_out in review.skipped:
        for diagnostic in left_out.diagnostics:
            if not diagnostic.is_finding or diagnostic in diagnostics[left_out]:
                yield Row(
                    left_out,
                    diagnostic.severity,
                    diagnostic.code,
                    left_out.text,
                    diagnostic.message,
                )


def _result(row: Row) -> str:
    if not row.code:
        return formula_line(row.dossier)
    is_whole = row.phrase == row.dossier.requirement.text and row.code != SKIPPED
    phrase = "" if is_whole or not row.phrase else f" “{textwrap.shorten(row.phrase, _PHRASE)}”"
    return f"{row.severity}[{row.code}]{phrase}: {row.message}"


def print_table(review: Review, findings: Sequence[ReportItem]) -> None:
    table = [["Place", "ID", "Status", "Result"]]
    for row in _rows(review, findings):
        requirement = row.dossier.requirement
        shown = (requirement.place, requirement.id or "", row.status, _result(row))
        table.append([printable(cell) for cell in shown])
    if all(id in ("", place) for place, id, *_ in table[1:]):
        table = [[place, *rest] for place, _, *rest in table]
    widths = [max(len(cells[n]) for cells in table) + 2 for n in range(len(table[0]) - 1)]
    room = max(get_terminal_size().columns - sum(widths) - 1, _NARROWEST_RESULT)
    print(printable(review.path))
    for *cells, result in table:
        # A pipe gets one line a row, so that it can be searched.
        lines = textwrap.wrap(result, room) if sys.stdout.isatty() else [result]
        start = "".join(map(str.ljust, cells, widths))
        print(start + f"\n{'':{len(start)}}".join(lines))
    print()


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


class CsvWriter:
    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        self._started = False

    def add(self, review: Review, findings: Sequence[ReportItem]) -> None:
        self._start()
        for row in _rows(review, findings):
            dossier, *finding = row
            requirement = dossier.requirement
            place = requirement.place or str(requirement.line)
            if dossier.proposal is not None and not any(finding):
                finding[-1] = formula_line(dossier)
            stl = "" if dossier.formula is None else formula_line(dossier)
            cells = (review.path, place, requirement.id or "", requirement.text, row.status)
            self._writer.writerow(_inert(str(cell)) for cell in (*cells, stl, *finding))

    def finish(self, totals: Totals) -> None:
        self._start()

    def _start(self) -> None:
        if not self._started:
            self._started = True
            # Without the byte order mark, Excel takes UTF-8 for the local code page.
            print("\ufeffFile,Place,ID,Text,Status,STL,Severity,Code,Phrase,Message")
