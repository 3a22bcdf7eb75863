"""What one training run does. No torch here, so that mistakes are reported at once."""

from __future__ import annotations

import shlex
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from clarifystl_models.data.builder import CODES
from clarifystl_models.learned.folder import RECIPES, Manifest, read_manifest

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class TrainingError(ValueError):
    """The run cannot start or go on. The message says why, for the user."""


@dataclass(frozen=True, slots=True)
class Plan:
    part: str
    recipe: str
    base: str
    epochs: int
    learning_rate: float
    rank: int
    batch_size: int = 16  # for each device
    seed: int = 0
    steps: int | None = None  # in place of the epochs
    dtype: str = "float32"  # of the frozen base
    # A checkpoint knows its run by the repr, and by the contents of these files, not their names.
    start: Path | None = field(default=None, repr=False)  # a trained part to go on from
    cases: tuple[Path, ...] = field(default=(), repr=False)

    def manifest(self, record: dict[str, Any]) -> Manifest:
        codes = CODES.get(self.part, ())
        return Manifest(self.part, self.recipe, self.base, self.rank, codes, training=record)

    def command(self) -> str:
        """The command line that repeats the run, given the same data."""
        chosen = {
            k: v for k, v in asdict(self).items() if k not in ("part", "cases") and v is not None
        }
        flags = [word for k, v in chosen.items() for word in (f"--{k.replace('_', '-')}", str(v))]
        flags += ["--cases", *map(str, self.cases)] if self.cases else []
        return shlex.join(
            ["clarifystl", "train", self.part, "--data", "data", "--out", "models", *flags]
        )


_DEFAULTS = {
    "tagger": Plan("", "tagger", _ENCODER, epochs=2, learning_rate=2e-3, rank=16),
    "triplet": Plan("", "triplet", _ENCODER, epochs=2, learning_rate=1e-3, rank=0),
    "placeholders": Plan("", "placeholders", "google-t5/t5-small", 2, learning_rate=3e-3, rank=16),
}


def make_plan(part: str, recipe: str | None = None, **chosen: Any) -> Plan:
    """The recipe's defaults, except for what is chosen and not None."""
    if start := chosen.get("start"):
        shape = _shape_of(start, part, {"recipe": recipe, **chosen})
        recipe = shape.pop("recipe")
        chosen |= shape
    if chosen.get("cases") and part not in CODES:
        raise TrainingError("--cases trains the detectors; the translator takes --requirements")
    recipe = recipe or RECIPES[part][0]
    if recipe not in RECIPES[part]:
        raise TrainingError(f"{part} has no recipe {recipe}; take {' or '.join(RECIPES[part])}")
    plan = replace(
        _DEFAULTS[recipe], part=part, **{k: v for k, v in chosen.items() if v is not None}
    )
    if recipe == "triplet" and plan.rank:
        raise TrainingError("the triplet recipe keeps its encoder frozen, so it takes no --rank")
    if recipe == "placeholders" and not plan.rank:
        raise TrainingError("the translator has nothing to train with --rank 0")
    # Hosts run in another folder.
    return replace(plan, base=str(Path(plan.base).resolve())) if Path(plan.base).is_dir() else plan


def _shape_of(start: Path, part: str, chosen: dict[str, Any]) -> dict[str, Any]:
    """The settings that a trained part fixes for whoever goes on from it."""
    manifest = read_manifest(start)
    if manifest.part != part:
        raise TrainingError(f"--start {start} holds the part {manifest.part}, not {part}")
    shape = {"recipe": manifest.recipe, "base": manifest.base, "rank": manifest.rank}
    for name, value in shape.items():
        if chosen.get(name) not in (None, value):
            raise TrainingError(f"--start {start} has --{name} {value}, which cannot be changed")
    return shape
