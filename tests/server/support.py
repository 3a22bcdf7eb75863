"""Sentences that the tests of the loop, the commands and the language server share."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from clarifystl import documents
from clarifystl.cli import main
from clarifystl.loop.session import Session
from clarifystl.settings import DEFAULTS
from clarifystl_models.engines import EngineConfig

CLEAR = "The speed shall not exceed 120 km/h."
CLEAR_STL = "G(speed <= 120)"
CONTRARY = "The speed shall be above 130 km/h."
VAGUE = "When a crash is detected, the doors shall unlock promptly."
ANSWERED = "When a crash is detected, the doors shall unlock within 200 ms."
ANSWERED_STL = "G(crash_detected -> F[0,0.2] !doors_locked)"
NO_DEADLINE = "When a crash is detected, the doors shall unlock."
UNSURE = "When a fire is detected, the doors shall unlock (at 5 bar)."  # and has no deadline
AMBIGUOUS = (
    "If the inlet temperature exceeds the outlet temperature, it shall fall below 80 °C within 5 s."
)
NOT_TEMPORAL = "The housing shall be made of aluminium."
UNREAD = "The valve shall open within 2 s whensoever and howsoever if if 7 bar."


def markdown(*sentences):
    return "".join(f"REQ-{n}: {sentence}\n\n" for n, sentence in enumerate(sentences, 1))


def review_of(source, settings=DEFAULTS, format="markdown"):
    session = Session(EngineConfig(engine="builtin", cache=False))
    return session.review(documents.parse(source, format), settings)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def requirements(self):
        return [found for file in self.json["files"] for found in file["requirements"]]


def run(*arguments, typed=""):
    """The command line, in this process, with `typed` on its stdin."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", io.StringIO(typed)):
        status = main([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())
