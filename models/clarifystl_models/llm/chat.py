"""What the agents need from a chat model, and the chat model that runs in a local host."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from clarifystl_models.engines.job import Job
from clarifystl_models.host.client import Host

Message: TypeAlias = Mapping[str, str]  # "role" and "content"


@dataclass(frozen=True, slots=True)
class Sampling:
    temperature: float = 0.0
    n: int = 1
    max_tokens: int = 300
    schema: Mapping[str, Any] | None = None  # a wish: many servers ignore it


class Reply(NamedTuple):
    text: str
    fault: str | None = None  # why the text cannot be used, in words for the model too


CUT_OFF = "the reply was cut off; be briefer"
STILL_THINKING = "the tokens ran out before the reply began"
EMPTY = "the reply was empty"
REFUSED = "the request was refused"


def make_reply(text: str, *, cut_off: bool) -> Reply:
    if not cut_off:
        return Reply(text, None if text.strip() else EMPTY)
    begun = text.rpartition("</think>")[2].strip()
    return Reply(text, CUT_OFF if begun and "<think>" not in begun else STILL_THINKING)


def without_system(messages: Sequence[Message]) -> list[Message]:
    """For a model that has no system role: the task opens the first message of the user."""
    if len(messages) < 2 or messages[0]["role"] != "system":
        return list(messages)
    task, first, *rest = messages
    return [{"role": "user", "content": f"{task['content']}\n\n{first['content']}"}, *rest]


class Chat(Protocol):
    @property
    def identity(self) -> object | None:
        """What tells this model from any other, for cache keys. None before `find_model`."""

    def find_model(self, job: Job) -> str:
        """The model's name, which an endpoint may have to be asked for."""

    def complete(self, messages: Sequence[Message], sampling: Sampling, job: Job) -> list[Reply]:
        """Exactly `sampling.n` replies. Raises EngineError and CancelledError."""


class LocalChat:
    def __init__(self, model: str, host: Host, device: str) -> None:
        # A bare `owner/name` always means the hub, whatever the current folder holds.
        is_folder = model.startswith((".", "~")) or os.path.isabs(model)
        self.source = os.path.abspath(os.path.expanduser(model)) if is_folder else model
        self._host = host
        files = sorted(Path(self.source).glob("*")) if is_folder else []
        stamps = [(file.name, file.stat().st_mtime_ns) for file in files if file.is_file()]
        self.identity = (self.source, device, stamps)

    def find_model(self, job: Job) -> str:
        return self.source

    def complete(self, messages: Sequence[Message], sampling: Sampling, job: Job) -> list[Reply]:
        replies = self._host.run(
            "chat",
            self.source,
            [messages] * sampling.n,
            job,
            temperature=sampling.temperature,
            max_tokens=sampling.max_tokens,
        )
        return [make_reply(reply["text"], cut_off=reply["cut_off"]) for reply in replies]
