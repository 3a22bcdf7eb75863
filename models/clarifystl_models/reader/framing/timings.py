"""Phrases of time as windows, in seconds."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.analysis import SignalUse
from clarifystl_models.reader.frame import MISSING_TERM, Timing, TimingKind
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.grammar.syntax import Amount, Calculation, Noun, Time, Value
from clarifystl_models.reader.questions import times as questions
from stl_grammar.tree import ZERO, Arithmetic, Name, Number, Term, Window

DEADLINES = frozenset(
    (
        "within",
        "under",
        "between",
        "two_sided",
        "not_before",
        "exactly",
        "after",
        "now",
        "eventually",
    )
)
HOLDS = frozenset(("for", "for_over", "for_at_most", "for_between", "during", "forever"))
PERIODS = frozenset(("every", "rate"))
UNBROKEN = frozenset(("always", "unbroken"))
_IN_A_ROW = re.compile("consecutive|successive|in a row")
_OVER = re.compile(r"(?<!no )(?<!not )(?:more|longer) than|\bover \d|>(?!=)")
_STRICTLY = re.compile(r"less than(?! or)|under|<(?!=)")


def timing(context: Context, item: Item, time: Time, kind: TimingKind) -> Timing:
    context.used.append(time.span)
    if isinstance(time.high, Amount) and is_run(context, time):  # 3 cycles in a row are 2 apart
        time = time._replace(high=time.high._replace(value=time.high.value - 1))
    start = ZERO if time.low is None else _seconds(context, item, time, time.low)
    end = None if time.high is None else _seconds(context, item, time, time.high)
    if isinstance(start, Number) and isinstance(end, Number) and start.value > end.value:
        raise NoReadingError(time.span, "This window ends before it starts. Swap its ends.")
    in_steps = isinstance(time.high, Amount) and time.high.unit == "time unit"
    strict = time.kind == "under" or (
        time.kind == "for_at_most" and bool(_STRICTLY.search(context.words(time.span)))
    )
    window = Window(start, end, high_open=strict and end != ZERO and not in_steps)
    if time.kind in ("exactly", "not_before") and end is not None:
        window = Window(end, end if time.kind == "exactly" else None)
    return Timing(
        kind,
        window,
        time.span,
        context.phrase(time.span).lower()[:1] + context.words(time.span)[1:],
    )


def is_run(context: Context, time: Time) -> bool:
    """Whether it is so many cycles in a row, and not more than so many."""
    length, said = time.high, context.words(time.span)
    steps = (
        isinstance(length, Amount) and length.value >= 1 and units.kind_of(length.unit) == "steps"
    )
    return (
        steps
        and time.kind in ("for", "for_over")
        and bool(_IN_A_ROW.search(said))
        and not _OVER.search(said)
    )


def _seconds(context: Context, item: Item, time: Time, value: Value) -> Term:
    match value:
        case Amount(unit=str(unit)):
            size = units.seconds_per(unit) or (
                context.vocabulary.glossary.cycle if unit != "time unit" else None
            )
            context.memory.clocks.add("seconds" if size else "steps")
            if len(context.memory.clocks) > 1:
                raise NoReadingError(
                    value.span,
                    "Seconds and cycles cannot be mixed. Set `cycle` in the settings.",
                )
            return Number(value.value * (size or 1))
        case Amount() if value.value == 0:
            return ZERO
        case Noun():
            name = names.name_of(value)
            context.signals.append(SignalUse(name, value.span, "duration"))
            context.assume(f"{name} is a parameter, in seconds. The glossary can give its value.")
            return Name(name)
        case Calculation():
            count, length = value.operands
            assert isinstance(count, Amount)
            return Arithmetic("*", Number(count.value), _seconds(context, item, time, length))
    questions.ask_length(context, item, time, value)
    return MISSING_TERM


def merged(times: list[Time]) -> list[Time]:
    """In "at some time … in the last 5 s", the two phrases are one."""
    moments = [time for time in times if time.kind == "moment"]
    windows = [time for time in times if (time.high or time.frame) and not time.moment]
    if moments and windows:
        whole = windows[0]._replace(moment=moments[0].moment)
        return [whole if time is windows[0] else time for time in times if time is not moments[0]]
    kinds = {"some": "eventually", "each": "always", "any": "always"}
    return [
        time._replace(kind=kinds[time.moment], moment="") if time in moments else time
        for time in times
    ]


def is_quantified(time: Time) -> bool:
    """It says outright for which instants it speaks: "at some moment in the next 5 s"."""
    in_steps = isinstance(time.high, Amount) and time.high.unit == "time unit"
    moment = time.moment and time.kind != "every"
    return bool(moment or in_steps or (time.frame and time.high is None))


def quantifier(
    time: Time, times: list[Time], *, negated: bool, lasting: bool = False
) -> TimingKind:
    """Whether a window asks for some instant of it, or for each."""
    others = {other.kind for other in times if other is not time}
    if time.moment:
        each = time.moment == "each" or (time.moment == "any" and negated)
    elif others & {"eventually", "once"} and not (time.kind == "for" or others & UNBROKEN):
        each = False
    else:
        each = time.kind in ("for", "for_over") or bool(others & UNBROKEN) or negated or lasting
    if time.frame == "past":
        return "always was" if each else "once"
    return "each" if each else "some"
