"""What a formula is worth on a trace, in dense time.

The functions here take the last values to hold for ever. `verdict.judge` is for a log, which ends.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from stl_grammar import atoms, steps
from stl_grammar.atoms import MonitorError
from stl_grammar.measures import Measures
from stl_grammar.steps import Reach, Steps
from stl_grammar.trace import LARGEST_TICK, Trace
from stl_grammar.tree import (
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Formula,
    Junction,
    Measure,
    Name,
    Node,
    Not,
    Number,
    Temporal,
    Until,
    Window,
    has_measure,
    is_sloped,
    transform,
    walk,
)

__all__ = ["MonitorError", "Stretch", "holds", "robustness", "stretches"]

# How closely the time is found at which a `time` or a `mean` crosses a limit, in seconds.
_FINEST = Fraction(1, 10**9)

Parameters: TypeAlias = Mapping[str, Fraction] | None


class Stretch(NamedTuple):
    """Some time, in the trace's seconds. `end` is None for ever, and equals `start` for an edge."""

    start: Fraction
    end: Fraction | None
    start_open: bool = False
    end_open: bool = False


def holds(formula: Formula, trace: Trace, *, parameters: Parameters = None) -> bool:
    formula = with_parameters(formula, trace, parameters)
    value = Evaluation(Clock(formula, trace)).of(formula).at(0)
    if not value:
        raise MonitorError("The result depends on a missing value or on a division by zero.")
    return value > 0


def robustness(formula: Formula, trace: Trace, *, parameters: Parameters = None) -> float:
    """How far the signals could move before `holds` changes; negative where it is false."""
    formula = with_parameters(formula, trace, parameters)
    return Evaluation(Clock(formula, trace), robust=True).of(formula).at(0) + 0.0


def stretches(formula: Formula, trace: Trace, *, parameters: Parameters = None) -> list[Stretch]:
    """The times at which the formula is true."""
    formula = with_parameters(formula, trace, parameters)
    clock = Clock(formula, trace)
    return clock.stretches(Evaluation(clock).of(formula))


def with_parameters(formula: Formula, trace: Trace, parameters: Parameters) -> Formula:
    """Named constants replaced by their values. A signal of the same name comes first."""
    values = {name: v for name, v in (parameters or {}).items() if name not in trace.signals}

    def fill(node: Node) -> Node:
        if isinstance(node, Window):
            return transform(node, lambda inner: _valued(inner, parameters or {}))
        return _valued(node, values)

    return transform(formula, fill) if parameters else formula


def _valued(node: Node, values: Mapping[str, Fraction]) -> Node:
    return Number(values[node.name]) if isinstance(node, Name) and node.name in values else node


def bounds(window: Window) -> tuple[Fraction, Fraction | None]:
    try:
        low = atoms.exact_value(window.low, {})
        high = None if window.high is None else atoms.exact_value(window.high, {})
    except KeyError as missing:
        raise MonitorError(f"The duration {missing.args[0]} has no value.") from None
    except ZeroDivisionError:
        raise MonitorError("A window divides by zero.") from None
    if low < 0:
        raise MonitorError("A window starts at a negative time.")
    return low, high


class Clock:
    """Cells fine enough for both the rows of the trace and the windows of the formula."""

    def __init__(self, formula: Formula, trace: Trace) -> None:
        windows = [bounds(node) for node in walk(formula) if isinstance(node, Window)]
        lengths = [abs(end) / trace.tick for window in windows for end in window if end]
        per_tick = 2 * math.lcm(*(length.denominator for length in lengths))
        furthest = (int(trace.ticks[-1]) + sum(lengths) + 1) * per_tick
        if any(isinstance(node, Measure) and is_sloped(node) for node in walk(formula)):
            while 2 * trace.tick / per_tick > _FINEST and furthest * 10 < LARGEST_TICK:
                per_tick, furthest = per_tick * 10, furthest * 10
        ticks = trace.ticks if furthest < 4 * LARGEST_TICK else trace.ticks.astype(object)
        self.trace = trace
        self.cell = trace.tick / per_tick
        self.breaks = ticks[1:] * per_tick
        self.last = int(ticks[-1]) * per_tick
        self.window_ends = np.array(sorted({int(n * per_tick) for n in lengths}), ticks.dtype)

    def reach(self, window: Window) -> Reach:
        low, high = bounds(window)
        end = None if high is None else int(high / self.cell)
        return Reach(int(low / self.cell), end, window.low_open, window.high_open)

    def seconds(self, cell: int) -> Fraction:
        # One fraction in place of three: a long log has thousands of violations to date.
        (start, over), (size, per) = (
            self.trace.start.as_integer_ratio(),
            self.cell.as_integer_ratio(),
        )
        return Fraction(start * per + (cell & ~1) * size * over, over * per)

    def stretches(self, signal: Steps, limit: int | None = None) -> list[Stretch]:
        """Where the signal is positive, from the start of the trace."""
        signal = signal.before(0, -1)
        turns = steps.compact(signal.breaks, signal.values > 0).breaks
        cells = [int(cell) for cell in turns[: None if limit is None else 2 * limit]]
        found = [
            Stretch(self.seconds(start), self.seconds(end), start % 2 == 1, end % 2 == 0)
            for start, end in zip(cells[::2], cells[1::2], strict=False)
        ]
        if len(cells) % 2:
            found.append(Stretch(self.seconds(cells[-1]), None, cells[-1] % 2 == 1, True))
        return found


class Evaluation:
    """Truth or robustness at every instant.

    With `finite`, a future operator sees nothing after the last row: truth is unknown (0) there,
    and robustness is taken over the part of the window that was recorded.
    """

    def __init__(self, clock: Clock, *, robust: bool = False, finite: bool = False) -> None:
        self._clock = clock
        self._robust = robust
        self._finite = finite
        self._known: dict[tuple[Formula, int], Steps] = {}

    @cached_property
    def measures(self) -> Measures:
        return Measures(self._clock, Evaluation(self._clock, finite=self._finite).of)

    def of(self, formula: Formula, guess: int = 0) -> Steps:
        """A `guess` of 1 or -1 settles each unknown for or against the formula, except those
        that come from an operator without an end."""
        if (formula, guess) not in self._known:
            self._known[formula, guess] = self._compute(formula, guess)
        return self._known[formula, guess]

    def _compute(self, formula: Formula, guess: int) -> Steps:
        match formula:
            case Constant(value):
                top = np.full(1, np.inf) if self._robust else np.ones(1, np.int8)
                return Steps(self._clock.breaks[:0], top if value else -top)
            case Compare() if has_measure(formula):
                found = self.measures.compare(formula, robust=self._robust)
                if guess:
                    found.values[found.values == 0] = guess
                return found
            case Flag() | Compare():
                rows = (atoms.margin if self._robust else atoms.truth)(formula, self._clock.trace)
                if guess:
                    rows[rows == 0] = guess
                return steps.compact(self._clock.breaks, rows)
            case Not(operand):
                return -self.of(operand, -guess)
            case Junction(op, operands):
                parts = (self.of(operand, guess) for operand in operands)
                return reduce(Steps.__and__ if op == "&" else Steps.__or__, parts)
            case Conditional("->", left, right):
                return -self.of(left, -guess) | self.of(right, guess)
            case Conditional(_, left, right):
                forwards = self.of(Conditional("->", left, right), guess)
                return forwards & self.of(Conditional("->", right, left), guess)
            case Edge(op, operand):
                rising = operand if op == "rise" else Not(operand)
                edges = steps.rise(self.of(rising, -guess), self.of(rising, guess))
                return edges.before(1, edges.bottom)
            case Temporal():
                return self._temporal(formula, guess)
        return self._until(formula, guess)

    def _temporal(self, formula: Temporal, guess: int) -> Steps:
        if formula.op in ("G", "H"):
            dual = Temporal("F" if formula.op == "G" else "O", formula.window, Not(formula.operand))
            return -self._temporal(dual, -guess)
        reach = self._clock.reach(formula.window)
        operand = self.of(formula.operand, guess)
        if formula.op == "F":
            return steps.eventually(self._recorded(operand, reach, guess), reach)
        return steps.eventually(_backwards(operand), reach).mirrored()

    def _until(self, formula: Until, guess: int) -> Steps:
        reach = self._clock.reach(formula.window)
        held, goal = self.of(formula.left, guess), self.of(formula.right, guess)
        if formula.op == "S":
            return steps.until(_backwards(held), _backwards(goal), reach).mirrored()
        held, goal = self._recorded(held, reach, guess), self._recorded(goal, reach, guess)
        strong = steps.until(held, goal, reach)
        if formula.op == "U":
            return strong
        whole = Window(high=formula.window.high, high_open=formula.window.high_open)
        return strong | self.of(Temporal("G", whole, formula.left), guess)

    def _recorded(self, signal: Steps, reach: Reach, guess: int) -> Steps:
        if not self._finite:
            return signal
        unknown = 0 if reach.high is None else guess
        return signal.after(self._clock.last, signal.bottom if self._robust else unknown)


def _backwards(signal: Steps) -> Steps:
    """Time reversed, with nothing before the first row."""
    return signal.mirrored().after(0, signal.bottom)
