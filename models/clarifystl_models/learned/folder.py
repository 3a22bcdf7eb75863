"""The folder that holds one trained part: a manifest, weights over a base model, and a card."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clarifystl_models.analysis import QUESTION_CODES

FORMAT = 1
MANIFEST = "clarifystl-model.json"
WEIGHTS = "weights.safetensors"
RECIPES = {
    "vagueness": ("tagger",),
    "ambiguity": ("tagger", "triplet"),
    "translator": ("placeholders",),
}
PARTS = tuple(RECIPES)
_KEYS: dict[str, type | tuple[type, ...]] = {
    "format": int,
    "part": str,
    "recipe": str,
    "base": str,
    "rank": int,
    "codes": list,
    "threshold": (int, float),
}


class ModelFolderError(ValueError):
    """A model cannot be loaded. The message says why, for the user."""


@dataclass(frozen=True, slots=True)
class Manifest:
    part: str
    recipe: str
    base: str  # a name on the hub, or an absolute path
    rank: int = 0  # of the LoRA adapter; 0 where the base is frozen
    codes: tuple[str, ...] = ()  # what a detector's outputs stand for
    threshold: float = 0.5
    training: dict[str, Any] = field(default_factory=dict)  # a record; loading does not use it


def shipped(part: str) -> Path:
    return Path(__file__).with_name("weights") / part


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps({"format": FORMAT, **asdict(manifest)}, indent=2)
    (folder / MANIFEST).write_text(text + "\n", "utf-8")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        advice = "make one with `clarifystl train`"
        raise ModelFolderError(
            f"{folder} holds no model ({MANIFEST} is missing); {advice}"
        ) from error
    except ValueError as error:
        raise ModelFolderError(f"{path} is damaged: {error}") from error
    for key, kind in _KEYS.items():
        if not isinstance(stored, dict) or not isinstance(stored.get(key), kind):
            raise ModelFolderError(f'{path} is damaged: "{key}" is missing or of the wrong type')
        if key == "format" and stored[key] > FORMAT:
            raise ModelFolderError(
                f"{path} has format {stored[key]}; upgrade clarifystl to read it"
            )
    if stored["recipe"] not in RECIPES.get(stored["part"], ()):
        raise ModelFolderError(f"{path}: no recipe {stored['recipe']!r} for {stored['part']!r}")
    if unknown := [code for code in stored["codes"] if code not in QUESTION_CODES]:
        raise ModelFolderError(f"{path}: unknown code {unknown[0]!r}")
    return Manifest(
        stored["part"],
        stored["recipe"],
        stored["base"],
        stored["rank"],
        tuple(stored["codes"]),
        stored["threshold"],
        stored.get("training", {}),
    )


def identity(folder: Path) -> str:
    """Changes whenever the model's answers might."""
    digest = hashlib.sha256(repr(read_manifest(folder)).encode())
    try:
        with (folder / WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, lambda: digest).hexdigest()
    except OSError as error:
        raise ModelFolderError(f"{folder / WEIGHTS} cannot be read: {error.strerror}") from error
