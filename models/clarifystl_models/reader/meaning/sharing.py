"""In a row of several duties, what stands with the first or the last may cover the others too."""

from __future__ import annotations

from itertools import product

from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.clauses import is_action
from clarifystl_models.reader.meaning.context import Context
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.meaning.scope_questions import ask_guard_scope, ask_time_scope
from clarifystl_models.reader.shapes import determiner_of, marks_in, times_in
from clarifystl_models.reader.syntax import Clause, Guard, Link, Time


def has_own_modal(context: Context, clause: Clause) -> bool:
    said = context.words(Span(clause.span.start, clause.predicate.span.start)).lower().split()
    return any(word in words("modal") for word in said)


def share_guards(
    context: Context, duties: list[Duty], links: list[Link], anchors: list[Guard], *, opened: bool
) -> None:
    """A condition at either end covers the duties that have none of their own.

    `anchors` are the conditions that come from a "within … of X". The row is `opened` if a
    condition stands before all of it.
    """
    first, last = duties[0], duties[-1]
    bare = [duty for duty in duties if not duty.guards]
    if len(bare) != len(duties) - 1:
        return
    if last.guards:
        if opened and any(guard.kind != "unless" for guard in last.guards):
            return
        one_subject = all(duty.clause.subject is first.clause.subject for duty in duties)
        covers_all = one_subject or all(g.kind == "unless" or g in anchors for g in last.guards)
        if not covers_all:
            if links[-1].loose:
                return
            ask_guard_scope(context, duties, links[-1], last.guards[0])
        for duty in bare:
            duty.guards, duty.only = list(last.guards), last.only or first.only
    elif first.guards and not opened:
        for duty in bare:
            if duty.clause.subject is first.clause.subject or duty.timed or is_action(duty.clause):
                duty.guards, duty.only = list(first.guards), first.only


def share_times(context: Context, duties: list[Duty], links: list[Link]) -> None:
    *earlier, last = duties
    if adverbs := times_in(duties[0].clause.middle):  # "shall immediately open A and close B"
        under_modal = [
            d for d in duties[1:] if not d.timed and not has_own_modal(context, d.clause)
        ]
        for adverb, duty in product(adverbs, under_modal):
            duty.add(adverb)
    if any(duty.timed or duty.always for duty in earlier):
        return
    own = (last.deadline, last.hold, last.period)
    time = next((t for t in times_in(last.clause.back) if t in own or t.anchor), None)
    if time is None:
        if last.end and last.end in last.clause.back and not last.stays:
            if links[-1].loose and has_own_modal(context, last.clause):
                return
            for duty in earlier:
                duty.end = last.end
        return
    if last.stays and not last.deadline:
        return
    if not _surely_shared(time, duties[0].clause, links):
        set_apart = links[-1].loose and not all(is_action(duty.clause) for duty in earlier)
        if links[-1].op == "then" or set_apart:
            return
        ask_time_scope(context, duties, time)
    for duty in earlier:
        duty.add(last.deadline or last.hold or last.period or time)


def _surely_shared(time: Time, first: Clause, links: list[Link]) -> bool:
    both = marks_in(first.modifiers, "both") or determiner_of(first.subject) in ("both", "both the")
    either = all(link.op == "or" for link in links)
    return bool(time.shared or both or either or time.kind == "now" or time.vague)
