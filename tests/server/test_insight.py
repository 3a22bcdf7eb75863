import json
from fractions import Fraction

import pytest

from clarifystl.insight import CancelledError, asking, differs, distinguish, draw, examples
from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.cache import Cache
from clarifystl_models.glossary import Glossary, NamedValue, Signal
from stl_grammar.monitor import holds
from stl_grammar.parser import parse
from stl_grammar.trace import Trace
from stl_grammar.verdict import judge
from tests.shared import shared_path

SPEED = (SignalUse("speed", Span(0, 0), "number", "km/h"),)


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(asking, "_SECONDS_A_QUESTION", 60.0)


def replay(scenario):
    """The trace that the user is shown, rebuilt from the JSON alone."""
    diagram = json.loads(json.dumps(scenario))["diagram"]
    columns = {
        lane["name"]: list(map(Fraction, lane["values"]))
        if lane["kind"] == "number"
        else lane["values"]
        for lane in diagram["lanes"]
        if "measure" not in lane
    }
    parameters = {name: Fraction(value) for name, value in diagram["parameters"].items()}
    return Trace(list(map(Fraction, diagram["times"])), columns), parameters


def allows(formula, scenario):
    trace, parameters = replay(scenario)
    return holds(formula, trace, parameters=parameters)


def test_a_question_tells_two_readings_apart():
    first = parse("G((door_open & speed > 5) | !belt_buckled -> F[0,1] chime_sound)")
    second = parse("G(door_open & (speed > 5 | !belt_buckled) -> F[0,1] chime_sound)")
    found = distinguish([first, second], signals=SPEED)
    assert found["question"].startswith("The whole time, the door is closed, the speed is ")
    assert found["question"].endswith(
        " km/h, the belt is not buckled and the chime does not sound. Is that acceptable?"
    )
    assert (found["yes"], found["no"]) == ([1], [0])


def test_equivalent_readings_get_no_question():
    assert distinguish([parse("G(a -> b)"), parse("G(b | !a)")]) is None
    assert distinguish([parse("G a")]) is None


def test_yes_and_no_lead_to_each_labelled_reading_of_the_benchmark():
    cases = map(json.loads, shared_path("bench/dev.jsonl").read_text(encoding="utf-8").splitlines())
    rivals = [case["stl"][:1] + case["other"] for case in cases if case["expect"] == "ambiguous"]
    assert rivals
    for texts in rivals:
        readings = [parse(text.replace("rise?", "")) for text in texts]
        for meant in readings:
            left = readings
            while len(left) > 1:
                found = distinguish(left)
                assert found["yes"] and found["no"]
                left = [left[i] for i in found["yes" if allows(meant, found["scenario"]) else "no"]]
            assert left == [meant]


@pytest.mark.parametrize(
    "text",
    [
        "G(speed <= 120)",
        "G(abs(v - 12) <= 0.5)",
        "G((a & !c) -> F[0,1] b)",
        "G(G[0,3] a -> F[3,4] b)",
        "G(rise(a) -> (G[0,1) !b & F[1,3] b))",
        "G(a -> F[0,1] G[0,5] b)",
        "G(a -> (b U c))",
        "G(a -> G !b)",
        "!b W a",
        "G(F[0,10] b)",
        "G[10,30] b & F[0,5] c",
        "G(b -> O[0,5] a)",
        "G(b -> H[0,5] a)",
        "G(x > 80 -> F[0,1] (b U x < 70))",
        "G(on -> abs(x - setpoint) <= 0.02 * abs(setpoint))",
        "G(mode == cruise -> F[0,T] gear == 3)",
        "G(a -> b) & G(c -> !b)",
    ],
)
def test_examples_pass_and_fail_and_are_short_and_round(text):
    formula = parse(text)
    found = examples(formula)
    assert allows(formula, found["passing"])
    assert not allows(formula, found["failing"])
    trace, parameters = replay(found["passing"])
    assert judge(formula, trace, parameters=parameters).verdict != "not-triggered"
    for scenario in (found["passing"], found["failing"]):
        diagram = scenario["diagram"]
        assert len(diagram["times"]) <= 4
        numbers = [
            v for lane in diagram["lanes"] if lane["kind"] == "number" for v in lane["values"]
        ]
        assert all(len(number) <= 4 for number in diagram["times"] + numbers)


def test_a_failing_example_is_told_and_drawn():
    failing = examples(parse("G(speed > 120 -> F[0,2] alarm_on)"), signals=SPEED)["failing"]
    assert failing["story"] == (
        "At first, the speed is 110 km/h and the alarm is off. From 1 s, the speed is 130 km/h. "
        "From 4 s, the alarm is on. Nothing changes after that."
    )
    assert draw(failing["diagram"]).splitlines() == [
        "speed (km/h)  110 ────│130 ───────────",
        "alarm_on      ________________/‾‾‾‾‾‾‾",
        "time (s)      0       1       4      →",
    ]
    assert draw(failing["diagram"], ascii_only=True).isascii()


def test_what_cannot_pass_or_fail_has_no_such_example():
    assert examples(parse("G(x > 1 & x < 0)"))["passing"] is None
    assert examples(parse("G(x > 1 | x < 2)"))["failing"] is None
    assert examples(parse("G(x > 1 | x < 2)"))["undecided"] == []


@pytest.mark.parametrize(
    "text",
    [
        "G(count(rise(pump_running), 600) <= 3)",
        "G((rise(b) & count(rise(b), 1) >= 2) -> F[0,0.1] c)",
        "G(time(heater_on, 3600) <= 600)",
        "G(time(temp > 90, T) > 10 -> F[0,1] alarm_on)",
        "G[10,inf] (mean(speed, 10) <= 50)",
        "G(mean(speed, 10) > 50 -> F[0,1] alarm_on)",
        "G[5,inf] (abs(mean(v, 5) - 12) <= 0.5)",
        "G(max(v, 1) - min(v, 1) <= 0.2)",
        "G(abs(x - ago(x, 2)) <= 2)",
        "G(abs(rate(x)) <= 50)",
        "G(a -> x == at(x, rise(a)))",
        "G(mode == run -> ago(mode, 1) != fault)",
    ],
)
def test_a_measure_has_examples(text):
    found = examples(parse(text))
    assert allows(parse(text), found["passing"])
    assert not allows(parse(text), found["failing"])


def test_a_measure_is_drawn_in_its_own_lane_and_unit():
    passing = examples(parse("G(time(heater_on, 3600) <= 600)"))["passing"]
    assert draw(passing["diagram"]).splitlines()[1:] == [
        "time(heater_on, 3600) (s)  0 to 500 ──│500 ──────│500 to 0 ─│0 ────────",
        "time (s)                   0          500        3600       4100      →",
    ]
    failing = examples(parse("G(abs(rate(speed)) <= 50)"), signals=SPEED)["failing"]
    assert failing["diagram"]["lanes"][1]["unit"] == "km/h/s"
    assert "the rate of change of speed is" in failing["story"]


def test_the_solver_says_what_it_cannot_decide():
    found = examples(parse("G[10,inf] (count(rise(beat), 10) >= 2)"))
    assert (found["passing"], len(found["undecided"])) == (None, 1)
    assert "could not find a trace that passes: no trace with up to" in found["undecided"][0]


def test_examples_keep_to_the_glossary():
    glossary = Glossary(
        signals=(Signal("cell", unit="V", range=(Fraction(0), Fraction("4.25"))),),
        constants=(
            NamedValue("V_max", Fraction(4200), "mV"),
            NamedValue("T_cut", Fraction(200), "ms"),
        ),
    )
    failing = examples(parse("G(cell > V_max -> F[0,T_cut] cut)"), glossary=glossary)["failing"]
    assert not allows(parse("G(cell > 4.2 -> F[0,0.2] cut)"), failing)
    assert allows(parse("G(cell <= 4.25)"), failing)


def test_a_persons_formula_that_means_something_else():
    meant = parse("G(a -> F[0,1] b)")
    found = differs(parse("G(a -> F[0,2] b)"), meant)
    assert found["allowed_by"] == "formula"
    assert not allows(meant, found["scenario"])
    assert found["message"].endswith("The formula allows that, and the sentence does not.")
    assert differs(parse("G(a -> b)"), meant)["allowed_by"] == "sentence"
    assert differs(parse("!F(a & G[0,1] !b)"), meant) is None
    assert "has c where the sentence has b" in differs(parse("G(a -> F[0,1] c)"), meant)["message"]


def test_answers_come_from_the_cache_unless_time_ran_out(tmp_path, monkeypatch):
    cache, formula = Cache(tmp_path), parse("G(speed <= 120)")
    with monkeypatch.context() as patch:
        patch.setattr(asking, "_SECONDS_A_QUESTION", 0)
        hurried = examples(formula, cache=cache)
        assert (hurried["passing"], hurried["failing"]) == (None, None)
        assert "no answer within 0 s" in hurried["undecided"][0]
    first = examples(formula, cache=cache)
    assert first["passing"]
    assert examples(formula, signals=SPEED, cache=cache) != first
    monkeypatch.setattr(asking, "satisfy", None)
    assert examples(formula, cache=cache) == first


def test_cancelling():
    with pytest.raises(CancelledError):
        examples(parse("G a"), cancelled=lambda: True)
