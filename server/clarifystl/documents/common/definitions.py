"""The constants and terms that a document defines for itself, and how it writes its numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from clarifystl_models.glossary import Definition, NamedValue

_NAME = r"[\"“']?(?P<name>[^\W\d][\w ./()-]{0,60}?)[\"”']?"
_STATED = re.compile(
    rf"(?:(?:The|An?) (?:term |constant |value )?|Let )?{_NAME},? "
    r"(?:(?:is|are|shall be) defined (?:as|to be)|(?:shall )?means?(?: that)?|denotes|:=) "
    r"(?P<meaning>.+)"
)
# "The mean pressure shall …" and "A means of escape is …" define nothing.
_MEAN_AS_NOUN = re.compile(
    r"(?:The|An?) means? |[^\"“”']* means? (?:of |for |.*\b(?:shall|must|should)\b)"
)
_SYMBOL = r"(?P<name>[A-Za-z]\w{0,30}_\w{1,40}|[A-Z]{2,20})"
_EQUATED = re.compile(rf"(?:The constant |Let )?{_SYMBOL}(?: ?[=:] ?| (?:is|be) )(?P<meaning>.+)")
_LISTED = re.compile(rf"{_NAME}(?: ?[:=] | [-–—] )(?P<meaning>.+)")
_QUANTITY = re.compile(
    r"(?P<sign>[-−–+]?)(?P<number>\d{1,18}(?:[.,]\d{1,18}| \d{3}\b){0,6})"
    r" ?(?P<unit>(?:[^\W\d]|[%°])[\w/%°^²³·]{0,15})?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(
    r"(?<![\w,.\[(])(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+)(?![\d,])"
    r"(?: ?(?!and\b|or\b)[^\W\d]| ?[%°]|\.?$)"
)
_COMMA_AND_DIGIT = re.compile(r",\d")  # far quicker to look for
_ALIASED = re.compile(r"(.+) \(([^()]+)\)")
_MEASURABLE = re.compile(
    r"[<>=≤≥]|(?:^|\b(?:above|below|over|under|within|than|least|most|between|exceed(?:s|ing)?"
    r"|every|for|to|is|of|equals?) )[-−±]?\d+(?!\d|st|nd|rd|th)"
)
_LONGEST_MEANING = 120

DEFINING_SECTION = re.compile(
    r"definition|glossary|\bterms\b|terminology|constants|parameters", re.IGNORECASE
)


class Entry(NamedTuple):
    name: str
    meaning: str
    certain: bool = True  # else it defines something only under a heading such as "Definitions"


def entry_in(text: str) -> Entry | None:
    """The definition that this passage is, if it is one."""
    if len(text) > 2 * _LONGEST_MEANING:
        return None
    text = text.rstrip(".;")
    if (match := _STATED.fullmatch(text)) and not _MEAN_AS_NOUN.match(text):
        return Entry(match["name"], match["meaning"])
    if (match := _EQUATED.fullmatch(text)) and _QUANTITY.fullmatch(match["meaning"]):
        return Entry(match["name"], match["meaning"])
    if match := _LISTED.fullmatch(text):
        return Entry(match["name"], match["meaning"], certain=False)
    return None


def has_decimal_comma(text: str) -> bool:
    return _COMMA_AND_DIGIT.search(text) is not None and _DECIMAL_COMMA.search(text) is not None


def vocabulary(
    entries: Iterable[Entry], *, decimal_commas: bool
) -> tuple[tuple[NamedValue, ...], tuple[Definition, ...]]:
    """A name with two meanings, or with a number that reads two ways, is left undefined."""
    meanings: dict[str, set[NamedValue | Definition | None]] = {}
    for name, meaning, _ in entries:
        if name and meaning:
            defined = _defined(name, meaning.rstrip("."), decimal_commas)
            meanings.setdefault(name.casefold(), set()).add(defined)
    agreed = [found.pop() for found in meanings.values() if len(found) == 1]
    return (
        tuple(entry for entry in agreed if isinstance(entry, NamedValue)),
        tuple(entry for entry in agreed if isinstance(entry, Definition)),
    )


def _defined(name: str, meaning: str, decimal_commas: bool) -> NamedValue | Definition | None:
    quantity = _QUANTITY.fullmatch(meaning)
    if quantity is None:
        # An explanation in prose cannot stand in for the term in a formula.
        usable = len(meaning) <= _LONGEST_MEANING and _MEASURABLE.search(meaning)
        return Definition(name, meaning) if usable else None
    value = _number(quantity["number"].replace(" ", ""), decimal_commas)
    if value is None or re.match(r"0[xb]|[\d.]+[eE]\d", meaning):
        return None
    aliases: tuple[str, ...] = ()
    if aliased := _ALIASED.fullmatch(name):
        if quantity["unit"] is None and "_" not in aliased[2]:
            return NamedValue(aliased[1], _signed(quantity, value), aliased[2])  # "Timeout (ms)"
        name, alias = sorted(aliased.groups(), key=lambda part: " " in part)
        aliases = (alias,)
    return NamedValue(name, _signed(quantity, value), quantity["unit"], aliases)


def _signed(quantity: re.Match[str], value: Fraction) -> Fraction:
    return value if quantity["sign"] in ("", "+") else -value


def _number(digits: str, decimal_commas: bool) -> Fraction | None:
    if decimal_commas and _GROUPED.fullmatch(digits.replace(".", ",")):
        return None
    try:
        return Fraction(digits.replace(",", "" if _GROUPED.fullmatch(digits) else "."))
    except ValueError:
        return None
