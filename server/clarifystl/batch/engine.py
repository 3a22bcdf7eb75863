"""The built-in engine of a command: behind the disk cache, and with workers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from clarifystl.batch import codec
from clarifystl.batch.readings import ReadingCache
from clarifystl.batch.workers import Workers
from clarifystl_models.analysis import Analysis, Finding, Waiver
from clarifystl_models.cache import Cache
from clarifystl_models.engines import Engine, Job, Request
from clarifystl_models.glossary import Glossary


class CachedEngine(Engine):
    def __init__(self, glossary: Glossary, cache: Cache, workers: Workers) -> None:
        super().__init__(glossary)
        self._stored = ReadingCache(glossary, cache)
        self._workers = workers
        self._ready: dict[Request, Analysis] = {}

    def prepare(self, requests: Iterable[Request], job: Job) -> None:
        """Fetch in bulk what is about to be asked for: from the cache, or else the workers."""
        wanted = [request for request in dict.fromkeys(requests) if request.text.strip()]
        self._ready = self._stored.fetch(wanted)
        missing = [request for request in wanted if request not in self._ready]
        read = self._workers.read(self.glossary, missing)
        for request, value in zip(missing, read, strict=False):
            job.report("Reading requirements", len(self._ready) / len(wanted))
            if analysis := codec.decode(value):
                self._ready[request] = analysis
                self._stored.keep(request, analysis, value)

    def read_now(self, text: str, *, lead_in: str = "", waivers: Sequence[Waiver] = ()) -> Analysis:
        request = Request(text, lead_in, tuple(waivers))
        analysis = self._ready.pop(request, None) or self._stored.fetch([request]).get(request)
        if analysis is None:
            analysis = super().read_now(text, lead_in=lead_in, waivers=waivers)
            self._stored.keep(request, analysis)
        return analysis

    def answer(
        self, text: str, finding: Finding, answer: str, *, lead_in: str = "", job: Job | None = None
    ) -> str:
        """JSON output tries the neighbours' deadlines as answers, which costs more than reading."""
        rewrite = self._stored.fetch_rewrite(text, lead_in, finding, answer)
        if rewrite is None:
            rewrite = super().answer(text, finding, answer, lead_in=lead_in, job=job)
            self._stored.keep_rewrite(text, lead_in, finding, answer, rewrite)
        return rewrite

    def save(self) -> None:
        self._stored.save()
