"""Verbs that bring about, ensure, allow or prevent something else."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.grammar.parts import Inner, has_form
from clarifystl_models.reader.grammar.predicates import with_inner
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import occurs
from clarifystl_models.reader.syntax import (
    Clause,
    Noun,
    Predicate,
    State,
    Subject,
    Test,
    Word,
)


@rule("predicate", 'PREVENT_VERB object? "from"? predicate', cost=-0.2)
def _prevented(span: Span, verb: Word, target: Subject | None, main: Predicate) -> Predicate | None:
    if not has_form(main, "gerund") or main.negated:
        return None
    before = target.span.end if target else verb.span.end
    if main.span.start - before < len(" from ") and (verb.key != "prevent" or target is None):
        return None
    return main._replace(
        span=span, verb=verb, target=main.target or target, aspect="hold", negated=True
    )


@rule("predicate", "FORBID_VERB object?", cost=-0.1)
def _forbidden(span: Span, verb: Word, target: Subject | None) -> Predicate | None:
    return Predicate(occurs(span), "hold", span, verb, target, negated=True) if target else None


@rule("predicate", 'FIND_VERB "that" core', cost=-0.1)
@rule("predicate", "FIND_VERB core", cost=0.4)
def _found(span: Span, verb: Word, clause: Clause) -> Predicate | None:
    """As in "Detects that the link is down". As a demand, the finding itself would be meant."""
    return _ensured(span, verb, clause) if "base" not in verb.forms else None


@rule("predicate", 'OFFER_VERB noun "that|which" lead* predicate', cost=-0.1)
def _alarm_that(
    span: Span, verb: Word, noun: Noun, leads: tuple[object, ...], main: Predicate
) -> Predicate | None:
    """As in "Shall have an alarm that sounds when …"."""
    if leads or noun.head not in words("indicator") or main.target is not None:
        return None
    return main._replace(span=span, verb=verb, target=noun)


@rule("predicate", 'ENSURE_VERB "that"? core')
def _ensured(span: Span, verb: Word, clause: Clause) -> Predicate | None:
    main = clause.predicate
    if clause.subject is None or not clause.finite or (clause.negation and main.negated):
        return None
    return main._replace(
        span=span,
        verb=verb,
        target=main.target or clause.subject,
        negated=main.negated or bool(clause.negation),
        modifiers=clause.middle + main.modifiers,
    )


@rule("predicate", "LET_VERB object predicate", cost=0.1)
@rule("predicate", 'CAUSE_VERB object? "to" predicate', cost=-0.1)
def _caused(span: Span, verb: Word, target: Subject | None, main: Predicate) -> Predicate | None:
    if not has_form(main, "base"):
        return None
    if target is None and verb.key in ("allow", "permit"):
        return None
    if verb.key in ("allow", "permit", "let") and isinstance(main.test, State):
        main = main._replace(test=main.test._replace(manner=("allowed", *main.test.manner)))
    return main._replace(span=span, verb=verb, target=main.target or target)


@rule("predicate", '"be|is|are" "followed by|answered by|answered with|met with" object', cost=-0.3)
def _followed(span: Span, target: Subject) -> Predicate:
    verb = Word("lead to", "", span, frozenset(("base", "third")))
    return Predicate(occurs(span), "action", span, verb, target)


@rule("predicate", 'LINK_VERB inner* "allowed|permitted" comparison', cost=-0.1)
def _allowed_at(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | None:
    """As in "Is not allowed above 25 kN"."""
    predicate = with_inner(Predicate(test, "state", span, verb), inner)
    return predicate if predicate and predicate.negated else None


@rule("predicate", 'LINK_VERB inner* "possible"')
def _possible(span: Span, verb: Word, inner: Inner) -> Predicate | None:
    """As in "Door release is possible only when …"."""
    return (
        with_inner(Predicate(occurs(span), "state", span, verb), inner)
        if verb.key == "be"
        else None
    )


@rule("predicate", "RESULT_VERB object", cost=-0.1)
def _resulted(span: Span, verb: Word, target: Subject) -> Predicate:
    return Predicate(occurs(span), "action", span, verb, target)
