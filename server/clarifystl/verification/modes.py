"""A mode that a log has in another form: `mode == service` as a flag called `service_mode`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from stl_grammar.printer import to_text
from stl_grammar.tree import Compare, Flag, Formula, Name, Node, Not, transform, walk

_OF_MODES = re.compile(r"(?:(.+)_)?(mode|state)")


def _flags_for(node: Node) -> Iterator[tuple[str, str, str]]:
    """The enum, its value, and each name that a flag for this test may have, best first."""
    match node:
        case Compare("==" | "!=", Name(enum), Name(value)) if found := _OF_MODES.fullmatch(enum):
            thing, kind = found.groups()
            flags = [f"{value}_{word}" for word in (kind, "mode" if kind == "state" else "state")]
            flags += [f"{flags[0]}_active", f"in_{flags[0]}"]
            own = [f"{thing}_{flags[0]}", f"{thing}_{value}"] if thing else []
            yield from ((enum, value, flag) for flag in own + flags)


def flag_names(formula: Formula) -> set[str]:
    return {flag for node in walk(formula) for _, _, flag in _flags_for(node)}


def as_logged(
    formula: Formula, is_logged: Callable[[str], bool], has_value: Callable[[str, str], bool]
) -> tuple[Formula, list[str]]:
    """With a flag wherever the log has that and no such value of the enum, and a note on each."""
    notes = []

    def change(node: Node) -> Node:
        for enum, value, flag in _flags_for(node):
            if is_logged(flag) and not has_value(enum, value):
                notes.append(
                    f"{to_text(Compare('==', Name(enum), Name(value)))} is read from {flag}"
                )
                return (
                    Flag(flag) if isinstance(node, Compare) and node.op == "==" else Not(Flag(flag))
                )
        return node

    return transform(formula, change), notes
