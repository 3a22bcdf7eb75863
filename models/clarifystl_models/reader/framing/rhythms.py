"""What a measure needs of its whole rule: a period, an event to count from, a full window."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import MISSING, Fact, Part, Rule, Timing
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.facts import is_negated
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.framing.measures import UNSURE
from clarifystl_models.reader.framing.timings import DEADLINES, is_quantified
from clarifystl_models.reader.grammar.syntax import Amount, Near, Time
from clarifystl_models.reader.lower import lower_part, rise
from clarifystl_models.reader.questions import measures as questions
from clarifystl_models.reader.questions.times import ask_trigger
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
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


def bind(context: Context, demands: Sequence[Item], given: Part | None) -> None:
    """A value is held, or changes, from the instant at which the conditions start to hold."""

    def bound(term: Term, event: Formula) -> Term:
        if isinstance(term, Arithmetic):
            return replace(term, left=bound(term.left, event), right=bound(term.right, event))
        if isinstance(term, Abs):
            return Abs(bound(term.operand, event))
        return At(term.operand, event) if isinstance(term, At) else term

    for item in demands:
        if given is not None and "plain window" in item.marks:
            context.doubt(UNSURE, item.marks["plain window"])  # it may count from the trigger
        formula = item.fact and item.fact.formula
        if not item.fact or not isinstance(formula, Compare):
            continue
        if not any(isinstance(node, At) and node.event == MISSING for node in walk(formula)):
            continue
        if given is None:
            ask_trigger(context, [item], None)
            continue
        event = rise(lower_part(given))
        if any(isinstance(node, Temporal) for node in walk(event)) or (
            formula.op == "==" and any(time.high and time.kind != "for" for time in item.times)
        ):
            context.doubt(UNSURE, item.span)
        if formula.op != "==":  # a change takes time, so it needs a deadline
            item.clause = item.clause._replace(aspect="move")
        sides = (bound(side, event) for side in (formula.left, formula.right))
        item.fact = item.fact._replace(formula=Compare(formula.op, *sides))


def check_settling(context: Context, demands: Sequence[Item]) -> None:
    """To settle is also to stay, but for how long is seldom said."""
    for item in demands:
        verb = item.clause.verb
        due = any(
            time.kind in DEADLINES and time.high and not is_quantified(time) for time in item.times
        )
        if verb and verb.key == "settle" and due and not item.stays:
            context.doubt("settling", verb.span)


def periodic(context: Context, item: Item, given: Part | None) -> list[Rule] | None:
    """The rules of "every 100 ms ± 10 ms", which hold for as long as `given` does."""
    time = next((time for time in item.times if time.kind == "period"), None)
    if time is None or item.fact is None:
        return None
    item.times.remove(time)
    context.used.append(time.span)
    if not isinstance(time.limit, Near):
        questions.ask_tolerance(context, time.span)
        return [Rule(item.fact)]
    if item.ending or is_negated(item.clause):
        context.doubt(UNSURE, item.span)
    least, most = map(Number, _ends(time, time.limit))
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


def _ends(time: Time, near: Near) -> tuple[Fraction, Fraction]:
    """The shortest and the longest period, in seconds. Each may be given as a frequency."""
    beat, tolerance = near.centre, near.amount
    assert isinstance(beat, Amount)
    assert isinstance(tolerance, Amount)
    kind, other = units.kind_of(beat.unit), units.kind_of(tolerance.unit or beat.unit)

    def size(amount: Amount) -> Fraction:
        unit = amount.unit or beat.unit or ""
        hertz = units.kind_of(unit) == "frequency"
        return units.convert(amount.value, unit, "Hz" if hertz else "s")

    middle = size(beat)
    if kind == "frequency" and other == "time":
        middle, kind = 1 / middle, "time"
    if other != kind and tolerance.unit != "%":
        raise NoReadingError(tolerance.span, "Give the tolerance as a time or a percentage.")
    off = middle * tolerance.value / 100 if tolerance.unit == "%" else size(tolerance)
    if not 0 <= off < middle:
        raise NoReadingError(time.span, "The tolerance must be less than the period.")
    if kind == "time":
        return middle - off, middle + off
    return _rounded(1 / (middle + off)), _rounded(1 / (middle - off))


def _rounded(seconds: Fraction) -> Fraction:
    return Fraction(f"{float(seconds):.6g}")


def once_full(context: Context, rule: Rule, span: Span) -> Rule:
    """A demand on a mean, or a lower limit on a count or a time, starts once its window is full."""
    tests = [node for node in walk(lower_part(rule.response)) if isinstance(node, Compare)]
    lengths = {
        length_of(node)
        for test in tests
        for node in walk(test)
        if (isinstance(node, Moving) and node.op == "mean")
        or (isinstance(node, Tally) and test.op[0] == ">")
    }
    if not lengths or rule.needed is not None:
        return rule
    if len(lengths) > 1 or rule.window or rule.once or not isinstance(rule.response, Fact):
        context.doubt(UNSURE, span)
        return rule
    return rule._replace(window=Timing("each", Window(lengths.pop(), None)))
