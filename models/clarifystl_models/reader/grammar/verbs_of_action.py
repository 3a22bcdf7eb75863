"""Verbs that name an action, or its start, its end or its failure."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.grammar.parts import Inner, Tail, first_noun, has_form
from clarifystl_models.reader.grammar.predicates import with_inner
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.shapes import determiner_of, is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Aside,
    Aspect,
    Blank,
    Bound,
    Chain,
    Defined,
    Distance,
    Negated,
    Noun,
    Predicate,
    Same,
    State,
    Subject,
    Test,
    Tests,
    Vague,
    Word,
)


@rule("predicate", 'LINK_VERB "able to" predicate', cost=0.2)
def _able(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    """A capability is a behaviour only where it has a time: the meaning checks that."""
    observable = main.aspect in ("action", "move") or isinstance(main.test, Distance)
    if verb.key != "be" or not has_form(main, "base") or not observable:
        return None
    return main._replace(span=span, verb=verb)


@rule(
    "predicate",
    'JUDGE_VERB object? "as|to be"? bare_state',
    'JUDGE_VERB object? "as"? quoted_state',
    cost=0.1,
)
def _judged(span: Span, verb: Word, target: Subject | None, state: Test) -> Predicate | None:
    """As in "Mark the sensor as failed"."""
    if not isinstance(state, State):
        return None
    if state.verbal:
        state = state._replace(manner=("declared", *state.manner))
    elif not is_in(state.word, "plain_state", "verdict"):
        return None
    return Predicate(state, "action", span, verb, target)


@rule("predicate", "SATISFY_VERB condition", cost=-0.3)
def _satisfied(span: Span, verb: Word, chain: Chain) -> Predicate | None:
    """As in "Shall always satisfy x < 5", as restricted requirement languages have it."""
    stated = all(
        clause.subject is not None and not determiner_of(clause.subject)
        for clause in chain.clauses()
    )
    return Predicate(Defined(chain, chain.span), "state", span, verb) if stated else None


@rule("predicate", 'SATISFY_VERB "if" condition "then" condition', cost=-0.5)
def _satisfied_if(span: Span, verb: Word, cause: Chain, effect: Chain) -> Predicate:
    tests = (Negated(Defined(cause, cause.span), cause.span), Defined(effect, effect.span))
    return Predicate(Tests("or", tests, span, span), "state", span, verb)


@rule("predicate", 'STEER_VERB object "to|so as to|in order to" predicate', cost=-0.5)
def _steered(span: Span, verb: Word, means: Subject, main: Predicate) -> Predicate | None:
    """As in "Regulate the heater to keep the water above 80 °C": the limit is the demand."""
    if main.aspect != "hold" or main.target is None or not is_numeric(main.test):
        return None
    return main._replace(
        span=span, verb=verb, modifiers=(Aside(Span(span.start, means.span.end)), *main.modifiers)
    )


@rule("predicate", "FAIL_VERB predicate", cost=-0.2)
def _failed(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    if not has_form(main, "base") or main.negated:
        return None
    return main._replace(span=span, verb=verb, negated=True)


@rule("predicate", "ENTER_VERB region", cost=-0.2)
def _entered(span: Span, verb: Word, region: Test) -> Predicate:
    return Predicate(region, "edge", span, verb)


@rule("predicate", "LEAVE_VERB region", cost=-0.2)
def _left(span: Span, verb: Word, region: Test) -> Predicate:
    if isinstance(region, Vague):
        return Predicate(region._replace(kind="region", span=span), "move", span, verb)
    return Predicate(Negated(region, region.span), "edge", span, verb)


@rule(
    "predicate", "TREND_VERB object? ~VAGUE_MANNER?", "~VAGUE_MANNER TREND_VERB object?", cost=-0.05
)
def _trend(span: Span, verb: Word, target: Subject | None) -> Predicate | None:
    thing = isinstance(target, Noun) and not kinds.is_measure(target)
    if thing and verb.key in ("raise", "lower", "drop"):
        return None  # "raise the alarm", "lower the gear"
    plain = State(verb.key, verb.span, True)
    return Predicate(Vague("trend", span, verb.value, plain=plain), "action", span, verb, target)


@rule("predicate", 'TREND_VERB object? "by" margin', cost=0.2)
def _trend_by(span: Span, verb: Word, target: Subject | None, margin: Test) -> Predicate | None:
    if not isinstance(margin, Bound) or not isinstance(margin.value, Blank):
        return None
    return Predicate(Vague("trend", span, verb.value), "action", span, verb, target)


@rule("predicate", "PHASE_VERB inner* predicate", cost=-0.1)
def _phased(span: Span, verb: Word, inner: Inner, main: Predicate) -> Predicate | None:
    """As in "Starts to close", "keeps running", "stops flashing"."""
    if not has_form(main, "base" if verb.key.endswith(" to") else "gerund"):
        return None
    test = main.test
    if isinstance(test, State):
        test = test._replace(ongoing=True)
    if verb.value == "stop":
        test = Negated(test, test.span)
    aspect: Aspect = "edge" if main.aspect == "edge" or is_numeric(test) else "action"
    if verb.value == "go_on":
        aspect = "hold"
    return with_inner(main._replace(span=span, verb=verb, aspect=aspect, test=test), inner)


@rule("predicate", 'PHASE_VERB "not" predicate', cost=-0.3)
def _started_not(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    if verb.value != "start" or not has_form(main, "gerund"):
        return None
    return main._replace(span=span, verb=verb, aspect="edge", test=Negated(main.test, span))


@rule("predicate", "OCCUR_VERB tail*", cost=-0.1)
def _occurred(span: Span, verb: Word, tail: tuple[Tail, ...]) -> Predicate:
    return Predicate(occurs(span)._replace(tail=tail), "action", span, verb)


@rule("predicate", "LAST_VERB inner* test", cost=0.1)
def _lingered(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | None:
    lingers = verb.key in ("linger", "sustain", "persist")
    return with_inner(Predicate(test, "hold", span, verb), inner) if lingers else None


@rule("predicate", "LAST_VERB", cost=-0.05)
def _lasted(span: Span, verb: Word) -> Predicate:
    return Predicate(Same(span), "hold", span, verb)


@rule("predicate", "MANNER? VERB PARTICLE? object? PARTICLE? MANNER? tail*", cost=0.2)
def _acted(
    span: Span,
    before: Word | None,
    verb: Word,
    early: Word | None,
    target: Subject | None,
    late: Word | None,
    after: Word | None,
    tail: tuple[Tail, ...],
) -> Costly | None:
    """Any other verb, which then names a signal."""
    if late and (early or target is None):
        return None
    particle = early or late
    cost = 0.0
    if first := first_noun(target):
        if first.words and is_in(first.words[0].key, "manner", "particle"):
            cost += 0.6 * (not first.determiner)  # the first word is more likely an adverb
        if first.head in words("time_noun") and first.determiner in ("each", "every", ""):
            cost += 2 * (len(first.words) == 1)  # "every second" is no object
        cost += 1.0 * (verb.key in words("intransitive") and not particle)
    word = f"{verb.key} {particle.key}" if particle else verb.key
    if particle and word not in words("state"):
        preposition = particle.key in ("on", "in", "over")  # "run on battery"
        cost += 0.7 + 1.5 * bool(target and early) if preposition else 0.1
    manner = tuple(adverb.key for adverb in (before, after) if adverb)
    state = State(word, span, True, "", manner, tail)
    return Costly(Predicate(state, "action", span, verb, target), cost)


@rule("predicate", "VERB object? manner_of_degree", cost=0.3)
def _acted_vaguely(span: Span, verb: Word, target: Subject | None, manner: Span) -> Predicate:
    plain = State(verb.key, verb.span, True)
    return Predicate(Vague("manner", manner, plain=plain), "action", span, verb, target)


@rule("manner_of_degree", "~VAGUE_MANNER", '"too|very" ~GRADED')
def _manner_of_degree(span: Span) -> Span:
    return span
