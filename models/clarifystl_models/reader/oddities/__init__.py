"""What can be read, but seldom means what it is read as. Each oddity gives a doubt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.conditions import of_condition, of_neighbours
from clarifystl_models.reader.oddities.demands import of_demand, of_ending, of_prohibition
from clarifystl_models.reader.oddities.limits import of_limit, of_subject

_HEIGHT = re.compile(r"(?i)\b(alt|above|below|under|over|height|high|low|at |fl[iy]|climb|descen)")


def oddities(context: Context, items: Sequence[Item]) -> Iterator[Doubt]:
    for item in items:
        yield from of_subject(item)
        yield from of_limit(context, item)
        if len(items) == 1 and is_in(context.words(item.joint.span).lower(), "pair_mark"):
            yield Doubt("unpaired", item.joint.span)
        if not item.demanded:
            yield from of_condition(context, item, items)
            continue
        yield from of_demand(context, item, items)
        yield from of_prohibition(context, item, items)
        yield from of_ending(item, items)
    for use in context.signals:
        if use.name == "altitude" and not _HEIGHT.search(context.text):
            yield Doubt("odd subject", use.span)  # "reverse more than 5 m"
    for before, item in pairwise(items):
        yield from of_neighbours(context, before, item)
