"""Odd comparisons: of the wrong thing, with the wrong number, or in the wrong direction."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Bound,
    Calculation,
    Group,
    Near,
    Noun,
    Range,
    Test,
    Tests,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.oddities.place import Place, oddity
from clarifystl_models.reader.text.morphology import analyse

_TWO_WAYS = re.compile(
    r"times \w+er than|\b[1-9]\d?\.\d00 (?:ft|feet|rpm)|(below|above) \d\S* \S+ \1"
)
_HEIGHT = re.compile(r"(?i)\b(alt|above|below|under|over|height|high|low|at |fl[iy]|climb|descen)")


def _value(test: Test | None) -> object:
    return getattr(test, "value", None)


def _is_bare(test: Test | None) -> bool:
    return isinstance(test, Bound) and test.op == "to"


def _is_of_a_thing(at: Place) -> bool:
    return isinstance(at.clause.topic, Noun) and not kinds.is_quantity(at.clause.topic)


@oddity("comparison", "unnamed quantity", "The system shall not exceed the rated limit.")
def _whole_product(at: Place) -> bool:
    return isinstance(_value(at.clause.test), Noun) and is_in(at.head, "whole_product")


@oddity("any", "odd subject", "The horn shall sound within 1 s if one or both of the pumps stop.")
def _one_of_them(at: Place) -> bool:
    things = at.clause.topic.items if isinstance(at.clause.topic, Group) else ()
    return any(isinstance(one, Noun) and one.determiner == "one" for one in things)


@oddity(
    "comparison",
    "odd subject",
    "The voltage shall be at least 0.95 pu and in no case more than 1.1 pu.",
)
def _no_case(at: Place) -> bool:
    topic = at.clause.topic
    denied = isinstance(topic, Noun) and topic.determiner == "no" and topic.words
    return bool(denied and denied[0].key in ("case", "circumstances", "event"))


@oddity(
    "comparison", "odd subject", "The arm shall reach its parked position within 2 s of a stop."
)
def _position_as_limit(at: Place) -> bool:
    return getattr(_value(at.clause.test), "head", "") == "position" and _is_of_a_thing(at)


@oddity(
    "comparison",
    "odd subject",
    "When the key is pressed, the horn shall be on for at least 1 s but less than 3 s.",
)
def _borrowed_thing(at: Place) -> bool:
    if not (at.item.leans and _is_of_a_thing(at) and kinds.amounts_in(at.clause.test)):
        return False
    return kinds.unit_kind(at.clause.test) == "time" or is_in(at.head, "whole_product", "actor")


@oddity("comparison", "odd subject", "The vehicle shall not decelerate at more than 5 m/s2.")
def _signal_named_as_a_thing(at: Place) -> bool:
    test, context = at.clause.test, at.context
    if not (_is_of_a_thing(at) and kinds.amounts_in(test)) or context.vocabulary.signal(at.head):
        return False
    if not any(use.name == at.head and use.kind == "number" for use in context.signals):
        return False
    bare = at.item.shape == "phrase" and not getattr(at.clause.topic, "determiner", "")
    is_verb = bare and at.item.joint.link is not None and analyse(at.head).known
    moves = kinds.unit_kind(test) in ("speed", "length/time2")
    return moves or is_verb or is_in(at.head, "whole_product")


@oddity("any", "odd subject", "The train shall not reverse more than 5 m.")
def _length_as_altitude(at: Place) -> bool:
    named = at.before is None and any(use.name == "altitude" for use in at.context.signals)
    return named and not _HEIGHT.search(at.context.text)


@oddity("comparison", "odd subject", "The battery shall not be charged below 0 °C.")
def _temperature_as_condition(at: Place) -> bool:
    used = at.verb in ("charge", "discharge", "use") and isinstance(at.clause.test, Bound)
    return used and kinds.unit_kind(at.clause.test) == "temperature" and _is_of_a_thing(at)


@oddity("comparison", "odd subject", "The flow shall be within 5 % of full scale.")
def _odd_centre(at: Place) -> bool:
    if not isinstance(near := at.clause.test, Near):
        return False
    if near.centre is None:
        return at.verb == "hold" and at.head in ("position", "altitude", "heading")
    is_place = at.verb == "fly" and not kinds.is_quantity(near.centre)
    return isinstance(near.centre, Noun) and (is_place or near.centre.head in ("scale", "span"))


@oddity("comparison", "odd bounds", "The lamp shall be on when the level falls from 9 m to 6 m.")
def _change_as_range(at: Place) -> bool:
    test = at.clause.test if at.clause.aspect in ("rise", "fall") else None
    return isinstance(test, Range) and at.context.words(test.span).startswith("from")


@oddity("comparison", "odd bounds", "The heading shall be between 350° and 10°.")
def _across_north(at: Place) -> bool:
    match at.clause.test:
        case Range(Amount() as low, Amount() as high):
            return low.value > high.value >= 0 and units.kind_of(high.unit) == "angle"
    return False


@oddity("comparison", "odd bounds", "The voltage shall be within 90 to 110 % of the rated voltage.")
def _shares_as_range(at: Place) -> bool:
    test, place = at.clause.test, at.clause.place
    of_something = isinstance(test, Range) and bool(place) and place[0].key == "of"
    return of_something and any(amount.unit == "%" for amount in kinds.amounts_in(test))


@oddity(
    "comparison",
    "odd bounds",
    "The lamp shall be on if the voltage is below 88 or above 110 % of the rated voltage.",
)
def _shared_tail(at: Place) -> bool:
    if not isinstance(test := at.clause.test, Tests):
        return False
    first, last = _value(test.items[0]), _value(test.items[-1])
    bare = isinstance(first, Amount) and first.unit in (None, "%") and first.value != 0
    return bare and isinstance(last, Calculation)


@oddity(
    "comparison",
    "odd bounds",
    "The voltage shall not rise above 110 % or drop below 90 % of nominal.",
)
def _tail_of_the_next_clause(at: Place) -> bool:
    share = _value(at.before.clause.test) if at.before and at.item.leans else None
    return getattr(share, "unit", None) == "%" and isinstance(_value(at.clause.test), Calculation)


@oddity("comparison", "odd bounds", "The voltage shall be within 5 % of 12 V or 24 V.")
def _tolerance_for_both(at: Place) -> bool:
    test = at.clause.test
    return isinstance(test, Tests) and isinstance(test.items[0], Near) and _is_bare(test.items[-1])


@oddity("comparison", "odd number", "The altitude shall not exceed 41.000 ft.")
def _number_with_two_readings(at: Place) -> bool:
    return _TWO_WAYS.search(at.said) is not None


@oddity("comparison", "direction", "The voltage shall recover to 0.9 pu within 2 s of a fault.")
def _value_as_limit(at: Place) -> bool:
    if not (at.item.demanded and _is_bare(at.clause.test)):
        return False
    offset = isinstance(_value(at.clause.test), Calculation)
    return at.verb in ("recover", "restore") or (offset and (at.verb == "limit" or at.negated))


@oddity("comparison", "direction", "The accuracy shall be at least ±2 °C.")
def _at_least_as_accurate(at: Place) -> bool:
    return at.head in ("accuracy", "precision") and "at least" in at.said


@oddity("comparison", "direction", "The vertical speed shall not exceed -3 m/s.")
def _negative_limit(at: Place) -> bool:
    limit = _value(at.clause.test)
    if not isinstance(limit, Amount) or limit.value >= 0 or limit.unit == "dBm":
        return False
    has_a_zero = units.kind_of(limit.unit) not in ("temperature", "level")
    return has_a_zero and ("exceed" in at.said or "limit" in at.said)


@oddity("comparison", "odd times", "The compressor shall have a minimum run time of 3 minutes.")
def _least_time_as_value(at: Place) -> bool:
    return at.head == "time" and re.search(r"minimum (?:run|on|off)", at.said) is not None
