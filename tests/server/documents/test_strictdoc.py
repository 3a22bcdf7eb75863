import os
import re
import shutil
import subprocess

import pytest

from clarifystl.documents import DocumentError, load, parse
from tests.server.documents.support import AWKWARD, FORMULA, SAMPLES, found, noted
from tests.shared import shared_path

STRICTDOC = os.environ.get("STRICTDOC") or shutil.which("strictdoc")
NODE = "\n[REQUIREMENT]\nUID: R-1\nSTATEMENT: It shall stop.\n"
LINE = "``G(a -> b)`` [#3fa2c1]"


def with_fields(*names):
    fields = "".join(
        f"  - TITLE: {name}\n    TYPE: String\n    REQUIRED: False\n" for name in names
    )
    return f"[DOCUMENT]\nTITLE: T\n\n[GRAMMAR]\nELEMENTS:\n- TAG: REQUIREMENT\n  FIELDS:\n{fields}{NODE}"


GRAMMARS = {
    "default": (f"[DOCUMENT]\nTITLE: T\n{NODE}", f"stop.\nCOMMENT: >>>\nSTL: {LINE}\n<<<\n"),
    "own": (with_fields("UID", "STATEMENT", "STL", "COMMENT"), f"stop.\nSTL: >>>\n{LINE}\n<<<\n"),
    "above": (
        with_fields("UID", "STL", "STATEMENT"),
        "R-1\nSTL: G(a -> b) [#3fa2c1]\nSTATEMENT: It shall stop.\n",
    ),
    "none": (
        with_fields("UID", "STATEMENT"),
        f"STATEMENT: >>>\nIt shall stop.\n\nSTL: {LINE}\n<<<\n",
    ),
}


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_notes_go_in_a_field_that_the_grammar_allows(grammar):
    source, ending = GRAMMARS[grammar]
    assert noted(source, FORMULA, "strictdoc").endswith(ending)
    [requirement] = parse(noted(source, AWKWARD, "strictdoc"), "strictdoc").requirements
    assert (requirement.text, requirement.notes) == ("It shall stop.", AWKWARD)


def test_a_node_inside_a_multi_line_field_is_only_text():
    source = f"[DOCUMENT]\nTITLE: T\n\n[TEXT]\nSTATEMENT: >>>\nV_max = 4 V\n{NODE}<<<\n"
    assert found(source, "strictdoc") == []
    assert parse(source, "strictdoc").constants[0].name == "V_max"


def test_a_field_that_is_never_closed_is_refused():
    with pytest.raises(DocumentError, match=r"line 1: .* not closed"):
        parse("[REQUIREMENT]\nSTATEMENT: >>>\nIt shall stop.\n", "strictdoc")


@pytest.mark.skipif(STRICTDOC is None, reason="StrictDoc is neither on PATH nor in $STRICTDOC")
def test_strictdoc_accepts_what_we_write(tmp_path):
    folder = tmp_path / "documents"
    shutil.copytree(shared_path("corpus/zephyr"), folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    for name, (source, _) in {**GRAMMARS, "sample": (SAMPLES["strictdoc"], "")}.items():
        (folder / f"{name}.sdoc").write_text(source.replace("R-1", f"{name}-1"))
    parents = set(re.findall(r"ZEP-SYRS-\d+", (folder / "semaphore.sdoc").read_text()))
    nodes = "".join(NODE.replace("R-1", parent) for parent in parents)
    (folder / "parents.sdoc").write_text(f"[DOCUMENT]\nTITLE: Parents\n{nodes}")
    for path in folder.glob("*.sdoc"):
        file = load(path)
        file.save(file.document.set_notes((r, AWKWARD) for r in file.document.requirements))
    # The HTML export also renders each field as reStructuredText.
    command = [STRICTDOC, "export", "--no-parallelization", "--output-dir", "out", "documents"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
