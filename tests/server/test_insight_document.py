from fractions import Fraction

import pytest

from clarifystl.insight import CancelledError, Claim, asking, check_document
from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.cache import Cache
from clarifystl_models.glossary import Glossary, Signal
from stl_grammar.parser import parse

GLOSSARY = Glossary(
    signals=(
        Signal("charge", unit="%", range=(Fraction(0), Fraction(100))),
        Signal("gear", type="enum", values=("park", "drive")),
    )
)


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(asking, "_SECONDS_A_QUESTION", 60.0)


@pytest.fixture
def questions(monkeypatch):
    asked, satisfy = [], asking.satisfy

    def counted(formula, *rest, **options):
        asked.append(formula)
        return satisfy(formula, *rest, **options)

    monkeypatch.setattr(asking, "satisfy", counted)
    return asked


def claims(text):
    return [Claim(f"R{n}", parse(part)) for n, part in enumerate(text.split(";"))]


def found(document, **options):
    report = check_document(document, glossary=GLOSSARY, **options)
    assert report["undecided"] == 0
    return [(finding["code"], finding["index"], finding["other"]) for finding in report["findings"]]


@pytest.mark.parametrize(
    "text",
    [
        "G(a -> v); G(b -> !v)",
        "G(x >= 50 -> v); G(x <= 50 -> !v)",
        "G(a -> G[0,5] !v); G(b -> F[0,2] v)",
        "G(a -> G[0,5] !v); G(G[0,3] b -> F[3,4] v)",
        "G(rise(a) -> (G[0,1) !v & F[1,3] v)); G(a -> F[0,0.5] v)",
        "G(x <= 120); G(boost -> F[0,5] x >= 150)",
        "G(x <= 120); G(x >= 130)",
        "G(count(rise(v), 60) <= 3); G[60,inf] (count(rise(v), 60) >= 5)",
        "G(max(x, 1) <= 120); G(a -> x >= 130)",
        "G(abs(rate(x)) <= 5); G(a -> rate(x) >= 6)",
        "G[0,20] !v; F[0,5] v",
        "G[0,20] x < 5; G[10,30] x > 6",
        "G(a -> mode == safe); G(b -> mode == run)",
        "G(a -> (v U c)); G(b -> !v)",
        "G(a -> G !v); G(b -> F v)",
        "G(door_open -> !v); G(start -> F[0,1] v)",
        "G(F[0,3] !v); G(a -> G[0,5] v)",
        "G(F[0,10] v); G(a -> G[0,30] !v)",
        "G(a -> F[0,1] G[0,5] v); G(b -> F[2,3] !v)",
        "G(x > 5 -> y > x); G(b -> y < 3)",
        "G(a -> G[0,T] !v); G(b -> F[0,T] v)",
    ],
)
def test_conflict(text):
    assert found(claims(text)) == [("conflict", 1, 0)]


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("G(a -> F[0,1] v); G(a -> F[0,2] v)", 1),
        ("G(x <= 130); G(x <= 120)", 0),
        ("G(a -> v); G(!v -> !a)", 1),
        ("G(a | b -> v); G(a -> F[0,1] v)", 1),
        ("G(a -> F[0,1] v); G(rise(a) -> F[0,1] v)", 1),
        ("G(a -> F[0,1] v); G(G[0,3] a -> F[3,4] v)", 1),
        ("G(F[0,10] v); G(F[0,5] v)", 0),
        ("G(a -> G[0,5] v) & G(b -> w); G(a -> G[0,2] v)", 1),
        ("G(x > 80 -> F[0,5] x < 60); G(x > 90 -> F[0,5] x < 70)", 1),
        ("G(abs(x - 12) <= 0.5); G(x < 13)", 1),
    ],
)
def test_redundant(text, index):
    assert found(claims(text)) == [("redundant", index, 1 - index)]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("G(x > 80 & x < 60)", "unsatisfiable", "No behaviour can satisfy this requirement."),
        ("G(a -> F[0,5] charge > 100)", "unsatisfiable", "once a is true. The glossary declares charge from 0 to 100 %."),
        ("G(a -> (G[0,1) !b & F[0,0.5] b))", "unsatisfiable", "once a is true"),
        ("G(charge > 110 -> v)", "vacuous", "it cannot be that charge is above 110 %"),
        ("G(rise(charge >= 0) -> v)", "vacuous", "never applies"),
        ("G(x > 80 & x < 60 -> v)", "vacuous", "never applies"),
        ("G(gear == reverse -> v)", "vacuous", "gear as one of park, drive"),
        ("G(x > 5 -> x > 3)", "vacuous", "Every behaviour satisfies"),
        ("G(a -> v) & G(b -> !v)", "conflict", "Two parts of this requirement conflict"),
    ],
)  # fmt: skip
def test_faults_of_one_requirement(text, code, words):
    [finding] = check_document(claims(text), glossary=GLOSSARY)["findings"]
    assert (finding["code"], finding["other"]) == (code, None)
    assert words in finding["message"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("G(x > 80 -> v); G(x < 70 -> !v)", id="hysteresis"),
        pytest.param("G(a -> F[0,1] v); G(b -> F[0,1] !v)", id="two deadlines can take turns"),
        pytest.param("G(a -> G[0,2] !v); G(a -> F[0,5] v)", id="wait, then act"),
        pytest.param("G(x <= 120); G(x > 130 -> F[0,1] alarm)", id="a fallback for a forbidden case"),
        pytest.param("G(x <= 120); G(x > 130 -> F[0,1] x < 100)", id="a recovery from a forbidden case"),
        pytest.param("G(mode == heat -> v); G(mode == cool -> !v)", id="modes exclude each other"),
        pytest.param("G(a -> v); G(b -> !v); G(!(a & b))", id="a third rule keeps the triggers apart"),
        pytest.param("G(run -> !v); G(stop -> F[0,1] v); G(go -> F[0,1] run)", id="the system can end the state"),
        pytest.param("G(a -> !v); G(b -> F v)", id="no deadline"),
        pytest.param("G[0,10] !v; G[20,30] v", id="separate windows"),
        pytest.param("G(x > 80 -> F[0,5] v); G(x > 100 -> F[0,1] v)", id="escalation"),
        pytest.param("G(charge <= 100); G(charge >= 10)", id="a limit that repeats the range"),
        pytest.param("G(a -> v); G(b & !a -> !v)", id="an exception"),
        pytest.param("G(F[0,1] v); G(F[0,1] !v)", id="needs endless switching"),
        pytest.param("G(m == on & m); G(F[0,T * T] m)", id="beyond the solver"),
    ],
)  # fmt: skip
def test_ordinary_pairs_raise_nothing(text):
    assert found(claims(text)) == []


def sets(text):
    report = check_document(claims(text), glossary=GLOSSARY)
    assert report["undecided"] == 0
    return [
        [f["other"], *(rival["index"] for rival in f.get("more", ())), f["index"]]
        for f in report["findings"]
        if f["code"] == "conflict"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "G(a -> p); G(b -> q); G !(p & q)",
        "G(a -> p); G(a -> q); G(!p | !q)",
        "G(a -> p); G(b -> F[0,1] q); !F(p & q)",
        "G(a -> G[0,5] p); G !(p & q); G(G[0,3] b -> F[3,4] q)",
        "G(a -> F[0,1] (p | q)); G(b -> G[0,2] !p); G(c -> G[0,2] !q)",
        "G(x + y <= 10); G(a -> x >= 6); G(b -> y >= 6)",
        "G(x < y); G(y < z); G(z < x)",
        "G(x + y + z <= 100); G(a -> x >= 40); G(b -> y >= 40); G(c -> z >= 40)",
        "G(x < y); G(y < z); G(z < w); G(a -> w < 5); G(b -> x > 5)",
        "G(x >= 5); G(a -> x <= 5); G(b -> x != 5)",
        "G(a -> light != red); G(b -> light != green); G(light == red | light == green)",
        "G(rise(a) -> G[0,2] !v); G(rise(a) -> G[2,5] !v); G(rise(a) -> F[0,5] v)",
        "G[0,2] !v; G[2,5] !v; F[0,5] v",
        "G(m == idle -> G[0,5] !v); G(m == idle & a -> F[0,1] m == run); G(m == run -> F[0,1] v)",
    ],
)
def test_a_conflict_that_takes_all(text):
    parts = text.split(";")
    assert sets(text) == [list(range(len(parts)))]
    for left_out in range(len(parts)):
        assert sets(";".join(parts[:left_out] + parts[left_out + 1 :])) == []


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("G(a -> F[0,1] p); G(b -> F[0,1] q); G !(p & q)", id="they can take turns"),
        pytest.param("G(a -> p); G(b -> q); G !(p & q); G !(a & b)", id="the triggers are kept apart"),
        pytest.param("G(x > 5 -> p); G(x < 3 -> q); G !(p & q)", id="the triggers exclude each other"),
        pytest.param("G(x + y <= 12); G(a -> x >= 6); G(b -> y >= 6)", id="it just fits"),
        pytest.param("G(m == idle -> G[0,1] !v); G(m == idle -> F[0,1] m == run); G(m == run -> F[0,1] v)", id="the hold ends in time"),
    ],
)  # fmt: skip
def test_ordinary_sets_raise_no_conflict(text):
    assert sets(text) == []


def test_a_conflict_of_three_names_only_those_and_tells_its_scenario():
    text = "G(d -> x >= 2); G(x + y <= 10); G(e -> y >= 1); G(cold -> x >= 6); G(damp -> y >= 6)"
    [finding] = check_document(claims(text))["findings"]
    assert finding["message"] == (
        "Conflicts with R1 and R3: when cold is true and damp is true, no behaviour satisfies all 3. "
        "This one asks that y is at least 6; R1 asks that x + y is at most 10; R3 asks that x is at least 6."
    )


def measured(text, unit):
    return Claim(text, parse(text), (SignalUse("x", Span(0, 0), "number", unit),))


def test_units_are_reconciled():
    assert found([measured("G(x <= 2)", "bar"), measured("G(x >= 150)", "kPa")]) == []
    assert found([measured("G(x <= 150)", "kPa"), measured("G(x >= 2)", "bar")]) == [
        ("conflict", 1, 0)
    ]
    assert found([measured("G(x <= 30)", "°C"), measured("G(abs(x - 86) <= 2)", "°F")]) == []
    assert found([measured("G(x <= 30)", "°C"), measured("G(abs(x - 90) <= 2)", "°F")]) == [
        ("conflict", 1, 0)
    ]
    assert found([measured("G(x <= 20)", "%"), measured("G(x >= 300)", "mm")]) == []


def test_a_conflict_tells_its_scenario():
    [finding] = check_document(claims("G(door_open -> !heater_on); G(cold -> F[0,2] heater_on)"))[
        "findings"
    ]
    assert finding["message"] == (
        "Conflicts with R0: when cold is true and the door is open for 2 s, no behaviour satisfies both. "
        "This one asks that heater_on is true within 2 s; R0 asks that heater_on is false."
    )


def test_a_formula_that_leaves_sentences_out_is_not_redundant():
    assert found([*claims("G(x < 1)"), Claim("partial", parse("G(x < 2)"), complete=False)]) == []


def test_a_large_document_needs_few_questions(questions):
    rules = [f"G(speed > {n} & a{n} -> F[0,{n % 7 + 1}] {'!' * (n % 2)}alarm)" for n in range(150)]
    rules += [f"G(mode == m{n} -> limit == {n})" for n in range(150)]
    assert found(claims(";".join([*rules, "G(mode == m3 -> limit > 5)"]))) == [
        ("conflict", 300, 153)
    ]
    assert len(questions) < 100


def test_an_edit_costs_only_its_own_questions(tmp_path, questions):
    cache, text = Cache(tmp_path), "G(a -> v); G(b -> !v)"
    first = found(claims(text), cache=cache)
    assert questions
    questions.clear()
    assert found(claims(f"{text}; G(y < 3)"), cache=cache) == first
    assert not questions


def test_running_out_of_time_is_reported_and_not_cached(tmp_path):
    cache, document = Cache(tmp_path), claims("G(a -> v); G(b -> !v)")
    assert check_document(document, glossary=GLOSSARY, cache=cache, seconds=0) == {
        "findings": [],
        "undecided": 2,
    }
    assert found(document, cache=cache) == [("conflict", 1, 0)]


def test_cancelling():
    with pytest.raises(CancelledError):
        check_document(claims("G a; G b"), cancelled=lambda: True)
