"""Requirements in the documents that teams keep them in: found, edited and written back."""

from clarifystl.documents.model import (
    AnswerLine,
    Document,
    DocumentError,
    Edit,
    Note,
    Notes,
    Requirement,
    StoredFormula,
    apply_edits,
)

__all__ = [
    "AnswerLine",
    "Document",
    "DocumentError",
    "Edit",
    "Note",
    "Notes",
    "Requirement",
    "StoredFormula",
    "apply_edits",
]
