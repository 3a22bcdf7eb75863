import csv
import io

import pytest

from clarifystl.documents import DocumentError, apply_edits, parse
from tests.server.documents.support import FORMULA, found, noted

EXPECTED = [("R-1", "If hot, the fan shall run; always."), ("R-2", "The lamp lights")]
ROWS = [["ID", "Text", "Rationale"], [*EXPECTED[0], "It must not melt, ever"], [*EXPECTED[1], ""]]


def saved(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        *(saved(ROWS, delimiter=delimiter) for delimiter in ",;\t|"),
        saved(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
        "sep=;\n" + saved(ROWS, delimiter=";"),
        saved([["Pump requirements, rev. 2"], ["Author", "QA"], [], *ROWS]),
        saved([["The system shall meet these", "", ""], *ROWS]),
        saved([ROWS[0], [], ROWS[1], ["", "", ""], ROWS[0], ROWS[2], ["Total", "", ""]]),
        saved([[" req_id ", "REQUIREMENT TEXT", "rationale"], *ROWS[1:]]),
        saved([["Kennung", "Wortlaut", "Grund"], *ROWS[1:]], delimiter=";"),
        saved([row[::-1] for row in ROWS]),
        saved([["", *row, ""] for row in ROWS]),
        saved([[cell.replace("fan ", "fan\r\n") for cell in row] for row in ROWS]),
        saved(ROWS[1:]),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(source):
    assert found(source, "csv") == EXPECTED
    written = parse(noted(source, FORMULA, "csv"), "csv").requirements
    assert [(r.id, r.text, r.notes) for r in written] == [(*pair, FORMULA) for pair in EXPECTED]


def test_one_column_with_unquoted_commas_is_not_cut():
    source = "Requirement\nIf hot, the fan shall run.\nThe lamp lights\n"
    expected = [(None, "If hot, the fan shall run."), (None, "The lamp lights")]
    assert found(source, "csv") == found(noted(source, FORMULA, "csv"), "csv") == expected


@pytest.mark.parametrize("source", ["time,speed\n0,1.5\n1,2.5\n", "id,name\n1,pump\n", "ID,Description\n1,Bolt\n", "", "\n\n"])  # fmt: skip
def test_other_tables_hold_no_requirements(source):
    assert found(source, "csv") == []


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("R-1,The fan shall run, unless it is cold.", "line 2 has 3 cells and the header has 2"),
        ('R-1,"The fan shall run.', "line 2: a quoted cell is not closed"),
        (
            'R-1,"The fan shall run.\nR-2,"The lamp shall light."',
            "line 2: a quoted cell is not closed",
        ),
    ],
)
def test_quoting_that_would_cut_a_requirement_is_refused(row, message):
    with pytest.raises(DocumentError, match=message):
        parse(f"ID,Text\n{row}\n", "csv")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<div>It <b>shall</b> be &lt; 10<sup>3</sup>&nbsp;Pa.</div>", "It shall be < 10^3 Pa."),
        ("<p>It shall be <del>5</del> 2*k*x_1 V.</p>", "It shall be 2*k*x_1 V."),
        ("It shall stop within <a> s.", "It shall stop within <a> s."),
    ],
)
def test_html_left_by_an_export_is_read_away(cell, text):
    assert parse(f"ID,Text\nR-1,{cell}\n", "csv").requirements[0].text == text


def test_an_answer_keeps_the_html_of_its_cell():
    source = "ID,Text\nR-1,<div>It <b>shall</b> stop <i>soon</i>.</div>\n"
    document = parse(source, "csv")
    edits = document.rewrite(document.requirements[0], "It shall stop within 2 s.")
    [after] = parse(edited := apply_edits(source, edits), "csv").requirements
    assert after.text == "It shall stop within 2 s."
    assert "<div>It <b>shall</b> stop <i>within" in edited
