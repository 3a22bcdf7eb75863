"""What Windows does differently: pipes, code pages, spawned workers, locked files and patterns.

Most of it must hold everywhere. `.ci/windows` runs it on a Windows Python.
"""

import json
import os
import subprocess
import sys
import threading

import pytest

from clarifystl import documents
from clarifystl.batch import workers
from clarifystl_models.engines import Request
from clarifystl_models.glossary import Glossary
from tests.server.editor import PATIENCE, Editor
from tests.server.support import CLEAR, CONTRARY, VAGUE, markdown, run

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so")

COMMAND = [sys.executable, "-m", "clarifystl"]
WITH_SIGNS = "If the resistance is ≥ 5 kΩ at 20 °C, the lamp shall turn on promptly."


@pytest.fixture(autouse=True)
def as_a_user_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def piped(*arguments, typed=b""):
    done = subprocess.run(
        [*COMMAND, *arguments], input=typed, capture_output=True, timeout=PATIENCE
    )
    assert b"Traceback" not in done.stderr
    return done


def underlined(output):
    line, carets = output.splitlines()[1:3]
    return "".join(letter for letter, mark in zip(line, carets, strict=False) if mark == "^")


def test_a_pipe_gets_every_sign(write):
    write("spec.md", markdown(WITH_SIGNS))
    output = piped("check", "spec.md").stdout.decode("utf-8")
    assert WITH_SIGNS in output
    assert underlined(output) == "promptly"


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_carets_stay_under_their_words_where_signs_are_escaped(write, monkeypatch, encoding):
    write("spec.md", markdown(WITH_SIGNS))
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    output = piped("check", "spec.md").stdout.decode(encoding)
    assert r"\u2265" in output
    assert underlined(output) == "promptly"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", pytest.param("cp1252", marks=on_windows)]
)
def test_piped_answers_keep_their_signs(write, encoding):
    spec = write("spec.md", markdown("If the temperature is high, the fan shall be on."))
    piped("clarify", "spec.md", typed="above 80 °C\r\n".encode(encoding))
    assert "is above 80 °C, the fan" in spec.read_text("utf-8")


def test_answers_in_another_encoding_are_refused(write):
    spec = write("spec.md", markdown(VAGUE))
    done = piped("clarify", "spec.md", typed="2 s\r\n".encode("utf-16"))
    assert done.returncode == 2
    assert b"not UTF-8" in done.stderr
    assert spec.read_text("utf-8") == markdown(VAGUE)


def test_a_reader_that_leaves_the_pipe_is_no_error_to_report(write):
    write("spec.md", markdown(VAGUE))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "check", "spec.md"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 2


def test_a_pattern_that_the_shell_left_alone_finds_its_documents(write):
    for name in ("specs/a.md", "specs/b.md", "specs/c.txt"):
        write(name, markdown(CLEAR))
    found = run("check", os.path.join("specs", "*.md"), "--format", "json").json["files"]
    assert [os.path.basename(file["path"]) for file in found] == ["a.md", "b.md"]
    nothing = run("check", "*.rst")
    assert nothing.status == 2
    assert "*.rst" in nothing.err


@on_windows
def test_more_workers_are_asked_for_than_windows_allows(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_STARTING", 1)
    pool = workers.Workers(64)
    try:
        read = list(pool.read(Glossary(), [Request(CLEAR)] * 11))
    finally:
        pool.close()
    assert len(read) == 11 and all(read)


def test_workers_verify_large_runs(write):
    write("spec.md", markdown(CLEAR))
    steady = "time,speed\n" + "".join(f"{n},100\n" for n in range(120_000))
    write("runs/good.csv", steady)
    write("runs/bad.csv", f"{steady}120000,121\n120001,100\n")
    done = piped("verify", "spec.md", "--trace", "runs", "--jobs", "2", "--format", "json")
    [found] = json.loads(done.stdout)["files"][0]["requirements"]
    assert (done.returncode, found["verdict"]) == (1, "fail")


def test_the_server_loads_its_libraries_while_it_waits_for_the_editor(tmp_path, write):
    write("größe/clarifystl.toml", '[terms]\npromptly = "2 s"\n')
    editor = Editor(tmp_path, options={"solver": True})
    try:
        # Nothing is sent meanwhile, so the server blocks on its input as z3 and NumPy load.
        editor.open(markdown(CLEAR, CONTRARY, VAGUE).replace("\n", "\r\n"), "größe/a b.md")
        found = editor.current(lambda found: "conflict" in [each["code"] for each in found])
        assert {each["code"] for each in found} == {"conflict"}
        assert "F[0,2]" in editor.hover("promptly")
    finally:
        assert editor.close() == 0


@on_windows
def test_a_file_that_is_open_for_a_moment_is_still_saved(write):
    spec = write("spec.md", "old")
    with spec.open("rb") as held:
        threading.Timer(0.2, held.close).start()
        documents.write_atomically(spec, b"new")
    assert spec.read_bytes() == b"new"


@on_windows
def test_a_file_that_stays_open_is_named_and_left_whole(tmp_path, write):
    spec = write("spec.md", markdown(CLEAR))
    with spec.open("rb"):
        result = run("translate", "spec.md", "--write")
    assert result.status == 2
    assert "cannot write spec.md: another program has it open" in result.err
    assert spec.read_text("utf-8") == markdown(CLEAR)
    assert os.listdir(tmp_path) == ["spec.md"]
