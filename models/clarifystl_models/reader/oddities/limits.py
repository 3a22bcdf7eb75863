"""Odd comparisons: of the wrong thing, or in the wrong direction."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models import units
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item, is_negated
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
from clarifystl_models.reader.text.morphology import analyse

# "2 times higher than", "41.000 ft", "below 2 bar below nominal"
_ODD_NUMBER = re.compile(
    r"times \w+er than|\b[1-9]\d?\.\d00 (?:ft|feet|rpm)|(below|above) \d\S* \S+ \1"
)


def of_subject(item: Item) -> Iterator[Doubt]:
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


def of_limit(context: Context, item: Item) -> Iterator[Doubt]:
    clause, test = item.clause, item.clause.test
    verb, head = clause.verb.key if clause.verb else "", getattr(clause.topic, "head", "")
    if isinstance(test, Range):
        share = any(amount.unit == "%" for amount in kinds.amounts_in(test))
        changes = context.words(test.span).startswith("from") and clause.aspect in ("rise", "fall")
        low, high = (getattr(end, "value", 0) for end in (test.low, test.high))
        turns = any(units.kind_of(a.unit) == "angle" for a in kinds.amounts_in(test))
        if (
            changes
            or (turns and low > high >= 0)
            or (share and clause.place and clause.place[0].key == "of")
        ):
            yield Doubt("odd bounds", clause.span)  # "fall from 90 psi to 60 psi"
    if isinstance(test, Tests) and _shares_a_tail(test):
        yield Doubt("odd bounds", clause.span)
    if isinstance(test, Tests) and isinstance(test.items[0], Near) and _is_bare(test.items[-1]):
        yield Doubt("odd bounds", clause.span)  # "within 5 % of 12 V or 24 V"
    if _ODD_NUMBER.search(context.words(clause.span)):
        yield Doubt("odd number", clause.span)
    if _is_bare(test) and item.demanded:
        offset = isinstance(getattr(test, "value", None), Calculation)
        if verb in ("recover", "restore") or (offset and (verb == "limit" or is_negated(clause))):
            yield Doubt("direction", clause.span)
    if _compares_a_thing(context, item):
        yield Doubt("odd subject", clause.span)
    if isinstance(test, Near) and _has_odd_centre(test, verb, head):
        yield Doubt("odd subject", clause.span)
    if head in ("accuracy", "precision") and "at least" in context.words(clause.span):
        yield Doubt("direction", clause.span)
    if isinstance(test, Bound) and isinstance(test.value, Amount):
        kind = units.kind_of(test.value.unit)
        has_zero = kind not in ("temperature", "level") and test.value.unit != "dBm"
        if (
            test.value.value < 0
            and has_zero
            and re.search("exceed|limit", context.words(clause.span))
        ):
            yield Doubt("direction", test.span)  # "not exceed -3 m/s"
        is_thing = isinstance(clause.topic, Noun) and not kinds.is_quantity(clause.topic)
        if kind == "temperature" and is_thing and verb in ("charge", "discharge", "use"):
            yield Doubt("odd subject", clause.span)  # "not be charged below 0 °C"
        if head == "time" and re.search(r"minimum (run|on|off)", context.words(clause.span)):
            yield Doubt("odd times", clause.span)


def _is_bare(test: Test | None) -> bool:
    return isinstance(test, Bound) and test.op == "to"


def _compares_a_thing(context: Context, item: Item) -> bool:
    """Its signal is called `vehicle` or `restart`, or a second time is taken for its value."""
    noun, test = item.clause.topic, item.clause.test
    if not isinstance(noun, Noun) or kinds.is_quantity(noun) or not kinds.amounts_in(test):
        return False
    if item.leans and kinds.unit_kind(test) == "time":
        return True
    bare = any(use.name == noun.head and use.kind == "number" for use in context.signals)
    if not bare or context.vocabulary.signal(noun.head):
        return False
    verb = item.shape == "phrase" and item.joint.link and not noun.determiner
    moves = kinds.unit_kind(test) in ("speed", "length/time2")
    return moves or is_in(noun.head, "whole_product") or bool(verb and analyse(noun.head).known)


def _shares_a_tail(test: Tests) -> bool:
    """As in "below 88 or above 110 % of the rated voltage"."""
    first, last = (getattr(part, "value", None) for part in (test.items[0], test.items[-1]))
    return (
        isinstance(first, Amount)
        and first.unit in (None, "%")
        and first.value != 0
        and isinstance(last, Calculation)
    )


def _has_odd_centre(test: Near, verb: str, head: str) -> bool:
    """As in "5 % of full scale", "fly within 30 m of a person" and "hold position within 1 m"."""
    centre = test.centre
    if centre is None:
        return verb == "hold" and head in ("position", "altitude", "heading")
    if not isinstance(centre, Noun):
        return False
    return centre.head in ("scale", "span") or (verb == "fly" and not kinds.is_quantity(centre))
