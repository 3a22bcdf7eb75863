"""Sentences with one meaning, and the formula that each gets."""

import pytest

from stl_grammar.parser import parse
from stl_grammar.printer import to_text
from tests.models.reader.support import READER, assert_reads, rows

LIMITS = """
The torque shall not exceed 120 Nm.
G(torque <= 120)

Keep the oil level above 40 %.
G(oil_level > 40)

The bus voltage shall stay between 11,5 and 12,5 V.
G(bus_voltage >= 11.5 & bus_voltage <= 12.5)

The line pressure should be 1.5-3.0 bar.
G(line_pressure >= 1.5 & line_pressure <= 3)

The bus voltage shall be 12 V ± 0.5 V.
G(abs(bus_voltage - 12) <= 0.5)

The flow shall be within 2 % of the setpoint.
G(abs(flow - setpoint) <= 0.02 * abs(setpoint))

The inlet temperature shall be at least 5 K below the outlet temperature.
G(inlet_temperature <= outlet_temperature - 5)

The governor shall limit the rotor speed to 1,800 rpm.
G(rotor_speed <= 1800)

The valve shall prevent the pressure from dropping below −4 mbar.
G(pressure >= -4)

The cart shall not travel faster than 2 m/s.
G(cart_speed <= 2)

The frame age shall not exceed 10 ms.
G(frame_age <= 10)

The oil temperature shall not rise faster than 2 °C per minute.
G(rate(oil_temperature) <= 1/30)

The gap shall be 5 mm +0.1 -0.2.
G(gap >= 4.8 & gap <= 5.1)

Ripple voltage: max. 50 mV.
G(ripple_voltage <= 50)

The pressure shall be below 1.2 bar. During rinsing it shall stay below 400 mbar.
G(pressure < 1.2) & G(rinsing -> pressure < 0.4)
"""

CONDITIONS = """
After the heater turns off, the buzzer shall sound for at least 2 s.
G(fall(heater_on) -> G[0,2] buzzer_sounding)

Within 2 s after the delay switch closes, the lamp shall be on.
G(!delay_switch_open -> F[0,2] lamp_on)

Once opened, the purge valve shall stay open for at least 8 s.
G(rise(purge_valve_open) -> G[0,8) purge_valve_open)

When enabled, the heater shall keep the temperature above 5 °C.
G(heater_enabled -> temperature > 5)

The roof must never be moving while the mount isnt parked
G(!mount_parked -> !roof_moving)

Keep rel. humidity below 80 % whlie the fan is on.
G(fan_on -> rel_humidity < 80)

The buzzer shall sound for atleast 3 s when the lid opens.
G(lid_open -> G[0,3] buzzer_sounding)

The pump shall raise an alarm in the event of a blockage within 2 s.
G(blockage -> F[0,2] alarm_active)

The efficiency shall exceed 92 % at loads of 200 W and up.
G(load >= 200 -> efficiency > 92)

While the mixer is running, the lid shall be locked.
G(mixer_running -> lid_locked)

The laser may be on only if the shutter is closed.
G(laser_on -> !shutter_open)

The lamp shall be on if and only if the hatch is open.
G(lamp_on <-> hatch_open)

If the level is above 80 %, the drain shall be open; otherwise it shall be closed.
G(level > 80 -> drain_open) & G(level <= 80 -> !drain_open)

When smoke is detected, the fan shall stop within 1 s, unless the override is active.
G((!override_active & smoke_detected) -> F[0,1] !fan_running)

Upon loss of GPS, the beacon shall flash within 2 s.
G(gps_lost -> F[0,2] beacon_flashing)

At speeds up to 130 km/h, the lateral error shall be below 0.5 m.
G(speed <= 130 -> lateral_error < 0.5)

A crane running on battery shall keep the hoist speed below 1 m/s.
G(crane_running_on_battery -> hoist_speed < 1)

The fan shall run above 60 °C.
G(temperature > 60 -> fan_running)

To prevent overheating when the fan has failed, the heater shall be off.
G(fan_failed -> !heater_on)

The charger shall be enabled only while the lid is closed.
G(charger_enabled -> !lid_open)

An open cabinet shall raise the tamper alarm within 2 s.
G(cabinet_open -> F[0,2] tamper_alarm_active)

Should the pump fail, the siren shall sound within 10 s.
G(pump_failed -> F[0,10] siren_sounding)

The chime shall be on while the left or right door is open.
G((left_door_open | right_door_open) -> chime_on)

If the key is present and either the hood is open or the boot is open, the lamp shall be on.
G((key_present & (hood_open | boot_open)) -> lamp_on)

When the selector changes to park, the pawl shall engage within 600 ms.
G(rise(selector == park) -> F[0,0.6] pawl_engaged)

On the falling edge of CS_N, DATA_RDY shall be true within 3 cycles.
G(fall(CS_N) -> F[0,3] DATA_RDY)

The monitor shall detect a leak within two (2) seconds.
G(leak -> F[0,2] leak_detected)
"""

TIMES = """
When the door opens, the lamp shall light immediately.
G(door_open -> lamp_on)

When the job is complete, the arm shall eventually stop.
G(job_complete -> F !arm_running)

When the door opens, the fan shall start no earlier than 1 s and no later than 3 s.
G(rise(door_open) -> (G[0,1) !fan_running & F[1,3] fan_running))

When the door opens, the fan shall start between 1 and 3 s later.
G(door_open -> F[1,3] fan_running)

When the door opens, the lamp shall be on for at least 2 min.
G(door_open -> G[0,120] lamp_on)

When the door opens, the lamp shall light within half a second and stay so for 5 s.
G(door_open -> F[0,0.5] G[0,5] lamp_on)

If the current exceeds 5 A for more than 3 s, the relay shall open within 1 s.
G(G[0,3] current > 5 -> F[3,4] relay_open)

If no reply is received within 2 s of a request, the fault lamp shall be on within 1 s.
G((request & G[0,2] !reply_received) -> F[2,3] fault_lamp_on)

The horn shall not sound for more than 3 s at a time.
G(F[0,3] !horn_sounding)

When the door opens, the lamp shall be on until the key is pressed.
G(door_open -> (lamp_on U key_pressed))

When the door opens, the horn shall sound for 5 s or until the key is pressed.
G(door_open -> (horn_sounding W[0,5] key_pressed))

The node shall send a heartbeat at least once every 10 s.
G F[0,10] heartbeat_sent

While the link is active, the node shall send a heartbeat at 4 Hz.
G(link_active -> F[0,0.25] heartbeat_sent)

During the first 20 s, the thrust shall be below 5 kN.
G[0,20] thrust < 5

From 10 s to 30 s, the thrust shall be below 5 kN.
G[10,30] thrust < 5

Within the first 5 s, the gyro shall be calibrated.
F[0,5] gyro_calibrated

The gate may be open only if the card has been valid at some time in the last 5 s.
G(gate_open -> O[0,5] card_valid)

The gate may be open only if the card has been valid throughout the last 5 s.
G(gate_open -> H[0,5] card_valid)

The gate shall not open before the card is valid.
!gate_open W card_valid

The fan shall start within 1 s when the temperature exceeds 80 °C, and stay on until it falls below 70 °C.
G(temperature > 80 -> F[0,1] (fan_running U temperature < 70))

Once the fuse has blown, the heater shall no longer be on.
G(fuse_blown -> G !heater_on)

After a crash, the fuel pump shall remain off.
G(crash -> G !fuel_pump_on)

While the belt is loose, the buzzer shall beep for 200 ms every 5 s.
G(belt_loose -> F[0,5] G[0,0.2] buzzer_beeping)

When the compressor stops, it shall remain off for 3 min.
G(fall(compressor_running) -> G[0,180] !compressor_running)

When the door opens, the lamp shall light within T_light.
G(door_open -> F[0,T_light] lamp_on)

When the tank is full, the valve shall close within 5 s and the pump shall stop within a further 20 s.
G(tank_full -> F[0,5] (!valve_open & F[0,20] !pump_running))
"""

LISTS = """
The pump shall stop within 1 s when any of the following occurs:\\na) the tank is empty;\\nb) the pressure exceeds 5 bar for 2 s.
G(tank_empty -> F[0,1] !pump_running) & G(G[0,2] pressure > 5 -> F[2,3] !pump_running)

When a crash is detected, the controller shall, within 100 ms:\\n- unlock the doors\\n- switch on the hazard lights
G(crash_detected -> F[0,0.1] (!doors_locked & hazard_lights_on))

While in service mode:\\n- The pump shall be off.\\n- When the lid opens, the lamp shall light within 1 s.
G(mode == service -> !pump_on) & G((mode == service & lid_open) -> F[0,1] lamp_on)

The pressure shall be below 2 bar.The fan shall be on while the pump runs.
G(pressure < 2) & G(pump_running -> fan_on)
"""

EXPLICIT = """
There shall be a certain moment within 9 time units, at which the value of x is at least 8.
F[0,9] x >= 8

Globally, if the event that x enters the range (2, 4] occurs, then for each time point in the next 3 to 5 time units the mode of m shall be in Run.
G(rise(x > 2 & x <= 4) -> G[3,5] m == run)

It is always the case that if x is 1 then the following condition is observed to shift from false to true: y has stayed above 2 since z was 3 at a certain moment in the past 4 time units.
G(x == 1 -> rise((y > 2) S[0,4] (z == 3)))
"""

MISLEADING = """
The heater shall be off, and the pump shall stay on until the boiler is refilled.
G !heater_on & (pump_on U boiler_refilled)

Gas shall not be released unless the alarm has been sounding for at least 20 s.
G(!H[0,20] alarm_sounding -> !gas_released)

The pressure shall be not less than 25 Pa and not more than 87 Pa.
G(pressure >= 25 & pressure <= 87)

The pulse width shall be no shorter than 100 ms and no longer than 900 ms.
G(pulse_width >= 100 & pulse_width <= 900)

The humidity shall stay at 70 ± 5 %.
G(abs(humidity - 70) <= 5)

The voltage shall be 24 ± 5 %.
G(abs(voltage - 24) <= 1.2)

The accuracy shall be within plus or minus 7 % of the rated pressure.
G(abs(accuracy) <= 0.07 * abs(rated_pressure))

The drone shall not be flown higher than 120 m above the ground.
G(drone_altitude <= 120)

If the temperature exceeds the trip level (80 °C), the fan shall be on.
G(temperature > 80 -> fan_on)

If the lid is open (with the tray removed), the element shall be off.
G((tray_removed & lid_open) -> !element_on)

The fan power and the pump power shall together not exceed 2 kW.
G(fan_power + pump_power <= 2)

After a fault, the inverter shall wait at least 60 s before reconnecting.
G(fault -> G[0,60] !inverter_connected)

The circuit shall be designed so that the motor cannot start while the cable is connected.
G(cable_connected -> !motor_running)

While the lock state is neither FILLING nor EMPTYING, the paddles shall be closed.
G((lock_state != filling & lock_state != emptying) -> !paddles_open)

When the door opens, the pump shall stop within 1 s, while the lamp shall be on within 2 s.
G(door_open -> (F[0,1] !pump_running & F[0,2] lamp_on))

When the fan stalls, the unit shall, within 1 s, set to zero the following values:\\na) Number of starts\\nb) Number of stops\\nc) Run count
G(fan_stalled -> F[0,1] (number_of_starts == 0 & number_of_stops == 0 & run_count == 0))

The load shall stay between 90 % and 115 % of the rated load.
G(load >= 0.9 * rated_load & load <= 1.15 * rated_load)

The press shall not leave FAULT mode while the guard is open.
G(guard_open -> !fall(mode == fault))

If the level sinks past 2 m, the pump shall be off.
G(level < 2 -> !pump_on)

If the pump is off for half the dwell time, the lamp shall be on within 1 s.
G(G[0,0.5 * dwell_time] !pump_on -> F[0.5 * dwell_time,0.5 * dwell_time + 1] lamp_on)

The igniter shall be on only if an arm command has been received beforehand.
G(igniter_on -> O arm_command_received)

If 2 out of 3 sensors read above 90 °C, the heater shall be off.
G(((sensor_1 > 90 & sensor_2 > 90) | (sensor_1 > 90 & sensor_3 > 90) | (sensor_2 > 90 & sensor_3 > 90)) -> !heater_on)

When the aft scavenge pumps are active, the vent shall be open.
G(aft_scavenge_pumps_active -> vent_open)

The bias shall be set to a negative value of 3 V while the clamp is on.
G(clamp_on -> bias == -3)

Before the hoist is raised, the bell shall sound at least once.
!hoist_raised W bell_sounding

The delay between opening of the hatch and closing of the vent shall be at most 3 s.
G(rise(hatch_open) -> F[0,3] !vent_open)

Once the seal is broken, the valve shall not open again.
G(seal_broken -> G !valve_open)

The unit shall for 4 seconds satisfy (phase = fill & primed) => pump_state = running
G[0,4]((phase == fill & primed) -> pump_state == running)

Whenever busy holds, stall holds as well.
G(busy -> stall)

When an occupant presses the alarm button, it shall be illuminated within 300 ms.
G(alarm_button_pressed -> F[0,0.3] alarm_button_on)

The line pressure shall not exceed 10⁶ Pa.
G(line_pressure <= 1000000)

The gap shall not exceed ¼ mm.
G(gap <= 0.25)

❗ The torque shall not exceed 9 Nm.
G(torque <= 9)

If ! lid_closed, the lamp shall be on.
G(!lid_closed -> lamp_on)

When the drum is full, the 10 s timer shall start within 1 s.
G(drum_full -> F[0,1] _10s_timer_running)

When the fan is off (unpowered), no flow shall be present in the duct.
G(!fan_on -> !flow_present_in_duct)

The oven shall change states from IDLE to BAKE within 2 s when the door is closed.
G((!door_open & mode == idle) -> F[0,2] mode == bake)

If the level is below 5 %, the pump shall be off. Otherwise the lamp shall be off.
G(level < 5 -> !pump_on) & G(level >= 5 -> !lamp_on)

When the lid opens, the lamp shall be on for at most 3 s.
G(rise(lid_open) -> (lamp_on & F[0,3] !lamp_on))
"""

HARMLESS = """
When a car is detected, the high beam shall be off within 1 s.
G(car_detected -> F[0,1] !high_beam_on)

While the fast charger is connected, the low-pressure pump shall be on.
G(fast_charger_connected -> low_pressure_pump_on)

If the coil temperature exceeds 90 °C, it shall fall below 70 °C within 1 min.
G(coil_temperature > 90 -> F[0,60] coil_temperature < 70)

The speed shall not exceed the set speed.
G(speed <= set_speed)

If the voltage is too low (below 11 V), the lamp shall be on.
G(voltage < 11 -> lamp_on)
"""


@pytest.mark.parametrize(
    ("text", "formula"), rows("".join((LIMITS, CONDITIONS, TIMES, LISTS, EXPLICIT, HARMLESS)))
)
def test_formula(text, formula):
    assert_reads(text, formula)


@pytest.mark.parametrize(("text", "formula"), rows(MISLEADING))
def test_wording_that_invites_a_misreading(text, formula):
    analysis = READER.read(text)
    assert to_text(analysis.formula or analysis.proposal) == to_text(parse(formula))


def test_tense_and_voice_do_not_change_a_name():
    causes = ("the valve opens", "the valve is opened", "the operator opens the valve")
    formulas = {READER.read(f"If {cause}, the lamp shall be on.").formula for cause in causes}
    assert len(formulas) == 1
    assert None not in formulas


def test_words_that_change_nothing_are_listed():
    text = (
        "To protect the coil, the fan shall stop within 5 s of a stall, even if the door is open."
    )
    (sentence,) = READER.read(text).sentences
    assert [text[slice(*span)] for span in sentence.set_aside] == [
        "To protect the coil",
        "even if the door is open",
    ]


def test_parts_signals_and_assumptions_name_their_words():
    text = "If the coil temperature exceeds 90 °C, it shall fall below 70 °C within 1 min."
    (sentence,) = READER.read(text).sentences
    parts = {text[slice(*part.span)]: part.stl for part in sentence.parts}
    assert parts["the coil temperature exceeds 90 °C"] == "coil_temperature > 90"
    assert parts["within 1 min"] == "F[0,60]"
    assert {(use.name, use.unit) for use in sentence.signals} == {("coil_temperature", "°C")}
    assert sentence.assumptions == ("“it” means the coil temperature.",)


def test_a_time_that_a_held_trigger_restarts_is_pointed_out():
    (held,) = READER.read("When the door opens, the lamp shall be on for 5 s.").sentences
    (edge,) = READER.read("The lamp shall be on for 5 s after the door opens.").sentences
    assert ("starts again" in held.assumptions[0], edge.assumptions) == (True, ())


def test_a_lead_in_from_outside_governs_the_item():
    assert_reads(
        "The pump shall be off.", "G(mode == service -> !pump_on)", lead_in="In service mode:"
    )
    assert READER.read("The pump shall be off.", lead_in="If necessary:").status == "unread"


def test_a_formula_says_how_many_sentences_it_covers():
    analysis = READER.read("The speed shall be below 5 m/s. The housing shall be made of steel.")
    assert (analysis.status, analysis.coverage) == ("clear", (1, 2))
