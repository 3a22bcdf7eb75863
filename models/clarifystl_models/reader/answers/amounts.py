"""Answers that give a threshold, a range, a margin or a tolerance."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models.analysis import Span, UnsettledError
from clarifystl_models.reader import kinds
from clarifystl_models.reader.answers.wording import as_clause, content_words, quantity_in, spaced
from clarifystl_models.reader.gaps import Edits, Slot
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.parsing import parse_phrase
from clarifystl_models.reader.shapes import head_of, is_numeric
from clarifystl_models.reader.syntax import Bound, Clause, Distance, Noun, Quantity, Range

_WORDS_OF = {">": "above", "<": "below", "reach": "at least"}
_SIDES = ("above", "below")


def write_test(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    yield from _other_signal(text, slot, answer)
    span, denial = _with_at(text, slot.span), _negation_before(text, slot.span)
    if logic := re.fullmatch(r"(?:logic(?:al)? )(0|1)|true|false", answer, re.I):
        yield ((span, "true" if logic[0][-1] == "1" or logic[0].lower() == "true" else "false"),)
    for said in _comparisons(answer, slot.hint):
        ranged = isinstance(parse_phrase(said, "test"), Range | Distance)
        if ranged and re.match(r"out|beyond|off", text[slice(*slot.span)], re.I):
            ends = re.sub(r"^(?:between|from|within|in the range) ", "", said)
            said = f"outside the range {ends.replace(' and ', ' to ')}"
        elif (
            not denial
            and _opposes(said, slot.hint)
            and re.search(r"\b(?:should|must|shall)\b", answer)
        ):
            raise UnsettledError(
                f"Give the values that count as “{text[slice(*slot.span)]}”, "
                "not those that are allowed."
            )
        if denial and _opposes(said, slot.hint):
            # "Not excessive" and "at most 80 N": the answer says what is allowed.
            yield ((denial, ""), (span, said))
        yield ((span, said),)
    raise UnsettledError("Give a limit, such as “above 8 bar” or “between 2 and 5 V”.")


def write_margin(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """For "well above the limit": by a margin, or past another number."""
    side, _, base = slot.hint.partition(" ")
    margin = re.sub(r"^by | (?:above|below|higher|lower|more|less|over|under)(?: it)?$", "", answer)
    replaces_number = margin == answer and base[:1].isdigit()
    absolute = replaces_number or re.match(r"above|below|over|under|between", answer)
    if not absolute and side != "either" and parse_phrase(margin, "margin") is not None:
        bound = "at least " if parse_phrase(margin, "quantity") else ""
        yield ((slot.span, f"{bound}{margin} {side} {base}"),)
    yield from write_test(text, slot._replace(hint=side), answer)


def write_region(_text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """For "leaves its range": a range is the one that is left; a limit is what is then crossed."""
    ends = re.fullmatch(r"(?:between|from|the range)? ?(.+?\d.*?)(?: and | to |-|–)(.+)", answer)
    if ends and _is_comparison(f"between {ends[1]} and {ends[2]}"):
        yield ((slot.span, f"{slot.hint} outside the range {ends[1]} to {ends[2]}"),)
    for said in _comparisons(answer, "either"):
        yield ((slot.span, f"{slot.hint} {said}"),)
    raise UnsettledError("Give the range, such as “2 to 5 V”, or the limit that is crossed.")


def write_trend(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    if re.match(r"by\b", answer, re.I):
        if text[slot.span.end :].startswith(" from "):  # "differs much from y"
            yield ((slot.span, f" {answer}"),)
        raise UnsettledError(
            "STL cannot remember an earlier value. Give the value to reach, such as “below 50”."
        )
    yield from _other_signal(text, slot, answer)
    denied = _negation_before(text, slot.span)
    if (hot := re.search(r"\boverheat$", text[: slot.span.start])) and (
        limit := quantity_in(answer)
    ):
        yield ((Span(hot.start(), slot.span.end), f"be hotter than {limit[0]}"),)
    for said in _comparisons(answer, slot.hint):
        if denied and _opposes(said, slot.hint) and (limit := quantity_in(said)):
            said = f"{slot.hint} {limit[0]}"
        yield (spaced(text, slot.span, said if said.startswith("to ") else f"to {said}"),)
        if slot.outer and (opening := _with_be(text[slice(*slot.outer)])):
            yield ((slot.outer, f"{opening} {said}"),)
    raise UnsettledError("Give the value to reach, such as “below 50”.")


def write_value(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    found, outer = quantity_in(answer), slot.outer
    if outer and (outer == slot.span or found is None) and _is_comparison(answer):
        yield ((_with_at(text, outer), answer),)
    if found is None:
        if isinstance(parse_phrase(answer, "named"), Noun):
            yield ((slot.span, answer),)
        raise UnsettledError("Give a number, such as “8 bar”.")
    said, quantity = found
    if outer and outer != slot.span and said != answer:
        brings_own_relation = _is_comparison(answer)
        if brings_own_relation and not _negation_before(text, outer):
            yield ((outer, answer),)
    yield ((slot.span, _with_unit(said, quantity, slot)),)


def write_tolerance(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    span, found = _with_at(text, slot.span), quantity_in(answer)
    one_sided = _is_comparison(answer) and not re.match(r"within|±|\+|plus", answer, re.I)
    if found and (answer.startswith("within") or not (one_sided or "% of" in answer)):
        yield ((span, f"within {_with_unit(*found, slot)} of {slot.hint}"),)
    for said in _comparisons(answer, "above"):
        yield ((span, said),)
    raise UnsettledError("Give a tolerance, such as “within 0.5 V”, or a range.")


def write_approach(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    verb = "be" if re.search(r"(?:shall|must|should|will|not) $", text[: slot.span.start]) else "is"
    yield from _other_signal(text, slot, answer)
    for ((span, said),) in write_tolerance(text, slot, answer):
        yield ((span, f"{verb} {said}"),)


def write_amount(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """For "a strong wind": the adjective goes, and the limit follows the noun."""
    verbless: Clause | None = parse_phrase(answer, "verbless")
    if slot.outer and verbless and is_numeric(verbless.predicate.test):
        yield ((slot.outer, answer),)
    for said in _comparisons(answer, slot.hint):
        follows_noun = re.match(r"above|below|over|under|between|[<>]", said)
        edit = spaced(text, slot.span, said if follows_noun else f"of {said}")
        if slot.remove and text[: slot.remove.start].lower().endswith(("a ", "an ")):
            start = text.rfind(" ", 0, slot.remove.start - 1) + 1
            article = "an" if text[slot.remove.end + 1] in "aeio" else "a"
            yield ((Span(start, slot.remove.end), article), edit)
        yield (edit,)
    raise UnsettledError("Give a limit, such as “above 8 bar”.")


def _comparisons(answer: str, direction: str) -> Iterator[str]:
    """The answer as words that can follow "is", if it can be put so."""
    answer = re.sub(
        r"^(?:when |if )?(?:it is |it's |is |anything |to (?=\D|.* or ))", "", answer, flags=re.I
    )
    answer = re.sub(r"^exceeds?\b", "above", answer)
    answer = re.sub(r"^(?:stay|keep it|keep|remain) ", "", answer, flags=re.I)
    answer = re.sub(
        r"^never (?=\w+ than)", "no ", re.sub(r" and up$", " or more", answer), flags=re.I
    )
    answer = re.sub(r"^outside (?=[-\d])", "outside the range ", answer)
    if parse_phrase(answer.removeprefix("to "), "quantity") is not None:
        if direction not in _SIDES:
            raise UnsettledError(
                f"Say on which side of {answer}: “above {answer}”, “at most {answer}”, or a range."
            )
        yield answer if answer.startswith("to ") else f"{direction} {answer}"
    elif direction in _SIDES and _names_a_value(answer):
        yield f"{direction} {answer}"
    elif (test := parse_phrase(answer, "test")) is not None and is_numeric(test):
        yield answer
    elif (clause := parse_phrase(answer, "core")) is not None and is_numeric(clause.predicate.test):
        if is_negated(clause) or head_of(clause.subject) == "normal":
            return  # "Normal is up to 8 bar" and "it never exceeds 8 bar" describe the other side
        said = clause.predicate.test
        if isinstance(said, Bound) and said.op in _WORDS_OF:
            yield f"{_WORDS_OF[said.op]} {answer[slice(*said.value.span)]}"
        else:
            yield answer[slice(*said.span)]


def _other_signal(text: str, slot: Slot, answer: str) -> Iterator[Edits]:
    """An answer that brings its own signal replaces the whole condition."""
    if slot.outer is None or (clause := as_clause(answer)) is None:
        return
    subject = next(parse_phrase(clause, "condition").clauses()).subject
    old = text[slice(*slot.outer)]
    new = content_words(clause[slice(*subject.span)]) - content_words(old)
    if new - content_words(" ".join(words("no_signal"))):
        modal = re.search(r"\b(shall|must|should|will)\b", old)
        yield ((slot.outer, clause.replace(" is ", f" {modal[1]} be ", 1) if modal else clause),)


def _names_a_value(answer: str) -> bool:
    named = parse_phrase(answer, "named")
    return isinstance(named, Noun) and (kinds.is_symbol(named) or named.determiner == "the")


def _is_comparison(answer: str) -> bool:
    return parse_phrase(answer, "comparison") is not None


def _opposes(comparison: str, direction: str) -> bool:
    """Whether the question has a side, and the answer is not on it."""
    test = parse_phrase(comparison, "test")
    op = test.op if isinstance(test, Bound) else ""
    side = "above" if ">" in op else "below" if "<" in op else "either"
    return direction not in (side, "either")


def _negation_before(text: str, span: Span) -> Span | None:
    found = re.search(
        r"\b(not|never)(?: (?!if\b|when\b|and\b|or\b)[a-z]+){0,3} $", text[: span.start]
    )
    return Span(*found.span(1)) if found else None


def _with_at(text: str, span: Span) -> Span:
    """So that "kept at about 5" becomes "kept between 4 and 6"."""
    return Span(span.start - len("at "), span.end) if text[: span.start].endswith(" at ") else span


def _with_be(clause: str) -> str | None:
    """Turns "the level shall fall sharply" into "the level shall be"."""
    found = re.match(r"(.+?) (?:(shall|must|should|will) )?\w+(?: \w+ly)?$", clause)
    if found is None:
        return None
    return f"{found[1]} {found[2]} be" if found[2] else f"{found[1]} is"


def _with_unit(said: str, quantity: Quantity, slot: Slot) -> str:
    return f"{said} {slot.unit}" if slot.unit and not quantity.unit else said
