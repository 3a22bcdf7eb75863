"""One sentence: tokens, parses, meaning, and the choice among them."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from clarifystl_models.analysis import VAGUE_NUMERICAL, VAGUE_TEMPORAL, Span, Waiver
from clarifystl_models.reader.chart import TooComplexError
from clarifystl_models.reader.gaps import Gap, at
from clarifystl_models.reader.layout import arrange, without_remarks
from clarifystl_models.reader.lead_ins import ELSEWHERE, NO_LEAD_IN, LeadIn
from clarifystl_models.reader.meaning.conditions import EVENT_GUARDS
from clarifystl_models.reader.meaning.context import (
    MISSING,
    MISSING_TERM,
    Context,
    Memory,
    NoReadingError,
)
from clarifystl_models.reader.meaning.explicit import Explicit, registers
from clarifystl_models.reader.meaning.flaws import find_false_name, find_flaw
from clarifystl_models.reader.meaning.references import collect_mentions
from clarifystl_models.reader.meaning.splitting import starts_statement
from clarifystl_models.reader.meaning.statements import read_sentence
from clarifystl_models.reader.parsing import LONGEST_SENTENCE, parse
from clarifystl_models.reader.scope import why_not_temporal
from clarifystl_models.reader.shapes import guards_in, times_in
from clarifystl_models.reader.skimming import skim
from clarifystl_models.reader.syntax import Chain, Clause, Link, Same, all_clauses
from clarifystl_models.reader.tokens import Token, tokenize
from clarifystl_models.reader.vocabulary import Vocabulary
from stl_grammar.tree import Flag, Formula, Name, Node, transform, walk

_LONGEST_ROW = 12  # demands under one trigger; each further sentence reads them all again
_log = logging.getLogger(__name__)
# A parse this much less usual than the best is not tried; one this close to it is a rival.
_TRIED, _RIVAL = 1.3, 0.02
_TOO_LONG = (
    f"It is too long or too deeply nested (the limit is {LONGEST_SENTENCE} words). Split it."
)
_TWO_WAYS = "Its parts can be attached in two ways. Put the condition first, with a comma."


@dataclass(slots=True)
class Reading:
    span: Span
    context: Context
    formula: Formula | None = None
    failure: NoReadingError | None = None
    gaps: list[Gap] = field(default_factory=list)

    @property
    def understood(self) -> bool:
        return self.failure is None


@dataclass(slots=True)
class SentenceReader:
    text: str
    vocabulary: Vocabulary
    waivers: Sequence[Waiver] = ()
    _lead_in: LeadIn = NO_LEAD_IN
    memory: Memory = field(default_factory=Memory)

    def read(self, span: Span, lead_in: LeadIn) -> Reading:
        if lead_in != self._lead_in or lead_in.text:
            self.memory.previous = None
        self._lead_in = lead_in
        try:
            reading = self._read(span)
            self._check_lead_in(reading)
        except TooComplexError:
            reading = self._failed(span, NoReadingError(span, _TOO_LONG))
        except Exception:  # one sentence must not stop the others
            _log.exception("The reader failed on a sentence")
            reading = self._failed(
                span, NoReadingError(span, "The reader failed on it; the log has the cause.")
            )
        self.memory = reading.context.memory
        if not reading.understood:
            self.memory.trigger = self.memory.previous = None
        return reading

    def _check_lead_in(self, reading: Reading) -> None:
        own = [gap for gap in reading.gaps if gap.span != ELSEWHERE]
        if reading.understood and (len(own) < len(reading.gaps) or not self._lead_in.whole):
            reason = f"The list's lead-in, “{self._lead_in.text}”, is vague or cannot be read."
            reading.formula, reading.failure = None, NoReadingError(reading.span, reason)
        elif self._lead_in.modifiers:
            reading.context.assume(f"The list's lead-in applies: “{self._lead_in.text}”")
        reading.gaps = own

    def _context(self, *, explicit: bool = False) -> Context:
        return Context(self.text, self.vocabulary, self.waivers, self.memory.copy(), explicit)

    def _failed(self, span: Span, failure: NoReadingError) -> Reading:
        return Reading(span, self._context(), failure=failure)

    def _read(self, span: Span) -> Reading:
        tokens, aside = arrange(tokenize(self.text, *span))
        if len(tokens) > LONGEST_SENTENCE:
            raise TooComplexError
        if reason := why_not_temporal(tokens) if tokens else "It has no words.":
            return self._failed(span, NoReadingError(span, reason, temporal=False))
        parses = parse(tokens, "sentence", self.vocabulary.mark_terms)
        if parses.ranked:
            reading = self._choose(span, parses.ranked)
        else:
            assert parses.stopped_at is not None
            said = self.text[slice(*parses.stopped_at)]
            reading = self._failed(
                span, NoReadingError(parses.stopped_at, f"I cannot read this from “{said}” on.")
            )
        reading.context.aside += aside
        if not reading.understood:
            self._salvage(reading, tokens)
        reading.gaps = sorted(reading.context.gaps, key=lambda gap: gap.span)
        return reading

    def _choose(self, span: Span, ranked: list[tuple[float, Chain]]) -> Reading:
        """The reading of the likeliest parse that has one, in the first register that fits."""
        modes = (False,) if self._lead_in.modifiers else registers(self.text[slice(*span)])
        failed: Reading | None = None
        for explicit in modes:
            best: tuple[float, Reading] | None = None
            for cost, chain in ranked:
                if cost > (best[0] + _RIVAL if best else ranked[0][0] + _TRIED):
                    break
                reading = self._interpret(span, chain, explicit)
                if not reading.understood:
                    failed = failed or (reading if explicit == modes[-1] else None)
                    settled = (
                        reading.context.gaps or not reading.failure or not reading.failure.temporal
                    )
                    if settled and not explicit and best is None:
                        return reading
                elif best is None:
                    best = cost, reading
                elif _are_rivals(best[1].formula, reading.formula):
                    return self._failed(span, NoReadingError(span, _TWO_WAYS))
            if best:
                return best[1]
        assert failed is not None
        return failed

    def _interpret(self, span: Span, chain: Chain, explicit: bool) -> Reading:
        context = self._context(explicit=explicit)
        context.memory.mentions += collect_mentions(chain)
        chain = self._in_context(chain)
        try:
            formula = (
                Explicit(context).sentence(chain) if explicit else read_sentence(context, chain)
            )
        except NoReadingError as failure:
            failure.span = failure.span if failure.span.end else span
            return Reading(span, context, failure=failure)
        context.memory.previous = chain
        if context.gaps or context.waived_holes:
            return Reading(span, context)
        if any(node in (MISSING, MISSING_TERM) for node in walk(formula)):
            flaw = NoReadingError(span, "It is not said what this is about.")
        elif lost := _unaccounted(context, chain):
            flaw = NoReadingError(lost, f"I cannot place “{context.words(lost)}”.")
        elif not explicit and (misleading := find_flaw(chain) or find_false_name(context)):
            flaw = misleading
        else:
            return Reading(span, context, formula)
        return Reading(span, context, failure=flaw)

    def _in_context(self, chain: Chain) -> Chain:
        """The chain joined to the sentence that it goes on with, or opened by its lead-in."""
        first, previous = next(chain.clauses()), self.memory.previous
        if previous is not None and _goes_on(first) and _is_triggered(previous):
            if len(previous.items) > _LONGEST_ROW:
                raise TooComplexError
            link = Link(";", at(chain.span.start), loose=True)
            return Chain(
                previous.items + chain.items, (*previous.links, link, *chain.links), chain.span
            )
        if not self._lead_in.modifiers:
            return chain
        items = (
            clause._replace(front=self._lead_in.modifiers + clause.front)
            if clause is first or starts_statement(clause, link)
            else clause
            for link, clause in zip((None, *chain.links), chain.clauses(), strict=True)
        )
        return chain._replace(items=tuple(items))

    def _salvage(self, reading: Reading, tokens: list[Token]) -> None:
        context = reading.context
        if not context.gaps and reading.failure and reading.failure.temporal:
            for gap in self._gaps_of_core(reading, tokens):
                context.ask(gap)
        asked = {gap.code for gap in context.gaps + context.waived_holes}
        for gap in skim(self.text, tokens):
            if gap.code not in asked:
                context.ask(gap)

    def _gaps_of_core(self, reading: Reading, tokens: list[Token]) -> list[Gap]:
        """What is vague in the sentence without its remarks, if they could not hold the answer."""
        kept = without_remarks(tokens)
        if len(kept) == len(tokens):
            return []
        ranked = parse(kept, "sentence", self.vocabulary.mark_terms).ranked
        gaps = self._choose(reading.span, ranked).context.gaps if ranked else []
        return [gap for gap in gaps if gap.code in (VAGUE_TEMPORAL, VAGUE_NUMERICAL)]


def _unaccounted(context: Context, chain: Chain) -> Span | None:
    """A last check on every rule of meaning: no predicate and no length of time may be dropped."""
    accounted = context.used + context.aside
    for clause in all_clauses(chain):
        lengths = (time.high.span for time in times_in(clause.modifiers) if time.high)
        repeats = isinstance(clause.predicate.test, Same) or clause.predicate.aspect == "hold"
        for span in (*lengths, *(() if repeats else (clause.predicate.span,))):
            if not any(_overlap(used, span) for used in accounted):
                return span
    return None


def _overlap(first: Span, second: Span) -> bool:
    return first == second or (first.start < second.end and second.start < first.end)


def _goes_on(clause: Clause) -> bool:
    """Whether a sentence leans on the one before: "It shall stay on for 5 s"."""
    guards, times = guards_in(clause.modifiers), times_in(clause.modifiers)
    if clause.negation or any(guard.kind not in ("until", "before") for guard in guards):
        return False
    if any(time.anchor or time.frame == "first" for time in times):
        return False
    return bool(guards_in(guards, "until") or times_in(times, "for", "within"))


def _is_triggered(chain: Chain) -> bool:
    modifiers = [modifier for clause in chain.clauses() for modifier in clause.modifiers]
    return bool(guards_in(modifiers, *EVENT_GUARDS)) or any(t.anchor for t in times_in(modifiers))


def _are_rivals(first: Formula | None, second: Formula | None) -> bool:
    """Whether two readings differ in more than the names of their signals."""
    if first is None or second is None or first == second:
        return False
    return _shape(first) != _shape(second)


def _shape(formula: Formula) -> Formula:
    def nameless(node: Node) -> Node:
        return Flag("") if isinstance(node, Flag) else Name("") if isinstance(node, Name) else node

    return transform(formula, nameless)
