"""What the Python API returns: plain values, with the names that the JSON output uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clarifystl.verification import Report


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    phrase: str
    question: str
    options: tuple[str, ...]  # ready answers


@dataclass(frozen=True, slots=True)
class Requirement:
    id: str  # or where it stands ("line 7") if it has none
    text: str
    status: str
    stl: str | None  # the formula that `verify` and `export` use: the stored one first
    read_back: str | None
    reason: str | None  # why there is no formula
    notes: tuple[str, ...]  # how many sentences the formula covers, and what was assumed
    findings: tuple[Finding, ...]
    proposal: str | None = None  # a formula that waits to be accepted; `read_back` is then its own
    interpretation: str | None = None  # the English that is read in place of `text`
    approved_by: str | None = None


@dataclass(frozen=True, slots=True)
class Example:
    story: str
    diagram: str

    def __str__(self) -> str:
        return f"{self.story}\n{self.diagram}"


@dataclass(frozen=True, slots=True)
class Examples:
    """Either is None where there is no such trace, or the solver found none in time."""

    passing: Example | None
    failing: Example | None


@dataclass(frozen=True, slots=True)
class Violation:
    start: float  # seconds
    end: float
    late_by: float | None
    excess: float | None  # in the signal's unit


@dataclass(frozen=True, slots=True)
class Run:
    trace: str
    verdict: str
    reason: str | None
    robustness: float | None
    first_violation: float | None
    violations: tuple[Violation, ...]


@dataclass(frozen=True, slots=True)
class Result:
    requirement: Requirement
    verdict: str
    reason: str | None
    robustness: float | None
    first_violation: float | None
    notes: tuple[str, ...]
    violations: tuple[Violation, ...] = ()
    runs: tuple[Run, ...] = ()
    proposed: bool = False  # the verdict is that of a formula which nobody has accepted


class Verification:
    """The results in the document's order. A notebook shows it as the HTML report."""

    def __init__(self, results: tuple[Result, ...], report: Report) -> None:
        self._results = results
        self._report = report

    @property
    def ok(self) -> bool:
        """Whether `clarifystl verify` would exit with 0."""
        return self._report.ok

    def __bool__(self) -> bool:
        # `assert verify(...)` must not pass merely because there are results.
        return self.ok

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __getitem__(self, which: str | int) -> Result:
        """By ID or by position."""
        if isinstance(which, int):
            return self._results[which]
        matches = [result for result in self._results if result.requirement.id == which]
        if len(matches) != 1:
            raise KeyError(f"{len(matches)} requirements have the ID {which}")
        return matches[0]

    def html(self) -> str:
        from clarifystl.verification import as_html, evidence_pack

        return as_html.page(self._report, evidence_pack.pack_for(self._report))

    def __repr__(self) -> str:
        from clarifystl.verification import as_text

        return as_text.text(self._report)

    def _repr_html_(self) -> str:
        from clarifystl.verification import as_html, evidence_pack

        return as_html.fragment(self._report, evidence_pack.pack_for(self._report))
