"""Adds what the solver finds to a review: conflicts, vacuities, and formulas that differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from clarifystl import insight
from clarifystl.codes import FORMULA_DIFFERS
from clarifystl.documents import Requirement
from clarifystl.loop.modes import state_hints
from clarifystl.loop.problems import Problem, Related
from clarifystl.loop.review import Review, Reviewed
from clarifystl_models.analysis import Span
from clarifystl_models.cache import Cache
from clarifystl_models.engines import CancelledError, Job

_Found: TypeAlias = Iterator[tuple[Requirement, Problem]]


class _Checker:
    def __init__(self, review: Review, cache: Cache | None, job: Job) -> None:
        self.review = review
        self.cache = cache
        self.job = job
        self.undecided = 0

    def across(self, group: list[Reviewed]) -> _Found:
        claims = [
            insight.Claim(
                reviewed.label,
                reviewed.formula,
                reviewed.analysis.signals,
                complete=not reviewed.coverage_note,
            )
            for reviewed in group
            if reviewed.formula is not None
        ]
        result = insight.check_document(
            claims, glossary=self.review.glossary, cache=self.cache, cancelled=self._cancelled
        )
        self.undecided += result["undecided"]
        for found in result["findings"]:
            severity = self.review.settings.severity_of(found["code"])
            if severity is None:
                continue
            requirement, other = group[found["index"]].requirement, found["other"]
            related = () if other is None else (Related(group[other].requirement, found["note"]),)
            more = (
                Related(group[r["index"]].requirement, r["note"]) for r in found.get("more", ())
            )
            whole = Span(0, len(group[found["index"]].text))
            yield (
                requirement,
                Problem(
                    found["code"], severity, found["message"], whole, related=(*related, *more)
                ),
            )

    def against_sentence(self, reviewed: Reviewed) -> _Found:
        stored, severity = reviewed.stored, self.review.settings.severity_of(FORMULA_DIFFERS)
        if not (severity and stored and stored.by_person and stored.formula):
            return
        meant = reviewed.analysis.formula
        if meant is None or meant == stored.formula or reviewed.is_approved:
            return
        difference = insight.differs(
            stored.formula,
            meant,
            signals=reviewed.analysis.signals,
            glossary=self.review.glossary,
            cache=self.cache,
            cancelled=self._cancelled,
        )
        if difference:
            message, whole = difference["message"], Span(0, len(stored.text))
            yield reviewed.requirement, Problem(FORMULA_DIFFERS, severity, message, whole, True)

    def everything(self) -> _Found:
        usable = [
            reviewed
            for reviewed in self.review.requirements
            if reviewed.formula is not None and not reviewed.off
        ]
        for reviewed in usable:
            yield from self.against_sentence(reviewed)
        for group in [usable] if self.review.has_context else ([one] for one in usable):
            yield from self.across(group)
        for reviewed, hint in state_hints(self.review) if self.review.has_context else ():
            yield reviewed.requirement, hint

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
    problems: dict[Requirement, tuple[Problem, ...]] = defaultdict(tuple)
    try:
        for requirement, problem in checker.everything():
            problems[requirement] += (problem,)
    except insight.CancelledError:
        raise CancelledError from None
    if checker.undecided:
        note(f"{review.path}: the solver could not decide {checker.undecided} of its checks")
    return replace(review, solver_problems=dict(problems))


def carried_over(old: Review, new: Review) -> Review:
    """Keeps what was found about unchanged requirements, so that it does not flicker on typing."""
    if not old.solver_problems or old.reviewer is not new.reviewer:
        return new

    def key(requirement: Requirement) -> object:
        return requirement.id, requirement.lead_in, requirement.text, requirement.notes

    texts = {requirement.text for requirement in old.solver_problems}
    for problems in old.solver_problems.values():
        texts.update(other.text for problem in problems for other, _ in problem.related)
    now: dict[object, Requirement | None] = {}
    for requirement in new.document.requirements:
        if requirement.text in texts:
            # Of two twins, nothing tells which one is meant.
            now[key(requirement)] = None if key(requirement) in now else requirement

    carried: dict[Requirement, tuple[Problem, ...]] = defaultdict(tuple)
    for requirement, problems in old.solver_problems.items():
        owner = now.get(key(requirement))
        for problem in problems:
            related = [Related(n, note) for o, note in problem.related if (n := now.get(key(o)))]
            if owner and len(related) == len(problem.related):
                carried[owner] += (problem._replace(related=tuple(related)),)
    return replace(new, solver_problems=dict(carried))
