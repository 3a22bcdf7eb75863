"""Gives each duty its temporal operators, counted from its trigger."""

from __future__ import annotations

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import windows
from clarifystl_models.reader.meaning.clauses import is_action, is_momentary, negation_word
from clarifystl_models.reader.meaning.conditions import Conditions
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.meaning.time_questions import (
    ask_after,
    ask_deadline,
    ask_negated_deadline,
    ask_never_for,
)
from clarifystl_models.reader.shapes import marks_in, topic, word_of
from clarifystl_models.reader.syntax import Guard, Nouns, Quantity, State, Time
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Formula,
    Junction,
    Temporal,
    Term,
    Until,
    Window,
    conjunction,
    negation,
)


class Responses:
    def __init__(self, context: Context, conditions: Conditions) -> None:
        self._context, self._conditions = context, conditions
        self.after_event = False  # the trigger is an event, and not a state

    def formula(self, duty: Duty, *, needs_deadline: bool, lasting: bool = False) -> Formula:
        """With `lasting`, the trigger is a point after which the duty holds for ever."""
        body = self._held(duty, lasting)
        if duty.next:
            body = conjunction(body, self.formula(duty.next, needs_deadline=True))
        if duty.deadline:
            return self._by_deadline(duty, duty.deadline, body)
        waits = not (duty.lasts or duty.period or duty.always) or duty.stays
        if not (needs_deadline and waits and is_action(duty.clause, after_event=self.after_event)):
            return body
        if window := windows.default_deadline(self._context):
            return Temporal("F", window, body)
        ask_deadline(self._context, duty)
        return conjunction(body, MISSING)

    def _window(self, duty: Duty, time: Time) -> Window:
        return windows.window_of(self._context, time, duty.clause)

    def _held(self, duty: Duty, lasting: bool) -> Formula:
        body = self._repeated(duty, duty.period) if duty.period else duty.formula
        if (
            duty.period
            and duty.hold
            and duty.hold.span < duty.period.span
            and not duty.end
            and not duty.stays
        ):
            # In "beep for 200 ms every 5 s", it is the whole beep that recurs.
            beep = self._lasts(duty, duty.hold, duty.formula)
            return windows.temporal(
                self._context, "F", self._window(duty, duty.period), beep, duty.period
            )
        if duty.end:
            return self._ended(duty, duty.end, body)
        if duty.hold:
            return self._lasts(duty, duty.hold, body)
        if duty.stays or _is_for_ever(duty, lasting):
            self._context.assume("With no limit given, it must stay so for ever.")
            return Temporal("G", UNBOUNDED, body)
        return body

    def _repeated(self, duty: Duty, period: Time) -> Formula:
        context = self._context
        if period.kind == "rate" and word_of(duty.clause.predicate.test) not in words("send_verb"):
            reason = "Name the frequency as a signal, or give a period with “every”."
            raise NoReadingError(period.span, reason)
        if duty.negated:
            raise NoReadingError(period.span, "A period under a negation cannot be read.")
        said = context.words(period.span)
        if "least" not in said and period.vague is None:
            context.assume(f"“{said}” means at least that often.")
        return windows.temporal(context, "F", self._window(duty, period), duty.formula, period)

    def _ended(self, duty: Duty, end: Guard, body: Formula) -> Formula:
        """A duty that an event ends, and that may have a length of time as well."""
        hold = duty.hold
        if hold and duty.sooner:
            event = self._conditions.now(end.chain)
            return Until("W", self._window(duty, hold), body, event)
        if hold and end.kind == "before":
            raise NoReadingError(end.span, "Give this precedence a sentence of its own.")
        body = self._until(duty, end, body)
        if hold is None or hold.kind == "forever":
            return body
        if hold.kind == "for":
            return conjunction(self._lasts(duty, hold, duty.formula), body)
        raise NoReadingError(hold.span, "It is not said whether the time or the event ends this.")

    def _lasts(self, duty: Duty, time: Time, body: Formula) -> Formula:
        context = self._context
        if time.kind == "forever":
            return windows.temporal(context, "G", UNBOUNDED, body, time)
        window = self._window(duty, time)
        if time.frame == "past":
            return windows.temporal(context, "H", window, body, time)
        match time.kind:
            case "for_between":
                least = windows.temporal(context, "G", Window(ZERO, window.low), body, time)
                return conjunction(least, Temporal("F", window, negation(body)))
            case "for_over" if duty.negated:
                return windows.temporal(context, "F", window, body, time)
            case "for_at_most" if duty.negated:
                raise NoReadingError(time.span, "An upper limit under a negation cannot be read.")
            case "for_at_most":
                limit = Window(ZERO, window.high)
                return windows.temporal(context, "F", limit, negation(body), time)
            case "for" if duty.negated and not (time.frame or time.anchor or time.vague):
                if _goes_on(duty):
                    ask_never_for(context, duty, time)
        return windows.temporal(context, "G", window, body, time)

    def _until(self, duty: Duty, guard: Guard, body: Formula) -> Formula:
        context = self._context
        end, style = self._conditions.now(guard.chain), context.vocabulary.glossary.until
        if guard.kind == "before":
            if duty.negated or duty.clause.predicate.aspect == "hold":
                return Until("W", UNBOUNDED, body, end)
            return Until("W", UNBOUNDED, negation(end), body)
        if guard.kind == "while":
            return Until("W", UNBOUNDED, body, negation(end))
        weak = style == "weak" or (duty.negated and not duty.guards and not duty.hold)
        if not weak:
            context.assume(f"“{context.words(guard.span)}”: this must come to pass.")
        if style == "inclusive":
            end = conjunction(body, end)
        return Until("W" if weak else "U", UNBOUNDED, body, end)

    def _by_deadline(self, duty: Duty, time: Time, body: Formula) -> Formula:
        context = self._context
        if time.kind == "now":
            return body
        if time.kind == "eventually":
            return windows.temporal(context, "F", UNBOUNDED, body, time)
        window = self._window(duty, time)
        if time.kind == "after" or _may_be_timer(context, duty, time):
            ask_after(context, time)
        if time.frame == "past":
            return windows.temporal(context, "H" if duty.negated else "O", window, body, time)
        assert window.high is not None
        if time.kind == "not_before":
            return self.not_before(duty, time, window.high)
        if time.kind == "two_sided":
            return conjunction(self.not_before(duty, time, window.low), Temporal("F", window, body))
        if time.kind == "exactly":
            window = Window(window.high, window.high)
        elif _forbids(duty):
            if time.anchor is None and time.kind != "between" and not time.frame:
                ask_negated_deadline(context, duty, time)
            return windows.temporal(context, "G", window, body, time)
        if isinstance(time.high, Quantity) and time.kind == "within":
            context.deadlines.append(context.words(time.high.span))
        if isinstance(body, Junction) and body.op == "&" and _need_not_coincide(duty):
            return conjunction(
                *(windows.temporal(context, "F", window, part, time) for part in body.operands)
            )
        return windows.temporal(context, "F", window, body, time)

    def not_before(self, duty: Duty, time: Time, start: Term) -> Formula:
        early = Window(ZERO, start, high_open=True)
        quiet = duty.formula if duty.negated else negation(duty.formula)
        return windows.temporal(self._context, "G", early, quiet, time)


def _is_for_ever(duty: Duty, lasting: bool) -> bool:
    """As in "shall never restart", or "once A, B no longer"."""
    clause, denial = duty.clause, negation_word(duty.clause)
    verb = clause.predicate.verb
    remains = verb is not None and verb.key in ("remain", "stay") and not duty.deadline
    if lasting and (denial in ("never", "no longer") or duty.always or duty.period or remains):
        return True
    resumes = word_of(clause.predicate.test) in ("resume", "restart")
    return denial == "never" and (resumes or bool(marks_in(clause.modifiers, "again")))


def _may_be_timer(context: Context, duty: Duty, time: Time) -> bool:
    """To "switch off in 20 min" may be a timer; to "finish in 20 min" is a deadline."""
    length, word = time.high, word_of(duty.clause.predicate.test)
    if not isinstance(length, Quantity) or word not in words("state") or word == "complete":
        return False
    preposition = context.words(Span(time.span.start, length.span.start))
    return preposition == "in" and (units.seconds_per(length.unit or "") or 0) >= 1


def _need_not_coincide(duty: Duty) -> bool:
    """As in "shall send A and B"."""
    clause = duty.clause
    several = isinstance(topic(clause), Nouns) and not duty.next
    return several and is_action(clause) and is_momentary(clause)


def _forbids(duty: Duty) -> bool:
    """A "not … within 2 s" forbids; a "no longer … within 2 s" sets a deadline."""
    predicate = duty.clause.predicate
    prevents = predicate.negated and predicate.aspect == "hold"
    return duty.negated and negation_word(duty.clause) != "no longer" and not prevents


def _goes_on(duty: Duty) -> bool:
    """Only what can last may be forbidden to last, as well as forbidden for a time."""
    clause = duty.clause
    if not duty.guards:
        return True
    if duty.stays or clause.negation is None:
        return False
    test = clause.predicate.test
    if not isinstance(test, State):
        return clause.predicate.aspect in ("state", "hold")
    return test.word in words("activity") or not test.verbal or clause.predicate.aspect == "hold"
