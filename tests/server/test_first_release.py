"""What release 0.1.0 stored opens whole, and what was written against it still runs.

That release wrote everything in `released/` but the log: `project/` and `ids/` by `init`,
`clarify`, `translate --write` and `--update-baseline`, the two outputs from it, and `surface.json`
from its own parser and signatures. None of them is ever made again.
"""

import argparse
import inspect
import json
import pkgutil
import shutil
from pathlib import Path

import pytest

from clarifystl import documents
from clarifystl.cli.frame import _parser
from clarifystl.lsp.main import create_server
from tests.server.support import run

RELEASED = Path(__file__).with_name("released")
DOCUMENTS = ["prose.md", "table.md", "needs.rst", "plain.txt", "sheet.csv", "strict.sdoc"]


def released(name):
    return json.loads((RELEASED / name).read_text("utf-8"))


SURFACE = released("surface.json")


@pytest.fixture(autouse=True)
def in_its_project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / "project", tmp_path / "project"))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_its_formulas_and_waivers_are_read_and_left_as_they_are(name):
    [then] = [file for file in released("check.json")["files"] if file["path"] == name]
    now = run("check", name, "--format", "json").requirements
    for key in ("id", "line", "text", "stored", "covers"):
        assert [each[key] for each in now] == [each[key] for each in then["requirements"]]
    assert [bool(each["stored"]) for each in now] == [True] * 4 + [False] * 2
    assert [bool(each["findings"]) for each in now] == [False] * 5 + [True]
    [waiver] = documents.load(Path(name)).document.requirements[4].notes.waivers
    assert (waiver.phrase, waiver.reason) == ("rapidly", "the supplier sets it")
    assert "wrote 0 formulas" in run("translate", name, "--write").out
    assert Path(name).read_bytes() == (RELEASED / "project" / name).read_bytes()


def test_its_baseline_still_knows_every_finding():
    result = run("check", ".", "--baseline", "baseline.json", "--format", "json")
    assert (result.status, result.json["summary"]["in_baseline"]) == (0, len(DOCUMENTS))


def test_what_it_stored_for_a_sentence_whose_id_it_took_for_text_still_counts():
    result = run(
        "check", RELEASED / "ids/r.md", "--baseline", RELEASED / "ids/b.json", "--format", "json"
    )
    assert [each["id"] for each in result.requirements] == ["X-1", "MD-01", "X-2", "MD-02"]
    assert (result.status, result.json["summary"]["in_baseline"]) == (0, 2)


def keys_in(value, above=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, above)}
    if isinstance(value, dict):
        below = (keys_in(item, f"{above}/{key}") for key, item in value.items())
        return {f"{above}/{key}" for key in value}.union(*below)
    return set()


def test_the_json_keeps_its_keys_and_its_verdicts():
    checked = run("check", ".", "--format", "json")
    assert keys_in(released("check.json")) - keys_in(checked.json) == set()
    then = released("verify.json")
    now = run("verify", "prose.md", "--trace", RELEASED / "run.csv", "--format", "json")
    assert keys_in(then) - keys_in(now.json) == set()
    verdicts = [each["verdict"] for each in then["files"][0]["requirements"]]
    assert [each["verdict"] for each in now.requirements] == verdicts


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_keeps_its_flags_and_their_choices(command):
    parser = _parser(command.split())
    for word in command.split():
        [below] = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
        parser = below.choices[word]
    for flag, choices in SURFACE["commands"][command].items():
        assert set(choices) <= set(parser._option_string_actions[flag].choices or ())


@pytest.mark.parametrize("name", SURFACE["python"])
def test_a_python_name_keeps_its_members_and_takes_the_same_calls(name):
    found, then = pkgutil.resolve_name(name), SURFACE["python"][name]
    assert [member for member in then["members"] if not hasattr(found, member)] == []
    if not then["parameters"]:
        return
    signature = inspect.signature(found)
    positional = [each for each, kind, _ in then["parameters"] if kind == "POSITIONAL_OR_KEYWORD"]
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **{each: 0 for each, *_ in then["parameters"][len(positional) :]})
    signature.bind(**{each: 0 for each, _, has_default in then["parameters"] if not has_default})


def test_the_language_server_keeps_its_requests_and_its_command():
    registered = create_server({}).protocol.fm
    assert {f"clarifystl/{name}" for name in SURFACE["requests"]} <= set(registered.features)
    assert "clarifystl.apply" in registered.commands
