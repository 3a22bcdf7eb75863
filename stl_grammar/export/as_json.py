"""The formulas as JSON trees, for a tool that should not need a parser."""

from __future__ import annotations

import json
from typing import Any

from stl_grammar.export.model import (
    Exported,
    Specification,
    Variable,
    enum_test,
    variables_of,
)
from stl_grammar.printer import number_text, to_text
from stl_grammar.tree import (
    Abs,
    At,
    Compare,
    Constant,
    Flag,
    Moving,
    Name,
    Node,
    Not,
    Number,
    Rate,
    Tally,
    Temporal,
    Until,
    Window,
    children,
    length_of,
)


def write(specification: Specification) -> Exported:
    variables = variables_of(specification.entries, specification.variables)
    document = {
        "version": 1,
        "title": specification.title,
        "time_unit": "s",
        "signals": [
            {"name": v.name, "type": v.kind, "unit": v.unit, "values": v.values}
            for v in variables.values()
        ],
        "requirements": [
            {
                "id": entry.label,
                "text": entry.text,
                "stl": to_text(entry.formula),
                "notes": entry.notes,
                "tree": _tree(entry.formula, variables),
            }
            for entry in specification.entries
        ],
        "not_exported": [{"id": label, "reason": why} for label, why in specification.omitted],
    }
    labels = tuple(entry.label for entry in specification.entries)
    return Exported(json.dumps(document, indent=2) + "\n", labels, specification.omitted)


def _tree(node: Node, variables: dict[str, Variable]) -> dict[str, Any]:
    match node:
        case Number(value):
            return {"number": number_text(value)}  # text, since a float would round it
        case Name(name):
            return {"name": name}
        case Flag(name):
            return {"flag": name}
        case Constant(truth):
            return {"constant": truth}
        case Window(low, high, low_open, high_open):
            return {
                "low": _tree(low, variables),
                "high": high and _tree(high, variables),
                "low_open": low_open,
                "high_open": high_open,
            }
        case Compare(relation) if test := enum_test(node, variables):
            return {"op": relation, "args": [{"name": test[0]}, {"value": test[1]}]}
        case Tally() | Moving():
            operands = node.operand, length_of(node)
            return {"op": node.op, "args": [_tree(part, variables) for part in operands]}
        case Rate() | At():
            name = "rate" if isinstance(node, Rate) else "at"
            return {"op": name, "args": [_tree(part, variables) for part in children(node)]}
    op = "abs" if isinstance(node, Abs) else "!" if isinstance(node, Not) else node.op
    window = {"window": _tree(node.window, variables)} if isinstance(node, Temporal | Until) else {}
    parts = (part for part in children(node) if not isinstance(part, Window))
    return {"op": op, **window, "args": [_tree(part, variables) for part in parts]}
