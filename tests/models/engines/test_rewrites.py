import re

import pytest

from clarifystl_models.analysis import Finding, Span, UnsettledError
from clarifystl_models.engines.answers import SpliceRefiner, check_answer
from clarifystl_models.engines.job import Job, RejectedError
from clarifystl_models.engines.rewrites import check_rewrite

VENT = "If the pressure exceeds 5 bar and the lid is not open, the vent shall open «soon»."
GIVEN = "If the pressure exceeds 5 bar and the lid is not open, the vent shall open"


def unmark(marked):
    return re.sub("[«»]", "", marked), Span(marked.index("«"), marked.index("»") - 1)


def finding_in(marked, code):
    sentence, span = unmark(marked)
    return sentence, Finding(code, span, sentence[slice(*span)], "?", engine="learned")


@pytest.mark.parametrize(
    ("marked", "answer", "rewrite"),
    [
        (VENT, "2 s", f"{GIVEN} within 2 s."),
        (VENT, "no later than 2 seconds", f"{GIVEN} no later than 2 s."),
        (
            "When x1 exceeds 0.2, x2 will «decrease» for the next 30 seconds.",
            "0.5",
            "When x1 exceeds 0.2, x2 will be below 0.5 for the next 30 seconds.",
        ),
        (
            "When a crash is detected, the doors shall «unlock».",
            "100 ms",
            "When a crash is detected, the doors shall unlock within 100 ms.",
        ),
        (
            "If the inlet exceeds the outlet, «it» shall fall.",
            "the second",
            "If the inlet exceeds the outlet, the outlet shall fall.",
        ),
        (
            "«If necessary», the fan shall run.",
            "the oil is above 90 °C",
            "If the oil is above 90 °C, the fan shall run.",
        ),
        ("The fan shall stop «within 5».", "seconds", "The fan shall stop within 5 seconds."),
    ],
)
def test_the_smallest_edit_passes(marked, answer, rewrite):
    assert check_rewrite(*unmark(marked), answer, rewrite) == rewrite


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (f"{GIVEN} soon", "unchanged"),
        (f"{GIVEN} within 3 s.", '"3 s" is in neither'),
        (f"{GIVEN} within 2 min.", '"2 min" is in neither'),
        (f"{GIVEN} immediately.", 'leaves out "2 s"'),
        (f"{GIVEN} within 2 s and the horn shall sound.", 'adds "horn"'),
        (f"{GIVEN.replace('5 bar', '5 psi')} within 2 s.", '"5 psi" is in neither'),
        (f"{GIVEN.replace(' not', '')} within 2 s.", 'drops or moves "not"'),
        (f"{GIVEN.replace('and', 'or')} within 2 s.", 'drops or moves "and"'),
        (f"{GIVEN.replace('shall', 'shall not')} within 2 s.", 'adds "not"'),
        (f"{GIVEN.replace('If', 'Only if')} within 2 s.", 'adds "only"'),
        (
            "If the pressure exceeds 5 bar and the vent is not open, the lid shall open within 2 s.",
            "drops or moves",
        ),
        ("The vent shall open within 2 s.", 'drops "5 bar"'),
    ],
)
def test_a_rewrite_may_change_only_what_was_asked_about(rewrite, reason):
    with pytest.raises(RejectedError, match=reason):
        check_rewrite(*unmark(VENT), "2 s", rewrite)


@pytest.mark.parametrize(
    ("code", "answer"),
    [
        ("vague-temporal", "fast"),
        ("vague-temporal", "5"),
        ("vague-temporal", "5 V"),
        ("vague-numerical", "a lot"),
        ("ambiguous-semantic", " "),
    ],
)
def test_an_answer_that_settles_nothing_is_turned_away(code, answer):
    with pytest.raises(UnsettledError):
        check_answer(finding_in(VENT, code)[1], answer)


@pytest.mark.parametrize(
    ("marked", "code", "answer", "expected"),
    [
        (
            "The vent shall open «promptly».",
            "vague-temporal",
            "within 2 s",
            "The vent shall open within 2 s.",
        ),
        (
            "«If necessary», the vent shall open.",
            "vague-conditional",
            "if x is above 3",
            "If x is above 3, the vent shall open.",
        ),
        (
            "If x, the vent shall «open» fully.",
            "vague-temporal",
            "2 s",
            "If x, the vent shall open fully within 2 s.",
        ),
        (
            "If x is «too high», y shall be on.",
            "vague-numerical",
            "above 9 V",
            "If x is above 9 V, y shall be on.",
        ),
        (
            "If x exceeds y, «it» shall fall.",
            "ambiguous-referential",
            "y",
            "If x exceeds y, y shall fall.",
        ),
    ],
)
def test_without_an_llm_a_plain_answer_is_spliced_in(marked, code, answer, expected):
    assert SpliceRefiner().refine(*finding_in(marked, code), answer, Job()) == expected


def test_a_deadline_is_not_put_where_it_could_belong_to_another_clause():
    with pytest.raises(UnsettledError, match="whole sentence"):
        SpliceRefiner().refine(
            *finding_in("The vent shall «open» when x is on.", "vague-temporal"),
            "within 2 s",
            Job(),
        )
