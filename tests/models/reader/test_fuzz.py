"""A short, seeded run of `fuzzing.py`. Set FUZZ_EXAMPLES for a longer one."""

import os
from collections import Counter
from random import Random

import pytest

from clarifystl_models.reader import Reader, reading
from stl_grammar.parser import StlSyntaxError, parse
from tests.models.reader import fuzzing

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "400"))


@pytest.mark.slow
def test_the_reader_never_fails_on_damaged_requirements_or_answers():
    statuses = Counter(fuzzing.check_reader(Random(seed)) for seed in range(EXAMPLES))
    assert {"clear", "vague", "unread"} <= set(statuses), "the damage is too slight or too great"


def test_a_fault_that_the_reader_only_logs_is_caught(monkeypatch):
    monkeypatch.setattr(reading, "clear_away", lambda *_: 1 / 0)
    with pytest.raises(AssertionError, match="reader failed"):
        fuzzing.check_reader(Random(0))


def test_a_damaged_formula_parses_or_is_refused():
    assert {fuzzing.check_parser(Random(seed)) for seed in range(EXAMPLES)} == {True, False}


@pytest.mark.parametrize("piece", ["(", "(a) ", "and b is on or c is on ", "of the pump ", "1,", '"a '])  # fmt: skip
def test_an_endless_sentence_gets_no_formula_and_no_fault(piece, caplog):
    text = (
        f"When the door is open {piece * (19_000 // len(piece))}, the pump shall stop within 1 s."
    )
    assert (Reader().read(text).formula, caplog.records) == (None, [])


@pytest.mark.parametrize("piece", ["(", "!", "G ", "x -> ", "abs(", "x U "])
def test_an_endless_formula_is_refused(piece):
    with pytest.raises(StlSyntaxError):
        parse(piece * 20_000 + "x")
