"""The loop inside a host: takes requests, forms batches, and sends results as they are ready."""

from __future__ import annotations

import gc
import json
import os
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

# Padding makes a batch cost its size times its longest item, so long items go in smaller batches.
_BATCH_CHARACTERS = 48_000
# A model that failed to load is not tried on every keystroke, but a repair is noticed.
_RELOAD_SECONDS = 60


@dataclass(slots=True)
class Model:
    """`run` takes one batch, its options, and a function that says whether to give up."""

    run: Callable[[list[Any], Json, Callable[[], bool]], list[Any]]
    batch_size: int


Loader: TypeAlias = Callable[[str, str], Model]  # from a kind and a source


@dataclass(slots=True, eq=False)
class _Request:
    id: int
    work: Json
    waiting: deque[tuple[int, Any]]  # index and item, shortest first


def _length(item: object) -> int:
    return len(item if isinstance(item, str) else json.dumps(item))


def _is_out_of_memory(error: Exception) -> bool:
    # CUDA has a class of its own for this; MPS and the CPU allocator raise a plain RuntimeError.
    text = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in text or "allocate memory" in text


def _first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


class Worker:
    def __init__(self, load: Loader, send: Callable[[Json], None]) -> None:
        self._load = load
        self._send = send
        self._arrivals: queue.SimpleQueue[_Request] = queue.SimpleQueue()
        self._requests: deque[_Request] = deque()
        self._wanted: set[int] = set()
        self._models: dict[object, Model] = {}
        self._failed_loads: dict[object, tuple[float, str]] = {}

    def receive(self, message: Json) -> None:
        """Called on another thread than `step`, so that a cancellation can overtake the work."""
        if message.get("cancel"):
            self._wanted.discard(message["id"])
            return
        items = sorted(enumerate(message["items"]), key=lambda pair: _length(pair[1]))
        self._wanted.add(message["id"])
        self._arrivals.put(_Request(message["id"], message["work"], deque(items)))

    def step(self) -> None:
        """Run one batch. Requests take turns, so a whole file does not hold up one sentence."""
        while not self._requests or not self._arrivals.empty():
            self._requests.appendleft(self._arrivals.get())
        lead = self._requests[0]
        self._requests.rotate(-1)
        if lead.id in self._wanted:
            try:
                self._run_batch(lead, self._model(lead))
            except Exception as error:
                self._wanted.discard(lead.id)
                self._send({"id": lead.id, "error": _first_line(error)})
        self._wanted.difference_update([each.id for each in self._requests if not each.waiting])
        self._requests = deque(each for each in self._requests if each.id in self._wanted)

    def _model(self, request: _Request) -> Model:
        kind, source = request.work["kind"], request.work["source"]
        key = kind, source, request.work["options"].get("version")
        if key not in self._models:
            retry_at, message = self._failed_loads.get(key, (0.0, ""))
            if time.monotonic() < retry_at:
                raise RuntimeError(message)
            self._send({"id": request.id, "progress": f"Loading the {kind} model"})
            try:
                self._models[key] = self._load(kind, source)
            except Exception as error:
                self._failed_loads[key] = time.monotonic() + _RELOAD_SECONDS, _first_line(error)
                raise
        return self._models[key]

    def _take_batch(self, lead: _Request, size: int) -> list[tuple[_Request, int, Any]]:
        """The lead's shortest items, filled up from other requests for the same work."""
        batch: list[tuple[_Request, int, Any]] = []
        longest = 0
        for request in (lead, *self._requests):
            while request.id in self._wanted and request.work == lead.work and request.waiting:
                longest = max(longest, _length(request.waiting[0][1]))
                too_wide = longest * (len(batch) + 1) > _BATCH_CHARACTERS
                if batch and (len(batch) == size or too_wide):
                    return batch
                batch.append((request, *request.waiting.popleft()))
        return batch

    def _run_batch(self, lead: _Request, model: Model) -> None:
        batch = self._take_batch(lead, model.batch_size)
        if not batch:
            return
        ids = {request.id for request, _, _ in batch}
        try:
            items = [item for _, _, item in batch]
            values = model.run(items, lead.work["options"], lambda: not ids & self._wanted)
            results = list(zip(batch, values, strict=True))
        except Exception as error:
            for request, index, item in reversed(batch):
                request.waiting.appendleft((index, item))
            if len(batch) == 1 or not _is_out_of_memory(error):
                raise
            model.batch_size = len(batch) // 2
        else:
            for wanted in ids & self._wanted:
                pairs = [[index, value] for (by, index, _), value in results if by.id == wanted]
                self._send({"id": wanted, "results": pairs})
            return
        # Only outside the handler has the traceback let go of the failed batch's tensors.
        gc.collect()


def serve(load: Loader) -> None:
    """Work for the parent until it closes our stdin, which its end does too, however it ends."""
    # Libraries print, and may prompt. Only our private copies of the pipes carry the protocol.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(message: Json) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    worker = Worker(load, send)

    def listen() -> None:
        try:
            for line in requests:
                worker.receive(json.loads(line))
        finally:
            # The main thread may be deep in a model, where no exception would reach it.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        worker.step()
