"""Odd demands, prohibitions and endings."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.framing.items import has_time, is_negated, is_timeless
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Noun, Same, State
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.place import Place, guard_key, oddity
from stl_grammar.tree import Flag, Not


@oddity("demand", "pointer", "The fault shall not persist.")
def _same_as_nothing(at: Place) -> bool:
    return at.timeless and isinstance(at.clause.test, Same) and len(at.demands) == 1


@oddity("demand", "design", "The width of the door shall be at least 800 mm.")
def _built_size(at: Place) -> bool:
    owned = isinstance(at.clause.topic, Noun) and bool(at.clause.topic.tail)
    return owned and at.timeless and not at.conditions and is_in(at.head, "built_size")


@oddity("demand", "odd start", "The alarm shall remain active even after the fault has cleared.")
def _outlasts_something(at: Place) -> bool:
    stays = at.timeless and not at.conditions and at.clause.aspect == "hold"
    return stays and " even after " in at.context.text


@oddity("demand", "odd scope", "Only the red lamp shall be on during a fault.")
def _only_this_subject(at: Place) -> Span | None:
    only, subject = at.item.marks.get("only"), at.clause.subject
    return only if only and not at.before and subject and only.end <= subject.span.start else None


@oddity("demand", "odd start", "The stop button shall stop the motor within 1 s at any time.")
def _due_at_any_time(at: Place) -> bool:
    due = not at.conditions and has_time(at.item, "within")
    return due and at.context.text.rstrip(". ").endswith(" at any time")


@oddity("demand", "odd times", "When the key is pressed, the horn shall sound for 500 ms ± 50 ms.")
def _time_with_a_tolerance(at: Place) -> bool:
    if not has_time(at.item, "for"):
        return False
    return at.context.text[at.item.times[-1].span.end :].lstrip().startswith(("±", "+/-"))


@oddity("demand", "odd times", "The voltage shall not exceed 60 V later than 5 s after a crash.")
def _limit_from_a_time_on(at: Place) -> bool:
    late = any(at.context.words(time.span).startswith("later than") for time in at.item.times)
    return late and kinds.is_numeric(at.clause.test)


@oddity("demand", "odd times", "The motor shall not be on more than 2 s after the key is pressed.")
def _ban_from_a_time_on(at: Place) -> bool:
    anchored = (at.context.words(time.span) for time in at.item.times if time.anchored)
    return at.negated and any(said.startswith("more than") for said in anchored)


@oddity("demand", "odd times", "In the last 30 s of the match, the lift must be raised.")
def _end_of_a_period(at: Place) -> bool:
    past = (time for time in at.item.times if time.frame == "past" and time.anchored)
    return any("last" in at.context.words(time.span) for time in past)


@oddity("demand", "odd times", "The pump shall wait 10 s after the valve opens before starting.")
def _waits_between(at: Place) -> bool:
    waits = at.state == "wait" and at.item.ending is not None
    return waits and any(time.anchored for time in at.item.times)


@oddity(
    "demand",
    "odd times",
    "When the key is pressed, the cart must stop within 3 s and remain stationary for 30 s.",
)
def _stays_in_other_words(at: Place) -> bool:
    item, before = at.item, at.before
    stays = bool(item.leans) and at.clause.aspect == "hold" and has_time(item, "for")
    return bool(
        stays and before and has_time(before, "within") and item.times[0] not in before.times
    )


@oddity(
    "demand",
    "odd scope",
    "The brake shall be on within 1 s of a command, subject to the pressure being above 4 bar.",
)
def _proviso_as_demand(at: Place) -> bool:
    spliced = at.item.shape == "phrase" and at.item.joint.kind == ","
    before = at.before if spliced and at.before in at.conditions else None
    return before is not None and " shall " in at.context.text[: before.span.start]


def _is_plain(at: Place) -> bool:
    return not (at.clause.negation or at.item.ending)


@oddity("demand", "circular", "After being started, the fan shall run for 5 s.")
def _demands_its_condition(at: Place) -> bool:
    fact = at.item.fact if _is_plain(at) and at.clause.aspect == "act" else None
    return fact is not None and any(
        c.fact and c.fact.formula == fact.formula for c in at.conditions
    )


@oddity("demand", "permission", "The charger shall allow a current of 16 A.")
def _allows(at: Place) -> bool:
    return _is_plain(at) and not at.conditions and is_in(at.verb, "allow_verb")


@oddity("demand", "not prevented", "The lock shall not prevent the door from opening in a fire.")
def _does_not_prevent(at: Place) -> bool:
    return bool(at.clause.negation) and at.clause.denied and "fail" not in at.said


def _says_only(at: Place) -> bool:
    return bool(at.conditions) and any("only" in item.marks for item in at.items)


@oddity("demand", "odd times", "The horn shall sound only when the door is open, and within 1 s.")
def _only_with_a_deadline(at: Place) -> bool:
    due = (time.span for time in at.item.times if time.kind == "within")
    return _says_only(at) and any(span.start > at.conditions[-1].clause.span.end for span in due)


@oddity("demand", "not started", "The engine shall start only when the gear is in neutral.")
def _interlock_on_a_change(at: Place) -> bool:
    if not (at.timeless and at.conditions):
        return False
    acts = at.clause.aspect == "act"
    if at.state in ("start", "restart") or (at.state == "arm" and acts):
        return at.negated or _says_only(at)
    ceases = at.item.fact is not None and isinstance(at.item.fact.formula, Not)
    deed = acts or getattr(at.clause.test, "verbal", False)
    return deed and is_in(at.state, "ceasing" if ceases else "resuming") and _says_only(at)


def _bans_a_state(at: Place) -> bool:
    plain = at.timeless and at.clause.aspect != "hold"
    return at.negated and plain and isinstance(at.clause.test, State)


@oddity("demand", "not caused", "Silencing of the horn shall not extinguish the lamp.")
def _deed_as_subject(at: Place) -> bool:
    subject = at.clause.subject if at.clause.object is not None else None
    deed = isinstance(subject, Noun) and subject.head.endswith("ing") and bool(subject.tail)
    return deed and _bans_a_state(at)


@oddity("demand", "how long", "Following a crash, the inverter shall not be reactivated.")
def _ban_after_an_event(at: Place) -> bool:
    plain = _bans_a_state(at) and at.clause.negation == "not" and "again" not in at.item.marks
    return plain and any(guard_key(each) in ("after", "following") for each in at.conditions)


def _ending(at: Place) -> str:
    return at.item.ending.kind if at.item.ending else ""


@oddity(
    "demand",
    "two times",
    "When a fault occurs, the pump shall not run, and the lamp shall be on, until it is reset.",
)
def _ending_for_one_or_both(at: Place) -> Span | None:
    ending = at.item.ending
    if not (ending and ending.joint.punctuation):
        return None
    earlier = at.demands[: at.demands.index(at.item)]
    return ending.span if any(is_timeless(e) and is_negated(e.clause) for e in earlier) else None


@oddity("demand", "odd start", "The alarm shall remain active until the key is pressed.")
def _latch_with_no_trigger(at: Place) -> bool:
    ending, fact = at.item.ending, at.item.fact
    if not ending or ending.kind != "until" or any(c not in ending.items for c in at.conditions):
        return False
    stays = at.verb in ("remain", "stay", "continue", "persist")
    return at.state == "latch" or (stays and fact is not None and isinstance(fact.formula, Flag))


@oddity("demand", "place or time", "The train shall not exceed 40 km/h before the platform.")
def _before_a_place(at: Place) -> Span | None:
    ending = at.item.ending
    end = ending.items[0].clause if ending and ending.kind == "before" else None
    noun = end.subject if end and end.test is None else None
    is_place = isinstance(noun, Noun) and noun.determiner == "the" and not kinds.is_event(noun)
    return noun.span if noun and is_place else None


@oddity("demand", "how long", "The output shall be off prior to authorization.")
def _once_or_throughout(at: Place) -> bool:
    plain = at.clause.aspect == "state" and not (at.negated or at.item.times)
    return plain and _ending(at) == "before"
