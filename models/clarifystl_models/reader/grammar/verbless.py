"""Clauses in the style of a table or a formula: "lamp on", "mode == AUTO"."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import adjoins
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import is_numeric, unit_of
from clarifystl_models.reader.syntax import (
    Bound,
    Chain,
    Clause,
    Defined,
    Happening,
    Mode,
    Negated,
    Noun,
    Predicate,
    Quantity,
    Range,
    Restricted,
    State,
    Subject,
    Test,
    Tests,
    Time,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token


@rule("verbless", 'subject ":|-|of"? adverb? test', cost=0.9)
def _verbless(span: Span, subject: Subject, adverb: Time | None, test: Test) -> Costly | None:
    """As in "Jitter: max. 5 ms", "lamp on"."""
    if isinstance(subject, Restricted | Happening):
        return None
    if isinstance(subject, Noun) and (subject.pronoun or _is_lone_participle(subject)):
        return None
    if isinstance(subject, Noun) and is_numeric(test) and _is_no_amount(subject, test):
        return None
    cost = 0.0
    if not is_numeric(test):
        if not _is_surely_a_state(test):
            return None
        cost = 0.3
    elif isinstance(test, Bound) and test.op == "to":
        run_on = adjoins(subject.span, test.span)  # "speed 5" may be a name; "speed: 5" is not
        if isinstance(test.value, Noun) or (run_on and not _takes_bare_value(subject)):
            return None
        cost = 1.2 if run_on else 0.3
    predicate = Predicate(test, "state", test.span)
    middle = (adverb,) if adverb else ()
    return Costly(Clause(subject, predicate, span, middle=middle, finite=False), cost)


def _is_no_amount(noun: Noun, test: Test) -> bool:
    """The words "open valve above 8 bar" is an order, and "loss of one engine" counts."""
    if kinds.is_event(noun) and isinstance(test, Bound) and test.op == "to":
        return noun.head != "error" and not kinds.is_time_unit(unit_of(test.value))
    if kinds.is_measure(noun) or kinds.is_symbol(noun) or not kinds.opens_with_verb(noun):
        return False
    opening = " ".join(token.key for token in noun.words[:2])
    return is_in(noun.words[0].key, "state", "handling", "ordering") or opening in words("state")


def _is_surely_a_state(test: Test) -> bool:
    """With no verb before it, any other word may as well be the end of the name."""
    test = test.test if isinstance(test, Negated) else test
    test = test.items[0] if isinstance(test, Tests) else test
    if not isinstance(test, State):
        return isinstance(test, Mode) and kinds.is_mode(test.noun)
    if is_in(test.word, "plain_state", "on_off"):
        return True
    participle = not test.written.lower().endswith("ing")
    return test.verbal and (participle or test.word in words("activity"))


def _takes_bare_value(subject: Subject) -> bool:
    if not isinstance(subject, Noun) or subject.determiner == "the":
        return False
    return kinds.is_measure(subject) or kinds.is_symbol(subject)


def _is_lone_participle(noun: Noun) -> bool:
    verb = analyse(noun.head)
    participle = verb.known and "participle" in verb.forms and "base" not in verb.forms
    return participle and len(noun.words) == 1


@rule("verbless", "subject RELATION WORD", "subject RELATION ON_OFF", cost=0.7)
def _equals_word(span: Span, subject: Subject, relation: Word, word: Token | Word) -> Clause | None:
    """As in "mode == AUTO", "valid = true"."""
    if relation.key not in ("=", "!=") or isinstance(subject, Restricted | Happening):
        return None
    state = State(word.key, word.span, False, word.text if isinstance(word, Token) else word.key)
    predicate = Predicate(state, "state", span, negated=relation.key == "!=")
    return Clause(subject, predicate, span, finite=False)


@rule("verbless", "literal RELATION subject RELATION literal", cost=0.3)
def _chained(
    span: Span, low: Value, first: Word, subject: Subject, second: Word, high: Value
) -> Clause | None:
    """As in "5 <= x < 10"."""
    if first.key not in ("<", "<=") or second.key not in ("<", "<="):
        return None
    test = Range(low, high, span, first.key == "<", second.key == "<")
    return Clause(subject, Predicate(test, "state", span), span, finite=False)


@rule("verbless", '"a|an"? NUMBER NAME', cost=1.6)
def _value_first(span: Span, value: Quantity, name: tuple[Token, ...]) -> Clause | None:
    """As in "A 5 ms cycle time"."""
    noun = Noun(name, Span(name[0].span.start, span.end))
    if value.unit is None or not kinds.is_measure(noun):
        return None
    return Clause(
        noun, Predicate(Bound("to", value, value.span), "state", span), span, finite=False
    )


@rule("verbless", "TERM_CONDITION")
def _defined(span: Span, chain: Chain) -> Clause:
    return Clause(None, Predicate(Defined(chain, span), "state", span), span, finite=False)


choice("core", "verbless")
