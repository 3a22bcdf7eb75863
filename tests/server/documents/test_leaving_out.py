"""Nothing is dropped in silence: a sentence with "shall" is read, or else reported."""

import re

import openpyxl
import pytest
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt

from clarifystl.documents import load, parse
from tests.server.documents.support import (
    FORMULA,
    SAMPLES,
    docutils_messages,
    found,
    left_out,
    noted,
    rewritten,
)
from tests.server.support import CLEAR, run

STOP = "The pump shall stop."


@pytest.mark.parametrize(
    ("format", "source"),
    [
        ("markdown", f'???+ note "Pump"\n\n    === "A"\n\n        R-1: {STOP}\n'),
        ("markdown", f"````{{tab-set}}\n```{{tab-item}} A\n:sync: a\nR-1: {STOP}\n```\n````\n"),
        ("markdown", f":::{{note}}\nR-1: {STOP}\n:::\n"),
        ("markdown", f"```{{note}} R-1: {STOP}\n```\n"),
        ("markdown", f":::{{req}} Pump\n:id: R-1\n\n{STOP}\n:::\n\nSome prose.\n"),
        ("markdown", f'```{{req}} Pump\n---\nid: "R-1"\ntags: a\n---\n{STOP}\n```\n% R-2: It shall hum.\n'),
        ("markdown", f"```{{req}} {STOP}\n:id: R-1\n```\n"),
        ("markdown", f"<table><tr><td>R-1</td><td><p>{STOP}</p></td></tr><tr><td>R-2</td><td><s>It shall hum.</s></td></tr></table>"),
        ("markdown", f"| ID | Text |\n|-|-|\n| R-1 | {STOP} |\n| R-2 | ~~It shall hum.~~ |\n"),
        ("rst", ".. tip:: R-1: The pump\n   shall stop.\n\n   You should wait, and it must be dry.\n"),
        ("rst", f".. some-new-box:: Title\n   :class: wide\n\n   .. card::\n\n      R-1: {STOP}\n"),
        ("rst", f".. list2need::\n   :types: req\n\n   * (R-1) Stop. {STOP} ((status='open'))\n"),
        ("rst", ".. req:: The pump\n   shall stop.\n   :id: R-1\n"),
        ("rst", f".. csv-table:: Pump\n   :header-rows: 1\n   :delim: ;\n\n   ID; Text\n\n   R-1; {STOP}\n"),
        ("rst", f"===  ====================\nPumps of the lower deck\n-------------------------\nR-1  {STOP}\n===  ====================\n"),
        ("csv", f'ID,Text\nR-1,"The pump shall <span style=""text-decoration:line-through"">not <span>yet</span></span> stop."\nR-2,<del>{STOP}</del>\n'),
    ],
)  # fmt: skip
def test_a_requirement_is_found_inside_any_block_and_takes_notes(format, source):
    assert found(source, format) == [("R-1", STOP)]
    assert parse(source, format).skipped == []
    [requirement] = parse(noted(source, FORMULA, format), format).requirements
    assert (requirement.text, requirement.notes) == (STOP, FORMULA)


MERGED_TEXT = """\
+-----+----------------------+------+
| ID  | Requirement          | Test |
+=====+======================+======+
| R-1 | The pump shall stop  | T-1  |
|     | when the tank        +------+
|     | is empty.            | T-2  |
+-----+----------------------+------+
| R-2 | The lamp shall be lit then. |
+-----+-----------------------------+
"""


def test_a_grid_table_with_merged_cells_stays_a_table_when_it_is_edited():
    assert found(MERGED_TEXT, "rst") == [
        ("R-1", "The pump shall stop when the tank is empty."),
        ("R-2", "The lamp shall be lit then."),
    ]
    longer = rewritten(MERGED_TEXT, "The pump shall stop when the big main tank is empty.", "rst")
    assert docutils_messages(noted(longer, FORMULA, "rst")) == []
    assert (
        docutils_messages(rewritten(MERGED_TEXT, "The lamp shall be lit for ever.", "rst", 1)) == []
    )


@pytest.mark.parametrize(
    ("format", "source", "line"),
    [
        ("markdown", f"Some prose.\n\n```\n{STOP}\n```\n", 4),
        ("markdown", f"Some prose.\n\n    {STOP}\n", 3),
        ("markdown", f"R-1: It beeps.\n\nRationale: It is loud. {STOP}\n", 3),
        ("rst", f".. test:: Stop\n   :id: T_1\n\n   {STOP}\n", 4),
        ("rst", f"For example::\n\n   {STOP}\n", 3),
        ("csv", f"ID,Requirement,Comment\nR-1,It beeps,{STOP}\n", 2),
        (
            "strictdoc",
            f"[DOCUMENT]\nTITLE: A\n\n[TEXT]\nSTATEMENT: >>>\nRead this. {STOP}\n<<<\n",
            6,
        ),
    ],
)
def test_what_shows_and_is_not_read_is_reported_at_its_place(format, source, line):
    [(passage, *_)] = parse(source, format).skipped
    assert (passage.line, source[slice(*passage.span)]) == (line, STOP)


@pytest.mark.parametrize(
    ("format", "source"),
    [
        *SAMPLES.items(),
        ("markdown", f"<!--\n\n{STOP}\n\n-->\n\nOld: ~~{STOP}~~ <!-- {STOP} -->\n"),
        ("markdown", 'The word "shall" marks a requirement.\n'),
        ("markdown", "When hot, the unit shall:\n\n- R-1: stop\n"),
        ("rst", f".. {STOP}\n\n   {STOP}\n"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_read_or_never_shows_is_not_reported(format, source):
    assert left_out(parse(source, format)) == []
    assert left_out(parse(noted(source, FORMULA, format), format)) == []


def test_a_hidden_sheet_is_reported(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["R-1", CLEAR])
    book.create_sheet("Old").append(["R-2", STOP])
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert [(s.passage.place, s.passage.text) for s in load(tmp_path / "a.xlsx").document.skipped] == [("Old!B1", STOP)]  # fmt: skip


@pytest.mark.parametrize("format", ["text", "json", "sarif"])
def test_the_hint_fails_a_check_only_once_it_is_raised(tmp_path, format):
    (tmp_path / "a.md").write_text(f"R-1: {CLEAR}\n\n```\n{STOP}\n```\n")
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF")
    (tmp_path / "other.adoc").write_text(STOP)
    (tmp_path / "page.html").write_text("<p>Welcome</p>")
    for status in (0, 1):
        result = run("check", tmp_path, "--format", format)
        assert (result.status, len(re.findall("This (?:file )?is not read", result.out))) == (
            status,
            4,
        )
        (tmp_path / "clarifystl.toml").write_text('[severity]\nskipped = "warning"\n')


def test_a_comment_turns_the_hint_off(tmp_path):
    (tmp_path / "a.md").write_text(f"<!-- clarifystl: skip -->\n```\n{STOP}\n```\n\nR-1: {CLEAR}\n")
    result = run("check", tmp_path)
    assert "skipped" not in result.out and "1 clear" in result.out


def rendered(source, format):
    if format == "markdown":
        return re.sub("<[^<>]*>", " ", MarkdownIt().enable("table").render(source))
    # Plain docutils shows the content of a directive that it does not know as literal text.
    tree = publish_doctree(source, settings_overrides={"halt_level": 5, "warning_stream": False})
    return " ".join(t for t in tree.findall(nodes.Text) if not isinstance(t.parent, nodes.comment))


def accounted_for(document):
    texts = [*(r.text for r in document.requirements), *left_out(document)]
    return " ".join([*texts, *{r.lead_in for r in document.requirements}]).count("shall")


@pytest.mark.parametrize("format", ["markdown", "rst"])
def test_each_shall_that_the_renderer_shows_is_accounted_for(format):
    source = SAMPLES[format] + f"\nFor example::\n\n    {STOP}\n"
    assert accounted_for(parse(source, format)) == rendered(source, format).count("shall")
