"""The editor's own chat model, which the client calls for us. It needs no key and no endpoint."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import wait
from typing import Any
from uuid import uuid4

from lsprotocol import types

from clarifystl.lsp.protocol import Protocol
from clarifystl_models.engines.job import EngineError, Job, RequestError
from clarifystl_models.llm.chat import REFUSED, Message, Reply, Sampling, make_reply, without_system

_POLL_SECONDS = 0.05


class EditorChat:
    def __init__(self, protocol: Protocol, model: str, timeout: float) -> None:
        self.identity = ("editor", model)
        self._protocol = protocol
        self._loop = asyncio.get_running_loop()
        self._model = model
        self._timeout = timeout

    def find_model(self, job: Job) -> str:
        return self._model

    def complete(self, messages: Sequence[Message], sampling: Sampling, job: Job) -> list[Reply]:
        params = {"model": self._model, "messages": [dict(m) for m in without_system(messages)]}
        return [self._reply(self._ask(params, job)) for _ in range(sampling.n)]

    def _ask(self, params: object, job: Job) -> object:
        protocol, request_id = self._protocol, str(uuid4())

        async def send() -> object:
            return await asyncio.wrap_future(
                protocol.send_request("clarifystl/chat", params, msg_id=request_id)
            )

        outcome = asyncio.run_coroutine_threadsafe(send(), self._loop)
        deadline = time.monotonic() + self._timeout
        while not wait([outcome], _POLL_SECONDS).done:
            if job.cancelled or time.monotonic() > deadline:
                cancel = types.CancelParams(request_id)
                self._loop.call_soon_threadsafe(protocol.notify, types.CANCEL_REQUEST, cancel)
                job.raise_if_cancelled()
                raise EngineError(f"The editor's model did not answer in {self._timeout:g} s.")
        try:
            return outcome.result()
        except Exception as error:
            raise EngineError(f"The editor could not call its model: {error}") from error

    def _reply(self, result: Any) -> Reply:
        text, fault = getattr(result, "text", None), getattr(result, "fault", None)
        if isinstance(text, str):
            return make_reply(text.strip(), cut_off=False)
        if fault == "refused":
            return Reply("", REFUSED)
        said = str(getattr(result, "message", None) or "no reason given").rstrip(".")
        kind = EngineError if fault == "unavailable" else RequestError
        raise kind(f"The editor's model {self._model} failed: {said}.")
