"""What can be a subject besides a name: a calculation, a statement, a noun with a condition."""

from __future__ import annotations

import re

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.groups import share_words
from clarifystl_models.reader.grammar.parts import has_form
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import occurs
from clarifystl_models.reader.syntax import (
    Bound,
    Calculation,
    Chain,
    Clause,
    Happening,
    Noun,
    Nouns,
    Predicate,
    Restricted,
    State,
    Test,
    Time,
    Value,
    Word,
    alone,
)


@rule("derived", '"the"? "absolute"? DIFFERENCE "between" operand "and" operand')
@rule("derived", '"the"? "absolute"? DIFFERENCE "of" operand "from" operand')
def _difference(span: Span, _: Word, first: Noun, second: Noun) -> Calculation:
    first, second = share_words((first, second))
    return Calculation("distance", (first, second), span)


@rule("derived", 'short_noun DIFFERENCE "between" operand "and" operand', cost=0.1)
def _difference_in(span: Span, measure: Noun, _: Word, *pair: Noun) -> Calculation | None:
    """As in "The pressure difference between inlet and outlet"."""
    if not kinds.is_measure(measure):
        return None
    sides = (n if kinds.is_symbol(n) else n._replace(words=n.words + measure.words) for n in pair)
    return Calculation("distance", tuple(sides), span)


choice("operand", "noun")


@rule(
    "derived",
    '"the"? "absolute value|magnitude|modulus" "of" term',
    '"abs" "(" term ")"',
    cost=-0.2,
)
@rule("derived", "~BAR term ~BAR")
def _absolute(span: Span, operand: Value) -> Calculation:
    return Calculation("abs", (operand,), span)


@rule("derived", '"the"? "ratio of" noun "to" noun', cost=-0.8)
def _ratio(span: Span, top: Noun, bottom: Noun) -> Calculation:
    return Calculation("/", (top, bottom), span)


@rule("derived", '"the"? AGGREGATE "of" nouns', cost=-0.6)
def _aggregate(span: Span, word: Word, group: Nouns) -> Calculation | None:
    return Calculation(word.value, group.items, span) if group.op == "and" else None


@rule("restricted", 'short_noun "(" "ie"? comparison ")"', cost=0.5)
def _defined_in_brackets(span: Span, noun: Noun, test: Test) -> Restricted | None:
    """As in "Low oil pressure (below 1 bar)", "overvoltage (above 60 V)"."""
    named = list(noun.words[1:] if noun.words[0].key in words("graded") else noun.words)
    if named and (bare := re.sub(r"^(?:over|under)-?", "", named[-1].key)) != named[-1].key:
        named[-1] = named[-1]._replace(text=bare, key=bare)
    measure = noun._replace(words=tuple(named))
    if not named or tuple(named) == noun.words or not kinds.is_measure(measure):
        return None
    return Restricted(measure, Clause(measure, Predicate(test, "state", test.span), span), span)


@rule("happening", "EVENT_THAT condition", cost=-0.5)
def _event(span: Span, _: Word, chain: Chain) -> Happening | None:
    return Happening(chain, span, True) if all(c.finite for c in chain.clauses()) else None


@rule("happening", "CONDITION_THAT condition")
def _statement(span: Span, _: Word, chain: Chain) -> Happening:
    return Happening(chain, span, False)


@rule("restricted", "noun predicate back_time*", cost=1.2)
def _participial(
    span: Span, noun: Noun, predicate: Predicate, times: tuple[Time, ...]
) -> Restricted | None:
    """As in "A pump running on battery"."""
    if not has_form(predicate, "gerund") or noun.pronoun:
        return None
    return Restricted(noun, Clause(noun, predicate, span, back=times, finite=False), span)


@rule("restricted", 'noun "that|which|who" clause', cost=0.6)
def _relative(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    if clause.subject is not None or clause.modal or not clause.finite or noun.pronoun:
        return None
    return Restricted(noun, clause._replace(subject=noun), span)


@rule("restricted", "noun back_time", cost=0.8)
def _lasting(span: Span, noun: Noun, time: Time) -> Restricted | None:
    """As in "An overload lasting 5 s"."""
    clause = Clause(noun, Predicate(occurs(noun.span), "action", noun.span), span, back=(time,))
    return None if noun.pronoun or noun.determiner == "the" else Restricted(noun, clause, span)


@rule("restricted", 'noun "whose" clause', cost=0.6)
def _whose(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    if not isinstance(clause.subject, Noun) or clause.modal:
        return None
    owned = clause.subject._replace(words=noun.words + clause.subject.words)
    return Restricted(noun, clause._replace(subject=owned), span)


@rule("restricted", 'noun "of"? comparison back_time*', 'noun "of" exact back_time*', cost=1)
def _measured(span: Span, noun: Noun, test: Test, times: tuple[Time, ...]) -> Restricted | None:
    """As in "A current above 5 A"."""
    named_value = isinstance(test, Bound) and test.op == "to" and isinstance(test.value, Noun)
    if noun.pronoun or named_value:
        return None
    return Restricted(
        noun, Clause(noun, Predicate(test, "state", test.span), span, back=times), span
    )


@rule("gerund_subject", "predicate back_time*", cost=0.7)
def _gerund_subject(span: Span, predicate: Predicate, times: tuple[Time, ...]) -> Happening | None:
    """As in "Pressing the button shall …"."""
    if not has_form(predicate, "gerund") or predicate.target is None:
        return None
    return Happening(alone(Clause(None, predicate, span, back=times, finite=False)), span, False)


choice("object", "noun", "nouns")


@rule("object", 'noun "that|which|who" core', cost=1.5)
def _relative_object(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    return _relative(span, noun, clause)


choice("subject", "noun", "nouns", "derived", "happening", "restricted", "gerund_subject")
choice("subject", "sum", cost=0.3)
choice("subject", "edge_subject")


@rule("edge_subject", '"a|the|any|each|every" EDGE "of|on" noun')
def _edge_subject(span: Span, edge: Word, noun: Noun) -> Happening:
    clause = Clause(noun, Predicate(State(edge.value, span), "edge", span), span, finite=False)
    return Happening(alone(clause), span, False)
