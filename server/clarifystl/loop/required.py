"""The gate of `check --require`: every behavioural requirement has a formula, or an approval."""

from __future__ import annotations

from dataclasses import replace

from clarifystl import codes
from clarifystl.loop.problems import Problem
from clarifystl.loop.review import Review, Reviewed
from clarifystl_models.analysis import Span


def _lack(reviewed: Reviewed, approval: bool) -> tuple[str, str] | None:
    if reviewed.off or not reviewed.is_behavioural:
        return None
    if reviewed.formula is None:
        return codes.MISSING_FORMULA, f"A formula is required, but {_why(reviewed)}."
    if approval and not reviewed.is_approved:
        return codes.MISSING_APPROVAL, "An approval is required, and this formula has none."
    return None


def _why(reviewed: Reviewed) -> str:
    why = reviewed.why_no_formula.rstrip(".")
    return why if why.startswith("its ") else f"it is {why}"


def with_required(review: Review, *, approval: bool) -> Review:
    problems = dict(review.solver_problems)
    for reviewed in review.requirements:
        if (lack := _lack(reviewed, approval)) and (level := review.settings.severity_of(lack[0])):
            problem = Problem(lack[0], level, lack[1], Span(0, len(reviewed.text)))
            problems[reviewed.requirement] = (*problems.get(reviewed.requirement, ()), problem)
    return replace(review, solver_problems=problems)
