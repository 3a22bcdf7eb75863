"""A file for Breach's `STL_ReadFile`. Its precedence is unusual, so every operand is bracketed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from stl_grammar.export import lowering
from stl_grammar.export.model import Exported, InexpressibleError, Specification
from stl_grammar.export.monitor_file import MonitorFile
from stl_grammar.printer import number_text, to_text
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
    walk,
)

# Breach's words, MATLAB's, and the variables in whose scope Breach evaluates a predicate.
_RESERVED = """
    alw ev av_ev once hist until not and or signal param input output test t inf Inf nan NaN abs pi
    break case catch classdef continue else elseif end for function global if otherwise parfor
    persistent return spmd switch try while
    P Sys X ii interval params phi time traj val valarray
"""
_LONGEST_NAME = 56  # MATLAB allows 63, and a number may be added
_WORDS = {"G": "alw", "F": "ev", "O": "once", "&": "and", "|": "or", "->": "=>"}
_DIFFERENCES = (
    "By default, Breach holds each value until the next sample, as ClarifySTL does. If you turn on "
    "its linear interpolation, a threshold can be crossed up to one sample earlier.",
    "Breach has no undecided verdict: it passes or fails an obligation that runs past the end of "
    "the log. Robustness 0 says nothing.",
)


def write(specification: Specification) -> Exported:
    names = lowering.Names(_RESERVED.split(), _not_replaced)
    file = MonitorFile(specification, _lower, names, "#")
    return file.finished(_lines(file))


def _not_replaced(name: str) -> str:
    """Breach replaces these words even inside a name, but only in lower case."""
    words = re.compile("true|false|always|eventually")
    return words.sub(lambda word: word[0].upper(), name[:_LONGEST_NAME]).rstrip("_")


def _lines(file: MonitorFile) -> Iterator[str]:
    yield from file.heading("Breach", _DIFFERENCES)
    yield ""
    for name in file.variables:
        if description := file.description(name):
            yield from file.comment(f"{file.names[name]}: {description}", "  ")
    if file.variables:
        yield "signal " + ", ".join(file.names[name] for name in file.variables)
    for statement in file.statements:
        past = any(isinstance(n, Temporal) and n.op in "HO" for n in walk(statement.formula))
        yield from file.introduction(statement, ["Older releases lack `once`."] * past)
        yield f"{statement.name} := {_text(statement.formula, file.names)}"


def _lower(formula: Formula) -> Formula:
    for node in walk(formula):
        if isinstance(node, Edge):
            raise InexpressibleError(f"Breach has no `{node.op}`")
        if isinstance(node, Until) and node.op == "S":
            raise InexpressibleError("Breach has no `S` (since)")
    lowered = lowering.plain(formula, "Breach")
    for node in walk(formula):
        late = isinstance(node, Until) and node.window.low != ZERO
        if isinstance(node, Until) and late and not lowering.includes_hand_over(node):
            operator = node.op + to_text(node.window)
            raise InexpressibleError(f"Breach's until includes the hand-over, unlike `{operator}`")
    return lowered


def _text(node: Node, names: Mapping[str, str]) -> str:
    def inner(part: Node) -> str:
        text = _text(part, names)
        bare = isinstance(part, Name | Abs) or re.fullmatch(r"[\d.]+", text)
        return text if bare else f"({text})"

    match node:
        case Number(value):
            return number_text(value)
        case Name(name) | Flag(name):
            return f"{names[name]}[t]"
        case Abs(operand):
            return f"abs({_text(operand, names)})"
        case Constant(value):
            return "1 > 0" if value else "0 > 1"
        case Compare("!=", left, right):
            return _text(Not(Compare("==", left, right)), names)
        case Arithmetic() | Compare() | Conditional():
            return f"{inner(node.left)} {_WORDS.get(node.op, node.op)} {inner(node.right)}"
        case Not(operand):
            return f"not {inner(operand)}"
        case Junction(op, operands):
            return f" {_WORDS[op]} ".join(map(inner, operands))
        case Temporal("H", window, operand):  # Breach's `hist` fails without a window
            return _text(Not(Temporal("O", window, Not(operand))), names)
        case Temporal(op, window, operand):
            return f"{_WORDS[op]}{_text(window, names)} {inner(operand)}"
        case Until(_, window, left, right):
            return f"{inner(left)} until{_text(window, names)} {inner(right)}"
    assert isinstance(node, Window), "edges were refused"
    return "" if node.high is None else f"_{to_text(node)}"
