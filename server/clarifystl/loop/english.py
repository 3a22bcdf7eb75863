"""A formula in plain English, in the units of its sentence."""

from __future__ import annotations

import re

from clarifystl_models.analysis import Analysis
from clarifystl_models.glossary import Glossary
from stl_grammar.readback import read_back
from stl_grammar.tree import Formula

# Spares most sentences the look-up of their words as units.
_MAY_COUNT = re.compile(r"\b(?:cycle|step|tick|sample|frame|iteration|scan|clock)s?\b", re.I)


def in_english(formula: Formula, analysis: Analysis, glossary: Glossary) -> str:
    units = {use.name: use.unit for use in reversed(analysis.signals) if use.unit}
    units |= {signal.name: signal.unit for signal in glossary.signals if signal.unit}
    if glossary.cycle and _MAY_COUNT.search(analysis.text):
        from clarifystl.formulas.cycles import in_seconds

        formula = in_seconds(formula, analysis.text, glossary.cycle)
    return read_back(formula, units=units, time_unit=time_unit(formula, analysis, glossary))


def time_unit(formula: Formula, analysis: Analysis, glossary: Glossary) -> str:
    """Seconds, or what the sentence counts if the settings give that no length: "cycles"."""
    if glossary.cycle or not _MAY_COUNT.search(analysis.text):
        return "s"
    from clarifystl.formulas.quantities import counted_in

    word = counted_in(formula, analysis.text, glossary)
    return f"{word.removesuffix('s')}s" if word else "s"


def retimed(text: str, unit: str) -> str:
    """What the solver says of a formula whose windows are in `unit`. It knows only seconds."""
    if unit == "s":
        return text
    one = unit.removesuffix("s")
    text = re.sub(r"\b(From|At) ([\d./]+) s,", rf"\1 {one} \2,", text)
    return re.sub(r"([\d./]+) s\b(?!/)", lambda n: f"{n[1]} {one if n[1] == '1' else unit}", text)
