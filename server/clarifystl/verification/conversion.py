"""A column's numbers in the unit of a formula, where that is sound."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from clarifystl.formulas import quantities
from clarifystl.logs import Column
from clarifystl.logs.headers import key
from clarifystl_models import units
from stl_grammar.trace import Array
from stl_grammar.tree import Abs, Arithmetic, Compare, Name, Number, Term, operands

# In kelvin. Beside an everyday temperature, less than the first is more likely a difference.
_TOO_COLD, _EVERYDAY = 100, 170
FRACTION = "fraction"
_FRACTIONS = (FRACTION, "1", "ratio", "pu", "p.u.", "0..1", "0...1", "0-1", "0–1")
_ACCELERATION, _GRAVITY = "length/time2", Fraction("9.80665")
_NEARLY_ONE = 1.5  # a load or a state of charge may overshoot
_MEGA_OR_MILLI = ("MV", "MA", "MW", "MJ", "MN", "MS", "MΩ", "MΩ", "MT", "ML", "MG")


def logged_unit(column: Column, spellings: Sequence[str], stated: str | None) -> str | None:
    """What looks like a unit may be part of a name: `valve (left)`, `sensor_F`, `sum_m`."""
    header = column.header
    if column.content.unit or not header.unit:
        return column.content.unit
    in_capitals = header.text.isupper() and header.unit in header.text
    if in_capitals and header.unit in _MEGA_OR_MILLI and header.unit != stated:
        return f"{header.unit} or m{header.unit[1:]}"
    if _is_capitalised(header.unit, stated):
        return header.unit.lower()
    whole_names = {key(header.text), key(header.text.rpartition(".")[2])}
    names = set(map(key, spellings))
    if header.stem == header.text or key(header.stem) in names or not whole_names & names:
        return header.unit
    if not header.guessed:
        return header.unit if units.is_unit(header.unit) else None
    fits = stated is not None and units.kind_of(stated) == units.kind_of(header.unit)
    return header.unit if fits and not header.unit.isupper() else None


def _is_capitalised(unit: str, stated: str | None) -> bool:
    """`KM/H` beside a speed. Not where capitals hide mega from milli, or bytes from bits."""
    if not unit.isupper() or units.is_unit(unit) or re.search(r"\bM[A-LN-Z]|B", unit):
        return False
    return units.is_unit(unit.lower()) and units.kind_of(unit.lower()) == units.kind_of(stated)


def scale(source: str, unit: str) -> tuple[Fraction, Fraction]:
    """The factor and the offset. Raises UnitError."""
    if source.casefold() in _FRACTIONS and units.kind_of(unit) == "ratio" and unit != source:
        return 100 * quantities.scale("%", unit)[0], Fraction(0)
    # Beside an acceleration, g is no gram.
    if source in ("g", "G") and units.kind_of(unit) == _ACCELERATION:
        return _GRAVITY * quantities.scale("m/s2", unit)[0], Fraction(0)
    if unit in ("g", "G") and units.kind_of(source) == _ACCELERATION:
        return quantities.scale(source, "m/s2")[0] / _GRAVITY, Fraction(0)
    return quantities.scale(source, unit)


def may_be_a_fraction(values: Array, unit: str) -> bool:
    """Of a channel with no unit, which is compared with numbers in `unit`."""
    is_percent = "%" in unit or unit in ("percent", "pct")
    return is_percent and 0 < float(np.nanmax(np.abs(values))) <= _NEARLY_ONE


def lettered_unit(column: Column, unit: str | None) -> str | None:
    """The "A" of `current_a`, if the formula compares it with a current. Else it may be a phase."""
    letter = column.header.text.rpartition("_")[2].upper()
    fits = unit is not None and letter in ("V", "A", "W")
    return letter if fits and units.kind_of(letter) == units.kind_of(unit or "") else None


def doubtful_unit(column: Column, name: str, unit: str | None) -> str | None:
    """The "F" of `t3_F`, picked for a signal in °C. It may be a unit, or tell sensors apart."""
    _, underscore, ending = column.header.text.rpartition("_")
    if not underscore or unit is None or name.lower().endswith(f"_{ending.lower()}"):
        return None
    if not units.is_unit(ending) or units.kind_of(ending) != units.kind_of(unit):
        return None
    try:
        return None if scale(ending, unit) == (Fraction(1), Fraction(0)) else ending
    except units.UnitError:
        return ending


def limits_of(name: str, atoms: Sequence[Compare]) -> list[Fraction]:
    """The numbers that the signal is compared with."""
    sides = (s for atom in atoms if name in operands(atom) for s in (atom.left, atom.right))
    return [side.value for side in sides if isinstance(side, Number)]


def working_units(
    atoms: Sequence[Compare], stated: Mapping[str, str | None], logged: Mapping[str, str | None]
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
        anchors = [name for name in members if stated[name] and any(limits_of(name, atoms))]
        candidates = [stated[name] for name in anchors + members]
        candidates += [logged[name] for name in members]
        common = next(filter(None, candidates), None)
        for name in anchors:
            if quantities.scale(stated[name] or "", common or "") != quantities.SAME_UNIT:
                raise units.UnitError(f"{name} is in {stated[name]}, but {anchors[0]} in {common}")
        working |= dict.fromkeys(members, common)
    for atom in atoms:
        unit = quantities.unit_of_comparison(atom, working)
        for name in quantities.beside_a_measure(atom) if unit else ():
            own, elsewhere = working.get(name), sum(name in operands(a) for a in atoms) > 1
            if own and elsewhere and quantities.scale(own, unit or "") != quantities.SAME_UNIT:
                raise units.UnitError(f"{name} is needed both in {own} and in {unit}")
            working |= {name: unit} if name in working else {}
    return working


def is_difference(
    name: str, header: str, values: Array, source: str, unit: str, limits: Sequence[Fraction]
) -> bool:
    """Of two temperatures, where the glossary does not say. Raises UnitError if it could be."""
    named = units.is_difference(name)
    if named is False and units.is_difference(header):
        named = None
    if named is False and (units.is_kelvin(source) or units.is_kelvin(unit)):
        factor, offset = quantities.scale(source, "K")
        logged = float(np.nanmedian(values[:: len(values) // 1000 + 1])) * factor + offset
        asked = [float(units.convert(limit, unit, "K")) for limit in limits]
        if asked and (
            (logged < _TOO_COLD and min(asked) > _EVERYDAY)
            or (max(asked) < _TOO_COLD and logged > _EVERYDAY)
        ):
            named = None
    if named is None:
        raise units.UnitError(
            f"column “{header}” is in {source}, and {name} in {unit}; say in the glossary whether "
            "it is a difference of temperatures, with difference = true or false"
        )
    return named


def scaled(values: Array, factor: Fraction, offset: Fraction) -> Array:
    """To 12 digits, so that 0.07 s is exactly 70 ms and does not break a limit of 70."""
    product = values * float(factor)
    with np.errstate(all="ignore"):
        size = np.nan_to_num(np.abs(product) + abs(float(offset)), nan=1, posinf=1)
        scale = (10.0 ** np.arange(23))[(11 - np.floor(np.log10(size))).clip(0, 22).astype(np.intp)]
    return np.asarray(np.rint((product + float(offset)) * scale) / scale)


def powers_of(term: Term, unit_of: Mapping[str, str | None]) -> dict[str, int] | None:
    """The unit of a term, as powers of its signals' units. None where that cannot be told."""
    match term:
        case Number():
            return {}
        case Name(name):
            return {unit: 1} if (unit := unit_of.get(name)) else None
        case Abs(operand):
            return powers_of(operand, unit_of)
        case Arithmetic(op, left, right):
            ours, theirs = powers_of(left, unit_of), powers_of(right, unit_of)
            if ours is None or theirs is None:
                return None
            if op in "+-":
                if ours and theirs and ours != theirs:
                    raise units.UnitError(f"{' '.join(ours)} cannot be added to {' '.join(theirs)}")
                return ours or theirs
            sign = 1 if op == "*" else -1
            powers = {u: ours.get(u, 0) + sign * theirs.get(u, 0) for u in ours | theirs}
            return {unit: power for unit, power in powers.items() if power}
    return None
