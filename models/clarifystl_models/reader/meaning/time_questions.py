"""Questions about a duty's time: one that is missing, has no start, or can be read in two ways."""

from __future__ import annotations

from clarifystl_models.analysis import VAGUE_CONDITIONAL, VAGUE_TEMPORAL, Span
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.meaning import windows
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.syntax import Guard, Time, Vague


def ask_deadline(context: Context, duty: Duty) -> None:
    clause = duty.clause
    predicate, test = clause.predicate, clause.predicate.test
    span = test.plain.span if isinstance(test, Vague) and test.plain else predicate.span
    end = at(predicate.span.end)
    since, demand = windows.since(context, None, clause), windows.demand(context, clause)
    question = f"Within how long{since} {demand}?"
    choices = (
        Choice("at the same instant", ((end, " immediately"),)),
        Choice("at some time, with no limit", ((at(predicate.span.start), "eventually "),)),
    )
    slot = Slot("time", end, "within", duty.row_end)
    context.ask(Gap(VAGUE_TEMPORAL, span, question, slot, choices, missing_deadline=True))


def ask_trigger(context: Context, time: Time, statement_end: int) -> None:
    """A time with nothing to count from: "the pump shall start within 2 s"."""
    choices: tuple[Choice, ...] = ()
    if time.kind in ("within", "for") and time.high:
        edit = (at(time.high.span.start), "the first ")
        cue = r"^(?:from |at )?(?:the )?(?:start|beginning)(?: of the \w+)?$|time zero"
        choices = (Choice("from the start of the run", (edit,), cue),)
    question = f"What starts the clock for “{context.words(time.span)}”?"
    slot = Slot("condition", at(statement_end), "when")
    context.ask(Gap(VAGUE_CONDITIONAL, time.span, question, slot, choices))


def ask_window_start(context: Context, time: Time, trigger: Guard) -> None:
    """Under both a window and a trigger, "the next 30 s" may follow either."""
    whole, cause = context.words(time.span), context.words(trigger.chain.span)
    said = f"{whole.split(' ')[0]} {context.words(_length(time))}"
    by_trigger = r"\bwhen\b|trigger|\bfirst\b|moment|\bonce\b|as soon"
    choices = (
        Choice(f"when {cause}", ((time.span, f"{said} from that moment"),), by_trigger, cause),
        Choice(
            "when the window ends",
            ((time.span, f"{said} after the window ends"),),
            r"window|interval|\bends?\b",
        ),
    )
    question = f"When does “{whole}” start: when {cause}, or when the window ends?"
    context.doubt_meaning(time.span, question, choices)


def ask_after(context: Context, time: Time) -> None:
    """The words "after 5 s" may mean by then, just then, or not before."""
    number = _length(time)
    length, bare = context.words(number), time.span.start == number.start
    span = Span(time.span.start, number.end) if time.anchor or not bare else time.span
    later = "" if time.anchor or (time.frame and not bare) else " later"
    latest = r"within|latest|\bby\b|at most|no later|not later|deadline|up to|max"
    exactly = r"exact|precise|^at \d|\bat the \S+ \S+ mark"
    earliest = r"not before|earlier|sooner|earliest|at least|\bwait|minimum|not until|only after"
    choices = (
        Choice(f"at the latest after {length}", ((span, f"within {length}"),), latest),
        Choice(f"exactly {length} later", ((span, f"exactly {length}{later}"),), exactly),
        Choice(
            f"not before {length} have passed",
            ((span, f"no earlier than {length}{later}"),),
            earliest,
        ),
    )
    question = f"Does “{context.words(span)}” mean at the latest, exactly then, or not before?"
    context.doubt_meaning(span, question, choices)


def ask_never_for(context: Context, duty: Duty, time: Time) -> None:
    """As in "the pump shall not run for 5 s"."""
    length = context.words(_length(time))
    during = f"during the {'next' if duty.guards else 'first'} {length}"
    longer = f"for more than {length} at a time"
    not_at_all = r"first|next|whole|at all|no time|never during|stay|remain|throughout|entire|lock"
    not_so_long = r"at a time|longer|more than|continuous|stretch|at most|as long"
    choices = (
        Choice(f"not at all {during}", ((time.span, during),), not_at_all),
        Choice(f"never {longer}", ((time.span, longer),), not_so_long),
    )
    question = f"Must this not happen at all for {length}, or never last {length}?"
    context.doubt_meaning(time.span, question, choices)


def ask_negated_deadline(context: Context, duty: Duty, time: Time) -> None:
    """As in "the door shall not be open within 2 s"."""
    length, denial = context.words(_length(time)), duty.clause.negation
    throughout = r"no time|never|throughout|whole|entire|during|\bfor\b|\bstay|remain|\bany\b"
    choices = [Choice(f"at no time in those {length}", ((time.span, f"for {length}"),), throughout)]
    if denial and denial.key == "not":
        label = f"no longer, {length} later at the latest"
        ends = r"no longer|\bstop|cease|\bby\b|latest|deadline"
        choices.append(Choice(label, ((denial.span, "no longer"),), ends))
    question = f"Is this ruled out during all of the {length}, or must it end within {length}?"
    context.doubt_meaning(time.span, question, choices)


def _length(time: Time) -> Span:
    assert time.high is not None
    return time.high.span
