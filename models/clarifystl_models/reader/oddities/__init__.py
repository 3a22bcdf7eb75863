"""What can be read, but seldom means what it is read as. Each oddity gives a doubt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.oddities import (  # noqa: F401 (each registers its oddities)
    conditions,
    demands,
    limits,
)
from clarifystl_models.reader.oddities.place import ODDITIES, Oddity, Place


@cache
def _of(*, demanded: bool, compares: bool) -> list[Oddity]:
    sides = ("any", "demand" if demanded else "condition", "comparison" * compares)
    return [each for each in ODDITIES if each.side in sides]


def oddities(context: Context, items: Sequence[Item]) -> Iterator[Doubt]:
    for index, item in enumerate(items):
        place = Place(context, items, index)
        for each in _of(demanded=item.demanded, compares=kinds.is_numeric(item.clause.test)):
            if found := each.check(place):
                yield Doubt(each.kind, found if isinstance(found, Span) else item.span)
