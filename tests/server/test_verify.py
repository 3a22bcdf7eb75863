"""`verify` and `export`, from a document to what is printed."""

import json
import re
from xml.etree import ElementTree

import pytest

from clarifystl.cli import main

AGE = "The data age shall not exceed 10 ms."


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLARIFYSTL_ENGINE", "builtin")
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path / "cache"))

    def command(spec, *arguments, log=None, settings=""):
        for name, text in {
            "spec.md": spec,
            "log.csv": log or "",
            "clarifystl.toml": settings,
        }.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        start = ["verify", "spec.md", "--trace", "log.csv"] if log else ["export", "spec.md"]
        return main([*start, *arguments]), *capsys.readouterr()

    return command


@pytest.fixture
def verdict(run):
    def of(formula, log, settings="", sentence="The housing shall be made of steel."):
        stored = f"STL: `{formula}`\n" if formula else ""
        _, out, _ = run(
            f"REQ-1: {sentence}\n\n{stored}", "--format", "json", log=log, settings=settings
        )
        (requirement,) = json.loads(out)["files"][0]["requirements"]
        return requirement

    return of


def document(*formulas):
    return "".join(
        f"REQ-{n}: The housing shall be made of steel.\n\nSTL: `{f}`\n\n"
        for n, f in enumerate(formulas, 1)
    )


EVERY_VERDICT = document(
    "G x < 9", "G(a -> F[0,1] x < 3)", "G(a -> F x > 8)", "G(x > 8 -> a)", "G y"
)
LOG = "time [s],a,x\n10,off,1\n11.5,on,5\n14,off,2\n"


def test_every_verdict_in_json(run):
    status, out, _ = run(EVERY_VERDICT, "--format", "json", log=LOG)
    found = [
        (r["verdict"], r["robustness"], r["first_violation"])
        for r in json.loads(out)["files"][0]["requirements"]
    ]
    assert status == 1
    assert found == [
        ("pass", 4, None),
        ("fail", -2, 11.5),
        ("inconclusive", None, None),
        ("not-triggered", 6, None),
        ("skipped", None, None),
    ]


def test_every_verdict_in_text(run):
    assert run(EVERY_VERDICT, log=LOG)[1].splitlines() == [
        "pass           REQ-1: closest call: x was 5, 4 under, at 11.5 s",
        "FAIL           REQ-2: triggered at 11.5 s, due by 12.5 s, came at 14 s, 1.5 s late",
        "               The housing shall be made of steel.",
        "               G(a -> F[0,1] (x < 3))",
        "inconclusive   REQ-3: not violated, but an obligation from 11.5 s has no deadline and is still open when the log ends",
        "not-triggered  REQ-4: its trigger never occurs in the log",
        "skipped        REQ-5: the log has no column for y; pick its channel in a terminal or "
        "in VS Code, or name it under [logs.channels]",
        "",
        "log.csv: 3 rows, from 10 s to 14 s.",
        "5 requirements: 1 pass, 1 fail, 1 inconclusive, 1 not-triggered, 1 skipped.",
    ]


def test_junit_passes_only_a_pass(run):
    root = ElementTree.fromstring(
        run(EVERY_VERDICT + document("G("), "--format", "junit", log=LOG)[1]
    )
    kinds = [case[0].tag for case in root.iter("testcase")]
    assert kinds == ["system-out", "failure", "skipped", "skipped", "skipped", "error"]
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == [
        "6",
        "1",
        "1",
        "3",
    ]


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        (["G x < 9"], 0),
        (["G x < 9", "G y", "G(a -> F x > 8)"], 0),
        (["G y"], 1),
        (["G x < 9", "G("], 1),
    ],
)
def test_exit_status(run, formulas, expected):
    assert run(document(*formulas), log=LOG)[0] == expected


def test_a_bad_log_is_an_error_and_no_verdict(run):
    status, out, err = run(EVERY_VERDICT, log="time,x\n1,1\n0,1\n")
    assert (status, out) == (2, "")
    assert err == "clarifystl: log.csv: line 3: time runs backwards, by 1 s from line 2\n"


def test_the_report_cannot_overwrite_the_log(run, tmp_path):
    assert run(EVERY_VERDICT, "--report", "log.csv", log=LOG)[0] == 2
    assert (tmp_path / "log.csv").read_text() == LOG


@pytest.mark.parametrize("formula", [None, "G(data_age <= 10)"], ids=["read", "stored"])
@pytest.mark.parametrize(
    ("header", "value", "expected"),
    [
        ("data_age [s]", "0.01", "pass"),
        ("data_age [s]", "5", "fail"),
        ("Data Age (us)", "9000", "pass"),
        ("data_age_s", "5", "fail"),
        ("dataAge", "5 s", "fail"),
        ("data_age", "5", "pass"),
        ("data_age [V]", "5", "skipped"),
    ],
)
def test_10_ms_never_passes_as_10_s(verdict, formula, header, value, expected):
    found = verdict(formula, f"time,{header}\n0,{value}\n", sentence=AGE)
    assert found["verdict"] == expected
    assert [f["code"] for f in found["findings"]] == ["unit-mismatch"] * (expected == "skipped")


def test_a_persons_formula_takes_its_units_from_the_words_above_it(verdict):
    sentence = "Staleness, as per the usual reckoning, shall be 10 ms tops, 10 s in."
    found = verdict("G[10,inf](age <= 10)", "time,age [s]\n0,5\n20,5\n", sentence=sentence)
    assert (found["verdict"], found["robustness"]) == ("fail", -4990)


@pytest.mark.parametrize(("header", "value"), [("temp [K]", "273.25"), ("temp [°F]", "32.18")])
def test_a_converted_value_on_its_limit_is_on_it(verdict, header, value):
    found = verdict(
        "G(temp <= 0.1 & temp >= 0.1)", f"time,{header}\n0,{value}\n", '[signals.temp]\nunit = "°C"'
    )
    assert (found["verdict"], found["robustness"]) == ("pass", 0)


@pytest.mark.parametrize(
    ("deadline", "time", "expected"),
    [
        ("3 cycles", "time [cycles]", "pass"),
        ("3 cycles", "time", "pass"),
        ("3 cycles", "time [s]", "skipped"),
        ("three control cycles", "time [ms]", "skipped"),
        ("3 s", "time [cycles]", "skipped"),
        ("3 s of each sample", "time [s]", "pass"),
        ("three seconds of each sample", "time [s]", "pass"),
    ],
)
def test_cycles_never_pass_as_seconds(verdict, deadline, time, expected):
    found = verdict(
        "F[0,3] a",
        f"{time},a\n0,0\n2,1\n",
        sentence=f"It shall, as usual, be so within {deadline}.",
    )
    assert found["verdict"] == expected


def test_signals_that_meet_are_brought_to_one_unit(verdict):
    assert verdict("G(v <= limit)", "time,v [m/s],limit [km/h]\n0,30,100\n")["verdict"] == "fail"
    assert verdict("G(v <= limit)", "time,v [m/s],limit [V]\n0,30,100\n")["verdict"] == "skipped"
    assert verdict("G(u * i <= p)", "time,u [V],i [A],p [W]\n0,2,3,6\n")["verdict"] == "pass"


def test_constants_are_converted_too(verdict):
    settings = '[constants]\nV_max = "4.2 V"\nT_off = "500 ms"\nband = "2 K"'
    log = "time,cell [mV],off,a [°C],b [°C]\n0,4300,0,20,21\n0.5,4100,1,20,21\n2,4100,1,20,21\n"
    assert (
        verdict("G(cell > V_max -> F[0,T_off] off)", log, settings)["obligations"]["decided"] == 1
    )
    assert verdict("G(cell > V_max -> F[0,T_off) off)", log, settings)["verdict"] == "fail"
    assert verdict("G(abs(a - b) <= band)", log, settings)["robustness"] == 1
    assert verdict("G(b <= a + band)", log, settings)["robustness"] == 1
    assert verdict("F[0,T_on] off", log)["reason"] == "The duration T_on has no value"


def test_columns_match_by_alias_and_are_never_guessed(verdict):
    log = "time,CAN1.VehSpd [mph]\n0,70\n"
    settings = '[signals.speed]\nunit = "km/h"\naliases = ["CAN1.VehSpd"]'
    assert verdict("G(speed <= 100)", log, settings)["verdict"] == "fail"
    assert "(nearest: “speeds”)" in verdict("G(speed <= 100)", "time,speeds\n0,1\n")["reason"]
    twice = verdict("G(speed <= 100)", "time,speed [mph],speed [m/s]\n0,1,1\n")
    assert "speed matches the columns “speed [mph]” and “speed [m/s]”; pick" in twice["reason"]


@pytest.mark.parametrize(
    ("formula", "cells", "settings", "expected"),
    [
        ("F(mode == cruise_control)", ["IDLE", "Cruise Control"], "", "pass"),
        ("G(mode != cruise)", ["idle", "", "CRUISE"], "", "fail"),
        ("G(mode == on)", ["1", "1"], "", "pass"),
        ("G(mode == on)", ["true", "false"], "", "fail"),
        ("G(mode == high)", ["high", "low"], "", "fail"),
        ("G(mode == 1)", ["true", "on"], "", "pass"),
        ("G(mode != 3)", ["P", "3"], "", "fail"),
        ("G(mode != cruise)", ["0", "2"], "", "skipped"),
        ("G(mode != cruise)", ["0", "2"], '[signals.mode]\nvalues = ["idle", "cruise"]', "skipped"),
        ("G(mode != cruise)", ["0", "2"], "[constants]\ncruise = 2", "fail"),
        ("G(mode != 2)", ["1", "ERR", "2.0"], "", "fail"),
        ("G mode", ["on", "cruise"], "", "skipped"),
    ],
)
def test_enums(verdict, formula, cells, settings, expected):
    log = "time,mode\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
    assert verdict(formula, log, settings)["verdict"] == expected


def test_an_enum_value_that_never_occurs_is_pointed_out(verdict):
    found = verdict("G(mode != falt)", "time,mode\n0,idle\n1,fault\n")
    assert found["notes"] == ["“mode” is never falt (it is idle, fault)"]


def test_a_vague_requirement_is_skipped_with_its_words(verdict):
    found = verdict(
        None, LOG, sentence="When a crash is detected, the doors shall unlock promptly."
    )
    assert (found["verdict"], found["reason"]) == (
        "skipped",
        "still vague: “promptly”; settle that in the editor, or with `clarifystl clarify`",
    )


STALE = (
    document("G x < 9") + "REQ-2: The housing shall be made of wood.\n\nSTL: `G x < 9` [#000000]\n"
)


def test_a_stale_formula_is_neither_verified_nor_exported(run):
    status, out, _ = run(STALE, log=LOG)
    assert (status, "skipped        REQ-2: its stored formula is stale; keep or renew" in out) == (
        1,
        True,
    )
    status, out, err = run(STALE, "--to", "rtamt")
    assert (status, err) == (1, "clarifystl: REQ-2 is not exported: its stored formula is stale\n")
    assert "NOT EXPORTED: REQ-2" in out
    assert "REQ_2" not in out


def test_the_stored_formula_comes_first_and_says_so(verdict):
    found = verdict("G(data_age <= 20)", "time,data_age [ms]\n0,15\n", sentence=AGE)
    assert (found["verdict"], found["verified_stl"]) == ("pass", "G(data_age <= 20)")
    assert found["notes"] == ["the stored formula is used; the sentence reads as G(data_age <= 10)"]


@pytest.mark.parametrize(
    "arguments",
    [("--format", name) for name in ("text", "json", "junit", "html")]
    + [("--to", name) for name in ("rtamt", "breach", "latex", "json")],
    ids=" ".join,
)
def test_a_formula_that_leaves_sentences_out_says_so_everywhere(run, arguments):
    spec = f"REQ-1: {AGE} The housing shall be made of aluminium.\n"
    log = "time,data_age [ms]\n0,5\n" if arguments[0] == "--format" else None
    assert "covers 1 of 2 sentences" in run(spec, *arguments, log=log)[1]


def test_the_report_is_one_inert_page_and_keeps_a_spike(run, tmp_path):
    spec = (
        "REQ-1: It shall not `<script>alert(1)</script>`.\n\nSTL: `G(m == ok -> G[0,400] x < 50)`\n"
    )
    rows = "".join(
        f"{n / 100},{99 if n == 30_001 else n % 7},{'ok' if n < 9 else '<img src=x>'}\n"
        for n in range(50_000)
    )
    run(spec, "--report", "report.html", log="time,x,m\n" + rows)
    page = (tmp_path / "report.html").read_text()
    assert not re.search(r"<script|<img|<link|url\(|href=\"[^#]", page)
    assert "&lt;script&gt;" in page
    assert "&lt;img src=x&gt;" in page
    assert len(page) < 60_000
    plot = ElementTree.fromstring(re.search(r"<svg.*</svg>", page, re.DOTALL)[0])
    limit = next(float(p.get("d").split()[-1]) for p in plot if p.get("stroke-dasharray"))
    heights = re.findall(r"V([\d.]+)", [p for p in plot if p.get("fill") == "none"][-1].get("d"))
    assert sum(float(height) < limit for height in heights) == 1


def test_an_export_has_one_unit_for_each_signal(run):
    spec = "REQ-1: The speed shall not exceed 10 m/s.\n\nREQ-2: The speed shall not exceed 72 km/h.\n\nREQ-3: The speed shall not exceed 5 rpm.\n"
    status, out, err = run(spec, "--to", "rtamt")
    assert "input float speed  // in m/s" in out
    assert "REQ_2 = always ((speed * 3.6) <= 72)" in out
    assert (status, err) == (
        1,
        "clarifystl: REQ-3 is not exported: speed is in m/s elsewhere, but in rpm here\n",
    )


def test_an_export_fills_in_the_glossary(run):
    settings = '[signals.mode]\nvalues = ["idle", "run"]\n[signals.u]\nunit = "mV"\n[constants]\nU_max = "4.2 V"\nT = "250 ms"'
    status, out, _ = run(
        document("G(mode == run -> F[0,T] u < U_max)"), "--to", "breach", settings=settings
    )
    assert status == 0
    assert "# mode: idle = 0, run = 1\n# u: in mV\nsignal mode, u\n" in out
    assert "REQ_1 := alw ((abs(mode[t] - 1) <= 0.5) => (ev_[0,0.25] (u[t] < 4200)))" in out


def test_an_export_of_nothing_is_no_file(run):
    status, out, err = run(document("G(rise(a) -> b)"), "--to", "breach")
    assert (status, out, err) == (
        1,
        "",
        "clarifystl: REQ-1 is not exported: Breach has no `rise`\n",
    )
    wrapped = json.loads(run(document("G rise(a)"), "--to", "breach", "--format", "json")[1])
    assert wrapped["not_exported"] == [{"id": "REQ-1", "reason": "Breach has no `rise`"}]
    assert run("# Only a title\n", "--to", "rtamt")[0] == 2


def test_a_small_letter_after_a_name_is_its_unit_if_the_sentence_has_that_kind(verdict):
    sentence = "pack_current_a shall not exceed 500 mA."
    judged = verdict("", "time,pack_current_a\n0,0.9\n1,0.9\n", sentence=sentence)
    assert judged["verdict"] == "fail"


def test_a_near_column_that_may_be_the_opposite_is_called_so(verdict):
    assert (
        "may be its opposite" in verdict("G !mains_power_lost", "time,mains_power\n0,1\n")["reason"]
    )
