"""A duty is one thing that a sentence demands, with its own times and conditions."""

from __future__ import annotations

from dataclasses import dataclass, field

from clarifystl_models import units
from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_TEMPORAL, Span
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import windows
from clarifystl_models.reader.meaning.atoms import is_negated
from clarifystl_models.reader.meaning.conditions import Conditions
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.syntax import (
    Clause,
    Defined,
    Guard,
    Negated,
    Nouns,
    Quantity,
    State,
    Test,
    Tests,
    Time,
    Vague,
)
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Formula,
    Junction,
    Temporal,
    Until,
    Window,
    conjunction,
    negation,
)

DEADLINES = (
    "within",
    "under",
    "between",
    "two_sided",
    "not_before",
    "exactly",
    "after",
    "now",
    "eventually",
)
HOLDS = ("for", "for_over", "for_at_most", "for_between", "during", "forever")
PERIODS = ("every", "rate")


@dataclass(slots=True)
class Duty:
    clause: Clause
    formula: Formula
    deadline: Time | None = None
    hold: Time | None = None
    period: Time | None = None
    end: Guard | None = None  # until, before, or the "while" of "and stay so while …"
    sooner: bool = False  # the hold or the end, whichever comes first
    always: bool = False
    stays: bool = False  # "… and remain so", with no limit
    guards: list[Guard] = field(default_factory=list)
    only: Span | None = None
    row_end: Span | None = None  # where a deadline for this and the later duties would go
    next: Duty | None = None  # one whose deadline counts from this one

    @property
    def negated(self) -> bool:
        return is_negated(self.clause)

    @property
    def timed(self) -> bool:
        return bool(self.deadline or self.hold or self.period or self.end)

    def add(self, time: Time) -> None:
        if time in (self.deadline, self.hold, self.period):
            return
        if time.kind in ("always", "unbroken", "together", "once") or (
            time.kind == "eventually" and self.deadline
        ):
            self.always |= time.kind in ("always", "unbroken")
            return
        if time.moment == "none":
            raise NoReadingError(time.span, "This can only be said of comparisons.")
        if time.moment and time.high and time.frame != "past":
            every = time.moment == "each" or (time.moment == "any" and self.negated)
            time = time._replace(kind="during" if every else "between" if time.low else "within")
        slot = (
            "deadline" if time.kind in DEADLINES else "period" if time.kind in PERIODS else "hold"
        )
        earlier: Time | None = getattr(self, slot)
        if earlier and earlier.kind not in ("now", "eventually"):
            if time.kind == "now":
                return
            raise NoReadingError(time.span, "This clause has two times of one kind.")
        setattr(self, slot, time)


def is_action(clause: Clause, *, after_event: bool = False) -> bool:
    """An action takes time to happen; a state holds at once."""
    test = clause.predicate.test
    if (
        after_event
        and isinstance(test, State)
        and test.word in words("state_or_act")
        and clause.predicate.aspect == "state"
    ):
        return not is_negated(clause) and clause.predicate.verb is not None
    predicate = clause.predicate
    if is_negated(clause) or predicate.aspect == "hold" or predicate.verb is None:
        return False
    if predicate.aspect == "state":
        return _is_passive_action(predicate.test)
    test = predicate.test
    if (
        getattr(predicate.target, "head", "") in words("indicator")
        and getattr(test, "word", "") == "have"
    ):
        return True
    return not (
        (isinstance(test, State) and test.word in words("lasting_act")) or isinstance(test, Defined)
    )


def is_momentary(clause: Clause) -> bool:
    """Sending or counting is over in an instant, so two such acts need not coincide."""
    test = clause.predicate.test
    return isinstance(test, State) and test.word in words("momentary_act")


def _is_passive_action(test: Test) -> bool:
    if isinstance(test, Tests):
        return any(map(_is_passive_action, test.items))
    if isinstance(test, Negated) or not isinstance(test, State) or not test.verbal:
        return False
    ongoing = test.written.lower().endswith("ing")
    return (
        not ongoing and test.word not in words("stative") and test.word not in words("lasting_act")
    )


class Responses:
    """Gives each duty its temporal operators, counted from its trigger."""

    def __init__(self, context: Context, conditions: Conditions) -> None:
        self._context, self._conditions = context, conditions
        self.after_event = False

    def formula(self, duty: Duty, *, needs_deadline: bool, lasting: bool = False) -> Formula:
        """With `lasting`, the trigger is a point after which the duty holds for ever."""
        body = self._held(duty, lasting)
        if duty.next:
            body = conjunction(body, self.formula(duty.next, needs_deadline=True))
        if duty.deadline:
            return self._by_deadline(duty, duty.deadline, body)
        waits = not (duty.hold or duty.end or duty.period or duty.always) or duty.stays
        if needs_deadline and waits and is_action(duty.clause, after_event=self.after_event):
            return self._missing_deadline(duty, body)
        return body

    def _window(self, duty: Duty, time: Time) -> Window:
        return windows.window_of(self._context, time, duty.clause)

    def _held(self, duty: Duty, lasting: bool) -> Formula:
        context, body = self._context, duty.formula
        if duty.period:
            verb = getattr(duty.clause.predicate.test, "word", "")
            if duty.period.kind == "rate" and verb not in words("send_verb"):
                raise NoReadingError(
                    duty.period.span,
                    "Name the frequency as a signal, or give a period with “every”.",
                )
            if duty.negated:
                raise NoReadingError(duty.period.span, "A period under a negation cannot be read.")
            if "least" not in context.words(duty.period.span) and duty.period.vague is None:
                context.assume(f"“{context.words(duty.period.span)}” means at least that often.")
            body = windows.temporal(
                context, "F", self._window(duty, duty.period), body, duty.period
            )
        if duty.end:
            if duty.hold and duty.sooner:
                end = self._conditions.now(duty.end.chain)
                return Until("W", self._window(duty, duty.hold), body, end)
            if duty.hold and duty.end.kind == "before":
                raise NoReadingError(duty.end.span, "Give this precedence a sentence of its own.")
            body = self._until(duty, duty.end, body)
            if duty.hold and duty.hold.kind == "for":
                return conjunction(self._lasts(duty, duty.hold, duty.formula), body)
            if duty.hold and duty.hold.kind != "forever":
                raise NoReadingError(
                    duty.hold.span, "It is not said whether the time or the event ends this."
                )
            return body
        if duty.hold:
            return self._lasts(duty, duty.hold, body)
        negation_word = duty.clause.negation.key if duty.clause.negation else ""
        again = getattr(duty.clause.predicate.test, "word", "") in ("resume", "restart") or any(
            getattr(m, "kind", "") == "again" for m in duty.clause.modifiers
        )
        never_again = (again and negation_word == "never") or (
            lasting and (negation_word in ("never", "no longer") or duty.always or duty.period)
        )
        if duty.stays or never_again:
            context.assume("With no limit given, it must stay so for ever.")
            return Temporal("G", UNBOUNDED, body)
        return body

    def _lasts(self, duty: Duty, time: Time, body: Formula) -> Formula:
        context = self._context
        if time.kind == "forever":
            return windows.temporal(context, "G", UNBOUNDED, body, time)
        window = self._window(duty, time)
        if time.frame == "past":
            return windows.temporal(context, "H", window, body, time)
        if time.kind == "for_between":
            least = windows.temporal(context, "G", Window(ZERO, window.low), body, time)
            return conjunction(least, Temporal("F", window, negation(body)))
        if time.kind == "for_over" and duty.negated:
            return windows.temporal(context, "F", window, body, time)
        if (
            time.kind == "for"
            and duty.negated
            and not time.frame
            and not time.anchor
            and not time.vague
            and _goes_on(duty)
        ):
            self._ask_never_for(duty, time)
        if time.kind == "for_at_most":
            if duty.negated:
                raise NoReadingError(time.span, "An upper limit under a negation cannot be read.")
            return windows.temporal(context, "F", Window(ZERO, window.high), negation(body), time)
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
        return Until(
            "W" if weak else "U",
            UNBOUNDED,
            body,
            conjunction(body, end) if style == "inclusive" else end,
        )

    def _by_deadline(self, duty: Duty, time: Time, body: Formula) -> Formula:
        context = self._context
        if time.kind == "now":
            return body
        if time.kind == "eventually":
            return windows.temporal(context, "F", UNBOUNDED, body, time)
        window = self._window(duty, time)
        if time.kind == "after" or self._may_mean_later(duty, time):
            self._ask_after(duty, time)
        if time.frame == "past":
            return windows.temporal(context, "H" if duty.negated else "O", window, body, time)
        assert window.high is not None
        if time.kind in ("not_before", "two_sided"):
            start = window.high if time.kind == "not_before" else window.low
            quiet = duty.formula if duty.negated else negation(duty.formula)
            early = windows.temporal(context, "G", Window(ZERO, start, high_open=True), quiet, time)
            return (
                early
                if time.kind == "not_before"
                else conjunction(early, Temporal("F", window, body))
            )
        if time.kind == "exactly":
            window = Window(window.high, window.high)
        elif _forbids(duty):
            if time.anchor is None and time.kind != "between" and not time.frame:
                self._ask_negated_deadline(duty, time)
            return windows.temporal(context, "G", window, body, time)
        if isinstance(time.high, Quantity) and time.kind == "within":
            context.deadlines.append(context.words(time.high.span))
        if (
            isinstance(body, Junction)
            and body.op == "&"
            and _several(duty)
            and not duty.next
            and is_momentary(duty.clause)
        ):
            return conjunction(
                *(windows.temporal(context, "F", window, part, time) for part in body.operands)
            )
        return windows.temporal(context, "F", window, body, time)

    def _may_mean_later(self, duty: Duty, time: Time) -> bool:
        """ "Switch off in 20 min" may be a timer; "finish in 20 min" is a deadline."""
        if (
            time.high is None
            or self._context.words(Span(time.span.start, time.high.span.start)) != "in"
        ):
            return False
        test = duty.clause.predicate.test
        switches = (
            isinstance(test, State) and test.word in words("state") and test.word != "complete"
        )
        return (
            switches
            and isinstance(time.high, Quantity)
            and (units.seconds_per(time.high.unit or "") or 0) >= 1
        )

    def _missing_deadline(self, duty: Duty, body: Formula) -> Formula:
        context, clause = self._context, duty.clause
        if window := windows.default_deadline(context):
            return Temporal("F", window, body)
        span = clause.predicate.span
        if isinstance(clause.predicate.test, Vague) and clause.predicate.test.plain:
            span = clause.predicate.test.plain.span
        end = at(clause.predicate.span.end)
        question = f"Within how long{windows.since(context, None, clause)} {windows.demand(context, clause)}?"
        choices = (
            Choice("at the same instant", ((end, " immediately"),)),
            Choice(
                "at some time, with no limit", ((at(clause.predicate.span.start), "eventually "),)
            ),
        )
        context.ask(
            Gap(
                VAGUE_TEMPORAL,
                span,
                question,
                Slot("time", end, "within", duty.row_end),
                choices,
                missing_deadline=True,
            )
        )
        return conjunction(body, MISSING)

    def _ask_after(self, duty: Duty, time: Time) -> None:
        context = self._context
        assert time.high is not None
        length = context.words(time.high.span)
        bare = time.span.start == time.high.span.start
        span = Span(time.span.start, time.high.span.end) if time.anchor or not bare else time.span
        later = "" if time.anchor or (time.frame and not bare) else " later"
        choices = (
            Choice(
                f"at the latest after {length}",
                ((span, f"within {length}"),),
                r"within|latest|\bby\b|at most|no later|not later|deadline|up to|max",
            ),
            Choice(
                f"exactly {length} later",
                ((span, f"exactly {length}{later}"),),
                r"exact|precise|^at \d|\bat the \S+ \S+ mark",
            ),
            Choice(
                f"not before {length} have passed",
                ((span, f"no earlier than {length}{later}"),),
                r"not before|earlier|sooner|earliest|at least|\bwait|minimum|not until|only after",
            ),
        )
        question = f"Does “{context.words(span)}” mean at the latest, exactly then, or not before?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, span, question, None, choices))

    def _ask_never_for(self, duty: Duty, time: Time) -> None:
        context = self._context
        assert time.high is not None
        length = context.words(time.high.span)
        which = "next" if duty.guards else "first"
        choices = (
            Choice(
                f"not at all during the {which} {length}",
                ((time.span, f"during the {which} {length}"),),
                r"first|next|whole|at all|no time|never during|stay|remain|throughout|entire|lock",
            ),
            Choice(
                f"never for more than {length} at a time",
                ((time.span, f"for more than {length} at a time"),),
                r"at a time|longer|more than|continuous|stretch|at most|as long",
            ),
        )
        question = f"Must this not happen at all for {length}, or never last {length}?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, choices))

    def _ask_negated_deadline(self, duty: Duty, time: Time) -> None:
        context, clause = self._context, duty.clause
        assert time.high is not None
        length = context.words(time.high.span)
        choices = [
            Choice(
                f"at no time in those {length}",
                ((time.span, f"for {length}"),),
                r"no time|never|throughout|whole|entire|during|\bfor\b|\bstay|remain|\bany\b",
            )
        ]
        if clause.negation and clause.negation.key == "not":
            edit = (clause.negation.span, "no longer")
            choices.append(
                Choice(
                    f"no longer, {length} later at the latest",
                    (edit,),
                    r"no longer|\bstop|cease|\bby\b|latest|deadline",
                )
            )
        question = f"Is this ruled out during all of the {length}, or must it end within {length}?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, tuple(choices)))


def _several(duty: Duty) -> bool:
    clause = duty.clause
    return isinstance(clause.predicate.target or clause.subject, Nouns) and is_action(clause)


def _forbids(duty: Duty) -> bool:
    """ "Shall not open within 2 s" forbids; "shall no longer be open within 2 s" sets a deadline."""
    clause = duty.clause
    ends = clause.negation is not None and clause.negation.key == "no longer"
    prevents = clause.predicate.negated and clause.predicate.aspect == "hold"
    return duty.negated and not ends and not prevents


def _goes_on(duty: Duty) -> bool:
    """What can last may be forbidden for a time, or forbidden to last. What is over at once cannot."""
    clause = duty.clause
    if not duty.guards:
        return True
    if duty.stays or clause.negation is None:
        return False
    test = clause.predicate.test
    if not isinstance(test, State):
        return clause.predicate.aspect in ("state", "hold")
    return test.word in words("activity") or not test.verbal or clause.predicate.aspect == "hold"
