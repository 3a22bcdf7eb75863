"""Formulas that nobody would mean, whatever their sentence. Each gives a doubt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt, Frame
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.grammar.syntax import Group, Tests
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.lower import lower_part
from stl_grammar.tree import (
    ZERO,
    Abs,
    Compare,
    Conditional,
    Edge,
    Formula,
    Junction,
    Name,
    Not,
    Number,
    Temporal,
    walk,
)


def absurdities(frame: Frame, formula: Formula, items: Sequence[Item]) -> Iterator[Doubt]:
    span = Span(items[0].span.start, max(item.span.end for item in items))
    nodes = list(walk(formula))
    # Where each side is spelt out, it is meant, and the solver reports it.
    if any(map(_is_shortened, items)):
        triggers = [node.left for node in nodes if isinstance(node, Conditional)]
        if any(isinstance(t, Junction) and t.op == "&" and _clashes(t.operands) for t in triggers):
            yield Doubt("contradiction", span)  # "is pressed and released" tells of an order
        elif any(isinstance(node, Junction) and _has_odd_pair(node) for node in nodes):
            yield Doubt("odd bounds", span)
    for node in nodes:
        match node:
            case Compare("==" | "!=", Name(), Name(value)) if is_in(value, "no_value"):
                yield Doubt("odd subject", span)
            case Conditional("->", Edge("rise", started), Temporal("H", _, held)) if (
                started == held
            ):
                yield Doubt("circular", span)
    if _leaves_one_unconditional(frame):
        yield Doubt("odd scope", items[-1].span)


def _is_shortened(item: Item) -> bool:
    clause = item.clause
    listed = item.joint.link is not None and item.shape in ("noun", "phrase") and not item.demanded
    return (
        bool(item.leans)
        or listed
        or isinstance(clause.test, Tests)
        or isinstance(clause.topic, Group)
    )


def _clashes(row: Sequence[Formula]) -> bool:
    enums = [part.left for part in row if isinstance(part, Compare) and part.op == "=="]
    return len(set(enums)) < len(enums) or _has_opposites(row)


def _has_opposites(row: Sequence[Formula]) -> bool:
    return any(isinstance(part, Not) and part.operand in row for part in row)


def _has_odd_pair(row: Junction) -> bool:
    """Two tests of one signal, of which one says nothing, or which cannot both hold."""
    if _has_opposites(row.operands):
        return True
    tests = [part for part in row.operands if isinstance(part, Compare)]
    return any(_is_odd(row.op, *pair) for pair in combinations(tests, 2))


def _is_odd(link: str, first: Compare, second: Compare) -> bool:
    one, other = (t.left.operand if isinstance(t.left, Abs) else t.left for t in (first, second))
    ops = {first.op[0], second.op[0]}
    if one != other or "!" in ops or (ops == {"="} and link == "|"):
        return False
    if "=" in ops and link == "&":
        return True
    if not (isinstance(first.right, Number) and isinstance(second.right, Number)):
        return False
    if "=" in ops:  # "at most 500 N, or 700 N": a value of 0 may stand for "off"
        return ZERO not in (first.right, second.right)
    if len(ops) == 1:
        return first.left == second.left
    upper, lower = (
        (first.right, second.right) if first.op[0] == "<" else (second.right, first.right)
    )
    return (upper.value < lower.value) == (link == "&") and upper != lower


def _leaves_one_unconditional(frame: Frame) -> bool:
    """As in "A when C, and B": a bare state is seldom meant to hold for ever."""
    first, *others = frame.rules
    timed = first.trigger is not None or first.once
    return timed and any(
        not (rule.trigger or rule.scope or rule.exception or rule.needed or rule.window)
        and (first.trigger is not None or not rule.once)
        and not any(isinstance(n, Compare | Edge) for n in walk(lower_part(rule.response)))
        for rule in others
    )
