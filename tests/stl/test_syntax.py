import json
import random
import runpy
import subprocess
import sys
from fractions import Fraction

import pytest

from stl_grammar.parser import MAX_DEPTH, StlSyntaxError, parse
from stl_grammar.printer import safe_name, to_text
from stl_grammar.readback import read_back
from stl_grammar.tree import Compare, Flag, Name, Number
from tests.shared import shared_path
from tests.stl import random_trees


@pytest.mark.parametrize(
    "text",
    [
        "G(speed <= 120)",
        "G((a & !c) -> F[0,1] b)",
        "G(G[0,3] a -> F[3,4] b)",
        "G(p -> F[0,2] (x < 5))",
        "G(rise(a) -> (G[0,1) !b & F[1,3] b))",
        "G(a -> F[0,1] G[0,5] b)",
        "G(a -> (b U c))",
        "G(a -> G !b)",
        "!b W a",
        "G[2,inf] (mode == cruise)",
        "F(0,1] a",
        "G(abs(x - setpoint) <= 0.02 * abs(setpoint))",
        "F[T_hold,T_hold + 0.5] (x > -40)",
        "x * (1/3) < 1 / 3",
        "G(F - 3 <= G)",
        'G("F" -> always_on)',
        "(a & b) | c",
        "a -> (b -> c)",
    ],
)
def test_our_spelling_prints_as_it_was_written(text):
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("always (a implies eventually[0:2] b)", "G(a -> F[0,2] b)"),
        ("□(a ∧ ¬b → ◇[0,2] x ≥ 3 ∨ c)", "G((a & !b) -> (F[0,2] (x >= 3) | c))"),
        ("[] (a && b || ~c => <> d)", "G(((a & b) | !c) -> F d)"),
        ("alw_[0,5] (ev_[0,1] (x = 1))", "G[0,5] F[0,1] (x == 1)"),
        ("historically[0,1] a AND once b", "H[0,1] a & O b"),
        ("a until[0,200ms] b <=> c since[1 s;2 min] d", "(a U[0,0.2] b) <-> (c S[1,120] d)"),
        ("G F[0,10] b", "G(F[0,10] b)"),
        ("G[2,∞) x !== −1e-3", "G[2,inf] (x != -0.001)"),
        ("11.5 <= v <= 12.5", "11.5 <= v & v <= 12.5"),
        ("a == true & b == False & c != false", "a & !b & c"),
        ("mode == 'cruise'", "mode == cruise"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("!a U x < 70 & c", "(!a U (x < 70)) & c"),
        ("\ufeffG(mode == “cruise”\u00a0–> x > –5)", "G(mode == cruise -> x > -5)"),
        ("a --> b ==> c", "a -> (b -> c)"),
        ("x<-3", "x < -3"),
        ("x/2/3 > 0", "x / 2 / 3 > 0"),
        ("F -x > 3", "F(-x > 3)"),
        ("F-x > 3", "F - x > 3"),
        ("G(a\n  -> b)", "G(a -> b)"),
    ],
)
def test_other_spellings(text, ours):
    assert to_text(parse(text)) == ours


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected a signal, a number or '(', found the end"),
        ("G(a -> )", 8, "expected a signal, a number or '(', found ')'"),
        ("G(a -> b", 9, "expected ')', found the end"),
        ("a b", 3, "expected an operator or the end, found 'b'"),
        ("a $ b", 3, "found '$'"),
        ("F[0 2] a", 5, "expected an operator or ',', found '2'"),
        ("a U b U c", 7, "needs brackets"),
        ("G(x + 1)", 3, "expected a condition"),
        ("(a & b) > 1", 2, "expected a number"),
        ("F[2,1] a", 2, "ends before it starts"),
        ("F[1,1) a", 2, "empty"),
        ("F[-1,1] a", 2, "negative"),
        ("age < 10 ms", 7, "bare number"),
        ("x / 0 > 1", 3, "division by zero"),
        ("x > 1e999999999", 5, "too many digits"),
        ("!" * 5000 + "a", MAX_DEPTH + 2, "nested more than"),
        ("x" + " + x" * 5000 + " > 0", 1, "nested more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_gives_the_column_and_the_cause(text, column, message):
    with pytest.raises(StlSyntaxError) as caught:
        parse(text)
    assert message in caught.value.message
    assert caught.value.column == column


def test_the_deepest_formula_can_be_printed_and_read_back():
    formula = parse("F[0,1] " * MAX_DEPTH + "a")
    assert parse(to_text(formula)) == formula
    assert read_back(formula).count("within 1 s") == MAX_DEPTH - 1


def test_numbers_are_exact():
    assert parse("x < 0.1") == Compare("<", Name("x"), Number(Fraction(1, 10)))
    assert parse("x < -1/3") == Compare("<", Name("x"), Number(Fraction(-1, 3)))


def test_parsing_a_printed_formula_gives_the_same_tree():
    rng = random.Random(1)
    for _ in range(2000):
        formula = random_trees.formula(rng, 3, random_trees.ODD_NAMES)
        assert parse(to_text(formula)) == formula, to_text(formula)


def test_damaged_text_parses_or_gives_a_syntax_error():
    rng, refused = random.Random(2), 0
    for _ in range(500):
        text = to_text(random_trees.formula(rng, 3))
        cut = rng.randrange(len(text))
        text = (
            text[:cut] + rng.choice(["", "(", "]", "U", "-", ".", '"', "\0", "٣"]) + text[cut + 1 :]
        )
        try:
            formula = parse(text)
        except StlSyntaxError as error:
            refused += 1
            assert 1 <= error.column <= len(text) + 1
        else:
            assert parse(to_text(formula)) == formula
    assert refused > 100


@pytest.mark.parametrize("text", [*random_trees.ODD_NAMES, "", "%", "2nd stage"])
def test_a_safe_name_needs_no_quotes(text):
    name = safe_name(text)
    assert to_text(Flag(name)) == name
    assert parse(f"G {name}").operand == Flag(name)
    assert safe_name(name) == name


def test_the_benchmarks_own_parser_reads_our_text_as_we_do():
    oracle = runpy.run_path(str(shared_path("bench/oracle.py")))
    lines = shared_path("bench/dev.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [
        text.replace("rise?", "rise") for line in lines for text in json.loads(line).get("stl", [])
    ]
    assert texts
    for text in texts:
        assert oracle["parse"](to_text(parse(text))) == oracle["parse"](text)


def test_printing_loads_no_heavy_library():
    code = "import sys, stl_grammar.parser, stl_grammar.readback; print({'lark', 'z3', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
