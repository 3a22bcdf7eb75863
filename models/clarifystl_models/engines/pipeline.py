"""The published loop over models: vagueness, then ambiguity, then translation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from clarifystl_models.analysis import Analysis, Finding, Sentence, Span, UnsettledError
from clarifystl_models.engines.answers import SpliceRefiner, check_answer, is_whole_sentence
from clarifystl_models.engines.base import Engine, Request
from clarifystl_models.engines.job import Job
from clarifystl_models.engines.proposals import terms_used
from clarifystl_models.engines.rewording import reworded, with_reason
from clarifystl_models.engines.roles import (
    LONGEST_SENTENCE,
    Declined,
    Detector,
    Inquirer,
    Passage,
    Refiner,
    Reworder,
    Translator,
    Verdict,
)
from clarifystl_models.engines.words import find_phrase, overlap
from clarifystl_models.glossary import Glossary


class Roles(NamedTuple):
    detector: Detector | None
    translators: Sequence[Translator]  # each takes what those before it left
    inquirer: Inquirer | None = None
    refiner: Refiner | None = None
    reworder: Reworder | None = None


@dataclass(slots=True)
class _Case:
    """One sentence on its way through the models. `result` starts as the reader's."""

    request: Request
    passage: Passage
    offset: int  # from the passage's characters to the requirement's
    lead_in: str
    result: Sentence
    findings: Sequence[Finding] = ()


class ModelEngine(Engine):
    """`learned` and `llm`: models judge every sentence. The reader only finds where each ends."""

    instant = False

    def __init__(self, name: str, roles: Roles, glossary: Glossary | None = None) -> None:
        super().__init__(glossary)
        self.name = name
        self._roles = roles

    def read_many(self, requests: Sequence[Request], job: Job | None = None) -> list[Analysis]:
        job = job or Job()
        analyses = super().read_many(requests, job)
        if self._roles.reworder:
            analyses = reworded(self, self._roles.reworder, requests, analyses, job)
        if (detector := self._roles.detector) is None:
            return analyses
        cases = [dict(self._cases(*pair)) for pair in zip(requests, analyses, strict=True)]
        examined = self._detect(detector, [case for group in cases for case in group.values()], job)
        self._inquire(examined, job)
        self._translate([case for case in examined if not case.findings], job)
        return [
            Analysis(
                analysis.text,
                tuple(
                    group[i].result if i in group else s for i, s in enumerate(analysis.sentences)
                ),
            )
            for analysis, group in zip(analyses, cases, strict=True)
        ]

    def answer(
        self, text: str, finding: Finding, answer: str, *, lead_in: str = "", job: Job | None = None
    ) -> str:
        if finding.engine == "builtin":
            return super().answer(text, finding, answer, lead_in=lead_in, job=job)
        sentences = self.read_now(text, lead_in=lead_in).sentences
        home = next((s for s in sentences if overlap(s.span, finding.span)), None)
        if home is None or text[slice(*finding.span)] != finding.phrase:
            raise UnsettledError("The sentence has changed since the question was asked.")
        start, end = home.span
        if is_whole_sentence(text[start:end], answer):
            return text[:start] + " ".join(answer.split()) + text[end:]
        refiner = self._roles.refiner
        if refiner is None:
            # Where the reader asks the same thing, it knows best how to word the answer.
            if own := _counterpart(finding, home):
                return super().answer(text, own, answer, lead_in=lead_in, job=job)
            refiner = SpliceRefiner()
        check_answer(finding, answer)
        local = replace(finding, span=_moved(finding.span, -start))
        rewrite = refiner.refine(text[start:end], local, answer, job or Job())
        return text[:start] + rewrite + text[end:]

    def _wants(self, sentence: Sentence, analysis: Analysis) -> bool:
        return True

    def _without_formula(self, case: _Case, reason: str, *, behavioural: bool = True) -> Sentence:
        return Sentence(
            case.result.span, "unread" if behavioural else "not-temporal", reason=reason
        )

    def _with_findings(self, case: _Case, findings: tuple[Finding, ...]) -> Sentence:
        vague = any(finding.code.startswith("vague") for finding in findings)
        return Sentence(case.result.span, "vague" if vague else "ambiguous", findings=findings)

    def _cases(self, request: Request, analysis: Analysis) -> Iterator[tuple[int, _Case]]:
        for index, sentence in enumerate(analysis.sentences):
            start, end = sentence.span
            own = analysis.text[start:end]
            if not own.strip() or not self._wants(sentence, analysis):
                continue
            lead_in = f"{request.lead_in.strip()} " if request.lead_in.strip() else ""
            offset = start - len(lead_in)
            set_aside = tuple(_moved(span, -offset) for span in sentence.set_aside)
            passage = Passage(lead_in + own, set_aside)
            yield index, _Case(request, passage, offset, lead_in, sentence)

    def _detect(self, detector: Detector, cases: Sequence[_Case], job: Job) -> list[_Case]:
        """The cases that go on: those that a model has seen and that describe behaviour."""
        short = []
        for case in cases:
            if len(case.passage.text) <= LONGEST_SENTENCE:
                short.append(case)
            else:
                case.result = self._without_formula(case, "The sentence is too long for a model.")
        verdicts = detector.detect([case.passage for case in short], job)
        examined = []
        for case, verdict in zip(short, verdicts, strict=True):
            match verdict:
                case Declined(reason):
                    reason = f"The model's reply was declined: {reason}."
                    case.result = self._without_formula(case, reason)
                case Verdict(behavioural=False):
                    reason = "The model finds no behaviour over time in this sentence."
                    case.result = self._without_formula(case, reason, behavioural=False)
                case Verdict(findings):
                    case.findings = [found for found in findings if self._is_open(found, case)]
                    examined.append(case)
        return examined

    def _is_open(self, finding: Finding, case: _Case) -> bool:
        """Whether the finding is still to be answered, and an edit of this sentence can do it."""
        text = case.passage.text
        settled = [w.phrase for w in case.request.waivers if w.code == finding.code]
        if any(find_phrase(phrase, finding.phrase) for phrase in settled):
            return False
        if finding.code.startswith("vague"):
            settled += [term.term for term in terms_used(text, self.glossary)]
        if any(find_phrase(finding.phrase, phrase) for phrase in settled):
            return False
        return finding.span.start >= len(case.lead_in)

    def _inquire(self, cases: Sequence[_Case], job: Job) -> None:
        if self._roles.inquirer:
            # Sampling formulas is of no use while a sentence is vague, so its ambiguity waits.
            due = [
                (case, finding)
                for case in cases
                for finding in [f for f in case.findings if f.code.startswith("vague")]
                or case.findings
            ]
            asked = self._roles.inquirer.inquire([(c.passage, found) for c, found in due], job)
            for (case, plain), better in zip(due, asked, strict=True):
                changed = (better if found is plain else found for found in case.findings)
                case.findings = [found for found in changed if self._is_open(found, case)]
        for case in cases:
            if case.findings:
                findings = tuple(_in_requirement(finding, case) for finding in case.findings)
                case.result = self._with_findings(case, findings)

    def _translate(self, cases: Sequence[_Case], job: Job) -> None:
        for translator in self._roles.translators:
            outcomes = translator.translate([case.passage for case in cases], job)
            for case, outcome in zip(cases, outcomes, strict=True):
                if isinstance(outcome, Declined):
                    reason = f"The model's formula was declined: {outcome.reason}."
                    case.result = self._without_formula(case, reason)
                elif outcome is not None:
                    case.result = Sentence(
                        case.result.span,
                        "proposed",
                        proposal=outcome,
                        set_aside=case.result.set_aside,
                        reason="A model wrote this formula.",
                    )
            cases = [case for case in cases if case.result.status != "proposed"]


class AutoEngine(ModelEngine):
    """The reader first. Models get what it is not sure of, and can make nothing `clear`."""

    def _wants(self, sentence: Sentence, analysis: Analysis) -> bool:
        # The reader's questions are surer, so a model's wait until those are answered.
        return sentence.status == "unread" and analysis.status == "unread"

    def _without_formula(self, case: _Case, reason: str, *, behavioural: bool = True) -> Sentence:
        # Never `not-temporal`: the rest of the requirement would then pass as all of it.
        return with_reason(case.result, reason) if behavioural else case.result

    def _with_findings(self, case: _Case, findings: tuple[Finding, ...]) -> Sentence:
        # The question is asked, but a doubt is no reading: the sentence stays `unread`, with the
        # words that stopped the reader, as it is for a colleague without models.
        return replace(case.result, findings=case.result.findings + findings)


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)


def _in_requirement(finding: Finding, case: _Case) -> Finding:
    start, end = case.result.span
    before, after = case.request.text[:start], case.request.text[end:]
    options = tuple(
        replace(option, rewrite=before + option.rewrite.removeprefix(case.lead_in) + after)
        for option in finding.options
        if option.rewrite.startswith(case.lead_in)
    )
    return replace(finding, span=_moved(finding.span, case.offset), options=options)


def _counterpart(finding: Finding, sentence: Sentence) -> Finding | None:
    alike = [own for own in sentence.findings if own.code == finding.code]
    near = [own for own in alike if overlap(own.span, finding.span)]
    return near[0] if near else alike[0] if len(alike) == 1 else None
