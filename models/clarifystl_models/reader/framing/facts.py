"""From one clause to what it says of one instant."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from clarifystl_models.analysis import VAGUE_NUMERICAL, SignalUse, Span
from clarifystl_models.reader import account
from clarifystl_models.reader.frame import MISSING
from clarifystl_models.reader.framing import names, quantities, references
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.items import is_negated
from clarifystl_models.reader.framing.states import as_state_name, read_mode, read_state
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Bound,
    Calculation,
    Clause,
    Grade,
    Group,
    Mode,
    Move,
    Near,
    Noun,
    Opposite,
    Range,
    Same,
    State,
    Test,
    Tests,
    Thing,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.lower import rise
from clarifystl_models.reader.questions import amounts, scope
from clarifystl_models.reader.questions.amounts import Site
from clarifystl_models.reader.questions.definitions import defined_test
from clarifystl_models.reader.text.morphology import is_plural
from clarifystl_models.reader.text.tokens import Token
from clarifystl_models.reader.vocabulary import name_key
from stl_grammar.tree import Compare, Flag, Formula, Junction, conjunction, disjunction, negation


def things_in(thing: Thing | None) -> list[Noun]:
    if isinstance(thing, Group):
        return [noun for item in thing.items for noun in things_in(item)]
    return [thing] if isinstance(thing, Noun) else []


class FactReader:
    def __init__(self, context: Context, site: Site, *, together: bool, formal: bool) -> None:
        """`formal` says that the clause speaks outright of instants, and so of a change as one."""
        self._formal = formal
        self._context, self._site, self._clause = context, site, site.clause
        self._negated, self._together = is_negated(site.clause), together
        self.source: Formula | None = None  # the state that a demanded change starts from

    def formula(self) -> Formula:
        clause = self._clause
        test = clause.test or State("", clause.span)
        formula = self._about(clause.topic, test)
        for agent in things_in(clause.subject) if clause.object is not None else ():
            account.check_agent(self._context, agent)
        return _denied(formula) if self._negated else formula

    def _about(self, topic: Thing | None, test: Test) -> Formula:
        context, clause = self._context, self._clause
        if isinstance(topic, Noun):
            context.used += [token.span for token in topic.words] or [topic.span] * (not topic.tail)
            topic = (
                references.resolved(context, clause, topic, test)
                if self._needs(topic, test)
                else None
            )
            if topic is None and clause.topic is not None and self._needs(clause.topic, test):
                return MISSING
        if isinstance(topic, Group):
            return self._of_group(topic, test)
        if (
            isinstance(topic, Noun)
            and topic.determiner in ("both", "all", "all the")
            and clause.negation
            and clause.object is None
            and not self._together
            and topic.determiner == "both"
        ):
            scope.ask_denied_both(context, clause, topic)
        if (
            self._together
            and getattr(clause.topic, "op", "") != "and"
            and isinstance(topic, Noun)
            and isinstance(test, State)
            and is_plural(topic.head)
        ):
            test = test._replace(
                manner=(topic.words[0]._replace(text="together", key="together"), *test.manner)
            )
        formula = self._test(topic, test)
        if topic is not None:
            references.remember(context, clause, topic, test)
        stays_in = self._negated and isinstance(test, Opposite) and isinstance(test.test, Mode)
        changes = clause.event or (
            clause.aspect == "edge"
            and (stays_in or not self._site.demanded or kinds.is_formal(topic) or self._formal)
        )
        return rise(formula) if changes and not isinstance(test, Move) else formula

    def _needs(self, topic: Thing, test: Test) -> bool:
        """The "it" of "it is raining" or "it enters standby mode" is in no signal's name."""
        if not isinstance(topic, Noun) or topic.words:
            return True
        inner = test.test if isinstance(test, Opposite) else test
        weather = isinstance(test, State) and is_in(test.written, "weather")
        return not weather and not (
            isinstance(inner, Mode) and inner.noun.head in ("mode", "state")
        )

    def _of_group(self, group: Group, test: Test) -> Formula:
        context, clause = self._context, self._clause
        if (
            isinstance(test, Grade)
            and test.kind == "trend"
            and clause.verb
            and is_in(clause.verb.key, "differ_verb")
        ):
            amounts.ask_difference(context, self._site, group, test)
            return MISSING
        if isinstance(test, Near) and test.mutual and len(group.items) == 2:
            first, second = group.items
            if not isinstance(first, Group) and not isinstance(second, Group):
                if test.op == "==":
                    return self._test(first, Bound("==", second, test.span))
                pair = Calculation("distance", (first, second), group.span)
                return self._test(pair, Bound(test.op, test.amount, test.span))
        share = context.words(group.span).lower().partition(" of ")[0]
        if group.marker and any(
            is_in(s, "vague_count", "vague_share") for s in (share, f"{share} of")
        ):
            scope.ask_how_many(context, group)
        if group.op == "and/or":
            scope.ask_and_or(context, group.link or group.span)
        last = group.items[-1]
        if (
            isinstance(last, Noun)
            and last.words
            and is_in(last.words[0].key, "unnamed_kind")
            and last.determiner != "the"
        ):
            amounts.ask_which_kind(context, last, group.link, group.span.start)
        if kinds.is_numeric(test) and self._together and "together" in context.text:
            context.doubt("unnamed quantity", group.span)  # it may be their sum, or mean "at once"
            if is_in(kinds.unit_kind(test), "additive") and group.op == "and":
                return self._test(Calculation("+", tuple(things_in(group)), group.span), test)
        if kinds.is_numeric(test) and kinds.joins_flag(group):
            context.doubt("compared flag", group.span)
        parts = [self._about(item, test) for item in group.items]
        if MISSING not in parts and len(set(parts)) < len(parts):
            context.doubt("unpaired", group.items[0].span)
        if group.least:
            context.used.append(
                Span(group.span.start, max(group.items[0].span.start, group.span.start + 1))
            )
        if group.marker == "exactly":
            pairs = (negation(conjunction(*two)) for two in combinations(parts, 2))
            return conjunction(disjunction(*parts), *pairs)
        if group.least > 1:
            return disjunction(*(conjunction(*some) for some in combinations(parts, group.least)))
        op = group.op
        if op == "and" and not group.marker and clause.test is None and self._site.occasions:
            return disjunction(*parts)
        denial = clause.auxiliary.span.start if clause.auxiliary else clause.span.start
        not_both = group.marker == "both" and (
            clause.object is not None or denial <= group.span.start
        )
        if self._negated and group.marker != "neither" and not (self._together or not_both):
            is_subject = clause.object is None
            if op == "and" and is_subject and not self._site.demanded and group.marker == "both":
                context.doubt("shared negation", group.span)
            if op == "and" and is_subject and self._site.demanded:
                scope.ask_denied_group(context, clause, group)
            elif op == "and" and not is_subject:
                context.doubt("denied group", group.span)
            if op == "and" or (is_subject and not self._site.demanded and clause.negation):
                op = "or" if op == "and" else "and"  # each is denied on its own
        return conjunction(*parts) if op == "and" else disjunction(*parts)

    def _test(self, topic: Noun | Calculation | None, test: Test) -> Formula:
        context, site = self._context, self._site
        match test:
            case Opposite():
                return negation(self._test(topic, test.test))
            case Tests():
                return self._several(topic, test)
            case Move():
                return self._move(topic, test)
            case Same():
                return self._test(topic, State("", test.span))
            case Grade():
                return self._graded(topic, test)
            case Bound(op="==" | "!=", value=Noun() as value) if isinstance(
                topic, Noun
            ) and self._is_named_value(topic, value):
                equal = self._state(topic, Mode("", value, test.span))
                return equal if test.op == "==" else negation(equal)
            case Bound(op="reach", value=Noun() as goal) if topic is None:
                return self._state(goal, State("reach", test.span, "", True))
            case Bound() | Range() | Near():
                subject = topic or quantities.unnamed(self._clause, test)
                if topic is None and (
                    (isinstance(test, Bound) and test.op == "to")
                    or not is_in(kinds.unit_kind(test), "ambient")
                ):
                    context.doubt("unnamed quantity", test.span)
                if isinstance(topic, Noun) and is_in(topic.head, "brief_event"):
                    context.doubt("unnamed quantity", topic.span)
                if subject is None:
                    raise NoReadingError(test.span, "Say what is compared.")
                if isinstance(subject, Noun):
                    account.check_quantity(context, subject)
                    if self._asks_about(subject, is_flag=False):
                        return MISSING
                else:
                    account.check_value(context, subject)
                account.check_values(context, test, self._clause.place)
                return quantities.read_comparison(context, site, subject, test)
        if (
            isinstance(topic, Noun)
            and len(topic.words) > 1
            and is_in(topic.words[0].key, "leaves_open")
            and topic.determiner != "the"
        ):
            amounts.ask_which_kind(context, topic, None)
            return MISSING
        if isinstance(topic, Calculation):
            raise NoReadingError(test.span, "Compare this calculation with a number or a signal.")
        return self._state(topic, test)

    def _several(self, topic: Noun | Calculation | None, test: Tests) -> Formula:
        if test.op == "and/or":
            scope.ask_and_or(self._context, test.link)
        elif (
            self._negated
            and test.op == "and"
            and not kinds.is_numeric(test)
            and test.marker != "both"
        ):
            scope.ask_denied_states(self._context, test)
        last = test.items[-1]
        if isinstance(last, Mode) and is_in(last.noun.words[0].key, "unnamed_kind"):
            amounts.ask_which_kind(self._context, last.noun, test.link, test.span.start)
        if (
            self._negated
            and test.op == "or"
            and isinstance(last, State)
            and last.written.startswith(("in", "un", "dis"))
        ):
            self._context.doubt("shared negation", test.span)
        parts = [self._test(topic, item) for item in test.items]
        modes = all(
            isinstance(item, Mode) and item.preposition == "in" and kinds.is_mode(item.noun)
            for item in test.items
        )
        formula = conjunction(*parts) if test.op == "and" and not modes else disjunction(*parts)
        return _denied(formula) if test.marker == "neither" else formula

    def _move(self, topic: Noun | Calculation | None, test: Move) -> Formula:
        ends = [self._context.words(end.span) for end in (test.source, test.target)]
        if isinstance(topic, Noun) and sorted(ends) == ["0", "1"] and self._is_bit(topic):
            low, high = State("false", test.span), State("true", test.span)
            test = Move(high, low, test.span) if ends[0] == "1" else Move(low, high, test.span)
        if (
            kinds.is_numeric(test)
            and isinstance(topic, Noun)
            and not kinds.is_quantity(topic)
            and not is_in(topic.head, "enum_noun")
        ):
            topic = names.with_word(Noun((), topic.span), "mode")  # its states are named constants
        if topic is None:
            left, entered = (
                as_state_name(self._context, end) for end in (test.source, test.target)
            )
            test = Move(left, entered, test.span)
        source, target = self._test(topic, test.source), self._test(topic, test.target)
        if (
            isinstance(source, Compare)
            and isinstance(target, Compare)
            and source.left != target.left
        ):
            self._context.doubt("other side", test.span)
        if source == negation(target):
            return target if self._site.demanded and not self._negated else rise(target)
        if self._site.demanded and not self._negated:
            self.source = source
            return target
        return conjunction(rise(negation(source)), rise(target))

    def _is_bit(self, noun: Noun) -> bool:
        signal = self._context.vocabulary.signal(names.name_of(noun))
        if signal:
            return signal.type == "boolean"
        return not kinds.is_measure(noun) and not is_in(
            name_key(noun.head)[-1], "enum_noun", "measure"
        )

    def _graded(self, topic: Noun | Calculation | None, test: Grade) -> Formula:
        context = self._context
        said, plain = context.words(test.span).lower(), self._clause.plain
        is_thing = isinstance(topic, Noun) and not kinds.is_quantity(topic)
        if isinstance(topic, Noun) and is_thing and plain and plain.word in ("lower", "raise"):
            return self._state(topic, plain, graded=True)  # "it shall be lowered", of a barrier
        if (
            isinstance(topic, Noun)
            and (flag := context.vocabulary.signal(f"{names.name_of(topic)} {said}"))
            and flag.type == "boolean"
        ):
            context.used.append(self._clause.span)  # `battery_low` settles "the battery is low"
            context.signals.append(SignalUse(flag.name, self._clause.span, "boolean"))
            return Flag(flag.name)
        if isinstance(topic, Noun) and test.kind == "grade":
            is_line = is_in(topic.head, "logic_line") or (
                kinds.is_symbol(topic) and not topic.determiner
            )
            signal = context.vocabulary.signal(names.name_of(topic))
            is_line = signal.type == "boolean" if signal else is_line
            only_of_measures = words("graded").get(said) == "measure" and not kinds.is_measure(
                topic
            )
            named = is_in(topic.head, "enum_noun") and " " not in said
            if (
                (is_line and said in ("high", "low"))
                or only_of_measures
                or named
                or context.is_waived(VAGUE_NUMERICAL, test.span)
            ):
                word = said if is_line or said != "low" else "low "
                return self._state(
                    topic, State(word, test.span, context.words(test.span)), graded=True
                )
        if meaning := defined_test(context, topic, test):
            return self._test(topic, meaning)
        amounts.ask_grade(context, self._site, topic, test)
        return MISSING

    def _state(self, topic: Noun | None, test: State | Mode, *, graded: bool = False) -> Formula:
        context, clause = self._context, self._clause
        span = clause.span
        stretch = (
            *(topic.words if topic else ()),
            *(test.noun.words if isinstance(test, Mode) else ()),
        )
        term = next((token for token in stretch if token.kind == "term"), None)
        if term or (
            isinstance(test, State)
            and test.written
            and context.vocabulary.meaning(test.word) == test.written
        ):
            context.used.append(span)
            return context.read_term(context, term.text if term else test.written, span)  # type: ignore[union-attr]
        if (
            isinstance(test, Mode)
            and topic
            and not test.preposition.strip("to")
            and self._equates(topic, test)
        ):
            return self._test(topic, Bound("to", test.noun, test.span))
        verb = clause.verb.key if clause.verb else ""
        if isinstance(test, State) and topic and kinds.is_measure(topic) and verb == "go":
            test = (
                test._replace(word=f"go {test.word}", verbal=True)
                if test.word in ("up", "down")
                else test
            )
        if isinstance(test, Mode) and topic and _is_adjective(topic, test):
            test = State(test.noun.head, test.span, test.noun.head)
        if isinstance(test, State) and topic and test.verbal and not (test.tail or test.manner):
            if not graded and _is_trend(clause, topic, test):
                trend = Grade("trend", words("trend_verb").get(test.word, "either"), test.span)
                return self._graded(topic, trend)
            if kinds.is_mode(topic) and is_in(test.word, "enter_verb", "leave_verb"):
                inside = self._state(None, Mode("in", topic, test.span))
                inside = negation(inside) if is_in(test.word, "leave_verb") else inside
                return inside if self._site.demanded and not self._negated else rise(inside)
        if (
            isinstance(test, State)
            and topic
            and not graded
            and _grades(topic, test, demanded=self._site.demanded)
        ):
            direction = words("graded").get(test.written.lower(), "either")
            return self._graded(
                topic, Grade("grade", direction.replace("measure", "either"), test.span)
            )
        if (
            topic
            and (word := amounts.grading_word(topic, is_flag=True))
            and isinstance(test, State)
        ):
            bare = not test.word or is_in(test.word, "bare_presence")
            meaning = bare and defined_test(
                context,
                _without(topic, word.span),
                Grade("grade", words("graded").get(word.key, "either"), word.span),
            )
            if meaning:
                return self._test(_without(topic, word.span), meaning)
        nouns = [noun for noun in (topic, test.noun if isinstance(test, Mode) else None) if noun]
        bare = isinstance(test, Mode) or not test.word or not self._site.demanded
        if any(self._asks_about(noun, is_flag=bare or kinds.is_measure(noun)) for noun in nouns):
            return MISSING
        extra = (*test.manner, *test.tail) if isinstance(test, State) else ()
        for stretch in (extra, *(noun.tail for noun in nouns)):
            if (inner := _graded_in(stretch)) and self._asks_about(inner, is_flag=True):
                return MISSING
        vague = next(
            (
                t
                for t in (*extra, *(t for n in nouns for t in n.tail))
                if is_in(t.key, "vague_manner", "vague_quality") and t.text.islower()
            ),
            None,
        )
        if vague and amounts.ask_vague_word(context, self._site, vague.span):
            return MISSING
        for noun in nouns:
            account.check_name(context, noun)
        if isinstance(test, Mode):
            return read_mode(context, clause, topic, test, span)
        account.check_state(context, topic, test)
        return read_state(context, clause, topic, test, span)

    def _is_named_value(self, topic: Noun, value: Noun) -> bool:
        """As in "mode = idle"."""
        single = len(value.words) == 1 and not value.determiner and not value.tail
        spelt_as_value = (
            single
            and value.words[0].text.isupper()
            and not kinds.is_measure(topic)
            and len(value.head) > 2
        )
        return (
            single
            and not self._equates(topic, Mode("", value, value.span))
            and (
                spelt_as_value
                or is_in(topic.head.rpartition("_")[2], "enum_noun")
                or is_in(value.head, "plain_state")
            )
        )

    def _equates(self, topic: Noun, test: Mode) -> bool:
        """As in "the flow shall be the set flow"."""
        signal = self._context.vocabulary.signal(names.name_of(topic))
        if signal:
            return signal.type == "number"
        return (
            kinds.is_measure(topic)
            and kinds.is_quantity(test.noun)
            and not is_in(topic.head, "enum_noun")
        )

    def _asks_about(self, noun: Noun, *, is_flag: bool) -> bool:
        if self._context.vocabulary.signal(names.as_written(noun)):
            return False
        word = amounts.grading_word(noun, is_flag=is_flag)
        return word is not None and amounts.ask_graded_noun(self._context, self._site, noun, word)


def _is_trend(clause: Clause, topic: Noun, state: State) -> bool:
    """Whatever a quantity does by itself is a change by some amount: "the pressure collapses"."""
    if not kinds.is_measure(topic):
        return False
    if is_in(state.word, "always_trend") or state.word in ("go up", "go down"):
        return True
    acts = clause.aspect == "act" and clause.object is None and clause.verb is not None
    pure = is_in(topic.head, "unit_kind") or topic.head in ("count", "flow", "frequency", "level")
    if pure and state.word in ("lower", "raise"):
        return True
    return acts and pure and not is_in(state.word, "state", "completion", "no_trend", "activity")


def _is_adjective(topic: Noun, test: Mode) -> bool:
    """The grammar cannot tell "is dismal" from "is idle", but only the second can be a value."""
    noun = test.noun
    bare = len(noun.words) == 1 and not (test.preposition or noun.determiner or noun.tail)
    named = is_in(kinds.true_head(topic), "enum_noun") or kinds.is_symbol(topic)
    said = noun.words[0].text
    return bare and said.isalpha() and said.islower() and (not named or said.endswith("ful"))


def _without(noun: Noun, word: Span) -> Noun:
    return noun._replace(words=tuple(token for token in noun.words if token.span != word))


def _grades(noun: Noun, state: State, *, demanded: bool) -> bool:
    """An adjective said of a quantity stands for a number: "the wind is calm"."""
    graded = (
        words("graded").get(state.written, "measure") != "measure"
        and not state.tail
        and state.written != "close"
    )
    if (
        graded
        and state.span.end - state.span.start == len(state.written)
        and not (state.verbal and (demanded or state.written == state.word))
    ):
        return True
    if state.verbal or state.tail or not state.word or noun.tail:
        return False
    if not is_in(noun.head, "measure") or is_in(noun.head, "measure_or_thing"):
        return False
    known = is_in(state.word, "plain_state", "state", "on_off", "signal_state")
    return not known and state.written.islower() and "_" not in state.written


def _graded_in(tail: Sequence[Token]) -> Noun | None:
    """The "a moderate speed" of "at a moderate speed"."""
    for at in range(1, len(tail) - 1):
        opens = tail[at - 1].key in ("a", "an", "at", "with", "to") and is_in(
            tail[at].key, "graded"
        )
        if (
            opens
            and is_in(tail[at + 1].key, "measure")
            and (at + 2 == len(tail) or is_in(tail[at + 2].key, "closed"))
        ):
            return Noun(tuple(tail[at : at + 2]), Span(tail[at].span.start, tail[at + 1].span.end))
    return None


def _denied(formula: Formula) -> Formula:
    """ "Neither A nor B" reads better as two negations than as one."""
    either = isinstance(formula, Junction) and formula.op == "|"
    return (
        conjunction(*map(negation, formula.operands))
        if either and isinstance(formula, Junction)
        else negation(formula)
    )
