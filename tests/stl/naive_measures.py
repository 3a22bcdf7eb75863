"""The measures written out from their definitions, in exact fractions, and seeded cases."""

import random
from fractions import Fraction
from itertools import pairwise

from stl_grammar import tree as t
from tests.stl.naive import OPERATIONS

MEASURES = ("count", "time", "mean", "min", "max", "ago", "rate", "at")
TINY = Fraction(1, 10**6)  # less than any distance between two changes


class Naive:
    def __init__(self, times, signals):
        self.times, self.signals = times, signals

    def changes(self, node):
        """Every time at which the node can jump or bend."""
        found = {time for child in t.children(node) for time in self.changes(child)}
        found |= set(self.times)
        if isinstance(node, t.Tally | t.Moving):
            found |= {time + t.length_of(node).value for time in found}
        return found

    def pieces(self, measure, now):
        """The start and length of each stretch of `(now - w, now]` over which nothing changes."""
        start = max(now - t.length_of(measure).value, 0)
        cuts = sorted({start, now, *(c for c in self.changes(measure.operand) if start < c < now)})
        return [(a, b - a) for a, b in pairwise(cuts)]

    def value(self, term, now):
        match term:
            case t.Number(number):
                return number
            case t.Name(name):
                return self.signals[name][max(i for i, at in enumerate(self.times) if at <= now)]
            case t.Abs(operand):
                return abs(self.value(operand, now))
            case t.Arithmetic(op, left, right):
                return OPERATIONS[op](self.value(left, now), self.value(right, now))
            case t.Tally("count", event):
                since = now - t.length_of(term).value
                return sum(self.holds(event, c) for c in self.changes(event) if since < c <= now)
            case t.Tally(_, condition):
                return sum(n for at, n in self.pieces(term, now) if self.holds(condition, at))
            case t.Moving("ago", operand):
                return self.value(operand, max(now - t.length_of(term).value, 0))
            case t.Moving("mean", operand) if now:
                pieces = self.pieces(term, now)
                return sum(self.value(operand, at) * n for at, n in pieces) / (now - pieces[0][0])
            case t.Moving(op, operand):
                instants = [now, *(at for at, _ in self.pieces(term, now))]
                return (min if op == "min" else max)(self.value(operand, at) for at in instants)
            case t.Rate(operand):
                past = [at for at in self.times if at <= now][-2:]
                first, second = (self.value(operand, at) for at in (past[0], past[-1]))
                return (second - first) / (past[-1] - past[0] or 1)
        edges = [c for c in self.changes(term.event) if c <= now and self.holds(term.event, c)]
        return self.value(term.operand, max(edges, default=Fraction(0)))

    def holds(self, formula, now):
        match formula:
            case t.Flag(name):
                return bool(self.value(t.Name(name), now))
            case t.Compare(op, left, right):
                return OPERATIONS[op](self.value(left, now), self.value(right, now))
            case t.Junction(_, operands):
                return all(self.holds(part, now) for part in operands)
        before, after = (self.holds(formula.operand, max(at, 0)) for at in (now - TINY, now))
        return before != after and after == (formula.op == "rise")


def number(value):
    return t.Number(Fraction(value))


def random_measure(rng, op, nested=True):
    def inner(*choices):
        return random_measure(rng, rng.choice(choices), nested=False)

    stepped = ("count", "min", "max", "ago", "rate", "at")
    operand = rng.choice([t.Name("x"), t.Name("x"), t.Arithmetic("-", t.Name("x"), t.Name("y"))])
    condition = rng.choice([t.Flag("p"), t.Compare(">", t.Name("y"), number(0))])
    if nested and rng.random() < 0.3:
        operand = inner(*(MEASURES if op in ("ago", "rate", "at") else stepped))
        condition = t.Compare(">", inner(*stepped), number(0))
    event = t.Edge(rng.choice(["rise", "fall"]), condition)
    if rng.random() < 0.2:
        event = t.Junction("&", (event, t.Compare("<", t.Name("x"), number(0))))
    window = t.last(number(rng.choice(["0.3", "1", "2", "2.5", "7", "100"])))
    if op in ("count", "time"):
        return t.Tally(op, event if op == "count" else condition, window)
    if op in ("rate", "at"):
        return t.Rate(operand) if op == "rate" else t.At(operand, event)
    return t.Moving(op, operand, window)


def random_case(seed):
    """A comparison, and unevenly spaced rows of decimals that no float holds exactly."""
    rng = random.Random(seed)
    left = random_measure(rng, MEASURES[seed % len(MEASURES)])
    if rng.random() < 0.4:
        other = rng.choice([t.Name("y"), number("0.1"), random_measure(rng, "max", nested=False)])
        left = t.Arithmetic(rng.choice("+-*"), left, other)
    if rng.random() < 0.3:
        left = t.Abs(left)
    relation = rng.choice(("<", "<=", ">", ">=", "==", "!="))
    atom = t.Compare(relation, left, number(rng.choice(["0", "0.1", "0.2", "-0.1", "1", "2"])))
    step = Fraction(rng.choice(["1", "0.1", "0.5"]))
    times = [n * step for n in (0, *sorted(rng.sample(range(1, 25), rng.randint(0, 9))))]
    signals = {name: [Fraction(rng.randint(-3, 3), 10) for _ in times] for name in "xy"}
    return atom, times, signals | {"p": [rng.random() < 0.5 for _ in times]}
