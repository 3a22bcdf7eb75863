"""Rewrites that RTAMT and Breach both need: numbers for everything, and fewer operators.

The result is to be read by the target, for which `until` may need its left side at the instant of
the hand-over too. Wherever it can be, it is written so that this makes no difference.
"""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable
from fractions import Fraction

from stl_grammar.export.model import Entry, InexpressibleError, Variable, enum_test
from stl_grammar.printer import measures_as_signals, to_text
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Abs,
    Arithmetic,
    Compare,
    Conditional,
    Edge,
    Flag,
    Formula,
    Junction,
    Name,
    Node,
    Number,
    Temporal,
    Term,
    Until,
    Window,
    children,
    conjunction,
    disjunction,
    operands,
    outer_measures,
    transform,
    walk,
)

_HALF = Number(Fraction(1, 2))
_MOST_NODES, _MOST_GROWTH = 5000, 20


def enum_codes(
    variables: dict[str, Variable], entries: Iterable[Entry]
) -> dict[str, dict[str, int]]:
    """Values without a code count from 0, skipping the numbers that the signal takes (gear 3)."""
    atoms = [n for entry in entries for n in walk(entry.formula) if isinstance(n, Compare)]
    codes = {}
    for name, variable in variables.items():
        if variable.kind == "enum":
            own = {value: int(value) for value in variable.values if value.isdecimal()}
            own |= dict(variable.codes)
            compared = (n for atom in atoms if Name(name) in walk(atom) for n in walk(atom))
            taken = {n.value for n in compared if isinstance(n, Number)} | set(own.values())
            free = (code for code in itertools.count() if code not in taken)
            codes[name] = {v: own[v] if v in own else next(free) for v in variable.values}
    return codes


def numeric(
    formula: Formula, variables: dict[str, Variable], codes: dict[str, dict[str, int]]
) -> Formula:
    """Flags and enums as comparisons whose robustness is never 0, so that its sign decides."""

    def change(node: Node) -> Node:
        if isinstance(node, Flag):
            if variables[node.name].kind == "boolean":
                return Compare(">=", Name(node.name), _HALF)
            return Compare("!=", Name(node.name), ZERO)
        if not isinstance(node, Compare):
            return node
        enums = [n.name for n in walk(node) if isinstance(n, Name) and n.name in codes]
        if not enums:
            return node
        left, right = node.left, node.right
        if test := enum_test(node, variables):
            left, right = Name(test[0]), Number(Fraction(codes[test[0]][test[1]]))
        elif node.op not in ("==", "!=") or codes[enums[0]] != codes[enums[-1]]:
            raise InexpressibleError(f"`{to_text(node)}` depends on how enum values are numbered")
        return Compare("<=" if node.op == "==" else ">", Abs(Arithmetic("-", left, right)), _HALF)

    return transform(formula, change)


def as_inputs(formula: Formula, variables: dict[str, Variable]) -> Formula:
    """Each measure as a signal, whose name is the measure's text."""

    for measure in outer_measures(formula):
        text = to_text(measure)
        if any(variables[name].kind == "enum" for name in operands(measure)):
            raise InexpressibleError(f"`{text}` depends on how enum values are numbered")
        for window in (node for node in walk(measure) if isinstance(node, Window)):
            if unset := next((n.name for n in walk(window) if isinstance(n, Name)), None):
                raise InexpressibleError(f"{unset} in `{text}` has no value")
    return measures_as_signals(formula)


def require_modest_growth(formula: Formula) -> None:
    """Some rewrites repeat an operand, so the text can double with each level of nesting."""

    def size(node: Node) -> int:
        match node:
            case Until("S", _, left, right):
                return 3 * size(left) + 2 * size(right) + 1
            case Until(op, window, left, right):
                copies = 1 + (op == "W") + (window.high is None and window.low != ZERO)
                return copies * size(left) + 2 * size(right) + 1
            case Conditional("<->") | Edge():
                return 2 * sum(map(size, children(node))) + 1
        return sum(map(size, children(node))) + 1

    if size(formula) > max(_MOST_NODES, _MOST_GROWTH * sum(1 for _ in walk(formula))):
        raise InexpressibleError(
            "it would be too long: each level of U, W, S, <-> or an edge repeats what is inside it"
        )


def includes_hand_over(formula: Until) -> bool:
    """Whether it is `p U (p & q)`, which is what the textbook's `p U q` means."""
    return conjunction(formula.right, formula.left) == conjunction(formula.right)


def plain(formula: Formula, tool: str) -> Formula:
    """Without `<->`, `W` and windows like `[2,inf]`. Refuses open and symbolic windows."""
    for node in walk(formula):
        if isinstance(node, Temporal | Until):
            _check_window(node, tool)

    def change(node: Node) -> Node:
        match node:
            case Conditional("<->", left, right):
                return Junction(
                    "&", (Conditional("->", left, right), Conditional("->", right, left))
                )
            case Temporal(op, Window(low, None), operand) if low != ZERO:
                return Temporal(op, Window(low, low), Temporal(op, UNBOUNDED, operand))
            case Until("W", window, left, right):
                strong = _until(window, left, right)
                return Junction("|", (strong, Temporal("G", Window(high=window.high), left)))
            case Until("U", window, left, right):
                return _until(window, left, right)
            case Until("S", window, left, right):
                return _since(window, left, right)
        return node

    return transform(transform(formula, _folded), change)


def _folded(node: Node) -> Node:
    if not isinstance(node, Window):
        return node
    return Window(Number(_length(node.low)), node.high and Number(_length(node.high)))


def _length(term: Term) -> Fraction:
    from stl_grammar.atoms import exact_value  # brings NumPy

    return exact_value(term, {})


def _check_window(node: Temporal | Until, tool: str) -> None:
    window, operator = node.window, node.op + to_text(node.window)
    if window.low_open or (window.high_open and window.high is not None):
        raise InexpressibleError(f"{tool} has no open windows, as in `{operator}`")
    try:
        low = _length(window.low)
        usable = 0 <= low <= (low if window.high is None else _length(window.high))
    except KeyError as missing:
        raise InexpressibleError(f"{missing.args[0]} in `{operator}` has no value") from None
    except ZeroDivisionError:
        usable = False
    if not usable:
        raise InexpressibleError(f"the window of `{operator}` holds no time")


def _until(window: Window, held: Formula, goal: Formula) -> Formula:
    whole = Until("U", window, held, goal)
    if window.low == ZERO:
        if includes_hand_over(whole):
            return whole
        return Until("U", window, disjunction(held, goal), goal)
    if window.high is None:
        return Until("U", Window(window.low, window.low), held, _until(UNBOUNDED, held, goal))
    return whole


def _since(window: Window, held: Formula, origin: Formula) -> Formula:
    # A value lasts a while, so `held` just after an instant is `held` at that instant.
    both = conjunction(held, origin)
    if window.low == ZERO:
        return disjunction(origin, Until("S", window, held, both))
    if window.high is None:
        earlier = Until("S", UNBOUNDED, held, both)
        return Until("S", Window(window.low, window.low), held, earlier)
    return Until("S", window, held, both)


class Names:
    """Distinct ASCII identifiers. A name that is fine as it is keeps its spelling."""

    def __init__(self, reserved: Iterable[str], adjust: Callable[[str], str] = str) -> None:
        self._taken = set(reserved)
        self._adjust = adjust

    def _spelling(self, text: str) -> str:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        name = re.sub(r"[\W_]+", "_", letters).strip("_")
        return self._adjust(name if name[:1].isalpha() else f"v_{name}".rstrip("_"))

    def claim(self, text: str) -> str:
        name = stem = self._spelling(text)
        count = 0
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name

    def claim_all(self, texts: Iterable[str]) -> dict[str, str]:
        ordered = sorted(texts, key=lambda t: self._spelling(t) != t or t in self._taken)
        return {text: self.claim(text) for text in ordered}
