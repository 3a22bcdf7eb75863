"""Demands on the instant at which a state is entered or left, and on how long it then lasts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from clarifystl_models.reader.frame import Fact, Part, Rule, Timed
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.conditions import condition
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import Demands, Setting, time_of, verb_of
from clarifystl_models.reader.framing.items import Block, Item, is_negated
from clarifystl_models.reader.framing.statements import Statement
from clarifystl_models.reader.framing.timings import DEADLINES, HOLDS
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.lower import lower_part, rise
from stl_grammar.tree import Compare, Edge, Formula, Name, Not, conjunction, negation

_LEAST = re.compile("least|minimum|less than")
_STARTING = re.compile(r"init|start|boot|power[- _]?(?:up|on)", re.IGNORECASE)


def restrict_entries(statement: Statement, *, only: bool) -> None:
    """To enter a mode "only when A", or "not while A", says nothing of staying in it."""
    for item in statement.demands:
        negated, formula = is_negated(item.clause), item.fact and item.fact.formula
        moves = item.clause.aspect == "edge" or is_in(
            verb_of(item.clause.test), "enter_verb", "leave_verb"
        )
        if not item.fact or not moves or not _tests_mode(formula):
            continue
        if negated and statement.blocks and not item.ending:
            item.fact = item.fact._replace(formula=negation(rise(negation(item.fact.formula))))
        elif only and not negated:
            left = [rise(negation(item.source))] if item.source else []
            item.fact = item.fact._replace(formula=conjunction(*left, rise(item.fact.formula)))
            item.source = None


def _tests_mode(formula: Formula | None) -> bool:
    return (
        isinstance(formula, Compare)
        and formula.op in ("==", "!=")
        and isinstance(formula.right, Name)
    )


def only_from(statement: Statement) -> Rule | None:
    """As in "shall enter ACTIVE only from STANDBY"."""
    item = statement.demands[0]
    if statement.blocks or statement.demands[1:] or "only" not in item.marks or item.times:
        return None
    if not item.fact or not item.source:
        return None
    left = Fact(rise(negation(item.source)), item.span, item.fact.words)
    return Rule(left, trigger=item.fact._replace(words="the state changes"), on_edge=True)


def at_first(statement: Statement) -> Rule | None:
    """As in "initially, the mode shall be idle"."""
    item = statement.demands[0]
    alone = not (statement.blocks or statement.demands[1:] or item.times or item.ending)
    return Rule(item.fact, once=True) if alone and item.fact and "initially" in item.marks else None


def stays_until(context: Context, demands: Sequence[Item]) -> list[Rule] | None:
    """To "stay in FAULT until A" binds whenever that state is entered, and not from the start."""
    item = demands[0]
    fact, ending = item.fact, item.ending
    if demands[1:] or item.times or not fact or not ending:
        return None
    match fact.formula:
        case Not(Edge("fall", inside)):  # "shall not leave FAULT until"
            fact = fact._replace(formula=inside)
        case _ if item.clause.aspect != "hold" or is_negated(item.clause) or ending.kind != "until":
            return None
    is_enum = any(use.kind == "enum" and use.span.start < item.span.end for use in context.signals)
    if not (is_enum and _tests_mode(fact.formula)) or _STARTING.search(fact.words):
        return None
    context.assume("It holds whenever that state is entered. It need not be the first state.")
    response = Demands(context, demands, Setting()).response()
    return [Rule(response, trigger=fact, once=True), Rule(response, trigger=fact, on_edge=True)]


def each_time(context: Context, demands: Sequence[Item]) -> Rule | None:
    """How long a state lasts whenever it is entered: "each pulse shall last at least 10 ms"."""
    item = demands[0]
    if demands[1:] or len(item.times) != 1 or not item.fact:
        return None
    time, negated, fact = item.times[0], is_negated(item.clause), item.fact
    lasts = item.clause.verb is not None and item.clause.verb.key == "last" and not negated
    if item.ending:  # "stay off for 10 s before it is switched on again"
        end = item.ending.kind == "before" and lower_part(condition(context, item.ending.items))
        if end not in (negation(fact.formula), rise(negation(fact.formula))):
            return None
        lasts = not negated
    if lasts and time.kind in ("between", "for_between"):
        return Rule(
            Timed(fact, timings.timing(context, item, time, "lasts then ends")),
            trigger=fact,
            on_edge=True,
        )
    too_short = negated and time.kind == "for_at_most" and "less than" in context.words(time.span)
    if not too_short and not (lasts and time.kind in ("for", "for_over")):
        return None
    fact = fact._replace(formula=negation(fact.formula)) if negated else fact
    least = timings.timing(context, item, time, "each")
    least = least._replace(window=replace(least.window, high_open=time.kind != "for_over"))
    return Rule(Timed(fact, least), trigger=fact, on_edge=True)


def least_time(demands: Sequence[Item], triggers: Sequence[Block], response: Part) -> Part | None:
    """The response of "once on, stay on for 5 s" or "no restart within 60 s of a start"."""
    for item, given in product(demands, (block.items[0].fact for block in triggers)):
        negated = is_negated(item.clause)
        timed = (
            time_of(item, HOLDS | DEADLINES)
            if negated
            else not time_of(item, DEADLINES) and time_of(item, HOLDS)
        )
        if not item.fact or not given or not timed or not timed.high:
            continue
        alone = (
            isinstance(response, Timed)
            and response.timing.kind == "each"
            and response.part == item.fact
        )
        same = item.fact.formula == given.formula or rise(item.fact.formula) == given.formula
        again = (
            negated
            and (item.clause.aspect == "act" or "again" in item.marks)
            and rise(negation(item.fact.formula)) == rise(given.formula)
        )
        if not isinstance(response, Timed) or not alone:
            if same and not negated:
                return response
        elif same or again:
            # A least time is met by a change just as it ends.
            least = negated or bool(_LEAST.search(response.timing.words))
            window = replace(response.timing.window, low_open=again, high_open=least)
            fact = item.fact._replace(formula=negation(rise(given.formula))) if again else item.fact
            return Timed(fact, response.timing._replace(window=window))
    return None
