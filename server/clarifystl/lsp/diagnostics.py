"""Diagnostics, as plain JSON: they are rebuilt on every keystroke, and must be quick."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from clarifystl.common.codes import SEVERITIES, Severity
from clarifystl.common.errors import UserError
from clarifystl.documents import Requirement
from clarifystl.loop import edits
from clarifystl.loop.diagnostics import Diagnostic, Related
from clarifystl.loop.interpretation import wording_of
from clarifystl.loop.review import Dossier, Review, label_of
from clarifystl.lsp.context import Context, Json
from clarifystl.lsp.snapshot import Mark, Marked
from clarifystl.settings import SettingsError
from clarifystl_models.analysis import Span, UnsettledError
from clarifystl_models.engines import Job

SOURCE = "clarifystl"
LEVELS = {severity: level for level, severity in enumerate(SEVERITIES, 1)}


def _diagnostic(where: Json, severity: Severity, code: str, message: str) -> Json:
    return {
        "range": where,
        "severity": LEVELS[severity],
        "code": code,
        "source": SOURCE,
        "message": message,
    }


def _whole_line(line: int) -> Json:
    return {"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}}


def of_settings(error: SettingsError) -> Json:
    return _diagnostic(_whole_line(error.line - 1), "error", "invalid-settings", error.reason)


def _as_lsp(context: Context, dossier: Dossier, diagnostic: Diagnostic) -> Json:
    positions = context.positions
    where = positions.range_json(dossier.source_span(diagnostic))
    sent = _diagnostic(where, diagnostic.severity, diagnostic.code, diagnostic.message)
    if diagnostic.related and (
        context.client.can("text_document.publish_diagnostics.related_information")
        or context.client.can("text_document.diagnostic.related_information")
    ):
        sent["relatedInformation"] = [
            {
                "location": {"uri": context.uri, "range": positions.range_json(other.span)},
                "message": f"{label_of(other)}: {note}",
            }
            for other, note in diagnostic.related
        ]
    return sent


def other_sides(review: Review) -> dict[Requirement, list[Diagnostic]]:
    """A conflict is reported once, but an editor shows it on each of its requirements."""
    mirrored: dict[Requirement, list[Diagnostic]] = {}
    for owner, diagnostics in review.solver_diagnostics.items():
        for diagnostic in (
            diagnostic for diagnostic in diagnostics if diagnostic.code == "conflict"
        ):
            for other, _ in diagnostic.related:
                message = (
                    f"This is in conflict with {label_of(owner)}, which says: {diagnostic.message}"
                )
                link = (Related(owner, "the other side of the conflict"),)
                span = Span(0, len(wording_of(other)))
                side = Diagnostic(diagnostic.code, diagnostic.severity, message, span, related=link)
                mirrored.setdefault(other, []).append(side)
    return mirrored


def _of_answer_line(context: Context, dossier: Dossier) -> Iterator[Json]:
    """Says, as the answer is typed, what it would do or why it does not do."""
    line = dossier.requirement.notes.answer
    if line is None:
        return
    finding = edits.asked_on_line(dossier)
    severity: Severity = "information"
    if finding is None:
        message = "This question is no longer open. Remove the line."
    elif not line.text.strip():
        message = f"{finding.question} Type the answer at the end of this line."
    else:
        try:
            text = context.review.answer(dossier, finding, line.text, job=Job(allow_llm=False))
            message = f"Apply this answer with a quick fix: “{text}”"
        except UnsettledError as error:
            severity, message = "warning", str(error)
    span = next(note.span for note in dossier.requirement.located_notes if note.value == line)
    yield _diagnostic(context.positions.range_json(span), severity, "answer", message)


def marks_of(context: Context, dossiers: Iterable[Dossier]) -> list[Mark]:
    """Of these requirements, and of what the document holds and is not read."""
    document, mirrored = context.snapshot.document, other_sides(context.review)
    marks = []
    for dossier in dossiers:
        requirement = dossier.requirement
        for diagnostic in (*dossier.diagnostics, *mirrored.get(requirement, ())):
            about = (requirement, *[other for other, _ in diagnostic.related])
            marks.append(Mark(about, _as_lsp(context, dossier, diagnostic)))
        if requirement.stored:
            marks += (Mark((requirement,), sent) for sent in _of_answer_line(context, dossier))
        verdict = document.verdict_of(dossier)
        if verdict and (verdict.verdict == "fail" or verdict.mismatch):
            where = context.positions.range_json(requirement.span)
            code = "unit-mismatch" if verdict.mismatch else "fail"
            marks.append(Mark((requirement,), _diagnostic(where, "error", code, verdict.message)))
    for left_out in context.review.skipped:
        marks += (Mark((), _as_lsp(context, left_out, each)) for each in left_out.diagnostics)
    return marks


def unchecked_from(context: Context, requirement: Requirement) -> Mark:
    """So that the rest of a document does not look clean while it is still being read."""
    where = context.positions.range_json(requirement.span)
    message = "From here on, requirements are not checked yet."
    return Mark((), _diagnostic(where, "information", "unchecked", message))


def of_document(context: Context) -> list[Json]:
    try:
        marks = marks_of(context, context.read_all())
    except UserError as error:
        context.snapshot.document.last_marked = None
        return [_diagnostic(_whole_line(0), "error", "invalid-document", str(error))]
    context.snapshot.document.last_marked = Marked(context.review, marks)
    return [mark.sent for mark in marks]


def status(context: Context, *, busy: bool) -> Json:
    """For a status bar."""
    review = context.review
    return {
        "uri": context.uri,
        "version": context.snapshot.version,
        "engine": review.engine.name,
        "total": len(review.requirements),
        "counts": review.counts(),
        "open": sum(bool(dossier.questions) for dossier in review.requirements),
        "standings": dict(review.standings()),
        "busy": busy,
    }
