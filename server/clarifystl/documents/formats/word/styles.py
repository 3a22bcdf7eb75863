"""What Word's styles and numbering make of a paragraph or a run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from clarifystl.documents.common.flow import Shift

if TYPE_CHECKING:
    from lxml.etree import _Element

Element: TypeAlias = "_Element"

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"

_OFF = ("0", "false", "off")
_SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}
_LEAST_SHIFT = 4  # half-points; less only lines a run up with its neighbours
_BODY_LEVEL = 9
_TWIPS = 20
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class Look(NamedTuple):
    """Of a run."""

    struck: bool = False
    twice_struck: bool = False
    hidden: bool = False
    bold: bool = False
    symbol_font: bool = False
    shift: Shift = ""
    underlined: bool = False

    def with_properties(self, properties: Element | None) -> Look:
        struck, twice_struck, hidden, bold, symbol_font, shift, underlined = self
        for element in () if properties is None else properties:
            tag = element.tag
            if tag == f"{W}b":
                bold = _is_on(element)
            elif tag == f"{W}strike":
                struck = _is_on(element)
            elif tag == f"{W}dstrike":
                twice_struck = _is_on(element)
            elif tag == f"{W}u":
                underlined = element.get(VAL) != "none"
            elif tag == f"{W}vanish":
                hidden = _is_on(element)
            elif tag == f"{W}rFonts" and (font := element.get(f"{W}ascii")):
                symbol_font = font == "Symbol"
            elif tag == f"{W}vertAlign":
                shift = _SHIFTS.get(element.get(VAL), "")
            elif tag == f"{W}position" and abs(by := integer(element)) >= _LEAST_SHIFT:
                shift = "raised" if by > 0 else "lowered"
        return Look(struck, twice_struck, hidden, bold, symbol_font, shift, underlined)


class Shape(NamedTuple):
    """Of a paragraph."""

    style: str = ""
    name: str = ""
    heading: bool = False
    list_id: int = 0
    level: int | None = None
    indent: float | None = None
    look: Look = Look()

    def with_properties(self, properties: Element | None) -> Shape:
        shape = self
        for element in () if properties is None else properties:
            if element.tag == f"{W}numPr":
                if (list_id := element.find(f"{W}numId")) is not None:
                    shape = shape._replace(list_id=integer(list_id), indent=None)
                if (level := element.find(f"{W}ilvl")) is not None:
                    shape = shape._replace(level=integer(level))
            elif element.tag == f"{W}outlineLvl":
                shape = shape._replace(heading=integer(element) < _BODY_LEVEL)
            elif element.tag == f"{W}ind" and (indent := _indent(element)) is not None:
                shape = shape._replace(indent=indent)
        return shape


def integer(element: Element | None, default: int = 0, attribute: str = VAL) -> int:
    value = "" if element is None else element.get(attribute, "")
    return int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else default


def value_of(parent: Element | None, tag: str) -> str:
    child = None if parent is None else parent.find(W + tag)
    return "" if child is None else child.get(VAL, "")


def _is_on(element: Element) -> bool:
    return element.get(VAL) not in _OFF


def _indent(element: Element | None) -> float | None:
    for side in (f"{W}left", f"{W}start"):
        if element is not None and element.get(side) is not None:
            return integer(element, attribute=side) / _TWIPS
    return None


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind(f"{W}style")
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles}
        self._shapes: dict[str, Shape] = {}
        self._looks: dict[tuple[Look, str], Look] = {}

    def shape(self, properties: Element | None) -> Shape:
        style = value_of(properties, "pStyle")
        if style not in self._shapes:
            shape = Shape(style, value_of(self._styles.get(style), "name").lower())
            for base in self._lineage(style):
                shape = shape.with_properties(base.find(f"{W}pPr"))
                shape = shape._replace(look=shape.look.with_properties(base.find(f"{W}rPr")))
            if re.search(r"heading|^hdr|^title$", shape.name):
                shape = shape._replace(heading=True)
            self._shapes[style] = shape
        return self._shapes[style].with_properties(properties)

    def look(self, inherited: Look, properties: Element) -> Look:
        if style := value_of(properties, "rStyle"):
            if (inherited, style) not in self._looks:
                look = inherited
                for base in self._lineage(style):
                    look = look.with_properties(base.find(f"{W}rPr"))
                self._looks[inherited, style] = look
            inherited = self._looks[inherited, style]
        return inherited.with_properties(properties)

    def _lineage(self, style: str) -> list[Element]:
        """From the furthest base to the style itself."""
        found: dict[str, Element] = {}
        while style in self._styles and style not in found:
            found[style] = self._styles[style]
            style = value_of(found[style], "basedOn")
        return list(reversed(found.values()))


class _Level(NamedTuple):
    start: int = 1
    format: str = "none"
    pattern: str = ""
    restarts_after: int = _BODY_LEVEL
    legal: bool = False
    style: str = ""
    indent: float | None = None


def _level(element: Element) -> _Level:
    formats = list(element.iter(f"{W}numFmt"))  # "001" comes first, and then its fallback
    format = formats[0].get(f"{W}format") or formats[0].get(VAL, "") if formats else "decimal"
    return _Level(
        integer(element.find(f"{W}start")),
        format,
        value_of(element, "lvlText")[:100],
        integer(element.find(f"{W}lvlRestart"), _BODY_LEVEL),
        element.find(f"{W}isLgl") is not None,
        value_of(element, "pStyle"),
        _indent(element.find(f"{W}pPr/{W}ind")),
    )


@dataclass(slots=True)
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]  # shared by the lists of one definition, as in Word
    restarts: dict[int, int] = field(default_factory=dict)


class Numbering:
    """Word stores no numbers, so they are counted here, in the order of the paragraphs."""

    def __init__(self, root: Element | None) -> None:
        self._lists: dict[int, _List] = {}
        if root is None:
            return
        definitions = {
            integer(found, attribute=f"{W}abstractNumId"): found
            for found in root.iterfind(f"{W}abstractNum")
        }
        linked = {value_of(found, "styleLink"): key for key, found in definitions.items()}
        shared: dict[int, _List] = {}
        for instance in root.iterfind(f"{W}num"):
            key = integer(instance.find(f"{W}abstractNumId"))
            if link := value_of(definitions.get(key), "numStyleLink"):
                key = linked.get(link, key)
            if key not in definitions:
                continue
            if key not in shared:
                levels = definitions[key].iterfind(f"{W}lvl")
                shared[key] = _List({_depth(level): _level(level) for level in levels}, {})
            own = _List(dict(shared[key].levels), shared[key].counts)
            for override in instance.iterfind(f"{W}lvlOverride"):
                if (level := override.find(f"{W}lvl")) is not None:
                    own.levels[_depth(override)] = _level(level)
                if (start := override.find(f"{W}startOverride")) is not None:
                    own.restarts[_depth(override)] = integer(start)
            self._lists[integer(instance, attribute=f"{W}numId")] = own

    def count(self, shape: Shape) -> tuple[str, float]:
        """The next number for a paragraph of this shape, and the paragraph's indent."""
        found = self._lists.get(shape.list_id) if shape.list_id else None
        if found is None:
            return "", shape.indent or 0
        levels, counts = found.levels, found.counts
        depth = shape.level
        if depth is None:
            depth = next((d for d in levels if shape.style and levels[d].style == shape.style), 0)
        level = levels.get(depth, _Level())
        counts[depth] = found.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for other in levels:
            if other < depth:
                counts.setdefault(other, levels[other].start)
            elif other > depth and depth < levels[other].restarts_after:
                counts.pop(other, None)

        def shown(match: re.Match[str]) -> str:
            other = levels.get(int(match[1]) - 1, _Level())
            count = counts.get(int(match[1]) - 1, other.start)
            return _spelt(count, "decimal" if level.legal else other.format)

        number = "-" if level.format == "bullet" else re.sub(r"%([1-9])", shown, level.pattern)
        indent = level.indent if shape.indent is None else shape.indent
        return number.strip(), (indent or 0) + 6 * depth  # levels differ even with one indent


def _depth(element: Element) -> int:
    return integer(element, attribute=f"{W}ilvl")


def _spelt(count: int, format: str) -> str:
    if format == "none":
        return ""
    if format == "decimalZero":
        return f"{count:02}"
    if padded := re.match(r"0{1,9}1", format):
        return str(count).zfill(padded.end())
    if not format.endswith(("Letter", "Roman")) or not 0 < count < 4000:
        return str(count)
    letters = ""
    if format.endswith("Letter"):
        letters = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    else:
        for worth, sign in _ROMAN:
            times, count = divmod(count, worth)
            letters += sign * times
    return letters.upper() if format.startswith("upper") else letters
