"""Runs blocking work in a thread, where it can be cancelled and can show its progress."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from clarifystl.lsp.client import declares
from clarifystl_models.engines import CancelledError, Job

T = TypeVar("T")

_QUIET_START = 0.5  # seconds; a bar for shorter work would only flash
_UPDATE_EVERY = 0.2
_tokens = itertools.count()


class _Bar:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._latest: tuple[str, float | None] | None = None

    def report(self, message: str, done: float | None) -> None:
        """From the working thread."""
        self._latest = message, done

    async def show(self, job: Job) -> None:
        await asyncio.sleep(_QUIET_START)
        while self._latest is None:
            await asyncio.sleep(_UPDATE_EVERY)
        progress, token = self._server.work_done_progress, f"clarifystl-{next(_tokens)}"
        try:
            await progress.create_async(token)
        except JsonRpcException:
            return
        begin = types.WorkDoneProgressBegin(
            title="ClarifySTL", message=self._latest[0], cancellable=True, percentage=0
        )
        progress.begin(token, begin)
        shown = None
        try:
            while not progress.tokens[token].cancelled():
                if shown != self._latest:
                    message, done = shown = self._latest
                    percentage = None if done is None else round(100 * min(max(done, 0), 1))
                    report = types.WorkDoneProgressReport(message=message, percentage=percentage)
                    progress.report(token, report)
                await asyncio.sleep(_UPDATE_EVERY)
            job.cancel()
        finally:
            with suppress(OSError, ValueError):  # the client has left
                progress.end(token, types.WorkDoneProgressEnd())


async def in_thread(
    server: LanguageServer, work: Callable[[Job], T], *, allow_llm: bool = False
) -> T:
    """Cancelling the task cancels the job, and the other way round."""
    bar = _Bar(server)
    job = Job(allow_llm=allow_llm, progress=bar.report)
    showing = None
    if declares(server.client_capabilities, "window.work_done_progress"):
        showing = asyncio.create_task(bar.show(job))
    try:
        return await asyncio.to_thread(work, job)
    except CancelledError:
        raise asyncio.CancelledError from None
    finally:
        job.cancel()
        if showing:
            showing.cancel()
