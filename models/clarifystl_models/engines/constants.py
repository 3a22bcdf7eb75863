"""Traces each constant of a proposed formula back to the quantities of its sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.quantities import Quantity
from clarifystl_models.glossary import Glossary
from clarifystl_models.units import kind_of
from stl_grammar.printer import number_text
from stl_grammar.tree import Compare, Name, Node, Number, Window, children

_PERCENT = ("%", "percent")
# A converted value may be rounded: 100 °F is 37.78 °C.
_ROUNDING = Fraction(1, 1000)
# Among more quantities than this, some sum would explain any constant.
_MOST_FOR_ARITHMETIC = 12


class _Constant(NamedTuple):
    value: Fraction
    in_window: bool
    unit: str | None  # that the glossary declares for the signal it is compared with


def check_constants(formula: Node, quantities: Sequence[Quantity], glossary: Glossary) -> None:
    """Each constant must be 0 or follow from the quantities, and each quantity must be used."""
    declared = {signal.name: signal.unit for signal in glossary.signals if signal.unit}
    explained = []
    clocks: set[bool] = set()  # whether a window counts steps, and whether one counts seconds
    for constant in _constants(formula, declared):
        # Arithmetic comes second, or the 3 of "3 V for 5 s within 2 s" would use up both times.
        origins = _stated(constant, quantities) or list(_derived(constant, quantities))
        if constant.value == 0:
            origins = [origin for origin in origins if len(origin) == 1]
        elif not origins:
            hint = " (windows are in seconds)" if constant.in_window else ""
            hint = f" (the signal is in {constant.unit})" if constant.unit else hint
            value = number_text(constant.value)
            raise RejectedError(f"{value} does not follow from the sentence's quantities{hint}")
        if origins:
            explained.append(origins)
        if constant.in_window and constant.value:
            clocks |= _clocks(origins, quantities)
    if len(clocks) > 1:
        raise RejectedError("its windows mix cycles and seconds, and cycles are not seconds")
    unused = {index for index, quantity in enumerate(quantities) if not quantity.optional}
    # A constant accounts for one origin only, so two limits of 5 need two fives.
    position = {quantity.span: index for index, quantity in enumerate(quantities)}

    def covered(origin: frozenset[int]) -> set[int]:
        replaced = (quantities[index].instead_of for index in origin)
        return {*origin, *(position[span] for span in replaced if span is not None)}

    for origins in sorted(explained, key=len):
        unused -= max(map(covered, origins), key=lambda indices: len(indices & unused))
    if unused:
        raise RejectedError(f'the formula does not use "{quantities[min(unused)].text}"')


def _clocks(origins: Sequence[frozenset[int]], quantities: Sequence[Quantity]) -> set[bool]:
    """Of the likeliest origin of a window's end: True for steps, and False for a time."""
    kinds = {kind_of(quantities[index].unit) for index in min(origins, key=len)}
    return {False} if kinds & {"time", "frequency"} else {True} if "steps" in kinds else set()


def _constants(
    node: Node, declared: dict[str, str], in_window: bool = False, unit: str | None = None
) -> Iterator[_Constant]:
    match node:
        case Number(value):
            yield _Constant(value, in_window, unit)
        case Compare(_, Name(name), Number()) | Compare(_, Number(), Name(name)):
            unit = declared.get(name)
    for child in children(node):
        yield from _constants(child, declared, in_window or isinstance(node, Window), unit)


def _values(
    quantity: Quantity, constant: _Constant, quantities: Sequence[Quantity]
) -> dict[str | None, Fraction]:
    """What the quantity can stand for in the constant's place, by unit."""
    if quantity.unit is None:
        return {"s" if constant.in_window else constant.unit: quantity.value}
    if constant.in_window:
        if (seconds := quantity.seconds) is not None:
            return {"s": seconds}
        if kind_of(quantity.unit) == "steps":
            return {"s": quantity.value}
        frequency = quantity.to("Hz") if kind_of(quantity.unit) == "frequency" else None
        return {"s": 1 / frequency} if frequency else {}
    targets = {constant.unit} if constant.unit else {other.unit for other in quantities}
    converted = {unit: quantity.to(unit) for unit in targets if unit}
    return {unit: value for unit, value in converted.items() if value is not None}


def _stated(constant: _Constant, quantities: Sequence[Quantity]) -> list[frozenset[int]]:
    origins = []
    for index, quantity in enumerate(quantities):
        values = list(_values(quantity, constant, quantities).values())
        if quantity.unit in _PERCENT and not constant.in_window and not constant.unit:
            share = quantity.value / 100
            values += [share, 1 + share, 1 - share]
        if quantity.either_sign:
            values += [-value for value in values]
        slack = {
            value: 0 if value == quantity.value else abs(value) * _ROUNDING for value in values
        }
        if any(abs(value - constant.value) <= slack[value] for value in values):
            origins.append(frozenset([index]))
    return origins


def _derived(constant: _Constant, quantities: Sequence[Quantity]) -> Iterator[frozenset[int]]:
    if len(quantities) > _MOST_FOR_ARITHMETIC:
        return
    values = [_values(quantity, constant, quantities) for quantity in quantities]
    for first, second in permutations(range(len(quantities)), 2):
        other = quantities[second]
        for unit, a in values[first].items():
            results = []
            counts = {kind_of(quantities[index].unit) == "steps" for index in (first, second)}
            if (b := values[second].get(unit)) is not None and len(counts) == 1:
                # The middle and half the width of a range: abs(v - 12) <= 0.5.
                halves = [] if constant.in_window else [(a + b) / 2, (a - b) / 2]
                results += [a + b, a - b, *halves]
            if other.unit in _PERCENT:
                part = a * other.value / 100
                results += [part, a + part, a - part]
            elif (
                other.unit is None or kind_of(other.unit) == "steps"
            ):  # "3 periods of 10 ms", "twice 5 V"
                results.append(a * other.value)
            if constant.value in results:
                yield frozenset([first, second])
    times = [index for index, value in enumerate(values) if constant.in_window and value]
    for three in combinations(times, 3):
        counts = {kind_of(quantities[index].unit) == "steps" for index in three}
        if len(counts) == 1 and sum(values[index]["s"] for index in three) == constant.value:
            yield frozenset(three)
