"""Everyday wordings of standards and rule books, model-written: read rightly, or never `clear`."""

from pathlib import Path

import pytest

from clarifystl_models.glossary import Glossary
from clarifystl_models.reader.oddities import ODDITIES, Place
from clarifystl_models.reader.requirement import Compiler
from tests.models.reader.support import READER, assert_reads, rows

FOLDER = Path(__file__).with_name("drafting")


@pytest.mark.parametrize(("text", "formula"), rows((FOLDER / "clear.txt").read_text("utf-8")))
def test_it_is_read(text, formula):
    assert_reads(text, formula)


@pytest.mark.parametrize("text", (FOLDER / "doubted.txt").read_text("utf-8").splitlines())
def test_it_is_proposed_or_asked_about(text):
    assert READER.read(text).status in ("proposed", "vague", "ambiguous")


@pytest.mark.parametrize("oddity", ODDITIES, ids=lambda oddity: oddity.check.__name__)
def test_an_oddity_is_found_in_its_example(oddity):
    (judged,) = Compiler(Glossary()).read(oddity.example)
    context, items = judged.reading.context, judged.reading.items
    assert any(oddity.check(Place(context, items, n)) for n in range(len(items)))
    assert oddity.kind in [doubt.kind for doubt in judged.reading.frame.doubts]
    assert judged.status != "clear"
