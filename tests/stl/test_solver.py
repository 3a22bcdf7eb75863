import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from stl_grammar import tree as t
from stl_grammar.parser import parse
from stl_grammar.printer import to_text
from stl_grammar.solver import (
    CancelledError,
    Declaration,
    Limits,
    Witness,
    satisfy,
    smt,
    tell_apart,
)
from stl_grammar.solver.core import Program
from stl_grammar.solver.refutation import Refutation
from stl_grammar.solver.search import Search
from stl_grammar.solver.signature import Signature, UnsupportedError
from tests.stl import naive_measures

PATIENT = Limits(seconds=60)


def solve(text, **domain):
    return satisfy(parse(text), domain, PATIENT)


@pytest.mark.parametrize(
    "text",
    [
        "x > 1 & x < 0",
        "G(x > 5) & F[100,200] x < 3",
        "G(a -> F[0,1] b) & F(a & G[0,1] !b)",
        "G[0,1) !b & G(0.5,2] b",
        "G a & F rise(a)",
        "rise(a)",
        "F(rise(a) & fall(a))",
        "(a U b) & G !b",
        "(a U[2,3] b) & F[0,1] !a",
        "O[1,2] a",
        "G(b -> O[0,5] a) & F(b & H[0,6] !a)",
        "F[0,T] a & G[0,T + 1] !a",
        "mode == cruise & mode == idle",
        "abs(x - 12) <= 0.5 & x > 13",
        "x * x < 0",
        "F(time(a, 10) > 10)",
        "F[0,5] (time(a, 10) > 5)",
        "F(count(rise(a), 5) > 1 & count(rise(a), 5) < 2)",
        "G(max(x, 1) <= 5) & F(x > 5)",
        "G(mean(x, 1) <= 5) & F(mean(x, 1) == 6)",
    ],
)
def test_impossible(text):
    assert solve(text).status == "impossible"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("G(a -> b)", "G(!b -> !a)"),
        ("G(a -> F[0,1] b) & G(c -> F[0,1] b)", "G(a | c -> F[0,1] b)"),
        ("F[0,1] F[0,2] a", "F[0,3] a"),
        ("G(abs(v - 12) <= 0.5)", "G(v >= 11.5) & G(v <= 12.5)"),
        ("a W b", "(a U b) | G a"),
        ("G(a -> G[0,5] b)", "G(O[0,5] a -> b)"),
        ("G(G[0,3] a -> F[3,4] b)", "G(G[0,3] a -> F[3,3] F[0,1] b)"),
        ("G(fall(a) -> b)", "G(rise(!a) -> b)"),
        ("G(a -> (b U c))", "G(!a | (b U c))"),
    ],
)
def test_equivalent(first, second):
    assert tell_apart(parse(first), parse(second), limits=PATIENT).status == "impossible"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("G(x < 5)", "G(x <= 5)"),
        ("F[0,1] a", "F[0,1) a"),
        ("G(a -> F[0,1] b)", "G(rise(a) -> F[0,1] b)"),
        ("G(a -> F[0,3600] b)", "G(a -> F[0,3600.001] b)"),
        ("a U b", "a W b"),
        ("G(a -> F[0,T] b)", "G(a -> F[0,2 * T] b)"),
        ("G(G[0,3] a -> F[3,4] b)", "G(H[0,3] a -> F[0,1] b)"),
    ],
)
def test_different(first, second):
    first, second = parse(first), parse(second)
    witness = tell_apart(first, second, limits=PATIENT).witness
    assert witness.satisfies(first) != witness.satisfies(second)


def test_a_trace_that_needs_more_switches_than_the_bound_is_unknown_not_impossible():
    outcome = satisfy(parse("G(F[0,1] a & F[0,1] !a)"), limits=Limits(switches=3, seconds=60))
    assert (outcome.status, outcome.timed_out) == ("unknown", False)
    assert "up to 3 switching points" in outcome.reason


def test_a_witness_is_short_and_round():
    witness = solve("speed <= 120 & F G[0,0.25] speed > 120").witness
    assert witness.times == (0, Fraction(1, 10))
    assert witness.values == {"speed": (110, 130)}


def test_declared_ranges_and_values_bind():
    percent = Declaration(range=(Fraction(0), Fraction(100)))
    assert solve("F(charge > 100)", charge=percent).status == "impossible"
    assert solve("F(charge >= 100)", charge=percent).witness.values == {"charge": (100,)}
    gear = Declaration("enum", values=("park", "drive"))
    assert solve("gear != park & gear != drive", gear=gear).status == "impossible"
    assert solve("park != gear", gear=gear).witness.values == {"gear": ("drive",)}
    assert solve("gear != park & gear != drive").witness.values == {"gear": ("(other)",)}


def test_a_name_after_equals_is_a_signal_when_something_shows_it_to_be():
    assert solve("x == y & x == z & y > 0").status == "found"
    assert solve("x == y & x == z", x=Declaration()).status == "found"
    assert solve("x == y & x == z", y=Declaration("enum")).status == "found"
    assert solve("state == fault & !fault").status == "found"


@pytest.mark.parametrize(
    ("text", "reason"),
    [("F[0,T * T] a", "not a sum of durations"), ("x * x == 2", "monitor does not confirm"), ("m == on & m", "both as an enum")],
)  # fmt: skip
def test_unknown_says_why(text, reason):
    outcome = solve(text)
    assert (outcome.status, outcome.witness) == ("unknown", None)
    assert reason in outcome.reason


def test_time_limit_and_cancelling():
    assert satisfy(parse("a"), limits=Limits(seconds=0)).timed_out
    with pytest.raises(CancelledError):
        satisfy(parse("a"), limits=Limits(cancelled=lambda: True))


def test_threads_do_not_disturb_each_other():
    texts = [f"G(a -> F[0,{k}] b) & F(a & G[0,5] !b)" for k in range(1, 11)] * 3
    with ThreadPoolExecutor(4) as pool:
        statuses = [outcome.status for outcome in pool.map(solve, texts)]
    assert statuses == (["impossible"] * 5 + ["found"] * 5) * 3


def random_formula(rng, depth):
    def below():
        return random_formula(rng, depth - 1)

    low = rng.choice([0, 0, 1, 2])
    high = rng.choice([None, low, low + 1, low + 2])
    end = None if high is None else t.Number(Fraction(high))
    opens = rng.random() < 0.3, high is not None and rng.random() < 0.3
    window = t.Window(t.Number(Fraction(low)), end, *opens)
    match rng.randrange(8) if depth else 0:
        case 0:
            return rng.choice([t.Flag("a"), t.Flag("b"), t.Not(t.Flag("a"))])
        case 1:
            return t.Junction(rng.choice("&|"), (below(), t.Not(below())))
        case 2:
            return t.Conditional(rng.choice(["->", "<->"]), below(), below())
        case 3:
            return t.Edge(rng.choice(["rise", "fall"]), below())
        case 4 | 5:
            return t.Until(rng.choice("UWS"), window, below(), below())
    return t.Temporal(rng.choice("GFHO"), window, below())


def random_cases(seed, count):
    """A formula that the monitor finds true of a trace, and that trace."""
    rng = random.Random(seed)
    for _ in range(count):
        later = t.Number(Fraction(rng.randrange(8), 2))
        formula = t.Temporal("F", t.Window(later, later), random_formula(rng, 3))
        times = (Fraction(0), *(Fraction(k, 2) for k in sorted(rng.sample(range(1, 9), 2))))
        values = {name: tuple(rng.random() < 0.5 for _ in times) for name in "ab"}
        witness = Witness(times, values, {})
        yield (formula if witness.satisfies(formula) else t.Not(formula)), witness


def test_the_search_judges_a_given_trace_as_the_monitor_does():
    for formula, witness in random_cases(seed=1, count=400):
        search = Search(Program(formula, Signature([formula], {})), 2, smt.Budget(60, None))
        for row in (1, 2):
            search.query.require(f"(= t{row} {smt.number(witness.times[row])})")
        for name, cells in search.cells.items():
            for cell, value in zip(cells, witness.values[name], strict=True):
                search.query.require(cell if value else smt.negated(cell))
        assert search.query.is_satisfiable(), (to_text(formula), witness)


def pinned(witness):
    """A formula that only this trace satisfies."""
    bounds = [*map(t.Number, witness.times), None]
    return [
        t.Temporal("G", t.Window(low, high, False, high is not None), t.Flag(name) if value else t.Not(t.Flag(name)))
        for name, values in witness.values.items()
        for low, high, value in zip(bounds, bounds[1:], values, strict=False)
    ]  # fmt: skip


def refuted(formula):
    refutation = Refutation(Program(formula, Signature([formula], {})), smt.Budget(60, None))
    refutation.deepen()
    refutation.deepen()
    return not refutation.query.is_satisfiable()


@pytest.mark.slow
def test_what_a_trace_satisfies_is_never_refuted():
    proofs = 0
    for formula, witness in random_cases(seed=2, count=120):
        assert not refuted(t.conjunction(formula, *pinned(witness))), (to_text(formula), witness)
        proofs += refuted(t.conjunction(t.Not(formula), *pinned(witness)))
    assert proofs > 90


def test_a_trace_with_measures_is_found_just_where_the_monitor_accepts_it():
    found = 0
    for seed in range(160):
        atom, times, signals = naive_measures.random_case(seed)
        times, signals = times[:3], {name: tuple(v[:3]) for name, v in signals.items()}
        instant = naive_measures.number(random.Random(seed).choice(["0.5", "1", "3", "7.25"]))
        formula = t.Temporal("F", t.Window(instant, instant), atom)
        witness = Witness(tuple(times), signals, {})
        # The search takes a crossing only at a row, so it may miss a trace, but must accept none.
        for claim in (formula, t.Not(formula)):
            try:
                program = Program(claim, Signature([claim], {}))
                search = Search(program, len(times) - 1, smt.Budget(60, None))
            except UnsupportedError:
                continue
            for row, time in enumerate(times):
                search.query.require(f"(= t{row} {smt.number(time)})" if row else smt.TRUE)
                for name, cells in search.cells.items():
                    value = signals[name][row]
                    text = str(value).lower() if name == "p" else smt.number(value)
                    search.query.require(f"(= {cells[row]} {text})")
            accepted, true = search.query.is_satisfiable(), witness.satisfies(claim)
            assert accepted == true or (true and t.is_sloped(atom.left)), (seed, to_text(claim))
            assert not (true and refuted(claim)), (seed, to_text(claim))
            found += accepted
    assert found > 120
