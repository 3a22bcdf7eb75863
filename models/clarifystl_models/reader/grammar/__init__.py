"""The grammar of one part of a sentence: a clause, a comparison, an amount or a time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from clarifystl_models.reader.grammar import (  # noqa: F401 (each registers its rules)
    amounts,
    clauses,
    comparisons,
    measures,
    nouns,
    rhythms,
    states,
    times,
    verbs,
)
from clarifystl_models.reader.grammar.chart import RULES, Chart, Costs, Grammar
from clarifystl_models.reader.grammar.stretches import STRETCHES, Hints, Stretches
from clarifystl_models.reader.grammar.terminals import Marker, mark_open_classes
from clarifystl_models.reader.text.tokens import Token

# Classes that no rule names, but that the outline and the open classes look for.
_ALSO_MARKED = ("DETERMINER", "GUARD", "NOUN_GUARD", "SETTING", "LINK", "MODAL", "NEGATION", "WALL")


@cache
def _compiled() -> tuple[Grammar, Marker]:
    grammar = Grammar(RULES, STRETCHES)
    return grammar, Marker({*grammar.bits, *_ALSO_MARKED})


def chart_of(tokens: Sequence[Token], costs: Costs, hints: Hints | None = None) -> Chart:
    grammar, marker = _compiled()
    marks = marker.mark(tokens)
    mark_open_classes(tokens, marks)
    return Chart(grammar, tokens, marks, costs, Stretches(tokens, marks, hints or Hints()).read)
