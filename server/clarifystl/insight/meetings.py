"""What every kind of conflict needs: a scenario in which some rules are triggered together."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from fractions import Fraction

from clarifystl.insight.asking import Asker
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.results import Scenario
from clarifystl.insight.story import listed, scenario, situation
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

_POWER_UP = re.compile(r"(?:power|start|boot)(?:ed)?_?up$")


class Meetings:
    def __init__(self, profiles: Sequence[Profile], asker: Asker, outputs: Set[str]) -> None:
        self.asker = asker
        self._outputs = outputs  # set by the system, though no formula demands them
        self._labels = {profile.index: profile.label for profile in profiles}
        self.rules = [rule for profile in profiles for rule in profile.rules]
        self.by_effect: dict[str, list[RuleProfile]] = defaultdict(list)
        for rule in self.rules:
            for name in rule.effects:
                self.by_effect[name].append(rule)

    def lasting(self, state: RuleProfile, timed: RuleProfile) -> Temporal | None:
        """The trigger of a "while" rule, held to the other's deadline.

        That is assumed only of signals that no requirement sets, which the system cannot end.
        """
        if state.unconditional or not state.instant or not is_state(state.rule.trigger):
            return None
        if any(name in self.by_effect or name in self._outputs for name in state.causes):
            return None
        sets_mode = all(name.endswith(("mode", "state")) for name in state.effects)
        if sets_mode and any(map(_POWER_UP.search, state.causes)):
            return None  # "at power-up, the mode shall be idle" gives the first state
        windows = [node for node in walk(timed.rule.response) if isinstance(node, Temporal)]
        ends = [n.window.high for n in windows if n.op == "F" and isinstance(n.window.high, Number)]
        deadline = max((end.value for end in ends), default=0) - dwell(timed.occasion)
        if deadline <= 0:
            return None
        return Temporal("G", Window(ZERO, Number(deadline)), state.rule.trigger)

    def allowed(self, meeting: Formula, fired: Sequence[RuleProfile]) -> Formula | None:
        """The meeting, under the other rules that may keep its triggers apart, if it can still be.

        "Never heat and cool at once" is such a rule.
        """
        causes = frozenset().union(*(rule.causes for rule in fired))
        rules = {rule: None for name in sorted(causes) for rule in self.by_effect.get(name, ())}
        invariants = (
            rule.rule.formula
            for rule in rules
            if rule.instant and rule not in fired and rule.causes | rule.effects <= causes
        )
        shown = conjunction(meeting, *invariants)
        return shown if shown == meeting or self.asker.is_possible(shown) else None

    def scenario(self, formula: Formula) -> Scenario | None:
        def told() -> Scenario | None:
            witness = self.asker.solve(formula).witness
            return scenario(witness, self.asker.vocabulary.units) if witness else None

        return self.asker.about("scenario", [formula], told)

    def opening(self, own: RuleProfile, others: Sequence[RuleProfile]) -> tuple[str, list[str]]:
        """The first words of a finding, and what it calls each of the others."""
        names = ["another part" if r.index == own.index else self._labels[r.index] for r in others]
        if all(rule.index == own.index for rule in others):
            return f"{'Parts' if others[1:] else 'Two parts'} of this requirement conflict", names
        return f"Conflicts with {listed(list(dict.fromkeys(names)))}", names

    def occasion(
        self,
        told: Scenario | None,
        fired: Sequence[RuleProfile],
        outcome: str,
        held: Sequence[Temporal] = (),
    ) -> str:
        if told is None:
            return f"{outcome}."
        if len(told["diagram"]["times"]) > 1 or told["diagram"]["parameters"]:
            return f"{outcome} in this scenario. {told['story']}"
        duration = max(dwell(rule.occasion) for rule in fired) + max(map(dwell, held), default=0)
        span = f" for {number_text(duration)} s" if duration else ""
        return f"when {situation(told['diagram'])}{span}, {outcome}."

    def demand(self, profile: RuleProfile, *, whole: bool = False) -> str:
        rule = profile.rule
        windowed = profile.unconditional and rule.scope.high not in (None, ZERO)
        asked = rule.formula if windowed else rule.body if whole else rule.response
        return describe(asked, self.asker.vocabulary.units)


def dwell(trigger: Formula) -> Fraction:
    """How long after it starts a trigger such as "for 3 s" fires."""
    ends = [p.window.high for p in conjuncts(trigger) if isinstance(p, Temporal) and p.op == "G"]
    return max((end.value for end in ends if isinstance(end, Number)), default=Fraction(0))


def _later(formula: Formula, delay: Fraction) -> Formula:
    if not delay or formula == TRUE:
        return formula
    return Temporal("F", Window(Number(delay), Number(delay)), formula)


def meeting_of(rules: Sequence[RuleProfile], *also: Formula) -> Formula:
    """All triggers fire at one moment, at which all rules apply, and `also` holds then."""
    longest = max(dwell(rule.occasion) for rule in rules)
    parts = [_later(rule.occasion, longest - dwell(rule.occasion)) for rule in rules]
    together = conjunction(*parts, _later(conjunction(*also), longest))
    if together == TRUE:
        return TRUE
    window: Window | None = UNBOUNDED
    for rule in rules:
        window = window and _overlap(window, rule.rule.scope)
    if window is None:
        return conjunction(*(rule.rule.triggered() for rule in rules))
    return Temporal("F", window, together)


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
