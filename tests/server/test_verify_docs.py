"""What the manual shows of `verify`, `export` and the Python API is what they do."""

import doctest
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from clarifystl.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def on_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLARIFYSTL_ENGINE", "builtin")
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path / "cache"))


def block(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_from_english_to_a_failing_log_to_its_plot(tmp_path, capsys):
    """Run with UPDATE_PLOT=1 to draw the manual's picture again."""
    shutil.copytree(ROOT / "examples/battery", tmp_path, dirs_exist_ok=True)
    assert block("verify.md", "markdown") == Path("requirements.md").read_text(encoding="utf-8")
    command, shown = block("verify.md", "console").split("\n", 1)
    assert main(shlex.split(command)[2:]) == 1
    assert capsys.readouterr().out == shown
    (plot,) = re.findall(r"<svg.*?</svg>", Path("report.html").read_text(), re.DOTALL)
    picture = ROOT / "docs/images/battery-failure.svg"
    if os.environ.get("UPDATE_PLOT"):
        picture.write_text(plot + "\n")
    assert picture.read_text() == plot + "\n"


def test_the_python_session():
    session = doctest.DocTestParser().get_doctest(
        block("python-api.md", "python"), {}, "api", None, 0
    )
    assert doctest.DocTestRunner().run(session) == (0, 8)


def test_the_rtamt_recipe():
    import clarifystl

    rtamt = pytest.importorskip("rtamt", reason="RTAMT is not installed")
    Path("requirements.md").write_text("REQ-1: The speed shall not exceed 120 km/h.\n")
    names = {"rtamt": rtamt, "clarifystl": clarifystl, "times": [0, 0.1], "speeds": [100, 125]}
    exec(block("export.md", "python"), names)
    assert names["robustness"] == -5
