"""How "and" and "or" group a row of clauses, and the questions where that is left open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from clarifystl_models.analysis import VAGUE_CONDITIONAL, Span
from clarifystl_models.reader.gaps import Choice, Edit, Gap, Slot, at
from clarifystl_models.reader.meaning.context import ORDER_IN_CONDITION, Context, NoReadingError
from clarifystl_models.reader.shapes import determiner_of, marks_in
from clarifystl_models.reader.syntax import Chain, Clause, Link
from stl_grammar.tree import Formula, conjunction, disjunction

T = TypeVar("T")
_EITHER = r"either|\bor\b|\bany\b|\bone\b|inclusive|enough|suffic"
_BOTH = (
    r"^(?:only )?(?:when |if )?(?:both|and|all)\b"
    r"|\bboth (?:must|are|have|needed|required|at)|\ball of"
)
_IN_EVERY_CASE = (
    r"(?:both|either|all|each|any) (?:cases?|way)|always|for both|to both|in addition"
    r"|regardless of which"
)
_ON_ITS_OWN = r"\balone\b|on its own|by itself|\bonly\b|\bjust\b|regardless(?! of which)"
_NO_MORE = r"\bjust\b|\bonly\b|nothing|no (?:other|more)|none|complete|drop|remove"


def group(
    context: Context,
    items: Sequence[Clause | Chain],
    links: Sequence[Link],
    values: Sequence[T],
    join: Callable[[str, list[T]], T],
) -> T:
    """Join `values`, one for each item. Commas, "both" and "either" decide what binds first."""
    ops = _operators(context, links)
    tight = _bound_first(items, links, ops)
    if tight is None:
        tight = [op == "and" for op in ops]
        if not context.explicit:
            _ask_grouping(context, items, links, ops)
    runs, outer = [[values[0]]], "and"
    inner = "and"
    for op, binds, value in zip(ops, tight, values[1:], strict=True):
        if binds:
            runs[-1].append(value)
            inner = op
        else:
            runs.append([value])
            outer = op
    return join(outer, [join(inner, run) for run in runs])


def connect(op: str, parts: list[Formula]) -> Formula:
    return conjunction(*parts) if op == "and" else disjunction(*parts)


def _operators(context: Context, links: Sequence[Link]) -> list[str]:
    """In "A, B or C", the comma is an "or"."""
    ops, current = [], "and"
    for link in reversed(links):
        if link.op == "and/or":
            ask_and_or(context, link.span)
        if link.op != ",":
            current = "or" if link.op in ("or", "and/or") else "and"
        ops.append(current)
    return ops[::-1]


def _opens(item: Clause | Chain) -> str:
    """The "both" or "either" that opens a group of clauses at this item, if there is one."""
    if isinstance(item, Chain):
        return ""
    if marks := marks_in(item.front + item.middle, "both", "either"):
        return marks[0].kind
    determiner = determiner_of(item.subject)
    return determiner if determiner in ("both", "either") else ""


def _bound_first(
    items: Sequence[Clause | Chain], links: Sequence[Link], ops: list[str]
) -> list[bool] | None:
    if len(set(ops)) < 2:
        return [True] * len(ops)
    loose = {op for op, link in zip(ops, links, strict=True) if link.loose}
    if len(loose) == 1:
        return [op not in loose for op in ops]
    for index, item in enumerate(items[:-1]):
        opens = _opens(item)
        if opens == "both" and ops[index] == "and":
            return [op == "and" for op in ops]
        if opens == "either" and (index > 0 or ops[0] == "and"):
            return [op == ops[index] for op in ops]
    return None


def _ask_grouping(
    context: Context, items: Sequence[Clause | Chain], links: Sequence[Link], ops: list[str]
) -> None:
    choices = [_grouped_by(context, op, items, links, ops) for op in ("and", "or")]
    question = "Which clauses belong together: those around the “and”, or those around the “or”?"
    context.doubt_meaning(Span(links[0].span.start, links[-1].span.end), question, choices)


def _grouped_by(
    context: Context,
    tight: str,
    items: Sequence[Clause | Chain],
    links: Sequence[Link],
    ops: list[str],
) -> Choice:
    """The reading in which the operator `tight` binds first."""
    loose, mark, cue = (
        ("or", "both ", _ON_ITS_OWN) if tight == "and" else ("and", "either ", _IN_EVERY_CASE)
    )
    edits: list[Edit] = []
    said, start = [], 0
    for index, item in enumerate(items):
        last = index == len(ops)
        if not last and ops[index] == tight:
            continue
        begin = _start(items[start])
        run = context.phrase(Span(begin, _end(item, last)))
        said.append(f"({run})" if index > start else run)
        if index == start + 1 and not _opens(items[start]):
            edits.append((at(begin), mark))
        if not last and not links[index].loose:
            edits.append((at(links[index].span.start - 1), ","))
        start = index + 1
    # An answer such as "X in both cases" or "X alone" names the clause that stands apart.
    apart = " ".join(part for part in said if not part.startswith("("))
    return Choice(f" {loose} ".join(said), tuple(edits), cue if len(items) == 3 else "", apart)


def _start(item: Clause | Chain) -> int:
    if isinstance(item, Clause) and item.subject is not None:
        return max(item.subject.span.start, item.span.start)
    return item.span.start


def _end(item: Clause | Chain, last: bool) -> int:
    return item.predicate.span.end if last and isinstance(item, Clause) else item.span.end


def ask_and_or(context: Context, span: Span) -> None:
    choices = (
        Choice("either is enough", ((span, "or"),), _EITHER),
        Choice("both are needed", ((span, "and"),), _BOTH),
    )
    question = "Does “and/or” mean that either is enough, or that both are needed?"
    context.doubt(Gap(VAGUE_CONDITIONAL, span, question, None, choices))


def ask_open_end(context: Context, chain: Chain) -> None:
    """An "etc." leaves the list open."""
    etc = chain.open_end
    if etc is None:
        return
    word = Span(etc.end - len(context.words(etc).lstrip(", ")), etc.end)
    last = chain.links[-1] if chain.links else None
    ends_sentence = not context.text[etc.end :].strip() and context.text.endswith(".")
    drop: Edit = (etc, "." if ends_sentence else "")
    if last is not None and last.op == ",":
        choices = [
            Choice("just these, and any one is enough", ((last.span, " or"), drop), _EITHER),
            Choice("just these, and all are needed", ((last.span, " and"), drop), _BOTH),
        ]
    else:
        choices = [Choice("just these", (drop,), _NO_MORE)]
    question = f"What else does “{context.words(word)}” cover?"
    slot = Slot("condition", etc, ", or" if last is None or last.op != "and" else ", and")
    context.ask(Gap(VAGUE_CONDITIONAL, word, question, slot, tuple(choices)))


def refuse_links(links: Sequence[Link]) -> None:
    for link in links:
        if link.op not in ("and", "or", "and/or", ","):
            raise NoReadingError(link.span, ORDER_IN_CONDITION)
