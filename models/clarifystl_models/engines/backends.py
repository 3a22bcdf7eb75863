"""The hosts and the endpoint behind the model engines. Nothing starts before it is needed."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec

from clarifystl_models.cache import Cache
from clarifystl_models.engines.config import EngineConfig
from clarifystl_models.engines.job import EngineError
from clarifystl_models.engines.learned_roles import LearnedParts, LearnedRoles
from clarifystl_models.engines.llm_roles import LlmRoles
from clarifystl_models.engines.notices import Notices
from clarifystl_models.engines.pipeline import AutoEngine, ModelEngine, Roles
from clarifystl_models.engines.roles import Translator
from clarifystl_models.glossary import Glossary
from clarifystl_models.host.client import Host, host_command
from clarifystl_models.llm.agents import Agents
from clarifystl_models.llm.asker import Asker
from clarifystl_models.llm.chat import LocalChat
from clarifystl_models.llm.client import EndpointChat


def missing_extra(config: EngineConfig) -> str | None:
    """Why no host can run, found without importing torch. Another interpreter reports itself."""
    if config.python or all(map(find_spec, ("torch", "transformers", "peft"))):
        return None
    return 'Local models need the models extra: pip install ".[models]" in a checkout'


class Backends:
    def __init__(
        self, config: EngineConfig, cache: Cache, notify: Callable[[str], None] | None
    ) -> None:
        self._config = config
        self._notices = Notices(notify)
        # Two hosts, so that a slow reply of a chat model does not hold up the detectors.
        self.learned_host, self.chat_host = self._host(), self._host()
        self._parts = LearnedParts(config, self.learned_host, cache)
        self.endpoint: EndpointChat | None = None
        chat = config.chat
        if chat is None and config.llm_url:
            chat = self.endpoint = EndpointChat(
                config.llm_url, config.llm_model, config.llm_key, config.llm_timeout, config.names
            )
        elif chat is None and config.llm_model:
            chat = LocalChat(config.llm_model, self.chat_host, config.device)
        setting = config.names.get("llm_max_tokens", "llm_max_tokens")
        self._asker = Asker(chat, cache, config.llm_max_tokens, setting) if chat else None

    def engine(self, glossary: Glossary) -> ModelEngine:
        config = self._config
        learned = LearnedRoles(self._parts, glossary, self._notices)
        if config.engine == "learned":
            if problem := missing_extra(config):
                raise EngineError(problem)
            return ModelEngine("learned", Roles(learned, [learned]), glossary)
        llm = None
        if config.engine == "llm" or config.has_llm:
            agents = Agents(self.asker(), glossary)
            llm = LlmRoles(agents, self._notices, config.llm_concurrency)
            if config.engine == "llm":
                return ModelEngine("llm", Roles(llm, [llm], llm, llm), glossary)
        # On real documents the shipped translator is mostly wrong, so `auto` needs one named.
        translators: list[Translator] = [learned] if config.translator_model else []
        detector = learned if config.has_learned else None
        return AutoEngine("auto", Roles(detector, translators, llm, llm, llm), glossary)

    def asker(self) -> Asker:
        if self._asker is None:
            names = {"llm_url": "--llm-url", "llm_model": "--llm-model", **self._config.names}
            raise EngineError(
                f"No LLM is set. Give {names['llm_url']} for an OpenAI-compatible endpoint,"
                f" or {names['llm_model']} for a chat model to run locally."
            )
        return self._asker

    def close(self) -> None:
        self.learned_host.close()
        self.chat_host.close()
        if self.endpoint:
            self.endpoint.close()

    def _host(self) -> Host:
        command = host_command(self._config.python, self._config.device)
        return Host(command, idle_seconds=self._config.idle_seconds, notify=self._notices.tell)
