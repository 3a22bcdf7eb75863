"""What is asked of each log: all that judging needs, without the document and its reader."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from clarifystl.formulas import cycles, quantities
from clarifystl.logs.headers import Header
from clarifystl.loop.variables import variables_of
from clarifystl.settings.formulas import derivation, needed_by
from clarifystl.verification import modes
from clarifystl.verification.matching import Names
from clarifystl_models import units
from clarifystl_models.glossary import Glossary
from stl_grammar.export import Variable
from stl_grammar.tree import ZERO, Compare, Flag, Formula, Name, Node, Number, transform, walk

if TYPE_CHECKING:
    from clarifystl.insight.machines import Machine
    from clarifystl.loop.review import Dossier, Review


class Check(NamedTuple):
    label: str
    formula: Formula  # with each derived flag written out
    known: Mapping[str, Variable]
    steps: str | None  # what its windows count, if not seconds
    notes: tuple[str, ...]
    mismatch: str = ""  # why its numbers cannot be trusted on any log
    cycle: Fraction | None = (
        None  # it counts cycles of this many seconds, and is judged on their grid
    )


class Plan(NamedTuple):
    """For one document."""

    checks: tuple[Check | None, ...]  # None for a requirement that has no formula
    glossary: Glossary  # only as much of it as the checks use
    spellings: Mapping[str, tuple[str, ...]]  # of each name that may be a signal
    units: Mapping[str, str]  # of a signal's channel, where the log gives none


def formula_to_judge(dossier: Dossier) -> Formula | None:
    """A proposal is judged too, so that doubt about a reading cannot hide a failure."""
    return dossier.formula or dossier.proposal


def plan_for(review: Review) -> Plan:
    glossary = review.glossary
    definitions = {signal.name: signal.define for signal in glossary.signals if signal.define}
    formulas = [formula_to_judge(dossier) for dossier in review.requirements]
    names = {name for formula in formulas if formula for name in _names(formula, definitions)}
    names = names.union(*(modes.flag_names(formula) for formula in formulas if formula))
    limits = [
        c for n in sorted(names & set(definitions)) for c in derivation(n, definitions[n]).constants
    ]
    used = replace(
        glossary,
        signals=tuple(signal for signal in glossary.signals if signal.name in names),
        constants=(*glossary.constants, *limits),
        terms=(),
    )
    checks = tuple(
        _check(dossier, formula, used, definitions) if formula else None
        for dossier, formula in zip(review.requirements, formulas, strict=True)
    )
    picked, aliases = dict(review.settings.logs.channels), {s.name: s.aliases for s in used.signals}
    spellings = {n: (*picked.get(n, ()), n, *aliases.get(n, ())) for n in sorted(names)}
    # Sentences may call one thing `mode` and `state`, but a log has one channel for it.
    for machine in (machine for machine in _machines(review) if machine.aliases):
        family = machine.name, *machine.aliases
        shared = [spelling for name in family for spelling in spellings[name]]
        spellings |= {name: tuple(dict.fromkeys((*spellings[name], *shared))) for name in family}
        note = f"{machine.assumption.rstrip('.')}, unless the log has both"
        checks = tuple(
            c._replace(notes=(*c.notes, note)) if c and _names(c.formula, {}) & set(family) else c
            for c in checks
        )
    return Plan(checks, used, spellings, dict(review.settings.logs.units))


def _machines(review: Review) -> list[Machine]:
    from clarifystl.loop.modes import modes_of  # a worker that only judges needs no reader

    return modes_of(review).machines if review.has_context else []


def wanted(plans: Sequence[Plan], headers: Sequence[Header]) -> Collection[int]:
    found: set[int] = set()
    for plan in plans:
        names = Names(headers, plan.spellings)
        matches = (names.candidates(name) for name in plan.spellings)
        found.update(only[0] for only in matches if len(only) == 1)
    return found


def _names(formula: Formula, definitions: Mapping[str, str]) -> set[str]:
    own = {node.name for node in walk(formula) if isinstance(node, Name | Flag)}
    return own.union(*(needed_by(name, definitions) for name in own))


def _check(
    dossier: Dossier, formula: Formula, glossary: Glossary, definitions: Mapping[str, str]
) -> Check:
    names = _names(formula, definitions)
    known = {n: v for n, v in variables_of(dossier, glossary).items() if n in names}
    notes = [f"{name} is {definitions[name]}" for name in sorted(names & set(definitions))]
    for name in sorted(names & set(definitions)):
        # A quantity in a definition gives a unit to a signal that has none.
        derived = derivation(name, definitions[name])
        unit_of = {constant.name: constant.unit for constant in derived.constants}
        for atom in _comparisons(derived.condition):
            together = quantities.added_together(atom)
            unit = next(filter(None, map(unit_of.get, together)), None)
            for other in (n for n in together if unit and n not in unit_of):
                if not (variable := known.get(other, Variable(other))).unit:
                    known[other] = replace(variable, unit=unit)
    if "time unit" in dossier.text:
        notes.append("a time unit is taken to be one second")
    steps = quantities.counted_in(formula, dossier.text, glossary)
    mismatch = _offset_in_a_difference(formula, dossier.text, glossary)
    cycle = None
    if glossary.cycle:
        formula = cycles.in_seconds(formula, dossier.text, glossary.cycle)
        cycle = glossary.cycle if cycles.counts_cycles(formula, dossier.text, glossary) else None
    written_out = _written_out(formula, definitions)
    return Check(dossier.label, written_out, known, steps, tuple(notes), mismatch, cycle)


def _comparisons(formula: Formula | None) -> Iterable[Compare]:
    return (node for node in walk(formula) if isinstance(node, Compare)) if formula else ()


def _written_out(formula: Formula, definitions: Mapping[str, str]) -> Formula:
    def change(node: Node) -> Node:
        if not (isinstance(node, Flag) and node.name in definitions):
            return node
        condition, term, _ = derivation(node.name, definitions[node.name])
        if condition is None and not isinstance(term, Name):
            return Compare("!=", Name(node.name), ZERO)
        return _written_out(condition or Flag(term.name), definitions)  # type: ignore[union-attr]

    return transform(formula, change) if definitions else formula


def _offset_in_a_difference(formula: Formula, text: str, glossary: Glossary) -> str:
    """An error of at most 2 °C, of a signal that is declared in K, is not one of 275.15 K."""
    for signal in glossary.signals:
        if not signal.unit or units.kind_of(signal.unit) != "temperature":
            continue
        if not quantities.is_difference(signal.name, glossary):
            continue
        atoms = (atom for atom in _comparisons(formula) if Name(signal.name) in walk(atom))
        limits = {abs(n.value) for atom in atoms for n in walk(atom) if isinstance(n, Number)}
        for value, unit in quantities.written_in(text):
            if units.kind_of(unit) == "temperature" and quantities.scale(unit, signal.unit)[1]:
                levels = {abs(units.convert(v, unit, signal.unit)) for v in (value, -value)}
                if (
                    levels & limits
                    and units.convert(value, unit, signal.unit, difference=True) not in limits
                ):
                    return (
                        f"{signal.name} is a difference, but {float(value):g} {unit} was converted "
                        f"to {signal.unit} as a temperature; write it in {signal.unit}"
                    )
    return ""
