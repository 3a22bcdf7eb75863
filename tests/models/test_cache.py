import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from clarifystl_models.cache import Cache, make_key


def database(folder):
    return next(folder.rglob("cache.db"))


def test_values_outlive_the_process_that_stored_them(tmp_path):
    Cache(tmp_path).set_many({"a": {"unit": "°C", "odd": "\ud800"}, "b": []})
    assert Cache(tmp_path).get_many(["a", "b", "c"]) == [{"unit": "°C", "odd": "\ud800"}, [], None]


def test_the_folder_comes_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path))
    Cache().set("a", 1)
    assert Cache(tmp_path).get("a") == 1


def test_every_part_changes_the_key():
    keys = [
        make_key("ab", "c"),
        make_key("a", "bc"),
        make_key("ab", "c", 1),
        make_key("ab", "c", "1"),
    ]
    assert len(set(keys)) == 4
    assert make_key({"a": 1, "b": 2}) == make_key({"b": 2, "a": 1})


def test_a_failure_is_not_cached(tmp_path):
    cache = Cache(tmp_path)
    with pytest.raises(ZeroDivisionError):
        cache.remember("a", lambda: 1 / 0)
    assert cache.remember("a", lambda: 2) == 2
    assert cache.remember("a", lambda: 3) == 2


def test_a_disabled_cache_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path))
    cache = Cache.disabled()
    cache.set("a", 1)
    assert (cache.get("a"), list(tmp_path.iterdir())) == (None, [])


def test_the_oldest_entries_make_room(tmp_path):
    cache = Cache(tmp_path, size_limit=300_000)
    for number in range(300):
        cache.set(str(number), "x" * 10_000)
    assert cache.stats().size < 600_000
    assert cache.get("0") is None
    assert cache.get("299") is not None


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
)
def test_a_corrupt_cache_is_rebuilt_and_other_files_stay(tmp_path, damage):
    (tmp_path / "notes.txt").write_text("mine")
    with closing(Cache(tmp_path)) as cache:
        cache.set("a", 1)
    database(tmp_path).write_bytes(damage(database(tmp_path).read_bytes()))
    cache = Cache(tmp_path)
    assert cache.get("a") is None
    cache.set("a", 2)
    assert Cache(tmp_path).get("a") == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_pickle_in_the_cache_is_never_loaded(tmp_path):
    marker = tmp_path / "unpickled"

    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (marker,)

    with closing(Cache(tmp_path)) as cache:
        cache.set("a", 1)
    with closing(sqlite3.connect(database(tmp_path))) as connection, connection:
        connection.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(LeavesAMark())])
    assert Cache(tmp_path).get("a") is None
    assert not marker.exists()


def test_a_folder_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file")
    assert cache.remember("a", lambda: 1) == 1
    assert "file" in cache.problem


def test_processes_can_write_at_once(tmp_path):
    script = """
import sys, pathlib
from clarifystl_models.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]))
for n in range(100):
    cache.set(f"{sys.argv[2]}{n}", n)
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert (
        Cache(tmp_path).get_many([f"{name}{n}" for name in "abc" for n in range(100)])
        == [*range(100)] * 3
    )


def change_rows(folder, assignment, *values):
    with closing(sqlite3.connect(database(folder))) as connection, connection:
        connection.execute(f"UPDATE Cache SET {assignment}", values)


@pytest.mark.parametrize("value", ["[]", "{}", "7", 7, '"text"', '["b"]', "[", b"\xff", None])
def test_an_entry_that_is_not_as_it_was_stored_is_a_miss(tmp_path, value):
    with closing(Cache(tmp_path)) as cache:
        cache.set_many({"a": ["a"], "b": ["b"]})
    change_rows(tmp_path, "value = ? WHERE key = 'a'", value)
    assert Cache(tmp_path).get_many(["a", "b"]) == [None, ["b"]]


def test_an_entry_of_the_first_release_counts_only_where_its_shape_is_checked(tmp_path):
    with closing(Cache(tmp_path)) as cache:
        cache.set_many({"a": ["paid for"], "b": 7})
    change_rows(tmp_path, "tag = NULL")
    cache = Cache(tmp_path)
    assert cache.get("a") is None
    assert cache.get_many(["a", "b"], unsealed=lambda v: type(v) is list) == [["paid for"], None]
