"""A reviewed document as a specification file for another tool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from clarifystl.common.errors import UserError
from clarifystl.formulas import cycles, quantities
from clarifystl.insight.machines import Machine, renamed
from clarifystl.loop.modes import modes_of
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.variables import variables_of
from clarifystl_models.glossary import Glossary
from clarifystl_models.units import UnitError
from stl_grammar.export import DIALECTS, Entry, Exported, Omission, Specification, Variable, export
from stl_grammar.solver.signature import names_in
from stl_grammar.tree import (
    Arithmetic,
    Compare,
    Formula,
    Name,
    Node,
    Number,
    Term,
    transform,
    walk,
    with_operands,
)

__all__ = ["DIALECTS", "export_review"]

_MONITORS = ("rtamt", "breach")


def export_review(review: Review, dialect: str) -> Exported:
    """`.text` is the file. `.omitted` has each behavioural requirement that it lacks, and why."""
    if dialect not in DIALECTS:
        raise UserError(f"cannot export to {dialect}; choose from {', '.join(DIALECTS)}")
    shared: dict[str, Variable] = {}
    entries, omitted = [], []
    machines = [m for m in modes_of(review).machines if m.aliases or _is_surely_one(m)]
    clocks = [_clock(dossier, review.glossary) for dossier in review.requirements]
    one_clock = dialect in _MONITORS and "seconds" in clocks
    for dossier, clock in zip(review.requirements, clocks, strict=True):
        if one_clock and clock not in (None, "seconds"):
            reason = f"its windows count {clock}, and the others' are in seconds; set `cycle`"
            omitted.append(Omission(dossier.label, reason))
        elif dossier.formula is not None:
            try:
                entries.append(_entry(dossier, dossier.formula, review.glossary, machines, shared))
            except UnitError as error:
                omitted.append(Omission(dossier.label, str(error)))
        elif dossier.stored or dossier.status != "not-temporal":
            omitted.append(Omission(dossier.label, dossier.why_no_formula))
    title = PurePath(review.path).name
    return export(
        Specification(tuple(entries), tuple(shared.values()), title, tuple(omitted)), dialect
    )


def _is_surely_one(machine: Machine) -> bool:
    """A stored `speed == setpoint` looks like a test of an enum too."""
    return machine.name.endswith(("mode", "state")) and len(machine.states) > 1


def _clock(dossier: Dossier, glossary: Glossary) -> str | None:
    """What its windows count, if it has any."""
    if dossier.formula is None:
        return None
    steps = quantities.counted_in(dossier.formula, dossier.text, glossary)
    return steps or ("seconds" if quantities.window_ends(dossier.formula) else None)


def _entry(
    dossier: Dossier,
    formula: Formula,
    glossary: Glossary,
    machines: Sequence[Machine],
    shared: dict[str, Variable],
) -> Entry:
    """A file has one unit for each signal: the first that the document gives it."""
    own = variables_of(dossier, glossary)
    notes = [dossier.coverage_note] if dossier.coverage_note else []
    for machine in machines:
        if machine.aliases.keys() & set(names_in(formula)):
            notes.append(machine.assumption.removesuffix("."))
        own.setdefault(machine.name, Variable(machine.name, "enum", values=tuple(machine.states)))
    formula = renamed(formula, machines)
    if glossary.cycle:
        formula = cycles.in_seconds(formula, dossier.text, glossary.cycle)
    steps = quantities.counted_in(formula, dossier.text, glossary)
    formula = quantities.with_constants(formula, glossary, {n: v.unit for n, v in own.items()})
    wanted = {name: variable.unit for name, variable in own.items() if variable.unit}
    merged = {name: _merged(shared.get(name, variable), variable) for name, variable in own.items()}
    if steps:
        notes.append(f"its windows count {steps}, not seconds")

    def in_one_unit(atom: Node) -> Node:
        if not isinstance(atom, Compare):
            return atom
        together = quantities.added_together(atom)
        candidates = [wanted.get(n) for n in together] + [
            merged[n].unit for n in together if n in merged
        ]
        common = next(filter(None, candidates), None)
        targets = wanted | dict.fromkeys(together, common)
        if measured := quantities.unit_of_comparison(atom, targets):
            targets |= dict.fromkeys(quantities.beside_a_measure(atom), measured)

        def converted(node: Name) -> Term:
            if node.name not in merged:
                return node
            source = merged[node.name].unit
            target = targets.get(node.name)
            if not source or not target or (term := _converted(node, source, target)) == node:
                return node
            notes.append(f"{node.name} is converted from {source} to {target}")
            return term

        return with_operands(atom, converted)

    formula = transform(formula, in_one_unit)
    used = {getattr(node, "name", None) for node in walk(formula)}
    shared |= {name: variable for name, variable in merged.items() if name in used}
    text = " ".join(filter(None, (dossier.requirement.lead_in, dossier.requirement.text)))
    return Entry(dossier.label, formula, text, tuple(dict.fromkeys(notes)))


def _merged(first: Variable, later: Variable) -> Variable:
    values = tuple(dict.fromkeys(first.values + later.values))
    return replace(first, unit=first.unit or later.unit, values=values)


def _converted(signal: Name, source: str, target: str) -> Term:
    try:
        factor, offset = quantities.scale(source, target)
    except UnitError:
        raise UnitError(f"{signal.name} is in {source} elsewhere, but in {target} here") from None
    term: Term = signal if factor == 1 else Arithmetic("*", signal, Number(factor))
    return Arithmetic("+" if offset > 0 else "-", term, Number(abs(offset))) if offset else term
