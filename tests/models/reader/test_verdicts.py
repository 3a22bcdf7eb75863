"""Model-written sentences, each verified against a log that keeps it and one that breaks it."""

from collections import Counter

from fitting import verdicts

CASE = verdicts.cases("measures-01")[0]


def test_no_verdict_is_wrong_and_no_more_are_missing():
    counts = Counter(verdicts.score(case).outcome for case in verdicts.cases("measures-*"))
    assert set(counts) <= {"right", "right, proposed", "no verdict"}
    assert counts["no verdict"] <= 13


def test_a_misreading_is_told_from_a_missing_verdict_and_from_a_bad_case():
    for change, outcome in (
        ({"text": CASE["text"].replace("4 times", "9 times")}, "wrong"),
        ({"text": CASE["text"].replace(" in any 15 min", "")}, "no verdict"),
        ({"keeps": CASE["breaks"]}, "bad case"),
    ):
        assert verdicts.score(CASE | change).outcome == outcome
