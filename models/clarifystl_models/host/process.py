"""One life of a host process, and the pipes to it."""

from __future__ import annotations

import itertools
import json
import os
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

Replies = queue.SimpleQueue[dict[str, Any] | None]  # None: the process has ended

_DEFAULT_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    # Threads that spin while they wait make a model crawl on a machine that is busy otherwise.
    "OMP_WAIT_POLICY": "PASSIVE",
}


class HostProcess:
    def __init__(self, command: Sequence[str]) -> None:
        self._popen = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # transformers takes a hub name for a folder if there is one of that name, so in the
            # workspace a folder could stand in for a model.
            cwd=Path(__file__).parent,
            env=_DEFAULT_ENVIRONMENT | dict(os.environ),
        )
        self.pid = self._popen.pid
        self.ended = False
        self._ids = itertools.count()
        self._replies: dict[int, Replies] = {}
        self._outbox: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._last_words: deque[bytes] = deque(maxlen=1)
        self._lock = threading.Lock()
        self._stderr = threading.Thread(target=self._drain_stderr, daemon=True)
        self._stderr.start()
        threading.Thread(target=self._read, daemon=True).start()
        # On its own thread, since a host that has hung would block a caller in `write`.
        threading.Thread(target=self._write, daemon=True).start()

    def submit(self, work: dict[str, Any], items: Sequence[object]) -> tuple[int, Replies]:
        replies = Replies()
        with self._lock:
            request = next(self._ids)
            self._replies[request] = replies
            if self.ended:
                replies.put(None)
        self._outbox.put({"id": request, "work": work, "items": items})
        return request, replies

    def withdraw(self, request: int) -> None:
        """The host drops whatever is left of the request."""
        with self._lock:
            del self._replies[request]
        self._outbox.put({"id": request, "cancel": True})

    def stop(self) -> None:
        # A host holds nothing that is worth a gentle exit.
        self._popen.kill()
        self._popen.wait()

    def cause_of_death(self) -> str:
        status = self._popen.wait()
        if status < 0:
            return f"signal {-status}"
        self._stderr.join(1)
        said = b"".join(self._last_words).decode(errors="replace").strip()
        return f"exit status {status}: {said[:200]}" if said else f"exit status {status}"

    def _write(self) -> None:
        with suppress(OSError), cast(IO[bytes], self._popen.stdin) as pipe:
            while (message := self._outbox.get()) is not None:
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def _read(self) -> None:
        with cast(IO[bytes], self._popen.stdout) as pipe:
            for line in pipe:
                # Not every line is a reply: a wrapper script may print before the host starts.
                with suppress(ValueError, KeyError, TypeError):
                    message = json.loads(line)
                    self._replies[message["id"]].put(message)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(1)
        self.stop()
        self._outbox.put(None)
        with self._lock:
            self.ended = True
            for replies in self._replies.values():
                replies.put(None)

    def _drain_stderr(self) -> None:
        with cast(IO[bytes], self._popen.stderr) as pipe:
            self._last_words.extend(line for line in pipe if line.strip())
