"""The default output of `check`: excerpts, or a table where the file has no lines."""

from __future__ import annotations

from collections.abc import Sequence

from clarifystl.loop.review import Review
from clarifystl.output.as_text import has_no_lines, print_diagnostics, totals_line
from clarifystl.output.findings import ReportItem, Totals


class TextWriter:
    def add(self, review: Review, findings: Sequence[ReportItem]) -> None:
        if has_no_lines(review):
            from clarifystl.output.as_table import print_table

            print_table(review, findings)
        else:
            print_diagnostics(review, findings)

    def finish(self, totals: Totals) -> None:
        print(totals_line(totals))
