"""A labelled sentence, and the JSON lines that store it. `clarifystl eval` reads the same lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

OPEN, CLOSE = "⟦", "⟧"
_MARKED = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]+){CLOSE}")


class DataError(ValueError):
    """A file of examples cannot be used. The message names the place and the cause."""


class Mark(NamedTuple):
    """The doubtful words of one defect."""

    code: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    origin: str  # "template", "model-written" or "user"
    stl: str | None = None
    marks: tuple[Mark, ...] = ()
    twin: str | None = None  # the clear sentence that a defective one was made from
    question: str | None = None
    mutation: str | None = None  # "rule" or "teacher"; None where it was written as it stands

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mark.code for mark in self.marks))

    @property
    def expect(self) -> str:
        kinds = {code.partition("-")[0] for code in self.codes}
        return next((kind for kind in ("vague", "ambiguous") if kind in kinds), "clear")


def unmark(marked: str, codes: Sequence[str]) -> tuple[str, tuple[Mark, ...]]:
    """Take the ⟦ ⟧ out. Codes and marks pair up in order if they are equally many."""
    spans = [
        (found.start() - 2 * index, found.end() - 2 * index - 2)
        for index, found in enumerate(_MARKED.finditer(marked))
    ]
    if len(spans) == len(codes):
        marks = [Mark(code, *span) for code, span in zip(codes, spans, strict=True)]
    else:
        marks = [Mark(code, *span) for code in codes for span in spans]
    return _MARKED.sub(r"\1", marked), tuple(marks)


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, example in enumerate(examples, 1):
            row = {
                "id": f"{path.stem}-{number}",
                "text": example.text,
                "expect": example.expect,
                "origin": example.origin,
                "stl": example.stl and [example.stl],
                "codes": example.codes,
                "marks": example.marks,
                "twin": example.twin,
                "question": example.question,
                "mutation": example.mutation,
            }
            file.write(json.dumps({k: v for k, v in row.items() if v}, ensure_ascii=False) + "\n")


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: is not UTF-8 (byte {error.start}); save it as UTF-8") from error
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    return [(number, line) for number, line in lines if line.strip()]


def read_rows(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each JSON object of the file, after its place (`file:line`). Each has a `text`."""
    rows = []
    for number, line in read_lines(path):
        place = f"{path}:{number}"
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise DataError(f"{place}: expected one JSON object a line: {error.msg}") from error
        if not (isinstance(row, dict) and isinstance(row.get("text"), str) and row["text"].strip()):
            raise DataError(f'{place}: expected a JSON object with a "text"')
        rows.append((place, row))
    if not rows:
        raise DataError(f"{path}: holds no cases")
    return rows


def strings(place: str, row: dict[str, Any], key: str) -> tuple[str, ...]:
    """A list of strings; one string stands for a list of one."""
    value = row.get(key) or []
    value = [value] if isinstance(value, str) else value
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise DataError(f'{place}: "{key}" must be a list of strings')
    return tuple(value)


def read_examples(path: Path) -> list[Example]:
    """Read what `write_examples` wrote, or pronoun cases in ReqEval's form."""
    return [
        Example(
            row["text"],
            str(row.get("origin", "user")),
            next(iter(strings(place, row, "stl")), None),
            read_marks(place, row),
            row.get("twin"),
            row.get("question"),
            row.get("mutation"),
        )
        for place, row in read_rows(path)
    ]


def read_marks(place: str, row: dict[str, Any]) -> tuple[Mark, ...]:
    try:
        if row.get("ambiguous") is True:
            start = int(row["start"])
            return (Mark("ambiguous-referential", start, start + len(row["pronoun"])),)
        marks = tuple(Mark(str(code), int(a), int(b)) for code, a, b in row.get("marks", ()))
    except (KeyError, TypeError, ValueError) as error:
        wanted = '"marks" as [[code, start, end], …], or "pronoun" and "start"'
        raise DataError(f"{place}: expected {wanted}") from error
    if any(not 0 <= mark.start < mark.end <= len(row["text"]) for mark in marks):
        raise DataError(f"{place}: a mark lies outside the text")
    return marks or tuple(Mark(code, 0, len(row["text"])) for code in strings(place, row, "codes"))
