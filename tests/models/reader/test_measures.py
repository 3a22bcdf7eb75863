"""Counts, total times, means, change, rhythm and order."""

from fractions import Fraction
from pathlib import Path

import pytest

from clarifystl_models.analysis import UnsettledError
from clarifystl_models.glossary import Glossary, Signal
from clarifystl_models.reader import Reader
from stl_grammar.printer import to_text
from tests.models.reader.support import READER, answered, asked, assert_reads, rows, stl

READINGS = """
While the pump is running, the heater shall be on for at least 10 s in any minute.
G[60,inf] (H[0,60] pump_running -> time(heater_on, 60) >= 10)

The pump shall not start more than 3 times in any 10 min.
G(count(rise(pump_running), 600) <= 3)

The number of pump starts per hour shall not exceed 6.
G(count(rise(pump_running), 3600) <= 6)

The valve shall not close more often than once every 5 min.
G(count(fall(valve_open), 300) <= 1)

The fan shall run at least twice in any hour.
G[3600,inf] (count(rise(fan_running), 3600) >= 2)

If the button is pressed twice within 1 s, the lamp shall be on within 100 ms.
G((rise(button_pressed) & count(rise(button_pressed), 1) >= 2) -> F[0,0.1] lamp_on)

The heater shall be on for at most 10 min in any hour.
G(time(heater_on, 3600) <= 600)

The heater shall not be on for more than 10 min per hour.
G(time(heater_on, 3600) <= 600)

The current shall not exceed 10 A for more than 5 s in any minute.
G(time(current > 10, 60) <= 5)

The speed, averaged over 10 s, shall not exceed 50 km/h.
G[10,inf] (mean(speed, 10) <= 50)

While the pump is running, the mean flow over a 10 s window shall be at least 5 L/min.
G[10,inf] (pump_running -> mean(flow, 10) >= 5)

If the speed, averaged over 10 s, exceeds 50 km/h, the lamp shall be on within 1 s.
G(mean(speed, 10) > 50 -> F[0,1] lamp_on)

The ripple of v over any 1 s shall be at most 0.2 V peak to peak.
G(max(v, 1) - min(v, 1) <= 0.2)

The temperature shall not rise by more than 2 °C in any minute.
G(temperature - min(temperature, 60) <= 2)

If the pressure drops by 2 bar within 1 s, the valve shall close within 100 ms.
G(max(pressure, 1) - pressure >= 2 -> F[0,0.1] !valve_open)

When the heater is on, the temperature shall rise by at least 2 °C within 60 s.
G(rise(heater_on) -> F[0,60] (temperature - at(temperature, rise(heater_on)) >= 2))

The torque shall not change faster than 50 Nm/s.
G(abs(rate(torque)) <= 50)

The controller shall limit the rate of change of the torque to 50 Nm/s.
G(abs(rate(torque)) <= 50)

The temperature shall rise no faster than 6 K/min.
G(rate(temperature) <= 0.1)

While the brake is on, the torque shall hold its value.
G(brake_on -> torque == at(torque, rise(brake_on)))

While the brake is on, the torque shall not change.
G(brake_on -> torque == at(torque, rise(brake_on)))

The time between two starts of the pump shall be at least 5 s.
G(rise(pump_running) -> G(0,5) !rise(pump_running))

Once on, the pump shall stay on for at least 5 s.
G(rise(pump_on) -> G[0,5) pump_on)

The LED shall be on every 100 ms ± 10 ms.
F[0,0.11] rise(led_on) & G(rise(led_on) -> (G(0,0.09) !rise(led_on) & F[0.09,0.11] rise(led_on)))

Once switched on, the burner shall stay on for at least 2 min.
G(rise(burner_on) -> G[0,120) burner_on)

When the button is pressed, the fan shall run for 30 s and then the valve shall open within 1 s.
G(rise(button_pressed) -> (G[0,30) fan_running & F[30,31] valve_open))

If the door opens and then the button is pressed within 5 s, the lamp shall be on within 1 s.
G((rise(button_pressed) & O(0,5] door_open) -> F[0,1] lamp_on)

When the door opens, the lamp shall be on within a period of 5 s.
G(door_open -> F[0,5] lamp_on)
"""


@pytest.mark.parametrize(("text", "expected"), rows(READINGS))
def test_it_is_read(text, expected):
    assert_reads(text, expected)


FLAGS = """pump_running valve_open contactor_closed alarm_active button_pressed crc_error lamp_on
heater_on fault_detected door_open heartbeat link_lost crash_signal watchdog_trigger"""
UNITS = {
    "pressure": "bar",
    "speed": "km/h",
    "temperature": "°C",
    "setpoint": "°C",
    "torque": "Nm",
    "voltage": "V",
    "current": "A",
}
DECLARED = Glossary(
    signals=(
        *(Signal(name, type="boolean") for name in FLAGS.split()),
        *(Signal(name, unit=unit) for name, unit in UNITS.items()),
        Signal("mode", type="enum", values=("standby", "active", "fault", "manual")),
    ),
    cycle=Fraction(1, 100),
)
WITH_A_GLOSSARY = Path(__file__).with_name("measures_with_a_glossary.txt").read_text("utf-8")


@pytest.mark.parametrize(("text", "expected"), rows(WITH_A_GLOSSARY))
def test_it_is_read_with_declared_signals(text, expected):
    assert_reads(text, expected, Reader(DECLARED))


def test_a_period_is_a_signal_unless_its_owner_is_a_declared_flag():
    assert_reads("The heartbeat period shall not exceed 100 ms.", "G(heartbeat_period <= 100)")


def test_two_opposite_holds_at_once_are_refused():
    text = "While the door is open, the lamp shall be on for 500 ms and off for 500 ms."
    assert "and then" in READER.read(text).sentences[0].reason


def test_things_per_hour_are_counted():
    analysis = READER.read("The pump shall deliver no more than 3 boluses per hour.")
    formula = analysis.formula or analysis.proposal
    assert to_text(formula) == "G(count(rise(bolus_delivered), 3600) <= 3)"


def test_flashing_is_demanded_only_while_its_condition_lasts():
    assert_reads(
        "While the fan is on, the lamp shall blink with a period of 1 s ± 100 ms.",
        "G(fan_on -> (F[0,1.1] (rise(lamp_on) | !fan_on)"
        " & !(rise(lamp_on) & (fan_on S(0,0.9) (rise(lamp_on) & fan_on)))))",
    )


@pytest.mark.parametrize(
    ("text", "code", "answer", "part"),
    [
        ("The pump shall not start more than 3 times.", "temporal", "per hour", ", 3600) <= 3"),
        ("The average speed shall not exceed 50 km/h.", "temporal", "10 s", "mean(speed, 10)"),
        ("The level shall not rise by more than 2 m.", "temporal", "a minute", "min(level, 60)"),
        ("The lamp shall flash at 1 Hz.", "numerical", "± 100 ms", "F[0.9,1.1]"),
    ],
)
def test_a_missing_window_or_tolerance_is_asked_for(text, code, answer, part):
    assert [found for found, _ in asked(text)] == [f"vague-{code}"]
    assert part in stl(answered(text, answer))
    with pytest.raises(UnsettledError, match="such as"):
        answered(text, "a few")


@pytest.mark.parametrize(
    "text",
    [
        "The pump and the fan shall not start more than 3 times in any hour.",
        "The pressure shall not change by more than 5 % in any second.",
        "When the door opens, the buzzer shall beep twice within 1 s.",
        "After a step, the pressure shall settle to within 2 % of the target within 3 s.",
        "When a fault occurs, the controller shall retry at most 3 times within 10 s.",
        "The lift shall not go up faster than 5 m/s.",
        "The speed shall not exceed 50 km/h in any 10 s.",
    ],
)
def test_an_uncertain_wording_is_never_clear(text):
    assert READER.read(text).formula is None


def test_a_change_converts_to_the_declared_unit_without_an_offset():
    reader = Reader(Glossary(signals=(Signal("temperature", unit="°F"),)))
    text = "The temperature shall not change faster than 5 °C/s."
    assert_reads(text, "G(abs(rate(temperature)) <= 9)", reader)
    assert [use.unit for use in reader.read(text).signals] == ["°F"]


def test_a_declared_rate_is_used_as_it_is():
    reader = Reader(Glossary(signals=(Signal("torque_rate", unit="Nm/s"),)))
    text = "The torque shall not change faster than 50 Nm/s."
    assert_reads(text, "G(abs(torque_rate) <= 50)", reader)


def test_a_change_per_cycle_looks_back_one_cycle():
    text = "The torque shall change by at most 5 Nm per cycle."
    reader = Reader(Glossary(cycle=Fraction(1, 100)))
    assert_reads(text, "G(abs(torque - ago(torque, 0.01)) <= 5)", reader)


def test_a_declared_message_needs_no_word_for_being_sent():
    reader = Reader(Glossary(signals=(Signal("heartbeat", type="boolean"),)))
    assert not asked("The heartbeat shall be sent every 500 ms ± 50 ms.", reader)
