"""Tells the user of each failure once, though every keystroke may run into it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from clarifystl_models.engines.job import EngineError, Job

# A failure that has not been met for this long is news again.
_FORGET_SECONDS = 600


class Notices:
    def __init__(self, notify: Callable[[str], None] | None) -> None:
        self._notify = notify
        self._last_met: dict[str, float] = {}
        self._lock = threading.Lock()

    def tell(self, message: str) -> None:
        now = time.monotonic()
        with self._lock:
            last, self._last_met[message] = self._last_met.get(message), now
        if self._notify and (last is None or now - last > _FORGET_SECONDS):
            self._notify(message)

    def fail(self, job: Job, error: EngineError) -> None:
        job.failed = True
        self.tell(str(error))
