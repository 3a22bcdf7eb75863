"""A sentence is one statement or several. Each has its triggers, and the duties they set off."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import rise
from clarifystl_models.reader.meaning.clauses import is_momentary, is_negated
from clarifystl_models.reader.meaning.conditions import (
    ALWAYS,
    EVENT_GUARDS,
    Conditions,
    Trigger,
    Triggers,
    all_of,
    ask_condition,
)
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.meaning.hidden_conditions import implicit_guard, starts_its_own_clock
from clarifystl_models.reader.meaning.responses import Responses
from clarifystl_models.reader.meaning.rows import read_row
from clarifystl_models.reader.meaning.splitting import Run, split_statements
from clarifystl_models.reader.meaning.time_questions import ask_window_start
from clarifystl_models.reader.meaning.untriggered import Untriggered, statement_window
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import (
    bare_noun,
    guards_in,
    is_numeric,
    times_in,
    topic,
    word_of,
)
from clarifystl_models.reader.syntax import Chain, Clause, Guard, Link, Noun, State, Time, alone
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Conditional,
    Edge,
    Flag,
    Formula,
    Name,
    Temporal,
    Window,
    conjunction,
    negation,
    walk,
)

_NECESSARY = ("only", "only_after", "iff")


def read_sentence(context: Context, chain: Chain) -> Formula:
    grouping.ask_open_end(context, chain)
    runs = split_statements(context, chain)
    return conjunction(*(_Statement(context, run).formula() for run in runs))


class _Statement:
    def __init__(self, context: Context, run: Run) -> None:
        self._context, self._otherwise = context, run.otherwise
        self._conditions = Conditions(context)
        self._responses = Responses(context, self._conditions)
        self._known_triggers: dict[int, Triggers] = {}  # by the identity of their guard
        first = run.clauses[0]
        if not is_numeric(first.predicate.test):
            self._conditions.main_subject = topic(first)
        # These come first, so that signals and units are met in the order of the text.
        for guard in guards_in(first.front, *EVENT_GUARDS, "while"):
            self._triggers(guard)
        self._row = read_row(context, self._conditions, run.clauses, run.links)

    def formula(self) -> Formula:
        row = self._row
        for guard in row.vague:
            ask_condition(self._context, guard, windows.demand(self._context, row.duties[0].clause))
        if len({tuple((g.kind, g.span) for g in duty.guards) for duty in row.duties}) == 1:
            return self._under_same_guards(row.duties, row.links)
        if any(link.op == "or" for link in row.links):
            reason = "Choices with different conditions cannot be read."
            raise NoReadingError(row.links[0].span, reason)
        return conjunction(*(self._under_same_guards([duty], []) for duty in row.duties))

    def _triggers(self, guard: Guard) -> Triggers:
        if id(guard) not in self._known_triggers:
            if guard.kind == "unless":
                triggers = [Trigger(negation(self._conditions.now(guard.chain)))]
            else:
                triggers = self._conditions.triggers(guard.chain, at_once=guard.kind == "while")
            self._known_triggers[id(guard)] = triggers
        return self._known_triggers[id(guard)]

    def _under_same_guards(self, duties: list[Duty], links: list[Link]) -> Formula:
        context, first = self._context, duties[0]
        necessary, guards = _split_necessary(first, first.guards or self._implied_trigger(first))
        events = guards_in(guards, *EVENT_GUARDS)
        context.cause = _as_noun(context, events[0].chain) if len(events) == 1 else ""
        groups = self._trigger_groups(duties, guards, events)
        triggers = all_of(groups) if groups else ALWAYS
        plain = groups and len(triggers) == 1 and triggers[0].delay == ZERO
        context.memory.trigger = triggers[0].formula if plain else None
        if necessary:
            return self._necessary(duties, links, necessary, triggers)
        if not groups:
            reader = Untriggered(context, self._conditions, self._responses, self._row)
            return self._join_untriggered(duties, links, [reader.formula(d) for d in duties])
        self._check_clocks(duties, events, triggers)
        body = self._join(duties, links, self._bodies(duties, guards, events))
        instant = [duty.formula for duty in duties if not duty.lasts and not duty.stays]
        if not context.gaps and any(trigger.formula in instant for trigger in triggers):
            reason = "The condition and the demand read as the same signal."
            raise NoReadingError(first.clause.span, reason)
        return self._implication(duties, triggers, body)

    def _trigger_groups(
        self, duties: list[Duty], guards: list[Guard], events: list[Guard]
    ) -> list[Triggers]:
        """The triggers of each condition. One of every group must hold."""
        context, groups = self._context, []
        for guard in guards:
            triggers = self._triggers(guard)
            starts_clock = guard.kind in EVENT_GUARDS or (not events and guard.kind == "while")
            if starts_clock and any(_needs_edge(duty, triggers) for duty in duties):
                context.assume(
                    "The trigger is its edge, "
                    "since a held trigger would start the clock again and again."
                )
                triggers = [t._replace(formula=rise(t.formula)) for t in triggers]
            elif (
                guard.kind in EVENT_GUARDS
                and any(duty.held("for") for duty in duties)
                and not any(isinstance(trigger.formula, Edge) for trigger in triggers)
            ):
                context.assume(
                    "The time counts anew for as long as the trigger holds. "
                    "For the change alone, write “becomes”."
                )
            groups.append(triggers)
        if self._otherwise:
            if context.memory.trigger is None:
                reason = "“Otherwise” follows no plain condition."
                raise NoReadingError(duties[0].clause.span, reason)
            groups.append([Trigger(negation(context.memory.trigger))])
        if self._row.vague:
            groups.append([Trigger(MISSING)])
        return groups

    def _check_clocks(self, duties: list[Duty], events: list[Guard], triggers: Triggers) -> None:
        """Each time needs one moment to count from."""
        if events and self._row.window and self._row.window.high:
            for time in _times_of(duties):
                if time.high and time.frame == "next":
                    ask_window_start(self._context, time, events[0])
        for duty in duties:
            if duty.deadline and duty.deadline.frame == "restated" and _take_time(triggers):
                raise NoReadingError(
                    duty.deadline.span,
                    "The condition takes time itself. "
                    "Give the deadline from its end, without “of …”.",
                )

    def _bodies(
        self, duties: list[Duty], guards: list[Guard], events: list[Guard]
    ) -> list[Formula]:
        memory, responses = self._context.memory, self._responses
        # A bare "otherwise" answers an event if the statement before it did.
        needs_deadline = bool(events) or (self._otherwise and not guards and memory.answers_events)
        memory.answers_events = bool(events)
        responses.after_event = any(_happens(c) for guard in events for c in guard.chain.clauses())
        lasting = any(guard.kind == "once" for guard in guards)
        return [
            responses.formula(d, needs_deadline=needs_deadline, lasting=lasting) for d in duties
        ]

    def _implication(self, duties: list[Duty], triggers: Triggers, body: Formula) -> Formula:
        window = self._outer_window()
        if any(time.frame == "window" for time in _times_of(duties)):  # "after the window ends"
            if window.high is None or len(triggers) > 1:
                raise NoReadingError(duties[0].clause.span, "No window is named that could end.")
            happened = Temporal("F", window, triggers[0].formula)
            return Conditional("->", happened, windows.delayed(body, window.high))
        rules = (Conditional("->", t.formula, windows.delayed(body, t.delay)) for t in triggers)
        return conjunction(*(Temporal("G", window, rule) for rule in rules))

    def _outer_window(self) -> Window:
        return statement_window(self._context, self._row, self._row.window)

    def _join(self, duties: list[Duty], links: list[Link], bodies: list[Formula]) -> Formula:
        if not links:
            return bodies[0]
        if all(link.op == "and" for link in links) and any(
            negation(b) in bodies for b in bodies if b != MISSING
        ):
            raise NoReadingError(links[0].span, "These demands read as opposites of one signal.")
        context, clauses = self._context, [duty.clause for duty in duties]
        if due := _due_together(duties, bodies):
            context.assume("What shares one deadline must hold together at one instant.")
            parts = [body.operand for body in due]
            joined = grouping.group(context, clauses, links, parts, grouping.connect)
            return Temporal("F", due[0].window, joined)
        return grouping.group(context, clauses, links, bodies, grouping.connect)

    def _join_untriggered(
        self, duties: list[Duty], links: list[Link], bodies: list[Formula]
    ) -> Formula:
        """G(a | b) is not G a | G b, so a common window comes off before the clauses are joined."""
        timed = [body for body in bodies if isinstance(body, Temporal)]
        common = len(timed) == len(bodies) and len({(b.op, b.window) for b in timed}) == 1
        if links and common and not _due_together(duties, bodies):
            op, window = timed[0].op, timed[0].window
            if op == "G" or any(link.op == "or" for link in links):
                return Temporal(op, window, self._join(duties, links, [b.operand for b in timed]))
        return self._join(duties, links, bodies)

    def _necessary(
        self, duties: list[Duty], links: list[Link], guards: list[Guard], triggers: Triggers
    ) -> Formula:
        """The words "B only if A" are B -> A."""
        context, guard, recent = self._context, guards[0], duties[0].deadline
        condition = self._conditions.now(guard.chain)
        looks_back = isinstance(condition, Temporal) and condition.op in ("H", "O")
        if recent and recent.anchor is guard.chain and recent.kind in ("within", "under"):
            window = windows.window_of(context, recent, duties[0].clause)
            condition = windows.temporal(context, "O", window, condition, recent)
        elif any(duty.timed for duty in duties) or len(guards) > 1 or _take_time(triggers):
            raise NoReadingError(guard.span, "“Only” together with a time cannot be read.")
        elif guard.kind == "only_after" and not looks_back:
            condition = Temporal("O", UNBOUNDED, condition)
        body = self._join(duties, links, [duty.formula for duty in duties])
        limited = {node.name for node in walk(body) if isinstance(node, Flag | Name)}
        context.signals[:] = [replace(u, restricted=u.name in limited) for u in context.signals]
        scope = triggers[0].formula
        if guard.kind == "iff":
            rule = Conditional("<->", body, condition)
            rule = rule if scope == TRUE else Conditional("->", scope, rule)
        else:
            rule = Conditional("->", conjunction(scope, body), condition)
        return Temporal("G", self._outer_window(), rule)

    def _implied_trigger(self, duty: Duty) -> list[Guard]:
        """The trigger that "detect X within 2 s" brings with it. The duty is then the detection."""
        clause, deadline, atoms = duty.clause, duty.deadline, self._conditions.atoms
        noun, test = topic(clause), clause.predicate.test
        if deadline is None or deadline.frame == "first" or self._row.vague or self._row.window:
            return []
        if not isinstance(test, State) or not isinstance(noun, Noun) or duty.negated:
            return []
        if not starts_its_own_clock(noun, test, deadline):
            return []
        self._context.assume(f"The time counts from {self._context.phrase(noun.span)} itself.")
        guard = implicit_guard("when", alone(bare_noun(noun)))
        if _opens_with_participle(noun):
            # In "every accepted job shall be completed", "accepted" belongs to the trigger alone.
            plain, predicate = noun._replace(words=noun.words[1:]), clause.predicate
            predicate = predicate._replace(target=plain if predicate.target else None)
            del self._context.signals[-1:]
            duty.formula = atoms.literal(
                clause._replace(subject=plain, predicate=predicate), edges=False
            )
        if self._triggers(guard)[0].formula == duty.formula:
            duty.formula = atoms.detected(noun)
        return [guard]


def _split_necessary(duty: Duty, guards: list[Guard]) -> tuple[list[Guard], list[Guard]]:
    """The conditions that the duty needs ("only if"), and those that set it off."""
    necessary, only = guards_in(guards, *_NECESSARY), duty.only
    if necessary or only is None:
        return necessary, [guard for guard in guards if guard.kind not in _NECESSARY]
    # In "shall only run when …", the "only" belongs to the condition that follows it.
    trails = only.start > duty.clause.predicate.span.end
    chosen = next((guard for guard in guards if trails or guard.span.start > only.start), None)
    if chosen is None or chosen.kind == "unless":
        raise NoReadingError(only, "It is not clear what “only” limits.")
    kind = "only_after" if chosen.kind == "once" else "only"
    return [chosen._replace(kind=kind)], [guard for guard in guards if guard is not chosen]


def _times_of(duties: list[Duty]) -> Iterator[Time]:
    return (time for duty in duties for time in (duty.hold, duty.deadline) if time)


def _take_time(triggers: Triggers) -> bool:
    return any(trigger.delay != ZERO for trigger in triggers)


def _needs_edge(duty: Duty, triggers: Triggers) -> bool:
    if duty.due("two_sided", "not_before"):
        return True
    # "When it stops, it shall stay off for 3 min" must not renew itself for ever.
    forbidden = duty.due("within") and duty.negated
    lasts_a_while = forbidden or (duty.held("for", "during") and not duty.deadline)
    return lasts_a_while and Trigger(duty.formula) in triggers


def _due_together(duties: list[Duty], bodies: list[Formula]) -> list[Temporal]:
    """The bodies, if one deadline covers them all and they can hold at one instant."""
    shared = duties[0].deadline
    if not shared or any(d.deadline is not shared or is_momentary(d.clause) for d in duties):
        return []
    due = [body for body in bodies if isinstance(body, Temporal) and body.op == "F"]
    return due if len(due) == len(bodies) else []


def _opens_with_participle(noun: Noun) -> bool:
    if len(noun.words) < 2 or not noun.words[0].key.endswith("ed"):
        return False
    first = analyse(noun.words[0].key)
    return first.known and "participle" in first.forms


def _happens(clause: Clause) -> bool:
    """Whether a condition tells of an event ("falls below", "is detected") and not of a state."""
    word = word_of(clause.predicate.test)
    noticed = word == "" or word in words("noticed_act")
    return noticed or clause.predicate.aspect not in ("state", "hold")


def _as_noun(context: Context, chain: Chain) -> str:
    """The trigger as questions can name it ("the crash"), or nothing."""
    clause = next(chain.clauses())
    noun = clause.subject
    if chain.links or clause.predicate.target or not isinstance(noun, Noun) or not noun.words:
        return ""
    word = word_of(clause.predicate.test)
    if word not in ("", "detect", "receive") or is_negated(clause) or times_in(clause.modifiers):
        return ""
    if word and not noun.determiner and not kinds.is_event(noun):  # "air is detected"
        return ""
    return "the " + context.phrase(Span(noun.words[0].span.start, noun.span.end))
