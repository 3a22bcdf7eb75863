"""Pairs the signals of two formulas, since `valve_open` and `open_valve` are one signal."""

from __future__ import annotations

from difflib import SequenceMatcher

from stl_grammar.tree import Flag, Formula, Name, Node, transform, walk

_LEAST_LIKENESS = 0.5


def _signals(formula: Formula) -> list[Flag | Name]:
    return list(dict.fromkeys(node for node in walk(formula) if isinstance(node, Flag | Name)))


def _likeness(first: str, second: str) -> float:
    a, b = (sorted(name.lower().split("_")) for name in (first, second))
    stems = [{word[:4] for word in words} for words in (a, b)]
    shared = 2 * len(stems[0] & stems[1]) / (len(stems[0]) + len(stems[1]))
    return (first == second) + shared + SequenceMatcher(None, a, b).ratio() / 100


def with_names_of(reference: Formula, found: Formula) -> Formula:
    """`found`, with each signal renamed to the likest one of the reference, one to one."""
    pairs = [
        (_likeness(ours.name, theirs.name), ours, theirs)
        for ours in _signals(found)
        for theirs in _signals(reference)
        if type(ours) is type(theirs)
    ]
    names: dict[Node, Node] = {}
    for likeness, ours, theirs in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_LIKENESS and ours not in names and theirs not in names.values():
            names[ours] = theirs
    return transform(found, lambda node: names.get(node, node))
