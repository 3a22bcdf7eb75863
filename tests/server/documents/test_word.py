"""Word files."""

import zipfile

import docx
import pytest

from clarifystl.documents import DocumentError, load
from clarifystl.documents.common import limits
from tests.server.documents.support import left_out, read
from tests.server.documents.word_files import TRACKED, p, r, table, word_file

STRUCK, HIDDEN = "<w:strike/>", "<w:vanish/>"
MERGE_TOP = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>'
MERGED = "<w:tcPr><w:vMerge/></w:tcPr><w:p/>"


@pytest.fixture
def word(tmp_path):
    return lambda *body, **options: word_file(tmp_path / "spec.docx", *body, **options)


def field(edge):
    return f'<w:r><w:fldChar w:fldCharType="{edge}"/></w:r>'


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ([f"<w:del {TRACKED}><w:r><w:delText>50</w:delText></w:r></w:del>", f"<w:ins {TRACKED}>{r('80')}</w:ins>"], "80"),
        ([f"<w:moveFrom {TRACKED}>{r('50')}</w:moveFrom>", f"<w:moveTo {TRACKED}>{r('80')}</w:moveTo>"], "80"),
        ([r("50", STRUCK), r("60", "<w:dstrike/>"), r("80", '<w:strike w:val="0"/>')], "80"),
        ([r("50", HIDDEN), "80"], "80"),
        (["10", r("5", '<w:vertAlign w:val="superscript"/>')], "10^5"),
        (["10", r("-", '<w:position w:val="6"/>'), r("3", '<w:position w:val="6"/>')], "10^-3"),
        (["T", r("max", '<w:vertAlign w:val="subscript"/>')], "T_max"),
        (["2", r("nd", '<w:vertAlign w:val="superscript"/>')], "2nd"),
        (["5 ", r("m", '<w:rFonts w:ascii="Symbol"/>'), "s"], "5 µs"),
        (['<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>', " 5"], "≤ 5"),
        (["<w:r><w:noBreakHyphen/><w:t>5</w:t><w:softHyphen/><w:br/><w:t>V</w:t></w:r>"], "-5 V"),
        ([f"<w:hyperlink>{r('8')}</w:hyperlink><w:sdt><w:sdtPr/><w:sdtContent>{r('0')}</w:sdtContent></w:sdt>"], "80"),
        ([field("begin"), "<w:r><w:instrText>REF limit</w:instrText></w:r>", field("separate"), "80", field("end")], "80"),
        (["<m:oMath><m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>5</m:t></m:r></m:sup></m:sSup></m:oMath>"], "10^5"),
        (["<w:r><w:object/></w:r>"], "\ufffc"),
    ],
)  # fmt: skip
def test_a_run_is_read_as_it_shows_once_changes_are_accepted(word, runs, shown):
    assert read(word(p("R-1: It shall be ", *runs, " now."))) == [
        ("R-1", f"It shall be {shown} now.")
    ]


def test_a_style_strikes_out_too(word):
    path = word(p("The torque shall be ", r("50", '<w:rStyle w:val="Gone"/>'), "80 Nm."))
    document = docx.Document(path)
    document.styles.add_style("Gone", 2).font.strike = True
    document.save(path)
    assert read(path) == [(None, "The torque shall be 80 Nm.")]


def test_automatic_numbers_are_ids_and_deleted_paragraphs_have_none(word):
    deleted = f"<w:del {TRACKED}><w:r><w:delText>It shall hum.</w:delText></w:r></w:del>"
    path = word(
        p("The pump shall stop.", number=101),
        p(deleted, number=101, mark=f"<w:del {TRACKED}/>"),
        p("The lamp is on.", number=101),
        p("Valves", number=102, style="Heading1"),
        p("The valve shall close.", number=102, level=1, style="Heading2"),
        p("The valve shall seal.", number=102, level=1),
        lists=[[("decimalZero", "[SRS-%1]")], [("decimal", "%1"), ("decimal", "%1.%2")]],
    )
    assert read(path) == [
        ("SRS-01", "The pump shall stop."),
        ("SRS-02", "The lamp is on."),
        ("1.1", "The valve shall close."),
        ("1.2", "The valve shall seal."),
    ]
    assert load(path).document.requirements[3].section == "1 Valves"


def test_a_list_completes_its_lead_in_or_is_governed_by_it(word):
    path = word(
        p("The unit shall:", number=101),
        p("log the fault", number=102),
        p("stop the motor", number=102),
        p("The horn shall sound.", number=101),
        "While in flight:",
        p("The gear shall be up.", style="ListBullet"),
        "The door shall be shut.",
        lists=[[("decimal", "R-%1")], [("lowerLetter", "%1)")]],
    )
    assert [(q.id, q.lead_in, q.text) for q in load(path).document.requirements] == [
        ("R-1", "", "The unit shall:\na) log the fault\nb) stop the motor"),
        ("R-2", "", "The horn shall sound."),
        (None, "While in flight:", "The gear shall be up."),
        (None, "", "The door shall be shut."),
    ]


def test_tables_with_merged_nested_and_struck_cells(word):
    path = word(
        table(
            ["ID", "Mode", "Requirement"],
            [
                "R-1",
                MERGE_TOP + p("Park"),
                p("It shall lock.") + p("Rationale: it shall not roll."),
            ],
            [table(["R-2"]) + "<w:p/>", MERGED, "It shall beep."],
            ["R-3", "All", p(r("It shall hum.", STRUCK))],
        ),
        table(["Name", "Value"], ["T_max", "90 °C"]),
    )
    document = load(path).document
    assert [(q.id, q.place, q.lead_in, q.text) for q in document.requirements] == [
        ("R-1", "table 1, row 2", "In Park mode:", "It shall lock."),
        ("R-2", "table 1, row 3", "In Park mode:", "It shall beep."),
    ]
    assert left_out(document) == ["Rationale: it shall not roll."]
    assert [(c.name, c.value, c.unit) for c in document.constants] == [("T_max", 90, "°C")]


def test_an_id_cell_may_be_numbered_automatically_or_changed_with_tracking(word):
    renamed = p("R-", f"<w:del {TRACKED}><w:r><w:delText>3</w:delText></w:r></w:del>", "4")
    rows = [[p(number=101), "It shall lock."], [renamed, p("It shall beep.", style="ListBullet")]]
    path = word(table(["ID", "Requirement"], *rows), lists=[[("decimal", "%1.")]])
    assert read(path) == [("1", "It shall lock."), ("R-4", "It shall beep.")]


def test_a_table_for_each_requirement_is_a_form(word):
    path = word(
        table(["ID", "R-1"], ["Title", "Stop"], ["Description", "The pump is off."], ["Rationale", "It must not run dry."]),
        table(["R-2", "Light"], ["Requirement", "The lamp shall be on."], ["Owner", "Lighting"]),
        "The fan shall run.",
    )  # fmt: skip
    assert [(q.id, q.title, q.text) for q in load(path).document.requirements] == [
        ("R-1", "Stop", "The pump is off."),
        ("R-2", "Light", "The lamp shall be on."),
        (None, "", "The fan shall run."),
    ]


def test_an_id_may_be_hidden_bold_or_above_its_text_and_a_struck_one_names_nothing(word):
    path = word(
        p("R-9 Pumps", style="TOC1"),
        p(r("SR1 ", HIDDEN), "The pump shall stop."),
        p(r("R2 Valve", "<w:b/>"), " The valve shall close."),
        "R-3 Lamp test",
        "The lamp shall light.",
        p("R-4: ", r("The fan shall run.", STRUCK)),
        "The horn shall sound.",
    )
    assert [id for id, _ in read(path)][-4:] == ["SR1", "R2", "R-3", None]


def test_a_text_box_is_read_and_what_is_hidden_or_in_a_margin_is_reported(word):
    box = f"<w:r><w:pict><v:textbox><w:txbxContent>{p('R-1: The pump shall stop.')}</w:txbxContent></v:textbox></w:pict></w:r>"
    path = word(p(box), p(r("The fan shall run.", HIDDEN)), p(r("It shall hum.", STRUCK)))
    document = docx.Document(path)
    document.sections[0].footer.paragraphs[0].text = "The lamp shall light."
    document.save(path)
    assert read(path) == [("R-1", "The pump shall stop.")]
    assert left_out(load(path).document) == ["The fan shall run.", "The lamp shall light."]


def test_prose_without_ids_is_only_reported_beside_many_rows_with_ids(word):
    rows = [[f"R-{n}", "The pump shall stop."] for n in range(10)]
    appendix = (p("Appendix", style="Heading1"), "The example shall be short.")
    document = load(word(table(["ID", "Requirement"], *rows), *appendix)).document
    assert (len(document.requirements), left_out(document)) == (10, [appendix[1]])
    assert len(read(word(table(["ID", "Requirement"], *rows[:3]), *appendix))) == 4


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "encrypted, or in the format of Office 97"),
        ("a.docx", b"The pump shall stop.", "not a .docx document"),
    ],
)
def test_another_kind_of_file_is_refused_with_advice(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DocumentError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "message"), [("ARCHIVE_BYTES", "expands past"), ("XML_ELEMENTS", "elements")]
)
def test_the_limits_of_an_archive_hold(word, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(DocumentError, match=message):
        load(word("The pump shall stop."))


def test_entities_are_refused(word):
    path = word("The pump shall stop.")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(b"<w:document ", b'<!DOCTYPE a [<!ENTITY e "x">]><w:document '))  # fmt: skip
    with pytest.raises(DocumentError, match="entities"):
        load(path)
