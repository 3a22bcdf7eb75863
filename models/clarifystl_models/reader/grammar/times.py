"""Whole phrases of time: windows joined or restated, moments, and adverbs."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models.analysis import Span
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.syntax import Blank, Chain, Quantity, Time, Value, Word
from clarifystl_models.reader.tokens import Token

_KIND_BY_ENDS = {("not_before", "within"): "two_sided", ("for", "for_at_most"): "for_between"}


@rule("time", 'bounded ","? "and|but"? bounded', cost=-0.3)
def _two_sided(span: Span, first: Time, second: Time) -> Time | None:
    """As in "No earlier than 1 s and no later than 3 s"."""
    by_kind = {first.kind: first, second.kind: second}
    low = by_kind.get("not_before") or by_kind.get("for")
    high = by_kind.get("within") or by_kind.get("for_at_most")
    if low is None or high is None or (first.anchor and second.anchor):
        return None
    kind = _KIND_BY_ENDS.get((low.kind, high.kind))
    anchor = first.anchor or second.anchor
    return Time(kind, span, high.high, low.high, anchor=anchor) if kind else None


@rule("time", 'bounded ","? "and|but" relation length', cost=-0.3)
def _and_at_most(span: Span, first: Time, op: str, length: Value) -> Time | None:
    """As in "For at least 1 s and at most 3 s"."""
    if (first.kind, op) == ("not_before", "<="):
        return Time("two_sided", span, length, first.high)
    return (
        Time("for_between", span, length, first.high) if (first.kind, op) == ("for", "<=") else None
    )


choice("time", "bounded", "TERM_TIME")


@rule("time", '"both|each|all|together" bounded', '"both|all" adverb')
def _shared(span: Span, time: Time) -> Time:
    return time._replace(span=span, shared=True)


@rule("moment", "~SOME_MOMENT")
def _some(span: Span) -> str:
    return "some"


@rule("moment", "~ANY_MOMENT")
def _any(span: Span) -> str:
    return "any"


@rule("moment", "~EACH_MOMENT")
def _each(span: Span) -> str:
    return "each"


@rule("time", "moment bounded", cost=-0.3)
def _moment_in(span: Span, moment: str, time: Time) -> Time | None:
    return time._replace(span=span, moment=moment) if time.kind != "every" else None


@rule(
    "time",
    '"at a|at some|at a certain" "past|earlier|previous" "moment|time|instant|time point|point"',
)
def _past_moment(span: Span) -> Time:
    return Time("during", span, frame="past", moment="some")


@rule("time", "moment", cost=0.2)
def _moment(span: Span, moment: str) -> Time:
    return Time("eventually" if moment == "some" else "always", span, moment=moment)


@rule("adverb", '"in|for|under|across" "all|any|every" NAME', cost=-0.3)
def _in_all_modes(span: Span, name: tuple[Token, ...]) -> Time | None:
    return Time("always", span) if name[-1].key in words("all_cases") else None


@rule("adverb", '"initially|at time zero"')
def _initially(span: Span) -> Time:
    return Time("during", span, Quantity(Fraction(0), None, span), frame="first")


@rule("adverb", "ADVERB")
def _adverb(span: Span, word: Word) -> Time | Costly:
    time = Time(word.value, span)
    return Costly(time, 0.8) if word.value == "once" else time


@rule("time", 'ADVERB "after|on|upon|following" condition', cost=0.1)
def _right_after(span: Span, word: Word, anchor: Chain) -> Time | None:
    return Time("now", span, anchor=anchor) if word.value == "now" else None


@rule("vague_time", "VAGUE_TIME ~AT_A_TIME?", cost=-0.1)
def _vague(span: Span, word: Word) -> Time:
    past = word.value == "past"
    return Time(
        "within" if past else word.value,
        span,
        Blank(word.span),
        frame="past" * past,
        vague=word.span,
    )


choice("adverb", "vague_time")


@rule("time", 'vague_time "after|following" condition', cost=-0.2)
def _soon_after(span: Span, time: Time, anchor: Chain) -> Time | None:
    return time._replace(span=span, anchor=anchor) if time.kind == "within" else None


choice(
    "time",
    '~vague_time "(" "ie"? ","? bounded ")"',
    '~vague_time ","? "ie|that is|meaning|namely" ","? bounded',
    cost=-0.5,
)
choice(
    "time",
    '~vague_time ","? "and|but"? "in any case|in any event|at the latest" bounded',
    cost=-0.5,
)


@rule(
    "time", 'ADVERB "(" "ie"? ","? bounded ")"', 'ADVERB "," "ie|that is" ","? bounded', cost=-0.5
)
def _immediately_meaning(span: Span, word: Word, time: Time) -> Time | None:
    return time if word.value == "now" else None


@rule("time", "vague_time bounded", cost=-0.5)
def _vague_made_exact(span: Span, vague: Time, time: Time) -> Time | None:
    """As in "Periodically every 5 s"."""
    return time if vague.kind == time.kind or (vague.kind, time.kind) == ("every", "rate") else None
