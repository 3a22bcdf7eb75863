"""The built-in reader's results in the disk cache, for the commands and the editor alike.

Only what the reader says of a text is stored. Positions, severities, stored formulas and whatever
depends on other requirements are worked out on every run, so they cannot be out of date.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import clarifystl_models
import stl_grammar
from clarifystl.batch import codec
from clarifystl_models.analysis import Analysis, Finding
from clarifystl_models.cache import Cache, make_key
from clarifystl_models.engines import Request
from clarifystl_models.glossary import Glossary

SLICE = 250  # entries in one transaction: bounds memory, and what an interrupted run loses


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


class ReadingCache:
    """For one glossary and one thread. What is kept reaches the disk by `save` at the latest."""

    def __init__(self, glossary: Glossary, cache: Cache) -> None:
        self._cache = cache
        self._scope = make_key(reader_digest(), glossary) if cache.enabled else ""
        self._unsaved: dict[str, object] = {}

    def fetch(self, requests: Sequence[Request]) -> dict[Request, Analysis]:
        found = {}
        for start in range(0, len(requests) if self._cache.enabled else 0, SLICE):
            part = requests[start : start + SLICE]
            stored = self._cache.get_many([self._key(*request) for request in part])
            for request, value in zip(part, stored, strict=True):
                if analysis := codec.decode(value):
                    found[request] = analysis
        return found

    def keep(self, request: Request, analysis: Analysis, encoded: object = None) -> None:
        # A crash points to the log, so it must happen, and be logged, each time.
        if self._cache.enabled and not any(sentence.crashed for sentence in analysis.sentences):
            self._keep(self._key(*request), encoded or codec.encode(analysis))

    def fetch_rewrite(self, text: str, lead_in: str, finding: Finding, answer: str) -> str | None:
        rewrite = self._cache.get(self._key(text, lead_in, finding, answer))
        return rewrite if isinstance(rewrite, str) else None

    def keep_rewrite(
        self, text: str, lead_in: str, finding: Finding, answer: str, rewrite: str
    ) -> None:
        if self._cache.enabled:
            self._keep(self._key(text, lead_in, finding, answer), rewrite)

    def save(self) -> None:
        self._cache.set_many(self._unsaved)
        self._unsaved = {}

    def _key(self, *parts: object) -> str:
        return sha256(ascii((self._scope, parts)).encode()).hexdigest()

    def _keep(self, key: str, value: object) -> None:
        self._unsaved[key] = value
        if len(self._unsaved) >= SLICE:
            self.save()
