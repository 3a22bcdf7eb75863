"""Steps that are named in JSON and carried out later: when an action is chosen, or a lens run."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from clarifystl.common.errors import UserError
from clarifystl.documents import Edit
from clarifystl.loop import edits, meaning
from clarifystl.loop.analyst import request_for
from clarifystl.loop.definitions import definition_from, save_definition
from clarifystl.loop.review import Dossier, Review
from clarifystl.lsp.context import Context, Json, parameter
from clarifystl_models.analysis import Finding, UnsettledError
from stl_grammar.printer import to_text

APPLY = "clarifystl.apply"
DEFAULT_REASON = "meant as written"


class Outcome(NamedTuple):
    edits: list[Edit]
    message: str = ""
    confirm: bool = False  # the message is a question, and the edits wait for a yes
    recheck: bool = False


def step(
    context: Context,
    name: str,
    dossier: Dossier | None = None,
    finding: Finding | None = None,
    **details: object,
) -> Json:
    return {"step": name, **context.reference(dossier, finding), **details}


def command(title: str, named: Json) -> types.Command:
    return types.Command(title=title, command=APPLY, arguments=[named])


def in_scope(context: Context, dossier: Dossier, scope: str) -> list[Dossier]:
    if scope == "file":
        return context.read_all()
    if scope == "section":
        return context.review.section_of(dossier)
    raise UserError(f"“{scope}” is not a scope.")


def glossary_folder(context: Context) -> Path:
    """Where a project that has no settings file gets one."""
    document = context.snapshot.document
    if (folder := document.root or document.folder) is None:
        raise UnsettledError("Save the document first, so that the glossary has a folder.")
    return folder


def define(context: Context, dossier: Dossier, finding: Finding, typed: str) -> str:
    """Writes the settings file itself: left in an unsaved buffer, a definition would not count."""
    definition = definition_from(context.review, dossier, finding, typed)
    saved = save_definition(context.review, definition, glossary_folder(context))
    context.snapshot.document.definitions.append(saved)
    return f"“{definition.term}” now means {definition.meaning} ({saved.file})."


def accepted(review: Review, dossier: Dossier, named: Json) -> list[Edit]:
    """A model's result may have come in since `stl` was shown, in the same version."""
    if dossier.proposal is None or named.get("stl") != to_text(dossier.proposal):
        raise UserError("The proposal has changed meanwhile. Look at it again.")
    return edits.accept(review, dossier)


def _on_question(context: Context, name: str, named: Json) -> Outcome:
    review = context.review
    dossier, finding = context.question(named)
    if name == "openLine":
        return Outcome(edits.open_answer_line(review, dossier, finding))
    if name == "waiveAll":
        alike = [(r, f) for r in context.read_all() for f in r.questions]
        alike = [(r, f) for r, f in alike if edits.is_alike(finding, f)]
        return Outcome(edits.waive_all(review, alike, DEFAULT_REASON))
    typed = parameter(named, "answer", str)
    if name == "answerAll":
        scope = in_scope(context, dossier, parameter(named, "scope", str))
        safe = edits.safe_unseen(scope, dossier, finding)
        texts = edits.answered_alike(review, safe, finding, typed, context.job)
        return Outcome(edits.rewrite_all(review, texts))
    if name == "define":
        message = define(context, dossier, finding, typed)
        return Outcome(edits.close_answer_line(review, dossier), message, recheck=True)
    if name == "answerByModel":
        text = review.answer(dossier, finding, typed, job=context.job)
        return Outcome(edits.rewrite(review, dossier, text), f"Rewrite as “{text}”?", confirm=True)
    raise UserError(f"“{name}” is not a step.")


def carry_out(context: Context, named: Json) -> Outcome:
    context.require_version(named)
    review, name = context.review, parameter(named, "step", str)
    if name == "insertAll":
        return Outcome(edits.insert(review, context.read_all()))
    dossier = context.requirement(named)
    if name == "insert":
        return Outcome(edits.insert(review, [dossier]))
    if name == "accept":
        return Outcome(accepted(review, dossier, named))
    if name == "consult":
        context.job.again = True
        review.analyst.consult([request_for(dossier.requirement)], context.job)
        return Outcome([], recheck=True)
    if name == "describe":
        shown = meaning.shown_formula(dossier)
        if shown is None:
            return Outcome([], f"No formula: {dossier.why_no_formula}")
        return Outcome([], meaning.in_english(shown.formula, dossier.analysis, review.glossary))
    try:
        return _on_question(context, name, named)
    except UnsettledError as error:
        raise UserError(str(error)) from error
