import json

import pytest

from clarifystl.cli import main

LIMIT = "The speed shall not exceed 120 km/h."
VAGUE = "When a crash is detected, the doors shall unlock promptly."
CRASH = "When a crash is detected, the doors shall unlock within 2 s."


@pytest.fixture
def evaluate(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path / "cache"))

    def run(*cases, flags=("--engine", "builtin")):
        path = tmp_path / "cases.jsonl"
        path.write_text("\n".join(c if isinstance(c, str) else json.dumps(c) for c in cases))
        status = main(["eval", str(path), *flags, "--format", "json"])
        printed = capsys.readouterr()
        return json.loads(printed.out)["files"][0] if status == 0 else (status, printed.err)

    return run


def test_detection_is_one_kind_against_the_clear_cases(evaluate):
    found = evaluate(
        {"text": VAGUE, "expect": "vague"},
        {"text": CRASH, "expect": "vague"},  # a miss
        {"text": LIMIT, "expect": "clear"},
        {"text": VAGUE, "expect": "clear", "may_ask": ["vague-temporal"]},
        {"text": VAGUE, "expect": "not-temporal"},
    )
    assert found["vagueness"] == {
        "cases": 3,
        "accuracy": 66.7,
        "precision": 100,
        "recall": 50,
        "f1": 66.7,
    }
    assert "ambiguity" not in found


def test_translation_counts_a_question_as_no_formula(evaluate):
    found = evaluate(
        {"text": CRASH, "stl": "G(rise?(crash_detected) -> F[0,2] doors_unlocked)"},
        {"text": VAGUE, "stl": ["G(crash_detected -> doors_unlocked)"]},
    )["translation"]
    assert found["answered"] == found["exact"] == found["semantic_robustness"] == 50


def test_questions_are_scored_against_the_reference(evaluate):
    pytest.importorskip("bert_score", reason="needs the metrics extra")
    flags = ("--engine", "builtin", "--bertscore", "sentence-transformers/all-MiniLM-L6-v2")
    near, far = (
        evaluate({"text": VAGUE, "expect": "vague", "question": question}, flags=flags)["questions"]
        for question in ("Within how long must the doors unlock promptly?", "Any bananas?")
    )
    assert near["rouge_l"] > far["rouge_l"] == 0
    assert near["bertscore"] > far["bertscore"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("text,expect", ":2: expected one JSON object a line"),
        ("[1]", ':2: expected a JSON object with a "text"'),
        ({"text": LIMIT, "expect": "fine"}, ':2: "expect" must be one of'),
        ({"text": LIMIT, "stl": ["G("]}, ':2: "stl" does not parse'),
        ({"text": LIMIT, "stl": 5}, ':2: "stl" must be a list of strings'),
    ],
)
def test_a_bad_case_names_its_line(evaluate, line, message):
    status, error = evaluate({"text": LIMIT, "expect": "clear"}, line)
    assert status == 2
    assert message in error


def test_an_engine_that_breaks_down_is_not_measured(evaluate, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="needs the models extra")
    monkeypatch.setenv("CLARIFYSTL_VAGUENESS_MODEL", str(tmp_path))
    status, error = evaluate({"text": VAGUE, "expect": "vague"}, flags=("--engine", "learned"))
    assert status == 2
    assert "was not measured" in error
