import random

import pytest

from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import to_text
from stl_grammar.readback import read_back
from stl_grammar.tree import Constant, has_measure, walk
from tests.stl import random_trees

MEASURES = ("count", "time", "mean", "min", "max", "ago", "rate", "at")


@pytest.mark.parametrize(
    ("formula", "english"),
    [
        ("count(rise(p), 600) <= 3", "the number of times in the last 600 s that p became true is at most 3"),
        ("count(fall(p) & v > 2, T) < 3", "the number of times in the last T that (p becomes false and v is above 2 V) is below 3"),
        ("time(p, 3600) <= 600", "the total time in the last 3600 s that p was true is at most 600 s"),
        ("time(v > 2, 10) <= 1", "the total time in the last 10 s that (v is above 2 V) is at most 1 s"),
        ("mean(v, 10) <= 50", "the mean of v over the last 10 s is at most 50 V"),
        ("max(v, 1) - min(v, 1) <= 0.2", "(the highest value of v over the last 1 s) minus (the lowest value of v over the last 1 s) is at most 0.2 V"),
        ("abs(v - ago(v, 0.5)) <= 2", "v is within 2 V of the value of v 0.5 s ago"),
        ("abs(rate(v)) <= 50", "the magnitude of the rate of change of v is at most 50 V/s"),
        ("v == at(v, rise(p))", "v is equal to the value of v the last time that p became true"),
    ],
)  # fmt: skip
def test_a_measure_is_printed_as_written_and_read_back_with_its_unit(formula, english):
    assert to_text(parse(formula)) == formula
    assert read_back(parse(f"G({formula})"), {"v": "V"}) == f"At all times, {english}."


def test_the_length_of_a_measure_may_have_a_unit():
    assert parse("min (x, 2 min) > 0") == parse("min(x, 120) > 0")


@pytest.mark.parametrize("name", MEASURES)
def test_a_signal_may_have_the_name_of_a_measure(name):
    for text in (f"G({name} -> F[0,{name}] (2 * {name} < 1))", f"{name} U(0,1] {name}"):
        assert to_text(parse(text)) == text
        assert not has_measure(parse(text))
    assert to_text(parse(f"mean({name}, 1) < {name}")) == f"mean({name}, 1) < {name}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("count(p, 5) < 3", r"count needs an edge: it is written count\(rise\(p\), seconds\)"),
        ("count(rise(p) | q, 5) < 3", "count needs an edge"),
        ("at(x, 5) < 3", "at needs an edge"),
        ("mean(x) < 3", r"mean is written mean\(x, seconds\)"),
        ("rate(x, 1) < 3", r"rate is written rate\(x\)"),
        ("max(x, 0) < 3", "must be above 0"),
        ("ago(x, -1) < 3", "must be above 0"),
        ("mean(x > 1, 2) < 3", "expected a number"),
        ("G(mean(x, 2))", "expected a condition"),
        ("F[0,mean(x, 2)] p", "a window cannot depend on a measure"),
    ],
)
def test_a_misused_measure_is_explained(text, message):
    with pytest.raises(StlSyntaxError, match=message):
        parse(text)


def test_random_measures_are_parsed_as_printed():
    rng = random.Random(1)
    for _ in range(500):
        formula = random_trees.measured(rng, (*MEASURES, *random_trees.ODD_NAMES))
        assert parse(to_text(formula)) == formula, to_text(formula)


def test_different_measures_never_share_a_read_back():
    rng, seen = random.Random(2), {}
    for _ in range(3000):
        formula = random_trees.measured(rng, ("a", "b"))
        if not any(isinstance(node, Constant) for node in walk(formula)):
            other = seen.setdefault(read_back(formula), formula)
            assert other == formula, (to_text(other), to_text(formula))
    assert len(seen) > 2000
