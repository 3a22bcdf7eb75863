"""The engine that is the built-in reader alone, and the interface of all the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarifystl_models.analysis import Analysis, Finding, Waiver
from clarifystl_models.engines.job import Job
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader import Reader


class Request(NamedTuple):
    text: str
    lead_in: str = ""
    waivers: Sequence[Waiver] = ()


class Engine:
    name = "builtin"
    instant = True  # `read_now` gives the whole result

    def __init__(self, glossary: Glossary | None = None) -> None:
        self.glossary = glossary or Glossary()
        self.reader = Reader(self.glossary)

    def read_now(self, text: str, *, lead_in: str = "", waivers: Sequence[Waiver] = ()) -> Analysis:
        """The built-in result, to show while models work."""
        return self.reader.read(text, lead_in=lead_in, waivers=waivers)

    def read(
        self,
        text: str,
        *,
        lead_in: str = "",
        waivers: Sequence[Waiver] = (),
        job: Job | None = None,
    ) -> Analysis:
        return self.read_many([Request(text, lead_in, waivers)], job)[0]

    def read_many(self, requests: Sequence[Request], job: Job | None = None) -> list[Analysis]:
        """Raises CancelledError. A model's failure is notified and marks the job, not raised."""
        analyses = []
        for text, lead_in, waivers in requests:
            if job:
                job.raise_if_cancelled()
            analyses.append(self.read_now(text, lead_in=lead_in, waivers=waivers))
        return analyses

    def answer(
        self, text: str, finding: Finding, answer: str, *, lead_in: str = "", job: Job | None = None
    ) -> str:
        """The requirement rewritten with the answer. Raises UnsettledError with the reason."""
        return self.reader.answer(text, finding, answer, lead_in=lead_in)
