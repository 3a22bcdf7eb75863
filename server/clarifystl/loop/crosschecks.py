"""Adds what the solver finds to a review: conflicts, vacuities, and formulas that differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from clarifystl import insight
from clarifystl.common.codes import FORMULA_DIFFERS
from clarifystl.documents import Requirement
from clarifystl.formulas.quantities import window_ends
from clarifystl.loop.diagnostics import Diagnostic, Related
from clarifystl.loop.english import retimed, time_unit
from clarifystl.loop.modes import state_hints
from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import Span
from clarifystl_models.cache import Cache
from clarifystl_models.engines import CancelledError, Job

_Found: TypeAlias = Iterator[tuple[Requirement, Diagnostic]]


class _Checker:
    def __init__(self, review: Review, cache: Cache | None, job: Job) -> None:
        self.review = review
        self.cache = cache
        self.job = job
        self.undecided = 0

    def across(self, group: list[Dossier]) -> _Found:
        claims = [
            insight.Claim(
                dossier.label,
                dossier.formula,
                dossier.analysis.signals,
                complete=not dossier.is_partial,
            )
            for dossier in group
            if dossier.formula is not None
        ]
        result = insight.check_document(
            claims, glossary=self.review.glossary, cache=self.cache, cancelled=self._cancelled
        )
        self.undecided += result["undecided"]
        for found in result["findings"]:
            severity = self.review.settings.severity_of(found["code"])
            if severity is None:
                continue
            others = [(found["other"], found["note"])] if found["other"] is not None else []
            others += [(more["index"], more["note"]) for more in found.get("more", ())]
            own = group[found["index"]]
            unit = self._time_unit([own, *(group[index] for index, _ in others)])
            related = tuple(
                Related(group[n].requirement, retimed(note, unit)) for n, note in others
            )
            message, whole = retimed(found["message"], unit), Span(0, len(own.text))
            yield (
                own.requirement,
                Diagnostic(found["code"], severity, message, whole, related=related),
            )

    def _time_unit(self, involved: list[Dossier]) -> str:
        """That of those with a window, if they agree."""
        units = {
            time_unit(dossier.formula, dossier.analysis, self.review.glossary)
            for dossier in involved
            if dossier.formula and window_ends(dossier.formula)
        }
        return units.pop() if len(units) == 1 else "s"

    def against_sentence(self, dossier: Dossier) -> _Found:
        stored, severity = dossier.stored, self.review.settings.severity_of(FORMULA_DIFFERS)
        if not (severity and stored and stored.by_person and stored.formula):
            return
        meant = dossier.analysis.formula
        if meant is None or meant == stored.formula or dossier.is_approved:
            return
        difference = insight.differs(
            stored.formula,
            meant,
            signals=dossier.analysis.signals,
            glossary=self.review.glossary,
            cache=self.cache,
            cancelled=self._cancelled,
        )
        if difference:
            message, whole = difference["message"], Span(0, len(stored.text))
            yield dossier.requirement, Diagnostic(FORMULA_DIFFERS, severity, message, whole, True)

    def everything(self) -> _Found:
        usable = [
            dossier
            for dossier in self.review.requirements
            if dossier.formula is not None and not dossier.off
        ]
        for dossier in usable:
            yield from self.against_sentence(dossier)
        for group in [usable] if self.review.has_context else ([one] for one in usable):
            yield from self.across(group)
        for dossier, hint in state_hints(self.review) if self.review.has_context else ():
            yield dossier.requirement, hint

    def _cancelled(self) -> bool:
        return self.job.cancelled


def _to_stderr(message: str) -> None:
    import sys

    print(f"clarifystl: {message}", file=sys.stderr)


def cross_check(
    review: Review,
    cache: Cache | None,
    job: Job | None = None,
    note: Callable[[str], None] = _to_stderr,
) -> Review:
    """Raises CancelledError. `note` is told of checks that ran out of time."""
    checker = _Checker(review, cache, job or Job())
    diagnostics: dict[Requirement, tuple[Diagnostic, ...]] = defaultdict(tuple)
    try:
        for requirement, diagnostic in checker.everything():
            diagnostics[requirement] += (diagnostic,)
    except insight.CancelledError:
        raise CancelledError from None
    if checker.undecided:
        note(f"{review.path}: the solver could not decide {checker.undecided} of its checks")
    return replace(review, solver_diagnostics=dict(diagnostics))


def carried_over(old: Review, new: Review) -> Review:
    """Keeps what was found about unchanged requirements, so that it does not flicker on typing."""
    if not old.solver_diagnostics or old.analyst is not new.analyst:
        return new

    def key(requirement: Requirement) -> object:
        return requirement.id, requirement.lead_in, requirement.text, requirement.notes

    texts = {requirement.text for requirement in old.solver_diagnostics}
    for diagnostics in old.solver_diagnostics.values():
        texts.update(other.text for diagnostic in diagnostics for other, _ in diagnostic.related)
    now: dict[object, Requirement | None] = {}
    for requirement in new.document.requirements:
        if requirement.text in texts:
            # Of two twins, nothing tells which one is meant.
            now[key(requirement)] = None if key(requirement) in now else requirement

    carried: dict[Requirement, tuple[Diagnostic, ...]] = defaultdict(tuple)
    for requirement, diagnostics in old.solver_diagnostics.items():
        owner = now.get(key(requirement))
        for diagnostic in diagnostics:
            related = [Related(n, note) for o, note in diagnostic.related if (n := now.get(key(o)))]
            if owner and len(related) == len(diagnostic.related):
                carried[owner] += (diagnostic._replace(related=tuple(related)),)
    return replace(new, solver_diagnostics=dict(carried))
