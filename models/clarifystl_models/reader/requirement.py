"""A whole requirement: its sentences, their findings with ready answers, and typed answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from clarifystl_models.analysis import Analysis, Finding, Form, Option, Span, UnsettledError, Waiver
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader.frame import Hole
from clarifystl_models.reader.framing.context import Memory, NoReadingError
from clarifystl_models.reader.judging import Judged, judge
from clarifystl_models.reader.lead_ins import with_lead_in
from clarifystl_models.reader.questions.answers import edits_for
from clarifystl_models.reader.questions.edits import apply_edits
from clarifystl_models.reader.report import finding_of, form_for, sentence_of
from clarifystl_models.reader.text.sentences import split_sentences
from clarifystl_models.reader.text.tokens import tokenize
from clarifystl_models.reader.vocabulary import Vocabulary

_LONGEST_ANSWER = 500


class Compiler:
    def __init__(self, glossary: Glossary) -> None:
        self._vocabulary = Vocabulary(glossary)

    def read(self, text: str, lead_in: str = "", waivers: Sequence[Waiver] = ()) -> list[Judged]:
        """An outer lead-in is put behind the text, so that its words have spans too."""
        whole = f"{text} {lead_in}"
        outer = tokenize(whole, len(text) + 1)
        found: list[Judged] = []
        memory = Memory()
        for span, inner in split_sentences(text):
            tokens = tokenize(text, *span)
            tokens = with_lead_in(tokenize(text, *inner), tokens) if inner else tokens
            judged = judge(
                whole, span, with_lead_in(outer, tokens), self._vocabulary, waivers, memory
            )
            elsewhere = next(
                (h for h in judged.reading.context.holes if max(h.span) > len(text)), None
            )
            if elsewhere and judged.status != "not-temporal":
                reason = f"Settle this in the text that opens the list: {elsewhere.question}"
                judged.reading.context.holes.clear()
                judged = judged._replace(
                    status="unread",
                    reason=reason,
                    reading=judged.reading._replace(failure=NoReadingError(span, reason)),
                )
            if judged.status != "not-temporal":
                memory = judged.reading.context.memory
            found.append(judged)
        return found

    def analyse(self, text: str, lead_in: str, waivers: Sequence[Waiver]) -> Analysis:
        asked: set[tuple[str, Span]] = set()  # a lead-in's question is asked once for all items
        sentences = []
        for judged in self.read(text, lead_in, waivers):
            findings = []
            for hole in _holes([judged]):
                if (hole.code, hole.span) in asked:
                    continue
                asked.add((hole.code, hole.span))
                options = (Option(c.label, apply_edits(text, c.edits)) for c in hole.choices)
                findings.append(finding_of(text, hole, tuple(options)))
            sentences.append(sentence_of(text, judged, findings))
        return Analysis(text, tuple(sentences))

    def form(self, sentence: str) -> Form | None:
        read = self.read(sentence)
        return form_for(read[0]) if len(read) == 1 else None

    def answer(self, text: str, finding: Finding, answer: str, lead_in: str) -> str:
        if len(answer) > _LONGEST_ANSWER:
            raise UnsettledError(f"An answer may have at most {_LONGEST_ANSWER} characters.")
        before = self.read(text, lead_in)
        hole = next(
            (h for h in _holes(before) if (h.code, h.span) == (finding.code, finding.span)), None
        )
        if hole is None:
            raise UnsettledError("The sentence no longer has this question.")
        tried: list[tuple[bool, int, int, str | None, str]] = []
        for edits in edits_for(text, hole, answer):
            rewrite = apply_edits(text, edits)
            after = self.read(rewrite, lead_in)
            objection, harm = _objection(hole, before, after), _harm(hole, before, after)
            if objection is None and not harm:
                return rewrite
            tried.append((objection is not None, harm, len(tried), objection, rewrite))
        *_, objection, rewrite = min(tried)
        if objection:
            raise UnsettledError(objection)
        return rewrite


def _holes(sentences: Sequence[Judged]) -> list[Hole]:
    asking = (judged for judged in sentences if judged.status in ("vague", "ambiguous"))
    return [
        hole
        for judged in asking
        for hole in sorted(judged.reading.context.holes, key=lambda hole: hole.span.start)
    ]


def _dead_ends(sentences: Sequence[Judged]) -> int:
    return sum(judged.status in ("unread", "not-temporal") for judged in sentences)


def _objection(hole: Hole, before: Sequence[Judged], after: Sequence[Judged]) -> str | None:
    """Why a rewrite does not settle the question, or None if it does."""
    if _dead_ends(after) > _dead_ends(before):
        reason = next(
            judged.reason for judged in after if judged.status in ("unread", "not-temporal")
        )
        return f"With that answer the sentence cannot be read. {reason}"

    def alike(sentences: Sequence[Judged]) -> int:
        """Once a vague time is settled, a deadline may be missing: that is another question."""
        return sum(
            h.code == hole.code
            and h.missing_deadline == hole.missing_deadline
            and (h.slot is None) == (hole.slot is None)
            for h in _holes(sentences)
        )

    if alike(after) >= alike(before):
        return "That answer leaves the question open."
    lost = _doubts(after) - _doubts(before)
    if lost["name holds quantity"] or lost["unused quantity"] or lost["quantity aside"]:
        return "The number in that answer would not reach the formula. Answer with a whole clause."
    return None


def _doubts(sentences: Sequence[Judged]) -> Counter[str]:
    return Counter(
        d.kind for judged in sentences if judged.reading.frame for d in judged.reading.frame.doubts
    )


def _harm(hole: Hole, before: Sequence[Judged], after: Sequence[Judged]) -> int:
    """How much else the rewrite changes: an answer fills its hole, and the rest must stay."""

    def signals(sentences: Sequence[Judged]) -> set[str]:
        return {use.name for judged in sentences for use in judged.reading.context.signals}

    new_questions = len(_holes(after)) - len(_holes(before)) + 1
    new_doubts = (_doubts(after) - _doubts(before)).total() if hole.missing_deadline else 0
    return len(signals(before) - signals(after)) + max(0, new_questions) + new_doubts
