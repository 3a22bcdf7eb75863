from fractions import Fraction

import pytest

from clarifystl_models.units import UnitError, convert, parse_quantity


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (212, "°F", "degrees C", 100),
        (400, "mbar", "bar", Fraction(2, 5)),
        (36, "km/h", "metres per second", 10),
        (6, "m³/h", "L/min", 100),
        (2, "kΩ", "ohms", 2000),
        (90, "min", "hours", Fraction(3, 2)),
    ],
)
def test_conversion_is_exact(value, source, target, expected):
    assert convert(Fraction(value), source, target) == expected


def test_a_difference_of_temperatures_takes_no_offset():
    assert convert(Fraction(9), "°F", "°C", difference=True) == 5


@pytest.mark.parametrize(
    ("source", "target"), [("bar", "V"), ("%", "deg"), ("cycles", "s"), ("9**9**9", "m")]
)
def test_unlike_units_are_refused(source, target):
    with pytest.raises(UnitError):
        convert(Fraction(1), source, target)


def test_a_quantity_is_a_number_and_a_known_unit():
    assert parse_quantity("−1.5 bar") == (Fraction(-3, 2), "bar")
    assert parse_quantity("1.5 bananas") is None
