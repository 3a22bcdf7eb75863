"""STL written out from its definitions, with no care for speed, and seeded cases to try it on.

Rows and windows lie on whole seconds, so nothing changes inside a second. Each quantifier over
real time then needs only the whole seconds in its range, its ends, and a point between each two.
"""

import math
import operator
import random
from fractions import Fraction
from functools import cache
from itertools import pairwise

from stl_grammar.tree import (
    Abs,
    Arithmetic,
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Junction,
    Name,
    Not,
    Number,
    Temporal,
    Until,
    Window,
    walk,
)

OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
MODES = ("idle", "cruise", "fault")


def points(low, high, low_open, high_open):
    if low > high or (low == high and (low_open or high_open)):
        return []
    marks = sorted({low, high, *range(math.ceil(low), math.floor(high) + 1)})
    inner = [(a + b) / 2 for a, b in pairwise(marks)]
    return [
        t for t in marks + inner if not (low_open and t == low) and not (high_open and t == high)
    ]


def evaluator(formula, times, signals, robust):
    """A function of time, with the last values holding for ever. Truth is 1 or -1."""
    top = math.inf if robust else 1
    ends = [n.high or n.low for n in walk(formula) if isinstance(n, Window)]
    calm = times[-1] + sum(int(end.value) for end in ends) + 1  # nothing changes after this

    def term(node, row):
        match node:
            case Number(number):
                return float(number)
            case Name(name):
                return signals[name][row] if name in signals else name
            case Abs(operand):
                return abs(term(operand, row))
        return OPERATIONS[node.op](term(node.left, row), term(node.right, row))

    def window(w, now, future):
        low = int(w.low.value)
        high = int(w.high.value) if w.high else None
        if future:
            end = max(calm, now + low) + 1 if high is None else now + high
            return points(now + low, end, w.low_open, w.high_open)
        start = -1 if high is None else now - high
        return [t for t in points(start, now - low, w.high_open, w.low_open) if t >= 0]

    def value(node, now):
        return at(id(node), now if now == int(now) else math.floor(now) + 0.5)

    nodes = {id(node): node for node in walk(formula)}

    @cache
    def at(key, now):
        node = nodes[key]
        row = max(i for i, time in enumerate(times) if time <= now)
        match node:
            case Constant(truth):
                return top if truth else -top
            case Flag(name):
                return top if signals[name][row] else -top
            case Compare(op, left, right):
                a, b = term(left, row), term(right, row)
                if not robust or isinstance(a, str):
                    return top if OPERATIONS[op](a, b) else -top
                return {"<": b - a, ">": a - b, "=": -abs(a - b), "!": abs(a - b)}[op[0]]
            case Not(operand):
                return -value(operand, now)
            case Junction(op, operands):
                return (min if op == "&" else max)(value(part, now) for part in operands)
            case Conditional(op, left, right):
                a, b = value(left, now), value(right, now)
                return max(-a, b) if op == "->" else min(max(-a, b), max(a, -b))
            case Edge(op, operand):
                if now == 0:
                    return -top
                sign = 1 if op == "rise" else -1
                before, here, after = (sign * value(operand, now + d) for d in (-0.1, 0, 0.1))
                return max(min(-before, here), min(-here, after))
            case Temporal(op, w, operand):
                seen = [value(operand, t) for t in window(w, now, op in "GF")]
                return min(seen, default=top) if op in "GH" else max(seen, default=-top)
        best = -top
        for t in window(node.window, now, node.op != "S"):
            between = points(t, now, True, False) if node.op == "S" else points(now, t, False, True)
            best = max(best, min([value(node.right, t), *(value(node.left, s) for s in between)]))
        if node.op == "W":
            whole = Window(high=node.window.high, high_open=node.window.high_open)
            best = max(
                best, min((value(node.left, t) for t in window(whole, now, True)), default=top)
            )
        return best

    return lambda now: value(formula, now)


def number(value):
    return Number(Fraction(value))


def random_window(rng):
    low = rng.choice((0, 0, 0, 1, 2))
    high = None if rng.random() < 0.25 else number(low + rng.choice((0, 1, 1, 2, 3, 5)))
    return Window(number(low), high, rng.random() < 0.25, high is not None and rng.random() < 0.25)


def random_atom(rng):
    kind = rng.random()
    if kind < 0.3:
        return Flag(rng.choice("pq"))
    if kind < 0.38:
        return Compare(rng.choice(("==", "!=")), Name("mode"), Name(rng.choice(MODES)))
    if kind < 0.41:
        return Constant(rng.random() < 0.5)
    left = Name(rng.choice("xy"))
    if rng.random() < 0.3:
        left = Arithmetic(rng.choice("+-*"), left, rng.choice((Name("y"), number(-2), number(2))))
        left = Abs(left) if rng.random() < 0.5 else left
    relation = rng.choice(("<", "<=", ">", ">=", "<", "<=", ">", ">=", "==", "!="))
    return Compare(relation, left, number(rng.randint(-2, 2)))


def random_formula(rng, depth, window=random_window, edges=True):
    if depth == 0:
        return random_atom(rng)

    def part():
        return random_formula(rng, rng.choice((depth - 1, depth - 1, 0)), window, edges)

    op = rng.choice(["!", "&", "|", "->", "<->", *"GFHOGFUUWS", *(["rise", "fall"] * edges)])
    if op == "!":
        return Not(part())
    if op in ("&", "|"):
        return Junction(op, (part(), part()))
    if op in ("->", "<->"):
        return Conditional(op, part(), part())
    if op in ("rise", "fall"):
        return Edge(op, part())
    if op in "GFHO":
        return Temporal(op, window(rng), part())
    return Until(op, window(rng), part(), part())


def random_rows(rng, times):
    return {
        "p": [rng.random() < 0.6 for _ in times],
        "q": [rng.random() < 0.4 for _ in times],
        "x": [rng.randint(-4, 4) for _ in times],
        "y": [rng.randint(-4, 4) for _ in times],
        "mode": [rng.choice(MODES) for _ in times],
    }


def random_case(seed):
    rng = random.Random(seed)
    times = [0, *sorted(rng.sample(range(1, 12), rng.randint(0, 9)))]
    return random_formula(rng, rng.randint(1, 3)), times, random_rows(rng, times)
