"""The signals of a requirement's formula, each with its kind and its unit."""

from __future__ import annotations

from dataclasses import replace

from clarifystl.formulas.quantities import units_in_words
from clarifystl.loop.review import Dossier
from clarifystl_models.glossary import Glossary, Signal
from stl_grammar.export import Variable


def _declared(signal: Signal) -> Variable:
    codes = tuple((value, code) for value, code in signal.codes if isinstance(code, int))
    return Variable(signal.name, signal.type, signal.unit, signal.values, codes)


def variables_of(dossier: Dossier, glossary: Glossary) -> dict[str, Variable]:
    """Each with the unit of the formula's numbers. The reader converts to the glossary's."""
    found = {signal.name: _declared(signal) for signal in glossary.signals}
    for use in dossier.analysis.signals:
        known = found.get(use.name, Variable(use.name, use.kind))
        values = tuple(dict.fromkeys(known.values + use.values))
        found[use.name] = replace(known, unit=known.unit or use.unit, values=values)
    if dossier.stored and dossier.formula is not None:
        for name, unit in units_in_words(dossier.formula, dossier.text):
            known = found.get(name, Variable(name))
            if known.kind == "number" and known.unit is None:
                found[name] = replace(known, unit=unit)
    return found
