"""Odd demands, prohibitions and endings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import verb_of
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Noun,
    Same,
    State,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.cues import guard_key, has_time, is_timeless
from stl_grammar.tree import Flag, Not


def of_demand(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, timeless = item.clause, is_timeless(item)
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
    if free and has_time(item, "within") and context.text.rstrip(". ").endswith(" at any time"):
        yield Doubt("odd start", item.span)
    after = context.text[item.times[-1].span.end :].lstrip() if item.times else ""
    late = any(context.words(time.span).startswith("later than") for time in item.times)
    if (after.startswith(("±", "+/-")) and has_time(item, "for")) or (
        late and kinds.is_numeric(clause.test)
    ):
        yield Doubt(
            "odd times", item.span
        )  # "for 2 s ± 1 s", "not exceed 5 V later than 2 s after"
    if any(
        time.frame == "past" and time.anchored and "last" in context.words(time.span)
        for time in item.times
    ):
        yield Doubt("odd times", item.span)  # "in the last 30 s of the match"
    if verb_of(clause.test) == "wait" and item.ending and any(t.anchored for t in item.times):
        yield Doubt("odd times", item.span)
    if clause.negation or item.ending:
        return
    given = (other.fact.formula for other in items if other.fact and not other.demanded)
    if item.fact and item.fact.formula in given and clause.aspect == "act":
        yield Doubt("circular", item.span)
    if free and clause.verb and is_in(clause.verb.key, "allow_verb"):
        yield Doubt("permission", item.span)


def of_prohibition(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, conditions = item.clause, [other for other in items if not other.demanded]
    negated, timeless = is_negated(clause), is_timeless(item)
    if clause.negation and clause.denied and "fail" not in context.words(clause.span):
        yield Doubt("not prevented", item.span)
    only = bool(conditions) and any("only" in other.marks for other in items)
    due = (time.span for time in item.times if time.kind == "within")
    if only and any(span.start > conditions[-1].clause.span.end for span in due):
        yield Doubt("odd times", item.span)  # "only when A, and within 1 s"
    starts = verb_of(clause.test) in ("start", "restart") or (
        verb_of(clause.test) == "arm" and clause.aspect == "act"
    )
    deed = clause.aspect == "act" or getattr(clause.test, "verbal", False)
    ceases = item.fact is not None and isinstance(item.fact.formula, Not)
    changes = deed and is_in(verb_of(clause.test), "ceasing" if ceases else "resuming")
    if timeless and conditions and ((starts and negated) or (only and (starts or changes))):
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
    if not lasting and any(guard_key(other) in ("after", "following") for other in conditions):
        yield Doubt("how long", item.span)  # "after a crash, it shall not be switched on"


def of_ending(item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, ending = item.clause, item.ending
    if ending is None:
        return
    earlier = (other for other in items[: items.index(item)] if other.demanded)
    if ending.joint.punctuation and any(is_timeless(o) and is_negated(o.clause) for o in earlier):
        yield Doubt("two times", ending.span)  # "A, and B, until C"
    free = all(other.demanded or other in ending.items for other in items)
    stays = clause.verb is not None and clause.verb.key in ("remain", "stay", "continue", "persist")
    raised = stays and item.fact is not None and isinstance(item.fact.formula, Flag)
    if ending.kind == "until" and free and (raised or verb_of(clause.test) == "latch"):
        yield Doubt("odd start", item.span)  # "the alarm shall stay on until it is reset"
    if ending.kind == "until" and all(other.demanded for other in items) and not clause.modal:
        yield Doubt("no start", item.span)
    if ending.kind != "before":
        return
    end = ending.items[0].clause
    noun = end.subject if end.test is None else None
    if isinstance(noun, Noun) and noun.determiner == "the" and not kinds.is_event(noun):
        yield Doubt("place or time", noun.span)
    if clause.aspect == "state" and not (is_negated(clause) or item.times):
        yield Doubt("how long", item.span)  # "be off before the launch"
