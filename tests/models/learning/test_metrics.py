import pytest

from clarifystl_models.metrics.detection import detection_scores
from clarifystl_models.metrics.questions import rouge_scores
from clarifystl_models.metrics.translation import translation_scores

REFERENCE = "G(door_open -> F[0,2] lamp_on)"  # 12 tokens


def scores(output, *references):
    return translation_scores([(output, references or [REFERENCE])])


def test_detection():
    outcomes = [(True, True)] * 3 + [(True, False)] * 2 + [(False, True)] + [(False, False)] * 4
    assert detection_scores(outcomes) == {
        "cases": 10,
        "accuracy": 70,
        "precision": 75,
        "recall": 60,
        "f1": 66.7,
    }


def test_spelling_does_not_count():
    found = scores("G ((door_open) -> (F[0, 2.0] lamp_on))")
    assert found.pop("cases") == found.pop("bleu") == 1
    assert set(found.values()) == {100}


@pytest.mark.parametrize("output", [None, "G(door_open -> F[0,2] lamp_on"])
def test_no_output_and_bad_syntax_score_nothing(output):
    assert {value for name, value in scores(output).items() if name != "cases"} == {0}


def test_a_wrong_bound_keeps_the_template_but_changes_the_meaning():
    found = scores("G(door_open -> F[0,20] lamp_on)")
    assert (found["formula_accuracy"], found["template_accuracy"]) == (round(100 * 11 / 12, 1), 100)
    assert 50 <= found["semantic_robustness"] < 100
    assert 0 < found["bleu"] < 1


def test_like_names_are_one_signal_and_unlike_names_are_not():
    assert scores("G(open_door -> F[0,2] lamp_is_on)")["exact"] == 100
    assert scores("G(door_open -> F[0,2] horn)")["semantic_robustness"] < 100


def test_another_form_of_one_meaning_agrees_on_every_trace():
    found = scores("!F(door_open & G[0,2] !lamp_on)")
    assert (found["semantic_robustness"], found["exact"]) == (100, 0)


def test_traces_fall_on_both_sides_and_on_the_threshold():
    assert scores("true")["semantic_robustness"] == 50
    assert scores(f"!{REFERENCE}")["semantic_robustness"] == 0
    assert scores("G(speed < 120)", "G(speed <= 120)")["semantic_robustness"] < 100


def test_named_durations_and_enums_can_be_sampled():
    found = scores("G(mode != idle | F[0,T_max] ready)", "G(mode == idle -> F[0,T_max] ready)")
    assert found["semantic_robustness"] == 100


def test_the_nearest_reference_counts():
    assert scores("G(a)", REFERENCE, "G(a)")["exact"] == 100


def test_rouge():
    pytest.importorskip("rouge_score")
    found = rouge_scores([("How long is it?", "How high is it?")])
    assert found == {"rouge_1": 0.75, "rouge_2": 0.3333, "rouge_l": 0.75}


def test_an_opposite_state_is_the_same_signal_negated():
    assert scores("G(!door_closed -> F[0,2] !lamp_off)")["exact"] == 100
    assert scores("G(door_closed -> F[0,2] lamp_on)")["semantic_robustness"] < 100
