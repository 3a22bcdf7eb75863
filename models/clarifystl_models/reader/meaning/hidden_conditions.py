"""Conditions that no "if" or "when" marks: they sit in a demand's subject, object or verb."""

from __future__ import annotations

from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import bare_noun, guards_in, is_numeric, word_of
from clarifystl_models.reader.syntax import (
    Bound,
    Chain,
    Change,
    Clause,
    Guard,
    Happening,
    Noun,
    Nouns,
    Predicate,
    Range,
    Restricted,
    Same,
    State,
    Time,
    Word,
    alone,
)


def implicit_guard(kind: str, chain: Chain) -> Guard:
    return Guard(kind, chain, chain.span, Word("", "", chain.span))


def take_conditions(clause: Clause, *, opens_row: bool) -> tuple[Clause, list[Guard]]:
    """The clause without the conditions that it hides, and those conditions."""
    subject, predicate = clause.subject, clause.predicate
    if not isinstance(subject, Restricted):
        clause, guards = _take_cause(clause)
    elif demand := _restriction_as_demand(clause, subject, opens_row):
        return demand, []
    else:
        clause, guards = _take_restriction(clause, subject)
    if isinstance(predicate.test, Change) and _source_matters(predicate.test):
        source = predicate._replace(test=predicate.test.source, aspect="state", modifiers=())
        before = clause._replace(predicate=source, front=(), middle=(), back=(), negation=None)
        guards.append(implicit_guard("while", alone(before)))
    return clause, guards


def starts_its_own_clock(noun: Noun, state: State, deadline: Time) -> bool:
    """As in "detect X within 2 s" and "each request shall be answered within 2 s"."""
    determiner, first = noun.determiner, noun.words[0].key if noun.words else ""
    if state.word in words("detect_verb"):
        return True
    answered = state.word in words("answer_act")
    if answered and determiner in ("a", "an", "all", "") and kinds.is_event(noun):
        return True
    if determiner not in ("a", "an", "any", "each", "every"):
        return False
    if len(noun.words) > 1 and first in words("arisen_state"):
        return True
    each = determiner not in ("a", "an") or kinds.is_event(noun) or first.endswith("ed")
    return each and (answered or deadline.kind == "eventually")


def _restriction_as_demand(clause: Clause, subject: Restricted, opens_row: bool) -> Clause | None:
    """The clause, where what restricts its subject is itself what is demanded."""
    predicate, restriction = clause.predicate, subject.clause.predicate
    word = word_of(predicate.test)
    held = restriction._replace(span=predicate.span, negated=predicate.negated)
    has = word in words("have_verb") or word in ("available", "present")
    supplies = has and word not in ("detect", "report", "indicate")
    if supplies and predicate.target is None and restriction.verb is None:
        # "A flow of 5 L/min shall be kept."
        return clause._replace(subject=subject.noun, predicate=held)
    if isinstance(predicate.test, Same) and opens_row:
        # "A current above 5 A shall not last …"
        noun = subject.noun._replace(determiner="")
        return clause._replace(subject=noun, predicate=held._replace(aspect="hold"))
    return None


def _take_restriction(clause: Clause, subject: Restricted) -> tuple[Clause, list[Guard]]:
    """As in "a pump that overheats shall stop"."""
    inner, test = subject.clause, subject.clause.predicate.test
    measured = is_numeric(test) and inner.predicate.verb is None
    causes = clause.predicate.target is not None and (
        measured or kinds.is_event(subject.noun) or bool(inner.back)
    )
    happens = causes or (inner.finite and inner.predicate.aspect != "state")
    rest = clause._replace(subject=None if causes else subject.noun)
    runs = isinstance(test, State) and test.word in ("run", "operate") and not test.tail
    if runs and guards_in(clause.middle):  # "running in eco mode" says only which mode
        return rest, []
    return rest, [implicit_guard("when" if happens else "while", alone(inner))]


def _take_cause(clause: Clause) -> tuple[Clause, list[Guard]]:
    subject, predicate = clause.subject, clause.predicate
    acts = predicate.target is not None
    match subject:
        case Happening() if acts:
            cause = subject.chain
        case Nouns() if acts and any(_is_cause(noun, predicate) for noun in subject.items):
            cause = alone(bare_noun(subject))
        case Noun() if acts and _is_cause(subject, predicate):
            if subject.determiner == "no":  # the subject stays, since it carries the negation
                event = bare_noun(subject._replace(determiner=""))
                return clause, [implicit_guard("when", alone(event))]
            cause = alone(bare_noun(subject))
        case Noun() if _holds_condition(subject, predicate):
            guard = implicit_guard("while", alone(bare_noun(subject)))
            return clause._replace(subject=subject._replace(tail=())), [guard]
        case _:
            return clause, []
    return clause._replace(subject=None), [implicit_guard("when", cause)]


def _source_matters(change: Change) -> bool:
    """A change "from standby to run" is due only in standby; "from off to on" says no more."""
    two_valued = word_of(change.source) in ("true", "false", "on", "off")
    return not two_valued and not isinstance(change.target, Bound | Range)


def _holds_condition(subject: Noun, predicate: Predicate) -> bool:
    """Whether only some of its kind are meant: "a truck with raised forks"."""
    naming = ("of", "for", "to", "from", "between", "and")
    limiting = [noun for preposition, noun in subject.tail if preposition not in naming]
    if not limiting or kinds.is_measure(subject):
        return False
    acts = predicate.target is not None and any(noun.determiner != "the" for noun in limiting)
    return acts or subject.determiner in ("a", "an", "any", "each", "every")


def _is_cause(subject: Noun, predicate: Predicate) -> bool:
    """In "a fault shall trip the breaker", the subject is the trigger, and not one who acts."""
    if not subject.words:
        return False
    verb = predicate.verb.key if predicate.verb else ""
    if verb == "lead to" or kinds.is_event(subject):
        return True
    if subject.determiner == "the":
        return False
    return verb in ("cause", "result in") or (len(subject.words) > 1 and _is_described(subject))


def _is_described(noun: Noun) -> bool:
    """As in "an open door", "a blocked filter" or "pressing start"."""
    first = noun.words[0].key
    if first in words("plain_state") or first in words("graded"):
        return True
    if first.endswith("ed"):
        return analyse(first).known
    return (
        not noun.determiner and first.endswith("ing") and analyse(first).lemma in words("handling")
    )
