"""ReqIF and Excel."""

import zipfile
from fractions import Fraction

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from clarifystl.documents import DocumentError, load
from clarifystl.documents.common import limits
from clarifystl_models.glossary import NamedValue


def spec_object(name, kind, value):
    return f"""<SPEC-OBJECT IDENTIFIER="_{name}"><TYPE><SPEC-OBJECT-TYPE-REF>{kind}</SPEC-OBJECT-TYPE-REF></TYPE><VALUES>
      <ATTRIBUTE-VALUE-STRING THE-VALUE="{name}"><DEFINITION><REF>id</REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
      <ATTRIBUTE-VALUE-XHTML><DEFINITION><REF>text</REF></DEFINITION><THE-VALUE><x:div>{value}</x:div></THE-VALUE></ATTRIBUTE-VALUE-XHTML>
    </VALUES></SPEC-OBJECT>"""


REQIF = f"""<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" xmlns:x="http://www.w3.org/1999/xhtml">
  <SPEC-OBJECT-TYPE IDENTIFIER="h" LONG-NAME="Heading"/><SPEC-OBJECT-TYPE IDENTIFIER="r" LONG-NAME="Requirement"/>
  <ATTRIBUTE-DEFINITION-STRING IDENTIFIER="id" LONG-NAME="ReqIF.ForeignID"/>
  <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="text" LONG-NAME="ReqIF.Text"/>
  {spec_object("R-2", "r", "It shall:<x:ul><x:li><x:p>stop</x:p></x:li><x:li>log</x:li></x:ul>")}
  {spec_object("R-1", "r", "It <x:b>shall</x:b> be &lt; <x:del>5</x:del> 90   °C.")}
  {spec_object("H", "h", "Oven")}
  <SPEC-HIERARCHY><OBJECT><SPEC-OBJECT-REF>_H</SPEC-OBJECT-REF></OBJECT></SPEC-HIERARCHY>
  <SPEC-HIERARCHY><OBJECT><SPEC-OBJECT-REF>_R-1</SPEC-OBJECT-REF></OBJECT></SPEC-HIERARCHY>
</REQ-IF>"""
ENTITY = '<!DOCTYPE a [<!ENTITY e "expanded">]>'


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Oven"
    for row in (["Oven, rev. 2"], [], [None, "id", "REQUIREMENT", "STL"], [None, 1, "It shall\nstop.", "G(!on)"], [], [None, 2, "It beeps"]):  # fmt: skip
        book.active.append(row)
    constants = book.create_sheet("Constants")
    for row in (["Name", "Value [°C]"], ["T_max", 90.5], ["Duty", 0.8]):
        constants.append(row)
    constants["B3"].number_format = "0%"
    book.save(tmp_path / "oven.xlsx")
    return tmp_path / "oven.xlsx"


def test_reqif_plain_and_zipped(tmp_path):
    plain = tmp_path / "a.reqif"
    plain.write_text(REQIF, encoding="utf-16")
    for path in (plain, zipped(tmp_path / "a.reqifz", {"in/a.reqif": REQIF, "a.png": "x"})):
        assert [(r.id, r.place, r.section, r.text) for r in load(path).document.requirements] == [
            ("R-1", "R-1", "Oven", "It shall be < 90 °C."),
            ("R-2", "R-2", "Oven", "It shall:\n- stop\n- log"),
        ]


def test_a_workbook_gives_cells_formulas_and_constants(workbook):
    document = load(workbook).document
    assert [(r.id, r.place, r.text) for r in document.requirements] == [
        ("1", "Oven!C4", "It shall stop."),
        ("2", "Oven!C6", "It beeps"),
    ]
    assert document.source[slice(*document.requirements[0].formula_span)] == "G(!on)"
    assert document.constants == (
        NamedValue("T_max", Fraction("90.5"), "°C"),
        NamedValue("Duty", Fraction(80), "%"),
    )
    with pytest.raises(DocumentError, match="only read"):
        document.rewrite(document.requirements[0], "It shall go.")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.reqif", ENTITY + REQIF, "entities, which are not resolved"),
        ("a.reqif", REQIF[:-20], "not well-formed XML: .* line"),
        ("a.reqif", "<html/>", "not ReqIF"),
        ("a.reqif", "<a>" * 500, "limit of 100 levels"),
        ("a.reqifz", REQIF, "not a .reqifz archive"),
        ("a.xlsx", "ID,Text", "not an .xlsx workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(DocumentError, match=message):
        load(tmp_path / name)


def test_entities_in_a_workbook_are_not_resolved(workbook):
    with zipfile.ZipFile(workbook) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b"<worksheet", ENTITY.encode() + b"<worksheet")
    with pytest.raises(DocumentError, match="entities, which are not resolved"):
        load(zipped(workbook, members))


@pytest.mark.parametrize("name", ["a.reqifz", "a.xlsx"])
def test_an_archive_may_not_expand_past_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", limits.MEGABYTE)
    with pytest.raises(DocumentError, match="expands past the limit of 1 MB"):
        load(zipped(tmp_path / name, {"a.reqif": " " * (limits.MEGABYTE + 1)}))


def test_a_cell_is_read_as_it_shows_and_a_merged_one_covers_its_rows(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    raised, struck = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    rich = CellRichText(
        "It shall be ", TextBlock(struck, "50"), "10", TextBlock(raised, "5"), " Pa."
    )
    rows = [["R-1", "Park", rich], ["R-2", None, "It shall beep."], ["R-3", None, "It shall hum."]]
    for row in (["ID", "Mode", "Text"], *rows, rows[0]):
        sheet.append(row)
    sheet.merge_cells("B2:B4")
    sheet["C4"].font = Font(strike=True)
    book.save(tmp_path / "a.xlsx")
    assert [(r.id, r.lead_in, r.text) for r in load(tmp_path / "a.xlsx").document.requirements] == [
        ("R-1", "In Park mode:", "It shall be 10^5 Pa."),
        ("R-2", "In Park mode:", "It shall beep."),
    ]


def test_a_row_of_a_million_cells_is_refused_before_it_is_built(workbook):
    with zipfile.ZipFile(workbook) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b"</row>", b"<c/>" * 1_000_000 + b"</row>", 1)
    with pytest.raises(DocumentError, match="wider than the limit"):
        load(zipped(workbook, members))


@pytest.mark.parametrize(
    ("attribute", "value", "is_read"),
    [
        ("Verification Type", "Test", True),
        ("Type", "Test Requirement", True),
        ("Object Type", "Information", False),
    ],
)
def test_only_an_objects_own_type_makes_it_no_requirement(tmp_path, attribute, value, is_read):
    own = f'<VALUES><ATTRIBUTE-VALUE-STRING THE-VALUE="{value}"><DEFINITION><REF>kind</REF></DEFINITION></ATTRIBUTE-VALUE-STRING>'
    defined = f'<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="kind" LONG-NAME="{attribute}"/></REQ-IF>'
    path = tmp_path / "a.reqif"
    path.write_text(REQIF.replace("<VALUES>", own).replace("</REQ-IF>", defined), "utf-8")
    document = load(path).document
    assert (len(document.requirements), len(document.skipped)) == ((2, 0) if is_read else (0, 2))
