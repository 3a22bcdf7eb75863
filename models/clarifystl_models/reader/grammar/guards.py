"""A condition with the word that ties it to a clause: "when …", "on …", "in standby"."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import (
    Item,
    chain_of,
    first_noun,
    has_form,
    is_known_verb,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import singular
from clarifystl_models.reader.shapes import (
    determiner_of,
    head_of,
    is_bare_noun,
    is_numeric,
    occurs,
    unit_of,
)
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Chain,
    Clause,
    Guard,
    Link,
    Modifier,
    Negated,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Range,
    Test,
    Time,
    VagueGuard,
    Word,
    alone,
)
from clarifystl_models.reader.tokens import Token

_JUDGEMENT = re.compile(r"(?:ful|ial|ous|ary|ent|ile|able|ible|ical)$")


@rule("guard", "GUARD condition")
def _guard(span: Span, marker: Word, chain: Chain) -> Costly | None:
    if marker.key not in words("guard_of_nouns") and any(map(_lacks_verb, chain.clauses())):
        return None
    guard = Guard(marker.value, chain, span, marker)
    first = next(chain.clauses())
    verb = first.predicate.verb
    if first.subject is None and first.finite and verb:
        # The verb may as well be a noun: "after stops".
        return Costly(guard, 2) if is_known_verb(verb) or "participle" in verb.forms else None
    return Costly(guard, 0)


def _lacks_verb(clause: Clause) -> bool:
    """A bare noun is no clause, unless it is a flag: "if door_open"."""
    if not is_bare_noun(clause) or clause.front:
        return False
    nouns = clause.subject.items if isinstance(clause.subject, Nouns) else [clause.subject]
    return not all(isinstance(noun, Noun) and kinds.is_symbol(noun) for noun in nouns)


@rule("front_guard", '"having" predicate ","')
def _having(span: Span, predicate: Predicate) -> Guard | None:
    """As in "Having received a command, …"."""
    if not has_form(predicate, "participle") or predicate.target is None:
        return None
    clause = Clause(None, predicate, span, finite=False)
    return Guard("once", alone(clause), span, Word("having", "once", span))


@rule("guard", "NOUN_GUARD condition")
def _noun_guard(span: Span, marker: Word, chain: Chain) -> Guard | Costly | None:
    first = next(chain.clauses())
    if marker.key == "on" and not _is_occasion(first):
        return None
    if any(clause.modal for clause in chain.clauses()):
        return None
    return Costly(
        Guard(marker.value, chain, span, marker),
        2.0 * first.finite + 0.1 * marker.key.endswith("side"),
    )


def _is_occasion(clause: Clause) -> bool:
    noun = first_noun(clause.subject)
    if not is_bare_noun(clause):
        return not clause.finite and (
            clause.predicate.verb is not None or clause.predicate.aspect == "edge"
        )
    return isinstance(noun, Noun) and (kinds.is_occasion(noun) or kinds.is_mode(noun))


@rule("guard", "SETTING noun_clause", cost=-0.2)
def _setting(span: Span, marker: Word, clause: Clause) -> Guard | Costly | None:
    """As in "In standby mode", "at high speed", "under load"."""
    noun = first_noun(clause.subject)
    if marker.key == "at" and clause.predicate.aspect == "edge":
        return Guard("when", alone(clause), span, marker)
    if not is_bare_noun(clause) or not isinstance(noun, Noun):
        return None
    guard = Guard("while", alone(clause), span, marker)
    if kinds.is_mode(noun):
        return guard
    if marker.key == "at" and kinds.is_occasion(noun):
        return guard._replace(kind="when")
    bare = not noun.determiner or (noun.determiner in ("a", "an") and marker.key != "for")
    graded = noun.words[0].key in words("graded") and kinds.is_measure(noun)
    if marker.key in ("for", "with") and not graded:
        return None
    setting = bare and noun.head not in words("time_noun") and noun.head != "order"
    return Costly(guard, 0.8) if setting or noun.head == "night" else None


@rule("front_guard", 'SETTING noun_clause ","', cost=1.2)
@rule("front_guard", 'NOUN_GUARD noun_clause ","', cost=1.2)
def _opening_place(span: Span, marker: Word, clause: Clause) -> Guard | Aside | None:
    """At the front, even a place is a condition: "On the runway, …"."""
    if marker.key == "with" or not is_bare_noun(clause):
        return None
    noun, phrase = clause.subject, Span(span.start, clause.span.end)
    if marker.key != "for":
        return Guard(marker.value or "while", alone(clause), phrase, marker)
    event = isinstance(noun, Noun) and kinds.is_event(noun) and noun.determiner != "all"
    if event or head_of(noun) == "reset":
        return Guard("when", alone(clause), phrase, marker)
    # "For each channel" only says that the rest holds for all of them.
    return Aside(phrase) if determiner_of(noun) in ("all", "each", "every") else None


@rule("guard", "SETTING measured", "ON measured", cost=-0.1)
def _at_values(span: Span, marker: Word, chain: Chain) -> Guard | None:
    """As in "At speeds above 80 km/h", "with the door open"."""
    numeric = all(is_numeric(clause.predicate.test) for clause in chain.clauses())
    if not numeric and marker.key != "with":
        return None
    for clause in chain.clauses():
        test = clause.predicate.test
        exact = test.value if isinstance(test, Bound) and test.op == "to" else None
        if exact and (marker.key == "for" or not unit_of(exact)):
            return None  # in "on channel 2", the number is a label
        if head_of(clause.subject) in words("attribute") or head_of(clause.subject) == "range":
            return None
    return Guard("with" if numeric and marker.key == "with" else "while", chain, span, marker)


@rule("measured", "verbless back_time* measured_next*")
def _measured(
    span: Span, first: Clause, times: tuple[Time, ...], rest: tuple[tuple[Link, Clause], ...]
) -> Chain:
    return chain_of(first._replace(back=times), rest, span)


@rule("measured_next", "link verbless")
def _measured_next(span: Span, link: Link, clause: Clause) -> tuple[Link, Clause] | None:
    return (link, clause) if link.op in ("and", "or") else None


@rule("guard", '"at" exact', '"at" comparison', "comparison", cost=1.2)
@rule("front_guard", 'comparison ","?', '"at" comparison ","?', '"at" exact ","?', cost=0.8)
def _bare_comparison(span: Span, test: Test) -> Guard | None:
    """As in "Above 80 km/h, …": the unit says what is measured."""
    match test:
        case Bound(value=Quantity(unit=unit)) | Range(high=Quantity(unit=unit)):
            measured = units.kind_of(unit) or ""
        case _:
            return None
    if not measured.isalpha() or measured in ("time", "steps", "ratio", "other", "frequency"):
        return None
    tail = (("by unit", Noun((), span)),)
    clause = Clause(Noun((), span), Predicate(test, "state", span, tail=tail), span, finite=False)
    marker = "at" if test.span.start > span.start else "bare"
    return Guard(
        "when" if marker == "bare" else "while", alone(clause), span, Word(marker, "", span)
    )


@rule("guard", '"only" guard', '"but only" guard', '"solely|exclusively" guard', cost=-0.1)
def _only(span: Span, guard: Modifier) -> Modifier | None:
    if isinstance(guard, Guard) and guard.kind in ("when", "while", "once"):
        return guard._replace(kind="only_after" if guard.kind == "once" else "only", span=span)
    return guard._replace(kind="only") if isinstance(guard, VagueGuard) else None


@rule(
    "guard", 'GUARD "it is|it would be|it seems|this is|deemed|considered"? ~DEGREE? WORD', cost=0.2
)
def _if_helpful(span: Span, marker: Word, token: Token) -> VagueGuard | None:
    """As in "When beneficial": a judgement, and no condition."""
    if marker.value not in ("when", "while", "unless") or not _JUDGEMENT.search(token.key):
        return None
    if token.key.startswith("un") or is_in(token.key, "plain_state", "state", "signal_state"):
        return None
    return VagueGuard("unless" if marker.value == "unless" else "when", span)


@rule(
    "guard",
    'SETTING "the"? UNNAMED_KIND NAME',
    'NOUN_GUARD "the"? UNNAMED_KIND NAME',
    'SETTING "some|various" filler? NAME',
    cost=-0.5,
)
def _in_certain_cases(
    span: Span, marker: Word, _: object, name: tuple[Token, ...]
) -> VagueGuard | None:
    cases = singular(name[-1].key) in words("case_noun")
    return VagueGuard("unless" if marker.value == "unless" else "when", span) if cases else None


@rule("guard", '"for" condition', cost=1.5)
def _for_the_case(span: Span, chain: Chain) -> Guard | None:
    """As in "An alarm for the pressure dropping below 5"."""
    clause = next(chain.clauses())
    told = (
        not clause.finite
        and clause.subject is not None
        and clause.predicate.verb is not None
        and is_numeric(clause.predicate.test)
    )
    return Guard("when", chain, span, Word("for", "when", span)) if told else None


@rule("guard", '"at the end of" noun')
def _at_the_end(span: Span, noun: Noun) -> Guard:
    ends = Predicate(Negated(occurs(noun.span), noun.span), "edge", noun.span)
    return Guard(
        "when", alone(Clause(noun, ends, span, finite=False)), span, Word("on", "when", span)
    )


@rule("guard", '"in the absence of|absent" noun_clause')
def _in_absence(span: Span, clause: Clause) -> Guard | None:
    absent = clause._replace(predicate=clause.predicate._replace(negated=True))
    kind = "when" if clause.back else "while"
    return (
        Guard(kind, alone(absent), span, Word("if", kind, span)) if is_bare_noun(clause) else None
    )


@rule("guard", '"without" condition_item', cost=0.5)
def _without(span: Span, clause: Item) -> Guard | None:
    """As in "Shall not start without a permit": only under a negation is this a condition."""
    if isinstance(clause, Chain) or clause.finite or clause.subject is None:
        return None
    if head_of(clause.subject) in words("time_noun") or head_of(clause.subject) == "lag":
        return None
    return Guard("unless", alone(clause), span, Word("without", "unless", span))


@rule("guard", "VAGUE_CONDITION", cost=-0.5)
def _vague_guard(span: Span, word: Word) -> VagueGuard:
    return VagueGuard(word.value, span)


@rule(
    "guard",
    '~GUARD "(" "need to clarify|to be defined|to be clarified|to be determined|todo|?" ")"',
    '~GUARD "?|..."',
)
@rule("guard", "~GUARD ~BLANK", '~GUARD "(" ~BLANK ")"', '~NOUN_GUARD ~BLANK "conditions"?')
def _blank_guard(span: Span) -> VagueGuard:
    return VagueGuard("when", span)


choice("guard", "TERM_GUARD")
