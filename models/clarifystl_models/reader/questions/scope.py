"""Questions about what joins with what, and about conditions that are left open."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from clarifystl_models.analysis import VAGUE_CONDITIONAL, Span
from clarifystl_models.reader.frame import Choice, Edit, Hole, WordsSlot, at
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Block, Item
from clarifystl_models.reader.grammar.syntax import Clause, Group, Noun, Tests, Time

ONLY = r"\bonly\b|\bjust\b|\balone\b"
_BOTH = r"\bboth\b|\ball\b|\beach\b|\bevery"


def _said(context: Context, items: Sequence[Item]) -> str:
    return context.phrase(Span(items[0].clause.span.start, items[-1].clause.span.end))


def ask_and_or(context: Context, link: Span) -> None:
    choices = (
        Choice("either is enough", ((link, "or"),), r"either|\bor\b|\bany\b|\bone\b|enough"),
        Choice("both are needed", ((link, "and"),), r"both|\band\b|\ball\b"),
    )
    context.ask(
        Hole(VAGUE_CONDITIONAL, link, "Is one of these enough, or are both needed?", None, choices)
    )


def ask_grouping(context: Context, groups: Sequence[Sequence[Item]]) -> None:
    """As in "A and B or C". A comma marks the link that binds last."""
    links = [group[0].joint.link for group in groups[1:] if group[0].joint.link]
    choices = []
    for loose in ("or", "and"):
        edits: list[Edit] = []
        runs: list[list[Item]] = [list(groups[0])]
        for before, group in itertools.pairwise(groups):
            if group[0].joint.op == loose:
                edits.append((at(before[-1].span.end), "," * (not group[0].joint.punctuation)))
                runs.append([])
            runs[-1] += group
        tight = [
            run
            for run in runs
            if any(item.joint.op == "or" for item in run[1:]) and not run[0].leans
        ]
        edits += [(at(run[0].span.start), "either ") for run in tight]
        label = f" {loose} ".join(
            f"({_said(context, run)})" if len(run) > 1 else _said(context, run) for run in runs
        )
        alone = " ".join(_said(context, run) for run in runs if len(run) == 1)
        cue = (
            r"both cases|either case|any case|all cases|always|to both|for both|both of"
            if loose == "and"
            else r"alone|by itself|on its own|regardless|\bonly\b"
        )
        choices.append(Choice(label, tuple(edits), cue, alone))
    span = Span(links[0].span.start, links[-1].span.end)
    context.ask_which(span, "How do “and” and “or” group here?", choices)


def ask_shared_time(context: Context, items: Sequence[Item], time: Time) -> None:
    """One time after two clauses may be for both, or for the last."""
    said, last = context.words(time.span), _said(context, items[-1:])
    word = "both" if len(items) == 2 else "all"
    mark = (Span(items[-1].clause.span.end, time.span.start), f", {word} ")
    apart = [(at(items[-2].span.end), "," * (not items[-1].joint.punctuation))]
    if items[0].demanded:
        apart = [(at(item.clause.span.end), " immediately") for item in items[:-1]]
    choices = (
        Choice(f"for {word}", (mark,), _BOTH),
        Choice(f"only for “{last}”", tuple(apart), ONLY, last),
    )
    context.ask_which(time.span, f"Is “{said}” for {word} of these, or only for the last?", choices)


def ask_shared_condition(context: Context, items: Sequence[Item], block: Block) -> None:
    said, last = context.words(block.span), _said(context, items[-1:])
    gone = Span(items[-1].span.end, block.span.end)
    choices = (
        Choice("for both", ((at(items[0].span.start), f"{said}, "), (gone, "")), _BOTH),
        Choice(
            f"only for “{last}”",
            ((at(items[-2].span.end), ","), (Span(items[-1].span.end, block.span.start), " ")),
            ONLY,
            last,
        ),
    )
    context.ask_which(block.span, f"Is “{said}” for both demands, or only for the last?", choices)


def ask_denied_group(context: Context, clause: Clause, group: Group) -> None:
    """As in "the mixer and the heater shall not be on"."""
    auxiliary = clause.auxiliary
    if auxiliary is None or not auxiliary.negation:
        return
    listed = " nor ".join(context.phrase(item.span) for item in group.items)
    modal = context.words(auxiliary.span).split(" ")[0].removesuffix("n't")
    choices = (
        Choice(
            "neither may",
            ((group.span, f"neither {listed}"), (auxiliary.span, modal)),
            r"neither|\bnone\b|\beach\b|\bany\b|either",
        ),
        Choice(
            "not together",
            ((at(clause.span.end), " at the same time"),),
            r"together|same time|at once|simultaneous|not both|not all",
        ),
    )
    context.ask_which(
        group.span, "Is each of these ruled out, or only all of them together?", choices
    )


def ask_denied_states(context: Context, test: Tests) -> None:
    """As in "is not closed and locked"."""
    second = test.items[1].span
    choices = (
        Choice("not both", ((at(test.span.start), "both "),), r"not both|either|\bor\b|any one"),
        Choice("neither", ((test.link, "or"),), r"neither"),
        Choice(
            f"only “{context.words(test.items[0].span)}” is denied",
            ((at(second.start), "is "),),
            ONLY,
        ),
    )
    context.ask_which(test.span, f"What does “not” cover in “{context.words(test.span)}”?", choices)


def ask_condition(context: Context, span: Span, guard: str) -> None:
    """As in "if necessary"."""
    said = context.words(span)
    question = f"Under exactly what condition? “{said}” does not say."
    choices = (
        Choice(
            "always",
            ((span, ""),),
            r"^(?:always|in all cases|at all times|no exceptions?|never|unconditionally)$",
        ),
    )
    slot = WordsSlot("condition", ((span, "{}"),), guard)
    context.ask(Hole(VAGUE_CONDITIONAL, span, question, slot, choices, term=said.lower()))


def ask_open_list(context: Context, span: Span, items: Sequence[Item]) -> None:
    """As in "A, B, etc."."""
    last = items[-1]
    comma = context.text.rfind(",", items[0].span.start, last.clause.span.end)
    gone = (Span(last.clause.span.end, span.end), "")
    joined = re.search(r"\b(?:and|or)\b", context.text[items[0].span.start : last.clause.span.end])
    choices = [Choice("nothing else", (gone,), r"\w")]
    if comma > 0 and not joined and len(items) > 1:
        comma = context.text.rfind(",", items[0].span.start, last.span.start)
    if comma > 0 and not joined:
        link = Span(comma, comma + 1)
        choices = [
            Choice(
                "nothing else; either is enough", (gone, (link, " or")), r"either|\bor\b|\bany\b"
            ),
            Choice("nothing else; all are needed", (gone, (link, " and")), r"both|\ball\b|\band\b"),
        ]
    question = f"What else does “{context.words(span)}” stand for?"
    context.ask(Hole(VAGUE_CONDITIONAL, span, question, None, tuple(choices)))


def ask_link(context: Context, first: Item, second: Item) -> None:
    """Two clauses with only a comma between them."""
    comma = Span(first.span.end, second.span.start)
    choices = (
        Choice(
            "the first triggers the second",
            ((at(first.span.start), "if "),),
            r"\bif\b|when|trigger|cause|condition|impl|then|while",
        ),
        Choice("both hold", ((comma, " and "),), r"both|\band\b|independent"),
    )
    span = Span(
        (first.clause.predicate or first.span).start,
        (second.clause.subject or second.clause).span.end,
    )
    context.ask(
        Hole(VAGUE_CONDITIONAL, span, "How are these two statements linked?", None, choices)
    )


def ask_still_holds(context: Context, block: Block) -> None:
    """As in "only after the train has stopped"."""
    guard = block.joint.guard
    assert guard is not None
    said = context.words(block.span)
    once = ((guard.span, "if"), (at(block.span.end), " at some time in the past"))
    choices = (
        Choice(
            "it must still hold", ((guard.span, "while"),), r"still|while|remain|currently|at that"
        ),
        Choice(
            "it need only have happened once", once, r"once|earlier|ever|past|happened|previous"
        ),
    )
    context.ask_which(
        block.span, f"For “only {said}”, must that still hold, or only have happened?", choices
    )


def ask_how_many(context: Context, group: Group) -> None:
    """As in "some of A, B and C"."""
    some = Span(group.span.start, context.text.index(" of", group.span.start))
    counts = ("one", "two", "three")[: len(group.items) - 1]
    choices = [
        Choice(
            f"at least {n}", ((some, f"at least {n}"),), rf"\b{n}\b" + "|any|either" * (n == "one")
        )
        for n in counts
    ]
    choices.append(Choice("all of them", ((some, "all"),), r"\ball\b|both|every"))
    context.ask(
        Hole(VAGUE_CONDITIONAL, some, "How many of these are needed?", None, tuple(choices))
    )


def ask_denied_both(context: Context, clause: Clause, noun: Noun) -> None:
    """As in "both heaters shall not be on"."""
    if not clause.modal or clause.auxiliary is None:
        context.doubt("shared negation", noun.span)
        return
    both = Span(noun.span.start, noun.words[0].span.start)
    modal = context.words(clause.auxiliary.span).split(" ")[0].removesuffix("n't")
    choices = (
        Choice(
            "neither may",
            ((both, "neither of the "), (clause.auxiliary.span, modal)),
            r"neither|\bnone\b|\beach\b|either",
        ),
        Choice(
            "not together",
            ((at(clause.span.end), " at the same time"),),
            r"together|same time|at once|not both",
        ),
    )
    context.ask_which(noun.span, "Is each of these ruled out, or only both together?", choices)
