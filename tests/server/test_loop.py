"""The loop, as text before and after."""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from clarifystl.documents import apply_edits
from clarifystl.loop import edits, offers
from clarifystl.loop.analyst import Analyst
from clarifystl.loop.review import Review
from clarifystl.loop.session import glossary_for
from clarifystl.settings import DEFAULTS
from clarifystl.settings.parsing import parse_settings
from clarifystl_models.analysis import Analysis, Sentence, Span, UnsettledError
from clarifystl_models.engines import CancelledError, Engine, Job
from stl_grammar.parser import parse
from tests.server.support import (
    ANSWERED,
    CLEAR,
    CLEAR_STL,
    NO_DEADLINE,
    NOT_TEMPORAL,
    UNREAD,
    VAGUE,
    markdown,
    review_of,
)


def settings(toml):
    return parse_settings(toml, Path("clarifystl.toml"))


def inserted(source, given=DEFAULTS):
    review = review_of(source, given)
    return apply_edits(source, edits.insert(review, review.requirements))


def only(source, given=DEFAULTS, format="markdown"):
    [dossier] = review_of(source, given, format).requirements
    return dossier


def codes(dossier):
    return [diagnostic.code for diagnostic in dossier.diagnostics]


def test_the_stored_form_never_changes():
    assert inserted(CLEAR + "\n") == f"{CLEAR}\n\nSTL: `{CLEAR_STL}` [#9ae0e0.2fc69a]\n"


def test_inserting_twice_changes_nothing():
    once = inserted(markdown(CLEAR, VAGUE, ANSWERED))
    assert once.count("STL:") == 2
    assert inserted(once) == once


def test_rewrapping_a_sentence_leaves_its_formula_current():
    assert only(inserted(CLEAR).replace(" not ", "\nnot  ")).stored.state == "current"


def test_a_stale_formula_is_not_used_and_is_updated():
    source = inserted(CLEAR).replace("120 km/h", "90 km/h")
    assert (codes(only(source)), only(source).formula) == (["stale-formula"], None)
    assert only(inserted(source)).formula == parse("G(speed <= 90)")


def test_a_formula_goes_stale_when_the_glossary_changes_its_reading():
    def meaning(time):
        return settings(f'[terms]\npromptly = "{time}"')

    source = inserted(VAGUE, meaning("200 ms"))
    assert codes(only(source, meaning("200 ms"))) == []
    assert codes(only(source, meaning("1 s"))) == ["stale-formula"]
    assert codes(only(source)) == ["vague-temporal", "stale-formula"]


@pytest.mark.parametrize("sentence", [CLEAR, CLEAR.replace("120", "90")])
def test_an_edited_formula_is_never_replaced_unasked(sentence):
    source = inserted(CLEAR).replace("<= 120", "<= 100").replace(CLEAR, sentence)
    assert only(source).stored.by_person
    assert inserted(source) == source


def test_a_kept_formula_is_the_persons_own():
    source = inserted(CLEAR).replace("120 km/h", "90 km/h")
    review = review_of(source)
    kept = apply_edits(source, edits.keep(review, review.requirements[0]))
    assert only(kept).formula == parse(CLEAR_STL)
    assert inserted(kept) == kept
    assert codes(only(kept.replace("90 km/h", "80 km/h"))) == ["stale-formula"]


def test_a_person_can_write_what_cannot_be_read():
    assert codes(only(UNREAD)) == ["unread"]
    dossier = only(f"{UNREAD}\n\nSTL: `always (p -> q)`\n")
    assert (codes(dossier), dossier.formula) == ([], parse("G(p -> q)"))


def test_a_formula_says_how_much_it_covers():
    source = inserted(f"REQ-1: {CLEAR} {NOT_TEMPORAL}\n")
    assert "(covers 1 of 2 sentences)" in source
    assert only(source).coverage_note == "covers 1 of 2 sentences"


def test_severities_follow_the_settings():
    given = settings(
        '[severity]\nvague-temporal = "error"\nmissing-deadline = "off"\nunread = "warning"'
    )
    found = [
        r.diagnostics for r in review_of(markdown(VAGUE, NO_DEADLINE, UNREAD), given).requirements
    ]
    assert [[(p.severity, p.is_finding) for p in diagnostics] for diagnostics in found] == [
        [("error", True)],
        [],
        [("warning", True)],
    ]


def test_held_answers_are_offered_only_where_they_fit():
    given = settings('[constants]\nT_unlock = "50 ms"\nV_max = "4.2 V"')

    def labels(format):
        review = review_of(markdown(ANSWERED, VAGUE), given, format)
        vague = review.requirements[1]
        return [held.label for held, _ in offers.held_answers(review, vague, vague.questions[0])]

    assert labels("markdown") == ["200 ms, as in REQ-1", "T_unlock (50 ms)"]
    assert labels("lines") == ["T_unlock (50 ms)"]


def test_a_constant_is_offered_for_a_signal_of_its_unit():
    given = settings(
        '[signals.pressure]\nunit = "bar"\n[constants]\nP_max = "8 bar"\nV_max = "4.2 V"'
    )
    review = review_of("If the pressure is too high, the valve shall open within 1 s.", given)
    [vague] = review.requirements
    [(held, option)] = offers.held_answers(review, vague, vague.questions[0])
    assert (held.label, "above P_max" in option.rewrite) == ("P_max (8 bar)", True)


def test_the_projects_glossary_wins_over_the_documents():
    ours = settings('[constants]\nV_max = "4.2 V"')
    theirs = settings('[constants]\nv_MAX = "5 V"\nV_min = "3 V"').glossary
    document = replace(review_of(CLEAR).document, constants=theirs.constants)
    assert [constant.name for constant in glossary_for(document, ours).constants] == [
        "V_max",
        "V_min",
    ]


def test_a_comma_is_questioned_only_beside_decimal_commas():
    doubtful = ANSWERED.replace("200", "1,500")
    assert only(doubtful).status == "clear"
    review = review_of(markdown(doubtful, "The voltage shall not exceed 4,2 V."))
    dossier = review.requirements[0]
    [finding] = dossier.questions
    assert (dossier.formula, [option.label for option in finding.options]) == (
        None,
        ["1500", "1.5"],
    )
    assert review.answer(dossier, finding, "1.5") == ANSWERED.replace("200", "1.5")


class Counting(Engine):
    def __init__(self):
        super().__init__()
        self.read_texts = []

    def read_now(self, text, **context):
        self.read_texts.append(text)
        if text == VAGUE:
            raise RuntimeError("a bug")
        return super().read_now(text, **context)


def test_only_a_changed_requirement_is_read_again():
    analyst = Analyst(engine := Counting(), DEFAULTS)
    for source in (markdown(CLEAR, NO_DEADLINE), "# Title\n\n" + markdown(CLEAR, ANSWERED)):
        Review(review_of(source).document, analyst).read_all(Job())
    assert engine.read_texts == [CLEAR, NO_DEADLINE, ANSWERED]


def test_a_fault_on_one_requirement_is_logged_and_the_rest_go_on(caplog):
    review = Review(review_of(markdown(VAGUE, CLEAR)).document, Analyst(Counting(), DEFAULTS))
    assert [dossier.status for dossier in review.requirements] == ["unread", "clear"]
    assert "a bug" in caplog.text


class Proposing(Engine):
    instant = False
    calls = 0

    def read_many(self, requests, job=None):
        self.calls += 1
        proposal = parse("G(p -> q)")
        return [
            Analysis(text, (Sentence(Span(0, len(text)), "proposed", proposal=proposal),))
            for text, *_ in requests
        ]


def test_a_proposal_is_used_only_once_it_is_accepted():
    at_once = Review(review_of(UNREAD).document, Analyst(engine := Proposing(), DEFAULTS))
    assert at_once.requirements[0].status == "unread"
    review = at_once.consulted(Job())
    [dossier] = review.requirements
    assert (codes(dossier), dossier.formula, edits.insert(review, [dossier])) == (
        ["proposed"],
        None,
        [],
    )
    assert (review.consulted(Job()), engine.calls) == (review, 1)
    assert only(apply_edits(UNREAD, edits.accept(review, dossier))).formula == parse("G(p -> q)")


def test_an_answer_is_tried_on_a_text_once_whether_it_does_or_not():
    review = review_of(markdown(NO_DEADLINE))
    [dossier] = review.requirements
    [finding] = dossier.questions
    with mock.patch.object(review.engine, "answer", wraps=review.engine.answer) as tried:
        for _ in range(2):
            assert review.answer(dossier, finding, "200 ms") == ANSWERED
            with pytest.raises(UnsettledError, match="length of time"):
                review.answer(dossier, finding, "blue")
    assert tried.call_count == 2


def test_an_answer_for_many_tells_its_progress_and_can_be_cancelled():
    review = review_of(markdown(NO_DEADLINE, NO_DEADLINE))
    job = Job(progress=lambda *_: job.cancel())
    with pytest.raises(CancelledError):
        edits.answered_alike(
            review, review.requirements, review.requirements[0].questions[0], "1 s", job
        )
