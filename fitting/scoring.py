"""The benchmark's outcomes and figures, worked out in this process."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import diskcache
import platformdirs

from clarifystl_models.analysis import Analysis, UnsettledError
from clarifystl_models.reader import Reader
from fitting import oracle
from fitting.cases import Case, labels
from stl_grammar.printer import to_text
from stl_grammar.tree import Formula

ASKING = ("vague", "ambiguous")
_TRIALS = 500  # the benchmark runs 4,000, which seldom tell more
_BEST_FIRST = (
    "right", "right proposal", "declined", "other question", "needless question", "wrong proposal",
    "silently wrong",
)  # fmt: skip


class Scored(NamedTuple):
    case: Case
    analysis: Analysis
    outcome: str
    formalised: bool | None  # None if STL cannot say it
    settled: Analysis  # after the label's answers


@cache
def _verdicts() -> diskcache.Cache:
    return diskcache.Cache(platformdirs.user_cache_path("clarifystl-fitting"))


def matches(formula: Formula | None, references: Sequence[str]) -> bool:
    return formula is not None and text_matches(to_text(formula), references)


def text_matches(formula: str, references: Sequence[str]) -> bool:
    """The oracle is slow where two formulas agree, so its verdicts are kept on disk."""
    key = json.dumps([formula, references])
    verdict: bool | None = _verdicts().get(key)
    if verdict is None:
        verdict = _verdicts()[key] = oracle.matches(formula, list(references), _TRIALS)
    return verdict


def formula_of(analysis: Analysis) -> Formula | None:
    return analysis.formula or analysis.proposal


def _judged(label: Case, analysis: Analysis) -> str:
    if found := formula_of(analysis):
        right = label["expect"] == "clear" and matches(found, label["stl"])
        if analysis.status == "clear":
            return "right" if right else "silently wrong"
        return "right proposal" if right else "wrong proposal"
    if analysis.status not in ASKING:
        return "right" if label["expect"] == "not-temporal" else "declined"
    asked = {finding.code for finding in analysis.findings if finding.code.startswith(ASKING)}
    wanted, allowed = set(label.get("codes", ())), set(label.get("may_ask", ()))
    if asked and asked <= wanted | allowed and (asked & wanted or not wanted):
        return "right"
    return "other question" if wanted else "needless question"


def answered(reader: Reader, label: Case, analysis: Analysis) -> Analysis:
    for code, answer in label.get("answers", ()):
        if finding := next((f for f in analysis.findings if f.code == code), None):
            with suppress(UnsettledError):
                analysis = reader.read(reader.answer(analysis.text, finding, answer))
    return analysis


def _reaches(reader: Reader, label: Case, settled: Analysis) -> bool:
    if found := formula_of(settled):
        return matches(found, label["stl"])
    rewrites = (option.rewrite for finding in settled.findings for option in finding.options)
    return any(matches(formula_of(reader.read(rewrite)), label["stl"]) for rewrite in rewrites)


def score(reader: Reader, case: Case) -> Scored:
    analysis = reader.read(" ".join(case["text"].split()))
    outcome = min((_judged(label, analysis) for label in labels(case)), key=_BEST_FIRST.index)
    if not all(label.get("stl") for label in labels(case)):
        return Scored(case, analysis, outcome, None, analysis)
    if analysis.status not in ASKING:
        return Scored(
            case,
            analysis,
            outcome,
            bool(formula_of(analysis)) and outcome.startswith("right"),
            analysis,
        )
    ends = [(label, answered(reader, label, analysis)) for label in labels(case)]
    reached = any(_reaches(reader, label, settled) for label, settled in ends)
    return Scored(case, analysis, outcome, reached, ends[0][1])


def figures(rows: Sequence[Scored]) -> str:
    count = Counter(row.outcome for row in rows)
    clear = [row for row in rows if all(label["expect"] == "clear" for label in labels(row.case))]
    shares = {
        "precision": [row.outcome == "right" for row in rows if row.analysis.status == "clear"],
        "formulas": [row.outcome == "right" and row.analysis.status == "clear" for row in clear],
        "proposals": [
            row.outcome == "right proposal" for row in rows if row.analysis.status == "proposed"
        ],
        "formalised": [row.formalised for row in rows if row.formalised is not None],
    }
    of_all = {
        "wrong": count["silently wrong"],
        "declined": count["declined"],
        "misasked": count["needless question"] + count["other question"],
    }
    said = [
        f"{name} {sum(marks)}/{len(marks)} ({100 * sum(marks) / max(1, len(marks)):.0f} %)"
        for name, marks in shares.items()
    ]
    said += [f"{name} {100 * n / len(rows):.1f} %" for name, n in of_all.items()]
    return f"{len(rows)} cases: {', '.join(said)}"
