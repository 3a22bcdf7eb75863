"""The `clarifystl/…` requests that put the formulas to work: export, and verify against a log."""

from __future__ import annotations

from pathlib import Path

from clarifystl.lsp.context import Context, Json, parameter
from clarifystl.lsp.snapshot import Verdict, verdict_key


def export(context: Context, params: Json) -> Json:
    from clarifystl.exporting import export_review

    context.read_all()
    exported = export_review(context.review, parameter(params, "to", str))
    omitted = [{"label": label, "reason": reason} for label, reason in exported.omitted]
    return {"text": exported.text, "count": len(exported.labels), "omitted": omitted}


def verify(context: Context, params: Json) -> Json:
    from clarifystl.logs import read_log
    from clarifystl.verification import as_text, verify_review

    document = context.snapshot.document
    if params.get("log") is None:
        document.verdicts = {}
        return {"requirements": [], "summary": ""}
    context.read_all()
    path = (document.folder or Path()) / parameter(params, "log", str)
    context.job.report(f"Verifying against {path.name}")
    report = verify_review(
        context.review, read_log(path), checkpoint=context.job.raise_if_cancelled
    )
    document.verdicts = {
        verdict_key(outcome.reviewed): Verdict(outcome.verdict, as_text.headline(outcome))
        for outcome in report.outcomes
    }
    requirements = [
        {
            "label": outcome.reviewed.label,
            "range": context.positions.range_json(outcome.reviewed.requirement.span),
            "verdict": outcome.verdict,
            "message": as_text.headline(outcome),
        }
        for outcome in report.outcomes
    ]
    return {"requirements": requirements, "summary": as_text.summary(report)}
