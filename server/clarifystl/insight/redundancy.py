"""`redundant`: whatever satisfies another requirement satisfies this one.

    When a crash is detected, the doors shall unlock within 1 s.
    When a crash is detected, the doors shall unlock within 2 s.

Often one of the two has a wrong number, or was meant for another case.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from clarifystl.insight.asking import Asker
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.results import Flaw
from clarifystl.insight.screening import EVERY_STATE, are_disjoint
from stl_grammar.tree import Not, conjunction


class Redundancies:
    def __init__(self, profiles: Sequence[Profile], asker: Asker) -> None:
        self.asker = asker
        self.by_signal: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles:
            for name in profile.signals:
                self.by_signal[name].append(profile)

    def suspects(self, profile: Profile) -> list[Profile]:
        """The requirements that might imply this one."""
        failing = EVERY_STATE ^ profile.passing_states
        sharing = {
            other
            for name in profile.rules[0].effects
            for other in self.by_signal[name]
            if not other.passing_states & failing and other is not profile
        }
        return [
            other
            for other in sorted(sharing, key=lambda other: other.index)
            if all(any(_might_cover(r, own) for r in other.rules) for own in profile.rules)
        ]

    def find(self, profile: Profile) -> list[Flaw]:
        asker, broken = self.asker, Not(profile.formula)
        for other in self.suspects(profile):
            if not asker.is_impossible(conjunction(other.formula, broken)):
                continue
            if not any(rule.seen_broken for rule in profile.rules) and not asker.is_possible(
                broken
            ):
                break  # the declared ranges imply it, with no help from the other
            # A rule for a case that the other forbids is a fallback, and has its own worth.
            occasions = (conjunction(other.formula, own.rule.triggered()) for own in profile.rules)
            if not all(map(asker.is_possible, occasions)):
                continue
            laxer = profile.passing_states & ~other.passing_states
            same = not laxer and asker.is_impossible(
                conjunction(profile.formula, Not(other.formula))
            )
            if same and other.index > profile.index:
                continue
            return [_finding(profile, other, same)]
        return []


def _might_cover(rule: RuleProfile, own: RuleProfile) -> bool:
    if own.effects.isdisjoint(rule.effects):
        return not (own.effects.isdisjoint(rule.causes) or own.causes.isdisjoint(rule.effects))
    names = own.causes | own.effects
    # A rule that needs a condition of its own says nothing where that condition fails.
    related = rule.unconditional or (rule.box.keys() <= names and not rule.causes.isdisjoint(names))
    return related and not are_disjoint(rule.box, own.box)


def _finding(profile: Profile, other: Profile, same: bool) -> Flaw:
    stricter = f"Follows from {other.label}: whatever satisfies that one satisfies this one."
    return Flaw(
        code="redundant",
        index=profile.index,
        other=other.index,
        message=f"Means the same as {other.label}." if same else stricter,
        note=f"{'Means the same as' if same else 'Implies'} {profile.label}.",
        scenario=None,
    )
