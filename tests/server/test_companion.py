"""`clarifystl import`, and the companion that it writes."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clarifystl.documents import load, parse
from clarifystl.documents.common.imported import Listed, listing
from clarifystl.documents.formats import format_named
from clarifystl.documents.formats.companion.format import Origin
from clarifystl.documents.formats.companion.writing import write_companion
from tests.server.documents.word_files import p, table, word_file
from tests.server.editor import Editor
from tests.server.support import ANSWERED, ANSWERED_STL, CLEAR, VAGUE, run

OTHER = "The oil pressure shall stay above 2 bar."
NEW = "While the lid is open, the lamp shall be on."


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def companion(tmp_path):
    return tmp_path / "spec.stl.md"


def imported(*sentences):
    """Word numbers them R-1, R-2 and so on."""
    word_file("spec.docx", *(p(s, number=101) for s in sentences), lists=[[("decimal", "R-%1")]])
    result = run("import", "spec.docx", "--format", "json")
    assert result.status == 0, result.err
    return result.json["files"][0]


def checked():
    found = run("check", ".", "--no-solver", "--format", "json")
    return {r["id"]: r for r in found.requirements}, found.json["files"][0]["skipped"]


def write_below(companion, sentence, lines):
    companion.write_text(
        companion.read_text().replace(f"> {sentence}\n", f"> {sentence}\n\n{lines}\n")
    )


def test_an_answer_becomes_an_interpretation_and_the_two_files_count_once(companion):
    imported(VAGUE, CLEAR)
    run("clarify", companion, typed="200 ms\n")
    found, skipped = checked()
    assert (list(found), skipped) == (["R-1", "R-2"], [])
    assert (found["R-1"]["place"], found["R-1"]["stl"]) == ("paragraph 1", ANSWERED_STL)
    assert f"> {VAGUE}\n\nSTL interpretation: {ANSWERED}" in companion.read_text()


def test_all_work_follows_its_requirement_across_renumbering(companion):
    imported(VAGUE, CLEAR, OTHER)
    run("clarify", companion, typed="200 ms\n")
    run("approve", companion, "--id", "R-1", "--by", "QA")
    write_below(companion, CLEAR, "Ask the *customer*.\n\n```\n  a sketch\n```")
    companion.write_text(companion.read_text().replace("# spec.docx\n", "# Doors\n\nOur notes.\n"))
    result = imported(NEW, OTHER, CLEAR, VAGUE)
    assert (result["added"], result["removed"], result["changed"]) == (["R-1"], [], [])
    assert {"from": "R-1", "to": "R-4"} in result["renumbered"]
    assert checked()[0]["R-4"]["approval"]["state"] == "current"
    text = companion.read_text()
    assert f"> {CLEAR}\n\nAsk the *customer*.\n\n```\n  a sketch\n```\n" in text
    assert "# Doors\n\nOur notes.\n" in text
    assert run("import", "spec.docx").status == 0
    assert companion.read_text() == text


def test_a_changed_source_makes_even_what_was_typed_by_hand_stale(companion):
    imported(VAGUE, CLEAR)
    write_below(companion, VAGUE, f"STL interpretation: {ANSWERED}")
    write_below(companion, CLEAR, "STL: `G(speed <= 120)` (my own)")
    result = imported(NEW, VAGUE.replace("doors", "rear doors"), CLEAR.replace("120", "110"))
    assert (result["added"], result["stale"]) == (["R-1"], ["R-2", "R-3"])
    found, _ = checked()
    assert found["R-2"]["interpretation"]["state"] == found["R-3"]["stored"]["state"] == "stale"
    assert "(my own)" in companion.read_text()


def test_stale_notes_are_marked_with_what_changed_until_they_are_renewed(companion):
    imported(CLEAR, OTHER)
    run("translate", companion, "--write")
    imported(CLEAR.replace("120", "110"), OTHER)
    imported(CLEAR.replace("120", "100"), OTHER)
    imported(CLEAR.replace("120", "100"), OTHER)
    [mark] = [line for line in companion.read_text().splitlines() if "Stale" in line]
    assert "“120” is now “110”; then “110” is now “100”" in mark
    assert (checked()[0]["R-1"]["stored"]["state"], checked()[1]) == ("stale", [])
    run("translate", companion, "--write")
    assert "100 km/h.\n\nSTL: `G(speed <= 100)`" in companion.read_text()


def test_the_mark_goes_when_the_source_has_its_old_words_again(companion):
    imported(VAGUE)
    run("clarify", companion, typed="200 ms\n")
    before = companion.read_text().partition("\n")[2]
    imported(VAGUE.replace("shall", "must"))
    assert ("“shall” is now “must”" in companion.read_text(), checked()[1]) == (True, [])
    assert imported(VAGUE)["stale"] == []
    assert companion.read_text().partition("\n")[2] == before


def test_the_work_on_a_requirement_that_went_is_kept_and_comes_back_with_it(companion):
    imported(CLEAR, VAGUE, OTHER)
    run("clarify", companion, typed="200 ms\n")
    assert imported(CLEAR)["removed"] == ["R-2", "R-3"]
    assert ANSWERED in companion.read_text()
    assert (list(checked()[0]), checked()[1]) == (["R-1"], [])
    assert imported(VAGUE, CLEAR)["added"] == ["R-1"]
    assert checked()[0]["R-1"]["stl"] == ANSWERED_STL
    assert "Gone" not in companion.read_text()


def test_check_says_when_the_source_has_moved_on_but_not_when_it_was_only_saved(companion):
    imported(CLEAR)
    word_file("spec.docx", "A preface.", f"R-1: {CLEAR}")
    assert run("check", ".").status == 0
    word_file("spec.docx", f"R-1: {OTHER}")
    result = run("check", ".")
    assert (result.status, "warning[stale-companion]" in result.out) == (1, True)
    assert "behind its source" in run("export", companion, "--to", "rtamt").err


def test_an_edit_of_the_quotation_is_pointed_out_and_survives_the_import(companion):
    imported(CLEAR)
    companion.write_text(companion.read_text().replace("120", "99"))
    assert "edited here" in checked()[1][0]["question"]
    imported(CLEAR)
    assert f"> {CLEAR}\n\nEdited here before the import: The speed shall not exceed 99" in companion.read_text()  # fmt: skip


def test_conditions_constants_and_what_was_not_read_come_along(companion):
    word_file(
        "spec.docx",
        table(["Name", "Value"], ["V_max", "12,5 km/h"]),
        table(["ID", "Mode", "Requirement", "Comment"], ["R-1", "Park", "The speed shall not exceed V_max.", "It shall beep."]),
    )  # fmt: skip
    run("import", "spec.docx")
    source, own = load(companion.with_name("spec.docx")).document, load(companion).document
    assert (own.constants, own.decimal_commas) == (source.constants, True)
    assert own.requirements[0].lead_in == "In Park mode:"
    assert [each.passage.text for each in own.skipped] == ["table 2, row 2: It shall beep."]


def test_a_formula_in_the_source_comes_along(companion):
    book = openpyxl.Workbook()
    book.active.append(["ID", "Requirement", "STL"])
    book.active.append([7, "It is quiet.", "G(noise < 40)"])
    book.save("spec.xlsx")
    run("import", "spec.xlsx")
    assert checked()[0]["7"]["stored"]["stl"] == "G(noise < 40)"


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_line_ends_stay(companion, line_end):
    imported(CLEAR, VAGUE)
    write_below(companion, CLEAR, "A remark\nof two lines.")
    companion.write_bytes(saved := companion.read_bytes().replace(b"\n", line_end))
    assert len(run("check", ".", "--no-solver", "--format", "json").json["files"]) == 1
    assert run("import", "spec.docx").status == 0
    assert companion.read_bytes() == saved


def test_nothing_but_its_own_companion_is_replaced(companion, tmp_path):
    imported(CLEAR)
    book = openpyxl.Workbook()
    book.active.append(["R-1", OTHER])
    book.save("spec.xlsx")
    assert "is the companion of spec.docx" in run("import", "spec.xlsx").err
    companion.write_text("My own page.")
    assert "is no companion" in run("import", "spec.docx").err
    assert "needs no companion" in run("import", companion).err
    assert companion.read_text() == "My own page."


AWKWARD = st.lists(
    st.sampled_from([*"*_`|\\\"<>[]()#-&~é ", "a b", "STL: x", "<!--", "-->", "{#a}", "&lt;", "1. ", "Gone:", "Condition: "]),
    max_size=8,
).map(lambda parts: " ".join("".join(parts).split()))  # fmt: skip


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(lines=st.lists(AWKWARD.filter(bool), max_size=3), others=st.tuples(*[AWKWARD] * 5))
def test_any_text_reads_back_as_it_was_imported(lines, others):
    id, place, title, section, lead_in = others
    item = Listed("\n".join(lines), id or None, place, title, section, "", lead_in)
    source = listing(format_named("xlsx"), [item])
    written = write_companion(source, Origin("a --> b.xlsx", "1", "2"), None, {}, {})
    [r] = parse(written, "markdown").requirements
    assert (r.text, r.id, r.origin, r.title, r.section, "", r.lead_in) == item[:7]


def test_the_editor_imports_answers_and_shows_what_is_not_read(tmp_path):
    source = word_file(tmp_path / "spec.docx", table(["ID", "Text", "Note"], ["R-1", VAGUE, OTHER]))
    editor = Editor(tmp_path)
    result = editor.request("clarifystl/import", {"path": str(source)})
    editor.open(Path(result["companion"]).read_text(), "spec.stl.md")
    assert (result["added"], [d["code"] for d in editor.current()]) == (["R-1"], ["vague-temporal", "skipped"])  # fmt: skip
    reference = editor.ask("questions")["questions"][0]["ref"]
    editor.apply(editor.ask("answer", **reference, answer="200 ms", apply=True)["edit"])
    assert f"> {VAGUE}\n\nSTL interpretation: {ANSWERED}" in editor.text
    assert editor.close() == 0
