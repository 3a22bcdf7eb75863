"""The page for an assessor, and the README's way to it."""

import hashlib
import html
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.server.campaign.support import spec, table, write
from tests.server.support import VAGUE, run
from tests.shared import ROOT

LAMP = "When the door is open, the lamp shall be on within 300 ms."


def page():
    return html.unescape(Path("report.html").read_text())


def readme_commands(containing):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    lines = next(block for block in blocks if containing in block).splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("clarifystl ")
    ]


def test_the_readme_goes_from_english_and_a_dbc_to_the_report():
    pytest.importorskip("cantools", reason="the extra `logs` is not installed")
    made = shutil.ignore_patterns("clarifystl.toml", "report.html")
    shutil.copytree(ROOT / "examples/charger", ".", dirs_exist_ok=True, ignore=made)
    results = [run(*command) for command in readme_commands("examples/charger")]
    assert [(result.status, result.err) for result in results] == [(0, ""), (1, ""), (1, "")]
    assert "2 pass, 1 fail, 2 inconclusive, 1 not-triggered" in results[1].out
    assert "due by 7 s, came at 7.802 s, 0.802 s late" in page()
    assert "CHG-6" in page().split("Triggered by no run</h2>")[1].split("<h2")[0]
    for name in ("requirements.md", "charger.dbc", "clarifystl.toml", "runs/1-mild.log"):
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in page()


def test_it_has_all_that_is_known_of_a_requirement_even_without_logs():
    waiver = 'STL waiver (vague-temporal, "promptly"): the supplier <b>sets</b> it'
    write(
        "spec.md",
        f"R-1: The lamp follows the door.\n\nSTL interpretation: {LAMP}\n\nR-2: {VAGUE}\n\nR-3: {VAGUE}\n\n{waiver}\n",
    )
    run("translate", "spec.md", "--write")
    assert run("approve", "spec.md", "--id", "R-1", "--by", "safety lead").status == 0
    assert run("report", "spec.md", "--output", "report.html").status == 0
    first, second, third = page().split("<section")[1:]
    for shown in (
        "The lamp follows the door.",
        LAMP,
        "G(door_open -> F[0,0.3] lamp_on)",
        "within 0.3 s",
        "approved by safety lead",
    ):
        assert shown in first
    assert first.count(">deadline<") == 2
    assert "<dt>Questions" in second and "<dt>Waivers" in third
    assert "<b>sets" not in Path("report.html").read_text()


def test_the_plot_is_of_the_worst_violation_and_reaches_its_response():
    rows = [
        (0, 1, 0),
        (0.1, 0, 0),
        (1.5, 0, 1),
        (2, 0, 0),
        (100, 1, 0),
        (100.1, 0, 0),
        (140, 0, 1),
        (500, 0, 1),
    ]
    write("runs/1.csv", table("time [s],a,b", *rows[:4]))
    write("runs/2.csv", table("time [s],a,b", *rows))
    run("verify", spec("G(a -> F[0,1] b)"), "--trace", "runs", "--report", "report.html")
    (plot,) = re.findall(r"<svg.*?</svg>", page(), re.DOTALL)
    assert ">trigger at 100 s<" in plot and ">came at 140 s<" in plot and ">150<" in plot


def test_it_says_why_an_example_is_missing():
    Path("beat.md").write_text("R-1: The heartbeat shall be sent every 500 ms ± 50 ms.\n", "utf-8")
    run("report", "beat.md", "--output", "report.html")
    assert "An example that breaks it" in page()
    assert "The solver could not find a trace that passes" in page()
