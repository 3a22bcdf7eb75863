"""Checks a version in the background, and gets each result to the client as it comes."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from types import SimpleNamespace

from lsprotocol import types

from clarifystl.common.errors import UserError
from clarifystl.loop.analyst import log_fault
from clarifystl.lsp import diagnostics, early
from clarifystl.lsp.connection import Connection
from clarifystl.lsp.context import Context, Json
from clarifystl.lsp.snapshot import Snapshot

# Seconds without a keystroke, on top of the debounce, before slow work starts. In a large
# document it could not end between two words, and would only hold up the next keystroke.
_LULL, _LULL_PER_REQUIREMENT, _LONGEST_LULL = 0.3, 0.001, 1.5
_STREAM_EVERY = 1.0  # seconds
_logger = logging.getLogger("clarifystl")


def _solve(context: Context) -> bool:
    from clarifystl.loop.crosschecks import cross_check

    review = context.review
    solved = cross_check(review, context.cache, context.job, _logger.warning).solver_diagnostics
    if solved == review.solver_diagnostics:
        return False
    context.snapshot.merge(solved)
    return True


def _consult(context: Context) -> bool:
    if context.review.consulted(context.job) is context.review:
        return False
    context.snapshot.merge()
    return True


def _identity(diagnostic: Json) -> object:
    return diagnostic["code"], diagnostic["message"], *diagnostic["range"]["start"].values()


class Checker:
    def __init__(self, server: Connection, report_settings_errors: Callable[[], None]) -> None:
        self._server = server
        self._report_settings_errors = report_settings_errors
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._pushed: set[str] = set()
        # A client that may pull is sent diagnostics until it does.
        self._pulled: dict[str, tuple[int, list[Json]]] = {}
        self._client_pulls = False

    def check(
        self, snapshot: Snapshot, *, typing: bool = False, saved: bool = False, again: bool = False
    ) -> None:
        """`again`: the text is the same, so the client does not know that it should ask anew."""
        uri = snapshot.document.uri
        if running := self._tasks.get(uri):
            running.cancel()
        self._tasks[uri] = asyncio.create_task(self._check(snapshot, typing, saved, again))

    def forget(self, uri: str) -> None:
        if running := self._tasks.pop(uri, None):
            running.cancel()
        self._pulled.pop(uri, None)
        if uri in self._pushed:
            self.push(uri, [])

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def push(self, uri: str, found: list[Json], version: int | None = None) -> None:
        params: Json = {"uri": uri, "diagnostics": found}
        if version is not None:
            params["version"] = version
        (self._pushed.add if found else self._pushed.discard)(uri)
        self._server.protocol.notify_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    async def pull(self, params: types.DocumentDiagnosticParams) -> object:
        self._client_pulls = True
        uri = params.text_document.uri
        found: list[Json] = []
        if snapshot := self._server.snapshots.get(uri):
            found = await self._to_answer_a_pull(snapshot)
            self._pulled[uri] = snapshot.version, found
            if uri in self._pushed:
                self.push(uri, [])
        # pygls copies a dict value by value, but writes an unknown object out as it is.
        return SimpleNamespace(kind="full", items=found)

    async def _to_answer_a_pull(self, snapshot: Snapshot) -> list[Json]:
        """Early diagnostics are only for a client that can be told to ask again."""
        server = self._server
        if server.client.can("workspace.diagnostics.refresh_support"):
            for ready in (early.at_once, early.so_far):
                found = None if snapshot.is_checked else await server.work(snapshot, ready)
                if found is not None and not snapshot.is_checked:
                    snapshot.shown_early = found
                    return found
        return await server.work(snapshot, diagnostics.of_document)

    async def _check(self, snapshot: Snapshot, typing: bool, saved: bool, again: bool) -> None:
        server = self._server
        try:
            if typing:
                await asyncio.sleep(server.options.debounce)
            await self._report_first(snapshot, late=again)
            self._report_settings_errors()
            review = await server.work(snapshot, lambda context: context.review)
            slow: list[Callable[[Context], bool]] = []
            if server.options.solver and review.requirements:
                slow.append(_solve)
            if not review.engine.instant and review.requirements:
                slow.append(_consult)
            await self._send_status(snapshot, busy=bool(slow))
            if slow:
                lull = _LULL + _LULL_PER_REQUIREMENT * len(review.requirements)
                await asyncio.sleep(min(lull, _LONGEST_LULL) if typing else 0)
                await asyncio.gather(*(self._add(snapshot, work, saved) for work in slow))
                await self._send_status(snapshot, busy=False)
        except UserError:
            pass  # it is already shown, as the document's diagnostic
        except Exception:
            log_fault(f"checking {snapshot.document.uri}")

    async def _add(self, snapshot: Snapshot, work: Callable[[Context], bool], saved: bool) -> None:
        try:
            changed = await self._server.work(snapshot, work, allow_llm=saved)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return  # only this work was cancelled, from its progress bar
        except Exception:
            log_fault(f"cross-checking {snapshot.document.uri}")
            return
        if changed:
            found = await self._server.work(snapshot, diagnostics.of_document)
            self._deliver(snapshot, found, late=True)

    async def _report_first(self, snapshot: Snapshot, *, late: bool) -> None:
        """What can be said at once, then what has been read so far, and at last everything."""
        await self._report_early(snapshot, early.at_once)
        streams = await self._report_early(snapshot, early.so_far)
        whole = asyncio.ensure_future(self._server.work(snapshot, diagnostics.of_document))
        try:
            while streams and not (await asyncio.wait([whole], timeout=_STREAM_EVERY))[0]:
                streams = await self._report_early(snapshot, early.so_far)
            found = await whole
        finally:
            whole.cancel()
        snapshot.is_checked = True
        shown, snapshot.shown_early = snapshot.shown_early, None
        if late or found != shown:
            self._deliver(snapshot, found, late=late or (shown is not None and self._client_pulls))

    async def _report_early(
        self, snapshot: Snapshot, ready: Callable[[Context], list[Json] | None]
    ) -> bool:
        found = await self._server.work(snapshot, ready)
        if found is not None and found != snapshot.shown_early:
            if not self._client_pulls:
                snapshot.shown_early = found
                self.push(snapshot.document.uri, found, snapshot.version)
            elif snapshot.shown_early is not None:
                self._refresh("diagnostics", self._server.workspace_diagnostic_refresh_async)
        return found is not None

    def _deliver(self, snapshot: Snapshot, found: list[Json], *, late: bool) -> None:
        """`late`: a client that pulls has done so already."""
        server, uri = self._server, snapshot.document.uri
        if not self._client_pulls:
            self.push(uri, found, snapshot.version)
        elif late and not self._refresh("diagnostics", server.workspace_diagnostic_refresh_async):
            # This client cannot be told to ask again, so it is sent what it does not have.
            version, pulled = self._pulled.get(uri, (None, []))
            if version == snapshot.version:
                known = set(map(_identity, pulled))
                self.push(uri, [d for d in found if _identity(d) not in known], version)
        if late:
            self._refresh("code_lens", server.workspace_code_lens_refresh_async)
            self._refresh("inlay_hint", server.workspace_inlay_hint_refresh_async)

    def _refresh(self, feature: str, request: Callable[[None], Awaitable[None]]) -> bool:
        if not self._server.client.can(f"workspace.{feature}.refresh_support"):
            return False
        self._server.in_background(request(None))
        return True

    async def _send_status(self, snapshot: Snapshot, *, busy: bool) -> None:
        if self._server.client.commands:
            status = await self._server.work(snapshot, lambda c: diagnostics.status(c, busy=busy))
            self._server.protocol.notify_json("clarifystl/status", status)
