"""`conflict`: three or more rules cannot all be met, although any fewer of them can.

    While the cabin is cold, the heater shall be on.
    While the air is damp, the cooler shall be on.
    The heater and the cooler shall never both be on.

Screening proposes sets of rules. The solver proves one impossible, and then drops every rule that
the proof can do without, which leaves its core.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple, TypeAlias

from clarifystl.insight.meetings import Meetings, meeting_of
from clarifystl.insight.profiles import Profile, RuleProfile
from clarifystl.insight.responses import demanded
from clarifystl.insight.results import Flaw
from clarifystl.insight.screening import are_disjoint
from stl_grammar.rules import conjuncts
from stl_grammar.tree import (
    ZERO,
    Abs,
    Compare,
    Flag,
    Formula,
    Not,
    Temporal,
    conjunction,
    negation,
    operands,
    walk,
)

# For each rule that a search starts from.
_MOST_RULES, _MOST_SETS, _MOST_QUESTIONS = 8, 500, 4

_Rules: TypeAlias = tuple[RuleProfile, ...]


class Suspects(NamedTuple):
    fired: tuple[RuleProfile, ...]  # by the scenario
    caused: tuple[RuleProfile, ...] = ()  # by what the others demand

    @property
    def rules(self) -> tuple[RuleProfile, ...]:
        return self.fired + self.caused

    def without(self, rule: RuleProfile) -> Suspects:
        return Suspects(*(tuple(r for r in part if r is not rule) for part in self))


class Cores:
    def __init__(self, meetings: Meetings, in_pairs: Set[frozenset[int]]) -> None:
        """`in_pairs` are the requirements that are known to conflict two by two."""
        self.meetings = meetings
        self.asker = meetings.asker
        self._reported = set(in_pairs)
        self._tried: set[frozenset[RuleProfile]] = set()

    def find(self, profile: Profile) -> Iterator[Flaw]:
        for seed in profile.rules:
            questions = 0
            for suspects in self._suspects(seed):
                if frozenset(suspects.rules) in self._tried or self._is_known(suspects):
                    continue
                self._tried.add(frozenset(suspects.rules))
                if finding := self._check(suspects):
                    yield finding
                    break
                if (questions := questions + 1) == _MOST_QUESTIONS:
                    break

    def _is_known(self, suspects: Suspects) -> bool:
        indices = sorted({rule.index for rule in suspects.rules})
        parts = (
            part for size in range(1, len(indices) + 1) for part in combinations(indices, size)
        )
        return any(frozenset(part) in self._reported for part in parts)

    def _suspects(self, seed: RuleProfile) -> Iterator[Suspects]:
        if _is_a_trade(seed):
            yield from self._squeezes(seed)
        if not seed.pinned:
            yield from self._covers(seed)
        elif not seed.instant and not seed.unconditional:
            yield from self._chains(seed)

    def _sharing(self, names: Set[str]) -> list[RuleProfile]:
        by_effect = self.meetings.by_effect
        return list({rule: None for name in sorted(names) for rule in by_effect.get(name, ())})

    def _opposed(self, rule: RuleProfile) -> list[RuleProfile]:
        return [r for r in self._sharing(rule.effects) if not r.demand_states & rule.demand_states]

    def _squeezes(self, seed: RuleProfile) -> Iterator[Suspects]:
        """Sets whose demands leave no state, the smallest first."""
        pending: deque[tuple[_Rules, int]] = deque([((seed,), seed.demand_states)])
        seen: set[frozenset[RuleProfile]] = set()
        while pending and len(seen) < _MOST_SETS:
            chosen, states = pending.popleft()
            for rule in self._sharing(frozenset().union(*(r.effects for r in chosen))):
                left, more = states & rule.demand_states, (*chosen, rule)
                if left == states or frozenset(more) in seen or not _fit(rule, chosen):
                    continue
                seen.add(frozenset(more))
                if not left and len(more) > 2:
                    yield Suspects(more)
                elif left and len(more) < _MOST_RULES:
                    pending.append((more, left))

    def _covers(self, seed: RuleProfile) -> Iterator[Suspects]:
        """Bans that cover a deadline's window between them, each from another time on."""
        bans = [r for r in self._opposed(seed) if r.pinned and not are_disjoint(r.box, seed.box)]
        if any(map(_starts_later, bans)):
            chosen = [seed]
            for ban in sorted(bans, key=lambda ban: not _starts_later(ban)):
                fits = not any(are_disjoint(ban.box, other.box) for other in chosen)
                if fits and len(chosen) < _MOST_RULES and not self._is_known(Suspects((seed, ban))):
                    chosen.append(ban)
            yield from [Suspects(tuple(chosen))] * (len(chosen) > 2)

    def _chains(self, seed: RuleProfile) -> Iterator[Suspects]:
        """A rule that breaks the seed's hold is not triggered with it, but as a consequence."""
        last = (rule for rule in self._opposed(seed) if are_disjoint(rule.box, seed.box))
        pending: deque[_Rules] = deque((rule,) for rule in last)
        seen = {chain[0] for chain in pending}
        while pending:
            chain = pending.popleft()
            for cause in self._sharing(chain[0].causes):
                if cause in seen or cause.demand_states & ~chain[0].occasion_states:
                    continue
                seen.add(cause)
                if cause is seed:
                    yield from [Suspects((seed,), chain)] * (len(chain) > 1)
                elif not are_disjoint(cause.box, seed.box):
                    yield Suspects((seed, cause), chain)
                elif len(chain) + 2 < _MOST_RULES:
                    pending.append((cause, *chain))

    def _situation(self, suspects: Suspects) -> tuple[Formula, list[Temporal]]:
        meetings, fired = self.meetings, suspects.fired
        held = [h for state in fired for timed in fired if (h := meetings.lasting(state, timed))]
        return meeting_of(fired, *held), held

    def _check(self, suspects: Suspects) -> Flaw | None:
        def clash(rules: Suspects, situation: Formula) -> bool:
            formulas = (rule.rule.formula for rule in rules.rules)
            return self.asker.is_impossible(conjunction(*formulas, situation))

        if not clash(suspects, self._situation(suspects)[0]):
            return None
        for rule in suspects.rules:
            fewer = suspects.without(rule)
            if fewer.fired and clash(fewer, self._situation(fewer)[0]):
                suspects = fewer
        situation, held = self._situation(suspects)
        # Where some of the rules forbid another's trigger, that one is a fallback and no rival.
        if len(suspects.rules) < 3 or any(
            clash(suspects.without(r), situation) for r in suspects.rules
        ):
            return None
        if (shown := self.meetings.allowed(situation, suspects.fired)) is None:
            return None
        self._reported.add(frozenset(rule.index for rule in suspects.rules))
        return self._finding(suspects, shown, held)

    def _finding(self, suspects: Suspects, shown: Formula, held: Sequence[Temporal]) -> Flaw:
        meetings = self.meetings
        *others, own = sorted(suspects.rules, key=lambda rule: rule.index)
        told = (
            None if all(rule.unconditional for rule in suspects.fired) else meetings.scenario(shown)
        )
        outcome = f"no behaviour satisfies all {len(suspects.rules)}"
        opening, rivals = meetings.opening(own, others)
        asks = "; ".join(
            f"{who} asks that {meetings.demand(rule, whole=rule in suspects.caused)}"
            for who, rule in zip(("This one", *rivals), (own, *others), strict=True)
        )
        notes = {
            rule.index: f"Asks that {meetings.demand(rule, whole=rule in suspects.caused)}."
            for rule in others
            if rule.index != own.index
        }
        related = list(notes.items())
        return Flaw(
            code="conflict",
            index=own.index,
            other=related[0][0] if related else None,
            message=f"{opening}: {meetings.occasion(told, suspects.fired, outcome, held)} {asks}.",
            note=related[0][1] if related else "",
            scenario=told,
            more=[{"index": index, "note": note} for index, note in related[1:]],
        )


def _is_a_trade(rule: RuleProfile) -> bool:
    """Whether it leaves a choice, or ties signals together.

    Without such a demand, each signal is only kept to intervals, and intervals that meet two by two
    have a point in common.
    """

    def is_interval(part: Formula) -> bool:
        atom = negation(part.operand) if isinstance(part, Not) else part
        if not isinstance(atom, Compare):
            return isinstance(atom.operand if isinstance(atom, Not) else atom, Flag)
        outside = isinstance(atom.left, Abs) and atom.op in (">", ">=")
        return atom.op != "!=" and not outside and len(set(operands(atom)) & rule.effects) < 2

    states = (part for state in demanded(rule.rule.response) for part in conjuncts(state))
    return not all(map(is_interval, states))


def _fit(rule: RuleProfile, chosen: Sequence[RuleProfile]) -> bool:
    """It can be triggered with the others, clashes with none alone, and cannot take turns."""
    return not any(
        are_disjoint(rule.box, other.box)
        or not rule.demand_states & other.demand_states
        or not (rule.pinned or other.pinned)
        for other in chosen
    )


def _starts_later(ban: RuleProfile) -> bool:
    windows = [n.window for n in walk(ban.rule.response) if isinstance(n, Temporal) and n.op == "G"]
    return any(window.low != ZERO for window in (ban.rule.scope, *windows))
