"""What the files for RTAMT and Breach share: names, comments, and the list of refusals."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from stl_grammar.export import lowering
from stl_grammar.export.model import (
    Entry,
    Exported,
    InexpressibleError,
    Omission,
    Specification,
    one_line,
    variables_of,
)
from stl_grammar.printer import to_text
from stl_grammar.tree import Compare, Formula, Name, walk


@dataclass(frozen=True, slots=True)
class Statement:
    entry: Entry
    name: str
    formula: Formula  # in the target's operators


class MonitorFile:
    def __init__(
        self,
        specification: Specification,
        lower: Callable[[Formula], Formula],
        names: lowering.Names,
        comment: str,
    ) -> None:
        self._comment = comment
        self._title = specification.title
        self._declared = {variable.name for variable in specification.variables}
        self._omitted = list(specification.omitted)
        variables = variables_of(specification.entries, specification.variables)
        self._codes = lowering.enum_codes(variables, specification.entries)
        kept = []
        for entry in specification.entries:
            try:
                kept.append((entry, lowering.numeric(lower(entry.formula), variables, self._codes)))
            except InexpressibleError as refusal:
                self._omitted.append(Omission(entry.label, str(refusal)))
        used = {n.name for _, formula in kept for n in walk(formula) if isinstance(n, Name)}
        self.variables = {name: variables[name] for name in variables if name in used}
        self.names = names.claim_all(self.variables)
        self.statements = [Statement(e, names.claim(e.label), formula) for e, formula in kept]

    def comment(self, text: str, indent: str = "") -> Iterator[str]:
        for line in textwrap.wrap(one_line(text), 96, subsequent_indent=indent):
            yield f"{self._comment} {line}"

    def heading(self, tool: str, differences: Iterable[str]) -> Iterator[str]:
        title = f"{self._title}, for" if self._title else "For"
        yield from self.comment(f"{title} {tool}. Written by ClarifySTL. Times are in seconds.")
        for difference in (*differences, *self._doubts()):
            yield from self.comment(f"- {difference}", "  ")
        for label, reason in self._omitted:
            yield from self.comment(f"NOT EXPORTED: {label}: {reason}", "  ")

    def _doubts(self) -> Iterator[str]:
        atoms = (n for statement in self.statements for n in walk(statement.formula))
        for atom in dict.fromkeys(n for n in atoms if isinstance(n, Compare)):
            sides = [side.name for side in (atom.left, atom.right) if isinstance(side, Name)]
            if atom.op in ("==", "!=") and len(sides) == 2 and sides[1] not in self._declared:
                yield (
                    f"In {to_text(atom)}, {sides[1]} is taken for a signal. If it is a value, "
                    f"declare {sides[0]} as an enum in the glossary."
                )

    def description(self, name: str) -> str:
        variable = self.variables[name]
        parts = [] if self.names[name] == name else [f"stands for {name}"]
        if variable.kind == "boolean":
            parts.append("0 or 1")
        elif variable.kind == "enum":
            parts.append(", ".join(f"{v} = {code}" for v, code in self._codes[name].items()))
        elif variable.unit:
            parts.append(f"in {variable.unit}")
        return one_line("; ".join(parts))

    def introduction(self, statement: Statement, notes: Iterable[str] = ()) -> Iterator[str]:
        entry = statement.entry
        yield ""
        yield from self.comment(f"{entry.label}: {entry.text}" if entry.text else entry.label, "  ")
        yield from self.comment(f"STL: {to_text(entry.formula)}", "  ")
        for note in (*entry.notes, *notes):
            yield from self.comment(f"Note: {note}", "  ")

    def finished(self, lines: Iterable[str]) -> Exported:
        labels = tuple(statement.entry.label for statement in self.statements)
        return Exported("\n".join(lines) + "\n", labels, tuple(self._omitted))
