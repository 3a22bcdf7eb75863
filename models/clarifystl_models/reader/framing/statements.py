"""Which conditions govern which demands."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.clauses import absorb, prolongs, read_fact
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Block, Item, has_time, is_negated
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Noun, Time
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions import scope

_ENDINGS = ("until", "before", "since")
_TRIGGERS = ("when", "once", "anchor")


@dataclass(slots=True)
class Statement:
    demands: list[Item] = field(default_factory=list)
    front: list[Block] = field(default_factory=list)
    back: list[Block] = field(default_factory=list)
    denied: list[Block] = field(default_factory=list)  # "otherwise": these do not all hold

    @property
    def blocks(self) -> list[Block]:
        return self.front + self.back


def statements_of(context: Context, items: Sequence[Item]) -> list[Statement]:
    _read_facts(context, items)
    found: list[Statement] = []
    pending: list[Block] = []
    parts = _blocks(items)
    for index, part in enumerate(parts):
        if isinstance(part, Item):
            _add_demand(context, found, pending, part)
            pending = []
        elif part.kind in _ENDINGS and _end(parts[:index], found, part):
            continue
        elif not found or pending or _opens_statement(parts, index):
            pending.append(part)
        else:
            _add_condition(context, found, part)
    if pending and found:
        found[-1].back += pending
    return found


def _read_facts(context: Context, items: Sequence[Item]) -> None:
    """A pronoun in a condition may stand before the subject that it means."""
    early = [
        item
        for item in items
        if not item.demanded and getattr(item.clause.subject, "determiner", "") in ("it", "they")
    ]
    passive = any(item.demanded and item.clause.object is None for item in items)
    late = (
        early if early and early[0] is items[0] and passive and not context.memory.mentions else []
    )
    for item in (*(item for item in items if item not in late), *late):
        before = items[: items.index(item)]
        same_role = [other for other in before if other.demanded == item.demanded]
        read_fact(context, item, (same_role or before)[-1] if before else None)


def _blocks(items: Sequence[Item]) -> list[Item | Block]:
    parts: list[Item | Block] = []
    for index, item in enumerate(items):
        last, guard = parts[-1] if parts else None, item.joint.guard
        kind = _kind(item)
        if item.demanded:
            parts.append(item)
        elif isinstance(last, Block) and (
            not guard
            or ((last.kind, kind) == ("unless", "while") and _runs_on(item))
            or (item.joint.op in ("and", "or", "and/or") and _continues(last, kind, items, index))
        ):
            if prolongs(item, last.items[-1]):
                absorb(last.items[-1], item)
            else:
                last.items.append(item)
        else:
            only = item.marks.get("only")
            parts.append(
                Block(kind, [item], bool(only and guard and only.start < item.clause.span.start))
            )
    return parts


def _runs_on(item: Item) -> bool:
    joint = item.joint
    return joint.strength == "setting" and not (joint.punctuation or joint.link)


def _kind(item: Item) -> str:
    """A setting is a scope, unless it names each occasion: "for each request", "at start-up"."""
    guard, subject = item.joint.guard, item.clause.subject
    if guard and guard.key == "where" and item.clause.verb and kinds.is_numeric(item.clause.test):
        return "when"  # as the law uses it
    if guard is None or guard.value:
        return guard.value if guard else "when"
    if (
        isinstance(subject, Noun)
        and item.clause.test is None
        and guard.key in ("for", "at", "with")
    ) and (
        subject.determiner in ("each", "every", "any")
        or (guard.key == "at" and is_in(subject.head, "event_noun", "instant_noun", "nominal"))
    ):
        return "when"
    return "while"


def _continues(block: Block, kind: str, items: Sequence[Item], index: int) -> bool:
    """In "if A or if B" there is one condition. In "X if A, and if B, Y" there are two."""
    alike = kind == block.kind or {kind, block.kind} <= {*_TRIGGERS, "while"}
    if block.kind == "unless":  # "unless A or in B" has two ways out, and so has "… and unless B"
        either = items[index].joint.op == "or" and not items[index].joint.punctuation
        alike = items[index].joint.op != "and" if alike else either and kind not in _ENDINGS
    following = next((item for item in items[index:] if item.demanded), None)
    after_demand = any(item.demanded for item in items[:index])
    return alike and not (after_demand and following and following.joint.op in ("", "then"))


def _opens_statement(parts: Sequence[Item | Block], index: int) -> bool:
    """A condition between two demands is for the second, if no link stands before that."""
    block = parts[index]
    following = next((part for part in parts[index:] if isinstance(part, Item)), None)
    if (
        following is None
        or following.joint.op not in ("", "then")
        or following.joint.punctuation == ";"
    ):
        return False
    linked = [
        p
        for p in parts[index : parts.index(following)]
        if isinstance(p, Block) and (p.joint.link or p.joint.punctuation == ";")
    ]
    return block is linked[0] if linked else bool(block.joint.punctuation) and not following.leans


def _end(before: Sequence[Item | Block], found: list[Statement], ending: Block) -> bool:
    """Gives "until …" to the clause that it ends. False if that is yet to come."""
    last = before[-1] if before else None
    if (
        isinstance(last, Block)
        and last.kind not in _ENDINGS
        and (last.kind, ending.kind) != ("once", "until")
        and not ending.joint.punctuation
        and (not found or ending.kind == "since")
    ):
        last.items[-1].ending = ending
        return True
    if (
        not found
        or ending.joint.punctuation == ";"
        or (ending.joint.op == "and" and not found[-1].demands[-1].times)
    ):
        return False
    demands = found[-1].demands
    demands[-1].ending = ending
    if demands[1:] and is_negated(demands[-1].clause) and prolongs(demands[-1], demands[-2]):
        ending.kind = "until"  # "stop within 2 s and not restart before C"
        absorb(*demands[-2:])
        demands.pop()
        return True
    for earlier, item in list(itertools.pairwise(demands))[::-1]:
        if (
            not item.leans
            or earlier.ending
            or earlier.times
            or item.stays
            or (item.clause.aspect == "hold") != (earlier.clause.aspect == "hold")
        ):
            break
        earlier.ending = ending
    return True


def _add_demand(context: Context, found: list[Statement], pending: list[Block], item: Item) -> None:
    last = found[-1] if found else None
    endings = [block for block in pending if block.kind in _ENDINGS]
    item.ending = endings[0] if endings else item.ending
    pending = [block for block in pending if block not in endings]
    otherwise = (
        item.joint.op == "otherwise"
        or "otherwise" in item.marks
        or any(b.joint.op == "otherwise" for b in pending)
    )
    if last is None:
        found.append(Statement([item], pending))
    elif otherwise and last.blocks:
        *outer, inner = last.blocks
        missed = has_time(last.demands[-1], "within") and (
            inner.kind == "anchor" or getattr(item.joint.link, "key", "") != "otherwise"
        )
        if last.back[1:] or (missed and item.joint.link):
            context.doubt("odd scope", item.span)  # it may deny them all, or a missed deadline
        found.append(Statement([item], outer + pending, denied=[*last.denied, inner]))
    elif _has_own_subject(item) and any(map(_is_hidden_scope, last.front)):
        found.append(
            Statement([item], [b for b in last.front if not _is_hidden_scope(b)] + pending)
        )
    elif pending:
        found.append(Statement([item], _inherited(context, last, pending) + pending))
    elif prolongs(item, last.demands[-1]):
        absorb(last.demands[-1], item)
    elif (item.joint.punctuation == ";" and not last.front) or last.back:
        found.append(Statement([item], last.front))
        if last.back and item.leans and not item.joint.punctuation:
            context.doubt("scope", item.span)
        if last.back and item.leans and last.back[0].kind == "anchor":
            context.doubt("two times", item.span)  # it may count from the same event
    else:
        if (
            item.joint.kind == ","
            and not last.front
            and len(last.demands) == 1
            and _is_spliced(last.demands[0], item)
        ):
            scope.ask_link(context, last.demands[0], item)
        last.demands.append(item)


def _has_own_subject(item: Item) -> bool:
    return not item.leans and getattr(item.clause.subject, "determiner", "") == "the"


def _is_hidden_scope(block: Block) -> bool:
    """It stood inside one clause, and so limits that one alone."""
    return block.joint.strength == "hidden" and block.kind == "while"


def _is_spliced(first: Item, second: Item) -> bool:
    return (
        first.shape == "statement"
        and not first.clause.modal
        and not second.leans
        and not first.times
    )


def _inherited(context: Context, last: Statement, pending: list[Block]) -> list[Block]:
    """The earlier conditions that still hold. One of the same kind is replaced."""
    joint = pending[0].joint
    if not last.front or (
        joint.punctuation == ";" and len(last.front) == 1 and last.front[0].kind == pending[0].kind
    ):
        return []
    inner = last.front[-1]
    same_word = inner.joint.guard and joint.guard and inner.joint.guard.key == joint.guard.key
    if joint.punctuation and not last.back and (same_word or inner.kind == pending[0].kind):
        context.doubt("scope", pending[0].span)
        return last.front[:-1]
    if same_word:
        context.doubt("scope", pending[0].span)
    return list(last.front)


def _add_condition(context: Context, found: list[Statement], block: Block) -> None:
    """A condition behind several demands is for all that share a subject, or is asked about."""
    statement = found[-1]
    last = statement.demands[-1]
    starts = any(other.kind == "once" for other in statement.front)
    if (
        ((last.stays and statement.blocks) or (starts and last.clause.aspect == "hold"))
        and block.kind == "while"
        and not last.ending
        and not any(t.kind in timings.HOLDS for t in last.times)
    ):
        last.ending = block
        return
    parted = [n for n, item in enumerate(statement.demands) if n and item.joint.punctuation == ";"]
    if parted and not statement.back:
        found.append(Statement(statement.demands[parted[-1] :], back=[block]))
        del statement.demands[parted[-1] :]
        context.doubt("scope", block.span)
        return
    own = [n for n, item in enumerate(statement.demands) if n and _stands_apart(item)]
    anchored = block.kind == "anchor" and not statement.front
    if own and not statement.back and not anchored:
        apart = statement.demands[own[-1]].joint.punctuation and len(own) == 1
        if (
            not apart
            and not statement.front
            and block.joint.strength == "guard"
            and (block.kind == "unless" or not block.joint.punctuation)
            and "both" not in last.marks
        ):
            scope.ask_shared_condition(context, statement.demands, block)
        elif apart and statement.demands[own[-1]].joint.link and block.joint.punctuation:
            context.doubt("scope", block.span)
        elif apart or (statement.front and not block.joint.punctuation):
            context.doubt("scope", block.span)
            found.append(
                Statement(statement.demands[own[-1] :], statement.front, denied=statement.denied)
            )
            del statement.demands[own[-1] :]
    found[-1].back.append(block)


def _stands_apart(item: Item) -> bool:
    """With its own subject, or as a second limit behind a comma and with its own "shall"."""
    limits = item.has_own_auxiliary and kinds.is_numeric(item.clause.test) and not item.times
    return not item.leans or (limits and bool(item.joint.punctuation))


def move_deadlines(context: Context, statement: Statement) -> None:
    """In "B when A within 2 s", the deadline is that of B."""
    for block in statement.blocks:
        item = block.items[-1]
        for time in list(item.times):
            if block in statement.back and _runs_past(context, item, time):
                item.times.remove(time)
                statement.demands[-1].times.append(time._replace(frame="", anchored=False))
                continue
            due = (
                time.kind in timings.DEADLINES | timings.PERIODS
                and time.frame != "past"
                and not timings.is_quantified(time)
            )
            free = not is_negated(item.clause) or time.high is None
            if (
                due
                and free
                and time.span.start >= item.clause.span.end
                and not (time.anchored and block in statement.front)
            ):
                demand = statement.demands[-1 if block in statement.back else 0]
                if not any(
                    other.kind in timings.DEADLINES
                    and (other.high or (other.kind == "now" and time.high))
                    for other in demand.times
                ):
                    item.times.remove(time)
                    demand.times.append(time)


def _runs_past(context: Context, item: Item, time: Time) -> bool:
    """As in "B while A and for 5 s thereafter"."""
    between = context.text[item.clause.span.end : time.span.start]
    linked = "and" in between.split() or context.words(time.span).startswith("and ")
    return time.kind == "for" and time.high is not None and linked
