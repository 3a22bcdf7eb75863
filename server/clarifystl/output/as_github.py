"""Workflow commands, which GitHub Actions shows as annotations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from clarifystl.loop.review import Review
from clarifystl.output.as_text import printable, totals_line
from clarifystl.output.findings import ReportItem, Totals, region_of, relative_path

_LEVELS = {"error": "error", "warning": "warning", "information": "notice", "hint": "notice"}


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _annotate(level: str, properties: Mapping[str, object], message: str) -> None:
    escaped = (
        f"{key}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    print(f"::{level} {','.join(escaped)}::{_data(message)}")


class GithubWriter:
    def add(self, review: Review, findings: Sequence[ReportItem]) -> None:
        file = relative_path(review.path).as_posix()
        for found in findings:
            dossier, diagnostic = found
            where: dict[str, object] = {"file": file}
            if not dossier.requirement.place:
                region = region_of(review, dossier.source_span(diagnostic))
                where |= {"line": region.line, "endLine": region.end_line}
                if region.line == region.end_line:  # GitHub takes columns only within one line
                    where |= {"col": region.column, "endColumn": region.end_column}
            _annotate(
                _LEVELS[diagnostic.severity], where | {"title": diagnostic.code}, found.message
            )

    def finish(self, totals: Totals) -> None:
        for path, message in totals.errors:
            _annotate("error", {"file": relative_path(path).as_posix()}, message)
        print(totals_line(totals))
