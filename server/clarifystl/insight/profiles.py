"""What the checks across a document need to know of each requirement, worked out once."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import and_

from clarifystl.insight.screening import EVERY_STATE, States, box_of, pinned_names
from stl_grammar.rules import Rule, conjuncts, rules_of
from stl_grammar.solver.core import is_state
from stl_grammar.solver.signature import Signature, names_in
from stl_grammar.tree import TRUE, Formula, Until, conjunction, negation


class RuleProfile:
    def __init__(self, rule: Rule, index: int, signature: Signature, states: States) -> None:
        def signals(names: Iterable[str]) -> frozenset[str]:
            return frozenset(name for name in names if name in signature.signals)

        self.rule = rule
        self.index = index
        self.unconditional = rule.trigger == TRUE
        self.instant = is_state(rule.response)
        # "B until C" asks for B only as long as C has not come.
        parts = conjuncts(rule.response)
        ends = [
            p.right for p in parts if isinstance(p, Until) and p.op != "S" and is_state(p.right)
        ]
        demand = conjunction(
            *(p.left if isinstance(p, Until) and p.right in ends else p for p in parts)
        )
        self.occasion = conjunction(rule.trigger, *map(negation, ends))
        self.causes = signals(names_in(self.occasion))
        self.effects = signals(names_in(demand))
        self.pinned = signals(pinned_names(demand))
        self.box = box_of(self.occasion, signature)
        self.occasion_states = states.where(self.occasion)
        self.demand_states = states.where(demand)
        trigger, response = states.where(rule.trigger), states.where(rule.response)
        self.passing_states = (EVERY_STATE ^ trigger) | response
        self.seen_triggered = bool(trigger)
        # A response on other signals than the trigger's need not have met it in the same state.
        apart = signals(names_in(rule.trigger)).isdisjoint(names_in(rule.response))
        context = EVERY_STATE if apart and trigger else trigger
        self.seen_met = bool(context & response)
        self.seen_broken = bool(context & ~response)


class Profile:
    def __init__(
        self, index: int, label: str, formula: Formula, signature: Signature, states: States
    ) -> None:
        self.index = index
        self.label = label
        self.formula = formula
        self.signals = frozenset(signature.signals)
        self.rules = [RuleProfile(rule, index, signature, states) for rule in rules_of(formula)]
        self.passing_states = reduce(and_, (r.passing_states for r in self.rules), EVERY_STATE)
