"""Nouns that name a measure of something else: "the mean speed", "the period of the heartbeat"."""

from __future__ import annotations

from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.items import Item
from clarifystl_models.reader.grammar.rhythms import as_limit, spaced
from clarifystl_models.reader.grammar.syntax import Clause, Noun, State
from clarifystl_models.reader.grammar.terminals import leading
from clarifystl_models.reader.lexicon import find_phrases, is_in


def restate(context: Context, item: Item) -> None:
    """The period or the on-time of a declared flag is about that flag, and is no signal itself."""
    clause, topic = item.clause, item.clause.topic
    if not isinstance(topic, Noun) or context.vocabulary.signal(names.as_written(topic)):
        return
    slides = any(time.kind == "sliding" for time in item.times)
    had = slides and is_in(names.as_written(topic).lower(), "measure_noun")
    if had and clause.object and isinstance(owner := clause.subject, Noun) and not owner.tail:
        whole = owner._replace(words=(*owner.words, *topic.words))  # "x has a ripple of"
        clause = item.clause = clause._replace(subject=whole, object=None)
        topic = whole
    test = as_limit(topic, clause.test)
    noun = (
        topic._replace(words=topic.words[is_in(topic.words[0].key, "extreme") :])
        if topic.words
        else topic
    )
    if clause.object is not None and isinstance(clause.subject, Noun):
        noun = noun._replace(words=(*clause.subject.words, *noun.words))  # "has a period of"
    thing, kind = named_measure(noun) or (noun, "")
    if kind not in ("period", "on", "off", "run") or not context.vocabulary.has_flag_of(
        names.as_written(thing)
    ):
        return
    lights = is_in(thing.head, "lamp")
    state = State("on" * lights if kind == "period" else kind, noun.span, "", kind == "run")
    event = Clause(clause.span, thing, state, auxiliary=clause.auxiliary)
    if kind != "period" and any(time.kind == "sliding" or time.frame for time in item.times):
        return
    found = spaced(clause.span, event, clause.auxiliary, test)
    if found and found.time and (kind == "period" or found.time.kind != "period"):
        time = found.time
        if kind != "period":
            time = (
                time._replace(kind="for_at_most")
                if time.kind == "every"
                else time._replace(frame="lasts")
            )
        item.clause = found
        item.times.append(time)
        context.used.append(clause.span)


def named_measure(noun: Noun) -> tuple[Noun, str] | None:
    """What is measured, and how: "the X of the speed" or "the speed X"."""
    tokens = (*noun.words, *noun.tail)
    if (
        noun.head == "rate"
        and len(noun.tail) > 2
        and noun.tail[0].key == "of"
        and len(noun.words) == 1
        and is_in(f"rate of {tokens[-1].key}", "measure_noun")
    ):
        tokens = (*tokens[2:-1], *tokens[:2], tokens[-1])  # "the rate of pressure rise"
    for start, end, value in find_phrases([token.key for token in tokens], "measure_noun"):
        if start and end < len(tokens):
            continue
        rest = tokens[:start] or tokens[end:]
        rest = rest[bool(rest) and not start and rest[0].key in ("of", "in", "on") :]
        rest = rest[len(rest) > 1 and is_in(rest[0].key, "article") :]
        own = leading(rest, "preposition")
        if own:
            return noun._replace(words=own, tail=rest[len(own) :]), value
    return None
