"""Labelled cases, as `clarifystl eval` takes them, made into examples for the detectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clarifystl_models.analysis import AMBIGUOUS_REFERENTIAL, QUESTION_CODES, VAGUE_TEMPORAL
from clarifystl_models.data.examples import (
    DataError,
    Example,
    Mark,
    read_marks,
    read_rows,
    strings,
)

LABELLED = "labelled"
_SOUND = ("clear", "not-temporal")
_DEFECTIVE = ("vague", "ambiguous")
_DEMAND = "r"
# The data set marks a missing deadline on the verb, so cases must too.
_VERB = re.compile(
    r"\b(?:shall|must|should|will|is|are)(?:\s+(?:be|also|then|first|\w+ly))*\s+(\w+)", re.I
)


@dataclass(frozen=True, slots=True)
class Labelled(Example):
    """An example whose label leaves things open. What is open is neither taught nor punished."""

    regions: tuple[Mark, ...] = ()  # the defect lies somewhere in there
    open_codes: tuple[str, ...] = ()  # a finding is defensible, and so is none

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mark.code for mark in (*self.marks, *self.regions)))


def read_labelled(paths: Iterable[Path]) -> list[Labelled]:
    cases = []
    pronouns: dict[str, tuple[Mark, ...]] = {}
    for place, row in (found for path in paths for found in read_rows(path)):
        if "expect" not in row and isinstance(row.get("ambiguous"), bool):
            # ReqEval has a row for each pronoun of a sentence.
            pronouns[row["text"]] = pronouns.get(row["text"], ()) + read_marks(place, row)
        else:
            cases.append(_case(place, row))
    unjudged = tuple(code for code in QUESTION_CODES if code != AMBIGUOUS_REFERENTIAL)
    return cases + [
        Labelled(text, LABELLED, marks=marks, open_codes=unjudged)
        for text, marks in pronouns.items()
    ]


def _case(place: str, row: dict[str, Any]) -> Labelled:
    text = row["text"]
    expect = row.get("expect", "clear" if row.get("stl") else "")
    if expect not in _SOUND + _DEFECTIVE:
        raise DataError(f'{place}: "expect" must be one of {", ".join(_SOUND + _DEFECTIVE)}')
    marks = [Mark(*span) for key in ("phrases", "marks") for span in _spans(place, row, key)]
    codes = [*strings(place, row, "codes"), *(mark.code for mark in marks)]
    if unknown := [code for code in codes if code not in QUESTION_CODES]:
        raise DataError(f"{place}: no code {unknown[0]!r}; take {', '.join(QUESTION_CODES)}")
    if expect in _DEFECTIVE and not codes:
        raise DataError(f'{place}: a case that is {expect} needs "codes"')
    defensible = _defensible(place, row)
    if expect in _SOUND:
        return Labelled(text, LABELLED, open_codes=_in_order(defensible | set(codes)))
    demands = [
        (start, end) for role, start, end in _spans(place, row, "outline") if role == _DEMAND
    ]
    regions = []
    for code in _in_order(set(codes) - {mark.code for mark in marks}):
        # Only an outline tells a missing deadline from a vague phrase that nobody marked.
        if code == VAGUE_TEMPORAL and demands and (verb := _first_verb(text, demands)):
            marks.append(Mark(code, *verb))
        regions += [Mark(code, *span) for span in demands or [(0, len(text))]]
    return Labelled(
        text,
        LABELLED,
        marks=tuple(marks),
        regions=tuple(regions),
        open_codes=_in_order(defensible - set(codes)),
    )


def _in_order(codes: set[str]) -> tuple[str, ...]:
    return tuple(code for code in QUESTION_CODES if code in codes)


def _defensible(place: str, row: dict[str, Any]) -> set[str]:
    """What this labeller would not mind, and what another one asks or would not mind."""
    others = row.get("also") or []
    if not isinstance(others, list) or not all(isinstance(other, dict) for other in others):
        raise DataError(f'{place}: "also" must be a list of objects')
    theirs = (c for other in others for k in ("codes", "may_ask") for c in strings(place, other, k))
    return {*strings(place, row, "may_ask"), *theirs}


def _spans(place: str, row: dict[str, Any], key: str) -> list[tuple[str, int, int]]:
    try:
        spans = [(str(name), int(start), int(end)) for name, start, end in row.get(key) or ()]
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f'{place}: expected "{key}" as [[name, start, end], …]') from error
    if any(not 0 <= start < end <= len(row["text"]) for _, start, end in spans):
        raise DataError(f'{place}: a span of "{key}" lies outside the text')
    return spans


def _first_verb(text: str, demands: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
    verbs = (_VERB.search(text, *demand) for demand in demands)
    return next((verb.span(1) for verb in verbs if verb and verb[1].lower() != "not"), None)
