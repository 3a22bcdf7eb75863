"""Rewriting a requirement, and storing notes beside it."""

import csv
import io
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from clarifystl.documents import AnswerLine, DocumentError, Notes, StoredFormula, apply_edits, parse
from tests.server.documents.support import (
    AWKWARD,
    FORMULA,
    SAMPLES,
    docutils_messages,
    found,
    noted,
    rewritten,
)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (
            "It *shall* stop\n  **promptly** now.",
            "It shall stop within 5 s now.",
            "It *shall* stop\n  **within 5 s** now.",
        ),
        (
            "It shall [stop](a.md).",
            "It shall stop within 5 s.",
            "It shall [stop](a.md) within 5 s.",
        ),
        ("It shall set `done`", "It shall set done within 5 s", "It shall set `done` within 5 s"),
        ("`pump` shall stop.", "If hot, pump shall stop.", "If hot, `pump` shall stop."),
        ("It shall stop **promptly** now.", "It shall stop now.", "It shall stop now."),
        ("It shall be &lt; high.", "It shall be < 5 V_max.", "It shall be &lt; 5 V_max."),
        ("It shall be high.", "It shall be *a* [b](c).", "It shall be \\*a\\* \\[b\\](c)."),
        (
            "| Requirement |\n|-|\n| It shall be high. |",
            "It shall be |x|.",
            "| Requirement |\n|-|\n| It shall be \\|x\\|. |",
        ),
    ],
)
def test_a_rewrite_leaves_markup_and_wrapping_alone(before, text, after):
    assert rewritten(before, text) == after


def test_a_csv_cell_gains_quotes_when_it_needs_them():
    source = 'ID,Text\nR1,The 5" lamp shall light.\n'
    assert (
        rewritten(source, 'If "on", the 5" lamp shall light.', "csv")
        == 'ID,Text\nR1,"If ""on"", the 5"" lamp shall light."\n'
    )


def test_our_text_never_becomes_a_spreadsheet_formula():
    source = "ID,Text\nR1,Cold shall be flagged.\n"
    assert rewritten(source, "-5 °C shall be flagged.", "csv").endswith(
        "R1,'-5 °C shall be flagged.\n"
    )
    notes = Notes(StoredFormula("-x > 1"))
    result = noted(source, notes, "csv")
    assert result.endswith(",STL: -x > 1\n")
    assert parse(result, "csv").requirements[0].notes == notes


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        (
            "markdown",
            "It shall stop.\n\nEnd.\n",
            "It shall stop.\n\nSTL: `G(a -> b)` [#3fa2c1]\n\nEnd.\n",
        ),
        (
            "markdown",
            "- It shall stop.\n- End.",
            "- It shall stop.\n  STL: `G(a -> b)` [#3fa2c1]\n- End.",
        ),
        (
            "markdown",
            "ID | Text\n-- | --\nR1 | It shall stop.\n",
            "ID | Text | STL\n-- | -- | ---\nR1 | It shall stop. | `G(a -> b)` [#3fa2c1]\n",
        ),
        (
            "rst",
            ".. req:: T\n   :id: R1\n\n   It stops.\n",
            ".. req:: T\n   :id: R1\n\n   It stops.\n\n   STL: ``G(a -> b)`` [#3fa2c1]\n",
        ),
        (
            "rst",
            "It shall send::\n\n   OK\n",
            "It shall send::\n\n   OK\n\nSTL: ``G(a -> b)`` [#3fa2c1]\n",
        ),
        ("text", "It shall stop.\r\n", "It shall stop.\r\nSTL: G(a -> b) [#3fa2c1]\r\n"),
        (
            "csv",
            "ID;Text;Why\nR1;It shall stop.\n\nPart 2;;\n",
            "ID;Text;Why;STL\nR1;It shall stop.;;G(a -> b) [#3fa2c1]\n\nPart 2;;;\n",
        ),
    ],
)
def test_the_stored_form_of_a_formula(format, before, after):
    assert noted(before, FORMULA, format) == after


def test_the_stored_form_of_every_note_stays_readable():
    source = (
        "It shall stop.\nSTL: G(a) [#3fa2c1.9b01de] (covers 1 of 3 sentences)\n"
        'STL waiver (vague-temporal, "soon"): agreed\nSTL answer (vague-numerical, "high"): 8 bar\n'
    )
    [requirement] = parse(source, "text").requirements
    notes = requirement.notes
    assert notes.formula == StoredFormula("G(a)", ("3fa2c1", "9b01de"), "covers 1 of 3 sentences")
    assert [(w.code, w.phrase, w.reason) for w in notes.waivers] == [
        ("vague-temporal", "soon", "agreed")
    ]
    assert notes.answer == AnswerLine("vague-numerical", "high", "8 bar")
    assert source[slice(*requirement.answer_span)] == "8 bar"


@pytest.mark.parametrize("line", ["STL: F[0,5](x*y*z > 1)", "**STL:** `F[0,5](x*y*z > 1)`", "STL: `F[0,5](x*y*z\n> 1)`", "Rationale: none.\n\nSTL: `F[0,5](x*y*z > 1)`", "- STL: `F[0,5](x*y*z > 1)`"])  # fmt: skip
def test_a_person_can_write_a_formula_under_any_sentence(line):
    [requirement] = parse(f"The pump stops.\n\n{line}\n", "markdown").requirements
    assert requirement.notes.formula == StoredFormula("F[0,5](x*y*z > 1)")


def test_two_formulas_under_one_requirement_both_count():
    source = "It shall stop.\nSTL: G(a) [#3fa2c1]\nSTL: G(b)\n"
    assert parse(source, "text").requirements[0].notes.formula == StoredFormula("(G(a)) & (G(b))")
    assert noted(source, FORMULA, "text") == "It shall stop.\nSTL: G(a -> b) [#3fa2c1]\n"


def test_the_abbreviation_is_not_a_formula():
    assert found("Terms follow.\n\nSTL: Signal Temporal Logic\n") == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("format", SAMPLES)
class TestEveryFormat:
    def test_notes_read_back_and_change_no_requirement(self, format, line_end):
        source = SAMPLES[format].replace("\n", line_end)
        result = source
        for notes in (
            FORMULA,
            AWKWARD,
            replace(AWKWARD, answer=AnswerLine("vague-temporal", "soon")),
            FORMULA,
            Notes(),
        ):
            result = noted(result, notes, format)
            assert found(result, format) == found(SAMPLES[format], format)
            assert {r.notes for r in parse(result, format).requirements} == {notes}
            assert noted(result, notes, format) == result
            assert not {"\r", "\n"} & set(result.replace(line_end, ""))
            assert format != "rst" or docutils_messages(result) == []

    def test_a_formula_is_where_its_span_says(self, format, line_end):
        result = noted(SAMPLES[format].replace("\n", line_end), FORMULA, format)
        assert {result[slice(*r.formula_span)] for r in parse(result, format).requirements} == {
            "G(a -> b)"
        }

    def test_rewrites_and_notes_of_all_requirements_combine(self, format, line_end):
        document = parse(SAMPLES[format].replace("\n", line_end), format)
        wanted = [
            f"If hot, {r.text.replace('shall', 'shall always')} Soon, too."
            for r in document.requirements
        ]
        edits = [
            edit
            for r, text in zip(document.requirements, wanted, strict=True)
            for edit in document.rewrite(r, text)
        ]
        edits += document.set_notes((r, FORMULA) for r in document.requirements)
        result = parse(apply_edits(document.source, edits), format)
        assert [(r.text, r.notes) for r in result.requirements] == [
            (text, FORMULA) for text in wanted
        ]
        assert format != "rst" or docutils_messages(result.source) == []


@pytest.mark.parametrize(
    ("format", "stop"),
    [("markdown", "| ID"), ("rst", ".. list"), ("text", "\0"), ("strictdoc", "\0")],
)
def test_removing_notes_restores_the_document(format, stop):
    source = SAMPLES[format].partition(stop)[0]
    assert noted(noted(source, AWKWARD, format), Notes(), format) == source


def test_a_formula_survives_rendering_in_a_markdown_table():
    tokens = MarkdownIt().enable("table").parse(noted(SAMPLES["markdown"], AWKWARD))
    code = [
        child.content
        for token in tokens
        for child in token.children or ()
        if child.type == "code_inline"
    ]
    assert code.count(AWKWARD.formula.stl) == 8
    assert [token.type for token in tokens].count("th_open") == 3


def test_one_formula_gives_every_row_its_cell():
    document = parse(SAMPLES["csv"], "csv")
    result = apply_edits(document.source, document.set_notes([(document.requirements[1], AWKWARD)]))
    assert [len(row) for row in csv.reader(io.StringIO(result, newline=""))] == [4] * 5


def test_lines_have_no_room_for_notes():
    assert rewritten("a b\nc *d*\n", "c *e*", "lines", 1) == "a b\nc *e*\n"
    with pytest.raises(DocumentError, match="no formula can be stored"):
        noted("a\n", FORMULA, "lines")


def test_a_comment_among_the_replaced_words_stays():
    source = "It shall stop as <!-- a --> soon as *we* <!-- b --> can.\n"
    assert re.findall("<!--.*?-->", rewritten(source, "It shall stop now.")) == ["<!-- a -->", "<!-- b -->"]  # fmt: skip


@pytest.mark.parametrize("old", ["(agreed)", "(covers 1 of 2 sentences; agreed)", "(agreed) (covers 1 of 2 sentences)"])  # fmt: skip
def test_a_persons_remark_stays_when_the_formula_is_replaced(old):
    source = f"It shall stop.\n\nSTL: `G(a)` [#1.2] {old}\n"
    assert noted(source).endswith("`G(a -> b)` [#3fa2c1] (agreed)\n")
    assert "(covers 1 of 3 sentences; agreed)" in noted(source, AWKWARD)


def test_markup_in_a_csv_table_goes_with_its_words():
    source = '.. csv-table::\n\n   R-1, "If hot, the *fan* shall run."\n'
    assert rewritten(source, "If hot, it shall run.", "rst").endswith('"If hot, it shall run."\n')
