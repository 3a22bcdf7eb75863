"""The state machines of a review, with the requirements that they come from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clarifystl.insight import Claim
from clarifystl.insight.machines import Machine, machines_in
from clarifystl.insight.state_hints import hints_on, spelt
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import Span


class Modes(NamedTuple):
    requirements: list[Dossier]  # that the machines' indices refer to
    machines: list[Machine]


def modes_of(review: Review) -> Modes:
    """Proposals count too: a hint or a picture that left them out would show gaps that are none."""
    found = [(r, r.formula or r.proposal) for r in review.requirements if not r.off]
    claims = [Claim(r.label, formula, r.analysis.signals) for r, formula in found if formula]
    return Modes([r for r, formula in found if formula], machines_in(claims, review.glossary))


def state_hints(review: Review) -> Iterator[tuple[Dossier, Diagnostic]]:
    requirements, machines = modes_of(review)
    unread = [
        dossier.text
        for dossier in (review.requirements if machines else ())
        if dossier.off or dossier.is_partial or not (dossier.formula or dossier.proposal)
        if dossier.status != "not-temporal"
    ]
    for machine in machines:
        for hint in hints_on(machine, unread):
            if severity := review.settings.severity_of(hint.code):
                dossier = requirements[hint.index]
                place = spelt(hint.word).search(dossier.text)
                span = Span(*place.span()) if place else Span(0, len(dossier.text))
                yield dossier, Diagnostic(hint.code, severity, hint.message, span)
