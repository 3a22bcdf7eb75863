"""Adds to an example what its measures come to, as the monitor finds them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np

from clarifystl.insight.results import Diagram, Lane
from stl_grammar.measures.curves import starts_of, union
from stl_grammar.monitor import Clock, Evaluation, with_parameters
from stl_grammar.printer import number_text, to_text
from stl_grammar.readback import describe_term, unit_of
from stl_grammar.solver import Witness
from stl_grammar.tree import (
    ZERO,
    Compare,
    Measure,
    Rate,
    Tally,
    conjunction,
    is_sloped,
    operands,
    outer_measures,
)


def with_measures(
    diagram: Diagram, witness: Witness, measures: Sequence[Measure], units: Mapping[str, str]
) -> tuple[Diagram, list[str]]:
    """The diagram with a lane for each measure of numbers, and a sentence on each that varies."""
    enums = {lane["name"] for lane in diagram["lanes"] if lane["kind"] == "enum"}
    measures = [measure for measure in measures if enums.isdisjoint(operands(measure))]
    trace = witness.trace()
    atoms = [with_parameters(Compare("<", m, ZERO), trace, witness.parameters) for m in measures]
    terms = [outer_measures(atom)[0] for atom in atoms]
    clock = Clock(conjunction(*atoms), trace)
    monitor = Evaluation(clock).measures
    breaks = [run & ~1 for term in terms for run in monitor.curve(term).breaks]
    cells = union([starts_of(clock.breaks), *breaks])
    # Of the times at which a measure could change, only those at which it does are shown.
    shown = np.isin(cells, starts_of(clock.breaks))
    for term in terms:
        first, last = monitor.sample(term, cells)
        shown[1:] |= (first[1:] != first[:-1]) | (last[1:] != last[:-1])
    times = [clock.seconds(int(cell)) for cell in cells[shown]]
    rows = [bisect_right(witness.times, time) - 1 for time in times]
    lanes = [lane.copy() for lane in diagram["lanes"]]
    for lane in lanes:
        lane["values"] = [lane["values"][row] for row in rows]
    remarks = []
    for measure, term in zip(measures, terms, strict=True):
        first, last = monitor.sample(term, cells[shown])
        unit = unit_of(measure, units)
        ends = [(f"{a + 0:.6g}", f"{b + 0:.6g}") for a, b in zip(first, last, strict=True)]
        values: list[bool | str] = [a if a == b else f"{a} to {b}" for a, b in ends]
        lanes.append(
            Lane(name=to_text(measure), kind="number", unit=unit, values=values, measure=True)
        )
        furthest = int(np.abs(first - first[0]).argmax())
        # An extreme or an earlier value can be seen in the story as it is.
        computed = isinstance(measure, Tally | Rate) or is_sloped(measure)
        if computed and ends[furthest][0] != ends[0][0]:
            amount = f"{ends[furthest][0]} {unit or ''}".rstrip()
            words = describe_term(measure, units)
            remarks.append(f"At {number_text(times[furthest])} s, {words} is {amount}.")
    texts = [number_text(time) for time in times]
    return Diagram(times=texts, lanes=lanes, parameters=diagram["parameters"]), remarks
