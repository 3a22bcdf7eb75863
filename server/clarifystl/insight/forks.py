"""`conflict`: two transitions leave one state for different states, and their guards can overlap.

    In idle mode, when start is pressed, the mode shall be run within 1 s.
    In idle mode, when the battery is low, the mode shall be charge within 1 s.

A trace could meet both deadlines by visiting both states, but no state machine does that.
Repaired by "… start is pressed and the battery is not low …".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from clarifystl.insight.machines import Machine, Transition
from clarifystl.insight.meetings import Meetings, meeting_of
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.results import Flaw
from clarifystl.insight.screening import are_disjoint
from stl_grammar.tree import Compare, Name, disjunction


class Forks:
    def __init__(self, machines: Sequence[Machine], meetings: Meetings) -> None:
        self.meetings = meetings
        self.leaving: dict[int, list[tuple[Machine, Transition]]] = defaultdict(list)
        self.profiles = {(rule.index, rule.rule): rule for rule in meetings.rules}
        for machine in machines:
            for transition in machine.transitions:
                if transition.sources and (transition.index, transition.rule) in self.profiles:
                    self.leaving[transition.index].append((machine, transition))

    def find(self, profile: Profile) -> Iterator[Flaw]:
        for machine, own in self.leaving.get(profile.index, ()):
            for other in machine.transitions[: machine.transitions.index(own)]:
                shared = [s for s in own.sources or () if s in (other.sources or ())]
                rival = self.profiles.get((other.index, other.rule))
                # One rule with two targets is a sequence.
                if shared and rival and own.target != other.target and own.rule != other.rule:
                    pair = self.profiles[own.index, own.rule], rival
                    yield from self._check(machine, pair, shared, own.target, other.target)

    def _check(
        self,
        machine: Machine,
        pair: tuple[RuleProfile, RuleProfile],
        sources: Sequence[str],
        ours: str,
        theirs: str,
    ) -> Iterator[Flaw]:
        own, other = pair
        if are_disjoint(own.box, other.box):
            return
        there = disjunction(*(Compare("==", Name(machine.name), Name(s)) for s in sources))
        shown = self.meetings.allowed(meeting_of(pair, there), pair)
        if shown is None or not (told := self.meetings.scenario(shown)):
            return
        lane = next(lane for lane in told["diagram"]["lanes"] if lane["name"] == machine.name)
        state = next(value for value in reversed(lane["values"]) if value in sources)
        verdict = self.meetings.occasion(told, pair, f"both lead out of the state “{state}”")
        opening, (rival,) = self.meetings.opening(own, [other])
        goals = f"This one goes to “{ours}”; {rival} goes to “{theirs}”."
        yield Flaw(
            code="conflict",
            index=own.index,
            other=None if own.index == other.index else other.index,
            message=f"{opening}: {verdict} {goals}",
            note=f"Goes from “{state}” to “{theirs}”.",
            scenario=told,
        )
