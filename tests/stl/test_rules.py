import pytest

from stl_grammar.monitor import holds
from stl_grammar.parser import parse
from stl_grammar.printer import to_text
from stl_grammar.rules import rules_of
from stl_grammar.trace import Trace
from stl_grammar.tree import conjunction
from tests.stl import naive


@pytest.mark.parametrize(
    ("formula", "rules"),
    [
        ("G(a <-> b)", ["G(a -> b)", "G(!a -> !b)"]),
        ("G(a -> (b & (c -> d) & e))", ["G((a & c) -> d)", "G(a -> (b & e))"]),
        ("!F[0,5] (x > 1) & G G a", ["G[0,5] (x <= 1)", "G a"]),
    ],
)
def test_each_trigger_gets_a_rule(formula, rules):
    assert [to_text(rule.formula) for rule in rules_of(parse(formula))] == rules


def test_the_rules_together_mean_what_the_formula_does():
    for seed in range(500):
        formula, times, signals = naive.random_case(seed)
        together, trace = (
            conjunction(*(r.formula for r in rules_of(formula))),
            Trace(times, signals),
        )
        assert holds(together, trace) == holds(formula, trace), seed
