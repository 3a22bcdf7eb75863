"""State machines: their conflicts, their hints, and what the panel is given."""

import json

import pytest

from clarifystl.insight import Claim, asking, check_document
from clarifystl.insight.machines import machines_in
from clarifystl.insight.state_hints import hints_on
from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.glossary import Glossary, Signal
from stl_grammar.parser import parse
from tests.server.support import run


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(asking, "_SECONDS_A_QUESTION", 60.0)


def claims(*formulas):
    return [Claim(f"R{n}", parse(formula)) for n, formula in enumerate(formulas)]


def go(source, guard, target, enum="mode"):
    return f"G(({enum} == {source} & {guard}) -> F[0,1] {enum} == {target})"


def conflicts(*formulas):
    found = check_document(claims(*formulas))["findings"]
    return [f for f in found if f["code"] == "conflict"]


def hints(*formulas, glossary=None, unread=()):
    machines = machines_in(claims(*formulas), glossary)
    return [(h.code, h.index, h.word) for machine in machines for h in hints_on(machine, unread)]


@pytest.mark.parametrize(
    "other",
    [
        go("idle", "low", "charge"),
        go("idle", "x > 5", "charge", "state"),
        go("idle", "rise(low)", "charge", "mixer_state"),
        "G(mode == idle -> (low -> F[0.01,0.01] mode == charge))",
        "G((mode == idle | mode == done) & low -> F mode == charge)",
        "G(mode != charge & low -> F[0,5] (mode == charge & lamp))",
        "G(G[0,60] mode == idle -> F[60,61] mode == charge)",
        "G(mode == idle & low -> (mode == idle U[0,1] mode == charge))",
        "G(mode == idle & low -> F[0,1] G[0,5] mode == charge)",
    ],
)
def test_two_ways_out_of_one_state_conflict(other):
    [finding] = conflicts(go("idle", "start", "run"), other)
    assert (finding["index"], finding["other"]) == (1, 0)
    assert "both lead out of the state “idle”" in finding["message"]
    assert "This one goes to “charge”; R0 goes to “run”." in finding["message"]


def test_a_conflict_of_transitions_tells_its_scenario_and_what_it_assumed():
    [finding] = conflicts(go("idle", "x > 5", "run"), go("idle", "x < 7", "sleep", "state"))
    assert finding["message"] == (
        "Conflicts with R0: when the mode is idle and x is 6, both lead out of the state “idle”. "
        "This one goes to “sleep”; R0 goes to “run”. "
        "Here mode and state are taken as one, since they share states."
    )


@pytest.mark.parametrize(
    "others",
    [
        [go("idle", "!start & low", "charge")],
        [go("idle", "!(start | x > 1)", "charge")],
        [go("idle", "low", "run")],
        [go("done", "low", "charge")],
        [go("idle", "low", "charge"), "G !(start & low)"],
        [go("idle", "low", "charge", "pump_state"), go("idle", "a", "shut", "valve_state")],
        ["G(low -> F[0,1] mode == charge)"],
    ],
)
def test_transitions_that_agree(others):
    assert conflicts(go("idle", "start", "run"), *others) == []


@pytest.mark.parametrize(
    ("enums", "expected"),
    [
        ({"mode": "idle run", "state": "run done"}, [["mode", "state"]]),
        ({"mode": "idle run", "state": "run", "mixer_state": "idle done"}, [["mixer_state", "mode", "state"]]),
        ({"mixer": "idle run", "mixer_mode": "run done"}, [["mixer", "mixer_mode"]]),
        ({"system_state": "idle run", "mode": "idle"}, [["system_state", "mode"]]),
        ({"mode": "idle fault", "state": "fault"}, [["mode", "state"]]),
        ({"mode": "auto off", "state": "run off"}, [["mode"], ["state"]]),
        ({"mode": "low high", "level": "low high"}, [["mode"], ["level"]]),
        ({"pump_state": "idle run", "fan_state": "idle run", "state": "idle"}, [["pump_state"], ["fan_state"], ["state"]]),
        ({"pump_state": "idle run", "fan_state": "idle spin", "state": "idle spin"}, [["pump_state"], ["fan_state", "state"]]),
    ],
)  # fmt: skip
def test_which_enums_are_one_machine(enums, expected):
    formulas = [f"G({e} == {v} -> a)" for e, values in enums.items() for v in values.split()]
    assert [[m.name, *m.aliases] for m in machines_in(claims(*formulas), None)] == expected


def test_enums_stay_apart_if_declared_or_tested_together():
    formulas = go("idle", "a", "run"), go("idle", "b", "done", "state")
    both = Glossary(tuple(Signal(n, type="enum", values=("idle",)) for n in ("mode", "state")))
    assert len(machines_in(claims(*formulas), both)) == 2
    assert len(machines_in(claims(*formulas, "G(mode == run & state == idle -> c)"), None)) == 2


ROUND = go("idle", "a", "run"), go("run", "b", "idle")


def test_hints_on_states():
    assert hints(*ROUND) == []
    assert hints(*ROUND, "G(c -> F[0,1] mode == fault)") == [("state-never-left", 2, "fault")]
    assert hints(*ROUND, go("service", "c", "idle")) == [("state-never-entered", 2, "service")]
    assert hints(*ROUND, go("boot", "c", "idle"), "mode == boot") == []
    assert hints(*ROUND, go("boot", "c", "idle"), "G[0,1] mode == boot") == []
    assert hints(*ROUND, go("run", "c", "safe"), "G(power_up -> mode == idle)") == [
        ("state-never-left", 2, "safe")
    ]
    assert hints(*ROUND, go("run", "c", "safe"), "G(reset -> F[0,1] mode == idle)") == []
    assert hints(*ROUND, go("run", "c", "safe"), "G(mode == safe -> F[0,9] mode != safe)") == []
    assert hints(*ROUND, go("run", "c", "safe"), unread=["It shall leave SAFE soon."]) == []
    assert hints(*ROUND, "G(state == run -> c)") == [("one-machine", 2, "state")]
    declared = Glossary((Signal("mode", type="enum", values=("idle", "run", "test")),))
    assert hints(*ROUND, glossary=declared) == [("state-never-entered", 0, "test")]


def test_a_mode_that_is_only_an_input_gets_no_hints():
    assert hints("G(mode == eco -> x < 5)", "G(mode == sport -> x < 9)") == []


def test_what_is_allowed_only_in_a_mode_does_not_enter_it():
    only = SignalUse("flash", Span(0, 0), "boolean", restricted=True)
    document = [*claims(*ROUND), Claim("only", parse("G(flash -> mode == service)"), (only,))]
    assert len(machines_in(document, None)[0].transitions) == 2


@pytest.mark.parametrize(
    ("state", "other", "alike"),
    [
        *((*pair.split(), True) for pair in ("standby stanby", "standby stand_by", "idle idel", "run running", "self_test self_tset")),
        *((*pair.split(), False) for pair in ("gear_1 gear_2", "phase_a phase_b", "locked unlocked", "charge precharge", "turn_left turn_right", "heating cooling", "on no")),
    ],
)  # fmt: skip
def test_a_name_that_is_nearly_anothers(state, other, alike):
    found = hints(*(f"G(mode == {name} -> a)" for name in (state, other, state)))
    assert found == [("state-misspelt", 1, other)] * alike


def document(*formulas):
    return "".join(f"R-{n}: The housing is grey.\n\nSTL: `{f}`\n\n" for n, f in enumerate(formulas))


def test_hints_leave_the_exit_status_alone(tmp_path):
    spec = tmp_path / "spec.md"
    spec.write_text(document(*ROUND, go("run", "!b", "safe")), encoding="utf-8")
    result = run("check", spec)
    assert result.status == 0
    assert "No requirement leaves the state “safe” of mode." in result.out
    assert "state-never-left" in run("check", spec, "--format", "json").out
    (tmp_path / "clarifystl.toml").write_text('severity.state-never-left = "warning"')
    assert run("check", spec).status == 1


def test_a_conflict_of_three_is_linked_to_all(tmp_path):
    spec = tmp_path / "spec.md"
    spec.write_text(document("G(a -> p)", "G(b -> q)", "G !(p & q)"), encoding="utf-8")
    [file] = json.loads(run("check", spec, "--format", "json").out)["files"]
    [finding] = file["requirements"][2]["findings"]
    assert [other["id"] for other in finding["related"]] == ["R-0", "R-1"]


def test_an_export_has_one_enum_for_a_machine(tmp_path):
    spec = tmp_path / "spec.md"
    formulas = go("idle", "start", "run"), go("run", "stop", "idle", "state")
    spec.write_text("".join(f"R-{n}: As below.\n\nSTL: `{f}`\n\n" for n, f in enumerate(formulas)))
    exported = json.loads(run("export", spec, "--to", "json").out)
    enums = [(s["name"], s["values"]) for s in exported["signals"] if s["type"] == "enum"]
    assert enums == [("mode", ["idle", "run"])]
    assert "state" not in exported["requirements"][1]["stl"]
    assert "taken as one" in exported["requirements"][1]["notes"][0]


def test_power_up_is_not_taken_to_last():
    leaves = go("idle", "start", "run")
    assert not conflicts("G(power_up -> mode == idle)", leaves)
    assert conflicts("G(guard_open -> mode == idle)", leaves)
