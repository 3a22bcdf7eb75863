"""Checks a person's formula against the glossary, as the reader does a sentence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import UNIT_MISMATCH, UNKNOWN_SIGNAL, Analysis, Finding, Span
from clarifystl_models.glossary import Glossary
from stl_grammar.tree import Compare, Flag, Formula, Name, Window, walk


def has_channel(finding: Finding, analysis: Analysis, bound: Collection[str]) -> bool:
    """Whether it calls a signal unknown that the settings have bound to a channel of the logs."""
    start, end = finding.span
    there = (use for use in analysis.signals if use.span.start < end and start < use.span.end)
    return finding.code == UNKNOWN_SIGNAL and any(use.name in bound for use in there)


def faults_in(
    formula: Formula, text: str, glossary: Glossary, bound: Collection[str]
) -> Iterator[tuple[str, str, Span]]:
    """Each as its code, its message and its place in `text`, which the formula was parsed from."""

    def place(name: str) -> Span:
        found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        return Span(*found.span()) if found else Span(0, len(text))

    for name in _unknown_names(formula, glossary, bound):
        yield UNKNOWN_SIGNAL, f"The glossary does not declare “{name}”.", place(name)
    for name, message in dict.fromkeys(_mismatches(formula, glossary)):
        yield UNIT_MISMATCH, message, place(name)


def _unknown_names(formula: Formula, glossary: Glossary, bound: Collection[str]) -> list[str]:
    if not glossary.signals:
        return []
    known = {constant.name for constant in glossary.constants}
    known.update(name for signal in glossary.signals for name in (signal.name, *signal.values))
    undeclared = set(bound) - known
    known.update(bound)
    # Nothing lists the values of a signal that only has a channel.
    for test in (n for n in walk(formula) if isinstance(n, Compare) and n.op in ("==", "!=")):
        sides = {side.name for side in (test.left, test.right) if isinstance(side, Name)}
        known.update(sides if sides & undeclared else ())
    # A name in a window is a parameter, which may get its value later.
    windows = (node for node in walk(formula) if isinstance(node, Window))
    known.update(node.name for window in windows for node in walk(window) if isinstance(node, Name))
    names = (node.name for node in walk(formula) if isinstance(node, Flag | Name))
    return [name for name in dict.fromkeys(names) if name not in known]


def _mismatches(formula: Formula, glossary: Glossary) -> Iterator[tuple[str, str]]:
    unit_of = {
        entry.name: entry.unit for entry in glossary.signals + glossary.constants if entry.unit
    }
    if not unit_of:
        return
    from clarifystl.formulas.quantities import added_together

    for node in walk(formula):
        if isinstance(node, Window):
            for name in (end.name for end in walk(node) if isinstance(end, Name)):
                unit = unit_of.get(name)
                if unit and not units.seconds_per(unit) and units.kind_of(unit) != "steps":
                    yield name, f"{name} is in {unit}, which is no time."
        elif isinstance(node, Compare):
            measured = [name for name in added_together(node) if name in unit_of]
            for name in measured[1:]:
                first = measured[0]
                if not _converts(unit_of[name], unit_of[first]):
                    yield name, f"{name} is in {unit_of[name]}, but {first} is in {unit_of[first]}."


def _converts(source: str, target: str) -> bool:
    try:
        return source == target or units.convert(Fraction(1), source, target) is not None
    except units.UnitError:
        return False
