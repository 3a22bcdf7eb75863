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
from clarifystl_models.reader.chart import TooComplexError
from clarifystl_models.reader.gaps import Choice, Gap, apply_edits
from clarifystl_models.reader.layout import arrange
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.context import NoReadingError
from clarifystl_models.reader.parsing import parse
from clarifystl_models.reader.reading import Reading, SentenceReader
from clarifystl_models.reader.rewording import rewordings
from clarifystl_models.reader.sentences import split_sentences
from clarifystl_models.reader.syntax import Modifier
from clarifystl_models.reader.tokens import tokenize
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
            return Option(choice.label, rewrite, _formula(again)), _failures(again) < max(1, _failures(readings))

        open_gaps = sum(len(reading.gaps) for reading in readings)
        sentences = []
        for reading in readings:
            findings = []
            for gap in reading.gaps:
                checked = open_gaps == 1 or gap.code.startswith("ambiguous") or gap.slot is None
                offered = [option(choice, checked) for choice in gap.choices]
                options = [o for o, reads in offered if reads or not reading.understood]
                findings.append(_finding(text, gap, tuple(options)))
            rewording = None
            if reading.failure and reading.failure.temporal and not reading.gaps:
                tries = islice(rewordings(text, reading.span, reading.failure.span), 3)
                rewording = next((o for o, reads in (option(c, True) for c in tries) if reads and o.formula), None)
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
                    reason = reason or f"With that answer the sentence cannot be read. {failure.reason}"
                elif len(left) >= asked and not (gap.missing_deadline is False and left and left[0].missing_deadline):
                    reason = reason or "That answer leaves the question open."
                else:
                    return rewrite
        except UnsettledError:
            if not reason:
                raise
        raise UnsettledError(reason or "That does not answer the question.")

    def _read(self, text: str, lead_in: str, waivers: Sequence[Waiver]) -> list[Reading]:
        reader = SentenceReader(text, self._vocabulary, waivers)
        spans = split_sentences(text) or [Span(0, len(text))]
        if not lead_in.strip():
            return [reader.read(span) for span in spans]
        reader.lead_in, readable = self._lead_in(lead_in)
        readings = [reader.read(span) for span in spans]
        for reading in readings:
            in_lead_in = any(gap.span == Span(0, 0) for gap in reading.gaps)
            reading.gaps = [gap for gap in reading.gaps if gap.span != Span(0, 0)]
            if reading.understood and (in_lead_in or not readable):
                reason = f"The list's lead-in, “{lead_in.strip()}”, is vague or cannot be read."
                reading.formula, reading.failure = None, NoReadingError(reading.span, reason)
            elif reader.lead_in:
                reading.context.assume(f"The list's lead-in applies: “{lead_in.strip()}”")
        return readings

    def _lead_in(self, lead_in: str) -> tuple[tuple[Modifier, ...], bool]:
        """The conditions that open a list, and whether it has none that we miss."""
        tokens = [t._replace(span=Span(0, 0)) for t in arrange(tokenize(lead_in.rstrip(": ")))[0]]
        commas = [n for n, token in enumerate(tokens) if token.key == ","]
        markers = {*words("guard"), *words("noun_guard"), "in", "within", "at", "under"}
        for end in (len(tokens), *reversed(commas[:4])):
            try:
                ranked = parse(tokens[:end], "lead_in", self._vocabulary.mark_terms).ranked
            except TooComplexError:
                break
            if ranked:
                return ranked[0][1], markers.isdisjoint(token.key for token in tokens[end:])
        return (), markers.isdisjoint(token.key for token in tokens)


def _failures(readings: list[Reading]) -> int:
    return sum(r.failure is not None and (r.failure.temporal or len(readings) == 1) for r in readings)


def _formula(readings: list[Reading]) -> Formula | None:
    behavioural = [r for r in readings if r.failure is None or r.failure.temporal or r.gaps]
    formulas = [r.formula for r in behavioural if r.formula is not None]
    return conjunction(*formulas) if formulas and len(formulas) == len(behavioural) else None


def _finding(text: str, gap: Gap, options: tuple[Option, ...]) -> Finding:
    phrase = " ".join(text[slice(*gap.span)].split())
    return Finding(gap.code, gap.span, phrase, gap.question, options, gap.missing_deadline, gap.definable)


def _sentence(reading: Reading, findings: list[Finding], rewording: Option | None) -> Sentence:
    context, failure = reading.context, reading.failure
    codes = [gap.code for gap in reading.gaps + context.waived_holes]
    status: Status = "clear"
    reason = None
    if codes:
        status = "vague" if any(code.startswith("vague") for code in codes) else "ambiguous"
        if not findings:
            reason = f"The question is waived, but the formula needs its answer: {context.waived_holes[0].question}"
    elif failure:
        status, reason = "unread" if failure.temporal else "not-temporal", failure.reason
    notes = [n for n in context.notes if status != "not-temporal" and not context.is_waived(n.code, n.span)]
    clear = status == "clear"
    return Sentence(
        reading.span,
        status,
        reading.formula,
        (*findings, *notes),
        tuple(context.assumptions) if failure is None else (),
        tuple(sorted(set(context.aside))),
        tuple(dict.fromkeys(context.signals)) if failure is None else (),
        tuple(dict.fromkeys(Part(span, _part(node)) for span, node in context.parts)) if clear else (),
        tuple(context.deadlines),
        reason,
        failure.span if failure and status == "unread" else None,
        rewording,
    )


def _part(node: Node) -> str:
    return node.op + to_text(node.window) if isinstance(node, Temporal) else to_text(node)
