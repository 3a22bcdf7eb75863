"""The checks that a model's formula must pass before a user sees it as a proposal.

They catch what is invented or dropped. They cannot tell `>` from `<`, which is why a proposal is
shown with its read-back and never counts as clear.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from clarifystl_models.analysis import Span
from clarifystl_models.engines.constants import check_constants
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.quantities import Quantity, find_quantities
from clarifystl_models.engines.words import (
    COMPARISONS,
    FILLERS,
    LINKS,
    NEGATIONS,
    find_phrase,
    name_parts,
    overlap,
    stem,
    stems,
    words,
)
from clarifystl_models.glossary import Definition, Glossary
from clarifystl_models.units import kind_of
from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.tree import Flag, Formula, Name, walk

_OPPOSITES = [
    {stem(first), stem(second)}
    for first, second in (
        ("open", "closed"),
        ("on", "off"),
        ("enabled", "disabled"),
        ("locked", "unlocked"),
        ("engaged", "disengaged"),
        ("pressed", "released"),
        ("valid", "invalid"),
        ("active", "inactive"),
        ("running", "stopped"),
        ("connected", "disconnected"),
    )
]
# A name may end in one of these though the sentence does not say it: `alarm_active`.
_STATES = stems("on active state status mode value level time")
_NEVER_IN_A_NAME = NEGATIONS | {"if", "when", "while", "until", "within", "than", "exceeds"}
_NOWHERE = Span(0, 0)


def check_proposal(
    text: str, sentence: str, glossary: Glossary | None = None, set_aside: Sequence[Span] = ()
) -> Formula:
    """The formula in `text`, or RejectedError with a reason that a model can act on."""
    glossary = glossary or Glossary()
    try:
        formula = parse(text)
    except StlSyntaxError as error:
        raise RejectedError(f"the formula does not parse ({error})") from error
    names = [node.name for node in walk(formula) if isinstance(node, Flag | Name)]
    if not names:
        raise RejectedError("the formula names no signal")
    meanings = [term.meaning for term in terms_used(sentence, glossary)]
    _check_names(names, " ".join([sentence, *meanings]), glossary)
    stated = [_in_seconds(quantity, glossary) for quantity in find_quantities(sentence)]
    quantities = [
        replace(quantity, optional=True)
        if any(overlap(quantity.span, span) for span in set_aside)
        or _is_part_of_a_name(quantity, sentence, names, glossary)
        or any(_repeats(quantity, earlier, sentence) for earlier in stated[:index])
        else quantity
        for index, quantity in enumerate(stated)
    ]
    check_constants(formula, quantities + _from_glossary(sentence, meanings, glossary), glossary)
    return formula


def _in_seconds(quantity: Quantity, glossary: Glossary) -> Quantity:
    if glossary.cycle is None or kind_of(quantity.unit) != "steps":
        return quantity
    return replace(quantity, value=quantity.value * glossary.cycle, unit="s")


def terms_used(sentence: str, glossary: Glossary) -> list[Definition]:
    return [term for term in glossary.terms if find_phrase(sentence, term.term)]


def _check_names(names: Sequence[str], source: str, glossary: Glossary) -> None:
    declared = {constant.name for constant in glossary.constants}
    declared.update(name for signal in glossary.signals for name in (signal.name, *signal.values))
    said = stems(source)
    said = said.union(*(pair for pair in _OPPOSITES if pair & said))
    for name in names:
        # An identifier that the sentence spells out may hold any word: `no_fault`.
        if name in declared or (find_phrase(source, name) and name not in _NEVER_IN_A_NAME):
            continue
        parts = [part for part in name_parts(name) if part not in FILLERS]
        own = {stem(part) for part in parts}
        if not own & said or not own <= said | _STATES:
            raise RejectedError(f"the signal {name} is in neither the sentence nor the glossary")
        if hidden := _NEVER_IN_A_NAME.intersection(parts):
            raise RejectedError(f'the name {name} hides "{min(hidden)}", which needs an operator')


def _is_part_of_a_name(
    quantity: Quantity, sentence: str, names: Sequence[str], glossary: Glossary
) -> bool:
    """As in "valve 2", where the formula has `valve_2_open`. Not so in `speed_above_50`."""
    before = name_parts(sentence[: quantity.span.start])[-1:]
    if quantity.unit or not before or before[0] in FILLERS | COMPARISONS | LINKS:
        return False
    aliases = [alias for s in glossary.signals if s.name in names for alias in s.aliases]
    label = " ".join([*before, *name_parts(quantity.text)])
    return any(f" {label} " in f" {' '.join(name_parts(name))} " for name in (*names, *aliases))


def _repeats(quantity: Quantity, earlier: Quantity, sentence: str) -> bool:
    """As in "if x exceeds 2, ... from when x first exceeds 2", or "... after the 5 s"."""
    if (quantity.value, quantity.unit) != (earlier.value, earlier.unit):
        return False
    first, again = (sentence[: each.span.start] for each in (earlier, quantity))
    subject = _last_name(again)
    return again.endswith(" the ") or (bool(subject) and _last_name(first).endswith(subject))


def _last_name(text: str) -> str:
    closed = FILLERS | COMPARISONS | LINKS
    runs = groupby((word.text for word in words(text)), closed.__contains__)
    names = [" " + " ".join(run) for is_closed, run in runs if not is_closed]
    return names[-1] if names else ""


def _from_glossary(sentence: str, meanings: Sequence[str], glossary: Glossary) -> list[Quantity]:
    found = [quantity for meaning in meanings for quantity in find_quantities(meaning)]
    for constant in glossary.constants:
        if any(find_phrase(sentence, name) for name in (constant.name, *constant.aliases)):
            found.append(Quantity(constant.value, constant.unit, _NOWHERE, constant.name))
    if glossary.default_deadline is not None:
        found.append(Quantity(glossary.default_deadline, "s", _NOWHERE, "the default deadline"))
    return [replace(quantity, optional=True) for quantity in found]
