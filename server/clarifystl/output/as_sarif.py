"""SARIF 2.1.0, for code scanning services."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from clarifystl.common.codes import CODES, MISSING_DEADLINE
from clarifystl.documents import Requirement
from clarifystl.loop.review import Review, label_of
from clarifystl.output.as_json import Json, print_json
from clarifystl.output.findings import ReportItem, Totals, hints_of, region_of, relative_path
from clarifystl_models.analysis import Span

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}
_RULES = [code for code in CODES if code != MISSING_DEADLINE]


def _message(text: str) -> Json:
    # In SARIF, "[words](target)" is a link, and a requirement's text must stay text.
    return {"text": text.replace("](", "\\](")}


def _artifact(path: str | Path) -> Json:
    shown = relative_path(path)
    uri = shown.as_uri() if shown.is_absolute() else quote(os.fsencode(shown.as_posix()))
    return {"artifactLocation": {"uri": uri}}


def _location(review: Review, artifact: Json, requirement: Requirement, span: Span) -> Json:
    region = {"startLine": 1}  # GitHub requires a line, even of a file that has none
    if not requirement.place:
        keys = ("startLine", "startColumn", "endLine", "endColumn")
        region = dict(zip(keys, region_of(review, span), strict=True))
    location: Json = {"physicalLocation": artifact | {"region": region}}
    if name := requirement.place or requirement.id:
        location["logicalLocations"] = [{"name": name}]
    return location


def _rule(code: str) -> Json:
    severity, meaning = CODES[code]
    return {
        "id": code,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": meaning},
        "help": {"text": meaning},
        "defaultConfiguration": {"level": _LEVELS[severity]},
    }


class SarifWriter:
    def __init__(self) -> None:
        self._results: list[Json] = []
        self._hints: list[Json] = []

    def add(self, review: Review, findings: Sequence[ReportItem]) -> None:
        artifact = _artifact(review.path)
        # Not results, which a service would count as alerts; but a report must not hide them.
        for hint in hints_of(review):
            span = hint.dossier.source_span(hint.diagnostic)
            self._hints.append(
                {
                    "level": "note",
                    "associatedRule": {"id": hint.diagnostic.code},
                    "message": _message(hint.message),
                    "locations": [_location(review, artifact, hint.dossier.requirement, span)],
                }
            )
        seen: Counter[str] = Counter()
        for found in findings:
            dossier, diagnostic = found
            fingerprint = found.fingerprint
            seen[fingerprint] += 1
            span = dossier.source_span(diagnostic)
            related = [
                _location(review, artifact, other, other.span)
                | {"id": number, "message": _message(f"{label_of(other)}: {note}")}
                for number, (other, note) in enumerate(diagnostic.related, 1)
            ]
            result = {
                "ruleId": diagnostic.code,
                "level": _LEVELS[diagnostic.severity],
                "message": _message(found.message),
                "locations": [_location(review, artifact, dossier.requirement, span)],
                "partialFingerprints": {"clarifystl/v1": f"{fingerprint}:{seen[fingerprint]}"},
            }
            self._results.append(result | ({"relatedLocations": related} if related else {}))

    def finish(self, totals: Totals) -> None:
        failures = [
            {
                "level": "error",
                "message": _message(message),
                "locations": [{"physicalLocation": _artifact(path)}],
            }
            for path, message in totals.errors
        ]
        rules = list(map(_rule, _RULES))
        driver = {"name": "ClarifySTL", "version": version("clarifystl"), "rules": rules}
        invocation = {
            "executionSuccessful": not failures,
            "toolExecutionNotifications": failures + self._hints,
        }
        run = {
            "tool": {"driver": driver},
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        print_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})
