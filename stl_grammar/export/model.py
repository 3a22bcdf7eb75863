"""What goes into an export, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stl_grammar.tree import Compare, Flag, Formula, Name, Window, walk


class InexpressibleError(ValueError):
    """The target cannot say this formula. The message names the operator."""


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    kind: Literal["boolean", "number", "enum", "duration"] = "number"
    unit: str | None = None
    values: tuple[str, ...] = ()
    codes: tuple[tuple[str, int], ...] = ()  # of those values that are logged as numbers


@dataclass(frozen=True, slots=True)
class Entry:
    label: str
    formula: Formula
    text: str = ""
    notes: tuple[str, ...] = ()


class Omission(NamedTuple):
    label: str
    reason: str


@dataclass(frozen=True, slots=True)
class Specification:
    entries: tuple[Entry, ...]
    variables: tuple[Variable, ...] = ()  # those not listed are told from their use
    title: str = ""
    omitted: tuple[Omission, ...] = ()


@dataclass(frozen=True, slots=True)
class Exported:
    text: str
    labels: tuple[str, ...]
    omitted: tuple[Omission, ...]


def enum_test(atom: Compare, variables: dict[str, Variable]) -> tuple[str, str] | None:
    """The signal and the value of `mode == cruise`, whichever way round it is written."""
    if atom.op in ("==", "!=") and isinstance(atom.left, Name) and isinstance(atom.right, Name):
        names = atom.left.name, atom.right.name
        enums = [name for name in names if name in variables and variables[name].kind == "enum"]
        if len(enums) == 1:
            return enums[0], names[names[0] == enums[0]]
    return None


def variables_of(entries: tuple[Entry, ...], known: tuple[Variable, ...]) -> dict[str, Variable]:
    """Those that the formulas use, in order, each enum with every value that it is tested for."""
    declared = {variable.name: variable for variable in known}
    used: dict[str, Variable] = {}
    for entry in entries:
        accounted: set[int] = set()  # names that are an enum's value or a window's length
        for node in walk(entry.formula):
            if isinstance(node, Window):
                for name in (inner for inner in walk(node) if isinstance(inner, Name)):
                    used.setdefault(name.name, Variable(name.name, "duration", "s"))
            elif isinstance(node, Compare) and (test := enum_test(node, declared)):
                signal = used.get(test[0], declared[test[0]])
                values = tuple(dict.fromkeys((*signal.values, test[1])))
                used[signal.name] = Variable(signal.name, "enum", None, values, signal.codes)
                accounted |= {id(node.left), id(node.right)}
            elif isinstance(node, Flag | Name) and id(node) not in accounted:
                guessed = Variable(node.name, "boolean" if isinstance(node, Flag) else "number")
                used.setdefault(node.name, declared.get(node.name, guessed))
    return used


def one_line(text: str) -> str:
    """Nothing in a requirement's words can end the comment that holds them."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
