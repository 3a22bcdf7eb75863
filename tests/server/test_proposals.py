"""Proposals, the guided form, and comments that turn checking off, on the command line."""

from dataclasses import replace

import pytest

import clarifystl
from clarifystl.loop import form
from clarifystl.settings import Settings
from clarifystl_models.analysis import Analysis, Form, Sentence, Span, UnsettledError
from clarifystl_models.glossary import Glossary, NamedValue, Signal
from clarifystl_models.reader import Reader
from tests.server.support import CLEAR, CLEAR_STL, CONTRARY, VAGUE, markdown, review_of, run

DOUBTED = "When the hatch is open, the winch shall be off within 2 s."
DOUBTED_STL = "G(hatch_open -> F[0,2] !winch_on)"
OPAQUE = "Hatch agape, winch stilled, as ever it shall be, in 2 s."


@pytest.fixture(autouse=True)
def unsure_reader(monkeypatch):
    """It only proposes what it reads of a hatch, and cannot read OPAQUE."""
    read = Reader.read

    def unsure(self, text, **context):
        if text == OPAQUE:
            started = Form(trigger="the hatch is open")
            started = replace(started, response="winch stilled")
            return Analysis(
                text, (Sentence(Span(0, len(text)), "unread", reason="No verb.", form=started),)
            )
        analysis = read(self, text, **context)
        if "hatch" not in text or analysis.status != "clear":
            return analysis
        [sure] = analysis.sentences
        doubted = replace(
            sure, status="proposed", formula=None, proposal=sure.formula, reason="A new name."
        )
        return Analysis(text, (doubted,))

    monkeypatch.setattr(Reader, "read", unsure)
    monkeypatch.setenv("CLARIFYSTL_CACHE", "false")


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(markdown(DOUBTED))
    return path


def test_check_shows_a_proposal_in_plain_english_with_its_parts(spec):
    result = run("check", spec)
    assert result.status == 0
    for told in (
        "Is this what it means? Whenever",
        DOUBTED_STL,
        "is hatch_open",
        "unsure: A new name.",
    ):
        assert told in result.out
    assert "1 proposal to accept or correct" in result.out


def test_json_sarif_and_csv_do_not_hide_a_proposal(spec):
    [found] = run("check", spec, "--format", "json").requirements
    assert (found["status"], found["stl"], found["proposal"]) == ("proposed", None, DOUBTED_STL)
    assert "hatch_open" in [part["stl"] for part in found["sentences"][0]["parts"]]
    [sarif] = run("check", spec, "--format", "sarif").json["runs"]
    [note] = sarif["invocations"][0]["toolExecutionNotifications"]
    assert (sarif["results"], DOUBTED_STL in note["message"]["text"]) == ([], True)
    assert "proposed, not accepted" in run("check", spec, "--format", "csv").out


def test_a_proposal_is_neither_written_nor_exported_nor_approved_until_it_is_accepted(spec):
    assert "1 proposal to accept" in run("translate", spec, "--write").out
    assert run("export", spec, "--to", "rtamt").status == 1
    assert run("approve", spec, "--id", "REQ-1", "--by", "Ann").status == 2
    assert run("check", spec, "--require", "formula").status == 1
    assert spec.read_text() == markdown(DOUBTED)

    assert "proposal to accept" not in run("clarify", spec, typed="y\n").out
    assert f"STL: `{DOUBTED_STL}`" in spec.read_text()
    assert run("export", spec, "--to", "rtamt").status == 0
    assert run("approve", spec, "--id", "REQ-1", "--by", "Ann").status == 0
    assert "proposed]" not in run("check", spec, "--require", "approval").out


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "R-1: {}\n"),
        ("table.md", "| ID | Requirement |\n|---|---|\n| R-1 | {} |\n"),
        ("a.rst", ".. item:: R-1\n\n{}\n"),
        ("a.txt", "R-1: {}\n"),
        ("a.csv", 'ID,Requirement\nR-1,"{}"\n'),
        ("a.sdoc", "[DOCUMENT]\nTITLE: A\n\n[REQUIREMENT]\nUID: R-1\nSTATEMENT: {}\n"),
    ],
)
def test_a_proposal_is_dismissed_as_not_behaviour_until_its_words_change(tmp_path, name, source):
    path = tmp_path / name
    path.write_text(source.format(DOUBTED))

    def read():
        [found] = run("check", path, "--format", "json").requirements
        return found["status"], bool(found["proposal"])

    for old, new in (("2 s", "3 s"), ("3 s", "4 s")):
        assert "x if it is not behaviour" in run("clarify", path, typed="x\n").err
        assert (read(), path.read_text().count("not behaviour")) == (("not-temporal", False), 1)
        assert run("check", path, "--require", "formula").status == 0
        path.write_text(path.read_text().replace(old, new))
        assert read() == ("proposed", True)


def test_a_lone_sentence_has_no_place_for_a_dismissal():
    vague = DOUBTED.replace("within 2 s", "promptly")
    told = run("clarify", "--text", vague, typed="2 s\nx\n\n").err
    assert "only a proposal" in told and "Please answer y or n." in told
    assert "not behaviour" not in told


def test_an_answer_that_leads_to_a_proposal_is_settled():
    vague = DOUBTED.replace("within 2 s", "promptly")
    result = run("clarify", "--text", vague, "--answer", "vague-temporal=2 s", "--format", "json")
    assert (result.status, result.json["text"], result.json["proposal"]) == (
        0,
        DOUBTED,
        DOUBTED_STL,
    )


def test_the_api_keeps_a_proposal_apart_from_a_formula():
    found = clarifystl.translate(DOUBTED)
    assert (found.stl, found.proposal) == (None, DOUBTED_STL)
    assert "within 2 s" in found.read_back


def test_the_form_takes_an_unread_sentence_to_a_formula_and_leaves_the_source(spec):
    spec.write_text(markdown(OPAQUE))
    first_try = ["", "", "", "2 s", ""]
    second_try = ["", "If the lid is open,", "The winch shall be off.", "within 3 s", ""]
    result = run("clarify", spec, typed="\n".join(["y", *first_try, "y", *second_try, "y", ""]))
    assert "[the hatch is open]" in result.err
    assert "Say “within 2 s” for a deadline" in result.err
    assert "it drops “2 s” and adds “3 s”" in result.err
    [found] = run("check", spec, "--format", "json").requirements
    wording = "When the lid is open, the winch shall be off within 3 s."
    assert (found["text"], found["interpretation"]["text"]) == (OPAQUE, wording)
    assert (found["stored"]["stl"], found["findings"]) == ("G(lid_open -> F[0,3] !winch_on)", [])


def test_a_wrong_proposal_is_corrected_from_its_parts(spec):
    typed = ["n", "", "the hatch is closed", "the winch shall be on", "-", "", "y", ""]
    assert "[the hatch is open]" in run("clarify", spec, typed="\n".join(typed)).err
    [found] = run("check", spec, "--format", "json").requirements
    assert found["stored"] == {
        "stl": "G(!hatch_open -> winch_on)",
        "state": "current",
        "by_person": True,
    }


def test_a_form_needs_a_response():
    with pytest.raises(UnsettledError, match="what shall happen"):
        form.filled_in({"trigger": "the lid is open"})


def test_a_read_back_counts_cycles_as_cycles():
    text = "When the lid is open, the motor shall be off within 3 cycles."
    assert "within 3 cycles" in clarifystl.translate(text).read_back


@pytest.mark.parametrize(
    ("stl", "faults"),
    [
        ("G(speed <= V_max & mode == idle & F[0,T_any] speed > 0)", []),
        ("G(sped <= 120)", [("unknown-signal", "sped")]),
        ("G(speed - pressure <= 120)", [("unit-mismatch", "pressure")]),
        ("G(F[0,V_max] speed <= 120)", [("unit-mismatch", "V_max")]),
    ],
)
def test_a_persons_formula_is_checked_against_the_glossary(stl, faults):
    signals = (
        Signal("speed", unit="km/h"),
        Signal("pressure", unit="bar"),
        Signal("mode", type="enum", values=("idle",)),
    )
    glossary = Glossary(signals, (NamedValue("V_max", 30, "m/s"),))
    source = f"REQ-1: {CLEAR}\n\nSTL: `{stl}`\n"
    [dossier] = review_of(source, Settings(glossary=glossary)).requirements
    assert [(p.code, source[slice(*dossier.source_span(p))]) for p in dossier.diagnostics] == faults


@pytest.mark.parametrize(
    ("format", "source", "off"),
    [
        ("markdown", "R-1: {0}\n\n<!-- clarifystl: skip -->\nR-2: {0}\n\nR-3: {0}\n", "R-2"),
        ("markdown", "R-1: {0} <!-- clarifystl: skip -->\n\nR-2: {0}\n", "R-1"),
        (
            "markdown",
            "<!-- clarifystl: off -->\n\nR-1: {0}\n\nR-2: {0}\n\n<!-- clarifystl: on -->\n\nR-3: {0}\n",
            "R-1 R-2",
        ),
        ("markdown", "R-1: {0}\n\n<!-- clarifystl: skip-file -->\n\nR-2: {0}\n", "R-1 R-2"),
        ("markdown", "```\n<!-- clarifystl: off -->\n```\n\nR-1: {0}\n", ""),
        ("rst", "R-1: {0}\n\n.. clarifystl: off\n\nR-2: {0}\n", "R-2"),
        ("text", "R-1: {0}\n# clarifystl: skip\nR-2: {0}\nR-3: {0}\n", "R-2"),
        ("csv", 'ID,Requirement,Comment\nR-1,"{0}",clarifystl: skip\nR-2,"{0}",\n', "R-1"),
        ("csv", 'ID,Comment,Requirement\nR-1,,"{0}"\nR-2,clarifystl: skip,"{0}"\n', "R-2"),
        (
            "strictdoc",
            "[REQUIREMENT]\nUID: R-1\nSTATEMENT: {0}\nCOMMENT: clarifystl: skip\n\n[REQUIREMENT]\nUID: R-2\nSTATEMENT: {0}\n",
            "R-1",
        ),
    ],
)
def test_a_comment_turns_checking_off(format, source, off):
    review = review_of(source.format(VAGUE), format=format)
    assert {dossier.text for dossier in review.requirements} == {VAGUE}
    assert [r.label for r in review.requirements if not r.diagnostics] == off.split()


def test_the_summary_counts_what_is_off_and_it_conflicts_with_nothing(spec):
    spec.write_text(f"<!-- clarifystl: skip -->\n\n{markdown(CONTRARY, CLEAR)}")
    result = run("check", spec, "--require", "formula")
    assert (result.status, result.out) == (
        0,
        "2 requirements: 1 clear, 1 turned off. 0 findings.\n",
    )
    assert run("check", spec, "--format", "json").json["summary"]["off"] == 1
    assert CLEAR_STL in run("translate", spec).out


def test_a_letter_and_a_number_make_an_id():
    review = review_of(f"X-1: {CLEAR}\n\nV-2: {CLEAR}\n\nV1.2: {CLEAR}\n")
    assert [dossier.requirement.id for dossier in review.requirements] == ["X-1", "V-2", None]
