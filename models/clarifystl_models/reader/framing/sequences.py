"""One thing and then another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarifystl_models.reader.frame import Joined, Part, Timed, Wrapped
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.facts import is_negated
from clarifystl_models.reader.framing.items import Item
from stl_grammar.tree import Number, Window


def _follows(item: Item) -> bool:
    return item.joint.link is not None and item.joint.link.key == "and then"


def mark_second_steps(items: Sequence[Item]) -> None:
    """In "if A and then C within 5 s, B shall …", C is part of the condition."""
    if len(items) != 3:
        return
    first, second, demand = items
    if (
        not first.demanded
        and _follows(second)
        and not second.clause.modal
        and demand.demanded
        and demand.clause.modal
        and not demand.joint.link
    ):
        second.demanded = False
        second.times = [t._replace(kind="step") if t.kind == "within" else t for t in second.times]


def in_order(context: Context, items: Sequence[Item]) -> Part | None:
    """The condition "A and then C within 5 s" is met at the edge of C."""
    if len(items) != 2 or not _follows(items[1]) or items[0].times:
        return None
    first, second = items
    if [time.kind for time in second.times] != ["step"] or is_negated(second.clause):
        context.doubt("order", second.joint.span)
        return None
    assert first.fact is not None
    assert second.fact is not None
    timing = timings.timing(context, second, second.times[0], "once")
    earlier = timing._replace(window=replace(timing.window, low_open=True))
    return Joined("and", (Wrapped("rise", second.fact), Timed(first.fact, earlier)))


def after_hold(context: Context, items: Sequence[Item]) -> Part | None:
    """In "B for 30 s and then C within 1 s", the deadline starts when the 30 s are over."""
    shape = [[(time.kind, time.frame) for time in item.times] for item in items]
    if shape != [[("for", "")], [("within", "")]] or not _follows(items[1]):
        return None
    first, second = items
    if any(item.ending or item.stays or is_negated(item.clause) for item in items):
        return None
    assert first.fact is not None
    assert second.fact is not None
    hold = timings.timing(context, first, first.times[0], "each")
    due = timings.timing(context, second, second.times[0], "some")
    start, length = hold.window.high, due.window.high
    if not isinstance(start, Number) or not isinstance(length, Number):
        return None
    hold = hold._replace(window=replace(hold.window, high_open=True))
    due = due._replace(window=Window(start, Number(start.value + length.value)))
    return Joined("and", (Timed(first.fact, hold), Timed(second.fact, due)))
