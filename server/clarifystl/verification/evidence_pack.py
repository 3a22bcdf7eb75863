"""What an assessor wants beside the verdicts: example traces, and exactly what was checked."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from clarifystl.documents import DocumentError, read_text
from clarifystl.formulas import quantities
from clarifystl.loop import meaning
from clarifystl.loop.review import Dossier, Review
from clarifystl.verification import example_plot
from clarifystl.verification.campaign import digest_of
from clarifystl.verification.checks import formula_to_judge
from clarifystl.verification.outcomes import Outcome, Report
from clarifystl_models.cache import Cache
from clarifystl_models.engines import Job
from clarifystl_models.units import UnitError


class Example(NamedTuple):
    passes: bool
    story: str
    svg: str


class Drawn(NamedTuple):
    examples: Sequence[Example] = ()
    undecided: Sequence[str] = ()  # why one is missing


class Pack(NamedTuple):
    version: str
    date: str
    inputs: Sequence[tuple[str, str | None]]  # with the SHA-256 of each
    examples: Mapping[Dossier, Drawn]


def pack_for(report: Report, cache: Cache | None = None, job: Job | None = None) -> Pack:
    """Examples, which need the solver, are made only if there is a job to report to."""
    from importlib.metadata import version

    cache = cache or Cache.disabled()
    examples = {}
    for done, outcome in enumerate(report.outcomes if job else ()):
        assert job
        job.raise_if_cancelled()
        job.report("Drawing examples", done / len(report.outcomes))
        examples[outcome.dossier] = _examples(outcome, cache, job)
    settings = (review.settings.path for review in report.reviews)
    paths = dict.fromkeys([*filter(None, settings), *report.inputs])
    inputs = [_document(review, cache) for review in report.reviews if review.path]
    inputs += [(_shown(path), digest_of(path, cache)) for path in paths]
    # So that a build can be repeated byte for byte.
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "")
    now = datetime.fromtimestamp(int(fixed), UTC) if fixed.isdecimal() else datetime.now(UTC)
    return Pack(version("clarifystl"), f"{now:%Y-%m-%d %H:%M} UTC", inputs, examples)


def _document(review: Review, cache: Cache) -> tuple[str, str | None]:
    path = Path(review.path)
    with suppress(DocumentError):
        if review.file or read_text(path).splitlines() == review.document.source.splitlines():
            return _shown(path), digest_of(path, cache)
    text = review.document.source.encode(errors="replace")
    return f"{_shown(path)} (as it stood in the editor, unsaved)", sha256(text).hexdigest()


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _examples(outcome: Outcome, cache: Cache, job: Job) -> Drawn:
    review, dossier = outcome.review, outcome.dossier
    if (formula := formula_to_judge(dossier)) is None:
        return Drawn()
    traces = meaning.examples(review, dossier, formula, cache, job)
    unit_of = {use.name: use.unit for use in dossier.analysis.signals}
    with suppress(UnitError):
        formula = quantities.with_constants(formula, review.glossary, unit_of)
    drawn = [
        Example(
            passes,
            found["story"],
            example_plot.svg(found["diagram"], example_plot.deadline_in(found["diagram"], formula)),
        )
        for passes, found in ((True, traces["passing"]), (False, traces["failing"]))
        if found
    ]
    return Drawn(drawn, traces["undecided"])
