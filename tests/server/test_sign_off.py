"""Interpretations and approvals, through the command line and in every writable format."""

import re

import pytest

from clarifystl import documents
from clarifystl.loop import edits
from clarifystl.settings import Settings
from tests.server.support import (
    ANSWERED,
    ANSWERED_STL,
    CLEAR,
    CLEAR_STL,
    NOT_TEMPORAL,
    VAGUE,
    markdown,
    review_of,
    run,
)

KEEPING = Settings(keep_source=True)
GRAMMAR = "".join(
    f"  - TITLE: {name}\n    TYPE: String\n    REQUIRED: False\n"
    for name in ("UID", "STATEMENT", "STL_INTERPRETATION", "STL")
)
SDOC = f"[REQUIREMENT]\nUID: REQ-1\nSTATEMENT: {VAGUE}\n"
SOURCES = [
    ("markdown", f"- REQ-1: {VAGUE}\n"),
    ("markdown", f"| ID | Requirement |\n|--|--|\n| REQ-1 | {VAGUE} |\n"),
    ("markdown", f"| ID | Requirement | STL interpretation |\n|--|--|--|\n| REQ-1 | {VAGUE} | |\n"),
    ("rst", f".. req:: Doors\n   :id: REQ-1\n\n   {VAGUE}\n"),
    ("text", f"REQ-1: {VAGUE}\n"),
    ("csv", f'ID,Requirement\nREQ-1,"{VAGUE}"\n'),
    ("csv", f'ID,STL interpretation,Requirement\nREQ-1,,"{VAGUE}"\n'),
    ("csv", f'ID,Requirement,STL,STL interpretation\nREQ-1,"{VAGUE}"\n'),
    ("strictdoc", f"[DOCUMENT]\nTITLE: Car\n\n{SDOC}"),
    (
        "strictdoc",
        f"[DOCUMENT]\nTITLE: Car\n\n[GRAMMAR]\nELEMENTS:\n- TAG: REQUIREMENT\n  FIELDS:\n{GRAMMAR}"
        f"\n{SDOC}",
    ),
]


@pytest.fixture
def spec(tmp_path):
    return tmp_path / "spec.md"


def checked(path, *flags):
    return run("check", path, "--format", "json", *flags).requirements[0]


def codes(requirement):
    return [finding["code"] for finding in requirement["findings"]]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(("format", "source"), SOURCES)
def test_an_answer_and_an_approval_leave_the_source_alone(format, source):
    def after(review, changes):
        return review_of(documents.apply_edits(review.document.source, changes), KEEPING, format)

    review = review_of(source, KEEPING, format)
    review = after(review, edits.rewrite(review, review.requirements[0], ANSWERED))
    review = after(review, edits.approve(review, review.requirements, "Ann", "agreed"))
    [dossier] = review.requirements
    assert (dossier.requirement.text, dossier.text) == (VAGUE, ANSWERED)
    assert (dossier.stored.text, dossier.stored.state) == (ANSWERED_STL, "current")
    assert dossier.is_approved
    assert dossier.diagnostics == ()
    start = ANSWERED.index("200 ms")
    span = dossier.span_of(documents.model.Span(start, start + 6))
    assert "200 ms" in review.document.source[slice(*span)]


def test_a_column_of_interpretations_needs_no_label():
    source = f'ID,Requirement,STL interpretation\nREQ-1,"{VAGUE}",\nREQ-2,"{VAGUE}","{ANSWERED}"\n'
    review = review_of(source, KEEPING, "csv")
    assert [dossier.status for dossier in review.requirements] == ["vague", "clear"]
    written = documents.apply_edits(source, edits.rewrite(review, review.requirements[0], ANSWERED))
    assert re.search(rf'REQ-1,"{VAGUE}","{ANSWERED} \[#\w+\.\w+\]"\n', written)


@pytest.mark.parametrize("by_flag", [True, False])
def test_clarify_can_keep_the_source(spec, by_flag):
    spec.write_text(markdown(VAGUE))
    if not by_flag:
        spec.with_name("clarifystl.toml").write_text("keep_source = true\n")
    assert run("clarify", spec, *["--keep-source"] * by_flag, typed="200 ms\ny\n").status == 0
    lines = [line.split(" [#")[0] for line in spec.read_text().splitlines() if line]
    assert lines == [f"REQ-1: {VAGUE}", f"STL interpretation: {ANSWERED}", f"STL: `{ANSWERED_STL}`"]
    found = checked(spec)
    assert (found["text"], found["stl"]) == (VAGUE, ANSWERED_STL)
    assert found["interpretation"] == {"text": ANSWERED, "state": "current"}


def test_an_interpretation_goes_above_a_formula_that_is_there():
    source = f"REQ-1: {VAGUE}\n\nSTL: `G(a)`\n"
    review = review_of(source, KEEPING)
    written = documents.apply_edits(source, edits.rewrite(review, review.requirements[0], ANSWERED))
    assert re.fullmatch(r"REQ-1: .*\n\nSTL interpretation: .*\n\nSTL: `G\(a\)`\n", written)


def test_a_wrapped_interpretation_is_read_whole():
    wrapped = ANSWERED.replace(" 200", "\n200")
    [dossier] = review_of(f"REQ-1: {VAGUE}\n\nSTL interpretation: {wrapped}\n").requirements
    assert dossier.text == ANSWERED


def test_a_label_may_hold_a_no_break_space():
    source = f"REQ-1: {VAGUE}\n\nSTL\u00a0interpretation: {ANSWERED}\n\nSTL\u00a0approved (Ann)\n"
    [dossier] = review_of(source).requirements
    assert (dossier.text, dossier.approval.by) == (ANSWERED, "Ann")


def test_a_question_points_into_the_interpretation():
    source = f"REQ-1: The doors shall be safe.\n\n**STL interpretation:** {VAGUE}\n"
    [dossier] = review_of(source).requirements
    assert source[slice(*dossier.source_span(dossier.diagnostics[0]))] == "promptly"


@pytest.mark.parametrize(
    ("source", "wording", "said"),
    [
        (VAGUE, ANSWERED, None),
        (CLEAR, "The speed shall be at most 120 km/h.", None),
        (ANSWERED, ANSWERED.replace("200 ms", "0.2 s"), None),
        (CLEAR, "The speed shall not exceed 130 km/h.", "drops “120 km/h” and adds “130 km/h”"),
        (CLEAR, "The speed shall exceed 120 km/h.", "drops “not”"),
        (VAGUE, ANSWERED.replace("is detected", "is not detected"), "adds “not”"),
        (VAGUE, ANSWERED.replace("a crash is detected", "the speed is 5 km/h"), "adds “5 km/h”"),
    ],
)
def test_what_an_interpretation_drops_or_adds_is_pointed_out(source, wording, said):
    [dossier] = review_of(f"REQ-1: {source}\n\nSTL interpretation: {wording}\n").requirements
    messages = [p.message for p in dossier.diagnostics if p.code == "interpretation-differs"]
    assert messages == ([f"This interpretation {said}, and no answer says so."] if said else [])


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("promptly", "at once", ["stale-approval", "stale-formula", "stale-interpretation"]),
        ("200 ms", "300 ms", ["stale-approval", "stale-formula"]),
        ("F[0,0.2]", "F[0,0.3]", ["formula-differs", "stale-approval"]),
    ],
)
def test_a_change_makes_all_below_it_stale(spec, old, new, stale):
    spec.write_text(f"REQ-1: {VAGUE}\n\nSTL interpretation: {ANSWERED}\n")
    assert run("approve", spec, "--id", "REQ-1", "--by", "Ann", "--because", "agreed").status == 0
    approval = checked(spec)["approval"]
    assert (approval["by"], approval["reason"], approval["state"]) == ("Ann", "agreed", "current")
    assert run("check", spec, "--require", "approval").status == 0
    replace_in(spec, old, new)
    found = checked(spec)
    assert found["approval"]["state"] == "stale"
    assert sorted(code for code in codes(found) if not code.startswith("vague")) == stale


def test_nothing_is_built_on_a_stale_interpretation(spec):
    spec.write_text(f"REQ-1: {CLEAR}\n\nSTL interpretation: {ANSWERED} [#000000]\n")
    before = spec.read_text()
    run("translate", spec, "--write")
    assert run("translate", spec, "--check").status == 1
    refusal = run("approve", spec, "--id", "REQ-1", "--by", "Ann")
    assert (refusal.status, spec.read_text()) == (2, before)
    assert "its interpretation is stale" in refusal.err


def test_an_approval_settles_a_formula_that_differs(spec):
    spec.write_text(f"REQ-1: {CLEAR}\n\nSTL: `G(speed <= 100)`\n")
    assert codes(checked(spec)) == ["formula-differs"]
    for name in ("Ann", "Bo", "Bo"):
        run("approve", spec, "--id", "REQ-1", "--by", name)
    assert codes(checked(spec)) == []
    assert re.findall(r"STL approved \((\w+)", spec.read_text()) == ["Ann", "Bo"]


def test_an_approval_with_no_fingerprint_does_not_count(spec):
    spec.write_text(f"REQ-1: {CLEAR}\n\nSTL: `{CLEAR_STL}`\n\nSTL approved (Ann, 2026-01-05)\n")
    assert checked(spec)["approval"]["state"] == "stale"


def test_an_unknown_id_is_named(spec):
    spec.write_text(markdown(CLEAR))
    refusal = run("approve", spec, "--id", "REQ-9", "--by", "Ann")
    assert refusal.status == 2
    assert "no requirement has the ID REQ-9" in refusal.err


def test_require_fails_for_behavioural_requirements_only(spec):
    spec.write_text(markdown(CLEAR, NOT_TEMPORAL))
    assert run("check", spec, "--require", "formula").status == 0
    result = run("check", spec, "--require", "approval", "--format", "json")
    assert (result.status, list(map(codes, result.requirements))) == (1, [["missing-approval"], []])
    spec.write_text(markdown(VAGUE))
    assert run("check", spec, "--fail-on", "error").status == 0
    assert run("check", spec, "--fail-on", "error", "--require", "formula").status == 1
