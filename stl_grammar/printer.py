"""Tree to text. Parsing what is printed gives the same tree."""

from __future__ import annotations

import re
from fractions import Fraction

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
    Measure,
    Moving,
    N,
    Name,
    Node,
    Not,
    Number,
    Rate,
    Tally,
    Temporal,
    Term,
    Until,
    Window,
    length_of,
    transform,
)

_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
# The words of stl.lark that could be taken for an operator where a name may stand.
_PREFIX_LETTERS = frozenset("GFHO")
_KEYWORD = re.compile(
    r"always|globally|alw|eventually|finally|ev|historically|once|not|true|false|inf|infinity",
    re.IGNORECASE,
)
_INFIX_WORDS = frozenset({"and", "or", "implies", "iff", "until", "weak_until", "unless", "since"})
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
_TIGHTEST = 3


def to_text(node: Node) -> str:
    """A formula, term or window in the `stl` dialect, with brackets wherever one could doubt."""
    if isinstance(node, Window):
        return _window(node)
    if isinstance(node, Term):
        return _term(node)
    return _formula(node)


def measures_as_signals(node: N) -> N:
    """Each outermost measure as a signal, whose name is the measure's text."""

    def named(part: Node) -> Node:
        return Name(to_text(part)) if isinstance(part, Measure) else part

    return transform(node, named, into_measures=False)


def safe_name(text: str) -> str:
    """The nearest name that needs no quotes anywhere in a formula: `2nd stage` is `_2nd_stage`."""
    name = text if _NAME.fullmatch(text) else re.sub(r"\W+", "_", text).strip("_")
    if not _NAME.fullmatch(name):
        name = f"_{name}"
    reserved = name in _PREFIX_LETTERS or name.lower() in _INFIX_WORDS or _KEYWORD.fullmatch(name)
    return f"{name}_" if reserved else name


def is_decimal(value: Fraction) -> bool:
    """Whether the number can be written with finitely many decimals."""
    return pow(10, value.denominator.bit_length(), value.denominator) == 0


def number_text(value: Fraction) -> str:
    """The exact number: `0.25`, or `1/3` where no decimal is exact."""
    if value.denominator == 1 or not is_decimal(value):
        return str(value)
    places = value.denominator.bit_length()
    whole, part = divmod(abs(value.numerator) * 10**places // value.denominator, 10**places)
    return f"{'-' if value < 0 else ''}{whole}.{part:0{places}d}".rstrip("0")


def _name(name: str, *, flag: bool) -> str:
    # A numeric `F` is always followed by an operator, which tells it from "eventually".
    doubtful = _KEYWORD.fullmatch(name) or (flag and name in _PREFIX_LETTERS)
    if _NAME.fullmatch(name) and not doubtful:
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _term(term: Term, floor: int = 0) -> str:
    """`floor` is the loosest operator that may stand here without brackets."""
    match term:
        case Number(value):
            text = number_text(value)
            bare = floor < _TIGHTEST or is_decimal(value)
        case Name(name):
            return _name(name, flag=False)
        case Abs(operand):
            return f"abs({_term(operand)})"
        case Tally() | Moving():
            return f"{term.op}({to_text(term.operand)}, {_term(length_of(term))})"
        case Rate(operand):
            return f"rate({_term(operand)})"
        case At(operand, event):
            return f"at({_term(operand)}, {_formula(event)})"
        case Arithmetic("-", left, Name() | Abs() as right) if left == ZERO:
            return f"-{_term(right)}"
        case Arithmetic(op, left, right):
            level = _PRECEDENCE[op]
            text = f"{_term(left, level)} {op} {_term(right, level + 1)}"
            bare = level >= floor
    return text if bare else f"({text})"


def _window(window: Window) -> str:
    high = "inf" if window.high is None else _term(window.high)
    opening, closing = "(" if window.low_open else "[", ")" if window.high_open else "]"
    return f"{opening}{_term(window.low)},{high}{closing}"


def _operator(op: str, window: Window) -> str:
    return op if window == UNBOUNDED else op + _window(window)


def _is_simple(formula: Formula) -> bool:
    if isinstance(formula, Not):
        return isinstance(formula.operand, Flag | Edge)
    return isinstance(formula, Constant | Flag | Edge)


def _operand(formula: Formula) -> str:
    """An operand of a Boolean connective."""
    text = _formula(formula)
    return f"({text})" if isinstance(formula, Junction | Conditional | Until) else text


def _tight(formula: Formula) -> str:
    text = _formula(formula)
    return text if _is_simple(formula) else f"({text})"


def _formula(formula: Formula) -> str:
    match formula:
        case Constant(value):
            return "true" if value else "false"
        case Flag(name):
            return _name(name, flag=True)
        case Compare(op, left, right):
            return f"{_term(left)} {op} {_term(right)}"
        case Not(Temporal() as operand):
            return f"!{_formula(operand)}"
        case Not(operand):
            return f"!({_formula(operand)})" if isinstance(operand, Not) else f"!{_tight(operand)}"
        case Edge(op, operand):
            return f"{op}({_formula(operand)})"
        case Junction(op, operands):
            return f" {op} ".join(map(_operand, operands))
        case Conditional(op, left, right):
            return f"{_operand(left)} {op} {_operand(right)}"
        case Until(op, window, left, right):
            return f"{_tight(left)} {_operator(op, window)} {_tight(right)}"
        case Temporal(op, window, operand):
            if window != UNBOUNDED and isinstance(operand, Temporal):
                return f"{_operator(op, window)} {_formula(operand)}"
            space = " " if window != UNBOUNDED or _is_simple(operand) else ""
            return f"{_operator(op, window)}{space}{_tight(operand)}"


def to_tokens(formula: Formula) -> list[str]:
    """The printed formula, split into operators, numbers, names and brackets."""
    return re.findall(r"<->|->|[<>=!]=|\d+(?:\.\d+)?|\w+|\S", to_text(formula))
