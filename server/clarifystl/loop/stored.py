"""The formula stored beside a requirement: who wrote it, and whether it is still current.

A stored formula ends in up to two fingerprints. The first is of the sentence that it was written
for, and tells when it is stale. The second is of the formula as we wrote it, and tells when a
person has edited it. Documents keep them, so how they are computed must never change.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from hashlib import sha256
from itertools import chain
from typing import Literal, NamedTuple

from clarifystl.documents import StoredFormula
from clarifystl.loop.renaming import predates_measures, same_numbers, same_substance
from clarifystl_models.analysis import QUESTION_CODES, Analysis, Finding
from clarifystl_models.glossary import Glossary
from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import to_text
from stl_grammar.tree import Flag, Formula, Name, Temporal, walk

# Stored syntax: the remark of a formula for only some sentences. A person's may follow a ";".
_COVERS = re.compile(r"covers [^;]*")


class Stored(NamedTuple):
    text: str
    formula: Formula | None  # None when invalid
    state: Literal["current", "stale", "invalid"]
    by_person: bool
    remark: str = ""
    why: str = ""  # it is stale or invalid
    column: int = 0  # of the syntax error, from 1
    covers: str | None = None  # what it says of itself, if it is not of the whole requirement


def _fingerprint(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:6]


def _of_sentence(text: str, lead_in: str) -> str:
    return _fingerprint(" ".join(f"{lead_in} {text}".split()))


def _of_formula(stl: str) -> str:
    return _fingerprint("".join(stl.split()))


def coverage_note(analysis: Analysis) -> str:
    covered, sentences = analysis.coverage
    return f"covers {covered} of {sentences} sentences" if 0 < covered < sentences else ""


def written_by_us(formula: Formula, analysis: Analysis, lead_in: str) -> StoredFormula:
    stl = to_text(formula)
    fingerprints = (_of_sentence(analysis.text, lead_in), _of_formula(stl))
    return StoredFormula(stl, fingerprints, coverage_note(analysis))


def vouched_for(stl: str, remark: str, text: str, lead_in: str) -> StoredFormula:
    """A formula that a person kept or accepted is theirs from then on."""
    return StoredFormula(stl, (_of_sentence(text, lead_in),), remark)


def _reopens(finding: Finding, formula: Formula) -> bool:
    """Whether the glossary had answered this question when the formula was written.

    A model's doubt does not count: colleagues with other engines must see the same state.
    """
    if finding.code not in QUESTION_CODES or finding.engine != "builtin":
        return False
    words = finding.phrase.lower().replace(" ", "_")
    if any(isinstance(node, Flag) and words in node.name for node in walk(formula)):
        return False  # it was taken as a signal, and needed no answer
    has_deadline = any(isinstance(node, Temporal) and node.op == "F" for node in walk(formula))
    return finding.definable or (finding.missing_deadline and has_deadline)


def _reads_otherwise(formula: Formula, analysis: Analysis, glossary: Glossary) -> bool:
    """A later reader may name the same signals otherwise, and that makes no formula stale."""
    if analysis.formula is None:
        has_values = glossary.constants or glossary.terms or glossary.default_deadline
        proposal = analysis.proposal
        return bool(has_values and proposal and not same_numbers(formula, proposal))
    if predates_measures(formula, analysis.formula):
        return False
    used = {use.name for use in analysis.signals}
    declared = used & {signal.name for signal in glossary.signals}
    named = {node.name for node in walk(formula) if isinstance(node, Flag | Name)}
    return not (same_substance(formula, analysis.formula) and declared <= named)


def _is_for(note: StoredFormula, text: str, lead_in: str, labels: Iterable[str]) -> bool:
    return not note.fingerprints or any(
        note.fingerprints[0] == _of_sentence(f"{label} {text}", lead_in)
        for label in chain([""], labels)
    )


def examine(
    note: StoredFormula,
    analysis: Analysis,
    lead_in: str,
    glossary: Glossary,
    labels: Iterable[str] = (),
) -> Stored:
    stl, remark = note.stl, note.remark
    by_person = note.fingerprints[1:2] != (_of_formula(stl),)
    covers = partial[0] if (partial := _COVERS.match(remark)) else None
    fresh = analysis.formula
    # The usual case needs no parser, which takes a while to load.
    agrees = fresh is not None and to_text(fresh) == stl
    try:
        formula = fresh if fresh is not None and agrees else parse(stl)
    except StlSyntaxError as error:
        why = f"This formula does not parse: {error.message}"
        return Stored(stl, None, "invalid", by_person, remark, why, error.column, covers)
    why = ""
    if not _is_for(note, analysis.text, lead_in, labels):
        why = "The sentence has changed since this formula was written."
    elif not by_person and not agrees and _reads_otherwise(formula, analysis, glossary):
        why = "The sentence now reads otherwise (has the glossary or the release changed?)."
    elif not by_person and any(_reopens(finding, formula) for finding in analysis.findings):
        why = "The sentence now has an open question (has the glossary changed?)."
    state: Literal["stale", "current"] = "stale" if why else "current"
    return Stored(stl, formula, state, by_person, remark, why, covers=covers)
