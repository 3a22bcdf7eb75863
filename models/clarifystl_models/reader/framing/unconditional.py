"""Demands that nothing sets off."""

from __future__ import annotations

from clarifystl_models.analysis import VAGUE_CONDITIONAL
from clarifystl_models.reader.frame import (
    Ended,
    Rule,
    Timed,
    Timing,
)
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.conditions import condition
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import Demands, Setting, is_action, time_of, verb_of
from clarifystl_models.reader.framing.items import Item, is_negated, is_timeless
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Time
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions import times as questions
from stl_grammar.tree import Window


def window_of(context: Context, item: Item, time: Time, kind: str) -> Timing:
    timing = timings.timing(context, item, time, "some" if kind == "some" else "each")
    return (
        timing._replace(window=Window(timing.window.high or timing.window.low, None))
        if time.kind == "after"
        else timing
    )


def unconditional(context: Context, demands: list[Item], window: Time | None) -> list[Rule]:
    """Demands that nothing sets off hold always, or in a window that counts from the start."""
    if any(timings.is_quantified(time) for item in demands for time in item.times):
        return [Rule(Demands(context, demands, Setting()).response(), once=True)]
    front = next(
        (
            t
            for t in demands[0].times
            if _from_start(demands[0], t) and t.span.start < demands[0].clause.span.start
        ),
        None,
    )
    if (
        (
            front is None
            and len(demands) > 1
            and all(item.joint.op != "or" and "both" not in item.marks for item in demands)
        )
        and any(
            item.ending or any(_from_start(item, t) or t.kind == "eventually" for t in item.times)
            for item in demands
        )
        and not any(
            t.kind == "eventually" and t.span.start < demands[0].clause.span.start
            for t in demands[0].times
        )
    ):
        return [rule for item in demands for rule in unconditional(context, [item], None)]
    first = demands[0]
    if ending := first.ending:
        hold = time_of(first, timings.HOLDS)
        if (
            ending.kind == "before"
            and hold
            and hold.kind == "for"
            and not is_negated(first.clause)
            and first.fact
        ):
            before = Timed(
                first.fact, timings.timing(context, first, hold, "always was")
            )  # "sound for 5 s before it starts"
            return [Rule(before, trigger=condition(context, ending.items), on_edge=True)]
    start = front or next((t for item in demands for t in item.times if _from_start(item, t)), None)
    if start and start.kind != "not_before":
        owner = next(item for item in demands if start in item.times)
        some = _once_is_enough(owner, start)
        owner.times = [
            time for time in owner.times if time is not start and time.kind != "eventually"
        ]
        response = Demands(context, demands, Setting()).response()
        return [Rule(response, window=window_of(context, owner, start, "some" if some else "each"))]
    eventually = [time for time in first.times if time.kind == "eventually"]
    for item in (
        demands[1:] if eventually and eventually[0].span.start < first.clause.span.start else ()
    ):
        item.times += eventually
    needy = next((time for item in demands if (time := _needs_start(item))), None)
    if needy and not start and not any(hole.code == VAGUE_CONDITIONAL for hole in context.holes):
        questions.ask_trigger(context, demands, needy)
    untimed = all(map(is_timeless, demands)) and not context.holes
    bare = [
        item
        for item in demands
        if untimed
        and not is_negated(item.clause)
        and not kinds.is_numeric(item.clause.test)
        and item.clause.aspect != "hold"
    ]
    acts = any(is_action(item.clause) and item.clause.modal != "may" for item in bare)
    if acts:
        questions.ask_trigger(context, demands, None)
    elif bare:
        context.doubt("bare state", bare[0].span)
    response = Demands(context, demands, Setting(triggered=acts)).response()
    always = any(time.kind in timings.UNBROKEN for time in first.times)
    once = isinstance(response, Ended) or bool(start) or (bool(eventually) and not always)
    return [Rule(response, once=once)]


def _from_start(item: Item, time: Time) -> bool:
    if time.anchored or time.vague:
        return False
    ranged = time.low is not None and time.kind in ("during", "between")
    return (
        time.frame == "first"
        or ranged
        or (time.kind in ("after", "not_before") and not is_action(item.clause) and bool(time.high))
    )


def _needs_start(item: Item) -> Time | None:
    """The time that needs a trigger to count from. A limit on how long a state lasts needs none."""
    deadline, hold, negated = (
        time_of(item, timings.DEADLINES),
        time_of(item, timings.HOLDS),
        is_negated(item.clause),
    )
    if deadline and deadline.high and deadline.frame != "past":
        return deadline
    needs_none = (
        hold is None
        or hold.kind in ("for_at_most", "forever")
        or negated
        or hold.vague
        or time_of(item, timings.PERIODS)
    )
    return None if needs_none else hold


def _once_is_enough(item: Item, window: Time) -> bool:
    clause, kinds_of = item.clause, {time.kind for time in item.times}
    if (
        is_negated(clause)
        or kinds_of & (timings.UNBROKEN | timings.PERIODS)
        or clause.aspect == "hold"
    ):
        return False
    if window.kind != "within" and is_in(verb_of(clause.test), "activity"):
        return False
    return (
        window.kind in ("within", "under")
        or "eventually" in kinds_of
        or (window.kind != "for" and is_action(clause))
    )
