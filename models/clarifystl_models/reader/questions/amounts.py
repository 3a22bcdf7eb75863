"""Questions about a threshold, an amount or a tolerance that has no number."""

from __future__ import annotations

from typing import NamedTuple

from clarifystl_models import units
from clarifystl_models.analysis import VAGUE_CONDITIONAL, VAGUE_NUMERICAL, Span
from clarifystl_models.reader.frame import Choice, Edit, Hole, ValueSlot, WordsSlot
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Calculation,
    Clause,
    Comparison,
    Grade,
    Group,
    Noun,
    Spread,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import is_plural
from clarifystl_models.reader.text.tokens import Token

_SIDE = {"above": "Above what value", "below": "Below what value"}
# These name one value or one of two things, so they need no number.
_NOT_GRADING = ("normal", "nominal", "constant", "lower", "close")


class Site(NamedTuple):
    """A clause, and how another could be put in its place."""

    clause: Clause
    demanded: bool
    whole: Edit  # the pattern takes a subject and a complement
    negated: bool
    occasions: bool = False  # "during A and B" means during either


def dimension_of(context: Context, subject: Noun | Calculation | None) -> str | None:
    if not isinstance(subject, Noun):
        return None
    signal = context.vocabulary.signal(names.name_of(subject)) or context.vocabulary.signal(
        names.as_written(subject)
    )
    unit = (signal and signal.unit) or context.memory.units.get(names.name_of(subject))
    return units.kind_of(unit) if unit else words("unit_kind").get(kinds.true_head(subject))


def term_for(context: Context, subject: Noun | Calculation | None, grade: Span) -> str:
    """A definition stays with its signal: "battery charge is low"."""
    thing = names.as_written(subject).lower() if isinstance(subject, Noun) else ""
    return f"{thing} is {context.words(grade).lower()}".removeprefix(" is ")


def _slot(
    context: Context, site: Site, subject: Noun | Calculation | None, test: Grade
) -> ValueSlot:
    auxiliary = site.clause.auxiliary
    denial = auxiliary.span if auxiliary and auxiliary.negation else None
    centre = test.centre
    return ValueSlot(
        "blank" if test.kind == "change" else test.kind,
        test.span,
        test.direction,
        context.phrase(subject.span) if subject else "",
        site.whole,
        denial,
        context.words(centre.span) if centre else "",
        centre.unit if isinstance(centre, Amount) else None,
        dimension_of(context, subject),
        site.negated,
    )


def ask_grade(
    context: Context, site: Site, subject: Noun | Calculation | None, test: Grade
) -> None:
    slot = _slot(context, site, subject, test)
    what, said = slot.subject or "it", context.words(test.span)
    if test.kind == "change":
        _ask_by_or_to(context, what, test)
        return
    side = "away from" if test.direction == "either" else test.direction
    verb = site.clause.verb.token.key if site.clause.verb else said
    be = "are" if is_plural(what.rsplit(" ", 1)[-1]) else "is"
    question = {
        "near": f"How far from {slot.centre} may {what} be?",
        "margin": f"By how much must {what} be {side} {slot.centre}?",
        "region": f"At what values does {what} count as {test.direction} its range?",
        "trend": f"To what value must {what} {'be ' * verb.endswith('ed')}{verb}?"
        if site.demanded
        else f"What value of {what} does “{said}” stand for?",
    }.get(test.kind, f"{_SIDE.get(test.direction, 'At what values')} {be} {what} “{said}”?")
    term = term_for(context, subject, test.span) if test.kind == "grade" else ""
    context.ask(Hole(VAGUE_NUMERICAL, test.span, question, slot, term=term))


def _ask_by_or_to(context: Context, what: str, test: Grade) -> None:
    amount = context.words(test.span)
    side = "or more" if test.direction == "above" else "or less"
    by = f"to at least {amount} {test.direction} the initial {what.removeprefix('the ')}"
    choices = (
        Choice(
            f"to {amount} {side}",
            ((test.span, f"to {amount} {side}"),),
            r"^(?:\w+ )?to\b|absolute|final",
        ),
        Choice(f"by {amount}", ((test.span, by),), r"\bby\b|relative"),
    )
    context.ask_which(test.span, f"Must {what} change to {amount}, or by {amount}?", choices)


def lacks_number(context: Context, value: Noun) -> bool:
    """As in "the threshold" or "a safe level", unless the glossary has the name."""
    if not value.words or context.vocabulary.signal(names.as_written(value)):
        return False
    first = value.words[0].key
    grades = (
        is_in(first, "graded")
        and not is_in(first, "contrast")
        and value.determiner in ("a", "an", "")
    )
    vague = (grades and len(value.words) > 1) or any(
        is_in(t.key, "vague_quality") for t in value.words
    )
    vague = vague or kinds.is_unspecific(value, "limit_noun")
    vague = vague or (
        value.determiner in ("a", "an") and is_in(first, "unspecific") and kinds.is_quantity(value)
    )
    return vague and not context.is_waived(VAGUE_NUMERICAL, value.span)


def ask_blank(
    context: Context, site: Site, subject: Noun | Calculation, test: Comparison, value: Noun | Blank
) -> None:
    unit = value.unit if isinstance(value, Blank) else None
    slot = _slot(context, site, subject, Grade("change", "either", value.span))
    slot = slot._replace(unit=unit, clause=(test.span, "{1}"), denial=None)
    said = context.words(value.span)
    question = f"What number does “{said}” stand for, as a limit on {slot.subject}?"
    context.ask(
        Hole(VAGUE_NUMERICAL, value.span, question, slot, term="" if unit else said.lower())
    )


def ask_spread(context: Context, spread: Spread) -> None:
    """The words "more than 1-2 L/min" give two limits where one belongs."""
    high = context.words(spread.high.span)
    low = context.words(spread.low.span)
    low = low if low[-1].isalpha() else f"{low} {spread.high.unit}"
    choices = [Choice(said, ((spread.span, said),), about=said) for said in (low, high)]
    context.ask_which(spread.span, f"Is the limit {low} or {high}?", choices)


def grading_word(noun: Noun, *, is_flag: bool) -> Token | None:
    """The "strong" of "strong wind". "A low-pressure alarm" has none."""
    if len(noun.words) < 2 or [t.key for t in noun.words[-2:]] == ["high", "voltage"]:
        return None
    if noun.head in ("mode", "state") and not is_in(noun.words[0].key, "vague_quality"):
        return None
    if (
        is_in(noun.head, "indicator")
        and noun.head != "signal"
        and not (len(noun.words) == 2 and is_in(noun.words[0].key, "vague_quality"))
    ):
        return None
    first = next(
        token for token in noun.words if not is_in(token.key, "degree") or token is noun.words[-1]
    )
    graded = (
        is_in(first.key, "graded") and first.key not in _NOT_GRADING and first.text[1:].islower()
    )
    safe = first.key == "safe" and noun.determiner == "a" and kinds.is_measure(noun)
    graded = graded and (safe or words("graded")[first.key] != "measure")
    graded = graded and first is not noun.words[-1]
    measured = kinds.is_measure(noun) or is_in(noun.head, "surroundings")
    if (
        is_flag
        and graded
        and noun.determiner != "the"
        and (measured or not is_in(first.key, "names_a_kind"))
    ):
        return first
    titled = all(token.text[0].isupper() for token in noun.words)  # a defined term
    vague = (token for token in noun.words[:-1] if is_in(token.key, "vague_quality"))
    return None if titled else next(vague, None)


def ask_graded_noun(context: Context, site: Site, noun: Noun, word: Token) -> bool:
    span = Span(
        min(word.span.start, noun.words[0].span.start)
        if is_in(noun.words[0].key, "degree")
        else word.span.start,
        noun.words[-1].span.end,
    )
    if context.is_waived(VAGUE_NUMERICAL, span):
        return False
    plain = noun._replace(
        words=tuple(t for t in noun.words if t is not word and not is_in(t.key, "degree"))
    )
    thing = names.as_written(plain)
    slot = ValueSlot(
        "noun",
        noun.span,
        words("graded").get(word.key, "either"),
        thing,
        site.whole,
        dimension=dimension_of(context, plain),
        negated=site.negated,
    )
    verb = "count" if is_plural(noun.head) else "counts"
    question = f"What {thing} {verb} as “{word.text.lower()}”?"
    context.ask(
        Hole(VAGUE_NUMERICAL, span, question, slot, term=term_for(context, plain, word.span))
    )
    return True


def ask_vague_word(context: Context, site: Site, word: Span) -> bool:
    """A word such as "smoothly", which only a whole clause with a number can replace."""
    if context.is_waived(VAGUE_NUMERICAL, word):
        return False
    question = f"What measured value does “{context.words(word)}” stand for?"
    topic = site.clause.topic
    slot = ValueSlot(
        "noun",
        site.clause.span,
        words("graded").get(context.words(word).removesuffix("ly"), "either"),
        context.phrase(topic.span) if topic and kinds.is_quantity(topic) else "",
        site.whole,
        negated=site.negated,
    )
    context.ask(Hole(VAGUE_NUMERICAL, word, question, slot))
    return True


def ask_which_kind(context: Context, noun: Noun, link: Span | None, first: int = 0) -> None:
    """As in "or a similar fault". `link` is the "or" before it, and the list starts at `first`."""
    leave_out: tuple[Edit, ...] = ()
    if link:
        start = len(context.text[: link.start].rstrip(", "))
        comma = context.text.rfind(",", first, start)
        shares_head = kinds.is_mode(noun) and not noun.head.startswith("condition")
        kept = f" {context.words(Span(noun.words[-1].span.start, noun.span.end))}" * shares_head
        leave_out = ((Span(start, noun.span.end), kept),)
        leave_out += ((Span(comma, comma + 1), f" {context.words(link)}"),) if comma > 0 else ()
    choices = (
        (Choice("nothing else", leave_out, r"\bonly\b|\bjust\b|nothing|none|no other"),)
        if leave_out
        else ()
    )
    question = f"Exactly what counts as “{context.words(noun.span)}”?"
    context.ask(
        Hole(
            VAGUE_CONDITIONAL, noun.span, question, WordsSlot("noun", ((noun.span, "{}"),)), choices
        )
    )


def ask_difference(context: Context, site: Site, pair: Group, test: Grade) -> None:
    slot = ValueSlot("margin", test.span, "either", context.phrase(pair.span), site.whole)
    question = f"By how much must {slot.subject} differ for this to count?"
    context.ask(Hole(VAGUE_NUMERICAL, test.span, question, slot))
