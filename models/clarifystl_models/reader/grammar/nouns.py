"""Names, with the phrases that belong to them, and pronouns."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import rule
from clarifystl_models.reader.grammar.parts import Tail, noun_of
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, is_plural
from clarifystl_models.reader.syntax import Noun, Word
from clarifystl_models.reader.tokens import Token


@rule("short_noun", "DETERMINER? NAME")
def _short_noun(span: Span, determiner: Word | None, name: tuple[Token, ...]) -> Noun | Costly:
    noun = Noun(name, span, determiner.key if determiner else "")
    # "both" and "either" more often open a pair.
    return Costly(noun, 0.5) if noun.determiner in ("both", "either", "that") else noun


# "In case of" and the like open a condition or a purpose, which no name may swallow.
_OPENS_PHRASE = ("order", "case", "event", "absence", "presence", "response")


@rule("tail", "PREPOSITION short_noun")
def _tail(span: Span, preposition: Word, noun: Noun) -> Costly | None:
    """A phrase that belongs to a name. One that gives a time or a condition does not."""
    key = preposition.key
    if noun.determiner in ("no", "each", "every", "either"):
        return None
    if noun.words[0].key in words("frame") and key not in ("to", "from", "of"):
        return None
    if key == "of":
        return Costly((key, noun), 0.1)
    goal = key == "to" and noun.head in ("end", "frequency") and not noun.tail  # "to the end"
    if noun.head in words("time_noun") and not goal:
        return None
    if key == "for" and kinds.is_duration(noun):
        return None
    if key in ("in", "on", "at", "for", "outside", "with") and kinds.is_mode(noun):
        return None
    if key in ("on", "at") and kinds.is_occasion(noun) and noun.head != "battery":
        return None
    if key in ("at", "with", "over", "by") and kinds.is_measure(noun) and noun.head != "position":
        return Costly((key, noun), 1.5) if key == "at" and noun.determiner == "the" else None
    if key == "in" and (noun.head in words("surroundings") or noun.head in _OPENS_PHRASE):
        return None
    if key == "to" and not noun.determiner and analyse(noun.words[0].key).known:
        return Costly((key, noun), 1.2)
    return Costly((key, noun), 0.5)


@rule("noun", '"the"? HEIGHT RELATION "the"? NAME', cost=0.9)
def _height_above(span: Span, height: Word, side: Word, level: tuple[Token, ...]) -> Noun | None:
    """The phrase "the height above ground" is a name, since no number is compared."""
    if side.key not in ("above", "below", "under", "over") or (
        kinds.is_measure(Noun(level, span)) and level[-1].key != "level"
    ):
        return None
    tail = ((side.key, Noun(level, span)),)
    return noun_of(height)._replace(span=span, determiner="the", tail=tail)


@rule("tail", '"per" NAME', cost=0.5)
def _per(span: Span, name: tuple[Token, ...]) -> Tail | None:
    return (
        ("per", Noun(name, span))
        if name[0].text.islower() and name[-1].key not in words("time_noun")
        else None
    )


@rule("noun", "short_noun tail*")
def _noun(span: Span, noun: Noun, tail: tuple[Tail, ...]) -> Noun:
    return noun._replace(span=span, tail=tail) if tail else noun


@rule("noun", 'short_noun "between" short_noun', cost=0.8)
def _between_them(span: Span, noun: Noun, others: Noun) -> Noun | None:
    plural = is_plural(others.head) and others.head not in words("limit_noun")
    return noun._replace(span=span, tail=(("between", others),)) if plural else None


@rule("noun", 'short_noun "between" short_noun "and" short_noun', cost=0.4)
def _between(span: Span, noun: Noun, first: Noun, second: Noun) -> Noun:
    return noun._replace(span=span, tail=(("between", first), ("and", second)))


@rule("noun", 'short_noun "," NAME ","', cost=1)
def _with_alias(span: Span, noun: Noun, alias: tuple[Token, ...]) -> Noun | None:
    named = kinds.is_symbol(Noun(alias, span)) and not kinds.is_symbol(noun)
    return noun._replace(words=noun.words + alias, span=span) if named else None


@rule("noun", 'short_noun tail tail* "," NAME ","', cost=1)
def _tail_with_alias(
    span: Span, noun: Noun, first: Tail, more: tuple[Tail, ...], alias: tuple[Token, ...]
) -> Noun | None:
    *others, (preposition, last) = (first, *more)
    named = _with_alias(last.span, last, alias)
    return named and noun._replace(span=span, tail=(*others, (preposition, named)))


@rule("noun", "PRONOUN", cost=0.2)
def _pronoun(span: Span, word: Word) -> Noun | Costly:
    noun = Noun((), span, pronoun=word.key)
    return (
        Costly(noun, 1) if word.key in ("this", "that", "both", "one", "these", "those") else noun
    )


@rule("noun", '"this|that|the" "one"')
def _this_one(span: Span) -> Noun:
    return Noun((), span, pronoun="this one")
