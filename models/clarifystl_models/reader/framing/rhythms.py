"""What a measure needs of its whole rule: a period, an event to count from, a full window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import MISSING, Fact, Part, Rule, Timed, Timing
from clarifystl_models.reader.framing.conditions import condition
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.framing.measures import UNSURE
from clarifystl_models.reader.framing.statements import Statement
from clarifystl_models.reader.framing.terms import changed
from clarifystl_models.reader.framing.timings import DEADLINES, is_quantified
from clarifystl_models.reader.grammar.rhythms import ends_of
from clarifystl_models.reader.lower import lower_part, rise
from clarifystl_models.reader.questions import measures as questions
from clarifystl_models.reader.questions.times import ask_trigger
from stl_grammar.tree import (
    ZERO,
    At,
    Compare,
    Conditional,
    Edge,
    Formula,
    Moving,
    Number,
    Tally,
    Temporal,
    Term,
    Until,
    Window,
    conjunction,
    disjunction,
    length_of,
    negation,
    walk,
)


def take_recalled(context: Context, statement: Statement) -> dict[Item, Formula]:
    """In "the value it had when A", A is the event to look back to, and no condition."""
    found = {}
    for item in (*statement.demands, *(i for block in statement.blocks for i in block.items)):
        time = next((time for time in item.times if time.kind == "recalled"), None)
        if time and not item.demanded:
            raise NoReadingError(time.span, "Say how long ago this was, as in “2 s ago”.")
        anchors = [b for b in statement.back if b.kind == "anchor" and time and time.anchored]
        if anchors:
            found[item] = rise(lower_part(condition(context, anchors[0].items)))
            if len(statement.blocks) > 1:
                statement.back.remove(anchors[0])
    return found


def bind(
    context: Context, demands: Sequence[Item], given: Part | None, recalled: dict[Item, Formula]
) -> bool:
    """A value is held, or changes, from the instant at which the conditions start to hold.

    Tells whether a change is due once from that instant, and not for as long as they hold.
    """
    due_once = False
    for item in demands:
        if given is not None and "plain window" in item.marks:
            context.doubt(UNSURE, item.marks["plain window"])  # it may count from the trigger
        formula = item.fact and item.fact.formula
        if not item.fact or not formula:
            continue
        if not any(isinstance(node, At) and node.event == MISSING for node in walk(formula)):
            continue
        if given is None:
            ask_trigger(context, [item], None)
            continue
        event = recalled.get(item) or rise(lower_part(given))
        held = getattr(formula, "op", "") == "==" or any(t.kind == "recalled" for t in item.times)
        if any(isinstance(node, Temporal) for node in walk(event)) or (
            held and any(time.high and time.kind != "for" for time in item.times)
        ):
            context.doubt(UNSURE, item.span)
        if not held:  # a change takes time, so it needs a deadline
            item.clause = item.clause._replace(aspect="move")
            due_once = len(demands) == 1 and not is_negated(item.clause) and _has_deadline(item)
        item.fact = item.fact._replace(formula=changed(formula, partial(_at, event)))
    return due_once


def _has_deadline(item: Item) -> bool:
    return any(t.kind in DEADLINES and t.high and not is_quantified(t) for t in item.times)


def _at(event: Formula, term: Term) -> Term:
    return At(term.operand, event) if isinstance(term, At) else term


def leave_out(context: Context, statement: Statement) -> None:
    """In "excluding the times when A", those times are not counted."""
    for block in statement.blocks:
        if block.kind != "unless" or not context.words(block.span).lower().startswith(
            ("excluding", "not counting")
        ):
            continue
        otherwise = negation(lower_part(condition(context, block.items)))

        def narrowed(term: Term, otherwise: Formula = otherwise) -> Term:
            counted = isinstance(term, Tally) and conjunction(term.operand, otherwise)
            return replace(term, operand=counted) if isinstance(term, Tally) and counted else term

        facts = [
            (item, item.fact) for item in statement.demands if item.fact and "measure" in item.marks
        ]
        for item, fact in facts:
            item.fact = fact._replace(formula=changed(fact.formula, narrowed))
            if item.fact == fact:
                context.doubt(UNSURE, block.span)
        if (
            facts
            and all(item.fact != fact for item, fact in facts)
            and len(facts) == len(statement.demands)
        ):
            (statement.front if block in statement.front else statement.back).remove(block)


def check_settling(context: Context, demands: Sequence[Item]) -> None:
    """To settle is also to stay, but for how long is seldom said."""
    for item in demands:
        verb = item.clause.verb
        if verb and verb.key == "settle" and _has_deadline(item) and not item.stays:
            context.doubt("settling", verb.span)


def periodic(context: Context, item: Item, given: Part | None) -> list[Rule] | None:
    """The rules of "every 100 ms ± 10 ms", which hold for as long as `given` does."""
    time = next((time for time in item.times if time.kind == "period"), None)
    if time is None or item.fact is None:
        return None
    item.times.remove(time)
    context.used.append(time.span)
    if time.limit is None:
        questions.ask_tolerance(context, time.span)
        return [Rule(item.fact)]
    if item.ending or is_negated(item.clause):
        context.doubt(UNSURE, item.span)
    if (ends := ends_of(time)) is None:
        reason = "Give the tolerance as a time or a percentage that is less than the period."
        raise NoReadingError(time.span, reason)
    least, most = map(Number, ends)
    edge, early = rise(item.fact.formula), Window(ZERO, least, low_open=True, high_open=True)
    words = f"{item.fact.words} {context.words(time.span)}"

    def fact(formula: Formula) -> Fact:
        return Fact(formula, item.span, words)

    if given is None:
        due = Temporal("F", Window(least, most), edge)
        again = conjunction(Temporal("G", early, negation(edge)), due)
        first = Temporal("F", Window(ZERO, most), edge)
        return [Rule(fact(first), once=True), Rule(fact(Conditional("->", edge, again)))]
    lasts = lower_part(given)
    if any(isinstance(node, Temporal | Edge) for node in walk(lasts)):
        context.doubt(UNSURE, item.span)
    due = Temporal("F", Window(ZERO, most), disjunction(edge, negation(lasts)))
    too_soon = conjunction(edge, Until("S", early, lasts, conjunction(edge, lasts)))
    return [Rule(fact(conjunction(due, negation(too_soon))), given)]


def once_full(context: Context, rule: Rule, span: Span) -> Rule:
    """A demand on a mean, or a lower limit on a count or a time, starts once its window is full."""
    parts = ((rule.response, ">"), (rule.trigger, "<"), (rule.scope, "<"))
    lengths = {
        length_of(node)
        for part, early in parts
        for test in (walk(lower_part(part)) if part else ())
        if isinstance(test, Compare)
        for node in walk(test)
        if (isinstance(node, Moving) and node.op == "mean" and part is rule.response)
        or (isinstance(node, Tally) and test.op[0] == early)
    }
    demanded = list(walk(lower_part(rule.response))) if rule.scope and not rule.trigger else []
    counts = bool(lengths) and any(isinstance(node, Tally) for node in demanded)
    if not counts and any(isinstance(node, Tally | Moving) for node in demanded):
        context.assume("The window may reach back to before the condition began.")
    if not lengths or rule.needed is not None:
        return rule
    delayed = not isinstance(rule.response, Fact) and any(
        isinstance(node, Tally | Moving) for node in walk(lower_part(rule.response))
    )
    if len(lengths) > 1 or rule.window or rule.once or delayed:
        context.doubt(UNSURE, span)
        return rule
    length = lengths.pop()
    if rule.scope and counts:
        # Or it would fail each time that the scope begins, with nothing counted yet.
        context.assume("The window must lie wholly within the time that the condition holds.")
        rule = rule._replace(scope=Timed(rule.scope, Timing("always was", Window(ZERO, length))))
    return rule._replace(window=Timing("each", Window(length, None)))
