"""Conditions: what must hold, and for how long, before a demand applies."""

from __future__ import annotations

from collections.abc import Sequence

from clarifystl_models.reader.frame import Ended, Fact, Joined, Part, Timed, Timing, Wrapped
from clarifystl_models.reader.framing import sequences, timings
from clarifystl_models.reader.framing.clauses import quantified, wrapped
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Block, Item, is_negated
from clarifystl_models.reader.framing.rows import group
from clarifystl_models.reader.grammar.syntax import State, Time
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions import scope
from stl_grammar.tree import UNBOUNDED, Window

_LASTING = ("for", "for_over")


def condition(context: Context, items: Sequence[Item]) -> Part:
    return wrapped(
        items,
        backwards(context, items) or sequences.in_order(context, items) or _row(context, items),
    )


def _row(context: Context, items: Sequence[Item]) -> Part:
    shared = _shared_time(context, items)
    part = _when_over(group(context, items, lambda item: _timed(context, item, shared)))
    if shared:
        owner = next(item for item in items if shared in item.times)
        part = _under(context, owner, part, shared)
    return part


def _when_over(part: Part) -> Part:
    """In "if A has held for 10 min and B holds", B is judged when the 10 min are over."""
    if not isinstance(part, Joined):
        return part
    first, *rest = parts = tuple(map(_when_over, part.parts))
    end = first.timing.window.high if isinstance(first, Timed) and first.waits else None
    if part.op == "and" and end and all(isinstance(other, Fact) for other in rest):
        parts = (first, *(Timed(other, Timing("some", Window(end, end))) for other in rest))
    return part._replace(parts=parts)


def _shared_time(context: Context, items: Sequence[Item]) -> Time | None:
    """A time that covers the whole row: in front of it, or behind it with "both"."""
    timed = [(item, time) for item in items for time in item.times if time.high or time.frame]
    if len(items) < 2 or len(timed) != 1:
        return None
    item, time = timed[0]
    if item is items[0] and (item.before_verb(time) or timings.is_quantified(time)):
        return (
            time
            if time.span.start < item.clause.span.start or timings.is_quantified(time)
            else None
        )
    if item is not items[-1] or item.before_verb(time):
        return None
    if (
        "both" in item.marks
        or items[0].joint.either
        or all(other.leans == 2 for other in items[1:])
        or timings.is_quantified(time)
    ):
        return time
    if (
        time.kind in _LASTING
        and not item.joint.punctuation
        and not item.joint.guard
        and not item.joint.opens
    ):
        scope.ask_shared_time(context, items, time)
        return time
    return None


def _timed(context: Context, item: Item, shared: Time | None) -> Part:
    assert item.fact is not None
    part: Part = item.fact
    if item.ending:
        part = ended(context, item, part, item.ending)
    own = [time for time in item.times if time is not shared and (time.high or time.frame)]
    earlier = any(t.kind == "once" and context.words(t.span) != "once" for t in item.times)
    if earlier and not own and not is_negated(item.clause):
        return Timed(part, Timing("once"))  # "has been received beforehand"
    for time in reversed(own):
        part = _under(context, item, part, time)
    return part


def _under(context: Context, item: Item, part: Part, time: Time) -> Part:
    negated, test = is_negated(item.clause), item.clause.test
    if (
        timings.is_quantified(time)
        and time.kind not in _LASTING
        and not (negated and time.moment == "any")
    ):
        return quantified(context, item, part, [time])
    if time.frame == "past":
        happens = item.clause.aspect in ("act", "edge", "move") or (
            isinstance(test, State) and is_in(test.word, "noticed_act")
        )
        lasting = time.kind == "during" and not happens
        kind = timings.quantifier(time, item.times, negated=negated, lasting=lasting)
        return Timed(part, timings.timing(context, item, time, kind))
    if time.kind in _LASTING or (negated and time.kind in ("within", "under", "after", "during")):
        lasts = time if time.kind in _LASTING else time._replace(kind="for")
        return Timed(part, timings.timing(context, item, lasts, "each"), waits=True)
    context.doubt("time in a condition", time.span)
    return Timed(part, timings.timing(context, item, time, "some"))


def ended(context: Context, item: Item, part: Part, ending: Block) -> Part:
    """As in "x has stayed above 2 since y was 3"."""
    end, window = end_of(context, ending)
    if ending.kind == "before":  # "if no reply comes before the timeout"
        context.doubt("order", ending.span)
        return Joined("and", (part, end if is_negated(item.clause) else Wrapped("not", end)))
    return Ended("S" if ending.kind == "since" else "U", part, end, window)


def end_of(context: Context, ending: Block) -> tuple[Part, Window]:
    """What ends a state, and the window in which it must: "until y at some moment within 5 s"."""
    last = ending.items[-1]
    time = next((time for time in last.times if timings.is_quantified(time)), None)
    if time is None:
        return _row(context, ending.items), UNBOUNDED
    last.times.remove(time)
    return _row(context, ending.items), timings.timing(context, last, time, "some").window


def backwards(context: Context, items: Sequence[Item]) -> Part | None:
    """An "until" or a "since" told from its other end: "at some moment Q, and till then P"."""
    if len(items) != 2 or items[1].joint.op not in ("until_then", "then"):
        return None
    first, second = items
    time = next((time for time in first.times if timings.is_quantified(time)), None)
    if (time is None or time.frame != "past") and second.joint.op == "then":
        return None
    assert first.fact is not None
    assert second.fact is not None
    window = timings.timing(context, first, time, "some").window if time else UNBOUNDED
    return Ended("S" if second.joint.op == "then" else "U", second.fact, first.fact, window)
