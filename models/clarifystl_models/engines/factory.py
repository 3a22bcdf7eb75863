"""Makes engines, and owns what they share: the cache, the hosts and the endpoint."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

from clarifystl_models.cache import Cache
from clarifystl_models.engines.base import Engine
from clarifystl_models.engines.config import EngineConfig
from clarifystl_models.engines.job import EngineError
from clarifystl_models.glossary import Glossary


class Engines:
    def __init__(
        self, config: EngineConfig | None = None, notify: Callable[[str], None] | None = None
    ) -> None:
        self.config = config or EngineConfig()
        self.cache = Cache(self.config.cache_dir) if self.config.cache else Cache.disabled()
        self._notify = notify

    def engine(self, glossary: Glossary | None = None) -> Engine:
        if self.config.engine in ("auto", "builtin"):
            return Engine(glossary)
        raise EngineError(f"The {self.config.engine} engine is not set up.")

    def close(self) -> None:
        self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
