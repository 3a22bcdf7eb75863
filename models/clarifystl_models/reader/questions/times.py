"""Questions about a time: one that is missing, has no start, or can be read in two ways."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clarifystl_models.analysis import VAGUE_CONDITIONAL, VAGUE_TEMPORAL, Span
from clarifystl_models.reader.frame import Choice, Edit, Hole, TimeSlot, WordsSlot, at
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar.syntax import Amount, Blank, Time, Value

_HOW = {
    "for": "For how long", "for_over": "For how long", "for_at_most": "For how long at most",
    "during": "For how long", "not_for": "For how long", "every": "How often",
    "not_before": "After how long", "after": "After how long",
}  # fmt: skip
_ALIAS = re.compile(r" \([A-Z]\w*\)")
_LIST = re.compile(r":\s*\n")
_GOES_ON = re.compile(r" (?:\w+ing|such that|for|which) ")  # words that belong to the action
_TRAILING = re.compile(r"\w+|(?:if|whether) .*")  # words set aside that belong to the verb
_TOO_LONG = re.compile(r"\blong\b(?! enough)|extended|prolonged|excessive|lengthy")


def demand(context: Context, item: Item) -> str:
    """The clause as the middle of a question: "must the doors unlock"."""
    clause = item.clause
    said = context.words(clause.predicate or clause.span)
    for time in item.times:
        said = said.replace(f" {context.words(time.span)}", "")
    first, _, rest = said.partition(" ")
    if clause.verb is None or item.leans == 2:
        said = f"be {said}"
    elif not clause.modal:
        said = f"{'be' if first in ('is', 'are') else clause.verb.key.split(' ')[0]} {rest}".strip()
    subject = context.phrase(clause.subject.span) if clause.subject else "the system"
    return f"must {subject} {'not ' * bool(clause.negation)}{said}"


def _since(context: Context, item: Item) -> str:
    return f" of {context.cause}" if context.cause and item.demanded else ""


def _places(context: Context, items: Sequence[Item]) -> tuple[Edit, ...]:
    """Where one time for all these demands can go: behind them, or in front."""
    first, last = items[0], items[-1]
    shared = {1: " {}", 2: ", both {}"}.get(len(items), ", all {}")
    end = last.clause.span.end
    words = (
        s for s in context.asides if s.start == end + 1 and _TRAILING.fullmatch(context.words(s))
    )
    end = max((span.end for span in words), default=end)  # "stop itself"
    alias = _ALIAS.match(context.text, end)
    places = [(at(alias.end() if alias else end), shared)]
    auxiliary = first.clause.auxiliary
    if auxiliary and auxiliary.modal and not first.leans and all(item.leans for item in items[1:]):
        rest = context.text[auxiliary.span.end :]
        goes_on = any(s.start == end + 1 for s in context.asides) and _GOES_ON.match(
            context.text, end
        )
        inset = (at(auxiliary.span.end), ", {}" if rest.startswith(":") else ", {},")
        places.insert(0 if goes_on or _LIST.search(rest) else 1, inset)
    return (*places, (at(first.span.start), "{}, "))


def _changes_state(context: Context, item: Item) -> bool:
    enums = (use for use in context.signals if use.kind == "enum")
    named = any(item.span.start <= use.span.start < item.span.end for use in enums)
    return item.source is not None or (named and item.clause.aspect not in ("state", "hold"))


def _soonest(context: Context, place: Span, pattern: str, *, takes_a_step: bool) -> list[Choice]:
    if not takes_a_step:
        return [Choice("at the same instant", ((place, pattern.format("immediately")),))]
    if "seconds" in context.memory.clocks and not context.vocabulary.glossary.cycle:
        return []  # cycles of no known length cannot be added to seconds
    return [Choice("in the next cycle", ((place, pattern.format("in the next cycle")),))]


def ask_deadline(context: Context, items: Sequence[Item], *, reverses: bool) -> None:
    """A demand that `reverses` its own trigger cannot be met at the same instant."""
    first, last = items[0].clause, items[-1].clause
    span = Span((first.predicate or first.span).start, last.span.end)
    question = f"Within how long{_since(context, items[0])} {demand(context, items[0])}?"
    if len(items) > 1:
        these = "both of these" if len(items) == 2 else "all of these"
        question = f"Within how long{_since(context, items[0])} must {these} happen?"
    places = _places(context, items)
    place, pattern = places[0]
    unbounded = tuple(
        (at((item.clause.predicate or item.span).start), "eventually ") for item in items
    )
    takes_a_step = reverses or any(_changes_state(context, item) for item in items)
    choices = (
        *_soonest(context, place, pattern, takes_a_step=takes_a_step),
        Choice("at some time, with no limit", unbounded),
    )
    context.ask(
        Hole(VAGUE_TEMPORAL, span, question, TimeSlot(places), choices, missing_deadline=True)
    )


def ask_length(context: Context, item: Item, time: Time, value: Value) -> None:
    kind = "past" if time.frame == "past" else time.kind
    if kind == "for" and is_negated(item.clause):
        kind = "for_over" if _TOO_LONG.search(context.words(time.span)) else "not_for"
    how = "How far back" if kind == "past" else _HOW.get(kind, "Within how long")
    since = _since(context, item) if kind in ("within", "under") and not time.anchored else ""
    question = f"{how}{since} {demand(context, item)}?"
    places: tuple[Edit, ...] = ((time.span, "{}"),)
    inside = item.clause.span.start < time.span.start and time.span.end < item.clause.span.end
    slot = TimeSlot(
        ((at(item.clause.span.end), " {}"), *places) if inside else places,
        kind,
        time.span if inside else None,
    )
    if kind == "after" and not isinstance(value, Amount):
        slot = slot._replace(kind="within")
    if isinstance(value, Amount):
        question = f"In what unit is “{context.words(value.span)}”: seconds, milliseconds, cycles?"
        slot = TimeSlot(places, kind, None, value.span, None, context.words(value.span))
    elif (
        isinstance(value, Blank)
        and value.span != time.span
        and (value.unit or time.low or time.frame or time.moment or kind == "for_at_most")
    ):
        slot = TimeSlot(places, kind, None, value.span, value.unit)
    worded = isinstance(value, Blank) and not value.unit
    at_once = worded and time.kind == "within" and not time.frame and not time.anchored
    takes_a_step = item.demanded and _changes_state(context, item)
    choices = tuple(_soonest(context, time.span, "{}", takes_a_step=takes_a_step) * at_once)
    span = time.span if worded else value.span
    context.ask(
        Hole(
            VAGUE_TEMPORAL,
            span,
            question,
            slot,
            choices,
            term=context.words(span).lower() if worded else "",
        )
    )


def ask_trigger(context: Context, items: Sequence[Item], time: Time | None) -> None:
    """A time or an action with nothing to set it off: "the pump shall start within 2 s"."""
    choices: tuple[Choice, ...] = ()
    if time and time.kind in ("within", "for") and time.high:
        cue = r"^(?:from |at )?(?:the )?(?:start|beginning)(?: of the \w+)?$|time zero"
        choices = (
            Choice("from the start of the run", ((at(time.high.span.start), "the first "),), cue),
        )
    clause = items[0].clause
    span = time.span if time else clause.predicate or clause.span
    question = (
        f"What starts the clock for “{context.words(span)}”?"
        if time
        else f"When {demand(context, items[0])}?"
    )
    slot = WordsSlot(
        "condition", ((at(items[0].span.start), "{}, "), (at(items[-1].span.end), " {}"))
    )
    context.ask(Hole(VAGUE_CONDITIONAL, span, question, slot, choices, unprompted=time is None))


def _length(context: Context, time: Time) -> str:
    assert time.high is not None
    return context.words(time.high.span)


def ask_after(context: Context, time: Time) -> None:
    """The words "after 5 s" may mean by then, just then, or not before."""
    length = _length(context, time)
    later = "" if time.anchored and not context.words(time.span).endswith("later") else " later"
    latest = r"within|latest|\bby\b|at most|no later|not later|deadline|up to|max"
    exactly = r"exact|precise|^at \d|\bat the \S+ \S+ mark"
    earliest = r"not before|earlier|sooner|earliest|at least|\bwait|minimum|not until|only after"
    choices = (
        Choice(f"at the latest after {length}", ((time.span, f"within {length}"),), latest),
        Choice(f"exactly {length} later", ((time.span, f"exactly {length}{later}"),), exactly),
        Choice(
            f"not before {length} have passed",
            ((time.span, f"no earlier than {length}{later}"),),
            earliest,
        ),
    )
    question = f"Does “{context.words(time.span)}” mean at the latest, exactly then, or not before?"
    context.ask_which(time.span, question, choices)


def ask_window_start(context: Context, time: Time, trigger: Span) -> None:
    """Under both a window and a trigger, "the next 30 s" may follow either."""
    whole, cause = context.words(time.span), context.words(trigger)
    said = f"{whole.split(' ')[0]} {_length(context, time)}"
    by_trigger = r"\bwhen\b|trigger|\bfirst\b|moment|\bonce\b|as soon"
    choices = (
        Choice(f"when {cause}", ((time.span, f"{said} from that moment"),), by_trigger, cause),
        Choice(
            "when the window ends",
            ((time.span, f"{said} after the window ends"),),
            r"window|interval|\bends?\b",
        ),
    )
    context.ask_which(
        time.span, f"When does “{whole}” start: when {cause}, or when the window ends?", choices
    )


def ask_never_for(context: Context, time: Time, *, triggered: bool) -> None:
    """As in "the pump shall not run for 5 s"."""
    length = _length(context, time)
    during = f"during the {'next' if triggered else 'first'} {length}"
    longer = f"for more than {length} at a time"
    not_at_all = r"first|next|whole|at all|no time|never during|stay|remain|throughout|entire|lock"
    choices = (
        Choice(f"not at all {during}", ((time.span, during),), not_at_all),
        Choice(
            f"never {longer}",
            ((time.span, longer),),
            r"at a time|longer|more than|continuous|stretch|at most|as long",
        ),
    )
    context.ask_which(
        time.span, f"Must this not happen at all for {length}, or never last {length}?", choices
    )


def ask_negated_deadline(context: Context, item: Item, time: Time) -> None:
    """As in "the door shall not be open within 2 s"."""
    length, auxiliary = _length(context, time), item.clause.auxiliary
    throughout = r"no time|never|throughout|whole|entire|during|\bfor\b|\bstay|remain|\bany\b"
    choices = [
        Choice(
            f"at no time in those {length}", ((time.span, f"during the next {length}"),), throughout
        )
    ]
    if auxiliary and context.words(auxiliary.span).endswith(" not"):
        denial = Span(auxiliary.span.end - len("not"), auxiliary.span.end)
        ends = r"no longer|\bstop|cease|\bby\b|latest|deadline"
        choices.append(
            Choice(f"no longer, {length} later at the latest", ((denial, "no longer"),), ends)
        )
    question = f"Is this ruled out during all of the {length}, or must it end within {length}?"
    context.ask_which(time.span, question, choices)


def ask_second_start(context: Context, first: Item, time: Time) -> None:
    """In "A within 5 s and then B within 20 s", the 20 s may count from A or from the trigger."""
    length, before = _length(context, time), context.phrase(first.clause.span)
    link = first.span.end
    if "then" not in context.text[link:]:
        return  # "thereafter" says so
    choices = (
        Choice(
            f"from when {before}",
            ((time.span, f"within a further {length}"),),
            r"\bafter\b|\bfrom\b(?! the (?:trigger|start$))",
            before,
        ),
        Choice(
            "from the trigger",
            ((Span(link, context.text.index("then", link) + 4), " and"),),
            r"trigger|same|both|total|overall",
        ),
    )
    context.ask_which(time.span, f"From when do the {length} count?", choices)
