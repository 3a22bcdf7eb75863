"""Builds an AmbiEval-style set: defective sentences with their clear twins, and clear pairs."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import TypeAlias

from clarifystl_models.analysis import QUESTION_CODES
from clarifystl_models.data.examples import DataError, Example, read_examples, write_examples
from clarifystl_models.data.mutations import mutate
from clarifystl_models.data.sources import clear_seeds, defective_seeds
from clarifystl_models.data.teacher import Teacher, mutate_by_teacher
from clarifystl_models.data.templates import template_examples
from clarifystl_models.data.validity import why_invalid

Dataset: TypeAlias = dict[str, list[Example]]  # "vagueness-train" and the like

CODES = {
    "vagueness": tuple(code for code in QUESTION_CODES if code.startswith("vague")),
    "ambiguity": tuple(code for code in QUESTION_CODES if code.startswith("ambiguous")),
}
# The published sizes count defective sentences; each one's twin comes on top.
SIZES = {
    "vagueness": {"train": 5400, "test": 600},
    "ambiguity": {"train": 2800, "test": 400},
    "translator": {"train": 7200, "test": 600},
}
_FRAME_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a after an and as at be before below above between both by during each either every
        exceed exceeds for from if in is it its least less more most must neither never no nor not
        of on once only or over remain shall should stay than that the then they this to under
        unless until upon when whenever while will with within""",
    )
)


def wording(text: str) -> str:
    """The sentence without its names and numbers: "if the _ exceeds _ , the _ shall _"."""
    tokens = re.findall(r"\w+|[,;:()]", text.lower())
    kept = " ".join(t if t in _FRAME_WORDS or t in ",;:()" else "_" for t in tokens)
    return re.sub(r"_(?: _)+", "_", kept)


def side_of(example: Example) -> str:
    """All that comes from one source sentence, or from one wording, falls on one side."""
    return (
        "test" if zlib.crc32(wording(example.twin or example.text).encode()) % 8 == 0 else "train"
    )


def build(
    seed: int = 0, own: Sequence[Example] = (), teacher: Teacher | None = None, scale: float = 1.0
) -> Dataset:
    """`own` are a user's clear requirements. `scale` multiplies the published sizes."""
    random = Random(seed)
    defective = defective_seeds()
    clear = clear_seeds()
    random.shuffle(defective)
    random.shuffle(clear)
    twins = [Example(example.twin, example.origin) for example in defective if example.twin]
    sources = [*clear, *twins]
    random.shuffle(sources)
    built: Dataset = {}
    taught: set[str] = set()
    for side in ("train", "test"):
        # Two wordings can mutate into one, so the test side also refuses what training has seen.
        maker = _Maker(side, random, teacher, taught)
        for part, codes in CODES.items():
            size = max(1, round(SIZES[part][side] * scale))
            written = [example for example in defective if example.codes[0] in codes]
            built[f"{part}-{side}"] = maker.defects(size, codes, written, [*own, *sources])
        size = max(1, round(SIZES["translator"][side] * scale))
        built[f"translator-{side}"] = maker.pairs(size, [*(e for e in own if e.stl), *clear])
        taught = {wording(example.text) for examples in built.values() for example in examples}
    return built


@dataclass
class _Maker:
    side: str
    random: Random
    teacher: Teacher | None
    barred: set[str]
    seen: set[str] = field(default_factory=set)

    def defects(
        self, size: int, codes: Sequence[str], written: list[Example], sources: list[Example]
    ) -> list[Example]:
        found = list(islice(filter(self._admit, written), (size + 1) // 2))
        streams = {code: self._mutants(code, codes, sources) for code in codes}
        found += [next(streams[code]) for code in islice(cycle(codes), size - len(found))]
        twins = {e.twin: Example(e.twin, e.origin, e.stl) for e in found if e.twin}
        return [*found, *twins.values()]

    def pairs(self, size: int, written: list[Example]) -> list[Example]:
        found = list(islice(filter(self._admit, written), size))
        return found + list(islice(filter(self._admit, self._templates()), size - len(found)))

    def _templates(self) -> Iterator[Example]:
        return (e for e in template_examples(self.random) if side_of(e) == self.side)

    def _mutants(self, code: str, kin: Sequence[str], sources: list[Example]) -> Iterator[Example]:
        """From written sentences and templates in turn, then from templates alone."""
        written = self._spoil((e for e in sources if side_of(e) == self.side), code, kin)
        templates = self._spoil(self._templates(), code, kin)
        while True:
            yield from islice(written, 2)
            yield next(templates)

    def _spoil(self, clear: Iterator[Example], code: str, kin: Sequence[str]) -> Iterator[Example]:
        for example in clear:
            mutant = mutate_by_teacher(example, code, self.teacher) if self.teacher else None
            if mutant is None or why_invalid(mutant):
                wanted = [code]
                if code.startswith("vague") and self.random.random() < 0.15:
                    wanted.append(self.random.choice([other for other in kin if other != code]))
                mutant = mutate(example, wanted, self.random)
            if mutant and not why_invalid(mutant) and self._admit(mutant):
                yield mutant

    def _admit(self, example: Example) -> bool:
        if example.text in self.seen or side_of(example) != self.side:
            return False
        if any(wording(text) in self.barred for text in (example.text, example.twin) if text):
            return False
        self.seen.add(example.text)
        return True


def save(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, examples in dataset.items():
        write_examples(folder / f"{name}.jsonl", examples)


def load(folder: Path) -> Dataset:
    paths = (folder / f"{part}-{side}.jsonl" for part in SIZES for side in ("train", "test"))
    dataset = {path.stem: read_examples(path) for path in paths if path.exists()}
    if not dataset:
        raise DataError(f"{folder}: holds no data set; make one with `clarifystl train data`")
    return dataset
