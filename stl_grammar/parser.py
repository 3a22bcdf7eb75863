"""Text to tree. The grammar is in stl.lark."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from stl_grammar.printer import is_decimal
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Abs,
    Arithmetic,
    At,
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Formula,
    Junction,
    Moving,
    Name,
    Not,
    Number,
    Rate,
    Tally,
    Temporal,
    Term,
    Until,
    Window,
    is_event,
    last,
)

if TYPE_CHECKING:
    from lark import Lark

# Everything that works on a tree is recursive, and must stay inside Python's stack.
MAX_DEPTH = 100
_MAX_DIGITS = 300
_HANDOVER = r"\b(?:[UWS]|until|since)\b"

_OPERATORS: dict[str, Any] = {
    "ALWAYS": "G",
    "EVENTUALLY": "F",
    "HISTORICALLY": "H",
    "ONCE": "O",
    "UNTIL": "U",
    "WEAK_UNTIL": "W",
    "SINCE": "S",
    "IFF": "<->",
    "IMPLIES": "->",
    "AND": "&",
    "OR": "|",
    "PLUS": "+",
    "MINUS": "-",
    "TIMES": "*",
    "OVER": "/",
}
_RELATIONS = {"=": "==", "!==": "!=", "~=": "!=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_SECONDS = {
    "ns": Fraction(1, 10**9),
    **dict.fromkeys(("us", "µs", "μs"), Fraction(1, 10**6)),
    "ms": Fraction(1, 1000),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}
_MEASURE_FORMS = {
    "count": "count(rise(p), seconds)",
    "time": "time(p, seconds)",
    **{op: f"{op}(x, seconds)" for op in ("mean", "min", "max", "ago")},
    "rate": "rate(x)",
    "at": "at(x, rise(p))",
}
# What to call the terminals that could come next. One stands for each family.
_EXPECTED = {
    "NAME": "a signal",
    "NUMBER": "a number",
    "OPEN": "'('",
    "RELATION": "an operator",
    "_SEPARATOR": "','",
    "CLOSE": "')'",
    "CLOSE_SQUARE": "']'",
    "$END": "the end",
}


class StlSyntaxError(ValueError):
    """`column` counts characters from 1."""

    def __init__(self, column: int, message: str) -> None:
        super().__init__(column, message)
        self.column = column
        self.message = message

    def __str__(self) -> str:
        return f"column {self.column}: {self.message}"


def parse(text: str) -> Formula:
    """Read a formula, in our spelling or another usual one. Raises StlSyntaxError."""
    from lark import UnexpectedInput

    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _explain(text, error) from None
    return _Builder(text).formula(tree, 0)


@cache
def _parser() -> Lark:
    from lark import Lark

    grammar = files("stl_grammar").joinpath("stl.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", maybe_placeholders=True)


def _explain(text: str, error: Any) -> StlSyntaxError:
    accepted = error.interactive_parser.accepts()
    names = [name for terminal, name in _EXPECTED.items() if terminal in accepted]
    if "PLUS" in accepted and "NAME" not in accepted and "an operator" not in names:
        names.insert(0, "an operator")
    expected = " or ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return StlSyntaxError(len(text.rstrip()) + 1, f"expected {expected}, found the end")
    position = error.pos_in_stream
    found = re.match(r"\w+", text[position:]) or [token or text[position]]
    message = f"expected {expected}, found {str(found[0])[:40]!r}"
    if re.fullmatch(_HANDOVER, found[0]) and re.search(_HANDOVER, text[:position]):
        message += "; a chain of U, W or S needs brackets"
    return StlSyntaxError(position + 1, message)


def _error(node: Any, message: str) -> StlSyntaxError:
    while hasattr(node, "children"):
        node = node.children[0]
    return StlSyntaxError(node.start_pos + 1, message)


def _unwrap(node: Any, depth: int) -> Any:
    while node.data == "group":
        node = node.children[1]
    if depth > MAX_DEPTH:
        raise _error(node, f"the formula is nested more than {MAX_DEPTH} levels deep")
    return node


def _name(token: Any) -> str:
    if token.type == "NAME":
        return str(token)
    return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)


def _number(token: Any, digits: str) -> Fraction:
    exponent = digits.lower().partition("e")[2]
    if len(digits) > 4 * _MAX_DIGITS or abs(int(exponent or 0)) > _MAX_DIGITS:
        raise _error(token, "this number has too many digits")
    return Fraction(digits)


class _Builder:
    """Turns Lark's tree into ours, checking that numbers and truth values keep apart."""

    def __init__(self, text: str) -> None:
        self.text = text

    def formula(self, node: Any, depth: int) -> Formula:
        node = _unwrap(node, depth)
        depth += 1
        match node.data, node.children:
            case "name", [token]:
                return Flag(_name(token))
            case "constant", [token]:
                return Constant(token.type == "TRUE")
            case "negation", [_, operand]:
                return Not(self.formula(operand, depth))
            case "edge", [op, _, operand, _]:
                return Edge(op.value, self.formula(operand, depth))
            case "conditional", [left, op, right]:
                sides = self.formula(left, depth), self.formula(right, depth)
                return Conditional(_OPERATORS[op.type], *sides)
            case "conjunction" | "disjunction", parts:
                operands = tuple(self.formula(part, depth) for part in parts[::2])
                return Junction(_OPERATORS[parts[1].type], operands)
            case "temporal", [op, window, operand]:
                return Temporal(
                    _OPERATORS[op.type], self.window(window, depth), self.formula(operand, depth)
                )
            case "until", [left, op, window, right]:
                sides = self.formula(left, depth), self.formula(right, depth)
                return Until(_OPERATORS[op.type], self.window(window, depth), *sides)
            case "comparison", parts:
                chain = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
                links = [self.link(left, op, right, depth) for left, op, right in chain]
                return links[0] if len(links) == 1 else Junction("&", tuple(links))
        raise _error(node, "expected a condition, found a number; compare it with something")

    def link(self, left: Any, relation: Any, right: Any, depth: int) -> Formula:
        """One comparison of a chain such as `1 < x < 2`. `p == true` is `p`."""
        op: Any = _RELATIONS.get(relation.value, relation.value)
        for side, other in ((left, right), (right, left)):
            if other.data == "constant" and op in ("==", "!="):
                inner = self.formula(side, depth)
                return inner if (op == "==") == (other.children[0].type == "TRUE") else Not(inner)
        return Compare(op, self.term(left, depth), self.term(right, depth))

    def term(self, node: Any, depth: int, *, timed: bool = False) -> Term:
        node = _unwrap(node, depth)

        def inner(child: Any) -> Term:
            return self.term(child, depth + 1, timed=timed)

        match node.data, node.children:
            case "number", [token]:
                return Number(_number(token, token.value))
            case "duration", [token]:
                if not timed:
                    raise _error(node, "only a window's bounds take a unit; write the bare number")
                digits = token.value.rstrip("nuµμmsih")
                return Number(_number(token, digits.strip()) * _SECONDS[token[len(digits) :]])
            case "name", [token]:
                return Name(_name(token))
            case "absolute", [_, _, operand, _]:
                return Abs(inner(operand))
            case "measure", [op, _, operand, argument, _]:
                if timed:
                    raise _error(node, "a window cannot depend on a measure")
                return self.measure(op, operand, argument, depth + 1)
            case "positive", [_, operand]:
                return inner(operand)
            case "negative", [_, operand]:
                term = inner(operand)
                return (
                    Number(-term.value) if isinstance(term, Number) else Arithmetic("-", ZERO, term)
                )
            case "arithmetic", [left, op, right]:
                return self.arithmetic(inner(left), op, inner(right))
        raise _error(node, "expected a number or a numeric signal, found a condition")

    def measure(self, op: Any, operand: Any, argument: Any, depth: int) -> Term:
        if (argument is None) != (op == "rate"):
            raise _error(op, f"{op} is written {_MEASURE_FORMS[op]}")
        if op == "rate":
            return Rate(self.term(operand, depth))
        if op == "at":
            return At(self.term(operand, depth), self.event(op, argument, depth))
        length = self.term(argument, depth, timed=True)
        if isinstance(length, Number) and length.value <= 0:
            raise _error(argument, f"{op} looks back over a time, which must be above 0")
        if op == "count":
            return Tally("count", self.event(op, operand, depth), last(length))
        if op == "time":
            return Tally("time", self.formula(operand, depth), last(length))
        return Moving(op.value, self.term(operand, depth), last(length))

    def event(self, op: Any, node: Any, depth: int) -> Formula:
        if _unwrap(node, depth).data in ("edge", "conjunction", "disjunction"):
            event = self.formula(node, depth)
            if is_event(event):
                return event
        raise _error(node, f"{op} needs an edge: it is written {_MEASURE_FORMS[op]}")

    def arithmetic(self, left: Term, op: Any, right: Term) -> Term:
        if op.type == "OVER" and right == ZERO:
            raise _error(op, "division by zero")
        if op.type == "OVER" and isinstance(left, Number) and isinstance(right, Number):
            # "1/3", without spaces, is how a number with no decimal form is written.
            tight = self.text[op.start_pos - 1].isdigit() and self.text[op.end_pos].isdigit()
            if tight and not is_decimal(left.value / right.value):
                return Number(left.value / right.value)
        return Arithmetic(_OPERATORS[op.type], left, right)

    def window(self, node: Any, depth: int) -> Window:
        if node is None:
            return UNBOUNDED
        opening, start, end, closing = node.children
        low, low_open = self.term(start, depth, timed=True), opening == "("
        high = self.term(end, depth, timed=True) if hasattr(end, "children") else None
        window = Window(low, high, low_open, high is not None and closing == ")")
        if any(isinstance(bound, Number) and bound.value < 0 for bound in (low, high)):
            raise _error(node, "a window cannot have a negative bound")
        if isinstance(low, Number) and isinstance(high, Number):
            if low.value > high.value:
                raise _error(node, "the window ends before it starts")
            if low == high and (window.low_open or window.high_open):
                raise _error(node, "the window is empty")
        return window
