"""Faults of one requirement on its own.

`unsatisfiable`: nothing can meet it ("above 80 °C and below 60 °C"), at all or once triggered.
`vacuous`: it can never fail, since its trigger cannot occur ("if the charge exceeds 110 %").
"""

from __future__ import annotations

from typing import Literal

from clarifystl.insight.asking import Asker
from clarifystl.insight.profiles import Profile
from clarifystl.insight.results import Flaw
from clarifystl.insight.story import listed
from stl_grammar.printer import number_text
from stl_grammar.readback import describe
from stl_grammar.solver.signature import names_in
from stl_grammar.tree import Formula, Not, conjunction


def own_fault(profile: Profile, asker: Asker) -> Flaw | None:
    def finding(code: Literal["unsatisfiable", "vacuous"], text: str, about: Formula) -> Flaw:
        message = f"{text}{_declarations(about, asker)}"
        return Flaw(
            code=code, index=profile.index, other=None, message=message, note="", scenario=None
        )

    formula = profile.formula
    if not profile.passing_states and asker.is_impossible(formula):
        return finding("unsatisfiable", "No behaviour can satisfy this requirement.", formula)
    for part in profile.rules:
        if part.unconditional or part.seen_met:
            continue
        rule = part.rule
        trigger = describe(rule.trigger, asker.vocabulary.units)
        if not part.seen_triggered and asker.is_impossible(rule.triggered()):
            return finding(
                "vacuous", f"This never applies: it cannot be that {trigger}.", rule.trigger
            )
        met = conjunction(rule.formula, rule.triggered())
        if asker.is_impossible(met) and asker.is_possible(rule.triggered()):
            text = f"No behaviour can satisfy this requirement once {trigger}."
            return finding("unsatisfiable", text, rule.response)
    # A limit that repeats a declared range is ordinary, so ranges do not count here.
    suspect = not any(part.seen_broken for part in profile.rules)
    if suspect and not _declarations(formula, asker) and asker.is_impossible(Not(formula)):
        return finding("vacuous", "Every behaviour satisfies this requirement.", formula)
    return None


def _declarations(formula: Formula, asker: Asker) -> str:
    vocabulary, facts = asker.vocabulary, []
    for name in dict.fromkeys(names_in(formula)):
        declared = vocabulary.domain.get(name)
        if declared and declared.range:
            low, high = map(number_text, declared.range)
            facts.append(f"{name} from {low} to {high} {vocabulary.units.get(name, '')}".rstrip())
        elif declared and declared.values:
            facts.append(f"{name} as one of {', '.join(declared.values)}")
    return f" The glossary declares {listed(facts)}." if facts else ""
