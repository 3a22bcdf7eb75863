"""Finds the column for each signal of a formula, and puts it in the formula's units and words."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from clarifystl import quantities
from clarifystl.logs import Column, ColumnError, Log
from clarifystl.logs.headers import key
from clarifystl.logs.model import TRUTH_WORDS
from clarifystl_models import units
from clarifystl_models.glossary import Glossary
from stl_grammar.export import Variable
from stl_grammar.trace import Array, Trace
from stl_grammar.tree import Compare, Flag, Formula, Name, Node, Number, Window, children, walk


class UnboundError(ValueError):
    """The log does not have what the formula needs."""


@dataclass
class Binding:
    formula: Formula
    trace: Trace
    units: dict[str, str | None]
    flags: set[str]
    notes: list[str] = field(default_factory=list)


class Columns:
    """Matches by name or alias, whatever the case and punctuation. It never guesses."""

    def __init__(self, log: Log, glossary: Glossary) -> None:
        self.log = log
        self._aliases = {signal.name: signal.aliases for signal in glossary.signals}
        self._exact: dict[str, list[Column]] = {}
        self._alike: dict[str, list[Column]] = {}
        self._stems: dict[str, list[Column]] = {}
        for column in log.columns:
            header = column.header
            self._exact.setdefault(header.text, []).append(column)
            self._alike.setdefault(key(header.text), []).append(column)
            self._stems.setdefault(key(header.stem), []).append(column)

    def find(self, name: str) -> Column | None:
        for spelling in (name, *self._aliases.get(name, ())):
            short = key(spelling)
            found = self._exact.get(spelling) or self._alike.get(short) or self._stems.get(short)
            if found and len(found) > 1:
                listed = " and ".join(f"“{column.header.text}”" for column in found)
                raise UnboundError(f"{name} matches the columns {listed}")
            if found:
                return found[0]
        return None

    def unit(self, name: str, column: Column, stated: str | None) -> str | None:
        """What looks like a unit may be part of a name: `valve (left)`, `sensor_F`, `sum_m`."""
        header = column.header
        if column.content.unit or not header.unit:
            return column.content.unit
        if key(header.text) not in map(key, (name, *self._aliases.get(name, ()))):
            return header.unit
        if not header.guessed:
            return header.unit if units.is_unit(header.unit) else None
        fits = stated is not None and units.kind_of(stated) == units.kind_of(header.unit)
        return header.unit if fits and not header.unit.isupper() else None

    def missing(self, names: list[str]) -> UnboundError:
        def described(name: str) -> str:
            near = difflib.get_close_matches(key(name), self._stems, 1, 0.7)
            return f"{name} (nearest: “{self._stems[near[0]][0].header.text}”)" if near else name

        return UnboundError(f"the log has no column for {', '.join(map(described, names))}")


def bind(
    formula: Formula, known: Mapping[str, Variable], glossary: Glossary, columns: Columns
) -> Binding:
    """Raises UnboundError, ColumnError or UnitError."""
    constants = {constant.name for constant in glossary.constants}
    nodes = _outside_windows(formula)
    atoms = [node for node in nodes if isinstance(node, Compare)]
    names = dict.fromkeys(n.name for n in nodes if isinstance(n, Name | Flag))
    found = {name: columns.find(name) for name in names if name not in constants}
    matched = {name: column for name, column in found.items() if column is not None}

    enums: dict[str, list[str]] = {}
    not_signals: set[int] = set()
    for atom in atoms:
        if any(isinstance(s, Name) and s.name in constants for s in (atom.left, atom.right)):
            continue  # the glossary gives this value the number by which it is logged
        for signal, other in ((atom.left, atom.right), (atom.right, atom.left)):
            if isinstance(signal, Name) and _tests_enum(atom, signal, other, known, matched):
                values = enums.setdefault(signal.name, [])
                if isinstance(other, Name) and _is_value(other.name, signal.name, known, matched):
                    values.append(other.name)
                    not_signals.add(id(other))
    uses = [n for n in nodes if isinstance(n, Name | Flag) and id(n) not in not_signals]
    signals = dict.fromkeys(use.name for use in uses if use.name not in constants)
    if missing := [name for name in signals if name not in matched]:
        # Without the column `mode`, there is no telling whether `cruise` is a signal too.
        absent = {Name(name) for name in missing}
        doubtful = {a.right for a in atoms if a.op in ("==", "!=") and a.left in absent}
        raise columns.missing([name for name in missing if Name(name) not in doubtful] or missing)

    notes: list[str] = []
    flags = {use.name for use in uses if isinstance(use, Flag)} & set(signals)
    numeric = {n: matched[n] for n in signals if n not in enums and n not in flags}
    stated = {name: known[name].unit if name in known else None for name in numeric}
    logged = {name: columns.unit(name, numeric[name], stated[name]) for name in numeric}
    unit_of = _working_units(atoms, stated, logged)
    spelling = {key(value): value for values in enums.values() for value in values}
    rows = {}
    for name in signals:
        column = matched[name]
        if name in enums:
            rows[name] = _labels(name, column, enums[name], spelling, notes)
        elif name in flags:
            rows[name] = _flags(column, notes)
        else:
            unit = unit_of[name]
            rows[name] = _numbers(column, logged[name] or stated[name], unit, notes)
            if unit and not logged[name]:
                notes.append(f"“{column.header.text}” has no unit; taken as {stated[name] or unit}")
            if unit and not stated[name] and _meets_a_number(name, atoms):
                notes.append(f"the formula gives {name} no unit, so its numbers are in {unit}")
        if count := column.content.marked_missing:
            notes.append(f"“{column.header.text}” has {count} NaN cells, which hold the last value")
    log = columns.log
    trace = Trace.from_ticks(log.ticks, log.tick, log.start, rows)
    filled = quantities.with_constants(formula, glossary, unit_of)
    return Binding(filled, trace, unit_of, flags, notes)


def _outside_windows(node: Node) -> list[Node]:
    if isinstance(node, Window):
        return []
    return [node, *(inner for child in children(node) for inner in _outside_windows(child))]


def _tests_enum(
    atom: Compare,
    signal: Name,
    other: Node,
    known: Mapping[str, Variable],
    matched: Mapping[str, Column],
) -> bool:
    if atom.op not in ("==", "!=") or not isinstance(other, Name | Number):
        return False
    declared = known.get(signal.name)
    column = matched.get(signal.name)
    if declared and declared.kind == "enum" and isinstance(other, Name):
        return True
    if column is None or (declared and declared.unit and isinstance(other, Number)):
        return False
    labels = column.content.labels
    if isinstance(other, Number):  # gear 3 among P, R and N, but not `flag == 1`
        return labels is not None and not all(x.casefold() in TRUTH_WORDS for x in labels)
    return labels is not None or (
        other.name.casefold() in TRUTH_WORDS and other.name not in matched
    )


def _is_value(
    name: str, signal: str, known: Mapping[str, Variable], matched: Mapping[str, Column]
) -> bool:
    if signal in known and name in known[signal].values:
        return True
    return name not in known and not (name in matched and matched[name].is_text)


def _meets_a_number(name: str, atoms: list[Compare]) -> bool:
    sides = (s for atom in atoms if Name(name) in walk(atom) for s in (atom.left, atom.right))
    return any(isinstance(side, Number) and side.value for side in sides)


def _working_units(
    atoms: list[Compare], stated: Mapping[str, str | None], logged: Mapping[str, str | None]
) -> dict[str, str | None]:
    """The unit in which each signal enters the formula. Signals that meet must share one."""
    groups = [{name} for name in stated]
    for atom in atoms:
        together = set(quantities.added_together(atom))
        touched = [group for group in groups if group & together]
        groups = [group for group in groups if group not in touched] + [set().union(*touched)]
    working: dict[str, str | None] = {}
    for group in groups:
        members = [name for name in stated if name in group]
        # The formula's numbers are in the unit of the signal that they are compared with.
        anchors = [name for name in members if stated[name] and _meets_a_number(name, atoms)]
        candidates = [stated[name] for name in anchors + members]
        candidates += [logged[name] for name in members]
        common = next(filter(None, candidates), None)
        for name in anchors:
            if quantities.scale(stated[name] or "", common or "") != quantities.SAME_UNIT:
                raise units.UnitError(f"{name} is in {stated[name]}, but {anchors[0]} in {common}")
        working |= dict.fromkeys(members, common)
    return working


def _numbers(column: Column, source: str | None, unit: str | None, notes: list[str]) -> Array:
    values, title = column.numbers(), f"“{column.header.text}”"
    if source is None or unit is None:
        return values
    try:
        factor, offset = quantities.scale(source, unit)
    except units.UnitError:
        raise units.UnitError(
            f"column {title} is in {source}, which cannot be converted to {unit}"
        ) from None
    if (factor, offset) == quantities.SAME_UNIT:
        return values
    notes.append(f"{title} is converted from {source} to {unit}")
    scaled = values * float(factor)
    # To 12 digits, so that 0.07 s is exactly 70 ms and does not break a limit of 70.
    with np.errstate(all="ignore"):
        size = np.nan_to_num(np.abs(scaled) + abs(float(offset)), nan=1, posinf=1)
        digits = (11 - np.floor(np.log10(size))).clip(0, 22)
    return np.asarray(np.rint((scaled + float(offset)) * 10**digits) / 10**digits)


def _flags(column: Column, notes: list[str]) -> Array:
    values = column.flags()
    if ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        notes.append(f"“{column.header.text}” is not only 0 and 1; all but 0 counts as true")
    return values


def _labels(
    name: str, column: Column, values: list[str], spelling: dict[str, str], notes: list[str]
) -> Array:
    """The column's text, spelt as the formula, or else an earlier column, spells it."""
    title = f"“{column.header.text}”"
    labels = column.content.labels
    switches = {TRUTH_WORDS.get(value.casefold()): value for value in values}
    if labels is None or all(label.casefold() in TRUTH_WORDS for label in labels):
        numbers = column.numbers()
        spelt_out = labels and {key(v) for v in values} <= {key(label) for label in labels}
        two_states = np.isin(numbers[~np.isnan(numbers)], (0, 1)).all()
        if values and None not in switches and two_states and not spelt_out:
            # `pump == on`, logged as 1 or as true.
            states = np.where(numbers == 1, switches.get(1.0, "1"), switches.get(0.0, "0"))
            return np.where(np.isnan(numbers), "", states)
        if labels is None and values:
            raise ColumnError(
                f"column {title} holds numbers, but {name} is compared with {values[0]}; "
                f"log the names, or define {values[0]} as a constant"
            )
        if labels is None:
            return numbers
    whole = (re.sub(r"^(-?\d+)[.,]0+$", r"\1", label) for label in labels)
    table = [spelling.setdefault(key(label) or label, label) for label in whole]
    if unseen := [value for value in dict.fromkeys(values) if value not in table]:
        seen = ", ".join(labels[:6]) + ", …" * (len(labels) > 6)
        notes.append(f"{title} is never {' or '.join(unseen)} (it is {seen})")
    return column.spread(np.array([*table, ""]))
