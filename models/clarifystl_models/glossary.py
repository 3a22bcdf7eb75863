"""A project's own vocabulary, as the engines see it. The settings file is parsed elsewhere."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal


@dataclass(frozen=True, slots=True)
class Signal:
    name: str
    aliases: tuple[str, ...] = ()
    type: Literal["boolean", "number", "enum"] = "number"
    unit: str | None = None
    range: tuple[Fraction, Fraction] | None = None
    values: tuple[str, ...] = ()
    # The rest says how it is logged, and has no bearing on how a sentence is read.
    codes: tuple[tuple[str, int | str], ...] = ()  # the number or label that a log has for a value
    max_gap: Fraction | float | None = None  # seconds, or infinity
    difference: bool | None = None  # of two temperatures, which converts without an offset
    define: str | None = None  # what it is computed from, if no log has it


@dataclass(frozen=True, slots=True)
class NamedValue:
    """A named constant or duration: `V_max` is 4.2 V, `T_timeout` is 200 ms."""

    name: str
    value: Fraction
    unit: str | None = None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Definition:
    """A term and its meaning, in the words of an answer: "200 ms", "temp > 110 °C"."""

    term: str
    meaning: str


@dataclass(frozen=True, slots=True)
class Glossary:
    signals: tuple[Signal, ...] = ()
    constants: tuple[NamedValue, ...] = ()
    terms: tuple[Definition, ...] = ()
    default_deadline: Fraction | None = None  # seconds
    until: Literal["strong", "weak", "inclusive"] = "strong"
    cycle: Fraction | None = None  # seconds; without it, a window of cycles keeps its number
