"""What an engine says about a requirement. Offsets count characters of the requirement's text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from stl_grammar.tree import Formula, conjunction

Status: TypeAlias = Literal["clear", "vague", "ambiguous", "proposed", "unread", "not-temporal"]

VAGUE_TEMPORAL = "vague-temporal"
VAGUE_NUMERICAL = "vague-numerical"
VAGUE_CONDITIONAL = "vague-conditional"
AMBIGUOUS_REFERENTIAL = "ambiguous-referential"
AMBIGUOUS_SEMANTIC = "ambiguous-semantic"
UNKNOWN_SIGNAL = "unknown-signal"
UNIT_MISMATCH = "unit-mismatch"
QUESTION_CODES = (
    VAGUE_TEMPORAL,
    VAGUE_NUMERICAL,
    VAGUE_CONDITIONAL,
    AMBIGUOUS_REFERENTIAL,
    AMBIGUOUS_SEMANTIC,
)

# A requirement takes the first of these that one of its sentences has.
_PRECEDENCE: tuple[Status, ...] = ("vague", "ambiguous", "unread", "proposed", "clear")


class UnsettledError(ValueError):
    """The answer does not settle the question. The message says why, for the user."""


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Option:
    """A ready answer: the whole requirement as it would then stand."""

    label: str
    rewrite: str
    formula: Formula | None = None  # None while the rewrite still has questions


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    span: Span
    phrase: str
    question: str
    options: tuple[Option, ...] = ()
    missing_deadline: bool = False  # no vague word, only an action without a time
    definable: bool = False  # `phrase` can be given a meaning in the glossary's terms
    engine: str = "builtin"
    term: str = ""  # under which to define it, if not `phrase`: "battery charge is low"


@dataclass(frozen=True, slots=True)
class Waiver:
    """The author's word that `phrase` is not vague, or not ambiguous."""

    code: str
    phrase: str
    reason: str = ""


@dataclass(frozen=True, slots=True)
class SignalUse:
    name: str
    span: Span
    kind: Literal["boolean", "number", "enum", "duration"]
    unit: str | None = None  # of the numbers that the formula compares it with
    values: tuple[str, ...] = ()  # the enum values that the formula names
    restricted: bool = False  # the B of "B only if A": it stands as a trigger, but is an output


@dataclass(frozen=True, slots=True)
class Part:
    """Some words, and the text of the formula that they became (an atom or a window)."""

    span: Span
    stl: str


@dataclass(frozen=True, slots=True)
class Form:
    """A sentence as five fields of English, without their linking words. Any may be empty."""

    scope: str = ""  # "the mode is run"
    trigger: str = ""  # "the lid is open"
    response: str = ""  # "the motor shall be off"
    timing: str = ""  # "within 1 s"
    exception: str = ""  # "the override is on"

    def wording(self) -> str:
        clauses = [
            f"while {self.scope}" if self.scope else "",
            f"when {self.trigger}" if self.trigger else "",
            f"{self.response} {self.timing}".strip(),
            f"unless {self.exception}" if self.exception else "",
        ]
        text = ", ".join(filter(None, clauses))
        return f"{text[:1].upper()}{text[1:]}."


@dataclass(frozen=True, slots=True)
class Sentence:
    span: Span
    status: Status
    formula: Formula | None = None  # only when clear
    findings: tuple[Finding, ...] = ()
    assumptions: tuple[str, ...] = ()
    set_aside: tuple[Span, ...] = ()
    signals: tuple[SignalUse, ...] = ()
    parts: tuple[Part, ...] = ()
    deadlines: tuple[str, ...] = ()  # as written ("200 ms"), to offer to sibling requirements
    reason: str | None = None  # why it has no formula, or why that is only proposed
    stopped_at: Span | None = None  # the words that stopped the reader
    rewording: Option | None = None  # of an unread sentence: a wording that can be read
    proposal: Formula | None = None  # only when proposed
    form: Form | None = None  # as far as the reader got; only when proposed or unread
    unsure: bool = False  # of its questions, or that it is not temporal: it may be misread
    doubts: tuple[str, ...] = ()  # about words that another wording could put more plainly
    crashed: bool = False  # it is unread through a bug of ours, which the log tells of


@dataclass(frozen=True, slots=True)
class Analysis:
    """One requirement, of one sentence or several."""

    text: str
    sentences: tuple[Sentence, ...]

    @property
    def status(self) -> Status:
        present = {sentence.status for sentence in self.sentences}
        return next((status for status in _PRECEDENCE if status in present), "not-temporal")

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Vagueness first, since it is asked about first."""
        found = [finding for sentence in self.sentences for finding in sentence.findings]
        return tuple(sorted(found, key=lambda finding: not finding.code.startswith("vague")))

    @property
    def formula(self) -> Formula | None:
        if self.status != "clear":
            return None
        return conjunction(*(s.formula for s in self.sentences if s.formula is not None))

    @property
    def proposal(self) -> Formula | None:
        if self.status != "proposed":
            return None
        parts = (sentence.formula or sentence.proposal for sentence in self.sentences)
        return conjunction(*(part for part in parts if part is not None))

    @property
    def coverage(self) -> tuple[int, int]:
        """How many sentences the formula or proposal covers, and how many there are."""
        covered = sum(s.status in ("clear", "proposed") for s in self.sentences)
        return covered, len(self.sentences)

    @property
    def signals(self) -> tuple[SignalUse, ...]:
        return tuple(use for sentence in self.sentences for use in sentence.signals)
