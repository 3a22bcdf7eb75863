"""The immutable tree of a formula. Numbers are exact, and windows are in seconds."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeAlias, TypeVar, cast

Relation: TypeAlias = Literal["<", "<=", ">", ">=", "==", "!="]
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction


@dataclass(frozen=True, slots=True)
class Name:
    """A numeric signal, an enum value (`cruise` in `mode == cruise`) or a window's parameter."""

    name: str


@dataclass(frozen=True, slots=True)
class Arithmetic:
    op: Literal["+", "-", "*", "/"]
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Abs:
    operand: Term


@dataclass(frozen=True, slots=True)
class Tally:
    """`count(rise(p), w)` or `time(p, w)`. Its window is `last(w)`."""

    op: Literal["count", "time"]
    operand: Formula
    window: Window


@dataclass(frozen=True, slots=True)
class Moving:
    """`mean(x, w)`, `min(x, w)`, `max(x, w)` or `ago(x, w)`. Its window is `last(w)`."""

    op: Literal["mean", "min", "max", "ago"]
    operand: Term
    window: Window


@dataclass(frozen=True, slots=True)
class Rate:
    """`rate(x)`: the slope between the last two samples, per second."""

    operand: Term


@dataclass(frozen=True, slots=True)
class At:
    """`at(x, rise(p))`: the value at the latest such event."""

    operand: Term
    event: Formula


# A signal that is derived from the past of others.
Measure: TypeAlias = Tally | Moving | Rate | At
Term: TypeAlias = Number | Name | Arithmetic | Abs | Measure
ZERO = Number(Fraction(0))


@dataclass(frozen=True, slots=True)
class Window:
    """An interval of time. `high` is None where it has no end."""

    low: Term = ZERO
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False


UNBOUNDED = Window()


def last(length: Term) -> Window:
    """The window of a measure. It looks back, as that of `O` does, so it covers `(t-length, t]`."""
    return Window(ZERO, length, high_open=True)


def length_of(measure: Tally | Moving) -> Term:
    assert measure.window.high is not None
    return measure.window.high


@dataclass(frozen=True, slots=True)
class Constant:
    value: bool


@dataclass(frozen=True, slots=True)
class Flag:
    """A Boolean signal."""

    name: str


@dataclass(frozen=True, slots=True)
class Compare:
    op: Relation
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Not:
    operand: Formula


@dataclass(frozen=True, slots=True)
class Junction:
    """Two or more operands under one `&` or `|`."""

    op: Literal["&", "|"]
    operands: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Conditional:
    op: Literal["->", "<->"]
    left: Formula
    right: Formula


@dataclass(frozen=True, slots=True)
class Edge:
    op: Literal["rise", "fall"]
    operand: Formula


@dataclass(frozen=True, slots=True)
class Temporal:
    op: Literal["G", "F", "H", "O"]
    window: Window
    operand: Formula


@dataclass(frozen=True, slots=True)
class Until:
    """Until, weak until, or since."""

    op: Literal["U", "W", "S"]
    window: Window
    left: Formula
    right: Formula


Formula: TypeAlias = (
    Constant | Flag | Compare | Not | Junction | Conditional | Edge | Temporal | Until
)
Node: TypeAlias = Formula | Term | Window
N = TypeVar("N", bound=Node)
Part = TypeVar("Part", bound=Node)

TRUE = Constant(True)
FALSE = Constant(False)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Abs() | Not() | Edge() | Rate():
            return (node.operand,)
        case Tally() | Moving():
            return (node.operand, node.window)
        case At():
            return (node.operand, node.event)
        case Arithmetic() | Compare() | Conditional():
            return (node.left, node.right)
        case Junction():
            return node.operands
        case Temporal():
            return (node.window, node.operand)
        case Until():
            return (node.left, node.window, node.right)
        case Window():
            return (node.low,) if node.high is None else (node.low, node.high)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in the order in which they are written."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def transform(node: N, change: Callable[[Node], Node], *, into_measures: bool = True) -> N:
    """Rebuild the tree from the leaves up. `change` must keep terms terms and formulas formulas."""

    def inner(part: Part) -> Part:
        return transform(part, change, into_measures=into_measures)

    built: Node = node
    match built:
        case Tally() | Moving() | Rate() | At() if not into_measures:
            pass
        case Abs(operand):
            built = Abs(inner(operand))
        case Tally(op, condition, window):
            built = Tally(op, inner(condition), inner(window))
        case Moving(op, operand, window):
            built = Moving(op, inner(operand), inner(window))
        case Rate(operand):
            built = Rate(inner(operand))
        case At(operand, event):
            built = At(inner(operand), inner(event))
        case Not() | Edge():
            built = replace(built, operand=inner(built.operand))
        case Arithmetic() | Compare():
            left, right = inner(built.left), inner(built.right)
            built = replace(built, left=left, right=right)
        case Conditional(op, first, second):
            built = Conditional(op, inner(first), inner(second))
        case Junction(op, operands):
            built = Junction(op, tuple(inner(part) for part in operands))
        case Temporal(op, window, operand):
            built = Temporal(op, inner(window), inner(operand))
        case Until(op, window, first, second):
            sides = inner(first), inner(second)
            built = Until(op, inner(window), *sides)
        case Window(low, high):
            end = None if high is None else inner(high)
            built = replace(built, low=inner(low), high=end)
    return cast(N, change(built))


def has_measure(node: Node) -> bool:
    return any(isinstance(part, Measure) for part in walk(node))


def outer_measures(node: Node) -> tuple[Measure, ...]:
    """Each once, and without those inside another."""
    if isinstance(node, Measure):
        return (node,)
    return tuple(dict.fromkeys(m for child in children(node) for m in outer_measures(child)))


def operands(node: Term | Compare) -> Iterator[str]:
    """The names whose values enter it, unlike those in a measure's condition or window."""
    match node:
        case Name(name):
            yield name
        case Arithmetic() | Compare():
            yield from (*operands(node.left), *operands(node.right))
        case Abs() | Moving() | Rate() | At():
            yield from operands(node.operand)


def with_operands(atom: Compare, change: Callable[[Name], Term]) -> Compare:
    """The comparison with each of its `operands` changed."""

    def changed(term: Term) -> Term:
        match term:
            case Name():
                return change(term)
            case Arithmetic(op, left, right):
                return Arithmetic(op, changed(left), changed(right))
            case Abs() | Moving() | Rate() | At():
                return replace(term, operand=changed(term.operand))
        return term

    return Compare(atom.op, changed(atom.left), changed(atom.right))


def is_sloped(term: Term) -> bool:
    """Whether it varies between the rows of a trace, as `time` and `mean` do."""
    match term:
        case Tally("time") | Moving("mean"):
            return True
        case Abs(operand) | Moving(_, operand):
            return is_sloped(operand)
        case Arithmetic(_, left, right):
            return is_sloped(left) or is_sloped(right)
    return False


def recalled(term: Term) -> Term:
    """The `x` of `ago(x, w)` or `at(x, e)`, which alone among measures may be an enum."""
    while isinstance(term, At) or (isinstance(term, Moving) and term.op == "ago"):
        term = term.operand
    return term


def is_event(formula: Formula) -> bool:
    """Whether it can hold only at single instants, as `rise(p)` and `rise(p) & q` do."""
    if isinstance(formula, Junction):
        return (any if formula.op == "&" else all)(map(is_event, formula.operands))
    return isinstance(formula, Edge)


def _join(op: Literal["&", "|"], operands: tuple[Formula, ...], neutral: Constant) -> Formula:
    flat: list[Formula] = []
    for operand in operands:
        nested = isinstance(operand, Junction) and operand.op == op
        for part in cast(Junction, operand).operands if nested else (operand,):
            if part != neutral and part not in flat:
                flat.append(part)
    return Junction(op, tuple(flat)) if len(flat) > 1 else flat[0] if flat else neutral


def conjunction(*operands: Formula) -> Formula:
    """A flat `&` without repeats; `true` for no operands."""
    return _join("&", operands, TRUE)


def disjunction(*operands: Formula) -> Formula:
    """A flat `|` without repeats; `false` for no operands."""
    return _join("|", operands, FALSE)


_COMPLEMENT: dict[Relation, Relation] = {
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
    "==": "!=",
    "!=": "==",
}


def negation(formula: Formula) -> Formula:
    """The plainest way to write "not": `!(x > 1)` is `x <= 1`, and `!!p` is `p`."""
    match formula:
        case Not(operand):
            return operand
        case Constant(value):
            return Constant(not value)
        case Compare(op, left, right):
            return Compare(_COMPLEMENT[op], left, right)
    return Not(formula)
