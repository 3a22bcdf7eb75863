"""Codes, derived signals, and picking a channel."""

import sys
from pathlib import Path

import pytest

from clarifystl.settings import find_settings
from clarifystl.verification.matching import best_first
from tests.server.campaign.support import judged, spec, table, write
from tests.server.support import run


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ("{ idle = 0, run = 1 }", [0, 1]),
        ("{ idle = 7, run = -1 }", [7, "-1.0"]),
        ('{ idle = "IDL", run = "RN" }', ["idl", "RN"]),
        ("{ idle = 0, run = 1 }", ["idle", 1]),
    ],
)
def test_an_enum_has_its_own_codes_or_labels(values, cells):
    log = table("time [s],mode,other", *((n, cell, 1) for n, cell in enumerate(cells)))
    settings = f"signals.mode.values = {values}\nsignals.other.values = {{ run = 5, idle = 1 }}"
    assert judged("G(mode != run & other == idle)", log, settings=settings)["first_violation"] == 1


def test_a_flag_has_its_own_codes():
    settings = 'signals.open = { type = "boolean", values = { true = 0, false = 2 } }'
    assert judged("G !open", "time [s],open\n0,2\n1,0\n", settings=settings)["first_violation"] == 1


@pytest.mark.parametrize(
    ("signals", "formula", "first_violation"),
    [
        ('moving = { define = "speed > 0.5 km/h" }', "G !moving", 1),
        (
            'moving = { define = "speed > 1 km/h" }\nbad = { define = "moving and t1 < -10 °C" }',
            "G !bad",
            2,
        ),
        ('power = { define = "u * i", unit = "W" }', "G power < 20", 2),
        ('spread = { define = "t2 - t1", unit = "K" }', "G spread < 30", 2),
        ('v = { define = "speed", unit = "km/h" }', "G v < 3", 2),
    ],
)
def test_derived_signals(signals, formula, first_violation):
    log = table(
        "time [s],speed [m/s],u [mV],i [A],t1 [°C],t2 [°F]",
        (0, 0.1, 4000, 1, 20, 68),
        (1, 0.2, 4000, 2, 20, 86),
        (2, 1, 4000, 6, -20, 68),
    )
    found = judged(formula, log, settings=f"[signals]\n{signals}")
    assert found["first_violation"] == first_violation, found["reason"]


def test_a_derived_signal_is_missing_where_its_source_is():
    log = table("time [s],u [V],i [A]", *((n, 1, 1 if n < 20 else "") for n in range(60)))
    assert (
        judged("G power < 20", log, settings='signals.power = { define = "u * i", unit = "W" }')[
            "verdict"
        ]
        == "inconclusive"
    )
    assert (
        judged("G power < 20", log, settings='signals.power = { define = "u / i", unit = "W" }')[
            "verdict"
        ]
        == "skipped"
    )


def test_the_best_match_comes_first():
    channels = {
        "Engine.EngSpd": "rpm",
        "Body.DoorSts": None,
        "ABS.VehSpd": "km/h",
        "Nav.VehHdg": "deg",
    }
    assert best_first("vehicle_speed", "m/s", channels)[0] == "ABS.VehSpd"
    assert best_first("door_open", None, channels)[0] == "Body.DoorSts"


def test_a_terminal_offers_the_picks_and_saves_them():
    pexpect = pytest.importorskip("pexpect", reason="pexpect is not installed")
    write("log.csv", table("VehSpd,Clk,DoorSts", (1, 0, 0), (130, 500, 0)))
    arguments = [
        "-m",
        "clarifystl",
        "verify",
        spec("G(vehicle_speed < 120)", "G(!lamp_on)"),
        "--trace",
        "log.csv",
    ]
    child = pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=60)
    for shown, typed in [
        ("the time\\?\\s+1  Clk", "1"),
        ("unit is “Clk”", "ms"),
        ("vehicle_speed\\?\\s+1  VehSpd", "1"),
        ("is lamp_on", ""),
    ]:
        child.expect(shown)
        child.sendline(typed)
    child.expect("violated at 0.5 s")
    child.expect("no column for lamp_on")
    assert "[signals" not in Path("clarifystl.toml").read_text()
    assert judged("G(vehicle_speed < 120)", "log.csv")["first_violation"] == 0.5
    assert judged("G(x < 1)", "time,x\n0,0\n2,1\n")["first_violation"] == 2


DBC = """VERSION ""
BS_:
BU_: A
BO_ 1 Motion: 8 A
 SG_ VehicleSpeed : 0|16@1+ (0.1,0) [0|250.5] "km/h" A
 SG_ Gear : 16|3@1+ (1,0) [0|0] "" A
 SG_ Braking : 19|1@1+ (1,0) [0|1] "" A
 SG_ Counter : 20|4@1+ (1,0) [0|0] "" A
BO_ 2 Body: 1 A
 SG_ Counter : 0|4@1+ (1,0) [0|0] "" A
VAL_ 1 Gear 0 "Park" 1 "1st gear" 6 "Reserved" 7 "Reserved" ;
"""


def declared():
    return {signal.name: signal for signal in find_settings(Path()).glossary.signals}


def test_init_drafts_channels_and_no_name_that_was_made_up():
    pytest.importorskip("cantools", reason="the extra `logs` is not installed")
    write(
        "spec.md",
        "R-1: The vehicle speed shall not exceed 120 km/h.\n\nR-2: The oil pressure shall not exceed 5 bar.\n",
    )
    assert "has its name: oil_pressure" in run("init", "--from", write("bus.dbc", DBC)).out
    signals = declared()
    assert set(signals) == {"vehicle_speed", "Gear", "Braking", "Motion_Counter", "Body_Counter"}
    assert (signals["vehicle_speed"].unit, signals["vehicle_speed"].range) == ("km/h", (0, 250.5))
    assert (signals["Braking"].type, list(dict(signals["Gear"].codes).values())) == (
        "boolean",
        [0, 1, 6, 7],
    )
    assert "unknown-signal" in run("check", "spec.md", "--no-solver").out


@pytest.mark.parametrize(
    ("name", "before"),
    [
        (
            "clarifystl.toml",
            '# Ours\r\n[signals]\r\nv = { unit = "m/s", aliases = ["speed"] }  # mine\r\n[terms]\r\nsoon = "1 s"',
        ),
        (
            "pyproject.toml",
            '[project]\nname = "x"\n[tool.clarifystl.signals.v]\naliases = ["speed"]\nunit = "m/s"\n',
        ),
        ("clarifystl.toml", 'signals = { v = { unit = "m/s", aliases = ["speed"] } }\n'),
    ],
)
def test_init_adds_to_a_glossary_and_harms_nothing(name, before):
    Path(name).write_bytes(before.encode())
    write(
        "log.csv",
        table(
            "time,speed [km/h],door open,mode,cell_mV",
            (0, 1, "closed", "STBY", 3),
            (1, 2, "open", "Run", 4),
        ),
    )
    assert run("init", "--from", "log.csv").out.startswith("Added 3 signals")
    after, signals = Path(name).read_bytes(), declared()
    assert after.startswith(before.encode().removesuffix(b" }\n"))
    assert [(s.name, s.type, s.unit, s.range) for s in signals.values()] == [
        ("v", "number", "m/s", None),
        ("door_open", "boolean", None, None),
        ("mode", "enum", None, None),
        ("cell", "number", "mV", None),
    ]
    assert run("init", "--from", "log.csv").out.startswith("Added 0 signals")
    assert Path(name).read_bytes() == after


def test_an_export_numbers_an_enum_as_its_logs_do():
    write("clarifystl.toml", 'signals.mode.values = { idle = 7, run = 0, standby = "STBY" }')
    assert (
        "mode: idle = 7, run = 0, standby = 1"
        in run("export", spec("G(mode != idle)"), "--to", "breach").out
    )


def test_a_signal_that_only_has_a_channel_is_not_unknown():
    write(
        "clarifystl.toml",
        'signals.speed.unit = "km/h"\nlogs.channels = { door_open = "Dr", gear = "Gr" }',
    )
    write(
        "spec.md",
        "R-1: While the door is open, the lamp shall be on.\n\n"
        "R-2: When the door is open, the speed shall be below 5 km/h promptly.\n\n"
        "R-3: It is safe.\n\nSTL: `G(gear == park -> door_open | key_in)`\n",
    )
    found = run("check", "spec.md", "--no-solver", "--format", "json").requirements
    unknown = [f["phrase"] for r in found for f in r["findings"] if f["code"] == "unknown-signal"]
    assert [phrase.split()[-1] for phrase in unknown] == ["on", "key_in"]
