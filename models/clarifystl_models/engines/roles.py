"""The four roles of the published method. Each takes single sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from clarifystl_models.analysis import Finding, Span
from clarifystl_models.engines.job import Job
from stl_grammar.tree import Formula


class Detection(NamedTuple):
    """A doubt that has no question yet."""

    code: str
    span: Span


class Translation(NamedTuple):
    """A formula that has passed the proposal checks, or the reason why there is none."""

    formula: Formula | None
    reason: str | None = None


class Detector(Protocol):
    def detect(self, sentences: Sequence[str], job: Job) -> Sequence[Sequence[Detection]]:
        """The doubts in each sentence."""


class Inquirer(Protocol):
    def inquire(self, sentence: str, detection: Detection, job: Job) -> Finding | None:
        """The question to ask, or None where a closer look leaves no doubt."""


class Refiner(Protocol):
    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        """The sentence with the answer in it. Raises UnsettledError with the reason."""


class Translator(Protocol):
    def translate(self, sentences: Sequence[str], job: Job) -> Sequence[Translation]:
        """One translation for each sentence."""
