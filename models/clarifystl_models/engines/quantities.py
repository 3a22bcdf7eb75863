"""The quantities that a sentence states, whether or not the sentence can be parsed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.engines.words import COMPARISONS, FILLERS, LINKS, NEGATIONS
from clarifystl_models.number_words import NUMBER_WORDS

_NUMBER_WORDS = {
    **{word: Fraction(n) for word, n in NUMBER_WORDS.items()},
    "hundred": Fraction(100),
    "half": Fraction(1, 2),
    "quarter": Fraction(1, 4),
    "twice": Fraction(2),
    "double": Fraction(2),
}
_NUMBER = re.compile(
    r"(?P<plus_minus>(?:±|\+/?-|plus or minus)\s*)?"
    r"(?P<minus>(?<![\w.)%])(?<!\d )[-−]|\bminus\s+)?(?<![\w^])(?<!\d\.)"
    r"(?:(?P<hex>0x[0-9a-f]{1,16})\b"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,40})(?:\.\d{1,40})?(?:e[-+]?\d\d?\b)?|\.\d{1,40})"
    rf"|(?P<word>{'|'.join(_NUMBER_WORDS)})\b(?:\s+(?:of\s+)?an?\b)?"
    r"|(?:an?|every|each)(?=\s+(?:second|minute|hour|day)\b))",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[ \u00a0\u202f-]?((?:[^\W\d]|[%°])[\w%°/^²³·]*)(?: (?:per )?[^\W\d]+)?")
_RANGE_LINK = re.compile(r"\s*(?:and|to|or|[-–—]|\.\.\.?)?\s*")
_REFERENCE = re.compile(
    r"\b(?:(?:ISO|IEC|IEEE|EN|DIN|SAE|ASTM|UL|RFC|DO|MIL|ECE)(?:[- /][A-Z]+)*"
    r"|(?i:section|clause|table|figure|annex|chapter))[- ]?\d[\d.:-]*|\b[A-Z]{2,}-\d+|\[\d+\]"
)
_OPENS_BRACKET = re.compile(r"\s*\(\s*(?:i\.e\.,?|that is,?|or|about|approx\w*\.?|[=≈~])?\s*")
_WHICHEVER = re.compile(r"[^.,;]{0,60},?\s*\(?whichever\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
# To a unit library, "at", "in" and "a" are an atmosphere, an inch and a year.
_NOT_UNITS = FILLERS | LINKS | COMPARISONS | NEGATIONS | {"as", "on"}


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction
    unit: str | None
    span: Span
    text: str
    either_sign: bool = False  # ± 3
    optional: bool = False  # a formula may use it, and need not
    instead_of: Span | None = None  # of an earlier one, which need not be used if this one is

    def to(self, unit: str) -> Fraction | None:
        if self.unit is None:
            return None
        try:
            return self.value if unit == self.unit else units.convert(self.value, self.unit, unit)
        except units.UnitError:
            return None

    @property
    def seconds(self) -> Fraction | None:
        factor = units.seconds_per(self.unit) if self.unit else None
        return None if factor is None else self.value * factor


def find_quantities(text: str) -> list[Quantity]:
    references = [Span(*match.span()) for match in _REFERENCE.finditer(text)]
    found = []
    for match in _NUMBER.finditer(text):
        if any(start < match.end() <= end for start, end in references):
            continue
        unit, end = _unit_at(text, match.end())
        # "One of the pumps", "the 2nd stage" and "a second pump" state no quantity.
        counting = (match["word"] and not unit) or _ORDINAL.match(text, match.end())
        optional = bool(counting) or not (match["word"] or match["digits"] or match["hex"])
        span = Span(match.start(), end)
        value = -_value(match) if match["minus"] else _value(match)
        either_sign = bool(match["plus_minus"])
        found.append(Quantity(value, unit, span, text[slice(*span)], either_sign, optional))
    for index in reversed(range(len(found) - 1)):
        first, second = found[index : index + 2]
        between = text[first.span.end : second.span.start]
        if first.unit is None and not first.optional and _RANGE_LINK.fullmatch(between):
            found[index] = replace(first, unit=second.unit)  # "between 1 and 3 s"
        elif _restates(first, second, between, text[second.span.end :]):
            found[index + 1] = replace(second, optional=True, instead_of=first.span)
    return found


def _value(match: re.Match[str]) -> Fraction:
    if match["hex"]:
        return Fraction(int(match["hex"], 16))
    if match["digits"]:
        return Fraction(match["digits"].replace(",", ""))
    return _NUMBER_WORDS.get((match["word"] or "").casefold(), Fraction(1))


def _unit_at(text: str, position: int) -> tuple[str | None, int]:
    """The longest unit that starts here ("litres per minute"), and where it ends."""
    match = _UNIT.match(text, position)
    if match and match[1] not in _NOT_UNITS:
        more = text[match.end(1) : match.end()]
        compound = more.startswith(" per ") or match[1].startswith("deg")
        for end in (match.end(), match.end(1)) if compound else (match.end(1),):
            if units.is_unit(unit := text[match.start(1) : end]):
                return unit, end
    return None, position


def _restates(first: Quantity, second: Quantity, between: str, after: str) -> bool:
    """As in "100 km/h (62 mph)", "10 cycles (100 ms)" and "2 s or 500 ms, whichever is longer"."""
    same = second.to(first.unit) if first.unit else None
    if re.search(r"\bor\b", between) and len(between) < 60 and _WHICHEVER.match(after):
        return same is not None  # else only a log can tell which applies, and both are needed
    if second.either_sign or not _OPENS_BRACKET.fullmatch(between):
        return False
    if same is None:
        return after.lstrip().startswith(")")
    return abs(same - first.value) <= abs(first.value) / 20
