"""What the grammar makes of a stretch of words. Nothing here is a signal or a formula yet."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span
from clarifystl_models.reader.text.tokens import Token


class Word(NamedTuple):
    """A phrase of the lexicon, where it stands. A verb's key is its plain form."""

    key: str
    value: str
    span: Span
    token: Token


class Amount(NamedTuple):
    value: Fraction
    unit: str | None
    span: Span
    measure: Noun | None = None  # the "speed" of "a speed of 25 km/h"


class Blank(NamedTuple):
    """Where a number belongs: "TBD ms", "a few seconds", "about 50"."""

    span: Span
    unit: str | None = None
    about: Amount | None = None


class Spread(NamedTuple):
    """Two numbers where one belongs: "1-2 L/min"."""

    low: Amount
    high: Amount
    span: Span


class Noun(NamedTuple):
    """One unbroken stretch. `words` run up to the first preposition, and `tail` is the rest."""

    words: tuple[Token, ...]
    span: Span
    determiner: str = ""
    tail: tuple[Token, ...] = ()
    limit: Clause | None = None  # "a pump running on battery"

    @property
    def head(self) -> str:
        return self.words[-1].key if self.words else ""


class Calculation(NamedTuple):
    op: Literal["+", "-", "*", "/", "abs", "distance", "percent"]
    operands: tuple[Value, ...]
    span: Span


class Group(NamedTuple):
    """Joined nouns. `marker` is "both", "either", "neither" or nothing."""

    op: str
    items: tuple[Thing, ...]
    span: Span
    marker: str = ""
    least: int = 0  # "two of …"
    link: Span | None = None


Value: TypeAlias = Amount | Blank | Spread | Noun | Calculation
Thing: TypeAlias = Noun | Calculation | Group


class Bound(NamedTuple):
    """`op` is a relation, "to" for a bare value, or "reach"."""

    op: str
    value: Value
    span: Span


class Range(NamedTuple):
    low: Value
    high: Value
    span: Span
    low_open: bool = False
    high_open: bool = False


class Near(NamedTuple):
    """The distance from `centre`, or from zero, stands in relation `op` to `amount`."""

    op: str
    amount: Value
    centre: Value | None
    span: Span
    mutual: bool = False  # it is the distance between two subjects


class Grade(NamedTuple):
    """A comparison that lacks its number."""

    kind: Literal["grade", "trend", "near", "margin", "region", "change"]
    direction: str  # above, below or either
    span: Span
    centre: Value | None = None
    word: str = ""  # where it is that one word


class State(NamedTuple):
    """An adjective, or a verb in its plain form, with the words that go with it."""

    word: str
    span: Span
    written: str = ""
    verbal: bool = False
    manner: tuple[Token, ...] = ()
    tail: tuple[Token, ...] = ()


class Mode(NamedTuple):
    """A named value or a place: "is IDLE", "in standby mode", "at the top floor"."""

    preposition: str
    noun: Noun
    span: Span


class Move(NamedTuple):
    source: Test
    target: Test
    span: Span


class Same(NamedTuple):
    """Whatever was said just before: "and stay so"."""

    span: Span


class Opposite(NamedTuple):
    test: Test
    span: Span


class Tests(NamedTuple):
    op: str
    items: tuple[Test, ...]
    span: Span
    link: Span
    marker: str = ""


Comparison: TypeAlias = Bound | Range | Near
Test: TypeAlias = Comparison | Grade | State | Mode | Move | Same | Opposite | Tests
Aspect: TypeAlias = Literal["state", "hold", "edge", "move", "rise", "fall", "act"]


class Auxiliary(NamedTuple):
    """The modals, negations and forms of "have" and "do" in front of a verb."""

    modal: str  # must, will, may or nothing
    negation: str  # not, never, no longer or nothing
    span: Span
    perfect: bool = False


class Clause(NamedTuple):
    """One statement, or what is left of one that leans on its neighbour."""

    span: Span
    subject: Thing | None = None
    test: Test | None = None  # None where there is only a noun
    aspect: Aspect = "state"
    verb: Word | None = None
    object: Thing | None = None
    auxiliary: Auxiliary | None = None
    denied: bool = False  # by the verb itself: "prevent", "fail to"
    predicate: Span | None = None  # from the verb on
    place: tuple[Token, ...] = ()  # what follows a comparison: "in the tank"
    event: bool = False  # it speaks of the change itself, in a demand too
    plain: State | None = None  # what "rises" means if its subject is no quantity
    time: Time | None = None  # that its own words give: "takes at most 2 s to stop"
    cause: Clause | None = None  # from which that time counts

    @property
    def topic(self) -> Thing | None:
        """What the test is about."""
        return self.subject if self.object is None else self.object

    @property
    def modal(self) -> str:
        return self.auxiliary.modal if self.auxiliary else ""

    @property
    def negation(self) -> str:
        return self.auxiliary.negation if self.auxiliary else ""


class Time(NamedTuple):
    """A phrase of time. The kinds are the keys of `time_bound` and `adverb` in the lexicon."""

    kind: str
    span: Span
    high: Value | None = None
    low: Value | None = None
    frame: str = ""  # first, next, past or further
    moment: str = ""  # some, each or any
    vague: bool = False
    anchored: bool = False  # it says what it counts from
    limit: Bound | Near | Range | None = None  # on a measure: "more than 3 times"
    direction: str = ""  # of a change: above, below or either
