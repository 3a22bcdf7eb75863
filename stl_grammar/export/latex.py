"""A LaTeX document that needs only a basic installation, under pdfLaTeX, XeLaTeX or LuaLaTeX."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

from stl_grammar.export.model import Exported, Specification, one_line, variables_of
from stl_grammar.printer import is_decimal, number_text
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
    Junction,
    Moving,
    Name,
    Node,
    Not,
    Number,
    Rate,
    Tally,
    Temporal,
    Until,
    Window,
    length_of,
)

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage{iftex}
% A character that pdfLaTeX cannot set is shown by its number.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \newcommand{\rarechar}[2]{[U+#1]}
\else
  \newcommand{\rarechar}[2]{#2}
\fi
\newcommand{\stlop}[1]{\mathbf{#1}}
\newcommand{\stlname}[1]{\textit{#1}}
\setlength{\parindent}{0pt}
\begin{document}
\raggedright"""
_CONVENTIONS = (
    r"Windows are in seconds. $p \mathbin{\stlop{U}} q$ needs $p$ up to, but not at, the instant "
    r"of $q$. An edge is an instant, and there is none at time 0."
)
_SYMBOLS = {
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    "!=": r"\ne",
    "*": r"\cdot",
    "&": r"\land",
    "|": r"\lor",
    "->": r"\rightarrow",
    "<->": r"\leftrightarrow",
}
_MATH = {
    "≤": "le",
    "≥": "ge",
    "≠": "ne",
    "≈": "approx",
    "→": "rightarrow",
    "∞": "infty",
    "Ω": "Omega",
    "Δ": "Delta",
    "μ": "mu",
    "α": "alpha",
    "β": "beta",
    "θ": "theta",
    "π": "pi",
    "σ": "sigma",
    "τ": "tau",
    "ω": "omega",
}
_ESCAPES = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    **{mark: f"\\ensuremath{{\\{name}}}" for mark, name in _MATH.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
    "−": r"\ensuremath{-}",
}
_KNOWN_TO_PDFLATEX = "–—‘’“”„…•€™ŒœŠšŽžŁłČčĆćĘęĄąŃńŚśŹźŻżŘřĚěŐőŰűĞğŞşİı"


def write(specification: Specification) -> Exported:
    labels = tuple(entry.label for entry in specification.entries)
    return Exported("\n".join(_lines(specification)) + "\n", labels, specification.omitted)


def _lines(specification: Specification) -> Iterator[str]:
    yield _PREAMBLE
    yield rf"\section*{{{_words(specification.title or 'Requirements')}}}"
    yield _CONVENTIONS
    if variables := variables_of(specification.entries, specification.variables):
        yield r"\subsection*{Signals}"
    for variable in variables.values():
        detail = ", ".join(variable.values) or variable.unit
        kind = f"{variable.kind} ({detail})" if detail else variable.kind
        yield rf"\stlname{{{_words(variable.name)}}}: {_words(kind)}\par"
    for entry in specification.entries:
        yield ""
        yield rf"\subsection*{{{_words(entry.label)}}}"
        yield _words(entry.text)
        # In-line mathematics, because a long formula must be able to break across lines.
        yield rf"\begin{{quote}}\raggedright${_math(entry.formula)}$\end{{quote}}"
        yield from (rf"Note: {_words(note)}\par" for note in entry.notes)
    if specification.omitted:
        yield r"\subsection*{Not exported}"
    for label, reason in specification.omitted:
        yield rf"{_words(label)}: {_words(reason)}\par"
    yield r"\end{document}"


def _words(text: str) -> str:
    def character(mark: str) -> str:
        if mark in _ESCAPES:
            return _ESCAPES[mark]
        plain = ord(mark) < 0x100 or mark in _KNOWN_TO_PDFLATEX
        return mark if plain else rf"\rarechar{{{ord(mark):04X}}}{{{mark}}}"

    return "".join(map(character, unicodedata.normalize("NFC", one_line(text))))


def _math(node: Node) -> str:
    def inner(part: Node, *bracketed: type) -> str:
        negative = isinstance(part, Number) and part.value < 0
        return f"({_math(part)})" if isinstance(part, bracketed) or negative else _math(part)

    binary = (Junction, Conditional, Until)
    match node:
        case Number(value) if not is_decimal(value):
            sign = "-" if value < 0 else ""
            return rf"{sign}\tfrac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        case Number(value):
            return number_text(value)
        case Name(name) | Flag(name):
            return rf"\stlname{{{_words(name)}}}"
        case Abs(operand):
            return rf"\lvert {_math(operand)} \rvert"
        case Tally() | Moving():
            return rf"\operatorname{{{node.op}}}({_math(node.operand)}, {_math(length_of(node))})"
        case Rate(operand):
            return rf"\operatorname{{rate}}({_math(operand)})"
        case At(operand, event):
            return rf"\operatorname{{at}}({_math(operand)}, {_math(event)})"
        case Constant(value):
            return r"\top" if value else r"\bot"
        case Arithmetic(op, left, right):
            first = "" if (op, left) == ("-", ZERO) else inner(left, Arithmetic)
            return f"{first} {_SYMBOLS.get(op, op)} {inner(right, Arithmetic)}".lstrip()
        case Compare(op, left, right):
            return f"{_math(left)} {_SYMBOLS.get(op, op)} {_math(right)}"
        case Not(operand):
            return rf"\lnot {inner(operand, Compare, *binary)}"
        case Junction(op, operands):
            return f" {_SYMBOLS[op]} ".join(inner(part, *binary) for part in operands)
        case Conditional(op, first_part, second_part):
            return f"{inner(first_part, *binary)} {_SYMBOLS[op]} {inner(second_part, *binary)}"
        case Edge(op, operand):
            return rf"\operatorname{{{op}}}({_math(operand)})"
        case Temporal(op, window, operand):
            return rf"\stlop{{{op}}}{_math(window)}\,{inner(operand, Compare, *binary)}"
        case Until(op, window, held, goal):
            sides = [inner(side, Compare, Temporal, *binary) for side in (held, goal)]
            return rf"{sides[0]} \mathbin{{\stlop{{{op}}}{_math(window)}}} {sides[1]}"
    return "" if node == UNBOUNDED else f"_{{{_window(node)}}}"


def _window(window: Window) -> str:
    high = r"\infty" if window.high is None else _math(window.high)
    closing = ")" if window.high_open or window.high is None else "]"
    return f"{'(' if window.low_open else '['}{_math(window.low)},{high}{closing}"
