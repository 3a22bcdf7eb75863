"""The value of a flag or a comparison in each row of a trace."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from stl_grammar.trace import Array, Trace
from stl_grammar.tree import (
    OPERATIONS,
    Abs,
    Arithmetic,
    Compare,
    Flag,
    Name,
    Number,
    Relation,
    Term,
    walk,
)

_EPSILON = float(np.finfo(np.float64).eps)
# A value in floats, and a size which, times epsilon, bounds its rounding error.
Rounded: TypeAlias = tuple[Any, Any]


class MonitorError(ValueError):
    """The formula cannot be evaluated on this trace. The message says why, for the user."""


def exact_value(term: Term, values: Mapping[str, Fraction]) -> Fraction:
    """Raises KeyError for a name without a value, and ZeroDivisionError."""
    match term:
        case Number(value):
            return value
        case Name(name):
            return values[name]
        case Abs(operand):
            return abs(exact_value(operand, values))
        case Arithmetic(op, left, right):
            return Fraction(OPERATIONS[op](exact_value(left, values), exact_value(right, values)))
    raise MonitorError("A measure has no single value.")


def truth(atom: Flag | Compare, trace: Trace) -> Array:
    """1 where it holds, -1 where it does not, and 0 where a value is unknown or undefined."""
    if isinstance(atom, Flag):
        column = _signal(atom.name, trace)
        if column.dtype.kind == "U":
            raise MonitorError(f"{atom.name} holds text, but the formula uses it as true or false.")
        return _signs(column != 0, column != column)
    if is_enum_test(atom, trace):
        return _enum_truth(atom, trace)
    return truth_of(atom.op, _difference(atom, trace))


def truth_of(relation: Relation, difference: Array) -> Array:
    return _signs(OPERATIONS[relation](difference, 0), np.isnan(difference))


def margin(atom: Flag | Compare, trace: Trace) -> Array:
    """How far the atom is from changing. A flag or an enum is never nearly true: it is infinite."""
    if isinstance(atom, Flag) or is_enum_test(atom, trace):
        return np.array([0.0, np.inf, -np.inf])[truth(atom, trace)]
    return margin_of(atom.op, _difference(atom, trace))


def margin_of(relation: Relation, difference: Array) -> Array:
    """Works in place."""
    difference[np.isnan(difference)] = 0
    if relation in ("==", "!="):
        np.abs(difference, out=difference)
    return np.negative(difference, out=difference) if relation in ("<", "<=", "==") else difference


def _signs(holds: Array, unknown: Array) -> Array:
    signs = holds.astype(np.int8) * np.int8(2) - np.int8(1)
    signs[unknown] = 0
    return signs


def _signal(name: str, trace: Trace) -> Array:
    if name not in trace.signals:
        raise MonitorError(f"The trace has no signal {name}.")
    return trace.signals[name]


def numbers(name: str, trace: Trace) -> Array:
    column = _signal(name, trace)
    if column.dtype.kind == "U":
        raise MonitorError(f"{name} holds text, but the formula uses it as a number.")
    return column.astype(np.float64, copy=False)


def _is_text(term: Term, trace: Trace) -> bool:
    column = trace.signals.get(term.name) if isinstance(term, Name) else None
    return column is not None and column.dtype.kind == "U"


def is_enum_test(atom: Compare, trace: Trace) -> bool:
    sides = (atom.left, atom.right)
    return (
        atom.op in ("==", "!=")
        and any(_is_text(side, trace) for side in sides)
        and all(isinstance(side, Name | Number) for side in sides)
    )


def text(term: Term, trace: Trace) -> Any:
    """One side of an enum's test: a column, or a value."""
    if isinstance(term, Name):
        return trace.signals[term.name] if _is_text(term, trace) else term.name
    return f"{float(exact_value(term, {})):.15g}"  # gear 3, among P, R and N


def _enum_truth(atom: Compare, trace: Trace) -> Array:
    left, right = text(atom.left, trace), text(atom.right, trace)
    return _signs(OPERATIONS[atom.op](left, right), (left == "") | (right == ""))


def _difference(atom: Compare, trace: Trace) -> Array:
    """Left side minus right side, as a new array whose sign is to be trusted."""
    columns = {n.name: _signal(n.name, trace) for n in walk(atom) if isinstance(n, Name)}
    floats = {name: numbers(name, trace) for name in columns}
    whole = Arithmetic("-", atom.left, atom.right)
    if any(column.dtype.kind == "O" for column in columns.values()):
        return np.array([_exact_row(whole, columns, row) for row in range(len(trace))])
    plain = [
        floats[side.name] if isinstance(side, Name) else float(side.value)
        for side in (atom.left, atom.right)
        if isinstance(side, Name | Number)
    ]
    with np.errstate(all="ignore"):
        if len(plain) == 2:
            difference = plain[0] - plain[1]
        else:
            leaves: dict[Term, Rounded] = {Name(n): (v, np.abs(v)) for n, v in floats.items()}
            difference = snapped(*rounded(whole, leaves.__getitem__))
    return np.asarray(difference) if np.ndim(difference) else np.full(len(trace), difference)


def _exact_row(term: Term, columns: Mapping[str, Array], row: int) -> float:
    try:
        values = {name: Fraction(str(column[row] + 0)) for name, column in columns.items()}
        return float(exact_value(term, values))
    except (ZeroDivisionError, ValueError):
        return np.nan


def snapped(value: Any, size: Any) -> Array:
    """In floats, abs(3.4 - 3.3) is above 0.1. What rounding alone explains is a tie."""
    return np.where(np.abs(value) < _EPSILON * size, 0.0, value)


def rounded(term: Term, leaf: Callable[[Term], Rounded]) -> Rounded:
    """`leaf` gives the same for a signal or a measure."""
    if isinstance(term, Number):
        return np.float64(term.value), abs(float(term.value))
    if isinstance(term, Abs):
        inner, scale = rounded(term.operand, leaf)
        return np.abs(inner), scale
    if not isinstance(term, Arithmetic):
        return leaf(term)
    left, left_scale = rounded(term.left, leaf)
    right, right_scale = rounded(term.right, leaf)
    if term.op == "*":
        return left * right, left_scale * np.abs(right) + right_scale * np.abs(left)
    if term.op == "/":
        quotient = left / np.where(right == 0, np.nan, right)
        return quotient, (left_scale + right_scale * np.abs(quotient)) / np.abs(right)
    return OPERATIONS[term.op](left, right), left_scale + right_scale
