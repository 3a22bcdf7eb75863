"""The built-in engine behind the disk cache.

Only what the reader says of a text is stored. Positions, severities, stored formulas and whatever
depends on other requirements are worked out on every run, so they cannot be out of date.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import clarifystl_models
import stl_grammar
from clarifystl.batch import codec
from clarifystl.batch.workers import Workers
from clarifystl_models.analysis import Analysis, Finding, Waiver
from clarifystl_models.cache import Cache, make_key
from clarifystl_models.engines import Engine, Job, Request
from clarifystl_models.glossary import Glossary

_SLICE = 250  # entries in one transaction: bounds memory, and what an interrupted run loses


def reader_files() -> list[Path]:
    """The code and the data that a reading depends on."""
    models, grammar = Path(clarifystl_models.__path__[0]), Path(stl_grammar.__path__[0])
    paths = [*models.iterdir(), *(models / "reader").rglob("*"), *grammar.iterdir()]
    kept = (p for p in paths if p.suffix != ".pyc" and p.is_file())
    return [*sorted(kept), Path(codec.__file__)]


def _pint_release() -> list[str]:
    # From the name of its metadata folder: importing pint or importlib.metadata takes too long.
    spec = find_spec("pint")
    beside = os.listdir(Path(spec.origin).parent.parent) if spec and spec.origin else []
    return sorted(name for name in beside if name.lower().startswith("pint-"))


@cache
def reader_digest() -> str:
    """By content, not by version or date: it must hold in a checkout, and across CI machines."""
    contents = [sha256(path.read_bytes()).hexdigest() for path in reader_files()]
    return make_key(contents, _pint_release(), sys.version_info[:2])


def _is_fault(analysis: Analysis) -> bool:
    """Such a result points to the log, so it must be made, and logged, each time."""
    return any(s.crashed for s in analysis.sentences)


class CachedEngine(Engine):
    def __init__(self, glossary: Glossary, cache: Cache, workers: Workers) -> None:
        super().__init__(glossary)
        self._cache = cache
        self._workers = workers
        self._scope = make_key(reader_digest(), glossary) if cache.enabled else ""
        self._ready: dict[Request, Analysis] = {}
        self._unsaved: dict[str, object] = {}

    def prepare(self, requests: Iterable[Request], job: Job) -> None:
        """Fetch in bulk what is about to be asked for: from the cache, or else the workers."""
        self._ready = {}
        wanted = [request for request in dict.fromkeys(requests) if request.text.strip()]
        for start in range(0, len(wanted), _SLICE):
            part = wanted[start : start + _SLICE]
            stored = self._cache.get_many([self._key(*request) for request in part])
            for request, value in zip(part, stored, strict=True):
                if analysis := codec.decode(value):
                    self._ready[request] = analysis
        missing = [request for request in wanted if request not in self._ready]
        read = self._workers.read(self.glossary, missing)
        for request, value in zip(missing, read, strict=False):
            job.report("Reading requirements", len(self._ready) / len(wanted))
            if analysis := codec.decode(value):
                self._ready[request] = analysis
                if not _is_fault(analysis):
                    self._keep(self._key(*request), value)

    def read_now(self, text: str, *, lead_in: str = "", waivers: Sequence[Waiver] = ()) -> Analysis:
        request = Request(text, lead_in, tuple(waivers))
        if analysis := self._ready.pop(request, None):
            return analysis
        key = self._key(*request)
        if analysis := codec.decode(self._cache.get(key)):
            return analysis
        analysis = super().read_now(text, lead_in=lead_in, waivers=waivers)
        if self._cache.enabled and not _is_fault(analysis):
            self._keep(key, codec.encode(analysis))
        return analysis

    def answer(
        self, text: str, finding: Finding, answer: str, *, lead_in: str = "", job: Job | None = None
    ) -> str:
        """JSON output tries the neighbours' deadlines as answers, which costs more than reading."""
        key = self._key(text, lead_in, finding, answer)
        rewrite = self._cache.get(key)
        if not isinstance(rewrite, str):
            rewrite = super().answer(text, finding, answer, lead_in=lead_in, job=job)
            self._keep(key, rewrite)
        return rewrite

    def save(self) -> None:
        self._cache.set_many(self._unsaved)
        self._unsaved = {}

    def _key(self, *parts: object) -> str:
        return sha256(ascii((self._scope, parts)).encode()).hexdigest()

    def _keep(self, key: str, value: object) -> None:
        if self._cache.enabled:
            self._unsaved[key] = value
            if len(self._unsaved) >= _SLICE:
                self.save()
