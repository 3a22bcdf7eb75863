"""The published method's four roles, and rewording. Offsets count characters of a sentence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from clarifystl_models.analysis import Finding, Sentence, Span
from clarifystl_models.engines.job import Job, RejectedError
from stl_grammar.tree import Formula

# Models cut longer input off, and would then judge a sentence by its beginning.
LONGEST_SENTENCE = 2000


class Passage(NamedTuple):
    """A sentence as a model gets it: after the lead-in of its list, if it has one."""

    text: str
    set_aside: tuple[Span, ...] = ()


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    behavioural: bool = True


class Declined(NamedTuple):
    """The model replied, and the reply failed its checks."""

    reason: str


class Detector(Protocol):
    def detect(self, passages: Sequence[Passage], job: Job) -> Sequence[Verdict | Declined | None]:
        """Findings with plain questions. None where the model could not be asked."""


class Inquirer(Protocol):
    def inquire(self, doubts: Sequence[tuple[Passage, Finding]], job: Job) -> Sequence[Finding]:
        """Each finding with a better question."""


class Refiner(Protocol):
    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        """The sentence with the answer in it. Raises UnsettledError with the reason."""


class Translator(Protocol):
    def translate(
        self, passages: Sequence[Passage], job: Job
    ) -> Sequence[Formula | Declined | None]:
        """Formulas that have passed the proposal checks. None where the model was not asked."""


class DoubtedError(RejectedError):
    """A wording that will do if no better one comes."""

    def __init__(self, reason: str, sentence: Sentence) -> None:
        super().__init__(reason)
        self.sentence = sentence


class Task(NamedTuple):
    """A sentence to reword."""

    sentence: str
    context: str  # what stands before it
    check: Callable[[str], Sentence]  # reads a wording, or raises RejectedError


class Reworder(Protocol):
    def reword(self, tasks: Sequence[Task], job: Job) -> Sequence[Sentence | Declined | None]:
        """What `check` made of each wording. None where the model was not asked."""
