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


def test_one_sentence_has_one_name_for_its_machine():
    assert_reads(
        "When the button is pressed in IDLE, the washer shall enter the RUN state within 1 s.",
        "G((state == idle & button_pressed) -> F[0,1] state == run)",
    )


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("In the IDLE state, when the lid is closed, the washer shall go to RUN.", True),
        ("When the lid is closed in IDLE, the washer shall go to RUN promptly.", True),
        ("When the lid is closed, the washer shall go to RUN.", True),
        # Cycles of no known length cannot be added to seconds.
        ("If the lid is closed for 3 s in IDLE, the washer shall go to RUN.", False),
    ],
)
def test_a_transition_is_offered_only_what_can_be_met(text, offered):
    labels = [option.label for option in READER.read(text).findings[0].options]
    assert "at the same instant" not in labels
    assert ("in the next cycle" in labels) == offered


def test_staying_in_a_starting_state_counts_from_the_start():
    assert_reads(
        "The system shall remain in INIT mode until the self-test has passed.",
        "mode == init U self_test_passed",
    )
