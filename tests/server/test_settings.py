"""The settings file, and `clarifystl init`."""

from fractions import Fraction
from pathlib import Path

import pytest

from clarifystl.settings import SettingsError, find_settings
from clarifystl.settings.parsing import parse_settings
from clarifystl.settings.spellings import two_spellings
from clarifystl.settings.writing import with_log_setting, with_term
from clarifystl_models.glossary import Definition, Glossary, NamedValue, Signal
from tests.server.support import ANSWERED, CLEAR, VAGUE, markdown, run

FILE = Path("clarifystl.toml")
EVERYTHING = """\
default_deadline = "250 ms"
until = "weak"
cycle = "10 ms"

[signals.temp]
aliases = ["coolant temperature"]
unit = "°C"
range = [-40, 150.1]

[signals]
mode = { values = ["idle", "cruise"] }
door_open.type = "boolean"

[constants]
V_max = "4.2 V"
gain = 0.1
T_out = { value = "200 ms", aliases = ["the timeout"] }

[terms]
overheated = "temp > 110 °C"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_kind_of_entry(tmp_path, encoding):
    (tmp_path / FILE).write_text(EVERYTHING, encoding, newline="\r\n")
    assert find_settings(tmp_path / "docs" / "spec.md").glossary == Glossary(
        (
            Signal("temp", ("coolant temperature",), "number", "°C", (-40, Fraction("150.1"))),
            Signal("mode", type="enum", values=("idle", "cruise")),
            Signal("door_open", type="boolean"),
        ),
        (
            NamedValue("V_max", Fraction("4.2"), "V"),
            NamedValue("gain", Fraction("0.1")),
            NamedValue("T_out", 200, "ms", ("the timeout",)),
        ),
        (Definition("overheated", "temp > 110 °C"),),
        Fraction(1, 4),
        "weak",
        Fraction(1, 100),
    )


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('\nuntill = "weak"', ":2: untill: unknown key; did you mean until?"),
        ('until = "feeble"', ":1: until: cannot be 'feeble'"),
        ("cycle = 10", ":1: cycle: must be a time with its unit"),
        ('cycle = "0 ms"', ":1: cycle: must be longer than 0"),
        ("default_deadline = 200", ":1: default_deadline: must be a time with its unit"),
        ('default_deadline = "5 V"', ":1: default_deadline: must be a time"),
        ('[signals.a]\nunit = "V"\n[signals.b]\nunit = 5', ":4: signals.b.unit: must be some text"),
        (
            "[signals]\na = {}\nb = { range = [5, 1] }",
            ":3: signals.b.range: must give the lower end first",
        ),
        ("[signals.a]\nrange = [0, 1e999999999]", ":2: signals.a.range: is too large"),
        ("[signals.a]\nrange = [0, nan]", ":2: signals.a.range: must be a finite number"),
        ('[signals.a]\ntype = "boolean"\nunit = "V"', ":3: signals.a.unit: is only for"),
        ('[signals.a]\ntype = "enum"', ":1: signals.a.values: must list"),
        (
            '[signals."oil level"]',
            ":1: signals.oil level: cannot stand in a formula; name it oil_level",
        ),
        (
            '[signals.oil_level]\n[signals.b]\naliases = ["Oil level"]',
            ":3: signals.b.aliases: 'Oil level' already stands for signals.oil_level",
        ),
        ('[[signals]]\nname = "a"', ":1: signals: must be a table"),
        ('[constants]\nV_max = "high"', ":2: constants.V_max: must be a number and its unit"),
        ('[terms]\n"too hot" = ""', ":2: terms.too hot: must be some text"),
        (
            '[severity]\nvague-temporl = "off"',
            ":2: severity.vague-temporl: unknown key; did you mean vague-temporal?",
        ),
        ("[terms]\nsoon = 2 s", ":2: terms.soon: not valid TOML"),
        ('llm_url = "http://localhost:1"', ":1: llm_url: a project cannot choose engines"),
    ],
)
def test_a_bad_file_names_its_line_and_key(toml, message):
    with pytest.raises(SettingsError) as error:
        parse_settings(toml, FILE)
    assert str(error.value).startswith(f"{FILE}{message}")


def test_the_nearest_file_that_has_our_settings_is_used(tmp_path):
    inner = tmp_path / "inner"
    inner.mkdir()
    (tmp_path / FILE).write_text('until = "weak"')
    (inner / "pyproject.toml").write_text('[project\nname = "clarifystl"')
    assert find_settings(inner).glossary.until == "weak"
    (inner / "pyproject.toml").write_text('[project]\n[tool.clarifystl]\nuntil = "inclusive"')
    assert find_settings(inner).glossary.until == "inclusive"
    (inner / "pyproject.toml").write_text("[project]\n[tool.clarifystl]\nuntil = 3")
    with pytest.raises(SettingsError, match=r"pyproject.toml:3: tool\.clarifystl\.until"):
        find_settings(inner)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("clarifystl.toml", ""),
        ("clarifystl.toml", EVERYTHING + "# a remark\n"),
        ("clarifystl.toml", '# ours\r\n[terms]\r\n"For a while" = "1 s" # old\r\n'),
        ("pyproject.toml", '[tool.clarifystl]\nuntil = "weak"\n\n[tool.other]\nx = 1\n'),
    ],
)
def test_defining_a_term_keeps_the_rest_of_the_file(name, source):
    written = with_term(source, Path(name), Definition("for a while", "5 s"))
    terms = parse_settings(written, Path(name)).glossary.terms
    assert [term.meaning for term in terms if term.term.lower() == "for a while"] == ["5 s"]
    assert set(source.replace('"1 s"', '"5 s"').splitlines(True)) <= set(written.splitlines(True))


@pytest.mark.parametrize(
    "pair",
    [
        ("coolant_temp", "coolant_temperature"),
        ("heat_sink_hot", "heatsink_hot"),
        ("motorSpeed", "motor_speed"),
        ("door_open", "doors_open"),
        ("oil_pressure", "oil_presure"),
        ("vehicle_spd", "vehicle_speed"),
        ("speed_of_motor", "motor_speed"),
    ],
)
def test_two_spellings_are_pointed_out(pair):
    assert two_spellings(pair) == [tuple(sorted(pair))]


def test_different_signals_are_not_taken_for_spellings():
    names = "inlet_temperature outlet_temperature valve_1_open valve_12_open door_locked door_unlocked min_speed max_speed left_lamp_on right_lamp_on motor_current motor_speed"
    assert two_spellings(names.split()) == []


def test_init_drafts_a_glossary_that_changes_no_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spec.md").write_text(
        markdown(
            CLEAR,
            ANSWERED,
            VAGUE,
            "The coolant temp shall not exceed 90 °C.",
            "The coolant temperature shall not exceed 95 °C.",
        )
    )
    before = run("check", "--no-solver", "spec.md", "--format", "json")

    result = run("init")
    assert (result.status, "coolant_temp and coolant_temperature" in result.out) == (0, True)
    assert Signal("speed", unit="km/h") in find_settings(tmp_path).glossary.signals
    assert '# promptly = ""' in FILE.read_text("utf-8")
    assert run("check", "--no-solver", "spec.md", "--format", "json") == before

    FILE.write_text("# mine\n")
    assert (run("init").status, FILE.read_text()) == (2, "# mine\n")
    assert "[signals.speed]" in run("init", "--print").out


def signal_from(entry):
    return parse_settings(f"[signals]\nx = {entry}\n", Path("clarifystl.toml")).glossary.signals[0]


def test_how_a_signal_is_logged():
    mode = signal_from('{ values = { idle = 0, standby = "STBY" }, max_gap = "200 ms" }')
    assert (mode.type, mode.values) == ("enum", ("idle", "standby"))
    assert (mode.codes, mode.max_gap) == ((("idle", 0), ("standby", "STBY")), Fraction(1, 5))
    assert signal_from('{ define = "speed > 0.5 km/h and not parked" }').type == "boolean"
    assert signal_from('{ define = "u * i", unit = "W" }').type == "number"


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("{ values = { a = 1, b = 1 } }", "1 already stands for a"),
        ("{ values = { a = 1.5 } }", "whole number"),
        ("{ max_gap = '3 V' }", "a time with its unit"),
        ('{ define = "speed >" }', "must be a formula or a term"),
        ('{ define = "x + 1" }', "defined by itself"),
        ('{ define = "a > 1", type = "number" }', 'must be "boolean"'),
    ],
)
def test_a_bad_way_of_logging_is_named(entry, reason):
    with pytest.raises(SettingsError, match=reason):
        signal_from(entry)


def test_a_picked_channel_joins_the_others_and_declares_nothing():
    path, source = Path("a/clarifystl.toml"), "# Ours\r\n"
    for pick in (
        ("channel", "A.v", "speed"),
        ("time", "Clk"),
        ("channel", "B.v", "speed"),
        ("dbc", "bus.dbc"),
    ):
        source = with_log_setting(source, path, *pick)
    settings = parse_settings(source, path)
    assert source.startswith("# Ours\r\n")
    assert settings.logs.channels == (("speed", ("A.v", "B.v")),)
    assert (settings.logs.time, settings.logs.dbc) == ("Clk", (Path("a/bus.dbc"),))
    assert settings.glossary.signals == ()
