"""Many runs, joined files, the cache and the workers."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import clarifystl
from clarifystl.verification import executors, runs
from tests.server.campaign.support import judged, spec, table, verify, write
from tests.server.support import run

RULE = "G(a -> F[0,1] b)"
LOGS = {
    "fail": "time,a,b\n0,1,0\n3,0,1\n",
    "inconclusive": "time,a,b\n0,1,0\n",
    "pass": "time,a,b\n0,1,1\n3,0,1\n",
    "not-triggered": "time,a,b\n0,0,0\n3,0,0\n",
    "skipped": "time,c\n0,0\n",
}


def logs(*verdicts):
    return [
        word
        for verdict in verdicts
        for word in ("--trace", write(f"runs/{verdict}.csv", LOGS[verdict]))
    ]


@pytest.mark.parametrize("first", range(5))
def test_a_requirement_has_the_first_verdict_that_any_run_has(first):
    verdicts = list(LOGS)[first:][::-1]
    (found,) = verify(RULE, *logs(*verdicts)).requirements
    assert found["verdict"] == verdicts[-1]
    assert [(Path(r["trace"]).stem, r["verdict"]) for r in found["runs"]] == [
        (v, v) for v in verdicts
    ]


@pytest.mark.parametrize("trace", ["runs", "runs/*", "**/*.csv"])
def test_a_folder_or_a_pattern_finds_the_logs_and_nothing_else(trace):
    logs("pass", "fail")
    write("runs/README.md", "Made on the bench.")
    write("runs/.hidden.csv", "")
    assert [Path(t["path"]).name for t in verify(RULE, "--trace", trace).json["traces"]] == [
        "fail.csv",
        "pass.csv",
    ]


@pytest.mark.parametrize("trace", ["runs", "runs/*.csv"])
def test_runs_come_in_the_order_of_their_numbers(trace):
    names = [write(f"runs/run-{n}.csv", "time,x\n0,1\n") for n in (1, 2, 10)]
    found = verify(RULE, "--trace", trace, "--jobs", "1").json["traces"]
    assert [Path(each["path"]).as_posix() for each in found] == names


def test_what_would_check_less_than_it_seems_to_is_an_error():
    logs("pass", "fail")
    assert "no logs here" in verify(RULE, "--trace", "runs/*.mf4").err
    assert "give it with --trace" in run("verify", spec(RULE), "runs/fail.csv", *logs("pass")).err


def test_a_pattern_that_the_shell_has_expanded_before_or_after_the_document():
    logs("pass", "fail")
    expanded = ["--trace", "runs/pass.csv", "runs/fail.csv"]
    for words in (
        [spec(RULE), *expanded],
        [*expanded, spec(RULE)],
        ["--no-cache", spec(RULE), *expanded],
    ):
        assert "runs: 1 fail, 1 pass" in run("verify", *words).out


def test_an_unreadable_log_is_reported_and_the_others_are_judged():
    arguments = [*logs("pass"), "--trace", write("runs/bad.csv", "time,a\n1,1\n0,1\n")]
    result = verify(RULE, *arguments)
    assert (result.status, "bad.csv: line 3" in result.err) == (2, True)
    assert [r["verdict"] for r in result.requirements[0]["runs"]] == ["pass", "skipped"]
    assert (
        ElementTree.fromstring(run("verify", "spec.md", *arguments, "--format", "junit").out).get(
            "errors"
        )
        == "1"
    )
    assert not clarifystl.verify("spec.md", "runs").ok


@pytest.mark.parametrize(
    ("verdicts", "status"), [(["pass", "inconclusive"], 0), (["not-triggered", "inconclusive"], 1)]
)
def test_require_checked(verdicts, status):
    assert verify(RULE, *logs(*verdicts)).status == 0
    result = verify(RULE, *logs(*verdicts), "--require", "checked")
    assert (result.status, "Decided by no run: R-1" in result.err) == (status, bool(status))


def test_the_worst_violation_is_told_with_its_own_time():
    write("runs/1.csv", table("time [s],x [°C]", (0, 66), (1, 20)))
    write("runs/2.csv", table("time [s],x [°C]", (0, 66), (1, 20), (5, 70), (6, 78), (8, 20)))
    (found,) = verify("G x <= 65", "--trace", "runs").requirements
    assert (
        found["reason"]
        == "violated at 5 s for 3 s: x was 78 °C, 13 °C over, at 6 s (the worst of 2, of which the first is at 0 s)"
    )
    assert [tuple(v.values()) for v in found["violations"]] == [(0, 1, None, 1), (5, 8, None, 13)]


def test_a_late_response_is_told_by_the_clock():
    log = table(
        "time,a,b",
        ("2024-03-05T10:00:00+01:00", 0, 0),
        ("2024-03-05T10:23:20+01:00", 1, 0),
        ("2024-03-05T10:23:21.2+01:00", 1, 1),
    )
    assert (
        judged("G(a -> F[0,0.5] b)", log)["reason"]
        == "triggered at 1400 s (10:23:20 UTC+01:00), due by 1400.5 s, came at 1401.2 s, 0.7 s late"
    )


def test_several_documents():
    write("docs/other.md", "S-1: The speed shall not exceed 120 km/h.\n")
    result = run("verify", spec(RULE), "docs", *logs("fail"), "--format", "json")
    assert [[r["verdict"] for r in file["requirements"]] for file in result.json["files"]] == [
        ["fail"],
        ["skipped"],
    ]


def test_files_side_by_side_are_joined_by_the_clock():
    write(
        "runs/a.csv",
        table(
            "time,a",
            ("2024-03-05T10:00:00Z", 0),
            ("2024-03-05T10:00:02Z", 1),
            ("2024-03-05T10:00:06Z", 1),
        ),
    )
    write(
        "runs/b.csv",
        table("time [ms],b", (1709632801000, 0), (1709632803500, 1), (1709632806000, 1)),
    )
    (found,) = verify(RULE, "--trace", "runs", "--join").requirements
    assert (len(found["runs"]), found["first_violation"], found["violations"][0]["late_by"]) == (
        1,
        2,
        0.5,
    )


def test_files_end_to_end_are_one_channel_and_rivals_are_not():
    write("runs/1.csv", table("time [s],mode", (0, "idle"), (1, "run")))
    write("runs/2.csv", table("time [s],mode", (2, "fault"), (3, "idle")))
    assert judged("G(mode != fault)", "runs", "--join")["violations"][0]["start"] == 2
    write("runs/3.csv", table("time [s],mode", (0, "idle"), (3, "idle")))
    assert (
        "matches the columns “1.mode” and" in judged("G(mode != fault)", "runs", "--join")["reason"]
    )


def test_a_run_is_judged_again_only_if_something_has_changed(monkeypatch):
    seen = []
    monkeypatch.setattr(
        executors,
        "judge_files",
        lambda files, *rest: seen.append(files[0].stem) or runs.judge_files(files, *rest),
    )
    arguments = logs("pass", "fail")
    assert verify(RULE, *arguments).out == verify(RULE, *arguments).out
    assert seen == ["pass", "fail"]
    before = os.stat("runs/pass.csv")
    write("runs/pass.csv", LOGS["fail"])
    os.utime("runs/pass.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert {r["verdict"] for r in verify(RULE, *arguments).requirements[0]["runs"]} == {"fail"}
    assert seen[2:] == ["pass"]
    verify(RULE, *arguments, settings='logs.channels.b = "a"')
    assert seen[3:] == ["pass", "fail"]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a fork, and a named pipe")
def test_a_worker_that_dies_costs_only_its_own_run():
    program = (
        "import os, sys\nfrom clarifystl.cli import main\nfrom clarifystl.verification import executors, runs\n"
        "real = runs.read_log\nruns.read_log = lambda p, *r: os._exit(9) if p.stem == 'inconclusive' else real(p, *r)\n"
        "executors._WORTH_WORKERS = 0\nsys.exit(main())"
    )
    arguments = ["verify", spec(RULE), *logs("pass", "inconclusive", "fail"), "--jobs", "2"]
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, "inconclusive.csv: the process that read it died" in done.stderr) == (
        2,
        True,
    )
    assert "runs: 1 fail, 1 pass, 1 skipped" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a named pipe")
def test_a_cluster_outlives_a_killed_worker():
    distributed = pytest.importorskip("distributed", reason="the extra `dask` is not installed")
    from concurrent.futures import ThreadPoolExecutor

    arguments = logs("pass", "not-triggered")
    os.mkfifo("runs/slow.csv")  # holds its worker until it is written to
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, ThreadPoolExecutor() as threads:
        pending = threads.submit(
            verify,
            RULE,
            *arguments,
            "--trace",
            "runs/slow.csv",
            "--scheduler",
            cluster.scheduler_address,
        )
        with open("runs/slow.csv", "w"):
            pipe = os.path.realpath("runs/slow.csv")
            pids = [worker.pid for worker in cluster.workers.values()]
            while not (
                holders := [
                    p
                    for p in pids
                    if any(os.path.realpath(fd) == pipe for fd in Path(f"/proc/{p}/fd").iterdir())
                ]
            ):
                pass
            os.replace(write("next.csv", LOGS["fail"]), pipe)
            os.kill(holders[0], signal.SIGKILL)
            result = pending.result(120)
    assert [(r["trace"], r["verdict"]) for r in result.requirements[0]["runs"]] == [
        ("runs/pass.csv", "pass"),
        ("runs/not-triggered.csv", "not-triggered"),
        ("runs/slow.csv", "fail"),
    ]


def test_a_rate_is_between_a_channels_own_samples():
    rows = ((n / 10, n if n % 10 == 0 else "", n % 2) for n in range(101))
    log = table("time [s],x,a", *rows)
    assert judged("G(a | rate(x) <= 10)", log)["verdict"] == "pass"
    assert judged("G(a | rate(x) <= 9)", log)["verdict"] == "fail"


@pytest.mark.parametrize(
    ("formula", "told"),
    [
        ("G(a -> b)", "triggered at 2 s, violated at 5 s for 2 s"),
        ("G(rise(a) -> G[0,4] b)", "triggered at 2 s, violated at 5 s"),
        ("G(rise(a) -> (b U !a))", "triggered at 2 s, violated at 5 s"),
        ("G(rise(a) -> G[4,6] b)", "triggered at 2 s, violated at 6 s"),
        ("G(!b -> !a)", "triggered and violated at 5 s for 2 s"),
        ("G(rise(a) -> (a U[0,1] !b))", "triggered at 2 s, due by 3 s, came at 5 s, 2 s late"),
    ],
)
def test_a_violation_tells_when_it_was_triggered_and_when_it_broke(formula, told):
    log = table("time [s],a,b", *((t, int(2 <= t < 9), int(t not in (5, 6))) for t in range(12)))
    assert judged(formula, log)["reason"] == told
