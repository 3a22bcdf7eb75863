"""What the reader makes of each case of our batches, as lines that a test compares."""

from __future__ import annotations

from pathlib import Path

from clarifystl_models.analysis import Analysis
from clarifystl_models.reader import Reader
from fitting.cases import BATCHES, Case, read
from fitting.scoring import answered, formula_of, score
from stl_grammar.printer import to_text


def pins_of(batch: Path) -> Path:
    return batch.parent / "pinned" / f"{batch.stem}.tsv"


def _said(analysis: Analysis) -> str:
    formula = formula_of(analysis)
    said = [to_text(formula)] if formula else [finding.code for finding in analysis.findings]
    return " ".join((analysis.status, *said))


def reading_of(reader: Reader, case: Case) -> str:
    """The status with the formula or the questions, and the same after the label's answers."""
    first = reader.read(" ".join(case["text"].split()))
    settled = answered(reader, case, first)
    return _said(first) if settled.text == first.text else f"{_said(first)} => {_said(settled)}"


def write_pins() -> None:
    reader = Reader()
    for batch in sorted(BATCHES.glob("*.jsonl")):
        lines = (
            f"{case['id']}\t{score(reader, case).outcome}\t{reading_of(reader, case)}\n"
            for case in read(batch)
        )
        pins_of(batch).parent.mkdir(exist_ok=True)
        pins_of(batch).write_text("".join(lines), "utf-8")
