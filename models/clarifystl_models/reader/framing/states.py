"""States and modes: what becomes a Boolean signal, and what a named value of an enum."""

from __future__ import annotations

import re

from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.flags import flag
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Clause, Mode, Noun, State, Test
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import singular
from clarifystl_models.reader.text.tokens import Token
from clarifystl_models.reader.vocabulary import name_key
from stl_grammar.tree import Compare, Formula, Name, Number, negation


def read_state(
    context: Context, clause: Clause, noun: Noun | None, state: State, span: Span
) -> Formula:
    place = (
        Noun(state.tail[1:], state.span)
        if len(state.tail) > 2 and state.tail[0].key == "in"
        else None
    )
    if (
        place
        and is_in(state.word, "merely_being")
        and not any(is_in(t.key, "closed") for t in place.words[1:])
    ):
        place = place._replace(words=place.words[is_in(place.words[0].key, "article") :])
        if mode := _as_mode(context, noun, place, span):  # "is running in manual mode"
            return mode
    if noun and (value := _as_value(context, noun, state, span)):
        return value
    if noun and not state.word and not state.tail and (mode := _as_mode(context, None, noun, span)):
        return mode
    agent = (
        clause.subject if clause.object is not None and isinstance(clause.subject, Noun) else None
    )
    if (
        noun
        and agent is not None
        and state.verbal
        and not state.tail
        and noun.tail
        and noun.tail[0].key != "of"
    ):
        noun, state = noun._replace(tail=()), state._replace(tail=noun.tail)
    if not (noun and agent and agent.words and _names_agent(context, clause, agent, noun, state)):
        agent = None
    if state.word == "low":
        return negation(flag(context, noun, state._replace(word="high"), span))
    return flag(context, noun, state, span, agent, held=clause.aspect == "hold")


def read_mode(
    context: Context, clause: Clause, subject: Noun | None, mode: Mode, span: Span
) -> Formula:
    noun = mode.noun
    one_word = len(noun.words) == 1 and not noun.tail and not noun.determiner
    named = one_word and mode.preposition in ("in", "to", "into") and is_state_name(noun)
    owned = subject and (
        _takes_values(context, subject) or kinds.is_quantity(subject) or clause.object
    )
    if named and not owned and (formula := _as_mode(context, subject, noun, span, moved=True)):
        return formula
    if (
        (
            subject
            and one_word
            and mode.preposition in ("", "to")
            and is_in(noun.head, "plain_state", "logic_level")
        )
        and not is_in(subject.head.rpartition("_")[2], "enum_noun")
        and not (noun.words[0].text.isupper() and context.vocabulary.enums_with(noun.head))
    ):
        word = "close" if noun.head == "closed" else noun.head
        return read_state(context, clause, subject, State(word, mode.span), span)
    if subject and (
        _takes_values(context, subject)
        or (mode.preposition == "" and one_word and kinds.is_identifier(noun.words[0]))
    ):
        value = (
            noun._replace(words=noun.words[:-1])
            if len(noun.words) > 1 and kinds.is_mode(noun)
            else noun
        )
        if mode.preposition in ("", "to", "in", "into"):
            return names.has_value(context, names.name_of(subject), names.name_of(value), span)
    changes = (
        one_word
        and clause.aspect == "edge"
        and mode.preposition in ("to", "into")
        and not clause.modal
    )
    if (
        subject
        and changes
        and " state" not in context.words(clause.predicate or span)
        and not is_in(subject.head, "whole_product")
        and not context.vocabulary.enums_with(noun.head)
    ):
        return names.has_value(context, names.name_of(subject), names.name_of(noun), span)
    if formula := _as_mode(
        context,
        subject,
        noun,
        span,
        moved=one_word
        and (
            mode.preposition == "into" or (clause.aspect == "edge" and noun.words[0].text.isupper())
        ),
    ):
        return formula
    if subject is None or (
        kinds.is_mode(noun) and len(noun.words) > 1 and not names.is_labelled(subject)
    ):
        return flag(context, noun, State("", mode.span), span)
    lead = mode.preposition if mode.preposition in ("at", "on", "under", "to", "") else "in"
    tail = (Token("word", lead, lead, mode.span), *noun.words, *noun.tail)
    set_to = clause.verb.key if clause.verb and lead == "to" else ""
    return flag(context, subject, State(set_to, mode.span, "", bool(set_to), tail=tail), span)


def as_state_name(context: Context, test: Test) -> Test:
    """In "a transition from OFF to RUN", nothing is off: it is the name of a state."""
    said = context.words(test.span)
    if not isinstance(test, State) or not (said.isalpha() and said.isupper()):
        return test
    word = Token("word", said, said.lower(), test.span)
    return Mode("into", Noun((word,), test.span), test.span)


def is_state_name(noun: Noun) -> bool:
    """A word in capitals, as in "in STANDBY", unless it is a place for data or a switch's state."""
    text = noun.words[0].text if len(noun.words) == 1 and not noun.tail else ""
    return (
        len(text) > 2
        and text.isupper()
        and not noun.determiner
        and not is_in(noun.head, "no_state_name")
    )


def _takes_values(context: Context, subject: Noun) -> bool:
    signal = context.vocabulary.signal(names.name_of(subject))
    if signal is not None:
        return signal.type == "enum"
    return (
        is_in(kinds.true_head(subject), "enum_noun")
        or is_in(subject.head, "enum_noun")
        or kinds.is_formal(subject)
        or (
            kinds.is_symbol(subject)
            and not (subject.words[0].text.isupper() and subject.determiner)
        )
    )


def _as_mode(
    context: Context, subject: Noun | None, noun: Noun, span: Span, *, moved: bool = False
) -> Formula | None:
    """The modes of one thing are one enum, however they are worded."""
    keys = [singular(token.key) for token in noun.words]
    if kinds.is_numbered(noun) and not context.vocabulary.glossary.signals:
        context.signals.append(SignalUse(keys[0], span, "number"))
        return Compare("==", Name(keys[0]), Number(noun.words[1].value))
    kind = (
        next((key for key in (keys[-1], keys[0]) if key in ("mode", "state")), "")
        if len(keys) > 1
        else ""
    )
    said = noun._replace(
        words=tuple(t for t, key in zip(noun.words, keys, strict=True) if key != kind)
    )
    if noun.tail or not said.words:
        return None
    value, vocabulary = names.name_of(said), context.vocabulary
    found = vocabulary.enums_with(value)
    if len(found) > 1 and subject:
        found = [
            pair for pair in found if set(name_key(pair[0].name)) & set(names.name_words(subject))
        ]
    if len(found) == 1:
        return names.has_value(context, found[0][0].name, found[0][1], span)
    if not (kind or moved) or vocabulary.signal(names.as_written(noun)):
        return None
    thing = names.name_words(subject) if subject and names.is_labelled(subject) else []
    return names.has_value(context, "_".join((*thing, kind or _kind_named(context))), value, span)


def _kind_named(context: Context) -> str:
    """In "in IDLE, enter the RUN state", IDLE is a state too."""
    said = set(re.findall(r"\b(?:mode|state)\b", context.text.lower()))
    return "state" if said == {"state"} else "mode"


def _as_value(context: Context, noun: Noun, state: State, span: Span) -> Formula | None:
    """As in "the gear is PARK"."""
    if state.tail or state.manner or state.word in ("", "true", "false") or not state.written:
        return None
    name, said = names.name_of(noun), state.written.strip("`'\"")
    for signal, value in context.vocabulary.enums_with(said) or context.vocabulary.enums_with(
        state.word
    ):
        if (
            name_key(signal.name) in (name_key(name + end) for end in ("", " mode", " state"))
            or context.vocabulary.signal(name) is signal
        ):
            return names.has_value(context, signal.name, value, span)
    owners = context.vocabulary.enums_with(said)
    if said.isupper() and len(owners) == 1 and not context.vocabulary.has_flag_of(name):
        return names.has_value(context, owners[0][0].name, owners[0][1], span)  # "goes to READY"
    declared = context.vocabulary.signal(name)
    bare_enum = (
        len(noun.words) == 1 and noun.head.rpartition("_")[2] in ("mode", "state") and not noun.tail
    )
    if not (bare_enum or (declared and declared.type == "enum") or kinds.is_formal(noun)):
        if is_in(state.word, "state", "plain_state", "on_off", "logic_level"):
            return None
        spelt_as_value = said.isupper() or "_" in said or any(map(str.isdigit, said))
        if not spelt_as_value and not (
            is_in(noun.head, "enum_noun") and not state.verbal and not said.endswith("ful")
        ):
            return None
    elif (
        kinds.is_formal(noun)
        and (
            is_in(state.word, "plain_state", "logic_level", "signal_state", "state") or state.verbal
        )
        and said.islower()
    ):
        return None
    return names.has_value(context, name, said, span)


def _names_agent(context: Context, clause: Clause, agent: Noun, noun: Noun, state: State) -> bool:
    """Who acts is no part of a name, unless it alone tells two signals apart."""
    act, who = "_".join((*names.name_words(noun), state.word)), "_".join(names.name_words(agent))
    if context.memory.agents.setdefault(act, who) != who or (
        names.is_labelled(agent) and state.word
    ):
        return True
    verb = state.word.split(" ")[0]
    if (
        not state.verbal
        or is_in(state.word, "state")
        or is_in(verb, "operating", "detect_verb", "send_verb", "signal_verb")
    ):
        return False
    # In a condition, "the train enters the tunnel" is about the train as much as the tunnel.
    return is_in(verb, "intransitive") or (not clause.modal and not is_in(agent.head, "person"))
