"""A formula as rules: "in this window, whenever the trigger holds, the response must"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from stl_grammar.solver.core import is_state
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Conditional,
    Formula,
    Junction,
    Temporal,
    Until,
    Window,
    conjunction,
    negation,
)

AT_THE_START = Window(ZERO, ZERO)


@dataclass(frozen=True, slots=True)
class Rule:
    window: Window
    trigger: Formula  # `true` where there is none
    response: Formula

    @property
    def body(self) -> Formula:
        if self.trigger == TRUE:
            return self.response
        return Conditional("->", self.trigger, self.response)

    @property
    def formula(self) -> Formula:
        return Temporal("G", self.window, self.body)

    def triggered(self, *also: Formula) -> Formula:
        """The trigger holds at some time, together with `also`."""
        condition = conjunction(self.trigger, *also)
        return TRUE if condition == TRUE else Temporal("F", self.window, condition)


def eventually(formula: Formula) -> Formula:
    return Temporal("F", UNBOUNDED, formula)


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, Junction) and formula.op == "&":
        return [part for operand in formula.operands for part in conjuncts(operand)]
    return [formula]


def rules_of(formula: Formula) -> list[Rule]:
    """Rules that together mean what the formula does."""
    rules: list[Rule] = []
    for part in conjuncts(formula):
        if isinstance(part, Temporal) and part.op == "G":
            rules += _split(part.window, TRUE, part.operand)
        else:
            rules += _split(AT_THE_START, TRUE, part)
    return rules


def _split(window: Window, trigger: Formula, body: Formula) -> Iterator[Rule]:
    plain = []
    for part in conjuncts(body):
        if isinstance(part, Conditional):
            yield from _split(window, conjunction(trigger, part.left), part.right)
            if part.op == "<->":
                otherwise = conjunction(trigger, negation(part.left))
                yield Rule(window, otherwise, negation(part.right))
        else:
            plain.append(part)
    if plain:
        yield Rule(window, trigger, conjunction(*plain))


def awaited(response: Formula) -> list[Formula]:
    """The states that the response allows to come later."""
    found = []
    for part in conjuncts(response):
        if isinstance(part, Until) and part.op != "S":
            found.append(part.right)
        elif isinstance(part, Temporal) and part.op == "F":
            found += demanded(part.operand)
    return [state for state in found if is_state(state)]


def demanded(response: Formula) -> list[Formula]:
    """The states that the response asks for, whenever that may be."""
    if is_state(response):
        return [response]
    match response:
        case Temporal(_, _, inner) | Until(_, _, inner, _):
            return demanded(inner)
        case Junction("&", operands):
            return [state for operand in operands for state in demanded(operand)]
    return []
