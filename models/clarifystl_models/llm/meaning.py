"""Whether sampled formulas mean the same, though each sample makes up its own names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarifystl_models.engines.words import FILLERS, name_parts, stem
from stl_grammar.tree import Flag, Formula, Name, Node, transform


def distinct_meanings(formulas: Sequence[Formula]) -> list[Formula]:
    """Formulas that the solver cannot prove equivalent stay apart, and so get a question."""
    names: dict[frozenset[str], str] = {}

    def unify(node: Node) -> Node:
        if not isinstance(node, Flag | Name):
            return node
        parts = name_parts(node.name)
        # A lone letter is a label, not an article: `pump_a`.
        telling = frozenset(stem(part) for part in parts if part not in FILLERS or len(part) == 1)
        return replace(node, name=names.setdefault(telling, node.name))

    distinct: list[Formula] = []
    for formula in (transform(formula, unify) for formula in formulas):
        if formula not in distinct and not any(_equivalent(formula, seen) for seen in distinct):
            distinct.append(formula)
    return distinct


def _equivalent(first: Formula, second: Formula) -> bool:
    from stl_grammar.solver import tell_apart

    return tell_apart(first, second).status == "impossible"
