import subprocess
import sys

import pytest

import clarifystl

SPEED = "The speed shall not exceed 120 km/h."
VAGUE = "When a crash is detected, the doors shall unlock promptly."


@pytest.fixture(autouse=True)
def on_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLARIFYSTL_ENGINE", "builtin")
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path / "cache"))


def test_importing_the_package_loads_nothing_else():
    code = "import sys, clarifystl; print([m for m in sys.modules if 'stl' in m or m == 'numpy'])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['clarifystl']"
    )


def test_every_public_name_resolves():
    assert [getattr(clarifystl, name).__name__ for name in clarifystl.__all__] == clarifystl.__all__
    assert not hasattr(clarifystl, "Session")


def test_translate_asks_and_takes_answers():
    asked = clarifystl.translate(VAGUE)
    assert (asked.status, asked.stl, asked.findings[0].phrase) == ("vague", None, "promptly")
    answered = clarifystl.translate(VAGUE, answers=["200 ms"])
    assert "200 ms" in answered.text
    assert "F[0,0.2]" in answered.stl
    with pytest.raises(clarifystl.UserError, match="does not settle"):
        clarifystl.translate(VAGUE, answers=["soon"])
    with pytest.raises(clarifystl.UserError, match="no question is open"):
        clarifystl.translate(SPEED, answers=["200 ms"])


def test_check_finds_a_conflict_in_a_file(tmp_path):
    (tmp_path / "spec.md").write_text(
        f"REQ-1: {SPEED}\n\nREQ-2: The speed shall be at least 130 km/h.\n"
    )
    assert [f.code for r in clarifystl.check("spec.md") for f in r.findings] == ["conflict"]
    assert not any(r.findings for r in clarifystl.check(tmp_path / "spec.md", solver=False))


def test_verify_takes_columns_and_is_false_on_a_failure():
    failed = clarifystl.verify([SPEED], {"time": [0, 1, 2], "speed [m/s]": [30, 35, 30]})
    assert not failed
    assert (failed[0].verdict, failed["line 1"].first_violation, failed[0].robustness) == (
        "fail",
        1,
        -6,
    )
    assert "violated at 1 s" in repr(failed)
    assert "<svg" in failed.html()
    assert clarifystl.verify([SPEED], {"time": [0], "speed": [120]})
    assert not clarifystl.verify([SPEED], {"time": [0], "sped": [1]})


def test_a_sentence_is_not_mistaken_for_a_missing_file():
    with pytest.raises(clarifystl.UserError, match="put a sentence in a list"):
        clarifystl.check(SPEED)


def test_export_leaves_nothing_out_unless_allowed():
    with pytest.raises(clarifystl.UserError, match="line 2: still vague"):
        clarifystl.export([SPEED, VAGUE], "rtamt")
    assert "always (speed <= 120)" in clarifystl.export([SPEED, VAGUE], "rtamt", partial=True)
    with pytest.raises(clarifystl.UserError, match="choose from rtamt"):
        clarifystl.export([SPEED], "word")


def test_examples():
    found = clarifystl.examples(SPEED)
    assert "speed" in found.passing.diagram
    assert found.passing.story != found.failing.story
    with pytest.raises(clarifystl.UserError, match="still vague"):
        clarifystl.examples(VAGUE)
