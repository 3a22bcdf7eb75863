"""A change to the sentence changes the formula in just that way."""

import random
from fractions import Fraction

import pytest

from stl_grammar.printer import number_text
from tests.models.reader.support import READER, assert_reads

CONDITIONS = (
    ("the {a} exceeds {n} bar", "{a} > {n}"),
    ("the {a} is at most {n} V", "{a} <= {n}"),
    ("the {a} drops below {n} °C", "{a} < {n}"),
    ("the {a} is open", "{a}_open"),
    ("the {a} is disabled", "!{a}_enabled"),
    ("the {a} becomes active", "rise({a}_active)"),
)
DEMANDS = (
    ("the {b} shall be on within {t}", "F[0,{s}] {b}_on"),
    ("the {b} must close within {t}", "F[0,{s}] !{b}_open"),
    ("the {b} shall stay locked for {t}", "G[0,{s}] {b}_locked"),
    ("the {b} shall be below {m} A within {t}", "F[0,{s}] {b} < {m}"),
    ("the {b} shall be active", "{b}_active"),
)
SECONDS = {"ms": Fraction(1, 1000), "s": 1, "seconds": 1, "min": 60, "hours": 3600}
QUALIFIERS = (
    "zorbic",
    "auxiliary",
    "nearside",
    "frobnily",
    "partly",
    "twice",
    "at night",
    "indoors",
)


def case(seed):
    """A condition, a demand and their formula, with invented nouns and random numbers."""
    dice = random.Random(seed)

    def noun():
        syllables = (dice.choice("bdkmnprtvz") + dice.choice("aiou") for _ in range(3))
        return "".join(syllables) + dice.choice("knm")

    count, unit = dice.randint(2, 900), dice.choice(list(SECONDS))
    values = {
        "a": noun(),
        "b": noun(),
        "n": dice.randint(1, 9999) / 10,
        "m": dice.randint(1, 999),
        "t": f"{count} {unit}",
        "s": number_text(Fraction(count) * SECONDS[unit]),
    }
    (condition, cause), (demand, effect) = dice.choice(CONDITIONS), dice.choice(DEMANDS)
    return (part.format(**values) for part in (condition, demand, f"G({cause} -> {effect})"))


@pytest.mark.parametrize("seed", range(60))
def test_nouns_numbers_units_and_the_conditions_place_carry_over(seed):
    condition, demand, formula = case(seed)
    assert_reads(f"When {condition}, {demand}.", formula)
    assert_reads(f"If {condition} then {demand}.", formula)
    assert_reads(f"{demand.capitalize()[0]}{demand[1:]} when {condition}.", formula)


@pytest.mark.parametrize("seed", range(60))
def test_a_not_never_leaves_the_formula_as_it_was(seed):
    condition, demand, _ = case(seed)
    before = READER.read(f"When {condition}, {demand}.").formula
    words = f"When {condition}, {demand}".split()
    assert before is not None
    for place in range(1, len(words) + 1):
        changed = " ".join([*words[:place], "not", *words[place:]])
        assert READER.read(changed).formula != before, changed


@pytest.mark.parametrize("seed", range(40))
def test_an_unknown_qualifier_never_leaves_the_formula_as_it_was(seed):
    condition, demand, _ = case(seed)
    before = READER.read(f"When {condition}, {demand}.").formula
    words = f"When {condition}, {demand}".split()
    assert before is not None
    for place in range(1, len(words) + 1):
        changed = " ".join([*words[:place], QUALIFIERS[seed % len(QUALIFIERS)], *words[place:]])
        assert READER.read(changed).formula != before, changed
