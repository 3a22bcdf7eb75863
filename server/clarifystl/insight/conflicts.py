"""`conflict`: two triggers can hold at once, and then no behaviour satisfies both rules.

    While the door is open, the heater shall be off.
    While the temperature is below 5 °C, the heater shall be on.

Repaired by "… below 5 °C and the door is closed …".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction

from clarifystl.insight.asking import Asker
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.results import CrossFinding, Scenario
from clarifystl.insight.screening import are_disjoint
from clarifystl.insight.story import scenario, situation
from stl_grammar.printer import number_text
from stl_grammar.readback import describe
from stl_grammar.rules import conjuncts
from stl_grammar.solver.core import is_state
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Formula,
    Number,
    Temporal,
    Window,
    conjunction,
    walk,
)

# A requirement that clashes with many others has one fault, and a few of them show it.
_MAX_REPORTED = 3


class Conflicts:
    def __init__(self, profiles: Sequence[Profile], asker: Asker, outputs: Set[str]) -> None:
        self.asker = asker
        self.outputs = outputs  # set by the system, though no formula demands them
        self.labels = {profile.index: profile.label for profile in profiles}
        self.rules = [rule for profile in profiles for rule in profile.rules]
        self.by_effect: dict[str, list[RuleProfile]] = defaultdict(list)
        for rule in self.rules:
            for name in rule.effects:
                self.by_effect[name].append(rule)

    def suspects(self, profile: Profile) -> Iterator[tuple[RuleProfile, RuleProfile]]:
        """Each of the requirement's rules, with each earlier rule that it might clash with."""
        for own in profile.rules:
            rivals: dict[RuleProfile, None] = {}
            for name in sorted(own.effects):
                sharing = self.by_effect[name]
                rivals |= dict.fromkeys(sharing[: sharing.index(own)])
            yield from ((own, other) for other in rivals if self._might_clash(own, other))

    def find(self, profile: Profile) -> list[CrossFinding]:
        found: dict[int, CrossFinding] = {}
        for own, other in self.suspects(profile):
            if other.index not in found and (finding := self._check(own, other)):
                found[other.index] = finding
                if len(found) == _MAX_REPORTED:
                    break
        return list(found.values())

    def _might_clash(self, first: RuleProfile, second: RuleProfile) -> bool:
        if compatible := first.demand_states & second.demand_states:
            together = compatible & first.occasion_states & second.occasion_states
            if together or _are_independent(first, second):
                return False
        pinned = first.pinned & second.effects or second.pinned & first.effects
        return bool(pinned) and not are_disjoint(first.box, second.box)

    def _check(self, own: RuleProfile, other: RuleProfile) -> CrossFinding | None:
        asker = self.asker
        lasting = self._lasting(own, other) or self._lasting(other, own)
        if not lasting and _can_share_time(own, other, asker):
            return None
        for held in (None, lasting) if lasting else (None,):
            meeting = _meeting(own, other, held)
            if asker.is_impossible(conjunction(own.rule.formula, other.rule.formula, meeting)):
                break
        else:
            return None
        # Where one rule forbids the other's trigger, the other is a fallback and not a rival.
        alone = (conjunction(r.rule.formula, meeting) for r in (own, other))
        if meeting != TRUE and not all(map(asker.is_possible, alone)):
            return None
        shown = conjunction(meeting, *self._invariants(own, other))
        if shown != meeting and not asker.is_possible(shown):
            return None
        told = None
        if not (own.unconditional and other.unconditional):
            told = asker.about("scenario", [shown], lambda: self._scenario(shown))
        return self._finding(own, other, told, held)

    def _lasting(self, state: RuleProfile, timed: RuleProfile) -> Temporal | None:
        """The trigger of a "while" rule, held to the other's deadline.

        That is assumed only of signals that no requirement sets, which the system cannot end.
        """
        if state.unconditional or not state.instant or not is_state(state.rule.trigger):
            return None
        if any(name in self.by_effect or name in self.outputs for name in state.causes):
            return None
        windows = [node for node in walk(timed.rule.response) if isinstance(node, Temporal)]
        ends = [n.window.high for n in windows if n.op == "F" and isinstance(n.window.high, Number)]
        deadline = max((end.value for end in ends), default=0) - _dwell(timed.occasion)
        if deadline <= 0:
            return None
        return Temporal("G", Window(ZERO, Number(deadline)), state.rule.trigger)

    def _invariants(self, *pair: RuleProfile) -> list[Formula]:
        """The other rules that may keep the two triggers apart: "never heat and cool at once"."""
        causes = pair[0].causes | pair[1].causes
        rules = {rule: None for name in sorted(causes) for rule in self.by_effect.get(name, ())}
        return [
            rule.rule.formula
            for rule in rules
            if rule.instant and rule not in pair and rule.causes | rule.effects <= causes
        ]

    def _scenario(self, formula: Formula) -> Scenario | None:
        witness = self.asker.solve(formula).witness
        return scenario(witness, self.asker.vocabulary.units) if witness else None

    def _finding(
        self, own: RuleProfile, other: RuleProfile, told: Scenario | None, held: Temporal | None
    ) -> CrossFinding:
        within = own.index == other.index
        rival = "another part" if within else self.labels[other.index]
        opening = "Two parts of this requirement conflict" if within else f"Conflicts with {rival}"
        if told is None:
            verdict = "no behaviour satisfies both."
        elif len(told["diagram"]["times"]) > 1 or told["diagram"]["parameters"]:
            verdict = f"no behaviour satisfies both in this scenario. {told['story']}"
        else:
            duration = max(_dwell(own.occasion), _dwell(other.occasion))
            if held and isinstance(held.window.high, Number):
                duration += held.window.high.value
            span = f" for {number_text(duration)} s" if duration else ""
            verdict = f"when {situation(told['diagram'])}{span}, no behaviour satisfies both."
        ours, theirs = (self._demand(rule) for rule in (own, other))
        return CrossFinding(
            code="conflict",
            index=own.index,
            other=None if within else other.index,
            message=f"{opening}: {verdict} This one asks that {ours}; {rival} asks that {theirs}.",
            note=f"Asks that {theirs}.",
            scenario=told,
        )

    def _demand(self, profile: RuleProfile) -> str:
        rule = profile.rule
        windowed = profile.unconditional and rule.scope.high not in (None, ZERO)
        return describe(rule.formula if windowed else rule.response, self.asker.vocabulary.units)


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


def _dwell(trigger: Formula) -> Fraction:
    """How long after it starts a trigger such as "for 3 s" fires."""
    ends = [p.window.high for p in conjuncts(trigger) if isinstance(p, Temporal) and p.op == "G"]
    return max((end.value for end in ends if isinstance(end, Number)), default=Fraction(0))


def _later(formula: Formula, delay: Fraction) -> Formula:
    if not delay or formula == TRUE:
        return formula
    return Temporal("F", Window(Number(delay), Number(delay)), formula)


def _meeting(first: RuleProfile, second: RuleProfile, held: Formula | None) -> Formula:
    """Both triggers fire at one moment, at which both rules apply."""
    longest = max(_dwell(first.occasion), _dwell(second.occasion))
    parts = [_later(rule.occasion, longest - _dwell(rule.occasion)) for rule in (first, second)]
    both = conjunction(*parts, _later(held or TRUE, longest))
    if both == TRUE:
        return TRUE
    window = _overlap(first.rule.scope, second.rule.scope)
    if window is None:
        return conjunction(first.rule.triggered(), second.rule.triggered())
    return Temporal("F", window, both)


def _overlap(first: Window, second: Window) -> Window | None:
    if first == second or UNBOUNDED in (first, second):
        return second if first == UNBOUNDED else first
    lows, highs = [], []
    for window in (first, second):
        if not isinstance(window.low, Number) or not isinstance(window.high, Number | None):
            return None
        lows.append((window.low.value, window.low_open))
        highs += [(window.high.value, -window.high_open)] if window.high else []
    low, high = max(lows), min(highs, default=None)
    if high is None:
        return Window(Number(low[0]), None, low[1])
    return Window(Number(low[0]), Number(high[0]), low[1], bool(high[1])) if low <= high else None
