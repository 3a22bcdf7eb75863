import math
import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from stl_grammar import steps
from stl_grammar.measures import crossings
from stl_grammar.monitor import (
    Clock,
    Evaluation,
    MonitorError,
    Stretch,
    holds,
    robustness,
    stretches,
)
from stl_grammar.parser import parse
from stl_grammar.printer import to_text
from stl_grammar.trace import Trace
from stl_grammar.tree import UNBOUNDED, Arithmetic, Temporal
from stl_grammar.verdict import judge
from tests.stl import naive_measures

NAN = math.nan


def as_floats(times, signals):
    return Trace([*map(float, times)], {n: [*map(float, v)] for n, v in signals.items()})


def test_agrees_with_the_definitions_on_and_between_uneven_rows(monkeypatch):
    for seed in range(800):
        for module in (steps, crossings):
            monkeypatch.setattr(module, "PIECE", (1, 3, 100)[seed % 3])
        atom, times, signals = naive_measures.random_case(seed)
        naive, rng = naive_measures.Naive(times, signals), random.Random(seed)
        clock = Clock(atom, Trace(times, signals) if seed % 5 == 0 else as_floats(times, signals))
        truth, margin = (Evaluation(clock, robust=robust).of(atom) for robust in (False, True))
        knots = sorted(naive.changes(atom))
        between = [a + (b - a) * Fraction(rng.randint(1, 9), 10) for a, b in pairwise(knots)]
        for now in (*times, *rng.sample(knots + between, min(len(knots), 10)), knots[-1] + 1):
            cell = 2 * (now // (2 * clock.cell)) + bool(now % (2 * clock.cell))
            about = seed, to_text(atom), now
            assert (truth.at(cell) > 0) == naive.holds(atom, now), about
            assert truth.at(cell) * margin.at(cell) >= 0, about
            if now in times:
                distance = abs(naive.value(Arithmetic("-", atom.left, atom.right), now))
                assert abs(margin.at(cell)) == pytest.approx(distance, abs=1e-12), about


def test_the_robustness_of_a_limit_is_that_of_the_worst_instant():
    for seed in range(400):
        atom, times, signals = naive_measures.random_case(seed)
        if atom.op in ("<", "<="):
            naive = naive_measures.Naive(times, signals)
            sides = (0, Fraction(1, 10**12))
            instants = (max(knot - side, 0) for knot in naive.changes(atom) for side in sides)
            worst = min(atom.right.value - naive.value(atom.left, now) for now in instants)
            found = robustness(Temporal("G", UNBOUNDED, atom), as_floats(times, signals))
            assert found == pytest.approx(worst, abs=1e-9), (seed, to_text(atom))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("time(x > 0, 4) >= 2.5", [Stretch(Fraction("12.5"), Fraction("21.5"))]),
        ("time(x > 0, 4) > 2.5", [Stretch(Fraction("12.5"), Fraction("21.5"), True, True)]),
        ("mean(x, 4) == 2", [Stretch(11, 11), Stretch(23, 23)]),
        ("abs(mean(x, 4) - 4) <= 1", [Stretch(11.5, 12.5), Stretch(21.5, 22.5)]),
        ("mean(x, 100) >= 3", [Stretch(16, Fraction("26.666666667"))]),  # the window is not full
        ("time(mean(x, 4) > 4, 100) == 10", [Stretch(22, 112)]),
        ("time(x > 0, 4) / time(x < 9, 8) >= 0.5", [Stretch(14, 20)]),
    ],
)
def test_a_limit_is_crossed_between_rows(formula, expected):
    assert stretches(parse(formula), Trace([0, 10, 20], {"x": [0, 8, 0]})) == expected


def test_a_deadline_counts_from_the_crossing():
    formula = parse("G(mean(x, 4) > 3 -> F[0,1] alarm)")
    for alarm, kept in ((12.5, True), (12.501, False)):
        assert holds(formula, Trace([0, 10, alarm], {"x": [0, 8, 8], "alarm": [0, 0, 1]})) == kept


def test_a_mean_is_exact_late_in_a_long_log_and_after_a_wild_value():
    x = np.tile([50.1, 49.9], 100_000)
    x[5] = 3e38
    trace = Trace(np.arange(len(x)) / 100, {"x": x})
    assert judge(parse("G[2,inf] (mean(x, 1) <= 49.9999)"), trace).verdict == "fail"
    x[5] = 1e9
    trace = Trace(np.arange(len(x)) / 100, {"x": x})
    assert judge(parse("G[2,inf] (mean(x, 1) == 50)"), trace).verdict == "pass"
    assert judge(parse("G[2,inf] (mean(x, 1) < 50.00000000001)"), trace).verdict == "pass"


def test_a_rate_is_between_the_samples_of_its_own_signal():
    signals = {"x": [0, 0, 0, 0, 10, 10], "y": [1, 2, 3, 4, 5, 6]}
    own = {"x": np.array([1, 0, 0, 0, 1, 0], bool)}
    trace = Trace.from_ticks(np.arange(6), Fraction(1, 4), Fraction(0), signals, own)
    assert stretches(parse("rate(x) == 10 & rate(y) == 4"), trace) == [
        Stretch(1, None, False, True)
    ]


def test_ago_and_at_recall_an_enum():
    trace = Trace([0, 1, 2, 3], {"mode": ["idle", "run", "stop", "run"], "p": [0, 1, 1, 1]})
    assert stretches(parse("ago(mode, 0.5) == run & mode != run"), trace) == [
        Stretch(2, 2.5, False, True)
    ]
    assert stretches(parse("mode != at(mode, rise(p))"), trace) == [Stretch(2, 3, False, True)]
    assert robustness(parse("F(ago(mode, 1) == stop)"), trace) == math.inf


@pytest.mark.parametrize(
    "formula",
    [
        "G(count(rise(x > 5), 100) <= 1)",
        "G(time(x > 5, 100) <= 1)",
        "G(max(x, 100) - min(x, 100) <= 2)",
        "G(abs(x - ago(x, 100)) <= 2)",
        "G(abs(rate(x)) <= 2)",
        "G(at(x, fall(x > 5)) == 4)",
        "G[2,inf] (mean(x, 2) <= 5)",
        "G[2,inf] (time(x < 5, 2) >= 1)",
    ],
)
def test_a_measure_starts_with_its_signal(formula):
    late = Trace([0, 1.9, 2.9, 3.9, 9], {"x": [NAN, 4, 6, 4, 4]})
    assert judge(parse(formula), late).verdict == "pass"
    assert judge(parse(formula), Trace([0, 9], {"x": [NAN, NAN]})).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("count(rise(x > 5), 100) <= 1", -1),
        ("count(rise(x > 5), 100) <= 2", 0),
        ("count(rise(x > 5), 3) <= 2", 1),
        ("time(x > 5, 100) <= 1.5", -1),
        ("time(x > 5, 100) <= 2.5", 0),
        ("time(x > 5, 100) <= 3", 1),
        ("max(x, 100) - min(x, 100) <= 8", -1),
        ("max(x, 100) <= 9", 0),
        ("abs(max(x, 100) - 20) <= 1", 0),
        ("mean(x, 100) <= 9", 0),
        ("mean(x, 3) <= 9", 1),
        ("ago(x, 3.5) <= 9", 0),
        ("at(x, rise(x < -1)) <= 9", 0),
    ],
)
def test_a_gap_leaves_open_only_what_it_could_change(formula, expected):
    trace = Trace(range(8), {"x": [0, 9, 0, NAN, 0, 9, 0, 0]})
    clock = Clock(parse(formula), trace)
    assert Evaluation(clock).of(parse(formula)).at(clock.last) == expected


def test_times_too_fine_for_64_bits():
    trace = Trace([0, Fraction(1, 3), 1 + Fraction(1, 10**30)], {"x": [0, 3, 0]})
    assert holds(parse("F(mean(x, 1) > 1.9) & G(mean(x, 1) < 2.1 & max(x, 1) < 4)"), trace)
    assert holds(parse("F(count(rise(x > 1), 1) == 1 & rate(x) == 9 & ago(x, 1) == 0)"), trace)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("max(mean(x, 1), 2) < 1", "max takes no time or mean"),
        ("mean(mode, 1) < 1", "mode holds text"),
        ("min(x, y) < 1", "duration y has no value"),
        ("mean(x, 1 - 1) < 1", "looks back over no time"),
        ("rate(z) < 1", "no signal z"),
    ],
)
def test_what_cannot_be_measured_is_named(formula, message):
    with pytest.raises(MonitorError, match=message):
        holds(parse(formula), Trace([0], {"x": [0], "mode": ["idle"]}))
