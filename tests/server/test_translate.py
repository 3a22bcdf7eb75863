"""`clarifystl translate`."""

from pathlib import Path

from tests.server.support import ANSWERED, ANSWERED_STL, CLEAR, CLEAR_STL, VAGUE, markdown, run


def test_one_sentence():
    assert run("translate", "--text", CLEAR) == (0, f"{CLEAR_STL}\n", "")
    vague = run("translate", "--text", VAGUE, "--format", "json")
    assert (vague.status, vague.json["stl"]) == (1, None)


def test_printing_leaves_the_file_alone(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(markdown(CLEAR, VAGUE))
    assert run("translate", path).out.splitlines() == [
        f"{path}:1: REQ-1: {CLEAR_STL}",
        f"{path}:3: REQ-2: no formula (still vague: “promptly”)",
    ]
    assert path.read_text() == markdown(CLEAR, VAGUE)


def test_writing_adds_only_formulas_and_only_once(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(markdown(CLEAR, ANSWERED))
    assert run("translate", path, "--write") == (0, f"{path}: wrote 2 formulas\n", "")
    once = path.read_text()
    assert ANSWERED_STL in once
    assert "\n\n".join(p for p in once.split("\n\n") if not p.startswith("STL:")) == markdown(
        CLEAR, ANSWERED
    )
    assert run("translate", path, "--write", "--format", "json").json["files"][0]["written"] == 0
    assert path.read_text() == once


def test_a_persons_formula_is_left_and_reported(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(source := f"{CLEAR}\n\nSTL: `G(speed <=`\n")
    result = run("translate", path, "--write")
    assert (result.status, "invalid" in result.out, path.read_text()) == (1, True, source)


def test_it_needs_files_or_a_sentence():
    assert run("translate").status == run("translate", "--text", CLEAR, "--write").status == 2


def test_check_tells_of_missing_stale_and_invalid_formulas_and_writes_nothing(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(source := markdown(CLEAR, VAGUE))
    result = run("translate", path, "--check")
    assert (result.status, path.read_text()) == (1, source)
    assert result.out.startswith(f"{path}:1: REQ-1: The formula is missing.")

    run("translate", path, "--write")
    assert run("translate", path, "--check").status == 0, "an open question is for `check`"

    path.write_text(path.read_text().replace("120 km/h", "90 km/h") + "STL: `G(`\n")
    result = run("translate", path, "--check", "--format", "json")
    outdated = [(each["id"], each["state"]) for each in result.json["files"][0]["outdated"]]
    assert (result.status, outdated) == (1, [("REQ-1", "stale"), ("REQ-2", "invalid")])


def test_formulas_that_the_first_release_stored_stay_current_and_untouched(tmp_path):
    """That release wrote this file. Today's reader gives each sentence another formula, or none."""
    stored = (Path(__file__).parent / "released/formulas-0.1.0.md").read_text("utf-8")
    path = tmp_path / "spec.md"
    path.write_text(stored, "utf-8")
    assert run("translate", path, "--check").status == 0
    run("translate", path, "--write")
    assert path.read_text("utf-8") == stored
