"""The commands as functions, for a notebook or a test suite. Import them from `clarifystl`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from clarifystl import documents
from clarifystl.api.results import (
    Example,
    Examples,
    Finding,
    Requirement,
    Result,
    Run,
    Verification,
    Violation,
)
from clarifystl.common.errors import UserError
from clarifystl.loop import meaning
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.output.as_json import requirement_json, stl_of
from clarifystl_models.analysis import UnsettledError
from clarifystl_models.engines import ConfigError, load_config

if TYPE_CHECKING:
    from clarifystl.verification import Outcome
    from clarifystl.verification.runs import Judged

FilePath: TypeAlias = str | os.PathLike[str]
Spec: TypeAlias = FilePath | Sequence[str]


def translate(
    text: str, *, answers: Sequence[str] = (), config: FilePath | None = None
) -> Requirement:
    """Read one requirement. Each of `answers` goes to the first question that is still open."""
    with _session(config) as session:
        review = session.review_text(text)
        for answer in [answers] if isinstance(answers, str) else answers:
            dossier = review.requirements[0]
            if not dossier.questions:
                raise UserError(f"no question is open for the answer “{answer}”")
            question = dossier.questions[0]
            try:
                rewritten = review.answer(dossier, question, answer, job=session.job())
            except UnsettledError as error:
                raise UserError(
                    f"“{answer}” does not settle “{question.phrase}”: {error}"
                ) from None
            review = session.review_text(rewritten)
        return _requirement(review, review.requirements[0])


def check(spec: Spec, *, solver: bool = True, config: FilePath | None = None) -> list[Requirement]:
    """The requirements of a file, or of a list of sentences, each with its findings."""
    with _session(config) as session:
        review = _review(session, spec)
        if solver:
            from clarifystl.loop.crosschecks import cross_check

            review = cross_check(review, session.engines.cache)
        return [_requirement(review, dossier) for dossier in review.requirements]


def verify(
    spec: Spec,
    log: FilePath | Sequence[FilePath] | Mapping[str, Any] | Any,
    *,
    time: str | None = None,
    time_unit: str | None = None,
    dbc: FilePath | Sequence[FilePath] = (),
    join: bool = False,
    config: FilePath | None = None,
) -> Verification:
    """Each requirement against files, folders or patterns, a dict of columns or a DataFrame."""
    from clarifystl.logs import Reading, log_from_columns
    from clarifystl.verification import Campaign, find_logs, verify_campaign, verify_log

    reading = Reading(time, time_unit, tuple(map(Path, _paths(dbc))))
    named = _paths(log)
    if not named and not hasattr(log, "items"):
        raise TypeError(f"log must be paths, a dict or a DataFrame, not {type(log).__name__}")
    with _session(config) as session:
        review = _review(session, spec)
        if named:
            files = find_logs(named, but=[Path(review.path)])
            runs = [tuple(files)] if join else [(file,) for file in files]
            report = verify_campaign([review], Campaign(runs, reading, session.engines.cache))
        else:
            report = verify_log(review, partial(log_from_columns, cast(Any, log)), reading)
        if len(report.errors) == len(report.runs):
            raise UserError(report.errors[0])
        return Verification(tuple(map(_result, report.outcomes)), report)


def _paths(given: object) -> list[FilePath]:
    listed: list[Any] = list(given) if isinstance(given, list | tuple | Iterator) else [given]
    return listed if all(isinstance(path, str | os.PathLike) for path in listed) else []


def _result(outcome: Outcome) -> Result:
    def violations(judged: Judged) -> tuple[Violation, ...]:
        return tuple(Violation(*violation) for violation in judged.violations)

    runs = tuple(
        Run(
            run.trace,
            one.verdict,
            one.reason or None,
            one.robustness,
            one.first_violation,
            violations(one),
        )
        for run, one in zip(outcome.runs, outcome.judged, strict=True)
    )
    return Result(
        _requirement(outcome.review, outcome.dossier),
        outcome.verdict,
        outcome.worst.reason or None,
        outcome.robustness,
        outcome.worst.first_violation,
        tuple(outcome.notes),
        violations(outcome.worst),
        runs,
        outcome.is_proposal,
    )


def export(spec: Spec, to: str, *, partial: bool = False, config: FilePath | None = None) -> str:
    """A file for `rtamt`, `breach`, `latex` or `json`. With `partial`, it may lack requirements."""
    from clarifystl.exchange.exporting import export_review

    with _session(config) as session:
        exported = export_review(_review(session, spec), to)
    if not exported.labels or (exported.omitted and not partial):
        reasons = "; ".join(f"{label}: {reason}" for label, reason in exported.omitted)
        raise UserError(f"cannot export: {reasons or 'there is no requirement about behaviour'}")
    return exported.text


def examples(text: str, *, config: FilePath | None = None) -> Examples:
    """A trace that meets one clear or proposed requirement, and a trace that breaks it."""
    from clarifystl.insight import draw

    with _session(config) as session:
        review = session.review_text(text)
        dossier = review.requirements[0]
        formula = dossier.formula or dossier.proposal
        if formula is None:
            raise UserError(f"the requirement has no formula: {dossier.why_no_formula}")
        cache, job = session.engines.cache, session.job()
        scenarios = meaning.example_traces(review, dossier, formula, cache, job)
    return Examples(*(Example(s["story"], draw(s["diagram"])) if s else None for s in scenarios))


@contextmanager
def _session(config: FilePath | None) -> Iterator[Session]:
    try:
        engines = load_config({})
    except ConfigError as error:
        raise UserError(str(error)) from error
    with Session(engines, None if config is None else Path(config), _warn) as session:
        yield session
    if session.failed:
        raise UserError(f"the {engines.engine} engine failed")


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=1)


def _review(session: Session, spec: Spec) -> Review:
    if isinstance(spec, str) and " " in spec and spec.rstrip().endswith("."):
        raise UserError("a string is taken for a path; put a sentence in a list")
    if isinstance(spec, str | os.PathLike):
        return session.review_file(Path(spec))
    document = documents.parse("\n".join(" ".join(text.split()) for text in spec), "lines")
    return session.review(document, session.settings_for(Path.cwd()))


def _requirement(review: Review, dossier: Dossier) -> Requirement:
    formula, analysis = dossier.formula, dossier.analysis
    findings = tuple(
        Finding(f["code"], f["phrase"], f["question"], tuple(o["label"] for o in f["options"]))
        for f in requirement_json(review, dossier)["findings"]
    )
    meant, approval = formula or dossier.proposal, dossier.approval
    is_read = meant == (analysis.formula or analysis.proposal)
    assumed = meaning.assumptions(analysis) if is_read else []
    return Requirement(
        dossier.label,
        dossier.requirement.text,
        dossier.status,
        stl_of(formula),
        None if meant is None else meaning.in_english(meant, analysis, review.glossary),
        dossier.why_no_formula or None,
        tuple(filter(None, (dossier.coverage_note, *assumed))),
        findings,
        stl_of(dossier.proposal),
        dossier.text if dossier.text != dossier.requirement.text else None,
        approval.by if approval and dossier.is_approved else None,
    )
