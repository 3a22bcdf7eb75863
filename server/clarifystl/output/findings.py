"""What every output of `check` is made from: the findings to show, and the totals."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import NamedTuple, Protocol

from clarifystl.documents import Requirement
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review, Standing
from clarifystl_models.analysis import Span, Status


def _words(text: str) -> str:
    return " ".join(text.split())


def _whole(requirement: Requirement, label: str = "") -> str:
    return _words(f"{requirement.lead_in} {label} {requirement.text}")


class ReportItem(NamedTuple):
    dossier: Dossier
    diagnostic: Diagnostic

    @property
    def phrase(self) -> str:
        return _words(self.dossier.phrase(self.diagnostic))

    @property
    def fingerprint(self) -> str:
        """Free of lines, IDs and our own wording. Baselines keep it, so it must never change."""
        return self._fingerprint(map(_whole, self._involved))

    def labelled_fingerprints(self) -> Iterator[str]:
        """What it was where an ID counted as text. No finding then involved more than two."""
        involved = self._involved
        wordings = ([_whole(each, label) for label in ("", *each.labels)] for each in involved)
        return map(self._fingerprint, product(*wordings) if len(involved) < 3 else ())

    @property
    def _involved(self) -> list[Requirement]:
        return [self.dossier.requirement, *(other for other, _ in self.diagnostic.related)]

    def _fingerprint(self, wordings: Iterable[str]) -> str:
        # Which of two conflicting requirements gets the finding depends on their order.
        phrase = "" if self.diagnostic.related else self.phrase
        parts = [self.diagnostic.code, phrase, *sorted(wordings)]
        return sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:16]

    @property
    def message(self) -> str:
        """With the requirement's ID, and its cell where lines mean nothing."""
        requirement = self.dossier.requirement
        names = dict.fromkeys(filter(None, (requirement.place, requirement.id)))
        return ": ".join([*names, self.diagnostic.message])


class Region(NamedTuple):
    """All count from 1. The end column is that of the first character after it."""

    line: int
    column: int
    end_line: int
    end_column: int


def region_of(review: Review, span: Span) -> Region:
    (line, column), (end_line, end_column) = map(review.lines.locate, span)
    return Region(line + 1, column + 1, end_line + 1, end_column + 1)


def findings_of(review: Review) -> list[ReportItem]:
    return [ReportItem(r, d) for r in review.reported for d in r.diagnostics if d.is_finding]


def hints_of(review: Review) -> list[ReportItem]:
    """What is unread, skipped or only proposed, where that is no finding."""
    return [ReportItem(r, d) for r in review.reported for d in r.diagnostics if not d.is_finding]


def by_requirement(findings: Iterable[ReportItem]) -> defaultdict[Dossier, list[Diagnostic]]:
    grouped = defaultdict(list)
    for dossier, diagnostic in findings:
        grouped[dossier].append(diagnostic)
    return grouped


def relative_path(path: str | Path) -> Path:
    """From the current folder where possible: CI services place a finding by such a path."""
    whole, here = Path(path).absolute(), Path.cwd()
    for candidate in (whole, whole.resolve()):
        if candidate.is_relative_to(here) and ".." not in candidate.parts:
            return candidate.relative_to(here)
    return whole.resolve()


@dataclass(slots=True)
class Totals:
    statuses: Counter[Status] = field(default_factory=Counter)
    severities: Counter[str] = field(default_factory=Counter)  # of the findings that are shown
    standings: Counter[Standing] = field(default_factory=Counter)
    in_baseline: int = 0
    errors: Sequence[tuple[Path, str]] = ()  # files that could not be read


class Writer(Protocol):
    """One output format."""

    def add(self, review: Review, findings: Sequence[ReportItem]) -> None: ...

    def finish(self, totals: Totals) -> None: ...
