"""The `clarifystl/…` requests that put the formulas to work: export, verify and report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from clarifystl.common.errors import UserError
from clarifystl.lsp.context import Context, Json, parameter
from clarifystl.lsp.snapshot import Verdict, verdict_key

if TYPE_CHECKING:
    from clarifystl.verification import Outcome, Report


def export(context: Context, params: Json) -> Json:
    from clarifystl.exchange.exporting import export_review

    context.read_all()
    exported = export_review(context.review, parameter(params, "to", str))
    omitted = [{"label": label, "reason": reason} for label, reason in exported.omitted]
    return {"text": exported.text, "count": len(exported.labels), "omitted": omitted}


def _path(context: Context, name: str) -> Path:
    return (context.snapshot.document.folder or Path()) / name


def _judged(context: Context, params: Json) -> Report:
    from clarifystl.verification import Campaign, find_logs, verify_campaign

    def progress(message: str, done: float | None) -> None:
        context.job.raise_if_cancelled()
        context.job.report(message, done)

    given = params.get("log") or []
    names = given if isinstance(given, list) else [given]
    if not all(isinstance(name, str) for name in names):
        raise UserError("The parameter “log” must be a path, or a list of paths.")
    context.read_all()
    logs = find_logs([_path(context, name) for name in names], but=[Path(context.review.path)])
    runs = [tuple(logs)] if logs and params.get("join") else [(log,) for log in logs]
    return verify_campaign([context.review], Campaign(runs, cache=context.cache, report=progress))


def _verdict(outcome: Outcome) -> Verdict:
    from clarifystl.verification import as_text

    run = outcome.runs[outcome.deciding or 0]
    notes = (*as_text.remarks(outcome), *(run.notes if outcome.stl else ()))
    lens = f"{as_text.verdict_of(outcome)} in {as_text.log_name(outcome)}"
    lens += f" and {len(outcome.runs) - 1} more runs" if len(outcome.runs) > 1 else ""
    told = (as_text.for_an_editor(outcome), *(f"Note: {note.rstrip('.')}" for note in notes))
    return Verdict(outcome.verdict, ". ".join(told), lens, notes, outcome.worst.mismatch)


def verify(context: Context, params: Json) -> Json:
    from clarifystl.verification import as_text
    from clarifystl.verification.picking import open_choices

    document = context.snapshot.document
    document.verdicts = {}  # first, so that they go if this log cannot be read
    if not params.get("log"):
        return {"requirements": [], "summary": ""}
    report = _judged(context, params)
    choices = open_choices(report, report.reviews[0])
    read_none = len(report.errors) == len(report.runs)
    if read_none and not (choices and params.get("offer")):
        raise UserError(report.errors[0])
    verdicts = [] if read_none else [(o.dossier, o, _verdict(o)) for o in report.outcomes]
    document.verdicts = {verdict_key(dossier): verdict for dossier, _, verdict in verdicts}
    requirements = [
        {
            "label": dossier.label,
            "range": context.positions.range_json(dossier.requirement.span),
            "verdict": verdict.verdict,
            "proposed": outcome.is_proposal,
            "message": verdict.message,
            "notes": verdict.notes,
        }
        for dossier, outcome, verdict in verdicts
    ]
    notes = [note for run in report.runs for note in run.notes] if len(report.runs) == 1 else []
    return {
        "requirements": requirements,
        "summary": " ".join((as_text.summary(report), *notes)),
        "text": as_text.text(report),
        "errors": report.errors,
        "choices": [choice._asdict() for choice in choices],
    }


def bind(context: Context, params: Json) -> Json:
    from clarifystl.verification.picking import save_pick

    document, setting = context.snapshot.document, parameter(params, "setting", str)
    if setting not in ("channel", "time", "time_unit", "dbc"):
        raise UserError("The setting must be channel, time, time_unit or dbc.")
    if (folder := document.root or document.folder) is None:
        raise UserError("Save the document first, so that the settings have a folder.")
    signal = parameter(params, "signal", str) if setting == "channel" else ""
    value = parameter(params, "value", str)
    value = str(_path(context, value)) if setting == "dbc" else value
    return {"file": str(save_pick(context.review, folder, setting, value, signal))}


def report(context: Context, params: Json) -> Json:
    from clarifystl.documents import write_atomically
    from clarifystl.verification import as_html, as_text, evidence_pack

    output = _path(context, parameter(params, "output", str))
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError("The report's name must end in .html.")
    judged = _judged(context, params)
    job = context.job if context.options.solver else None
    pack = evidence_pack.pack_for(judged, context.cache, job)
    write_atomically(output, as_html.page(judged, pack).encode())
    return {"summary": as_text.summary(judged) if judged.runs else "", "errors": judged.errors}
