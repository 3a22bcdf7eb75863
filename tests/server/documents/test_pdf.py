"""PDF files, set by ReportLab."""

import textwrap

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Table

from clarifystl.documents import DocumentError, load
from tests.server.documents.support import left_out, read

STYLES = getSampleStyleSheet()
THINGS = ["pump", "inlet valve", "cooling fan", "warning lamp of the upper deck", "horn"]
MANY = [
    (
        f"R-{n}",
        f"When the level of tank {n} is above {n + 3} m, the {THINGS[n % 5]} shall be off within 2 s"
        + ", and it shall stay so until the Operator resets it" * (n % 4)
        + ".",
    )
    for n in range(1, 90)
]


def paragraph(text, style="BodyText", **options):
    return Paragraph(text, STYLES[style], **options)


def typeset(path, story, columns=1):
    def margins(canvas, document):
        canvas.setFont("Helvetica", 10)
        canvas.drawString(60, 800, "SRS-001 Pump station, revision B")
        canvas.drawString(60, 40, f"Confidential    Page {document.page}")

    width = 480 / columns
    frames = [Frame(54 + n * width, 60, width, 725) for n in range(columns)]
    template = PageTemplate(frames=frames, onPage=margins)
    BaseDocTemplate(str(path), pageTemplates=[template]).build(story)
    return path


def drawn(path, *lines, **options):
    canvas = Canvas(str(path), **options)
    for index, line in enumerate(lines):
        canvas.drawString(60, 700 - 14 * index, line)
    canvas.save()
    return path


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_text_runs_on_across_columns_and_pages_without_the_margins(tmp_path, columns):
    story = [paragraph("1 Pumps", "Heading1"), *(paragraph(f"{id}: {text}") for id, text in MANY)]
    path = typeset(tmp_path / "a.pdf", story, columns)
    assert read(path) == MANY
    first, *_, last = load(path).document.requirements
    assert (first.place, first.section) == ("page 1", "1 Pumps")
    assert last.place != "page 1"


@pytest.mark.parametrize("lines", ["GRID", "LINEBELOW", None])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_goes_on_over_pages(tmp_path, lines, repeated):
    rows = [["ID", "Requirement", "Verification"], *([id, paragraph(text), "Test"] for id, text in MANY)]  # fmt: skip
    style = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    style += [(lines, (0, 0), (-1, -1), 0.5, "black")] if lines else []
    table = Table(rows, [50, 330, 80], style=style, repeatRows=repeated, splitInRow=1)
    path = typeset(tmp_path / "a.pdf", [table, paragraph("R-99: The lamp shall light up when the Operator asks for it.")])  # fmt: skip
    assert read(path)[:-1] == MANY
    assert read(path)[-1][0] == "R-99"


def test_a_table_with_centred_headers_and_ids_is_parted_by_its_lines(tmp_path):
    rows = [["ID", "Requirement", "Test"], *([id, paragraph(text), "T"] for id, text in MANY[:9])]
    style = [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black"), ("ALIGN", (0, 0), (-1, 0), "CENTER")]
    table = Table(rows, [50, 330, 80], style=[*style, ("VALIGN", (0, 0), (-1, -1), "MIDDLE")])
    assert read(typeset(tmp_path / "a.pdf", [table])) == MANY[:9]


def test_a_number_may_touch_its_text(tmp_path):
    path = drawn(tmp_path / "a.pdf", "3.1.9 GUI shall start.", "3.1.10The pump shall stop.")
    assert read(path) == [("3.1.9", "GUI shall start."), ("3.1.10", "The pump shall stop.")]


def test_a_merged_cell_governs_each_of_its_rows(tmp_path):
    rows = [
        ["ID", "Mode", "Text"],
        ["R-1", "Park", "It shall lock."],
        ["R-2", "", "It shall beep."],
    ]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SPAN", (1, 1), (1, 2))]
    document = load(typeset(tmp_path / "a.pdf", [Table(rows, style=style)])).document
    assert [q.lead_in for q in document.requirements] == ["In Park mode:"] * 2


def test_raised_lowered_and_struck_text_and_lists(tmp_path):
    story = [
        paragraph(
            "R-1: P<sub>max</sub> shall be 10<super>5</super> Pa at <strike>50</strike>80 Nm."
        ),
        paragraph("R-2: The unit shall:"),
        paragraph("log the fault", bulletText="•"),
        paragraph("stop the motor", bulletText="•"),
    ]
    assert read(typeset(tmp_path / "a.pdf", story)) == [
        ("R-1", "P_max shall be 10^5 Pa at 80 Nm."),
        ("R-2", "The unit shall:\n- log the fault\n- stop the motor"),
    ]


def test_a_hyphen_at_the_end_of_a_line_goes_unless_it_is_part_of_the_word(tmp_path):
    lines = ["R-1: After a power-on reset, the tempera-", "ture shall be read in a self-", "test of the power-", "on state."]  # fmt: skip
    assert read(drawn(tmp_path / "a.pdf", *lines)) == [
        ("R-1", "After a power-on reset, the temperature shall be read in a self-test of the power-on state.")
    ]  # fmt: skip


def test_a_turned_page_is_read_without_its_watermark(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.rotate(90)
    canvas.drawString(60, -100, "R-1: The pump shall stop when")
    canvas.drawString(60, -114, "the tank is empty.")
    canvas.rotate(-45)
    canvas.drawString(160, -20, "DRAFT")
    canvas.save()
    assert read(tmp_path / "a.pdf") == [("R-1", "The pump shall stop when the tank is empty.")]


def test_a_scanned_page_is_reported_and_a_whole_scan_is_refused(tmp_path):
    def scan(path, text):
        canvas = Canvas(str(path))
        canvas.drawInlineImage(Image.new("L", (8, 8)), 0, 0, 595, 842)
        canvas.showPage()
        canvas.drawString(60, 700, text)
        canvas.save()
        return path

    document = load(scan(tmp_path / "a.pdf", "The pump shall stop.")).document
    assert (left_out(document), document.skipped[0].passage.place) == ([""], "page 1")
    with pytest.raises(DocumentError, match=r"scan.*OCR"):
        load(scan(tmp_path / "b.pdf", ""))


def test_an_encrypted_or_damaged_file_is_refused(tmp_path):
    with pytest.raises(DocumentError, match=r"encrypted.*password"):
        load(drawn(tmp_path / "a.pdf", "The pump shall stop.", encrypt="secret"))
    (tmp_path / "b.pdf").write_bytes(drawn(tmp_path / "b.pdf", "Text").read_bytes()[:200])
    with pytest.raises(DocumentError, match="damaged"):
        load(tmp_path / "b.pdf")


@pytest.mark.parametrize("aligned", ["TOP", "MIDDLE"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_with_no_lines_goes_on_below_a_row_that_spans_it(tmp_path, aligned, repeated):
    rows = [["ID", "Requirement", "Priority"]]
    for n, (id, text) in enumerate(MANY):
        rows += [["Pumps and valves of the deck", "", ""]] * (n % 7 == 3)
        rows.append([id, paragraph(text), "2"])
    style = [("VALIGN", (0, 0), (-1, -1), aligned)]
    table = Table(rows, [50, 250, 80], style=style, repeatRows=repeated)
    assert read(typeset(tmp_path / "a.pdf", [table])) == MANY


def test_a_form_needs_neither_lines_nor_colons(tmp_path):
    story = [
        Table([["ID", id], ["Description", paragraph(text)], ["Priority", "High"]], [90, 330], style=[("VALIGN", (0, 0), (-1, -1), "TOP")], spaceAfter=12)
        for id, text in MANY[:20]
    ]  # fmt: skip
    assert read(typeset(tmp_path / "a.pdf", story)) == MANY[:20]


def wrapped(requirements):
    return [line for id, text in requirements for line in textwrap.wrap(f"{id}: {text}", 45)]


def test_line_numbers_and_an_upright_watermark_are_no_part_of_the_text(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"))
    for number, line in enumerate(wrapped(MANY[:9]), 1):
        canvas.drawRightString(50, 700 - 14 * number, str(number))
        canvas.drawString(70, 700 - 14 * number, line)
    canvas.setFontSize(80)
    canvas.drawString(70, 500, "DRAFT")
    canvas.save()
    assert read(tmp_path / "a.pdf") == MANY[:9]


def test_the_first_line_of_a_page_is_no_header_though_others_are_alike(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"))
    firsts = [
        "Rationale: Safety.",
        "Rationale: Safety.",
        "Rationale: Safety.",
        "R-90: With the lid open, the",
    ]
    for n, first in enumerate(firsts):
        lines = [
            first,
            "lamp shall be on." if n == 3 else "Status: Draft.",
            *wrapped(MANY[3 * n :][:3]),
        ]
        for index, line in enumerate(lines):
            canvas.drawString(60, 780 - 14 * index, line)
        canvas.showPage()
    canvas.save()
    assert ("R-90", "With the lid open, the lamp shall be on.") in read(tmp_path / "a.pdf")


def paged(path, *pages):
    canvas = Canvas(str(path))
    for lines in pages:
        for index, line in enumerate(lines):
            canvas.drawString(60, 780 - 30 * index, line)
        canvas.showPage()
    canvas.save()
    return path


def test_a_requirement_at_the_level_of_repeated_lines_is_no_header(tmp_path):
    stop = "The pump shall stop."
    pages = [["Rationale: Safety.", f"R-{n}: Lamp {n} shall be on."] for n in range(3)]
    found = read(paged(tmp_path / "a.pdf", *pages, [stop, "R-9: The fan shall run."]))
    assert stop in [text for _, text in found]


def test_a_tag_after_the_full_stop_ends_the_last_requirement_of_a_page(tmp_path):
    texts = ["The pump shall stop. [P-1]", "If the lid is open, the fan shall run. [P-2]"]
    found = read(paged(tmp_path / "a.pdf", texts[:1], texts[1:]))
    assert [text for _, text in found] == texts
