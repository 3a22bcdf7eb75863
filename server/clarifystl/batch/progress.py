"""Says on stderr how far a run has come, once it has gone on for long enough to wonder."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from time import monotonic

from clarifystl.output.as_text import printable
from clarifystl_models.engines import Job

_FIRST_SECONDS, _REDRAW_SECONDS = 1.0, 0.1  # on a terminal, where one line is redrawn
_LOG_SECONDS = 10.0  # between the lines of a log


class Progress:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.subject = ""
        self._clock = clock
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._due = clock() + (_FIRST_SECONDS if self._live else _LOG_SECONDS)
        self._drawn = 0

    def report(self, message: str, done: float | None = None) -> None:
        if self._clock() < self._due:
            return
        self._due = self._clock() + (_REDRAW_SECONDS if self._live else _LOG_SECONDS)
        share = "" if done is None else f" {done:.0%}"
        line = printable(f"{message}{share}: {self.subject}" if self.subject else message + share)
        if self._live:
            from shutil import get_terminal_size

            line = line[: get_terminal_size().columns - 1]
            print(f"\r{line:{self._drawn}}", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
        else:
            print(f"clarifystl: {line}", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Before anything else is printed."""
        if self._drawn:
            print(f"\r{'':{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0


class SolverJob(Job):
    """The solver reports nothing, but it keeps asking whether to stop: that is its sign of life."""

    @property
    def cancelled(self) -> bool:
        self.report("Comparing requirements")
        return super().cancelled
