"""The frame: the one typed thing between English and STL.

Each part keeps the words that it came from, for `wording` and for the user. `lower` never looks
at them.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span
from stl_grammar.tree import UNBOUNDED, Flag, Formula, Name, Window

# What stands in a fact or a window where a hole is.
MISSING = Flag("?")
MISSING_TERM = Name("?")

TimingKind: TypeAlias = Literal[
    "some",  # at some instant of the window
    "each",  # at each instant of it
    "once",  # at some instant of a window that looks back
    "always was",  # at each instant of one
    "not before",  # not until the window opens
    "only within",  # not until it opens, and then within it
    "ends",  # it is over at some instant of the window
    "lasts then ends",  # it holds until the window opens, and is over within it
]


class Timing(NamedTuple):
    kind: TimingKind
    window: Window = UNBOUNDED
    span: Span | None = None  # None where a convention supplies it
    words: str = ""


class Fact(NamedTuple):
    """What one clause says of one instant."""

    formula: Formula
    span: Span
    words: str


class Joined(NamedTuple):
    op: Literal["and", "or"]
    parts: tuple[Part, ...]


class Wrapped(NamedTuple):
    op: Literal["not", "rise", "fall"]
    part: Part


class Timed(NamedTuple):
    part: Part
    timing: Timing
    waits: bool = False  # in a trigger: the response counts from the end of this window


class Ended(NamedTuple):
    """`part` holds until `end`, or has held since it."""

    op: Literal["U", "W", "S"]
    part: Part
    end: Part
    window: Window = UNBOUNDED
    inclusive: bool = False


Part: TypeAlias = Fact | Joined | Wrapped | Timed | Ended


class Rule(NamedTuple):
    response: Part
    scope: Part | None = None
    trigger: Part | None = None
    exception: Part | None = None
    # Whether the trigger is enough for the response, is needed for it, or both.
    link: Literal["if", "only if", "iff"] = "if"
    needed: Part | None = None  # the condition of "only if" and "iff"
    on_edge: bool = False  # it counts from the instant at which the trigger starts to hold
    window: Timing | None = None  # when it applies, counted from the start
    once: bool = False  # it is judged at the start alone


Edit: TypeAlias = tuple[Span, str]


class Choice(NamedTuple):
    """One reading, and the edits after which the sentence has no other."""

    label: str
    edits: tuple[Edit, ...]
    cue: str = ""  # a pattern for the words that people use to pick it
    about: str = ""  # the words of the sentence that an answer would name to pick it


class TimeSlot(NamedTuple):
    places: tuple[Edit, ...]  # where the answer may go, best first, each with a pattern for it
    kind: str = "within"  # what a bare length means here
    remove: Span | None = None
    length: Span | None = None  # the number or blank that a bare answer completes
    unit: str | None = None
    number: str = ""  # that lacks its unit


class ValueSlot(NamedTuple):
    kind: Literal["grade", "trend", "near", "margin", "region", "blank", "noun"]
    span: Span
    direction: str
    subject: str  # the quantity, in words
    clause: Edit  # the whole clause, and a pattern for one in its place
    denial: Span | None = None
    centre: str = ""
    unit: str | None = None
    dimension: str | None = None
    negated: bool = False  # the clause rules the vague thing out


class WordsSlot(NamedTuple):
    kind: Literal["condition", "noun"]
    places: tuple[Edit, ...]
    guard: str = "when"


class Hole(NamedTuple):
    """A question, with what is needed to write its answer into the sentence."""

    code: str
    span: Span
    question: str
    slot: TimeSlot | ValueSlot | WordsSlot | None = None
    choices: tuple[Choice, ...] = ()
    missing_deadline: bool = False
    term: str = ""  # under which the glossary could define it
    unprompted: bool = False  # no word of the sentence shows that it is about behaviour


class Doubt(NamedTuple):
    """Something that the reader did without being sure. `account` says what each kind means."""

    kind: str
    span: Span


class Frame(NamedTuple):
    rules: tuple[Rule, ...]
    holes: tuple[Hole, ...] = ()
    doubts: tuple[Doubt, ...] = ()


def joined(op: Literal["and", "or"], parts: list[Part]) -> Part:
    return parts[0] if len(parts) == 1 else Joined(op, tuple(parts))


def at(position: int) -> Span:
    return Span(position, position)
