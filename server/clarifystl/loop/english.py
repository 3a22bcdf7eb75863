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
    time_unit = "s"
    if glossary.cycle is None and _MAY_COUNT.search(analysis.text):
        from clarifystl.formulas.quantities import counted_in

        if word := counted_in(formula, analysis.text, glossary):
            time_unit = f"{word.removesuffix('s')}s"
    elif glossary.cycle and _MAY_COUNT.search(analysis.text):
        from clarifystl.formulas.cycles import in_seconds

        formula = in_seconds(formula, analysis.text, glossary.cycle)
    return read_back(formula, units=units, time_unit=time_unit)
