"""The LLM agents over many sentences at once, with their failures contained."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from clarifystl_models.analysis import Finding, Sentence, UnsettledError
from clarifystl_models.engines.job import DeferredError, EngineError, Job, RejectedError
from clarifystl_models.engines.notices import Notices
from clarifystl_models.engines.roles import Declined, Passage, Task, Verdict
from clarifystl_models.llm.agents import Agents
from clarifystl_models.llm.asker import RefusedError
from stl_grammar.tree import Formula

A = TypeVar("A")
T = TypeVar("T")


class LlmRoles:
    def __init__(self, agents: Agents, notices: Notices, concurrency: int) -> None:
        self._agents = agents
        self._notices = notices
        self._concurrency = concurrency

    def detect(self, passages: Sequence[Passage], job: Job) -> list[Verdict | Declined | None]:
        return self._each(self._agents.detect, passages, job, "Looking for doubts")

    def inquire(self, doubts: Sequence[tuple[Passage, Finding]], job: Job) -> list[Finding]:
        def inquire(doubt: tuple[Passage, Finding], job: Job) -> Finding:
            return self._agents.inquire(*doubt, job)

        # Where the LLM fails, the doubt stands, with its plain question.
        asked = self._each(inquire, doubts, job, "Wording questions")
        return [
            better if isinstance(better, Finding) else plain
            for better, (_, plain) in zip(asked, doubts, strict=True)
        ]

    def translate(self, passages: Sequence[Passage], job: Job) -> list[Formula | Declined | None]:
        return self._each(self._agents.translate, passages, job, "Translating")

    def reword(self, tasks: Sequence[Task], job: Job) -> list[Sentence | Declined | None]:
        return self._each(self._agents.reword, tasks, job, "Rewording")

    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        try:
            return self._agents.refine(sentence, finding, answer, job)
        except DeferredError as error:
            raise UnsettledError("This answer needs the LLM to word it.") from error
        except EngineError as error:
            job.failed = True
            raise UnsettledError(f"{error} Edit the sentence, or type it whole.") from error

    def _each(
        self, agent: Callable[[A, Job], T], items: Sequence[A], job: Job, activity: str
    ) -> list[T | Declined | None]:
        def attempt(item: A) -> T | Declined | None:
            job.raise_if_cancelled()
            try:
                return agent(item, job)
            except RefusedError as error:
                self._notices.tell(
                    "The model, or its content filter, refused a sentence. You can ask again."
                )
                return Declined(str(error))
            except RejectedError as error:
                return Declined(str(error))
            except EngineError as error:
                self._notices.fail(job, error)
            except DeferredError:
                pass
            return None

        if not job.allow_llm or not items:
            return [attempt(item) for item in items]
        job.report(activity, 0)
        results: list[T | Declined | None] = []
        # A server such as vLLM batches only the requests that it has at the same time.
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                for result in pool.map(attempt, items):
                    results.append(result)
                    job.report(activity, len(results) / len(items))
            except BaseException:
                job.cancel()  # or Ctrl+C would wait for the requests in flight
                raise
        return results
