"""Duties that nothing sets off: they hold always, or in a window that counts from the start."""

from __future__ import annotations

from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import windows
from clarifystl_models.reader.meaning.atoms import rise
from clarifystl_models.reader.meaning.clauses import is_action, is_negated, negation_word
from clarifystl_models.reader.meaning.conditions import Conditions
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.meaning.responses import Responses
from clarifystl_models.reader.meaning.rows import Row
from clarifystl_models.reader.meaning.time_questions import ask_trigger
from clarifystl_models.reader.shapes import determiner_of, is_numeric, times_in, topic, word_of
from clarifystl_models.reader.syntax import Clause, Guard, State, Time
from stl_grammar.tree import UNBOUNDED, ZERO, Conditional, Formula, Temporal, Until, Window


def statement_window(context: Context, row: Row, time: Time | None) -> Window:
    if time is None:
        return UNBOUNDED
    window = windows.window_of(context, time, row.duties[0].clause)
    return Window(window.high or ZERO, None) if time.kind in ("after", "not_before") else window


class Untriggered:
    def __init__(
        self, context: Context, conditions: Conditions, responses: Responses, row: Row
    ) -> None:
        self._context, self._conditions = context, conditions
        self._responses, self._row = responses, row

    def formula(self, duty: Duty) -> Formula:
        end, hold = duty.end, duty.hold
        if end and end.kind == "before" and hold and hold.kind == "for" and not duty.negated:
            return self._forewarning(duty, hold, end)
        if time := self._row.window or _from_start(duty):
            return self._in_window(duty, time)
        if duty.due("eventually") and not duty.always:
            if determiner_of(topic(duty.clause)) in ("each", "every", "any", "all", "a", "an"):
                reason = "Say when each of them arises: “When …, it shall eventually …”."
                raise NoReadingError(duty.clause.span, reason)
            return self._responses.formula(duty, needs_deadline=False)
        return self._always(duty)

    def _forewarning(self, duty: Duty, hold: Time, event: Guard) -> Formula:
        """As in "the horn shall sound for 5 s before the belt starts"."""
        window = windows.window_of(self._context, hold, duty.clause)
        before = windows.temporal(self._context, "H", window, duty.formula, hold)
        starts = rise(self._conditions.now(event.chain))
        return Temporal("G", UNBOUNDED, Conditional("->", starts, before))

    def _always(self, duty: Duty) -> Formula:
        if time := _without_start(duty):
            # A vague length, and "not … for 5 s", get questions of their own.
            if time.vague is None and not (duty.negated and time.kind == "for"):
                self._ask_trigger(time)
        elif not (duty.timed or duty.always or self._context.gaps or _stands_alone(duty.clause)):
            reason = "It sets no time, limit or condition."
            raise NoReadingError(duty.clause.predicate.span, reason, temporal=False)
        body = self._responses.formula(duty, needs_deadline=False)
        for_ever = isinstance(body, Temporal) and body.op == "G" and body.window == UNBOUNDED
        return body if for_ever or isinstance(body, Until) else Temporal("G", UNBOUNDED, body)

    def _in_window(self, duty: Duty, time: Time) -> Formula:
        """A window that counts from the start: "during the first 20 s"."""
        if duty.deadline is time:
            duty.deadline = None
        elif duty.hold is time:
            duty.hold = None
        if deadline := duty.counted_deadline:
            self._ask_trigger(deadline)
        window = statement_window(self._context, self._row, time)
        # A window that opens the statement covers the later duties too.
        self._row.window = time if time in self._row.front else None
        if time.kind == "not_before":
            return self._responses.not_before(duty, time, window.low)
        once = _once_is_enough(duty, time)
        if once and time.kind == "after":
            self._ask_trigger(time)
        duty.deadline = None
        body = self._responses.formula(duty, needs_deadline=False)
        some = once or time.moment == "some"
        return windows.temporal(self._context, "F" if some else "G", window, body, time)

    def _ask_trigger(self, time: Time) -> None:
        ask_trigger(self._context, time, max(duty.clause.span.end for duty in self._row.duties))


def _from_start(duty: Duty) -> Time | None:
    for time in (duty.hold, duty.deadline):
        if time is None or time.anchor:
            continue
        ranged = time.low is not None and time.kind in ("during", "between")
        if time.frame == "first" or ranged or (time.kind == "after" and not is_action(duty.clause)):
            return time
    return None


def _without_start(duty: Duty) -> Time | None:
    """The time that needs a trigger to count from. A limit on how long a state lasts needs none."""
    needs_none = duty.held("for_at_most", "forever") or (duty.held("for_over") and duty.negated)
    return duty.counted_deadline or (None if needs_none else duty.hold)


def _once_is_enough(duty: Duty, window: Time) -> bool:
    predicate = duty.clause.predicate
    if duty.negated or duty.always or duty.period or predicate.aspect == "hold":
        return False
    if window.kind != "within" and word_of(predicate.test) in words("activity"):
        return False
    reaches = window.kind in ("within", "under") or duty.due("eventually")
    return reaches or (window.kind != "for" and is_action(duty.clause))


def _stands_alone(clause: Clause) -> bool:
    """Whether a demand with no time and no condition is still about behaviour."""
    test, aspect = clause.predicate.test, clause.predicate.aspect
    if not isinstance(test, State):
        return aspect in ("state", "hold") or is_numeric(test) or is_negated(clause)
    if aspect == "hold" and test.word != "have":
        return True
    known = (
        test.word in words("state")
        or test.word in words("activity")
        or test.written.lower() in words("plain_state")
    )
    if is_negated(clause):
        timed = negation_word(clause) not in ("", "not") or bool(times_in(clause.modifiers))
        return known or test.word == "" or timed
    is_state = aspect == "state" and not test.tail and not is_action(clause)
    return known and bool(clause.modal) and is_state
