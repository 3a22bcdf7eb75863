"""Requirements in the documents that teams keep them in: found, edited and written back."""

from clarifystl.documents.files import DocumentFile, load, read_text, write_atomically
from clarifystl.documents.formats import EDITOR_FORMATS, SUFFIXES, format_for, parse
from clarifystl.documents.model import (
    AnswerLine,
    Approval,
    Document,
    DocumentError,
    Edit,
    Interpretation,
    Note,
    Notes,
    Proposal,
    Requirement,
    Skipped,
    StoredFormula,
    apply_edits,
)

__all__ = [
    "EDITOR_FORMATS",
    "SUFFIXES",
    "AnswerLine",
    "Approval",
    "Document",
    "DocumentError",
    "DocumentFile",
    "Edit",
    "Interpretation",
    "Note",
    "Notes",
    "Proposal",
    "Requirement",
    "Skipped",
    "StoredFormula",
    "apply_edits",
    "format_for",
    "load",
    "parse",
    "read_text",
    "write_atomically",
]
