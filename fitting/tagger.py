"""Trains the span tagger on the outlines that the labels mark."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from sklearn.linear_model import LogisticRegression

from clarifystl_models.reader.outline.tagger import TAGS, token_features
from clarifystl_models.reader.text.tokens import Token, tokenize
from fitting.cases import Case
from fitting.linear import frequent, table

Weights: TypeAlias = dict[str, list[float]]

_ROLES = {"c": "condition", "e": "condition", "r": "demand", "t": "time", "x": "remark"}
_LEAST_COUNT = 4
_SMALLEST_WEIGHT = 0.06  # a feature below this in every column is left out of the file


def _tags(tokens: Sequence[Token], outline: Sequence[tuple[str, int, int]]) -> list[int]:
    tags = [0] * len(tokens)
    for letter, start, end in outline:
        role = _ROLES[letter]
        inside = [
            n for n, token in enumerate(tokens) if start < token.span.end and token.span.start < end
        ]
        for n in inside:
            opens = n == inside[0] and role in ("condition", "demand")
            tags[n] = TAGS.index(f"opens {role}" if opens else role)
    return tags


def train(cases: Sequence[Case]) -> Weights:
    rows: list[list[str]] = []
    tags: list[int] = []
    for case in cases:
        tokens = tokenize(case["text"])
        rows += token_features(tokens)
        tags += _tags(tokens, case["outline"])
    names = frequent(rows, _LEAST_COUNT)
    model = LogisticRegression(C=0.5, max_iter=80, tol=1e-3, fit_intercept=False).fit(
        table(rows, names), tags
    )
    columns = np.round(model.coef_.T, 2)
    return {
        name: row.tolist()
        for name, row in zip(names, columns, strict=True)
        if abs(row).max() >= _SMALLEST_WEIGHT
    }
