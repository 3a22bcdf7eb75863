"""The caller's side of a host: starts it on demand, restarts it, and ends it when idle."""

from __future__ import annotations

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from clarifystl_models.engines.job import CancelledError, EngineError, Job
from clarifystl_models.host.process import HostProcess

_POLL_SECONDS = 0.05
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 0.25, 120.0
# A longer back-off fails the call, so that the caller falls back and does not wait.
_LONGEST_WAIT = 2.0


def host_command(python: str | None, device: str) -> list[str]:
    # -P keeps the current folder off the module path.
    return [python or sys.executable, "-P", "-m", "clarifystl_models.host", device]


class Host:
    """Safe for several threads, whose requests share the host's batches."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        idle_seconds: float = 600,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._command = command
        self._idle_seconds = idle_seconds
        self._notify = notify
        self._lock = threading.Lock()
        self._process: HostProcess | None = None
        self._callers = 0
        self._idle_timer: threading.Timer | None = None
        self._closed = False
        self._crash = ""  # the message about the latest one
        self._back_off = _FIRST_BACK_OFF
        self._restart_at = 0.0

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and not process.ended else None

    def run(
        self, kind: str, source: str, items: Sequence[object], job: Job, **options: object
    ) -> list[Any]:
        results: dict[int, Any] = {}
        for batch in self.stream(kind, source, items, job, **options):
            results |= batch
        return [results[index] for index in range(len(items))]

    def stream(
        self, kind: str, source: str, items: Sequence[object], job: Job, **options: object
    ) -> Iterator[dict[int, Any]]:
        """Each batch's results, by the item's index. One crash is survived; a second raises."""
        work = {"kind": kind, "source": source, "options": options}
        left = dict(enumerate(items))
        crashes = 0
        self._enter()
        try:
            while left:
                process = self._running(job)
                for batch in self._exchange(process, work, dict(left), job):
                    for index in batch:
                        del left[index]
                    job.report(f"Running the {kind} model", 1 - len(left) / len(items))
                    yield batch
                if left:
                    self._note_crash(process)
                    crashes += 1
                    if crashes == 2:
                        raise EngineError(self._crash)
                else:
                    self._back_off = _FIRST_BACK_OFF
        finally:
            self._leave()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _exchange(
        self, process: HostProcess, work: dict[str, Any], items: dict[int, object], job: Job
    ) -> Iterator[dict[int, Any]]:
        """Ends early if the process does."""
        indices, answered = list(items), 0
        request, replies = process.submit(work, list(items.values()))
        try:
            while answered < len(indices):
                job.raise_if_cancelled()
                try:
                    reply = replies.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if reply is None:
                    return
                if "error" in reply:
                    raise EngineError(f"The {work['kind']} model cannot be used: {reply['error']}")
                if "progress" in reply:
                    job.report(reply["progress"])
                else:
                    answered += len(reply["results"])
                    yield {indices[place]: value for place, value in reply["results"]}
        finally:
            process.withdraw(request)

    def _running(self, job: Job) -> HostProcess:
        wait = self._restart_at - time.monotonic()
        if wait > _LONGEST_WAIT:
            raise EngineError(self._crash)
        job.sleep(max(wait, 0))
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._process is None:
                try:
                    self._process = HostProcess(self._command)
                except OSError as error:
                    cause = f"{self._command[0]}: {error.strerror}"
                    raise EngineError(f"The model host cannot start: {cause}.") from error
            return self._process

    def _note_crash(self, process: HostProcess) -> None:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._process is not process:  # another caller has seen this crash already
                return
            self._process = None
            cause = process.cause_of_death()
            self._crash = f"The model host stopped ({cause}). It restarts when it is needed."
            self._restart_at = time.monotonic() + self._back_off
            self._back_off = min(self._back_off * 2, _LONGEST_BACK_OFF)
        self._notify(self._crash)

    def _enter(self) -> None:
        with self._lock:
            self._callers += 1
            if self._idle_timer:
                self._idle_timer.cancel()

    def _leave(self) -> None:
        with self._lock:
            self._callers -= 1
            if self._process and not self._callers:
                self._idle_timer = threading.Timer(self._idle_seconds, self._unload)
                self._idle_timer.daemon = True
                self._idle_timer.start()

    def _unload(self) -> None:
        # Only the end of the process gives back all memory, a GPU's context included.
        with self._lock:
            if not self._callers:
                self._stop()

    def _stop(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._process:
            self._process.stop()
            self._process = None
