"""`clarifystl clarify`, scripted and interactive."""

import pytest

from tests.server.support import (
    AMBIGUOUS,
    ANSWERED,
    ANSWERED_STL,
    NO_DEADLINE,
    UNSURE,
    VAGUE,
    markdown,
    run,
)


@pytest.fixture
def dialogue(tmp_path):
    def talk(source, *typed):
        path = tmp_path / "spec.md"
        path.write_text(source, "utf-8")
        return run("clarify", path, typed="".join(f"{line}\n" for line in typed)), path.read_text(
            "utf-8"
        )

    return talk


def test_a_scripted_answer():
    result = run(
        "clarify", "--text", VAGUE, "--answer", "vague-temporal=200 ms", "--format", "json"
    )
    assert (result.status, result.json["text"], result.json["stl"]) == (0, ANSWERED, ANSWERED_STL)


@pytest.mark.parametrize(
    "answer", ["vague-temporal=blue", "vague-temporal=", "vague-numerical=200 ms"]
)
def test_an_answer_that_settles_nothing_leaves_the_sentence(answer):
    result = run("clarify", "--text", VAGUE, "--answer", answer, "--format", "json")
    assert (result.status, result.json["text"], answer in result.err) == (1, VAGUE, True)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--text", " "],
        ["--text", VAGUE, "--answer", "200 ms"],
        ["x.md", "--answer", "vague-temporal=1 s"],
    ],
)
def test_bad_usage(arguments):
    assert run("clarify", *arguments).status == 2


def test_one_sentence_in_the_terminal():
    result = run("clarify", "--text", VAGUE, typed="blue\n200 ms\n")
    assert (result.status, result.out) == (0, f"{ANSWERED}\n{ANSWERED_STL}\n")


def test_a_file_from_questions_to_formulas(dialogue):
    result, text = dialogue(markdown(VAGUE, AMBIGUOUS), "200 ms", "b", "y")
    assert (result.status, text.count("STL:"), ANSWERED_STL in text) == (0, 2, True)
    assert "the outlet temperature shall fall" in text


def test_yes_and_no_pick_different_readings(dialogue):
    texts = {dialogue(AMBIGUOUS, reply)[1] for reply in ("yes", "no")}
    assert texts == {
        AMBIGUOUS.replace(" it ", f" the {side} temperature ") for side in ("inlet", "outlet")
    }


def test_skipping_and_quitting_keep_what_was_answered(dialogue):
    result, text = dialogue(markdown(VAGUE, VAGUE, VAGUE), "", "200 ms", "/quit")
    assert (result.status, text) == (1, markdown(VAGUE, ANSWERED, VAGUE))


def test_a_waiver_needs_a_reason(dialogue):
    result, text = dialogue(VAGUE, "/waive", "/waive agreed in review")
    assert (result.status, text.count("waiver"), "agreed in review" in text) == (0, 1, True)


def test_a_defined_term_is_not_asked_about_again(dialogue):
    result, text = dialogue(markdown(VAGUE, VAGUE), "/define blue", "/define 200 ms", "n")
    assert (result.status, text) == (0, markdown(VAGUE, VAGUE))


def test_one_answer_for_every_missing_deadline(dialogue):
    assert dialogue(markdown(NO_DEADLINE, NO_DEADLINE), "/all 200 ms")[1] == markdown(
        ANSWERED, ANSWERED
    )


def test_an_answer_for_all_is_shown_and_leaves_what_may_be_misread(dialogue):
    result, text = dialogue(markdown(NO_DEADLINE, UNSURE, NO_DEADLINE), "/all 200 ms")
    assert text == markdown(ANSWERED, UNSURE, ANSWERED)
    assert f"REQ-3: {ANSWERED}" in result.err
    assert "may not fit 1 more" in result.err


def test_a_question_can_be_left_for_the_form_which_is_filled_in(dialogue):
    result, text = dialogue(markdown(NO_DEADLINE), "/parts", "", "", "", "within 200 ms", "", "y")
    assert "[a crash is detected]" in result.err
    assert text.startswith(f"REQ-1: {NO_DEADLINE}\n\nSTL interpretation: {ANSWERED} [#")
