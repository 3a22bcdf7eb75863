"""What a request's handler works with: one version of one document, and who is asking."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from lsprotocol import types

from clarifystl.common.errors import UserError
from clarifystl.documents import Edit
from clarifystl.documents.model import in_order
from clarifystl.loop.english import in_english
from clarifystl.loop.review import Dossier, Review
from clarifystl.lsp.client import Client, Options
from clarifystl.lsp.positions import Positions
from clarifystl.lsp.snapshot import Snapshot
from clarifystl_models.analysis import Analysis, Finding
from clarifystl_models.cache import Cache
from clarifystl_models.engines import CancelledError, Job, suggestions
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")

CHANGED = "The document has changed meanwhile. Try again."
_SOLVER_PATIENCE = 3.0  # seconds that a hover or a menu waits for an example


def parameter(params: Json, name: str, kind: type[T], default: T | None = None) -> T:
    value = params.get(name)
    if value is None and default is not None:
        return default
    if type(value) is not kind:
        raise UserError(f"The parameter “{name}” must be of type {kind.__name__}.")
    return value


def position_in(params: Json) -> types.Position:
    given = parameter(params, "position", dict)
    line, character = parameter(given, "line", int), parameter(given, "character", int)
    if not 0 <= min(line, character) <= max(line, character) < 2**31:
        raise UserError("The position is out of range.")
    return types.Position(line, character)


@dataclass
class Context:
    snapshot: Snapshot
    client: Client
    options: Options
    job: Job
    _review: Review | None = None

    @property
    def uri(self) -> str:
        return self.snapshot.document.uri

    @property
    def positions(self) -> Positions:
        return self.snapshot.positions

    @property
    def cache(self) -> Cache:
        return self.snapshot.session.engines.cache

    @property
    def review(self) -> Review:
        # Not a cached_property, which in Python 3.11 would make all documents wait for this one.
        if self._review is None:
            self._review = self.snapshot.review(self.job)
        return self._review

    def read_all(self) -> list[Dossier]:
        self.snapshot.read_review(self.job)
        return self.review.requirements

    def on_lines(self, start: int, end: int) -> list[Dossier]:
        return self.review.within(*self.positions.whole_lines(start, end))

    def under(self, position: types.Position) -> Dossier | None:
        offset = self.positions.offset(position)
        return self.review.at(offset) or next(iter(self.on_lines(offset, offset)), None)

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        changes = [
            types.TextEdit(self.positions.range((start, end)), text)
            for start, end, text in in_order(edits)
        ]
        if not self.client.can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={self.uri: changes})
        document = types.OptionalVersionedTextDocumentIdentifier(
            uri=self.uri, version=self.snapshot.version
        )
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])

    def formula_json(self, formula: Formula | None, analysis: Analysis) -> Json:
        english = formula and in_english(formula, analysis, self.review.glossary)
        return {"stl": formula and to_text(formula), "readBack": english}

    def solved(self, ask: Callable[[Job], T]) -> T | None:
        """The solver's reply, unless it is turned off or keeps the user waiting."""
        if not self.options.solver:
            return None
        job = Job()
        timer = threading.Timer(_SOLVER_PATIENCE, job.cancel)
        timer.start()
        try:
            return ask(job)
        except CancelledError:
            return None
        finally:
            timer.cancel()

    def reference(self, dossier: Dossier | None = None, finding: Finding | None = None) -> Json:
        """Names a requirement, or one of its questions, in this version of the document."""
        reference: Json = {"uri": self.uri, "version": self.snapshot.version}
        if dossier:
            reference["requirement"] = self.review.index_at(dossier.requirement.extent.start)
        if dossier and finding:
            # Not an index: a model's findings may be merged in while the user is typing.
            reference["finding"] = f"{finding.code}:{finding.span.start}:{finding.span.end}"
            if finding.engine == suggestions.ENGINE:  # several may point at the whole sentence
                reference["finding"] += f":{finding.phrase}"
        return reference

    def place(self, dossier: Dossier) -> Json:
        start = self.positions.range_json(dossier.requirement.span)["start"]
        return {"uri": self.uri, "position": start}

    def require_version(self, reference: Json) -> None:
        if parameter(reference, "version", int) != self.snapshot.version:
            raise UserError(CHANGED)

    def requirement(self, reference: Json) -> Dossier:
        self.require_version(reference)
        index = parameter(reference, "requirement", int)
        if not 0 <= index < len(self.review.requirements):
            raise UserError(CHANGED)
        return self.review.requirements[index]

    def question(self, reference: Json) -> tuple[Dossier, Finding]:
        dossier = self.requirement(reference)
        for finding in dossier.analysis.findings:
            if self.reference(dossier, finding)["finding"] == reference.get("finding"):
                return dossier, finding
        raise UserError("This question is no longer open.")
