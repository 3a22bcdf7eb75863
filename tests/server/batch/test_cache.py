"""The cache and the workers may change how long `check` takes, and nothing else."""

import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest

from clarifystl.batch import codec, readings, workers
from clarifystl_models.engines import Request
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader import Reader, reading
from tests.models.reader.fuzzing import sentences
from tests.server.batch.support import write
from tests.server.support import ANSWERED, CLEAR, VAGUE, markdown, run

MANY = list(dict.fromkeys(sentences()))[::14]


def check(*more):
    return run("check", "spec.md", "--no-solver", "--format", "json", *more)


def without_lines(result):
    return [
        (r["status"], [(f["code"], f["severity"]) for f in r["findings"]])
        for r in result.requirements
    ]


@pytest.fixture
def texts_read(monkeypatch):
    texts, read = [], Reader.read

    def noting(self, text, **context):
        texts.append(text)
        return read(self, text, **context)

    monkeypatch.setattr(Reader, "read", noting)
    return texts


def test_an_analysis_comes_back_from_json_as_it_was():
    for analysis in map(Reader().read, MANY):
        assert repr(codec.decode(json.loads(json.dumps(codec.encode(analysis))))) == repr(analysis)


@pytest.mark.parametrize("value", [None, 5, [], ["Span", 1, 2], ["Analysis"], ["Path", "x"], ["/", "1", "0"], [[]]])  # fmt: skip
def test_a_damaged_entry_is_a_miss(value):
    assert codec.decode(value) is None


def test_only_the_edited_requirement_is_read_again(texts_read):
    write(markdown(CLEAR, VAGUE, ANSWERED))
    check()
    texts_read.clear()
    write(markdown(VAGUE, edited := CLEAR.replace("120", "90"), ANSWERED))
    again = check()
    assert texts_read == [edited]
    assert again == check("--no-cache")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clarifystl.toml", '[terms]\npromptly = "1 s"'),
        ("clarifystl.toml", '[severity]\nvague-temporal = "error"'),
        ("spec.md", f'"Promptly" means within 1 s.\n\n{markdown(VAGUE)}'),
        ("spec.md", f'{markdown(VAGUE)}STL waiver (vague-temporal, "promptly"): agreed\n'),
        ("spec.md", f"{markdown(VAGUE)}STL: `G(`\n"),
    ],
)
def test_a_change_around_a_sentence_is_never_missed(name, text):
    write(markdown(VAGUE))
    before = check()
    write(text, name)
    after = check()
    assert after == check("--no-cache")
    assert without_lines(after) != without_lines(before)


def test_a_changed_lead_in_is_never_missed():
    for state in ("open", "closed"):
        write(f"While the hatch is {state}:\n\n- {markdown(CLEAR)}")
        assert check() == check("--no-cache")
    assert "hatch" in check().requirements[0]["stl"]


def test_a_changed_lexicon_empties_the_cache(monkeypatch, texts_read):
    files = [*readings.reader_files(), Path(write("soon", "words.toml"))]
    monkeypatch.setattr(readings, "reader_files", lambda: files)
    monkeypatch.setattr(readings, "reader_digest", readings.reader_digest.__wrapped__)
    write(CLEAR)
    check()
    check()
    write("anon", "words.toml")
    check()
    assert texts_read == [CLEAR, CLEAR]


def test_the_key_covers_all_that_the_reader_loads():
    script = (
        "import sys; from clarifystl_models.reader import Reader; Reader().read(sys.argv[1]);"
        "print(*(m.__file__ for n, m in sys.modules.items() if n.startswith(('clarifystl', 'stl_'))), sep='\\n')"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, VAGUE], text=True).splitlines()
    covered = readings.reader_files()
    assert set(map(Path, loaded)) <= set(covered)
    assert any(path.parent.name == "lexicon" and path.suffix == ".toml" for path in covered)


def test_a_fault_of_the_reader_is_not_remembered(monkeypatch):
    write(CLEAR)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "clear_away", lambda *_: 1 / 0)
        assert check().requirements[0]["status"] == "unread"
    assert check().requirements[0]["status"] == "clear"


@pytest.mark.parametrize("forks", {workers._FORKS, False})
def test_workers_read_as_one_process_does(forks, monkeypatch, texts_read):
    monkeypatch.setattr(workers, "_FORKS", forks)
    monkeypatch.setattr(workers, "WORTH_STARTING", 20)
    monkeypatch.setenv("PYTHONSAFEPATH", "1")  # so that it is restored
    write(markdown(*MANY[:40]))
    arguments = ("check", "spec.md", "--no-solver")
    shared, cached = run(*arguments, "--jobs", "2"), run(*arguments)
    assert not set(texts_read) & set(MANY)
    assert shared == cached == run(*arguments, "--jobs", "1", "--no-cache")
    assert not multiprocessing.active_children()


def test_when_a_worker_is_killed_the_rest_is_left_to_the_caller():
    pool, requests = workers.Workers(2), [Request(text) for text in MANY * 20]
    results = pool.read(Glossary(), requests)
    next(results)
    multiprocessing.active_children()[0].kill()
    assert sum(1 for _ in results) < len(requests) - 1
    assert not multiprocessing.active_children()
