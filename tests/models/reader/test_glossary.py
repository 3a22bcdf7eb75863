from dataclasses import replace
from fractions import Fraction

import pytest

from clarifystl_models.glossary import Definition, Glossary, NamedValue, Signal
from clarifystl_models.reader import Reader
from stl_grammar.printer import to_text
from tests.models.reader.support import answered, asked, assert_reads, rows

GLOSSARY = Glossary(
    signals=(
        Signal("temp", ("coolant temperature",), unit="°C"),
        Signal("soc", ("state of charge",), unit="%"),
        Signal("pressure", unit="kPa"),
        Signal("door_closed", type="boolean"),
        Signal("brake_released", type="boolean"),
        Signal("fan", type="boolean"),
        Signal("mode", type="enum", values=("idle", "cruise")),
    ),
    constants=(NamedValue("T_hold", Fraction(200), "ms"), NamedValue("P_max", Fraction(8), "bar")),
    terms=(
        Definition("overheated", "temp > 110 °C"),
        Definition("promptly", "200 ms"),
        Definition("too high", "above 9 bar"),
        Definition("if necessary", "when the state of charge is below 20 %"),
    ),
)
READER = Reader(GLOSSARY)

CASES = """
While the brake is released, the fan shall remain energised.
G(brake_released -> fan)

The coolant temperature shall not exceed 212 °F.
G(temp <= 100)

The coolant temperature shall be within 9 °F of 50 °C.
G(abs(temp - 50) <= 5)

The state of charge shall be at least 5 %.
G(soc >= 5)

The pressure shall not exceed P_max.
G(pressure <= 800)

When the engine is overheated, the fan shall start promptly.
G(temp > 110 -> F[0,0.2] fan)

If the pressure is too high, the fan shall be on for T_hold.
G(pressure > 900 -> G[0,0.2] fan)

The fan shall be off if necessary.
G(soc < 20 -> !fan)

While the brake is released, the door shall be closed.
G(brake_released -> door_closed)

In cruise mode, the door shall not be open.
G(mode == cruise -> door_closed)
"""


@pytest.mark.parametrize(("text", "formula"), rows(CASES))
def test_formulas_use_the_declared_names_units_and_terms(text, formula):
    assert_reads(text, formula, READER)
    assert asked(text, READER) == []


def test_a_unit_that_cannot_be_converted_gives_no_formula():
    text = "The coolant temperature shall not exceed 5 bar."
    assert asked(text, READER) == [("unit-mismatch", "5 bar")]
    assert READER.read(text).formula is None


def test_an_unknown_signal_is_offered_the_nearest_name():
    (finding,) = READER.read("The coolant temprature shall not exceed 90 °C.").findings
    assert finding.code == "unknown-signal"
    assert finding.question.endswith("Did you mean temp?")


def test_a_value_outside_the_enum_gives_no_formula():
    (sentence,) = READER.read("When the mode is PARKED, the fan shall be off.").sentences
    assert sentence.status == "unread"
    assert "idle, cruise" in sentence.reason


def test_a_constant_answers_a_question():
    text = answered("If the pressure is excessive, the fan shall be on.", "P_max", reader=READER)
    assert_reads(text, "G(pressure > 800 -> fan)", READER)


def test_the_default_deadline_is_an_assumption():
    reader = Reader(replace(GLOSSARY, default_deadline=Fraction(1, 10)))
    text = "When the door opens, the fan shall stop."
    assert_reads(text, "G(!door_closed -> F[0,0.1] !fan)", reader)
    assert "default" in reader.read(text).sentences[0].assumptions[0]


@pytest.mark.parametrize(
    ("until", "formula"),
    [
        ("strong", "fan U door_closed"),
        ("weak", "fan W door_closed"),
        ("inclusive", "fan U (fan & door_closed)"),
    ],
)
def test_until_follows_the_setting(until, formula):
    reader = Reader(replace(GLOSSARY, until=until))
    assert_reads("The fan shall be on until the door is closed.", formula, reader)


def test_a_definition_stays_with_its_signal():
    (finding,) = Reader().read("If the battery charge is low, the lamp shall be on.").findings
    reader = Reader(Glossary(terms=(Definition(finding.term, "20 %"),)))
    assert_reads(
        "If the battery charge is low, the lamp shall be on.",
        "G(battery_charge < 20 -> lamp_on)",
        reader,
    )
    assert asked("If the line pressure is low, the lamp shall be on.", reader) == [
        ("vague-numerical", "low")
    ]


def test_a_bare_definition_is_not_applied_where_its_unit_cannot_be():
    reader = Reader(Glossary(terms=(Definition("low", "20 %"),)))
    assert_reads(
        "If the battery charge is low, the lamp shall be on.",
        "G(battery_charge < 20 -> lamp_on)",
        reader,
    )
    assert asked("If the line pressure is low, the lamp shall be on.", reader) == [
        ("vague-numerical", "low")
    ]
    assert_reads(
        "If the enable pin is low, the lamp shall be on.", "G(!enable_pin_high -> lamp_on)", reader
    )


def test_states_that_are_constants_keep_the_source_state():
    reader = Reader(
        Glossary(constants=(NamedValue("IDLE", Fraction(0)), NamedValue("RUN", Fraction(1))))
    )
    analysis = reader.read(
        "The mixer shall change states from IDLE to RUN within 1 s when the lid is closed."
    )
    assert (
        to_text(analysis.formula or analysis.proposal)
        == "G((!lid_open & mode == 0) -> F[0,1] (mode == 1))"
    )


def test_the_length_of_a_cycle_turns_cycles_into_seconds():
    reader = Reader(Glossary(cycle=Fraction(1, 100)))
    text = "If the current exceeds 5 A for 3 consecutive cycles, the relay shall be open."
    assert_reads(text, "G(G[0,0.02] current > 5 -> F[0.02,0.02] relay_open)", reader)
