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
    Variable,
    one_line,
    variables_of,
)
from stl_grammar.printer import to_text
from stl_grammar.readback import describe_term, unit_of
from stl_grammar.tree import Compare, Formula, Name, outer_measures, walk

_MEASURES = (
    "The last w seconds are (t-w, t], cut off at the start of the log. A mean is weighted by time. "
    "A mean and a total time also vary between samples, and ClarifySTL judges them there too. An "
    "earlier value that the log lacks is its first value. A rate is the slope between the signal's "
    "own last two samples, per second, and 0 at the first. There is no edge at time 0."
)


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
        self._units = {name: variable.unit for name, variable in variables.items()}
        self._measures = {
            to_text(m): m for entry in specification.entries for m in outer_measures(entry.formula)
        }
        for text, measure in self._measures.items():
            variables[text] = Variable(text, "number", unit_of(measure, self._units))
        kept = []
        for entry in specification.entries:
            try:
                formula = lowering.as_inputs(entry.formula, variables)
                lowering.require_modest_growth(formula)
                kept.append((entry, lowering.numeric(lower(formula), variables, self._codes)))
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
        for difference in (*differences, *self._definitions(), *self._doubts()):
            yield from self.comment(f"- {difference}", "  ")
        for label, reason in self._omitted:
            yield from self.comment(f"NOT EXPORTED: {label}: {reason}", "  ")

    def _definitions(self) -> Iterator[str]:
        measures = {text: m for text, m in self._measures.items() if text in self.variables}
        for text, measure in measures.items():
            names = dict.fromkeys(n.name for n in walk(measure) if isinstance(n, Name))
            units = [f", with {n} in {self._units[n]}" for n in names if self._units.get(n)]
            words = describe_term(measure, self._units)
            yield f"You must compute the input {self.names[text]}. It is {words}{''.join(units)}."
        if measures:
            yield _MEASURES

    def _doubts(self) -> Iterator[str]:
        atoms = (n for statement in self.statements for n in walk(statement.formula))
        for atom in dict.fromkeys(n for n in atoms if isinstance(n, Compare)):
            sides = [side.name for side in (atom.left, atom.right) if isinstance(side, Name)]
            if (
                atom.op in ("==", "!=")
                and len(sides) == 2
                and sides[1] not in self._declared
                and self._measures.keys().isdisjoint(sides)
            ):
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
