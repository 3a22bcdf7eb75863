import random

import pytest

from stl_grammar.parser import parse
from stl_grammar.printer import to_text
from stl_grammar.readback import read_back
from stl_grammar.tree import Constant, walk
from tests.stl import random_trees


@pytest.mark.parametrize(
    ("formula", "english"),
    [
        ("G(speed <= 120)", "At all times, speed is at most 120 km/h."),
        ("G(abs(speed - 50) <= 2)", "At all times, speed is within 2 km/h of 50 km/h."),
        ("G(speed * gap < 9)", "At all times, speed * gap is below 9."),
        ("G((a & !c) -> F[0,1] b)", "Whenever a is true and c is false, b is true within 1 s."),
        ("G((a | b) & c -> d)", "Whenever (a is true or b is true) and c is true, d is true."),
        ("G(a | b & c -> d)", "Whenever a is true or (b is true and c is true), d is true."),
        ("G(G[0,3] a -> F[3,4] b)", "Whenever a is true for 3 s without a break, b is true within 1 s of the end of that time."),
        ("G(rise(a) -> F[0,1] G[0,5] b)", "Whenever a becomes true, then within 1 s, (b is true throughout the next 5 s)."),
        ("G(a -> b U c)", "Whenever a is true, b is true until c is true, which must happen eventually."),
        ("!b W a", "From the start, b is false until a is true, or for ever if that never happens."),
        ("G(b -> O[0,T] a)", "Whenever b is true, a is true at some time in the last T."),
        ("G[10,30] b & F[0,5] c", "At all times from 10 s to 30 s after the start, b is true. At some time in the first 5 s, c is true."),
    ],
)  # fmt: skip
def test_wording(formula, english):
    assert read_back(parse(formula), {"speed": "km/h"}) == english


def test_different_formulas_never_share_a_read_back():
    rng, seen = random.Random(3), {}
    for _ in range(20000):
        formula = random_trees.formula(rng, 3, ("a", "b"))
        if not any(isinstance(node, Constant) for node in walk(formula)):
            other = seen.setdefault(read_back(formula), formula)
            assert other == formula, (to_text(other), to_text(formula))
    assert len(seen) > 10000
