"""From a frame to STL. Nothing here sees the text or the lexicon."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from clarifystl_models.reader.frame import (
    Fact,
    Frame,
    Joined,
    Part,
    Rule,
    Timed,
    Timing,
    Wrapped,
)
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Arithmetic,
    Compare,
    Conditional,
    Edge,
    Formula,
    Junction,
    Not,
    Number,
    Temporal,
    Term,
    Until,
    Window,
    conjunction,
    disjunction,
    negation,
)

_MOST_CASES = 16
OPERATORS = {"some": "F", "each": "G", "once": "O", "always was": "H", "not before": "G"}


class _Case(NamedTuple):
    """One way for a trigger to be met, and how long it takes to know that it is."""

    formula: Formula
    delay: Term = ZERO


def lower(frame: Frame) -> Formula:
    return conjunction(*map(_rule, frame.rules))


def _rule(rule: Rule) -> Formula:
    response = lower_part(rule.response)
    if rule.needed is not None:
        needed = _looking_back(rule.needed)
        response = Conditional("<->" if rule.link == "iff" else "->", response, needed)
    edge = rule.trigger or rule.scope if rule.on_edge else None
    conditions = [[_Case(negation(_looking_back(rule.exception)))]] if rule.exception else []
    conditions += (
        _cases(p, on_edge=p is edge) for p in (rule.scope, rule.trigger) if p is not None
    )
    if not conditions:
        return _applied(rule, response)
    cases = _all_of(conditions)
    implied = (Conditional("->", case.formula, delayed(response, case.delay)) for case in cases)
    return conjunction(*(_applied(rule, formula) for formula in implied))


def _applied(rule: Rule, body: Formula) -> Formula:
    if rule.window is not None:
        return _timed(body, rule.window)
    for_ever = isinstance(body, Temporal) and body.op == "G" and body.window == UNBOUNDED
    return body if rule.once or for_ever else Temporal("G", UNBOUNDED, body)


def lower_part(part: Part) -> Formula:
    match part:
        case Fact():
            return part.formula
        case Joined():
            return (conjunction if part.op == "and" else disjunction)(*map(lower_part, part.parts))
        case Wrapped(op="not"):
            return negation(lower_part(part.part))
        case Wrapped():
            inner = lower_part(part.part)
            return rise(inner if part.op == "rise" else negation(inner))
        case Timed():
            return _timed(lower_part(part.part), part.timing)
    held, end = lower_part(part.part), _looking_back(part.end)
    return Until(part.op, part.window, held, conjunction(held, end) if part.inclusive else end)


def rise(formula: Formula) -> Formula:
    if isinstance(formula, Edge):
        return formula
    denied = isinstance(formula, Not) or (isinstance(formula, Compare) and formula.op == "!=")
    return Edge("fall", negation(formula)) if denied else Edge("rise", formula)


def _timed(body: Formula, timing: Timing) -> Formula:
    window = timing.window
    early = Window(ZERO, window.low, high_open=True)
    match timing.kind:
        case "some":
            return Temporal("F", window, body)
        case "each":
            return Temporal("G", window, body)
        case "once":
            return Temporal("O", window, body)
        case "always was":
            return Temporal("H", window, body)
        case "not before":
            return Temporal("G", early, negation(body))
        case "only within":
            return conjunction(Temporal("G", early, negation(body)), Temporal("F", window, body))
        case "ends":
            return Temporal("F", window, negation(body))
    return conjunction(Temporal("G", early, body), Temporal("F", window, negation(body)))


def _looking_back(part: Part) -> Formula:
    """What is needed for a response, excuses it or ends it, must have held for its time by then."""
    if isinstance(part, Timed) and part.waits:
        return Temporal("H", part.timing.window, lower_part(part.part))
    if isinstance(part, Timed) and part.timing.window.low == part.timing.window.high:
        return lower_part(part.part)  # it is judged when its neighbour's time is over, which is now
    if isinstance(part, Joined):
        return (conjunction if part.op == "and" else disjunction)(*map(_looking_back, part.parts))
    return lower_part(part)


def _cases(part: Part, *, on_edge: bool = False) -> list[_Case]:
    if isinstance(part, Timed) and part.waits:
        return [_Case(lower_part(part), part.timing.window.high or ZERO)]
    if isinstance(part, Joined) and any(
        case.delay != ZERO for p in part.parts for case in _cases(p)
    ):
        alternatives = [_cases(inner) for inner in part.parts]
        if part.op == "and":
            return _all_of(alternatives)
        by_delay: dict[Term, list[Formula]] = {}
        for case in (case for cases in alternatives for case in cases):
            by_delay.setdefault(case.delay, []).append(case.formula)
        return [_Case(disjunction(*formulas), delay) for delay, formulas in by_delay.items()]
    formula = lower_part(part)
    return [_Case(rise(formula) if on_edge else formula)]


def _all_of(parts: list[list[_Case]]) -> list[_Case]:
    found = []
    for chosen in product(*parts):
        delay = max((case.delay for case in chosen), key=_length)
        found.append(_Case(conjunction(*(case.formula for case in chosen)), delay))
        if len(found) > _MOST_CASES:
            raise OverflowError("too many alternatives")
    return found


def _length(delay: Term) -> float:
    return float(delay.value) if isinstance(delay, Number) else float("inf")


def _add(first: Term, second: Term) -> Term:
    if isinstance(first, Number) and isinstance(second, Number):
        return Number(first.value + second.value)
    return second if first == ZERO else first if second == ZERO else Arithmetic("+", first, second)


def delayed(formula: Formula, delay: Term) -> Formula:
    """The formula, asked for `delay` later."""
    if delay == ZERO:
        return formula
    if isinstance(formula, Junction):
        return Junction(formula.op, tuple(delayed(part, delay) for part in formula.operands))
    if isinstance(formula, Temporal) and formula.op in "GF":
        window = formula.window
        high = None if window.high is None else _add(delay, window.high)
        moved = Window(_add(delay, window.low), high, window.low_open, window.high_open)
        return Temporal(formula.op, moved, formula.operand)
    return Temporal("F", Window(delay, delay), formula)
