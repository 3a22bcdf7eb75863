"""Asks a chat model, checks the reply, retries once with the reason, and caches the outcome."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from clarifystl_models.cache import Cache, make_key
from clarifystl_models.engines.job import DeferredError, EngineError, Job, RejectedError
from clarifystl_models.llm.chat import CUT_OFF, Chat, Message, Reply, Sampling

T = TypeVar("T")

# A reasoning model spends its tokens before the reply begins.
_ROOM_AFTER_CUT_OFF = 4
# After a failure, the other sentences of a document do not each wait for their own.
_REST_SECONDS = 10


class Asker:
    def __init__(self, chat: Chat, cache: Cache) -> None:
        self.chat = chat
        self._cache = cache
        self._failure = ""
        self._resting_until = 0.0

    def ask(
        self, messages: Sequence[Message], sampling: Sampling, check: Callable[[str], T], job: Job
    ) -> list[T]:
        """What `check` makes of each reply that it accepts: at least one, or RejectedError.

        The cache holds the replies and not the verdicts, so that a better check applies to old
        replies too. A whole reply is kept even if rejected, or every run would pay for it again.
        """
        if self.chat.identity is None:
            self._call(lambda: self.chat.find_model(job), job)
        key = make_key("chat", self.chat.identity, messages, sampling)
        if texts := self._cache.get(key):
            return _accepted([Reply(text) for text in texts], check)
        replies = self._complete(messages, sampling, job)
        try:
            accepted = _accepted(replies, check)
        except RejectedError as error:
            if replies[0].fault == CUT_OFF:
                sampling = replace(sampling, max_tokens=sampling.max_tokens * _ROOM_AFTER_CUT_OFF)
            correction = [
                {"role": "assistant", "content": replies[0].text or "(nothing)"},
                {"role": "user", "content": f"That was rejected: {error}. Reply again."},
            ]
            replies = self._complete([*messages, *correction], sampling, job)
            self._keep(key, replies)
            return _accepted(replies, check)
        self._keep(key, replies)
        return accepted

    def complete(
        self,
        messages: Sequence[Message],
        *,
        temperature: float = 0,
        n: int = 1,
        max_tokens: int = 300,
    ) -> list[str]:
        """Plain chat: the whole replies, unchecked, of which there may be fewer than `n`."""
        try:
            return self.ask(messages, Sampling(temperature, n, max_tokens), str, Job())
        except RejectedError:
            return []

    def _complete(self, messages: Sequence[Message], sampling: Sampling, job: Job) -> list[Reply]:
        return self._call(lambda: self.chat.complete(messages, sampling, job), job)

    def _call(self, action: Callable[[], T], job: Job) -> T:
        if not job.allow_llm:
            raise DeferredError
        if time.monotonic() < self._resting_until:
            raise EngineError(self._failure)
        try:
            return action()
        except EngineError as error:
            self._failure, self._resting_until = str(error), time.monotonic() + _REST_SECONDS
            raise

    def _keep(self, key: str, replies: Sequence[Reply]) -> None:
        self._cache.set(key, [reply.text for reply in replies if not reply.fault] or None)


def _accepted(replies: Sequence[Reply], check: Callable[[str], T]) -> list[T]:
    accepted, reasons = [], []
    for reply in replies:
        try:
            if reply.fault:
                raise RejectedError(reply.fault)
            accepted.append(check(reply.text))
        except RejectedError as error:
            reasons.append(error)
    if not accepted:
        raise reasons[0]
    return accepted
