"""The request `clarifystl/import`, which is about a file on disk and no open document."""

from __future__ import annotations

from pathlib import Path

from clarifystl.loop.session import Session
from clarifystl.lsp.context import Json, parameter


def import_source(session: Session, params: Json) -> Json:
    from clarifystl.exchange.importing import import_file
    from clarifystl.output.imports import import_json, import_lines

    path = Path(parameter(params, "path", str))
    session.forget_settings()  # an answer is read under the glossary as it is now
    result = import_file(path, session)
    return import_json(path, result) | {"summary": [line.strip() for line in import_lines(result)]}
