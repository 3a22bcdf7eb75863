"""Word documents, and the answers in their comments."""

from __future__ import annotations

from pathlib import Path

from clarifystl.documents.formats.word.comments import replies_in
from clarifystl.documents.formats.word.file import open_word
from clarifystl.documents.model import Document, ImportedFormat


class Word(ImportedFormat):
    name = "docx"
    kind = "a Word file"

    def read(self, data: bytes, path: Path | None = None) -> Document:
        file = open_word(self, data, path)
        file.document.replies = list(replies_in(file))
        return file.document
