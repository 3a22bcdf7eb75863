"""The reader's fitted numbers. `python -m fitting` writes them; see docs/fitting.md."""

from __future__ import annotations

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def _load(name: str) -> Any:
    path = FOLDER / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def priors() -> dict[str, float]:
    """Where the fit of the costs starts from."""
    from clarifystl_models.reader.grammar.chart import RULES

    listed = tomllib.loads((FOLDER / "priors.toml").read_text("utf-8"))
    return {rule.name: rule.prior for rule in RULES} | listed


@cache
def costs() -> dict[str, float]:
    return priors() | weights("costs")


@cache
def tagger() -> dict[str, list[float]]:
    found: dict[str, list[float]] = _load("tagger")
    return found


@cache
def weights(name: str) -> dict[str, float]:
    found: dict[str, float] = _load(name)
    return found
