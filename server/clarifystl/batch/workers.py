"""Reads many requirements on several cores."""

from __future__ import annotations

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from clarifystl.batch import codec
from clarifystl_models.engines import Engine, Request
from clarifystl_models.glossary import Glossary

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

_MOST_BY_DEFAULT = 4  # each holds its own grammar, and beyond four the main process is the limit
# A fork takes milliseconds. Elsewhere each worker must start Python and load the grammar.
_FORKS = sys.platform == "linux"
WORTH_STARTING = 100 if _FORKS else 400
_CHUNK = 10
_MOST_IN_A_POOL = 61 if sys.platform == "win32" else sys.maxsize  # ProcessPoolExecutor's limit
# Parsing makes many short-lived objects and few cycles, so Python's default collects in vain.
ALLOCATIONS_PER_COLLECTION = 100_000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_count() -> int:
    return min(usable_cores(), _MOST_BY_DEFAULT)


def new_pool(count: int, before_forking: Callable[[], object] | None = None) -> ProcessPoolExecutor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    forks = _FORKS and threading.active_count() == 1
    if not forks:
        os.environ["PYTHONSAFEPATH"] = "1"  # the workspace must not shadow a module
    elif before_forking:
        before_forking()
    context = multiprocessing.get_context("fork" if forks else "spawn")
    return ProcessPoolExecutor(min(count, _MOST_IN_A_POOL), context, _start_worker)


def _start_worker() -> None:
    import multiprocessing
    import signal

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)


_engine = lru_cache(maxsize=1)(Engine)


def _load_grammar() -> None:
    """So that all forks share one."""
    Engine().read_now("The speed shall be below 5 m/s.")


def _read(glossary: Glossary, request: Request) -> Any:
    text, lead_in, waivers = request
    try:
        return codec.encode(_engine(glossary).read_now(text, lead_in=lead_in, waivers=waivers))
    except Exception:
        return None  # the main process reads it again, and reports the fault


class Workers:
    """Started only once there has been enough work to pay for them."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._asked = 0
        self._pool: ProcessPoolExecutor | None = None

    def read(self, glossary: Glossary, requests: Sequence[Request]) -> Iterator[Any]:
        """Encoded analyses, in order. It may stop early, and leave the rest to the caller."""
        self._asked += len(requests)
        if self._count < 2 or self._asked < WORTH_STARTING or len(requests) <= _CHUNK:
            return
        try:
            self._pool = self._pool or new_pool(self._count, _load_grammar)
            yield from self._pool.map(partial(_read, glossary), requests, chunksize=_CHUNK)
        except (OSError, RuntimeError):
            # A worker was killed, or this system allows no more processes.
            self._count = 1
            self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None
