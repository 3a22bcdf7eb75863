"""A formula as rules: "in this window, whenever the trigger holds, the response must"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Conditional,
    Formula,
    Junction,
    Not,
    Temporal,
    Window,
    conjunction,
    negation,
)

AT_THE_START = Window(ZERO, ZERO)


@dataclass(frozen=True, slots=True)
class Rule:
    """At each instant of `scope` at which `trigger` holds, `response` is owed."""

    scope: Window
    trigger: Formula  # `true` where there is none
    response: Formula

    @property
    def body(self) -> Formula:
        if self.trigger == TRUE:
            return self.response
        return Conditional("->", self.trigger, self.response)

    @property
    def formula(self) -> Formula:
        return Temporal("G", self.scope, self.body)

    def triggered(self, *also: Formula) -> Formula:
        """The trigger holds at some time, together with `also`."""
        condition = conjunction(self.trigger, *also)
        return TRUE if condition == TRUE else Temporal("F", self.scope, condition)


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, Junction) and formula.op == "&":
        return [part for operand in formula.operands for part in conjuncts(operand)]
    return [formula]


def rules_of(formula: Formula) -> list[Rule]:
    """Rules that together mean what the formula does, so that each trigger is seen on its own."""
    return [rule for part in conjuncts(formula) for rule in _split(AT_THE_START, TRUE, part)]


def _split(scope: Window, trigger: Formula, body: Formula) -> Iterator[Rule]:
    outermost = trigger == TRUE and scope == AT_THE_START
    plain = []
    for part in conjuncts(body):
        match part:
            case Not(Temporal("F", window, operand)) if outermost:
                yield from _split(window, TRUE, negation(operand))
            case Temporal("G", window, operand) if outermost or (
                trigger == TRUE and scope == UNBOUNDED == window
            ):
                yield from _split(window, TRUE, operand)
            case Conditional(op, condition, response):
                yield from _split(scope, conjunction(trigger, condition), response)
                if op == "<->":
                    otherwise = conjunction(trigger, negation(condition))
                    yield Rule(scope, otherwise, negation(response))
            case _:
                plain.append(part)
    if plain:
        yield Rule(scope, trigger, conjunction(*plain))
