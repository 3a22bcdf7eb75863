"""Everyday wordings of standards and rule books, model-written: read rightly, or never `clear`."""

from pathlib import Path

import pytest

from tests.models.reader.support import READER, assert_reads, rows

FOLDER = Path(__file__).with_name("drafting")


@pytest.mark.parametrize(("text", "formula"), rows((FOLDER / "clear.txt").read_text("utf-8")))
def test_it_is_read(text, formula):
    assert_reads(text, formula)


@pytest.mark.parametrize("text", (FOLDER / "doubted.txt").read_text("utf-8").splitlines())
def test_it_is_proposed_or_asked_about(text):
    assert READER.read(text).status in ("proposed", "vague", "ambiguous")
