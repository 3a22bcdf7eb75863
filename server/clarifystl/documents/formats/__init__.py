"""The list of formats. Each is imported when it is first used."""

from __future__ import annotations

import os
import re
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath

from clarifystl.documents.common import limits
from clarifystl.documents.model import Document, DocumentError, Format

_CLASSES = {
    "markdown": "markdown.Markdown",
    "rst": "rst.Rst",
    "text": "plain.PlainText",
    "lines": "lines.Lines",
    "csv": "delimited.Csv",
    "strictdoc": "strictdoc.StrictDoc",
    "reqif": "reqif.format.ReqIf",
    "reqifz": "reqif.format.ReqIfArchive",
    "xlsx": "excel.format.Xlsx",
    "docx": "word.format.Word",
    "pdf": "pdf.format.Pdf",
    "companion": "companion.format.Companion",
    "doorstop": "doorstop.DoorstopYaml",
    "doorstop-markdown": "doorstop.DoorstopMarkdown",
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
    ".xlsm": "xlsx",
    ".docx": "docx",
    ".pdf": "pdf",
}
EDITOR_FORMATS = ("markdown", "rst", "text", "csv", "strictdoc", "doorstop", "doorstop-markdown")
COMPANION_SUFFIX = ".stl.md"
COMPANION_MARK = "<!-- clarifystl companion "

_DOORSTOP = {".yml": "doorstop", ".yaml": "doorstop", ".md": "doorstop-markdown"}
_UNREADABLE = {
    **dict.fromkeys(
        (".doc", ".docm", ".dot", ".dotx", ".odt", ".rtf", ".pages"),
        "save it as .docx, in Word or with `soffice --convert-to docx`",
    ),
    **dict.fromkeys(
        (".xls", ".xlsb", ".ods", ".numbers"),
        "save it as .xlsx, in Excel or with `soffice --convert-to xlsx`",
    ),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), "export it as PDF"),
    **dict.fromkeys((".slreqx", ".dpa", ".dma", ".rif"), "export it as ReqIF from its own tool"),
}
_LANGUAGES = {
    **{name: name for name in ("markdown", "rst", "text", "csv", "strictdoc")},
    "restructuredtext": "rst",
    "plaintext": "text",
    "tsv": "csv",
    "sdoc": "strictdoc",
}


def format_for(path: str | PurePath, language_id: str | None = None) -> str | None:
    """The suffix comes first: editors call any file that they do not know plain text."""
    suffix = PurePath(path).suffix.lower()
    if suffix in _DOORSTOP and _is_doorstop_item(Path(path)):
        return _DOORSTOP[suffix]
    return SUFFIXES.get(suffix) or _LANGUAGES.get(language_id or "")


def _is_doorstop_item(path: Path) -> bool:
    """It is named by the prefix that the nearest `.doorstop.yml` sets."""
    for folder in Path(os.path.abspath(path)).parents:
        try:
            settings = (folder / ".doorstop.yml").read_text("utf-8", "replace")
        except (OSError, ValueError):
            continue
        prefix = re.search(r"""^\s+prefix:\s*["']?([^\s"']+)""", settings, re.MULTILINE)
        name = rf"{re.escape(prefix[1] if prefix else 'REQ')}(?:[-_.]\w.*|\d+)"
        return re.fullmatch(name, path.stem, re.IGNORECASE) is not None
    return False


def advice_for(path: str | PurePath) -> str | None:
    """What to do with a file in which specifications are kept, but which cannot be read."""
    return _UNREADABLE.get(PurePath(path).suffix.lower())


@cache
def format_named(name: str) -> Format:
    if name not in _CLASSES:
        raise DocumentError(f"unknown format {name!r}; the formats are {', '.join(_CLASSES)}")
    module, _, class_name = _CLASSES[name].rpartition(".")
    format: Format = getattr(import_module(f"{__package__}.{module}"), class_name)()
    return format


def parse(source: str, format: str, *, path: Path | None = None) -> Document:
    limits.check_file_size(len(source))
    return format_of(source, format, path).parse(source, path)


def format_of(source: str, format: str, path: Path | None) -> Format:
    """A companion is known by its first line, and under its usual name by any line."""
    if format == "markdown":
        is_named = path is not None and path.name.lower().endswith(COMPANION_SUFFIX)
        if source.startswith(COMPANION_MARK) or (is_named and f"\n{COMPANION_MARK}" in source):
            format = "companion"
    return format_named(format)
