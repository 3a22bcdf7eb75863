import pytest

from clarifystl_models.learned.placeholders import decode, encode, mask
from stl_grammar.parser import parse


def test_the_model_sees_no_digits_and_no_identifiers():
    masked = mask("If v_bus drops below 9 V, the relay shall open within 250 ms.")
    assert masked.text == "If #1 drops below #2 V, the relay shall open within #3 ms."
    assert (
        encode("G(v_bus < 9 -> F[0,0.25] relay_opened)", masked)
        == "G ( #1 Under #2 So F [ #3] relay open)"
    )


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("If a is on for 2 s, b is on within 500ms.", "G(G[0,2] a_on -> F[2,2.5] b_on)"),
        ("Valve 2 shall open between 1 and 3 min later.", "F[60,180] valve_2_open"),
        ("The flow stays within 2 % of V_max.", "G(abs(flow - V_max) <= 0.02 * abs(V_max))"),
        ("The temperature stays above -40 °C for two hours.", "G[0,7200] temperature > -40"),
        ("The speed is at most 1,500 rpm.", "G(speed <= 1500)"),
        ("The age is at most 10 ms.", "G(age <= 10)"),
        (
            "The pressure rise ends no earlier than 1 s.",
            "G(rise(start) -> G[0,1) !pressure_rise_ends)",
        ),
    ],
)
def test_a_formula_survives_the_round_trip(sentence, formula):
    masked = mask(sentence)
    assert parse(decode(encode(formula, masked), masked)) == parse(formula)


@pytest.mark.parametrize(
    "written", ["", "G ( fan on", "G ( load Over #7)", "G ( fan So)", "G ( #1 #1)"]
)
def test_the_syntax_check_refuses(written):
    assert decode(written, mask("The load is 5 kg.")) is None
