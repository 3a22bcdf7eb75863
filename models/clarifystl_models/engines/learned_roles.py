"""The learned detectors and translator, reached through a host and the cache."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clarifystl_models.cache import Cache, make_key
from clarifystl_models.engines.config import EngineConfig
from clarifystl_models.engines.job import EngineError, Job, RejectedError
from clarifystl_models.engines.notices import Notices
from clarifystl_models.engines.proposals import check_proposal
from clarifystl_models.engines.roles import Declined, Passage, Verdict
from clarifystl_models.glossary import Glossary
from clarifystl_models.host.client import Host
from clarifystl_models.learned import folder
from clarifystl_models.learned.findings import Detection, to_finding
from stl_grammar.tree import Formula

# Part of every cache key. Raise it when the same weights would give other results.
_RESULT_FORMAT = 1


def model_folder(config: EngineConfig, part: str) -> Path:
    chosen: Path | None = getattr(config, f"{part}_model")
    return (chosen or folder.shipped(part)).absolute()


def check_folder(path: Path, part: str) -> folder.Manifest:
    try:
        manifest = folder.read_manifest(path)
    except folder.ModelFolderError as error:
        raise EngineError(f"The {part} model cannot be used: {error}") from error
    if manifest.part != part:
        raise EngineError(f"The {part} model cannot be used: {path} holds a {manifest.part} model")
    return manifest


class LearnedParts:
    """Runs each part on the texts that the cache lacks. With none lacking, no host starts."""

    def __init__(self, config: EngineConfig, host: Host, cache: Cache) -> None:
        self._config = config
        self._host = host
        self._cache = cache
        self._identities: dict[str, str] = {}

    def run(self, part: str, texts: Sequence[str], job: Job) -> list[Any]:
        if not texts:
            return []
        path = model_folder(self._config, part)
        identity = self._identity(path, part)
        keys = {t: make_key(part, _RESULT_FORMAT, identity, self._config.device, t) for t in texts}
        # Each result is kept in a list, since None, for "no formula", is a result too.
        known = dict(zip(keys, self._cache.get_many(list(keys.values())), strict=True))
        missing = [text for text, stored in known.items() if stored is None]
        # A new version makes the host load retrained weights afresh.
        for batch in self._host.stream(part, str(path), missing, job, version=identity):
            fresh = {missing[index]: [result] for index, result in batch.items()}
            self._cache.set_many({keys[text]: stored for text, stored in fresh.items()})
            known |= fresh
        return [known[text][0] for text in texts]

    def _identity(self, path: Path, part: str) -> str:
        """Hashing weights takes too long to repeat on each keystroke."""
        check_folder(path, part)
        try:
            stamp = repr([(file, file.stat().st_mtime_ns) for file in sorted(path.iterdir())])
            if stamp not in self._identities:
                self._identities[stamp] = folder.identity(path)
        except (OSError, folder.ModelFolderError) as error:
            raise EngineError(f"The {part} model cannot be used: {error}") from error
        return self._identities[stamp]


class LearnedRoles:
    def __init__(self, parts: LearnedParts, glossary: Glossary, notices: Notices) -> None:
        self._parts = parts
        self._glossary = glossary
        self._notices = notices

    def detect(self, passages: Sequence[Passage], job: Job) -> list[Verdict | None]:
        texts = [passage.text for passage in passages]
        try:
            vague = self._parts.run("vagueness", texts, job)
            ambiguous = self._parts.run("ambiguity", texts, job)
        except EngineError as error:
            self._notices.fail(job, error)
            return [None] * len(passages)
        return [
            Verdict(tuple(to_finding(text, Detection(*found)) for found in first + second))
            for text, first, second in zip(texts, vague, ambiguous, strict=True)
        ]

    def translate(self, passages: Sequence[Passage], job: Job) -> list[Formula | Declined | None]:
        try:
            formulas = self._parts.run("translator", [passage.text for passage in passages], job)
        except EngineError as error:
            self._notices.fail(job, error)
            return [None] * len(passages)
        return [self._checked(*pair) for pair in zip(formulas, passages, strict=True)]

    def _checked(self, formula: str | None, passage: Passage) -> Formula | Declined:
        if formula is None:
            return Declined("the formula does not parse")
        try:
            return check_proposal(formula, passage.text, self._glossary, passage.set_aside)
        except RejectedError as error:
            return Declined(str(error))
