"""The `clarifystl/…` requests that take a requirement from a proposal or a form to its approval."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial

from clarifystl.common.errors import UserError
from clarifystl.loop import edits, meaning
from clarifystl.loop import form as guided
from clarifystl.loop.review import Dossier
from clarifystl.lsp import steps
from clarifystl.lsp.context import CHANGED, Context, Json, parameter, position_in
from clarifystl_models.analysis import UnsettledError
from clarifystl_models.engines.suggestions import suggested_text


def proposal_json(context: Context, dossier: Dossier) -> Json:
    reading = meaning.shown_reading(context.review, dossier)
    return {
        **waiting_json(context, dossier),
        **context.formula_json(dossier.proposal, reading),
        "wording": suggested_text(dossier.analysis),
        "parts": [{"text": words, "stl": stl} for words, stl in meaning.parts(reading)],
        "assumptions": meaning.assumptions(reading),
        "setAside": meaning.set_aside(reading),
        "doubts": meaning.doubts(dossier.analysis),
    }


def waiting_json(context: Context, dossier: Dossier) -> Json:
    return {
        "ref": context.reference(dossier),
        "label": dossier.label,
        "text": dossier.text,
        "range": context.positions.range_json(dossier.requirement.span),
    }


def form_json(context: Context, dossier: Dossier) -> Json:
    values = asdict(guided.started(context.review, dossier))
    return {
        "fields": [field._asdict() | {"value": values[field.name]} for field in guided.FIELDS],
        "signals": guided.signal_names(context.review),
    }


def accept(context: Context, params: Json) -> Json:
    changes = steps.accepted(context.review, context.requirement(params), params)
    return {"edit": context.workspace_edit(changes)}


def dismiss(context: Context, params: Json) -> Json:
    changes = edits.dismiss(context.review, context.requirement(params))
    return {"edit": context.workspace_edit(changes)}


def approve(context: Context, params: Json) -> Json:
    by, reason = parameter(params, "by", str), parameter(params, "reason", str, "")
    try:
        changes = edits.approve(context.review, [context.requirement(params)], by, reason)
    except UnsettledError as error:
        raise UserError(str(error)) from error
    return {"edit": context.workspace_edit(changes)}


def form(context: Context, params: Json) -> Json:
    """Changes nothing, so it can follow each key. Edits elsewhere in the document do it no harm."""
    review, dossier = context.review, context.under(position_in(params))
    if dossier is None or dossier.text != parameter(params, "text", str):
        raise UserError(CHANGED)
    try:
        tried = guided.tried(review, dossier, guided.filled_in(parameter(params, "values", dict)))
    except UnsettledError as error:
        return {"ok": False, "reason": str(error), "wording": None}
    if tried.complaint:
        return {"ok": False, "reason": tried.complaint, "wording": tried.wording}
    traces = None
    if tried.formula is not None and parameter(params, "traces", bool, False):
        ask = partial(meaning.example_traces, review, tried.reading, tried.formula, context.cache)
        traces = context.solved(ask)
    passing, failing = traces or (None, None)
    return {
        "ok": True,
        "wording": tried.wording,
        "status": tried.reading.status,
        **context.formula_json(tried.formula, tried.reading),
        "questions": [finding.question for finding in tried.reading.findings],
        "assumptions": meaning.assumptions(tried.reading),
        "setAside": meaning.set_aside(tried.reading),
        "difference": tried.difference or None,
        "passing": passing,
        "failing": failing,
        "edit": context.workspace_edit(edits.adopt(review, dossier, tried.wording)),
    }
