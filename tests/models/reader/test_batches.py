"""Our model-labelled batches. `python -m fitting pin` writes what this compares them with."""

import pytest

from fitting import oracle
from fitting.cases import BATCHES, read
from fitting.pins import pins_of, reading_of
from tests.models.reader.support import READER, stl

FILES = sorted(BATCHES.glob("*.jsonl"))


def pinned(batch):
    return [line.split("\t") for line in pins_of(batch).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("batch", FILES, ids=lambda path: path.stem)
def test_each_case_is_read_as_pinned(batch):
    readings = {case["id"]: reading_of(READER, case) for case in read(batch)}
    assert readings == {name: reading for name, _, reading in pinned(batch)}


def test_a_pinned_outcome_is_the_oracles():
    batch = BATCHES / "traps-01.jsonl"
    for case, (_, outcome, reading) in zip(read(batch), pinned(batch), strict=True):
        if reading.startswith("clear") and case["expect"] == "clear":
            right = oracle.matches(stl(case["text"]), case["stl"], trials=500)
            assert outcome == ("right" if right else "silently wrong"), case["id"]
