import math
import random
from fractions import Fraction

import numpy as np
import pytest

from stl_grammar import steps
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
from stl_grammar.trace import Trace, TraceError
from tests.stl import naive


@pytest.mark.slow
def test_agrees_with_the_definitions_at_every_instant_of_2000_seeded_pairs(monkeypatch):
    for seed in range(2000):
        # Long signals are worked on in pieces. Half of the cases are cut as finely as can be.
        monkeypatch.setattr(steps, "PIECE", (1, 2, 100, 100)[seed % 4])
        formula, times, signals = naive.random_case(seed)
        clock = Clock(formula, Trace(times, signals))
        cells = range(2 * times[-1] + 4)
        for robust in (False, True):
            expected = naive.evaluator(formula, times, signals, robust)
            found = Evaluation(clock, robust=robust).of(formula)
            assert [found.at(c) for c in cells] == [expected(c / 2) for c in cells], (seed, robust)


@pytest.mark.parametrize("window", ["[0,7]", "(3,40]", "[2,19)", "(0,1)", "(5,90)"])
@pytest.mark.parametrize("shape", ["F{} x > 0", "H{} x > 0", "(x > -80) U{} (y > 80)"])
def test_windows_over_many_uneven_rows(shape, window, monkeypatch):
    monkeypatch.setattr(steps, "PIECE", 25)
    rng = random.Random(window)
    times = [0, *sorted(rng.sample(range(1, 400), 150))]
    signals = {name: [rng.randint(-99, 99) for _ in times] for name in "xy"}
    formula = parse(shape.format(window))
    expected = naive.evaluator(formula, times, signals, robust=True)
    found = Evaluation(Clock(formula, Trace(times, signals)), robust=True).of(formula)
    cells = range(0, 800, 47 if "U" in shape else 1)
    assert [found.at(c) for c in cells] == [expected(c / 2) for c in cells]


@pytest.mark.parametrize("start", [0.0, 0.1, 86400.7, 1_700_000_000.1])
def test_rounding_cannot_move_a_row_across_a_deadline(start):
    trace = Trace([start, start + 0.1, start + 0.1 + 0.2], {"a": [0, 1, 1], "b": [0, 0, 1]})
    assert holds(parse("G(a -> F[0,0.2] b)"), trace)
    assert not holds(parse("G(a -> F[0,0.2) b)"), trace)
    assert not holds(parse("G(a -> F[0,0.199999] b)"), trace)


def test_a_value_on_the_edge_of_a_tolerance_is_inside_it():
    trace = Trace([0, 1], {"v": [3.4, 3.2]})
    assert holds(parse("G(abs(v - 3.3) <= 0.1)"), trace)
    assert robustness(parse("G(abs(v - 3.3) <= 0.1)"), trace) == 0
    assert not holds(parse("F(abs(v - 3.3) < 0.1)"), trace)
    assert not holds(parse("G(abs(v - 3.3) <= 0.1)"), Trace([0], {"v": [3.400000000001]}))


def test_a_narrow_float_means_the_number_that_it_prints_as():
    assert holds(parse("x <= 0.1"), Trace([0], {"x": np.array([0.1], np.float32)}))


def test_fractions_are_exact_beyond_any_float():
    tiny = Fraction(1, 10**30)
    trace = Trace([0, Fraction(1, 3), 1 + tiny], {"x": [1, 1 + tiny, 2]})
    assert holds(parse("F[0,1] x > 1 & G[0,1] x < 2 & !F[0,0.3333] x > 1"), trace)


def test_an_edge_is_one_instant_and_is_never_lost():
    trace = Trace([0, 5, 5.000000001, 1e5], {"a": [True, False, True, True]})
    instant = Fraction("5.000000001")
    assert stretches(parse("rise(a)"), trace) == [Stretch(instant, instant)]
    assert stretches(parse("F[1,2) fall(a)"), trace) == [Stretch(3, 4, True, False)]
    assert stretches(parse("O fall(a)"), trace) == [Stretch(5, None, False, True)]


def test_until_lets_a_clean_hand_over_pass():
    trace = Trace([0, 2], {"p": [True, False], "q": [False, True]})
    assert holds(parse("p U q"), trace)
    assert not holds(parse("p U (p & q)"), trace)


def test_a_name_is_an_enum_value_unless_the_trace_has_that_signal():
    assert holds(parse("mode == cruise"), Trace([0], {"mode": ["cruise"]}))
    assert holds(parse("mode == wanted"), Trace([0], {"mode": ["off"], "wanted": ["off"]}))
    assert holds(parse("mode == cruise"), Trace([0], {"mode": [3], "cruise": [3]}))
    assert holds(parse("gear != 3 & F gear == 3"), Trace([0, 1], {"gear": ["P", "3"]}))


def test_parameters_fill_windows_and_constants():
    formula, trace = parse("F[0,T] x > limit"), Trace([0, 2], {"x": [0, 7]})
    assert robustness(formula, trace, parameters={"T": Fraction(2), "limit": Fraction(5)}) == 2
    with pytest.raises(MonitorError, match="duration T has no value"):
        holds(formula, trace)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("G speed > 0", "no signal speed"),
        ("G mode", "mode holds text"),
        ("mode > 1", "mode holds text"),
        ("1 / x > 0", "division by zero"),
    ],
)
def test_what_cannot_be_evaluated_is_named(formula, message):
    with pytest.raises(MonitorError, match=message):
        holds(parse(formula), Trace([0], {"x": [0], "mode": ["idle"]}))


@pytest.mark.parametrize(
    ("times", "values", "message"),
    [
        ([], [], "at least one row"),
        ([0, 2, 1], [0, 0, 0], "backwards in row 3"),
        ([0, math.nan], [0, 0], "Row 2 has no time"),
        ([0, 1], [0], "1 values for 2 times"),
        ([0, 1], [0, None], "only numbers"),
    ],
)
def test_rows_that_make_no_trace(times, values, message):
    with pytest.raises(TraceError, match=message):
        Trace(times, {"x": values})
