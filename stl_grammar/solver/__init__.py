"""Satisfiability, equivalence and witnesses over dense time, with z3.

Two methods take turns. `search` finds traces, up to a number of switching points. `refutation`
proves that there is none, with no such bound. What neither settles is reported as unknown.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from stl_grammar.solver import smt
from stl_grammar.solver.core import Program
from stl_grammar.solver.refutation import Refutation
from stl_grammar.solver.search import Search
from stl_grammar.solver.signature import Declaration, Domain, Signature, UnsupportedError
from stl_grammar.solver.smt import CancelledError
from stl_grammar.solver.witness import Witness, read_witness, tidy
from stl_grammar.tree import (
    Compare,
    Conditional,
    Formula,
    Measure,
    Not,
    Number,
    Tally,
    is_sloped,
    walk,
)

__all__ = [
    "CancelledError",
    "Declaration",
    "Domain",
    "Limits",
    "Outcome",
    "Witness",
    "satisfy",
    "tell_apart",
]

_MOST_EDGES = 12  # a longer trace takes too long to find, and to read


@dataclass(frozen=True, slots=True)
class Limits:
    switches: int = 6
    seconds: float = 5.0
    cancelled: Callable[[], bool] | None = None  # once it is true, CancelledError is raised


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Literal["found", "impossible", "unknown"]
    witness: Witness | None = None  # when found
    reason: str = ""  # when unknown
    timed_out: bool = False  # asking again may give an answer


def satisfy(
    formula: Formula,
    domain: Domain | None = None,
    limits: Limits | None = None,
    *,
    readable: bool = True,
) -> Outcome:
    """A trace with the fewest switching points that satisfies the formula, or proof of none.

    `readable=False` saves the work of rounding a witness that nobody will look at.
    """
    limits = limits or Limits()
    smt.context()  # loading z3 is not charged to the first question
    budget = smt.Budget(limits.seconds, limits.cancelled)
    try:
        program = Program(formula, Signature([formula], domain or {}))
        refutation = None
        for switches in _sizes(formula, limits.switches):
            search = Search(program, switches, budget)
            if search.query.is_satisfiable():
                return _confirm(search, readable)
            if switches > limits.switches:
                continue
            refutation = refutation or Refutation(program, budget)
            if (refutation.deepen() or switches == 0) and not refutation.query.is_satisfiable():
                return Outcome("impossible")
    except UnsupportedError as error:
        return Outcome("unknown", reason=str(error))
    except RecursionError:
        return Outcome("unknown", reason="the formula is nested too deeply")
    except smt.GaveUpError as error:
        return Outcome("unknown", reason=str(error), timed_out=True)
    bound = f"no trace with up to {switches} switching points"
    return Outcome("unknown", reason=f"{bound}, and no proof that there is none with more")


def _sizes(formula: Formula, switches: int) -> list[int]:
    """The numbers of switching points to try. Crossing a limit takes one, and an edge takes two."""
    nodes = list(walk(formula))
    crossings = 2 * any(isinstance(node, Measure) and is_sloped(node) for node in nodes)
    edges = 0
    for atom in (node for node in nodes if isinstance(node, Compare)):
        for side, limit in ((atom.left, atom.right), (atom.right, atom.left)):
            counts = isinstance(side, Tally) and side.op == "count"
            if counts and isinstance(limit, Number) and limit.value <= _MOST_EDGES:
                edges = max(edges, int(limit.value))
    more = (2 * edges + extra for extra in (1, switches) if edges)
    return sorted({*range(switches + crossings + 1), *more})


def tell_apart(
    first: Formula, second: Formula, domain: Domain | None = None, limits: Limits | None = None
) -> Outcome:
    """A trace on which just one of the two holds. "impossible" means that they are equivalent."""
    return satisfy(Not(Conditional("<->", first, second)), domain, limits)


def _confirm(search: Search, readable: bool) -> Outcome:
    from stl_grammar.monitor import MonitorError

    if readable:
        tidy(search)
    witness = read_witness(search)
    try:
        if witness.satisfies(search.program.formula):
            return Outcome("found", witness)
    except MonitorError as error:
        return Outcome("unknown", reason=f"the monitor cannot replay the solver's trace: {error}")
    return Outcome("unknown", reason="the monitor does not confirm the solver's trace")
