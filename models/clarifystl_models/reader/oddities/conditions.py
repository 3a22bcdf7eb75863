"""Odd conditions, and odd joints between clauses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.demands import verb_of
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar.syntax import Calculation
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.cues import guard_key, guard_kind, has_time, is_timeless
from clarifystl_models.reader.text.morphology import analyse


def of_condition(context: Context, item: Item, items: Sequence[Item]) -> Iterator[Doubt]:
    clause, said = item.clause, context.words(item.clause.span)
    demands = [other for other in items if other.demanded]
    after = guard_kind(item) == "anchor" or guard_key(item) == "after"
    if after and said.endswith("ing") and " " not in said:
        lemma = analyse(said).lemma
        if is_in(lemma, "state") and guard_kind(item) == "anchor":
            yield Doubt("pointer", clause.span)  # "within 5 s of stopping"
        elif any(has_time(other, "for") for other in demands) and analyse(said).known:
            yield Doubt("odd start", clause.span)  # "for 60 s after charging": its start or end?
    alone, verb = len(items) - len(demands) == 1, verb_of(clause.test)
    if said.startswith("being ") and not alone:
        yield Doubt("odd subject", clause.span)  # "if released within 2 s of being pressed"
    if alone and is_negated(clause) and guard_kind(item) == "when":
        deed = clause.aspect == "act" and clause.object is None and not is_in(verb, "activity")
        deed &= bool(re.search(r"\b(does not|do not|fails? to)\b", said))
        if has_time(item, "within") and (
            is_in(verb, "reply_act") or (deed and not is_in(verb, "arrival"))
        ):
            yield Doubt("odd start", item.span)  # "if it is not acknowledged within 2 s"
        elif has_time(item, "for") and verb in ("acknowledge", "answer"):
            yield Doubt("odd start", item.span)
        elif (
            deed and not item.times and (is_in(verb, "state", "position_act") or verb == "release")
        ):
            yield Doubt("failed", item.span)  # "if the valve fails to open"
    if guard_kind(item) == "unless":
        if any(time.high and time.span.start < clause.span.start for time in item.times):
            yield Doubt("odd times", item.span)  # "except for 5 s after the start"
        first = context.text[clause.span.end :].lstrip().startswith(("first", "before", "mean"))
        if first and any(has_time(other, "within") for other in demands):
            yield Doubt("odd times", item.span)  # "within 5 s, unless it is cancelled first"
    if clause.modal in ("must", "may") and item.joint.punctuation and item is items[-1]:
        yield Doubt("odd scope", item.span)  # "except in a purge, when it shall …"
    if item.shape != "phrase" or item.joint.punctuation:
        return
    if guard_key(item) == "on" and any(_splits(other, item.span) for other in demands):
        yield Doubt("split subject", item.span)  # "the voltage on cables over 1 m shall …"
    if guard_key(item) == "at" and getattr(clause.subject, "determiner", "") in ("a", "an"):
        acts = (o for o in demands if o.clause.aspect == "act" and o.span.end <= item.span.start)
        if any(is_timeless(other) and not is_negated(other.clause) for other in acts):
            yield Doubt("limit or condition", item.span)  # "run at a pressure of at least 2 bar"


def _splits(demand: Item, span: Span) -> bool:
    subject = demand.clause.subject
    return bool(subject and subject.span.end <= span.start <= demand.clause.span.start)


def of_neighbours(context: Context, before: Item, item: Item) -> Iterator[Doubt]:
    joint = item.joint
    share, tailed = (getattr(each.clause.test, "value", None) for each in (before, item))
    if item.leans and getattr(share, "unit", None) == "%" and isinstance(tailed, Calculation):
        yield Doubt("odd bounds", item.span)  # "above 110 % or drop below 90 % of nominal"
    if before.shape == item.shape == "noun" and joint.link and not (joint.guard or item.demanded):
        first, last = (context.words(each.clause.span).split() for each in (before, item))
        if len(first) == 1 and len(last) == 2 and last[1] in ("mode", "modes"):
            yield Doubt("odd subject", before.span)  # "in Shunting or Reversing mode"
    if item.demanded:
        stays = item.leans and item.clause.aspect == "hold" and has_time(item, "for")
        if stays and has_time(before, "within") and item.times[0] not in before.times:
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
    if guard_key(before) == guard_key(item) == "when" and not (joint.link or joint.punctuation):
        yield Doubt("odd scope", item.span)  # "on when it is down and off when it is up"
    if joint.op == "and" and (guard_kind(before), guard_kind(item)) == ("while", "anchor"):
        yield Doubt("odd times", item.span)  # "while A and for 5 s after it ends"
