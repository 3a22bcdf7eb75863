"""The five kinds of question, their answers, and what cannot be read."""

import pytest

from clarifystl_models.analysis import UnsettledError, Waiver
from clarifystl_models.reader import reading
from tests.models.reader.support import READER, answered, asked, assert_reads, rows, stl

# The sentence; its one finding; an answer; the sentence after it.
DIALOGUES = """
In holiday mode, away mode, etc., the heater shall be off.
vague-conditional: etc.
either
In holiday mode or away mode, the heater shall be off.

In tricky situations, the torque shall be at most 30 Nm.
vague-conditional: In tricky situations
when the wheel is slipping
When the wheel is slipping, the torque shall be at most 30 Nm.

When a crash is detected, the doors shall unlock promptly.
vague-temporal: promptly
200ms
When a crash is detected, the doors shall unlock within 200ms.

If the left speed differs significantly from the right speed, the lamp shall be on.
vague-numerical: differs significantly from the right speed
by more than 2 rpm
If the left speed differs by more than 2 rpm from the right speed, the lamp shall be on.

When the lid opens, the mixer shall quickly stop.
vague-temporal: quickly
half a second
When the lid opens, the mixer shall stop within half a second.

When the lid opens, the mixer shall stop.
vague-temporal: stop
in under 2 s
When the lid opens, the mixer shall stop in under 2 s.

When the lid opens, the mixer shall stop within 5.
vague-temporal: 5
seconds
When the lid opens, the mixer shall stop within 5 seconds.

When the lid opens, the mixer shall stop within TBD ms.
vague-temporal: TBD ms
40
When the lid opens, the mixer shall stop within 40 ms.

The node shall send its status periodically.
vague-temporal: periodically
2 s
The node shall send its status at least once every 2 s.

When the key is pressed, the valve shall be open for a short time.
vague-temporal: for a short time
at most 2 s
When the key is pressed, the valve shall be open for at most 2 s.

The hoist speed shall not be excessive.
vague-numerical: excessive
110 % of the rated speed
The hoist speed shall not be above 110 % of the rated speed.

If the pressure is too high, the valve shall open within 1 s.
vague-numerical: too high
8 bar
If the pressure is above 8 bar, the valve shall open within 1 s.

If the pressure is excessive, the valve shall be open.
vague-numerical: excessive
the pressure exceeds 8 bar
If the pressure is above 8 bar, the valve shall be open.

If the temperature is out of range, the heater shall be off.
vague-numerical: out of range
0 to 50 °C
If the temperature is outside the range 0 to 50 °C, the heater shall be off.

The grip force must not be excessive.
vague-numerical: excessive
at most 80 N
The grip force must be at most 80 N.

The bath temperature shall be about 50 °C.
vague-numerical: about 50 °C
±2
The bath temperature shall be within 2 °C of 50 °C.

If the level exceeds the threshold, the pump shall be on.
vague-numerical: the threshold
80 %
If the level exceeds 80 %, the pump shall be on.

In strong wind, the boom shall be locked.
vague-numerical: strong wind
above 12 m/s
While the wind is above 12 m/s, the boom shall be locked.

The heater shall be on if necessary.
vague-conditional: if necessary
the temperature is below 5 °C
The heater shall be on when the temperature is below 5 °C.

If the door is open and/or the hatch is open, the lamp shall be on.
vague-conditional: and/or
either is enough
If the door is open or the hatch is open, the lamp shall be on.

The tank is empty, the pump stops within 1 s.
vague-conditional: is empty, the pump
the first triggers the second
If the tank is empty, the pump stops within 1 s.

If the inlet temperature exceeds the outlet temperature, it shall fall below 80 °C within 5 s.
ambiguous-referential: it
the inlet one
If the inlet temperature exceeds the outlet temperature, the inlet temperature shall fall below 80 °C within 5 s.

If the door is open and the key is present or the belt is loose, the chime shall be on.
ambiguous-semantic: and the key is present or
the door must be open in both cases
If the door is open, and either the key is present or the belt is loose, the chime shall be on.

When the burner stops, the pump shall stop after 90 s.
ambiguous-semantic: after 90 s
at the latest
When the burner stops, the pump shall stop within 90 s.

When the lid opens, the mixer shall stop and the lamp shall light within 2 s.
ambiguous-semantic: within 2 s
both
When the lid opens, the mixer shall stop and the lamp shall light, both within 2 s.

While the lid is open, the mixer and the heater shall not be on.
ambiguous-semantic: the mixer and the heater
neither
While the lid is open, neither the mixer nor the heater shall be on.
"""


@pytest.mark.parametrize(("text", "finding", "answer", "rewrite"), rows(DIALOGUES))
def test_an_answer_is_the_smallest_edit_that_makes_it_clear(text, finding, answer, rewrite):
    assert asked(text) == [tuple(finding.split(": "))]
    assert stl(text) is None
    assert answered(text, answer) == rewrite
    assert READER.read(rewrite).status == "clear"


@pytest.mark.parametrize("text", [row[0] for row in rows(DIALOGUES) if "ambiguous" in row[1]])
def test_each_reading_is_clear_and_differs_from_the_others(text):
    options = READER.read(text).findings[0].options
    formulas = {READER.read(option.rewrite).formula for option in options}
    assert len(formulas - {None}) == len(options) > 1


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (
            "If the inlet fan and the outlet fan run, the fan shall be below 900 rpm.",
            ("ambiguous-referential", "the fan"),
        ),
        ("Both heaters shall not be on.", ("ambiguous-semantic", "Both heaters")),
    ],
)
def test_two_of_a_kind_raise_a_doubt(text, finding):
    assert asked(text) == [finding]


def test_a_deadline_goes_in_front_of_a_list():
    items = "\na) unlock the doors\nb) switch on the lamp"
    rewrite = answered(f"When a crash is detected, the unit shall:{items}", "1 s")
    assert rewrite == f"When a crash is detected, the unit shall, within 1 s:{items}"


def test_a_question_names_the_sentences_own_words():
    (finding,) = READER.read("When a crash is detected, the doors shall unlock promptly.").findings
    assert finding.question == "Within how long of the crash must the doors unlock?"


@pytest.mark.parametrize(
    ("text", "answer", "reason"),
    [
        ("When the lid opens, the mixer shall stop soon.", "quickly", "length of time"),
        ("When the lid opens, the mixer shall stop soon.", "5", "needs a unit"),
        ("When the lid opens, the mixer shall stop soon.", "5 bar", "not a length of time"),
        ("When the lid opens, the mixer shall stop soon.", "about 2 s", "approximate"),
        ("When the lid opens, the mixer shall stop soon.", " ", "empty"),
        ("When the lid opens, the mixer shall stop soon.", "at least 1 s", "least time"),
        ("If the load is too high, the lamp shall be on.", "it should stay below 8 A", "allowed"),
        ("If the line pressure is too high, the lamp shall be on.", "200 ms", "is a time"),
        (
            "The boom shall follow a suitable path while it is moving.",
            "no more than 2 m",
            "Name what is measured",
        ),
        ("The noise shall be acceptable.", "35 dB", "which side"),
        ("When the lid opens, the speed shall drop within 1 s.", "by 10 km/h", "earlier value"),
        ("When the burner stops, the pump shall stop after 90 s.", "yes", "does not pick"),
    ],
)
def test_an_answer_that_settles_nothing_is_refused_with_the_reason(text, answer, reason):
    with pytest.raises(UnsettledError, match=reason):
        answered(text, answer)


def test_the_published_example_goes_through_both_stages():
    text = "During 10–150 seconds, if signal x1 exceeds 0.2, then signal x2 will decrease for the next 30 seconds."
    assert READER.read(text).findings[0].code == "vague-numerical"
    valued = answered(text, "0.5")
    assert [code for code, _ in asked(valued)] == ["ambiguous-semantic"]
    settled = answered(valued, "when x1 first exceeds 0.2")
    assert_reads(settled, "G[10,150](x1 > 0.2 -> G[0,30] x2 < 0.5)")


def test_a_waived_hole_has_no_question_and_no_formula():
    text = "When the lid opens, the mixer shall stop soon."
    analysis = READER.read(text, waivers=[Waiver("vague-temporal", "soon")])
    assert (analysis.status, analysis.findings, analysis.formula) == ("vague", (), None)


def test_a_waived_word_becomes_part_of_a_name():
    text = "If the pressure is high, the valve shall be open."
    assert_reads(
        text, "G(pressure_high -> valve_open)", waivers=[Waiver("vague-numerical", "high")]
    )


@pytest.mark.parametrize(
    "text",
    [
        "The housing shall be made of aluminium.",
        "The chute shall open within 2 s with a probability of 0.99.",
        "The pump may run if the valve is open.",
        "The supplier shall deliver the drawings.",
        "The logger shall store the history in flash memory.",
    ],
)
def test_what_stl_cannot_say_gets_a_reason(text):
    (sentence,) = READER.read(text).sentences
    assert sentence.status == "not-temporal"
    assert sentence.reason


@pytest.mark.parametrize(
    "text",
    [
        "When the key is pressed and released, the lamp shall be on.",
        "When the lid opens, the mixer shall stop within 50 m.",
        "If the current exceeds 5 A for 3 cycles, the relay shall open within 1 s.",
        "The speed shall be below 5 m/s (only indoors).",
        "The speed shall be below 5 m/s (see note, only in reverse).",
        "If the supply is lost for up to 50 ms, the output shall remain on.",
        "The voltage shall stay above 9 V, except for dips of less than 50 ms.",
        "The relief valve shall be open at 8 bar.",
        "The count shall be below 1e100 V.",
        "Upon power failure or a level alarm and a storm warning, the gate shall close within 5 s.",
        "The remaining range until empty shall be above 50 km.",
        "The pressure after the filter shall be above 2 bar.",
        "When the seal is made after the lid closes, the vacuum shall reach 80 kPa within 9 s.",
        "If the link flaps for ages, the port shall be shut within 1 s.",
        "In modes such as NIGHT or AWAY, the door shall be locked.",
        "The boom height shall be at most 3 m above the crop.",
        "The length of the cable shall not exceed 10 m.",
        "When it is TRUE, the watchdog shall be enabled.",
        "The fan power and the pump power shall together not exceed 2 kW.",
        "The lamp shall be off at the end of the self test.",
        "The console must allow muting alarms.",
        "The valve shall not open within 5 s of closing.",
        "The robot shall drive with an offset below 0.25 m on dry roads.",
    ],
)
def test_what_may_be_misread_is_never_clear(text):
    assert READER.read(text).status != "clear"


def test_a_proposal_says_why_it_is_one_and_has_its_parts():
    text = "When the lid opens, the mixer shall stop within 2 s (not in manual use)."
    (sentence,) = READER.read(text).sentences
    assert (sentence.status, sentence.formula) == ("proposed", None)
    assert "“(not in manual use)” is set aside" in sentence.reason
    assert [part.stl for part in sentence.parts] == ["lid_open", "F[0,2]", "!mixer_running"]
    assert READER.read(sentence.form.wording()).formula == sentence.proposal


def test_unread_points_at_the_clause_that_is_the_cause():
    text = "When the level = = 3 | 4 >, the pump shall stop within 1 s."
    (sentence,) = READER.read(text).sentences
    assert sentence.status == "unread"
    assert "pump" not in text[slice(*sentence.stopped_at)]
    assert (sentence.form.response, sentence.reason[-1]) == ("the pump shall stop", ".")


def test_a_slip_in_a_word_of_logic_is_read_through():
    assert (
        stl("If the lid opens, the mixer shall stop withinn 1 s.")
        == "G(lid_open -> F[0,1] !mixer_running)"
    )


def test_an_answer_leads_on_to_the_question_that_it_raises():
    text = answered("When the key is pressed, the motor shall start soon.", "after 2 s")
    assert asked(text) == [("ambiguous-semantic", "after 2 s")]


def test_a_change_of_mode_is_not_offered_at_the_same_instant():
    (finding,) = READER.read(
        "The oven shall change states from IDLE to BAKE when the door is closed."
    ).findings
    assert finding.options[0].label == "in the next cycle"
    assert (
        stl(finding.options[0].rewrite) == "G((!door_open & mode == idle) -> F[1,1] (mode == bake))"
    )


@pytest.mark.parametrize(
    "text", ["The maximum drum speed shall be 800 rpm ±5%.", "The minimum flow shall be zero."]
)
def test_a_maximum_may_be_a_limit_or_a_signal(text):
    (finding,) = READER.read(text).findings
    readings = (READER.read(option.rewrite) for option in finding.options)
    assert len({reading.formula or reading.proposal for reading in readings} - {None}) == 2


def test_a_fault_on_one_sentence_is_logged_and_the_rest_go_on(monkeypatch, caplog):
    clear_away = reading.clear_away

    def failing(tokens):
        if any(token.key == "torque" for token in tokens):
            raise RuntimeError("planted")
        return clear_away(tokens)

    monkeypatch.setattr(reading, "clear_away", failing)
    analysis = READER.read("The torque shall be below 5 Nm. The speed shall be below 5 m/s.")
    assert [sentence.status for sentence in analysis.sentences] == ["unread", "clear"]
    assert "planted" in caplog.text
