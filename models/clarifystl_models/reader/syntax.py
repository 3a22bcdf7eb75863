"""What the grammar builds: a sentence as clauses and modifiers, before it has a meaning."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span
from clarifystl_models.reader.morphology import Form
from clarifystl_models.reader.tokens import Token


class Word(NamedTuple):
    """A phrase of the lexicon. For a verb, `key` is its plain form."""

    key: str
    value: str
    span: Span
    forms: frozenset[Form] = frozenset()
    capitals: bool = False  # HIGH among lower-case words is a named value


# Things and amounts


class Noun(NamedTuple):
    words: tuple[Token, ...]
    span: Span
    determiner: str = ""
    tail: tuple[tuple[str, Noun], ...] = ()  # "of the pump", "in the line"
    pronoun: str = ""

    @property
    def head(self) -> str:
        return next((t.key for t in reversed(self.words) if t.kind != "number"), "")


class Nouns(NamedTuple):
    op: str  # and, or, and/or, neither, or "count" for "two of"
    items: tuple[Noun, ...]
    span: Span
    link: Span
    at_least: int = 0
    marked: bool = False  # by "both" or "either"


class Happening(NamedTuple):
    """A statement used as a noun: "the event that …", "the condition that …"."""

    chain: Chain
    span: Span
    is_event: bool


class Restricted(NamedTuple):
    """A subject that holds a condition: "a pump running on battery"."""

    noun: Noun
    clause: Clause
    span: Span


class Quantity(NamedTuple):
    value: Fraction
    unit: str | None
    span: Span


class Blank(NamedTuple):
    """Words that stand where a number belongs: "TBD ms", "a few seconds", "about 5 s"."""

    span: Span
    unit: str | None = None


class Calculation(NamedTuple):
    op: str  # + - * /, or "abs", "distance", "mean", "percent"
    operands: tuple[Value, ...]
    span: Span


class Spread(NamedTuple):
    """Two numbers: "30-60 s", or with `either`, "30 or 60 s"."""

    low: Value
    high: Value
    span: Span
    either: bool = False


Value: TypeAlias = Quantity | Noun | Blank | Calculation | Spread
Subject: TypeAlias = Noun | Nouns | Happening | Restricted | Calculation


# What is said of a subject


class Bound(NamedTuple):
    op: str  # a relation, or "to" where the verb gives the direction
    value: Value
    span: Span


class Range(NamedTuple):
    low: Value
    high: Value
    span: Span
    low_open: bool = False
    high_open: bool = False


class Distance(NamedTuple):
    """How far the subject is from `centre`: "within 2 V of 12 V"."""

    op: str
    amount: Value
    centre: Value | None
    span: Span


class State(NamedTuple):
    word: str  # an adjective, or a verb's plain form with its particle
    span: Span
    verbal: bool = False
    written: str = ""
    manner: tuple[str, ...] = ()
    tail: tuple[tuple[str, Noun], ...] = ()
    ongoing: bool = False  # "is closing", "begins to close"


class Mode(NamedTuple):
    """A named value or mode: "in standby", "to PARK"."""

    noun: Noun
    span: Span
    preposition: str = ""


class Vague(NamedTuple):
    kind: Literal["grade", "region", "near", "approach", "rough", "trend", "amount", "manner"]
    span: Span
    direction: str = "either"
    centre: Value | None = None
    plain: Test | None = None  # its meaning if the author says that it is not vague


class Same(NamedTuple):
    """Whatever was said just before: "stay so"."""

    span: Span


class Negated(NamedTuple):
    test: Test
    span: Span


class Tests(NamedTuple):
    op: str
    items: tuple[Test, ...]
    span: Span
    link: Span
    marked: bool = False


class Change(NamedTuple):
    source: Test
    target: Test
    span: Span


class Defined(NamedTuple):
    """A term of the glossary that stands for a whole condition."""

    chain: Chain
    span: Span


Test: TypeAlias = (
    Bound | Range | Distance | State | Mode | Vague | Same | Negated | Tests | Change | Defined
)
Aspect: TypeAlias = Literal["state", "hold", "action", "edge", "move", "rise", "fall"]


class Predicate(NamedTuple):
    test: Test
    aspect: Aspect
    span: Span
    verb: Word | None = None
    target: Subject | None = None  # the object, where the test is about it and not the subject
    modifiers: tuple[Modifier, ...] = ()
    negated: bool = False
    passive: bool = False
    tail: tuple[tuple[str, Noun], ...] = ()


# Modifiers


class Time(NamedTuple):
    kind: str  # the values of `time_bound` and `adverb` in the lexicon, and a few more
    span: Span
    high: Value | None = None
    low: Value | None = None
    frame: str = ""  # first, next, past, further, trigger, window
    anchor: Chain | None = None
    moment: str = ""  # "some" or "each", where the sentence says which
    shared: bool = False  # "both within 2 s"
    vague: Span | None = None
    onwards: bool = False  # "a moment after which …"
    bare: bool = False  # without its "for", which only a verb of lasting can do without


class Guard(NamedTuple):
    kind: str  # the values of `guard` in the lexicon, and "only"
    chain: Chain
    span: Span
    marker: Word


class VagueGuard(NamedTuple):
    kind: str
    span: Span


class Aside(NamedTuple):
    span: Span
    mentions: Noun | None = None


class Place(NamedTuple):
    """A part of the signal's name that stands apart from it: "… at the inlet"."""

    tail: tuple[str, Noun]
    span: Span


class Mark(NamedTuple):
    """A small word that bears on the whole clause: "only", "both", "then"."""

    kind: str
    span: Span


Modifier: TypeAlias = Time | Guard | VagueGuard | Aside | Place | Mark


class Clause(NamedTuple):
    subject: Subject | None
    predicate: Predicate
    span: Span
    modal: str = ""
    negation: Word | None = None
    front: tuple[Modifier, ...] = ()
    middle: tuple[Modifier, ...] = ()
    back: tuple[Modifier, ...] = ()
    finite: bool = True
    perfect: bool = False

    @property
    def modifiers(self) -> tuple[Modifier, ...]:
        return self.front + self.middle + self.predicate.modifiers + self.back


class Link(NamedTuple):
    op: str  # the values of `link` in the lexicon, or "," or ";" or ":"
    span: Span
    loose: bool = False  # set off by a comma, or by a repeated "if"


class Chain(NamedTuple):
    """Clauses in a row. How they group is for the meaning to decide, or to ask."""

    items: tuple[Clause | Chain, ...]
    links: tuple[Link, ...]
    span: Span
    open_end: Span | None = None  # "etc."

    def clauses(self) -> Iterator[Clause]:
        for item in self.items:
            if isinstance(item, Chain):
                yield from item.clauses()
            else:
                yield item


def alone(clause: Clause) -> Chain:
    return Chain((clause,), (), clause.span)


def all_clauses(chain: Chain) -> Iterator[Clause]:
    """The clauses of a chain and of every condition inside it."""
    for clause in chain.clauses():
        yield clause
        if isinstance(clause.subject, Happening):
            yield from all_clauses(clause.subject.chain)
        for modifier in clause.modifiers:
            if isinstance(modifier, Guard):
                yield from all_clauses(modifier.chain)
            elif isinstance(modifier, Time) and modifier.anchor:
                yield from all_clauses(modifier.anchor)
