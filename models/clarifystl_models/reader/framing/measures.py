"""Clauses about a measure: a count, a total time, a mean, a ripple, a change or a rate."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import cast

from clarifystl_models import units
from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.reader import account
from clarifystl_models.reader.frame import MISSING, MISSING_TERM
from clarifystl_models.reader.framing import names, references, terms, timings
from clarifystl_models.reader.framing.comparisons import Comparer
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.framing.measure_nouns import named_measure, restate
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.measures import DENIED, per_second
from clarifystl_models.reader.grammar.rhythms import as_limit, occurrence
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Clause,
    Comparison,
    Grade,
    Group,
    Mode,
    Near,
    Noun,
    Range,
    Spread,
    State,
    Tests,
    Time,
    Value,
)
from clarifystl_models.reader.grammar.terminals import is_time_unit
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.lower import rise
from clarifystl_models.reader.outline.regrouping import FORMER
from clarifystl_models.reader.questions import amounts
from clarifystl_models.reader.questions import measures as questions
from clarifystl_models.reader.text.morphology import analyse, is_plural
from clarifystl_models.reader.text.tokens import Token
from stl_grammar.tree import (
    ZERO,
    Abs,
    Arithmetic,
    At,
    Compare,
    Conditional,
    Formula,
    Moving,
    Name,
    Number,
    Rate,
    Relation,
    Tally,
    Temporal,
    Term,
    Window,
    conjunction,
    last,
    negation,
)

UNSURE = "measure"
_OFTEN = re.compile(r"[a-z]{3,}s(?: per |/)")
_COUNTED = re.compile(r" (?P<what>[a-z]{3,}s)(?:(?: per |/)(?P<per>\w+))?$")
_PER_CYCLE = re.compile(r"(.+?)(?: per |/)(?:cycle|step|tick|scan)")
_PLAIN = ("for", "for_over", "during", "within")
_STRICT = re.compile(r"^for (?:less than|under|<(?!=))", re.I)


def read_measure(context: Context, item: Item, read: Callable[[Clause], Formula]) -> Formula | None:
    """What the item says, or None if it has no measure. `read` reads a plain clause."""
    restate(context, item)
    clause = item.clause
    flashes = isinstance(clause.test, State) and is_in(
        analyse(clause.test.word).lemma, "flash_verb"
    )
    if flashes and clause.test and any(time.kind in ("period", "count") for time in item.times):
        clause = item.clause = clause._replace(test=State("on", clause.test.span))
    formula = _Measure(context, item, read).formula()
    if formula is not None:
        item.marks["measure"] = clause.span
        # From here on it is a limit, which holds at once and needs no trigger.
        auxiliary = clause.auxiliary and clause.auxiliary._replace(negation="")
        limit = Bound("<=", Blank(clause.span), clause.span)
        item.clause = clause._replace(test=limit, aspect="state", auxiliary=auxiliary, denied=False)
    return formula


class _Measure:
    def __init__(self, context: Context, item: Item, read: Callable[[Clause], Formula]) -> None:
        self._context, self._item, self._read = context, item, read
        self._clause, self._negated = item.clause, is_negated(item.clause)

    def formula(self) -> Formula | None:
        if time := self._take("count", "things"):
            return self._counted(time)
        if time := self._take("change"):
            return self._changed(time, self._quantity())
        if time := self._take("gap"):
            return self._gap(time)
        if time := self._find("recalled"):
            return self._recalled(time)
        if self._take("frozen") or self._is_frozen():
            return self._frozen()
        topic, test = self._clause.topic, self._clause.test
        if isinstance(topic, Noun) and isinstance(test, Grade) and self._is_monotonic(topic, test):
            self._context.used.append(self._clause.span)
            level = Bound(
                ">" if test.direction == "above" else "<",
                Amount(ZERO.value, None, test.span),
                test.span,
            )
            return self._compared(topic, level, Rate, relative=True)
        if isinstance(topic, Noun) and isinstance(test, Bound | Range | Near):
            if counted := self._limited_count(topic, test):
                return counted
            often = any(_OFTEN.match(amount.unit or "") for amount in kinds.amounts_in(test))
            if often and not kinds.unit_kind(test) and not self._is_quantity(topic):
                self._context.doubt("unnamed quantity", test.span)  # "6 starts per hour"
            return self._of_noun(topic, test) or self._total()
        return self._total()

    def _is_monotonic(self, topic: Noun, test: Grade) -> bool:
        """To "never decrease" lacks no number."""
        said = self._context.words(self._clause.predicate or self._clause.span).lower()
        bare = words("change_verb").get(said) == test.direction != "either"
        forbidden = self._item.demanded and self._negated and not self._item.times
        return bare and forbidden and self._is_quantity(topic)

    def _limited_count(self, topic: Noun, test: Comparison) -> Formula | None:
        """As in "limit the pump to 6 starts per hour" or "starts are limited to 6 per hour"."""
        if not isinstance(test, Bound) or not isinstance(test.value, Amount):
            return None
        amount, said = test.value, _COUNTED.search(self._context.words(test.value.span))
        if self._is_quantity(topic) or not (self._find("sliding") or (said and said["per"])):
            return None
        if said:
            word = Token("word", said["what"], said["what"], amount.span)
            event = occurrence(Noun((word,), topic.span), topic)
        else:
            event = occurrence(topic) if is_plural(topic.head) and not amount.unit else None
        if event is None or (
            said and (not event.test or (said["per"] and not is_time_unit(said["per"])))
        ):
            return None
        self._context.used += (self._clause.span,)
        window = Amount(Fraction(1), said["per"], amount.span) if said and said["per"] else None
        return self._counted(Time("count", test.span, window, limit=test), event)

    def _recalled(self, time: Time) -> Formula:
        """The subject is compared with what it was: some time ago, or at an event."""
        frozen = self._take("frozen")
        clause, test = self._clause, self._clause.test
        self._context.used.append(time.span)
        if not isinstance(test, Bound | Near):
            if time.high or not (frozen or isinstance(test, Mode)):
                self._context.doubt(UNSURE, time.span)
            return self._frozen()
        window = time.high and last(self._seconds(time, time.high))
        if window:
            self._take("recalled")
        self._context.used.append(clause.span)
        found = self._compared(self._quantity(), test, lambda x: x, relative=True)
        seen: list[Term] = []

        def former(term: Term) -> Term:
            seen.append(term)
            if len(seen) == 1 or term != seen[0]:
                return term
            return Moving("ago", term, window) if window else At(term, MISSING)

        formula = terms.changed(found, former)
        if formula == found:
            self._context.doubt(UNSURE, time.span)
        return formula

    def _is_quantity(self, noun: Noun) -> bool:
        declared = self._context.vocabulary.signal(names.as_written(noun))
        return bool(declared) or kinds.is_quantity(noun) or not noun.words

    def _find(self, *wanted: str) -> Time | None:
        return next((time for time in self._item.times if time.kind in wanted), None)

    def _take(self, *wanted: str) -> Time | None:
        if time := self._find(*wanted):
            self._item.times.remove(time)
            self._context.used.append(time.span)
        return time

    def _seconds(self, time: Time, length: Value) -> Term:
        if isinstance(length, Blank):
            questions.ask_window(self._context, time.span, time.span.end, length)
            return MISSING_TERM
        whole = Time("for", time.span, length)
        seconds = timings.timing(self._context, self._item, whole, "each").window.high
        if seconds is None or seconds == ZERO:
            raise NoReadingError(time.span, "Give a length of time that is more than zero.")
        return seconds

    def _window(self, own: Time | None, what: Span, *, plain: tuple[str, ...] = ()) -> Window:
        """`plain` has the kinds of ordinary time that may serve as the window here."""
        time = own if own and own.high else self._take("sliding")
        for other in list(self._item.times) if time is None else ():
            fits = other.kind in plain and not (other.frame or other.anchored or other.vague)
            if time is None and other.high and not other.low and (fits or other.frame == "past"):
                self._item.times.remove(time := other)
                if other.frame != "past" and not self._item.before_verb(other):
                    self._item.marks["plain window"] = other.span
        if time is None or time.high is None:
            end = max(self._clause.span.end, own.span.end if own else 0)
            questions.ask_window(self._context, what, end)
            return last(MISSING_TERM)
        return last(self._seconds(time, time.high))

    def _op(self, limit: Bound) -> Relation:
        op = self._relation(limit)
        return cast(Relation, DENIED[op] if self._negated else op)

    def _affirmed(self, clause: Clause | None = None) -> Formula:
        clause = clause or self._clause
        if isinstance(clause.topic, Group) or isinstance(clause.test, Tests):
            self._context.doubt(UNSURE, clause.span)  # each on its own, or all together?
        return self._read(clause._replace(denied=clause.denied != is_negated(clause)))

    def _counted(self, time: Time, event: Clause | None = None) -> Formula:
        clause, limit, item = self._clause, time.limit, self._item
        assert isinstance(limit, Bound)
        assert isinstance(limit.value, Amount)
        topic = clause.topic
        if (
            time.kind == "things"
            and isinstance(topic, Noun)
            and (
                one := occurrence(
                    topic,
                    clause.subject if clause.object and isinstance(clause.subject, Noun) else None,
                )
            )
        ):
            bare = isinstance(clause.test, State) and not clause.test.word
            event = clause._replace(object=one.subject)
            event = event if clause.object else clause._replace(subject=one.subject)
            bare |= isinstance(clause.test, State) and clause.test.word in ("allow", "permit")
            event = one if one.test or bare else event
            self._context.used += [clause.span] * (event is one)
        elif time.kind == "things" or (topic is not clause.subject and not clause.verb):
            self._context.doubt(UNSURE, time.span)
        edge, op = rise(self._affirmed(event)), self._op(limit)
        if item.demanded and op[0] == ">" and not self._find("sliding") and not time.high:
            self._context.doubt(UNSURE, time.span)
        window = self._window(time, time.span, plain=("within", "under", "for", "every"))
        enough = Compare(op, Tally("count", edge, window), Number(limit.value.value))
        return conjunction(edge, enough) if op[0] == ">" and not item.demanded else enough

    def _total(self, state: Clause | None = None, limit: Bound | None = None) -> Formula | None:
        own = self._find("total")
        if limit is None and own and isinstance(own.limit, Bound):
            limit = own.limit
        elif limit is None:
            adds_up = own or self._find("sliding")
            lasts = self._find("for_at_most", "for_over", "for") if adds_up else None
            if lasts is None or lasts.high is None or lasts.frame:
                return None
            self._item.times.remove(lasts)
            said = self._context.words(lasts.span)
            op = {"for_over": ">", "for": ">=" if re.search("least|min[i ]|less", said) else "to"}
            most = "<" if _STRICT.match(said) else "<="
            limit = Bound(op.get(lasts.kind, most), lasts.high, lasts.span)
            if re.search("at a |in a row|consecutive|continuous", said) or self._find("unbroken"):
                self._context.doubt(UNSURE, lasts.span)
        while self._take("total"):
            pass
        held, window = self._affirmed(state), self._window(own, limit.span)
        if isinstance(limit.value, Amount) and limit.value.unit == "%":
            self._context.used.append(limit.span)
            share, whole = Number(limit.value.value / 100), window.high or ZERO
            length: Term = Arithmetic("*", share, whole)
            length = Number(share.value * whole.value) if isinstance(whole, Number) else length
        else:
            length = self._seconds(Time("for", limit.span), limit.value)
        return Compare(self._op(limit), Tally("time", held, window), length)

    def _gap(self, time: Time) -> Formula:
        assert isinstance(time.limit, Bound)
        held, least = self._read(self._clause), self._seconds(time, time.limit.value)
        edge = rise(held)
        if not self._item.demanded:
            self._context.doubt(UNSURE, time.span)
        self._context.used.append(self._clause.span)
        lasts = time.frame == "lasts"
        window = Window(ZERO, least, low_open=not lasts, high_open=time.limit.op == ">=")
        return Conditional("->", edge, Temporal("G", window, held if lasts else negation(edge)))

    def _of_noun(self, noun: Noun, test: Comparison) -> Formula | None:
        """The measures that a subject names: "the mean speed", "the number of starts"."""
        context, item = self._context, self._item
        declared = context.vocabulary.signal(names.as_written(noun))
        plain, kind = (None if declared else named_measure(noun)) or (noun, "")
        if kind in ("max", "min") and (inner := named_measure(plain)) and "rate" in inner[1]:
            (plain, kind), test = inner, cast(Comparison, as_limit(noun, test))
        if kind in ("", "above", "below", "either") and self._is_rate_of(plain, test):
            verb = self._clause.verb
            kind = f"rate {kind or words('trend_verb').get(verb.key if verb else '', 'either')}"
            context.used.append(test.span)
        slides = self._find("sliding") or any(
            time.high
            and not time.low
            and (
                time.frame == "past"
                or (
                    time.kind in _PLAIN
                    and self._clause.span.start < time.span.start
                    and item.before_verb(time)
                )
            )
            for time in item.times
        )
        if self._find("mean") or (kind == "mean" and (slides or _is_averaged(plain))):
            window = self._window(self._take("mean"), noun.span, plain=("for", "during"))
            averaged = plain if kind == "mean" else noun
            return self._compared(averaged, test, lambda x: Moving("mean", x, window))
        # A relay measures the "rate of change of frequency" in a way of its own.
        rocof = names.as_written(noun).lower() == "rate of change of frequency"
        if kind == "rate either" and isinstance(test, Range):
            ends = (Bound(">=", test.low, test.span), Bound("<=", test.high, test.span))
            low, high = (self._rate(plain, "above", end) for end in ends)
            return conjunction(low, high) if low and high and not self._negated else None
        if kind.startswith("rate") and not rocof and isinstance(test, Bound | Near):
            return self._rate(plain, kind.removeprefix("rate "), test)
        if kind in ("above", "below", "either") and not item.demanded:
            slides = slides or bool(self._find("within"))
        if not slides:
            return None
        if kind in ("swing", "max", "min") or self._find("swing"):
            while self._take("swing"):
                kind = "swing"
            window = self._window(None, noun.span, plain=_PLAIN)
            if not self._is_quantity(plain):
                context.doubt(UNSURE, noun.span)
            if kind == "swing":
                return self._compared(plain, test, lambda x: terms.swing(x, window), relative=True)
            return self._compared(
                plain, test, lambda x: Moving("max" if kind == "max" else "min", x, window)
            )
        if not isinstance(test, Bound) or not isinstance(test.value, Amount):
            return None
        unit, test = test.value.unit, test._replace(op=">=") if test.op == "reach" else test
        if kind in ("above", "below", "either") and self._is_quantity(plain):
            return self._changed(Time("change", test.span, limit=test, direction=kind), plain)
        if (
            kind == "count"
            and not unit
            and (is_plural(plain.head) or is_in(plain.head, "counted_act"))
        ):
            context.used += (self._clause.span,)
            return self._counted(Time("count", test.span, limit=test), occurrence(plain))
        if kind in ("on", "off", "run", "duty") and kinds.unit_kind(test) == (
            "ratio" if kind == "duty" else "time"
        ):
            context.used.append(self._clause.span)
            state = State("on" if kind == "duty" else kind, noun.span, "", kind == "run")
            return self._total(Clause(noun.span, plain, state), test)
        return None

    def _is_rate_of(self, noun: Noun, test: Comparison) -> bool:
        """Whether a declared signal is compared with its own unit per time."""
        signal = self._context.vocabulary.signal(names.name_of(noun))
        step = per_second(test.value) if isinstance(test, Bound) else None
        return bool(
            signal
            and signal.unit
            and step
            and units.kind_of(step.unit) == units.kind_of(signal.unit) is not None
        )

    def _rate(self, noun: Noun, direction: str, test: Bound | Near) -> Formula | None:
        value = test.value if isinstance(test, Bound) else test.amount
        step = value if isinstance(value, Noun) else per_second(value)
        if step is None or (isinstance(test, Near) and test.centre) or test.op not in DENIED:
            return None
        if isinstance(step, Amount) and step.value < 0:
            direction = "above"  # the sign is given
        if isinstance(step, Noun):
            self._context.assume(f"“{self._context.words(step.span)}” is a change per second.")
        logged = names.with_word(noun, "rate")
        signed = {"above": lambda x: x, "below": lambda x: Arithmetic("-", ZERO, x), "either": Abs}
        if self._context.vocabulary.signal(names.name_of(logged)):
            return self._compared(logged, Bound(test.op, value, test.span), signed[direction])
        limit = Bound(test.op, step, test.span)
        return self._compared(noun, limit, lambda x: signed[direction](Rate(x)), relative=True)

    def _changed(self, time: Time, noun: Noun) -> Formula:
        context, limit = self._context, time.limit
        assert isinstance(limit, Bound)
        unit = limit.value.unit if isinstance(limit.value, Amount) else None
        if not self._is_quantity(noun):
            context.doubt("unnamed quantity", limit.span)
        step, slides = _PER_CYCLE.fullmatch(unit or ""), self._find("sliding")
        if isinstance(limit.value, Amount) and (step or (slides and _is_one_cycle(slides.high))):
            self._take("sliding")
            cycle = last(self._seconds(time, Amount(Fraction(1), "cycle", time.span)))
            amount = limit.value._replace(unit=step[1] if step else unit)
            limit = Bound(self._relation(limit), amount, limit.span)
            return self._compared(
                noun,
                limit,
                lambda x: terms.since(x, time.direction, Moving("ago", x, cycle)),
                relative=True,
            )
        # A speed changes by 5 km/h, but a position changes at 5 km/h.
        own = unit and kinds.unit_kind(limit) == _kind_of(noun)
        if time.frame == "pace" or (
            per_second(limit.value) and not own and not self._find("sliding")
        ):
            op = self._relation(limit)
            if rate := self._rate(noun, time.direction, limit._replace(op=op)):
                return rate
            if not self._find("sliding"):
                raise NoReadingError(limit.span, "Give a change per unit of time, such as “5 K/s”.")
        if (
            unit == "%"
            and context.memory.units.get(names.name_of(noun), _unit(context, noun)) != "%"
        ):
            context.doubt("percentage", limit.span)
        limit = limit._replace(op=self._relation(limit))
        asked_for = self._item.demanded and (limit.op[0] == ">") != self._negated
        if asked_for and not self._find("sliding"):
            return self._compared(
                noun, limit, lambda x: terms.since(x, time.direction, At(x, MISSING)), relative=True
            )
        if asked_for or (limit.op[0] == "<" and not self._item.demanded):
            context.doubt(UNSURE, limit.span)
        if self._item.demanded and self._find("within") and not self._find("sliding"):
            context.assume("The limit holds in any stretch of time of that length.")
        window = self._window(
            None, self._clause.predicate or limit.span, plain=("within", "under", "for")
        )
        return self._compared(
            noun, limit, lambda x: terms.change(x, time.direction, window), relative=True
        )

    def _relation(self, limit: Bound) -> str:
        """A bare amount in a condition is met by a greater one too."""
        if limit.op in DENIED:
            return limit.op
        if self._item.demanded:
            self._context.doubt(UNSURE, limit.span)
        return ">="

    def _is_frozen(self) -> bool:
        clause, test = self._clause, self._clause.test
        topic = clause.topic
        signal = isinstance(topic, Noun) and self._context.vocabulary.signal(names.name_of(topic))
        if not self._item.demanded or not (
            kinds.is_quantity(topic) or (signal and signal.type != "boolean")
        ):
            return False
        said = self._context.words(clause.predicate or clause.span).lower()
        if self._negated:
            return is_in(said, "altered") and all(time.kind == "for" for time in self._item.times)
        if isinstance(test, State):
            return not test.tail and any(is_in(w, "unchanging") for w in (test.word, test.written))
        return test is not None and is_in(self._context.words(test.span), "unchanging")

    def _frozen(self) -> Formula:
        if not self._item.demanded:
            self._context.doubt(UNSURE, self._clause.span)
        self._context.used.append(self._clause.predicate or self._clause.span)
        self._negated &= self._clause.aspect == "hold"  # "shall not change" affirms it
        signal = self._context.vocabulary.signal(names.name_of(self._quantity()))
        if signal and signal.type == "enum":
            self._context.used.append(self._clause.span)
            self._context.signals.append(SignalUse(signal.name, self._clause.span, "enum"))
            return Compare("==", Name(signal.name), At(Name(signal.name), MISSING))
        same = Bound("==", Amount(ZERO.value, None, self._clause.span), self._clause.span)
        found = self._compared(self._quantity(), same, lambda x: x)
        return (
            replace(found, right=At(found.left, MISSING)) if isinstance(found, Compare) else found
        )

    def _quantity(self) -> Noun:
        topic = self._clause.topic
        if not isinstance(topic, Noun):
            raise NoReadingError(self._clause.span, "Name one quantity here.")
        return topic

    def _compared(
        self,
        noun: Noun,
        test: Comparison,
        measure: Callable[[Term], Term],
        *,
        relative: bool = False,
    ) -> Formula:
        context, clause = self._context, self._clause
        subject = references.resolved(context, clause, noun, test)
        if not isinstance(subject, Noun):
            context.doubt(UNSURE, noun.span)
            return MISSING
        if isinstance(clause.topic, Noun):
            context.used += (token.span for token in (*clause.topic.words, *clause.topic.tail))
        context.used += (part.span for part in (clause.verb,) if part)
        if clause.object is not None and isinstance(clause.subject, Noun):
            account.check_agent(context, clause.subject)
        account.check_quantity(context, subject)
        account.check_values(context, test, ())
        references.remember(context, clause, subject, test)
        site = amounts.Site(clause, self._item.demanded, (clause.span, "{0} is {1}"), False)

        def settle(value: Noun | Blank | Spread) -> Noun | None:
            if isinstance(value, Spread):
                amounts.ask_spread(context, value)
            elif isinstance(value, Noun) and value.words and value.words[0].key == FORMER:
                return subject
            elif isinstance(value, Blank) or amounts.lacks_number(context, value):
                amounts.ask_blank(context, site, subject, test, value)
            else:
                return value
            return None

        plain = Comparer(context, subject, settle, relative=relative).formula(test, clause.aspect)
        formula = terms.on_left(plain, measure)
        return negation(formula) if self._negated else formula


def _is_one_cycle(length: Value | None) -> bool:
    return (
        isinstance(length, Amount) and length.value == 1 and units.kind_of(length.unit) == "steps"
    )


def _kind_of(noun: Noun) -> str | None:
    return words("unit_kind").get(noun.head)


def _unit(context: Context, noun: Noun) -> str | None:
    signal = context.vocabulary.signal(names.as_written(noun))
    return signal.unit if signal else None


def _is_averaged(noun: Noun) -> bool:
    """A "mean time to repair" or a "mean arterial pressure" is no mean over a window."""
    fixed = is_in(noun.head, "duration_noun") or noun.words[0].key in ("arterial", "airway", "sea")
    return kinds.is_quantity(noun) and not fixed
