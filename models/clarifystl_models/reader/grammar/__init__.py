"""The grammar of requirements, from nouns up to sentences. `chart.py` explains the notation."""

from clarifystl_models.reader.grammar import (
    amounts,
    clauses,
    conditions,
    nouns,
    predicates,
    states,
    times,
)
from clarifystl_models.reader.grammar.base import GRAMMAR

__all__ = ["GRAMMAR", "amounts", "clauses", "conditions", "nouns", "predicates", "states", "times"]
