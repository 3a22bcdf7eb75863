"""Shows what a formula means, or how two differ, by a short trace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from clarifystl.insight.asking import Asker
from clarifystl.insight.responses import awaited, demanded
from clarifystl.insight.results import Difference, Distinction, Examples, Scenario
from clarifystl.insight.story import listed, scenario
from clarifystl.insight.vocabulary import Vocabulary
from clarifystl_models.analysis import SignalUse
from clarifystl_models.cache import Cache
from clarifystl_models.glossary import Glossary
from stl_grammar.rules import AT_THE_START, Rule, rules_of
from stl_grammar.solver.signature import names_in
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Compare,
    Conditional,
    Edge,
    Formula,
    Moving,
    Not,
    Number,
    Tally,
    Temporal,
    Window,
    conjunction,
    disjunction,
    is_sloped,
    last,
    negation,
    outer_measures,
)


def distinguish(
    readings: Sequence[Formula],
    *,
    signals: Sequence[SignalUse] = (),
    glossary: Glossary | None = None,
    cache: Cache | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Distinction | None:
    """A yes-or-no question that some readings answer one way and the rest the other."""
    with Asker(Vocabulary(signals, glossary), cache, cancelled) as asker:
        formulas = [asker.vocabulary.normalise(reading, signals) for reading in readings]
        return asker.about("distinguish", formulas, lambda: _distinguish(formulas, asker))


def _distinguish(formulas: list[Formula], asker: Asker) -> Distinction | None:
    if len(set(formulas)) < 2:
        return None
    disagree = disjunction(*(Not(Conditional("<->", formulas[0], other)) for other in formulas[1:]))
    if (witness := asker.solve(disagree).witness) is None:
        return None
    told = scenario(witness, asker.vocabulary.units, outer_measures(disagree))
    allowed = [witness.satisfies(formula) for formula in formulas]
    return Distinction(
        question=f"{told['story']} Is that acceptable?",
        scenario=told,
        yes=[index for index, verdict in enumerate(allowed) if verdict],
        no=[index for index, verdict in enumerate(allowed) if not verdict],
    )


def differs(
    stored: Formula,
    meant: Formula,
    *,
    signals: Sequence[SignalUse] = (),
    glossary: Glossary | None = None,
    cache: Cache | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Difference | None:
    """A trace on which a person's formula and the sentence's disagree, if one is found."""
    found = distinguish(
        [stored, meant], signals=signals, glossary=glossary, cache=cache, cancelled=cancelled
    )
    if found is None:
        return None
    lenient = found["yes"] == [0]
    allows, forbids = ("formula", "sentence") if lenient else ("sentence", "formula")
    message = (
        f"The formula means something else than the sentence. {found['scenario']['story']} "
        f"The {allows} allows that, and the {forbids} does not."
    )
    lanes = [
        lane["name"] for lane in found["scenario"]["diagram"]["lanes"] if "measure" not in lane
    ]
    theirs, ours = ([n for n in lanes if n not in names_in(other)] for other in (meant, stored))
    if theirs and ours:
        message += (
            f" The formula has {listed(theirs)} where the sentence has {listed(ours)}; if the same "
            "is meant, give the sentence's words as an alias in the glossary."
        )
    return Difference(
        message=message,
        scenario=found["scenario"],
        allowed_by="formula" if lenient else "sentence",
    )


def examples(
    formula: Formula,
    *,
    signals: Sequence[SignalUse] = (),
    glossary: Glossary | None = None,
    cache: Cache | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Examples:
    """A trace that triggers the requirement and meets it, and one that breaks it."""
    with Asker(Vocabulary(signals, glossary), cache, cancelled) as asker:
        normal = asker.vocabulary.normalise(formula, signals)
        return asker.about("examples", [normal], lambda: _examples(normal, asker))


def _examples(formula: Formula, asker: Asker) -> Examples:
    undecided = []

    def first(verb: str, verdict: Formula, wishes: Iterable[Formula]) -> Scenario | None:
        for wish in dict.fromkeys(wishes):
            outcome = asker.solve(conjunction(verdict, wish), switches=4)
            if outcome.witness:
                return scenario(outcome.witness, asker.vocabulary.units, outer_measures(formula))
            if outcome.timed_out:
                break
        if outcome.status == "unknown":
            undecided.append(f"The solver could not find a trace that {verb}: {outcome.reason}.")
        return None

    rules = rules_of(formula)
    passing = first("passes", formula, _ways_to_pass(rules))
    failing = first("fails", Not(formula), _ways_to_fail(rules))
    return Examples(passing=passing, failing=failing, undecided=undecided)


def _eventually(formula: Formula) -> Formula:
    return Temporal("F", UNBOUNDED, formula)


def _stirring(response: Formula) -> Iterator[Formula]:
    """Something for each measure to measure: a count that stays at 0 shows nothing."""
    for measure in outer_measures(response):
        if isinstance(measure, Tally):
            event = measure.operand if measure.op == "count" else Edge("fall", measure.operand)
            yield _eventually(event)
        elif not is_sloped(measure.operand):
            window = measure.window if isinstance(measure, Moving) else last(Number(Fraction(1)))
            yield _eventually(
                Compare("!=", measure.operand, Moving("ago", measure.operand, window))
            )


def _at_rest(rule: Rule) -> Formula:
    """At the start, the rule is not triggered and what it asks for is not there yet."""
    if rule.trigger == TRUE:
        return TRUE
    return conjunction(negation(rule.trigger), *map(negation, demanded(rule.response)[-1:]))


def _ways_to_pass(rules: list[Rule]) -> Iterator[Formula]:
    """What else a passing example should show, the most telling first."""
    lead = rules[0]
    later = awaited(lead.response)
    absent = conjunction(*map(negation, later))
    if isinstance(lead.response, Temporal) and lead.response.op == "F":
        absent = Temporal("G", Window(ZERO, lead.response.window.low), absent)
    waiting = lead.triggered(absent, *map(_eventually, later))
    all_triggered = conjunction(*(rule.triggered() for rule in rules))
    yield conjunction(_at_rest(lead), waiting, all_triggered, *_stirring(lead.response))
    yield conjunction(_at_rest(lead), waiting, all_triggered)
    if lead.trigger != TRUE:
        yield conjunction(negation(lead.trigger), waiting)
    yield all_triggered
    yield next((rule.triggered() for rule in rules if rule.trigger != TRUE), TRUE)


def _ways_to_fail(rules: list[Rule]) -> Iterator[Formula]:
    """A response that comes too late says more about the deadline than one that never comes."""
    lead = rules[0]
    missed = Not(lead.response)
    starts_well = TRUE if lead.scope == AT_THE_START else lead.body
    too_late = lead.triggered(missed, *map(_eventually, awaited(lead.response)))
    yield conjunction(starts_well, _at_rest(lead), too_late)
    yield conjunction(starts_well, lead.triggered(missed))
    yield TRUE
