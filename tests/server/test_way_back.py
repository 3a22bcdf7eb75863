"""Copies of the source with questions and formulas in them, and the answers that come back."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from lxml import etree
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.table import Table
from reportlab.pdfgen.canvas import Canvas
from reqif.parser import ReqIFParser

from clarifystl.documents.formats.word.styles import W
from tests.server.documents.support import read
from tests.server.documents.word_files import p, r, table, word_file
from tests.server.support import ANSWERED, ANSWERED_STL, CLEAR, CLEAR_STL, VAGUE, run
from tests.shared import shared_path

TWICE_VAGUE = "If the line pressure is too high, the valve shall be open promptly."
PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(source, kind=None, output=None):
    suffix = Path(source).suffix
    output = Path(output or f"copy{suffix}")
    before = Path(source).read_bytes()
    assert run("import", source).status == 0
    result = run("export", "spec.stl.md", "--to", kind or suffix[1:], "--output", output)
    assert result.status == 0, result.err
    assert Path(source).read_bytes() == before
    return output


def interpretations():
    found = run("check", "spec.stl.md", "--no-solver", "--format", "json").requirements
    return [r["interpretation"] and r["interpretation"]["text"] for r in found]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def comments(path):
    """The words that each comment is on, and its text."""
    document = docx.Document(path)
    marked, open_ids = {}, set()
    for element in document.element.iter():
        if element.tag in (f"{W}commentRangeStart", f"{W}commentRangeEnd"):
            open_ids ^= {int(element.get(f"{W}id"))}
        for key in open_ids if element.tag == f"{W}t" else ():
            marked[key] = marked.get(key, "") + element.text
    return [(marked.get(c.comment_id), c.text) for c in document.comments]


def reply(path, *answers):
    """To the first question, as Word stores replies."""
    document = docx.Document(path)
    question = next(c for c in document.comments if "asks" in c.text)
    parent, links = question.paragraphs[-1]._p.get(PARAGRAPH_ID), ""
    for number, answer in enumerate(answers, 1):
        document.comments.add_comment(answer, "Customer").paragraphs[0]._p.set(PARAGRAPH_ID, f"{number:08}")  # fmt: skip
        links += f'<w15:commentEx w15:paraId="{number:08}" w15:paraIdParent="{parent}"/>'
    xml = f'<w15:commentsEx xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml">{links}</w15:commentsEx>'
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.commentsExtended+xml"
    part = Part(PackURI("/word/commentsExtended.xml"), kind, xml.encode(), document.part.package)
    document.part.relate_to(part, "http://schemas.microsoft.com/office/2011/relationships/commentsExtended")  # fmt: skip
    document.save(path)


@pytest.fixture
def word():
    start, end = VAGUE.split("prompt")
    split = p("R-1: ", start + "pro", r("mpt", "<w:i/>"), end)
    return word_file("spec.docx", split, table(["ID", "Text"], ["R-2", CLEAR]))


def test_word_comments_stand_on_the_very_words(word):
    copy = export(word)
    (phrase, question), (sentence, formula) = comments(copy)
    assert (phrase, sentence) == ("promptly", CLEAR)
    assert "asks about “promptly”" in question
    assert CLEAR_STL in formula
    assert read(copy) == read(Path(word))
    assert [run.text for run in docx.Document(copy).paragraphs[0].runs if run.italic] == ["mpt"]


def test_a_reply_comes_in_once_and_the_next_copy_renews_our_comments(word):
    reply(copy := export(word), "200 ms")
    assert "answers that would be lost" in run("export", "spec.stl.md", "--to", "docx", "--output", copy).err  # fmt: skip
    shutil.copy(copy, word)
    assert "“200 ms” is applied" in run("import", word).out
    assert interpretations() == [ANSWERED, None]
    assert "Reply from Customer to “promptly”: 200 ms" in Path("spec.stl.md").read_text()
    assert "200 ms" not in run("import", word).out
    texts = [text for _, text in comments(export(word))]
    assert [sum(words in text for text in texts) for words in (CLEAR_STL, ANSWERED_STL)] == [1, 1]
    assert "200 ms" in texts


@pytest.mark.parametrize("answers", [["ask the supplier"], ["200 ms", "300 ms"], ["2 s?"]])
def test_a_reply_that_settles_nothing_is_kept_and_not_applied(word, answers):
    reply(copy := export(word), *answers)
    result = run("import", word, "--answers", copy)
    assert (result.status, result.out.count("kept, but not applied")) == (1, len(answers))
    assert interpretations() == [None, None]
    assert all(answer in Path("spec.stl.md").read_text() for answer in answers)


def test_an_answer_to_an_earlier_wording_is_not_applied(word):
    reply(copy := export(word), "200 ms")
    word_file(word, f"R-1: {VAGUE.replace('unlock', 'lock')}")
    assert "has changed since" in run("import", word, "--answers", copy).out
    assert interpretations() == [None]


def test_the_original_is_never_written_and_a_companion_that_is_behind_is_refused(word):
    export(word)

    def refusal(kind, *output):
        return run("export", "spec.stl.md", "--to", kind, *output).err

    assert "never written" in refusal("docx", "--output", word)
    assert "--output" in refusal("docx")
    assert "is no .reqif file" in refusal("reqif", "--output", "a.reqif")
    word_file(word, f"R-1: {CLEAR}")
    assert "is behind" in refusal("docx", "--output", "a.docx")


@pytest.fixture
def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["ID", "Requirement", "Cost"], ["R-1", TWICE_VAGUE, 5], ["R-2", CLEAR, "=C2*2"]):
        sheet.append(row)
    sheet.add_table(Table(displayName="Requirements", ref="A1:C3"))
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 2, 3, 3))
    sheet.add_chart(chart, "A9")
    book.save("spec.xlsx")
    return "spec.xlsx"


def test_excel_gains_columns_inside_its_table_and_keeps_the_rest(workbook):
    copy = export(workbook)
    before, after = members(workbook), members(copy)
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"xl/styles.xml", "xl/worksheets/sheet1.xml", "xl/tables/table1.xml"}
    sheet = openpyxl.load_workbook(copy).active
    assert [cell.value for cell in sheet[3]][2:6] == ["=C2*2", "formalised", None, CLEAR_STL]
    assert sheet.tables["Requirements"].ref == "A1:H3"
    assert read(copy) == read(Path(workbook))


@pytest.mark.parametrize("typed", ["2. 200 ms\n1. 8 bar", "8 bar\n200 ms", "1) 8 bar; 2) 200 ms"])
def test_answers_in_a_column_come_in_and_are_then_cleared(workbook, typed):
    book = openpyxl.load_workbook(export(workbook))
    book.active["H2"] = typed
    book.save(workbook)
    sheet = openpyxl.load_workbook(export(workbook)).active
    assert "8 bar" in interpretations()[0] and "200 ms" in interpretations()[0]
    assert (sheet.max_column, sheet["D2"].value, sheet["H2"].value) == (8, "formalised", None)


def test_a_pdf_is_answered_in_a_new_workbook():
    canvas = Canvas("spec.pdf")
    canvas.drawString(60, 600, f"R-1: {VAGUE}")
    canvas.save()
    book = openpyxl.load_workbook(export("spec.pdf", "xlsx", "questions.xlsx"))
    book.active["I2"] = "200 ms"
    book.save("questions.xlsx")
    assert run("import", "spec.pdf", "--answers", "questions.xlsx").status == 0
    assert interpretations() == [ANSWERED]


REQIF = f"""<?xml version="1.0" encoding="UTF-8"?>
<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"><!-- a remark -->
<THE-HEADER><REQ-IF-HEADER IDENTIFIER="h"><CREATION-TIME>2020-01-01T00:00:00Z</CREATION-TIME><REQ-IF-TOOL-ID>T</REQ-IF-TOOL-ID><REQ-IF-VERSION>1.0</REQ-IF-VERSION><SOURCE-TOOL-ID>T</SOURCE-TOOL-ID><TITLE>Doors</TITLE></REQ-IF-HEADER></THE-HEADER>
<CORE-CONTENT><REQ-IF-CONTENT>
<DATATYPES><DATATYPE-DEFINITION-STRING IDENTIFIER="s" LAST-CHANGE="2020-01-01T00:00:00Z" MAX-LENGTH="999"/></DATATYPES>
<SPEC-TYPES><SPEC-OBJECT-TYPE IDENTIFIER="t" LAST-CHANGE="2020-01-01T00:00:00Z" LONG-NAME="Requirement"><SPEC-ATTRIBUTES>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="a" LAST-CHANGE="2020-01-01T00:00:00Z" LONG-NAME="ReqIF.Text"><TYPE><DATATYPE-DEFINITION-STRING-REF>s</DATATYPE-DEFINITION-STRING-REF></TYPE></ATTRIBUTE-DEFINITION-STRING>
</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES>
<SPEC-OBJECTS><SPEC-OBJECT IDENTIFIER="R-1" LAST-CHANGE="2020-01-01T00:00:00Z"><VALUES>
<ATTRIBUTE-VALUE-STRING THE-VALUE="{VAGUE}"><DEFINITION><ATTRIBUTE-DEFINITION-STRING-REF>a</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
</VALUES><TYPE><SPEC-OBJECT-TYPE-REF>t</SPEC-OBJECT-TYPE-REF></TYPE></SPEC-OBJECT></SPEC-OBJECTS>
</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"""


def attributes(path):
    """Of each object, by another parser than ours."""
    content = ReqIFParser.parse(str(path)).core_content.req_if_content
    defined = (d for kind in content.spec_types for d in getattr(kind, "attribute_definitions", None) or ())  # fmt: skip
    names = {definition.identifier: definition.long_name for definition in defined}
    return {o.identifier: {names[a.definition_ref]: a.value for a in o.attributes} for o in content.spec_objects}  # fmt: skip


def identifiers(path):
    return etree.parse(path).xpath("//@IDENTIFIER")


def test_reqif_gains_attributes_under_lasting_identifiers_and_brings_answers_back():
    source = Path("spec.reqif")
    source.write_text(REQIF, "utf-16")
    tree = etree.parse(copy := export(source))
    assert "promptly" in attributes(copy)["R-1"]["ClarifySTL questions"]
    assert b"<!-- a remark -->" in copy.read_bytes()
    first = identifiers(copy)
    tree.xpath("//*[local-name()='ATTRIBUTE-VALUE-STRING']")[-1].set("THE-VALUE", "200 ms")
    tree.write(source)
    own = attributes(export(source))["R-1"]
    assert (own["ReqIF.Text"], own["ClarifySTL formula"]) == (VAGUE, ANSWERED_STL)
    assert identifiers(copy) == first and len(set(first)) == len(first)


def test_a_zipped_reqif_keeps_its_other_files():
    with zipfile.ZipFile("spec.reqifz", "w") as archive:
        archive.writestr("a.reqif", REQIF)
        archive.writestr("a.png", "a picture")
    copied = members(export("spec.reqifz", "reqif"))
    assert (copied["a.png"], b"ClarifySTL questions" in copied["a.reqif"]) == (b"a picture", True)


def test_a_polarion_export_keeps_every_object_and_value():
    source = shutil.copy(shared_path("corpus/reqif/sample1_polarion.reqif"), "spec.reqif")
    before, after = attributes(source), attributes(copy := export(source))
    assert all(before[key].items() <= after[key].items() for key in before if before[key]) and before != after  # fmt: skip
    assert set(identifiers(source)) < set(identifiers(copy))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.slow
def test_libreoffice_opens_the_copies_and_saves_them_with_what_we_added(word, workbook, tmp_path):
    def saved(copy):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", copy.suffix[1:], "--outdir", "saved", copy]  # fmt: skip
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return "saved" / copy

    copy = export(word)
    assert comments(saved(copy)) == comments(copy)
    document = docx.Document(copy)
    document.add_comment(document.paragraphs[0].runs[2:5], "200 ms", "Customer")
    document.save(copy)
    run("import", word, "--answers", saved(copy))
    assert interpretations() == [ANSWERED, None]
    Path("spec.stl.md").unlink()
    assert openpyxl.load_workbook(saved(export(workbook))).active["F3"].value == CLEAR_STL
