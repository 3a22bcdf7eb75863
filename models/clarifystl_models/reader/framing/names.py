"""Signals get their names here: from the sentence's own words, or from the glossary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from clarifystl_models.analysis import UNKNOWN_SIGNAL, Finding, SignalUse, Span
from clarifystl_models.glossary import Signal
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Noun
from clarifystl_models.reader.grammar.terminals import leading
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.tokens import Token
from clarifystl_models.reader.vocabulary import name_key
from stl_grammar.printer import safe_name
from stl_grammar.tree import Compare, Formula, Name


def spelt(tokens: Sequence[Token]) -> list[str]:
    """The words of a stretch as a name has them: in lower case, with no article or punctuation."""
    found = []
    for token in tokens:
        text = unicodedata.normalize("NFC", token.text)
        if token.kind == "number":
            text = re.sub(r"\W", "", text) if token.unit else str(token.value)
        elif text[-1:] in ("+", "-") and token.kind == "word":
            text += " plus" if text[-1] == "+" else " minus"
        elif token.kind == "symbol":
            text = {"+": "plus", "-": "minus"}.get(token.key, text)
        elif is_in(token.key, "article") and token.text != "A":
            continue
        if word := re.sub(r"[\W_]+", "_", text).strip("_").lower():
            found.append(word)
    return found


def owner(noun: Noun) -> Noun | None:
    """The "tank" of "the level of the tank"."""
    if len(noun.tail) < 2 or noun.tail[0].key != "of":
        return None
    rest = noun.tail[1:]
    determiner = (
        rest[0].key
        if len(rest) > 1 and is_in(rest[0].key, "determiner") and rest[0].text != "A"
        else ""
    )
    rest = rest[bool(determiner) :]
    own = (rest[0], *leading(rest[1:], "preposition", "opens_tail"))
    return Noun(own, Span(rest[0].span.start, noun.span.end), determiner, rest[len(own) :])


def name_words(noun: Noun) -> list[str]:
    """The same for "the level of the tank" and "the tank level"."""
    own, whole = spelt(noun.words), owner(noun)
    if whole and own in (["value"], ["state"], ["mode"], ["status"]):
        return name_words(whole) + own * (own != ["value"])
    if whole and kinds.is_measure(noun) and whole.determiner:
        return name_words(whole._replace(tail=())) + own + spelt(whole.tail)
    return own + spelt(noun.tail)


def as_written(noun: Noun) -> str:
    """The words in their own order, as a glossary's alias would have them."""
    return " ".join(token.text for token in (*noun.words, *noun.tail))


def name_of(noun: Noun) -> str:
    """An identifier keeps its spelling. Words are joined in snake case."""
    if kinds.is_formal(noun):
        tokens = [t for t in noun.tail[1:] or noun.words if t.key not in ("the", "signal")]
        own_state = (
            noun.tail
            and noun.head != "value"
            and tokens[0].text.islower()
            and len(tokens[0].text) > 5
        )
        if not own_state:
            return safe_name(tokens[0].text)
    if kinds.is_symbol(noun) and re.fullmatch(r"[\w.]+", noun.words[0].text):
        return safe_name(noun.words[0].text)
    return safe_name("_".join(name_words(noun)) or "signal")


def declared(context: Context, names: Iterable[str], span: Span) -> Signal | None:
    """The glossary's signal of one of these names. A glossary with signals should have it."""
    vocabulary = context.vocabulary
    if not vocabulary.glossary.signals:
        return None
    names = list(names)
    if found := next(filter(None, map(vocabulary.signal, names)), None):
        return found
    if all(note.span != span for note in context.notes):
        nearest = vocabulary.nearest(names[0])
        hint = f" Did you mean {nearest}?" if nearest else ""
        question = f"The glossary has no signal {names[0]}.{hint}"
        context.notes.append(Finding(UNKNOWN_SIGNAL, span, context.words(span), question))
    return None


def has_value(context: Context, name: str, value: str, span: Span) -> Formula:
    """`mode == cruise`. "CRUISE" and "cruise" are one value."""
    if value.replace("_", "").isalpha() and (value.isupper() or value.istitle()) and len(value) > 1:
        value = value.lower()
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


def is_labelled(noun: Noun) -> bool:
    """One of several: "channel B", "node N12", "the left motor"."""
    if len(noun.words) < 2:
        return False
    last = noun.words[-1].text
    return len(last) <= 2 or last[-1].isdigit() or is_in(noun.words[0].key, "contrast")


def with_word(noun: Noun, word: str) -> Noun:
    return noun._replace(words=(*noun.words, Token("word", word, word, noun.span)))
