"""Logs that a careless reader would pass, and some that it would fail."""

import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import clarifystl
from clarifystl.logs import delimited, read_log, tidy
from clarifystl.logs.floats import restored
from clarifystl.loop.analyst import Analyst
from clarifystl_models.analysis import Analysis
from tests.server.campaign.support import judged, table, verify, write
from tests.server.support import CLEAR, CLEAR_STL, run


@pytest.mark.parametrize(
    ("name", "unit", "logged", "value", "limit", "expected"),
    [
        ("temp_error", "°C", "K", 10, 2, "fail"),
        ("temp_rise", "K", "°F", 9, 5, "pass"),
        ("oil_temp", "°C", "K", 350, 70, "fail"),
        ("tank_temp", "°C", "K", 77, -190, "pass"),
        ("approach", "°C", "K", 10, 2, "skipped"),
        ("approach", "K", "°C", 1, 2, "skipped"),
        ("error_trip_temp", "°C", "°F", 100, 50, "skipped"),
        ("shaft", "rpm", "1/min", 5000, 3000, "fail"),
        ("shaft", "rpm", "rad/s", 400, 3000, "fail"),
        ("p", "barg", "bara", 1, 2, "skipped"),
        ("p", "psia", "psig", 1, 2, "skipped"),
        ("load", "kW", "kVA", 1, 2, "skipped"),
        ("link", "kbps", "kBps", 1, 2, "fail"),
        ("speed", "km/h", "M/S", 1, 2, "fail"),
        ("speed", "km/h", "KM/H", 1, 2, "pass"),
        ("flow", "L/min", "ML/MIN", 1, 2, "skipped"),
        ("link", "kbps", "KBPS", 1, 2, "skipped"),
    ],
)
def test_units_are_converted_only_where_that_is_sound(name, unit, logged, value, limit, expected):
    found = judged(
        f"G({name} <= {limit})",
        f"time [s],{name} [{logged}]\n0,{value}\n",
        settings=f'signals.{name}.unit = "{unit}"',
    )
    assert found["verdict"] == expected
    assert [f["code"] for f in found["findings"]] == ["unit-mismatch"] * (expected == "skipped")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("time [s],u [mV]\ns,-", "fail"),
        ("time [s],u [mV]\n,-", "fail"),
        ("time [s],u [mV]\ns,V", "skipped"),
        ("TIME [S],U [MV]", "skipped"),
    ],
)
def test_a_unit_in_doubt_is_not_used(header, expected):
    assert (
        judged("G u > 4", f"{header}\n0,3000\n", settings='signals.u.unit = "V"')["verdict"]
        == expected
    )


def test_the_glossary_says_what_is_a_difference_and_its_constants_follow():
    settings = 'signals.approach = { unit = "K", difference = true }\nconstants.most = "2 °C"'
    assert (
        judged("G(approach <= most)", "time,approach [°F]\n0,9\n", settings=settings)["robustness"]
        == -3
    )


def test_a_limit_on_a_difference_never_gains_an_offset():
    write("clarifystl.toml", 'signals.temperature_error.unit = "K"')
    (result,) = clarifystl.verify(
        ["The temperature error shall not exceed 2 °C."],
        {"time": [0], "temperature error [K]": [10]},
    )
    assert result.verdict in ("fail", "skipped")


@pytest.mark.parametrize("first", ["#VALUE!", "#12", "%done", "//x"])
def test_a_cell_that_starts_like_a_comment_is_a_cell(first):
    log = f"status,time [s],x\nok,0,1\n# paused\n{first},1,9\nok,2,1\n"
    assert judged("G x < 5", log)["verdict"] == "fail"


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("time,y,x\n0,1,1\n1,9\n2,1,1\n", "line 3 has 2 cells, but the header has 3"),
        ("time,y,x\n0,1,1\n1,9", "line 3 has 2 cells"),
        ("time,x\n0,1\n1\n2,1\n", "line 3 has 1 cell,"),
        ("time,x\n0,1\n#REF!,9\n2,1\n", "line 3: “#REF!” is not a time"),
    ],
)
def test_a_row_that_is_not_whole_is_refused(log, message):
    result = verify("G x < 5", "--trace", write("log.csv", log))
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.parametrize(
    "log", ["time;x\n0;90\n1;1,300\n", "time\tx\n0\t90\n1\t1,300\n", "time;x\n0;90\n1;1.300\n"]
)
def test_thousands_or_decimals(log):
    assert "decimals or thousands" in judged("G x < 120", log)["reason"]


def rows(values, step=1):
    return [(round(n * step, 6), value) for n, value in enumerate(values)]


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (rows([1] + ["NaN"] * 59), "inconclusive"),
        (rows([1] + [""] * 59), "inconclusive"),
        (rows([1] + [""] * 58 + [2]), "inconclusive"),
        (rows([""] * 30 + [1] * 30), "inconclusive"),
        (rows([1] * 20 + ["null"] * 10 + [1] * 30), "inconclusive"),
        (rows([1] * 20) + [(80 + n, 1) for n in range(20)], "inconclusive"),
        (rows([""] * 60), "inconclusive"),
        (rows([1] + [""] * 50 + [9]), "fail"),
        (rows([1] * 20 + ["NaN"] * 2 + [1] * 30), "pass"),
        (rows(([1] + [""] * 99) * 10, 0.01), "pass"),
        ([(0, 1), (0.1, 2), (0.2, 1), (500, 2)], "pass"),
    ],
    ids=[
        "nan",
        "empty",
        "two",
        "late",
        "hole",
        "no rows",
        "never",
        "fails anyway",
        "blip",
        "slow",
        "events",
    ],
)
def test_a_missing_signal_does_not_pass(samples, expected):
    assert judged("G x < 5", table("time [s],x", *samples))["verdict"] == expected


def test_max_gap_has_the_last_word():
    log = table("time [s],x", *rows([1] * 20 + [""] * 3 + [1] * 20 + [""] * 30))
    for gap, expected in (("40 s", "pass"), ("inf", "pass"), ("20 s", "inconclusive")):
        assert (
            judged("G x < 5", log, settings=f'signals.x.max_gap = "{gap}"')["verdict"] == expected
        )
    found = judged("G[0,30] x < 5", log, settings='signals.x.max_gap = "2 s"')
    assert (
        found["reason"]
        == "“x” is missing from 43 s to 72 s (the longest of 2 gaps), and its max_gap is 2 s"
    )


def test_a_gap_counts_only_where_something_depends_on_it():
    def log(trigger_at):
        return table(
            "time [s],a,x",
            *((n, int(n in (5, trigger_at)), "" if 20 <= n < 40 else 1) for n in range(60)),
        )

    assert judged("G(a -> x < 5)", log(50))["verdict"] == "pass"
    assert judged("G(a -> x < 5)", log(30))["verdict"] == "inconclusive"
    assert judged("G(x > 5 -> a)", log(50))["verdict"] == "inconclusive"


def test_a_state_that_is_logged_on_change_holds_but_a_dead_heartbeat_does_not():
    assert (
        judged("G(a | !a)", table("time [s],a", *rows(["on", "", "off"] + [""] * 50)))["verdict"]
        == "pass"
    )
    assert (
        judged("G(a | !a)", table("time [s],a", *rows([0, 1] * 10 + [""] * 50)))["verdict"]
        == "inconclusive"
    )


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("door_open", ["closed", "Open"], 1),
        ("door_closed", ["open", "closed"], 1),
        ("doorsLocked", ["unlocked", "locked"], 1),
        ("pump_disabled", ["enabled", "disabled"], 1),
        ("key_not_present", ["present", "absent"], 1),
        ("pressure_low", ["normal", "low"], 1),
        ("heater_off", ["on", "off"], None),
        ("door_open", ["closed", "ajar"], None),
    ],
)
def test_a_flag_may_be_logged_in_its_own_words(name, words, expected):
    found = judged(f"G !{name}", table(f"time [s],{name}", *rows(words)))
    assert (found["verdict"], found["first_violation"]) == (
        "fail" if expected else "skipped",
        expected,
    )


@pytest.mark.parametrize("written", [repr, "{:.9g}".format], ids=["in full", "nine digits"])
def test_what_was_a_32_bit_float_meets_its_limit_exactly(written):
    def narrow(value):
        return written(float(np.float32(value)))

    log = table(
        "time [s],a,b,x",
        *(
            [narrow(t), a, b, narrow(4.2)]
            for t, a, b in [(0, 0, 0), (0.1, 1, 0), (0.4, 1, 1), (2, 1, 1)]
        ),
    )
    assert judged("G(a -> F[0,0.3] b)", log)["verdict"] == "pass"
    assert judged("G x < 4.2", log)["verdict"] == "fail"


def test_a_nanosecond_late_is_late_and_an_exact_fraction_stays():
    assert judged("G(a -> F[0,1] b)", "time,a,b\n0,1,0\n1.000000001,0,1\n")["verdict"] == "fail"
    exact = np.arange(1000, 1030, 1 / 128)
    assert (restored(exact) == exact).all()


def test_short_decimals_come_back_from_32_bits():
    rng = np.random.default_rng(1)
    decimals = np.array(
        [
            float(f"{m}e{e}")
            for m, e in zip(
                rng.integers(-999999, 999999, 5000), rng.integers(-12, 1, 5000), strict=True
            )
        ]
    )
    assert (restored(decimals.astype(np.float32)) == decimals).all()
    np.testing.assert_equal(restored(np.float32([0, math.inf, math.nan])), [0, math.inf, math.nan])


def outline(path):
    try:
        log = read_log(path)
    except clarifystl.UserError as error:
        return str(error)
    columns = []
    for column in log.columns[1:]:
        try:
            values, labels = column.content[:2]
            columns.append(
                [labels[int(v)] if labels and v == v else repr(v) for v in values.tolist()]
            )
        except ValueError as error:
            columns.append(str(error))
    return [float(log.seconds(int(tick))) for tick in log.ticks], columns, log.notes


def test_the_quick_reader_and_the_careful_one_agree(monkeypatch):
    surprises = [
        "",
        "NaN",
        "#N/A",
        "1_2",
        '"7',
        '"1,5"',
        "1.300",
        "a very long label indeed, " * 3,
        "°",
        "0x1F",
        " 5",
        "5 V",
        "1;2",
        "\n",
        "\n# note\n",
        "inf",
    ]
    quick = []
    real = tidy.read
    monkeypatch.setattr(tidy, "read", lambda *a: quick.append(real(*a)) or quick[-1])
    monkeypatch.setattr(delimited, "_OPENING_LINES", 20)
    for seed in range(200):
        rng = random.Random(seed)
        delimiter, mark = rng.choice([(",", "."), (";", ","), ("\t", "."), (" ", ".")])
        stamp = rng.choice(
            [lambda n: f"{n / 4}", lambda n: f"10:00:{n:02}", lambda n: f"{17 * 10**17 + n}"]
        )
        cells = [
            [
                stamp(n).replace(".", mark),
                f"{rng.random():.2f}".replace(".", mark),
                rng.choice(["on", "off"]),
            ]
            for n in range(40)
        ]
        if seed % 4:
            cells[rng.randrange(1, 40)][rng.randrange(3)] = rng.choice(surprises)
        lines = (
            delimiter.join(row) + rng.choice(["\n", "\r\n"])
            for row in [["time", "x", "mode"], *cells]
        )
        Path("log.csv").write_bytes("".join(lines).encode())
        monkeypatch.setattr(delimited, "_WORTH_HURRYING", 0)
        hurried = outline(Path("log.csv"))
        monkeypatch.setattr(delimited, "_WORTH_HURRYING", math.inf)
        assert hurried == outline(Path("log.csv")), seed
    assert sum(map(bool, quick)) > 80


@pytest.fixture
def unsure(monkeypatch):
    """The reader proposes whatever it would have called clear."""
    read = Analyst.read_afresh

    def proposing(self, request):
        sentences = read(self, request).sentences
        doubted = (
            replace(s, status="proposed", formula=None, proposal=s.formula or s.proposal)
            for s in sentences
        )
        return Analysis(request.text, tuple(doubted))

    monkeypatch.setattr(Analyst, "read_afresh", proposing)
    return write("spec.md", f"R-1: {CLEAR}\n")


def test_a_proposal_that_fails_fails(unsure):
    log = write("log.csv", "time [s],speed [m/s]\n0,40\n")
    result = run("verify", unsure, "--trace", log, "--format", "json")
    (found,) = result.requirements
    assert (result.status, found["verdict"], found["proposed"], found["verified_stl"]) == (
        1,
        "fail",
        True,
        CLEAR_STL,
    )
    assert "R-1 (proposed): " in run("verify", unsure, "--trace", log).out
    results = clarifystl.verify(unsure, log)
    assert (results.ok, results[0].proposed, "fail (proposed)" in results.html()) == (
        False,
        True,
        True,
    )


def test_a_proposal_that_passes_is_not_taken_for_checked(unsure):
    log = write("log.csv", "time [s],speed [km/h]\n0,40\n")
    assert run("verify", unsure, "--trace", log).status == 0
    assert run("verify", unsure, "--trace", log, "--require", "checked").status == 1
    assert "<skipped" in run("verify", unsure, "--trace", log, "--format", "junit").out


def charge(sentence, *values, header="charge", settings=""):
    write("clarifystl.toml", settings)
    write(
        "log.csv", table(f"time [s],{header},lamp_on", *((n, v, 0) for n, v in enumerate(values)))
    )
    result = run("verify", write("spec.md", sentence), "--trace", "log.csv", "--format", "json")
    return result.requirements[0]


@pytest.mark.parametrize(
    "settings", ["", 'signals.charge.unit = "%"\nsignals.lamp_on.type = "boolean"']
)
@pytest.mark.parametrize(
    "sentence",
    [
        "R-1: The charge shall not exceed 80 %.",
        "R-1: While the charge is above 80 percent, the lamp shall be on.",
    ],
)
def test_what_may_be_a_fraction_is_not_taken_for_a_percentage(sentence, settings):
    found = charge(sentence, 0.5, 0.9, settings=settings)
    assert (found["verdict"], "[logs.units]" in found["reason"]) == ("skipped", True)
    assert "unit-mismatch" in [finding["code"] for finding in found["findings"]]


def test_a_picked_channel_keeps_the_unit_that_ends_its_name():
    limit, pick = "R-1: The oil temp shall be above 50 °C.", 'logs.channels.oil_temp = "{}"\n'
    same = charge(limit, 100, 110, header="oil_temp_F", settings=pick.format("oil_temp_F"))
    assert same["verdict"] == "fail"
    other = charge(limit, 100, 110, header="t3_F", settings=pick.format("t3_F"))
    assert (other["verdict"], "may be in F" in other["reason"]) == ("skipped", True)
    for unit, verdict in (("°F", "fail"), ("°C", "pass")):
        told = f'{pick.format("t3_F")}logs.units.oil_temp = "{unit}"'
        assert charge(limit, 100, 110, header="t3_F", settings=told)["verdict"] == verdict


def test_a_doubt_about_a_fraction_can_be_settled_and_need_not_matter():
    limit = "R-1: The charge shall not exceed 80 %."
    told = charge(limit, 0.5, 0.9, settings='logs.units.charge = "fraction"')
    assert told["violations"][0]["excess"] == 10
    assert charge(limit, 0.5, 0.9, header="charge [0..1]")["verdict"] == "fail"
    assert charge(limit, 0.5, 0.9, settings='logs.units.charge = "%"')["verdict"] == "pass"
    assert charge(limit, 0.5, 0.9, header="charge [%]")["notes"] == []
    either_way = charge(limit, 0.5, 0.7)
    assert (either_way["verdict"], "fraction" in either_way["notes"][-1]) == ("pass", True)
    assert "fraction" not in str(charge(limit, 0.5, 70)["notes"])


@pytest.mark.parametrize(
    ("name", "unit", "logged", "value"),
    [
        ("temperature_accuracy", "°C", "°F", 8),
        ("shock", "g", "m/s2", 20),
        ("shock", "m/s2", "g", 0.21),
    ],
)
def test_a_unit_is_converted_by_what_it_measures(name, unit, logged, value):
    log = table(f"time,{name} [{logged}]", (0, value / 4), (1, value))
    found = judged(f"G({name} <= 2)", log, settings=f'signals.{name}.unit = "{unit}"')
    assert (found["verdict"], found["first_violation"]) == ("fail", 1)


def test_a_point_among_whole_numbers_may_mark_thousands():
    assert "decimals or thousands" in judged("G x < 120", "time;x\n0;90\n1;1.301\n")["reason"]
    assert judged("G x < 120", "time;x\n0;90\n0.5;1.301\n")["verdict"] == "pass"


def test_rows_that_all_begin_like_comments_are_rows():
    assert (
        judged("G x < 120", table("lap,time,x", ("#1", 0, 90), ("#2", 1, 130)))["verdict"] == "fail"
    )


def test_max_gap_may_be_a_number_of_seconds():
    log = table("time,x", (0, 1), (1, 1), (4, 1))
    verdicts = [
        judged("G x < 2", log, settings=f"signals.x.max_gap = {n}")["verdict"] for n in (2.5, 3)
    ]
    assert verdicts == ["inconclusive", "pass"]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("b.csv.gz", "x", "unpack it"),
        ("b.trc", ";$FILEVERSION=2.0", "export it as CSV"),
        ("b.txt", " (000.001)  can0  123   [2]  11 22\n", "candump -L"),
    ],
)
def test_a_log_that_cannot_be_read_is_not_passed_over_in_a_folder(name, content, advice):
    write("runs/a.csv", table("time,x", (0, 1), (1, 1)))
    write(f"runs/{name}", content)
    result = verify("G x < 2", "--trace", "runs")
    assert (result.status, advice in result.err) == (2, True)
    assert result.requirements[0]["verdict"] == "pass"


def test_an_empty_column_of_states_is_as_missing_as_one_of_numbers():
    log = table("time,mode,x", (0, "", 1), (1, "", 9))
    state, number = (judged(f"G(mode {test} -> x < 5)", log) for test in ("== idle", "> 1"))
    assert (state["verdict"], state["reason"]) == (number["verdict"], number["reason"])
    assert "“mode” has no values" in state["reason"]
