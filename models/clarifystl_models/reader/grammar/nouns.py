"""Subjects and objects: a name, a calculation, joined names, or a name with a condition on it."""

from __future__ import annotations

from typing import TypeVar, cast

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, alias, rule
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Calculation,
    Clause,
    Group,
    Noun,
    Test,
    Thing,
    Word,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import is_plural, singular

T = TypeVar("T")

alias("single", "name", "the pump")
alias("thing", "single", "the pump")
alias("thing", "group", "the pump and the fan")
alias("subject", "thing", "the pump")


@rule("single", "operation", "the sum of x and y")
@rule("single", "calculation", "x - y", 0.3)
def _calculated(_: Span, value: Calculation) -> Calculation | None:
    return None if all(isinstance(operand, Amount) for operand in value.operands) else value


@rule("group", 'single ","? NOUN_LINK thing', "the left or right door", 0.4)
def _pair(span: Span, first: Thing, link: Word, rest: Thing) -> Noted | None:
    items: tuple[Thing, ...] = (rest,)
    if isinstance(rest, Group):
        if rest.op != link.value and not rest.marker:
            return None  # the outline asks how these group
        items = rest.items if rest.op == link.value and not rest.marker else items
    group = Group(link.value, _completed((first, *items)), span, link=link.span)
    return Noted(group, _likeness(first, items[0], link.value))


@rule("group", 'single "," group', "P1, P2 and P3", 0.4)
def _list(span: Span, first: Thing, rest: Group) -> Noted | None:
    if rest.marker or rest.least:
        return None
    group = rest._replace(items=_completed((first, *rest.items)), span=span)
    return Noted(group, _likeness(first, rest.items[0], ","))


@rule("group", "GROUP_MARK group", "either the pump or the fan", -0.8)
def _marked(span: Span, mark: Word, group: Group) -> Group:
    op = "and" if mark.value == "both" else "or"
    if mark.value == "one":  # "at most one of" denies any two
        return group._replace(op=op, marker="neither", least=2, span=span)
    if mark.value == "majority":
        return group._replace(op=op, marker="either", least=len(group.items) // 2 + 1, span=span)
    return group._replace(op=op, marker=mark.value, span=span)


@rule(
    "group",
    'AT_LEAST? NUMBER "or more"? "of|out of" name? ":|,"? group',
    "two of P1, P2 and P3",
    -1,
)
def _some_of(
    span: Span, _: Word | None, count: Amount, kind: Noun | None, group: Group
) -> Group | None:
    counts = not count.unit and count.value.denominator == 1 and 0 < count.value <= len(group.items)
    if not counts or (kind and not is_plural(kind.head)):
        return None
    return group._replace(op="or", least=int(count.value), marker="either", span=span)


@rule("group", 'AT_LEAST? NUMBER "of|out of" "the"? NUMBER name', "2 out of 3 sensors", -1)
def _voters(span: Span, _: Word | None, count: Amount, total: Amount, kind: Noun) -> Group | None:
    if count.unit or total.unit or not kind.words or not 0 < count.value <= total.value <= 6:
        return None
    last = kind.words[-1]
    stem = (*kind.words[:-1], last._replace(text=singular(last.text), key=singular(last.key)))
    numbers = (last._replace(text=str(n), key=str(n)) for n in range(1, int(total.value) + 1))
    items = tuple(kind._replace(words=(*stem, number)) for number in numbers)
    return Group("or", items, span, "either", int(count.value))


@rule("subject", 'name "that|which|who" predicate', "a breaker that is overloaded", 0.6)
@rule("subject", "name participle", "a pump running on battery", 1.2)
@rule(
    "subject", 'name "whose|with|in which|for which" phrase', "a cell with a voltage below 3 V", 0.6
)
@rule(
    "subject",
    'name "whose|in which|for which|on which|at which" statement',
    "a cell whose voltage is low",
    0.3,
)
def _limited(span: Span, noun: Noun, limit: Clause) -> Noted | None:
    if not noun.words or limit.modal:
        return None
    if limit.subject is None:
        limit = limit._replace(subject=noun)
    elif (
        isinstance(limit.subject, Noun)
        and limit.subject.words
        and limit.subject.determiner != "the"
    ):
        owned = limit.subject._replace(words=(*noun.words, *limit.subject.words))
        limit = limit._replace(subject=owned if kinds.is_measure(limit.subject) else limit.subject)
    numeric = "limit:numeric" if kinds.is_numeric(limit.test) else "limit:state"
    return Noted(
        noun._replace(span=span, limit=limit),
        (numeric, f"limit:{noun.determiner}", f"{numeric}:{noun.determiner}"),
    )


@rule("subject", "name comparison", "a current above 5 A", 0.8)
def _bounded(span: Span, noun: Noun, test: Test) -> Noted | None:
    if not noun.words or not kinds.amounts_in(test):
        return None
    # In "the torque at speeds above 80 km/h", it is the speed that is bounded.
    setting = any(token.key in ("at", "for", "in", "under", "with") for token in noun.tail)
    inner = setting and is_in(singular(noun.tail[-1].key), "measure", "surroundings")
    bounded = noun._replace(span=span, limit=Clause(span, noun, test, predicate=test.span))
    return Noted(bounded, ("bound:over a setting",) * inner)


def _likeness(first: Thing, second: Thing, link: str) -> tuple[str, ...]:
    """Joined nouns that are alike are more likely two things than one name."""
    if not isinstance(first, Noun) or not isinstance(second, Noun):
        return ()
    shape = (
        f"{bool(first.determiner)}:{bool(second.determiner)}:{bool(first.tail)}:{bool(second.tail)}"
    )
    found = [f"group:{link}", f"group:{shape}"]
    if any(token.key == "between" for token in first.tail):
        found.append("group:in_between")
    if first.tail and not second.tail and not second.determiner:
        found.append("group:after_tail")
    if first.tail:
        found.append(f"group:after {first.tail[0].key}:{second.determiner}")
    elif len(first.words) == 1 and len(second.words) > 2 and not second.determiner:
        found.append("group:uneven")
    if singular(first.head) == singular(second.head) or _lacks_head(first, second):
        found.append("group:alike")
    return tuple(found)


def _completed(items: tuple[Thing, ...]) -> tuple[Thing, ...]:
    first, second = shared_head(items[0], items[1])
    return (first, second, *items[2:])


def shared_head(first: T, second: T) -> tuple[T, T]:
    """Joined nouns share their head: "the left and right speeds", "valves 1 and 2"."""
    if not isinstance(first, Noun) or not isinstance(second, Noun):
        return first, second
    if (
        _is_label(second)
        and len(first.words) > 1
        and _is_label(first._replace(words=first.words[-1:]))
    ):
        stem = _in_singular(first._replace(words=first.words[:-1])).words
        pair = (
            first._replace(words=(*stem, first.words[-1])),
            second._replace(words=stem + second.words),
        )
        return cast(tuple[T, T], pair)
    if not _lacks_head(first, second):
        return first, second
    last = (
        _in_singular(second)
        if kinds.is_measure(second) or is_in(singular(second.head), "paired_part", "mode_noun")
        else second
    )
    shared = last.words[min(len(first.words), len(last.words) - 1) :]
    if not is_in(first.head, "contrast"):
        shared = last.words[-1:]
    elif is_in(last.words[0].key, "contrast"):
        shared = last.words[1:]
    return cast(tuple[T, T], (first._replace(words=first.words + shared, tail=last.tail), last))


def _is_label(noun: Noun) -> bool:
    return len(noun.words) == 1 and (len(noun.head) == 1 or noun.head.isdigit())


def _in_singular(noun: Noun) -> Noun:
    last = noun.words[-1]
    plain = last._replace(text=singular(last.text), key=singular(last.key))
    return noun._replace(words=(*noun.words[:-1], plain))


def _lacks_head(first: Noun, second: Noun) -> bool:
    if first.tail or not first.words or len(second.words) < 2:
        return False
    if is_in(first.head, "contrast"):
        return True
    if second.determiner or len(first.words) >= len(second.words):
        return False
    if kinds.is_mode(second):
        return not kinds.is_mode(first)
    if kinds.is_quantity(first) or kinds.is_event(first) or is_in(first.head, "indicator"):
        return False
    adjective = first.head.endswith(("al", "ous", "ive", "ic", "ary", "ed", "ing"))
    return adjective or kinds.is_measure(second) or is_in(singular(second.head), "paired_part")
