"""`check --format`, and progress."""

import csv
import io
import json
import os
import sys
from pathlib import Path

import jsonschema
import openpyxl
import pytest

from clarifystl.batch import progress
from tests.server.batch.support import write
from tests.server.support import CLEAR, CLEAR_STL, CONTRARY, NO_DEADLINE, VAGUE, markdown, run


@pytest.fixture
def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Car"
    for row in (["ID", "Requirement"], ["R-1", CLEAR], ["R-2", VAGUE]):
        book.active.append(row)
    book.save("car.xlsx")
    return "car.xlsx"


@pytest.fixture
def sarif(workbook):
    path = write(markdown(f"🚗 {VAGUE}", CLEAR, CONTRARY, NO_DEADLINE), "my docs/é.md")
    result = run("check", Path(path).absolute(), workbook, "missing.md", "--format", "sarif")
    assert result.status == 2
    return result.json


def test_sarif_is_valid_against_the_schema(sarif):
    if not os.environ.get("SARIF_SCHEMA"):
        pytest.skip("SARIF_SCHEMA does not name a copy of the SARIF 2.1.0 schema")
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text("utf-8-sig"))
    jsonschema.validate(sarif, schema, format_checker=jsonschema.FormatChecker())
    sarif["runs"][0]["results"][0]["level"] = "information"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(sarif, schema)


def test_sarif_places_each_finding(sarif):
    [log] = sarif["runs"]
    vague, conflict, no_deadline, in_cell = log["results"]
    assert vague["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20docs/%C3%A9.md"},
        "region": {"startLine": 1, "startColumn": 59, "endLine": 1, "endColumn": 67},
    }
    assert [r["level"] for r in (vague, conflict, no_deadline)] == ["warning", "error", "note"]
    assert conflict["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3
    assert in_cell["message"]["text"].startswith("Car!B3: R-2: ")
    assert in_cell["locations"][0]["logicalLocations"] == [{"name": "Car!B3"}]
    assert {r["ruleId"] for r in log["results"]} <= {r["id"] for r in log["tool"]["driver"]["rules"]}  # fmt: skip
    assert log["invocations"][0]["executionSuccessful"] is False


def test_github_annotations():
    result = run("check", write(markdown(CLEAR, VAGUE), "a,100%.md"), "--format", "github")
    annotation, summary = result.out.splitlines()
    assert annotation.startswith("::warning file=a%2C100%25.md,line=3,endLine=3,col=57,endColumn=65,title=vague-temporal::REQ-2: ")  # fmt: skip
    assert (result.status, summary) == (1, "2 requirements: 1 clear, 1 vague. 1 finding.")


def test_json_has_a_summary():
    summary = run("check", write(markdown(CLEAR, VAGUE, NO_DEADLINE)), "--format", "json").json["summary"]  # fmt: skip
    assert {status: n for status, n in summary["statuses"].items() if n} == {"clear": 1, "vague": 2}
    assert summary["findings"] == {"error": 0, "warning": 1, "information": 1, "hint": 0}


def test_a_file_without_lines_is_shown_as_a_table(workbook):
    _, header, clear, vague, *_ = run("check", workbook).out.splitlines()
    assert header == "Place   ID   Status  Result"
    assert clear == f"Car!B2  R-1  clear   {CLEAR_STL}"
    assert vague.startswith("Car!B3  R-2  vague   warning[vague-temporal] “promptly”: ")
    assert clear in run("translate", workbook).out
    assert run("translate", workbook, "--check").status == 0, "nothing can be written there"


def test_csv_never_holds_a_spreadsheet_formula(workbook):
    lines = write(f"=1+1 {VAGUE}\n", "@cases.txt")
    out = run("check", lines, "--lines", "--format", "csv").out
    [row] = csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))
    assert (row["File"], row["Text"]) == ("'@cases.txt", f"'=1+1 {VAGUE}")
    rows = csv.DictReader(io.StringIO(run("check", workbook, "--format", "csv").out))
    assert [(row["Place"], row["STL"], row["Phrase"]) for row in rows] == [
        ("Car!B2", CLEAR_STL, ""),
        ("Car!B3", "", "promptly"),
    ]


def test_only_a_long_run_reports_progress_and_only_on_stderr(monkeypatch):
    quick = run("check", write(markdown(VAGUE, CLEAR, CONTRARY)), "--no-cache")
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    slow = run("check", "spec.md", "--no-cache")
    assert (quick.err, slow.out) == ("", quick.out)
    assert "Reading requirements 0%: spec.md (1 of 1)" in slow.err
    assert "Comparing requirements" in slow.err


def test_on_a_terminal_one_line_is_redrawn_and_wiped(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    now = [0]
    shown = progress.Progress(lambda: now[0])
    for now[0] in (0.5, 2, 2.01, 3):
        shown.report("Reading", now[0] / 10)
    shown.clear()
    assert capsys.readouterr().err == "\rReading 20%\rReading 30%\r           \r"
