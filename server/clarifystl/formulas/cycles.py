"""Requirements that count the cycles of a controller, where the settings give a cycle's length."""

from __future__ import annotations

import re
from fractions import Fraction

from clarifystl.formulas.quantities import window_ends, written_in
from clarifystl_models import units
from clarifystl_models.glossary import Glossary
from stl_grammar.tree import Formula, Name, Node, Number, Window, transform

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_CYCLES = re.compile(
    rf"(?<![\w.])(\d{{1,9}}|{'|'.join(_NUMBERS)}|next|following|previous|same|each|every"
    r"|a(?= cycle)|\w+teen|\w+ty|hundred|thousand|[A-Z]\w*_\w+|N)[ -]"
    r"(?:(?!hundred|thousand)[a-z]+ ){0,2}"
    r"(?:cycle|step|tick|scan|frame|sample|iteration)s?\b",
    re.IGNORECASE,
)


def counts_cycles(formula: Formula, text: str, glossary: Glossary) -> bool:
    """Unlike "3 wash cycles in any hour", whose window the hour explains."""
    ends = window_ends(formula)
    if any(Name(c.name) in ends and units.kind_of(c.unit) == "steps" for c in glossary.constants):
        return True
    counts = [word.lower() for word in _CYCLES.findall(text)]
    lengths = {end.value for end in ends if isinstance(end, Number)}
    lengths -= {n * (units.seconds_per(unit) or 0) for n, unit in written_in(text)}
    lengths -= {units.seconds_per(word) or 0 for word in re.findall(r"[a-z]{3,}", text)}
    named = any(isinstance(end, Name) for end in ends) and "cycle" in text
    return bool(counts) and bool(lengths or "same" in counts or (named and "_" in "".join(counts)))


def in_seconds(formula: Formula, text: str, cycle: Fraction) -> Formula:
    """A formula that was written before the cycle had a length still has its counts."""
    words = [word.lower() for word in _CYCLES.findall(text)]
    counts = {int(word) for word in words if word.isdecimal()}
    counts |= {_NUMBERS.index(word) + 1 for word in words if word in _NUMBERS}
    counts |= {1 for word in words if word in ("next", "following", "previous")}
    counts |= {count - 1 for count in counts}  # "for 3 cycles" is G[0,2]
    ends = window_ends(formula)
    timed = any(units.seconds_per(unit) for _, unit in written_in(text))
    if timed or any(Number(count * cycle) in ends for count in counts):
        return formula
    return rescaled(formula, cycle) if any(Number(Fraction(n)) in ends for n in counts) else formula


def rescaled(formula: Formula, factor: Fraction) -> Formula:
    """With each number in its windows multiplied."""

    def scaled(node: Node) -> Node:
        return Number(node.value * factor) if isinstance(node, Number) else node

    return transform(formula, lambda n: transform(n, scaled) if isinstance(n, Window) else n)
