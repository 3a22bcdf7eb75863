"""What a derived signal is computed from: a formula or a term, whose numbers may have units."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from clarifystl_models import units
from clarifystl_models.glossary import NamedValue
from stl_grammar.tree import Compare, Flag, Formula, Name, Term, walk

_NUMBER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)\s*([^\s()\[\],<>=!&|+*-]*)")
_SIGN = re.compile(r"(?:^|[(<>=*/+,-])\s*(-\s*)$")


class Derivation(NamedTuple):
    """One of `condition` and `term`. Each quantity in it has become a constant."""

    condition: Formula | None
    term: Term | None
    constants: tuple[NamedValue, ...]

    @property
    def names(self) -> set[str]:
        node = self.condition or self.term
        found = {n.name for n in walk(node) if isinstance(n, Name | Flag)} if node else set()
        return found - {constant.name for constant in self.constants}


@lru_cache(maxsize=1024)
def derivation(name: str, text: str) -> Derivation:
    """Raises ValueError."""
    from stl_grammar.parser import StlSyntaxError, parse

    constants: list[NamedValue] = []
    plain, done = "", 0
    for match in _NUMBER.finditer(text):
        if match[2] and units.is_unit(match[2]):
            plain += text[done : match.start()]
            value = Fraction(match[1])
            if sign := _SIGN.search(plain):  # -10 °C is not the opposite of 10 °C
                plain, value = plain[: sign.start(1)], -value
            constants.append(NamedValue(f"{name}_limit_{len(constants) + 1}", value, match[2]))
            plain, done = f"{plain} {constants[-1].name} ", match.end()
    plain += text[done:]
    try:
        as_term = parse(f"({plain}) > 0")
    except StlSyntaxError:
        as_term = None
    if isinstance(as_term, Compare):
        return Derivation(None, as_term.left, tuple(constants))
    try:
        return Derivation(parse(plain), None, tuple(constants))
    except StlSyntaxError as error:
        raise ValueError(
            f'must be a formula or a term, such as "speed > 0.5 km/h": {error.message}'
        ) from None


def needed_by(name: str, definitions: Mapping[str, str]) -> Iterator[str]:
    """Every name that a signal is computed from, directly or not, once."""
    seen: set[str] = set()
    pending = [name]
    while pending:
        if (current := pending.pop()) in definitions:
            new = sorted(derivation(current, definitions[current]).names - seen)
            seen.update(new)
            pending += new
            yield from new
