"""Doorstop's items."""

import pytest
import yaml

from clarifystl.documents import DocumentError, Notes, load
from tests.server.documents.support import AWKWARD, left_out, read
from tests.server.support import CLEAR, run

FIELDS = "active: true\nheader: Lamp\nlinks:\n- SYS001: null\nnormative: true\n"


@pytest.fixture
def item(tmp_path):
    (tmp_path / ".doorstop.yml").write_text("settings:\n  digits: 3\n  prefix: PMP\n  sep: ''\n")

    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "|\n  The user's *lamp* is on\n  at 5 °C.\n",
        ">-\n  The user's lamp is on\n  at 5 °C.\n",
        "The user's lamp is on\n  at 5 °C.\n",
        "'The user''s lamp is on at 5 °C.'\n",
        '"The user\'s lamp is on\\\n  \\ at 5 \\xB0C.\\n"',
    ],
)
def test_a_yaml_item_is_read_reworded_and_takes_notes(item, text):
    path = item("PMP001.yml", f"{FIELDS}text: {text}")
    assert read(path) == [("PMP001", "The user's lamp is on at 5 °C.")]
    file = load(path)
    file = file.save(file.document.rewrite(file.document.requirements[0], "It is: on # always."))
    reworded = path.read_text()
    file = file.save(file.document.set_notes([(file.document.requirements[0], AWKWARD)]))
    [requirement] = load(path).document.requirements
    assert (requirement.text, requirement.notes) == ("It is: on # always.", AWKWARD)
    assert yaml.safe_load(path.read_text()).items() > yaml.safe_load(reworded).items()
    file.save(file.document.set_notes([(file.document.requirements[0], Notes())]))
    assert path.read_text() == reworded


def test_a_markdown_item_is_one_requirement_under_its_heading(item):
    path = item("PMP002.md", f"---\n{FIELDS}---\n\n# Lamp\n\nThe lamp is on.\n\nIt is white.\n")
    file = load(path)
    file.save(file.document.set_notes([(file.document.requirements[0], AWKWARD)]))
    [r] = load(path).document.requirements
    assert (r.id, r.title, r.text, r.notes) == ("PMP002", "Lamp", "The lamp is on.\nIt is white.", AWKWARD)  # fmt: skip


@pytest.mark.parametrize(("name", "form"), [("PMP003.yml", "{}text: {}\n"), ("PMP003.md", "---\n{}---\n{}\n")])  # fmt: skip
def test_inactive_items_are_left_out_and_those_that_are_not_normative_are_reported(
    item, name, form
):
    inactive = load(item(name, form.format("active: false\n", CLEAR))).document
    informative = load(item(name, form.format("normative: false\n", CLEAR))).document
    assert inactive.requirements == informative.requirements == []
    assert (left_out(inactive), left_out(informative)) == ([], [CLEAR])


def test_a_folder_gives_its_items_and_no_other_yaml(item, tmp_path):
    item("PMP001.yml", f"text: {CLEAR}\n")
    item("mkdocs.yml", f"text: {CLEAR}\n")
    assert [r["id"] for r in run("check", tmp_path, "--format", "json").requirements] == ["PMP001"]


def test_damaged_yaml_is_refused_with_its_line(item):
    with pytest.raises(DocumentError, match="line 2: not YAML"):
        load(item("PMP001.yml", "active: true\ntext: a: b\n"))
