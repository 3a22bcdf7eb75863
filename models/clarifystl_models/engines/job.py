"""What a caller and a slow model share: cancellation, progress and the kinds of failure."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeAlias

# A message, and the share of the work that is done where that is known.
Progress: TypeAlias = Callable[[str, float | None], None]


class EngineError(Exception):
    """A model or endpoint cannot be used. The message is one line for the user."""


class RequestError(EngineError):
    """One request failed, and the next may not."""


class CancelledError(Exception):
    """The job was cancelled, and its result is no longer wanted."""


class DeferredError(Exception):
    """The result needs an LLM call, which this job does not allow."""


class RejectedError(ValueError):
    """A model replied, but the reply fails a check. The message can be shown to the model."""


class Job:
    """One call to an engine. With `allow_llm` off, only cached LLM replies are used."""

    def __init__(self, *, allow_llm: bool = True, progress: Progress | None = None) -> None:
        self.allow_llm = allow_llm
        self.again = False  # the user asks once more, so an earlier reply does not count
        self.failed = False  # a model could not be used, so the result is only in part its own
        self._progress = progress
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """Safe from any thread."""
        self._cancelled.set()

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise CancelledError

    def sleep(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise CancelledError

    def report(self, message: str, done: float | None = None) -> None:
        if self._progress:
            self._progress(message, done)
