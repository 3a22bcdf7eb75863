"""`check --baseline`."""

import json
from pathlib import Path

import pytest

from tests.server.batch.support import codes, write
from tests.server.support import AMBIGUOUS, ANSWERED, CLEAR, CONTRARY, VAGUE, markdown, run

BASELINE = ("--baseline", "known.json")


def adopt(*arguments):
    assert run("check", *(arguments or ["spec.md"]), *BASELINE, "--update-baseline").status == 0
    return json.loads(Path("known.json").read_text("utf-8"))["files"]


def new(path="spec.md"):
    result = run("check", path, *BASELINE, "--format", "json")
    found = [(r["id"], finding["code"]) for r in result.requirements for finding in r["findings"]]
    assert result.status == bool(found)
    return found


def test_a_released_baseline_still_holds():
    write(f"{VAGUE}\n")
    entry = {
        "id": None,
        "code": "vague-temporal",
        "phrase": "promptly",
        "fingerprint": "d180b7ac199d82b6",
    }
    write(json.dumps({"version": 1, "files": {"spec.md": [entry]}}), "known.json")
    assert run("check", "spec.md", *BASELINE) == (0, "1 requirement: 1 vague. 0 findings. 1 more in the baseline.\n", "")  # fmt: skip


def test_findings_survive_moving_renumbering_and_wrapping():
    write(markdown(VAGUE, CLEAR, CONTRARY, AMBIGUOUS))
    adopt()
    write("# Title\n\n" + markdown(AMBIGUOUS, CONTRARY, CLEAR, VAGUE.replace(", ", ",\n")))
    assert new() == []


def test_a_new_finding_fails_and_so_does_a_copy_of_an_old_one():
    write(markdown(VAGUE))
    adopt()
    write(f"REQ-8: {VAGUE}\n\n{markdown(VAGUE, AMBIGUOUS)}")
    assert new() == [("REQ-8", "vague-temporal"), ("REQ-2", "ambiguous-referential")]


def test_answering_one_question_does_not_make_the_other_new():
    write(markdown("When the pressure is too high, the valve shall open promptly."))
    assert len(adopt()["spec.md"]) == 2
    write(markdown("When the pressure is above 8 bar, the valve shall open promptly."))
    assert new() == []
    assert "1 finding fixed" in run("check", "spec.md", *BASELINE).err
    write(markdown("When the pressure is above 8 bar, the valve shall open soon."))
    assert new() == [("REQ-1", "vague-temporal")]


def test_a_conflict_with_another_requirement_is_new():
    write(markdown(CLEAR, CONTRARY))
    adopt()
    write(markdown("The speed shall not exceed 50 km/h.", CONTRARY))
    assert new() == [("REQ-2", "conflict")]


def test_an_update_keeps_what_it_did_not_look_at():
    for name in ("a.md", "b.md", "gone.md"):
        write(markdown(VAGUE, CLEAR, CONTRARY), name)
    adopt(".")
    Path("gone.md").unlink()
    write(markdown(ANSWERED, CLEAR, CONTRARY), "a.md")
    files = adopt("a.md", "--no-solver")
    assert {name: [entry["code"] for entry in entries] for name, entries in files.items()} == {
        "a.md": ["conflict"],
        "b.md": ["vague-temporal", "conflict"],
    }


def test_paths_count_from_the_baseline(monkeypatch):
    assert list(adopt(write(VAGUE, "docs/spéc.md"))) == ["docs/spéc.md"]
    monkeypatch.chdir("docs")
    assert codes(run("check", ".", "--baseline", "../known.json", "--format", "json")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD", "known.json:1: not a baseline"),
        ('{"version": 2}', "newer"),
        ('{"name": "a package"}', "not a baseline"),
        ('{"version": 1, "files": {"a": [{"id": [1], "code": "", "phrase": "", "fingerprint": ""}]}}', "not a baseline"),
    ],
)  # fmt: skip
def test_another_file_is_refused_and_never_overwritten(content, cause):
    write(content, "known.json")
    result = run("check", write(VAGUE), *BASELINE, "--update-baseline")
    assert (result.status, cause in result.err) == (2, True)
    assert Path("known.json").read_text() == content


def test_a_missing_baseline_is_an_error():
    assert run("check", write(CLEAR), *BASELINE).status == 2
    assert run("check", "spec.md", "--update-baseline").status == 2
