"""The list of formats. Each is imported when it is first used."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path, PurePath

from clarifystl.documents import limits
from clarifystl.documents.model import Document, DocumentError, Format

_CLASSES = {
    "markdown": "markdown.Markdown",
    "rst": "rst.Rst",
    "text": "plain.PlainText",
    "lines": "lines.Lines",
    "csv": "delimited.Csv",
    "strictdoc": "strictdoc.StrictDoc",
    "reqif": "reqif.ReqIf",
    "reqifz": "reqif.ReqIfArchive",
    "xlsx": "xlsx.Xlsx",
}
SUFFIXES = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".rst": "rst",
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "csv",
    ".sdoc": "strictdoc",
    ".reqif": "reqif",
    ".reqifz": "reqifz",
    ".xlsx": "xlsx",
}
EDITOR_FORMATS = ("markdown", "rst", "text", "csv", "strictdoc")
_LANGUAGES = {
    **{name: name for name in EDITOR_FORMATS},
    "restructuredtext": "rst",
    "plaintext": "text",
    "tsv": "csv",
    "sdoc": "strictdoc",
}


def format_for(path: str | PurePath, language_id: str | None = None) -> str | None:
    """The suffix comes first: editors call any file that they do not know plain text."""
    return SUFFIXES.get(PurePath(path).suffix.lower()) or _LANGUAGES.get(language_id or "")


@cache
def format_named(name: str) -> Format:
    if name not in _CLASSES:
        raise DocumentError(f"unknown format {name!r}; the formats are {', '.join(_CLASSES)}")
    module, _, class_name = _CLASSES[name].partition(".")
    format: Format = getattr(import_module(f"{__package__}.{module}"), class_name)()
    return format


def parse(source: str, format: str, *, path: Path | None = None) -> Document:
    limits.check_file_size(len(source))
    return format_named(format).parse(source, path)
