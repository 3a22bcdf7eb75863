"""Which modifiers may stand behind a clause, and which in front of it."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Back, Lead, Tail, VerbHelper
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import word_of
from clarifystl_models.reader.syntax import (
    Aside,
    Chain,
    Change,
    Clause,
    Guard,
    Link,
    Mark,
    Modifier,
    Noun,
    Place,
    Same,
    State,
    Time,
    Word,
    alone,
)


@rule("aside", "~ASIDE", "~FOR_SAFETY")
def _aside(span: Span) -> Aside:
    return Aside(span)


@rule("front", "~IT_IS_REQUIRED")
def _it_is_required(span: Span) -> Mark:
    return Mark("required", span)


@rule("filler", "FILLER", cost=0.05)
def _filler(span: Span, word: Word) -> Aside | Mark:
    return Aside(span) if word.key in ("automatically", "autonomously") else Mark(word.key, span)


choice("modifier", "time", "adverb", "guard", "aside", "filler")
choice("inset", '"," modifier ","', '"(" modifier ")"', '"-" modifier "-"')


@rule("back", "comma? modifier")
def _back(span: Span, comma: Mark | None, modifier: Modifier) -> Back | None:
    if isinstance(modifier, Mark) and modifier.kind not in words("closing_filler"):
        return None
    marker = modifier.marker.key if isinstance(modifier, Guard) else ""
    if comma and marker == "with" and _kind_of(modifier) == "while":
        return None  # ", with the brake on": a condition, or a second demand?
    return (comma, modifier) if comma else (modifier,)


def _kind_of(modifier: Modifier) -> str:
    return "" if isinstance(modifier, Aside | Place) else modifier.kind


@rule("back", '"(" modifier ")"')
def _bracketed(span: Span, modifier: Modifier) -> tuple[Modifier, ...]:
    return (modifier,)


@rule("back", 'time ","? "or" guard whichever?', 'guard ","? "or" time whichever?', cost=-0.2)
def _time_or_event(span: Span, first: Modifier, second: Modifier, _: object) -> Back | None:
    """As in "For 5 s or until the button is pressed"."""
    kinds_said = {_kind_of(first), _kind_of(second)}
    return (first, second, Mark("sooner", span)) if kinds_said == {"for", "until"} else None


choice(
    "whichever", '",|("? "whichever" "comes|occurs|happens|is" "first|sooner|earlier|shorter" ")"?'
)


@rule("back", "~OCCUR_VERB", cost=1.5)
def _stray_occurs(span: Span) -> tuple[Modifier, ...]:
    """As in "When the button is pressed occurs", as some tools generate it."""
    return (Mark("occurs", span),)


@rule("back", '"only"', cost=0.5)
def _only_last(span: Span) -> tuple[Modifier, ...]:
    return (Mark("only", span),)


@rule("back", "~EITHER_DIRECTION")
def _either_direction(span: Span) -> tuple[Modifier, ...]:
    return (Mark("absolute", span),)


@rule("back", '","? tail', '"(" tail ")"', cost=0.8)
def _late_tail(span: Span, tail: Tail) -> Back | None:
    """As in "… above 5 bar at the inlet", "… every second to the ground"."""
    preposition, noun = tail
    if preposition == "with":
        placed = any(token.key in words("attribute") for token in noun.words)
    else:
        after_comma = noun.span.start - span.start > len(f"({preposition} ")
        placed = not after_comma and preposition not in words("never_late")
    return (Place(tail, span),) if placed else None


@rule("back", '"," "which" lead* LINK_VERB inner* "observed|detected" time', cost=-0.5)
def _which_is_observed(
    span: Span, _: object, __: Word, inner: object, time: Time
) -> tuple[Modifier, ...]:
    return (time,)


@rule(
    "there_is_a_moment",
    '"there" lead* LINK_VERB adverb? ~A_MOMENT bounded? adverb? ","? WHICH',
    cost=-1,
)
@rule(
    "there_is_a_moment",
    '"there" lead* OCCUR_VERB adverb? ~A_MOMENT bounded? adverb? ","? WHICH',
    cost=-1,
)
def _there_is_a_moment(
    span: Span,
    leads: tuple[Lead, ...],
    verb: Word,
    _: Time | None,
    window: Time | None,
    __: Time | None,
    which: Word,
) -> Time | None:
    helpers = [lead for lead in leads if isinstance(lead, VerbHelper)]
    denied = any(role == "not" or word.value == "must not" for role, word in helpers)
    if window and window.anchor:
        return None
    return (window or Time("eventually", span))._replace(
        span=span, moment="none" if denied else "some", onwards=which.value == "onwards"
    )


@rule("frame_mark", '~THE_FOLLOWING clause ":"', cost=-1.5)
def _the_following(span: Span, clause: Clause) -> Mark | None:
    """As in "The following condition shall not be true:"."""
    test = clause.predicate.test
    if clause.subject is not None or clause.back or clause.predicate.target:
        return None
    if isinstance(test, Change) and isinstance(test.target, State | Same):
        return Mark("falls" if word_of(test.target) == "false" else "rises", span)
    holds = isinstance(test, Same) or word_of(test) in ("true", "meet", "satisfy")
    negated = clause.predicate.negated or clause.negation is not None
    return Mark("fails" if negated else "holds", span) if holds else None


@rule("frame_mark", '"the following" "holds|is true|shall hold|must hold" ":"')
def _the_following_holds(span: Span) -> Mark:
    return Mark("holds", span)


@rule("frame_mark", "~NOT_THE_CASE", cost=-1)
def _not_the_case(span: Span) -> Mark:
    return Mark("fails", span)


@rule("front", 'modifier ",|:|-"')
def _set_off(span: Span, modifier: Modifier) -> Costly | None:
    if isinstance(modifier, Time) and modifier.bare:
        return None
    # In "if A, for 3 s, B" the time more likely belongs to the condition.
    free = isinstance(modifier, Time) and not modifier.frame and modifier.anchor is None
    return Costly(modifier, 0.8 * (free and _kind_of(modifier) in ("for", "for_over")))


choice("front", "front_guard", "frame_mark", "there_is_a_moment")
choice("front", "pair", cost=0.15)


@rule("front", "modifier", cost=0.15)
def _run_on(span: Span, modifier: Modifier) -> Costly | None:
    if isinstance(modifier, Guard) and modifier.marker.key == "without":
        return None
    if isinstance(modifier, Time) and modifier.bare:
        return None
    if _kind_of(modifier) in ("until", "since", "before"):
        return None
    lasting = (
        isinstance(modifier, Time) and modifier.kind in ("for", "for_over") and not modifier.moment
    )
    return Costly(modifier, 0.3 * lasting)


@rule("front", 'condition "implies|implies that|->"', cost=0.3)
@rule("front", 'measured ":|-|means|means that"', cost=0.8)
@rule("front", 'event_label ":|-"', cost=0.8)
def _colon_guard(span: Span, chain: Chain) -> Guard | None:
    """As in "speed > 5: lamp on"."""
    return Guard("when", chain, span, Word(":", "when", span))


@rule("event_label", "noun_clause")
def _event_label(span: Span, clause: Clause) -> Chain | None:
    """The label "Power loss:" names a trigger; "Timing:" is only a title."""
    noun = clause.subject
    if not isinstance(noun, Noun) or not noun.words:
        return None
    graded = noun.words[0].key in words("graded") and kinds.is_measure(noun)
    return alone(clause) if graded or kinds.is_event(noun) or kinds.is_mode(noun) else None


@rule("front", 'guard ","? "and" guard ","?', cost=0.6)
def _two_guards(span: Span, first: Modifier, second: Modifier) -> Guard | None:
    if not isinstance(first, Guard) or not isinstance(second, Guard):
        return None
    if {first.kind, second.kind} - {"when", "while", "once"}:
        return None
    chain = Chain((first.chain, second.chain), (Link("and", span, True),), span)
    return (second if first.kind == "while" else first)._replace(chain=chain, span=span)
