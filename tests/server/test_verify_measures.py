"""`verify` on measures, on the grid of cycles, and on modes that are logged as flags."""

# ruff: noqa: F811  (the fixtures are imported)

import json
import random
from pathlib import Path

import pytest

import clarifystl
from tests.server.test_verify import document, run, verdict  # noqa: F401


def log(header, *rows):
    return "".join(f"{','.join(map(str, row))}\n" for row in ([header], *rows))


RAMP = log("time [s],x [kPa],on", (0, 100, 1), (1, 110, 1), (2, 140, 0), (3, 140, 0))


@pytest.mark.parametrize(
    ("formula", "settings", "expected"),
    [
        ("G(max(x, 5) <= 1.3)", "", "max(x, 5) was 1.4 bar, 0.1 bar over"),
        ("G(x - min(x, 5) <= 0.3)", "", "was 0.4 bar, 0.1 bar over"),
        ("G(abs(rate(x)) <= 0.2)", "", "abs(rate(x)) was 0.3 bar/s, 0.1 bar/s over"),
        ("G(rate(x) <= R)", 'R = "1200 kPa/min"', "rate(x) was 0.3 bar/s, 0.1 bar/s over"),
        ("G[2,inf] (mean(x, T) <= P)", 'T = "2000 ms"\nP = "120 kPa"', "was 1.25 bar, 0.05 bar over, at 3 s"),
        ("G(time(on, 60) <= T)", 'T = "1500 ms"', "at 1.5 s for 1.5 s: time(on, 60) was 2 s, 0.5 s over"),
        ("G(count(rise(x > P), 60) < 1)", 'P = "120 kPa"', "at 2 s"),
    ],
)  # fmt: skip
def test_a_measure_has_the_unit_of_what_it_measures(verdict, formula, settings, expected):
    settings = f'[signals]\nx.unit = "bar"\non.type = "boolean"\n[constants]\n{settings}'
    found = verdict(formula, RAMP, settings)
    assert found["verdict"] == "fail"
    assert expected in found["reason"]


def test_a_limit_on_a_rate_is_converted_or_refused(verdict):
    rows = log("time [s],t [°C],limit [°C/min],p [bar]", (0, 20, 30, 9), (1, 21, 30, 9))
    assert "0.5 °C/s over" in verdict("G(rate(t) <= limit)", rows)["reason"]
    assert "cannot be converted" in verdict("G(rate(t) <= p)", rows)["reason"]
    unitless = log("time [s],t", (0, 20), (1, 21))
    found = verdict("G(rate(t) <= R)", unitless, 'constants.R = "30 °C/min"')
    assert found["verdict"] == "fail"


def test_the_unit_of_a_rate_in_the_sentence_gives_that_of_its_signal(verdict):
    rows = log("time [s],x [kNm]", (0, 0), (1, 0.06))
    found = verdict("G(rate(x) <= 50)", rows, sentence="The housing is rated for 50 Nm/s.")
    assert "60 Nm/s" in found["reason"]


def test_a_rate_is_not_spoilt_by_the_rows_of_a_faster_signal(verdict):
    rows = [(n / 10, n // 10 * 5 if n % 10 == 0 else "", 1) for n in range(31)]
    found = verdict("G(on -> rate(x) <= 5)", log("time [s],x,on", *rows))
    assert (found["verdict"], found["robustness"]) == ("pass", 0)


def test_an_enum_is_recalled(verdict):
    rows = log("time [s],gear,hold", (0, "P", 0), (1, "D", 1), (2, "R", 1))
    assert verdict("G(hold -> gear == at(gear, rise(hold)))", rows)["first_violation"] == 2
    assert verdict("G(gear == R -> ago(gear, 1) != D)", rows)["first_violation"] == 2


def test_a_defined_number_cannot_be_a_measure(verdict):
    found = verdict("G(m <= 1)", RAMP, 'signals.m.define = "mean(x, 1)"')
    assert "write the measure in the formula" in found["reason"]
    found = verdict("G(!steep)", RAMP, 'signals.steep.define = "rate(x) > 20 kPa/s"')
    assert found["first_violation"] == 2


def test_the_plot_shows_the_measure_and_its_limit(run):
    _, page, _ = run(document("G(time(on, 60) <= 1.5)"), "--format", "html", log=RAMP)
    assert "time(on, 60) (s)</text>" in page
    assert ">1.5</text>" in page


def test_an_export_converts_a_signal_inside_a_measure_once(run):
    spec = "R-1: The pressure shall not exceed 2 bar.\n\nR-2: The housing is rated for 150 kPa.\n\n"
    spec += "STL: `G(max(pressure, 1) <= 150 & count(rise(pressure > 150), 9) < 2)`\n"
    _, out, _ = run(spec, "--to", "json")
    assert "max(pressure * 100, 1) <= 150 & count(rise(pressure * 100 > 150), 9)" in out


NEXT = "The housing is checked in the next cycle."


def cycles(times, delay):
    rows = [
        (f"{time:.6f}", int(n % 7 == 2), int(n % 7 == 2 + delay)) for n, time in enumerate(times)
    ]
    return log("time [s],a,b", *rows)


@pytest.mark.parametrize("formula", ["G(a -> F[0.01,0.01] b)", "G(a -> F[1,1] b)"])
@pytest.mark.parametrize(("period", "jitter"), [(0.01, 0.003), (0.0103, 0.001), (0.0096, 0)])
def test_jitter_and_drift_do_not_break_the_next_cycle(verdict, formula, period, jitter):
    rng = random.Random(1)
    times = [5 + n * period + rng.uniform(-jitter, jitter) for n in range(300)]
    for delay, expected in ((0, "fail"), (1, "pass"), (2, "fail")):
        found = verdict(formula, cycles(times, delay), 'cycle = "10 ms"', NEXT)
        assert found["verdict"] == expected
        assert "judged on the grid of its cycles, of 0.01 s" in found["notes"]


@pytest.mark.parametrize(("late", "expected"), [(9, "pass"), (12, "pass"), (20, "fail")])
def test_a_log_that_is_faster_than_the_cycle(verdict, late, expected):
    rows = [(n / 1000, int(25 <= n < 35), int(25 <= n - late < 35)) for n in range(99)]
    found = verdict("G(a -> F[0.01,0.01] b)", log("time [s],a,b", *rows), 'cycle = "10 ms"', NEXT)
    assert found["verdict"] == expected


def test_only_a_requirement_in_cycles_is_moved_to_their_grid(verdict):
    rows = log("time [s],a,b", (0, 1, 0), (1.003, 0, 1), (2, 0, 1))
    sentence = "The housing lasts 3 wash cycles of 1 s."
    assert verdict("G(a -> F[0,1] b)", rows, 'cycle = "10 ms"', sentence)["verdict"] == "fail"


def test_a_log_that_counts_cycles_serves_a_formula_in_seconds(verdict):
    rows = log("time [cycles],a,b", (0, 1, 0), (1, 0, 1), (2, 0, 0))
    assert verdict("G(a -> F[0.01,0.01] b)", rows, 'cycle = "10 ms"', NEXT)["verdict"] == "pass"
    settings = 'cycle = "10 ms"\nconstants.N = "2 cycles"'
    assert verdict("G(a -> F[N,N] b)", rows, settings)["verdict"] == "fail"


@pytest.mark.parametrize(
    ("enum", "header"),
    [
        ("mode", "service_mode,other"),
        ("mode", "service_mode,mode"),
        ("pump_mode", "ServiceMode,other"),
        ("state", "service_state,other"),
        ("mixer_state", "mixer_service,other"),
    ],
)
def test_a_mode_may_be_logged_as_a_flag(verdict, enum, header):
    rows = log(f"time [s],{header},x", (0, 0, "eco", 9), (1, 1, "eco", 3), (2, 1, "eco", 7))
    found = verdict(f"G({enum} == service -> x < 5)", rows)
    assert found["first_violation"] == 2
    assert any(f"{enum} == service is read from" in note for note in found["notes"])
    assert verdict(f"G({enum} != service -> x < 5)", rows)["first_violation"] == 0


def test_the_enum_comes_before_the_flag(verdict):
    rows = log("time [s],mode,service_mode", (0, "service", 0))
    assert verdict("G(mode == service)", rows)["verdict"] == "pass"


def test_two_names_of_one_machine_share_its_channel(run):
    spec = document("G(mode == run -> x < 5)", "G(state == run -> x < 2)")
    _, out, _ = run(spec, "--format", "json", log=log("time [s],Mode,x", (0, "RUN", 3)))
    first, second = json.loads(out)["files"][0]["requirements"]
    assert (first["verdict"], second["verdict"]) == ("pass", "fail")
    assert any("mode and state are taken as one" in note for note in second["notes"])


def test_the_conveyor_example_breaks_only_its_slew_limit():
    folder = Path(__file__).parents[2] / "examples" / "conveyor"
    results = clarifystl.verify(folder / "requirements.md", folder / "bench-run.csv")
    verdicts = [result.verdict for result in results]
    assert verdicts == ["pass", "pass", "not-triggered", "pass", "pass", "fail", "pass", "pass"]
