"""What each name in a formula is: a signal of some type, an enum value, or a window's parameter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from stl_grammar.tree import (
    Compare,
    Flag,
    Formula,
    Name,
    Node,
    Window,
    operands,
    recalled,
    walk,
)

Kind: TypeAlias = Literal["boolean", "number", "enum"]


class UnsupportedError(ValueError):
    """The solver cannot take this formula. The message says why."""


@dataclass(frozen=True, slots=True)
class Declaration:
    """What is known of a signal. An enum with no `values` may take any value."""

    type: Kind = "number"
    range: tuple[Fraction, Fraction] | None = None
    values: tuple[str, ...] = ()


Domain: TypeAlias = Mapping[str, Declaration]


def names_in(node: Node) -> list[str]:
    return [part.name for part in walk(node) if isinstance(part, Name | Flag)]


def equated(node: Node) -> tuple[str, str] | None:
    """The two names of `a == b` or `a != b`."""
    match node:
        case Compare("==" | "!=", Name(left), Name(right)):
            return left, right
    return None


class Signature:
    """In `mode == cruise`, `cruise` is an enum value unless something shows it to be a signal."""

    def __init__(self, formulas: Iterable[Formula], domain: Domain) -> None:
        self.domain = domain
        nodes = [node for formula in formulas for node in walk(formula)]
        windows = [node for node in nodes if isinstance(node, Window)]
        self.parameters = list(dict.fromkeys(n for window in windows for n in names_in(window)))
        atoms = self._atoms(nodes)
        pairs = [pair for atom in atoms if (pair := equated(atom))]
        numbers = self._numbers(atoms, pairs)
        pairs = [self._signal_first(*pair) for pair in pairs if pair[0] not in numbers]
        enums = {left for left, _ in pairs}
        enums |= {right for left, right in pairs if self._is_second_signal(left, right)}
        flags = {node.name for node in nodes if isinstance(node, Flag)}
        if clash := sorted(enums & (numbers | flags)):
            raise UnsupportedError(f"{clash[0]} is used both as an enum and as something else")

        self.signals: dict[str, Kind] = {}
        for name in (node.name for node in nodes if isinstance(node, Name | Flag)):
            if name not in self.parameters and (name in enums or name in numbers or name in flags):
                kind: Kind = "number" if name in numbers else "boolean"
                self.signals[name] = "enum" if name in enums else kind
        named = [right for _, right in pairs if right not in enums]
        declared = [value for name in sorted(enums) for value in self.declaration(name).values]
        self.enum_values = list(dict.fromkeys(declared + named))

    def declaration(self, name: str) -> Declaration:
        return self.domain.get(name) or Declaration()

    def _declared(self, name: str, kind: Kind) -> bool:
        return name in self.domain and self.domain[name].type == kind

    def _atoms(self, nodes: list[Node]) -> list[Compare]:
        """The comparisons, with `ago(mode, 1) == idle` as `mode == idle` if that is an enum."""
        atoms = [node for node in nodes if isinstance(node, Compare)]
        tested = {pair[0] for atom in atoms if (pair := equated(atom))}
        for index, atom in enumerate(atoms):
            sides = sorted((atom.left, atom.right), key=lambda side: isinstance(side, Name))
            plain = Compare(atom.op, *map(recalled, sides))
            pair = None if equated(atom) else equated(plain)
            if pair and (pair[0] in tested or self._declared(pair[0], "enum")):
                atoms[index] = plain
        return atoms

    def _numbers(self, atoms: list[Compare], pairs: list[tuple[str, str]]) -> set[str]:
        numbers = set(self.parameters)
        for atom in atoms:
            if not equated(atom):
                numbers.update(operands(atom))
        # Whatever is equated with a number is one, unless it is the value of a known enum.
        pairs = [pair for pair in pairs if not any(self._declared(n, "enum") for n in pair)]
        numbers.update(name for pair in pairs for name in pair if self._declared(name, "number"))
        while reached := {n for pair in pairs if numbers & set(pair) for n in pair} - numbers:
            numbers |= reached
        return numbers

    def _signal_first(self, left: str, right: str) -> tuple[str, str]:
        if self._declared(right, "enum") and not self._declared(left, "enum"):
            return right, left
        return left, right

    def _is_second_signal(self, left: str, right: str) -> bool:
        if right in self.declaration(left).values:
            return False
        return self._declared(right, "enum") or self._declared(right, "boolean")
