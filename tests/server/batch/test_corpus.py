"""`translate --write` on real documents of other projects."""

import shutil
from pathlib import Path

import pytest

from clarifystl.documents import SUFFIXES, load
from tests.server.support import run
from tests.shared import shared_path

CORPUS = shared_path("corpus")
WRITABLE = sorted(
    path.relative_to(CORPUS).as_posix()
    for path in CORPUS.glob("*/*")
    if path.suffix in SUFFIXES and path.suffix not in (".reqif", ".txt")
)


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


@pytest.mark.parametrize("name", WRITABLE)
def test_writing_twice_adds_only_formulas_and_only_once(name):
    original = CORPUS / name
    for source in original.parent.iterdir():
        shutil.copyfile(source, source.name)
    path = Path(original.name)
    before = run("translate", path, "--format", "json").requirements
    first = run("translate", path, "--write", "--format", "json")
    once = path.read_bytes()
    second = run("translate", path, "--write", "--format", "json")

    clear = sum(requirement["status"] == "clear" for requirement in before)
    assert [result.json["files"][0]["written"] for result in (first, second)] == [clear, 0]
    assert path.read_bytes() == once
    assert is_subsequence(original.read_bytes(), once), "something was changed or removed"
    assert (once == original.read_bytes()) == (clear == 0)
    assert [(r["id"], r["text"], r["stored"] and r["stored"]["stl"]) for r in second.requirements] == [
        (r["id"], r["text"], r["stl"]) for r in before
    ]  # fmt: skip
    # Beyond the notes, there is room only for their indentation and a table's new column.
    document = load(path).document
    notes = sum(n.span.end - n.span.start for r in document.requirements for n in r.located_notes)
    added = len(document.source) - len(load(original).document.source)
    assert added - notes <= 20 * len(before)
    assert run("translate", path, "--check").status == 0
