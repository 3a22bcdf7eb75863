"""What one clause says at one instant, with no time and no condition."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

from clarifystl_models.analysis import VAGUE_NUMERICAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import grouping, names, references
from clarifystl_models.reader.meaning.amount_questions import ask_amount
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.meaning.measures import as_place, is_quantity, read_comparison
from clarifystl_models.reader.meaning.negation_questions import check_negation
from clarifystl_models.reader.meaning.states import read_level, read_mode, read_state
from clarifystl_models.reader.morphology import singular
from clarifystl_models.reader.shapes import is_numeric, occurs, times_in, word_of
from clarifystl_models.reader.syntax import (
    Bound,
    Calculation,
    Chain,
    Change,
    Clause,
    Defined,
    Distance,
    Happening,
    Mode,
    Negated,
    Noun,
    Nouns,
    Quantity,
    Range,
    Restricted,
    Same,
    State,
    Subject,
    Test,
    Tests,
    Vague,
)
from stl_grammar.tree import Edge, Formula, Not, conjunction, disjunction, negation

_BITS = {Fraction(0), Fraction(1)}


def rise(formula: Formula) -> Formula:
    if isinstance(formula, Edge):
        return formula
    return Edge("fall", formula.operand) if isinstance(formula, Not) else Edge("rise", formula)


class Atoms:
    """Reads clauses. `inner` reads a statement that stands inside one."""

    def __init__(self, context: Context, inner: Callable[[Chain], Formula]) -> None:
        self._context, self._inner = context, inner

    def literal(self, clause: Clause, *, edges: bool) -> Formula:
        """The clause with its negation. With `edges`, a verb of change gives an edge."""
        self._context.used.append(clause.predicate.span)
        if not is_negated(clause):
            return self._positive(clause, edges)
        check_negation(self._context, clause)
        return negation(self._positive(clause, edges))

    def detected(self, noun: Noun) -> Formula:
        """That an event has been noticed, as a signal apart from the event."""
        return names.flag(self._context, noun, State("notice", noun.span, True), noun.span)

    def _positive(self, clause: Clause, edges: bool) -> Formula:
        target, agent = clause.predicate.target, None
        edge = edges and clause.predicate.aspect == "edge"
        if target is None:
            return self._about(clause, clause.subject, None, edge)
        # With an object, the test is about the object, and the subject is the one who acts.
        match actor := clause.subject:
            case Nouns():
                each = [self._positive(clause._replace(subject=n), edges) for n in actor.items]
                return self._join(actor, each)
            case Calculation() | Happening():
                reason = "I cannot tell whether this acts, or is a condition."
                raise NoReadingError(actor.span, reason)
            case Restricted():
                held = self.literal(actor.clause, edges=False)
                return conjunction(held, self._positive(clause._replace(subject=actor.noun), edges))
            case Noun():
                found = references.resolve(self._context, actor, None)
                agent = found if isinstance(found, Noun) and found.words else None
        return self._about(clause, target, agent, edge)

    def _about(
        self, clause: Clause, subject: Subject | None, agent: Noun | None, edge: bool
    ) -> Formula:
        test = clause.predicate.test
        if isinstance(subject, Noun):
            subject = self._meant(clause, subject, agent)
        match subject:
            case Nouns() if _compares_its_subjects(clause):
                if len(subject.items) != 2 or subject.op != "and":
                    raise NoReadingError(subject.span, "Say which two signals are compared.")
                subject = Calculation("-", subject.items, subject.span)
            case Nouns():
                parts = [self._about(clause, noun, agent, edge) for noun in subject.items]
                return self._join(subject, parts)
            case Happening():
                return self._happening(subject, test)
            case Restricted():
                return self._restricted(clause, subject, agent, edge)
        if isinstance(test, Change):
            return self._change(clause, subject, agent, test, edge or not clause.modal)
        formula = self._test(clause, subject, agent, test)
        return rise(formula) if edge else formula

    def _meant(self, clause: Clause, noun: Noun, agent: Noun | None) -> Noun | Nouns:
        """The noun with its owner's name, or the one that it points back to."""
        context, predicate = self._context, clause.predicate
        if noun is predicate.target and isinstance(clause.subject, Noun) and _is_bare_state(noun):
            # "The drive shall change state" is about the drive's state.
            head = singular(noun.head)
            token = noun.words[0]._replace(text=head, key=head)
            noun = noun._replace(words=(*clause.subject.words, token), determiner="any")
        if noun.determiner in ("its", "their"):
            if agent and is_numeric(predicate.test):
                return noun._replace(words=agent.words + noun.words)
            if predicate.target is None:
                return references.owner_of(context, noun)
        return noun if context.explicit else references.resolve(context, noun, predicate.test)

    def _join(self, group: Nouns, parts: list[Formula]) -> Formula:
        if group.op == "count":
            enough = combinations(parts, group.at_least)
            return disjunction(*(conjunction(*some) for some in enough))
        if group.op == "neither":
            return conjunction(*map(negation, parts))
        if group.op == "and" and any(negation(part) in parts for part in parts if part != MISSING):
            raise NoReadingError(
                group.span, "These cannot hold at once, and order cannot be read here."
            )
        if group.op == "and/or":
            grouping.ask_and_or(self._context, group.link)
        return grouping.connect(group.op, parts)

    def _happening(self, subject: Happening, test: Test) -> Formula:
        inner = self._inner(subject.chain)
        if isinstance(test, Change) and not subject.is_event:
            return Edge("fall" if word_of(test.target) == "false" else "rise", inner)
        if isinstance(test, Same) or word_of(test) in ("", "detect", "observe", "true"):
            return rise(inner) if subject.is_event else inner
        raise NoReadingError(test.span, "A statement can only hold, occur or change.")

    def _restricted(
        self, clause: Clause, subject: Restricted, agent: Noun | None, edge: bool
    ) -> Formula:
        if times_in(subject.clause.back):
            raise NoReadingError(subject.span, "Give this length of time a clause of its own.")
        held = self.literal(subject.clause, edges=True)
        word = word_of(clause.predicate.test)
        if word == "" or word in words("bare_presence"):
            return held
        return conjunction(held, self._about(clause, subject.noun, agent, edge))

    def _change(
        self,
        clause: Clause,
        subject: Noun | Calculation | None,
        agent: Noun | None,
        test: Change,
        edge: bool,
    ) -> Formula:
        ends = (_number_in(test.source), _number_in(test.target))
        is_bit = isinstance(subject, Noun) and set(ends) == _BITS and kinds.is_symbol(subject)
        if is_bit and not self._context.explicit:
            state = State("true" if ends[1] else "false", test.span)
            bit = self._test(clause, subject, agent, state)
            return rise(bit) if edge else bit
        target = self._test(clause, subject, agent, test.target)
        source = self._test(clause, subject, agent, test.source)
        if not edge:
            return target
        if source == negation(target) or is_numeric(test.target):
            return rise(target)
        leaves = rise(negation(source)) if isinstance(source, Not) else Edge("fall", source)
        return conjunction(leaves, rise(target))

    def _test(
        self, clause: Clause, subject: Noun | Calculation | None, agent: Noun | None, test: Test
    ) -> Formula:
        match test:
            case Negated():
                inner = self._test(clause, subject, agent, test.test)
                # Kept as Not, a comparison that stops holding can become a falling edge.
                falls = clause.predicate.aspect == "edge" and not clause.modal
                return Not(inner) if falls and not isinstance(inner, Not) else negation(inner)
            case Tests():
                parts = [self._test(clause, subject, agent, item) for item in test.items]
                return self._join(Nouns(test.op, (), test.span, test.link), parts)
            case Defined():
                return self._inner(test.chain)
            case Same() if isinstance(subject, Noun) and subject.words:
                return self._simple(clause, subject, agent, occurs(test.span))
            case Same() | Change():
                raise NoReadingError(test.span, "It is not said what this refers to.")
            case Vague():
                return self._vague(clause, subject, agent, test)
        return self._simple(clause, subject, agent, test)

    def _simple(
        self,
        clause: Clause,
        subject: Noun | Calculation | None,
        agent: Noun | None,
        test: Bound | Range | Distance | State | Mode,
    ) -> Formula:
        context, span = self._context, _span_of(clause, subject, test)
        if isinstance(subject, Noun) and isinstance(test, Bound):
            test = as_place(context, subject, test) or test
        if isinstance(test, Bound | Range | Distance):
            formula = read_comparison(context, clause, subject, test)
        elif isinstance(subject, Calculation):
            raise NoReadingError(test.span, "A number must be compared with something.")
        elif isinstance(test, Mode):
            formula = read_mode(context, subject, test, span)
        else:
            formula = read_state(context, clause, subject, agent, test, span)
        context.parts.append((span, formula))
        return formula

    def _vague(
        self, clause: Clause, subject: Noun | Calculation | None, agent: Noun | None, test: Vague
    ) -> Formula:
        """Asks for the number, unless the word is plain when said of this subject."""
        context, plain = self._context, test.plain
        if isinstance(subject, Noun) and plain:
            if test.kind == "grade" and isinstance(plain, State) and not plain.manner:
                if plain.word in ("high", "low") and _is_logic_line(clause, subject):
                    span = Span(subject.span.start, test.span.end)
                    return read_level(context, subject, plain, span)
                named = subject.head in words("enum_noun") or plain.word in words("plain_state")
                if named or (test.direction == "measure" and not kinds.is_measure(subject)):
                    return self._test(clause, subject, agent, plain)
            if test.kind == "trend" and not _may_grow(subject, plain):
                return self._test(clause, subject, agent, plain)
        asked = plain.span if plain and test.kind == "trend" else test.span
        if plain and context.is_waived(VAGUE_NUMERICAL, asked):
            return self._test(clause, subject, agent, plain)
        ask_amount(context, clause, subject.span if subject else None, test)
        return MISSING


def _span_of(clause: Clause, subject: Noun | Calculation | None, test: Test) -> Span:
    """The words of one atom. A subject that is borrowed from an earlier clause is left out."""
    if subject is None:
        return test.span
    start = subject.span.start if clause.span.start <= subject.span.start else test.span.start
    return Span(min(start, test.span.start), max(test.span.end, subject.span.end))


def _is_bare_state(noun: Noun) -> bool:
    return len(noun.words) == 1 and not noun.tail and singular(noun.head) in ("state", "mode")


def _number_in(test: Test) -> Fraction | None:
    return (
        test.value.value if isinstance(test, Bound) and isinstance(test.value, Quantity) else None
    )


def _compares_its_subjects(clause: Clause) -> bool:
    """As in "A and B shall differ by less than 2 V"."""
    test, verb = clause.predicate.test, clause.predicate.verb
    if not isinstance(test, Distance) or test.centre is not None or verb is None:
        return False
    return (
        verb.key in words("differ_verb") or verb.key in words("track_verb") or verb.key == "agree"
    )


def _is_logic_line(clause: Clause, noun: Noun) -> bool:
    """Whether "high" and "low" are the noun's two levels, and stand for no number."""
    switches = kinds.is_symbol(noun) and clause.predicate.aspect in ("edge", "move")
    if not switches and noun.head not in words("logic_line"):
        return False
    return not kinds.is_measure(noun._replace(words=noun.words[:-1]))


def _may_grow(noun: Noun, verb: Test) -> bool:
    """A pressure that drops is vague; a link that drops, or a barrier that rises, is an event."""
    return is_quantity(noun) or word_of(verb) not in words("moving_trend")
