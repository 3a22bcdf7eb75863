"""Signals get their names here: from the sentence's own words, or from the glossary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator

from clarifystl_models.analysis import UNKNOWN_SIGNAL, Finding, SignalUse, Span
from clarifystl_models.glossary import Signal
from clarifystl_models.reader import kinds
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.morphology import analyse, gerund, participle, third_person
from clarifystl_models.reader.syntax import Noun, State
from clarifystl_models.reader.tokens import Token
from clarifystl_models.reader.vocabulary import name_key
from stl_grammar.printer import safe_name
from stl_grammar.tree import Compare, Flag, Formula, Name, negation

_ON_SPELLINGS = ("on", "running", "active")
_SIMPLY_ON = (*_ON_SPELLINGS, "sounding", "operating")
_ON = (*_SIMPLY_ON, "flashing", "moving", "spinning", "rotating")
# A glossary may leave these out of a name: `crash` for "a crash is detected".
_IMPLIED = (*_ON, "detected", "present", "pressed", "set", "received")
_TRUTH = {"true": "", "false": "!", "": ""}


def _spell(token: Token) -> str:
    text = unicodedata.normalize("NFC", token.text)
    if token.kind == "number":
        return re.sub(r"\W", "", text).lower() if token.unit else str(token.value)
    return re.sub(r"[\W_]+", "_", text).strip("_").lower()


def name_words(noun: Noun) -> list[str]:
    """The words of a name: the same for "the level of the tank" and "the tank level"."""
    own = [_spell(token) for token in noun.words]
    for preposition, part in noun.tail:
        if preposition == "of" and own in (["value"], ["state"], ["mode"], ["status"]):
            own = name_words(part) + own * (own != ["value"])
        elif preposition == "of" and kinds.is_measure(noun) and part.determiner:
            own = name_words(part) + own
        else:
            own += [preposition.replace(" ", "_"), *name_words(part)]
    return own


def as_written(noun: Noun) -> str:
    """The words in their own order, as a glossary's alias would have them."""
    return " ".join(
        (*(token.text for token in noun.words), *(f"{p} {as_written(n)}" for p, n in noun.tail))
    )


def name_of(context: Context, noun: Noun) -> str:
    """An identifier keeps its spelling. Words are joined in snake case."""
    inner = noun
    wraps = noun.head == "value" or (context.explicit and noun.head in ("state", "mode"))
    if wraps and len(noun.words) == 1 and len(noun.tail) == 1 and noun.tail[0][0] == "of":
        inner = noun.tail[0][1]  # "the value of x"
    tokens = () if inner.tail else _without_label(context, inner)
    if len(tokens) == 1 and tokens[0].kind != "number":
        text = tokens[0].text
        if context.explicit or (re.fullmatch(r"[\w.]+", text) and _is_identifier(tokens[0], noun)):
            return safe_name(text)
    return safe_name("_".join(name_words(inner)))


def _without_label(context: Context, noun: Noun) -> tuple[Token, ...]:
    """In "signal x1" and "the x1 signal", the name is x1. "The GPS signal" keeps both words."""
    if len(noun.words) == 2:
        first, second = noun.words
        if first.key == "signal" and (context.explicit or _is_identifier(second, noun)):
            return (second,)
        if second.key == "signal" and (
            context.explicit or (_is_identifier(first, noun) and not first.text.isupper())
        ):
            return (first,)
    return noun.words


def _is_identifier(token: Token, noun: Noun) -> bool:
    return kinds.is_symbol(Noun((token,), noun.span))


def declared(context: Context, names: Iterable[str], span: Span) -> Signal | None:
    """The glossary's signal of one of these names. A glossary with signals should have it."""
    names = list(names)
    vocabulary = context.vocabulary
    if found := next(filter(None, map(vocabulary.signal, names)), None):
        return found
    if vocabulary.glossary.signals and all(note.span != span for note in context.notes):
        nearest = vocabulary.nearest(names[0])
        hint = f" Did you mean {nearest}?" if nearest else ""
        question = f"The glossary has no signal {names[0]}.{hint}"
        context.notes.append(Finding(UNKNOWN_SIGNAL, span, context.words(span), question))
    return None


def state_word(noun: Noun | None, state: State) -> tuple[str, bool]:
    """The one word for a state in any tense and voice, and whether the state is its opposite."""
    word = state.word
    if noun and (special := _state_of_kind(noun, word)):
        return special
    if re.fullmatch(r"un\w{3,}able", word):
        return word[2:], True
    if state.ongoing and word in ("open", "close", "start", "stop"):
        return gerund(word), False  # a door that is closing is not yet closed
    degree = any(adverb in ("fully", "completely", "totally") for adverb in state.manner)
    known = _TRUTH.get(word, words("state").get(word))
    if known is not None and not (degree and known.startswith("!")):
        return known.lstrip("!"), known.startswith("!")
    plain = analyse(state.written.lower().removeprefix("un"))
    if state.written.lower().startswith("un") and plain.known and "participle" in plain.forms:
        word, opposite = state_word(noun, State(plain.lemma, state.span, True, state.written[2:]))
        return word, not opposite
    if not state.verbal:
        return word.replace(" ", "_").replace("-", "_"), False
    return _verb_form(state), False


def _state_of_kind(noun: Noun, word: str) -> tuple[str, bool] | None:
    """What a word means when it is said of an alarm, a button or a named bit."""
    head = noun.head
    if head in words("indicator") and head not in ("switch", "message", "event", "signal"):
        goes_off = word == "go off" and head not in ("lamp", "light", "led", "indicator")
        if (
            goes_off
            or word in ("have", "fire")
            or (word in words("signal_verb") and word != "sound")
        ):
            return "active", False
        if word in ("extinguish", "go out"):
            return "on", True
    if word in ("release", "released") and (
        head in words("pressable") or head in ("brake", "brakes")
    ):
        return "applied" if head.startswith("brake") else "pressed", True
    switches_bit = word in ("set", "assert", "clear", "deassert", "de-assert")
    if switches_bit and kinds.is_symbol(noun) and noun.words[0].text != head.title():
        return "", word not in ("set", "assert")  # a named bit is its own state
    return None


def _verb_form(state: State) -> str:
    verb, _, particle = state.word.partition(" ")
    written = state.written.lower()
    if (verb in words("activity") and written != participle(verb)) or state.word == "sound":
        form = gerund(verb)
    elif state.written.endswith("ed") and not analyse(verb).known:
        form = written
    else:
        form = participle(verb)
    return "_".join(filter(None, (form.replace("-", "_"), particle)))


def flag(
    context: Context,
    noun: Noun | None,
    state: State,
    span: Span,
    agent: Noun | None = None,
    *,
    held: bool = False,
) -> Formula:
    """The Boolean signal that says that `noun` is in `state`."""
    noun, state = _unfold_nominal(noun, state)
    word, opposite = state_word(noun, state)
    thing = name_words(noun) if noun else []
    rest = [part for p, n in state.tail for part in (p.replace(" ", "_"), *name_words(n))]
    if noun and not word and not rest and not agent:
        name = name_of(context, noun)
    else:
        owner = name_words(agent) if agent else []
        name = safe_name("_".join(filter(None, (*owner, *thing, *state.manner, word, *rest))))
    if noun and (enum := _declared_value(context, noun, state, span)):
        return enum
    formula = _declared_flag(context, name, _spellings(noun, name, word, opposite, state), span)
    if word in _ON and not rest and not state.manner:
        # What was started or sounded is the same signal when it is later switched off.
        key = "_".join(thing)
        known = context.memory.switched_on
        # And what has stopped is the same signal when it then stays off.
        earlier = known.get(key) or (known.get(f"!{key}") if held else None)
        if opposite and earlier and formula != earlier:
            context.signals.pop()
            formula = earlier
        known.setdefault(f"!{key}" if opposite else key, formula)
    return negation(formula) if opposite else formula


def _unfold_nominal(noun: Noun | None, state: State) -> tuple[Noun | None, State]:
    """Both "loss of power" and "power loss" are "power is lost"."""
    if noun is None or state.word not in ("", "detect") or state.tail:
        return noun, state
    indefinite = noun.determiner in ("a", "an", "any", "every", "each")
    if indefinite and len(noun.words) > 1 and not state.word:
        first = noun.words[0].key
        form = analyse(first)
        done = first.endswith("ed") and form.known and "participle" in form.forms
        if done or first in words("plain_state"):  # "an open door"
            unfolded = State(form.lemma if done else first, state.span, done, first)
            return noun._replace(words=noun.words[1:]), unfolded
    verb = words("nominal").get(noun.head)
    if verb is None:
        return noun, state
    if len(noun.words) == 1 and noun.tail and noun.tail[0][0] == "of":
        inner = noun.tail[0][1]._replace(tail=noun.tail[1:])
        unfolded = State("" if verb == "occur" else verb, state.span, verb != "absent")
        return _unfold_nominal(inner, unfolded)
    may_follow = verb in ("lose", "detect", "press", "complete", "expire")  # "power loss"
    if may_follow and len(noun.words) > 1 and not noun.tail:
        return noun._replace(words=noun.words[:-1]), State(verb, state.span, True)
    return noun, state


def _spellings(
    noun: Noun | None, name: str, word: str, opposite: bool, state: State
) -> Iterator[tuple[str, bool]]:
    """What the glossary might call the signal `name`, and whether that says the opposite of it."""
    yield name, False
    if noun is None or not word:
        return
    stems = dict.fromkeys((" ".join(name_words(noun)), as_written(noun)))
    rest = " ".join(f"{preposition} {as_written(part)}" for preposition, part in state.tail)
    synonyms = [
        (said, meaning.startswith("!"))
        for said, meaning in words("state").items()
        if meaning.lstrip("!") == word
    ]
    for said, says_opposite in ((state.word, opposite), (word, False), *synonyms):
        verb, _, particle = said.partition(" ")
        for form in dict.fromkeys((verb, participle(verb), gerund(verb), third_person(verb))):
            yield from (
                (f"{stem} {' '.join(state.manner)} {form} {particle} {rest}", says_opposite)
                for stem in stems
            )
    if not rest and not state.manner and word in _IMPLIED:
        yield from ((stem, False) for stem in stems)
        if word in _SIMPLY_ON:
            yield from ((f"{stem} {other}", False) for stem in stems for other in _ON_SPELLINGS)


def _declared_flag(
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
            if signal := declared(context, [name], span):
                raise NoReadingError(
                    span, f"The glossary says that {signal.name} is not a Boolean signal."
                )
    context.signals.append(SignalUse(name, span, "boolean"))
    return negation(Flag(name)) if opposite else Flag(name)


def _declared_value(context: Context, noun: Noun, state: State, span: Span) -> Formula | None:
    if not context.vocabulary.glossary.signals or not state.word:
        return None
    name = name_of(context, noun)
    signal = next(
        filter(None, (context.vocabulary.signal(name + end) for end in ("", " mode", " state"))),
        None,
    )
    if signal is None or signal.type != "enum":
        return None
    said = {name_key(spelling) for spelling in (state.written, state.word)}
    value = next((value for value in signal.values if name_key(value) in said), None)
    if value is None and context.vocabulary.signal(name) is None:
        return None
    return has_value(context, signal.name, value or state.written or state.word, span)


def has_value(context: Context, name: str, value: str, span: Span) -> Formula:
    """`mode == cruise`."""
    if signal := declared(context, (name, f"{name} mode", f"{name} state"), span):
        known = next((v for v in signal.values if name_key(v) == name_key(value)), None)
        if signal.values and known is None:
            listed = ", ".join(signal.values)
            raise NoReadingError(
                span, f"{signal.name} has no value “{value}”: its values are {listed}."
            )
        name, value = signal.name, known or value
    value = safe_name(value)
    context.signals.append(SignalUse(name, span, "enum", values=(value,)))
    return Compare("==", Name(name), Name(value))


def declared_mode(context: Context, noun: Noun, span: Span) -> Formula | None:
    """Reads "in cruise mode", where just one declared signal has the value `cruise`."""
    key = name_key("_".join(name_words(noun)))
    keys = (key, key[:-1]) if kinds.is_mode(noun) else (key,)
    found = [
        (signal, value)
        for signal in context.vocabulary.glossary.signals
        for value in signal.values
        if name_key(value) in keys
    ]
    return has_value(context, found[0][0].name, found[0][1], span) if len(found) == 1 else None
