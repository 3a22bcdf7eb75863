"""A duty is one thing that a sentence demands, with its own times and conditions."""

from __future__ import annotations

from dataclasses import dataclass, field

from clarifystl_models.analysis import Span
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.meaning.context import ONLY_OF_COMPARISONS, NoReadingError
from clarifystl_models.reader.syntax import Clause, Guard, Time
from stl_grammar.tree import Formula

_DEADLINES = frozenset(
    {
        "within",
        "under",
        "between",
        "two_sided",
        "not_before",
        "exactly",
        "after",
        "now",
        "eventually",
    }
)
_PERIODS = ("every", "rate")
# These deadlines have no length, and give way to one that has.
_LENGTHLESS = ("now", "eventually")


@dataclass(slots=True)
class Duty:
    clause: Clause
    formula: Formula
    deadline: Time | None = None
    hold: Time | None = None
    period: Time | None = None
    end: Guard | None = None  # until, before, or the "while" of "and stay so while …"
    sooner: bool = False  # the hold or the end, whichever comes first
    always: bool = False
    stays: bool = False  # "… and remain so", with no limit
    guards: list[Guard] = field(default_factory=list)
    only: Span | None = None
    row_end: Span | None = None  # where a deadline for this and the later duties would go
    next: Duty | None = None  # one whose deadline counts from this one

    @property
    def negated(self) -> bool:
        return is_negated(self.clause)

    @property
    def timed(self) -> bool:
        return bool(self.deadline or self.hold or self.period or self.end)

    @property
    def lasts(self) -> bool:
        return bool(self.hold or self.end)

    @property
    def counted_deadline(self) -> Time | None:
        """The deadline, if it needs a moment to count from."""
        return self.deadline if self.deadline and self.deadline.kind not in _LENGTHLESS else None

    def due(self, *kinds: str) -> bool:
        """Whether it has a deadline of one of these kinds."""
        return self.deadline is not None and self.deadline.kind in kinds

    def held(self, *kinds: str) -> bool:
        return self.hold is not None and self.hold.kind in kinds

    def add(self, time: Time) -> None:
        if time in (self.deadline, self.hold, self.period):
            return
        if time.kind in ("always", "unbroken"):
            self.always = True
            return
        if time.kind in ("together", "once") or (time.kind == "eventually" and self.deadline):
            return
        if time.moment == "none":
            raise NoReadingError(time.span, ONLY_OF_COMPARISONS)
        if time.moment and time.high and time.frame != "past":
            every = time.moment == "each" or (time.moment == "any" and self.negated)
            time = time._replace(kind="during" if every else "between" if time.low else "within")
        if time.kind in _DEADLINES:
            self.deadline = _one_of(self.deadline, time)
        elif time.kind in _PERIODS:
            self.period = _one_of(self.period, time)
        else:
            self.hold = _one_of(self.hold, time)


def _one_of(earlier: Time | None, later: Time) -> Time:
    if earlier is None or earlier.kind in _LENGTHLESS:
        return later
    if later.kind == "now":
        return earlier
    raise NoReadingError(later.span, "This clause has two times of one kind.")
