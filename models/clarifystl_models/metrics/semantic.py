"""Semantic robustness: the share of sampled traces on which two formulas agree."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from random import Random

from stl_grammar.monitor import MonitorError, holds
from stl_grammar.printer import to_text
from stl_grammar.trace import Trace
from stl_grammar.tree import Compare, Flag, Formula, Name, Number, Window, conjunction, walk

_EACH_SIDE = 10
_TRIES = 100


def agreement(found: Formula, reference: Formula) -> float:
    """On up to ten traces that satisfy the reference, and up to ten that violate it."""
    if found == reference:
        return 1.0
    both = conjunction(reference, found)
    windows = [node for node in walk(both) if isinstance(node, Window)]
    named = {n.name: None for window in windows for n in walk(window) if isinstance(n, Name)}
    parameters = {name: Fraction(index + 2) for index, name in enumerate(named)}

    def verdict(formula: Formula, trace: Trace) -> bool | None:
        try:
            return holds(formula, trace, parameters=parameters)
        except MonitorError:  # a division by zero
            return None

    sides: dict[bool, list[bool]] = {True: [], False: []}
    for trace in islice(_traces(both, windows, parameters, Random(to_text(reference))), _TRIES):
        wanted = verdict(reference, trace)
        if wanted is not None and len(sides[wanted]) < _EACH_SIDE:
            sides[wanted].append(verdict(found, trace) == wanted)
        if all(len(side) == _EACH_SIDE for side in sides.values()):
            break
    agreed = sides[True] + sides[False]
    return sum(agreed) / len(agreed) if agreed else 0.0


def _traces(
    formula: Formula, windows: list[Window], parameters: dict[str, Fraction], random: Random
) -> Iterator[Trace]:
    """Steps on the scale of the formula's windows, and values at and beside its thresholds."""
    bounds = [n.value for window in windows for n in walk(window) if isinstance(n, Number)]
    lengths = [bound for bound in (*bounds, *parameters.values()) if bound > 0] or [Fraction(1)]
    levels = _levels(formula, parameters)
    while True:
        times = [Fraction(0)]
        for _ in range(random.randint(1, 7)):
            times.append(times[-1] + random.choice(lengths) * random.randint(1, 6) / 4)
        signals = {}
        for name, values in levels.items():
            # Some signals rest: random ones would violate nearly every "always".
            restless, lane = random.choice((0, 0.3, 0.8)), [random.choice(values)]
            for _ in times[1:]:
                lane.append(random.choice(values) if random.random() < restless else lane[-1])
            signals[name] = lane
        yield Trace(times, signals)


def _levels(formula: Formula, parameters: dict[str, Fraction]) -> dict[str, list[Fraction]]:
    levels: dict[str, set[Fraction]] = {}
    for node in walk(formula):
        if isinstance(node, Flag):
            levels.setdefault(node.name, set()).update((Fraction(0), Fraction(1)))
        elif isinstance(node, Compare):
            marks = [n.value for n in walk(node) if isinstance(n, Number)] or [Fraction(1)]
            near = {m + side * (abs(m) or Fraction(1)) / 10 for m in marks for side in (-1, 0, 1)}
            for name in (n.name for n in walk(node) if isinstance(n, Name)):
                levels.setdefault(name, set()).update(near)
    return {name: sorted(values) for name, values in levels.items() if name not in parameters}
