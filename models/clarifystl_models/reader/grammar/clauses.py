"""A subject with its verb, the words between them, and the modifiers that follow."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import (
    Back,
    Lead,
    VerbHelper,
    adjoins,
    chain_of,
    flattened,
    is_known_verb,
    noun_of,
)
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import is_plural
from clarifystl_models.reader.shapes import (
    guards_in,
    head_of,
    is_numeric,
    occurs,
    times_in,
    word_of,
)
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Clause,
    Guard,
    Link,
    Mark,
    Modifier,
    Noun,
    Nouns,
    Place,
    Predicate,
    Subject,
    Test,
    Time,
    VagueGuard,
    Value,
    Word,
)


@rule("lead", "MODAL")
def _modal(span: Span, word: Word) -> Lead:
    return VerbHelper("modal", word)


@rule("lead", '"to"', cost=1)
def _bare_to(span: Span) -> Lead:
    """As in "Pump to stop within 1 s"."""
    return VerbHelper("modal", Word("to", "to", span))


@rule("lead", "NEGATION")
def _negation(span: Span, word: Word) -> Lead:
    return VerbHelper("not", word)


@rule("lead", "AUXILIARY")
def _auxiliary(span: Span, word: Word) -> Lead:
    return VerbHelper("auxiliary", word)


@rule("lead", '"only"')
def _only(span: Span) -> Lead:
    return Mark("only", span)


@rule("lead", '~MONITORING noun "continuously|continually|constantly"? "and"', cost=-1)
def _monitoring(span: Span, noun: Noun) -> Lead:
    """A leading "monitor X and …" adds nothing, but may give a later "it" its meaning."""
    return Aside(span, noun)


choice("lead", "adverb", "filler", "inset", "pair")
choice("lead", "time", "guard", "aside", cost=0.7)


@rule("core", 'subject ":" MODAL predicate', cost=0.8)
def _after_colon(span: Span, subject: Subject, modal: Word, predicate: Predicate) -> Costly | None:
    """As in "Standby power: shall be below 1 W"."""
    return _core(span, subject, (VerbHelper("modal", modal),), predicate)


@rule("core", "subject? lead* predicate")
def _core(
    span: Span, subject: Subject | None, leads: tuple[Lead, ...], predicate: Predicate
) -> Costly | None:
    group = _verb_group(leads, has_subject=subject is not None)
    verb = predicate.verb
    if group is None or verb is None:
        return None
    modal, negation, auxiliary, middle = group
    if not modal and any(
        subject is None or adjoins(guard.span, predicate.span)
        for guard in guards_in(middle, "until", "before")
    ):
        return None  # in "until the fault is cleared", the noun is this verb's subject
    cost, finite = 0.0, True
    if auxiliary or modal:
        if ("participle" if auxiliary == "have" else "base") not in verb.forms:
            return None
    elif "gerund" in verb.forms or verb.forms == {"participle"}:
        cost, finite = 0.5, False
    elif subject is not None:
        guessed = verb.forms == {"base"} and not is_known_verb(verb)
        if guessed and not is_plural(head_of(subject)):
            return None  # the word is the end of the subject's name
        cost = _disagreement(subject, verb, predicate)
    test = predicate.test
    reaches_name = isinstance(test, Bound) and test.op == "reach" and isinstance(test.value, Noun)
    if reaches_name and isinstance(subject, Noun):
        # A pressure reaches its limit as a number does; a train reaches a place.
        if not (kinds.is_measure(subject) or kinds.is_symbol(subject) or subject.pronoun):
            cost += 0.3
        cost -= 0.1
    perfect = auxiliary == "have"
    clause = Clause(
        subject, predicate, span, modal, negation, middle=middle, finite=finite, perfect=perfect
    )
    return Costly(clause, cost + 0.3 * (subject is None))


class _VerbGroup(NamedTuple):
    modal: str = ""
    negation: Word | None = None
    auxiliary: str = ""  # "do" or "have"
    middle: tuple[Modifier, ...] = ()


_PLAIN_VERB = _VerbGroup()


def _verb_group(leads: tuple[Lead, ...], *, has_subject: bool) -> _VerbGroup | None:
    """What the words before the verb say, or None if English has no such row of them."""
    if not leads:
        return _PLAIN_VERB
    modal, negation, auxiliary = "", None, ""
    middle: list[Modifier] = []
    for lead in leads:
        match lead:
            case VerbHelper("modal", word) if not auxiliary:
                if word.key == "to" and (modal or not has_subject):
                    return None
                if word.value == "must not":
                    modal, negation = "must", word
                modal = modal or word.value
                if "only" in word.key:
                    middle.append(Mark("only", word.span))
            case VerbHelper("not", word) if negation is None:
                negation = word
            case VerbHelper("auxiliary", word) if not auxiliary:
                auxiliary = "do" if word.key.startswith("d") else "have"
            case Time() | Guard() | VagueGuard() | Aside() | Mark() if _may_lead(lead, modal):
                middle.append(lead)
            case _:
                return None
    return _VerbGroup(modal, negation, auxiliary, tuple(middle))


def _may_lead(modifier: Modifier, modal: str) -> bool:
    if isinstance(modifier, Time):
        # Before the modal, "for 5 s" belongs to the subject.
        lasting = modifier.kind.startswith("for") and modifier.high is not None
        return not modifier.bare and not (lasting and not modal)
    return not (isinstance(modifier, Guard) and modifier.marker.key in ("should", "bare"))


def _disagreement(subject: Subject, verb: Word, predicate: Predicate) -> float:
    """How unlikely it is that this word is the subject's verb, and not the end of its name."""
    if verb.key == "be":
        return 0
    plural = isinstance(subject, Nouns) or (
        isinstance(subject, Noun) and (is_plural(subject.head) or subject.pronoun == "they")
    )
    if "third" in verb.forms:
        return 0.8 if plural and not isinstance(subject, Nouns) else 0
    if "base" in verb.forms and plural:
        return 0.1
    if "past" in verb.forms:
        return 0.5 if predicate.target is None else 1
    return 2.2


@rule("core", "subject lead* relation value", cost=1)
def _verb_left_out(
    span: Span, subject: Subject, leads: tuple[Lead, ...], op: str, value: Value
) -> Costly | None:
    """As in "The flow shall > 60 L/min"."""
    be = Word("be", "state", span, frozenset(("base",)))
    test = Bound(op, value, span)
    said = any(isinstance(lead, VerbHelper) and lead.role == "modal" for lead in leads)
    return _core(span, subject, leads, Predicate(test, "state", span, be)) if said else None


@rule("core", "NEGATION MODAL subject lead* predicate")
def _negative_inversion(
    span: Span,
    never: Word,
    modal: Word,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
) -> Costly | None:
    """As in "At no time shall the speed exceed …"."""
    return _core(
        span, subject, (VerbHelper("modal", modal), VerbHelper("not", never), *leads), predicate
    )


@rule("item", 'guard ","? MODAL subject lead* predicate back*')
def _only_inversion(
    span: Span,
    guard: Modifier,
    modal: Word,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
    back: tuple[Back, ...],
) -> Clause | None:
    """As in "Only when the door is shut may the lift move"."""
    core = _core(span, subject, (VerbHelper("modal", modal), *leads), predicate)
    only = isinstance(guard, Guard | VagueGuard) and guard.kind.startswith("only")
    if core is None or not only:
        return None
    clause: Clause = core.value
    return clause._replace(front=(guard,), back=flattened(back))


@rule("inverted", "subject lead* predicate back*")
def _inverted(
    span: Span,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
    back: tuple[Back, ...],
) -> Clause | Costly | None:
    should = VerbHelper("modal", Word("should", "will", span))
    core = _core(span, subject, (should, *leads), predicate)
    return core and _clause(span, core.value._replace(modal=""), back)


@rule("guard", "INVERSION inverted condition_next*", cost=0.3)
def _should(
    span: Span, marker: Word, first: Clause, rest: tuple[tuple[Link, Clause], ...]
) -> Guard | None:
    """As in "Should the pressure rise above 5 bar, …"."""
    noun = first.subject
    # In "should stop the pump", the "should" is a modal.
    if isinstance(noun, Noun) and kinds.opens_with_verb(noun) and not kinds.is_measure(noun):
        return None
    if rest and rest[-1][0].op == ",":
        return None
    return Guard("when", chain_of(first, rest, Span(first.span.start, span.end)), span, marker)


@rule("core", '"it" LINK_VERB WEATHER', cost=-0.3)
def _weather(span: Span, verb: Word, weather: Word) -> Clause:
    """In "it is night", nothing is referred to."""
    return Clause(noun_of(weather), Predicate(occurs(span), "state", span, verb), span)


@rule("core", '"there" lead* LINK_VERB object', cost=0.2)
def _there_is(span: Span, leads: tuple[Lead, ...], verb: Word, subject: Subject) -> Costly | None:
    return (
        _core(span, subject, leads, Predicate(occurs(span), "state", span, verb))
        if verb.key == "be"
        else None
    )


@rule("core", '"there" lead* LINK_VERB verbless', cost=0.2)
def _there_is_measured(
    span: Span, leads: tuple[Lead, ...], verb: Word, clause: Clause
) -> Costly | None:
    predicate = clause.predicate._replace(verb=verb)
    return _core(span, clause.subject, leads, predicate) if verb.key == "be" else None


@rule(
    "core",
    '"any|an|each|every|no" "excursion|excursions" "of|in" noun comparison lead* LAST_VERB',
    cost=-1,
)
def _excursion(
    span: Span, noun: Noun, test: Test, leads: tuple[Lead, ...], verb: Word
) -> Costly | None:
    return _core(span, noun, leads, Predicate(test, "hold", span, verb))


def _may_be_place(guard: Guard) -> bool:
    """In "store the log in flash memory", the last words are no condition."""
    if guard.marker.key != "in":
        return False
    noun = next(guard.chain.clauses()).subject
    return isinstance(noun, Noun) and not (
        kinds.is_mode(noun)
        or kinds.is_measure(noun)
        or kinds.is_event(noun)
        or noun.head in words("surroundings")
    )


@rule("clause", "core back*")
def _clause(span: Span, core: Clause, back: tuple[Back, ...]) -> Clause | Costly | None:
    if not back:
        return core
    modifiers = flattened(back)
    predicate, guards = core.predicate, guards_in(modifiers)
    if core.negation is None and any(guard.marker.key == "without" for guard in guards):
        return None
    # "Is on below 5 °C" gives a condition; "is 4 V below 5 °C" needs more words to say so.
    if any(guard.marker.key == "bare" for guard in guards) and (
        is_numeric(predicate.test)
        or word_of(predicate.test) in words("sensing")
        or core.predicate.verb is None
    ):
        return None
    handles_object = predicate.target is not None and not is_numeric(predicate.test)
    if handles_object and any(map(_may_be_place, guards)):
        return None
    if any(_strays(*pair) for pair in pairwise(modifiers)):
        return None
    if any(time.bare for time in times_in(modifiers)) and not _lasts(predicate):
        return None
    return Costly(core._replace(back=modifiers, span=span), _reach_cost(modifiers))


def _strays(before: Modifier, after: Modifier) -> bool:
    """In "if the supply is lost for up to 50 ms", the time is the condition's or nobody's."""
    capped = isinstance(after, Time) and after.kind in ("for_at_most", "for_between")
    return capped and isinstance(before, Guard) and before.chain.span.end <= after.span.start


def _lasts(predicate: Predicate) -> bool:
    """Whether a length may follow without its "for": "runs at least 2 min"."""
    goes_on = predicate.aspect in ("hold", "state") or word_of(predicate.test) in words("activity")
    return goes_on and predicate.verb is not None


def _reach_cost(modifiers: Back) -> float:
    """After a condition, and up to the next comma, a time or a place is more likely its own."""
    cost, nested = 0.0, False
    for modifier in modifiers:
        if isinstance(modifier, Mark):
            nested = nested and modifier.kind != ","
        elif nested and isinstance(modifier, Time | Place):
            cost += 0.5
        anchored = isinstance(modifier, Time) and modifier.anchor is not None
        nested |= anchored or isinstance(modifier, Guard)
    return cost
