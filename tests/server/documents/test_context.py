"""What governs a sentence from outside it, or ends it elsewhere, must not be lost."""

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from clarifystl.documents import DocumentError, Notes, StoredFormula, apply_edits, load, parse
from tests.server.documents.word_files import p, r, table, word_file

SPEED = "The speed shall not exceed 5 km/h."
LAMP = "The lamp shall be on."


def found(document):
    assert document.skipped == []
    return [(each.id, each.lead_in, each.text) for each in document.requirements]


def as_markdown(*parts):
    def written(part):
        if isinstance(part, str):
            return part
        return "\n".join(
            f"| {' | '.join(row)} |" for row in (part[0], ["-"] * len(part[0]), *part[1:])
        )

    return "\n\n".join(map(written, parts)) + "\n"


@pytest.fixture(params=["markdown", "docx"])
def read(request, tmp_path):
    """Of paragraphs, and of tables as lists of rows."""

    def read(*parts):
        if request.param == "markdown":
            return found(parse(as_markdown(*parts), "markdown"))
        body = (part if isinstance(part, str) else table(*part) for part in parts)
        return found(load(word_file(tmp_path / "spec.docx", *body)).document)

    return read


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("When the door is open,", "the lamp shall be on."),
        ("When the door is open, the lamp shall be on", "within 2 s."),
        ("The speed shall not exceed 5 km/h", "and the lamp shall be on."),
        ("The speed shall not exceed 5 km/h.", "Except while the override is on."),
    ],
)
def test_a_sentence_goes_on_in_the_next_paragraph_or_row(read, first, rest):
    wanted = [("R-1", "", f"{first} {rest}"), ("R-2", "", LAMP)]
    assert read(f"R-1: {first}", rest, f"R-2: {LAMP}") == wanted
    assert read([["ID", "Requirement"], ["R-1", first], ["", rest], ["R-2", LAMP]]) == wanted


def test_requirements_in_lower_case_and_captions_stay_apart(read):
    lower = [SPEED.lower().rstrip("."), LAMP.lower().rstrip(".")]
    assert [text for _, _, text in read(*lower, "figure 3")] == lower
    assert [
        text for _, _, text in read([["Requirement", "By"], *([t, "A"] for t in lower)])
    ] == lower


def test_a_list_may_go_on_in_rows_and_end_in_an_exception(read):
    lead, items = "The lamp shall be on if:", ["a) the door is open", "b) the lid is open"]
    rows = [["ID", "Requirement"], ["R-1", lead], *(["", item[3:]] for item in items)]
    assert read(rows) == [("R-1", "", "\n".join(row[1] for row in rows[1:]))]
    last = "unless the key is out."
    assert read(f"R-1: {lead}", *items, last) == [("R-1", "", "\n".join([lead, *items, last]))]


def test_an_answer_is_written_into_a_cut_sentence_but_not_across_rows():
    first, rest = "When the door is open, the lamp shall be on", "promptly."
    document = parse(as_markdown(f"R-1: {first}", rest), "markdown")
    edits = document.rewrite(document.requirements[0], f"{first} within 2 s.")
    assert apply_edits(document.source, edits) == as_markdown(f"R-1: {first}", "within 2 s.")
    document = parse(f'ID,Requirement\nR-1,"{first}"\n,{rest}\n', "csv")
    with pytest.raises(DocumentError, match="several rows"):
        document.rewrite(document.requirements[0], f"{first} within 2 s.")


@pytest.mark.parametrize("lead", ["While parked:", "The following apply in standby mode:"])
def test_a_condition_governs_the_table_or_the_run_of_requirements_below_it(read, lead):
    governed = [("R-1", lead, SPEED), ("R-2", "", LAMP)]
    assert read(lead, f"R-1: {SPEED}", "So much for that.", f"R-2: {LAMP}") == governed
    assert read(lead, [["ID", "Requirement"], ["R-1", SPEED]], f"R-2: {LAMP}") == governed
    rows = [["ID", "Requirement"], [lead, ""], ["R-1", SPEED], ["Lamps", ""], ["R-2", LAMP]]
    assert read(rows) == governed


def test_a_condition_with_an_id_governs_only_its_children(read):
    rows = [["R-1", "While parked:"], ["R-1.1", SPEED], ["R-12", LAMP]]
    wanted = [("R-1.1", "While parked:", SPEED), ("R-12", "", LAMP)]
    assert read([["ID", "Requirement"], *rows])[1:] == wanted
    assert read(*(": ".join(row) for row in rows))[1:] == wanted


def test_every_column_of_a_condition_counts(read):
    header = ["ID", "Precondition", "Event", "Operating state", "State", "Requirement"]
    [(_, lead_in, _)] = read(
        [header, ["R-1", "the key is in", "the door opens", "Park", "Draft", LAMP]]
    )
    assert lead_in == "In Park mode: When the key is in: When the door opens:"


def test_the_fields_of_a_form_give_its_condition(tmp_path):
    form = [["ID", "R-1", "R-2"], ["Trigger", p("it rains") + p("it is dark"), "-"]]
    form += [["Description", LAMP, SPEED], ["Mode", "All", "Park"]]
    lines = ["ID: R-3", "Precondition: While parked.", f"Description: {LAMP}"]
    assert found(load(word_file(tmp_path / "spec.docx", table(*form), *lines)).document) == [
        ("R-1", "When it rains, it is dark:", LAMP),
        ("R-2", "In Park mode:", SPEED),
        ("R-3", "While parked:", LAMP),
    ]


def reqif(tmp_path, text, *modes):
    def defined(name):
        return f"<DEFINITION><REF>{name}</REF></DEFINITION>"

    names = "".join(
        f'<{tag} IDENTIFIER="{name}" LONG-NAME="{name}"/>'
        for tag, own in (("ATTRIBUTE-DEFINITION", ["ReqIF.Text", "Mode"]), ("ENUM-VALUE", modes))
        for name in own
    )
    picked = "".join(f"<ENUM-VALUE-REF>{mode}</ENUM-VALUE-REF>" for mode in modes)
    values = f"<V>{defined('ReqIF.Text')}<THE-VALUE>{text}</THE-VALUE></V>"
    values += f"<V>{defined('Mode')}<VALUES>{picked}</VALUES></V>"
    body = f'<SPEC-OBJECT IDENTIFIER="R-1"><VALUES>{values}</VALUES></SPEC-OBJECT>'
    (tmp_path / "spec.reqif").write_text(f"<REQ-IF>{names}{body}</REQ-IF>")
    return load(tmp_path / "spec.reqif").document


def test_an_attribute_gives_the_modes_of_a_reqif_object(tmp_path):
    assert found(reqif(tmp_path, LAMP, "Park", "Tow")) == [("R-1", "In Park or Tow mode:", LAMP)]


def test_an_underlined_sign_and_a_raised_o_are_what_they_look_like(tmp_path):
    words = ["It shall be ", "<", " 5 ", "+", " 1", "o", "C."]
    meant = "It shall be ≤ 5 ± 1°C."
    html = "It shall be <u>&lt;</u> 5 <u>+</u> 1<sup>o</sup>C."
    line, raised = '<w:u w:val="single"/>', '<w:vertAlign w:val="superscript"/>'
    runs = [r(w, {"<": line, "+": line, "o": raised}.get(w, "")) for w in words]
    marked = [r(w, line) for w in words[:3]]
    word = load(word_file(tmp_path / "spec.docx", p(*runs), p(*marked))).document
    fonts = {"<": {"u": "single"}, "+": {"u": "single"}, "o": {"vertAlign": "superscript"}}
    book = openpyxl.Workbook()
    book.active.append(
        ["R-1", CellRichText([TextBlock(InlineFont(**fonts.get(w, {})), w) for w in words])]
    )
    book.save(tmp_path / "spec.xlsx")
    canvas = pytest.importorskip("reportlab.platypus")
    drawn = canvas.Paragraph(html.replace("sup", "super"))
    canvas.SimpleDocTemplate(str(tmp_path / "spec.pdf")).build([drawn])
    others = [load(tmp_path / name).document for name in ("spec.xlsx", "spec.pdf")]
    for document in (word, *others, reqif(tmp_path, html), parse(html, "markdown")):
        assert document.requirements[0].text == meant, document.format.name
    assert word.requirements[1].text == "It shall be < 5"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("licence-plate-reader", 1),
        ("Notice board", 1),
        ("LICENSE-APACHE", 0),
        ("COPYING.LESSER", 0),
    ],
)
def test_a_specification_is_not_taken_for_a_licence_by_its_name(tmp_path, name, count):
    (tmp_path / f"{name}.md").write_text(LAMP)
    for path in (tmp_path / f"{name}.md", word_file(tmp_path / f"{name}.docx", LAMP)):
        assert len(load(path).document.requirements) == count


def test_a_title_that_speaks_of_a_licence_hides_no_id(tmp_path):
    path = word_file(tmp_path / "spec.docx", "MIT Campus License Server", f"R\u20111: {LAMP}")
    assert found(load(path).document) == [("R-1", "", LAMP)]


@pytest.mark.parametrize(
    ("format", "source"),
    [
        ("markdown", f"## R-1\n\n**Trigger:** it rains\n\n{LAMP}\n"),
        ("markdown", f"## R-1\n\n{LAMP}\n\n| Trigger | it rains |\n|-|-|\n| Status | Draft |\n"),
        ("markdown", f"| ID | R-1 |\n|-|-|\n| Trigger | it rains |\n| Description | {LAMP} |\n"),
        ("markdown", f"```{{req}} Lamp\n:id: R-1\n:trigger: it rains\n\n{LAMP}\n```\n"),
        ("rst", f".. req:: Lamp\n   :id: R-1\n   :trigger: it rains\n\n   {LAMP}\n"),
        ("strictdoc", f"[REQUIREMENT]\nUID: R-1\nTRIGGER: it rains\nSTATEMENT: {LAMP}\n"),
        ("doorstop", f"trigger: it rains\ntext: {LAMP}\n"),
        ("csv", f"Field,Value\nID,R-1\nTrigger,it rains\nText,{LAMP}\n"),
    ],
)
def test_a_field_gives_the_condition_in_every_format(tmp_path, format, source):
    def again(source):
        return parse(source, format, path=tmp_path / "R-1.txt")

    document = again(source)
    assert found(document) == [("R-1", "When it rains:", LAMP)]
    wanted = Notes(formula=StoredFormula("G lamp_on"))
    document = again(apply_edits(source, document.set_notes([(document.requirements[0], wanted)])))
    assert found(document) == [("R-1", "When it rains:", LAMP)]
    assert document.requirements[0].notes.formula.stl == "G lamp_on"


def test_a_description_under_a_requirement_makes_no_form():
    rows = f"ID,Requirement\nR-1,{LAMP}\nDescription,It is bright.\n"
    assert ("R-1", "", LAMP) in found(parse(rows, "csv"))


def test_ditto_marks_and_a_second_table_with_other_columns():
    rows = f"ID,Mode,Requirement\nR-1,Park,{LAMP}\nR-2,^^,{SPEED}\n\nID,Text,Mode\nR-3,{LAMP},Tow\n"
    document = parse(rows, "csv")
    assert [each[:2] for each in found(document)] == [
        ("R-1", "In Park mode:"),
        ("R-2", "In Park mode:"),
        ("R-3", "In Tow mode:"),
    ]
    edits = document.rewrite(document.requirements[2], "If so, it shall be on.")
    assert apply_edits(rows, edits).endswith('R-3,"If so, it shall be on.",Tow\n')


@pytest.mark.parametrize(
    ("format", "changed"),
    [
        ("markdown", "{--4--}{++5++}"),
        ("markdown", "{~~4~>5~~}"),
        ("markdown", "{del}`4`5"),
        ("rst", ":strike:`4`\\ 5"),
        ("text", "4\u03365"),
        ("csv", "~~4~~5"),
        ("csv", "<span style='TEXT-DECORATION:LINE-THROUGH'>4</span>5"),
        ("csv", "<span style='display: none'>4</span>5"),
    ],
)
def test_more_ways_to_strike_a_number_out(format, changed):
    source = "ID,Requirement\nR-1," * (format == "csv") + SPEED.replace("5", changed)
    assert [each.text for each in parse(source, format).requirements] == [SPEED]
