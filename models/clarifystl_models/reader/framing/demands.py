"""Demands: each gets its temporal operators, counted from its trigger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from clarifystl_models import units
from clarifystl_models.reader.frame import (
    Ended,
    Fact,
    Joined,
    Part,
    Timed,
    Timing,
    Wrapped,
    joined,
)
from clarifystl_models.reader.framing import sequences, timings
from clarifystl_models.reader.framing.clauses import quantified, wrapped
from clarifystl_models.reader.framing.conditions import backwards, end_of
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.framing.rows import group
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Clause,
    Group,
    Noun,
    State,
    Test,
    Tests,
    Time,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.lower import lower_part
from clarifystl_models.reader.questions import scope
from clarifystl_models.reader.questions import times as questions
from stl_grammar.tree import UNBOUNDED, Compare, Formula, Junction, Until, negation

_LENGTHLESS = ("now", "eventually")


@dataclass(slots=True)
class Setting:
    """What the conditions of a statement mean for its demands."""

    triggered: bool = False  # an action then needs a deadline
    conditional: bool = False
    after_event: bool = False  # the trigger is an event, and not a state
    meanwhile: bool = False  # it is "whenever" something is in a state
    lasting: bool = False  # it is a point after which a demand may hold for ever: "once"
    in_cycles: bool = False  # the trigger is so many cycles in a row
    on_edge: bool = False  # set where a held trigger would restart its own clock
    given: tuple[Formula, ...] = ()  # the facts of the conditions


def verb_of(test: Test | None) -> str:
    return test.word if isinstance(test, State) else ""


def is_action(clause: Clause, *, after_event: bool = False) -> bool:
    """An action takes time to happen; a state holds at once."""
    word = verb_of(clause.test)
    if clause.aspect == "hold" or clause.verb is None or is_negated(clause) or clause.event:
        return False
    if clause.auxiliary and clause.auxiliary.perfect and not clause.modal:
        return False  # "a fault has occurred"
    if clause.aspect == "state":
        return (after_event and is_in(word, "state_or_act")) or _is_passive_action(clause.test)
    if (
        word == "have"
        and isinstance(clause.object, Noun)
        and is_in(clause.object.head, "indicator")
    ):
        return True
    return not is_in(word, "lasting_act")


def _is_passive_action(test: Test | None) -> bool:
    if isinstance(test, Tests):
        return any(map(_is_passive_action, test.items))
    if not isinstance(test, State) or not test.verbal or test.written.lower().endswith("ing"):
        return False
    return not is_in(test.word, "stative", "lasting_act")


def time_of(item: Item, kinds: frozenset[str]) -> Time | None:
    """Of two, one with a length counts for more than "immediately"."""
    found = [time for time in item.times if time.kind in kinds and not timings.is_quantified(time)]
    return min(found, key=lambda time: time.high is None, default=None)


def _ends_when_it_ends(part: Part) -> bool:
    """The last words of "stay off for 90 s before restarting" demand nothing."""
    until = lower_part(part)
    return isinstance(until, Until) and until.op == "W" and until.left == negation(until.right)


class Demands:
    def __init__(self, context: Context, items: Sequence[Item], setting: Setting) -> None:
        self._context, self._items, self._setting = context, list(items), setting

    def response(self) -> Part:
        context, items = self._context, self._items
        if told_backwards := backwards(context, items):
            return wrapped(items, told_backwards)
        if self._setting.conditional and (ordered := sequences.steps(context, items)):
            self._setting.on_edge = any(time_of(item, timings.HOLDS) for item in items)
            return wrapped(items, ordered)
        covering = self._covering_times()
        self._link_followers()
        self._share_deadlines()
        self._ask_missing_deadlines()
        part = group(context, self._items, self._demand)
        part = self._together(part)
        if covering:
            part = quantified(context, covering[0], part, covering[1])
        return wrapped(items, part)

    def _covering_times(self) -> tuple[Item, list[Time]] | None:
        """A window that says for which instants it speaks covers every clause of its row."""
        owners = [item for item in self._items if any(map(timings.is_quantified, item.times))]
        if len(owners) != 1 or len(self._items) < 2:
            return None
        owner = owners[0]
        found = [time for time in owner.times if timings.is_quantified(time)]
        adverbs = [time for item in self._items for time in item.times if time not in found]
        stand_in = Item(
            True,
            owner.joint,
            owner.clause,
            owner.shape,
            owner.end,
            owner.span,
            times=adverbs + found,
        )
        for item in self._items:
            item.times = [Time("now", item.span)]
        return stand_in, found

    def _link_followers(self) -> None:
        """In "A within 5 s and B within a further 20 s", the time of B counts from A."""
        for before, item in list(zip(self._items, self._items[1:], strict=False))[::-1]:
            time, earlier = time_of(item, timings.DEADLINES), time_of(before, timings.DEADLINES)
            if time is None or time.high is None or earlier is None or earlier.high is None:
                if item.joint.op == "then":
                    self._context.doubt("order", item.joint.span)
                continue
            counts_on = time.frame == "further" or (
                time.anchored and "that" in self._context.words(time.span)
            )
            if (
                item.joint.op == "then"
                and not counts_on
                and item.joint.link
                and "then" in item.joint.link.key
            ):
                questions.ask_second_start(self._context, before, time)
            if counts_on or item.joint.op == "then":
                before.follower = item
                self._items.remove(item)

    def _share_deadlines(self) -> None:
        items = self._items
        for index, item in enumerate(items):
            time = time_of(item, timings.DEADLINES | timings.PERIODS) or time_of(
                item, timings.HOLDS
            )
            if time is None or any(time in other.times for other in items[:index]):
                continue
            if item.before_verb(time) and time.high is not None:
                in_front = time.span.start < item.clause.span.start and index == 0
                for later in items[index + 1 :]:
                    if not (in_front or later.leans) or not self._is_open(later, time):
                        break
                    later.times.append(time)
                continue
            run = [item]
            while (
                index
                and self._is_open(items[index - 1], time, forced="both" in item.marks)
                and run[0].joint.op != "then"
            ):
                index -= 1
                run.insert(0, items[index])
            tight = all(other.leans == 2 for other in run[1:])
            plain = (
                "both" in item.marks
                or items[0].joint.either
                or tight
                or time.vague
                or item.joint.op == "or"
            )
            if len(run) < 2 or (
                not plain
                and (
                    time.high is None
                    or (item.joint.punctuation and not item.leans and len(run) == 2)
                )
            ):
                continue
            if not plain:
                scope.ask_shared_time(self._context, run, time)
            for other in run[:-1]:
                other.times.append(time)

    def _is_open(self, item: Item, time: Time, *, forced: bool = False) -> bool:
        """Whether a neighbour's time could be for this demand too."""
        if time_of(item, timings.DEADLINES | timings.PERIODS):
            return False
        if time.kind not in timings.DEADLINES:
            return (
                not item.ending
                and not time_of(item, timings.HOLDS)
                and (forced or not is_negated(item.clause))
            )
        idle = is_negated(item.clause) or (item.clause.aspect == "hold" and not item.stays)
        return not idle and (forced or not (item.ending or time_of(item, timings.HOLDS)))

    def _lacks_deadline(self, item: Item) -> bool:
        if not self._setting.triggered or any(
            t.kind in timings.DEADLINES | timings.PERIODS | timings.UNBROKEN
            or timings.is_quantified(t)
            for t in item.times
        ):
            return False
        if (
            self._setting.in_cycles
            and item.clause.aspect == "state"
            and verb_of(item.clause.test) in ("set", "clear")
        ):
            self._context.assume("It must be so in the cycle that completes the count.")
            return False
        if self._setting.meanwhile and is_in(verb_of(item.clause.test), "position_act"):
            return False
        lasts = item.ending or time_of(item, timings.HOLDS)
        return (not lasts or item.stays) and is_action(
            item.clause, after_event=self._setting.after_event
        )

    def _ask_missing_deadlines(self) -> None:
        context, default = self._context, self._context.vocabulary.glossary.default_deadline
        runs: list[list[Item]] = [[]]
        for item in self._items:
            if self._lacks_deadline(item):
                runs += [[]] * (item.joint.op == "then" and bool(runs[-1]))
                runs[-1].append(item)
            elif runs[-1]:
                runs.append([])
        for run in filter(None, runs):
            if default is None:
                questions.ask_deadline(
                    context, run, reverses=any(self._reverses(item) for item in run)
                )
            else:
                context.assume(f"The deadline is the project's default, {float(default):g} s.")
                for item in run:
                    item.times.append(
                        Time(
                            "within",
                            item.span._replace(start=item.span.end),
                            Amount(default, "s", item.span),
                        )
                    )

    def _reverses(self, item: Item) -> bool:
        assert item.fact is not None
        demanded = item.fact.formula
        enum = demanded.left if isinstance(demanded, Compare) and demanded.op == "==" else None
        same_enum = (
            c
            for c in self._setting.given
            if isinstance(c, Compare) and c.op == "==" and c.left == enum
        )
        return (
            item.source is not None
            or negation(demanded) in self._setting.given
            or any(c != demanded for c in same_enum)
        )

    def _demand(self, item: Item) -> Part:
        assert item.fact is not None
        context = self._context
        if explicit := [time for time in item.times if timings.is_quantified(time)]:
            return quantified(
                context, item, self._until(item, item.fact) if item.ending else item.fact, explicit
            )
        for kinds in (timings.DEADLINES, timings.HOLDS):
            if len([time for time in item.times if time.kind in kinds and time.high]) > 1:
                context.doubt("two times", item.span)
        part = self._held(item)
        if item.follower:
            part = Joined("and", (part, self._demand(item.follower)))
        deadline = time_of(item, timings.DEADLINES)
        return self._by_deadline(item, deadline, part) if deadline else part

    def _held(self, item: Item) -> Part:
        assert item.fact is not None
        hold, period = time_of(item, timings.HOLDS), time_of(item, timings.PERIODS)
        if period and hold and hold.span < period.span and not item.ending and not item.stays:
            return self._repeated(
                item, period, self._lasts(item, hold, item.fact)
            )  # "beep for 1 s every 5 s"
        part = self._repeated(item, period, item.fact) if period else item.fact
        if item.ending and hold and hold.high:
            if item.ending.joint.op == "or" or "first" in item.marks:
                window = timings.timing(self._context, item, hold, "each").window
                return Ended("W", part, end_of(self._context, item.ending)[0], window)
            if hold.kind != "for" or item.ending.kind != "until":
                self._context.doubt("two times", item.span)
            lasts, ends = self._lasts(item, hold, part), self._until(item, part)
            return lasts if _ends_when_it_ends(ends) else Joined("and", (lasts, ends))
        if item.ending:
            return self._until(item, part)
        if hold:
            return self._lasts(item, hold, part)
        if item.stays or self._is_for_ever(item):
            self._context.assume("With no limit given, it must stay so for ever.")
            return Timed(part, Timing("each"))
        return part

    def _is_for_ever(self, item: Item) -> bool:
        """As in "shall never restart", or "once A, B no longer"."""
        clause, kinds = item.clause, {time.kind for time in item.times}
        remains = (
            clause.verb is not None
            and clause.verb.key in ("remain", "stay")
            and not kinds & timings.DEADLINES
        )
        again = "again" in item.marks or verb_of(clause.test) in ("resume", "restart")
        again |= any(t.key in ("further", "additional") for t in getattr(clause.topic, "words", ()))
        if (
            self._setting.lasting
            and not kinds & timings.DEADLINES
            and (clause.negation in ("never", "no longer") or (again and clause.negation))
        ):
            return True
        if self._setting.lasting and (kinds & (timings.UNBROKEN | timings.PERIODS) or remains):
            return True
        return clause.negation == "never" and again and self._setting.conditional

    def _repeated(self, item: Item, period: Time, part: Part) -> Part:
        context = self._context
        if is_negated(item.clause):
            context.doubt("two times", period.span)
        said = context.words(period.span)
        if "least" not in said and not period.vague:
            context.assume(f"“{said}” means at least that often.")
        return Timed(part, timings.timing(context, item, period, "some"))

    def _lasts(self, item: Item, time: Time, part: Part) -> Part:
        context, clause, negated = self._context, item.clause, is_negated(item.clause)
        if time.frame == "past":
            return Timed(part, timings.timing(context, item, time, "always was"))
        if time.kind == "for_between":
            self._setting.on_edge = True
            return Timed(part, timings.timing(context, item, time, "lasts then ends"))
        if time.kind == "for_over" and negated:
            return Timed(part, timings.timing(context, item, time, "some"))
        if time.kind == "for_at_most":
            limit = Timed(part, timings.timing(context, item, time, "ends"))
            if negated:
                context.doubt("two times", time.span)
            starts = (
                self._setting.triggered and clause.modal != "may" and not self._setting.lasting
            ) or self._setting.after_event
            self._setting.on_edge |= starts
            return Joined("and", (part, limit)) if starts and clause.modal != "may" else limit
        if time.kind == "for" and negated and timings.is_run(context, time):
            return Timed(part, timings.timing(context, item, time, "some"))
        if (
            time.kind == "for"
            and negated
            and not (time.frame or time.anchored or time.vague)
            and self._goes_on(item)
        ):
            questions.ask_never_for(context, time, triggered=self._setting.conditional)
        return Timed(part, timings.timing(context, item, time, "each"))

    def _goes_on(self, item: Item) -> bool:
        """Only what can last may be forbidden to last, as well as forbidden for a time."""
        clause, test = item.clause, item.clause.test
        if not self._setting.conditional:
            return True
        if item.stays or not clause.negation:
            return False
        if not isinstance(test, State):
            return clause.aspect in ("state", "hold")
        return is_in(test.word, "activity") or not test.verbal or clause.aspect == "hold"

    def _until(self, item: Item, part: Part) -> Part:
        context, ending, negated = self._context, item.ending, is_negated(item.clause)
        assert ending is not None
        end, window = end_of(context, ending)
        if ending.kind == "since":
            if window == UNBOUNDED and not (
                item.clause.auxiliary and item.clause.auxiliary.perfect
            ):
                context.doubt("since", ending.span)
            return Ended("S", part, end, window)
        if ending.kind == "before":
            always = any(time.kind in timings.UNBROKEN for time in item.times)
            holds = negated or always or item.clause.aspect == "hold"
            return Ended("W", part, end) if holds else Ended("W", Wrapped("not", end), part)
        if ending.kind == "while":
            return Ended("W", part, Wrapped("not", end))
        style = context.vocabulary.glossary.until
        weak = window == UNBOUNDED and (
            style == "weak" or (negated and not self._setting.conditional and not item.times)
        )
        if not weak:
            context.assume(f"“{context.words(ending.span)}”: this must come to pass.")
        return Ended("W" if weak else "U", part, end, window, inclusive=style == "inclusive")

    def _by_deadline(self, item: Item, time: Time, part: Part) -> Part:
        context, negated = self._context, is_negated(item.clause)
        if time.kind == "now" or (time.kind == "eventually" and isinstance(part, Ended)):
            return part
        if (
            (time.kind == "after" or self._may_be_timer(item, time))
            and not time.vague
            and isinstance(time.high, Amount)
            and time.high.unit
        ):
            questions.ask_after(context, time)
        if time.frame == "past":
            return Timed(
                part, timings.timing(context, item, time, "always was" if negated else "once")
            )
        if time.kind in ("not_before", "two_sided"):
            self._setting.on_edge = True
        if time.kind == "not_before":
            return Timed(
                Wrapped("not", part) if negated else part,
                timings.timing(context, item, time, "not before"),
            )
        if time.kind == "two_sided":
            return Timed(part, timings.timing(context, item, time, "only within"))
        forbids = (
            negated
            and item.clause.negation != "no longer"
            and not (item.clause.denied and item.clause.aspect == "hold")
        )
        if forbids and time.high and time.kind != "exactly":
            if not time.anchored and time.kind != "between" and not time.frame and not time.vague:
                questions.ask_negated_deadline(context, item, time)
            return Timed(part, timings.timing(context, item, time, "each"))
        if (
            isinstance(time.high, Amount)
            and time.kind == "within"
            and time.span.end > time.span.start
        ):
            context.deadlines.append(context.words(time.high.span))
        timing = timings.timing(context, item, time, "some")
        if (
            isinstance(part, Fact)
            and isinstance(part.formula, Junction)
            and part.formula.op == "&"
            and _need_not_coincide(item)
        ):
            return joined(
                "and",
                [Timed(part._replace(formula=each), timing) for each in part.formula.operands],
            )
        return Timed(part, timing)

    def _may_be_timer(self, item: Item, time: Time) -> bool:
        """To "switch off in 20 min" may be a timer; to "finish in 20 min" is a deadline."""
        length, word = time.high, verb_of(item.clause.test)
        if not isinstance(length, Amount) or not is_in(word, "state") or word == "complete":
            return False
        bare = (
            self._context.words(time.span).lower()
            == f"in {self._context.words(length.span).lower()}"
        )
        return bare and (units.seconds_per(length.unit or "") or 0) >= 1

    def _together(self, part: Part) -> Part:
        """Demands under one deadline hold together, unless each is over in an instant."""
        if not isinstance(part, Joined):
            return part
        momentary = {
            item.fact for item in self._items if is_in(verb_of(item.clause.test), "momentary_act")
        }
        parts: list[Part] = []
        for inner in part.parts:
            last = parts[-1] if parts else None
            if (
                isinstance(inner, Timed)
                and isinstance(last, Timed)
                and inner.timing == last.timing
                and inner.timing.kind == "some"
                and not (momentary and part.op == "and" and len(momentary) == len(self._items))
            ):
                earlier = (
                    last.part.parts
                    if isinstance(last.part, Joined) and last.part.op == part.op
                    else (last.part,)
                )
                parts[-1] = Timed(Joined(part.op, (*earlier, inner.part)), last.timing)
            else:
                parts.append(inner)
        return joined(part.op, parts)


def _need_not_coincide(item: Item) -> bool:
    """As in "shall send A and B"."""
    return isinstance(item.clause.topic, Group) and is_in(
        verb_of(item.clause.test), "momentary_act"
    )
