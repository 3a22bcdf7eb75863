"""How models and the reader share the work, with both played by stand-ins."""

import re

import pytest

from clarifystl_models.analysis import Analysis, Finding, Option, Sentence, Span, UnsettledError
from clarifystl_models.engines import CancelledError, Job
from clarifystl_models.engines.pipeline import AutoEngine, ModelEngine, Roles
from clarifystl_models.engines.roles import Declined, Verdict
from clarifystl_models.glossary import Definition, Glossary
from stl_grammar.tree import Flag


class StatusReader:
    """Each sentence has the status that its first word names."""

    def read(self, text, **_):
        sentences = []
        for match in re.finditer(r"(\S+)[^.]*\.", text):
            formula = Flag("read") if match[1] == "clear" else None
            sentences.append(Sentence(Span(*match.span()), match[1], formula, reason="ours"))
        return Analysis(text, tuple(sentences))


class Model:
    def __init__(self, outcome=None):
        self.outcome = outcome or Flag("guessed")
        self.seen = []

    def detect(self, passages, job):
        self.seen += [passage.text for passage in passages]
        return [Verdict(self.findings(text), "paint" not in text) for text, _ in passages]

    def findings(self, text):
        option = Option("now", text.replace("quickly", "now"))
        return tuple(
            Finding("vague-temporal", Span(*m.span()), m[0], "When?", (option,), engine="learned")
            for m in re.finditer("quickly", text)
        )

    def translate(self, passages, job):
        return [self.outcome] * len(passages)


def engine_of(kind, *models, glossary=None):
    models = models or (Model(),)
    engine = kind("test", Roles(models[0], models), glossary)
    engine.reader = StatusReader()
    return engine


def statuses(analysis):
    return [sentence.status for sentence in analysis.sentences]


def test_auto_gives_models_only_what_the_reader_leaves_unread():
    model = Model()
    analysis = engine_of(AutoEngine, model).read("clear quickly. not-temporal one. unread two.")
    assert model.seen == ["unread two."]
    assert statuses(analysis) == ["clear", "not-temporal", "proposed"]
    assert (analysis.status, analysis.formula) == ("proposed", None)


def test_auto_lets_the_readers_questions_go_first():
    engine = engine_of(AutoEngine)
    assert engine.read("ambiguous one. unread quickly.") == engine.read_now(
        "ambiguous one. unread quickly."
    )


def test_auto_asks_a_models_question_and_keeps_the_readers_status():
    analysis = engine_of(AutoEngine).read("unread quickly.")
    assert (analysis.status, analysis.sentences[0].reason) == ("unread", "ours")
    assert [finding.phrase for finding in analysis.findings] == ["quickly"]


def test_auto_never_lets_a_model_wave_a_sentence_through():
    assert engine_of(AutoEngine).read("clear one. unread paint.").status == "unread"


def test_a_declined_formula_keeps_the_readers_reason_or_goes_to_the_next_translator():
    declining = Model(Declined("no"))
    [sentence] = engine_of(AutoEngine, declining).read("unread one.").sentences
    assert sentence.reason == "ours The model's formula was declined: no."
    assert engine_of(AutoEngine, declining, Model()).read("unread one.").proposal == Flag("guessed")


def test_a_model_engine_alone_uses_none_of_the_readers_formulas():
    analysis = engine_of(ModelEngine).read("clear one. clear quickly. clear paint.")
    assert statuses(analysis) == ["proposed", "vague", "not-temporal"]


def test_findings_and_options_are_placed_in_the_whole_requirement():
    model, text = Model(), "clear one. unread stop quickly. clear two."
    (finding,) = engine_of(AutoEngine, model).read(text, lead_in="If x, quickly:").findings
    assert model.seen == ["If x, quickly: unread stop quickly."]
    assert text[slice(*finding.span)] == "quickly"


def test_an_option_rewrites_only_its_own_sentence():
    (finding,) = (
        engine_of(AutoEngine)
        .read("clear one. unread stop quickly. clear two.", lead_in="If x:")
        .findings
    )
    assert finding.options[0].rewrite == "clear one. unread stop now. clear two."


def test_a_term_that_the_glossary_defines_is_not_vague():
    engine = engine_of(AutoEngine, glossary=Glossary(terms=(Definition("quickly", "2 s"),)))
    assert engine.read("unread stop quickly.").status == "proposed"


def test_a_sentence_that_a_model_would_cut_off_is_not_shown_to_it():
    assert engine_of(ModelEngine).read(f"clear {'word ' * 500}.").status == "unread"


def test_an_answer_edits_only_its_own_sentence():
    engine, text = engine_of(AutoEngine), "clear one. unread pump shall stop quickly. clear two."
    (finding,) = engine.read(text).findings
    assert (
        engine.answer(text, finding, "within 2 s")
        == "clear one. unread pump shall stop within 2 s. clear two."
    )
    assert (
        engine.answer(text, finding, "The unread pump shall stop now.")
        == "clear one. The unread pump shall stop now. clear two."
    )
    with pytest.raises(UnsettledError, match="has changed"):
        engine.answer(text.replace("one", "eleven"), finding, "within 2 s")


def test_a_cancelled_job_reaches_no_model():
    model, job = Model(), Job()
    job.cancel()
    with pytest.raises(CancelledError):
        engine_of(AutoEngine, model).read("unread one.", job=job)
    assert model.seen == []
