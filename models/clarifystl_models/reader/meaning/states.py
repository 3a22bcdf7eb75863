"""States and modes: what becomes a Boolean signal, and what a named value."""

from __future__ import annotations

from clarifystl_models.analysis import VAGUE_NUMERICAL, Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.meaning import names
from clarifystl_models.reader.meaning.amount_questions import ask_amount, ask_graded_noun
from clarifystl_models.reader.meaning.context import MISSING, Context, NoReadingError
from clarifystl_models.reader.morphology import is_plural
from clarifystl_models.reader.shapes import occurs, times_in, topic
from clarifystl_models.reader.syntax import Clause, Mode, Noun, Place, State, Vague
from stl_grammar.tree import Formula, negation


def read_state(
    context: Context,
    clause: Clause,
    noun: Noun | None,
    agent: Noun | None,
    state: State,
    span: Span,
) -> Formula:
    if noun and noun.pronoun:
        return MISSING
    if noun and _grades(context, noun, state):
        ask_amount(context, clause, noun.span, Vague("grade", state.span))
        return MISSING
    if places := tuple(m.tail for m in clause.back if isinstance(m, Place)):
        state = state._replace(tail=state.tail + places)
    if noun and _all_at_once(clause, noun):
        state = state._replace(manner=("all", *state.manner))
    if noun and not state.written and _counts(noun, agent):
        raise NoReadingError(noun.span, "STL cannot count events. Name a counter as a signal.")
    nouns = (noun, *(part for _, part in state.tail))
    if any(ask_graded_noun(context, part, is_flag=True) for part in nouns if part):
        return MISSING
    if noun and _is_value(context, noun, state):
        return names.has_value(context, names.name_of(context, noun), state.written, span)
    if noun and not state.word and (mode := names.declared_mode(context, noun, span)):
        return mode
    if agent and not (noun and _names_agent(context, clause, agent, noun, state)):
        agent = None
    return names.flag(context, noun, state, span, agent, held=clause.predicate.aspect == "hold")


def read_mode(context: Context, subject: Noun | None, mode: Mode, span: Span) -> Formula:
    if (subject and subject.pronoun) or ask_graded_noun(context, mode.noun, is_flag=True):
        return MISSING
    formula = _inside_mode(context, subject, mode, span)
    return negation(formula) if mode.preposition in ("outside", "outside of", "out of") else formula


def read_level(context: Context, noun: Noun, state: State, span: Span) -> Formula:
    """A state in which "low" is the opposite of "high"."""
    if state.word == "low":
        return negation(names.flag(context, noun, state._replace(word="high"), span))
    return names.flag(context, noun, state, span)


def _inside_mode(context: Context, subject: Noun | None, mode: Mode, span: Span) -> Formula:
    noun = mode.noun
    if not context.explicit:
        if subject and _is_plain_state(mode):
            word = "close" if noun.head == "closed" else noun.head
            return read_level(context, subject, State(word, mode.span), span)
        if formula := names.declared_mode(context, noun, span):
            return formula
    names_mode = len(noun.words) > 1 and kinds.is_mode(noun)  # "cruise mode"
    if subject and (
        context.explicit or subject.head in words("enum_noun") or kinds.is_symbol(subject)
    ):
        value = noun._replace(words=noun.words[:-1]) if names_mode else noun
        signal = names.name_of(context, subject)
        return names.has_value(context, signal, names.name_of(context, value), span)
    # A mode is the whole system's, unless the subject has a label: "pump B".
    if subject is None or (
        names_mode and not _is_labelled(subject) and subject.head not in ("master", "slave")
    ):
        return names.flag(context, noun, occurs(mode.span), span)
    preposition = mode.preposition if mode.preposition in ("at", "on", "under") else "in"
    return names.flag(context, subject, State("", mode.span, tail=((preposition, noun),)), span)


def _is_plain_state(mode: Mode) -> bool:
    """As in "is set to OFF"."""
    noun = mode.noun
    if mode.preposition or noun.tail or noun.determiner or len(noun.words) != 1:
        return False
    return noun.head in words("plain_state") or noun.head in ("high", "low")


def _all_at_once(clause: Clause, noun: Noun) -> bool:
    """As in "the valves are open at the same time"."""
    return (
        noun is topic(clause)
        and bool(times_in(clause.modifiers, "together"))
        and is_plural(noun.head)
    )


def _counts(noun: Noun, agent: Noun | None) -> bool:
    tokens = noun.words[:1] + (agent.words if agent else ())
    return any(token.key in words("counting_ordinal") for token in tokens)


def _names_agent(context: Context, clause: Clause, agent: Noun, noun: Noun, state: State) -> bool:
    """Who acts is no part of a name, unless it alone tells two signals apart."""
    act = "_".join((*names.name_words(noun), state.word))
    who = "_".join(names.name_words(agent))
    if context.memory.agents.setdefault(act, who) != who or _is_labelled(agent):
        return True
    verb = state.word.split(" ")[0]
    operating = ("operating", "detect_verb", "send_verb", "signal_verb")
    if state.word in words("state") or any(verb in words(name) for name in operating):
        return False
    # In a condition, "the train enters the tunnel" is about the train as much as the tunnel.
    in_condition = not clause.modal and clause.subject is not None
    return verb in words("intransitive") or (in_condition and agent.head not in words("person"))


def _is_labelled(noun: Noun) -> bool:
    """One of several: "channel B", "node N12", "the left motor"."""
    if len(noun.words) < 2:
        return False
    last = noun.words[-1].text
    return len(last) <= 2 or last[-1].isdigit() or noun.words[0].key in words("contrast")


def _is_value(context: Context, noun: Noun, state: State) -> bool:
    if state.tail or state.manner or state.word in ("", "true", "false") or not state.written:
        return False
    if context.explicit:
        return True
    if len(noun.words) == 1 and noun.head in ("mode", "state") and not noun.tail:
        return True
    if is_in(state.word, "state", "plain_state", "on_off"):
        return False
    spelt_as_value = state.written.isupper() or "_" in state.written
    return spelt_as_value or (noun.head in words("enum_noun") and not state.verbal)


def _grades(context: Context, noun: Noun, state: State) -> bool:
    """An adjective said of a quantity stands for a number: "the wind is calm"."""
    if state.verbal or state.tail or not state.word or noun.tail or context.explicit:
        return False
    if noun.head not in words("measure") or noun.head in words("measure_or_thing"):
        return False
    plain = ("plain_state", "state", "on_off", "signal_state")
    known = any(state.word in words(name) for name in plain)
    named = not state.written.islower() or "_" in state.written
    return not (known or named or context.is_waived(VAGUE_NUMERICAL, state.span))
