"""Reads the requirements of an open document, from the disk cache where it has them."""

from __future__ import annotations

from collections.abc import Sequence

from clarifystl.batch.readings import SLICE, ReadingCache
from clarifystl.documents import Requirement
from clarifystl.loop.analyst import Analyst, request_for
from clarifystl_models.cache import Cache
from clarifystl_models.engines import Job

# A few new texts among known ones are being typed. The cache has none of them, and wants none.
_TYPED = 3


def read_ahead(
    analyst: Analyst, requirements: Sequence[Requirement], cache: Cache, job: Job
) -> None:
    """Until the analyst knows them all. What a cancelled job has read is kept."""
    requests = dict.fromkeys(map(request_for, requirements))
    new = [request for request in requests if not analyst.knows(request)]
    if not new or (len(new) <= _TYPED and not analyst.is_new):
        return
    stored = ReadingCache(analyst.engine.glossary, cache)
    try:
        for start in range(0, len(new), SLICE):
            part = new[start : start + SLICE]
            found = stored.fetch(part)
            for done, request in enumerate(part, len(requests) - len(new) + start):
                job.raise_if_cancelled()
                job.report("Reading requirements", done / len(requests))
                if analyst.knows(request):  # by now, through another thread
                    continue
                if (reading := found.get(request)) is None:
                    reading = analyst.read_afresh(request)
                    stored.keep(request, reading)
                analyst.learn(request, reading)
    finally:
        stored.save()
