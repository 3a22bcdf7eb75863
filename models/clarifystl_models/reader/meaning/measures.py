"""What a comparison is about: the quantity that a noun, its verb and its unit name together."""

from __future__ import annotations

import re

from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning import names, references
from clarifystl_models.reader.meaning.amount_questions import ask_graded_noun
from clarifystl_models.reader.meaning.comparisons import Comparison
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.morphology import singular
from clarifystl_models.reader.shapes import marks_in
from clarifystl_models.reader.syntax import (
    Bound,
    Calculation,
    Clause,
    Distance,
    Noun,
    Place,
    Quantity,
    Range,
    State,
    Test,
)
from clarifystl_models.reader.tokens import Token
from stl_grammar.tree import Formula

_RATES = (
    ("speed", "length/time2"),
    ("speed", "speed/time"),
    ("speed", "rotation/time"),
    ("length", "speed"),
)
_MEASURE_OF_KIND = {
    "length": "distance",
    "rotation": "speed",
    "level": "noise",
    "length/time2": "acceleration",
}
# "The maximum selectable speed" is a signal of its own, and no limit on the speed.
_CAPABILITY = re.compile("(?:ct|t|s)[ai]ble$")


def is_quantity(noun: Noun) -> bool:
    return kinds.is_measure(noun) or kinds.is_symbol(noun)


def _is_amount(noun: Noun) -> bool:
    return is_quantity(noun) or noun.head in words("limit_noun")


def read_comparison(
    context: Context,
    clause: Clause,
    subject: Noun | Calculation | None,
    test: Bound | Range | Distance,
) -> Formula:
    if subject is None:
        raise NoReadingError(test.span, "It is not said what is compared.")
    if isinstance(subject, Noun):
        if subject.pronoun:
            return MISSING
        subject = _measured(context, clause, subject, test)
        ask_graded_noun(context, subject, is_flag=False)
        subject = _as_magnitude(_as_rate(context, subject, test))
    unsigned = isinstance(subject, Calculation) and subject.op == "distance"
    if marks_in(clause.back, "absolute") and not unsigned:
        subject = Calculation("abs", (subject,), subject.span)
    if isinstance(subject, Noun) and isinstance(test, Bound):
        subject, test = _extreme_as_limit(subject, test)
    elif isinstance(subject, Noun) and isinstance(test, Distance):
        subject, test = _distance_between_things(subject, test)
    if (
        isinstance(test, Bound)
        and test.op == "reach"
        and not (isinstance(test.value, Quantity) and test.value.value <= 0)
    ):
        context.assume(
            f"“{context.words(test.span)}” counts from below. "
            "For a falling value, write “falls to”."
        )
    return Comparison(context, subject, test).formula(clause.predicate.aspect)


def as_place(context: Context, subject: Noun, test: Bound) -> State | None:
    """The state in "the trolley is over the walkway", which compares no numbers."""
    value = test.value
    if not isinstance(value, Noun) or context.explicit or subject.pronoun:
        return None
    preposition = context.words(test.span).split(" ")[0]
    if preposition not in words("place_or_bound"):
        return None
    if any(_is_amount(n) or n.head in words("reference_value") for n in (subject, value)):
        return None
    return State("", test.span, tail=((preposition, value),))


def _measured(context: Context, clause: Clause, noun: Noun, test: Test) -> Noun:
    """The name of what is measured, which the verb, the unit or a late phrase may complete."""
    tail = clause.predicate.tail + tuple(m.tail for m in clause.back if isinstance(m, Place))
    added = ""
    match tail[0][0] if tail else None:
        case "instead":
            noun, tail = noun if is_quantity(noun) else tail[0][1], tail[1:]
        case "part":
            added, tail = tail[0][1].determiner, tail[1:]
        case "by unit":
            added, tail = _named_by_unit(clause, test), tail[1:]
        case _ if noun.words and not noun.tail and not is_quantity(noun):
            comparative = context.words(test.span).removeprefix("no ").split(" ")[0]
            added = words("measured_by").get(comparative, "")
    if added and noun.head != added:
        noun = _with_word(noun, added)
    elif not noun.determiner and noun.words:
        noun = _in_singular(noun)
    return noun._replace(tail=noun.tail + tail) if tail else noun


def _as_rate(context: Context, noun: Noun, test: Test) -> Noun:
    """A temperature that is compared with 2 K/min is its rate of change."""
    own, given = words("unit_kind").get(noun.head), references.measured_kind(test)
    if own is None or given is None:
        return noun
    if given == f"{own}/time" or (own, given) in _RATES:
        return _with_word(noun, "rate")
    declared = context.vocabulary.signal(names.as_written(noun))  # then it is a unit-mismatch
    if (
        given != own
        and given in words("unit_kind").values()
        and not declared
        and (own, given) != ("pressure", "length")
    ):
        raise NoReadingError(test.span, f"A {noun.head} is not measured in a unit of {given}.")
    return noun


def _named_by_unit(clause: Clause, test: Test) -> str:
    kind = references.measured_kind(test) or ""
    name = _MEASURE_OF_KIND.get(kind, kind)
    verb = clause.predicate.verb
    if kind == "length" and (verb is None or verb.key in ("fly", "climb", "descend")):
        return "altitude"
    if name.isalpha() and name not in ("ratio", "other", "time", "steps"):
        return name
    return clause.predicate.verb.key if clause.predicate.verb else ""


def _with_word(noun: Noun, word: str) -> Noun:
    return noun._replace(words=(*noun.words, Token("word", word, word, noun.span)))


def _in_singular(noun: Noun) -> Noun:
    """The phrase "at speeds above …" is about the speed."""
    head, last = singular(noun.head), noun.words[-1]
    if head == noun.head or head not in words("measure") or last.key != noun.head:
        return noun
    return noun._replace(words=(*noun.words[:-1], last._replace(text=head, key=head)))


def _as_magnitude(noun: Noun) -> Noun | Calculation:
    """Both "the error magnitude" and "the absolute error" are abs(error)."""
    if len(noun.words) < 2:
        return noun
    if noun.head == "magnitude":
        signed = noun.words[:-1]
    elif noun.words[0].key == "absolute" and noun.head not in words("absolute_scale"):
        signed = noun.words[1:]
    else:
        return noun
    return Calculation("abs", (noun._replace(words=signed),), noun.span)


def _extreme_as_limit(noun: Noun, test: Bound) -> tuple[Noun, Bound]:
    """The entry "maximum jitter: 5 ms" is a limit on the jitter."""
    if len(noun.words) > 1:
        op = words("extreme").get(noun.words[0].key)
        if (
            op
            and (test.op == "to" or (test.op == op and not noun.determiner))
            and not _CAPABILITY.search(noun.words[1].key)
        ):
            return noun._replace(words=noun.words[1:]), test._replace(op=op)
    return noun, test


def _distance_between_things(noun: Noun, test: Distance) -> tuple[Noun, Bound | Distance]:
    """In "the robot is within 3 m of the wall", the distance is a signal of its own."""
    centre = test.centre
    if not isinstance(centre, Noun) or _is_amount(noun) or _is_amount(centre):
        return noun, test
    if references.measured_kind(test) != "length" or centre.head in ("target", "setpoint"):
        return noun, test
    distance = _with_word(noun, "distance")._replace(tail=(("to", centre),))
    return distance, Bound(test.op, test.amount, test.span)
