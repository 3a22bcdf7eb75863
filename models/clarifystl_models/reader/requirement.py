"""A whole requirement: its sentences, their findings with ready answers, and typed answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
_MOST_REWORDINGS = 3
_LONGEST_ANSWER = 500


class Compiler:
    def __init__(self, glossary: Glossary) -> None:
        self._vocabulary = Vocabulary(glossary)

    def analyse(self, text: str, lead_in: str, waivers: Sequence[Waiver]) -> Analysis:
        def read(wording: str) -> list[Reading]:
            return self._read(wording, lead_in, waivers)

        return _Report(text, read).analysis()

    def answer(self, text: str, finding: Finding, answer: str, lead_in: str) -> str:
        if len(answer) > _LONGEST_ANSWER:
            raise UnsettledError(f"An answer may have at most {_LONGEST_ANSWER} characters.")
        before = self._read(text, lead_in, ())
        gap = next((g for g in _gaps_of(before, finding.code) if g.span == finding.span), None)
        if gap is None:
            raise UnsettledError("The sentence no longer has this question.")
        reason = ""
        try:
            for edits in edits_for(text, gap, answer):
                rewrite = apply_edits(text, edits)
                objection = _objection(gap, before, self._read(rewrite, lead_in, ()))
                if objection is None:
                    return rewrite
                reason = reason or objection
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


class _Report:
    """Turns the readings of one requirement into its analysis, with ready answers that read."""

    def __init__(self, text: str, read: Callable[[str], list[Reading]]) -> None:
        self._text, self._read = text, read
        self._readings = read(text)
        count = len(self._readings)
        self._rereads_left = _MOST_REREADS // count if count > 4 else _MOST_REREADS
        self._open_gaps = sum(len(reading.gaps) for reading in self._readings)
        self._asked: set[tuple[str, Span]] = set()

    def analysis(self) -> Analysis:
        sentences = (_sentence(r, self._findings(r), self._rewording(r)) for r in self._readings)
        return Analysis(self._text, tuple(sentences))

    def _findings(self, reading: Reading) -> list[Finding]:
        findings = []
        for gap in reading.gaps:
            if (gap.code, gap.span) in self._asked:  # in a lead-in that several items share
                continue
            self._asked.add((gap.code, gap.span))
            reread = self._open_gaps == 1 or gap.code.startswith("ambiguous") or gap.slot is None
            offered = [self._option(choice, reread=reread) for choice in gap.choices]
            options = tuple(option for option, reads in offered if reads or not reading.understood)
            findings.append(_finding(self._text, gap, options))
        return findings

    def _rewording(self, reading: Reading) -> Option | None:
        failure = reading.failure
        if failure is None or not failure.temporal or reading.gaps:
            return None
        for choice in islice(rewordings(self._text, reading.span, failure.span), _MOST_REWORDINGS):
            option, reads = self._option(choice, reread=True)
            if reads and option.formula:
                return option
        return None

    def _option(self, choice: Choice, *, reread: bool) -> tuple[Option, bool]:
        """The ready answer, and whether it reads. One that is not read again is trusted to."""
        rewrite = apply_edits(self._text, choice.edits)
        if not reread or self._rereads_left <= 0:
            return Option(choice.label, rewrite), True
        self._rereads_left -= 1
        again = self._read(rewrite)
        reads = _failures(again) < max(1, _failures(self._readings))
        return Option(choice.label, rewrite, _formula(again)), reads


def _objection(gap: Gap, before: list[Reading], after: list[Reading]) -> str | None:
    """Why a rewrite does not settle the gap, or None if it does."""
    if _failures(after) > _failures(before):
        failure = next(reading.failure for reading in after if reading.failure)
        return f"With that answer the sentence cannot be read. {failure.reason}"
    asked, left = _gaps_of(before, gap.code), _gaps_of(after, gap.code)
    # Once a vague time is settled, it may show that a deadline is missing: that is a new question.
    moved_on = not gap.missing_deadline and left and left[0].missing_deadline
    return None if len(left) < len(asked) or moved_on else "That answer leaves the question open."


def _gaps_of(readings: list[Reading], code: str) -> list[Gap]:
    return [gap for reading in readings for gap in reading.gaps if gap.code == code]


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


def _status(reading: Reading, findings: list[Finding]) -> tuple[Status, str | None]:
    """The status, and the reason for it where no finding gives one."""
    waived, failure = reading.context.waived_holes, reading.failure
    if holes := reading.gaps + waived:
        reason = None
        if waived and not findings:
            question = waived[0].question
            reason = f"The question is waived, but the formula needs its answer: {question}"
        return "vague" if any(g.code.startswith("vague") for g in holes) else "ambiguous", reason
    if failure:
        return "unread" if failure.temporal else "not-temporal", failure.reason
    return "clear", None


def _sentence(reading: Reading, findings: list[Finding], rewording: Option | None) -> Sentence:
    context, failure = reading.context, reading.failure
    status, reason = _status(reading, findings)
    notes = context.notes if status != "not-temporal" else []
    parts = context.parts if status == "clear" else []
    return Sentence(
        reading.span,
        status,
        reading.formula,
        (*findings, *(note for note in notes if not context.is_waived(note.code, note.span))),
        tuple(context.assumptions) if failure is None else (),
        tuple(sorted(set(context.aside))),
        tuple(dict.fromkeys(context.signals)) if failure is None else (),
        tuple(dict.fromkeys(Part(span, _part(node)) for span, node in parts)),
        tuple(context.deadlines),
        reason,
        failure.span if failure and status == "unread" else None,
        rewording,
    )


def _part(node: Node) -> str:
    return node.op + to_text(node.window) if isinstance(node, Temporal) else to_text(node)
