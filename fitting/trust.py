"""Fits the two models of `reader.trust`, and reports them on sources that were left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from clarifystl_models.glossary import Glossary
from clarifystl_models.reader import account, trust
from clarifystl_models.reader.framing.context import Memory
from clarifystl_models.reader.grammar.chart import Costs
from clarifystl_models.reader.judging import best_reading
from clarifystl_models.reader.reading import Outlined
from clarifystl_models.reader.text.sentences import split_sentences
from clarifystl_models.reader.text.tokens import tokenize
from clarifystl_models.reader.vocabulary import Vocabulary
from fitting.cases import Case, labels
from fitting.linear import FOLDS, fold_of, frequent, table
from fitting.scoring import matches

_VOCABULARY = Vocabulary(Glossary())
# Our labellers call more sentences not temporal than the benchmark's does. This feature takes up
# the difference in the fit, and is never on in the product.
_OURS = "labelled by us"


class Seen(NamedTuple):
    """A case as a reader saw it that was fitted without its source."""

    case: Case
    behaviour: set[str]
    trust: set[str] | None  # None where there is no formula
    right: bool
    barred: bool
    codes: frozenset[str]


def observe(case: Case, costs: Costs) -> Seen | None:
    text = case["text"]
    if len(split_sentences(text)) > 1:
        return None
    tokens = tokenize(text)
    reading, lead = best_reading(Outlined(tokens, _VOCABULARY, costs), text, (), Memory())
    if reading is None:
        return None
    ours = {_OURS} if case["set"].startswith(("pool", "round")) else set()
    behaviour = trust.behaviour_features(tokens, reading) | ours
    codes = frozenset(hole.code for hole in reading.context.holes)
    measured = any("measure" in item.marks for item in reading.items)  # beyond the oracle
    if reading.frame is None or codes or measured:
        return Seen(case, behaviour, None, False, False, codes)
    right = any(
        label["expect"] == "clear" and matches(reading.formula, label["stl"])
        for label in labels(case)
    )
    barred = any(doubt.kind in account.BARRING for doubt in reading.frame.doubts)
    return Seen(case, behaviour, trust.trust_features(tokens, reading, lead), right, barred, codes)


def fit(
    rows: Sequence[set[str]], truth: Sequence[bool], cases: Sequence[Case], strength: float
) -> tuple[dict[str, float], NDArray[np.float64]]:
    """The weights, and each row's probability by a fit that did not see its source."""
    names = frequent(rows, 3)
    matrix, wanted = table(rows, names), np.array(truth)
    plain = table([row - {_OURS} for row in rows], names)
    folds = np.array([fold_of(case) for case in cases])
    held_out = np.zeros(len(rows))

    def model(kept: NDArray[np.bool_]) -> LogisticRegression:
        return LogisticRegression(C=strength, max_iter=300, fit_intercept=False).fit(
            matrix[kept], wanted[kept]
        )

    for fold in range(FOLDS):
        held_out[folds == fold] = model(folds != fold).predict_proba(plain[folds == fold])[:, 1]
    found = zip(names, model(folds >= 0).coef_[0], strict=True)
    return {
        name: round(float(w), 2) for name, w in found if abs(w) >= 0.01 and name != _OURS
    }, held_out


def precision_table(rows: Sequence[Seen], sureness: NDArray[np.float64]) -> str:
    """What each limit for `clear` would give, to choose the one in `fitted/limits.json`."""
    lines = ["limit: right of clear, on sources left out of the fit"]
    for limit in (0.6, 0.7, 0.8, 0.85, 0.9):
        marks: dict[str, list[bool]] = {}
        for row, sure in zip(rows, sureness, strict=True):
            if sure >= limit and not row.barred:
                marks.setdefault(row.case["set"].rstrip("-0123456789"), []).append(row.right)
        lines.append(
            f"{limit}: "
            + ", ".join(f"{name} {sum(m)}/{len(m)}" for name, m in sorted(marks.items()))
        )
    return "\n".join(lines)
