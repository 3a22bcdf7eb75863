"""One thing and then another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Ended, Fact, Joined, Part, Timed, Wrapped
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar.syntax import Clause, Mode, Noun, State, Time
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.lower import delayed, lower_part
from clarifystl_models.reader.text.morphology import analyse
from stl_grammar.tree import negation


def _follows(item: Item) -> bool:
    return (
        item.joint.link is not None
        and item.joint.op == "then"
        and not item.joint.link.key.endswith(("since then", "then on", "since"))
    )


def _as_step(time: Time) -> Time:
    """It is no deadline of the demand. `direction` keeps the kind that it had."""
    step = time.kind in ("within", "under") and time.frame in ("", "next")
    return time._replace(kind="step", frame="", direction=time.kind) if step else time


def mark_second_steps(items: list[Item]) -> None:
    """In "if A and then C within 5 s, B shall …", C is part of the condition."""
    if len(items) != 3:
        return
    first, second, demand = items
    link = second.joint.link
    soon = [time for time in second.times if time.kind == "within"]
    after = any(t.frame == "next" and not t.moment for t in soon) and not is_negated(second.clause)
    if (
        link
        and link.key == "and"
        and not second.demanded
        and (
            any(not time.frame and second.before_verb(time) for time in soon)
            or (after and demand.clause.modal and not (first.times or second.clause.modal))
        )
    ):
        second.joint = second.joint._replace(link=link._replace(key="and then", value="then"))
    anchor = second.joint.guard is not None and second.joint.guard.value == "anchor"
    if anchor and demand.demanded and not (first.demanded or is_negated(first.clause)):
        # "If C within 5 s of A"
        first.times = [_as_step(t) for t in first.times]
        if [time.kind for time in first.times] == ["step"]:
            link = first.joint.guard and first.joint.guard._replace(key="and then", value="then")
            first.joint, second.joint = second.joint._replace(guard=None, link=link), first.joint
            second.clause = second.clause._replace(event=True)
            items[:2] = second, first
    elif (
        not first.demanded
        and _follows(second)
        and second.joint.link
        and second.joint.link.key != "then"
        and not second.clause.modal
        and demand.demanded
        and demand.clause.modal
        and not demand.joint.link
    ):
        second.demanded = False
        second.times = [_as_step(time) for time in second.times]


def mark_later_steps(context: Context, items: Sequence[Item]) -> None:
    """In "B within 1 s, and C within 2 s thereafter", the time of C counts from B."""
    for before, item in pairwise(items):
        lengths = {time.kind for time in before.times if time.high}
        time = next((t for t in item.times if t.anchored and _is_later(context, t)), None)
        if not (time and before.demanded and item.demanded and lengths & {"within", "for"}):
            continue
        chained = "that" in context.words(time.span) and "for" not in (time.kind, *lengths)
        if chained or item.stays or item.clause.aspect == "hold":
            continue  # these have rules of their own
        link = item.joint.link
        if link and item.joint.op in ("and", "then"):
            item.joint = item.joint._replace(link=link._replace(key="and then", value="then"))
            item.times[item.times.index(time)] = time._replace(anchored=False)
        else:
            context.doubt("order", time.span)


def _is_later(context: Context, time: Time) -> bool:
    said = context.words(time.span).lower().split()
    return any(is_in(" ".join(said[-size:]), "later") for size in (1, 2, 3))


def mark_own_events(items: Sequence[Item]) -> None:
    """In "X shall not restart within 60 s of stopping", it is X that stops."""
    topic = next((item.clause.topic for item in items if item.demanded), None)
    for item in items if isinstance(topic, Noun) else ():
        clause, guard = item.clause, item.joint.guard
        if item.demanded or not guard or guard.value not in ("once", "anchor", "when", "before"):
            continue
        noun = (
            clause.test.noun
            if isinstance(clause.test, Mode) and not clause.topic
            else None
            if clause.test
            else clause.subject
        )
        if isinstance(noun, Noun) and not noun.tail:
            said = [t.key for t in noun.words if t.key not in ("previous", "last", "preceding")]
            own = (
                noun.determiner in ("its", "each", "every")
                or len(said) < len(noun.words)
                or noun.head.endswith("ing")
            )
            verb = analyse(noun.head).lemma
            if own and len(said) == 1 and is_in(verb, "counted_act"):
                state = State(verb, noun.span, noun.head, True)
                item.clause = Clause(noun.span, topic, state, "act", predicate=noun.span)
                item.shape = "statement"
        elif (
            not clause.topic and isinstance(clause.test, State) and is_in(clause.test.word, "state")
        ):
            item.clause = clause._replace(subject=topic)


def in_order(context: Context, items: Sequence[Item]) -> Part | None:
    """The condition "A and then C within 5 s" is met at the edge of C."""
    if (
        len(items) != 2
        or not items[1].joint.link
        or items[1].joint.link.key == "then"
        or not _follows(items[1])
        or items[0].times
    ):
        return None
    first, second = items
    if [time.kind for time in second.times] != ["step"] or is_negated(second.clause):
        context.doubt("order", second.joint.span)
        return None
    assert first.fact is not None
    assert second.fact is not None
    timing = timings.timing(
        context, second, second.times[0]._replace(kind=second.times[0].direction), "once"
    )
    earlier = timing._replace(window=replace(timing.window, low_open=True))
    return Joined("and", (Wrapped("rise", second.fact), Timed(first.fact, earlier)))


def steps(context: Context, items: Sequence[Item]) -> Part | None:
    """In "B within 1 s and then C for 2 s", each time counts from the end of the step before."""
    shapes = [
        [time.kind for time in item.times if time.high and time.frame in ("", "further")]
        for item in items
    ]
    facts = [item.fact.formula for item in items if item.fact]
    if (
        shapes == [["for"], ["for"]]
        and items[1].joint.op == "and"
        and facts[0] == negation(facts[1])
    ):
        raise NoReadingError(
            items[1].span, "Join these with “and then”, or give a period with its tolerance."
        )
    if len(items) < 2 or not all(map(_follows, items[1:])):
        return None
    if any(
        shape not in (["for"], ["within"], ["within", "for"])
        or len(shape) < len(item.times)
        or item.ending
        or is_negated(item.clause)
        or any(time.anchored and "that" not in context.words(time.span) for time in item.times)
        for shape, item in zip(shapes, items, strict=True)
    ):
        return None
    context.assume("Each time counts from the end of the step before it.")
    part: Part | None = None
    for item in reversed(items):
        assert item.fact is not None
        found = {
            t.kind: timings.timing(context, item, t, "each" if t.kind == "for" else "some")
            for t in item.times
        }
        step: Part = item.fact
        if hold := found.get("for"):
            step = Timed(
                step, hold._replace(window=replace(hold.window, high_open=part is not None))
            )
            if part and hold.window.high:
                later = delayed(lower_part(part), hold.window.high)
                part = Fact(later, item.span, "")
        step = Joined("and", (step, part)) if part else step
        if due := found.get("within"):
            step = (
                Ended("U", Wrapped("not", item.fact), step, due.window)
                if part
                else Timed(step, due)
            )
        part = step
    assert part is not None
    span = Span(items[0].span.start, items[-1].span.end)
    return Fact(lower_part(part), span, context.phrase(span))
