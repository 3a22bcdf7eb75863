"""Saves an answer as the meaning of a term, so that the term is never asked about again."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from clarifystl import documents
from clarifystl.common.errors import UserError
from clarifystl.documents import Document, DocumentError, read_text, write_atomically
from clarifystl.loop.analyst import request_for
from clarifystl.loop.review import Dossier, Review, label_of, term_of
from clarifystl.loop.session import glossary_for
from clarifystl.settings import FILE_NAME, Settings, settings_file_for
from clarifystl_models.analysis import Finding, UnsettledError
from clarifystl_models.engines import Engine, Job
from clarifystl_models.glossary import Definition, Glossary
from stl_grammar.printer import to_text


class Saved(NamedTuple):
    term: str
    file: Path
    before: str | None  # None if the file was made for it
    after: str


class Affected(NamedTuple):
    """Another requirement that a definition gives a new reading."""

    path: str
    label: str
    text: str
    stl: str | None


def _with_term(glossary: Glossary, definition: Definition) -> Glossary:
    others = [term for term in glossary.terms if term.term.lower() != definition.term]
    return replace(glossary, terms=(*others, definition))


def definition_from(review: Review, dossier: Dossier, finding: Finding, typed: str) -> Definition:
    """Raises UnsettledError unless the sentence, as it stands, is settled by the definition."""
    if not finding.definable:
        raise UnsettledError(f"“{finding.phrase}” is not a term that the glossary can define.")
    definition = Definition(" ".join(term_of(finding).lower().split()), " ".join(typed.split()))
    engine = Engine(_with_term(review.glossary, definition))
    text, lead_in, waivers = request_for(dossier.requirement)
    after = engine.read_now(text, lead_in=lead_in, waivers=waivers)
    still_asked = any(
        other.span.start < finding.span.end and finding.span.start < other.span.end
        for other in after.findings
        if other.code == finding.code
    )
    was_unread = sum(sentence.status == "unread" for sentence in dossier.analysis.sentences)
    if still_asked or sum(sentence.status == "unread" for sentence in after.sentences) > was_unread:
        raise UnsettledError(f"“{definition.meaning}” does not define “{definition.term}”.")
    return definition


def file_for(review: Review, folder: Path) -> Path:
    """The settings file, which is to be made in `folder` if the project has none yet."""
    return review.settings.path or Path(os.path.abspath(folder), FILE_NAME)


def save_definition(review: Review, definition: Definition, folder: Path) -> Saved:
    from clarifystl.settings.writing import with_term

    file = file_for(review, folder)
    before = read_text(file) if file.exists() else None
    after = with_term(before or "", file, definition)
    write_atomically(file, after.encode())
    return Saved(definition.term, file, before, after)


def take_back(saved: Saved) -> None:
    if not saved.file.exists() or read_text(saved.file) != saved.after:
        raise UserError(f"{saved.file} has changed since, so remove the definition there.")
    if saved.before is None:
        saved.file.unlink()
    else:
        write_atomically(saved.file, saved.before.encode())


def affected_by(
    review: Review, dossier: Dossier, definition: Definition, folder: Path, job: Job
) -> Iterator[Affected]:
    """In this document, and in the saved ones that would share its settings."""
    from clarifystl.discovery import find_documents

    yield from _affected_in(review.document, review.path, review.settings, definition, dossier)
    for path in find_documents([file_for(review, folder).parent]):
        job.raise_if_cancelled()
        if str(path) == review.path or settings_file_for(path.parent) != review.settings.path:
            continue
        try:
            document = documents.load(path).document
        except DocumentError:
            continue
        yield from _affected_in(document, str(path), review.settings, definition)


def _affected_in(
    document: Document,
    path: str,
    settings: Settings,
    definition: Definition,
    apart_from: Dossier | None = None,
) -> Iterator[Affected]:
    telling = definition.term.split()[-1]
    glossary = glossary_for(document, settings)
    engines = (Engine(glossary), Engine(_with_term(glossary, definition)))
    for requirement in document.requirements:
        text, lead_in, waivers = request_for(requirement)
        is_own = apart_from is not None and requirement is apart_from.requirement
        if is_own or telling not in f"{lead_in} {text}".lower():
            continue
        old, new = (engine.read_now(text, lead_in=lead_in, waivers=waivers) for engine in engines)
        formula = new.formula or new.proposal
        if (old.formula or old.proposal, len(old.findings)) != (formula, len(new.findings)):
            yield Affected(path, label_of(requirement), text, to_text(formula) if formula else None)
