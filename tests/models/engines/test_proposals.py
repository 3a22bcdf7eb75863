from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clarifystl_models.analysis import Span
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.proposals import check_proposal
from clarifystl_models.engines.quantities import find_quantities
from clarifystl_models.glossary import Definition, Glossary, NamedValue, Signal
from stl_grammar.parser import parse

BRAKE = "If the speed exceeds 50 km/h, the brake shall engage within 250 ms."
GLOSSARY = Glossary(
    signals=(Signal("v_veh", ("speed",), unit="m/s"), Signal("brk", ("brake",), "boolean")),
    constants=(NamedValue("T_stop", Fraction(200), "ms"),),
    terms=(Definition("promptly", "300 ms"),),
)


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        (BRAKE, "G(speed > 50 -> F[0,0.25] brake_engaged)"),
        (
            "If the load stays above 9 A for 3 s, the relay shall open within 1 s.",
            "G(G[0,3] load > 9 -> F[3,4] relay_open)",
        ),
        ("The voltage shall stay between 11.5 and 12.5 V.", "G(abs(voltage - 12) <= 0.5)"),
        (
            "The flow shall be within 2 % of the setpoint.",
            "G(abs(flow - setpoint) <= 0.02 * abs(setpoint))",
        ),
        ("The rail shall be 12 V ± 5 %.", "G(rail >= 11.4 & rail <= 12.6)"),
        ("The jitter shall be within ±3 ms.", "G(jitter >= -3 & jitter <= 3)"),
        ("The cabin shall stay above -40 °C.", "G(cabin > -40)"),
        ("During 10–150 seconds, x1 shall exceed 0.2.", "G[10,150] x1 > 0.2"),
        (
            "When armed, the siren shall sound between 1 and 2 min later.",
            "G(armed -> F[60,120] siren_sounds)",
        ),
        ("The status shall be sent at 20 Hz.", "G F[0,0.05] status_sent"),
        ("The status shall be sent every second.", "G F[0,1] status_sent"),
        (
            "When valve 2 is closed, the pump shall stop within five seconds.",
            "G(!valve_2_open -> F[0,5] pump_stopped)",
        ),
        ("The speed shall not exceed 100 km/h (62 mph), as per ISO 26262-4.", "G(speed <= 100)"),
        (
            "At speeds above 5 m/s, the pH alarm shall not re-trigger for a quarter of a second.",
            "G(speed > 5 -> G[0,0.25] !ph_alarm_retriggered)",
        ),
        ("The shaft shall stay below 12,000 rpm.", "G(shaft < 12000)"),
        ("If the gap is under 1 m, the gap shall exceed 50 cm.", "G(gap < 1 -> gap > 0.5)"),
        ("When x is 2, y shall be 3 within 10 time units.", "G(x == 2 -> F[0,10] y == 3)"),
        ("While no_fault holds, the mode shall be cruise.", "G(no_fault -> mode == cruise)"),
    ],
)
def test_a_faithful_formula_passes(sentence, formula):
    assert check_proposal(formula, sentence) == parse(formula)


@pytest.mark.parametrize(
    ("sentence", "formula", "reason"),
    [
        (BRAKE, "G(speed > 50 -> ", "does not parse"),
        (BRAKE, "true", "names no signal"),
        (BRAKE, "G(velocity > 50 -> F[0,0.25] brake_engaged)", "signal velocity"),
        (BRAKE, "G(wheel_speed > 50 -> F[0,0.25] brake_engaged)", "signal wheel_speed"),
        (BRAKE, "G(speed > 60 -> F[0,0.25] brake_engaged)", "60 does not follow"),
        (BRAKE, "G(speed > 50 -> F[0,250] brake_engaged)", "windows are in seconds"),
        (BRAKE, "G(speed > 250 -> F[0,50] brake_engaged)", "50 does not follow"),
        (BRAKE, "G(speed > 50 -> F brake_engaged)", 'does not use "250 ms"'),
        (BRAKE, "G(speed_exceeds_50 -> F[0,0.25] brake_engaged)", 'hides "exceeds"'),
        ("If x is above 50, y shall be on.", "G(x_above_50 -> y_on)", 'does not use "50"'),
        ("The door shall not be open.", "G(door_not_open)", 'hides "not"'),
        ("The cabin shall stay above -40 °C.", "G(cabin > 40)", "40 does not follow"),
        (
            "If x is above 5 and y is above 5, z shall be on.",
            "G(x > 5 -> z_on)",
            'does not use "5"',
        ),
        (
            "When x is 3, y shall be on within 2 s and stay on for 5 s.",
            "G(x == 3 -> G[0,5] y_on)",
            'does not use "2 s"',
        ),
        (
            "When hot, the fan shall start soon.",
            "G(hot -> F[0,1] fan_started)",
            "1 does not follow",
        ),
    ],
)
def test_an_unfaithful_formula_is_rejected_with_the_reason(sentence, formula, reason):
    with pytest.raises(RejectedError, match=reason):
        check_proposal(formula, sentence)


def test_the_glossary_supplies_names_units_and_values():
    sentence = "If the speed exceeds 72 km/h, the brake shall engage promptly, and hold for T_stop."
    for hold in ("0.2", "T_stop"):
        assert check_proposal(f"G(v_veh > 20 -> F[0,0.3] G[0,{hold}] brk)", sentence, GLOSSARY)
    with pytest.raises(RejectedError, match="the signal is in m/s"):
        check_proposal("G(v_veh > 72 -> F[0,0.3] G[0,0.2] brk)", sentence, GLOSSARY)


def test_a_quantity_that_is_set_aside_need_not_be_used():
    sentence = "The fan shall be on, even at 40 °C."
    assert check_proposal("G fan_on", sentence, set_aside=[Span(21, 34)])
    with pytest.raises(RejectedError, match="40 °C"):
        check_proposal("G fan_on", sentence)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [*"0159.,-±%°/() e", "ms", "Hz", "x", "0x", "half", " per ", "٣", "²", "dB", "°C"]
        ),
        max_size=14,
    ).map("".join)
)
def test_any_text_is_accepted_or_rejected_and_nothing_else(text):
    for quantity in find_quantities(text):
        assert text[slice(*quantity.span)] == quantity.text
    try:
        check_proposal("G(x > 1 -> F[0,5] x < 9)", f"x {text}")
    except RejectedError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("time", "window", "fault"),
    [
        ("2 s or 500 ms, whichever is longer", "F[0,2]", None),
        ("500 ms or 2 s, whichever is longer", "F[0,2]", None),
        ("10 cycles (100 ms)", "F[0,0.1]", None),
        ("10 cycles (100 ms)", "F[0,10]", None),
        ("three (3) seconds", "F[0,3]", None),
        ("2 s (i.e. 2000 ms)", "F[0,2]", None),
        ("5 cycles of 20 ms", "F[0,0.1]", None),
        ("2 s (5 s in winter)", "F[0,2]", "does not use"),
        ("3 cycles and stay so for 2 s", "F[0,3] G[0,2]", "cycles are not seconds"),
        ("3 cycles plus 2 s", "F[0,5]", "does not follow"),
    ],
)
def test_a_time_may_be_said_in_two_ways_but_cycles_are_not_seconds(time, window, fault):
    sentence = f"When the lid is open, the motor shall stop within {time}."
    formula = f"G(lid_open -> {window} motor_stopped)"
    if fault is None:
        assert check_proposal(formula, sentence) == parse(formula)
    else:
        with pytest.raises(RejectedError, match=fault):
            check_proposal(formula, sentence)


def test_the_length_of_a_cycle_turns_cycles_into_seconds():
    sentence, glossary = BRAKE.replace("250 ms", "3 cycles"), Glossary(cycle=Fraction(1, 100))
    assert check_proposal("G(speed > 50 -> F[0,0.03] brake_engaged)", sentence, glossary)
    with pytest.raises(RejectedError, match="3 does not follow"):
        check_proposal("G(speed > 50 -> F[0,3] brake_engaged)", sentence, glossary)
