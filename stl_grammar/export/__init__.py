"""Complete specification files for other tools. An export keeps the meaning or refuses."""

from __future__ import annotations

from collections.abc import Callable

from stl_grammar.export import as_json, breach, latex, rtamt
from stl_grammar.export.model import Entry, Exported, Omission, Specification, Variable

__all__ = ["DIALECTS", "Entry", "Exported", "Omission", "Specification", "Variable", "export"]

_WRITERS: dict[str, Callable[[Specification], Exported]] = {
    "rtamt": rtamt.write,
    "breach": breach.write,
    "latex": latex.write,
    "json": as_json.write,
}
DIALECTS = tuple(_WRITERS)


def export(specification: Specification, dialect: str) -> Exported:
    """A requirement that the dialect cannot say is left out, and the file and result say why."""
    return _WRITERS[dialect](specification)
