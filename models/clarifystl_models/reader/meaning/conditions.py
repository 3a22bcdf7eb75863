"""Conditions: as triggers, which may take time to come true, and as facts about one instant."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import NamedTuple

from clarifystl_models.analysis import VAGUE_CONDITIONAL, Span
from clarifystl_models.reader.gaps import Gap, Slot
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import Atoms
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.meaning.context import (
    MISSING,
    ORDER_IN_CONDITION,
    Context,
    NoReadingError,
)
from clarifystl_models.reader.meaning.scope_questions import ask_condition_time_scope
from clarifystl_models.reader.shapes import (
    bare_noun,
    determiner_of,
    guards_in,
    is_bare_noun,
    marks_in,
    times_in,
    topic,
    word_of,
)
from clarifystl_models.reader.syntax import (
    Aside,
    Chain,
    Clause,
    Guard,
    Link,
    Mark,
    Noun,
    Nouns,
    Same,
    State,
    Subject,
    Time,
    VagueGuard,
)
from stl_grammar.tree import (
    TRUE,
    UNBOUNDED,
    ZERO,
    Formula,
    Number,
    Term,
    Until,
    Window,
    conjunction,
    disjunction,
    negation,
)

EVENT_GUARDS = ("when", "once")
_LASTING = ("for", "for_over", "during")
_ORDER_MARKS = ("then", "first", "only", "fails", "rises", "falls")
_NO_MEANING = "This time has no meaning in a condition."


class Trigger(NamedTuple):
    """`formula` looks ahead by `delay`: "p for 3 s" is G[0,3] p, and is known 3 s later."""

    formula: Formula
    delay: Term = ZERO


Triggers = list[Trigger]  # any one of them is enough
ALWAYS: Triggers = [Trigger(TRUE)]


def all_of(groups: list[Triggers], *, at_once: bool = False) -> Triggers:
    """Unless they are said to hold `at_once`, opposites ("pressed and released") tell of order."""
    for some in () if at_once else product(*groups):
        formulas = [trigger.formula for trigger in some]
        if any(negation(formula) in formulas for formula in formulas):
            reason = "This condition contradicts itself, unless its parts come one after the other."
            raise NoReadingError(Span(0, 0), reason)
    return any_of([[_together(some)] for some in product(*groups)])


def _together(triggers: tuple[Trigger, ...]) -> Trigger:
    delays = {trigger.delay for trigger in triggers} - {ZERO}
    if len(delays) < 2:
        return Trigger(conjunction(*(t.formula for t in triggers)), next(iter(delays), ZERO))
    if not all(isinstance(delay, Number) for delay in delays):
        raise NoReadingError(Span(0, 0), "Two named durations in one condition cannot be compared.")
    # They end together, so the shorter one starts later.
    end = max(delay.value for delay in delays if isinstance(delay, Number))
    parts = (
        windows.delayed(t.formula, Number(end - t.delay.value))
        if isinstance(t.delay, Number) and t.delay != ZERO
        else t.formula
        for t in triggers
    )
    return Trigger(conjunction(*parts), Number(end))


def any_of(groups: list[Triggers]) -> Triggers:
    by_delay: dict[Term, list[Formula]] = {}
    for trigger in (trigger for triggers in groups for trigger in triggers):
        by_delay.setdefault(trigger.delay, []).append(trigger.formula)
    return [Trigger(disjunction(*formulas), delay) for delay, formulas in by_delay.items()]


def _connect(op: str, groups: list[Triggers], *, at_once: bool) -> Triggers:
    return all_of(groups, at_once=at_once) if op == "and" else any_of(groups)


def ask_condition(context: Context, guard: VagueGuard, what: str) -> None:
    question = f"Exactly when {what}?"
    if guard.kind != "when":
        question = f"Exactly which cases does “{context.words(guard.span)}” mean?"
    slot = Slot("condition", guard.span, "unless" if guard.kind == "unless" else "when")
    context.ask(Gap(VAGUE_CONDITIONAL, guard.span, question, slot, definable=True))


class Conditions:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.atoms = Atoms(context, self.now)
        self.main_subject: Subject | None = None  # of "once opened, the valve …"
        self._said: list[Formula] = []

    def triggers(self, chain: Chain, *, at_once: bool = False) -> Triggers:
        return self._chain(chain, ahead=True, at_once=at_once)

    def now(self, chain: Chain) -> Formula:
        """The condition as it stands at this instant: "for 3 s" looks back."""
        return disjunction(*(trigger.formula for trigger in self._chain(chain, ahead=False)))

    def _chain(self, chain: Chain, ahead: bool, *, at_once: bool = False) -> Triggers:
        chain = _spread_nouns(chain)
        grouping.refuse_links(chain.links)
        grouping.ask_open_end(self._context, chain)
        items, shared = self._share_time(_with_subjects(chain), chain.links)
        values = [
            self._chain(item, ahead) if isinstance(item, Chain) else self._clause(item, ahead)
            for item in items
        ]
        if not chain.links:
            return values[0]
        connect = partial(_connect, at_once=at_once)
        joined = grouping.group(self._context, items, chain.links, values, connect)
        if shared is None:
            return joined
        if len(joined) > 1 or joined[0].delay != ZERO:
            raise NoReadingError(shared.span, "This condition has two lengths of time.")
        return [self._timed(joined[0].formula, [shared], next(chain.clauses()), ahead)]

    def _share_time(
        self, items: list[Clause | Chain], links: tuple[Link, ...]
    ) -> tuple[list[Clause | Chain], Time | None]:
        """Takes out a time that covers the whole row, and asks about one that may."""
        first, last = items[0], items[-1]
        if len(items) < 2 or not isinstance(first, Clause) or not isinstance(last, Clause):
            return items, None
        if opening := times_in(first.front):
            front = tuple(m for m in first.front if m is not opening[0])
            return [first._replace(front=front), *items[1:]], opening[0]
        time = next(
            (t for t in times_in(last.back) if t.kind in _LASTING or t.frame == "past"), None
        )
        if time is None:
            return items, None
        if time.shared or _opened_by_both(first):
            bare = last._replace(back=tuple(m for m in last.back if m is not time))
            return [*items[:-1], bare], time
        earlier = [item for item in items[:-1] if isinstance(item, Clause)]
        if not links[-1].loose and not _stays(last) and all(map(_could_last, earlier)):
            ask_condition_time_scope(self._context, earlier, links[-1], last, time)
        return items, None

    def _clause(self, clause: Clause, ahead: bool) -> Triggers:
        if _borrows_subject(clause):
            clause = clause._replace(subject=self.main_subject)
        times = times_in(clause.modifiers)
        formula = self._literal(clause, lasts=any(time.kind in _LASTING for time in times))
        parts = [[self._timed(formula, times, clause, ahead)]]
        for modifier in clause.modifiers:
            match modifier:
                case Mark() if modifier.kind in _ORDER_MARKS:
                    raise NoReadingError(modifier.span, ORDER_IN_CONDITION)
                case Aside():
                    self._context.aside.append(modifier.span)
                case VagueGuard():
                    ask_condition(self._context, modifier, "is that so")
                    parts.append([Trigger(MISSING)])
                case Guard():
                    parts = self._nested(parts, formula, modifier, ahead)
        return all_of(parts) if len(parts) > 1 else parts[0]

    def _literal(self, clause: Clause, *, lasts: bool) -> Formula:
        if isinstance(clause.predicate.test, Same) and self._said and _points_back(clause):
            formula = negation(self._said[-1]) if is_negated(clause) else self._said[-1]
        else:
            formula = self.atoms.literal(clause, edges=not lasts)
        self._said.append(formula)
        return TRUE if _only_names_mode(clause) else formula

    def _nested(
        self, parts: list[Triggers], formula: Formula, guard: Guard, ahead: bool
    ) -> list[Triggers]:
        if guard.kind in ("when", "while", "with"):
            return [*parts, self._chain(guard.chain, ahead)]
        if guard.kind == "unless":
            return [*parts, [Trigger(negation(self.now(guard.chain)))]]
        if guard.kind == "since" and parts == [[Trigger(formula)]]:
            return [[Trigger(Until("S", UNBOUNDED, formula, self.now(guard.chain)))]]
        raise NoReadingError(guard.span, ORDER_IN_CONDITION)

    def _timed(self, formula: Formula, times: list[Time], clause: Clause, ahead: bool) -> Trigger:
        real = [time for time in times if not _is_emphasis(time)]
        if not real:
            return Trigger(formula)
        context, time = self._context, real[-1]
        if len(real) > 2 or (len(real) == 2 and real[0].high is not None):
            raise NoReadingError(time.span, "This condition has two times.")
        moment, unbroken = (
            real[0].moment or time.moment,
            bool(times_in(times, "unbroken", "always")),
        )
        if time.high is None:
            if time.kind == "always" and not clause.perfect:
                return Trigger(formula)
            if time.kind == "once" or time.frame == "past" or (clause.perfect and moment):
                held = is_negated(clause) or (unbroken and not moment)
                return Trigger(
                    windows.temporal(context, "H" if held else "O", UNBOUNDED, formula, time)
                )
            raise NoReadingError(time.span, _NO_MEANING)
        window = windows.window_of(context, time, clause)
        if time.frame != "past":
            return self._counted(formula, time, window, clause, ahead)
        throughout = time.kind in ("for", "for_over") or moment == "each" or unbroken
        throughout |= context.words(time.span).lower().startswith(("throughout", "over"))
        held = moment not in ("some", "any") if throughout else is_negated(clause)
        return Trigger(windows.temporal(context, "H" if held else "O", window, formula, time))

    def _counted(
        self, formula: Formula, time: Time, window: Window, clause: Clause, ahead: bool
    ) -> Trigger:
        """A condition with a length of time that counts from its own start, or from an anchor."""
        context = self._context
        assert window.high is not None
        if time.frame == "first" and time.anchor is None:
            reason = "Put a window that covers the whole sentence at its front."
            raise NoReadingError(time.span, reason)
        anchor = self.now(time.anchor) if time.anchor else TRUE
        absent = is_negated(clause) and time.kind in ("within", "under", "after")
        later = time.kind == "after" and time.anchor is not None
        if time.kind in _LASTING or absent or later:
            if not ahead and time.anchor is None:
                return Trigger(windows.temporal(context, "H", window, formula, time))
            if not ahead:
                raise NoReadingError(time.span, "This time has no meaning here.")
            if later and (not absent or marks_in(clause.modifiers, "still")):
                held = windows.delayed(formula, window.high)
            else:
                held = windows.temporal(context, "G", window, formula, time)
            context.assume(f"What follows counts from the end of “{context.words(time.span)}”.")
            return Trigger(conjunction(anchor, held), window.high)
        if time.anchor and time.kind in ("within", "under"):
            recently = windows.temporal(context, "O", window, anchor, time)
            return Trigger(conjunction(formula, recently))
        raise NoReadingError(time.span, _NO_MEANING)


def _is_emphasis(time: Time) -> bool:
    """In a condition, "continuously" and the like give no operator of their own."""
    if time.kind == "always":
        return time.moment != "any"
    return time.kind in ("unbroken", "together", "now")


def _spread_nouns(chain: Chain) -> Chain:
    """In "on A or B and C", no verb ties B to C, so the three stand in one row."""
    for index, item in enumerate(chain.items):
        pair = item.subject if isinstance(item, Clause) else None
        if not isinstance(item, Clause) or not isinstance(pair, Nouns) or pair.marked:
            continue
        if {pair.op, *(link.op for link in chain.links if not link.loose)} != {"and", "or"}:
            continue
        verb = item.predicate.verb
        if is_bare_noun(item) and len(pair.items) == 2 and not item.modifiers:
            both = (bare_noun(noun) for noun in pair.items)
            items = (*chain.items[:index], *both, *chain.items[index + 1 :])
            links = (*chain.links[:index], Link(pair.op, pair.link), *chain.links[index:])
            return _spread_nouns(chain._replace(items=items, links=links))
        if verb is None or (verb.key != "be" and any(noun.tail for noun in pair.items)):
            raise NoReadingError(pair.span, "Put brackets around what belongs together.")
    return chain


def _with_subjects(chain: Chain) -> list[Clause | Chain]:
    items: list[Clause | Chain] = []
    for item in chain.items:
        before = items[-1] if items else None
        if isinstance(item, Clause) and item.subject is None and isinstance(before, Clause):
            item = item._replace(subject=before.subject)
        items.append(item)
    return items


def _borrows_subject(clause: Clause) -> bool:
    """The clause "once opened" is about the main subject; "when reversing" is about none."""
    test, verb = clause.predicate.test, clause.predicate.verb
    if topic(clause) is not None or not isinstance(test, State):
        return False
    is_gerund = verb is not None and "gerund" in verb.forms and verb.key != "be"
    return not is_gerund and not test.written.endswith("ing")


def _stays(clause: Clause) -> bool:
    """In "… and stays there for 3 s", the time is that clause's own."""
    return isinstance(clause.predicate.test, Same) or (is_negated(clause) and clause.perfect)


def _points_back(clause: Clause) -> bool:
    subject = clause.subject
    if isinstance(subject, Noun) and subject.span.start >= clause.span.start:
        return (
            bool(subject.pronoun)
            or subject.determiner in ("this", "that")
            or subject.head == "condition"
        )
    return True


def _could_last(clause: Clause) -> bool:
    """Whether a later time could cover the clause. An edge cannot last."""
    return clause.predicate.aspect != "edge" and not times_in(clause.modifiers)


def _opened_by_both(clause: Clause) -> bool:
    return bool(marks_in(clause.front, "both")) or determiner_of(clause.subject) == "both"


def _only_names_mode(clause: Clause) -> bool:
    """As in "running in eco mode"."""
    if word_of(clause.predicate.test) not in ("run", "operate") or is_negated(clause):
        return False
    return any(guard.marker.key == "in" for guard in guards_in(clause.back))
