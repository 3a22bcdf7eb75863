"""The quantities that a sentence states, whether or not the sentence can be parsed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.text.tokens import Token, tokenize

# Words that are no number to the reader's tokenizer, but that a formula may turn into one.
_IMPLIED = {"twice": Fraction(2), "double": Fraction(2), "quarter": Fraction(1, 4)}
_ORDINAL = re.compile(r"(\d{1,9})(?:st|nd|rd|th)")
_RANGE_LINK = re.compile(r"\s*(?:and|to|or|[-–—]|\.\.\.?)?\s*")
_REFERENCE = re.compile(
    r"\b(?:(?:ISO|IEC|IEEE|EN|DIN|SAE|ASTM|UL|RFC|DO|MIL|ECE)(?:[- /][A-Z]+)*"
    r"|(?i:section|clause|table|figure|annex|chapter))[- ]?\d[\d.:-]*|\b[A-Z]{2,}-\d+|\[\d+\]"
)
_OPENS_BRACKET = re.compile(r"\s*\(\s*(?:i\.e\.,?|that is,?|or|about|approx\w*\.?|[=≈~])?\s*")
_WHICHEVER = re.compile(r"[^.,;]{0,60},?\s*\(?whichever\b", re.IGNORECASE)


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
    tokens = tokenize(text)
    stated = (_quantity(text, tokens, at) for at in range(len(tokens)))
    found = [
        q for q in stated if q and not any(start < q.span.end <= end for start, end in references)
    ]
    for index in reversed(range(len(found) - 1)):
        first, second = found[index : index + 2]
        between = text[first.span.end : second.span.start]
        if first.unit is None and not first.optional and _RANGE_LINK.fullmatch(between):
            found[index] = replace(first, unit=second.unit)  # "between 1 and 3 s"
        elif _restates(first, second, between, text[second.span.end :]):
            found[index + 1] = replace(second, optional=True, instead_of=first.span)
    return found


def _quantity(text: str, tokens: list[Token], at: int) -> Quantity | None:
    token = tokens[at]
    before = [other.key for other in tokens[max(0, at - 3) : at]]
    value, unit, span = token.value, token.unit, token.span
    either_sign = before[-1:] == ["±"] or before == ["plus", "or", "minus"]
    if token.kind == "number":
        negative = (
            not either_sign
            and before[-1:] in (["minus"], ["negative"])
            and (at < 2 or tokens[at - 2].kind != "number")
        )
        value = -value if negative else value
        if negative or either_sign:
            span = Span(
                tokens[at - (3 if before[-1] == "minus" and either_sign else 1)].span.start,
                span.end,
            )
        # "One of the pumps" and "a second" may state no quantity.
        optional = not token.text[:1].isdigit() and (
            token.key.split(" ")[0] in ("a", "an") or (not unit and token.text[:1].isalpha())
        )
    elif ordinal := _ORDINAL.fullmatch(token.key):
        value, optional = Fraction(ordinal[1]), True
    elif token.key in _IMPLIED:
        value, optional = _IMPLIED[token.key], True
    elif before[-1:] in (["every"], ["each"], ["a"], ["an"]) and token.key in (
        "second",
        "minute",
        "hour",
        "day",
    ):
        value, unit, optional = Fraction(1), token.key, True
    else:
        return None
    return Quantity(value, unit, span, text[slice(*span)], either_sign, optional)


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
