"""Real documents, from questions to inserted formulas, through the installed command."""

import json
import shutil
import subprocess
import sys

from stl_grammar.parser import parse
from stl_grammar.tree import Compare, Temporal, walk
from tests.shared import ROOT, shared_path


def clarifystl(*arguments, typed=""):
    command = [
        sys.executable,
        "-m",
        "clarifystl",
        *arguments,
        "--engine",
        "builtin",
        "--no-cache",
        "--format",
        "json",
    ]
    done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode in (0, 1), done.stderr
    assert "Traceback" not in done.stderr
    return {found["id"]: found for found in json.loads(done.stdout)["files"][0]["requirements"]}


def open_codes(requirements):
    return {
        name: [finding["code"] for finding in found["findings"]]
        for name, found in requirements.items()
        if found["findings"]
    }


def test_the_example_is_clarified_and_translated(tmp_path):
    document = (
        shutil.copytree(ROOT / "examples/forklift", tmp_path / "forklift") / "requirements.md"
    )
    assert open_codes(clarifystl("check", document)) == {
        "BMS-03": ["vague-temporal"],
        "BMS-04": ["vague-numerical"],
        "BMS-11": ["ambiguous-referential"],
        "BMS-21": ["ambiguous-semantic"],
        "BMS-22": ["vague-temporal"],
    }
    answers = ["T_isolate", "below 100 kΩ", "the cell temperature", "b", "half a second", "y"]
    after = clarifystl("clarify", document, typed="\n".join(answers) + "\n")
    stored = {name: found["stored"] and found["stored"]["stl"] for name, found in after.items()}
    assert open_codes(after) == {}
    assert [name for name, stl in stored.items() if stl is None] == ["BMS-30"]
    assert stored["BMS-03"] == "G(crash_detected -> F[0,0.02] main_contactor_open)"
    assert stored["BMS-04"] == "G(insulation_resistance < 100 -> F[0,1] warning_lamp_on)"
    assert stored["BMS-20"] == "G(soc < 15 -> F[0,0.5] warning_lamp_on)"
    assert "(lid_open | parking_brake_released)" in stored["BMS-21"]


def shape(stl):
    """Its operators and numbers, whatever the signals are called."""
    nodes = list(walk(parse(stl)))
    windows = [
        (n.op, n.window.high and float(n.window.high.value))
        for n in nodes
        if isinstance(n, Temporal)
    ]
    return windows, [(n.op, n.right.value) for n in nodes if isinstance(n, Compare)]


def test_the_coffee_machines_shutdown_gets_its_formula(tmp_path):
    document = shutil.copyfile(
        shared_path("corpus/sphinx-needs-demo/sw_requirements.rst"), tmp_path / "spec.rst"
    )
    found = clarifystl("translate", document, "--write")["SWREQ_OVERTEMP_SHUTDOWN"]
    assert shape(found["stored"]["stl"]) == ([("G", None), ("F", 0.1)], [(">", 100)])


def test_the_ventilators_battery_alarm_gets_its_formula_after_an_answer(tmp_path):
    document = shutil.copyfile(
        shared_path("corpus/ventilator/system_requirements.rst"), tmp_path / "spec.rst"
    )
    before = clarifystl("check", document, "--no-solver")
    assert open_codes(before)["RW-SYS-119"] == ["vague-temporal"]
    alone = tmp_path / "alone.md"
    alone.write_text(f"RW-SYS-119: {before['RW-SYS-119']['text']}\n", "utf-8")
    found = clarifystl("clarify", alone, typed="2 s\ny\ny\n")["RW-SYS-119"]
    assert shape(found["stored"]["stl"]) == ([("G", None), ("F", 2)], [("<=", 30)])
    assert "battery" in found["stored"]["stl"]
