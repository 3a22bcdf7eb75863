"""The written sentences that the builder starts from: ours, and a user's own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from clarifystl_models.analysis import QUESTION_CODES
from clarifystl_models.data.examples import DataError, Example, read_lines, unmark
from stl_grammar.parser import StlSyntaxError, parse

_SEEDS = Path(__file__).with_name("seeds")
MODEL_WRITTEN = "model-written"


def _rows(pattern: str, columns: int) -> Iterator[list[str]]:
    for path in sorted(_SEEDS.glob(pattern)):
        rows = ([cell.strip() for cell in line.split("\t")] for _, line in read_lines(path))
        yield from (row for row in rows if len(row) == columns and all(row))


def clear_seeds() -> list[Example]:
    """Model-written and model-labelled. A row whose formula does not parse is left out."""
    found = []
    for text, formula in _rows("clear-*.tsv", 2):
        try:
            parse(formula)
        except StlSyntaxError:
            continue
        found.append(Example(text, MODEL_WRITTEN, formula))
    return found


def defective_seeds() -> list[Example]:
    found = []
    for listed, marked, twin, question in _rows("defective-*.tsv", 4):
        codes = [code.strip() for code in listed.split(",")]
        text, marks = unmark(marked, codes)
        if marks and set(codes) <= set(QUESTION_CODES):
            found.append(Example(text, MODEL_WRITTEN, None, marks, twin, question))
    return found


def user_seeds(path: Path) -> list[Example]:
    """One clear requirement a line, and after a tab its formula, if there is one."""
    found = []
    for number, line in read_lines(path):
        text, _, formula = (" ".join(cell.split()) for cell in line.strip().partition("\t"))
        try:
            if formula:
                parse(formula)
        except StlSyntaxError as error:
            raise DataError(f"{path}:{number}: what follows the tab is not STL: {error}") from error
        found.append(Example(text, "user", formula or None))
    if not found:
        raise DataError(f"{path}: holds no requirements")
    return found
