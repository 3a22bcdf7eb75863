"""Pairs the signals of a stored formula with those that the reader would give it today."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from clarifystl_models.analysis import Analysis, SignalUse
from stl_grammar.tree import (
    Compare,
    Conditional,
    Flag,
    Formula,
    Measure,
    Name,
    Node,
    Number,
    Rate,
    Temporal,
    Until,
    transform,
    walk,
)

_TIMES = frozenset(("time", "latency", "delay", "interval"))


def _signals(formula: Formula) -> set[str]:
    """`mode == service` counts as one, as `service_mode` does."""
    found, values = set(), set()
    for node in walk(formula):
        if isinstance(node, Compare) and node.op in ("==", "!="):
            if isinstance(node.left, Name) and isinstance(node.right, Name):
                found.add(f"{node.left.name} {node.right.name}")
                values |= {id(node.left), id(node.right)}
        elif isinstance(node, Flag | Name) and id(node) not in values:
            found.add(node.name)
    return found


def _numbers(formula: Formula) -> set[Number]:
    return {node for node in walk(formula) if isinstance(node, Number) and node.value}


def same_numbers(stored: Formula, fresh: Formula) -> bool:
    return _numbers(stored) == _numbers(fresh)


def predates_measures(stored: Formula, fresh: Formula) -> bool:
    """Release 0.1.0 had a signal, such as `torque_rate` or `latency`, for what is now derived."""
    old, new = (any(isinstance(node, Measure) for node in walk(f)) for f in (stored, fresh))
    names = (node.name.split("_") for node in walk(stored) if isinstance(node, Name))
    was_a_time = any(_TIMES.intersection(name) for name in names) and not _operators(stored)
    return (new and not old) or (was_a_time and "F" in _operators(fresh))


def same_substance(stored: Formula, fresh: Formula) -> bool:
    """Whether they differ in no more than names, the order of parts, or how those are joined."""

    def relations(formula: Formula) -> Counter[bool]:
        comparisons = {node for node in walk(formula) if isinstance(node, Compare)}
        return Counter(node.op in ("==", "!=") for node in comparisons if _numbers(node))

    fresh = _with_numbered_flags(fresh, stored)
    as_many = len(_signals(stored)) == len(_signals(fresh))
    alike = relations(stored) == relations(fresh) and _operators(stored) == _operators(fresh)
    return as_many and alike and same_numbers(stored, fresh)


def _with_numbered_flags(fresh: Formula, stored: Formula) -> Formula:
    """`gear == 1` counts as `gear_1`."""
    flags = {node for node in walk(stored) if isinstance(node, Flag)}

    def as_flag(node: Node) -> Node:
        match node:
            case Compare("==", Name(name), Number(value)) if Flag(f"{name}_{value}") in flags:
                return Flag(f"{name}_{value}")
        return node

    return transform(fresh, as_flag)


def _operators(formula: Formula) -> set[str]:
    """The temporal ones but "always", which may be written once or for each part."""
    nodes = (node for node in walk(formula) if isinstance(node, Temporal | Until))
    return {node.op for node in nodes} - {"G"} | {
        "inner G"
        for node in walk(formula)
        if isinstance(node, Conditional)
        and isinstance(node.right, Temporal)
        and node.right.op == "G"
    }


def in_stored_names(analysis: Analysis, stored: Formula) -> Analysis:
    """The analysis with its signals called as in the stored formula, so that units still apply."""
    theirs = {node.name for node in walk(stored) if isinstance(node, Flag | Name)}
    ours = {use.name for use in analysis.signals if use.kind != "enum"}
    pairs = [(old, new) for old in sorted(theirs - ours) for new in sorted(ours - theirs)]
    flags = {node.name for node in walk(stored) if isinstance(node, Flag)}
    booleans = {use.name for use in analysis.signals if use.kind == "boolean"}
    names: dict[str, str] = {}
    for old, new in sorted(pairs, key=lambda pair: -SequenceMatcher(None, *pair).ratio()):
        if new not in names and old not in names.values() and (old in flags) == (new in booleans):
            names[new] = old
    fresh = analysis.formula
    measured = walk(fresh) if fresh and predates_measures(stored, fresh) else ()
    rated = {node.operand for node in measured if isinstance(node, Rate)}

    def renamed(use: SignalUse) -> SignalUse:
        unit = use.unit
        if unit and Name(use.name) in rated:  # the stored signal is the rate, as it was written
            written = re.search(rf"{re.escape(unit)}(?:(?:/| per )\w+|²|\^?2)", analysis.text)
            unit = written and written[0]
        return replace(use, name=names.get(use.name, use.name), unit=unit)

    sentences = (replace(s, signals=tuple(map(renamed, s.signals))) for s in analysis.sentences)
    return replace(analysis, sentences=tuple(sentences)) if names else analysis
