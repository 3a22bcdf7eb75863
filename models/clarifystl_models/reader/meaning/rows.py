"""A row of demands: which times and conditions belong to which of them."""

from __future__ import annotations

from dataclasses import dataclass, field

from clarifystl_models.analysis import AMBIGUOUS_SEMANTIC, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, at
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.atoms import is_negated
from clarifystl_models.reader.meaning.conditions import Conditions
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.meaning.duties import Duty, is_action
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.shapes import is_bare_noun, is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Chain,
    Change,
    Clause,
    Guard,
    Happening,
    Link,
    Mark,
    Modifier,
    Noun,
    Nouns,
    Predicate,
    Range,
    Restricted,
    Same,
    State,
    Time,
    VagueGuard,
    Word,
    all_clauses,
    alone,
)

_BOTH = r"\bboth\b|\ball\b|\beach\b|whole|together|everything"
_ONLY = r"\bonly\b|\bjust\b|\balone\b"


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
        self._anchors: dict[int, Guard] = {}

    def read(self, clauses: list[Clause], links: list[Link]) -> Row:
        row = self._row
        clauses = self._spread_negation(clauses, links)
        clauses, links = _with_extras(clauses, links)
        row.front = clauses[0].front
        self._stated = [m for c in clauses for m in c.modifiers if isinstance(m, Guard)]
        shared = self._take_window(clauses[0].front)
        clauses[0] = clauses[0]._replace(front=tuple(m for m in row.front if isinstance(m, Mark)))
        for index, clause in enumerate(clauses):
            link = links[index - 1] if index else None
            duty = self._duty(clause)
            if link and self._continue(duty):
                continue
            row.duties.append(duty)
            row.links += [link] if link else []
        self._share(shared)
        self._chain_in_order()
        return row

    def _take_window(self, front: tuple[Modifier, ...]) -> list[Modifier]:
        rest: list[Modifier] = []
        triggered = False
        for modifier in front:
            if isinstance(modifier, Time) and modifier.anchor is None and not triggered:
                counted = modifier.frame == "first" or modifier.kind in ("during", "between")
                if counted and modifier.frame in ("", "first") and self._row.window is None:
                    self._row.window = modifier
                    continue
            triggered |= isinstance(modifier, Guard) and modifier.kind in ("when", "once")
            rest.append(modifier)
        return rest

    def _spread_negation(self, clauses: list[Clause], links: list[Link]) -> list[Clause]:
        """ "Shall not open or close" forbids both; "shall not open and close" is in doubt."""
        context = self._context
        for index, link in enumerate(links):
            before, after = clauses[index], clauses[index + 1]
            shares_modal = after.subject is before.subject and not _has_modal(context, after)
            if before.negation and shares_modal and not after.negation:
                if link.op == "or":
                    clauses[index + 1] = after._replace(negation=before.negation)
                    links[index] = link._replace(op="and")
                elif context.words(link.span) == "and" and not isinstance(
                    after.predicate.test, Same
                ):
                    self._ask_negation(link, after)
        return clauses

    def _ask_negation(self, link: Link, after: Clause) -> None:
        said = self._context.words(after.predicate.span)
        choices = (
            Choice(f"it must {said}", ((link.span, "and shall"),), _ONLY),
            Choice("it must do neither", ((link.span, "or"),), r"neither|none|each|both"),
        )
        self._context.doubt(
            Gap(AMBIGUOUS_SEMANTIC, link.span, f"Does “not” also cover “{said}”?", None, choices)
        )

    def _duty(self, clause: Clause) -> Duty:
        clause, guards = self._conditions_in_subject(clause)
        previous = self._row.duties[-1] if self._row.duties else None
        if (
            isinstance(clause.predicate.target, Restricted)
            and clause.predicate.target.clause.predicate.verb
        ):
            raise NoReadingError(
                clause.predicate.target.span, "Give this condition a clause of its own."
            )
        if previous and _repeats(clause, previous):
            formula = previous.formula
        else:
            formula = self._conditions.atoms.literal(clause, edges=False)
        duty = Duty(clause, formula, guards=guards)
        for modifier in clause.modifiers:
            self._add(duty, modifier)
        return duty

    def _conditions_in_subject(self, clause: Clause) -> tuple[Clause, list[Guard]]:
        subject, predicate = clause.subject, clause.predicate
        guards = []
        supplied = (
            isinstance(predicate.test, State)
            and predicate.test.word in (*words("have_verb"), "available", "present")
            and predicate.target is None
        )
        if (
            isinstance(subject, Restricted)
            and supplied
            and subject.clause.predicate.verb is None
            and predicate.test.word not in ("detect", "report", "indicate")
        ):
            held = subject.clause.predicate._replace(span=predicate.span, negated=predicate.negated)
            return clause._replace(
                subject=subject.noun, predicate=held
            ), guards  # "a flow of 5 L/min shall be kept"
        if isinstance(subject, Restricted):
            measured = (
                is_numeric(subject.clause.predicate.test) and subject.clause.predicate.verb is None
            )
            acts = predicate.target is not None and (
                measured or kinds.is_event(subject.noun) or bool(subject.clause.back)
            )
            kind = (
                "when"
                if acts or (subject.clause.finite and subject.clause.predicate.aspect != "state")
                else "while"
            )
            if (
                isinstance(predicate.test, Same) and not self._row.duties
            ):  # "a current above 5 A shall not last …"
                held = subject.clause.predicate._replace(
                    aspect="hold", span=predicate.span, negated=predicate.negated
                )
                return clause._replace(
                    subject=subject.noun._replace(determiner=""), predicate=held
                ), guards
            running = getattr(subject.clause.predicate.test, "word", "") in ("run", "operate")
            if not (
                running
                and not subject.clause.predicate.test.tail
                and any(isinstance(m, Guard) for m in clause.middle)
            ):  # "running in X mode"
                guards.append(_guard(kind, alone(subject.clause)))
            clause = clause._replace(subject=None if acts else subject.noun)
        elif isinstance(subject, Happening) and predicate.target is not None:
            guards.append(_guard("when", subject.chain))
            clause = clause._replace(subject=None)
        elif (
            isinstance(subject, Nouns)
            and predicate.target is not None
            and any(_is_cause(noun, predicate) for noun in subject.items)
        ):
            guards.append(_guard("when", alone(_as_clause(subject))))
            clause = clause._replace(subject=None)
        elif (
            isinstance(subject, Noun)
            and predicate.target is not None
            and _is_cause(subject, predicate)
        ):
            cause = subject._replace(determiner="") if subject.determiner == "no" else subject
            guards.append(_guard("when", alone(_as_clause(cause))))
            if subject.determiner != "no":
                clause = clause._replace(subject=None)
        elif isinstance(subject, Noun) and _holds_condition(subject, predicate):
            guards.append(_guard("while", alone(_as_clause(subject))))
            clause = clause._replace(subject=subject._replace(tail=()))
        if isinstance(predicate.test, Change):
            test = predicate.test
            before = clause._replace(
                predicate=predicate._replace(test=test.source, aspect="state", modifiers=()),
                front=(),
                middle=(),
                back=(),
                negation=None,
            )
            if not isinstance(test.target, Bound | Range) and not (
                isinstance(test.source, State)
                and test.source.word in ("true", "false", "on", "off")
            ):
                guards.append(_guard("while", alone(before)))
        return clause, guards

    def _add(self, duty: Duty, modifier: Modifier) -> None:
        match modifier:
            case Aside():
                self._context.aside.append(modifier.span)
            case VagueGuard():
                self._row.vague += [modifier] if modifier not in self._row.vague else []
            case Mark(kind="sooner"):
                duty.sooner = True
            case Mark(kind="only"):
                duty.only = modifier.span
            case Mark(kind="fails" | "rises" | "falls"):
                raise NoReadingError(modifier.span, "This can only be said of comparisons.")
            case Guard(kind="until" | "before"):
                if duty.end:
                    raise NoReadingError(modifier.span, "This clause has two ends.")
                duty.end = modifier
            case Guard(kind="since"):
                raise NoReadingError(modifier.span, "“Since” cannot be read here.")
            case Guard():
                duty.guards.append(
                    modifier._replace(kind="while") if modifier.kind == "with" else modifier
                )
            case Time():
                duty.add(self._anchored(duty, modifier))

    def _anchored(self, duty: Duty, time: Time) -> Time:
        """ "Within 2 s of X" makes X a trigger, unless it restates one or names an earlier demand."""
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
            self._anchors[id(time)] = _guard("when", time.anchor)
        duty.guards.append(self._anchors[id(time)])
        return time

    def _restates(self, anchor: Chain) -> bool:
        clause = next(anchor.clauses())
        stated = [guard for guard in self._stated if guard.kind in ("when", "once")]
        if (
            not stated
            or anchor.links
            or not is_bare_noun(clause)
            or not isinstance(clause.subject, Noun)
        ):
            return False
        noun = clause.subject
        said = {
            analyse(word).lemma
            for g in stated
            for word in self._context.words(g.span).lower().split()
        }
        own = {words("nominal").get(t.key, analyse(t.key).lemma) for t in noun.words}
        generic = len(noun.words) == 1 and noun.head in words("trigger_noun")
        return not noun.tail and (generic or own <= said)

    def _continue(self, duty: Duty) -> bool:
        """ "… and stay so for 5 s" lengthens the duty before it."""
        before = self._row.duties[-1]
        lasts = duty.hold or duty.end or duty.period or duty.clause.predicate.aspect == "hold"
        if (
            duty.formula != before.formula
            or duty.deadline
            or not lasts
            or before.hold
            or before.end
        ):
            return False
        whiles = [g for g in duty.guards if g.kind == "while"]
        if whiles and not duty.end and not duty.hold:
            duty.end = whiles[0]
            duty.guards.remove(whiles[0])
        before.hold, before.end, before.period = duty.hold, duty.end, duty.period or before.period
        before.stays, before.sooner = True, duty.sooner
        before.guards += [
            guard for guard in duty.guards if all(guard is not g for g in before.guards)
        ]
        return True

    def _share(self, front: list[Modifier]) -> None:
        duties = self._row.duties
        if len(duties) > 1:
            self._share_guards(
                any(isinstance(m, Guard) or getattr(m, "anchor", None) for m in front)
            )
        for duty in duties:
            for modifier in front:
                if (
                    isinstance(modifier, Time)
                    and duty is not duties[0]
                    and duty.deadline
                    and modifier.kind in ("within", "under")
                ):
                    duty.guards += (
                        [self._anchors[id(modifier)]] if id(modifier) in self._anchors else []
                    )
                else:
                    self._add(duty, modifier)
        if len(duties) > 1:
            self._share_times()
            if not any(duty.timed for duty in duties):
                duties[0].row_end = at(duties[-1].clause.predicate.span.end)

    def _share_guards(self, has_front: bool) -> None:
        """A condition at either end covers the clauses that have none of their own."""
        duties = self._row.duties
        first, last = duties[0], duties[-1]
        bare = [duty for duty in duties if not duty.guards]
        if len(bare) != len(duties) - 1:
            return
        if last.guards:
            one_subject = all(duty.clause.subject is first.clause.subject for duty in duties)
            covers = (
                all(g.kind == "unless" or g in self._anchors.values() for g in last.guards)
                or one_subject
            )
            if has_front and not all(g.kind == "unless" for g in last.guards):
                return
            if not covers and not self._row.links[-1].loose:
                self._ask_guard_scope(last.guards[0])
            elif not covers:
                return
            for duty in bare:
                duty.guards, duty.only = list(last.guards), last.only or first.only
        elif first.guards and not has_front:
            for duty in bare:
                if (
                    duty.clause.subject is first.clause.subject
                    or duty.timed
                    or is_action(duty.clause)
                ):
                    duty.guards, duty.only = list(first.guards), first.only

    def _ask_guard_scope(self, guard: Guard) -> None:
        context, row = self._context, self._row
        said, last = context.words(guard.span), row.duties[-1].clause
        start = row.duties[0].clause.span.start
        choices = (
            Choice("all of them", ((at(start), f"{said}, "), (guard.span, "")), _BOTH),
            Choice(
                "only the last",
                ((at(row.links[-1].span.start - 1), ","),),
                _ONLY,
                context.words(last.span),
            ),
        )
        question = f"Does “{said}” cover only the last demand, or all of them?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, guard.span, question, None, choices))

    def _share_times(self) -> None:
        duties = self._row.duties
        first, last = duties[0], duties[-1]
        same_subject = [
            duty
            for duty in duties[1:]
            if not duty.timed and not _has_modal(self._context, duty.clause)
        ]
        for time in (m for m in first.clause.middle if isinstance(m, Time)):
            for duty in same_subject:  # "shall immediately open A and close B"
                duty.add(time)
        untimed = [duty for duty in duties[:-1] if not duty.timed and not duty.always]
        times = [
            m
            for m in last.clause.back
            if (isinstance(m, Time) and m in (last.deadline, last.hold, last.period))
            or (isinstance(m, Time) and m.anchor)
        ]
        if (
            last.end
            and last.end in last.clause.back
            and not last.stays
            and untimed == duties[:-1]
            and not times
        ):
            for duty in untimed:
                duty.end = last.end
        if not times or len(untimed) < len(duties) - 1 or (last.stays and not last.deadline):
            return
        time = times[0]
        ordered = self._row.links[-1].op == "then"
        both = time.shared or any(
            isinstance(m, Mark) and m.kind == "both" for m in first.clause.modifiers
        )
        both |= getattr(first.clause.subject, "determiner", "") in ("both", "both the")
        either = all(link.op == "or" for link in self._row.links)
        if not (both or either or time.kind == "now" or time.vague):
            if ordered or (
                self._row.links[-1].loose and not all(is_action(d.clause) for d in untimed)
            ):
                return
            self._ask_time_scope(time)
        for duty in untimed:
            duty.add(last.deadline or last.hold or last.period or time)

    def _ask_time_scope(self, time: Time) -> None:
        context, duties = self._context, self._row.duties
        said = context.words(Span(time.span.start, time.high.span.end) if time.high else time.span)
        last = context.words(
            Span(duties[-1].clause.span.start, duties[-1].clause.predicate.span.end)
        )
        at_once = tuple(
            (at(duty.clause.predicate.span.end), " immediately") for duty in duties[:-1]
        )
        word = "both" if len(duties) == 2 else "all"
        choices = (
            Choice(f"{word} {said}", ((at(time.span.start - 1), f", {word}"),), _BOTH),
            Choice(
                f"only “{last}”; the rest at once", at_once, rf"{_ONLY}|immediate|at once", last
            ),
        )
        question = f"Does “{said}” cover only “{last}”, or what comes before it too?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, choices))

    def _chain_in_order(self) -> None:
        """ "A, and then B within a further 5 s": B's deadline counts from A."""
        row = self._row
        for index in reversed(range(len(row.links))):
            link, before, after = row.links[index], row.duties[index], row.duties[index + 1]
            time = after.deadline
            further = time is not None and time.frame == "further"
            if link.op == "until_then":
                raise NoReadingError(link.span, "This can only be said of comparisons.")
            if link.op == "then" and not further:
                if before.hold or before.end:
                    further = True
                elif (
                    time is not None
                    and time.high is not None
                    and time.frame not in ("trigger", "restated")
                    and time.anchor is None
                ):
                    self._ask_start(link, before, time)
                further |= time is None or time.high is None
            if further:
                if before.hold or before.end:
                    raise NoReadingError(
                        link.span,
                        "What follows a demand that lasts needs a sentence of its own, with its own trigger.",
                    )
                before.next = row.duties.pop(index + 1)
                del row.links[index]

    def _ask_start(self, link: Link, before: Duty, time: Time) -> None:
        context = self._context
        earlier = context.words(
            Span(
                before.clause.subject.span.start
                if before.clause.subject
                else before.clause.span.start,
                before.clause.predicate.span.end,
            )
        )
        choices = (
            Choice(
                f"from “{earlier}”",
                ((at(time.span.end), " after that"),),
                r"after that|further|previous|first (?:step|action)",
                earlier,
            ),
            Choice(
                "from the trigger",
                ((at(time.span.end), " of the trigger"),),
                r"trigger|same (?:start|event|point)|total|overall|\bboth\b",
                " ".join(context.words(g.chain.span) for g in self._stated),
            ),
        )
        question = f"Does “{context.words(time.span)}” count from the trigger, or from “{earlier}”?"
        context.doubt(Gap(AMBIGUOUS_SEMANTIC, time.span, question, None, choices))


def _guard(kind: str, chain: Chain) -> Guard:
    return Guard(kind, chain, chain.span, Word("", "", chain.span))


def _has_modal(context: Context, clause: Clause) -> bool:
    """Whether the clause has a modal of its own, and not one that it shares."""
    said = context.words(Span(clause.span.start, clause.predicate.span.start)).lower().split()
    return any(word in words("modal") for word in said)


def _as_clause(noun: Noun | Nouns) -> Clause:
    return Clause(noun, Predicate(occurs(noun.span), "state", noun.span), noun.span, finite=False)


def _holds_condition(subject: Noun, predicate: Predicate) -> bool:
    """ "A tram on street track", "a truck with raised forks": only some of them are meant."""
    limiting = [
        noun
        for preposition, noun in subject.tail
        if preposition not in ("of", "for", "to", "from", "between", "and")
    ]
    if not limiting or kinds.is_measure(subject):
        return False
    acts = predicate.target is not None and any(noun.determiner != "the" for noun in limiting)
    return acts or subject.determiner in ("a", "an", "any", "each", "every")


def _is_cause(subject: Noun, predicate: Predicate) -> bool:
    """ "A fault shall trip the breaker": the subject is the trigger, and not one who acts."""
    causes = predicate.verb is not None and predicate.verb.key in ("cause", "result in", "lead to")
    if not subject.words or kinds.is_event(subject):
        return bool(subject.words)
    first = subject.words[0].key
    described = (
        first in words("plain_state")
        or first in words("graded")
        or (first.endswith("ed") and analyse(first).known)
    )
    described |= (
        not subject.determiner
        and first.endswith("ing")
        and analyse(first).lemma in words("handling")
    )
    if predicate.verb is not None and predicate.verb.key == "lead to":
        return True
    return subject.determiner != "the" and (causes or (described and len(subject.words) > 1))


def _repeats(clause: Clause, before: Duty) -> bool:
    """ "… and stay so", or "… and remain on" after "start"."""
    test, subject = clause.predicate.test, clause.predicate.target or clause.subject
    refers = subject is before.clause.subject or (
        isinstance(subject, Noun)
        and (bool(subject.pronoun) or subject.determiner in ("this", "that"))
    )
    earlier_noun = before.clause.predicate.target or before.clause.subject
    if (
        isinstance(subject, Noun)
        and isinstance(earlier_noun, Noun)
        and subject.determiner == "the"
        and len(subject.words) == 1
    ):
        refers |= subject.head == earlier_noun.head  # "… a tone alarm. The alarm shall last …"
    if not refers or is_negated(clause):
        return False
    if isinstance(test, Same):
        return True
    earlier = before.clause.predicate.test
    if (
        not isinstance(test, State)
        or not isinstance(earlier, State)
        or clause.predicate.aspect != "hold"
    ):
        return False
    state, known = (
        words("state").get(test.word, test.word),
        words("state").get(earlier.word, earlier.word),
    )
    if state.lstrip("!") in ("on", "active", "running") and known.lstrip("!") not in (
        "open",
        "locked",
    ):
        return state.startswith("!") == known.startswith("!")
    return state == known


def _same_subject(anchor: Chain, clause: Clause) -> bool:
    named, earlier = next(all_clauses(anchor)).subject, clause.predicate.target or clause.subject
    if not isinstance(named, Noun) or not isinstance(earlier, Noun):
        return False
    keys = [token.key for token in named.words if token.key not in words("nominal")]
    return bool(named.pronoun) or (
        bool(keys) and keys == [token.key for token in earlier.words][-len(keys) :]
    )


def _with_extras(clauses: list[Clause], links: list[Link]) -> tuple[list[Clause], list[Link]]:
    """ "… shall run with a jitter below 1 ms" demands the limit; the verb only says of what."""
    clause = clauses[0]
    extra = next((m for m in clause.back if isinstance(m, Guard) and m.kind == "with"), None)
    if extra is None or len(clauses) > 1 or not isinstance(clause.predicate.test, State):
        return clauses, links
    rest = tuple(m for m in clause.back if m is not extra)
    limits = [limit._replace(modal=clause.modal) for limit in extra.chain.clauses()]
    triggered = any(isinstance(m, Guard) and m.kind in ("when", "once") for m in clause.modifiers)
    times = [m for m in rest if isinstance(m, Time)]
    if triggered or is_negated(clause) or any(time.kind not in ("every", "rate") for time in times):
        raise NoReadingError(
            extra.span, "It is not clear whether this is a condition or a second demand."
        )
    if times:
        return [clause._replace(back=rest), *limits], [
            Link("and", extra.span, True),
            *extra.chain.links,
        ]
    aside = Aside(clause.predicate.span)
    limits[0] = limits[0]._replace(front=(*clause.front, *clause.middle, *rest, aside))
    return limits, list(extra.chain.links)
