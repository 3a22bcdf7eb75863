"""One sentence, from its text to its status."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import NamedTuple

from clarifystl_models.analysis import VAGUE_CONDITIONAL, Span, Status, Waiver
from clarifystl_models.reader import account, fitted, trust
from clarifystl_models.reader.framing.context import (
    Context,
    DeclaredOtherwiseError,
    Memory,
    NoReadingError,
)
from clarifystl_models.reader.framing.items import LOST
from clarifystl_models.reader.grammar.chart import TooComplexError
from clarifystl_models.reader.lexicon import find_phrases, is_in
from clarifystl_models.reader.outline.search import Outline
from clarifystl_models.reader.reading import FAR_AHEAD, Outlined, Reading, read_term
from clarifystl_models.reader.text.tokens import Token
from clarifystl_models.reader.vocabulary import Vocabulary

_LONGEST = 250
_MOST_TRIES = 6
_NEAR_MISS = 0.3  # of the least probability that a sentence is about behaviour

_log = logging.getLogger(__name__)


class Judged(NamedTuple):
    span: Span
    status: Status
    reading: Reading
    reason: str | None = None
    lead: float = 0  # over the cheapest reading with another formula
    behaviour: float = 1
    sureness: float = 0
    unsure: bool = False
    crashed: bool = False


def judge(
    text: str,
    span: Span,
    tokens: list[Token],
    vocabulary: Vocabulary,
    waivers: Sequence[Waiver],
    memory: Memory,
) -> Judged:
    def unread(reason: str) -> Judged:
        context = Context(text, vocabulary, waivers, memory, read_term)
        return Judged(
            span,
            "unread",
            Reading(Outline(0), context, failure=NoReadingError(span, reason)),
            reason,
        )

    if len(tokens) > _LONGEST:
        return unread(f"It has more than {_LONGEST} words. Split it.")
    try:
        reading, lead = best_reading(Outlined(tokens, vocabulary), text, waivers, memory)
        if reading is None:
            return unread(LOST)._replace(
                status="unread" if any(is_in(t.key, "modal") for t in tokens) else "not-temporal"
            )
        return _status(span, tokens, reading, lead)
    except (TooComplexError, OverflowError, RecursionError):
        return unread("It is too involved. Split it.")
    except ImportError:  # the installation is at fault, and not this sentence
        raise
    except Exception:  # one sentence must never take the others down
        _log.exception("The reader failed on: %s", text[slice(*span)])
        return unread("The reader failed on this sentence. Please report it.")._replace(
            crashed=True
        )


def best_reading(
    outlined: Outlined, text: str, waivers: Sequence[Waiver], memory: Memory
) -> tuple[Reading | None, float]:
    """The cheapest reading, and its lead over the cheapest that means something else."""
    costs = outlined.costs
    found: list[tuple[float, Reading]] = []
    readings = outlined.readings(text, waivers, memory)
    for outline in outlined.outlines[:_MOST_TRIES]:
        if found and outline.cost >= found[0][0] + FAR_AHEAD:
            break
        reading = next(readings)
        if (
            not found
            and reading.failure
            and (reading.context.notes or isinstance(reading.failure, DeclaredOtherwiseError))
        ):
            return reading, FAR_AHEAD
        found.append((outline.cost + sum([costs.get(f, 0.0) for f in reading.features]), reading))
        found.sort(key=lambda pair: pair[0])
    if not found:
        return None, 0
    least, best = found[0]
    rivals = (cost - least for cost, other in found if other.formula not in (None, best.formula))
    return best, min(next(rivals, FAR_AHEAD), FAR_AHEAD)


def _status(span: Span, tokens: list[Token], reading: Reading, lead: float) -> Judged:
    limits = fitted.weights("limits")
    context, behaviour = reading.context, trust.behavioural(tokens, reading)
    judged = Judged(span, "not-temporal", reading, None, lead, behaviour)
    knows_signals = (
        bool(context.vocabulary.glossary.signals and context.signals) and not context.notes
    )
    doubts = reading.frame.doubts if reading.frame else ()
    bare = any(
        hole.slot and hole.code == VAGUE_CONDITIONAL and hole.unprompted for hole in context.holes
    ) or any(doubt.kind == "bare state" for doubt in doubts)
    least = limits.get("behaviour with no condition" if bare else "behaviour", 0)
    beyond = _is_statistic(tokens) or _only_permits(reading)
    if beyond or (behaviour < least and not knows_signals):
        guarded = any(item.joint.guard or item.times for item in reading.items)
        unsure = not beyond and guarded and behaviour >= least * _NEAR_MISS
        return judged._replace(reason=_why_not_temporal(tokens, reading), unsure=unsure)
    sureness = trust.sureness(tokens, reading, lead, behaviour) if reading.frame else 0
    barring = next((doubt for doubt in doubts if doubt.kind in account.BARRING), None)
    spelt_out = all(use.name in context.text for use in context.signals)
    names = " with a glossary" if knows_signals else " with its own names" if spelt_out else ""
    if not names and any("measure" in item.marks for item in reading.items):
        names = " with a measure"  # the oracle cannot judge these, so trust has met none
    sure = barring is None and sureness >= limits.get(f"clear{names}", 0)
    if holes := (*context.holes, *context.waived):
        reason = (
            None
            if context.holes
            else f"The question is waived, but the formula needs its answer: {holes[0].question}"
        )
        return judged._replace(
            status="vague" if any(h.code.startswith("vague") for h in holes) else "ambiguous",
            reason=reason,
            unsure=not sure,
        )
    if reading.frame is None:
        return judged._replace(
            status="unread", reason=reading.failure.reason if reading.failure else None
        )
    may_describe = not names and behaviour < limits.get("behaviour for clear", 0)
    if sure and not may_describe:
        return judged._replace(status="clear", sureness=sureness)
    reason = "The wording is of a kind that is often misread"
    if sure:
        reason = "It may describe a design, and not behaviour over time"
    if barring:
        reason = account.BARRING[barring.kind].format(context.words(barring.span))
    return judged._replace(
        status="proposed", reason=f"{reason[0].upper()}{reason[1:]}.", sureness=sureness
    )


def _why_not_temporal(tokens: Sequence[Token], reading: Reading) -> str:
    for _, _, topic in find_phrases([token.key for token in tokens], "never_temporal"):
        return f"It is about {topic}."
    demands = [item.clause for item in reading.items if item.demanded]
    if demands and all(clause.modal == "may" for clause in demands):
        return "It gives a permission, and demands nothing."
    if any(is_in(getattr(clause.subject, "head", ""), "party", "person") for clause in demands):
        return "It is about what people do."
    return "It describes a design, an interface or a capability, and not behaviour over time."


def _is_statistic(tokens: Sequence[Token]) -> bool:
    return any(find_phrases([token.key for token in tokens], "statistic"))


def _only_permits(reading: Reading) -> bool:
    permissions = [doubt for doubt in reading.context.doubts if doubt.kind == "permission"]
    return bool(permissions) and len(permissions) == sum(item.demanded for item in reading.items)
