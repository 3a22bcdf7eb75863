"""Conditions, whether they are clauses ("when the door opens") or nouns ("on loss of power")."""

from __future__ import annotations

import re
from itertools import pairwise

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, singular
from clarifystl_models.reader.shapes import is_bare_noun, is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Chain,
    Clause,
    Defined,
    Guard,
    Link,
    Mark,
    Mode,
    Modifier,
    Negated,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Restricted,
    Same,
    State,
    Test,
    Time,
    VagueGuard,
    Value,
    Word,
    alone,
)
from clarifystl_models.reader.tokens import Token

Item = Clause | Chain


@rule("noun_clause", "object back_time*", cost=0.6)
def _noun_clause(span: Span, noun: Noun | Nouns, times: tuple[Time, ...]) -> Clause | None:
    if (isinstance(noun, Noun) and noun.pronoun) or isinstance(noun, Restricted):
        return None
    if isinstance(noun, Noun) and len(noun.words) > 1 and not noun.determiner:
        verb = analyse(noun.words[0].key)
        if "gerund" in verb.forms and verb.lemma in (*words("detect_verb"), *words("handling")):
            return None  # "detecting smoke" is a clause
    return Clause(
        noun, Predicate(occurs(noun.span), "state", noun.span), span, back=times, finite=False
    )


@rule("noun_clause", "restricted", cost=0.1)
def _restricted_noun(span: Span, restricted: Restricted) -> Clause | None:
    bracketed = (
        restricted.span.end > restricted.clause.predicate.span.end and not restricted.clause.back
    )
    return restricted.clause._replace(finite=False) if bracketed else None


@rule("back_time", "time", cost=0.3)
def _lasting(span: Span, time: Time) -> Time | None:
    return time if time.kind in ("for", "for_over") else None


@rule("back_time", '"lasting" relation? length')
def _lasting_for(span: Span, op: str | None, length: Value) -> Time | None:
    return Time("for", span, length) if op in (None, ">", ">=") else None


@rule("noun_clause", 'length "of" "continuous"? noun', 'length "in" noun', cost=-0.3)
def _spell_of(span: Span, length: Value, noun: Noun) -> Clause | None:
    """ "Ten minutes of inactivity"."""
    if (
        not isinstance(length, Quantity)
        or length.unit is None
        or noun.head in words("time_noun")
        or noun.determiner
    ):
        return None
    clause = Clause(noun, Predicate(occurs(noun.span), "state", noun.span), span, finite=False)
    return clause._replace(back=(Time("for", length.span, length),))


@rule("noun_clause", 'length "without|with no" noun', cost=-0.3)
def _spell_without(span: Span, length: Value, noun: Noun) -> Clause | None:
    clause = _spell_of(span, length, noun._replace(determiner=""))
    return clause and clause._replace(predicate=clause.predicate._replace(negated=True))


@rule("noun_clause", '"a|the|any|each|every"? EDGE "of|on" subject', cost=-0.5)
def _edge_of(span: Span, edge: Word, subject: Noun) -> Clause:
    state = State(edge.value, span)
    return Clause(subject, Predicate(state, "edge", span), span, finite=False)


@rule(
    "core",
    '"a|the|any" EDGE "of|on" subject lead* ~OCCUR_VERB',
    '"a|the|any" EDGE "of|on" subject lead* "is detected|is seen"',
    '"a|the|any" EDGE "occurs on|is detected on|is seen on" subject lead*',
    cost=-0.5,
)
def _edge_occurs(span: Span, edge: Word, subject: Noun, leads: tuple[object, ...]) -> Clause | None:
    return None if leads else _edge_of(span, edge, subject)._replace(finite=True)


@rule("noun_clause", '"a|the"? "transition|change|switch" "of|in" noun destination', cost=-0.5)
def _transition_of(span: Span, subject: Noun, goal: Test) -> Clause:
    return Clause(subject, Predicate(goal, "edge", span), span, finite=False)


@rule(
    "noun_clause", '"entry" "to|into" region', '"a|the"? "transition" "to|into" region', cost=-0.5
)
def _entry(span: Span, region: Test) -> Clause:
    return Clause(None, Predicate(region, "edge", span), span, finite=False)


@rule("noun_clause", '"detection|occurrence" "of" verbless', cost=0.2)
def _detection_of(span: Span, clause: Clause) -> Clause | None:
    return clause if is_numeric(clause.predicate.test) else None


@rule("noun_clause", "test", cost=1)
def _subjectless(span: Span, test: Test) -> Clause | None:
    """ "When active", "while in standby"."""
    plain = isinstance(test, State) and (
        test.verbal or test.word in (*words("plain_state"), *words("on_off"))
    )
    if not plain and not isinstance(test, Mode | Defined) and not (isinstance(test, Negated)):
        return None
    return Clause(None, Predicate(test, "state", span), span, finite=False)


@rule("condition_item", "condition_front* clause")
def _condition_item(span: Span, front: tuple[Modifier, ...], clause: Clause) -> Costly:
    cost = 4.0 * (clause.modal in ("must", "to")) + 0.5 * bool(clause.modal)
    # What follows a comma more likely belongs to the main clause.
    cost += sum(0.4 for m in clause.back if isinstance(m, Mark) and m.kind == ",")
    cost += sum(0.3 for m in clause.back if isinstance(m, Guard))
    cost += sum(0.05 for m in clause.back if isinstance(m, Time) and m.high is None)
    return Costly(clause._replace(front=front, span=span) if front else clause, cost)


choice("condition_item", "noun_clause", '"(" condition ")"')


@rule("condition_item", '"not|!" noun_clause', cost=0.3)
def _not_so(span: Span, clause: Clause) -> Clause | None:
    return clause._replace(front=(Mark("not", span),), span=span) if is_bare_noun(clause) else None


choice(
    "condition_front",
    'time ","?',
    'adverb ","?',
    "pair",
    "frame_mark",
    "there_is_a_moment",
    cost=0.2,
)


@rule("condition_front", '"not|!"', cost=0.5)
def _not_in_front(span: Span) -> Mark:
    return Mark("not", span)


@rule("pair", "PAIR_MARK")
def _pair(span: Span, word: Word) -> Mark | None:
    return Mark(word.key, span) if word.key != "neither" else None


@rule("link", "comma? LINK")
def _link(span: Span, comma: Mark | None, word: Word) -> Link:
    return Link(word.value, word.span, comma is not None)


@rule("comma", '",|;"')
def _comma(span: Span) -> Mark:
    return Mark(",", span)


@rule("condition_next", "link GUARD? condition_item")
def _condition_next(span: Span, link: Link, again: Word | None, item: Item) -> Costly | None:
    if link.op == "otherwise" or (again and again.value not in ("when", "while")):
        return None
    told_backwards = isinstance(item, Clause) and (
        isinstance(item.predicate.test, Same) or link.span.end - link.span.start > 8
    )
    cost = 1.5 if link.op == "then" and not told_backwards else 0.2 * bool(again)
    return Costly((link._replace(loose=True) if again else link, item), cost)


@rule("condition_next", "comma condition_item", cost=1)
def _condition_listed(span: Span, comma: Mark, item: Item) -> tuple[Link, Item]:
    return Link(",", comma.span), item


@rule(
    "open_end",
    '","? ~OPEN_LIST',
    '","? "among other|and other such|or in similar|and in similar" ~NAME',
)
def _open_end(span: Span) -> Span:
    return span


@rule("condition", "condition_item condition_next* open_end?")
def _condition(
    span: Span, first: Item, rest: tuple[tuple[Link, Item], ...], open_end: Span | None
) -> Chain | Costly | None:
    verb = first.predicate.verb if isinstance(first, Clause) and first.subject is None else None
    if verb is not None and "base" in verb.forms and "participle" not in verb.forms:
        return None  # in "after start", that is a noun
    if not rest:
        return Chain((first,), (), span, open_end)
    links, items = zip(*rest, strict=True)
    if links[-1].op == "," and open_end is None:
        return None
    chain = Chain((first, *items), links, span, open_end)
    return Costly(chain, unlike_cost(chain))


def unlike_cost(chain: Chain) -> float:
    """Joined clauses are usually alike: all nouns, or all with verbs in the same form."""
    clauses = [item for item in chain.items if isinstance(item, Clause)]
    # In "on A or B and C", a group of nouns would hide the doubt about what binds first.
    cost = sum(
        3.5
        for clause in clauses
        if is_bare_noun(clause) and isinstance(clause.subject, Nouns) and not clause.subject.marked
    )
    for before, after in pairwise(clauses):
        if is_bare_noun(before) != is_bare_noun(after):
            noun = (before if is_bare_noun(before) else after).subject
            cost += 0 if isinstance(noun, Noun) and kinds.is_symbol(noun) else 2
        elif (
            after.subject is None
            and not after.modal
            and after.predicate.verb
            and before.predicate.verb
        ):
            alike = after.predicate.verb.forms & before.predicate.verb.forms
            cost += 0 if alike or after.negation or after.perfect else 1.5
    return cost


@rule("guard", "GUARD condition")
def _guard(span: Span, marker: Word, chain: Chain) -> Guard | Costly | None:
    takes_nouns = marker.key in ("after", "before", "until", "till", "since", "in case")
    cost = 0.0
    for clause in chain.clauses():
        if is_bare_noun(clause) and not takes_nouns:
            nouns = clause.subject.items if isinstance(clause.subject, Nouns) else [clause.subject]
            if not clause.front and not all(
                isinstance(n, Noun) and kinds.is_symbol(n) for n in nouns
            ):
                return None
    first = next(chain.clauses())
    if first.subject is None and first.finite and first.predicate.verb:
        if (
            not analyse(first.predicate.verb.key.split()[0]).known
            and "participle" not in first.predicate.verb.forms
        ):
            return None
        cost += 2
    return Costly(Guard(marker.value, chain, span, marker), cost)


@rule("front_guard", '"having" predicate ","')
def _having(span: Span, predicate: Predicate) -> Guard | None:
    """ "Having received a command, …"."""
    if (
        predicate.verb is None
        or "participle" not in predicate.verb.forms
        or predicate.target is None
    ):
        return None
    return Guard(
        "once",
        alone(Clause(None, predicate, span, finite=False)),
        span,
        Word("having", "once", span),
    )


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
    noun = clause.subject.items[0] if isinstance(clause.subject, Nouns) else clause.subject
    if not is_bare_noun(clause):
        return not clause.finite and (
            clause.predicate.verb is not None or clause.predicate.aspect == "edge"
        )
    return isinstance(noun, Noun) and (kinds.is_occasion(noun) or kinds.is_mode(noun))


@rule("guard", "SETTING noun_clause", cost=-0.2)
def _setting(span: Span, marker: Word, clause: Clause) -> Guard | Costly | None:
    """ "In standby mode", "at high speed", "under load"."""
    noun = clause.subject.items[0] if isinstance(clause.subject, Nouns) else clause.subject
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
    return (
        Costly(guard, 0.8)
        if (bare and noun.head not in (*words("time_noun"), "order")) or noun.head == "night"
        else None
    )


@rule("front_guard", 'SETTING noun_clause ","', cost=1.2)
@rule("front_guard", 'NOUN_GUARD noun_clause ","', cost=1.2)
def _opening_place(span: Span, marker: Word, clause: Clause) -> Guard | Aside | None:
    """At the front, even a place is a condition: "On the runway, …"."""
    if marker.key == "with" or not is_bare_noun(clause):
        return None
    if marker.key == "for":
        noun = clause.subject
        if (
            isinstance(noun, Noun) and kinds.is_event(noun) and noun.determiner != "all"
        ) or getattr(noun, "head", "") == "reset":
            return Guard("when", alone(clause), Span(span.start, clause.span.end), marker)
        # "For each channel" only says that the rest holds for all of them.
        return (
            Aside(Span(span.start, clause.span.end))
            if getattr(noun, "determiner", "") in ("all", "each", "every")
            else None
        )
    return Guard(marker.value or "while", alone(clause), Span(span.start, clause.span.end), marker)


@rule("guard", "SETTING measured", "ON measured", cost=-0.1)
def _at_values(span: Span, marker: Word, chain: Chain) -> Guard | None:
    """ "At speeds above 80 km/h", "with the door open"."""
    numeric = all(is_numeric(clause.predicate.test) for clause in chain.clauses())
    if not numeric and marker.key != "with":
        return None
    for test in (clause.predicate.test for clause in chain.clauses()):
        if (
            isinstance(test, Bound)
            and test.op == "to"
            and (marker.key == "for" or not getattr(test.value, "unit", None))
        ):
            return None
    if any(getattr(clause.subject, "head", "") in words("attribute") for clause in chain.clauses()):
        return None
    return Guard("with" if numeric and marker.key == "with" else "while", chain, span, marker)


@rule("measured", "verbless back_time* measured_next*")
def _measured(
    span: Span, first: Clause, times: tuple[Time, ...], rest: tuple[tuple[Link, Clause], ...]
) -> Chain:
    first = first._replace(back=times)
    return Chain((first, *(item for _, item in rest)), tuple(link for link, _ in rest), span)


@rule("measured_next", "link verbless")
def _measured_next(span: Span, link: Link, clause: Clause) -> tuple[Link, Clause] | None:
    return (link, clause) if link.op in ("and", "or") else None


@rule("guard", '"at" exact', '"at" comparison', cost=1.2)
@rule("front_guard", 'comparison ","?', '"at" comparison ","?', '"at" exact ","?', cost=0.8)
def _bare_comparison(span: Span, test: Test) -> Guard | None:
    """ "Above 80 km/h, …": the unit says what is measured."""
    value = test.value if isinstance(test, Bound) else getattr(test, "high", None)
    if (
        not isinstance(value, Quantity)
        or not (units.kind_of(value.unit) or "/").isalpha()
        or units.kind_of(value.unit) in ("time", "steps", "ratio", "other")
    ):
        return None
    tail = (("by unit", Noun((), span)),)
    clause = Clause(Noun((), span), Predicate(test, "state", span, tail=tail), span, finite=False)
    return Guard("while", alone(clause), span, Word("at", "", span))


@rule("guard", '"only" guard', '"but only" guard', '"solely|exclusively" guard', cost=-0.1)
def _only(span: Span, guard: Modifier) -> Modifier | None:
    if isinstance(guard, Guard) and guard.kind in ("when", "while", "once"):
        return guard._replace(kind="only_after" if guard.kind == "once" else "only", span=span)
    return guard._replace(kind="only") if isinstance(guard, VagueGuard) else None


@rule(
    "guard", 'GUARD "it is|it would be|it seems|this is|deemed|considered"? ~DEGREE? WORD', cost=0.2
)
def _if_helpful(span: Span, marker: Word, token: Token) -> VagueGuard | None:
    """ "When beneficial": a judgement, and no condition."""
    judged = re.search(r"(?:ful|ial|ous|ary|ient|ent|ile|able|ible|ical)$", token.key)
    known = (
        token.key in words("plain_state")
        or token.key in words("state")
        or token.key in words("signal_state")
        or token.key.startswith("un")
    )
    kind = "unless" if marker.value == "unless" else "when"
    return (
        VagueGuard(kind, span)
        if judged and not known and marker.value in ("when", "while", "unless")
        else None
    )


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
    cases = singular(name[-1].key) in (
        "condition",
        "case",
        "situation",
        "circumstance",
        "scenario",
        "phase",
        "mode",
        "state",
    )
    return VagueGuard("unless" if marker.value == "unless" else "when", span) if cases else None


@rule("guard", '"for" condition', cost=1.5)
def _for_the_case(span: Span, chain: Chain) -> Guard | None:
    """ "An alarm for the pressure dropping below 5"."""
    clause = next(chain.clauses())
    told = (
        not clause.finite
        and clause.subject is not None
        and clause.predicate.verb is not None
        and is_numeric(clause.predicate.test)
    )
    return Guard("when", chain, span, Word("for", "when", span)) if told else None


@rule("guard", '"in the absence of|absent" noun_clause')
def _in_absence(span: Span, clause: Clause) -> Guard | None:
    absent = clause._replace(predicate=clause.predicate._replace(negated=True))
    kind = "when" if clause.back else "while"
    return (
        Guard(kind, alone(absent), span, Word("if", kind, span)) if is_bare_noun(clause) else None
    )


@rule("guard", '"without" condition_item', cost=0.5)
def _without(span: Span, clause: Item) -> Guard | None:
    """ "Shall not start without a permit": only under a negation is this a condition."""
    if (
        isinstance(clause, Chain)
        or clause.finite
        or clause.subject is None
        or getattr(clause.subject, "head", "") in (*words("time_noun"), "lag")
    ):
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
