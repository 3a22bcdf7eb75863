"""The line to the client: who it is, what it has open, and work that is done for it."""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from clarifystl.lsp.client import INSTALL_EXTRA, Client, Options
from clarifystl.lsp.context import Context
from clarifystl.lsp.progress import in_thread
from clarifystl.lsp.protocol import Protocol
from clarifystl.lsp.snapshot import Snapshot

T = TypeVar("T")

_MISSING_EXTRA = re.compile(r"""pip install ['"](?:\.|clarifystl)\[(\w+)\]""")
_logger = logging.getLogger("clarifystl")


class Connection(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("clarifystl", version("clarifystl"), protocol_cls=Protocol)
        self.client = Client()
        self.options = Options()
        self.snapshots: dict[str, Snapshot] = {}
        self._background: set[asyncio.Future[Any]] = set()

    def tell(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        if self.offer_extra(message):
            return
        # Some editors turn [text](command:…) in a message into a link.
        text = f"ClarifySTL: {message}".replace("](", "] (")
        self.window_show_message(types.ShowMessageParams(type=level, message=text))

    def offer_extra(self, message: str) -> bool:
        """A client that set the server up can install what a message says is missing."""
        extra = _MISSING_EXTRA.search(message)
        if extra is None or INSTALL_EXTRA not in self.client.commands:
            return False
        self.protocol.notify_json("clarifystl/needsExtra", {"extra": extra[1], "message": message})
        return True

    def in_background(self, work: Awaitable[object]) -> None:
        def finished(task: asyncio.Future[Any]) -> None:
            self._background.discard(task)
            if not task.cancelled() and task.exception():
                _logger.warning("Background work failed: %r", task.exception())

        task = asyncio.ensure_future(work)
        self._background.add(task)
        task.add_done_callback(finished)

    async def work(
        self, snapshot: Snapshot, handler: Callable[[Context], T], *, allow_llm: bool = False
    ) -> T:
        client, options = self.client, self.options
        return await in_thread(
            self, lambda job: handler(Context(snapshot, client, options, job)), allow_llm=allow_llm
        )
