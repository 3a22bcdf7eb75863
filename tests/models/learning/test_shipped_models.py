import pytest

from clarifystl_models.learned import folder
from clarifystl_models.learned.findings import Detection, to_finding
from stl_grammar.parser import parse

CLEAR = "If the kiln temperature exceeds 900 °C, the gas valve shall close within 250 ms."


def detect(part, text):
    pytest.importorskip("torch", reason="needs the models extra")
    from clarifystl_models.learned.detector import Detector

    found, on_clear = Detector.load(folder.shipped(part)).predict([text, CLEAR])
    assert on_clear == []
    return {(detection.code, to_finding(text, detection).phrase) for detection in found}


def test_the_weights_are_small_and_each_has_its_card():
    for part in folder.PARTS:
        command = folder.read_manifest(folder.shipped(part)).training["command"]
        assert command in (folder.shipped(part) / "README.md").read_text("utf-8")
    assert (
        sum((folder.shipped(part) / folder.WEIGHTS).stat().st_size for part in folder.PARTS) < 15e6
    )


def test_vagueness():
    text = "If the kiln temperature is too high, the gas valve shall close promptly."
    assert detect("vagueness", text) == {
        ("vague-numerical", "too high"),
        ("vague-temporal", "promptly"),
    }


def test_ambiguity():
    text = "If the kiln temperature exceeds the flue temperature, it shall fall below 900 °C within 5 s."
    assert detect("ambiguity", text) == {("ambiguous-referential", "it")}


def test_translation():
    pytest.importorskip("torch", reason="needs the models extra")
    from clarifystl_models.learned.translator import Translator

    [found] = Translator.load(folder.shipped("translator")).translate([CLEAR])
    assert parse(found) == parse("G(kiln_temperature > 900 -> F[0,0.25] gas_valve_close)")


def test_an_action_is_asked_for_its_deadline_and_an_adverb_for_its_meaning():
    action = to_finding("It shall stop.", Detection("vague-temporal", 1, 9, 13), offset=20)
    assert (action.span, action.question) == (
        (29, 33),
        'Within how long must this happen ("stop")?',
    )
    adverb = to_finding("It shall soon stop.", Detection("vague-temporal", 1, 9, 13))
    assert adverb.question.endswith('is meant by "soon"?')


@pytest.mark.parametrize(
    ("text", "phrase", "opening"),
    [
        ("If it rains, close the roof.", "close", "Within how long"),
        ("When it rains, the flag is set.", "set", "Within how long"),
        ("If it rains, the flag is often set.", "often", "What time"),
        ("If it rains, for a while the roof closes.", "for a while", "What time"),
    ],
)
def test_a_verb_with_no_modal_is_asked_for_its_deadline(text, phrase, opening):
    start = text.index(phrase)
    detection = Detection("vague-temporal", 1, start, start + len(phrase))
    assert to_finding(text, detection).question.startswith(opening)
