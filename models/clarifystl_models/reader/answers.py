"""Writes a typed answer into its sentence. Each function offers edits, the best first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from clarifystl_models.analysis import Span, UnsettledError
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Edit, Gap, Slot
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.parsing import parse_phrase
from clarifystl_models.reader.shapes import is_numeric
from clarifystl_models.reader.syntax import Bound, Chain, Clause, Noun, Quantity
from clarifystl_models.reader.tokens import tokenize

Edits = tuple[Edit, ...]
_HEDGE = re.compile(
    r"^(?:(?:i mean|it means|meaning|say|make it|use|it is|it's|that is|ie|i\.e\.)[,:]? )+", re.I
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "latter": -1, "last": -1}
_FILLER = frozenset(
    [
        "the",
        "a",
        "an",
        "one",
        "of",
        "is",
        "are",
        "it",
        "be",
        "shall",
        "must",
        "to",
        "for",
        "and",
        "or",
        "that",
        "in",
        "on",
        "i",
        "mean",
    ]
)


def edits_for(text: str, gap: Gap, answer: str) -> Iterator[Edits]:
    """Raises UnsettledError if the answer is not of the kind that was asked for."""
    answer = _HEDGE.sub("", " ".join(answer.split())).rstrip(".!").strip()
    if not answer:
        raise UnsettledError("The answer is empty.")
    slot = gap.slot
    said = [choice for choice in gap.choices if choice.label.casefold() == answer.casefold()]
    typed = (
        slot is not None and slot.kind == "condition" and _as_condition(answer, "when") is not None
    )
    if choice := next(iter(said), None) or (None if typed else _pick(gap, answer)):
        yield choice.edits
    if slot is None:
        if choice is None:
            listed = "; ".join(f"{n}. {c.label}" for n, c in enumerate(gap.choices, 1))
            raise UnsettledError(f"That does not pick one of the readings: {listed}.")
        return
    if choice is None or slot.kind != "noun":
        for edits in _WRITERS[slot.kind](text, slot, answer):
            yield (*edits, (slot.remove, "")) if slot.remove and edits[0][0] == slot.span else edits


def _content(text: str) -> set[str]:
    keys = re.findall(r"[^\W_]+(?:\.\d+)?", text.lower())
    return {analyse(key).lemma for key in keys if key not in _FILLER} | (
        {"a"} if re.search(r"\w A\b", text) else set()
    )


def _pick(gap: Gap, answer: str) -> Choice | None:
    """The one reading that the answer picks. In doubt there is none: a wrong pick is worse."""
    choices, lower = gap.choices, answer.lower()
    if not choices:
        return None
    if (gap.slot is None or gap.slot.kind == "noun") and (
        lower.isdigit()
        and 0 < int(lower) <= len(choices)
        and not any(lower in c.about.split() for c in choices)
    ):
        return choices[int(lower) - 1]
    said = _content(answer)
    about = [_content(choice.about) for choice in choices]
    own = [
        words - set().union(*(other for other in about if other is not words)) for words in about
    ]
    named = [choice for choice, words in zip(choices, own, strict=True) if words & said]
    cued = [choice for choice in choices if choice.cue and re.search(choice.cue, lower)]
    if not any(choice.cue and choice.about for choice in choices):
        whole = [
            choice for choice, words in zip(choices, about, strict=True) if words and words == said
        ]
        ordinal = re.fullmatch(r"(?:the )?(\w+)(?: one)?", lower)
        if not named and ordinal and ordinal[1] in _ORDINALS and all(c.about for c in choices[:2]):
            return choices[min(_ORDINALS[ordinal[1]], len(choices) - 1)]
        picked = whole or cued or ([] if re.search(r"\bnot\b", lower) else named)
        if len(cued) > 1 and gap.code == "vague-conditional":
            picked = cued[:1] if re.search(r"either|\bor\b|\bif\b|when", lower) else []
        return picked[0] if len(picked) == 1 else None
    if len(cued) == 1:
        # "Only X" picks a reading only if X is what that reading is about.
        fits = not cued[0].about or (bool(_content(cued[0].about) & said) and named in ([], cued))
        return cued[0] if fits or not (said - _content(cued[0].cue) - {"case"}) else None
    return (
        named[0]
        if not cued
        and len(named) == 1
        and all(c.about for c in choices)
        and len({c.cue for c in choices if "both|either" in c.cue}) == 0
        else None
    )


def _quantity(answer: str) -> tuple[str, Quantity] | None:
    """The one quantity in an answer, as written."""
    numbers = [token for token in tokenize(answer) if token.kind == "number"]
    if whole := parse_phrase(answer, "quantity"):
        return answer, whole
    if len(numbers) != 1:
        return None
    return answer[slice(*numbers[0].span)], Quantity(
        numbers[0].value, numbers[0].unit, numbers[0].span
    )


def _spaced(text: str, span: Span, new: str) -> Edit:
    before = (
        " " if span.start and not text[span.start - 1].isspace() and not new.startswith(",") else ""
    )
    return span, before + new


def _time(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    shared = re.fullmatch(
        r"(?:for )?(?:both|each|all)(?: of them| two| three)?[,:]? (.+)|(.+?),? (?:for )?(?:both|each|all)(?: of them| three)?",
        answer,
        re.I,
    )
    answer = (shared[1] or shared[2]) if shared else answer
    if shared and slot.outer:
        for ((_, said),) in _time(text, slot._replace(span=slot.outer, outer=None), answer):
            yield ((slot.outer, f", {'both' if 'both' in shared[0].lower() else 'all'}{said}"),)
    answer = {"at the same instant": "immediately", "no deadline": "eventually"}.get(
        answer.lower(), answer
    )
    anchored = (
        re.match(r" (?:after|following)\b", text[slot.span.end :])
        and slot.span.end > slot.span.start
    )
    time = parse_phrase(answer, "time") or parse_phrase(answer, "adverb")
    if time and time.vague is None and (time.kind != "after" or time.anchor):
        if time.kind != "for_at_most" or slot.hint != "for more than":
            yield (
                _spaced(
                    text,
                    slot.span,
                    answer if not (anchored and time.anchor) else answer[: time.high.span.end],
                ),
            )
    if guard := parse_phrase(answer, "guard"):
        if getattr(guard, "kind", "") in ("until", "while"):
            yield (_spaced(text, slot.span, answer),)
    length = _length_in(answer, None)
    at_most = re.match(r"(?:at most|no more than|up to|max)", answer, re.I) and slot.hint == "for"
    hint = (
        "for at most"
        if at_most
        else "in under"
        if re.match(r"under|less than|<(?!=)", answer) and slot.hint == "within"
        else slot.hint
    )
    yield (_spaced(text, slot.span, f"{hint} {length}"),)


def _length_in(answer: str, unit: str | None) -> str:
    found = _quantity(answer)
    if found is None:
        named = parse_phrase(answer, "length")
        if isinstance(named, Noun):
            return answer
        raise UnsettledError("Give a length of time, such as “200 ms”.")
    said, quantity = found
    if any(token.key in words("roughly") for token in tokenize(answer)):
        raise UnsettledError("That is still approximate. Give the exact limit.")
    if quantity.unit is None and unit is None:
        raise UnsettledError(f"“{said}” needs a unit of time, such as s or ms.")
    if quantity.unit and not kinds.is_time_unit(quantity.unit):
        raise UnsettledError(f"“{said}” is not a length of time.")
    if quantity.value < 0:
        raise UnsettledError("A length of time cannot be negative.")
    return said if quantity.unit else f"{said} {unit}"


def _length(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    unit = re.sub(r"^in ", "", answer)
    if slot.hint and kinds.is_time_unit(unit):
        yield ((slot.span, f"{slot.hint} {unit}"),)
        return
    preposition = text[slot.outer.start : slot.span.start].strip().lower() if slot.outer else ""
    time = parse_phrase(answer, "time") or parse_phrase(answer, "adverb")
    if slot.outer and time and time.vague is None and time.anchor is None:
        if time.high is None or preposition.startswith("after") or time.low is not None:
            yield ((slot.outer, answer),)
    length = _length_in(answer, slot.unit)
    if slot.outer and preposition == "after":
        yield ((slot.outer, f"within {length}"),)
    yield ((slot.span, length),)


def _comparison(answer: str, direction: str, unit: str | None = None) -> Iterator[str]:
    """The answer as words that can follow "is"."""
    answer = re.sub(
        r"^(?:when |if )?(?:it is |it's |is |anything |to (?=\D|.* or ))", "", answer, flags=re.I
    )
    answer = re.sub(r"^exceeds?\b", "above", answer)
    bare = parse_phrase(re.sub(r"^to ", "", answer), "quantity")
    named = parse_phrase(answer, "named") if bare is None else None
    if (
        isinstance(named, Noun)
        and (kinds.is_symbol(named) or named.determiner == "the")
        and direction in ("above", "below")
    ):
        yield f"{direction} {answer}"
        return
    if bare is not None:
        if direction not in ("above", "below"):
            raise UnsettledError(
                f"Say on which side of {answer}: “above {answer}”, “at most {answer}”, or a range."
            )
        yield (
            answer
            if answer.startswith("to ")
            else f"{direction} {answer}{f' {unit}' * bool(unit and not bare.unit)}"
        )
    elif (test := parse_phrase(answer, "test")) is not None and is_numeric(test):
        yield answer
    elif (clause := parse_phrase(answer, "core")) is not None and is_numeric(clause.predicate.test):
        yield answer[slice(*clause.predicate.test.span)]


def _as_clause(answer: str) -> str | None:
    """ "Wind speed above 12 m/s" as a clause with its verb."""
    answer = re.sub(r"^(?:when|if) ", "", answer, flags=re.I)
    chain: Chain | None = parse_phrase(answer, "condition")
    if chain is None:
        return None
    clause = next(chain.clauses())
    if (
        clause.subject is None
        or getattr(clause.subject, "pronoun", "")
        or clause.predicate.span == clause.subject.span
    ):
        return None
    if clause.predicate.verb is None and answer[clause.predicate.span.start].isalpha():
        return f"{answer[: clause.predicate.span.start]}is {answer[clause.predicate.span.start :]}"
    return answer


def _names_other_signal(text: str, slot: Slot, answer: str) -> str | None:
    """An answer that brings its own signal replaces the whole condition."""
    clause = _as_clause(answer)
    if clause is None or slot.outer is None:
        return None
    parsed: Clause = next(parse_phrase(clause, "condition").clauses())
    assert parsed.subject is not None
    old = text[slice(*slot.outer)]
    if _content(clause[slice(*parsed.subject.span)]) <= _content(old):
        return None
    modal = re.search(r"\b(shall|must|should|will)\b", old)
    return clause.replace(" is ", f" {modal[1]} be ", 1) if modal else clause


def _test(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    if slot.outer and (clause := _names_other_signal(text, slot, answer)):
        yield ((slot.outer, clause),)
    span = _with_at(text, slot.span)
    for said in _comparison(answer, slot.hint):
        negation = _negation_before(text, slot.span)
        if (
            negation
            and _side(said) != slot.hint
            and not (slot.hint == "either" and _side(said) != "either")
        ):
            # "Not excessive" and "at most 80 N": the answer says what is allowed.
            yield ((negation, ""), (span, said))
        yield ((span, said),)
    raise UnsettledError("Give a limit, such as “above 8 bar” or “between 2 and 5 V”.")


def _negation_before(text: str, span: Span) -> Span | None:
    found = re.search(
        r"\b(not|never)(?: (?!if\b|when\b|and\b|or\b)[a-z]+){0,3} $", text[: span.start]
    )
    return Span(*found.span(1)) if found else None


def _side(comparison: str) -> str:
    test = parse_phrase(comparison, "test")
    op = getattr(test, "op", "") if isinstance(test, Bound) else ""
    return "above" if ">" in op else "below" if "<" in op else "either"


def _margin(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """ "Well above the limit": by a margin, or past another number."""
    side, _, base = slot.hint.partition(" ")
    margin = re.sub(r"^by | (?:above|below|higher|lower|more|less|over|under)(?: it)?$", "", answer)
    absolute = re.match(r"above|below|over|under|between", answer) or (
        margin == answer and base[:1].isdigit()
    )
    if not absolute and side != "either" and parse_phrase(margin, "margin") is not None:
        bound = "at least " if parse_phrase(margin, "quantity") else ""
        yield ((slot.span, f"{bound}{margin} {side} {base}"),)
    yield from _test(text, slot._replace(hint=side), answer)


def _region(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """ "Leaves its range": a range is the one that is left; a limit is what is then crossed."""
    if (
        extent := re.fullmatch(
            r"(?:between|from|the range)? ?(.+?\d.*?)(?: and | to |-|–)(.+)", answer
        )
    ) and parse_phrase(f"between {extent[1]} and {extent[2]}", "comparison"):
        yield ((slot.span, f"{slot.hint} outside the range {extent[1]} to {extent[2]}"),)
    for said in _comparison(answer, "either"):
        yield ((slot.span, f"{slot.hint} {said}"),)
    raise UnsettledError("Give the range, such as “2 to 5 V”, or the limit that is crossed.")


def _with_at(text: str, span: Span) -> Span:
    """ "Kept at about 5" becomes "kept between 4 and 6"."""
    return Span(span.start - 3, span.end) if text[: span.start].endswith(" at ") else span


def _trend(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    if re.match(r"by\b", answer, re.I):
        raise UnsettledError(
            "STL cannot remember an earlier value. Give the value to reach, such as “below 50”."
        )
    if slot.outer and (clause := _names_other_signal(text, slot, answer)):
        yield ((slot.outer, clause),)
    for said in _comparison(answer, slot.hint):
        if _negation_before(text, slot.span) and _side(said) != slot.hint and slot.hint != "either":
            said = f"{slot.hint} {_quantity(said)[0]}" if _quantity(said) else said
        yield (_spaced(text, slot.span, said if said.startswith("to ") else f"to {said}"),)
        if slot.outer and (
            subject := re.match(
                r"(.+?) (?:(shall|must|should|will) )?\w+(?: \w+ly)?$", text[slice(*slot.outer)]
            )
        ):
            yield (
                (slot.outer, f"{subject[1]} {f'{subject[2]} be' if subject[2] else 'is'} {said}"),
            )
    raise UnsettledError("Give the value to reach, such as “below 50”.")


def _value(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    found = _quantity(answer)
    compared = slot.outer is not None and slot.outer != slot.span
    if (slot.outer and not compared) or (slot.outer and found is None):
        assert slot.outer is not None
        if parse_phrase(answer, "comparison") is not None:
            yield ((_with_at(text, slot.outer), answer),)
    if found is None:
        if isinstance(parse_phrase(answer, "named"), Noun):
            yield ((slot.span, answer),)
        raise UnsettledError("Give a number, such as “8 bar”.")
    said, quantity = found
    if (
        compared
        and slot.outer
        and said != answer
        and not _negation_before(text, slot.outer)
        and parse_phrase(answer, "comparison") is not None
    ):
        yield ((slot.outer, answer),)
    yield ((slot.span, said if quantity.unit or not slot.unit else f"{said} {slot.unit}"),)


def _tolerance(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    span = _with_at(text, slot.span)
    found = _quantity(answer)
    one_sided = parse_phrase(answer, "comparison") is not None and not re.match(
        r"within|±|\+|plus", answer, re.I
    )
    if (found and not one_sided and not re.search(r"% of", answer)) or (
        found and answer.startswith("within")
    ):
        said, quantity = found
        unit = f" {slot.unit}" if slot.unit and not quantity.unit else ""
        yield ((span, f"within {said}{unit} of {slot.hint}"),)
    for said in _comparison(answer, "above"):
        yield ((span, said),)
    raise UnsettledError("Give a tolerance, such as “within 0.5 V”, or a range.")


def _approach(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    verb = "be" if re.search(r"(?:shall|must|should|will|not) $", text[: slot.span.start]) else "is"
    if slot.outer and (clause := _names_other_signal(text, slot, answer)):
        yield ((slot.outer, clause),)
    for ((span, said),) in _tolerance(text, slot, answer):
        yield ((span, f"{verb} {said}"),)


def _amount(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    verbless: Clause | None = parse_phrase(answer, "verbless")
    if slot.outer and verbless and is_numeric(verbless.predicate.test):
        yield ((slot.outer, answer),)
    for said in _comparison(answer, slot.hint):
        edit = _spaced(
            text,
            slot.span,
            said if re.match(r"above|below|over|under|between|[<>]", said) else f"of {said}",
        )
        if slot.remove and text[: slot.remove.start].lower().endswith(("a ", "an ")):
            start = (
                text.rindex(" ", 0, slot.remove.start - 1) + 1
                if " " in text[: slot.remove.start - 1]
                else 0
            )
            article = "an" if text[slot.remove.end + 1] in "aeio" else "a"
            yield ((Span(start, slot.remove.end), article), edit)
        yield (edit,)
    raise UnsettledError("Give a limit, such as “above 8 bar”.")


def _as_condition(answer: str, marker: str) -> str | None:
    if re.search(r"\bthe (?:first|second|former|latter)\b(?! \d)", answer, re.I):
        return None
    answer = re.sub(r"^(?:from|of|since) ", "after ", answer, flags=re.I)
    guard = parse_phrase(answer, "guard")
    if getattr(guard, "chain", None) is not None:
        return answer[0].lower() + answer[1:]
    clause = _as_clause(answer)
    return f"{marker} {clause}" if clause else None


def _condition(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    if re.match(
        r"(?:always|at all times|in (?:all|every) cases?|unconditionally|no (?:condition|exception)s?|never|none|drop|remove|delete)\b(?! (?:when|if|while|unless|except))",
        answer,
        re.I,
    ):
        yield ((slot.span, "" if slot.hint == "unless" or slot.span.start else "at all times"),)
    said = _as_condition(answer, "when" if slot.hint.startswith(",") else slot.hint)
    if said is None:
        if isinstance(parse_phrase(answer, "noun"), Noun) and slot.span.start == slot.span.end:
            yield (_spaced(text, slot.span, f"after {answer}"),)
        raise UnsettledError("Give a condition, such as “when the pressure is above 8 bar”.")
    if slot.hint.startswith(","):
        said = f"{slot.hint} {said.partition(' ')[2]}"
    elif slot.hint == "unless" and said.startswith(("when ", "if ", "while ")):
        said = f"unless {said.partition(' ')[2]}"
    elif text[: slot.span.start].endswith("only "):
        said = said.removeprefix("only ")
    following = text[slot.span.end :]
    modal = re.search(r"\b(?:shall|must|should|will|may)\s+(?:be\s+)?$", text[: slot.span.start])
    if modal:  # "shall normally be …": a condition cannot stand there
        end = len(text[: slot.span.end]) + len(re.split(r"\.(?:\s|$)", following)[0])
        yield ((slot.span, ""), (Span(end, end), f" {said}"))
    opens = text[: slot.span.start].rstrip()[-1:] in ("", ".") and not following.startswith(",")
    yield (_spaced(text, slot.span, said + "," * opens),)


def _noun(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    noun = parse_phrase(answer, "object")
    if (
        noun is None
        or getattr(noun, "pronoun", "")
        or getattr(noun, "head", "") in ("one", "signal", "value")
    ):
        raise UnsettledError("Name the signal or the part that is meant.")
    bare = (
        isinstance(noun, Noun)
        and not noun.determiner
        and not kinds.is_symbol(noun)
        and not noun.head[-1:].isdigit()
    )
    yield ((slot.span, f"the {answer}" if bare else answer),)


_WRITERS: dict[str, Callable[[str, Slot, str], Iterator[Edits]]] = {
    "time": _time,
    "length": _length,
    "test": _test,
    "approach": _approach,
    "margin": _margin,
    "region": _region,
    "trend": _trend,
    "value": _value,
    "tolerance": _tolerance,
    "amount": _amount,
    "condition": _condition,
    "noun": _noun,
}
