import json
import random
import re
import shutil
import subprocess
from fractions import Fraction

import pytest

from stl_grammar import tree
from stl_grammar.export import Entry, Omission, Specification, Variable, export
from stl_grammar.parser import parse
from tests.stl import naive, naive_measures

MODE = Variable("mode", "enum", values=naive.MODES)
HOSTILE = "50% of $x_1 & {y} ≤ 3 °C ± 2 µs, 5 Ω \\input{/none} ^~# */ 速度 🙂\nout = 1\r[x] := y"


def exported(dialect, *formulas, variables=(MODE,), text=""):
    entries = tuple(Entry(f"R-{n}", parse(f), text) for n, f in enumerate(formulas, 1))
    return export(Specification(entries, variables), dialect)


def statement(dialect, formula):
    return re.search(r"^R_1 :?= (.*)", exported(dialect, formula).text, re.MULTILINE)[1]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("G(a -> F[0,0.25] x != -1)", "alw ((a[t] >= 0.5) => (ev_[0,0.25] (not (x[t] == (-1)))))"),
        ("x > 0 U y > 0", "((x[t] > 0) or (y[t] > 0)) until (y[t] > 0)"),
        ("x > 0 U[1,2] (x > 0 & y > 0)", "(x[t] > 0) until_[1,2] ((x[t] > 0) and (y[t] > 0))"),
        ("H[0,3] mode == cruise", "not (once_[0,3] (not (abs(mode[t] - 1) <= 0.5)))"),
        ("G[2,inf] true_speed < t", "alw_[2,2] (alw (TRUE_speed[t] < t_1[t]))"),
    ],
)
def test_breach_spelling(formula, expected):
    assert statement("breach", formula) == expected


@pytest.mark.parametrize(
    ("dialect", "formula", "reason"),
    [
        ("rtamt", "G[0,1) a", "no open windows, as in `G[0,1)`"),
        ("rtamt", "F[0,T_max] a", "T_max in `F[0,T_max]` has no value"),
        ("rtamt", "F[0,1/3] a", "only decimals"),
        ("rtamt", "F[3,1+1] a", "holds no time"),
        ("rtamt", "mode > 1", "how enum values are numbered"),
        ("breach", "G(rise(a) -> b)", "no `rise`"),
        ("rtamt", "mean(x, T) < 1", "T in `mean(x, T)` has no value"),
        ("breach", "ago(mode, 1) == idle", "how enum values are numbered"),
        ("rtamt", "(a W " * 40 + "b" + ")" * 40, "too long"),
        ("rtamt", "rise(" * 40 + "b" + ")" * 40, "too long"),
        ("rtamt", "(a S " * 40 + "b" + ")" * 40, "too long"),
        ("breach", "(a <-> " * 40 + "b" + ")" * 40, "too long"),
        ("breach", "a S b", "no `S`"),
        ("breach", "a U[1,2] b", "hand-over, unlike `U[1,2]`"),
    ],
)
def test_what_a_tool_cannot_say_is_refused_by_name(dialect, formula, reason):
    result = exported(dialect, formula, "G speed < 3")
    assert result.labels == ("R-2",)
    assert reason in result.omitted[0].reason
    assert "NOT EXPORTED: R-1" in result.text
    assert "R_1" not in result.text


@pytest.mark.parametrize(("dialect", "mark"), [("rtamt", "//"), ("breach", "#")])
def test_a_requirements_words_stay_in_their_comment(dialect, mark):
    def code(text):
        lines = exported(dialect, "G a", text=text).text.splitlines()
        return [line for line in lines if not line.startswith(mark)]

    assert code(HOSTILE) == code("")


def test_an_enum_keeps_the_numbers_that_it_takes_as_they_are():
    gear = (Variable("gear", "enum"),)
    text = exported("rtamt", "gear == park | gear == 0 | reverse == gear", variables=gear).text
    assert "park = 1, reverse = 2" in text


def test_an_undeclared_enum_value_is_remarked_on():
    assert "taken for a signal" in exported("rtamt", "mode == cruise", variables=()).text


@pytest.mark.parametrize("dialect", ["rtamt", "breach"])
def test_a_measure_is_an_input_that_the_file_defines(dialect):
    formula = "G(count(rise(p), 600) <= 3 & rate(v + 1) < rate(v - 1))"
    result = exported(dialect, formula, variables=(Variable("v", unit="V"),))
    words = re.sub(r"\s+(?://|#)?\s*", " ", result.text)
    assert not result.omitted
    assert "input count_rise_p_600. It is the number of times in the last 600 s that p" in words
    assert "input rate_v_1_1. It is the rate of change of (v - 1), with v in V." in words
    assert "stands for rate(v + 1); in V/s" in words
    assert "rate_v_1_1" in statement(dialect, formula)


def rebuilt(node):
    if "low" in node:
        high = node["high"] and rebuilt(node["high"])
        return tree.Window(rebuilt(node["low"]), high, node["low_open"], node["high_open"])
    if "op" not in node:
        ((kind, value),) = node.items()
        if kind == "number":
            return tree.Number(Fraction(value))
        return {"flag": tree.Flag, "constant": tree.Constant}.get(kind, tree.Name)(value)
    op, parts = node["op"], [rebuilt(part) for part in node["args"]]
    if "window" in node:
        return (tree.Temporal if len(parts) == 1 else tree.Until)(
            op, rebuilt(node["window"]), *parts
        )
    if op in ("rate", "at"):
        return (tree.Rate if op == "rate" else tree.At)(*parts)
    if op in naive_measures.MEASURES:
        kind = tree.Tally if op in ("count", "time") else tree.Moving
        return kind(op, parts[0], tree.last(parts[1]))
    if op in ("abs", "!"):
        return (tree.Abs if op == "abs" else tree.Not)(*parts)
    if op in ("&", "|"):
        return tree.Junction(op, tuple(parts))
    kinds = {"rise": tree.Edge, "fall": tree.Edge, "->": tree.Conditional, "<->": tree.Conditional}
    return kinds.get(op, tree.Arithmetic if op in "+-*/" else tree.Compare)(op, *parts)


def seeded_entries(count):
    plain = [naive.random_formula(random.Random(n), 3) for n in range(count - 16)]
    measured = [naive_measures.random_case(n)[0] for n in range(16)]
    return tuple(Entry(f"R-{n}", formula) for n, formula in enumerate(plain + measured))


def test_json_holds_the_whole_tree():
    entries = seeded_entries(200)
    document = json.loads(export(Specification(entries, (MODE,)), "json").text)
    assert [rebuilt(r["tree"]) for r in document["requirements"]] == [e.formula for e in entries]
    types = {signal["name"]: signal["type"] for signal in document["signals"]}
    assert types == {"p": "boolean", "q": "boolean", "x": "number", "y": "number", "mode": "enum"}


def test_latex_spelling():
    text = exported("latex", "G(rise(a_1) -> !b U(0,T] x / 2 >= 1/3)").text
    assert (
        r"$\stlop{G}\,(\operatorname{rise}(\stlname{a\_1}) \rightarrow (\lnot \stlname{b} "
        r"\mathbin{\stlop{U}_{(0,\stlname{T}]}} (\stlname{x} / 2 \ge \tfrac{1}{3})))$"
    ) in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_words(tmp_path):
    every_latin = "".join(map(chr, range(0x20, 0x250))) + "–—‘’“”„…•€™≥≠≈→∞Δμαβθπστω−"
    entries = (*seeded_entries(100), Entry(HOSTILE, parse('"a%b" > 1'), every_latin, (HOSTILE,)))
    specification = Specification(entries, (MODE,), HOSTILE, (Omission(HOSTILE, HOSTILE),))
    (tmp_path / "spec.tex").write_text(export(specification, "latex").text, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "spec.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
