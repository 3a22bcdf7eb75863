"""A sentence is one statement or several. Each has its triggers, and the duties that they set off."""

from __future__ import annotations

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_CONDITIONAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import is_negated, rise
from clarifystl_models.reader.meaning.conditions import (
    ALWAYS,
    Conditions,
    Trigger,
    Triggers,
    all_of,
    ask_condition,
)
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty, Responses, is_action, is_momentary
from clarifystl_models.reader.meaning.rows import Row, read_row
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import is_bare_noun, is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Chain,
    Clause,
    Guard,
    Link,
    Mark,
    Noun,
    Predicate,
    State,
    Time,
    Word,
    alone,
)
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Conditional,
    Formula,
    Temporal,
    Until,
    Window,
    conjunction,
    negation,
)

_EVENTS = ("when", "once")


def read_sentence(context: Context, chain: Chain) -> Formula:
    grouping.ask_open_end(context, chain)
    clauses = list(chain.clauses())
    _refuse_splice(context, clauses, chain.links)
    formulas = []
    inherited: tuple[Guard, ...] = ()
    for row_clauses, row_links, otherwise in _split(clauses, chain.links):
        front = [m for m in row_clauses[0].front if isinstance(m, Guard)]
        if not formulas and len(front) > 1 and front[0].kind == "while":
            inherited = (front[0],)  # "While M, if A then B, and if C then D"
        elif formulas and inherited:
            row_clauses[0] = row_clauses[0]._replace(front=inherited + row_clauses[0].front)
        formulas.append(_Statement(context, row_clauses, row_links, otherwise).formula())
    return conjunction(*formulas)


def _refuse_splice(context: Context, clauses: list[Clause], links: tuple[Link, ...]) -> None:
    """ "A is so, B does that": two clauses with only a comma between them."""
    index = next((n for n, link in enumerate(links) if link.op == ","), None)
    if index is None:
        return
    first, second = clauses[0], clauses[index + 1]
    if second.subject is None or any(isinstance(m, Guard) for m in second.front):
        return
    listed = any(link.op in ("and", "or") for link in links[index:]) and bool(first.modal) == bool(
        second.modal
    )
    limits = all(not c.finite and is_numeric(c.predicate.test) and not c.back for c in clauses)
    guarded = any(isinstance(m, Guard) for m in first.front)
    if (
        limits
        or (listed and (guarded or first.modal))
        or (guarded and first.modal and second.modal)
    ):
        return
    comma = links[index].span
    if guarded:
        raise NoReadingError(comma, "I cannot tell where the condition ends.")
    cause, effect = context.phrase(Span(first.span.start, comma.start)), context.words(second.span)
    choices = (
        Choice(
            "the first is the condition for the second",
            ((at(first.span.start), "if "),),
            r"\bif\b|when|trigger|caus|then|impl|condition|lead|while|first",
        ),
        Choice("both always hold", ((comma, ", and"),), r"^both|^and$|independent|separate|always"),
    )
    question = f"How does “{effect}” depend on “{cause}”?"
    span = Span(first.predicate.span.start, second.subject.span.end)
    context.ask(Gap(VAGUE_CONDITIONAL, span, question, None, choices))
    raise NoReadingError(comma, "Only a comma joins these clauses.")


def _split(
    clauses: list[Clause], links: tuple[Link, ...]
) -> list[tuple[list[Clause], list[Link], bool]]:
    opens_otherwise = any(isinstance(m, Mark) and m.kind == "otherwise" for m in clauses[0].front)
    rows: list[tuple[list[Clause], list[Link], bool]] = [([clauses[0]], [], opens_otherwise)]
    for link, clause in zip(links, clauses[1:], strict=True):
        before = rows[-1][0][-1]
        if clause.subject is None:
            clause = clause._replace(subject=before.subject, modal=clause.modal or before.modal)
        if link.op == "and" and any(
            isinstance(m, Mark) and m.kind == "then" for m in clause.front + clause.middle
        ):
            link = link._replace(op="then")
        if starts_statement(clause, link):
            rows.append(([clause], [], link.op == "otherwise"))
        else:
            rows[-1][0].append(clause)
            rows[-1][1].append(link)
    return rows


def starts_statement(clause: Clause, link: Link | None) -> bool:
    if link is None or link.op == "otherwise":
        return True
    guarded = any(isinstance(m, Guard) and m.kind != "until" for m in clause.front)
    return (guarded and link.op != "or") or (link.op == ";" and not _continues(clause))


def _continues(clause: Clause) -> bool:
    """After a semicolon, a clause with no condition of its own still answers the first one's."""
    if clause.negation and clause.negation.key == "never":
        return False
    return not any(
        (isinstance(m, Guard) and m.kind != "until")
        or (isinstance(m, Time) and (m.anchor or m.kind == "always"))
        for m in clause.modifiers
    )


class _Statement:
    def __init__(
        self, context: Context, clauses: list[Clause], links: list[Link], otherwise: bool
    ) -> None:
        self._context, self._otherwise = context, otherwise
        self._conditions = Conditions(context)
        self._responses = Responses(context, self._conditions)
        self._read: dict[int, Triggers] = {}
        first = clauses[0]
        if not is_numeric(first.predicate.test):
            self._conditions.main_subject = first.predicate.target or first.subject
        for guard in (
            m for m in first.front if isinstance(m, Guard) and m.kind in ("when", "once", "while")
        ):
            self._triggers(
                guard
            )  # first, so that signals and units are met in the order of the text
        self._row: Row = read_row(context, self._conditions, clauses, links)

    def formula(self) -> Formula:
        row = self._row
        for guard in row.vague:
            ask_condition(self._context, guard, windows.demand(self._context, row.duties[0].clause))
        if len({tuple((g.kind, g.span) for g in duty.guards) for duty in row.duties}) == 1:
            return self._conditional(row.duties, row.links)
        if any(link.op == "or" for link in row.links):
            raise NoReadingError(
                row.links[0].span, "Choices with different conditions cannot be read."
            )
        return conjunction(*(self._conditional([duty], []) for duty in row.duties))

    def _triggers(self, guard: Guard) -> Triggers:
        if id(guard) not in self._read:
            if guard.kind == "unless":
                self._read[id(guard)] = [Trigger(negation(self._conditions.now(guard.chain)))]
            else:
                self._read[id(guard)] = self._conditions.triggers(guard.chain)
        return self._read[id(guard)]

    def _conditional(self, duties: list[Duty], links: list[Link]) -> Formula:
        context, first = self._context, duties[0]
        guards = first.guards or self._implied_trigger(first)
        necessary = [g for g in guards if g.kind in ("only", "only_after", "iff")]
        guards = [g for g in guards if g not in necessary]
        if first.only and not necessary:
            necessary, guards = self._only(first, guards)
        events = [g for g in guards if g.kind in _EVENTS]
        context.cause = _as_noun(context, events[0].chain) if len(events) == 1 else ""
        needs_edge = any(
            d.deadline and d.deadline.kind in ("two_sided", "not_before") for d in duties
        )
        groups = []
        for guard in guards:
            triggers = self._triggers(guard)
            # "When it stops, it shall stay off for 3 min" must not renew itself for ever.
            renews = any(
                t.formula == d.formula and t.delay == ZERO and _lasts_a_while(d)
                for t in triggers
                for d in duties
            )
            if (needs_edge or renews) and (
                guard.kind in _EVENTS or (not events and guard.kind == "while")
            ):
                context.assume(
                    "The trigger is its edge, since a held trigger would start the clock again and again."
                )
                triggers = [t._replace(formula=rise(t.formula)) for t in triggers]
            groups.append(triggers)
        if self._otherwise:
            if context.memory.trigger is None:
                raise NoReadingError(first.clause.span, "“Otherwise” follows no plain condition.")
            groups.append([Trigger(negation(context.memory.trigger))])
        if self._row.vague:
            groups.append([Trigger(MISSING)])
        triggers = all_of(groups) if groups else ALWAYS
        plain = len(triggers) == 1 and triggers[0].delay == ZERO and bool(groups)
        context.memory.trigger = triggers[0].formula if plain else None
        if necessary:
            return self._necessary(duties, links, necessary, triggers)
        if not groups:
            return self._join(
                duties, links, [self._unconditional(duty) for duty in duties], outer=True
            )
        self._check_window_start(duties, events)
        for time in (
            duty.deadline for duty in duties if duty.deadline and duty.deadline.frame == "restated"
        ):
            if any(trigger.delay != ZERO for trigger in triggers):
                reason = "The condition takes time itself. Give the deadline from its end, without “of …”."
                raise NoReadingError(time.span, reason)
        lasting = any(guard.kind == "once" for guard in guards)
        needs_deadline = bool(events) or (
            self._otherwise and not guards and context.memory.answers_events
        )
        context.memory.answers_events = bool(events)
        self._responses.after_event = any(
            _happens(c) for guard in events for c in guard.chain.clauses()
        )
        bodies = [
            self._responses.formula(d, needs_deadline=needs_deadline, lasting=lasting)
            for d in duties
        ]
        body = self._join(duties, links, bodies)
        if not context.gaps and any(
            t.formula == d.formula and not d.hold and not d.end and not d.stays
            for t in triggers
            for d in duties
        ):
            raise NoReadingError(
                first.clause.span, "The condition and the demand read as the same signal."
            )
        window = self._outer_window()
        if any(time and time.frame == "window" for d in duties for time in (d.hold, d.deadline)):
            if window.high is None or len(triggers) > 1:
                raise NoReadingError(first.clause.span, "No window is named that could end.")
            happened = Temporal("F", window, triggers[0].formula)
            return Conditional("->", happened, windows.delayed(body, window.high))
        return conjunction(
            *(
                Temporal("G", window, Conditional("->", t.formula, windows.delayed(body, t.delay)))
                for t in triggers
            )
        )

    def _join(
        self, duties: list[Duty], links: list[Link], bodies: list[Formula], outer: bool = False
    ) -> Formula:
        join = grouping.connect
        clauses = [duty.clause for duty in duties]
        shared = duties[0].deadline
        if (
            links
            and shared
            and all(d.deadline is shared and not is_momentary(d.clause) for d in duties)
        ):
            inner = [b.operand for b in bodies if isinstance(b, Temporal) and b.op == "F"]
            if len(inner) == len(bodies) and isinstance(bodies[0], Temporal):
                self._context.assume("What shares one deadline must hold together at one instant.")
                return Temporal(
                    "F",
                    bodies[0].window,
                    grouping.group(self._context, clauses, links, inner, join),
                )
        if not outer:
            return (
                grouping.group(self._context, clauses, links, bodies, join) if links else bodies[0]
            )
        # G(a | b) is not G a | G b, so the windows come off before the clauses are joined.
        scopes = {(b.op, b.window) if isinstance(b, Temporal) else None for b in bodies}
        if (
            links
            and len(scopes) == 1
            and isinstance(bodies[0], Temporal)
            and (bodies[0].op == "G" or any(link.op == "or" for link in links))
        ):
            inner = [body.operand for body in bodies if isinstance(body, Temporal)]
            return Temporal(bodies[0].op, bodies[0].window, self._join(duties, links, inner))
        return self._join(duties, links, bodies)

    def _outer_window(self) -> Window:
        time = self._row.window
        if time is None:
            return UNBOUNDED
        window = windows.window_of(self._context, time, self._row.duties[0].clause)
        return Window(window.high or ZERO, None) if time.kind in ("after", "not_before") else window

    def _only(self, duty: Duty, guards: list[Guard]) -> tuple[list[Guard], list[Guard]]:
        """ "Shall only run when …": the "only" belongs to the condition that follows it."""
        assert duty.only is not None
        later = [
            g
            for g in guards
            if g.span.start > duty.only.start or duty.only.start > duty.clause.predicate.span.end
        ]
        if not later or later[0].kind == "unless":
            raise NoReadingError(duty.only, "It is not clear what “only” limits.")
        chosen = later[0]
        kind = "only_after" if chosen.kind == "once" else "only"
        return [chosen._replace(kind=kind)], [g for g in guards if g is not chosen]

    def _necessary(
        self, duties: list[Duty], links: list[Link], guards: list[Guard], triggers: Triggers
    ) -> Formula:
        """ "B only if A" is B -> A."""
        context, guard, duty = self._context, guards[0], duties[0]
        condition = self._conditions.now(guard.chain)
        recent = duty.deadline if duty.deadline and duty.deadline.anchor is guard.chain else None
        if recent and recent.kind in ("within", "under"):
            condition = windows.temporal(
                context, "O", windows.window_of(context, recent, duty.clause), condition, recent
            )
        elif (
            any(d.timed for d in duties)
            or len(guards) > 1
            or any(t.delay != ZERO for t in triggers)
        ):
            raise NoReadingError(guard.span, "“Only” together with a time cannot be read.")
        elif guard.kind == "only_after" and not (
            isinstance(condition, Temporal) and condition.op in "HO"
        ):
            condition = Temporal("O", UNBOUNDED, condition)
        body = self._join(duties, links, [d.formula for d in duties])
        scope = triggers[0].formula
        formula: Formula = Conditional("->", conjunction(scope, body), condition)
        if guard.kind == "iff":
            formula = Conditional("<->", body, condition)
            formula = formula if scope == TRUE else Conditional("->", scope, formula)
        return Temporal("G", self._outer_window(), formula)

    def _implied_trigger(self, duty: Duty) -> list[Guard]:
        """ "Detect X within 2 s" and "each request shall be answered within 2 s" bring their own."""
        clause, test = duty.clause, duty.clause.predicate.test
        noun = clause.predicate.target or clause.subject
        if (
            duty.deadline is None
            or duty.deadline.frame == "first"
            or self._row.vague
            or self._row.window
        ):
            return []
        if not isinstance(test, State) or not isinstance(noun, Noun) or duty.negated:
            return []
        each = (
            noun.determiner in ("each", "every", "any", "a", "an")
            and (
                kinds.is_event(noun)
                or noun.determiner[0] != "a"
                or noun.determiner == "any"
                or noun.words[0].key.endswith("ed")
            )
            and (duty.deadline.kind == "eventually" or test.word in words("answer_act"))
        )
        each |= (
            noun.determiner in ("a", "an", "all", "")
            and kinds.is_event(noun)
            and test.word in words("answer_act")
        )
        each |= (
            noun.determiner in ("a", "an", "any", "each", "every")
            and len(noun.words) > 1
            and noun.words[0].key
            in ("detected", "received", "reported", "requested", "pending", "accepted")
        )
        if test.word not in words("detect_verb") and not each:
            return []
        self._context.assume(f"The time counts from {self._context.phrase(noun.span)} itself.")
        event = Clause(
            noun, Predicate(occurs(noun.span), "state", noun.span), noun.span, finite=False
        )
        guard = Guard("when", alone(event), noun.span, Word("", "", noun.span))
        first = analyse(noun.words[0].key) if len(noun.words) > 1 else None
        if (
            first
            and first.known
            and "participle" in first.forms
            and noun.words[0].key.endswith("ed")
        ):
            plain = noun._replace(words=noun.words[1:])  # "every accepted job shall be completed"
            predicate = (
                clause.predicate._replace(target=plain)
                if clause.predicate.target
                else clause.predicate
            )
            del self._context.signals[-1:]
            duty.formula = self._conditions.atoms.literal(
                clause._replace(subject=plain, predicate=predicate), edges=False
            )
        if self._triggers(guard)[0].formula == duty.formula:
            duty.formula = self._conditions.atoms.detected(noun)
        return [guard]

    def _unconditional(self, duty: Duty) -> Formula:
        context, clause = self._context, duty.clause
        if (
            duty.end
            and duty.end.kind == "before"
            and duty.hold
            and duty.hold.kind == "for"
            and not duty.negated
        ):
            # "The horn shall sound for 5 s before the belt starts."
            before = windows.temporal(
                context, "H", windows.window_of(context, duty.hold, clause), duty.formula, duty.hold
            )
            return Temporal(
                "G",
                UNBOUNDED,
                Conditional("->", rise(self._conditions.now(duty.end.chain)), before),
            )
        time = self._row.window or _from_start(duty)
        if time is not None:
            return self._in_window(duty, time)
        if duty.deadline and duty.deadline.kind == "eventually" and not duty.always:
            if getattr(clause.predicate.target or clause.subject, "determiner", "") in (
                "each",
                "every",
                "any",
                "all",
                "a",
                "an",
            ):
                raise NoReadingError(
                    clause.span, "Say when each of them arises: “When …, it shall eventually …”."
                )
            return self._responses.formula(duty, needs_deadline=False)
        capped = duty.hold is not None and (
            duty.hold.kind == "for_at_most" or (duty.hold.kind == "for_over" and duty.negated)
        )
        unanchored = (
            duty.deadline
            if duty.deadline and duty.deadline.kind not in ("eventually", "now")
            else None
        )
        unanchored = unanchored or (
            duty.hold if duty.hold and not capped and duty.hold.kind != "forever" else None
        )
        if unanchored:
            if unanchored.vague is None and not (duty.negated and unanchored.kind == "for"):
                self._ask_trigger(duty, unanchored)
        elif not duty.timed and not duty.always and not _stands_alone(duty):
            if not context.gaps:
                raise NoReadingError(
                    clause.predicate.span, "It sets no time, limit or condition.", temporal=False
                )
        body = self._responses.formula(duty, needs_deadline=False)
        if isinstance(body, Until) or (
            isinstance(body, Temporal) and body.op == "G" and body.window == UNBOUNDED
        ):
            return body
        return Temporal("G", UNBOUNDED, body)

    def _in_window(self, duty: Duty, time: Time) -> Formula:
        """A window that counts from the start: "during the first 20 s"."""
        if duty.deadline is time:
            duty.deadline = None
        elif duty.hold is time:
            duty.hold = None
        if duty.deadline and duty.deadline.kind not in ("eventually", "now"):
            self._ask_trigger(duty, duty.deadline)
        self._row.window = time
        window = self._outer_window()
        self._row.window = time if time in self._row.front else None
        if time.kind == "not_before":
            quiet = duty.formula if duty.negated else negation(duty.formula)
            return windows.temporal(
                self._context, "G", Window(ZERO, window.low, high_open=True), quiet, time
            )
        steady = (
            duty.negated or duty.always or duty.period or duty.clause.predicate.aspect == "hold"
        )
        test = duty.clause.predicate.test
        steady = steady or (
            time.kind != "within" and isinstance(test, State) and test.word in words("activity")
        )
        reaches = time.kind in ("within", "under") or bool(
            duty.deadline and duty.deadline.kind == "eventually"
        )
        once = not steady and (reaches or (is_action(duty.clause) and time.kind != "for"))
        if once and time.kind == "after":
            self._ask_trigger(duty, time)
        duty.deadline = None
        body = self._responses.formula(duty, needs_deadline=False)
        return windows.temporal(
            self._context, "F" if once or time.moment == "some" else "G", window, body, time
        )

    def _ask_trigger(self, duty: Duty, time: Time) -> None:
        context = self._context
        said = context.words(time.span)
        end = max(d.clause.span.end for d in self._row.duties)
        choices: tuple[Choice, ...] = ()
        if time.kind in ("within", "for") and time.high:
            edit = (at(time.high.span.start), "the first ")
            choices = (
                Choice(
                    "from the start of the run",
                    (edit,),
                    r"^(?:from |at )?(?:the )?(?:start|beginning)(?: of the \w+)?$|time zero",
                ),
            )
        question = f"What starts the clock for “{said}”?"
        context.ask(
            Gap(VAGUE_CONDITIONAL, time.span, question, Slot("condition", at(end), "when"), choices)
        )

    def _check_window_start(self, duties: list[Duty], events: list[Guard]) -> None:
        """Under both a window and a trigger, "the next 30 s" may follow either."""
        if self._row.window is None or self._row.window.high is None or not events:
            return
        context = self._context
        for time in (
            time for duty in duties for time in (duty.hold, duty.deadline) if time and time.high
        ):
            assert time.high is not None
            if time.frame == "next":
                said = f"{context.words(time.span).split(' ')[0]} {context.words(time.high.span)}"
                cause = context.words(events[0].chain.span)
                choices = (
                    Choice(
                        f"when {cause}",
                        ((time.span, f"{said} from that moment"),),
                        r"\bwhen\b|trigger|\bfirst\b|moment|\bonce\b|as soon",
                        cause,
                    ),
                    Choice(
                        "when the window ends",
                        ((time.span, f"{said} after the window ends"),),
                        r"window|interval|\bends?\b",
                    ),
                )
                question = f"When does “{context.words(time.span)}” start: when {cause}, or when the window ends?"
                context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, choices))


def _from_start(duty: Duty) -> Time | None:
    for time in (duty.hold, duty.deadline):
        if (
            time
            and time.anchor is None
            and (
                time.frame == "first"
                or (time.low is not None and time.kind in ("during", "between"))
            )
        ):
            return time
        if time and time.kind == "after" and time.anchor is None and not is_action(duty.clause):
            return time
    return None


def _stands_alone(duty: Duty) -> bool:
    """Whether a demand with no time and no condition is still about behaviour."""
    clause = duty.clause
    test = clause.predicate.test
    if not isinstance(test, State) or (clause.predicate.aspect == "hold" and test.word != "have"):
        return (
            (not isinstance(test, State) and clause.predicate.aspect in ("state", "hold"))
            or is_negated(clause)
            or isinstance(test, State)
            or is_numeric(test)
        )
    known = (
        test.word in words("state")
        or test.written.lower() in words("plain_state")
        or test.word in words("activity")
    )
    if is_negated(clause):
        return (
            known
            or test.word == ""
            or (clause.negation is not None and clause.negation.key != "not")
            or any(isinstance(m, Time) for m in clause.modifiers)
        )
    return (
        known
        and bool(clause.modal)
        and not is_action(clause)
        and not test.tail
        and clause.predicate.aspect == "state"
    )


def _lasts_a_while(duty: Duty) -> bool:
    forbidden = duty.negated and duty.deadline is not None and duty.deadline.kind == "within"
    return forbidden or (
        duty.hold is not None and duty.hold.kind in ("for", "during") and not duty.deadline
    )


def _happens(clause: Clause) -> bool:
    """Whether a condition tells of an event ("falls below", "is detected") and not of a state."""
    test = clause.predicate.test
    noticed = isinstance(test, State) and test.word in ("", "detect", "receive", "press", "lose")
    return noticed or clause.predicate.aspect not in ("state", "hold")


def _as_noun(context: Context, chain: Chain) -> str:
    clause = next(chain.clauses())
    test = clause.predicate.test
    happens = is_bare_noun(clause) or (
        isinstance(test, State) and test.word in ("", "detect", "receive")
    )
    if (
        chain.links
        or not happens
        or not isinstance(clause.subject, Noun)
        or is_negated(clause)
        or not clause.subject.words
        or clause.predicate.target
    ):
        return ""
    return "the " + context.phrase(
        Span(clause.subject.words[0].span.start, clause.subject.span.end)
    )
