"""An answer about an amount, as the words that go into the sentence. It keeps its meaning."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.analysis import Span, UnsettledError
from clarifystl_models.reader.frame import Edit, ValueSlot
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Bound,
    Clause,
    Grade,
    Mode,
    Near,
    Noun,
    Opposite,
    Range,
    Test,
    Tests,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions.phrases import content_words, fits_dimension, parse_phrase
from clarifystl_models.reader.text.morphology import analyse

_SIDES = {">": "above", ">=": "above", "<": "below", "<=": "below"}
_AT_MOST = re.compile(r"^(?:at most|no more than|up to)")
_BEFORE_TOLERANCE = re.compile(
    r"^(?:within|±|\+/?-|plus or minus|give or take|at most|no more than|up to|less than| )+"
)
_OPENER = re.compile(
    r"^(?:when|if|while|down|up(?= to (?!\d))|is|(?:goes|gets|rises|falls|drops)(?= [abou]))\s+",
    re.I,
)
_WHICH_SIDE = "Say on which side: “at most …”, “above …”, or a range."
_NO_NUMBER = "Give a number with its unit, such as “above 8 bar”."


def value_edits(text: str, slot: ValueSlot, answer: str) -> list[tuple[Edit, ...]]:
    """The ways to write it in, best first."""
    if "shall" in slot.clause[1] and re.match(r"(?:when|if|while) ", answer, re.I):
        raise UnsettledError("That is a condition. Give the value that is demanded.")
    answer = _OPENER.sub("", answer)
    after_by = text[: slot.span.start].endswith(" by ")
    if slot.kind == "blank" and (after_by or answer.lower().startswith("by ")):
        margin = re.sub("^by ", "", answer, flags=re.I)
        if test := _numeric(margin):
            _check_dimension(slot, test, answer)
            margin = _AT_MOST.sub("more than", margin) if slot.negated else margin
            return [((slot.span, margin if after_by else f"by {margin}"),)]
    if re.match(r"(?:by|to) ", answer, re.I) and slot.kind != "blank":
        if answer.lower().startswith("by") and slot.kind == "trend":
            raise UnsettledError(
                "A change by an amount needs its earlier value. "
                "Give the value to reach, such as “to 30 %”."
            )
        words = answer[3:]
        if slot.kind == "trend" and _numeric(words):
            return _into_trend(text, slot, words, typed_to=True)
        answer = words
    if test := _numeric(answer):
        _check_dimension(slot, test, answer)
        return _own_subject(text, slot, answer, test)
    read: list[Clause] = [
        c for kind in ("statement", "phrase") if (c := parse_phrase(answer, kind))
    ]
    clause = min(read, key=lambda c: not kinds.amounts_in(c.test), default=None)
    if (
        clause is None
        or clause.test is None
        or clause.subject is None
        or not kinds.amounts_in(clause.test)
    ):
        if clause and clause.subject and isinstance(clause.test, Bound):
            return [((slot.clause[0], _as_clause(slot, answer, clause)),)]
        raise UnsettledError(_NO_NUMBER)
    subject = clause.subject
    if isinstance(subject, Noun) and not subject.words:
        if clause.modal and "shall" not in slot.clause[1]:
            raise UnsettledError(
                "That says what is allowed. Give the values at which the condition holds."
            )
        said = _complement(answer, clause)
        return _own_subject(text, slot, said, clause.test)
    if content_words(answer[slice(*subject.span)]) == content_words(slot.subject):
        _check_dimension(slot, clause.test, answer)
    if slot.kind == "blank":
        return _own_subject(text, slot, _complement(answer, clause), clause.test)
    return [((slot.clause[0], _as_clause(slot, answer, clause)),)]


def _numeric(said: str) -> Test | None:
    test: Test | None = parse_phrase(said, "complement")
    if (
        isinstance(test, Mode)
        and not test.preposition
        and kinds.is_quantity(test.noun)
        and not test.noun.tail
    ):
        return (
            Bound("to", test.noun, test.span)
            if not any(t.kind == "number" for t in test.noun.words)
            else None
        )
    if test is not None and not kinds.is_numeric(test) and re.fullmatch(r"\w*[_A-Z]\w*", said):
        return Bound("to", parse_phrase(said, "name"), test.span)
    if isinstance(test, Grade):
        raise UnsettledError(f"That is approximate too. {_NO_NUMBER}")
    return test if kinds.is_numeric(test) else None


def _complement(answer: str, clause: Clause) -> str:
    """The clause's test, in words that can follow "is"."""
    assert clause.test is not None
    said, test = answer[slice(*clause.test.span)], clause.test
    if isinstance(test, Bound) and clause.verb and test.span.start == clause.verb.span.start:
        lead = {">": "above", "<": "below", "reach": "at least", ">=": "at least"}.get(test.op, "")
        said = f"{lead} {answer[slice(*test.value.span)]}".strip()
    return f"not {said}" if clause.negation else said


def _as_clause(slot: ValueSlot, answer: str, clause: Clause) -> str:
    assert clause.subject is not None
    subject = answer[slice(*clause.subject.span)]
    plain = (
        isinstance(clause.subject, Noun)
        and not clause.subject.determiner
        and not kinds.is_symbol(clause.subject)
    )
    test = None if clause.negation else clause.test
    return _whole(slot, f"the {subject}" if plain else subject, _complement(answer, clause), test)


def _whole(slot: ValueSlot, subject: str, said: str, test: Test | None) -> str:
    """An answer that spells out what is ruled out keeps the "not" of the clause."""
    side = _side(test) if test else ""
    ruled_out = side == (slot.direction if slot.direction in ("above", "below") else "above")
    pattern = slot.clause[1]
    if slot.negated and ruled_out:
        pattern = pattern.replace("shall be", "shall not be").replace(" is ", " is not ")
    return pattern.format(subject, said)


def _check_dimension(slot: ValueSlot, test: Test, answer: str) -> None:
    given, wanted = kinds.unit_kind(test), units.kind_of(slot.unit) or slot.dimension
    if not fits_dimension(given, wanted):
        raise UnsettledError(
            f"“{answer}” is a {given}, but {slot.subject or 'this'} is a {wanted}."
        )


def _side(test: Test) -> str:
    return _SIDES.get(test.op, "") if isinstance(test, Bound) else ""


def _own_subject(text: str, slot: ValueSlot, said: str, test: Test) -> list[tuple[Edit, ...]]:
    """The answer is about the quantity that the sentence names."""
    bare = isinstance(test, Bound) and test.op == "to"
    if (
        slot.unit
        and bare
        and isinstance(test, Bound)
        and isinstance(test.value, Amount)
        and not test.value.unit
    ):
        said = f"{said} {slot.unit}"
    if slot.kind == "blank":
        if bare:
            return [((slot.span, said),)]
        value = (((slot.span, said[slice(*test.value.span)]),),) if isinstance(test, Bound) else ()
        return (
            [*value, ((slot.clause[0], said),)]
            if not _contradicts(text, slot, test)
            else [((slot.clause[0], said),)]
        )
    if slot.kind == "trend":
        return _into_trend(text, slot, said, typed_to=False)
    if slot.kind == "near" and _is_tolerance(slot, test):
        amount = _BEFORE_TOLERANCE.sub("", said)
        amount += f" {slot.unit}" if slot.unit and re.fullmatch(r"[\d.]+", amount) else ""
        said = f"within {amount} of {slot.centre}"
    elif slot.kind == "margin" and isinstance(test, Bound):
        margin = f"more than {said}" if bare else said
        verb = text[slice(*slot.span)].split(" ")[0]
        if is_in(analyse(verb).lemma, "differ_verb"):
            margin = _AT_MOST.sub("more than", margin) if slot.denial else margin
            other = f" from {slot.centre}" if slot.centre else ""
            return [((slot.span, f"{verb} by {margin}{other}"),)]
        side = "away from" if slot.direction == "either" else slot.direction
        said = f"{margin} {side} {slot.centre}"
    elif slot.kind == "region" and isinstance(test, Range) and not re.match("in|within|out", said):
        if slot.direction == "outside":
            said = f"outside the range {said.removeprefix('from ')}"
        elif not said.startswith("between"):
            said = f"in the range {said.removeprefix('from ')}"
    elif bare:
        if slot.direction not in ("above", "below"):
            raise UnsettledError(_WHICH_SIDE)
        said = f"{slot.direction} {said}"
    return _in_place(text, slot, said, test if not bare else None)


def _is_tolerance(slot: ValueSlot, test: Test) -> bool:
    if isinstance(test, Bound):
        return test.op == "to" or (_side(test) == "below" and _is_margin(slot, test))
    return isinstance(test, Near) and test.centre is None


def _is_margin(slot: ValueSlot, test: Test) -> bool:
    amounts, centre = kinds.amounts_in(test), parse_phrase(slot.centre, "amount")
    return bool(amounts) and (centre is None or abs(amounts[0].value) < abs(centre.value) / 2)


def _contradicts(text: str, slot: ValueSlot, test: Test) -> bool:
    """Whether the answer names another relation than the one before the blank."""
    before = parse_phrase(f"{text[slot.clause[0].start : slot.span.start]} 1", "comparison")
    return (
        isinstance(before, Bound)
        and isinstance(test, Bound)
        and before.op != test.op
        and _side(before) == _side(test)
    )


def _in_place(text: str, slot: ValueSlot, said: str, test: Test | None) -> list[tuple[Edit, ...]]:
    subject = (
        slot.subject
        if slot.kind != "noun" or slot.subject.startswith("the ")
        else f"the {slot.subject}"
    )
    if not slot.subject or (
        slot.kind == "noun"
        and slot.dimension is None
        and not kinds.is_quantity(parse_phrase(slot.subject, "name"))
        and "shall" in slot.clause[1]
    ):
        raise UnsettledError("Name what is measured too, such as “the path error is at most 2 m”.")
    whole = (slot.clause[0], _whole(slot, subject, said, test or _numeric(said)))
    if slot.kind == "near" and is_in(text[: slot.span.start].split()[-1], "modal"):
        return [(whole,)]  # the verb is part of the vague words
    if slot.kind == "noun":
        return [(whole,), ((slot.span, f"{slot.subject} {said}"),)]
    describes_all = test is not None and (
        _side(test) not in ("", slot.direction)
        or (
            isinstance(test, Range | Near | Tests)
            and not isinstance(test, Opposite)
            and slot.direction not in ("inside",)
            and "shall" in slot.clause[1]
        )
    )
    if slot.denial is None:
        if (
            test is not None
            and {_side(test), slot.direction} == {"above", "below"}
            and slot.kind == "grade"
        ):
            raise UnsettledError(
                f"“{said}” is on the other side of the limit than “{text[slice(*slot.span)]}”."
            )
        return [((slot.span, said),), (whole,)]
    if not describes_all or slot.kind in ("near", "margin"):
        return [((slot.span, said),)]
    return [((slot.span, said), _without_denial(text, slot.denial)), (whole,)]


def _without_denial(text: str, denial: Span) -> Edit:
    """An answer on the allowed side takes the place of "not excessive", with its "not"."""
    kept = re.sub(r" ?(?:\bnot\b|\bnever\b|\bno longer\b|n't)", "", text[slice(*denial)])
    return denial, kept.strip()


def _into_trend(text: str, slot: ValueSlot, said: str, *, typed_to: bool) -> list[tuple[Edit, ...]]:
    test = _numeric(said)
    assert test is not None
    _check_dimension(slot, test, said)
    bare = isinstance(test, Bound) and test.op == "to"
    if bare and not typed_to:
        if slot.direction == "either":
            raise UnsettledError(_WHICH_SIDE)
        said = f"{slot.direction} {said}"
    end = Span(slot.span.end, slot.span.end)
    verb = re.sub(r" \w+ly$| a (?:bit|little|lot)$", "", text[slice(*slot.span)])
    joined = (
        f"to {said}"
        if typed_to
        or not said.startswith(("below", "above", "under"))
        or verb.endswith("ed")
        or " " in verb
        else said
    )
    smallest = (
        (slot.span, f"{verb} {joined}") if verb != text[slice(*slot.span)] else (end, f" {joined}")
    )
    bound = (
        {"above": "at least", "below": "at most"}.get(slot.direction, "")
        if bare and typed_to
        else ""
    )
    return [
        (smallest,),
        ((slot.clause[0], slot.clause[1].format(slot.subject, f"{bound} {said}".strip())),),
    ]
