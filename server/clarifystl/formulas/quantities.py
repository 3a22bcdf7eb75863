"""What the names in a requirement's formula stand for: constants' values, and signals' units."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from clarifystl_models import units
from clarifystl_models.glossary import Glossary, NamedValue
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
    At,
    Compare,
    Formula,
    Moving,
    N,
    Name,
    Node,
    Number,
    Rate,
    Tally,
    Term,
    Window,
    transform,
    walk,
    with_operands,
)

_QUANTITY = re.compile(r"(?<![\w.,])(\d{1,30}(?:\.\d{1,30})?)\s?([^\s\d.,;:()][^\s.,;:()]*)")
SAME_UNIT = (Fraction(1), Fraction(0))  # as `scale` gives it


def window_ends(formula: Formula) -> set[Number | Name]:
    """The numbers and names in its windows, apart from 0."""
    windows = (node for node in walk(formula) if isinstance(node, Window))
    return {n for w in windows for n in walk(w) if isinstance(n, Number | Name)} - {ZERO}


def counted_in(formula: Formula, text: str, glossary: Glossary) -> str | None:
    """The word of "within 3 cycles", whose window keeps its number if cycles have no length."""
    if glossary.cycle:
        return None
    ends = window_ends(formula)
    written = _QUANTITY.findall(text)
    words = [word for digits, word in written if Number(Fraction(digits)) in ends]
    if ends and not any(units.kind_of(word) in ("time", "frequency") for _, word in written):
        # "three control cycles": the count may be spelt out, and stand apart from its unit.
        spelt = re.findall(r"\w\w\w+", text)
        if names := [end.name for end in ends if isinstance(end, Name)]:
            # In "send a frame within T_ack", only what follows the name can be its unit.
            after = rf"\b(?:{'|'.join(map(re.escape, names))})\b((?: \w+){{1,2}})"
            spelt = " ".join(re.findall(after, text, re.IGNORECASE)).split()
            spelt = [word for word in spelt if word.endswith("s")]
        words += [] if any(map(units.seconds_per, spelt)) else spelt
    words += [c.unit for c in glossary.constants if c.unit and Name(c.name) in ends]
    return next((word for word in words if units.kind_of(word) == "steps"), None)


def written_in(text: str) -> list[tuple[Fraction, str]]:
    """The quantities of a text, without their signs."""
    return [(Fraction(n), word) for n, word in _QUANTITY.findall(text) if units.is_unit(word)]


def units_in_words(formula: Formula, text: str) -> Iterator[tuple[str, str]]:
    """A person's `age <= 10` under "at most 10 ms" is in ms, even if the sentence is unread."""
    lengths = {end.value for end in window_ends(formula) if isinstance(end, Number)}
    written: dict[Fraction, set[str]] = {}
    for value, word in written_in(text):
        if value * (units.seconds_per(word) or 0) not in lengths:
            written.setdefault(value, set()).add(word)
    for atom in (node for node in walk(formula) if isinstance(node, Compare)):
        for side, other in ((atom.left, atom.right), (atom.right, atom.left)):
            plain = not any(isinstance(n, Arithmetic) and n.op in "*/" for n in walk(other))
            if isinstance(side, Number) and plain and len(written.get(abs(side.value), ())) == 1:
                (unit,) = written[abs(side.value)]
                shared, _, rates, _ = _sum_of(atom)
                if unit.endswith("/s" * rates):
                    yield from ((name, unit.removesuffix("/s" * rates)) for name in shared)


def scale(source: str, target: str) -> tuple[Fraction, Fraction]:
    """The factor and the offset that turn one unit into the other. Raises UnitError."""
    offset = units.convert(Fraction(0), source, target)
    return units.convert(Fraction(1), source, target, difference=True), offset


def _addends(term: Term, rates: int = 0) -> Iterator[tuple[Name | Tally, int]]:
    """What the term adds or subtracts, each with the number of `rate`s that it stands in."""
    match term:
        case Name() | Tally():
            yield term, rates
        case Abs() | Moving() | At():
            yield from _addends(term.operand, rates)
        case Rate(operand):
            yield from _addends(operand, rates + 1)
        case Arithmetic("+" | "-", left, right):
            yield from (*_addends(left, rates), *_addends(right, rates))
        case Arithmetic("*", Number(), scaled) | Arithmetic("*" | "/", scaled, Number()):
            yield from _addends(scaled, rates)


class _Sum(NamedTuple):
    shared: list[str]  # the names that share a unit
    beside: list[str]  # the names that stand beside a rate, a time or a count, in its unit
    rates: int
    tally: str | None


def _sum_of(atom: Compare) -> _Sum:
    parts = [*_addends(atom.left), *_addends(atom.right)]
    rates = max((depth for _, depth in parts), default=0)
    tally = next((part.op for part, _ in parts if isinstance(part, Tally)), None)
    names = dict.fromkeys((part.name, depth) for part, depth in parts if isinstance(part, Name))
    shared = [name for name, depth in names if depth == rates and not tally]
    beside = [name for name, depth in names if not depth and name not in shared]
    return _Sum(shared, beside, rates, tally)


def added_together(atom: Compare) -> list[str]:
    """The names that the comparison adds, subtracts or compares, which must share a unit."""
    return _sum_of(atom).shared


def beside_a_measure(atom: Compare) -> list[str]:
    """The `limit` of `rate(x) < limit` or `time(p, 60) < limit`, in the comparison's unit."""
    return _sum_of(atom).beside


def unit_of_comparison(atom: Compare, unit_of: Mapping[str, str | None]) -> str | None:
    shared, _, rates, tally = _sum_of(atom)
    if tally:
        return "s" if tally == "time" and not rates else None
    unit = next(filter(None, map(unit_of.get, shared)), None)
    return unit and unit + "/s" * rates


def with_constants(
    formula: Formula, glossary: Glossary, unit_of: Mapping[str, str | None]
) -> Formula:
    """Named values filled in: seconds in a window, else the unit of the signal beside them."""
    constants = {constant.name: constant for constant in glossary.constants}
    for name, constant in constants.items():
        if glossary.cycle and units.kind_of(constant.unit) == "steps":
            timed = NamedValue(name, constant.value * glossary.cycle, "s")
            constants[name] = timed if Name(name) in window_ends(formula) else constant

    def change(node: Node) -> Node:
        if isinstance(node, Window):
            return transform(node, lambda inner: _filled(inner, constants, "s", False))
        if not isinstance(node, Compare):
            return node
        together, beside, rates, _ = _sum_of(node)
        unit = unit_of_comparison(node, unit_of)
        shared = next(filter(None, map(unit_of.get, together)), None)
        spans = set(_differences(node, constants))
        signals = [name for name in together if name not in constants]
        if signals and all(is_difference(name, glossary) for name in signals):
            spans.update(together)

        def fill(inner: Name) -> Term:
            name = inner.name
            if name not in beside:
                return _filled(
                    inner, constants, shared if name in together else None, name in spans
                )
            # Whatever the signal's unit is, its rate is per second.
            own = constants[name].unit if name in constants and rates == 1 else None
            per_second = own and re.sub(r"/(?:ms|min|h)$", "/s", own)
            return _filled(inner, constants, unit or per_second, True)

        return with_operands(node, fill)

    used = any(isinstance(node, Name) and node.name in constants for node in walk(formula))
    return transform(formula, change) if used else formula


def is_difference(name: str, glossary: Glossary) -> bool | None:
    """Of two temperatures: by the glossary's word, or else by its name."""
    told = next((s.difference for s in glossary.signals if s.name == name), None)
    return units.is_difference(name) if told is None else told


def _differences(atom: Compare, constants: Mapping[str, NamedValue]) -> Iterator[str]:
    """Names that are an amount, not a level: in `abs(a - b) < d`, 2 K is 2 °C, not -271 °C."""
    for side, other in ((atom.left, atom.right), (atom.right, atom.left)):
        inner = other.operand if isinstance(other, Abs) else other
        if not (isinstance(side, Name) and isinstance(inner, Arithmetic)):
            continue
        if side.name in constants and inner.op == "-":
            yield side.name
        elif inner.op in ("+", "-") and isinstance(inner.right, Name):
            yield inner.right.name


def _filled(
    node: N, constants: Mapping[str, NamedValue], unit: str | None, difference: bool
) -> N | Number:
    constant = constants.get(node.name) if isinstance(node, Name) else None
    if constant is None:
        return node
    if not (constant.unit and unit) or (unit == "s" and units.kind_of(constant.unit) == "steps"):
        return Number(constant.value)
    try:
        return Number(units.convert(constant.value, constant.unit, unit, difference=difference))
    except units.UnitError:
        raise units.UnitError(f"{constant.name} is in {constant.unit}, not in {unit}") from None
