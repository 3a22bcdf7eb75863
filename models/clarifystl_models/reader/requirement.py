"""A whole requirement: its sentences, their findings with ready answers, and typed answers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from clarifystl_models.analysis import (
    Analysis,
    Finding,
    Option,
    Part,
    Sentence,
    Span,
    Status,
    UnsettledError,
    Waiver,
)
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader.answers import edits_for
from clarifystl_models.reader.gaps import Choice, Gap, apply_edits
from clarifystl_models.reader.lead_ins import NO_LEAD_IN, read_lead_in
from clarifystl_models.reader.reading import Reading, SentenceReader
from clarifystl_models.reader.rewording import rewordings
from clarifystl_models.reader.sentences import Stretch, split_sentences
from clarifystl_models.reader.vocabulary import Vocabulary
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula, Node, Temporal, conjunction

# Each ready answer is checked by reading the whole requirement again, so their number is bounded.
_MOST_REREADS = 40
_LONGEST_ANSWER = 500


class Compiler:
    def __init__(self, glossary: Glossary) -> None:
        self._vocabulary = Vocabulary(glossary)

    def analyse(self, text: str, lead_in: str, waivers: Sequence[Waiver]) -> Analysis:
        readings = self._read(text, lead_in, waivers)
        budget = [_MOST_REREADS // len(readings) if len(readings) > 4 else _MOST_REREADS]

        def option(choice: Choice, only_gap: bool) -> tuple[Option, bool]:
            rewrite = apply_edits(text, choice.edits)
            if not only_gap or budget[0] <= 0:
                return Option(choice.label, rewrite), True
            budget[0] -= 1
            again = self._read(rewrite, lead_in, waivers)
            return Option(choice.label, rewrite, _formula(again)), _failures(again) < max(
                1, _failures(readings)
            )

        open_gaps = sum(len(reading.gaps) for reading in readings)
        sentences = []
        asked: set[tuple[str, Span]] = set()
        for reading in readings:
            findings = []
            for gap in reading.gaps:
                if (gap.code, gap.span) in asked:  # in a lead-in that several items share
                    continue
                asked.add((gap.code, gap.span))
                checked = open_gaps == 1 or gap.code.startswith("ambiguous") or gap.slot is None
                offered = [option(choice, checked) for choice in gap.choices]
                options = [o for o, reads in offered if reads or not reading.understood]
                findings.append(_finding(text, gap, tuple(options)))
            rewording = None
            if reading.failure and reading.failure.temporal and not reading.gaps:
                tries = islice(rewordings(text, reading.span, reading.failure.span), 3)
                rewording = next(
                    (o for o, reads in (option(c, True) for c in tries) if reads and o.formula),
                    None,
                )
            sentences.append(_sentence(reading, findings, rewording))
        return Analysis(text, tuple(sentences))

    def answer(self, text: str, finding: Finding, answer: str, lead_in: str) -> str:
        if len(answer) > _LONGEST_ANSWER:
            raise UnsettledError(f"An answer may have at most {_LONGEST_ANSWER} characters.")
        before = self._read(text, lead_in, ())
        gaps = [gap for reading in before for gap in reading.gaps]
        gap = next((g for g in gaps if (g.code, g.span) == (finding.code, finding.span)), None)
        if gap is None:
            raise UnsettledError("The sentence no longer has this question.")
        asked = sum(g.code == gap.code for g in gaps)
        reason = ""
        try:
            for edits in edits_for(text, gap, answer):
                rewrite = apply_edits(text, edits)
                after = self._read(rewrite, lead_in, ())
                left = [g for reading in after for g in reading.gaps if g.code == gap.code]
                if _failures(after) > _failures(before):
                    failure = next(r.failure for r in after if r.failure)
                    reason = (
                        reason or f"With that answer the sentence cannot be read. {failure.reason}"
                    )
                elif len(left) >= asked and not (
                    gap.missing_deadline is False and left and left[0].missing_deadline
                ):
                    reason = reason or "That answer leaves the question open."
                else:
                    return rewrite
        except UnsettledError:
            if not reason:
                raise
        raise UnsettledError(reason or "That does not answer the question.")

    def _read(self, text: str, lead_in: str, waivers: Sequence[Waiver]) -> list[Reading]:
        reader = SentenceReader(text, self._vocabulary, waivers)
        outer = read_lead_in(lead_in, None, self._vocabulary)
        readings = []
        for span, own in split_sentences(text) or [Stretch(Span(0, len(text)))]:
            inner = read_lead_in(text, own, self._vocabulary) if own else NO_LEAD_IN
            readings.append(reader.read(span, outer + inner))
        return readings


def _failures(readings: list[Reading]) -> int:
    return sum(
        r.failure is not None and (r.failure.temporal or len(readings) == 1) for r in readings
    )


def _formula(readings: list[Reading]) -> Formula | None:
    behavioural = [r for r in readings if r.failure is None or r.failure.temporal or r.gaps]
    formulas = [r.formula for r in behavioural if r.formula is not None]
    return conjunction(*formulas) if formulas and len(formulas) == len(behavioural) else None


def _finding(text: str, gap: Gap, options: tuple[Option, ...]) -> Finding:
    phrase = " ".join(text[slice(*gap.span)].split())
    return Finding(
        gap.code, gap.span, phrase, gap.question, options, gap.missing_deadline, gap.definable
    )


def _sentence(reading: Reading, findings: list[Finding], rewording: Option | None) -> Sentence:
    context, failure = reading.context, reading.failure
    codes = [gap.code for gap in reading.gaps + context.waived_holes]
    status: Status = "clear"
    reason = None
    if codes:
        status = "vague" if any(code.startswith("vague") for code in codes) else "ambiguous"
        if not findings and context.waived_holes:
            reason = f"The question is waived, but the formula needs its answer: {context.waived_holes[0].question}"
    elif failure:
        status, reason = "unread" if failure.temporal else "not-temporal", failure.reason
    notes = [
        n
        for n in context.notes
        if status != "not-temporal" and not context.is_waived(n.code, n.span)
    ]
    clear = status == "clear"
    return Sentence(
        reading.span,
        status,
        reading.formula,
        (*findings, *notes),
        tuple(context.assumptions) if failure is None else (),
        tuple(sorted(set(context.aside))),
        tuple(dict.fromkeys(context.signals)) if failure is None else (),
        tuple(dict.fromkeys(Part(span, _part(node)) for span, node in context.parts))
        if clear
        else (),
        tuple(context.deadlines),
        reason,
        failure.span if failure and status == "unread" else None,
        rewording,
    )


def _part(node: Node) -> str:
    return node.op + to_text(node.window) if isinstance(node, Temporal) else to_text(node)
