"""Real documents of other projects."""

import csv
import io
import re
import shutil
import subprocess

import pytest

from clarifystl.documents import load
from tests.server.documents.support import AWKWARD, docutils_messages
from tests.shared import shared_path

COUNTS = {
    "ventilator/system_requirements.rst": 83,
    "ventilator/SRS.rst": 151,
    "fprime/sdd.md": 7,
    "sphinx-needs-demo/system_requirements.rst": 18,
    "sphinx-needs-demo/sw_requirements.rst": 5,
    "zephyr/semaphore.sdoc": 20,
    "nasa-lc/lc_FunctionalRequirements.csv": 63,
    "nasa-cf/cf_FunctionalRequirements.csv": 106,
    "reqif/sample1_polarion.reqif": 1,
}


@pytest.mark.parametrize("name", COUNTS)
def test_every_requirement_is_found_under_its_own_id(name):
    ids = [r.id for r in load(shared_path(f"corpus/{name}")).document.requirements]
    assert len(ids) == len(set(ids) - {None}) == COUNTS[name]


@pytest.mark.parametrize("name", [*list(COUNTS)[:-1], "ventilator/UI_requirements.md"])
def test_writing_only_adds_and_only_once(name, tmp_path):
    original = shared_path(f"corpus/{name}")
    for source in original.parent.iterdir():
        shutil.copyfile(source, tmp_path / source.name)
    file = load(tmp_path / original.name)
    before = file.document
    edits = before.set_notes((r, AWKWARD) for r in before.requirements)
    file.save(edits)
    after = load(file.path).document

    assert all(edit.start == edit.end for edit in edits)
    assert [(r.id, r.text, r.notes) for r in after.requirements] == [
        (r.id, r.text, AWKWARD) for r in before.requirements
    ]
    assert after.set_notes((r, AWKWARD) for r in after.requirements) == []
    if name.endswith(".rst"):
        assert docutils_messages(after.source) == docutils_messages(before.source)
    if name.endswith(".csv"):
        old, new = (
            list(csv.reader(io.StringIO(d.source, newline=""), strict=True))
            for d in (before, after)
        )
        assert {len(row) for row in new} == {5}
        assert [row[: len(kept)] for row, kept in zip(new, old, strict=True)] == old


SAMPLE_COUNTS = {
    "nasa-cfe/cfe requirements.docx": 33,
    "nasa-fm/cFS FM Requirements Document V1_5 012517.docx": 47,
    "opensut/REQUIREMENTS.pdf": 83,
    "turnstile/Version2.pdf": 17,
    "nasa-hs/RTTM.xlsx": 53,
}


@pytest.mark.parametrize("name", SAMPLE_COUNTS)
def test_word_pdf_and_excel_files_give_their_counts(name):
    ids = [r.id for r in load(shared_path(f"samples/{name}")).document.requirements]
    assert len(ids) == len(set(ids) - {None}) == SAMPLE_COUNTS[name]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
@pytest.mark.parametrize("name", ["opensut/REQUIREMENTS.pdf", "turnstile/Version2.pdf"])
def test_a_pdf_reads_word_for_word_as_poppler_shows_it(name):
    def words(text):
        return " ".join(re.findall(r"\w+", text))

    path = shared_path(f"samples/{name}")
    shown = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    shown = words(re.sub(r"^.*(?:\d+ ?/ ?52|VERSE-OpenSUT).*$", "", shown, flags=re.MULTILINE))
    assert [r.id for r in load(path).document.requirements if words(r.text) not in shown] == []
