"""`--lines`: each line that is not empty is one requirement, as it stands and with no context."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clarifystl.documents.common import limits, rewriting
from clarifystl.documents.common.blocks import split_lines
from clarifystl.documents.common.text import Text
from clarifystl.documents.model import Document, DocumentError, Edit, Format, Notes, Requirement


class Lines(Format):
    name = "lines"

    def parse(self, source: str, path: Path | None) -> Document:
        requirements = []
        offset = 0
        for number, line in enumerate(split_lines(source), 1):
            if words := line.strip():
                limits.check_requirement_length(len(words), f"line {number}")
                start = offset + len(line) - len(line.lstrip())
                requirements.append(Requirement(Text.verbatim(words), start, number))
            offset += len(line) + 1
        return Document(source, self, requirements)

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        return rewriting.word_edits(requirement, text.replace("\n", " "))

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        raise DocumentError("with --lines every line is a requirement, so no formula can be stored")
