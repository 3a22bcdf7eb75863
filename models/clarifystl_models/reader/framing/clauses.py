"""What conditions and demands share: their facts, and clauses that only prolong an earlier one."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Edit, Fact, Part, Timed, Wrapped
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.facts import FactReader
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.framing.measures import read_measure
from clarifystl_models.reader.framing.states import is_state_name
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Bound,
    Clause,
    Group,
    Mode,
    Near,
    Noun,
    Same,
    State,
    Time,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions.amounts import Site, ask_which_kind
from clarifystl_models.reader.text.morphology import analyse
from stl_grammar.tree import Edge, Formula, negation

_WRAPS: dict[str, Literal["not", "rise", "fall"]] = {
    "wrap not": "not",
    "wrap rise": "rise",
    "wrap fall": "fall",
}


def read_fact(context: Context, item: Item, earlier: Item | None) -> None:
    """`earlier` is what "and stay so" would mean."""
    item.times = timings.merged(item.times)
    _apply_insets(context, item)
    clause = item.clause
    nor = item.joint.denies and not item.leans
    if "not" in item.marks or nor or (item.joint.guard and item.joint.guard.key == "without"):
        clause = item.clause = clause._replace(denied=not clause.denied)
    words = _words(context, item)
    if _is_same(item) and earlier and earlier.fact:
        formula = earlier.fact.formula
        if isinstance(formula, Edge):  # what was entered is what stays
            formula = formula.operand if formula.op == "rise" else negation(formula.operand)
        item.fact = Fact(
            negation(formula) if is_negated(clause) else formula, clause.span, earlier.fact.words
        )
        context.used.append(clause.span)
        return
    guard, noun = item.joint.guard, clause.subject
    needs_verb = (
        guard
        and item.joint.strength == "guard"
        and not is_in(guard.key, "guard_of_nouns")
        and guard.value != "anchor"
    )
    if (
        needs_verb
        and item.shape == "noun"
        and isinstance(noun, Noun)
        and noun.determiner in ("the", "a", "an")
        and not (noun.determiner != "the" and kinds.is_event(noun))
    ):
        context.doubt("no verb", clause.span)
    if isinstance(noun, Noun) and item.shape == "noun" and earlier and item.joint.op == "or":
        _ask_if_open(context, noun, item, earlier)
    first = noun.items[0] if isinstance(noun, Group) else noun
    occasions = guard is not None and (
        guard.key in ("during", "in", "throughout", "for")
        or getattr(first, "determiner", "") in ("each", "every")
    )
    inside = occasions or (guard is not None and guard.key == "when in")
    if inside and item.shape == "noun" and isinstance(noun, Noun) and is_state_name(noun):
        clause = item.clause = Clause(clause.span, None, Mode("in", noun, noun.span))
    if (
        isinstance(clause.test, Same)
        and clause.verb
        and clause.verb.key == "continue"
        and not item.times
    ):
        clause = item.clause = clause._replace(
            test=State("continue", clause.test.span, "", True), aspect="act"
        )
    joined = getattr(clause.topic, "items", (None,))[0]
    together = isinstance(joined, Noun) and is_in(context.words(joined.span).split()[0], "at_once")
    together |= any(time.kind == "together" for time in item.times) or (
        "both" in item.marks
        and isinstance(noun, Group)
        and item.marks["both"] < (clause.predicate or clause.span)
    )
    if "both" in item.marks and isinstance(noun, Group):
        together |= context.text[: item.marks["both"].start].endswith("not ")
    if together and earlier and item.demanded and is_negated(earlier.clause):
        context.doubt("shared negation", item.span)

    def read(plain: Clause) -> Formula:
        reader = FactReader(
            context,
            Site(plain, item.demanded, _whole(item), is_negated(plain), occasions),
            together=together,
            formal=any(map(timings.is_quantified, item.times)),
        )
        formula = reader.formula()
        item.source = reader.source
        return formula

    if measured := read_measure(context, item, read):
        item.fact = Fact(
            measured, item.span, f"{item.borrowed} {context.phrase(item.span)}".strip()
        )
    else:
        item.fact = Fact(read(item.clause), clause.span, words)
    beside_measure = measured or (earlier and "measure" in earlier.marks)
    link = item.joint.link
    if beside_measure and item.leans and link and link.value == "or" and is_negated(clause):
        item.joint = item.joint._replace(link=link._replace(value="and"))  # each is denied


def _ask_if_open(context: Context, noun: Noun, item: Item, earlier: Item) -> None:
    """As in "on overload or other hazards"."""
    link, listed = item.joint.link, earlier.joint.punctuation and not earlier.joint.guard
    opens = noun.words[1:] and is_in(noun.words[0].key, "unnamed_kind")
    if link and opens and noun.determiner != "the" and not item.joint.guard:
        first = (earlier.joint.span if listed else earlier.span).start
        ask_which_kind(context, noun, link.span, first)


def _apply_insets(context: Context, item: Item) -> None:
    """Those that change the clause: "not … later than 2 s" affirms it, with a deadline."""
    clause, test = item.clause, item.clause.test
    if span := item.marks.get("either_direction"):
        if isinstance(test, Bound):
            item.clause = clause._replace(test=Near(test.op, test.value, None, test.span))
        elif not isinstance(test, Near):
            context.doubt("unused word", span)
    for at, time in enumerate(item.times):
        if time.kind == "initially":
            start = Amount(Fraction(0), None, time.span)
            item.times[at] = time._replace(kind="for", high=start, frame="first")
            if not item.demanded:
                context.asides.append(item.times.pop(at).span)
        elif time.kind == "early":
            item.times[at] = time._replace(kind="not_before" if is_negated(clause) else "under")
        elif time.kind == "late":
            item.times[at] = time._replace(kind="within" if clause.negation else "not_before")
            if clause.auxiliary:
                item.clause = clause._replace(auxiliary=clause.auxiliary._replace(negation=""))


def _is_same(item: Item) -> bool:
    subject = item.clause.subject
    test = item.clause.test
    pointing = (
        subject is None
        or item.leans
        or (
            isinstance(test, Same)
            and test.span.end - test.span.start > 8
            and test.span != item.clause.predicate
        )
        or getattr(subject, "determiner", "") in ("it", "this", "that", "they")
    )
    if (
        isinstance(subject, Noun)
        and subject.determiner in ("this", "that")
        and is_in(subject.head, "statement_noun")
    ):
        return not kinds.is_numeric(item.clause.test)
    return isinstance(item.clause.test, Same) and (
        bool(pointing) or item.clause.test.span != item.clause.predicate
    )


def _words(context: Context, item: Item) -> str:
    """The clause as it would stand alone, without its times."""
    span, said = item.clause.span, context.phrase(item.clause.span)
    for time in item.times:
        if span.start <= time.span.start < span.end:
            said = said.replace(f", {context.words(time.span)},", "").replace(
                f" {context.words(time.span)}", ""
            )
    guard = item.joint.guard
    if item.shape == "noun" and not item.leans and not item.demanded:
        return f"the system is in {said}" if guard and guard.key == "in" else f"there is {said}"
    return f"{item.borrowed} {said}".strip()


def _whole(item: Item) -> Edit:
    """The clause, and a pattern for one with a subject and a complement to put in its place."""
    span, guard = item.clause.span, item.joint.guard
    if item.demanded:
        return span, "{0} shall be {1}"
    if guard and item.joint.strength != "guard":
        word = {"once": "when", "anchor": "after", "": "while"}.get(guard.value, guard.value)
        return Span(guard.span.start, span.end), f"{word} {{0}} is {{1}}"
    return span, "{0} is {1}"


def prolongs(item: Item, earlier: Item) -> bool:
    """As in "shall open within 1 s and stay open for 5 s"."""
    assert item.fact is not None
    assert earlier.fact is not None
    tests = (item.clause.test, earlier.clause.test)
    verbs = {
        analyse(test.word.split(" ")[0]).lemma if isinstance(test, State) else id(test)
        for test in tests
    }
    repeats = (
        len(verbs) == 1
        and item.clause.topic == earlier.clause.topic
        and is_negated(item.clause) == is_negated(earlier.clause)
    )
    same = (
        item.fact.formula == earlier.fact.formula or (repeats and item.clause.aspect == "hold")
    ) and item.joint.op != "or"
    lasts = (
        item.clause.aspect == "hold"
        or item.ending
        or any(time.kind in timings.HOLDS for time in item.times)
    )
    if item.joint.op == "then" and any(time.kind in timings.HOLDS for time in earlier.times):
        return False
    if same and _is_same(item) and item.clause.aspect == "move":
        return True  # "and shall do so within 2 s"
    return (
        same and bool(lasts) and (item.leans > 0 or _is_same(item) or item.clause.aspect == "hold")
    )


def absorb(earlier: Item, item: Item) -> None:
    earlier.times += item.times
    earlier.marks |= item.marks
    earlier.ending = item.ending or earlier.ending
    earlier.stays = item.clause.aspect != "move"


def quantified(context: Context, item: Item, part: Part, times: Sequence[Time]) -> Part:
    """Windows that say outright for which instants they speak nest in the order of the words."""
    for time in reversed(times):
        if (
            not time.moment
            and time.high is None
            and not kinds.is_formal(item.clause.topic)
            and not kinds.is_numeric(item.clause.test)
            and len(item.times) == 1
        ):
            context.doubt("two times", time.span)
        later = [other for other in item.times if other not in times]
        alone = len(times) == 1 or time is times[-1]
        kind = timings.quantifier(
            time,
            later if alone else [],
            negated=time.moment == "any" and is_negated(item.clause),
            lasting=(time.kind == "during" and time.frame != "past" and len(times) == 1)
            or (item.stays and alone),
        )
        part = Timed(part, timings.timing(context, item, time, kind))
    return part


def wrapped(items: Sequence[Item], part: Part) -> Part:
    """As in "the following condition is not true: …"."""
    items = [*items, *(inner for item in items if item.ending for inner in item.ending.items)]
    ops = [op for item in items for mark, op in _WRAPS.items() if mark in item.marks]
    return Wrapped(ops[0], part) if ops else part
