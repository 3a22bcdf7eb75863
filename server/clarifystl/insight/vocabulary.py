"""One unit, type and range for each signal, so that formulas can be put side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from clarifystl_models.analysis import SignalUse
from clarifystl_models.glossary import Glossary
from clarifystl_models.units import UnitError, convert, seconds_per
from stl_grammar.readback import unit_of
from stl_grammar.solver import Declaration
from stl_grammar.solver.signature import names_in
from stl_grammar.tree import (
    Arithmetic,
    At,
    Compare,
    Formula,
    Moving,
    Name,
    Node,
    Number,
    Term,
    Window,
    has_measure,
    operands,
    transform,
    with_operands,
)


class Vocabulary:
    """A signal's unit is the glossary's, or else that of its first use."""

    def __init__(self, uses: Iterable[SignalUse], glossary: Glossary | None) -> None:
        glossary = glossary or Glossary()
        self.constants = {constant.name: constant for constant in glossary.constants}
        self._cycle = glossary.cycle
        self.units = {signal.name: signal.unit for signal in glossary.signals if signal.unit}
        self.domain = {s.name: Declaration(s.type, s.range, s.values) for s in glossary.signals}
        for use in uses:
            if use.unit:
                self.units.setdefault(use.name, use.unit)
            # The values that a sentence names are not all that there are.
            if use.kind != "duration" and self.domain.get(use.name) in (None, Declaration()):
                self.domain[use.name] = Declaration(use.kind)

    def normalise(self, formula: Formula, uses: Sequence[SignalUse]) -> Formula:
        """The formula in the common units, with the values of the glossary's constants put in."""
        own = {use.name: use.unit for use in reversed(uses) if use.unit}

        def change(node: Node) -> Node:
            if isinstance(node, Window):
                return transform(node, self._duration)
            if isinstance(node, Compare):
                return self._in_common_units(self._with_constants(node, own), own)
            return node

        foreign = any(self.units[name] != unit for name, unit in own.items())
        return transform(formula, change) if foreign or self.constants else formula

    def facts(self, *formulas: Formula) -> list[object]:
        """All that is known of the formulas' names: their part of a cache key."""
        names = sorted({name for formula in formulas for name in names_in(formula)})
        return [(name, self.units.get(name), repr(self.domain.get(name))) for name in names]

    def _duration(self, node: Node) -> Node:
        if isinstance(node, Name) and (constant := self.constants.get(node.name)):
            return Number(constant.value * (seconds_per(constant.unit or "s") or self._cycle or 1))
        return node

    def _with_constants(self, compare: Compare, own: dict[str, str]) -> Compare:
        signals = [name for name in operands(compare) if name not in self.constants]
        units = {own.get(name) or self.units.get(name) for name in signals} - {None}
        unit = units.pop() if len(units) == 1 else None

        if has_measure(compare):
            unit = unit_of(compare, self.units | own)

        def value(node: Name) -> Term:
            if not (constant := self.constants.get(node.name)):
                return node
            if not (unit and constant.unit):
                return Number(constant.value)
            # Beside arithmetic, a temperature may be a difference, which converts otherwise.
            alone = node in (compare.left, compare.right) and all(
                isinstance(side, Name | Moving | At) for side in (compare.left, compare.right)
            )
            try:
                if alone or convert(Fraction(0), constant.unit, unit) == 0:
                    return Number(convert(constant.value, constant.unit, unit))
            except UnitError:
                pass
            return node

        return with_operands(compare, value)

    def _in_common_units(self, compare: Compare, own: dict[str, str]) -> Compare:
        def rescaled(node: Name) -> Term:
            return self._rescaled(node.name, own[node.name]) if node.name in own else node

        match compare:
            case Compare(op, Name(name), Number(value)) if name in own:
                try:
                    value = convert(value, own[name], self.units[name])
                except UnitError:
                    return with_operands(compare, rescaled)
                return Compare(op, Name(name), Number(value))
        return with_operands(compare, rescaled)

    def _rescaled(self, name: str, unit: str) -> Term:
        """The signal's value in `unit`, in terms of its value in the common one."""
        try:
            zero, one = (convert(Fraction(k), self.units[name], unit) for k in (0, 1))
        except UnitError:
            # A level in % and a level in mm have only their name in common.
            return Name(f"{name} ({unit})")
        term: Term = Name(name)
        if one - zero != 1:
            term = Arithmetic("*", Number(one - zero), term)
        return Arithmetic("+", term, Number(zero)) if zero else term
