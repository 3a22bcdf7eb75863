"""Saves an answer as the meaning of a term, so that the term is never asked about again."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from clarifystl.documents import read_text, write_atomically
from clarifystl.loop.review import Review, Reviewed
from clarifystl.loop.reviewer import request_for
from clarifystl.settings import FILE_NAME
from clarifystl_models.analysis import Finding, UnsettledError
from clarifystl_models.engines import Engine
from clarifystl_models.glossary import Definition


def definition_from(review: Review, reviewed: Reviewed, finding: Finding, typed: str) -> Definition:
    """Raises UnsettledError unless the sentence, as it stands, is settled by the definition."""
    if not finding.definable:
        raise UnsettledError(f"“{finding.phrase}” is not a term that the glossary can define.")
    definition = Definition(" ".join(finding.phrase.lower().split()), " ".join(typed.split()))
    others = [term for term in review.glossary.terms if term.term.lower() != definition.term]
    engine = Engine(replace(review.glossary, terms=(*others, definition)))
    text, lead_in, waivers = request_for(reviewed.requirement)
    after = engine.read_now(text, lead_in=lead_in, waivers=waivers)
    still_asked = any(
        other.span.start < finding.span.end and finding.span.start < other.span.end
        for other in after.findings
        if other.code == finding.code
    )
    was_unread = sum(sentence.status == "unread" for sentence in reviewed.analysis.sentences)
    if still_asked or sum(sentence.status == "unread" for sentence in after.sentences) > was_unread:
        raise UnsettledError(f"“{definition.meaning}” does not define “{definition.term}”.")
    return definition


def save_definition(review: Review, definition: Definition, folder: Path) -> Path:
    """Writes it to the settings file, which is made in `folder` if the project has none yet."""
    from clarifystl.settings.writing import with_term

    file = review.settings.path or Path(os.path.abspath(folder), FILE_NAME)
    source = read_text(file) if file.exists() else ""
    write_atomically(file, with_term(source, file, definition).encode())
    return file
