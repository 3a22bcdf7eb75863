"""The states of one thing are one enum, however they are worded, and with no glossary."""

import pytest

from stl_grammar.parser import parse
from tests.models.reader.support import READER, assert_reads


@pytest.mark.parametrize(
    "scope",
    [
        "In STANDBY",
        "When in STANDBY",
        "During STANDBY",
        "While the washer is in STANDBY",
        "In standby mode",
    ],
)
def test_a_state_as_a_condition(scope):
    assert_reads(f"{scope}, the fan shall be off.", "G(mode == standby -> !fan_on)")


@pytest.mark.parametrize("move", ["go to", "return to", "enter", "be in", "switch to"])
def test_a_state_as_a_target(move):
    analysis = READER.read(
        f"When the door is open in idle mode, the washer shall {move} ACTIVE within 1 s."
    )
    expected = parse("G((mode == idle & door_open) -> F[0,1] mode == active)")
    assert (analysis.formula or analysis.proposal) == expected


def test_the_mode_is_the_enum_and_not_the_state_named_before():
    assert_reads(
        "When the button is pressed in idle mode, the mode shall be run within 1 s.",
        "G((mode == idle & button_pressed) -> F[0,1] mode == run)",
    )


@pytest.mark.parametrize(
    "text",
    [
        "Initially, the washer shall be in IDLE mode.",
        "The washer shall start in idle mode.",
        "The initial mode shall be IDLE.",
    ],
)
def test_the_first_state_holds_at_the_start_alone(text):
    assert_reads(text, "mode == idle")


def test_a_place_for_data_is_no_state():
    analysis = READER.read("While the key is in EEPROM, the lamp shall be on.")
    assert {use.kind for use in analysis.signals} == {"boolean"}
