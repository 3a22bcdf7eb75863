"""The states that a rule's response speaks of."""

from __future__ import annotations

from stl_grammar.rules import conjuncts
from stl_grammar.solver.core import is_state
from stl_grammar.tree import Formula, Junction, Temporal, Until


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
