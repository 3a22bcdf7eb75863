"""The reader's fitted numbers. `python -m fitting` writes them; see docs/fitting.md."""

from __future__ import annotations

import json
import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def priors() -> dict[str, float]:
    """Where the fit of the costs starts from."""
    from clarifystl_models.reader.grammar.chart import RULES

    listed = tomllib.loads((FOLDER / "priors.toml").read_text("utf-8"))
    return {rule.name: rule.prior for rule in RULES} | listed


@cache
def costs() -> dict[str, float]:
    return priors() | weights("costs")


@cache
def weights(name: str) -> dict[str, float]:
    found: dict[str, float] = json.loads((FOLDER / f"{name}.json").read_bytes())
    return found
