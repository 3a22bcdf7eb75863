"""Questions about how the clauses of a row hang together, and which of them a modifier covers."""

from __future__ import annotations

from clarifystl_models.analysis import VAGUE_CONDITIONAL, Span
from clarifystl_models.reader.gaps import ONLY_CUE, Choice, Edits, Gap, at
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.syntax import Clause, Guard, Link, Time

_ALL_CUE = r"\bboth\b|\ball\b|\beach\b|whole|together|everything"


def ask_comma(context: Context, first: Clause, comma: Span, second: Clause) -> None:
    """Two clauses with only a comma between them."""
    assert second.subject is not None
    cause, effect = context.phrase(Span(first.span.start, comma.start)), context.words(second.span)
    depends = r"\bif\b|when|trigger|caus|then|impl|condition|lead|while|first"
    choices = (
        Choice(
            "the first is the condition for the second", ((at(first.span.start), "if "),), depends
        ),
        Choice("both always hold", ((comma, ", and"),), r"^both|^and$|independent|separate|always"),
    )
    question = f"How does “{effect}” depend on “{cause}”?"
    span = Span(first.predicate.span.start, second.subject.span.end)
    context.ask(Gap(VAGUE_CONDITIONAL, span, question, None, choices))


def ask_guard_scope(context: Context, duties: list[Duty], last_link: Link, guard: Guard) -> None:
    """As in "A and B when C"."""
    said, last = context.words(guard.span), context.words(duties[-1].clause.span)
    to_front = ((at(duties[0].clause.span.start), f"{said}, "), (guard.span, ""))
    choices = (
        Choice("all of them", to_front, _ALL_CUE),
        Choice("only the last", ((at(last_link.span.start - 1), ","),), ONLY_CUE, last),
    )
    question = f"Does “{said}” cover only the last demand, or all of them?"
    context.doubt_meaning(guard.span, question, choices)


def ask_time_scope(context: Context, duties: list[Duty], time: Time) -> None:
    """As in "A and B within 2 s"."""
    said = context.words(Span(time.span.start, time.high.span.end) if time.high else time.span)
    last = context.words(Span(duties[-1].clause.span.start, duties[-1].clause.predicate.span.end))
    at_once = tuple((at(duty.clause.predicate.span.end), " immediately") for duty in duties[:-1])
    word = "both" if len(duties) == 2 else "all"
    choices = (
        Choice(f"{word} {said}", ((at(time.span.start - 1), f", {word}"),), _ALL_CUE),
        Choice(f"only “{last}”; the rest at once", at_once, f"{ONLY_CUE}|immediate|at once", last),
    )
    question = f"Does “{said}” cover only “{last}”, or what comes before it too?"
    context.doubt_meaning(time.span, question, choices)


def ask_step_start(context: Context, before: Clause, time: Time, guards: list[Guard]) -> None:
    """As in "A, and then B within 5 s"."""
    earlier = context.words(Span((before.subject or before).span.start, before.predicate.span.end))
    trigger = " ".join(context.words(guard.chain.span) for guard in guards)
    end = at(time.span.end)
    by_step = r"after that|further|previous|first (?:step|action)"
    by_trigger = r"trigger|same (?:start|event|point)|total|overall|\bboth\b"
    choices = (
        Choice(f"from “{earlier}”", ((end, " after that"),), by_step, earlier),
        Choice("from the trigger", ((end, " of the trigger"),), by_trigger, trigger),
    )
    question = f"Does “{context.words(time.span)}” count from the trigger, or from “{earlier}”?"
    context.doubt_meaning(time.span, question, choices)


def ask_condition_time_scope(
    context: Context, earlier: list[Clause], link: Link, last: Clause, time: Time
) -> None:
    """As in "if A and B for 3 s"."""
    head = Span(earlier[0].span.start, earlier[-1].span.end)
    said, others = context.words(time.span), context.words(head)
    tail = context.words(Span(last.span.start, time.span.start))
    op = "or" if link.op == "or" else "and"
    set_apart: Edits = ((at(link.span.start - 1), ","), (at(last.span.start), ""))
    if last.subject is not None and last.subject.span.start >= last.span.start:
        set_apart = ((Span(head.start, time.span.end), f"{tail} {said} {op} {others}"),)
    choices = [Choice(f"only {tail}", set_apart, ONLY_CUE, tail)]
    if op == "or":
        repeated = tuple((at(clause.span.end), f" {said}") for clause in earlier)
        to_front = ((at(head.start), f"{said} "), (time.span, ""))
        choices += (
            Choice("each of them on its own", repeated, r"\beach\b|own|separate|individual"),
            Choice("any of them at each moment", to_front, r"whole|combin|moment"),
        )
    else:
        edit = (at(time.span.start - 1), ", both" if len(earlier) == 1 else ", all")
        every = r"\bboth\b|\ball\b|\beach\b|whole|together|either"
        choices.append(Choice("all of them together", (edit,), every))
    question = f"Does “{said}” cover only “{tail}”, or “{others}” too?"
    context.doubt_meaning(time.span, question, choices)
