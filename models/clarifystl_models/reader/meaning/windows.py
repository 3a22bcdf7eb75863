"""Lengths of time as terms, and the questions where one is missing."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from clarifystl_models import units
from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, VAGUE_TEMPORAL, SignalUse, Span
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at, time_preposition
from clarifystl_models.reader.meaning import names
from clarifystl_models.reader.meaning.context import MISSING_TERM, Context, NoReadingError
from clarifystl_models.reader.syntax import (
    Blank,
    Calculation,
    Clause,
    Noun,
    Quantity,
    Spread,
    Time,
    Value,
)
from stl_grammar.tree import (
    ZERO,
    Arithmetic,
    Formula,
    Junction,
    Name,
    Number,
    Temporal,
    Term,
    Window,
)

_HOW = {
    "for": "For how long",
    "for_over": "For how long",
    "for_at_most": "For how long at most",
    "during": "For how long",
    "every": "How often",
    "not_before": "After how long",
    "after": "After how long",
}


def seconds(context: Context, value: Value, time: Time, clause: Clause) -> Term:
    context.used.append(value.span)
    match value:
        case Quantity(unit=str(unit)):
            size = units.seconds_per(unit)
            context.clocks.add("seconds" if size else "steps")
            if len(context.clocks) > 1:
                raise NoReadingError(
                    value.span, "Seconds and steps cannot be mixed in one formula."
                )
            return Number(value.value * (size or 1))
        case Quantity() if value.value == 0:
            return ZERO
        case Quantity() | Blank():
            _ask_length(context, value, time, clause)
            return MISSING_TERM
        case Noun():
            name = names.name_of(context, value)
            context.signals.append(SignalUse(name, value.span, "duration"))
            context.assume(f"{name} is a parameter, in seconds. The glossary can give its value.")
            return Name(name)
        case Calculation():
            factors = (
                Number(v.value) if isinstance(v, Quantity) else seconds(context, v, time, clause)
                for v in value.operands
            )
            return Arithmetic("*", *factors)
    _ask_spread(context, value, time)
    return MISSING_TERM


def window_of(context: Context, time: Time, clause: Clause) -> Window:
    low, high = time.low, time.high
    context.used.append(_own_words(time))
    ranged = time.kind in ("during", "between") or context.explicit or time.frame or time.moment
    if isinstance(high, Spread) and not high.either and ranged:
        low, high = high.low, high.high
    if isinstance(low, Quantity) and low.unit is None and isinstance(high, Quantity | Blank):
        low = low._replace(unit=high.unit)
    start = ZERO if low is None else seconds(context, low, time, clause)
    end = None if high is None else seconds(context, high, time, clause)
    if isinstance(start, Number) and isinstance(end, Number) and start.value > end.value:
        raise NoReadingError(time.span, "This window ends before it starts.")
    return Window(
        start, end, high_open=time.kind == "under" and not context.explicit and end != ZERO
    )


def temporal(
    context: Context, op: Literal["G", "F", "H", "O"], window: Window, operand: Formula, time: Time
) -> Formula:
    formula = Temporal(op, window, operand)
    context.parts.append((_own_words(time), formula))
    return formula


def _own_words(time: Time) -> Span:
    return Span(time.span.start, time.high.span.end) if time.anchor and time.high else time.span


def add(first: Term, second: Term) -> Term:
    if isinstance(first, Number) and isinstance(second, Number):
        return Number(first.value + second.value)
    return second if first == ZERO else first if second == ZERO else Arithmetic("+", first, second)


def delayed(formula: Formula, delay: Term) -> Formula:
    """The formula, asked for `delay` later."""
    if delay == ZERO:
        return formula
    if isinstance(formula, Junction):
        return Junction(formula.op, tuple(delayed(part, delay) for part in formula.operands))
    if isinstance(formula, Temporal) and formula.op in "GF":
        window = formula.window
        high = None if window.high is None else add(delay, window.high)
        moved = Window(add(delay, window.low), high, window.low_open, window.high_open)
        return Temporal(formula.op, moved, formula.operand)
    return Temporal("F", Window(delay, delay), formula)


def default_deadline(context: Context) -> Window | None:
    length: Fraction | None = context.vocabulary.glossary.default_deadline
    if length is None:
        return None
    context.assume(f"The deadline is the project's default, {float(length):g} s.")
    return Window(ZERO, Number(length))


def demand(context: Context, clause: Clause) -> str:
    """The clause as the middle of a question: "must the doors unlock"."""
    predicate = clause.predicate
    said = context.words(predicate.span)
    for modifier in predicate.modifiers:
        said = said.replace(f" {context.words(modifier.span)}", "")
    if predicate.verb is None or not clause.finite:
        said = f"be {said}"
    elif not clause.modal:
        said = predicate.verb.key.split(" ")[0] + said[len(said.split(" ")[0]) :]
    subject = context.phrase(clause.subject.span) if clause.subject else "the system"
    return f"must {subject} {'not ' * bool(clause.negation)}{said}"


def _ask_length(context: Context, value: Quantity | Blank, time: Time, clause: Clause) -> None:
    span = value.span
    how = "How far back" if time.frame == "past" else _HOW.get(time.kind, "Within how long")
    if isinstance(value, Quantity):
        question = f"In what unit is “{context.words(span)}”: seconds, milliseconds, cycles?"
    else:
        question = f"{how}{since(context, time, clause)} {demand(context, clause)}?"
    if time.vague is None:
        hint = context.words(span) if isinstance(value, Quantity) else ""
        slot = Slot("length", span, hint, Span(time.span.start, span.end), unit=value.unit)
    else:
        hint = "in the last" if time.frame == "past" else time_preposition(time.kind)
        slot = _time_slot(time.vague, time, clause, hint)
    definable = isinstance(value, Blank) and value.unit is None
    at_once = time.vague and time.kind == "within" and not time.frame
    choices = (Choice("at the same instant", ((span, "immediately"),)),) if at_once else ()
    context.ask(Gap(VAGUE_TEMPORAL, span, question, slot, choices, definable=definable))


def since(context: Context, time: Time | None, clause: Clause) -> str:
    """Words such as " of the crash", where the trigger can be named by a noun."""
    if time is not None and time.kind not in ("within", "under"):
        return ""
    return f" of {context.cause}" if context.cause and clause.modal else ""


def _time_slot(span: Span, time: Time, clause: Clause, hint: str) -> Slot:
    """A vague adverb before the verb goes, and the answer follows the predicate."""
    if time in clause.middle or time in clause.predicate.modifiers:
        return Slot("time", at(clause.predicate.span.end), hint, remove=span)
    return Slot("time", span, hint)


def spread_ends(context: Context, spread: Spread) -> tuple[str, str]:
    """The two ends as written, each with its unit."""
    low, high = context.words(spread.low.span), context.words(spread.high.span)
    if isinstance(spread.low, Quantity) and isinstance(spread.high, Quantity):
        shared_unit = None if spread.low.unit else spread.high.unit
        low = f"{low} {shared_unit}" if shared_unit else low
    return low, high


def _ask_spread(context: Context, spread: Spread, time: Time) -> None:
    low, high = spread_ends(context, spread)
    whole = Span(time.span.start, spread.span.end)
    choices = [Choice(said, ((spread.span, said),), about=said) for said in (high, low)]
    if time.kind == "within" and not spread.either:
        said = f"between {low} and {high}"
        edit = (whole, said if time.anchor else f"{said} later")
        choices.append(Choice(said, (edit,), r"between|earlier|window"))
    question, slot = (
        f"Which time is meant: {low} or {high}?",
        Slot("length", spread.span, outer=whole),
    )
    context.ask(Gap(AMBIGUOUS_SEMANTIC, spread.span, question, slot, tuple(choices)))
