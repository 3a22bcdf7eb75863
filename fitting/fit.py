"""The whole fit: the tagger, the costs, and then the two models of trust."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor

from clarifystl_models.reader import fitted
from clarifystl_models.reader.trust import steps
from fitting import costs, tagger, trust
from fitting.cases import Case
from fitting.linear import FOLDS, fold_of, save

_SEEDS = (0, 1)  # of the noise on the costs; 0 is none
_WRITTEN_WEIGHT = 1.5  # tidy sentences are fewer, and their labels surer
_LEAST_BEHAVIOUR = 0.25  # below this, a formula is never shown, so trust need not learn from it


def _candidates(cases: Sequence[Case], weights: tagger.Weights) -> list[costs.Pool]:
    return [pool for case in cases for pool in costs.candidates(case, weights, _SEEDS)]


def _observe(
    cases: Sequence[Case], fold_costs: dict[str, float], weights: tagger.Weights
) -> list[trust.Seen]:
    return [seen for case in cases if (seen := trust.observe(case, fold_costs, weights))]


def fit(cases: Sequence[Case], rounds: int, *, with_tagger: bool = True) -> None:
    """Each fold is read with weights that never saw it, so that trust is not flattered."""
    folds = [[case for case in cases if fold_of(case) == fold] for fold in range(FOLDS)]
    labelled = [case for case in cases if case.get("outline")]
    marked = labelled
    with ProcessPoolExecutor() as workers:
        for number in range(1, rounds + 1):
            parts = [
                [case for case in marked if fold_of(case) != fold] for fold in range(FOLDS + 1)
            ]
            taggers = list(workers.map(tagger.train, parts)) if with_tagger else [{} for _ in parts]
            pools = [pool for found in workers.map(_candidates, folds, taggers) for pool in found]
            by_fold = [
                _costs([pool for pool in pools if fold_of(pool.case) != fold])
                for fold in range(FOLDS + 1)
            ]
            save("tagger", taggers[FOLDS])
            save("costs", by_fold[FOLDS])
            # Where the labels mark no spans, the next tagger learns those of a right reading.
            marked = labelled + [
                p.case | {"outline": p.spans}
                for p in pools
                if p.spans
                and "outline" not in p.case
                and "deepstl" not in p.case["set"]
                and "explicit" not in p.case["set"]
            ]
            reachable = sum(any(candidate.right for candidate in pool.candidates) for pool in pools)
            print(
                f"round {number}: {reachable} of {len(pools)} texts have a right candidate",
                flush=True,
            )
        _fit_trust(workers, folds, by_fold, taggers)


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
    taggers: Sequence[tagger.Weights],
) -> None:
    fold_costs = [fitted.priors() | found for found in by_fold]
    seen = [row for rows in workers.map(_observe, folds, fold_costs, taggers) for row in rows]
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
