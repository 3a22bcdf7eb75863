"""RTAMT runs our export, as an oracle for the monitor and a check of the export at once."""

import random

import pytest

from stl_grammar.export import Entry, Specification, Variable, export
from stl_grammar.monitor import Clock, Evaluation, holds
from stl_grammar.parser import parse
from stl_grammar.trace import Trace
from stl_grammar.tree import (
    Conditional,
    Constant,
    Edge,
    Flag,
    Name,
    Temporal,
    Until,
    Window,
    walk,
)
from tests.stl import naive

rtamt = pytest.importorskip("rtamt", reason="RTAMT is not installed")

MODE = Variable("mode", "enum", values=naive.MODES)


def load(kind, *formulas):
    entries = tuple(
        Entry(f"R-{n}", formula, "≤ 3 °C\nout = 1") for n, formula in enumerate(formulas)
    )
    exported = export(Specification(entries, (MODE,)), "rtamt")
    assert not exported.omitted
    monitor = kind()
    monitor.spec = exported.text
    monitor.parse()
    return monitor


def as_numbers(signals):
    return {
        name: [naive.MODES.index(v) if isinstance(v, str) else float(v) for v in values]
        for name, values in signals.items()
    }


def discrete(formulas, times, signals):
    monitor = load(rtamt.StlDiscreteTimeOfflineSpecification, *formulas)
    return [value for _, value in monitor.evaluate({"time": times, **as_numbers(signals)})]


def dense(formulas, times, signals):
    monitor = load(rtamt.StlDenseTimeOfflineSpecification, *formulas)
    columns = [
        [n, [*map(list, zip(times, v, strict=True))]] for n, v in as_numbers(signals).items()
    ]
    steps = monitor.evaluate(*columns)
    return [next(value for start, value in reversed(steps) if start <= time) for time in times]


def closed_window(rng):
    low = rng.choice((0, 0, 0, 1, 2))
    return Window(
        naive.number(low), None if rng.random() < 0.25 else naive.number(low + rng.randint(0, 3))
    )


def between_samples(formula):
    """Whether its value at a sample can differ from its value just after."""
    return any(
        isinstance(node, Edge)
        or (isinstance(node, Until) and node.op != "S" and node.window.low.value)
        for node in walk(formula)
    )


def coincides(formula):
    """A sampled monitor cannot see what happens between samples, so no operator may look there."""
    looking = (node for node in walk(formula) if isinstance(node, Temporal | Until | Edge))
    return not any(
        between_samples(part)
        for node in looking
        for part in ((node.left, node.right) if isinstance(node, Until) else (node.operand,))
    )


def cases(count, accept):
    rng = random.Random(0)
    while count:
        formula = naive.random_formula(rng, rng.randint(1, 3), closed_window)
        if accept(formula):
            # The last row is repeated until nothing depends on where the log ends.
            calm = 1 + 2 * sum(
                int((n.high or n.low).value) for n in walk(formula) if isinstance(n, Window)
            )
            rows = naive.random_rows(rng, range(10))
            yield formula, list(range(10 + calm)), {n: v + v[-1:] * calm for n, v in rows.items()}
            count -= 1


def check_agreement(formula, times, signals, theirs):
    clock = Clock(formula, Trace(times, signals))
    truth, margin = Evaluation(clock).of(formula), Evaluation(clock, robust=True).of(formula)
    nodes = list(walk(formula))
    only_numbers = not any(
        isinstance(n, Flag | Constant | Edge) or n == Name("mode") for n in nodes
    )
    for time in range(10):
        assert theirs[time] * truth.at(2 * time) >= 0, (formula, signals, time)
        if only_numbers:
            assert theirs[time] == margin.at(2 * time), (formula, signals, time)
        elif not any(isinstance(n, Edge) for n in nodes):
            assert (theirs[time] == 0) == (margin.at(2 * time) == 0), (formula, signals, time)


def ends_matter(formula):
    """An endless operator reaches RTAMT's last samples, where an inner window is cut short."""
    endless = (
        n for n in walk(formula) if isinstance(n, Temporal | Until) and n.window.high is None
    )
    return any(
        isinstance(inner, Temporal | Until)
        and inner is not outer
        and inner.op in "GFUW"
        and inner.window.low.value
        for outer in endless
        if outer.op in "GFUW"
        for inner in walk(outer)
    )


def loses_its_start(formula):
    """RTAMT's dense `since` gives no value at all for as long as its result is minus infinity."""
    return any(
        isinstance(inner, Temporal | Until)
        and inner is not outer
        and inner.op in "HOS"
        and inner.window.low.value
        for outer in walk(formula)
        if isinstance(outer, Until) and outer.op == "S"
        for inner in walk(outer)
    )


@pytest.mark.slow
def test_the_discrete_monitor_agrees_on_2000_seeded_pairs():
    for formula, times, signals in cases(2000, lambda f: coincides(f) and not ends_matter(f)):
        check_agreement(formula, times, signals, discrete([formula], times, signals))


def test_the_dense_monitor_agrees_on_500_seeded_pairs():
    for formula, times, signals in cases(
        500, lambda f: not between_samples(f) and not loses_its_start(f)
    ):
        check_agreement(formula, times, signals, dense([formula], times, signals))


@pytest.mark.parametrize("delay", range(6))
def test_not_earlier_than_keeps_both_ends_of_its_window(delay):
    formula = parse("G(rise(a) -> (G[0,2) !b & F[2,4] b))")
    times = list(range(12))
    signals = {"a": [t >= 1 for t in times], "b": [t >= 1 + delay for t in times]}
    assert holds(formula, Trace(times, signals)) == (2 <= delay <= 4)
    assert (discrete([formula], times, signals)[0] > 0) == (2 <= delay <= 4)


def test_reserved_and_clashing_names_stay_apart():
    formula = parse('s - s_1 + "é" * e - time / out > R_0 + 1/4')
    signals = {
        "s_2": [9],
        "s_1": [2],
        "e_1": [3],
        "e": [5],
        "time_1": [8],
        "out_1": [4],
        "R_0": [1],
    }
    assert discrete([formula], [0, 1], {n: v * 2 for n, v in signals.items()})[0] == 18.75


def test_out_is_the_worst_of_hundreds_of_requirements():
    formulas = [Conditional("->", Flag("p"), parse(f"x < {n + 5}")) for n in range(400)]
    assert discrete(formulas, [0, 1], {"p": [1, 1], "x": [1, 7]}) == [4, -0.5]
