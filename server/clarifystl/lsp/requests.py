"""The `clarifystl/…` requests of the dialogue, for a client that has input boxes and a panel."""

from __future__ import annotations

from functools import partial

from clarifystl.common.errors import UserError
from clarifystl.loop import edits, meaning, offers
from clarifystl.loop.definitions import affected_by, definition_from, file_for, take_back
from clarifystl.loop.diagnostics import asked
from clarifystl.loop.review import Dossier, term_of
from clarifystl.lsp import accepting, steps
from clarifystl.lsp.context import Context, Json, parameter, position_in
from clarifystl.lsp.machines import machines_json
from clarifystl_models.analysis import Finding, Option, UnsettledError


def _question(context: Context, dossier: Dossier, finding: Finding) -> Json:
    return {
        "ref": context.reference(dossier, finding),
        "label": dossier.label,
        "text": dossier.text,
        "range": context.positions.range_json(dossier.span_of(finding.span)),
        "code": finding.code,
        "phrase": finding.phrase,
        "question": asked(finding),
        "kind": "ambiguous" if finding.code.startswith("ambiguous") else "vague",
        "missingDeadline": finding.missing_deadline,
        "definable": finding.definable,
        "term": term_of(finding),
    }


def _option(context: Context, dossier: Dossier, option: Option) -> Json:
    analysis = context.review.reread(dossier, option.rewrite)
    formula = context.formula_json(option.formula, analysis)
    proposed = option.formula is not None and analysis.formula is None
    return {"label": option.label, "rewrite": option.rewrite, "proposed": proposed, **formula}


def _trace(
    context: Context, dossier: Dossier, finding: Finding, among: list[int] | None = None
) -> object:
    review, cache = context.review, context.cache
    return context.solved(
        lambda job: meaning.trace_question(review, dossier, finding, cache, job, among)
    )


def questions(context: Context, _: Json) -> Json:
    requirements = context.read_all()
    # An answer would replace a stale interpretation, so that is listed as stale first.
    askable = [dossier for dossier in requirements if not dossier.has_stale_interpretation]
    return {
        "version": context.snapshot.version,
        "questions": [_question(context, r, f) for r in askable for f in r.questions],
        "insertable": sum(edits.formula_to_insert(r) is not None for r in requirements),
        "proposals": [
            accepting.proposal_json(context, r) for r in requirements if r.proposal and not r.off
        ],
        "unread": [
            accepting.waiting_json(context, r) for r in requirements if r.standing == "unread"
        ],
        "stale": [
            accepting.waiting_json(context, r) for r in requirements if r.standing == "stale"
        ],
    }


def question(context: Context, params: Json) -> Json:
    review = context.review
    dossier, finding = context.question(params)
    options = [
        _option(context, dossier, option)
        | {"edit": context.workspace_edit(edits.rewrite(review, dossier, option.rewrite))}
        for option in offers.options(review, dossier, finding)
    ]
    trace = _trace(context, dossier, finding, parameter(params, "among", list, []) or None)
    # Only counted: to write an answer into them all takes as long as reading the document.
    asking = {
        scope: len(edits.asking_alike(steps.in_scope(context, dossier, scope), finding)) or 1
        for scope in ("section", "file")
    }
    more = {"options": options, "trace": trace, "asking": asking}
    return _question(context, dossier, finding) | more


def _alike(context: Context, other: Dossier, text: str, asked: Dossier, finding: Finding) -> Json:
    return {
        "requirement": context.reference(other)["requirement"],
        "label": other.label,
        "text": other.text,
        "rewrite": text,
        "sure": other is asked or edits.is_surely_placed(other, finding),
    }


def _answered(context: Context, params: Json) -> Json:
    review, job = context.review, context.job
    dossier, finding = context.question(params)
    typed, final = parameter(params, "answer", str), parameter(params, "final", bool, False)
    job.allow_llm = final
    text = review.answer(dossier, finding, typed, job=job)
    texts, offered = [(dossier, text)], []
    if (scope := parameter(params, "scope", str, "requirement")) != "requirement":
        within = steps.in_scope(context, dossier, scope)
        alike = edits.answered_alike(review, within, finding, typed, job) or texts
        offered = [_alike(context, other, new, dossier, finding) for other, new in alike]
        only = parameter(params, "only", list, [o["requirement"] for o in offered if o["sure"]])
        texts = [pair for pair, o in zip(alike, offered, strict=True) if o["requirement"] in only]
    analysis = review.reread(dossier, text, job if final else None)
    result = {"ok": True, "rewrite": text, "status": analysis.status, "count": len(texts)}
    result |= {
        "alike": offered,
        "proposed": analysis.formula is None and analysis.proposal is not None,
    }
    result |= context.formula_json(analysis.formula or analysis.proposal, analysis)
    if not parameter(params, "define", bool, False):
        return result | {"edit": context.workspace_edit(edits.rewrite_all(review, texts))}
    definition, folder = (
        definition_from(review, dossier, finding, typed),
        steps.glossary_folder(context),
    )
    if parameter(params, "reach", bool, False):
        affected = affected_by(review, dossier, definition, folder, job)
        result |= {
            "file": str(file_for(review, folder)),
            "affected": [a._asdict() for a in affected],
        }
    saved = steps.define(context, dossier, finding, typed) if final else None
    return result | {"rewrite": dossier.text, "edit": None, "saved": saved}


def answer(context: Context, params: Json) -> Json:
    try:
        return _answered(context, params)
    except UnsettledError as error:
        return {"ok": False, "reason": str(error)}


def undefine(context: Context, params: Json) -> Json:
    """Takes back the last definition that was made from this document."""
    saved = context.snapshot.document.definitions
    if not saved or parameter(params, "term", str).lower().split() != saved[-1].term.split():
        raise UserError("Only the last definition can be undone here. Edit the settings file.")
    take_back(saved[-1])
    return {"file": str(saved.pop().file)}


def waive(context: Context, params: Json) -> Json:
    reason = parameter(params, "reason", str, "").strip() or steps.DEFAULT_REASON
    changes = edits.waive(context.review, *context.question(params), reason)
    return {"edit": context.workspace_edit(changes)}


def insert(context: Context, params: Json) -> Json:
    if params.get("position") is None:
        requirements = context.read_all()
    else:
        requirements = list(filter(None, [context.under(position_in(params))]))
    changes = edits.insert(context.review, requirements)
    count = sum(edits.formula_to_insert(dossier) is not None for dossier in requirements)
    return {"count": count, "edit": context.workspace_edit(changes) if changes else None}


def explain(context: Context, params: Json) -> Json | None:
    dossier = context.under(position_in(params))
    if dossier is None:
        return None
    analysis, shown = (
        meaning.shown_reading(context.review, dossier),
        meaning.shown_formula(dossier),
    )
    engines = context.snapshot.session.engines.config
    formula = context.formula_json(shown.formula if shown else None, analysis)
    in_text, in_stl = meaning.matching_parts(analysis, formula["stl"] or "")
    traces = None
    if shown:
        review, cache = context.review, context.cache
        traces = context.solved(partial(meaning.examples, review, dossier, shown.formula, cache))
    ambiguity = next((f for f in dossier.questions if f.code.startswith("ambiguous")), None)
    verdict = context.snapshot.document.verdict_of(dossier)
    return {
        "ref": context.reference(dossier),
        "label": dossier.label,
        "range": context.positions.range_json(dossier.requirement.extent),
        "status": dossier.status,
        "standing": dossier.standing,
        "text": dossier.text,
        "source": dossier.requirement.text if analysis.text != dossier.requirement.text else None,
        "approval": dossier.approval and dossier.approval.summary,
        "approvable": dossier.formula is not None and not dossier.is_approved,
        "accepted": shown is not None
        and shown.origin == "person"
        and shown.formula == analysis.proposal,
        "doubts": meaning.doubts(dossier.analysis) if dossier.proposal else [],
        "form": None if dossier.has_stale_interpretation else accepting.form_json(context, dossier),
        "consult": steps.step(context, "consult", dossier)
        if dossier.needs_wording and engines.uses_llm
        else None,
        **formula,
        "coverage": shown.coverage if shown else "",
        "origin": shown.origin if shown else None,
        "textSegments": [
            {"text": s.text, "part": s.part, "setAside": s.set_aside} for s in in_text
        ],
        "stlSegments": [{"text": s.text, "part": s.part} for s in in_stl],
        "assumptions": meaning.assumptions(analysis),
        "setAside": meaning.set_aside(analysis),
        "reasons": meaning.reasons(analysis),
        "problems": [
            {"code": d.code, "severity": d.severity, "message": d.message}
            for d in dossier.diagnostics
        ],
        "questions": [_question(context, dossier, finding) for finding in dossier.questions],
        "verdict": verdict.message if verdict else None,
        "readings": [
            _option(context, dossier, o)
            for o in offers.own_options(context.review, dossier, ambiguity)
        ]
        if ambiguity
        else [],
        "trace": _trace(context, dossier, ambiguity) if ambiguity else None,
        **(traces or {"passing": None, "failing": None, "undecided": []}),
        "machines": machines_json(context, dossier),
    }
