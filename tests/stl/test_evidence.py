import math
from fractions import Fraction

import pytest

from stl_grammar import evidence
from stl_grammar.parser import parse
from stl_grammar.trace import Trace
from stl_grammar.verdict import Court
from tests.stl import naive
from tests.stl.test_verdict import drawn


def court(formula, trace):
    return Court(parse(formula), trace)


@pytest.mark.parametrize(
    ("formula", "a", "b", "expected"),
    [
        ("G(a -> F[0,2] b)", "_#______", "_____#__", [(1, 3, 5)]),
        ("G(a -> F[0,1] b)", "#___#___", "__#_____", [(0, 1, 2), (4, 5, None)]),
        ("G(rise(a) -> F[2,3] b)", "_###____", "__#___#_", [(1, 4, 6)]),
        ("G(a -> F[0,1] b)", "#_______", "____??#_", [(0, 1, None)]),
        ("G(a -> (!b U[0,2] b))", "#_______", "____#___", [(0, 2, 4)]),
    ],
)
def test_when_a_response_was_due_and_when_it_came(formula, a, b, expected):
    found = evidence.violations(court(formula, drawn(a=a, b=b)))
    assert [(e.start, e.deadline.due, e.deadline.came) for e in found] == expected


def test_each_excursion_has_its_own_peak():
    trace = Trace(range(8), {"x": [0, 66, 0, 70, 78, 67, 0, -9]})
    found = evidence.violations(court("G(x <= 65 & x >= 0)", trace))
    told = [(e.start, e.end, e.limit.margin, e.limit.at) for e in found]
    assert told == [(1, 2, -1, 1), (3, 6, -13, 4), (7, 7, -9, 7)]


def test_a_limit_that_must_hold_for_a_while_is_looked_up_where_it_broke():
    trace = Trace(range(6), {"a": [1, 0, 0, 0, 0, 0], "x": [0, 0, 7, 0, 0, 99]})
    (found,) = evidence.violations(court("G(rise(!a) -> G[0,2] x < 5)", trace))
    assert (found.start, found.limit.at, found.limit.margin) == (1, 2, -2)


def test_the_worst_is_kept_however_late_it_comes():
    values = [0, 6] * 1500 + [0, 9, 0]
    found = evidence.violations(court("G x < 5", Trace(range(len(values)), {"x": values})))
    assert (len(found), found[-1].limit.margin) == (evidence.EPISODES_KEPT + 1, -4)


def test_the_closest_call():
    slowest = evidence.closest_call(court("G(a -> F[0,3] b)", drawn(a="#___#___", b="_##___##")))
    assert (slowest.start, slowest.deadline.due, slowest.deadline.came) == (4, 7, 6)
    trace = Trace(range(4), {"a": [1, 1, 1, 0], "x": [1, 4.5, 2, 9]})
    assert evidence.closest_call(court("G(a -> x < 5)", trace)).limit[1:] == (0.5, 1)


def test_the_evidence_agrees_with_the_verdict():
    for seed in range(400):
        formula, times, signals = naive.random_case(seed)
        case = Court(formula, Trace(times, signals))
        found = evidence.violations(case)
        assert bool(found) == (case.judgement.verdict == "fail"), seed
        if found:
            assert found[0].start == case.judgement.first_violation, seed
        for episode in found:
            late, excess, _ = episode.severity
            assert all(size >= 0 or size == -math.inf for size in (late, excess)), seed
        if case.judgement.verdict == "pass" and (call := evidence.closest_call(case)):
            assert max(call.severity[:2]) <= Fraction(0), seed
