"""How badly a rule was broken, or how narrowly it was kept: lateness, and distance from a limit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from stl_grammar.steps import Steps
from stl_grammar.trace import Array
from stl_grammar.tree import (
    TRUE,
    Compare,
    Formula,
    Junction,
    Not,
    Temporal,
    Until,
    is_sloped,
    negation,
)
from stl_grammar.verdict import Court, Hearing, Rule, least_within, spans

EPISODES_KEPT = 1000


class Deadline(NamedTuple):
    due: Fraction
    came: Fraction | None
    watched_until: Fraction  # if it did not come: where the log, or what is known of it, ends


class Limit(NamedTuple):
    atom: Compare
    margin: float  # negative beyond the limit
    at: Fraction


class Episode(NamedTuple):
    """An unbroken stretch of instants at which a rule was violated, or at which it was kept."""

    rule: Rule
    start: Fraction
    end: Fraction
    deadline: Deadline | None = None
    limit: Limit | None = None
    cell: int = 0  # of `start`, in a violation

    @property
    def severity(self) -> tuple[float, float, float]:
        """Orders episodes: a response that never came, then lateness, excess and length."""
        late = -math.inf
        if deadline := self.deadline:
            late = math.inf if deadline.came is None else float(deadline.came - deadline.due)
        return late, -self.limit.margin if self.limit else -math.inf, float(self.end - self.start)


class Course(NamedTuple):
    """How a violation came about."""

    triggered: Fraction | None  # since when its trigger had held, if it has one
    broken: Fraction | None  # when something that had to go on holding did not


def course_of(court: Court, violation: Episode) -> Course:
    rule, seconds = violation.rule, court.clock.seconds
    if rule.trigger == TRUE:
        return Course(None, None)
    fired = spans(court.truth.of(rule.trigger).before(0, -1))[0]
    onset = int(fired[np.searchsorted(fired, violation.cell, "right") - 1])
    breach = _breach(court, rule.response, violation.cell)
    return Course(seconds(onset), None if breach is None else seconds(breach))


def violations(court: Court) -> list[Episode]:
    """In order of time: the first EPISODES_KEPT, and the worst wherever it is."""
    found = [episode for hearing in court.hearings for episode in _violations(court, hearing)]
    found.sort(key=lambda episode: episode.start)
    worst = max(found, key=lambda episode: episode.severity, default=None)
    return [e for n, e in enumerate(found) if n < EPISODES_KEPT or e is worst]


def closest_call(court: Court) -> Episode | None:
    """Of a formula that was kept: the slowest response, or else the nearest approach to a limit."""
    calls = (call for hearing in court.hearings for call in _close_calls(court, hearing))
    return max(calls, key=lambda episode: episode.severity, default=None)


def undecided_cells(court: Court) -> int:
    """A size by which to compare two traces with the same times: less is known of the larger."""
    undecided = (spans(hearing.undecided) for hearing in court.hearings)
    return sum(int((stops - starts).sum()) for starts, stops in undecided)


def _deadlines(court: Court, response: Formula) -> Iterator[tuple[Temporal, int, int]]:
    """Each thing that is awaited, as an F, and its window in cells."""
    match response:
        case Junction("&", parts):
            for part in parts:
                yield from _deadlines(court, part)
        case Temporal("F", window, goal) | Until("U", window, _, goal):
            reach = court.clock.reach(window)
            if reach.high is not None:
                yield Temporal("F", window, goal), reach.low, reach.high


def _limits(response: Formula) -> Iterator[tuple[Formula, Compare]]:
    """Each comparison that must hold throughout, inside the operators that say for how long."""
    match response:
        case Compare():
            yield response, response
        case Not(Compare() as atom):
            yield from _limits(negation(atom))
        case Junction("&", parts):
            for part in parts:
                yield from _limits(part)
        case Temporal("G" | "H" as op, window, operand):
            yield from ((Temporal(op, window, held), atom) for held, atom in _limits(operand))


def _breach(court: Court, response: Formula, cell: int) -> int | None:
    """The first cell at which something that is to hold from `cell` on does not."""
    match response:
        case Junction("&", parts):
            breaches = (_breach(court, part, cell) for part in parts)
            return min((breach for breach in breaches if breach is not None), default=None)
        case Temporal("G", window, held) | Until("U" | "W", window, held, _):
            if _values_at(court.truth.of(response), np.array([cell]))[0] >= 0:
                return None
            reach, last = court.clock.reach(window), court.clock.last
            first = cell + (reach.low + reach.low_open if response.op == "G" else 0)
            end = last if reach.high is None else min(cell + reach.high, last)
            part = court.truth.of(held).between(first, max(end, first) + 1)
            index = int((part.values < 0).argmax())
            return (
                (int(part.breaks[index - 1]) if index else first)
                if part.values[index] < 0
                else None
            )
    return None


def _values_at(signal: Steps, cells: Array) -> Array:
    return np.asarray(signal.values[np.searchsorted(signal.breaks, cells, "right")])


def _next(truth: Steps, level: int, cells: Array, last: int) -> Array:
    """From each cell on, the first whose truth is at least `level`; after `last` if none is."""
    starts, stops = spans(Steps(truth.breaks, truth.values >= level).before(0, 0).after(last, 0))
    following = np.append(starts, last + 1)[np.searchsorted(stops, cells, "right")]
    return np.asarray(np.maximum(following, cells))


def _limit(court: Court, held: Formula, atom: Compare, start: int, stop: int) -> Limit:
    """Where the comparison is at its worst, over all that the cells look at."""
    while isinstance(held, Temporal):
        low, high = court.clock.reach(held.window)[:2]
        high = court.clock.last if high is None else high
        low, high = (low, high) if held.op == "G" else (-high, -low)
        start, stop, held = max(start + low, 0), stop + high, held.operand
    part = court.margins.of(atom).between(start, max(stop, start + 1))
    worst = int(part.values.argmin())
    cell = int(part.breaks[worst - 1]) if worst else start
    if is_sloped(atom.left) or is_sloped(atom.right):
        cell += cell & 1  # it is kept from just before the instant at which it is reached
    return Limit(atom, float(part.values[worst]) + 0.0, court.clock.seconds(cell))


def _violations(court: Court, hearing: Hearing) -> Iterator[Episode]:
    clock, rule = court.clock, hearing.rule
    starts, stops = spans(hearing.violated)
    if not len(starts):
        return
    lateness = np.full(len(starts), -np.inf)
    dues, arrivals = starts.copy(), starts.copy()
    for awaited, _, high in _deadlines(court, rule.response):
        truth, in_time = court.truth.of(awaited.operand), court.truth.of(awaited)
        arrival = _next(truth, 0, starts + high, clock.last)
        came = (_values_at(truth, arrival) > 0) & (arrival <= clock.last)
        late = np.where(came, (arrival - starts - high).astype(float), np.inf)
        worse = (_values_at(in_time, starts) < 0) & (late > lateness)
        lateness[worse], dues[worse] = late[worse], (starts + high)[worse]
        arrivals[worse] = np.minimum(arrival, clock.last)[worse]
    limits = list(_limits(rule.response))
    excess, culprits = np.full(len(starts), -np.inf), np.full(len(starts), -1)
    for index, (held, _) in enumerate(limits):
        beyond = -least_within(court.margins.of(held), starts, stops)
        broken = least_within(court.truth.of(held), starts, stops) < 0
        worse = broken & np.isfinite(beyond) & (beyond > excess)
        excess[worse], culprits[worse] = beyond[worse], index
    worst = np.flatnonzero(lateness == lateness.max())
    worst = worst[excess[worst] == excess[worst].max()]
    kept = {*range(min(len(starts), EPISODES_KEPT)), int(worst[(stops - starts)[worst].argmax()])}
    for n in sorted(kept):
        start, stop = int(starts[n]), int(stops[n])
        deadline = limit = None
        if lateness[n] > -np.inf:
            until = clock.seconds(int(arrivals[n]))
            came_at = None if lateness[n] == np.inf else until
            deadline = Deadline(clock.seconds(int(dues[n])), came_at, until)
        if culprits[n] >= 0:
            limit = _limit(court, *limits[int(culprits[n])], start, stop)
        elif blamed := court.forbidden_stretch(rule):
            (start, stop), deadline = blamed, None
        yield Episode(rule, clock.seconds(start), clock.seconds(stop), deadline, limit, start)


def _close_calls(court: Court, hearing: Hearing) -> Iterator[Episode]:
    clock, rule = court.clock, hearing.rule
    starts, stops = spans(hearing.decided)
    if not len(starts):
        return
    for awaited, low, high in _deadlines(court, rule.response):
        truth = court.truth.of(awaited.operand)
        # The wait is longest for a trigger at the start of a stretch without the goal.
        absent = Steps(truth.breaks - low, np.where(truth.values > 0, -1, 1).astype(np.int8))
        waiting = spans(hearing.decided & absent)[0]
        waiting = waiting if len(waiting) else starts[:1]
        arrival = _next(truth, 1, waiting + low, clock.last)
        slowest = int((arrival - waiting).argmax())
        start, came = int(waiting[slowest]), clock.seconds(int(arrival[slowest]))
        deadline = Deadline(clock.seconds(start + high), came, came)
        yield Episode(rule, clock.seconds(start), clock.seconds(start), deadline)
    for held, atom in _limits(rule.response):
        least = least_within(court.margins.of(held), starts, stops)
        n = int(least.argmin())
        if math.isfinite(least[n]) and atom.op != "==":
            limit = _limit(court, held, atom, int(starts[n]), int(stops[n]))
            yield Episode(rule, limit.at, limit.at, limit=limit)
