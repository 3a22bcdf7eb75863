"""How the items of a row group under "and" and "or"."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Part, joined
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar.syntax import Group, Tests
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions import scope

Op = Literal["and", "or"]


def group(context: Context, items: Sequence[Item], leaf: Callable[[Item], Part]) -> Part:
    """Splits the row at the links that bind last. Where that is in doubt, it asks."""
    if len(items) == 1:
        return leaf(items[0])
    ops, ranks = _ops(context, items), _ranks(items)
    ends_open = "etc" in items[-1].marks
    if not (items[0].demanded or ends_open or any(item.joint.link for item in items[1:])):
        context.doubt("unlinked", Span(items[0].span.start, items[-1].span.end))
    for n, item in enumerate(items):
        inner = item.clause.topic if item.clause.test is None else item.clause.test
        beside = n or 1
        if (
            isinstance(inner, Group | Tests)
            and inner.op != ops[beside]
            and not (inner.marker or items[beside].joint.punctuation)
            and item.clause.verb is None
        ):
            context.doubt("mixed links", Span(items[0].span.start, items[-1].span.end))
    linked = [item.joint.link is not None for item in items[1:]]
    if items[0].demanded and any(linked) and not linked[-1] and not items[0].clause.modal:
        context.doubt("mixed links", Span(items[0].span.start, items[-1].span.end))
    if not items[0].demanded and any(item.joint.op == "otherwise" for item in items[1:]):
        context.doubt("mixed links", Span(items[0].span.start, items[-1].span.end))
    loosest = [n for n in range(1, len(items)) if ranks[n] == max(ranks[1:])]
    found = {ops[n] for n in loosest}
    runs = [
        items[start:end] for start, end in zip((0, *loosest), (*loosest, len(items)), strict=True)
    ]
    if len(found) > 1:
        scope.ask_grouping(context, runs)
        loosest = [n for n in loosest if ops[n] == "or"]
        runs = [
            items[start:end]
            for start, end in zip((0, *loosest), (*loosest, len(items)), strict=True)
        ]
    return joined(ops[loosest[0]], [group(context, run, leaf) for run in runs])


def _ops(context: Context, items: Sequence[Item]) -> list[Op]:
    """A comma stands for the link that comes after it: "A, B or C"."""
    ops: list[Op] = ["and"] * len(items)
    coming: Op = "and"
    for n in range(len(items) - 1, 0, -1):
        item, link = items[n], items[n].joint.link
        if link and link.value == "and/or":
            scope.ask_and_or(context, link.span)
        if link:
            coming = "or" if link.value in ("or", "and/or") else "and"
        shares_denial = (
            item.leans
            and coming == "or"
            and is_negated(item.clause)
            and is_negated(items[n - 1].clause)
        )
        own_denial = item.has_own_auxiliary or context.words(item.span).lower().startswith("no ")
        guard = items[0].joint.guard
        if guard and guard.key == "during" and not item.joint.guard and item.shape != "statement":
            coming = "or"
        if link and coming == "and" and _are_occasions(context, items[n - 1], item):
            coming = "or"
        ops[n] = "and" if item.joint.denies or (shares_denial and not own_denial) else coming
    return ops


def _are_occasions(context: Context, before: Item, item: Item) -> bool:
    """In "during take-off and during landing", either will do."""
    first, second = before.joint.guard, item.joint.guard
    if not (first and second and first.key == second.key):
        return False
    if before.shape == item.shape == "noun" and is_in(first.key, "occasion_guard"):
        return True
    said = context.text[: first.span.start].lower().split()
    if first.key not in ("when", "whenever", "while") or "only" in said:
        return False
    if listed := not {"shall", "must"}.isdisjoint(said):  # "B when A and when C"
        context.doubt("odd scope", item.joint.span)
    return listed


def _ranks(items: Sequence[Item]) -> list[tuple[int, ...]]:
    """How loosely each item is bound to the one before it."""
    ranks: list[tuple[int, ...]] = [()]
    depth, either, listed = 0, items[0].joint.either, False
    for n, item in enumerate(items[1:], 1):
        joint = item.joint
        depth -= joint.closes
        comma = bool(joint.punctuation) and (joint.link is not None and not listed)
        listed = bool(joint.punctuation) and joint.link is None
        paired = (
            either
            and (joint.op == "or" or not items[n - 1].joint.link or items[n - 1].joint.either)
            and not comma
        )
        own_subject = not item.leans or item.joint.guard is not None
        ranks.append(
            (
                -depth,
                joint.punctuation == ";",
                joint.guard is not None,
                comma,
                not paired,
                2 if own_subject else 2 - item.leans,
            )
        )
        either = joint.either or (
            either and joint.op == "or" and n + 1 < len(items) and items[n + 1].joint.op == "or"
        )
        depth += joint.opens
    return ranks
