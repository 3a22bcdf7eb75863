import math
import random
from collections import Counter

import pytest

from stl_grammar.monitor import Clock, Evaluation, holds
from stl_grammar.parser import parse
from stl_grammar.rules import rules_of
from stl_grammar.trace import Trace
from stl_grammar.tree import UNBOUNDED, Temporal
from stl_grammar.verdict import judge
from tests.stl import naive


def drawn(**signals):
    """One character a second: `#` is true, `_` false and `?` unknown."""
    levels = {"#": 1, "_": 0, "?": math.nan}
    rows = {name: [levels[mark] for mark in marks] for name, marks in signals.items()}
    return Trace(range(len(next(iter(rows.values())))), rows)


@pytest.mark.parametrize(
    ("formula", "a", "b", "verdict", "first_violation", "left_out"),
    [
        ("G(a -> F[0,2] b)", "_#______", "___#____", "pass", None, 0),
        ("G(a -> F[0,2] b)", "_#______", "____#___", "fail", 1, 0),
        ("G(a -> F[0,2] b)", "________", "________", "not-triggered", None, 0),
        ("G(a -> F[0,2] b)", "______#_", "________", "inconclusive", None, 1),
        ("G(a -> F[0,2] b)", "_#____#_", "__#_____", "pass", None, 1),
        ("G(a -> F[0,2] b)", "_____#__", "________", "fail", 5, 1),
        ("G(a -> F[0,9] b)", "______#_", "_______#", "pass", None, 0),
        ("G(a -> G[0,9] b)", "_____#__", "_____##_", "fail", 5, 0),
        ("G(a -> F b)", "#____#__", "__#_____", "inconclusive", None, 0),
        ("G(a -> F b)", "#____#__", "______#_", "pass", None, 0),
        ("G(a -> F[0,1] G b)", "_#______", "__######", "inconclusive", None, 0),
        ("G(a -> F[0,2] (b U !a))", "_#_____#", "_#______", "pass", None, 1),
        ("G(rise(a) -> b)", "###_____", "________", "not-triggered", None, 0),
        ("G(rise(a) -> F[0,1] b)", "___#####", "________", "fail", 3, 0),
        ("G(G[0,3] a -> F[3,4] b)", "_####___", "________", "fail", 1, 0),
        ("G(G[0,3] a -> F[3,4] b)", "_###____", "________", "not-triggered", None, 0),
        ("G F[0,3] a", "#__#__#_", "________", "pass", None, 1),
        ("G F[0,30] a", "________", "________", "inconclusive", None, 1),
        ("G[0,20] a", "########", "________", "inconclusive", None, 1),
        ("G[2,4] a", "__###___", "________", "pass", None, 0),
        ("G[2,20] a", "__###___", "________", "fail", 5, 1),
        ("G[9,inf] a", "########", "________", "inconclusive", None, 1),
        ("F[0,5] a", "________", "________", "fail", 0, 0),
        ("!F a", "________", "________", "pass", None, 0),
        ("!b W a", "_____#__", "___#____", "fail", 3, 0),
        ("G(a -> b) & G(b -> a)", "_#___#__", "_#_#____", "fail", 3, 0),
        ("G(a -> b) & G(a & b -> a)", "________", "________", "not-triggered", None, 0),
        ("G(a -> b)", "??______", "???_____", "not-triggered", None, 1),
        ("G(a -> b)", "_#______", "???_____", "inconclusive", None, 1),
        ("G a", "??######", "________", "pass", None, 1),
        ("G a", "????????", "________", "inconclusive", None, 1),
    ],
)
def test_verdicts(formula, a, b, verdict, first_violation, left_out):
    found = judge(parse(formula), drawn(a=a, b=b))
    assert (found.verdict, found.first_violation, found.left_out) == (
        verdict,
        first_violation,
        left_out,
    )


def test_obligations_are_counted_by_stretches_of_the_trigger():
    found = judge(parse("G(a -> F[0,1] b)"), drawn(a="_#__#__#___#", b="__#_________"))
    assert (found.decided, found.violated, found.left_out) == (3, 2, 1)


def test_robustness_leaves_out_what_the_log_cannot_decide():
    trace = Trace([100, 101, 102, 109, 110], {"a": [1, 0, 0, 1, 1], "x": [0, 8, 0, 0, 0]})
    assert judge(parse("G(a -> F[0,2] x > 5)"), trace).robustness == 3
    failed = judge(parse("G(x <= 6)"), trace)
    assert (failed.robustness, failed.first_violation) == (-2, 101)


def test_no_continuation_of_a_log_overturns_what_was_decided():
    verdicts = Counter()
    for seed in range(500):
        formula, times, signals = naive.random_case(seed)
        rng = random.Random(seed)
        later = [times[-1] + step for step in (0.5, 1, 2, 4)]
        more = naive.random_rows(rng, later)
        log = Trace(times, signals)
        longer = Trace(times + later, {name: signals[name] + more[name] for name in signals})
        decided = Evaluation(Clock(formula, log), finite=True).of(formula).at(0)
        found = judge(formula, log)
        verdicts[found.verdict] += 1
        if decided:
            assert holds(formula, longer) == (decided > 0), seed
        assert (found.verdict == "fail") == (decided < 0), seed
        if found.robustness:
            assert (found.robustness < 0) == (found.verdict == "fail"), seed
    assert len(verdicts) == 4


def test_the_robustness_of_a_rule_is_its_least_margin_over_the_decided_instants():
    for seed in range(300):
        body, times, signals = naive.random_case(seed)
        formula, trace = Temporal("G", UNBOUNDED, body), Trace(times, signals)
        found = judge(formula, trace)
        if found.robustness is not None and [rule.body for rule in rules_of(formula)] == [body]:
            clock = Clock(formula, trace)
            truth = Evaluation(clock, finite=True).of(body)
            margin = Evaluation(clock, finite=True, robust=True).of(body)
            decided = [cell for cell in range(clock.last + 1) if truth.at(cell)]
            assert found.robustness == min(map(margin.at, decided)), seed
