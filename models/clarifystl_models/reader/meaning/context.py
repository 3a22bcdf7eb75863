"""What the rules of meaning share while they read one sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, Finding, SignalUse, Span, Waiver
from clarifystl_models.reader.gaps import Choice, Gap
from clarifystl_models.reader.syntax import Chain, Noun, Nouns
from clarifystl_models.reader.vocabulary import Vocabulary
from stl_grammar.tree import Flag, Formula, Name, Node

# They stand where an answer will go. A formula that holds one is never shown.
MISSING_TERM = Name("?")
MISSING = Flag("?")

ONLY_OF_COMPARISONS = "This can only be said of comparisons."
ORDER_IN_CONDITION = "The order of events inside a condition cannot be read."


class NoReadingError(Exception):
    """This parse has no meaning that we can vouch for."""

    def __init__(self, span: Span, reason: str, *, temporal: bool = True) -> None:
        super().__init__(reason)
        self.span, self.reason, self.temporal = span, reason, temporal


class Mention(NamedTuple):
    """Something that a later "it" could mean."""

    noun: Noun | Nouns
    role: str  # number, limit, thing, agent, event or aside
    kind: str | None = None  # what a number measures, or the family of a thing's state


@dataclass(slots=True)
class Memory:
    """What one sentence of a requirement leaves for the next."""

    mentions: list[Mention] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    switched_on: dict[str, Formula] = field(default_factory=dict)
    agents: dict[str, str] = field(default_factory=dict)
    trigger: Formula | None = None
    answers_events: bool = False
    previous: Chain | None = None

    def copy(self) -> Memory:
        tables = (self.units.copy(), self.switched_on.copy(), self.agents.copy())
        return Memory(
            self.mentions.copy(), *tables, self.trigger, self.answers_events, self.previous
        )


@dataclass(slots=True)
class Context:
    text: str
    vocabulary: Vocabulary
    waivers: Sequence[Waiver]
    memory: Memory
    explicit: bool = False
    cause: str = ""  # the trigger as a noun, for questions: "the crash"
    gaps: list[Gap] = field(default_factory=list)
    waived_holes: list[Gap] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    aside: list[Span] = field(default_factory=list)
    signals: list[SignalUse] = field(default_factory=list)
    parts: list[tuple[Span, Node]] = field(default_factory=list)
    used: list[Span] = field(default_factory=list)  # the predicates and lengths that were read
    deadlines: list[str] = field(default_factory=list)
    clocks: set[str] = field(default_factory=set)

    def words(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def phrase(self, span: Span) -> str:
        """The words as they would stand in the middle of a question."""
        said = self.words(span)
        first = said.split(" ")[0]
        opens = self.text[: span.start].rstrip()[-1:] in ("", ".", "-", "*", ")", ":")
        return said[0].lower() + said[1:] if opens and first.istitle() and first.isalpha() else said

    def is_waived(self, code: str, span: Span) -> bool:
        said = self.words(span).casefold()
        return any(
            waiver.code in (code, code.partition("-")[0]) and waiver.phrase.casefold() == said
            for waiver in self.waivers
        )

    def ask(self, gap: Gap) -> None:
        """Record a hole. A waiver silences the question, but the hole stays."""
        known = self.waived_holes if self.is_waived(gap.code, gap.span) else self.gaps
        if all((gap.code, gap.span) != (other.code, other.span) for other in known):
            known.append(gap)

    def doubt(self, gap: Gap) -> None:
        """Record rival readings. The caller goes on with the first, which a waiver accepts."""
        if self.is_waived(gap.code, gap.span):
            self.assume(
                f"“{self.words(gap.span)}” is marked as not ambiguous: {gap.choices[0].label}."
            )
        else:
            self.ask(gap)

    def doubt_meaning(self, span: Span, question: str, choices: Sequence[Choice]) -> None:
        self.doubt(Gap(AMBIGUOUS_SEMANTIC, span, question, None, tuple(choices)))

    def assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)
