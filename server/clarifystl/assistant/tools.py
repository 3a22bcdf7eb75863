"""What an assistant may do: read, try and propose, inside one folder. Docstrings are for it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from clarifystl.common.errors import UserError
from clarifystl.discovery import Selection, find_documents
from clarifystl.documents import DocumentError
from clarifystl.documents.common import limits
from clarifystl.loop import edits, form, meaning
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.output.as_json import Json, file_json, requirement_json, stl_of
from clarifystl.settings import DEFAULTS, Settings, settings_file_for
from clarifystl_models.analysis import Analysis
from clarifystl_models.engines import EngineConfig
from clarifystl_models.engines.drift import described, drift
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.rewording import check_wording
from clarifystl_models.engines.suggestions import complaint

# These could end the proposal, and begin a formula, an approval, or a comment that stops checks.
_LIKE_A_NOTE = re.compile(
    r"STL\W{0,3}(?::|interpretation|proposal|approved|waiver|answer)|\[#|¶", re.IGNORECASE
)


class _Confined(Session):
    """It knows no settings from outside the folder, and calls no model: the assistant is one."""

    def __init__(self, root: Path, config: EngineConfig) -> None:
        super().__init__(config)
        self._root = root

    def settings_for(self, folder: Path) -> Settings:
        file = settings_file_for(folder)
        inside = file is not None and file.resolve().is_relative_to(self._root)
        return super().settings_for(folder) if inside else DEFAULTS


class Tools:
    def __init__(self, root: Path, config: EngineConfig) -> None:
        self._root = root.resolve()
        self._config = config

    def check(self, path: str = ".") -> Json:
        """The requirements of a document or a folder: each one's status, formula and findings.

        `vague` and `ambiguous` ones have questions, which only their author can answer.
        `unread` and `proposed` ones may need a plainer wording: see `try_wording` and `propose`.
        """
        from clarifystl.loop.crosschecks import cross_check

        files, errors = [], []
        with self._session() as session:
            named = self._inside(path)
            for file in find_documents([named], Selection(settings_for=session.settings_for)):
                try:
                    review = cross_check(self._review(session, str(file)), session.engines.cache)
                except UserError as error:
                    if file == named:
                        raise
                    errors.append(str(error))
                    continue
                found = file_json(review)
                pairs = zip(review.requirements, found["requirements"], strict=True)
                files.append(found | {"requirements": [_brief(*pair) for pair in pairs]})
        return {"files": files, "errors": errors}

    def try_wording(self, text: str, path: str | None = None, id: str | None = None) -> Json:
        """How an English requirement reads: its formula, its questions, or why it is unread.

        It changes nothing. Given the `path` and `id` of a requirement, it uses that document's
        glossary, and says which numbers and negations the wording drops or adds, and which words
        the reader doubts.
        """
        text = _wording(text)
        if (path is None) != (id is None):
            raise UserError("Give both `path` and `id`, or neither.")
        with self._session() as session:
            if path is None or id is None:
                review = session.review_text(text)
                return requirement_json(review, review.requirements[0])
            review = self._review(session, path)
            dossier = review.labelled(id)
            return _tried(review, dossier, review.read_plainly(dossier, text))

    def propose(self, path: str, id: str, text: str) -> Json:
        """Writes a plain wording under a requirement, as a proposal for a person to accept.

        The requirement's own text stays as it is. Keep its numbers, negations, vagueness and
        ambiguity; supply a missing value only if its author has told you. No tool accepts or
        approves: ask the author to, in their editor or with `clarifystl clarify`.
        """
        text = _wording(text)
        if _LIKE_A_NOTE.search(text):
            raise UserError(
                "A proposal is plain English, with no stored line or fingerprint in it."
            )
        with self._session() as session:
            review = self._review(session, path)
            dossier = review.labelled(id)
            reading = review.read_plainly(dossier, text)
            _require_proposable(review, dossier, reading)
            try:
                review = session.saved(review, edits.propose(review, dossier, text))
            except DocumentError as error:
                raise UserError(f"{review.path}: {error}") from error
            dossier = review.labelled(id)
            return _brief(dossier, requirement_json(review, dossier))

    def explain(self, path: str, id: str) -> Json:
        """All about one requirement: its formula in English, its parts, the ready answers to its
        questions, and a trace that passes it and one that fails it."""
        from clarifystl.insight import draw

        with self._session() as session:
            review = self._review(session, path)
            dossier = review.labelled(id)
            result = requirement_json(review, dossier)
            if dossier.needs_wording:
                result["form"] = asdict(form.started(review, dossier))
            if shown := meaning.shown_formula(dossier):
                cache, job = session.engines.cache, session.job()
                traces = meaning.example_traces(review, dossier, shown.formula, cache, job)
                for name, trace in zip(("passing", "failing"), traces, strict=True):
                    result[name] = trace and {
                        "story": trace["story"],
                        "diagram": draw(trace["diagram"]),
                    }
        return result

    def verify(self, path: str, trace: str) -> Json:
        """Each requirement of a document against the log in the file `trace`, such as a CSV."""
        from clarifystl.verification import Campaign, as_data, verify_campaign

        with self._session() as session:
            review = self._review(session, path)
            for database in review.settings.logs.dbc:
                self._inside(str(database))
            report = verify_campaign([review], Campaign([(self._inside(trace),)]))
            if report.errors:
                raise UserError(report.errors[0])
            return as_data.json(report)

    @contextmanager
    def _session(self) -> Iterator[Session]:
        """One for each call, so that it sees the settings as they are now."""
        with _Confined(self._root, self._config) as session:
            yield session

    def _inside(self, path: str) -> Path:
        try:
            whole = Path(os.path.realpath(self._root / path))
        except ValueError as error:
            raise UserError(f"{path!r} is not a path") from error
        if not whole.is_relative_to(self._root):
            raise UserError(f"{path} is outside the folder that the server was started in")
        return whole.relative_to(self._root)

    def _review(self, session: Session, path: str) -> Review:
        return session.review_file(self._inside(path))


def _wording(text: str) -> str:
    if len(text) > limits.REQUIREMENT_CHARACTERS:
        raise UserError(f"The text is longer than {limits.REQUIREMENT_CHARACTERS:,} characters.")
    if not (text := " ".join(text.split())).isprintable() or not text:
        raise UserError("The text must be some printable English.")
    return text


def _brief(dossier: Dossier, found: Json) -> Json:
    """`explain` has the rest, which would fill an assistant's context."""
    found["id"] = dossier.label
    for finding in found["findings"]:
        finding["options"] = [option["label"] for option in finding["options"]]
    return {key: value for key, value in found.items() if key != "sentences"}


def _tried(review: Review, dossier: Dossier, reading: Analysis) -> Json:
    formula = reading.formula or reading.proposal
    source = review.read_plainly(dossier, dossier.requirement.text)
    return {
        "text": reading.text,
        "status": reading.status,
        "stl": stl_of(reading.formula),
        "proposal": stl_of(reading.proposal),
        "read_back": formula and meaning.in_english(formula, reading, review.glossary),
        "reason": complaint(reading),
        "doubts": [doubt for sentence in reading.sentences for doubt in sentence.doubts],
        "findings": [
            {"code": f.code, "phrase": f.phrase, "question": f.question} for f in reading.findings
        ],
        "difference": described(drift(source, reading.text)) or None,
    }


def _require_proposable(review: Review, dossier: Dossier, reading: Analysis) -> None:
    if dossier.formula is not None or dossier.has_stale_interpretation:
        why = "has a formula already" if dossier.formula else "has a stale interpretation"
        raise UserError(f"{dossier.label} {why}, which only a person may change.")
    if said := complaint(reading):
        raise UserError(f"That wording cannot be read: {said}")
    source = review.read_plainly(dossier, dossier.text)
    try:
        if not source.findings:
            check_wording(source, reading.text)
        elif changes := drift(source, reading.text):
            raise RejectedError(f"it {described(changes)}")
    except RejectedError as error:
        raise UserError(f"That wording does not keep to the requirement: {error}.") from error
