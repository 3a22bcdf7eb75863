"""The JSON that every command prints. Keys may be added, but never renamed or removed."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from clarifystl.common.codes import PROPOSED, SEVERITIES, UNREAD
from clarifystl.loop import meaning, offers
from clarifystl.loop.approval import Approved
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import STATUSES, Dossier, Review
from clarifystl.output.findings import ReportItem, Totals, by_requirement, findings_of
from clarifystl_models.analysis import Option, Sentence, Span
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula

Json: TypeAlias = dict[str, Any]


def stl_of(formula: Formula | None) -> str | None:
    return None if formula is None else to_text(formula)


def _words(text: str, span: Span) -> str:
    return text[span.start : span.end]


def _option(option: Option) -> Json:
    return {"label": option.label, "rewrite": option.rewrite, "stl": stl_of(option.formula)}


def _sentence(text: str, sentence: Sentence) -> Json:
    return {
        "text": _words(text, sentence.span),
        "status": sentence.status,
        "stl": stl_of(sentence.formula),
        "proposal": stl_of(sentence.proposal),
        "parts": [{"text": _words(text, p.span), "stl": p.stl} for p in sentence.parts if p.stl],
        "reason": sentence.reason,
        "stopped_at": sentence.stopped_at and _words(text, sentence.stopped_at),
        "rewording": sentence.rewording and _option(sentence.rewording),
    }


def _approval(approved: Approved) -> Json:
    by, date, reason, state, _ = approved
    return {"by": by, "date": date, "reason": reason or None, "state": state}


def _finding(review: Review, dossier: Dossier, diagnostic: Diagnostic) -> Json:
    line, column = review.lines.locate(dossier.source_span(diagnostic).start)
    options = offers.options(review, dossier, diagnostic.finding) if diagnostic.finding else []
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "phrase": dossier.phrase(diagnostic),
        "question": diagnostic.message,
        "line": line + 1,
        "column": column + 1,
        "options": [_option(option) for option in options],
        "related": [
            {"id": other.id, "line": other.line, "message": note}
            for other, note in diagnostic.related
        ],
    }


def requirement_json(
    review: Review, dossier: Dossier, diagnostics: Sequence[Diagnostic] | None = None
) -> Json:
    diagnostics = dossier.diagnostics if diagnostics is None else diagnostics
    requirement, analysis, stored = dossier.requirement, dossier.analysis, dossier.stored
    text, sentences, status = analysis.text, analysis.sentences, analysis.status
    formula, proposal = analysis.formula, analysis.proposal
    interpreted, approved = dossier.interpretation, dossier.approval
    meant = formula or proposal
    return {
        "id": requirement.id,
        "line": requirement.line,
        "place": requirement.place or requirement.origin or None,
        "text": requirement.text,
        "interpretation": interpreted and {"text": interpreted.text, "state": interpreted.state},
        "status": status,
        "off": dossier.off,
        "stl": stl_of(formula),
        "proposal": stl_of(proposal),
        "read_back": meant and meaning.in_english(meant, analysis, review.glossary),
        "covers": meant and list(analysis.coverage),
        "assumptions": meaning.assumptions(analysis),
        "set_aside": meaning.set_aside(analysis),
        "reason": next((s.reason for s in sentences if s.status == status and s.reason), None),
        "stored": stored
        and {"stl": stored.text, "state": stored.state, "by_person": stored.by_person},
        "approval": approved and _approval(approved),
        "sentences": [_sentence(text, sentence) for sentence in sentences],
        "findings": [_finding(review, dossier, p) for p in diagnostics if p.is_finding],
        # The status and the sentences already tell what is unread or proposed.
        "hints": [
            _finding(review, dossier, d)
            for d in dossier.diagnostics
            if not d.is_finding and d.code not in (UNREAD, PROPOSED)
        ],
    }


def file_json(review: Review) -> Json:
    requirements = [requirement_json(review, dossier) for dossier in review.requirements]
    skipped = _skipped(review, by_requirement(findings_of(review)))
    return {"path": review.path, "requirements": requirements, "skipped": skipped}


def _skipped(review: Review, shown: Mapping[Dossier, Sequence[Diagnostic]]) -> list[Json]:
    return [
        {"place": each.requirement.place or None} | _finding(review, each, diagnostic)
        for each in review.skipped
        for diagnostic in each.diagnostics
        if not diagnostic.is_finding or diagnostic in shown.get(each, ())
    ]


def print_json(value: object) -> None:
    # ASCII, so that it is the same JSON in whatever code page the console has.
    print(json.dumps(value))


class JsonWriter:
    def __init__(self) -> None:
        self._files: list[Json] = []

    def add(self, review: Review, findings: Sequence[ReportItem]) -> None:
        shown = by_requirement(findings)
        requirements = [requirement_json(review, each, shown[each]) for each in review.requirements]
        skipped = _skipped(review, shown)
        self._files.append({"path": review.path, "requirements": requirements, "skipped": skipped})

    def finish(self, totals: Totals) -> None:
        summary = {
            "statuses": {status: totals.statuses[status] for status in STATUSES},
            "findings": {severity: totals.severities[severity] for severity in SEVERITIES},
            "in_baseline": totals.in_baseline,
            "off": totals.standings["off"],
        }
        print_json({"files": self._files, "summary": summary})
