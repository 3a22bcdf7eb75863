"""Faults planted in English, through the real reader. Each has a twin with the fault repaired."""

import json
from fractions import Fraction

import pytest

from clarifystl.insight import Claim, asking, check_document, distinguish
from clarifystl_models.glossary import Glossary, Signal
from clarifystl_models.reader import Reader
from tests.server.test_insight import allows
from tests.shared import shared_path

GLOSSARY = Glossary(
    signals=(
        Signal("battery_charge", ("battery charge",), unit="%", range=(Fraction(0), Fraction(100))),
        Signal("tank_level", ("tank level",), unit="m", range=(Fraction(0), Fraction(4))),
        Signal("rotor_speed", ("rotor speed",), unit="rpm", range=(Fraction(0), Fraction(3000))),
    )
)

# The code, the requirements, and the repair: words of the last requirement, and what replaces them.
PLANTED = [
    ("conflict", ["While the door is open, the heater shall be off.", "While the cabin temperature is below 5 °C, the heater shall be on."], ("5 °C,", "5 °C and the door is closed,")),
    ("conflict", ["If the pressure exceeds 8 bar, the relief valve shall be open.", "The relief valve shall be closed whenever the pressure is below 900 kPa."], ("900 kPa", "700 kPa")),
    ("conflict", ["The vehicle speed shall not exceed 120 km/h.", "When the boost button is pressed, the vehicle speed shall reach 130 km/h within 10 s."], ("130", "110")),
    ("conflict", ["When an overcurrent is detected, the contactor shall stay open for 5 s.", "The contactor shall close within 500 ms when an overcurrent is detected."], ("500 ms", "8 s")),
    ("conflict", ["The supply voltage shall stay between 11.5 and 12.5 V.", "The supply voltage shall always be at least 13 V."], ("13 V", "11.8 V")),
    ("conflict", ["During the first 20 s, the pump shall be off.", "Within the first 5 s, the pump shall be on."], ("5 s", "30 s")),
    ("conflict", ["If the coolant temperature is above 90 °C, the fan shall be on.", "The fan must be off while the coolant temperature is at most 95 °C."], ("95", "85")),
    ("conflict", ["The horn shall not be on for more than 3 s at a time.", "When an intrusion is detected, the horn shall be on for at least 10 s."], ("10 s", "2 s")),
    ("conflict", ["While the guard is open, the spindle shall be off.", "When the start button is pressed, the spindle shall be on within 2 s."], ("is pressed,", "is pressed and the guard is closed,")),
    ("vacuous", ["If the battery charge exceeds 110 %, the charger shall be off."], ("110", "95")),
    ("vacuous", ["When the tank level rises above 450 cm, the inlet valve shall close within 2 s."], ("450", "350")),
    ("vacuous", ["The brake shall be applied within 1 s if the rotor speed is greater than 3500 rpm."], ("3500", "2500")),
    ("vacuous", ["If the oil temperature is above 120 °C and the oil temperature is below 100 °C, the warning lamp shall be on."], ("below 100", "below 150")),
    ("vacuous", ["While the hatch is open and the hatch is closed, the buzzer shall be on."], ("the hatch is closed", "the ramp is closed")),
    ("unsatisfiable", ["The battery charge shall always be above 100 %."], ("100", "10")),
    ("unsatisfiable", ["When the fill button is pressed, the tank level shall reach 5 m within 10 min."], ("5 m ", "3 m ")),
    ("redundant", ["When a crash is detected, the doors shall unlock within 500 ms.", "The doors shall be unlocked within 2 s if a crash is detected."], ("crash", "fire")),
    ("redundant", ["The motor current shall not exceed 10 A.", "The motor current must stay below 12000 mA."], ("below 12000", "above 100")),
    ("redundant", ["If the line pressure exceeds 6 bar, the alarm shall sound within 1 s.", "When the line pressure is above 8 bar, the alarm shall sound within 3 s."], ("3 s", "200 ms")),
    ("redundant", ["The heartbeat shall be sent at least once every 5 s.", "The heartbeat shall be sent at least once every 10 s."], ("heartbeat", "status message")),
    ("redundant", ["If the door is open or the hood is open, the warning lamp shall be on.", "While the hood is open, the warning lamp shall be on."], ("hood", "tailgate")),
    ("redundant", ["While the guard is open, the laser shall be off.", "The laser shall be on only if the guard is closed."], ("guard", "shutter")),
    ("redundant", ["When a fault is detected, the lamp shall stay on for 1 min.", "When a fault is detected, the lamp shall remain on for at least 30 s."], ("the lamp", "the buzzer")),
]  # fmt: skip


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(asking, "_SECONDS_A_QUESTION", 60.0)


def codes(sentences):
    reader, claims = Reader(GLOSSARY), []
    for sentence in sentences:
        analysis = reader.read(sentence)
        assert analysis.status == "clear", sentence
        claims.append(Claim(sentence, analysis.formula, analysis.signals))
    return [finding["code"] for finding in check_document(claims, glossary=GLOSSARY)["findings"]]


@pytest.mark.parametrize(
    ("code", "sentences", "repair"), PLANTED, ids=[case[1][-1][:50] for case in PLANTED]
)
def test_a_planted_fault_is_found_and_its_repaired_twin_raises_nothing(code, sentences, repair):
    assert codes(sentences) == [code]
    assert codes([*sentences[:-1], sentences[-1].replace(*repair)]) == []


def test_every_detected_ambiguity_of_the_benchmark_gets_a_witness():
    cases = map(json.loads, shared_path("bench/dev.jsonl").read_text(encoding="utf-8").splitlines())
    reader = Reader()
    analyses = [reader.read(case["text"]) for case in cases if case["expect"] == "ambiguous"]
    detected = [analysis for analysis in analyses if analysis.status == "ambiguous"]
    assert len(detected) >= len(analyses) / 2
    for analysis in detected:
        rewritten = [reader.read(option.rewrite) for option in analysis.findings[0].options]
        readings = [found for each in rewritten if (found := each.formula or each.proposal)]
        found = distinguish(readings, signals=analysis.signals)
        assert found, analysis.text
        assert [allows(reading, found["scenario"]) for reading in readings] == [
            i in found["yes"] for i in range(len(readings))
        ]
