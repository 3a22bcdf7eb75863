"""A library that does not load is named, and never taken for a fault of the document."""

import os
import subprocess
import sys

import pytest

from tests.server.editor import Editor
from tests.server.support import markdown

IN_TWO_UNITS = "If the speed is above 10 m/s, the speed shall be below 100 km/h within 2 s."
NAMED = "the installation is broken: pint does not load (TypeError('too old'))"


@pytest.fixture(autouse=True)
def broken_pint(tmp_path, monkeypatch):
    (tmp_path / "pint.py").write_text("raise TypeError('too old')\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("sentence", "arguments"),
    [
        (IN_TWO_UNITS, ["check"]),
        ("The speed shall be below 50 mph.", ["verify", "--trace", "run.csv"]),
    ],
)
def test_a_command_ends_with_an_error(tmp_path, sentence, arguments):
    (tmp_path / "spec.md").write_text(markdown(sentence))
    (tmp_path / "run.csv").write_text("time,speed [m/s]\n0,1\n1,1\n")
    command = [sys.executable, "-m", "clarifystl", *arguments, "--", "spec.md"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"clarifystl: {NAMED}")


def test_the_editor_shows_it(tmp_path):
    editor = Editor(tmp_path)
    try:
        [found] = editor.open(markdown(IN_TWO_UNITS)).current()
        assert NAMED in found["message"]
    finally:
        editor.close()
