import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from clarifystl_models.engines import CancelledError, EngineError, Job
from clarifystl_models.host.client import Host, host_command
from clarifystl_models.host.worker import Model, Worker
from tests.models.host.fake_host import COMMAND


@pytest.fixture
def notices():
    return []


@pytest.fixture
def host(notices):
    with closing(Host(COMMAND, notify=notices.append)) as host:
        yield host


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def texts(results):
    return [result["text"] for result in results]


def test_a_host_starts_only_when_there_is_work(host):
    assert (host.run("toy", "", [], Job()), host.pid) == ([], None)
    progress = []
    assert texts(
        host.run("toy", "", ["é"], Job(progress=lambda *report: progress.append(report)))
    ) == ["É"]
    assert progress == [("Loading the toy model", None), ("Running the toy model", 1)]


def test_batches_go_by_length_and_results_keep_their_order(host):
    items = ["long one", "a", "long two", "b", "c", "long six", "d", "long ten"]
    results = host.run("toy", "", items, Job())
    assert texts(results) == [item.upper() for item in items]
    assert results[1]["batch"] == ["a", "b", "c", "d"]


def test_the_batch_is_halved_when_memory_runs_out(host):
    results = host.run("toy", "", list("abcdef"), Job(), memory=3)
    assert texts(results) == list("ABCDEF")
    assert {len(result["batch"]) for result in results} == {2}
    with pytest.raises(EngineError, match="out of memory"):
        host.run("toy", "", ["a"], Job(), memory=0)


def test_requests_share_batches_and_take_turns():
    batches = []
    worker = Worker(
        lambda *_: Model(lambda items, *_: batches.append(items) or items, 3), lambda reply: None
    )
    work = {"kind": "toy", "source": "", "options": {}}
    worker.receive({"id": 0, "work": work, "items": list("abcdef")})
    worker.step()
    worker.receive({"id": 1, "work": work, "items": ["x"]})
    worker.step()
    assert batches == [list("abc"), list("xde")]


def test_cancelled_work_is_dropped(host, tmp_path):
    job, log = Job(), tmp_path / "gate.log"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            host.run, "toy", "", list("abcdefgh"), job, gate=str(tmp_path / "gate")
        )
        wait_for(log.exists)
        job.cancel()
        with pytest.raises(CancelledError):
            running.result()
    for _ in range(2):
        assert texts(host.run("toy", "", ["z"], Job())) == ["Z"]
    assert log.read_text() == "a b c d\n"


def test_a_host_that_is_killed_in_mid_request_restarts(host, notices, tmp_path):
    gate = tmp_path / "gate"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(host.run, "toy", "", list("abcdef"), Job(), gate=str(gate))
        wait_for(gate.with_suffix(".log").exists)
        first = host.pid
        psutil.Process(first).kill()
        gate.touch()
        assert texts(running.result()) == list("ABCDEF")
    assert host.pid not in (first, None)
    assert len(notices) == 1


def test_a_host_that_keeps_crashing_is_backed_off(host, notices):
    for _ in range(3):
        with pytest.raises(EngineError, match="exit status 3: the last words"):
            host.run("toy", "", ["crash"], Job())
    starts = len(notices)
    with pytest.raises(EngineError, match="stopped"):
        host.run("toy", "", ["harmless"], Job())
    assert len(notices) == starts


def test_a_missing_model_leaves_the_others_working(host):
    with pytest.raises(EngineError, match=r"^The toy model cannot be used: no such model$"):
        host.run("toy", "missing", ["a"], Job())
    assert texts(host.run("toy", "", ["a"], Job())) == ["A"]


def test_a_missing_interpreter_is_named(tmp_path):
    with pytest.raises(EngineError, match=r"cannot start.*no-python"):
        Host(host_command(str(tmp_path / "no-python"), "cpu")).run("toy", "", ["a"], Job())


def test_an_idle_host_ends_and_comes_back(notices):
    with closing(Host(COMMAND, idle_seconds=0.2, notify=notices.append)) as host:
        host.run("toy", "", ["a"], Job())
        wait_for(lambda: host.pid is None)
        assert texts(host.run("toy", "", ["b"], Job())) == ["B"]
    assert notices == []


def test_a_busy_host_ends_with_its_parent(tmp_path):
    script = f"""
from clarifystl_models.engines import Job
from clarifystl_models.host.client import Host
Host({COMMAND!r}).run("toy", "", ["a"], Job(), gate={str(tmp_path / "gate")!r})
"""
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        wait_for((tmp_path / "gate.log").exists)
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert children
    wait_for(lambda: all(has_ended(child.pid) for child in children))


def test_a_workspace_cannot_shadow_a_module(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([".", os.environ.get("PYTHONPATH", "")]))
    with closing(Host(COMMAND)) as host:
        assert texts(host.run("toy", "", ["a"], Job())) == ["A"]
    assert "-P" in host_command(None, "cpu")
