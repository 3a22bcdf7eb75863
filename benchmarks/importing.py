"""What importing a Word file costs, beside python-docx's own load and walk of it."""

from __future__ import annotations

import gc
import statistics
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import docx

from clarifystl.documents.common import blocks, columns, tables
from clarifystl.documents.formats.companion import format as companion
from clarifystl.exchange.importing import import_file
from clarifystl.loop.session import Session
from clarifystl_models.engines import EngineConfig

ROUNDS = 5
PROSE = "This part describes line {n}, which feeds the second stage and is serviced each year. " * 4
REQUIREMENT = "When the level of tank {n} is above {n} cm, pump {n} shall be off within 2 s."


def write(path: Path, pages: int) -> None:
    """A page has a heading, prose, eight requirements and a table of four more."""
    document = docx.Document()
    document.add_heading("Line {n}", 2)
    document.add_paragraph(PROSE)
    for number in range(8):
        paragraph = document.add_paragraph()
        paragraph.add_run(f"R-{{n}}.{number}: ").bold = True
        paragraph.add_run(REQUIREMENT.replace("2 s", f"{number + 1} s"))
    table = document.add_table(5, 3)
    rows = [(f"T-{{n}}.{n}", REQUIREMENT.replace("2 s", f"{n} ms"), "Test") for n in range(1, 5)]
    for row, texts in zip(table.rows, [("ID", "Requirement", "Verification"), *rows], strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    body = document.element.body
    *page, section = body
    body[:] = [section]
    for n in range(1, pages + 1):
        for element in map(deepcopy, page):
            for text in element.iter("{*}t"):
                text.text = text.text.format(n=n)
            section.addprevious(element)
    document.save(str(path))


def walk(path: Path) -> int:
    document = docx.Document(str(path))
    cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
    return sum(len(part.text) for part in (*document.paragraphs, *cells))


def seconds(work: Callable[[], object]) -> float:
    for module in (blocks, columns, companion, tables):
        for remembered in vars(module).values():
            getattr(remembered, "cache_clear", int)()
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(path: Path, session: Session) -> list[float]:
    path.with_suffix(".stl.md").unlink(missing_ok=True)
    works = (lambda: walk(path), *[lambda: import_file(path, session)] * 2)
    return [seconds(work) for work in works]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Session(EngineConfig(engine="builtin")) as own:
        paths = {pages: Path(folder, f"{pages}.docx") for pages in (30, 300, 3000)}
        for pages, path in paths.items():
            write(path, pages)
        # The sizes take turns, so that a busy moment of the machine falls on all of them.
        rounds = [[measure(path, own) for path in paths.values()] for _ in range(ROUNDS)]
    print("| Pages | python-docx | First import | Next import |\n|--:|--:|--:|--:|")
    for pages, taken in zip(paths, zip(*rounds, strict=True), strict=True):
        medians = (statistics.median(times) for times in zip(*taken, strict=True))
        print(f"| {pages:,} | {' | '.join(f'{median:.2f} s' for median in medians)} |")


if __name__ == "__main__":
    main()
