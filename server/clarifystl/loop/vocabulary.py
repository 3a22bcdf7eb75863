"""Checks a person's formula against the glossary, as the reader does a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import UNIT_MISMATCH, UNKNOWN_SIGNAL, Span
from clarifystl_models.glossary import Glossary
from stl_grammar.tree import Compare, Flag, Formula, Name, Window, walk


def faults_in(formula: Formula, text: str, glossary: Glossary) -> Iterator[tuple[str, str, Span]]:
    """Each as its code, its message and its place in `text`, which the formula was parsed from."""

    def place(name: str) -> Span:
        found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        return Span(*found.span()) if found else Span(0, len(text))

    for name in _unknown_names(formula, glossary):
        yield UNKNOWN_SIGNAL, f"The glossary does not declare “{name}”.", place(name)
    for name, message in dict.fromkeys(_mismatches(formula, glossary)):
        yield UNIT_MISMATCH, message, place(name)


def _unknown_names(formula: Formula, glossary: Glossary) -> list[str]:
    if not glossary.signals:
        return []
    known = {constant.name for constant in glossary.constants}
    known.update(name for signal in glossary.signals for name in (signal.name, *signal.values))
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
