"""Clauses that can be read, but seldom mean what they are read as. Each gives a doubt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import verb_of
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Group, Noun, Same, State
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse


def oddities(context: Context, items: Sequence[Item]) -> Iterator[Doubt]:
    for item in items:
        yield from _of_subject(item)
        if len(items) == 1 and is_in(context.words(item.joint.span).lower(), "pair_mark"):
            yield Doubt("unpaired", item.joint.span)
        if not item.demanded:
            yield from _of_condition(context, item, items)
            continue
        yield from _of_demand(context, item, items)
        yield from _of_prohibition(context, item, items)
        yield from _of_ending(item, items)
    for before, item in pairwise(items):
        yield from _of_neighbours(context, before, item)


def _has(item: Item, kind: str) -> bool:
    return any(time.kind == kind and time.high for time in item.times)


def _guard(item: Item) -> str:
    return item.joint.guard.key if item.joint.guard else ""


def _guard_kind(item: Item) -> str:
    return item.joint.guard.value if item.joint.guard else ""


def _is_timeless(item: Item) -> bool:
    return not (item.times or item.ending)


def _of_subject(item: Item) -> Iterator[Doubt]:
    clause = item.clause
    topic, bound = clause.topic, getattr(clause.test, "value", None)
    if is_in(getattr(topic, "head", ""), "whole_product") and isinstance(bound, Noun):
        yield Doubt("unnamed quantity", clause.span)
    if not isinstance(topic, Noun | Group):
        return
    if isinstance(topic, Group):
        if any(isinstance(one, Noun) and one.determiner == "one" for one in topic.items):
            yield Doubt("odd subject", topic.span)  # "one or both of the pumps"
    elif (
        topic.determiner == "no"
        and topic.words
        and topic.words[0].key in ("case", "circumstances", "event")
        and clause.test
    ):
        yield Doubt("odd subject", clause.span)  # "and in no case more than 5 V"
    elif not kinds.is_quantity(topic):
        parked = getattr(bound, "head", "") == "position"  # "reach its parked position"
        doer = (
            item.leans
            and kinds.amounts_in(clause.test)
            and is_in(topic.head, "whole_product", "actor")
        )
        if parked or doer:
            yield Doubt("odd subject", clause.span)


def _of_condition(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, said = item.clause, context.words(item.clause.span)
    demands = [other for other in items if other.demanded]
    if (
        _guard_kind(item) == "anchor"
        and said.endswith("ing")
        and is_in(analyse(said).lemma, "state")
    ):
        yield Doubt("pointer", clause.span)  # "within 5 s of stopping"
    unanswered = is_negated(clause) and is_in(verb_of(clause.test), "reply_act")
    if unanswered and _has(item, "within") and len(items) - len(demands) == 1:
        yield Doubt("odd start", item.span)  # "if it is not acknowledged within 2 s"
    if _guard_kind(item) == "unless":
        if any(time.high and time.span.start < clause.span.start for time in item.times):
            yield Doubt("odd times", item.span)  # "except for 5 s after the start"
        first = context.text[clause.span.end :].lstrip().startswith(("first", "before", "mean"))
        if first and any(_has(other, "within") for other in demands):
            yield Doubt("odd times", item.span)  # "within 5 s, unless it is cancelled first"
    if clause.modal == "must" and item.joint.punctuation and item is items[-1]:
        yield Doubt("odd scope", item.span)  # "except in a purge, when it shall …"
    if item.shape != "phrase" or item.joint.punctuation:
        return
    if _guard(item) == "on" and any(_splits(other, item.span) for other in demands):
        yield Doubt("split subject", item.span)  # "the voltage on cables over 1 m shall …"
    if _guard(item) == "at" and getattr(clause.subject, "determiner", "") in ("a", "an"):
        acts = (o for o in demands if o.clause.aspect == "act" and o.span.end <= item.span.start)
        if any(_is_timeless(other) and not is_negated(other.clause) for other in acts):
            yield Doubt("limit or condition", item.span)  # "run at a pressure of at least 2 bar"


def _splits(demand: Item, span: Span) -> bool:
    subject = demand.clause.subject
    return bool(subject and subject.span.end <= span.start <= demand.clause.span.start)


def _of_demand(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, timeless = item.clause, _is_timeless(item)
    free = all(other.demanded for other in items)
    if timeless and isinstance(clause.test, Same) and sum(i.demanded for i in items) == 1:
        yield Doubt("pointer", clause.span)  # "shall not linger"
    topic = clause.topic
    if (
        timeless
        and free
        and isinstance(topic, Noun)
        and topic.tail
        and is_in(topic.head, "built_size")
    ):
        yield Doubt("design", clause.span)
    if timeless and free and clause.aspect == "hold" and " even after " in context.text:
        yield Doubt("odd start", clause.span)
    only = item.marks.get("only")
    if only and item is items[0] and clause.subject and only.end <= clause.subject.span.start:
        yield Doubt("odd scope", only)  # "only the red lamp shall be on"
    if clause.negation or item.ending:
        return
    given = (other.fact.formula for other in items if other.fact and not other.demanded)
    if item.fact and item.fact.formula in given and clause.aspect == "act":
        yield Doubt("circular", item.span)
    if free and clause.verb and is_in(clause.verb.key, "allow_verb"):
        yield Doubt("permission", item.span)
    if free and _has(item, "within") and clause.object and " at any time" in context.text:
        yield Doubt("odd start", item.span)


def _of_prohibition(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, conditions = item.clause, [other for other in items if not other.demanded]
    negated, timeless = is_negated(clause), _is_timeless(item)
    if clause.negation and clause.denied and "fail" not in context.words(clause.span):
        yield Doubt("not prevented", item.span)
    only = bool(conditions) and any("only" in other.marks for other in items)
    due = (time.span for time in item.times if time.kind == "within")
    if only and any(span.start > conditions[-1].clause.span.end for span in due):
        yield Doubt("odd times", item.span)  # "only when A, and within 1 s"
    starts = verb_of(clause.test) in ("start", "restart")
    if starts and timeless and conditions and (negated or only):
        yield Doubt("not started", item.span)
    if not negated:
        return
    if any(t.anchored and context.words(t.span).startswith("more than") for t in item.times):
        yield Doubt("odd times", item.span)  # "not be on more than 2 s after …"
    if not timeless or clause.aspect == "hold" or not isinstance(clause.test, State):
        return
    subject = clause.subject if clause.object is not None else None
    if isinstance(subject, Noun) and subject.head.endswith("ing") and subject.tail:
        yield Doubt("not caused", item.span)  # "muting of the horn shall not …"
    lasting = clause.negation != "not" or "again" in item.marks
    if not lasting and any(_guard(other) in ("after", "following") for other in conditions):
        yield Doubt("how long", item.span)  # "after a crash, it shall not be switched on"


def _of_ending(item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, ending = item.clause, item.ending
    if ending is None:
        return
    earlier = (other for other in items[: items.index(item)] if other.demanded)
    if ending.joint.punctuation and any(_is_timeless(o) and is_negated(o.clause) for o in earlier):
        yield Doubt("two times", ending.span)  # "A, and B, until C"
    free = all(other.demanded or other in ending.items for other in items)
    if ending.kind == "until" and free and verb_of(clause.test) == "latch":
        yield Doubt("odd start", item.span)
    if ending.kind == "until" and all(other.demanded for other in items) and not clause.modal:
        yield Doubt("no start", item.span)
    if ending.kind != "before":
        return
    end = ending.items[0].clause
    noun = end.subject if end.test is None else None
    if isinstance(noun, Noun) and noun.determiner == "the" and not kinds.is_event(noun):
        yield Doubt("place or time", noun.span)
    if clause.aspect == "state" and not (is_negated(clause) or item.times):
        lasts = not isinstance(clause.test, State) or not clause.test.verbal
        yield from [Doubt("how long", item.span)] * lasts  # "be off before the launch"


def _of_neighbours(context: Context, before: Item, item: Item) -> Iterator[Doubt]:
    joint = item.joint
    if item.demanded:
        stays = item.leans and item.clause.aspect == "hold" and _has(item, "for")
        if stays and _has(before, "within") and item.times[0] not in before.times:
            yield Doubt("odd times", item.span)  # "stop within 3 s and stay at rest for 5 s"
        if (
            item.shape == "phrase"
            and joint.kind == ","
            and not before.demanded
            and before.span.start
        ):
            modal = context.text[: before.span.start].count(" shall ")
            yield from [Doubt("odd scope", item.span)] * bool(modal)  # ", subject to …"
        return
    if before.demanded or not joint.guard:
        return
    if _guard(before) == _guard(item) == "when" and not (joint.link or joint.punctuation):
        yield Doubt("odd scope", item.span)  # "on when it is down and off when it is up"
    if joint.op == "and" and (_guard_kind(before), _guard_kind(item)) == ("while", "anchor"):
        yield Doubt("odd times", item.span)  # "while A and for 5 s after it ends"
