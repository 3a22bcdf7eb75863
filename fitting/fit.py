"""The whole fit: the costs, and then the two models of trust."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor

from clarifystl_models.reader import fitted
from clarifystl_models.reader.trust import steps
from fitting import costs, trust
from fitting.cases import Case
from fitting.linear import FOLDS, fold_of, save

_SEEDS = (0, 1)  # of the noise on the costs; 0 is none
_WRITTEN_WEIGHT = 1.5  # tidy sentences are fewer, and their labels surer
_LEAST_BEHAVIOUR = 0.25  # below this, a formula is never shown, so trust need not learn from it


def _candidates(cases: Sequence[Case]) -> list[costs.Pool]:
    return [pool for case in cases for pool in costs.candidates(case, _SEEDS)]


def _observe(cases: Sequence[Case], fold_costs: dict[str, float]) -> list[trust.Seen]:
    return [seen for case in cases if (seen := trust.observe(case, fold_costs))]


def fit(cases: Sequence[Case]) -> None:
    """Each fold is read with weights that never saw it, so that trust is not flattered."""
    folds = [[case for case in cases if fold_of(case) == fold] for fold in range(FOLDS)]
    with ProcessPoolExecutor() as workers:
        pools = [pool for found in workers.map(_candidates, folds) for pool in found]
        by_fold = [
            _costs([pool for pool in pools if fold_of(pool.case) != fold])
            for fold in range(FOLDS + 1)
        ]
        save("costs", by_fold[FOLDS])
        reachable = sum(any(candidate.right for candidate in pool.candidates) for pool in pools)
        print(f"{reachable} of {len(pools)} texts have a right candidate", flush=True)
        _fit_trust(workers, folds, by_fold)


def _costs(pools: Sequence[costs.Pool]) -> dict[str, float]:
    weights = [
        1.0 if "outline" in pool.case or pool.case["set"] == "field" else _WRITTEN_WEIGHT
        for pool in pools
    ]
    return costs.fit([pool.candidates for pool in pools], weights)


def _fit_trust(
    workers: Executor,
    folds: Sequence[Sequence[Case]],
    by_fold: Sequence[dict[str, float]],
) -> None:
    fold_costs = [fitted.priors() | found for found in by_fold]
    seen = [row for rows in workers.map(_observe, folds, fold_costs) for row in rows]
    seen = [row for row in seen if row.case["set"] != "anchors"]  # too easy to learn trust from
    truth = [row.case["expect"] != "not-temporal" for row in seen]
    weights, behaviour = trust.fit(
        [row.behaviour for row in seen], truth, [row.case for row in seen], 0.25
    )
    save("behaviour", weights)
    shown = [
        (row, row.trust | steps("behaviour", p))
        for row, p in zip(seen, behaviour, strict=True)
        if row.trust and p > _LEAST_BEHAVIOUR
    ]
    rows, features = zip(*shown, strict=True)
    weights, sureness = trust.fit(
        features, [row.right for row in rows], [row.case for row in rows], 0.2
    )
    save("trust", weights)
    print(trust.precision_table(rows, sureness))
