"""RTAMT 0.4, whose text PSY-TaLiRo takes too. Every operand is bracketed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce

from stl_grammar.export import lowering
from stl_grammar.export.model import Exported, InexpressibleError, Specification
from stl_grammar.export.monitor_file import MonitorFile
from stl_grammar.printer import is_decimal, number_text, to_text
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Formula,
    Junction,
    Name,
    Node,
    Not,
    Number,
    Temporal,
    Until,
    Window,
    negation,
    transform,
    walk,
)

_RESERVED = """
    F G H O S U W X Y sX sY s ms us ns ps abs sqrt exp pow ln log topic import input output internal
    const real float long complex int bool assertion specification from not or and iff implies xor
    rise fall always eventually until unless historically once since next prev s_next s_prev
    true false TRUE FALSE time out
"""
_WORDS = {
    "G": "always",
    "F": "eventually",
    "H": "historically",
    "O": "once",
    "U": "until",
    "S": "since",
    "&": "and",
    "|": "or",
    "!=": "!==",
}
_DIFFERENCES = (
    "`out` at time 0 is the robustness of all requirements together. Positive is a pass, negative "
    "a failure, and 0 says nothing: it cannot tell < from <=, and an equality that holds is 0.",
    "The discrete-time monitor ignores timestamps. Sample evenly, and call set_sampling_period "
    "with a period that divides every window.",
    "RTAMT has no undecided verdict: it passes or fails an obligation that runs past the end of "
    "the log.",
)
_SAMPLED = (
    "needs the discrete-time monitor, which sees no time between samples, so that a deadline can "
    "differ by one sampling period."
)


def write(specification: Specification) -> Exported:
    file = MonitorFile(specification, _lower, lowering.Names(_RESERVED.split()), "//")
    return file.finished(_lines(file))


def _lines(file: MonitorFile) -> Iterator[str]:
    yield from file.heading("RTAMT 0.4", _DIFFERENCES)
    yield ""
    for name in file.variables:
        description = file.description(name)
        yield f"input float {file.names[name]}" + (f"  // {description}" if description else "")
    for statement in file.statements:
        yield f"float {statement.name}"
    yield "output float out"
    for statement in file.statements:
        yield from file.introduction(statement, _notes(statement.formula))
        yield f"{statement.name} = {_text(statement.formula, file.names)}"
    if file.statements:
        yield ""
        yield f"out = {_balanced([statement.name for statement in file.statements])}"


def _balanced(names: list[str]) -> str:
    """RTAMT recurses on its tree, so a flat `and` of hundreds would overflow the stack."""
    if len(names) <= 8:
        return " and ".join(names)
    middle = len(names) // 2
    return f"({_balanced(names[:middle])}) and ({_balanced(names[middle:])})"


def _notes(formula: Formula) -> Iterator[str]:
    nodes = list(walk(formula))
    if any(isinstance(node, Edge) for node in nodes):
        yield f"An edge is written with `prev`, and {_SAMPLED}"
    if any(isinstance(n, Until) and n.op == "U" and n.window.low != ZERO for n in nodes):
        yield f"An `until` whose window opens later {_SAMPLED}"


def _lower(formula: Formula) -> Formula:
    lowered = lowering.plain(transform(formula, _not_earlier_than), "RTAMT")
    for window in (node for node in walk(lowered) if isinstance(node, Window)):
        if not all(is_decimal(end.value) for end in walk(window) if isinstance(end, Number)):
            raise InexpressibleError(f"RTAMT takes only decimals, not `{to_text(window)}`")
    return lowered


def _not_earlier_than(node: Node) -> Node:
    """`G[0,1) !p & F[1,3] p` is `!p U[1,3] p`, which needs no open window."""
    if not (isinstance(node, Junction) and node.op == "&"):
        return node

    def merge(parts: tuple[Formula, ...], part: Formula) -> tuple[Formula, ...]:
        if not (isinstance(part, Temporal) and part.op == "F" and part.window.low != ZERO):
            return parts
        goal = part.operand
        if any(isinstance(inner, Temporal | Until | Edge) for inner in walk(goal)):
            return parts  # such a goal may have no first instant
        for absent in (negation(goal), Not(goal)):
            quiet = Temporal("G", Window(ZERO, part.window.low, high_open=True), absent)
            if quiet in parts:
                joined = Until("U", part.window, absent, goal)
                return tuple(joined if p == part else p for p in parts if p != quiet)
        return parts

    operands = reduce(merge, node.operands, node.operands)
    return Junction("&", operands) if len(operands) > 1 else operands[0]


def _text(node: Node, names: Mapping[str, str]) -> str:
    def inner(part: Node) -> str:
        text = _text(part, names)
        bare = isinstance(part, Name | Abs) or (isinstance(part, Number) and " " not in text)
        return text if bare else f"({text})"

    match node:
        case Number(value) if value < 0:
            return f"0 - {inner(Number(-value))}"
        case Number(value):
            return number_text(value).replace("/", " / ")
        case Name(name) | Flag(name):
            return names[name]
        case Abs(operand):
            return f"abs({_text(operand, names)})"
        case Constant(value):
            return "1 > 0" if value else "0 > 1"
        case Arithmetic() | Compare() | Conditional():
            return f"{inner(node.left)} {_WORDS.get(node.op, node.op)} {inner(node.right)}"
        case Not(operand):
            return f"not {inner(operand)}"
        case Junction(op, operands):
            return f" {_WORDS[op]} ".join(map(inner, operands))
        case Edge(op, operand):
            # RTAMT's own `rise` can be true at time 0. `prev` is true there, so this is not.
            now = inner(operand if op == "rise" else Not(operand))
            return f"{now} and (not (prev {now}))"
        case Temporal(op, window, operand):
            return f"{_WORDS[op]}{_text(window, names)} {inner(operand)}"
        case Until(op, window, left, right):
            return f"{inner(left)} {_WORDS[op]}{_text(window, names)} {inner(right)}"
    assert isinstance(node, Window), "measures became signals"
    return "" if node.high is None else to_text(node)
