"""Files of labelled cases, and the figures that an engine's analyses earn on them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clarifystl_models.analysis import Analysis
from clarifystl_models.data.examples import DataError, read_rows, strings
from clarifystl_models.metrics.detection import detection_scores
from clarifystl_models.metrics.translation import translation_scores
from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import to_text

_EXPECTED = ("clear", "vague", "ambiguous", "not-temporal")
_KINDS = {"vagueness": "vague", "ambiguity": "ambiguous"}


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    expect: str
    formulas: tuple[str, ...] = ()
    may_ask: bool = False  # a question is defensible, so it is no false alarm
    question: str | None = None
    pronoun: bool = False  # the label is about one pronoun, and says nothing of other ambiguity


def read_cases(path: Path) -> list[Case]:
    return [_case(place, row) for place, row in read_rows(path)]


def _case(place: str, row: dict[str, Any]) -> Case:
    if "expect" not in row and isinstance(row.get("ambiguous"), bool):
        expect = "ambiguous" if row["ambiguous"] else "clear"
        return Case(row["text"], expect, pronoun="pronoun" in row)
    formulas = tuple(form for text in strings(place, row, "stl") for form in _forms(text))
    expect = row.get("expect", "clear" if formulas else "")
    if expect not in _EXPECTED:
        raise DataError(f'{place}: "expect" must be one of {", ".join(_EXPECTED)}')
    for formula in formulas:
        try:
            parse(formula)
        except StlSyntaxError as error:
            raise DataError(f'{place}: "stl" does not parse: {error}') from error
    question = next(iter(strings(place, row, "question")), None)
    return Case(row["text"], expect, formulas, bool(row.get("may_ask")), question)


def _forms(reference: str) -> list[str]:
    """`rise?(p)` accepts the level and the edge."""
    found = re.search(r"\b(rise|fall)\?", reference)
    if found is None:
        return [reference]
    before, after = reference[: found.start()], reference[found.end() :]
    level = "" if found[1] == "rise" else "!"
    return [before + word + rest for word in (level, found[1]) for rest in _forms(after)]


Outcome = tuple[Case, Analysis]


def figures(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    """Only the groups of figures that the cases have labels for."""
    found = {}
    for name, kind in _KINDS.items():
        if any(case.expect == kind for case, _ in outcomes):
            # As published: the cases of one kind against the clear ones.
            found[name] = detection_scores(
                (case.expect == kind, _reports(case, analysis, kind))
                for case, analysis in outcomes
                if case.expect == kind or (case.expect == "clear" and not case.may_ask)
            )
    translations = [
        (
            to_text(formula) if (formula := analysis.formula or analysis.proposal) else None,
            case.formulas,
        )
        for case, analysis in outcomes
        if case.expect == "clear" and case.formulas
    ]
    if translations:
        found["translation"] = translation_scores(translations)
    return found


def _reports(case: Case, analysis: Analysis, kind: str) -> bool:
    code = "ambiguous-referential" if case.pronoun and kind == "ambiguous" else kind
    return any(finding.code.startswith(code) for finding in analysis.findings)


def question_pairs(outcomes: Sequence[Outcome]) -> list[tuple[str, str]]:
    """The first question and the reference, where there are both."""
    return [
        (analysis.findings[0].question, case.question)
        for case, analysis in outcomes
        if case.question and analysis.findings
    ]
