"""The gate of `check --require`: every behavioural requirement has a formula, or an approval."""

from __future__ import annotations

from dataclasses import replace

from clarifystl.common import codes
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import Span


def _lack(dossier: Dossier, approval: bool) -> tuple[str, str] | None:
    if dossier.off or not dossier.is_behavioural:
        return None
    if dossier.formula is None:
        return codes.MISSING_FORMULA, f"A formula is required, but {_why(dossier)}."
    if approval and not dossier.is_approved:
        return codes.MISSING_APPROVAL, "An approval is required, and this formula has none."
    return None


def _why(dossier: Dossier) -> str:
    why = dossier.why_no_formula.rstrip(".")
    has_subject = dossier.has_stale_interpretation or dossier.stored or dossier.status == "proposed"
    return why if has_subject else f"it is {why}"


def with_required(review: Review, *, approval: bool) -> Review:
    diagnostics = dict(review.solver_diagnostics)
    for dossier in review.requirements:
        if (lack := _lack(dossier, approval)) and (level := review.settings.severity_of(lack[0])):
            diagnostic = Diagnostic(lack[0], level, lack[1], Span(0, len(dossier.text)))
            diagnostics[dossier.requirement] = (
                *diagnostics.get(dossier.requirement, ()),
                diagnostic,
            )
    return replace(review, solver_diagnostics=diagnostics)
