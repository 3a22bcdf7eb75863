"""`conflict`: two triggers can hold at once, and then no behaviour satisfies both rules.

    While the door is open, the heater shall be off.
    While the temperature is below 5 °C, the heater shall be on.

Repaired by "… below 5 °C and the door is closed …".
"""

from __future__ import annotations

from collections.abc import Iterator, Set

from clarifystl.insight.asking import Asker
from clarifystl.insight.meetings import Meetings, meeting_of
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.results import Flaw
from clarifystl.insight.screening import are_disjoint
from stl_grammar.solver.core import is_state
from stl_grammar.tree import TRUE, Formula, Temporal, conjunction


class Conflicts:
    def __init__(self, meetings: Meetings) -> None:
        self.meetings = meetings

    def suspects(self, profile: Profile) -> Iterator[tuple[RuleProfile, RuleProfile]]:
        """Each of the requirement's rules, with each earlier rule that it might clash with."""
        for own in profile.rules:
            rivals: dict[RuleProfile, None] = {}
            for name in sorted(own.effects):
                sharing = self.meetings.by_effect[name]
                rivals |= dict.fromkeys(sharing[: sharing.index(own)])
            yield from ((own, other) for other in rivals if self._might_clash(own, other))

    def find(self, profile: Profile, known: Set[int | None]) -> Iterator[Flaw]:
        """`known` are the rivals that need no second finding. It may grow meanwhile."""
        for own, other in self.suspects(profile):
            rival = None if other.index == own.index else other.index
            if rival not in known and (finding := self._check(own, other)):
                yield finding

    def _might_clash(self, first: RuleProfile, second: RuleProfile) -> bool:
        if compatible := first.demand_states & second.demand_states:
            together = compatible & first.occasion_states & second.occasion_states
            if together or _are_independent(first, second):
                return False
        pinned = first.pinned & second.effects or second.pinned & first.effects
        return bool(pinned) and not are_disjoint(first.box, second.box)

    def _check(self, own: RuleProfile, other: RuleProfile) -> Flaw | None:
        meetings, asker, pair = self.meetings, self.meetings.asker, (own, other)
        lasting = meetings.lasting(own, other) or meetings.lasting(other, own)
        if not lasting and _can_share_time(own, other, asker):
            return None
        held: list[Temporal]
        for held in ([], [lasting]) if lasting else ([],):
            meeting = meeting_of(pair, *held)
            if asker.is_impossible(conjunction(own.rule.formula, other.rule.formula, meeting)):
                break
        else:
            return None
        # Where one rule forbids the other's trigger, the other is a fallback and not a rival.
        alone = (conjunction(rule.rule.formula, meeting) for rule in pair)
        if meeting != TRUE and not all(map(asker.is_possible, alone)):
            return None
        shown = meetings.allowed(meeting, pair)
        return None if shown is None else self._finding(own, other, shown, held)

    def _finding(
        self, own: RuleProfile, other: RuleProfile, shown: Formula, held: list[Temporal]
    ) -> Flaw:
        meetings = self.meetings
        told = None if own.unconditional and other.unconditional else meetings.scenario(shown)
        opening, (rival,) = meetings.opening(own, [other])
        verdict = meetings.occasion(told, (own, other), "no behaviour satisfies both", held)
        ours, theirs = meetings.demand(own), meetings.demand(other)
        return Flaw(
            code="conflict",
            index=own.index,
            other=None if own.index == other.index else other.index,
            message=f"{opening}: {verdict} This one asks that {ours}; {rival} asks that {theirs}.",
            note=f"Asks that {theirs}.",
            scenario=told,
        )


def _are_independent(first: RuleProfile, second: RuleProfile) -> bool:
    return (first.causes | second.causes).isdisjoint(first.effects | second.effects)


def _can_share_time(first: RuleProfile, second: RuleProfile, asker: Asker) -> bool:
    """Whether the responses fit together: a question that many pairs of rules have in common."""
    simple = all(
        not rule.unconditional and is_state(rule.occasion) and rule.occasion == rule.rule.trigger
        for rule in (first, second)
    )
    if not simple or not _are_independent(first, second):
        return False
    return asker.is_possible(conjunction(first.rule.response, second.rule.response))
