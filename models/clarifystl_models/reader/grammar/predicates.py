"""What the `verbs_of_…` modules share: the words after a verb, and the goals of a change."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Inner
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import is_numeric
from clarifystl_models.reader.syntax import (
    Blank,
    Bound,
    Change,
    Mode,
    Negated,
    Noun,
    Predicate,
    State,
    Test,
    Tests,
    Vague,
    Word,
)
from clarifystl_models.reader.tokens import Token


def with_inner(predicate: Predicate, inner: Inner) -> Predicate | None:
    if not inner:
        return predicate
    negations = [word for word in inner if isinstance(word, Word)]
    modifiers = tuple(m for m in inner if not isinstance(m, Word))
    test = predicate.test
    both_said = isinstance(test, Tests) and isinstance(test.items[-1], Negated) and test.op == "and"
    if len(negations) + predicate.negated > 1 or (negations and both_said):
        return None
    if negations and predicate.verb and predicate.verb.key == "become":
        return predicate._replace(
            test=Negated(test, test.span), modifiers=modifiers + predicate.modifiers
        )
    negated = predicate.negated or bool(negations)
    return predicate._replace(modifiers=modifiers + predicate.modifiers, negated=negated)


choice("inner", "NEGATION", "adverb", "filler")
choice("inner", "pair", cost=0.2)
choice("inner", "inset", cost=0.3)
choice("inner", "time", cost=0.8)


def side_of(aspect: str) -> str:
    return {"rise": "above", "fall": "below"}.get(aspect, "either")


def as_value(goal: Test) -> Test:
    return Bound("to", goal.noun, goal.span) if isinstance(goal, Mode) else goal


def names_amount(noun: Noun) -> bool:
    amount = kinds.is_measure(noun) or noun.head in words("limit_noun") or noun.head == "target"
    return (amount and noun.head != "position") or kinds.is_symbol(noun)


@rule("goal", "noun", cost=0.35)
def _goal_mode(span: Span, noun: Noun) -> Test | None:
    if kinds.is_unspecific(noun, "limit_noun"):
        return Vague("grade", span)
    return None if noun.pronoun or noun.head in words("time_noun") else Mode(noun, span)


@rule("goal", "simple_test")
def _goal_test(span: Span, test: Test) -> Test | None:
    return None if isinstance(test, State) and test.tail else test


@rule("goal", '"a|an" ~WORD? "value|level" "of"? test')
def _goal_value(span: Span, test: Test) -> Test | None:
    return test if is_numeric(test) else None


@rule("destination", '"back|up|down|over"? "to|into|at|in" goal')
def _destination(span: Span, goal: Test) -> Test:
    return goal


@rule("destination", '"from" goal "to" goal', cost=-0.3)
def _from_to(span: Span, source: Test, target: Test) -> Test:
    return Change(source, target, span)


@rule("region", "noun")
def _mode_region(span: Span, noun: Noun) -> Test | None:
    if kinds.is_unspecific(noun, "limit_noun"):
        return Vague("grade", span)
    return Mode(noun, span) if kinds.is_mode(noun) or (not noun.determiner and noun.words) else None


choice("region", "zone", "band")


@rule("region", '"the"? "state|mode" NAME', cost=-0.1)
@rule("goal", '"the"? "state|mode" NAME', cost=0.2)
def _named_state(span: Span, name: tuple[Token, ...]) -> Test:
    return Mode(Noun(name, span), span)


@rule("region", "exact")
def _value_region(span: Span, test: Test) -> Test | None:
    return None if isinstance(test, Bound) and isinstance(test.value, Blank) else test
