import json

import pytest

from clarifystl_models.data.examples import DataError, Example
from clarifystl_models.data.labelled import read_labelled
from clarifystl_models.training.batches import with_cases
from clarifystl_models.training.plan import TrainingError, make_plan

TEXT = "If the load is high, the fan shall be stopped."
DEMAND = ["r", 21, 45]


@pytest.fixture
def read(tmp_path):
    def cases(*rows):
        path = tmp_path / "cases.jsonl"
        path.write_text("".join(json.dumps({"text": TEXT} | row) + "\n" for row in rows))
        return read_labelled([path])

    return cases


def words(marks):
    return [(code, TEXT[start:end]) for code, start, end in marks]


def test_phrases_are_marked_and_a_missing_deadline_is_marked_on_the_verb_of_the_demand(read):
    codes, phrases = ["vague-numerical", "vague-temporal"], [["vague-numerical", 15, 19]]
    [case] = read({"expect": "vague", "codes": codes, "phrases": phrases, "outline": [DEMAND]})
    assert words(case.marks) == [("vague-numerical", "high"), ("vague-temporal", "stopped")]
    assert words(case.regions) == [("vague-temporal", "the fan shall be stopped")]


def test_a_code_without_its_words_lies_anywhere(read):
    [case] = read({"expect": "vague", "codes": ["vague-temporal"]})
    assert (case.marks, words(case.regions)) == ((), [("vague-temporal", TEXT)])
    assert case.expect == "vague"


def test_what_either_labeller_would_accept_is_left_open(read):
    other = {"expect": "vague", "codes": ["vague-temporal"]}
    [case] = read({"expect": "clear", "may_ask": ["vague-numerical"], "also": [other]})
    assert (case.codes, set(case.open_codes)) == ((), {"vague-numerical", "vague-temporal"})


def test_the_pronouns_of_one_sentence_are_one_case_that_says_nothing_of_vagueness(read):
    cases = read(
        {"pronoun": "the", "start": 3, "ambiguous": True},
        {"pronoun": "the", "start": 21, "ambiguous": False},
    )
    assert [case.marks for case in cases] == [(("ambiguous-referential", 3, 6),)]
    with pytest.raises(TrainingError, match="none of the --cases is labelled for vagueness"):
        with_cases(make_plan("vagueness"), [], cases)


def test_a_rare_defect_is_repeated_and_the_data_set_stays_whole(read):
    cases = read({"expect": "vague", "codes": ["vague-temporal"]}, *[{"expect": "clear"}] * 20)
    built = [Example(f"Fan {n} shall be on.", "template") for n in range(50)]
    mixed = with_cases(make_plan("vagueness"), built, cases)
    assert (mixed[:50], mixed.count(cases[0]), mixed.count(cases[1])) == (built, 3, 20)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, '"expect" must be one of'),
        ({"expect": "vague"}, 'needs "codes"'),
        ({"expect": "vague", "codes": ["vague"]}, "no code 'vague'"),
        ({"expect": "vague", "phrases": [["vague-temporal", 3]]}, 'expected "phrases" as'),
        ({"expect": "vague", "phrases": [["vague-temporal", 3, 99]]}, "outside the text"),
        ({"expect": "clear", "also": "clear"}, '"also" must be a list of objects'),
    ],
)
def test_a_bad_case_is_named_with_its_line(read, row, message):
    with pytest.raises(DataError, match=f"cases.jsonl:2: .*{message}"):
        read({"expect": "clear"}, row)
