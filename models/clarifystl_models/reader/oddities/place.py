"""A clause in its sentence, as an oddity looks at it, and the list of oddities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from clarifystl_models.analysis import Span
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import verb_of
from clarifystl_models.reader.framing.items import Item, is_negated, is_timeless

Side: TypeAlias = Literal["condition", "demand", "comparison", "any"]


class Place:
    def __init__(self, context: Context, items: Sequence[Item], index: int) -> None:
        self.context, self.items, self.item = context, items, items[index]
        self.before = items[index - 1] if index else None
        self.demands = [item for item in items if item.demanded]
        self.conditions = [item for item in items if not item.demanded]
        clause = self.clause = self.item.clause
        self.said = context.words(clause.span)
        self.verb = clause.verb.key if clause.verb else ""
        self.state = verb_of(clause.test)
        self.head: str = getattr(clause.topic, "head", "")
        self.negated, self.timeless = is_negated(clause), is_timeless(self.item)


Check: TypeAlias = Callable[[Place], "bool | Span | None"]


class Oddity(NamedTuple):
    side: Side
    kind: str  # of its doubt
    example: str
    check: Check  # may give the words in question, if they are not the whole clause


ODDITIES: list[Oddity] = []


def oddity(side: Side, kind: str, example: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        ODDITIES.append(Oddity(side, kind, example, check))
        return check

    return register


def guard_key(item: Item | None) -> str:
    return item.joint.guard.key if item and item.joint.guard else ""


def guard_kind(item: Item | None) -> str:
    return item.joint.guard.value if item and item.joint.guard else ""
