"""What is gathered while one sentence is framed, and what it remembers of those before it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, Finding, SignalUse, Span, Waiver
from clarifystl_models.reader.frame import Choice, Doubt, Hole, Part
from clarifystl_models.reader.grammar.syntax import Calculation, Clause, Noun
from clarifystl_models.reader.vocabulary import Vocabulary
from stl_grammar.tree import Formula

_LOWERED = (
    "The",
    "A",
    "An",
    "All",
    "Each",
    "Every",
    "Both",
    "Any",
    "No",
    "If",
    "When",
    "While",
    "Its",
)


class NoReadingError(Exception):
    """The words cannot be given a meaning. The message tells the user what to do."""

    def __init__(self, span: Span, reason: str) -> None:
        super().__init__(reason)
        self.span, self.reason = span, reason


class DeclaredOtherwiseError(NoReadingError):
    """The glossary gives a signal another type. A worse outline must not hide that."""


@dataclass(slots=True)
class Mention:
    """Something that a later "it" may mean."""

    thing: Noun | Calculation
    clause: Clause
    numeric: bool
    dimension: str | None = None
    is_topic: bool = True


@dataclass(slots=True)
class Memory:
    mentions: list[Mention] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    switched_on: dict[str, Formula] = field(default_factory=dict)
    agents: dict[str, str] = field(default_factory=dict)
    clocks: set[str] = field(default_factory=set)
    conditions: tuple[
        Part, ...
    ] = ()  # of the last statement, for a sentence that opens with "otherwise"

    def carried_over(self) -> Memory:
        """For another try at a sentence, or for the next one."""
        return Memory(
            list(self.mentions),
            dict(self.units),
            dict(self.switched_on),
            dict(self.agents),
            set(self.clocks),
            self.conditions,
        )


@dataclass(slots=True)
class Context:
    text: str
    vocabulary: Vocabulary
    waivers: Sequence[Waiver]
    memory: Memory
    # Reads the meaning of a glossary's term, as a condition.
    read_term: Callable[[Context, str, Span], Formula]
    holes: list[Hole] = field(default_factory=list)
    waived: list[Hole] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    signals: list[SignalUse] = field(default_factory=list)
    deadlines: list[str] = field(default_factory=list)
    asides: list[Span] = field(default_factory=list)
    used: list[Span] = field(default_factory=list)
    cause: str = ""  # the trigger as a noun, for questions: "the crash"

    def words(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def phrase(self, span: Span) -> str:
        """The words, fit to stand in the middle of a sentence."""
        said = self.words(span)
        return said[0].lower() + said[1:] if said.partition(" ")[0] in _LOWERED else said

    def is_waived(self, code: str, span: Span) -> bool:
        said = self.words(span).casefold()
        return any(
            w.code == code and " ".join(w.phrase.split()).casefold() == said for w in self.waivers
        )

    def ask(self, hole: Hole) -> None:
        found = self.waived if self.is_waived(hole.code, hole.span) else self.holes
        if all((other.code, other.span) != (hole.code, hole.span) for other in found):
            found.append(hole)

    def ask_which(self, span: Span, question: str, choices: Sequence[Choice]) -> None:
        """The caller goes on with the first reading, which a waiver then lets stand."""
        if not self.is_waived(AMBIGUOUS_SEMANTIC, span):
            self.ask(Hole(AMBIGUOUS_SEMANTIC, span, question, None, tuple(choices)))

    def assume(self, note: str) -> None:
        if note not in self.assumptions:
            self.assumptions.append(note)

    def doubt(self, kind: str, span: Span) -> None:
        self.doubts.append(Doubt(kind, span))
