from fractions import Fraction

import pytest

from clarifystl_models.units import UnitError, convert, is_difference, parse_quantity, product_in


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (212, "°F", "degrees C", 100),
        (400, "mbar", "bar", Fraction(2, 5)),
        (36, "km/h", "metres per second", 10),
        (6, "m³/h", "L/min", 100),
        (2, "kΩ", "ohms", 2000),
        (5000, "1/min", "rpm", 5000),
        (5000, "min⁻¹", "U/min", 5000),
        (120, "rpm", "1/s", 2),
        (120, "1/min", "Hz", 2),
        (1, "Mbar", "bar", 10**6),
        (1, "kBps", "kbps", 8),
        (2, "bar (g)", "kPag", 200),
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


@pytest.mark.parametrize(
    "pair",
    ["barg bara", "psia PSIG", "bar(abs) psig", "kVA kW", "kvar W", "dBm mW", "dBW W", "VAC VDC", "KBPS kbps", "1/s rad/s", "counts %", "grad/s deg/s", "Gy/h Sv/h"],
)  # fmt: skip
def test_one_dimension_is_not_enough(pair):
    with pytest.raises(UnitError):
        convert(Fraction(1), *pair.split())


def test_a_name_tells_a_difference_from_a_level():
    names = [
        "temperature_error",
        "CellTempSpread",
        "delta_temp",
        "dT",
        "oil_temp",
        "error_trip_temp",
    ]
    assert list(map(is_difference, names)) == [True, True, True, True, False, None]


def test_a_product_of_units():
    assert product_in({"mV": 1, "A": 1}, "kW") == Fraction(1, 10**6)
    with pytest.raises(UnitError, match="V · s cannot be converted to W"):
        product_in({"V": 1, "s": 1}, "W")


def test_a_quantity_is_a_number_and_a_known_unit():
    assert parse_quantity("−1.5 bar") == (Fraction(-3, 2), "bar")
    assert parse_quantity("1.5 bananas") is None
