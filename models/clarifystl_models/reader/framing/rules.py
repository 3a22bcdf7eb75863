"""From the items of a sentence to its frame."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from clarifystl_models.reader.frame import (
    Fact,
    Frame,
    Joined,
    Part,
    Rule,
    Timed,
    Timing,
    Wrapped,
    joined,
)
from clarifystl_models.reader.framing import rhythms, sequences, timings, transitions
from clarifystl_models.reader.framing.conditions import condition
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.demands import Demands, Setting, time_of, verb_of
from clarifystl_models.reader.framing.hidden import uncover
from clarifystl_models.reader.framing.items import Block, Item, is_negated, is_timeless
from clarifystl_models.reader.framing.statements import Statement, move_deadlines, statements_of
from clarifystl_models.reader.framing.unconditional import unconditional, window_of
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Noun, Time
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.lower import lower_part
from clarifystl_models.reader.questions import scope
from clarifystl_models.reader.questions import times as questions
from stl_grammar.tree import Edge, Not, Temporal

_TRIGGERS = ("when", "once", "anchor")


def frame_of(context: Context, items: list[Item]) -> Frame:
    sequences.mark_second_steps(items)
    sequences.mark_own_events(items)
    items = uncover(context, items)
    sequences.mark_later_steps(context, items)
    context.cause = _cause(context, items)
    for item in items:
        for mark, span in item.marks.items():
            if mark.startswith("vague"):
                scope.ask_condition(context, span, mark.split()[1])
            elif mark == "respectively":
                context.doubt("unused word", span)
            elif mark == "etc":
                row = [
                    other
                    for other in items[: items.index(item) + 1]
                    if other.demanded == item.demanded
                ]
                scope.ask_open_list(context, span, row)
    statements = statements_of(context, items)
    if not statements:
        raise NoReadingError(items[-1].span, "Nothing is demanded here. Add what shall happen.")
    open_condition = any(
        mark.startswith(("vague", "likewise")) for item in items for mark in item.marks
    )
    parts: dict[Block, Part] = {}
    rules = [
        rhythms.once_full(context, rule, statement.demands[0].span)
        for statement in statements
        for rule in _rules(context, statement, parts, open_condition)
    ]
    return Frame(tuple(rules), tuple(context.holes), tuple(context.doubts))


def _cause(context: Context, items: Sequence[Item]) -> str:
    """The trigger as a noun, where it has one: "the crash" for "a crash is detected"."""
    triggers = [item.clause for item in items if not item.demanded]
    noun = triggers[0].topic if len(triggers) == 1 else None
    if not isinstance(noun, Noun) or not noun.words or is_negated(triggers[0]):
        return ""
    noticed = triggers[0].test is None or verb_of(triggers[0].test) in ("", "detect", "receive")
    return (
        f"the {context.words(noun.span._replace(start=noun.words[0].span.start))}"
        if noticed and kinds.is_event(noun)
        else ""
    )


def _rules(
    context: Context, statement: Statement, parts: dict[Block, Part], open_condition: bool
) -> list[Rule]:
    move_deadlines(context, statement)
    _look_back_from_ending(statement)
    rhythms.leave_out(context, statement)
    recalled = rhythms.take_recalled(context, statement)
    demands, blocks = statement.demands, statement.blocks
    blocks = [block for block in blocks if not _points_back(context, block, blocks)]
    if rule := transitions.only_from(statement) or transitions.at_first(statement):
        return [rule]
    context.asides += (item.marks["initially"] for item in demands if "initially" in item.marks)
    needed = _needed(context, statement)
    transitions.restrict_entries(statement, only=bool(needed))
    blocks = [block for block in blocks if block not in needed]
    window = _opening_window(statement)

    def part(block: Block) -> Part:
        if block not in parts:
            parts[block] = condition(context, block.items)
        return parts[block]

    def all_of(found: Sequence[Part]) -> Part | None:
        return joined("and", list(found)) if found else None

    blocks = _fold_scopes(context, blocks, parts)
    triggers = sorted(
        (b for b in blocks if b.kind in _TRIGGERS), key=lambda block: block.kind != "anchor"
    )
    for before, block in pairwise(triggers):
        if (
            block.kind == "once"
            and not block.joint.punctuation
            and not block.joint.link
            and (before in statement.front) == (block in statement.front)
        ):
            context.doubt("order", block.span)
    restarts = triggers[1:] and triggers[0].kind == "anchor" and triggers[0] in statement.back
    if restarts and triggers[1] in statement.front and any(i.times for i in triggers[1].items):
        context.doubt("two times", triggers[0].span)
    sources = [Fact(item.source, item.span, "") for item in demands if item.source]
    earlier = _otherwise(context, statement)
    context.memory.conditions = tuple(part(block) for block in blocks if block.kind != "unless")
    scope_part = all_of(
        [
            *earlier,
            *(part(b) for b in blocks if b.kind == "while"),
            *(Wrapped("not", part(b)) for b in statement.denied),
        ]
    )
    trigger = all_of([*map(part, triggers), *sources])
    exceptions = [part(block) for block in blocks if block.kind == "unless"]
    setting = Setting(
        triggered=bool(earlier or triggers or any(b.kind in _TRIGGERS for b in statement.denied))
        and not needed,
        conditional=bool(earlier or blocks or statement.denied or open_condition),
        after_event=any(_is_event(item) for block in triggers for item in block.items),
        given=tuple(item.fact.formula for block in blocks for item in block.items if item.fact),
        in_cycles=any(
            timings.is_run(context, t) for b in triggers for i in b.items for t in i.times
        ),
        meanwhile=bool(triggers) and all(map(_is_lasting_state, triggers)),
        lasting=any(block.kind == "once" for block in triggers),
    )
    for item in demands:
        exceeds = getattr(item.clause.test, "op", "") == ">"
        limited = (kinds.is_numeric(item.clause.test) and not exceeds) or any(
            time.kind not in ("for", "now", "exactly") and (time.high or time.vague)
            for time in item.times
        )
        if item.clause.modal == "may" and not (needed or is_negated(item.clause) or limited):
            context.doubt("permission", item.span)
        if (
            window
            and triggers
            and (time := next((t for t in item.times if t.frame == "next" and t.high), None))
        ):
            questions.ask_window_start(context, time, triggers[0].items[0].span)
    given = all_of([found for found in (scope_part, trigger) if found is not None])
    due_once = rhythms.bind(context, demands, given, recalled)
    rhythms.check_settling(context, demands)
    plain = len(demands) == 1 and not (exceptions or needed or window)
    if plain and (periodic := rhythms.periodic(context, demands[0], given)):
        return periodic
    if not setting.conditional and not needed and not sources:
        if not window and (staying := transitions.stays_until(context, demands)):
            return staying
        lasting = transitions.each_time(context, demands)
        return [lasting] if lasting else unconditional(context, demands, window)
    response = Demands(context, demands, setting).response()
    least = transitions.least_time(demands, triggers, response)
    at_start = all(map(is_timeless, demands)) and any(
        b.joint.guard and b.joint.guard.key.endswith(("start of", "beginning of")) for b in triggers
    )
    on_edge = (
        at_start
        or setting.on_edge
        or due_once
        or bool(least)
        or _held_from_edge(context, demands, triggers)
    )
    if trigger and not (on_edge or needed):
        _note_restart(context, response, trigger)
    rule = Rule(
        least or response,
        scope_part,
        trigger,
        joined("or", exceptions) if exceptions else None,
        on_edge=on_edge and trigger is not None,
        window=window and window_of(context, demands[0], window, "each"),
    )
    if needed:
        wanted = all_of([_precondition(context, block, part(block)) for block in needed])
        rule = rule._replace(link="iff" if needed[0].kind == "iff" else "only if", needed=wanted)
    return [rule]


def _held_from_edge(context: Context, demands: Sequence[Item], triggers: Sequence[Block]) -> bool:
    """Both "for 5 s after A" and "after A happens, … for 5 s" count from the start of A."""
    holds = [time for item in demands for time in item.times if time.kind == "for"]
    first = (t for item in demands for t in item.times if (t.kind, t.frame) == ("during", "first"))
    happens = bool(triggers) and all(i.clause.aspect == "act" for i in triggers[0].items)
    bans = (
        t
        for i in demands
        if happens and is_negated(i.clause)
        for t in i.times
        if t.kind == "within"
    )
    if any(t.anchored and "that" not in context.words(t.span) for t in (*holds, *first, *bans)):
        return True
    if len(triggers) != 1 or not any(time.high and time.frame != "past" for time in holds):
        return False
    (trigger,), due = triggers, any(time_of(item, timings.DEADLINES) for item in demands)
    after = trigger.joint.guard is not None and trigger.joint.guard.key == "after"
    item, *others = trigger.items
    ceased = item.fact is not None and isinstance(item.fact.formula, Not)  # "is closed"
    return after and (item.clause.aspect == "act" or ceased) and not (others or item.times or due)


def _note_restart(context: Context, response: Part, trigger: Part) -> None:
    timing = response.timing if isinstance(response, Timed) else None
    if not (timing and timing.kind == "each" and timing.span and timing.window.high):
        return
    if not isinstance(lower_part(trigger), Edge | Temporal):
        context.assume(
            f"“{context.words(timing.span)}” starts again for as long as the trigger holds."
            " To count from its start, write “for … after …”."
        )


def _fold_scopes(context: Context, blocks: list[Block], parts: dict[Block, Part]) -> list[Block]:
    """In "if A for 3 s while B", both hold for the 3 s."""
    for first, second in pairwise(blocks):
        follows = second.kind == "while" and not (second.joint.punctuation or second.joint.link)
        lasts = first.kind in _TRIGGERS and any(
            t.kind in timings.HOLDS for t in first.items[-1].times
        )
        if follows and lasts and first.span.end <= second.span.start <= first.span.end + 1:
            if first not in parts:
                parts[first] = condition(context, first.items)
            timed = parts[first]
            if isinstance(timed, Timed) and timed.waits:
                both = Joined("and", (timed.part, condition(context, second.items)))
                parts[first] = timed._replace(part=both)
                return [block for block in blocks if block is not second]
    return blocks


def _needed(context: Context, statement: Statement) -> list[Block]:
    """The conditions of "only if": without them the demand must not hold."""
    blocks = [block for block in statement.blocks if block.kind != "unless"]
    marked = next((block for block in blocks if block.only or block.kind == "iff"), None)
    items = (*statement.demands, *(item for block in blocks for item in block.items))
    only = next((item.marks["only"] for item in items if "only" in item.marks), None)
    if (
        marked is None
        and statement.back
        and any("only" in item.marks for item in statement.demands)
    ):
        marked = statement.back[0] if statement.back[0].kind != "unless" else None
    limits = all(
        kinds.is_numeric(item.clause.test) and item.clause.modal != "may"
        for item in statement.demands
    )
    late = next(
        (
            i.marks["only"]
            for b in blocks
            for i in b.items
            if "only" in i.marks and i.marks["only"].start >= b.span.start
        ),
        None,
    )
    if limits and late:
        context.asides.append(late)  # "below 140 N in manual mode only" gives the limit's scope
        return []
    if marked is None:
        if only:
            context.doubt("only", only)
        return []
    if limits and only and all(item.clause.aspect == "hold" for item in statement.demands):
        context.doubt("only", only)  # "stay below 3 m only while …" may give the limit's scope
    row = statement.back if marked in statement.back else statement.front
    return [block for block in row[row.index(marked) :] if block.kind != "unless"]


def _precondition(context: Context, block: Block, part: Part) -> Part:
    if block.kind != "once":
        return part
    clause = block.items[0].clause
    word = verb_of(clause.test)
    comes_and_goes = (
        clause.test is not None
        and not is_in(word, "completion")
        and (clause.object is None or is_in(word, "state"))
    )
    if comes_and_goes:
        scope.ask_still_holds(context, block)
        return part
    return Timed(part, Timing("once"))


def _is_lasting_state(block: Block) -> bool:
    guard = block.joint.guard
    states = all(
        not (_is_event(i) or i.times or kinds.is_numeric(i.clause.test)) for i in block.items
    )
    return guard is not None and guard.key == "whenever" and states


def _is_event(item: Item) -> bool:
    clause = item.clause
    return (
        clause.test is None
        or clause.aspect not in ("state", "hold")
        or is_in(verb_of(clause.test), "noticed_act")
    )


def _opening_window(statement: Statement) -> Time | None:
    """A window in front of a sentence covers all of it: "during the first 20 s, when …"."""
    first = statement.demands[0]
    start = (
        min(block.span.start for block in statement.front)
        if statement.front
        else first.clause.span.start
    )
    for item in (*(item for block in statement.front for item in block.items), first):
        for time in item.times:
            ranged = (time.low is not None and time.kind == "during") or (
                time.frame == "first" and not time.moment
            )
            if (
                ranged
                and statement.blocks
                and not time.anchored
                and (time.span.start < start or (not item.demanded and time.frame == "first"))
            ):
                item.times.remove(time)
                return time
    return None


def _look_back_from_ending(statement: Statement) -> None:
    """In "before A, B must have held in the last 10 s", A is the trigger."""
    for item in statement.demands:
        if (
            item.ending
            and item.ending.kind == "before"
            and any(time.frame == "past" for time in item.times)
        ):
            statement.back.append(Block("when", item.ending.items))
            item.ending = None


def _otherwise(context: Context, statement: Statement) -> list[Part]:
    """A sentence that opens with "otherwise" denies the last condition of the one before it."""
    items = (*(block.items[0] for block in statement.front), statement.demands[0])
    same = next((item.marks["likewise"] for item in items if "likewise" in item.marks), None)
    if same and not statement.blocks:  # "in this case" repeats them all
        if not context.memory.conditions:
            scope.ask_condition(context, same, "when")
        return list(context.memory.conditions)
    said = next(
        (
            item.marks.get("otherwise") or item.joint.span
            for item in items
            if "otherwise" in item.marks or item.joint.op == "otherwise"
        ),
        None,
    )
    if said is None or statement.denied:
        return []
    if not context.memory.conditions:
        context.doubt("unused word", said)
        return []
    *outer, last = context.memory.conditions
    return [*outer, Wrapped("not", last)]


def _points_back(context: Context, block: Block, blocks: Sequence[Block]) -> bool:
    """In "if A, B within 2 s of detection", the last words only name the trigger again."""
    clause = block.items[0].clause
    noun = clause.subject
    others = [
        item
        for other in blocks
        if other is not block and other.kind in _TRIGGERS
        for item in other.items
    ]
    if block.kind != "anchor" or len(block.items) > 1 or not others or not isinstance(noun, Noun):
        return False
    repeats = any(
        item.fact and block.items[0].fact and item.fact.formula == block.items[0].fact.formula
        for item in others
    )
    timed_condition = any(time.anchored for item in others for time in item.times)
    plain = (
        clause.test is None
        and len(noun.words) == 1
        and not noun.tail
        and is_in(noun.head, "trigger_noun")
    )
    if not repeats and not (
        plain and (noun.determiner in ("", "the", "its", "this", "that") and not timed_condition)
    ):
        return False
    if not repeats:
        context.signals[:] = [use for use in context.signals if use.span != clause.span]
        context.notes[:] = [note for note in context.notes if note.span != clause.span]
    context.assume(f"“{context.words(clause.span)}” means the trigger.")
    return True
