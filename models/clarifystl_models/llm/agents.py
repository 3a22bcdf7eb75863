"""The published agents: detection, both inquirers, refinement and translation.

Beside them stands rewording. Each takes one sentence. A reply that fails its check is asked for
once more with the reason, and a wording twice.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from clarifystl_models.analysis import (
    QUESTION_CODES,
    Finding,
    Option,
    Sentence,
    Span,
    UnsettledError,
)
from clarifystl_models.engines.job import Job, RejectedError
from clarifystl_models.engines.proposals import check_proposal, terms_used
from clarifystl_models.engines.quantities import find_quantities
from clarifystl_models.engines.rewrites import check_rewrite
from clarifystl_models.engines.roles import DoubtedError, Passage, Task, Verdict
from clarifystl_models.engines.words import FILLERS, LINKS, find_phrase, overlap, stems
from clarifystl_models.glossary import Glossary
from clarifystl_models.learned.findings import Detection, to_finding
from clarifystl_models.llm.asker import Asker
from clarifystl_models.llm.chat import Sampling
from clarifystl_models.llm.meaning import distinct_meanings
from clarifystl_models.llm.prompt import load_prompt
from stl_grammar.printer import number_text
from stl_grammar.readback import read_back
from stl_grammar.tree import Formula

T = TypeVar("T")

_SAMPLES, _SAMPLING_TEMPERATURE = 3, 0.9
_COMPLAINTS = 2
_WORDING_TOKENS = 600
_LONGEST_QUESTION = 300
_MOST_SIGNALS_SHOWN = 20


class Agents:
    def __init__(self, asker: Asker, glossary: Glossary) -> None:
        self._asker = asker
        self._glossary = glossary

    def detect(self, passage: Passage, job: Job) -> Verdict:
        def check(reply: Mapping[str, Any]) -> Verdict:
            found = (_finding(passage.text, f["code"], f["phrase"]) for f in reply["findings"])
            return Verdict(tuple(dict.fromkeys(found)), reply["behavioural"])

        return self._ask("detect", self._given(passage.text), check, job)[0]

    def inquire(self, passage: Passage, finding: Finding, job: Job) -> Finding:
        if finding.code.startswith("vague"):
            return self._inquire_about_vagueness(passage.text, finding, job)
        return self._inquire_about_ambiguity(passage, finding, job)

    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        def check(reply: Mapping[str, Any]) -> str:
            rewrite = reply["requirement"].strip()
            return check_rewrite(sentence, finding.span, answer, rewrite) if rewrite else ""

        given = {"phrase": finding.phrase, "question": finding.question, "answer": answer}
        try:
            rewrite = self._ask("refine", {"requirement": sentence, **given}, check, job)[0]
        except RejectedError as error:
            raise UnsettledError(f"The LLM's rewrite was declined: {error}.") from error
        if not rewrite:
            raise UnsettledError(f"That does not settle the question: {finding.question}")
        return rewrite

    def translate(self, passage: Passage, job: Job) -> Formula:
        if not (formulas := self._sample(passage, Sampling(), job)):
            raise RejectedError("the LLM finds no formula for this sentence")
        return formulas[0]

    def reword(self, task: Task, job: Job) -> Sentence:
        def check(reply: Mapping[str, Any]) -> Sentence | None:
            wording = " ".join(reply["wording"].split())
            return task.check(wording) if wording else None

        entries = _glossary_entries(task.sentence, self._glossary, of_formulas=False)
        given = {"sentence": task.sentence, "context": task.context, "glossary": entries}
        given = {key: value for key, value in given.items() if value}
        sampling = Sampling(max_tokens=_WORDING_TOKENS)
        try:
            result, *_ = self._ask(
                "reword", given, check, job, sampling=sampling, retries=_COMPLAINTS
            )
        except DoubtedError as error:
            return error.sentence
        if result is None:
            raise RejectedError("it finds nothing in the sentence that a log could pass or fail")
        return result

    def _inquire_about_vagueness(self, sentence: str, finding: Finding, job: Job) -> Finding:
        def check(reply: Mapping[str, Any]) -> str:
            return _checked_question(reply["question"], sentence)

        given = {"requirement": sentence, "code": finding.code, "phrase": finding.phrase}
        question = self._ask("inquire_vagueness", given, check, job, code=finding.code)[0]
        return replace(finding, question=question)

    def _inquire_about_ambiguity(self, passage: Passage, finding: Finding, job: Job) -> Finding:
        sentence = passage.text
        samples = self._sample(passage, Sampling(_SAMPLING_TEMPERATURE, _SAMPLES), job)
        readings = [read_back(formula) for formula in distinct_meanings(samples)]
        if len(readings) < 2:  # samples share their model's bias, so agreement settles nothing
            return finding

        def check(reply: Mapping[str, Any]) -> Finding:
            span = _locate(sentence, reply["phrase"])
            if overlap(span, finding.span):
                span = Span(min(span.start, finding.span.start), max(span.end, finding.span.end))
            question = _checked_question(reply["question"], sentence)
            options = _options(sentence, span, readings, reply["rewrites"])
            if len(options) < len(readings):
                question = f"{question} {_side_by_side(readings)}"
            phrase = sentence[slice(*span)]
            return replace(finding, span=span, phrase=phrase, question=question, options=options)

        given = {"requirement": sentence, "readings": readings}
        try:
            return self._ask("inquire_ambiguity", given, check, job)[0]
        except RejectedError:
            return replace(finding, question=f"{finding.question} {_side_by_side(readings)}")

    def _sample(self, passage: Passage, sampling: Sampling, job: Job) -> list[Formula]:
        def check(reply: Mapping[str, Any]) -> Formula | None:
            if not reply["formula"].strip():
                return None
            return check_proposal(reply["formula"], passage.text, self._glossary, passage.set_aside)

        formulas = self._ask("translate", self._given(passage.text), check, job, sampling=sampling)
        return [formula for formula in formulas if formula is not None]

    def _ask(
        self,
        name: str,
        given: Mapping[str, object],
        check: Callable[[Mapping[str, Any]], T],
        job: Job,
        *,
        code: str | None = None,
        sampling: Sampling | None = None,
        retries: int = 1,
    ) -> list[T]:
        prompt = load_prompt(name)
        sampling = replace(sampling or Sampling(), schema=prompt.schema)
        messages = prompt.messages(given, code=code)
        return self._asker.ask(
            messages, sampling, lambda text: check(prompt.parse(text)), job, retries=retries
        )

    def _given(self, sentence: str) -> dict[str, object]:
        entries = _glossary_entries(sentence, self._glossary)
        return {"requirement": sentence, **({"glossary": entries} if entries else {})}


def _glossary_entries(sentence: str, glossary: Glossary, *, of_formulas: bool = True) -> list[str]:
    """Only what bears on the sentence: the rest need not leave the machine, or spoil the cache."""
    said = stems(sentence) - FILLERS
    shared = {s: len(said & stems(" ".join((s.name, *s.aliases)))) for s in glossary.signals}
    entries = []
    for signal in sorted(shared, key=lambda s: -shared[s])[:_MOST_SIGNALS_SHOWN]:
        if shared[signal]:
            kind = " or ".join(signal.values) or signal.unit or signal.type
            aliases = "".join(f', also "{alias}"' for alias in signal.aliases)
            entries.append(f"signal {signal.name} ({kind}){aliases}")
    for constant in glossary.constants:
        if any(find_phrase(sentence, name) for name in (constant.name, *constant.aliases)):
            value = f"{number_text(constant.value)} {constant.unit or ''}".strip()
            entries.append(f"constant {constant.name} = {value}")
    entries += [f'"{term.term}" means {term.meaning}' for term in terms_used(sentence, glossary)]
    if not of_formulas:  # the reader applies the conventions itself
        return entries
    if glossary.default_deadline is not None:
        entries.append(f"an action with no time has {number_text(glossary.default_deadline)} s")
    if glossary.cycle is not None:
        entries.append(f"a cycle lasts {number_text(glossary.cycle)} s, so windows are in seconds")
    if glossary.until == "weak":
        entries.append('"until" is W')
    return entries


def _finding(sentence: str, code: str, phrase: str) -> Finding:
    if code not in QUESTION_CODES:
        raise RejectedError(f"each code must be one of {', '.join(QUESTION_CODES)}")
    plain = to_finding(sentence, Detection(code, 1.0, *_locate(sentence, phrase)))
    return replace(plain, engine="llm")


def _locate(sentence: str, phrase: str) -> Span:
    if (span := find_phrase(sentence, phrase)) is None:
        raise RejectedError("each phrase must be copied exactly from the requirement")
    return span


def _checked_question(question: str, sentence: str) -> str:
    question = " ".join(question.split())
    if question.count("?") != 1 or len(question) > _LONGEST_QUESTION or not question.isprintable():
        raise RejectedError("there must be exactly one short question")
    about = stems(question) & stems(sentence)
    stated = {quantity.value for quantity in find_quantities(sentence)}
    invented = any(not q.optional and q.value not in stated for q in find_quantities(question))
    if invented or not about - stems(" ".join(FILLERS | LINKS)):
        raise RejectedError("the question must be about this requirement, and suggest no value")
    return question


def _options(
    sentence: str, span: Span, readings: Sequence[str], rewrites: Sequence[str]
) -> tuple[Option, ...]:
    if len(set(rewrites)) != len(readings) or len(rewrites) != len(readings):
        return ()
    options = []
    for reading, rewrite in zip(readings, rewrites, strict=True):
        with suppress(RejectedError):
            options.append(Option(reading, check_rewrite(sentence, span, "", rewrite)))
    return tuple(options)


def _side_by_side(readings: Sequence[str]) -> str:
    return " ".join(f"({number}) {reading}" for number, reading in enumerate(readings, 1))
