"""Many runs: which files they are, and judging only those that have changed."""

from __future__ import annotations

import glob
import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeAlias

import stl_grammar
from clarifystl.common.errors import UserError
from clarifystl.logs import Reading, formats
from clarifystl.verification import executors, runs
from clarifystl.verification.checks import Plan
from clarifystl.verification.runs import Run
from clarifystl_models import units
from clarifystl_models.cache import Cache, make_key

Files: TypeAlias = tuple[Path, ...]  # of one run

_BAG_INDEX = "metadata.yaml"
_SETTLED = 2.0  # seconds after which a further change to a file must show in its times
_LIBRARIES = re.compile(
    r"(?i)(asammdf|cantools|h5py|mcap|numpy|pint|python_can|pyulog|rosbags|scipy)-"
)


def find_logs(named: Iterable[str | os.PathLike[str]], but: Iterable[Path] = ()) -> list[Path]:
    """Each file as it is named, and the logs in each folder or pattern, once and in order."""
    documents = {os.path.realpath(path) for path in but}
    found: dict[str, Path] = {}
    for name in (os.fspath(each) for each in named):
        if os.path.lexists(name) or not any(mark in name for mark in "*?["):
            inside = list(_logs_in(Path(name)))
        else:
            matches = _in_order(map(Path, glob.glob(os.path.expanduser(name), recursive=True)))
            kept = (m for m in matches if m.is_dir() or m.suffix.lower() not in formats.NO_LOGS)
            inside = [log for match in kept for log in _logs_in(match)]
        if inside != [Path(name)]:
            inside = [path for path in inside if os.path.realpath(path) not in documents]
        if not inside:
            raise UserError(f"{name}: no logs here ({', '.join(sorted(formats.SUFFIXES))})")
        for path in inside:
            found.setdefault(os.path.realpath(path), path)
    bags = [Path(real) for real, path in found.items() if path.is_dir()]
    return [path for real, path in found.items() if Path(real).parent not in bags]


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """`run-2` before `run-10`, so that a report numbers the runs as their names do."""
    return sorted(paths, key=lambda p: (re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)), p))


def _logs_in(path: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    if not path.is_dir() or ((path / _BAG_INDEX).is_file() and _is_bag(path)):
        yield path
    elif (real := os.path.realpath(path)) not in above:
        for inner in _in_order(path.iterdir()):
            if not inner.name.startswith((".", "~$")) and (inner.is_dir() or _is_log(inner)):
                yield from _logs_in(inner, above | {real})


def _is_bag(folder: Path) -> bool:
    return b"rosbag2_bagfile_information" in (folder / _BAG_INDEX).read_bytes()


def _is_log(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in formats.SUFFIXES or suffix in formats.NO_LOGS or not path.is_file():
        return suffix in formats.SUFFIXES
    try:
        with open(path, "rb") as file:
            return formats.begins_like_a_log(path, file.read(formats.HEAD_BYTES))
    except OSError:
        return True  # so that it is reported


def digest_of(path: Path, store: Cache) -> str | None:
    """SHA-256 of a file, or of a bag's files one after another. None if there is no such thing."""
    try:
        files = sorted(p for p in path.iterdir() if p.is_file()) if path.is_dir() else [path]
        facts = [file.stat() for file in files]
        if not all(stat.S_ISREG(fact.st_mode) for fact in facts):
            return None  # a pipe can be read only once
        marks = [(f.st_dev, f.st_ino, f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in facts]
        key = make_key("digest", os.path.realpath(path), marks)
        if isinstance(known := store.get(key), str):
            return known
        digest = hashlib.sha256()
        for file in files:
            with open(file, "rb", buffering=0) as stream:
                hashlib.file_digest(stream, lambda: digest)
    except OSError:
        return None
    if all(time.time() - max(f.st_mtime, f.st_ctime) > _SETTLED for f in facts):
        store.set(key, digest.hexdigest())
    return digest.hexdigest()


@cache
def _code_digest() -> str:
    """Of all that a verdict depends on besides its inputs."""
    import numpy

    ours, grammar = Path(__file__).parents[1], Path(stl_grammar.__path__[0])
    folders = (ours / "logs", ours / "verification", ours / "settings", ours / "formulas", grammar)
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    files.append(Path(units.__file__))
    installed = os.listdir(Path(numpy.__file__).parent.parent)
    releases = sorted(name for name in installed if _LIBRARIES.match(name))
    return make_key([hashlib.sha256(file.read_bytes()).hexdigest() for file in files], releases)


@dataclass
class Campaign:
    runs: Sequence[Files]
    reading: Reading = field(default_factory=Reading)
    cache: Cache = field(default_factory=Cache.disabled)
    jobs: int = 1
    scheduler: str | None = None
    report: Callable[[str, float | None], None] = lambda message, done: None  # may raise to cancel

    def judge(self, plans: Sequence[Plan], reading: Reading) -> Iterator[tuple[int, Run]]:
        """Each run with its index, as it is finished."""
        scope = self._scope(plans, reading)
        keys: dict[int, str | None] = {}
        done = 0
        for index, files in enumerate(self.runs):
            self.report("Looking for changes", index / len(self.runs))
            key = self._key(scope, files)
            if run := self._stored(key):
                done += 1
                yield index, run
            else:
                keys[index] = key

        def tick() -> None:
            self.report(f"Judging runs ({done} of {len(self.runs)})", done / len(self.runs))

        work = executors.Work({index: self.runs[index] for index in keys}, reading, plans, tick)
        for index, run in executors.results(work, self.jobs, self.scheduler):
            done += 1
            # A logger may still have been writing while the file was read.
            if (key := keys[index]) and not run.error and key == self._key(scope, self.runs[index]):
                self.cache.set(key, run)
            yield index, run

    def _scope(self, plans: Sequence[Plan], reading: Reading) -> str | None:
        if not self.cache.enabled:
            return None
        databases = [digest_of(path, self.cache) for path in reading.dbc]
        return make_key(_code_digest(), repr(plans), repr(reading), databases)

    def _key(self, scope: str | None, files: Files) -> str | None:
        digests = [digest_of(path, self.cache) for path in files] if scope else [None]
        return make_key(scope, list(map(str, files)), digests) if all(digests) else None

    def _stored(self, key: str | None) -> Run | None:
        try:
            return runs.restored(stored) if key and (stored := self.cache.get(key)) else None
        except (TypeError, ValueError, LookupError):
            return None
