"""What the fits share: sparse tables of named features, folds by source, and the weights' files."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scipy.sparse import csr_matrix

from clarifystl_models.reader import fitted
from fitting.cases import Case

FOLDS = 4


def fold_of(case: Case) -> int:
    """A source is never split, so that a held-out figure is one of unseen sources."""
    return zlib.crc32(f"{case['source']} {case.get('part', '')}".encode()) % FOLDS


def frequent(rows: Iterable[Iterable[str]], least: int) -> list[str]:
    counts = Counter(feature for row in rows for feature in set(row))
    return sorted(feature for feature, count in counts.items() if count >= least)


def table(rows: Sequence[Iterable[str]], names: Sequence[str]) -> csr_matrix:
    index = {name: column for column, name in enumerate(names)}
    columns = [[index[feature] for feature in row if feature in index] for row in rows]
    lines = [line for line, found in enumerate(columns) for _ in found]
    flat = [column for found in columns for column in found]
    return csr_matrix(([1.0] * len(flat), (lines, flat)), shape=(len(rows), len(names)))


def save(name: str, weights: Mapping[str, Any]) -> None:
    """One feature a line, so that a new fit can be reviewed."""
    lines = (
        f"{json.dumps(key, ensure_ascii=False)}:{json.dumps(value, separators=(',', ':'))}"
        for key, value in sorted(weights.items())
    )
    (fitted.FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    for loader in (fitted.costs, fitted.weights):
        loader.cache_clear()
