"""The terms that measures are made of. Nothing here sees a word."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from stl_grammar.tree import (
    Abs,
    Arithmetic,
    At,
    Compare,
    Formula,
    Junction,
    Moving,
    Name,
    Not,
    Tally,
    Term,
    Window,
)


def changed(formula: Formula, change: Callable[[Term], Term]) -> Formula:
    """A comparison with each signal and each measure in it changed, from left to right."""

    def within(term: Term) -> Term:
        if isinstance(term, Abs):
            return Abs(within(term.operand))
        if isinstance(term, Arithmetic):
            return Arithmetic(term.op, within(term.left), within(term.right))
        return change(term) if isinstance(term, Name | At | Tally) else term

    if isinstance(formula, Not):
        return Not(changed(formula.operand, change))
    if isinstance(formula, Compare):
        return Compare(formula.op, within(formula.left), within(formula.right))
    return formula


def on_left(formula: Formula, measure: Callable[[Term], Term]) -> Formula:
    """The comparison, with the measure in place of its subject."""

    def within(term: Term) -> Term:
        if isinstance(term, Abs):
            return Abs(within(term.operand))
        return (
            replace(term, left=within(term.left)) if isinstance(term, Arithmetic) else measure(term)
        )

    if isinstance(formula, Junction):
        return Junction(formula.op, tuple(on_left(part, measure) for part in formula.operands))
    assert isinstance(formula, Compare)
    return replace(formula, left=within(formula.left))


def swing(x: Term, window: Window) -> Term:
    return Arithmetic("-", Moving("max", x, window), Moving("min", x, window))


def change(x: Term, direction: str, window: Window) -> Term:
    if direction == "above":
        return Arithmetic("-", x, Moving("min", x, window))
    return (
        Arithmetic("-", Moving("max", x, window), x) if direction == "below" else swing(x, window)
    )


def since(x: Term, direction: str, before: Term) -> Term:
    if direction == "below":
        return Arithmetic("-", before, x)
    return Arithmetic("-", x, before) if direction == "above" else Abs(Arithmetic("-", x, before))
