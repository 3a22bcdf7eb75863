"""The model-labelled batches and the benchmark, judged by the benchmark's own oracle."""

import importlib
import json
import sys
from contextlib import suppress

import pytest

from clarifystl_models.analysis import UnsettledError
from stl_grammar.printer import to_text
from tests.models.reader.support import READER
from tests.shared import ROOT, shared_path

BENCH = shared_path("bench")
FILES = [*sorted((ROOT / "tests/batches").glob("*.jsonl")), *sorted(BENCH.glob("*dev.jsonl"))]
# Today's wrong results, by case. A case that starts to pass must leave this file too.
KNOWN = json.loads((ROOT / "tests/batches/known-misses.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def score():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(BENCH)
        return importlib.import_module("score")


def is_clarified(score, case, analysis):
    for code, answer in case.get("answers", ()):
        finding = next((f for f in analysis.findings if f.code == code), None)
        with suppress(UnsettledError):
            analysis = (
                READER.read(READER.answer(analysis.text, finding, answer)) if finding else analysis
            )
    offered = (option.formula for finding in analysis.findings for option in finding.options)
    return any(f and score.matches(to_text(f), case["stl"]) for f in (analysis.formula, *offered))


def miss(score, case):
    analysis = READER.read(" ".join(case["text"].split()))
    result = {
        "status": analysis.status,
        "stl": analysis.formula and to_text(analysis.formula),
        "findings": [{"code": finding.code} for finding in analysis.findings],
    }
    if (outcome := score.outcome(case, result)) != "right":
        return outcome
    talks = case["expect"] in ("vague", "ambiguous") and case.get("stl")
    return "not clarified" if talks and not is_clarified(score, case, analysis) else None


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_only_the_known_cases_are_missed(score, path):
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    misses = {case["id"]: outcome for case in cases if (outcome := miss(score, case))}
    assert misses == KNOWN[path.stem]
