"""Word documents."""

from __future__ import annotations

from pathlib import Path

from clarifystl.documents.model import Document, ImportedFormat
from clarifystl.documents.word_comments import replies_in
from clarifystl.documents.word_file import open_word


class Word(ImportedFormat):
    name = "docx"
    kind = "a Word file"

    def read(self, data: bytes, path: Path | None = None) -> Document:
        file = open_word(self, data, path)
        file.document.replies = list(replies_in(file))
        return file.document
