"""Accuracy, precision, recall and F1, in per cent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


def detection_scores(outcomes: Iterable[tuple[bool, bool]]) -> dict[str, float]:
    """An outcome is whether the defect is there, and whether it was reported."""
    seen = Counter(outcomes)
    hits, misses, alarms = seen[True, True], seen[True, False], seen[False, True]
    return {
        "cases": seen.total(),
        "accuracy": percent(seen.total() - misses - alarms, seen.total()),
        "precision": percent(hits, hits + alarms),
        "recall": percent(hits, hits + misses),
        "f1": percent(2 * hits, 2 * hits + misses + alarms),
    }
