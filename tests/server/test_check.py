"""`clarifystl check`."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.batch.support import codes, write
from tests.server.support import (
    CLEAR,
    CLEAR_STL,
    CONTRARY,
    NO_DEADLINE,
    UNREAD,
    VAGUE,
    markdown,
    run,
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_text_output_underlines_the_words():
    result = run("check", write(markdown(CLEAR, VAGUE)))
    heading, quoted, underline, *_, summary = result.out.splitlines()
    assert heading.startswith("spec.md:3:57: warning[vague-temporal]: REQ-2: ")
    assert (quoted[underline.index("^") :], underline.count("^")) == ("promptly.", 8)
    assert (result.status, summary) == (1, "2 requirements: 1 clear, 1 vague. 1 finding.")


def test_a_document_cannot_control_the_terminal():
    assert "\x1b" not in run("check", write(f"{VAGUE} \x1b[2J\n")).out


def test_lines_as_json():
    result = run(
        "check",
        "--lines",
        write(f"{CLEAR}\n\n{NO_DEADLINE}\n{CONTRARY}\n", "cases.txt"),
        "--format",
        "json",
    )
    clear, vague, _ = result.requirements
    assert result.json["files"][0]["path"] == "cases.txt"
    assert (clear["id"], clear["line"], clear["text"], clear["status"], clear["stl"]) == (
        None,
        1,
        CLEAR,
        "clear",
        CLEAR_STL,
    )
    assert (vague["line"], vague["status"], vague["stl"]) == (3, "vague", None)
    assert codes(result) == ["vague-temporal"], "no line is context for another"
    assert vague["findings"][0]["phrase"] == "unlock"
    assert vague["findings"][0]["options"][0]["stl"] == "G(crash_detected -> !doors_locked)"


def test_an_unread_sentence_is_shown_but_is_no_finding():
    result = run("check", write(markdown(CLEAR, f"{UNREAD} {UNREAD}")))
    assert (result.status, result.out.count("hint[unread]")) == (0, 1)
    assert "and 1 more unread sentence" in result.out


def test_the_solver_can_be_left_out():
    path = write(markdown(CLEAR, CONTRARY))
    result = run("check", path, "--format", "json")
    assert codes(result) == ["conflict"]
    assert result.requirements[1]["findings"][0]["related"][0]["id"] == "REQ-1"
    assert run("check", path, "--no-solver").status == 0


@pytest.mark.parametrize(
    ("stl", "found"), [("G(speed < 100)", ["formula-differs"]), ("!F(speed > 120)", [])]
)
def test_a_persons_formula_is_compared_by_meaning(stl, found):
    assert codes(run("check", write(f"{CLEAR}\n\nSTL: `{stl}`\n"), "--format", "json")) == found


def test_a_folder_is_walked_and_each_file_has_its_nearest_settings():
    for name in ("a.md", "b/c.rst", ".git/d.md", "LICENSE.txt", "e.py"):
        write(VAGUE, name)
    write('[terms]\npromptly = "1 s"', "b/clarifystl.toml")
    files = run("check", ".", "a.md", "--format", "json").json["files"]
    assert [(Path(file["path"]).name, file["requirements"][0]["status"]) for file in files] == [
        ("a.md", "vague"),
        ("c.rst", "clear"),
    ]
    assert run("check", "a.md", "--config", "b/clarifystl.toml").status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.md"], "missing.md"),
        (["."], "no documents"),
        (["x.py", "--config", "none.toml"], "none.toml"),
        (["x.py", "--engine", "llm"], "llm"),
    ],
)
def test_an_error_is_one_line_and_exit_2(arguments, cause):
    write(CLEAR, "x.py")
    result = run("check", *arguments)
    [line] = result.err.splitlines()
    assert (result.status, result.out, cause in line.lower()) == (2, "", True)


def test_one_bad_file_does_not_hide_the_others():
    result = run("check", "missing.md", write(VAGUE))
    assert (result.status, "promptly" in result.out) == (2, True)


def test_no_heavy_library_is_loaded_without_need():
    script = "import sys; from clarifystl.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "--no-solver", write(markdown(CLEAR, VAGUE))]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "clarifystl.loop.review" in loaded
    assert not {"pygls", "openai", "z3", "pint", "numpy", "torch", "lark", "tomlkit"} & set(loaded)


@pytest.mark.parametrize(
    ("sentences", "statuses"),
    [([NO_DEADLINE], [0, 0, 1, 1, 0]), ([VAGUE], [0, 1, 1, 1, 0]), ([CLEAR, CONTRARY], [1, 1, 1, 1, 0])],
)  # fmt: skip
def test_fail_on_changes_the_exit_status_and_nothing_else(sentences, statuses):
    path = write(markdown(*sentences))
    levels = ["error", "warning", "information", "hint", "never"]
    results = [run("check", path, "--fail-on", level) for level in levels]
    assert [result.status for result in results] == statuses
    assert {result.out for result in results} == {run("check", path).out}
    assert run("check", path, "missing.md", "--fail-on", "never").status == 2


def test_a_named_file_without_requirements_is_pointed_out():
    write("ID,Requirement\n", "export.csv")
    assert "export.csv: no requirements" in run("check", write(CLEAR), "export.csv").err
    assert run("check", ".").err == ""
