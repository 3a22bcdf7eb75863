"""Boolean signals. Tense and voice never change a name, and opposites are one signal, negated."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models.analysis import SignalUse, Span
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context, DeclaredOtherwiseError
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.rhythms import occurrence
from clarifystl_models.reader.grammar.syntax import Noun, State
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import (
    analyse,
    gerund,
    participle,
    singular,
    third_person,
)
from stl_grammar.printer import safe_name
from stl_grammar.tree import Flag, Formula, negation

_ON_SPELLINGS = ("on", "running", "active", "sounding")
_SIMPLY_ON = (*_ON_SPELLINGS, "operating", "beeping")
_ON = (*_SIMPLY_ON, "flashing", "moving", "spinning", "rotating")
_SENT = (
    "sent",
    "transmitted",
    "emitted",
    "issued",
    "pulsed",
    "generated",
    "broadcast",
    "published",
    "output",
    "produced",
    "repeated",
)
_HAPPENED = ("detected", "received", "occurred", "present", "fired", "triggered", "arrived", *_SENT)
# A glossary may leave these out of a name: `crash` for "a crash is detected".
_DONE = ("performed", "executed", "made", "initiated")
_POWERED = ("energised", "energized")
_IMPLIED = (*_ON, *_SENT, *_HAPPENED, *_DONE, "pressed", "set", "high", "asserted", *_POWERED)
_TRUTH = {"true": "", "false": "!", "": "", "continue": "", "prohibit": "!", "forbid": "!"}


def flag(
    context: Context,
    noun: Noun | None,
    state: State,
    span: Span,
    agent: Noun | None = None,
    *,
    held: bool = False,
) -> Formula:
    """The signal that says that `noun` is in `state`."""
    noun, state = _unfolded(noun, state)
    word, opposite = state_word(noun, state)
    thing = names.name_words(noun) if noun else []
    rest = names.spelt(state.tail)
    if noun and not word and not rest and not agent and not state.manner:
        name = names.name_of(noun)
    else:
        doer = names.name_words(agent) if agent else []
        name = safe_name(
            "_".join(filter(None, (*doer, *thing, *names.spelt(state.manner), word, *rest)))
            or "signal"
        )
    formula = _declared(context, name, _spellings(noun, name, word, opposite, state), span)
    if not (word or rest or state.manner) and noun and is_in(noun.head, "indicator"):
        if known_as := context.memory.switched_on.get("_".join(thing)):  # "the alarm shall last"
            context.signals.pop()
            formula = known_as
    elif word in _ON and not rest and not state.manner:
        # What was started or sounded is the same signal when it is later switched off.
        key, known = "_".join(thing), context.memory.switched_on
        earlier = known.get(key) or (known.get(f"!{key}") if held else None)
        if (opposite or held) and earlier and formula != earlier:
            context.signals.pop()
            formula = earlier
        known.setdefault(f"!{key}" if opposite else key, formula)
    return negation(formula) if opposite else formula


def state_word(noun: Noun | None, state: State) -> tuple[str, bool]:
    """The one word for a state in any tense and voice, and whether the state is its opposite."""
    word, written = state.word, state.written.lower()
    if noun and (special := _state_of_kind(noun, word)):
        return special
    if re.fullmatch(r"un\w{3,}able", word):
        return word[2:], True
    if (
        written.endswith("ing")
        and word in ("open", "close", "start", "stop")
        and state.span.end - state.span.start > len(written) + 2
    ):
        return gerund(word), False  # a door that is closing is not yet closed
    fully = any(token.key in ("fully", "completely", "totally") for token in state.manner)
    known = _TRUTH.get(word, words("state").get(word))
    if known is not None and not (fully and known.startswith("!")):
        return known.lstrip("!"), known.startswith("!")
    plain = analyse(written.removeprefix("un"))
    if written.startswith("un") and plain.known and "participle" in plain.forms:
        word, opposite = state_word(noun, State(plain.lemma, state.span, written[2:], True))
        return word, not opposite
    if not state.verbal:
        return re.sub(r"\W+", "_", word).strip("_"), False
    verb, _, particle = word.partition(" ")
    if (is_in(verb, "activity") and written != participle(verb)) or word == "sound":
        form = gerund(verb)
    else:
        unknown = not analyse(verb).known and written.endswith(("ed", "ing"))
        form = written if unknown else "present" if verb == "have" else participle(verb)
    return "_".join(filter(None, (re.sub(r"\W", "_", form), particle))), False


def _state_of_kind(noun: Noun, word: str) -> tuple[str, bool] | None:
    """What a word means when it is said of an alarm, a button or a named bit."""
    head = noun.head
    if is_in(head, "indicator") and head not in ("switch", "message", "event", "signal"):
        goes_off = word == "go off" and not is_in(head, "lamp")
        if goes_off or word in ("have", "fire") or (is_in(word, "signal_verb") and word != "sound"):
            return "active", False
        if word in ("extinguish", "go out"):
            return "on", True
    if word == "release" and (is_in(head, "pressable") or head in ("brake", "brakes")):
        return "applied" if head.startswith("brake") else "pressed", True
    switches_bit = word in ("set", "assert", "clear", "deassert", "de-assert")
    if switches_bit and kinds.is_symbol(noun) and noun.words[0].text != head.title():
        return "", word not in ("set", "assert")  # a named bit is its own state
    return None


def _unfolded(noun: Noun | None, state: State) -> tuple[Noun | None, State]:
    """Both "loss of power" and "power loss" are "power is lost"."""
    if noun is None or not noun.words or state.word not in ("", "detect") or state.tail:
        return noun, state
    if (
        noun.determiner in ("a", "an", "any", "every", "each")
        and len(noun.words) > 1
        and not state.word
    ):
        first = noun.words[0].key
        form = analyse(first)
        done = first.endswith("ed") and form.known and "participle" in form.forms
        if done or is_in(first, "plain_state"):  # "an open door"
            return noun._replace(words=noun.words[1:]), State(
                form.lemma if done else first, state.span, first, done
            )
    verb, whole = words("nominal").get(noun.head), names.owner(noun)
    if whole and len(noun.words) == 1 and noun.head == "pulse":
        return whole, state
    if verb and whole and len(noun.words) == 1:
        return _unfolded(
            whole, State("" if verb == "occur" else verb, state.span, "", verb != "absent")
        )
    if (
        verb in ("lose", "detect", "press", "complete", "expire")
        and len(noun.words) > 1
        and not noun.tail
    ):
        return noun._replace(words=noun.words[:-1]), State(verb, state.span, "", True)
    return noun, state


def _spellings(
    noun: Noun | None, name: str, word: str, opposite: bool, state: State
) -> Iterator[tuple[str, bool]]:
    """What the glossary might call the signal `name`, and whether that says the opposite of it."""
    yield name, False
    if noun is None:
        return
    stems = dict.fromkeys((" ".join(names.name_words(noun)), names.as_written(noun)))
    if not word:  # an event that only a noun names: "a heartbeat", "contactor closure"
        if not state.tail and not state.manner and (event := occurrence(noun)):
            if isinstance(event.test, State) and isinstance(event.subject, Noun):
                word, opposite = state_word(event.subject, event.test)
                found = _spellings(event.subject, "", word, opposite, event.test)
                yield from ((said, other != opposite) for said, other in found)
            yield from ((f"{stem} {verb}", False) for stem in stems for verb in _HAPPENED)
        return
    manner, rest = (" ".join(names.spelt(tokens)) for tokens in (state.manner, state.tail))
    synonyms = [
        (said, meaning[0] == "!")
        for said, meaning in words("state").items()
        if meaning.lstrip("!") == word
    ]
    for said, says_opposite in ((state.word, opposite), (word, False), *synonyms):
        verb, _, particle = said.partition(" ")
        for form in dict.fromkeys((verb, participle(verb), gerund(verb), third_person(verb))):
            yield from (
                (f"{stem} {manner} {form} {particle} {rest}", says_opposite) for stem in stems
            )
    if not rest and not manner and word in _IMPLIED:
        yield from ((stem, False) for stem in stems)
        if word in _SENT:
            stems |= {singular(stem): None for stem in stems}
            yield from ((stem, False) for stem in stems)
            yield from ((f"{stem} {other}", False) for stem in stems for other in _SENT)
        if word in _SIMPLY_ON:
            yield from ((f"{stem} {other}", False) for stem in stems for other in _ON_SPELLINGS)


def _declared(
    context: Context, name: str, spellings: Iterator[tuple[str, bool]], span: Span
) -> Formula:
    opposite = False
    if context.vocabulary.glossary.signals:
        for spelling, says_opposite in spellings:
            signal = context.vocabulary.signal(spelling)
            if signal and signal.type == "boolean":
                name, opposite = signal.name, says_opposite
                break
        else:
            if signal := names.declared(context, [name], span):
                raise DeclaredOtherwiseError(
                    span, f"The glossary says that {signal.name} is not a Boolean signal."
                )
    context.signals.append(SignalUse(name, span, "boolean"))
    return negation(Flag(name)) if opposite else Flag(name)
