"""What one clause says at one instant, with no time and no condition."""

from __future__ import annotations

import re
from itertools import combinations
from typing import TYPE_CHECKING

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_NUMERICAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import grouping, names, references
from clarifystl_models.reader.meaning.amount_questions import ask_amount, ask_graded_noun
from clarifystl_models.reader.meaning.comparisons import Comparison
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.morphology import is_plural, singular
from clarifystl_models.reader.shapes import is_numeric
from clarifystl_models.reader.syntax import (
    Bound,
    Calculation,
    Chain,
    Change,
    Clause,
    Defined,
    Distance,
    Happening,
    Mark,
    Mode,
    Negated,
    Noun,
    Nouns,
    Place,
    Range,
    Restricted,
    Same,
    State,
    Subject,
    Test,
    Tests,
    Time,
    Vague,
)
from clarifystl_models.reader.tokens import Token
from stl_grammar.tree import Edge, Formula, Not, conjunction, disjunction, negation

if TYPE_CHECKING:
    from collections.abc import Callable

_MEASURED = {
    "length": "distance",
    "rotation": "speed",
    "level": "noise",
    "length/time2": "acceleration",
}


def is_negated(clause: Clause) -> bool:
    """Whether the clause denies its test: by "not", "never", "no X" or a verb such as "prevent"."""
    subjects = (clause.subject, clause.predicate.target)
    count = sum(isinstance(s, Noun) and s.determiner == "no" for s in subjects)
    count += sum(isinstance(m, Mark) and m.kind == "not" for m in clause.front)
    return (count + bool(clause.negation) + clause.predicate.negated) % 2 == 1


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
        negated = is_negated(clause)
        if negated:
            self._check_negation(clause)
        formula = self._positive(clause, edges)
        return negation(formula) if negated else formula

    def detected(self, noun: Noun) -> Formula:
        """That an event has been noticed, as a signal apart from the event."""
        return names.flag(self._context, noun, State("notice", noun.span, True), noun.span)

    def _positive(self, clause: Clause, edges: bool) -> Formula:
        predicate = clause.predicate
        subject, agent = predicate.target or clause.subject, None
        if predicate.target is not None and isinstance(clause.subject, Nouns):
            each = (self._positive(clause._replace(subject=n), edges) for n in clause.subject.items)
            if not clause.modal or clause.subject.op != "and":
                return self._join(clause.subject, list(each))
        if predicate.target is not None and isinstance(clause.subject, Calculation | Happening):
            raise NoReadingError(
                clause.subject.span, "I cannot tell whether this acts, or is a condition."
            )
        if predicate.target is not None and isinstance(clause.subject, Restricted):
            held = self.literal(clause.subject.clause, edges=False)
            return conjunction(
                held, self._positive(clause._replace(subject=clause.subject.noun), edges)
            )
        if predicate.target is not None and isinstance(clause.subject, Noun):
            found = references.resolve(self._context, clause.subject, None)
            agent = found if isinstance(found, Noun) and found.words else None
        return self._about(clause, subject, agent, edges and predicate.aspect == "edge")

    def _about(
        self, clause: Clause, subject: Subject | None, agent: Noun | None, edge: bool
    ) -> Formula:
        context, test = self._context, clause.predicate.test
        if (
            isinstance(subject, Noun)
            and isinstance(clause.subject, Noun)
            and clause.predicate.target is subject
        ) and (
            len(subject.words) == 1
            and singular(subject.head) in ("state", "mode")
            and not subject.tail
        ):
            head = subject.words[0]._replace(
                text=singular(subject.head), key=singular(subject.head)
            )
            subject = subject._replace(words=(*clause.subject.words, head), determiner="any")
        if isinstance(subject, Noun):
            if subject.determiner in ("its", "their") and agent and is_numeric(test):
                subject = subject._replace(words=agent.words + subject.words)
            elif subject.determiner in ("its", "their") and clause.predicate.target is None:
                subject = references.owner_of(context, subject)
            elif not context.explicit:
                subject = references.resolve(context, subject, test)
        match subject:
            case Nouns() if (
                isinstance(test, Distance) and test.centre is None and _compares(clause)
            ):
                if len(subject.items) != 2 or subject.op != "and":
                    raise NoReadingError(subject.span, "Say which two signals are compared.")
                subject = Calculation("-", subject.items, subject.span)
            case Nouns():
                parts = [self._about(clause, noun, agent, edge) for noun in subject.items]
                return self._join(subject, parts)
            case Happening():
                return self._happening(subject, test)
            case Restricted():
                if any(isinstance(m, Time) for m in subject.clause.back):
                    raise NoReadingError(
                        subject.span, "Give this length of time a clause of its own."
                    )
                held = self.literal(subject.clause, edges=True)
                if isinstance(test, State) and test.word in (
                    "",
                    "detect",
                    "present",
                    "measure",
                    "sense",
                    "maintain",
                    "keep",
                    "provide",
                    "reach",
                    "achieve",
                    "available",
                    "deliver",
                    "apply",
                ):
                    return held
                return conjunction(held, self._about(clause, subject.noun, agent, edge))
        if isinstance(test, Change):
            return self._change(clause, subject, agent, test, edge or not clause.modal)
        formula = self._test(clause, subject, agent, test)
        return rise(formula) if edge else formula

    def _join(self, group: Nouns, parts: list[Formula]) -> Formula:
        if group.op == "count":
            return disjunction(
                *(conjunction(*some) for some in combinations(parts, group.at_least))
            )
        if group.op == "neither":
            return conjunction(*map(negation, parts))
        if group.op == "and/or":
            grouping.ask_and_or(self._context, group.link)
        return conjunction(*parts) if group.op == "and" else disjunction(*parts)

    def _happening(self, subject: Happening, test: Test) -> Formula:
        inner = self._inner(subject.chain)
        if isinstance(test, Change) and not subject.is_event:
            falls = isinstance(test.target, State) and test.target.word == "false"
            return Edge("fall" if falls else "rise", inner)
        if isinstance(test, Same) or (
            isinstance(test, State) and test.word in ("", "detect", "observe", "true")
        ):
            return rise(inner) if subject.is_event else inner
        raise NoReadingError(test.span, "A statement can only hold, occur or change.")

    def _change(
        self,
        clause: Clause,
        subject: Noun | Calculation | None,
        agent: Noun | None,
        test: Change,
        edge: bool,
    ) -> Formula:
        ends = [
            getattr(getattr(end, "value", None), "value", None)
            for end in (test.source, test.target)
        ]
        if (
            isinstance(subject, Noun)
            and ends in ([0, 1], [1, 0])
            and kinds.is_symbol(subject)
            and not self._context.explicit
        ):
            bit = self._test(
                clause, subject, agent, State("true" if ends[1] else "false", test.span)
            )
            return rise(bit) if edge else bit
        target = self._test(clause, subject, agent, test.target)
        source = self._test(clause, subject, agent, test.source)
        if not edge:
            return target
        if source == negation(target) or is_numeric(test.target):
            return rise(target)
        return conjunction(
            rise(negation(source)) if isinstance(source, Not) else Edge("fall", source),
            rise(target),
        )

    def _test(
        self, clause: Clause, subject: Noun | Calculation | None, agent: Noun | None, test: Test
    ) -> Formula:
        context = self._context
        match test:
            case Negated():
                inner = self._test(clause, subject, agent, test.test)
                return (
                    Not(inner)
                    if clause.predicate.aspect == "edge"
                    and not isinstance(inner, Not)
                    and not clause.modal
                    else negation(inner)
                )
            case Tests():
                parts = [self._test(clause, subject, agent, item) for item in test.items]
                return self._join(Nouns(test.op, (), test.span, test.link), parts)
            case Defined():
                return self._inner(test.chain)
            case Same() | Change():
                if isinstance(test, Same) and isinstance(subject, Noun) and subject.words:
                    return self._test(clause, subject, agent, State("", test.span))
                raise NoReadingError(test.span, "It is not said what this refers to.")
            case Vague():
                return self._vague(clause, subject, agent, test)
        start = (
            subject.span.start
            if subject and clause.span.start <= subject.span.start
            else test.span.start
        )
        span = Span(
            min(start, test.span.start), max(test.span.end, subject.span.end if subject else 0)
        )
        if (
            isinstance(subject, Noun)
            and isinstance(test, Bound)
            and (place := _as_place(context, subject, test))
        ):
            test = place
        if isinstance(test, Bound | Range | Distance):
            formula = self._compare(clause, subject, test)
        elif isinstance(subject, Calculation):
            raise NoReadingError(test.span, "A number must be compared with something.")
        elif isinstance(test, Mode):
            formula = self._mode(subject, test, span)
        else:
            formula = self._state(clause, subject, agent, test, span)
        context.parts.append((span, formula))
        return formula

    def _compare(
        self, clause: Clause, subject: Noun | Calculation | None, test: Bound | Range | Distance
    ) -> Formula:
        if subject is None:
            raise NoReadingError(test.span, "It is not said what is compared.")
        if isinstance(subject, Noun):
            if subject.pronoun:
                return MISSING
            subject = self._measure(clause, subject, test)
            ask_graded_noun(self._context, subject, is_flag=False)
            if subject.head == "magnitude" and len(subject.words) > 1:
                subject = Calculation(
                    "abs", (subject._replace(words=subject.words[:-1]),), subject.span
                )
            elif (
                subject.words
                and subject.words[0].key == "absolute"
                and subject.head
                not in ("pressure", "humidity", "temperature", "altitude", "position")
                and len(subject.words) > 1
            ):
                subject = Calculation(
                    "abs", (subject._replace(words=subject.words[1:]),), subject.span
                )
        if any(isinstance(m, Mark) and m.kind == "absolute" for m in clause.back):
            if not isinstance(subject, Calculation) or subject.op != "distance":
                subject = Calculation("abs", (subject,), subject.span)
        if (
            isinstance(subject, Noun)
            and subject.words
            and isinstance(test, Bound)
            and test.op == "to"
        ):
            # "Maximum jitter: 5 ms" is a limit on the jitter.
            if (
                (op := words("extreme").get(subject.words[0].key))
                and len(subject.words) > 1
                and not re.search("(?:ct|t|s)[ai]ble$", subject.words[1].key)
            ):
                subject, test = subject._replace(words=subject.words[1:]), test._replace(op=op)
        if (
            isinstance(subject, Noun)
            and isinstance(test, Distance)
            and isinstance(test.centre, Noun)
        ):
            things = not any(
                kinds.is_measure(n) or kinds.is_symbol(n) or n.head in words("limit_noun")
                for n in (subject, test.centre)
            )
            if (
                things
                and references.measured_kind(test) == "length"
                and test.centre.head not in ("target", "setpoint")
            ):
                distance = Token(
                    "word", "distance", "distance", subject.span
                )  # "within 3 m of the wall"
                subject = subject._replace(
                    words=(*subject.words, distance), tail=(("to", test.centre),)
                )
                test = Bound(test.op, test.amount, test.span)
        return Comparison(self._context, subject, test).formula(clause.predicate.aspect)

    def _measure(self, clause: Clause, noun: Noun, test: Test) -> Noun:
        """The name of what is measured, which the verb, the unit or a late phrase may complete."""
        tail = clause.predicate.tail + tuple(m.tail for m in clause.back if isinstance(m, Place))
        added = ""
        if tail and tail[0][0] == "instead":
            noun, tail = (
                noun if kinds.is_measure(noun) or kinds.is_symbol(noun) else tail[0][1],
                tail[1:],
            )
        elif tail and tail[0][0] == "part":
            added, tail = tail[0][1].determiner, tail[1:]
        elif tail and tail[0][0] == "by unit":
            kind, tail = references.measured_kind(test) or "", tail[1:]
            added = _MEASURED.get(kind, kind)
            if not added.isalpha() or added in ("ratio", "other", "time", "steps"):
                added = clause.predicate.verb.key if clause.predicate.verb else ""
        elif (
            noun.words
            and not kinds.is_measure(noun)
            and not kinds.is_symbol(noun)
            and not noun.tail
        ):
            added = words("measured_by").get(
                self._context.words(test.span).removeprefix("no ").split(" ")[0], ""
            )
        if added and noun.head != added:
            noun = noun._replace(words=(*noun.words, Token("word", added, added, noun.span)))
        elif not noun.determiner and noun.words and singular(noun.head) in words("measure"):
            head = singular(noun.head)  # "at speeds above …"
            if head != noun.head and noun.words[-1].key == noun.head:
                noun = noun._replace(
                    words=(*noun.words[:-1], noun.words[-1]._replace(text=head, key=head))
                )
        return noun._replace(tail=noun.tail + tail) if tail else noun

    def _state(
        self, clause: Clause, noun: Noun | None, agent: Noun | None, state: State, span: Span
    ) -> Formula:
        context = self._context
        if noun is not None and noun.pronoun:
            return MISSING
        if noun and not state.verbal and not state.tail and _grades(context, noun, state):
            ask_amount(context, clause, noun.span, Vague("grade", state.span))
            return MISSING
        places = tuple(m.tail for m in clause.back if isinstance(m, Place))
        state = state._replace(tail=state.tail + places)
        if (
            any(isinstance(m, Time) and m.kind == "together" for m in clause.modifiers)
            and noun
            and is_plural(noun.head)
        ) and noun is (clause.predicate.target or clause.subject):
            state = state._replace(manner=("all", *state.manner))
        if (
            noun
            and any(
                token.key in ("third", "fourth", "fifth", "tenth")
                for token in (*noun.words[:1], *(agent.words if agent else ()))
            )
            and not state.written
        ):
            raise NoReadingError(noun.span, "STL cannot count events. Name a counter as a signal.")
        nouns = (noun, *(part for _, part in state.tail))
        if any(ask_graded_noun(context, part, is_flag=True) for part in nouns if part):
            return MISSING
        if noun and not state.tail and not state.manner and _is_value(context, noun, state):
            return names.has_value(context, names.name_of(context, noun), state.written, span)
        return names.flag(
            context, noun, state, span, self._needed_agent(clause, agent, noun, state)
        )

    def _needed_agent(
        self, clause: Clause, agent: Noun | None, noun: Noun | None, state: State
    ) -> Noun | None:
        """Who acts is no part of a name, unless it alone tells two signals apart."""
        if agent is None or noun is None:
            return None
        labelled = len(agent.words) > 1 and (
            len(agent.words[-1].text) <= 2
            or agent.words[-1].text[-1].isdigit()
            or agent.words[0].key in words("contrast")
        )
        key = "_".join((*names.name_words(noun), state.word))
        who = "_".join(names.name_words(agent))
        other = self._context.memory.agents.setdefault(key, who) != who
        verb = state.word.split(" ")[0]
        # In a condition, "the train enters the tunnel" is about the train as much as the tunnel.
        operates = state.word in words("state") or any(
            verb in words(name) for name in ("operating", "detect_verb", "send_verb", "signal_verb")
        )
        matters = not operates and (
            verb in words("intransitive")
            or (
                not clause.modal
                and clause.subject is not None
                and agent.head not in words("person")
            )
        )
        return agent if labelled or other or matters else None

    def _mode(self, subject: Noun | None, mode: Mode, span: Span) -> Formula:
        context, noun = self._context, mode.noun
        if (subject is not None and subject.pronoun) or ask_graded_noun(
            context, noun, is_flag=True
        ):
            return MISSING
        outside = mode.preposition in ("outside", "outside of", "out of")
        formula = self._inside_mode(subject, mode, span)
        return negation(formula) if outside else formula

    def _inside_mode(self, subject: Noun | None, mode: Mode, span: Span) -> Formula:
        context, noun = self._context, mode.noun
        plain = not noun.tail and not noun.determiner
        if (
            (
                subject
                and plain
                and len(noun.words) == 1
                and noun.head in (*words("plain_state"), "high", "low")
            )
            and not context.explicit
            and not mode.preposition
        ):
            return self._level(
                subject, State("close" if noun.head == "closed" else noun.head, mode.span), span
            )
        if not context.explicit and (formula := names.declared_mode(context, noun, span)):
            return formula
        if subject and (
            context.explicit or subject.head in words("enum_noun") or kinds.is_symbol(subject)
        ):
            value = (
                noun._replace(words=noun.words[:-1])
                if len(noun.words) > 1 and kinds.is_mode(noun)
                else noun
            )
            return names.has_value(
                context, names.name_of(context, subject), names.name_of(context, value), span
            )
        if subject is None or (
            kinds.is_mode(noun) and len(noun.words) > 1 and len(subject.words[-1].text) > 2
        ):
            return names.flag(context, noun, State("", mode.span), span)
        preposition = mode.preposition if mode.preposition in ("at", "on", "under") else "in"
        return names.flag(context, subject, State("", mode.span, tail=((preposition, noun),)), span)

    def _level(self, noun: Noun, state: State, span: Span) -> Formula:
        if state.word == "low":
            return negation(names.flag(self._context, noun, state._replace(word="high"), span))
        return names.flag(self._context, noun, state, span)

    def _vague(
        self, clause: Clause, subject: Noun | Calculation | None, agent: Noun | None, test: Vague
    ) -> Formula:
        context, plain = self._context, test.plain
        if (
            isinstance(subject, Noun)
            and isinstance(plain, State)
            and test.kind == "grade"
            and not plain.manner
        ):
            logic = subject.head in words("logic_line") or (
                kinds.is_symbol(subject) and clause.predicate.aspect in ("edge", "move")
            )
            if (
                plain.word in ("high", "low")
                and logic
                and not kinds.is_measure(subject._replace(words=subject.words[:-1]))
            ):
                return self._level(subject, plain, Span(subject.span.start, test.span.end))
            named = subject.head in words("enum_noun") or plain.word in words("plain_state")
            if named or (test.direction == "measure" and not kinds.is_measure(subject)):
                return self._test(clause, subject, agent, plain)
        if (
            isinstance(subject, Noun)
            and plain
            and test.kind == "trend"
            and not _may_grow(subject, plain)
        ):
            return self._test(clause, subject, agent, plain)
        asked = plain.span if plain and test.kind == "trend" else test.span
        if plain and context.is_waived(VAGUE_NUMERICAL, asked):
            return self._test(clause, subject, agent, plain)
        ask_amount(context, clause, subject.span if subject else None, test)
        return MISSING

    def _check_negation(self, clause: Clause) -> None:
        """ "Not" over "and" may deny each part, or only both together."""
        context, test = self._context, clause.predicate.test
        together = any(isinstance(m, Time) and m.kind == "together" for m in clause.modifiers)
        together |= any(
            isinstance(m, Mark) and m.kind == "both"
            for m in clause.middle + clause.predicate.modifiers
        )
        group = clause.predicate.target or clause.subject
        if together or context.explicit:
            return
        if (
            isinstance(test, Tests)
            and test.op == "and"
            and not test.marked
            and not is_numeric(test)
        ):
            _ask_negated_states(context, test)
        elif isinstance(group, Nouns) and group.op == "and" and not group.marked:
            _ask_negated_nouns(context, clause, group)
        elif (
            isinstance(group, Noun)
            and group is clause.subject
            and group.determiner.startswith(("both", "all", "every"))
        ) and (word := re.compile(r"\bnot\b").search(context.text, group.span.end, test.span.end)):
            _ask_negated_all(context, clause, group, Span(*word.span()))


def _compares(clause: Clause) -> bool:
    verb = clause.predicate.verb
    return verb is not None and verb.key in (*words("differ_verb"), *words("track_verb"), "agree")


def _may_grow(noun: Noun, verb: Test) -> bool:
    """A pressure that drops is vague; a link that drops, or a barrier that rises, is an event."""
    moves = isinstance(verb, State) and verb.word in (
        "drop",
        "rise",
        "fall",
        "raise",
        "lower",
        "go down",
        "go up",
        "degrade",
        "boost",
    )
    return kinds.is_measure(noun) or kinds.is_symbol(noun) or not moves


def _is_value(context: Context, noun: Noun, state: State) -> bool:
    if state.word in ("", "true", "false") or not state.written:
        return False
    if context.explicit:
        return True
    if state.word in words("state") or state.word in words("plain_state"):
        return False
    spelt_as_value = state.written.isupper() or "_" in state.written
    return spelt_as_value or (noun.head in words("enum_noun") and not state.verbal)


def _ask_negated_states(context: Context, test: Tests) -> None:
    *first, last = (context.words(item.span) for item in test.items)
    start = context.text.rfind("not ", 0, test.span.start)
    others = ", ".join(first)
    choices = [
        Choice(
            "not both",
            ((at(test.span.start), "both "),),
            r"not both|together|same time|\bboth\b|at once",
        ),
        Choice("neither", ((test.link, "or"),), r"neither|none|each"),
    ]
    if start + 4 == test.span.start:
        edit = (Span(start, test.span.end), f"{last} and not {others}")
        choices.append(Choice(f"{last}, and not {others}", (edit,), r"\bonly\b|\bbut\b"))
    question = (
        f"Does “not” mean not both {others} and {last}, neither of them, or only not {others}?"
    )
    context.doubt(Gap(AMBIGUOUS_SEMANTIC, test.span, question, None, tuple(choices)))


def _ask_negated_nouns(context: Context, clause: Clause, group: Nouns) -> None:
    end = clause.predicate.span.end
    neither: tuple[tuple[Span, str], ...] = ((group.link, "or"),)
    start = (
        clause.negation.span.start
        if clause.negation
        else context.text.find("not ", group.span.end, end)
    )
    if (
        group is clause.subject
        and context.text[start : start + 4] == "not "
        and len(group.items) == 2
    ):
        neither = (
            (at(group.span.start), "neither "),
            (group.link, "nor"),
            (Span(start, start + 4), ""),
        )
    choices = (
        Choice(
            "not both at the same time",
            ((at(end), " at the same time"),),
            r"not both|together|same time|simultan|at once|one (?:at a time|may|can|of them may)",
        ),
        Choice(
            "neither of them",
            neither,
            r"neither|none|each|both (?:must|shall|stay|remain|are|have)",
        ),
    )
    question = f"For {context.phrase(group.span)}: is it ruled out for each of them, or only for all at once?"
    context.doubt(Gap(AMBIGUOUS_SEMANTIC, group.span, question, None, choices))


def _ask_negated_all(context: Context, clause: Clause, noun: Noun, word: Span) -> None:
    """ "All doors shall not be open"."""
    determiner = Span(noun.span.start, noun.words[0].span.start - 1)
    choices = (
        Choice("none of them", ((determiner, "no"), (word, "")), r"none|neither|\bno\b|each"),
        Choice(
            "not all at the same time",
            ((at(clause.predicate.span.end), " at the same time"),),
            r"not (?:all|both)|together|same time|at once",
        ),
    )
    question = f"For {context.phrase(noun.span)}: is it ruled out for each of them, or only for all at once?"
    context.doubt(Gap(AMBIGUOUS_SEMANTIC, noun.span, question, None, choices))


def _as_place(context: Context, subject: Noun, test: Bound) -> State | None:
    """ "The trolley is over the walkway" compares no numbers."""
    value, word = test.value, context.words(test.span).split(" ")[0]
    if not isinstance(value, Noun) or word not in (
        "over",
        "under",
        "above",
        "below",
        "beyond",
        "past",
        "beneath",
    ):
        return None
    amounts = (
        kinds.is_measure(n)
        or kinds.is_symbol(n)
        or n.head in words("limit_noun")
        or n.head in ("target", "baseline", "setting", "reference")
        for n in (subject, value)
    )
    return (
        None
        if any(amounts) or context.explicit or subject.pronoun
        else State("", test.span, tail=((word, value),))
    )


def _grades(context: Context, noun: Noun, state: State) -> bool:
    """ "The wind is calm": any adjective said of a quantity stands for a number."""
    known = state.word in (
        *words("plain_state"),
        *words("state"),
        *words("on_off"),
        *words("signal_state"),
        "",
    )
    quantity = noun.head in words("measure") and noun.head not in words("measure_or_thing")
    named = not state.written.islower() or context.explicit or "_" in state.written
    return quantity and not (
        known or named or noun.tail or context.is_waived(VAGUE_NUMERICAL, state.span)
    )
