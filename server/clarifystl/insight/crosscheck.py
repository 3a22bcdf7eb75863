"""Checks a document's formulas on their own, in pairs and in sets. Every finding is a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from clarifystl.insight.asking import Asker
from clarifystl.insight.claims import Claim
from clarifystl.insight.conflicts import Conflicts
from clarifystl.insight.cores import Cores
from clarifystl.insight.faults import own_fault
from clarifystl.insight.forks import Forks
from clarifystl.insight.machines import Machine, machines_in, renamed
from clarifystl.insight.meetings import Meetings
from clarifystl.insight.profiles import Profile
from clarifystl.insight.redundancy import Redundancies
from clarifystl.insight.results import CrossReport, Flaw
from clarifystl.insight.screening import States
from clarifystl.insight.vocabulary import Vocabulary
from clarifystl_models.cache import Cache
from clarifystl_models.glossary import Glossary
from stl_grammar.printer import to_text
from stl_grammar.solver.signature import Signature, UnsupportedError, names_in
from stl_grammar.tree import Formula

# A requirement that clashes with many others has one fault, and a few of them show it.
_MOST_RIVALS = 3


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
        return asker.remember([question, repr(glossary)], lambda: _check(claims, asker, glossary))


def _check(claims: Sequence[Claim], asker: Asker, glossary: Glossary | None) -> CrossReport:
    vocabulary = asker.vocabulary
    claims = [replace(c, formula=vocabulary.normalise(c.formula, c.signals)) for c in claims]
    machines = machines_in(claims, glossary)
    findings: list[Flaw] = []
    sound = []
    for profile in _profiles(claims, machines, asker):
        if not asker.has_time():
            continue
        if fault := own_fault(profile, asker):
            findings.append(fault)
        else:
            sound.append(profile)
    outputs = {use.name for claim in claims for use in claim.signals if use.restricted}
    meetings, redundancies = Meetings(sound, asker, outputs), Redundancies(sound, asker)
    forks, conflicts = Forks(machines, meetings), Conflicts(meetings)
    pairs: set[frozenset[int]] = set()
    checked = []
    for profile in sound:
        if asker.has_time():
            for finding in _in_pairs(profile, forks, conflicts):
                findings.append(finding)
                other = finding["other"]
                pairs.add(frozenset({profile.index, profile.index if other is None else other}))
            findings += redundancies.find(profile) if claims[profile.index].complete else []
            checked.append(profile)
    cores = Cores(meetings, pairs)
    findings += (found for profile in checked if asker.has_time() for found in cores.find(profile))
    for finding in findings:
        _mention_aliases(finding, claims, machines)
    findings.sort(key=lambda finding: finding["index"])
    return CrossReport(findings=findings, undecided=asker.timeouts)


def _in_pairs(profile: Profile, forks: Forks, conflicts: Conflicts) -> Iterator[Flaw]:
    rivals: set[int | None] = set()
    for finding in chain(forks.find(profile), conflicts.find(profile, rivals)):
        if finding["other"] not in rivals:
            rivals.add(finding["other"])
            yield finding
            if len(rivals) == _MOST_RIVALS:
                return


def _mention_aliases(finding: Flaw, claims: Sequence[Claim], machines: Sequence[Machine]) -> None:
    indices = [finding["index"], finding["other"], *(r["index"] for r in finding.get("more", ()))]
    for machine in (machine for machine in machines if machine.aliases):
        names = (name for n in indices if n is not None for name in names_in(claims[n].formula))
        if not machine.aliases.keys().isdisjoint(names):
            finding["message"] += f" Here {machine.assumption}"


def _profiles(claims: Sequence[Claim], machines: Sequence[Machine], asker: Asker) -> list[Profile]:
    vocabulary = asker.vocabulary
    typed: dict[int, tuple[Formula, Signature]] = {}
    for index, claim in enumerate(claims):
        asker.stop_if_cancelled()
        formula = renamed(claim.formula, machines)
        with suppress(UnsupportedError):
            typed[index] = formula, Signature([formula], vocabulary.domain)
    states = States(typed.values(), vocabulary.domain)
    return [
        Profile(index, claims[index].label, formula, signature, states)
        for index, (formula, signature) in typed.items()
    ]
