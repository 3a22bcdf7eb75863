"""Several nouns as one: "A and B", "valves 1 and 2", "two of the three sensors"."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.morphology import is_plural, singular
from clarifystl_models.reader.syntax import Noun, Nouns, Quantity, Word
from clarifystl_models.reader.tokens import Token

_ALL, _NONE = -1, -2  # the counts that are no numbers
choice("conjunction", '","? LINK')
choice("listed", '"," noun')


@rule("nouns", "pair_mark? noun listed* conjunction noun more_nouns*", cost=0.3)
def _nouns(
    span: Span,
    mark: Word | None,
    first: Noun,
    listed: tuple[Noun, ...],
    link: Word,
    last: Noun,
    more: tuple[tuple[Word, Noun], ...],
) -> Costly | None:
    items = (first, *listed, last, *(noun for _, noun in more))
    op = "neither" if mark and mark.key == "neither" else link.value
    if link.key not in ("and", "or", "nor", "and/or", "as well as"):
        return None
    if any(word.key != link.key for word, _ in more) or (link.key == "nor") != (op == "neither"):
        return None
    # In "close the valve and stop pump 2" or "door open and lamp on", not all the words are nouns.
    cost = sum(1.5 * (len(n.words) > 1 and n.head in words("plain_state")) for n in items)
    cost += sum(1.2 * kinds.opens_with_verb(noun) for noun in items[1:]) + 0.6 * len(listed)
    return Costly(Nouns(op, share_words(items), span, link.span, marked=bool(mark)), cost)


choice("pair_mark", "PAIR_MARK")


@rule("more_nouns", "LINK noun")
def _more_nouns(span: Span, link: Word, noun: Noun) -> tuple[Word, Noun]:
    return link, noun


def share_words(items: tuple[Noun, ...]) -> tuple[Noun, ...]:
    """Make two doors of "the left or right door", and give X both "the speed and height of X"."""
    *others, last = items
    if last.determiner == "" and items[0].determiner == "no":
        last = last._replace(determiner="no")
    shared = []
    for noun in others:
        contrasts = noun.head in words("contrast")
        may_share = len(noun.words) == 1 and len(last.words) > 1 and not noun.tail
        if may_share and (contrasts or not (last.determiner or _stands_alone(noun, last))):
            if contrasts and is_in(last.head[:-1], "measure", "paired_part"):
                last = last._replace(words=(*last.words[:-1], _in_singular(last.words[-1])))
            noun = noun._replace(words=noun.words + last.words[1:])
        if last.tail and not noun.tail and not last.determiner and last.tail[0][0] == "of":
            noun = noun._replace(tail=last.tail)
        shared.append(noun)
    return (*shared, last)


def _stands_alone(noun: Noun, last: Noun) -> bool:
    complete = kinds.is_measure(noun) or kinds.is_event(noun) or noun.head in words("indicator")
    return (
        complete or kinds.is_symbol(noun) or not noun.determiner or last.words[1].kind == "number"
    )


@rule("nouns", "short_noun label_list", cost=0.3)
def _numbered(span: Span, noun: Noun, labels: tuple[Word, tuple[Token, ...]]) -> Nouns | None:
    """As in "Valves 1 and 2", "pump A or B"."""
    link, tokens = labels
    if not all(len(token.text) <= 2 or kinds.is_identifier(token) for token in tokens):
        return None
    if any(token.kind == "word" and token.text.islower() for token in tokens):
        return None
    stem = (*noun.words[:-1], _in_singular(noun.words[-1]))
    items = tuple(noun._replace(words=(*stem, token), span=token.span) for token in tokens)
    return Nouns(link.value, items, span, link.span)


def _in_singular(token: Token) -> Token:
    word = singular(token.key)
    return token._replace(text=word, key=word) if word != token.key else token


choice("label", "WORD", "DIGITS")
choice("listed_label", '"," label')


@rule("label_list", "label listed_label* conjunction label", cost=-0.5)
def _labels(
    span: Span, first: Token, listed: tuple[Token, ...], link: Word, last: Token
) -> tuple[Word, tuple[Token, ...]] | None:
    return (link, (first, *listed, last)) if link.key in ("and", "or") else None


@rule("count", '"at least|any"? NUMBER "or more"?')
def _count(span: Span, number: Quantity) -> int | None:
    return int(number.value) if number.unit is None and number.value.denominator == 1 else None


@rule("count", '"any|either|any one|one or more"')
def _any(span: Span) -> int:
    return 1


@rule("count", '"all|both|each"', '"all" ~NUMBER')
def _all(span: Span) -> int:
    return _ALL


@rule("count", '"none|neither"')
def _none(span: Span) -> int:
    return _NONE


choice("members", "nouns", '"(" nouns ")"', '"," nouns ","?', '":" nouns')


@rule("nouns", 'count "of|out of" "the"? NUMBER? "of"? "the"? NAME? members', cost=-0.4)
def _some_of(
    span: Span, count: int, total: Quantity | None, kind: tuple[Token, ...] | None, group: Nouns
) -> Nouns | None:
    """As in "Two of the three pressures P1, P2 and P3"."""
    size = len(group.items)
    if (total and total.value != size) or count > size or size > 6:
        return None
    if kind and not is_plural(kind[-1].key):
        return None
    op = {_ALL: "and", _NONE: "neither", 1: "or"}.get(count, "count")
    return group._replace(op=op, span=span, at_least=count, marked=True)


@rule("nouns", 'count "of|out of" "the"? NUMBER NAME', cost=0.5)
def _some_unnamed(span: Span, count: int, total: Quantity, kind: tuple[Token, ...]) -> Nouns | None:
    """As in "Two of the three sensors": they are numbered."""
    if total.unit or not 1 < count <= total.value <= 5:
        return None
    stem = (*kind[:-1], _in_singular(kind[-1]))
    labels = (
        Token("number", str(n), str(n), span, Fraction(n)) for n in range(1, int(total.value) + 1)
    )
    items = tuple(Noun((*stem, label), span) for label in labels)
    return Nouns("count", items, span, span, count, marked=True)


@rule("nouns", 'short_noun "of" nouns', cost=0.1)
def _of_each(span: Span, head: Noun, group: Nouns) -> Nouns | None:
    """As in "Loss of both A and B"."""
    # In "loss of power and overspeed", the loss is only the power's.
    own_events = group.items[-1].tail or any(map(kinds.is_event, group.items))
    shared = head.head in words("nominal") and not own_events
    if not (group.marked or group.op == "or" or shared):
        return None
    items = tuple(head._replace(tail=(("of", noun),), span=noun.span) for noun in group.items)
    return group._replace(items=items, span=span)
