"""A row of demands: each becomes a duty, with the times and conditions that belong to it."""

from __future__ import annotations

from dataclasses import dataclass, field

from clarifystl_models.reader.gaps import at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.clauses import is_negated
from clarifystl_models.reader.meaning.conditions import EVENT_GUARDS, Conditions
from clarifystl_models.reader.meaning.context import ONLY_OF_COMPARISONS, Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty
from clarifystl_models.reader.meaning.hidden_conditions import implicit_guard, take_conditions
from clarifystl_models.reader.meaning.negation_questions import ask_negated_verbs
from clarifystl_models.reader.meaning.scope_questions import ask_step_start
from clarifystl_models.reader.meaning.sharing import has_own_modal, share_guards, share_times
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import guards_in, is_bare_noun, times_in, topic
from clarifystl_models.reader.syntax import (
    Aside,
    Chain,
    Clause,
    Guard,
    Link,
    Mark,
    Modifier,
    Noun,
    Place,
    Restricted,
    Same,
    State,
    Subject,
    Time,
    VagueGuard,
)


@dataclass(slots=True)
class Row:
    duties: list[Duty] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    front: tuple[Modifier, ...] = ()
    window: Time | None = None  # counts from the start, and covers the whole statement
    vague: list[VagueGuard] = field(default_factory=list)


def read_row(
    context: Context, conditions: Conditions, clauses: list[Clause], links: list[Link]
) -> Row:
    return _RowReader(context, conditions).read(clauses, links)


class _RowReader:
    def __init__(self, context: Context, conditions: Conditions) -> None:
        self._context, self._conditions = context, conditions
        self._row = Row()
        self._stated: list[Guard] = []
        self._anchors: dict[int, Guard] = {}  # the trigger in each "within 2 s of X", by identity

    def read(self, clauses: list[Clause], links: list[Link]) -> Row:
        row = self._row
        self._spread_negation(clauses, links)
        clauses, links = _with_extras(clauses, links)
        row.front = clauses[0].front
        self._stated = [guard for clause in clauses for guard in guards_in(clause.modifiers)]
        shared = self._take_window(row.front)
        clauses[0] = clauses[0]._replace(front=tuple(m for m in row.front if isinstance(m, Mark)))
        row.duties.append(self._duty(clauses[0]))
        for link, clause in zip(links, clauses[1:], strict=False):
            duty = self._duty(clause)
            if _lengthens(duty, row.duties[-1]):
                _merge(duty, row.duties[-1])
            else:
                row.duties.append(duty)
                row.links.append(link)
        self._share(shared)
        self._chain_in_order()
        return row

    def _take_window(self, front: tuple[Modifier, ...]) -> list[Modifier]:
        """The opening modifiers, less a window that stands before every trigger."""
        for index, modifier in enumerate(front):
            if isinstance(modifier, Guard) and modifier.kind in EVENT_GUARDS:
                break
            if isinstance(modifier, Time) and _counts_from_start(modifier):
                self._row.window = modifier
                return [*front[:index], *front[index + 1 :]]
        return list(front)

    def _spread_negation(self, clauses: list[Clause], links: list[Link]) -> None:
        """To "not open or close" forbids both; to "not open and close" is in doubt."""
        context = self._context
        for index, link in enumerate(links):
            before, after = clauses[index], clauses[index + 1]
            if not before.negation or after.negation:
                continue
            if after.subject is not before.subject or has_own_modal(context, after):
                continue
            if link.op == "or":
                clauses[index + 1] = after._replace(negation=before.negation)
                links[index] = link._replace(op="and")
            elif context.words(link.span) == "and" and not isinstance(after.predicate.test, Same):
                ask_negated_verbs(context, link, after)

    def _duty(self, clause: Clause) -> Duty:
        earlier = self._row.duties
        clause, guards = take_conditions(clause, opens_row=not earlier)
        target = clause.predicate.target
        if isinstance(target, Restricted) and target.clause.predicate.verb:
            raise NoReadingError(target.span, "Give this condition a clause of its own.")
        if earlier and _repeats(clause, earlier[-1].clause):
            formula = earlier[-1].formula
        else:
            formula = self._conditions.atoms.literal(clause, edges=False)
        duty = Duty(clause, formula, guards=guards)
        for modifier in clause.modifiers:
            self._add(duty, modifier)
        return duty

    def _add(self, duty: Duty, modifier: Modifier) -> None:
        match modifier:
            case Aside():
                self._context.aside.append(modifier.span)
            case VagueGuard() if modifier not in self._row.vague:
                self._row.vague.append(modifier)
            case Mark(kind="sooner"):
                duty.sooner = True
            case Mark(kind="only"):
                duty.only = modifier.span
            case Mark(kind="fails" | "rises" | "falls"):
                raise NoReadingError(modifier.span, ONLY_OF_COMPARISONS)
            case Guard(kind="until" | "before"):
                if duty.end:
                    raise NoReadingError(modifier.span, "This clause has two ends.")
                duty.end = modifier
            case Guard(kind="since"):
                raise NoReadingError(modifier.span, "“Since” cannot be read here.")
            case Guard(kind="with"):
                duty.guards.append(modifier._replace(kind="while"))
            case Guard():
                duty.guards.append(modifier)
            case Time():
                duty.add(self._anchored(duty, modifier))

    def _anchored(self, duty: Duty, time: Time) -> Time:
        """In "within 2 s of X", X is a trigger, unless it restates one or is an earlier demand."""
        if time.anchor is None:
            return time
        if self._restates(time.anchor):
            self._context.used.append(time.anchor.span)
            return time._replace(anchor=None, frame="restated")
        if id(time) not in self._anchors:
            earlier = self._row.duties[-1] if self._row.duties else None
            if earlier and earlier is not duty and _same_subject(time.anchor, earlier.clause):
                self._context.used.append(time.anchor.span)
                return time._replace(anchor=None, frame="further")
            self._anchors[id(time)] = implicit_guard("when", time.anchor)
        duty.guards.append(self._anchors[id(time)])
        return time

    def _restates(self, anchor: Chain) -> bool:
        clause = next(anchor.clauses())
        noun, stated = clause.subject, guards_in(self._stated, *EVENT_GUARDS)
        if not stated or anchor.links or not is_bare_noun(clause):
            return False
        if not isinstance(noun, Noun) or noun.tail:
            return False
        if len(noun.words) == 1 and noun.head in words("trigger_noun"):
            return True
        said = " ".join(self._context.words(guard.span) for guard in stated).lower().split()
        own = {words("nominal").get(t.key, analyse(t.key).lemma) for t in noun.words}
        return own <= {analyse(word).lemma for word in said}

    def _share(self, front: list[Modifier]) -> None:
        """The opening modifiers go to every duty; those of one duty may go to its neighbours."""
        duties, links = self._row.duties, self._row.links
        if links:
            opened = bool(guards_in(front)) or any(time.anchor for time in times_in(front))
            anchors = list(self._anchors.values())
            share_guards(self._context, duties, links, anchors, opened=opened)
        for duty in duties:
            for modifier in front:
                is_deadline = isinstance(modifier, Time) and modifier.kind in ("within", "under")
                if not (is_deadline and duty.deadline and duty is not duties[0]):
                    self._add(duty, modifier)
                elif anchor := self._anchors.get(id(modifier)):
                    duty.guards.append(anchor)  # it keeps its own deadline, but shares the trigger
        if links:
            share_times(self._context, duties, links)
            if not any(duty.timed for duty in duties):
                duties[0].row_end = at(duties[-1].clause.predicate.span.end)

    def _chain_in_order(self) -> None:
        """In "A, and then B within a further 5 s", B's deadline counts from A."""
        row = self._row
        for index in reversed(range(len(row.links))):
            link, before = row.links[index], row.duties[index]
            if link.op == "until_then":
                raise NoReadingError(link.span, ONLY_OF_COMPARISONS)
            if not self._follows(before, link, row.duties[index + 1].deadline):
                continue
            if before.lasts:
                reason = "What follows a demand that lasts needs a sentence of its own"
                raise NoReadingError(link.span, f"{reason}, with its own trigger.")
            before.next = row.duties.pop(index + 1)
            del row.links[index]

    def _follows(self, before: Duty, link: Link, deadline: Time | None) -> bool:
        """Whether the duty after the link, which has this deadline, counts from the one before."""
        if deadline and deadline.frame == "further":
            return True
        if link.op != "then":
            return False
        if before.lasts or deadline is None or deadline.high is None:
            return True
        if deadline.frame not in ("trigger", "restated") and deadline.anchor is None:
            ask_step_start(self._context, before.clause, deadline, self._stated)
        return False


def _counts_from_start(time: Time) -> bool:
    ranged = not time.frame and time.kind in ("during", "between")
    return time.anchor is None and (time.frame == "first" or ranged)


def _lengthens(duty: Duty, before: Duty) -> bool:
    """As in "… and stay so for 5 s"."""
    if duty.formula != before.formula or duty.deadline or before.lasts:
        return False
    return bool(duty.lasts or duty.period or duty.clause.predicate.aspect == "hold")


def _merge(duty: Duty, before: Duty) -> None:
    if not duty.lasts and (whiles := guards_in(duty.guards, "while")):
        duty.end = whiles[0]
        duty.guards.remove(whiles[0])
    before.hold, before.end, before.period = duty.hold, duty.end, duty.period or before.period
    before.stays, before.sooner = True, duty.sooner
    before.guards += [guard for guard in duty.guards if all(guard is not g for g in before.guards)]


def _repeats(clause: Clause, before: Clause) -> bool:
    """As in "… and stay so", or "… and remain on" after "start"."""
    if not _refers_to(topic(clause), before) or is_negated(clause):
        return False
    test, earlier = clause.predicate.test, before.predicate.test
    if isinstance(test, State) and isinstance(earlier, State):
        return clause.predicate.aspect == "hold" and _same_state(test, earlier)
    return isinstance(test, Same)


def _refers_to(subject: Subject | None, before: Clause) -> bool:
    if subject is before.subject:
        return True
    if not isinstance(subject, Noun):
        return False
    if subject.pronoun or subject.determiner in ("this", "that"):
        return True
    # "… a tone alarm. The alarm shall last …"
    earlier, short = topic(before), subject.determiner == "the" and len(subject.words) == 1
    return short and isinstance(earlier, Noun) and subject.head == earlier.head


def _same_state(test: State, earlier: State) -> bool:
    state, known = (words("state").get(said.word, said.word) for said in (test, earlier))
    is_general = state.lstrip("!") in ("on", "active", "running")
    if is_general and known.lstrip("!") not in ("open", "locked"):
        return state.startswith("!") == known.startswith("!")
    return state == known


def _same_subject(anchor: Chain, clause: Clause) -> bool:
    named, earlier = next(anchor.clauses()).subject, topic(clause)
    if not isinstance(named, Noun) or not isinstance(earlier, Noun):
        return False
    keys = [token.key for token in named.words if token.key not in words("nominal")]
    ends_alike = bool(keys) and keys == [token.key for token in earlier.words[-len(keys) :]]
    return bool(named.pronoun) or ends_alike


def _with_extras(clauses: list[Clause], links: list[Link]) -> tuple[list[Clause], list[Link]]:
    """To "run with a jitter below 1 ms" demands the limit; the verb only says of what."""
    clause = clauses[0]
    extras = guards_in(clause.back, "with")
    if not extras or not isinstance(clause.predicate.test, State):
        return clauses, links
    if len(clauses) > 1 and clauses[1].predicate.verb is not None:
        return clauses, links
    extra = extras[0]
    rest = tuple(m for m in clause.back if m is not extra)
    limits = [limit._replace(modal=clause.modal) for limit in extra.chain.clauses()]
    triggered, times = guards_in(clause.modifiers, *EVENT_GUARDS), times_in(rest)
    timed = any(time.kind not in ("every", "rate") for time in times)
    if triggered or timed or is_negated(clause) or len(clauses) > 1:
        reason = "It is not clear whether this is a condition or a second demand."
        raise NoReadingError(extra.span, reason)
    if times:
        link = Link("and", extra.span, loose=True)
        return [clause._replace(back=rest), *limits], [link, *extra.chain.links]
    if place := next((m for m in rest if isinstance(m, Place)), None):
        raise NoReadingError(place.span, "If this is a condition, put it first, with a comma.")
    aside = Aside(clause.predicate.span)
    limits[0] = limits[0]._replace(front=(*clause.front, *clause.middle, *rest, aside))
    return limits, list(extra.chain.links)
