"""Fits the costs: a log-linear model that prefers, of a sentence's outlines, those that are right.

The labels give formulas and not parses, so the candidates come from the reader itself, under the
present costs and under costs with noise, and the oracle says which are right.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from clarifystl_models.glossary import Glossary
from clarifystl_models.reader import Reader, account, fitted
from clarifystl_models.reader.framing.context import Memory
from clarifystl_models.reader.grammar.chart import Features
from clarifystl_models.reader.reading import Outlined, Reading
from clarifystl_models.reader.text.sentences import split_sentences
from clarifystl_models.reader.text.tokens import tokenize
from clarifystl_models.reader.vocabulary import Vocabulary
from fitting.cases import Case, labels
from fitting.linear import frequent, table
from fitting.scoring import answered, text_matches
from stl_grammar.printer import to_text

_VOCABULARY = Vocabulary(Glossary())
_DEADLINE = re.compile(r"F\[[^\])]*[\])] ?")
_REACH, _CANDIDATES, _NOISE = 4.0, 8, 0.9
# The oracle cannot see what a name swallows, so the fit may not make that cheaper.
_NEVER_CHEAPER = re.compile(
    r"holds:(?:negation|relation|auxiliary|closed|quantity|counted|sign|verb|determiner|comma)"
    r"|name:(?:number|described|difference|ends_verb|ends_state)"
    r"|time |frame:|agreement:n|guard:noun|range:|open$|open:word|remark$|tail:ends_mode"
    r"|holds:guard|leans:out"
)
_PULL = 1.2  # towards the priors


class Candidate(NamedTuple):
    features: Features
    right: bool


class Pool(NamedTuple):
    case: Case
    candidates: list[Candidate]


class _Noisy(dict[str, float]):
    """The costs, each moved by an amount that depends only on its name and the seed."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def get(self, feature: str, default: float = 0.0) -> float:  # type: ignore[override]
        if feature not in self:
            chance = zlib.crc32(feature.encode(), self._seed) / 2**31 - 1
            self[feature] = fitted.costs().get(feature, 0.0) + _NOISE * chance
        return self[feature]


def _tasks(case: Case) -> Iterator[tuple[str, list[str], bool]]:
    """Each text to learn from, its right formulas, and whether deadlines are left out of both."""
    accepted = [formula for label in labels(case) for formula in label.get("stl", ())]
    if all(set(label.get("codes", ())) <= {"vague-temporal"} for label in labels(case)):
        untimed = any(label.get("codes") for label in labels(case))
        yield (
            case["text"],
            [_DEADLINE.sub("", formula) for formula in accepted] if untimed else accepted,
            untimed,
        )
    elif "outline" not in case and "part" not in case:
        yield case["text"], [], False  # the right outline raises the label's questions
    if case.get("answers") and (
        case.get("codes") != ["vague-temporal"] or ("part" not in case and "outline" not in case)
    ):
        reader = Reader()
        settled = answered(reader, case, reader.read(case["text"]))
        if settled.text != case["text"] and not settled.findings:
            yield settled.text, accepted, False


def _is_right(reading: Reading, case: Case, accepted: Sequence[str], untimed: bool) -> bool:
    if reading.formula is None:
        return False
    if not accepted:
        asked, wanted = {hole.code for hole in reading.context.holes}, set(case["codes"])
        return wanted <= asked <= {*wanted, *case.get("may_ask", ())}
    if any(
        not (hole.missing_deadline or (untimed and hole.code == "vague-temporal"))
        for hole in reading.context.holes
    ):
        return False
    said = to_text(reading.formula)
    return text_matches(_DEADLINE.sub("", said) if untimed else said, accepted)


def candidates(case: Case, seeds: Sequence[int]) -> Iterator[Pool]:
    for text, accepted, untimed in _tasks(case) if case.get("stl") else ():
        if len(split_sentences(text)) > 1:
            continue
        tokens, found = tokenize(text), dict[Features, bool]()
        flawed: dict[Features, tuple[int, int]] = {}
        for seed in seeds:
            costs = _Noisy(seed + zlib.crc32(text.encode())) if seed else fitted.costs()
            outlined = Outlined(tokens, _VOCABULARY, costs, _REACH if not seed else _REACH / 2)
            for reading in islice(outlined.readings(text, (), Memory()), _CANDIDATES):
                features = reading.outline.features + reading.features
                if features not in found:
                    found[features] = _is_right(reading, case, accepted, untimed)
                    asks = any(hole.code == "vague-temporal" for hole in reading.context.holes)
                    misasks = (
                        bool(accepted)
                        and asks != untimed
                        and (untimed or "vague-temporal" not in case.get("may_ask", ()))
                    )
                    flawed[features] = (
                        _is_flawed(reading) + misasks,
                        -_shared_words(reading, accepted),
                    )
        fewest = min((flawed[features] for features, right in found.items() if right), default=None)
        yield Pool(
            case, [Candidate(f, right and flawed[f] == fewest) for f, right in found.items()]
        )


def _shared_words(reading: Reading, accepted: Sequence[str]) -> int:
    """How many of its names the label has too: "blood_leak", and not "blood_leaked"."""
    if any(doubt.kind == "no verb" for doubt in reading.context.doubts):
        return 0
    theirs = set(re.findall(r"\w+", " ".join(accepted).lower()))
    return len({use.name.lower() for use in reading.context.signals} & theirs)


def _is_flawed(reading: Reading) -> bool:
    """The oracle passes any name, so a reading with a true account is preferred."""
    return reading.frame is None or any(
        doubt.kind in account.BARRING for doubt in reading.frame.doubts
    )


def fit(pools: Sequence[Sequence[Candidate]], weights: Sequence[float]) -> dict[str, float]:
    useful = [
        (pool, weight)
        for pool, weight in zip(pools, weights, strict=True)
        if len({c.right for c in pool}) == 2
    ]
    priors: Mapping[str, float] = fitted.priors()
    names = sorted(
        {*frequent(({f for c in pool for f in c.features} for pool, _ in useful), 3), *priors}
    )
    rows = table([candidate.features for pool, _ in useful for candidate in pool], names)
    right = np.array([candidate.right for pool, _ in useful for candidate in pool], float)
    owner = np.repeat(np.arange(len(useful)), [len(pool) for pool, _ in useful])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    weight = np.array([weight for _, weight in useful])
    prior = np.array([priors.get(name, 0.0) for name in names])

    def loss(costs: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = -(rows @ costs)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-12
        slope = weight[owner] * (odds * right / good[owner] - odds / total[owner])
        moved = costs - prior
        return float(
            weight @ np.log(total / good) + _PULL * moved @ moved
        ), rows.T @ slope + 2 * _PULL * moved

    bounds = [
        (start if _NEVER_CHEAPER.match(name) else None, None)
        for name, start in zip(names, prior, strict=True)
    ]
    found = minimize(
        loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 150}
    ).x
    return {
        name: round(float(cost), 2)
        for name, cost, start in zip(names, found, prior, strict=True)
        if abs(cost - start) >= 0.03
    }
