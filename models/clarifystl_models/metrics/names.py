"""Pairs the signals of two formulas, since `valve_open` and `open_valve` are one signal."""

from __future__ import annotations

import re

from stl_grammar.tree import Flag, Formula, Name, Node, Not, transform, walk

_LEAST_LIKENESS = 0.5
# Opposite states are one signal, negated: `valve_closed` is `!valve_open`.
_OPPOSITES = {
    "off": "on",
    "clos(?:e|es|ed)": "open",
    "disable[sd]?": "enabled",
    r"(?:un|dis|de|in)((?:lock|latch|engag|arm|connect|activ|energi|valid|availab)\w*)": r"\1",
}


def _signals(formula: Formula) -> list[Flag | Name]:
    return list(dict.fromkeys(node for node in walk(formula) if isinstance(node, Flag | Name)))


def _stems(name: str) -> tuple[set[str], bool]:
    """The name's words in their positive form, and whether it stands for their opposite."""
    stems, negated = set(), False
    for word in name.lower().split("_"):
        for opposite, positive in _OPPOSITES.items():
            if found := re.fullmatch(opposite, word):
                word, negated = found.expand(positive), not negated
        stems.add(word[:4])
    return stems, negated


def _likeness(first: str, second: str) -> float:
    a, b = _stems(first)[0], _stems(second)[0]
    return (first == second) + 2 * len(a & b) / (len(a) + len(b))


def with_names_of(reference: Formula, found: Formula) -> Formula:
    """`found`, with each signal renamed to the likest one of the reference, one to one."""
    pairs = [
        (_likeness(ours.name, theirs.name), ours, theirs)
        for ours in _signals(found)
        for theirs in _signals(reference)
        if type(ours) is type(theirs)
    ]
    names: dict[Node, Node] = {}
    taken = set()
    for likeness, ours, theirs in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_LIKENESS and ours not in names and theirs not in taken:
            opposite = _stems(ours.name)[1] != _stems(theirs.name)[1]
            names[ours] = Not(theirs) if opposite and isinstance(theirs, Flag) else theirs
            taken.add(theirs)

    def rename(node: Node) -> Node:
        if isinstance(node, Not) and isinstance(node.operand, Not):
            return node.operand.operand
        return names.get(node, node)

    return transform(found, rename)
