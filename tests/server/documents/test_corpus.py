"""Real documents of other projects."""

import csv
import io
import shutil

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
