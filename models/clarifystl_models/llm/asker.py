"""Asks a chat model, checks the reply, asks again with the reason, and caches the outcome."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from clarifystl_models.cache import Cache, make_key
from clarifystl_models.engines.job import (
    DeferredError,
    EngineError,
    Job,
    RejectedError,
    RequestError,
)
from clarifystl_models.llm.chat import (
    CUT_OFF,
    REFUSED,
    STILL_THINKING,
    Chat,
    Message,
    Reply,
    Sampling,
)

T = TypeVar("T")

# A reasoning model spends its tokens before the reply begins.
_GROWTH = 4
_MOST_TOKENS = 32_000
# After a failure, the other sentences of a document do not each wait for their own.
_REST_SECONDS = 10


class RefusedError(RejectedError):
    """The model, or a filter before it, would not take the request."""


class Asker:
    def __init__(
        self,
        chat: Chat,
        cache: Cache,
        max_tokens: int | None = None,
        setting: str = "llm_max_tokens",
    ) -> None:
        """`max_tokens` is the limit to start from, and `setting` what its user calls it."""
        self.chat = chat
        self._cache = cache
        self._least_tokens = max_tokens or 0
        self._setting = setting
        self._needed_tokens: int | None = None  # until the cache was asked
        self._failure = ""
        self._resting_until = 0.0

    @property
    def token_limit(self) -> int:
        """What was set, or what this model was found to need. 0 if neither."""
        if self._needed_tokens is None and self.chat.identity is not None:
            known = self._cache.get(self._limit_key)
            self._needed_tokens = known if isinstance(known, int) else 0
        return max(self._least_tokens, self._needed_tokens or 0)

    def ask(
        self,
        messages: Sequence[Message],
        sampling: Sampling,
        check: Callable[[str], T],
        job: Job,
        *,
        retries: int = 1,
    ) -> list[T]:
        """What `check` makes of each reply that it accepts: at least one, or RejectedError.

        The cache holds the replies and not the verdicts, so that a better check applies to old
        replies too. A whole reply is kept even if rejected, or every run would pay for it again.
        """
        if self.chat.identity is None:
            self._call(lambda: self.chat.find_model(job), job)
        key = make_key("chat", self.chat.identity, messages, sampling)
        if not job.again and (texts := self._cache.get(key, unsealed=_is_replies)):
            return _accepted([Reply(text) for text in texts], check)
        sampling = replace(sampling, max_tokens=max(sampling.max_tokens, self.token_limit))
        conversation, first_limit = list(messages), sampling.max_tokens
        while True:
            replies, sampling = self._complete(conversation, sampling, job)
            if sampling.max_tokens > first_limit and not replies[0].fault:
                self._remember(sampling.max_tokens)
            try:
                accepted = _accepted(replies, check)
            except RejectedError as error:
                if not retries:
                    self._keep(key, replies)
                    raise
                conversation += [
                    {"role": "assistant", "content": replies[0].text or "(nothing)"},
                    {"role": "user", "content": f"That was rejected: {error}. Reply again."},
                ]
            else:
                self._keep(key, replies)
                return accepted
            retries -= 1
            if replies[0].fault == CUT_OFF:
                sampling = self._with_more_room(sampling)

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

    def _complete(
        self, messages: Sequence[Message], sampling: Sampling, job: Job
    ) -> tuple[list[Reply], Sampling]:
        """With as much room as the model needs before it begins to reply."""

        def complete() -> tuple[list[Reply], Sampling]:
            room = sampling
            while (replies := self.chat.complete(messages, room, job))[0].fault == STILL_THINKING:
                if (more := self._with_more_room(room)) == room:
                    raise RequestError(
                        f"The model began no reply within {room.max_tokens} tokens."
                        f" Raise {self._setting}, or choose a model that reasons less."
                    )
                room = more
            return replies, room

        return self._call(complete, job)

    def _with_more_room(self, sampling: Sampling) -> Sampling:
        most = max(_MOST_TOKENS, sampling.max_tokens)
        return replace(sampling, max_tokens=min(sampling.max_tokens * _GROWTH, most))

    @property
    def _limit_key(self) -> str:
        return make_key("token limit", self.chat.identity)

    def _remember(self, limit: int) -> None:
        if limit > self.token_limit:
            self._needed_tokens = limit
            self._cache.set(self._limit_key, limit)

    def _call(self, action: Callable[[], T], job: Job) -> T:
        if not job.allow_llm:
            raise DeferredError
        if time.monotonic() < self._resting_until and not job.again:
            raise EngineError(self._failure)
        try:
            return action()
        except RequestError:
            raise  # the next sentence may fare better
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
                raise (RefusedError if reply.fault == REFUSED else RejectedError)(reply.fault)
            accepted.append(check(reply.text))
        except RejectedError as error:
            reasons.append(error)
    if not accepted:
        raise reasons[0]
    return accepted


def _is_replies(stored: object) -> bool:
    return isinstance(stored, list) and all(isinstance(text, str) for text in stored)
