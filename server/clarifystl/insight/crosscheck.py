"""Checks a document's formulas on their own and in pairs. Every finding is a proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from clarifystl.insight.asking import Asker
from clarifystl.insight.conflicts import Conflicts
from clarifystl.insight.faults import own_fault
from clarifystl.insight.profiles import Profile
from clarifystl.insight.redundancy import Redundancies
from clarifystl.insight.results import CrossFinding, CrossReport
from clarifystl.insight.screening import States
from clarifystl.insight.vocabulary import Vocabulary
from clarifystl_models.analysis import SignalUse
from clarifystl_models.cache import Cache
from clarifystl_models.glossary import Glossary
from stl_grammar.printer import to_text
from stl_grammar.solver.signature import Signature, UnsupportedError
from stl_grammar.tree import Formula


@dataclass(frozen=True, slots=True)
class Claim:
    """A requirement that has a formula."""

    label: str
    formula: Formula
    signals: tuple[SignalUse, ...] = ()
    complete: bool = True  # a formula that leaves sentences out cannot show it to be redundant


def check_document(
    claims: Sequence[Claim],
    *,
    glossary: Glossary | None = None,
    cache: Cache | None = None,
    cancelled: Callable[[], bool] | None = None,
    seconds: float = 60.0,
) -> CrossReport:
    """After `seconds`, the requirements still unchecked count as undecided.

    Each answer is cached on its own too, so the next call gets further, and an edit costs only
    the questions that it changes.
    """
    vocabulary = Vocabulary((use for claim in claims for use in claim.signals), glossary)
    question = [
        [
            c.label,
            to_text(c.formula),
            c.complete,
            [(u.name, u.kind, u.unit, u.restricted) for u in c.signals],
        ]
        for c in claims
    ]
    with Asker(vocabulary, cache, cancelled, seconds) as asker:
        return asker.remember([question, repr(glossary)], lambda: _check(claims, asker))


def _check(claims: Sequence[Claim], asker: Asker) -> CrossReport:
    findings: list[CrossFinding] = []
    sound = []
    for profile in _profiles(claims, asker):
        if not asker.has_time():
            continue
        if fault := own_fault(profile, asker):
            findings.append(fault)
        else:
            sound.append(profile)
    outputs = {use.name for claim in claims for use in claim.signals if use.restricted}
    conflicts, redundancies = Conflicts(sound, asker, outputs), Redundancies(sound, asker)
    for profile in sound:
        if asker.has_time():
            findings += conflicts.find(profile)
            findings += redundancies.find(profile) if claims[profile.index].complete else []
    findings.sort(key=lambda finding: finding["index"])
    return CrossReport(findings=findings, undecided=asker.timeouts)


def _profiles(claims: Sequence[Claim], asker: Asker) -> list[Profile]:
    vocabulary = asker.vocabulary
    typed: dict[int, tuple[Formula, Signature]] = {}
    for index, claim in enumerate(claims):
        asker.stop_if_cancelled()
        formula = vocabulary.normalise(claim.formula, claim.signals)
        with suppress(UnsupportedError):
            typed[index] = formula, Signature([formula], vocabulary.domain)
    states = States(typed.values(), vocabulary.domain)
    return [
        Profile(index, claims[index].label, formula, signature, states)
        for index, (formula, signature) in typed.items()
    ]
