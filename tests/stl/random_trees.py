"""Seeded random formulas for the tests of the syntax."""

from __future__ import annotations

import random
from fractions import Fraction

from stl_grammar import tree as t

PLAIN_NAMES = ("a", "b", "speed", "door_open")
ODD_NAMES = (
    *("F", "G", "H", "O", "U", "W", "S", "_", "_x1", "a.b", "always_on", "always", "G_", "not"),
    *("and", "or", "until", "inf", "true", "abs", "rise", "s", "h", "e3", "Fx", "température"),
    *("two words", 'q"uote\\', "1st", "EV", "G.x"),
)
NUMBERS = tuple(
    map(Fraction, ("0", "1", "3", "-2", "0.25", "-0.001", "1/3", "-22/7", "1e-9", "120"))
)


def measure(rng: random.Random, depth: int, names: tuple[str, ...]) -> t.Term:
    operand, condition = term(rng, depth - 1, names, True), formula(rng, depth - 1, names)
    edge = t.Edge(rng.choice(["rise", "fall"]), condition)
    span = t.last(rng.choice([t.Number(Fraction(1, 3)), t.Number(Fraction(5)), t.Name(names[0])]))
    return rng.choice(
        [
            t.Tally("count", edge, span),
            t.Tally("time", condition, span),
            *(t.Moving(op, operand, span) for op in ("mean", "min", "max", "ago")),
            t.Rate(operand),
            t.At(operand, edge),
        ]
    )


def measured(rng: random.Random, names: tuple[str, ...] = PLAIN_NAMES) -> t.Formula:
    return t.Compare(
        rng.choice(["<", "<=", "=="]), measure(rng, 2, names), term(rng, 2, names, True)
    )


def term(rng: random.Random, depth: int, names: tuple[str, ...], measures: bool = False) -> t.Term:
    roll = rng.random()
    if depth <= 0 or roll < 0.5:
        return t.Number(rng.choice(NUMBERS)) if rng.random() < 0.5 else t.Name(rng.choice(names))
    if roll < 0.6:
        return t.Abs(term(rng, depth - 1, names))
    if measures and roll < 0.8:
        return measure(rng, depth, names)
    left, right = term(rng, depth - 1, names, measures), term(rng, depth - 1, names)
    return t.Arithmetic(rng.choice("+-*" if right == t.ZERO else "+-*/"), left, right)


def window(rng: random.Random, names: tuple[str, ...]) -> t.Window:
    if rng.random() < 0.4:
        return t.UNBOUNDED
    parameter = t.Name(rng.choice(names))
    low = rng.choice([t.ZERO, t.Number(Fraction(1, 3)), t.Number(Fraction(1)), parameter])
    later = t.Arithmetic("+", parameter, t.Number(Fraction(1, 2)))
    high = rng.choice([None, t.Number(Fraction(5, 2)), later])
    return t.Window(low, high, rng.random() < 0.2, high is not None and rng.random() < 0.2)


def formula(rng: random.Random, depth: int, names: tuple[str, ...] = PLAIN_NAMES) -> t.Formula:
    def below() -> t.Formula:
        return formula(rng, depth - 1, names)

    match rng.randrange(9 if depth > 0 else 2):
        case 0:
            return (
                t.Flag(rng.choice(names)) if rng.random() < 0.9 else t.Constant(rng.random() < 0.5)
            )
        case 1:
            op = rng.choice(["<", "<=", ">", ">=", "==", "!="])
            return t.Compare(op, term(rng, 2, names), term(rng, 2, names))
        case 2:
            return t.Not(below())
        case 3:
            return t.Junction(rng.choice("&|"), tuple(below() for _ in range(rng.randint(2, 3))))
        case 4:
            return t.Conditional(rng.choice(["->", "<->"]), below(), below())
        case 5:
            return t.Edge(rng.choice(["rise", "fall"]), below())
        case 6:
            return t.Until(rng.choice("UWS"), window(rng, names), below(), below())
    return t.Temporal(rng.choice("GFHO"), window(rng, names), below())
