"""The grammar of requirements, from nouns up to sentences. `chart.py` explains the notation.

A parse costs the sum of its rules' costs, and cheaper parses are tried first. Only differences
between parses of the same words matter:

    below 0      a set phrase, which should beat the general rules that also cover its words
    0            the ordinary way to say it
    up to 0.3    settles which of two ordinary parses comes first
    0.4 to 1     less usual: a word left out, or a modifier far from what it modifies
    1 to 3       unlikely: meant to win only where nothing else fits
    above 3      dropped as soon as a plain parse of the same words exists

A rule refuses, by returning None, only what cannot be meant. What is merely rare gets a cost.
"""

from importlib import import_module

from clarifystl_models.reader.grammar.base import GRAMMAR

__all__ = ["GRAMMAR"]

# Of two parses that cost the same, the one whose rule was added first wins. So this order matters,
# and a module imports only from those before it.
_MODULES = (
    "nouns", "groups", "subjects",
    "amounts", "states",
    "lengths", "windows", "times",
    "predicates", "verbs_of_state", "verbs_of_cause", "verbs_of_measure", "verbs_of_action",
    "modifiers", "clauses", "verbless",
    "noun_clauses", "conditions", "guards",
    "sentences",
)  # fmt: skip

for _module in _MODULES:
    import_module(f"{__name__}.{_module}")
