"""Odd conditions."""

from __future__ import annotations

import re

from clarifystl_models.analysis import Span
from clarifystl_models.reader.framing.items import has_time, is_negated, is_timeless
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.place import (
    Place,
    guard_key,
    guard_kind,
    oddity,
)
from clarifystl_models.reader.text.morphology import analyse

_FAILS = re.compile(r"\b(?:does not|do not|fails? to)\b")


def _is_gerund(at: Place) -> bool:
    return at.said.endswith("ing") and " " not in at.said


@oddity("condition", "pointer", "The brake shall be applied within 5 s of stopping.")
def _nobody_stops(at: Place) -> bool:
    anchors = guard_kind(at.item) == "anchor" and _is_gerund(at)
    return anchors and is_in(analyse(at.said).lemma, "state")


@oddity("condition", "odd start", "The fan shall run for 60 s after charging.")
def _start_or_end(at: Place) -> bool:
    after = _is_gerund(at) and (guard_kind(at.item) == "anchor" or guard_key(at.item) == "after")
    return after and analyse(at.said).known and any(has_time(each, "for") for each in at.demands)


@oddity(
    "condition",
    "odd subject",
    "If the key is released within 2 s of being pressed, the menu shall open within 1 s.",
)
def _either_subject(at: Place) -> bool:
    return at.said.startswith("being ") and len(at.conditions) > 1


def _is_only_a_denial(at: Place) -> bool:
    return at.negated and len(at.conditions) == 1 and guard_kind(at.item) == "when"


def _is_left_undone(at: Place) -> bool:
    acts = at.clause.aspect == "act" and at.clause.object is None
    return acts and not is_in(at.state, "activity") and _FAILS.search(at.said) is not None


@oddity("condition", "odd start", "If the drone does not land within 60 s, the lamp shall be on.")
def _timeout_with_no_start(at: Place) -> bool:
    if not _is_only_a_denial(at):
        return False
    if has_time(at.item, "within"):
        deed = _is_left_undone(at) and not is_in(at.state, "arrival")
        return deed or is_in(at.state, "reply_act")
    return has_time(at.item, "for") and at.state in ("acknowledge", "answer")


@oddity("condition", "failed", "The alarm shall sound within 1 s if the valve fails to open.")
def _failure_to_act(at: Place) -> bool:
    if at.item.times or not (_is_only_a_denial(at) and _is_left_undone(at)):
        return False
    return is_in(at.state, "state", "position_act") or at.state == "release"


@oddity(
    "condition", "odd times", "The valve shall be closed except for 5 s after the start command."
)
def _excepted_time(at: Place) -> bool:
    early = (time for time in at.item.times if time.span.start < at.clause.span.start)
    return guard_kind(at.item) == "unless" and any(time.high for time in early)


@oddity(
    "condition",
    "odd times",
    "When the horn sounds, the brake shall be applied within 5 s unless the driver reacts first.",
)
def _excepted_meanwhile(at: Place) -> bool:
    if guard_kind(at.item) != "unless":
        return False
    first = at.context.text[at.clause.span.end :].lstrip().startswith(("first", "before", "mean"))
    return first and any(has_time(each, "within") for each in at.demands)


@oddity(
    "condition",
    "odd scope",
    "The pressure shall not exceed 5 bar, except during purging, when it shall not exceed 8 bar.",
)
def _demand_as_condition(at: Place) -> bool:
    last = at.item is at.items[-1] and bool(at.item.joint.punctuation)
    return last and at.clause.modal in ("must", "may")


def _runs_on_after(at: Place, preposition: str) -> bool:
    item = at.item
    return item.shape == "phrase" and not item.joint.punctuation and guard_key(item) == preposition


@oddity(
    "condition",
    "split subject",
    "Upon a shutdown, the voltage on conductors located more than 1 m outside the array boundary "
    "shall be below 30 V within 30 s.",
)
def _inside_the_subject(at: Place) -> bool:
    return _runs_on_after(at, "on") and any(
        subject.span.end <= at.item.span.start <= each.clause.span.start
        for each in at.demands
        if (subject := each.clause.subject)
    )


@oddity("condition", "limit or condition", "The pump shall run at a pressure of at least 2 bar.")
def _limit_on_an_act(at: Place) -> bool:
    some = getattr(at.clause.subject, "determiner", "") in ("a", "an") and _runs_on_after(at, "at")
    return some and any(
        each.clause.aspect == "act" and is_timeless(each) and not is_negated(each.clause)
        for each in at.demands
        if each.span.end <= at.item.span.start
    )


@oddity("condition", "odd subject", "Except in Shunting or Reversing mode, the lamp shall be on.")
def _mode_without_its_noun(at: Place) -> Span | None:
    before, joint = at.before, at.item.joint
    if not (before and before.shape == at.item.shape == "noun" and joint.link) or joint.guard:
        return None
    bare = " " not in at.context.words(before.clause.span)
    return before.span if bare and at.said.split()[1:] in (["mode"], ["modes"]) else None


@oddity(
    "condition", "odd scope", "The lamp shall be on when the gear is down and off when it is up."
)
def _two_whens(at: Place) -> bool:
    joint = at.item.joint
    runs_on = at.before in at.conditions and not (joint.link or joint.punctuation)
    return runs_on and guard_key(at.before) == guard_key(at.item) == "when"


@oddity(
    "condition",
    "odd times",
    "The lamp shall be on while the fault is present and for 5 s after it clears.",
)
def _while_and_after(at: Place) -> bool:
    kinds = guard_kind(at.before), guard_kind(at.item)
    return at.before in at.conditions and at.item.joint.op == "and" and kinds == ("while", "anchor")


@oddity("any", "unpaired", "Either the pump shall be on.")
def _half_a_pair(at: Place) -> Span | None:
    span = at.item.joint.span
    alone = len(at.items) == 1 and is_in(at.context.words(span).lower(), "pair_mark")
    return span if alone else None
