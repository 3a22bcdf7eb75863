"""Makes engines, and owns what they share: the cache, the hosts and the endpoint."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from clarifystl_models.cache import Cache
from clarifystl_models.engines.base import Engine
from clarifystl_models.engines.config import EngineConfig
from clarifystl_models.glossary import Glossary

if TYPE_CHECKING:
    from clarifystl_models.engines.backends import Backends
    from clarifystl_models.llm.asker import Asker


class Engines:
    """One for each process. `notify` gets one message for each distinct failure of a model."""

    def __init__(
        self, config: EngineConfig | None = None, notify: Callable[[str], None] | None = None
    ) -> None:
        self.config = config or EngineConfig()
        self.cache = Cache(self.config.cache_dir) if self.config.cache else Cache.disabled()
        self._notify = notify
        self._backends: Backends | None = None
        self._lock = threading.Lock()

    def engine(self, glossary: Glossary | None = None) -> Engine:
        """Raises EngineError if the chosen engine is not set up."""
        config = self.config
        set_up = config.has_learned or config.has_llm
        if config.engine == "builtin" or (config.engine == "auto" and not set_up):
            return Engine(glossary)
        return self.backends.engine(glossary or Glossary())

    def chat(self) -> Asker:
        """The user's LLM, behind the cache. Raises EngineError if there is none."""
        return self.backends.asker()

    @property
    def backends(self) -> Backends:
        # Imported late, so that the built-in engine starts without the machinery of the others.
        from clarifystl_models.engines.backends import Backends

        with self._lock:
            if self._backends is None:
                self._backends = Backends(self.config, self.cache, self._notify)
            return self._backends

    def close(self) -> None:
        if self._backends:
            self._backends.close()
        self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
