"""Finds the channel for each signal of a formula, and puts it in the formula's units and words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from clarifystl.formulas import quantities
from clarifystl.logs import Column, ColumnError, Log
from clarifystl.logs.headers import key
from clarifystl.logs.model import TRUTH_WORDS
from clarifystl.settings.formulas import derivation
from clarifystl.verification import conversion, modes, states
from clarifystl.verification.checks import Plan
from clarifystl.verification.gaps import Gaps
from clarifystl.verification.matching import Names
from clarifystl.verification.series import Series, Timebase, series_of
from clarifystl_models import units
from stl_grammar import atoms as row_values
from stl_grammar.export import Variable
from stl_grammar.trace import Array
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
    Compare,
    Flag,
    Formula,
    Name,
    Node,
    Number,
    Term,
    Window,
    children,
    has_measure,
    recalled,
    transform,
)


@dataclass
class Binding:
    formula: Formula
    series: dict[str, Series]
    units: dict[str, str | None]
    flags: set[str]
    notes: list[str]
    fractions: list[str]  # signals that are taken as percentages, and may be logged as fractions


class Binder:
    """For one log. What it has converted serves every formula."""

    def __init__(self, log: Log, plan: Plan) -> None:
        self.log = log
        self._plan = plan
        self._names = Names([column.header for column in log.columns], plan.spellings)
        self._glossary = plan.glossary
        self._signals = {signal.name: signal for signal in plan.glossary.signals}
        self._constants = {constant.name for constant in plan.glossary.constants}
        self._made: dict[tuple[object, ...], Series] = {}

    def with_fractions(self, names: Iterable[str]) -> Binder:
        told = {**self._plan.units, **dict.fromkeys(names, conversion.FRACTION)}
        return Binder(self.log, self._plan._replace(units=told))

    def bind(self, formula: Formula, known: Mapping[str, Variable]) -> Binding:
        """Raises UnboundError, ColumnError or UnitError."""
        formula, notes = modes.as_logged(formula, self._is_logged, self._has_value)
        nodes = _outside_windows(formula)
        atoms = [node for node in nodes if isinstance(node, Compare)]
        names = dict.fromkeys(n.name for n in nodes if isinstance(n, Name | Flag))
        derived = {name for name in names if name in self._signals and self._signals[name].define}
        tests = [Compare(atom.op, recalled(atom.left), recalled(atom.right)) for atom in atoms]
        enums, not_signals, matched = self._enums(tests, names.keys() - derived, known)
        uses = [n for n in nodes if isinstance(n, Name | Flag) and id(n) not in not_signals]
        signals = dict.fromkeys(use.name for use in uses if use.name not in self._constants)
        for name in signals:
            if name not in derived and (index := self._names.find(name)) is not None:
                matched[name] = self.log.columns[index]
        if missing := [name for name in signals if name not in matched and name not in derived]:
            # Without the column `mode`, there is no telling whether `cruise` is a signal too.
            absent = {Name(name) for name in missing}
            doubtful = {a.right for a in atoms if a.op in ("==", "!=") and a.left in absent}
            raise self._names.missing([n for n in missing if Name(n) not in doubtful] or missing)

        flags = {use.name for use in uses if isinstance(use, Flag)} & set(signals)
        numeric = [name for name in signals if name not in enums and name not in flags]
        computed = {name: self._derived(name, known) for name in numeric if name in derived}
        stated = {name: known[name].unit if name in known else None for name in numeric}
        logged = {name: unit or self._plan.units.get(name) for name, (_, unit) in computed.items()}
        for name in numeric:
            if name not in computed:
                spellings = self._names.spellings(name)
                own_unit = conversion.logged_unit(matched[name], spellings, stated[name])
                logged[name] = own_unit or self._plan.units.get(name)
        unit_of = conversion.working_units(atoms, stated, logged)
        spelling = {key(value): value for values in enums.values() for value in values}
        series, fractions = {}, []
        for name in signals:
            if name in enums:
                series[name] = self._enum(name, matched[name], enums[name], spelling)
                formula = self._codes_as_labels(formula, name, matched[name], spelling)
            elif name in flags:
                series[name] = self._once(partial(self._flag, name, matched[name]), name, "flag")
            else:
                title = name if name in computed else f"“{matched[name].header.text}”"
                own = computed[name][0] if name in computed else self._number(name, matched[name])
                unit, limits = unit_of[name], conversion.limits_of(name, atoms)
                taken = logged[name] or stated[name]
                declared = getattr(self._signals.get(name), "unit", None)
                if not (logged[name] or name in computed):
                    lettered = None if declared else conversion.lettered_unit(matched[name], unit)
                    maybe = conversion.doubtful_unit(matched[name], name, unit)
                    if maybe and not lettered:
                        raise units.UnitError(
                            f"column {title} may be in {maybe}, and the formula is in {unit};"
                            f" give the unit of {name} under [logs.units]"
                        )
                    taken = lettered or taken
                series[name] = self._in_unit(name, title, own, taken, unit, limits)
                if unit and not logged[name]:
                    notes.append(f"{title} has no unit; taken as {taken or unit}")
                    if conversion.may_be_a_fraction(own.values, taken or unit):
                        fractions.append(name)
                if unit and not stated[name] and any(limits):
                    notes.append(f"the formula gives {name} no unit, so its numbers are in {unit}")
        notes = [*(note for one in series.values() for note in one.notes), *notes]
        filled = quantities.with_constants(formula, self._glossary, unit_of)
        return Binding(filled, series, unit_of, flags, list(dict.fromkeys(notes)), fractions)

    def _is_logged(self, name: str) -> bool:
        return len(self._names.candidates(name)) == 1

    def _has_value(self, name: str, value: str) -> bool:
        if not self._is_logged(name):
            return False
        column = self.log.columns[self._names.candidates(name)[0]]
        return value in self._constants or states.takes(value, self._signals.get(name), column)

    def _enums(
        self, atoms: list[Compare], names: set[str], known: Mapping[str, Variable]
    ) -> tuple[dict[str, list[str]], set[int], dict[str, Column]]:
        """The values that each enum is compared with, the nodes that are such values, and the
        columns that were looked at to tell."""
        found = {name: self._names.candidates(name) for name in names - self._constants}
        matched = {
            name: self.log.columns[only[0]] for name, only in found.items() if len(only) == 1
        }
        enums: dict[str, list[str]] = {}
        not_signals: set[int] = set()
        for atom in atoms:
            if any(
                isinstance(s, Name) and s.name in self._constants for s in (atom.left, atom.right)
            ):
                continue  # the glossary gives this value the number by which it is logged
            for signal, other in ((atom.left, atom.right), (atom.right, atom.left)):
                is_logged = (
                    isinstance(signal, Name)
                    and signal.name in names
                    and id(signal) not in not_signals
                )
                if (
                    is_logged
                    and isinstance(signal, Name)
                    and _tests_enum(atom, signal, other, known, matched)
                ):
                    values = enums.setdefault(signal.name, [])
                    if isinstance(other, Name) and _is_value(
                        other.name, signal.name, known, matched
                    ):
                        values.append(other.name)
                        not_signals.add(id(other))
        return enums, not_signals, matched

    def _once(self, make: Callable[[], Series], *what: object) -> Series:
        if what not in self._made:
            self._made[what] = make()
        return self._made[what]

    def _series(
        self, name: str, column: Column, values: Array, notes: list[str], *, is_state: bool
    ) -> Series:
        signal = self._signals.get(name)
        max_gap = None if signal is None or signal.max_gap is None else float(signal.max_gap)
        made = series_of(self.log, column, values, max_gap, is_state=is_state)
        return made._replace(notes=(*notes, *made.notes))

    def _flag(self, name: str, column: Column) -> Series:
        notes: list[str] = []
        values = states.flags(name, self._signals.get(name), column, notes)
        return self._series(name, column, values, notes, is_state=True)

    def _enum(
        self, name: str, column: Column, values: list[str], spelling: dict[str, str]
    ) -> Series:
        notes: list[str] = []
        codes, labels = states.enum(name, self._signals.get(name), column, values, spelling, notes)
        return self._series(name, column, codes, notes, is_state=True)._replace(labels=labels)

    def _codes_as_labels(
        self, formula: Formula, name: str, column: Column, spelling: Mapping[str, str]
    ) -> Formula:
        """`gear == 2`, where the log's 2 has become `drive`."""
        labels = {Fraction(code): label for code, label in column.header.table}
        for value, code in self._signals[name].codes if name in self._signals else ():
            same = [number for number, label in labels.items() if key(label) == key(str(code))]
            labels |= dict.fromkeys([Fraction(code)] if isinstance(code, int) else same, value)

        def change(node: Node) -> Node:
            if not (isinstance(node, Compare) and node.op in ("==", "!=")):
                return node
            for own, other in ((node.left, node.right), (node.right, node.left)):
                if (
                    recalled(own) == Name(name)
                    and isinstance(other, Number)
                    and other.value in labels
                ):
                    label = labels[other.value]
                    return Compare(node.op, own, Name(spelling.get(key(label), label)))
            return node

        return transform(formula, change) if labels else formula

    def _number(self, name: str, column: Column) -> Series:
        def make() -> Series:
            values = states.without_placeholders(column, column.numbers())
            is_state = (
                column.is_text or column.header.kind == "boolean" or bool(column.header.table)
            )
            return self._series(name, column, values, [], is_state=is_state)

        return self._once(make, name, "number")

    def _in_unit(
        self,
        name: str,
        title: str,
        own: Series,
        source: str | None,
        unit: str | None,
        limits: list[Fraction],
    ) -> Series:
        if source is None or unit is None:
            return own
        try:
            factor, offset = conversion.scale(source, unit)
        except units.UnitError as error:
            why = "" if isinstance(error, units.UnlikeUnitsError) else f": {error}"
            raise units.UnitError(
                f"column {title} is in {source}, which cannot be converted to {unit}{why}"
            ) from None
        note = f"{title} is converted from {source} to {unit}"
        if offset:
            told = self._signals[name].difference if name in self._signals else None
            if told is None:
                told = conversion.is_difference(
                    name, title.strip("“”"), own.values, source, unit, limits
                )
            offset, note = (Fraction(0), f"{note} as a difference") if told else (offset, note)
        elif factor == 1:
            sense = units.sense_of(source) or units.sense_of(unit) or ""
            if sense.endswith("pressure") and units.sense_of(source) != units.sense_of(unit):
                note = (
                    f"{title} is in {source} and the formula in {unit}; both are taken as {sense}"
                )
                return own._replace(notes=(*own.notes, note))
            return own

        def convert() -> Series:
            values = conversion.scaled(own.values, factor, offset)
            return own._replace(values=values, notes=(*own.notes, note))

        return self._once(convert, name, note, factor, offset)

    def _derived(self, name: str, known: Mapping[str, Variable]) -> tuple[Series, str | None]:
        """A number that the glossary defines, and its unit."""
        signal = self._signals[name]
        term = derivation(name, signal.define or "").term
        if term is None:
            raise units.UnitError(f"{name} is true or false, but the formula uses it as a number")
        if has_measure(term):
            raise ColumnError(f"{name} is defined by a measure; write the measure in the formula")
        inner = self.bind(Compare(">", term, ZERO), known)
        assert isinstance(inner.formula, Compare)
        base = Timebase(self.log, inner.series, from_start=False)
        trace = base.trace(gaps=False)
        values = row_values.margin(inner.formula, trace)
        undefined = row_values.truth(inner.formula, trace) == 0
        values[undefined] = np.nan
        constants = {c.name: c.unit for c in self._glossary.constants}
        in_sum = dict.fromkeys(quantities.added_together(Compare(">", term, ZERO)))
        shared = next(filter(None, map(inner.units.get, in_sum)), None)
        unit_of = constants | inner.units | dict.fromkeys(in_sum if shared else (), shared)
        powers, unit = conversion.powers_of(term, unit_of), signal.unit
        notes = list(inner.notes)
        if powers and list(powers.values()) == [1]:
            (unit,) = powers
            if _is_subtraction(term) and signal.difference is None:
                self._signals[name] = replace(signal, difference=True)
        elif powers is not None and unit:
            values = conversion.scaled(values, units.product_in(powers, unit), Fraction(0))
        else:
            notes += [f"{name} is taken to come out in {unit}"] if unit else []
        parts = [one.gaps for one in inner.series.values()] or [
            Gaps(trace.ticks[:0], trace.ticks[:0])
        ]
        gaps = Gaps(
            np.concatenate([p.starts for p in parts]), np.concatenate([p.stops for p in parts])
        )
        missing = "; ".join(one.missing for one in inner.series.values() if one.missing)
        ticks = trace.ticks + base.ticks[0]
        return Series(ticks, values, gaps, (), tuple(notes), missing), unit


def _is_subtraction(term: Term) -> bool:
    inner = term.operand if isinstance(term, Abs) else term
    return isinstance(inner, Arithmetic) and inner.op == "-" and not isinstance(inner.right, Number)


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
    is_word = other.name.casefold() in TRUTH_WORDS or bool(column.header.table)
    if labels is not None or other.name in matched:
        return labels is not None
    return is_word or column.is_empty


def _is_value(
    name: str, signal: str, known: Mapping[str, Variable], matched: Mapping[str, Column]
) -> bool:
    if signal in known and name in known[signal].values:
        return True
    return name not in known and not (name in matched and matched[name].is_text)
