"""Conditions that no "if" or "when" marks: in a subject, a relative clause, or a verb."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.framing import timings
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Clause, Group, Noun, Same, State, Word
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.outline.joints import Joint
from clarifystl_models.reader.questions.amounts import grading_word
from clarifystl_models.reader.text.morphology import analyse, is_known_as

_ANY = ("a", "an", "any", "each", "every")


def uncover(context: Context, items: list[Item]) -> list[Item]:
    """The same items, with each hidden condition as an item in front of its clause."""
    triggered = any(
        not item.demanded
        and item.joint.guard
        and item.joint.guard.value != "while"
        and not (
            item.joint.guard.key == "in"
            or (item.joint.strength == "setting" and item.shape == "phrase")
        )
        and not (
            getattr(item.clause.subject, "head", "") in ("occurrence", "onset")
            and not getattr(item.clause.subject, "tail", ())
        )
        for item in items
    )
    found: list[Item] = []
    for item in items:
        clause = item.clause
        limits = [
            n.limit
            for n in (clause.subject, clause.object)
            if isinstance(n, Noun) and n.limit and not item.leans
        ]
        exists = clause.object is None and clause.test == State("", clause.predicate or clause.span)
        if limits and (isinstance(clause.test, Same) or exists) and item.demanded:
            item.clause = limits[0]._replace(
                span=clause.span, auxiliary=clause.auxiliary, aspect="hold", verb=clause.verb
            )
            item.clause = item.clause._replace(denied=limits[0].denied != clause.denied)
            found.append(item)  # "a current above 5 A shall not last …"
            continue
        if limits and isinstance(clause.subject, Noun) and clause.subject.determiner == "no":
            context.doubt("shared negation", clause.subject.span)
        done_to = clause.object.limit if isinstance(clause.object, Noun) else None
        if done_to and triggered and getattr(clause.object, "determiner", "") in ("a", "an", "the"):
            context.doubt("described object", clause.span)  # "send a report containing …"
        elif done_to and is_negated(clause) and kinds.is_quantity(clause.object):
            context.doubt("described object", clause.span)  # it may be a plain limit
        elif done_to and done_to.aspect == "act":
            context.doubt("hidden condition", clause.span)
        hidden = [
            _condition(item, limit, "when" if _takes_time(item) else "while") for limit in limits
        ]
        context.used += (
            [clause.span._replace(end=clause.cause.span.start)]
            if clause.cause and clause.time
            else []
        )
        hidden += (
            [
                _condition(
                    item,
                    clause.cause,
                    "while" if kinds.is_numeric(clause.cause.test) and not clause.time else "when",
                )
            ]
            if clause.cause
            else []
        )
        first = item.demanded and not any(other.demanded for other in found)
        if first and not hidden and (cause := _cause(context, item, triggered)):
            hidden = [_condition(item, cause, "when")]
            if is_negated(clause) and not item.times and clause.aspect != "hold":
                context.doubt("not caused", item.span)  # "a reset shall not start the motor"
        elif first and not (hidden or triggered) and (state := _state_in_subject(item)):
            context.doubt("described object", state.span)
            hidden = [_condition(item, state, "when" if _takes_time(item) else "while")]
        verb = clause.auxiliary.span.start if clause.auxiliary else 0
        own_times = list(item.times)
        for time in [
            t
            for t in item.times
            if hidden
            and clause.span.start < t.span.start < verb
            and (
                t.kind in timings.HOLDS
                or hidden[0].clause.time
                or any(o.kind == "count" and o.span.start < verb for o in own_times)
            )
        ]:
            item.times.remove(time)  # "a low level for 10 s shall …"
            hidden[0].times.append(time)
        if item.demanded and hidden and not first:
            context.doubt("scope", item.span)
        found += [*hidden, item] if first else [item, *hidden]
    return found


def _takes_time(item: Item) -> bool:
    return item.clause.aspect not in ("state", "hold") or any(time.high for time in item.times)


def _condition(owner: Item, clause: Clause, kind: str) -> Item:
    span = Span(clause.span.start, clause.span.start)
    guard = Word(kind, kind, span, owner.clause.verb.token if owner.clause.verb else None)  # type: ignore[arg-type]
    joint = Joint(owner.joint.start, owner.joint.end, span, guard=guard, strength="hidden")
    return Item(
        False,
        joint,
        clause,
        "noun" if clause.test is None else "phrase",
        owner.end,
        clause.span,
        times=[clause.time] if clause.time else [],
    )


def _cause(context: Context, item: Item, triggered: bool) -> Clause | None:
    clause = item.clause
    subject, test = clause.subject, clause.test
    verb = test.word if isinstance(test, State) else ""
    timed = any(time.kind in timings.DEADLINES and time.kind != "now" for time in item.times)
    lasts = bool(item.times) or any(other in context.text for other in (" until ", " till "))
    lasts &= getattr(subject, "determiner", "") in _ANY and is_in(
        getattr(subject, "head", ""), "indicator"
    )
    if (
        isinstance(subject, Noun | Group)
        and clause.object is not None
        and clause.verb
        and not kinds.is_formal(subject)
    ) and (
        cause := _as_event(
            subject,
            timed=(timed or lasts) and not triggered,
            causes=is_in(clause.verb.key, "result_verb"),
        )
    ):
        item.clause = clause._replace(subject=None)
        return cause
    if triggered or any(time.frame == "first" or time.moment for time in item.times):
        return None
    topic = clause.topic
    if not isinstance(topic, Noun | Group):
        return None
    if not timed and (item.times or is_negated(clause) or not _is_occurrence(topic)):
        return None
    if is_in(verb, "detect_verb"):
        return Clause(topic.span, topic)  # "detect a leak within 2 s" brings its own trigger
    noun = topic.items[0] if isinstance(topic, Group) else topic
    if (
        isinstance(noun, Noun)
        and noun.words
        and is_in(verb, "answer_act")
        and (noun.determiner in _ANY or kinds.is_event(noun))
    ):
        return Clause(topic.span, topic)
    return None


def _state_in_subject(item: Item) -> Clause | None:
    """As in "a pressurised keg shall not be opened"."""
    noun = item.clause.subject
    if (
        not isinstance(noun, Noun)
        or noun.determiner not in ("a", "an", "any")
        or not noun.words[1:]
    ):
        return None
    first = noun.words[0]
    if not first.text.endswith("ed") or not is_known_as(first.key, "participle"):
        return None
    if kinds.is_quantity(noun) or is_in(analyse(first.key).lemma, "design_verb"):
        return None
    item.clause = item.clause._replace(
        subject=noun._replace(words=noun.words[1:], determiner="the")
    )
    return Clause(noun.span, noun)


def _is_occurrence(topic: Noun | Group) -> bool:
    if not isinstance(topic, Noun):
        return False
    return topic.determiner == "any" or (topic.determiner != "the" and kinds.is_event(topic))


def _as_event(subject: Noun | Group, *, timed: bool, causes: bool) -> Clause | None:
    """As in "loss of power shall open the relay"."""
    noun = subject.items[-1] if isinstance(subject, Group) else subject
    if not isinstance(noun, Noun) or not noun.words:
        return None
    first = analyse(noun.words[0].key)
    if (
        isinstance(subject, Noun)
        and not noun.determiner
        and "gerund" in first.forms
        and len(noun.words) > 1
        and (is_in(first.lemma, "handling") or is_in(noun.words[1].key, "determiner"))
    ):
        rest = noun.words[1 + is_in(noun.words[1].key, "determiner") :]
        thing = Noun(rest, Span(noun.words[1].span.start, noun.span.end), "the", noun.tail)
        return (
            Clause(noun.span, thing, State(first.lemma, noun.words[0].span, "", True))
            if rest
            else None
        )
    happens = (kinds.is_event(noun) and noun.determiner != "the") or (
        is_in(noun.head, "nominal") and bool(noun.tail)
    )
    described = (
        noun.determiner in _ANY
        and len(noun.words) > 1
        and (is_in(noun.words[0].key, "plain_state") or noun.words[0].key.endswith("ed"))
    )
    vague = grading_word(noun, is_flag=True) is not None
    if (
        happens
        or (
            timed
            and (
                described
                or vague
                or (
                    noun.determiner in ("", *_ANY)
                    and noun.words[-1].text.islower()
                    and not is_in(noun.head, "whole_product", "actor")
                )
            )
        )
        or (
            causes
            and (noun.determiner != "the" or bool(noun.tail))
            and not kinds.is_symbol(noun)
            and not is_in(noun.head, "whole_product", "actor")
        )
        or (vague and noun.determiner != "the")
    ):
        return Clause(subject.span, subject)
    return None
