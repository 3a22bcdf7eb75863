"""Conditions: as triggers, which may take time to come true, and as facts about one instant."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_CONDITIONAL, Span
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import Atoms, is_negated
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.syntax import (
    Aside,
    Chain,
    Clause,
    Guard,
    Link,
    Mark,
    Noun,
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
    conjunction,
    disjunction,
    negation,
)

_LASTING = ("for", "for_over", "during")


class Trigger(NamedTuple):
    """`formula` looks ahead by `delay`: "p for 3 s" is G[0,3] p, and is known 3 s later."""

    formula: Formula
    delay: Term = ZERO


Triggers = list[Trigger]  # any one of them is enough
ALWAYS: Triggers = [Trigger(TRUE)]


def all_of(groups: list[Triggers]) -> Triggers:
    return any_of([[_together(some)] for some in product(*groups)])


def _together(triggers: tuple[Trigger, ...]) -> Trigger:
    formulas = [trigger.formula for trigger in triggers]
    if any(negation(formula) in formulas for formula in formulas):
        raise NoReadingError(
            Span(0, 0),
            "This condition contradicts itself, unless its parts come one after the other.",
        )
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
        self.said: list[Formula] = []

    def triggers(self, chain: Chain) -> Triggers:
        return self._chain(chain, ahead=True)

    def now(self, chain: Chain) -> Formula:
        """The condition as it stands at this instant: "for 3 s" looks back."""
        return disjunction(*(trigger.formula for trigger in self._chain(chain, ahead=False)))

    def _chain(self, chain: Chain, ahead: bool) -> Triggers:
        grouping.refuse_links(chain.links)
        grouping.ask_open_end(self._context, chain)
        items, shared = self._share_time(_with_subjects(chain), chain.links)
        values = [
            self._chain(item, ahead) if isinstance(item, Chain) else self._clause(item, ahead)
            for item in items
        ]
        if not chain.links:
            return values[0]
        joined = grouping.group(
            self._context,
            items,
            chain.links,
            values,
            lambda op, parts: (all_of if op == "and" else any_of)(parts),
        )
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
        for time in _times(first.front):
            return [
                first._replace(front=tuple(m for m in first.front if m is not time)),
                *items[1:],
            ], time
        lasting = [
            time for time in _times(last.back) if time.kind in _LASTING or time.frame == "past"
        ]
        if not lasting:
            return items, None
        time = lasting[0]
        bare = last._replace(back=tuple(m for m in last.back if m is not time))
        if time.shared or _opened_by_both(first):
            return [*items[:-1], bare], time
        earlier = [item for item in items[:-1] if isinstance(item, Clause)]
        untimed = not any(_times(clause.modifiers) for clause in earlier)
        if (
            untimed
            and not links[-1].loose
            and not _stays(last)
            and not any(map(_is_instant, earlier))
        ):
            self._ask_scope(earlier, last, links, time)
        return items, None

    def _ask_scope(
        self, earlier: list[Clause], last: Clause, links: tuple[Link, ...], time: Time
    ) -> None:
        context = self._context
        said, tail = context.words(time.span), context.words(Span(last.span.start, time.span.start))
        head = Span(earlier[0].span.start, earlier[-1].span.end)
        op = "or" if links[-1].op == "or" else "and"
        only = Choice(
            f"only {tail}",
            ((at(links[-1].span.start - 1), ","), (at(last.span.start), "")),
            r"\bonly\b|\bjust\b|\balone\b",
            tail,
        )
        if last.subject is not None and last.subject.span.start >= last.span.start:
            only = only._replace(
                edits=(
                    (Span(head.start, time.span.end), f"{tail} {said} {op} {context.words(head)}"),
                )
            )
        every = r"\bboth\b|\ball\b|\beach\b|whole|together|either"
        choices = [
            only,
            Choice(
                "all of them together",
                ((at(time.span.start - 1), ", both" if len(earlier) == 1 else ", all"),),
                every,
            ),
        ]
        if op == "or":
            repeated = tuple((at(clause.span.end), f" {said}") for clause in earlier)
            choices[1:] = [
                Choice("each of them on its own", repeated, r"\beach\b|own|separate|individual"),
                Choice(
                    "any of them at each moment",
                    ((at(head.start), f"{said} "), (time.span, "")),
                    r"whole|combin|moment",
                ),
            ]
        question = f"Does “{said}” cover only “{tail}”, or “{context.words(head)}” too?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, tuple(choices)))

    def _clause(self, clause: Clause, ahead: bool) -> Triggers:
        context = self._context
        test, verb = clause.predicate.test, clause.predicate.verb
        if clause.subject is None and clause.predicate.target is None and isinstance(test, State):
            if not test.written.endswith("ing") and not (
                verb and "gerund" in verb.forms and verb.key != "be"
            ):
                clause = clause._replace(subject=self.main_subject)
        if (
            isinstance(test, Same)
            and self.said
            and (clause.subject is None or _points_back(clause))
        ):
            formula = negation(self.said[-1]) if is_negated(clause) else self.said[-1]
        else:
            lasts = any(time.kind in _LASTING for time in _times(clause.modifiers))
            formula = self.atoms.literal(clause, edges=not lasts)
        self.said.append(formula)
        if (
            getattr(test, "word", "") in ("run", "operate")
            and not is_negated(clause)
            and any(_is_mode(m) for m in clause.back)
        ):
            formula = TRUE  # "running in eco mode" says only which mode
        parts = [[self._timed(formula, _times(clause.modifiers), clause, ahead)]]
        for modifier in clause.modifiers:
            if isinstance(modifier, Mark) and modifier.kind in (
                "then",
                "first",
                "only",
                "fails",
                "rises",
                "falls",
            ):
                raise NoReadingError(
                    modifier.span, "The order of events inside a condition cannot be read."
                )
            if isinstance(modifier, Aside):
                context.aside.append(modifier.span)
            elif isinstance(modifier, VagueGuard):
                ask_condition(context, modifier, "is that so")
                parts.append([Trigger(MISSING)])
            elif isinstance(modifier, Guard):
                parts = self._nested(parts, formula, modifier, ahead)
        return all_of(parts) if len(parts) > 1 else parts[0]

    def _nested(
        self, parts: list[Triggers], formula: Formula, guard: Guard, ahead: bool
    ) -> list[Triggers]:
        if guard.kind in ("when", "while", "with"):
            return [*parts, self._chain(guard.chain, ahead)]
        if guard.kind == "unless":
            return [*parts, [Trigger(negation(self.now(guard.chain)))]]
        if guard.kind == "since" and parts == [[Trigger(formula)]]:
            return [[Trigger(Until("S", UNBOUNDED, formula, self.now(guard.chain)))]]
        raise NoReadingError(guard.span, "The order of events inside a condition cannot be read.")

    def _timed(self, formula: Formula, times: list[Time], clause: Clause, ahead: bool) -> Trigger:
        context = self._context
        unbroken = any(time.kind in ("unbroken", "always") for time in times)
        real = [
            time
            for time in times
            if time.kind not in ("unbroken", "together", "now")
            and (time.kind != "always" or time.moment == "any")
        ]
        if not real:
            return Trigger(formula)
        time = real[-1]
        if len(real) > 1 and not (len(real) == 2 and real[0].high is None):
            raise NoReadingError(time.span, "This condition has two times.")
        moment = real[0].moment or time.moment
        negated = is_negated(clause)
        if time.high is None:
            if time.kind == "always" and not clause.perfect:
                return Trigger(formula)
            if time.kind == "once" or time.frame == "past" or (clause.perfect and moment):
                op = "H" if negated or (unbroken and not moment) else "O"
                return Trigger(windows.temporal(context, op, UNBOUNDED, formula, time))
            raise NoReadingError(time.span, "This time has no meaning in a condition.")
        window = windows.window_of(context, time, clause)
        assert window.high is not None
        if time.frame == "past":
            throughout = time.kind in ("for", "for_over") or moment == "each" or unbroken
            throughout |= context.words(time.span).lower().startswith(("throughout", "over"))
            op = (
                "H"
                if (throughout and moment not in ("some", "any")) or (negated and not throughout)
                else "O"
            )
            return Trigger(windows.temporal(context, op, window, formula, time))
        if time.frame == "first" and time.anchor is None:
            raise NoReadingError(
                time.span, "Put a window that covers the whole sentence at its front."
            )
        anchor = self.now(time.anchor) if time.anchor else TRUE
        absent = negated and time.kind in ("within", "under", "after")
        if time.kind in _LASTING or absent or (time.kind == "after" and time.anchor):
            if (time.kind == "after" and not absent) or (
                time.anchor and _still(clause) and time.kind == "after"
            ):
                held = windows.delayed(formula, window.high)
            elif not ahead and time.anchor is None:
                return Trigger(windows.temporal(context, "H", window, formula, time))
            else:
                held = windows.temporal(context, "G", window, formula, time)
            if not ahead:
                raise NoReadingError(time.span, "This time has no meaning here.")
            context.assume(f"What follows counts from the end of “{context.words(time.span)}”.")
            return Trigger(conjunction(anchor, held), window.high)
        if time.anchor and time.kind in ("within", "under"):
            return Trigger(
                conjunction(formula, windows.temporal(context, "O", window, anchor, time))
            )
        raise NoReadingError(time.span, "This time has no meaning in a condition.")


def _times(modifiers: tuple[object, ...]) -> list[Time]:
    return [modifier for modifier in modifiers if isinstance(modifier, Time)]


def _with_subjects(chain: Chain) -> list[Clause | Chain]:
    items: list[Clause | Chain] = []
    for item in chain.items:
        before = items[-1] if items else None
        if isinstance(item, Clause) and item.subject is None and isinstance(before, Clause):
            item = item._replace(subject=before.subject)
        items.append(item)
    return items


def _still(clause: Clause) -> bool:
    return any(getattr(modifier, "kind", "") == "still" for modifier in clause.modifiers)


def _stays(clause: Clause) -> bool:
    """ "… and stays there for 3 s": the time is that clause's own."""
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


def _is_instant(clause: Clause) -> bool:
    """An edge cannot last, so a time after it is not its own."""
    return clause.predicate.aspect == "edge"


def _opened_by_both(clause: Clause) -> bool:
    return (
        any(getattr(m, "kind", "") == "both" for m in clause.front)
        or getattr(clause.subject, "determiner", "") == "both"
    )


def _is_mode(modifier: object) -> bool:
    return isinstance(modifier, Guard) and modifier.marker.key == "in"
