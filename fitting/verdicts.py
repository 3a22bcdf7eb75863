"""Scores whole requirements by their verdicts, on a log that keeps each and one that breaks it.

A case has a sentence, its declared signals, its writer's formula and the two logs. A log lists each
signal's `[time, value]` points; a value is held, or reached by a straight line if "ramp" follows.
"""

from __future__ import annotations

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import clarifystl

CASES = Path(__file__).parents[1] / "tests/batches/verdicts"
OUTCOMES = ("right", "right, proposed", "no verdict", "wrong, proposed", "wrong", "bad case")
_TYPES = {"bool": "boolean", "real": "number", "enum": "enum"}


class Scored(NamedTuple):
    case: dict[str, Any]
    outcome: str
    detail: str


def cases(pattern: str) -> list[dict[str, Any]]:
    files = sorted(CASES.glob(f"{pattern}.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def _settings(case: dict[str, Any]) -> str:
    def table(entries: dict[str, Any]) -> list[str]:
        return [f"{key} = {json.dumps(value)}" for key, value in entries.items() if value]

    lines = [*table({"cycle": case.get("cycle")}), "[constants]", *table(case.get("durations", {}))]
    for name, signal in case["signals"].items():
        lines += [f"[signals.{name}]", *table(signal | {"type": _TYPES[signal["type"]]})]
    return "\n".join(lines)


def _columns(log: dict[str, Any]) -> dict[str, Any]:
    times = (np.arange(round(log["duration"] / log["step"]) + 1) * log["step"]).round(9)
    columns = {"time [s]": times}
    for name, points in log["signals"].items():
        starts, values = (np.array([point[n] for point in points]) for n in (0, 1))
        latest = np.searchsorted(starts, times + 1e-9) - 1
        ramps = np.array([len(point) > 2 for point in points[1:]] + [False])[latest]
        columns[name] = values[latest]
        if ramps.any():
            columns[name] = np.where(
                ramps, np.interp(times, starts, values).round(9), values[latest]
            )
    return columns


def score(case: dict[str, Any]) -> Scored:
    """A case is bad if its writer's own formula does not give the two verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "clarifystl.toml").write_text(_settings(case), "utf-8")
        spec = Path(folder, "spec.md")
        spec.write_text(f"R-1: {case['text']}\n\nR-2: As below.\n\nSTL: `{case['stl']}`\n", "utf-8")
        kept, broken = (clarifystl.verify(spec, _columns(case[log])) for log in ("keeps", "breaks"))
    read = kept[0].requirement
    verdicts, own = ((kept[n].verdict, broken[n].verdict) for n in (0, 1))
    reason = kept[0].reason or broken[0].reason
    detail = f"{read.status}: {read.stl or read.proposal}\n  {' and '.join(verdicts)}: {reason}"
    proposed = ", proposed" * (read.status == "proposed")
    if own != ("pass", "fail"):
        return Scored(case, "bad case", f"{detail}\n  its own formula: {' and '.join(own)}")
    if verdicts == own:
        return Scored(case, f"right{proposed}", detail)
    is_wrong = verdicts[0] == "fail" or verdicts[1] in ("pass", "not-triggered")
    return Scored(case, f"wrong{proposed}" if is_wrong else "no verdict", detail)


def figures(scores: Sequence[Scored]) -> str:
    counts = Counter(scored.outcome for scored in scores)
    return "\n".join(f"{counts[outcome]:4} {outcome}" for outcome in OUTCOMES)


def faults(scores: Sequence[Scored]) -> str:
    return "\n".join(
        f"{case['id']} {outcome}: {case['text']}\n  expected {case['stl']}\n  {detail}"
        for case, outcome, detail in scores
        if outcome != "right"
    )
