"""Verbs that say what a thing is, becomes, or is kept at."""

from __future__ import annotations

from typing import cast

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.amounts import beyond
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.grammar.parts import Inner, adjoins, is_timed
from clarifystl_models.reader.grammar.predicates import as_value, names_amount, side_of, with_inner
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.shapes import is_numeric, occurs, word_of
from clarifystl_models.reader.syntax import (
    Aspect,
    Bound,
    Distance,
    Mode,
    Noun,
    Predicate,
    Same,
    State,
    Subject,
    Test,
    Vague,
    Value,
    Word,
)


@rule("predicate", 'LINK_VERB "observed|detected|seen" "to" predicate', cost=-0.5)
def _observed_to(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    return main._replace(span=span, verb=verb) if main.aspect == "edge" else None


@rule("predicate", 'LINK_VERB inner* "back"? test')
def _linked(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | Costly | None:
    aspect = cast(Aspect, verb.value)
    if verb.key not in words("copula") and not _may_follow(verb, test):
        return None
    if isinstance(test, State) and test.word in words("forbidding") and not test.tail:
        return with_inner(Predicate(occurs(span), "hold", span, verb, negated=True), inner)
    plain = test.plain if isinstance(test, Vague) else test
    if verb.key == "go" and word_of(plain) in words("logic_level"):
        aspect = "edge"
    if verb.key in ("pass", "cross") and isinstance(test, Bound) and test.op == "to":
        test = test._replace(op=">")
    if isinstance(test, State) and test.written.endswith("ing"):
        test = test._replace(ongoing=True)
    if aspect in ("rise", "fall") and isinstance(test, Bound) and test.op == "to":
        test = Vague("amount", test.span, side_of(aspect), test.value)  # by, or to?
    predicate = Predicate(test, aspect, span, verb)
    if verb.key == "keep" and isinstance(test, State) and not test.verbal:
        return None if inner else Costly(predicate, 0.5)  # the word may be an object
    return with_inner(predicate, inner)


def _may_follow(verb: Word, test: Test) -> bool:
    """What a verb other than a copula can link to: "goes inactive", "reads true"."""
    match test:
        case Same():
            return verb.value == "hold"
        case Mode():
            return verb.value == "hold" or verb.key == "go"
        case State():
            one_verb = test.word in words("particle")  # "switches on"
            return verb.value not in ("rise", "fall") and not test.verbal and not one_verb
    return True


@rule("predicate", 'LINK_VERB inner* "state|states|mode|modes"? destination', cost=-0.1)
def _moved(span: Span, verb: Word, inner: Inner, goal: Test) -> Predicate | None:
    if verb.key == "be" or verb.value == "hold":
        return None
    if verb.value in ("rise", "fall"):
        goal = as_value(goal)
    elif is_timed(goal):
        return None  # "returns in 5 s"
    return with_inner(Predicate(goal, cast(Aspect, verb.value), span, verb), inner)


@rule("predicate", 'LINK_VERB inner* "being"? predicate', cost=-0.05)
def _passive(span: Span, verb: Word, inner: Inner, main: Predicate) -> Predicate | None:
    """As in "Is kept below 5", "is delivering fluid". A lone participle is a state instead."""
    if verb.key not in words("copula") or main.verb is None:
        return None
    generic = isinstance(main.test, State) and main.test.word.split()[:1] == [main.verb.key]
    if "gerund" in main.verb.forms and not (generic and main.target is None):
        aspect: Aspect = "state" if main.aspect == "action" else main.aspect
        return with_inner(main._replace(span=span, verb=verb, aspect=aspect), inner)
    if "participle" not in main.verb.forms or main.target is not None or generic:
        return None
    aspect = "edge" if verb.key == "become" else main.aspect
    return with_inner(main._replace(span=span, verb=verb, aspect=aspect, passive=True), inner)


@rule("predicate", "COMPARE_VERB value")
def _compared(span: Span, verb: Word, value: Value) -> Predicate | None:
    if verb.value == ">=" and isinstance(value, Noun) and not names_amount(value):
        return None  # "reaches the platform"
    op = "reach" if verb.key in ("reach", "attain", "hit", "achieve") else verb.value
    return Predicate(Bound(op, value, span), "move" if op == "reach" else "state", span, verb)


@rule("predicate", "COMPARE_VERB comparison", "COMPARE_VERB extent", cost=0.1)
def _reached(span: Span, verb: Word, test: Test) -> Predicate | None:
    if verb.value == "==" and isinstance(test, Distance):
        return Predicate(test, "state", span, verb)
    return Predicate(test, "move", span, verb) if verb.value == ">=" else None


@rule("predicate", 'COMPARE_VERB term "by" margin', cost=-0.1)
def _exceeded_by(span: Span, verb: Word, base: Value, margin: Test) -> Predicate | None:
    if isinstance(base, Noun) and not names_amount(base):
        return None
    test = beyond(span, verb.value, base, margin)
    return test and Predicate(test, "state", span, verb)


@rule("predicate", 'KEEP_VERB object? inner* "to"? test', cost=-0.1)
def _kept(
    span: Span, verb: Word, target: Subject | None, inner: Inner, test: Test
) -> Predicate | None:
    if verb.key in ("regulate", "control", "sustain") and not is_numeric(test):
        return None
    if (
        target is None
        and isinstance(test, Bound)
        and test.op == "to"
        and adjoins(verb.span, test.span)
    ):
        return None  # "maintain the temperature" has an object
    adjective = isinstance(test, State) and not test.verbal
    if adjective and target is not None and not is_in(word_of(test), "plain_state", "on_off"):
        return None  # the word is the end of the object's name
    return with_inner(Predicate(test, "hold", span, verb, target), inner)


@rule("predicate", "PUT_VERB object? inner* destination", cost=-0.15)
@rule("predicate", 'PUT_VERB object? inner* "back"? comparison')
def _put(
    span: Span, verb: Word, target: Subject | None, inner: Inner, goal: Test
) -> Predicate | None:
    # A time is the goal in "set the delay to 5 s", but a deadline in "cool the oil in 5 s".
    sets_time = isinstance(target, Noun) and kinds.is_duration(target)
    if is_timed(goal) and not sets_time and verb.key not in ("set", "reset", "adjust"):
        return None
    if verb.value in ("rise", "fall") or verb.key in ("drive", "take", "pull", "move"):
        if isinstance(goal, Mode) and names_amount(goal.noun):
            goal = as_value(goal)
        elif not is_numeric(goal) and verb.key != "move":
            return None
    # In "cut the fuel above 7000 rpm", the comparison runs against the verb, and is a condition.
    against = {"rise": ("<",), "fall": (">", ">=")}.get(verb.value, ())
    if isinstance(goal, Bound) and goal.op in against and adjoins((target or verb).span, goal.span):
        return None
    return with_inner(Predicate(goal, cast(Aspect, verb.value), span, verb, target), inner)


@rule("predicate", 'LIMIT_VERB object? inner* "to|at"? test', cost=-0.2)
def _limited(
    span: Span, verb: Word, target: Subject | None, inner: Inner, test: Test
) -> Predicate | None:
    if not is_numeric(test):
        return None
    if isinstance(test, Bound) and test.op == "to":
        test = test._replace(op="<=")
    return with_inner(Predicate(test, "hold", span, verb, target), inner)


@rule("predicate", "LINK_VERB BOUNDED term", cost=-0.2)
def _bounded(span: Span, verb: Word, side: Word, limit: Value) -> Predicate:
    return Predicate(Bound(side.value, limit, limit.span), "hold", span, verb)


@rule("predicate", 'LIMIT_VERB object? "to|at" named', cost=-0.2)
def _limited_by_name(span: Span, verb: Word, target: Subject | None, limit: Value) -> Predicate:
    return Predicate(Bound("<=", limit, limit.span), "hold", span, verb, target)
