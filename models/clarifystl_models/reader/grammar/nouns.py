"""Noun phrases: names, pronouns, groups, and statements used as nouns."""

from __future__ import annotations

import re
from fractions import Fraction

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, is_plural, singular
from clarifystl_models.reader.syntax import (
    Calculation,
    Chain,
    Clause,
    Happening,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Restricted,
    State,
    Test,
    Time,
    Value,
    Word,
    alone,
)
from clarifystl_models.reader.tokens import Token

Tail = tuple[str, Noun]


@rule("short_noun", "DETERMINER? NAME")
def _short_noun(span: Span, determiner: Word | None, name: tuple[Token, ...]) -> Noun | Costly:
    noun = Noun(name, span, determiner.key if determiner else "")
    # "both" and "either" more often open a pair.
    return Costly(noun, 0.5) if noun.determiner in ("both", "either", "that") else noun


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
    if (
        noun.head in words("time_noun")
        and not (noun.head in ("end", "frequency") and not noun.tail and key == "to")
    ) or (key == "for" and kinds.is_duration(noun)):
        return None
    if key in ("in", "on", "at", "for", "outside", "with") and kinds.is_mode(noun):
        return None
    if key in ("on", "at") and kinds.is_occasion(noun) and noun.head != "battery":
        return None
    if key in ("at", "with", "over", "by") and kinds.is_measure(noun) and noun.head != "position":
        return Costly((key, noun), 1.5) if key == "at" and noun.determiner == "the" else None
    if key == "in" and (noun.head in words("surroundings") or noun.head == "order"):
        return None
    if key == "to" and not noun.determiner and analyse(noun.words[0].key).known:
        return Costly((key, noun), 1.2)
    return Costly((key, noun), 0.5)


@rule("noun", '"the"? HEIGHT RELATION "the"? NAME', cost=0.9)
def _height_above(span: Span, height: Word, side: Word, level: tuple[Token, ...]) -> Noun | None:
    """ "The height above ground" is a name, since no number is compared."""
    if side.key not in ("above", "below", "under", "over") or (
        kinds.is_measure(Noun(level, span)) and level[-1].key != "level"
    ):
        return None
    return Noun(
        (Token("word", height.key, height.key, height.span),),
        span,
        "the",
        ((side.key, Noun(level, span)),),
    )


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


@rule("restricted", 'short_noun "(" "ie"? comparison ")"', cost=0.5)
def _defined_in_brackets(span: Span, noun: Noun, test: Test) -> Restricted | None:
    """ "Low oil pressure (below 1 bar)", "overvoltage (above 60 V)"."""
    named = list(noun.words[noun.words[0].key in words("graded") :])
    if named and (bare := re.sub(r"^(?:over|under)-?", "", named[-1].key)) != named[-1].key:
        named[-1] = named[-1]._replace(text=bare, key=bare)
    measure = noun._replace(words=tuple(named))
    if not named or tuple(named) == noun.words or not kinds.is_measure(measure):
        return None
    return Restricted(measure, Clause(measure, Predicate(test, "state", test.span), span), span)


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
    return Costly(Nouns(op, _share_words(items), span, link.span, marked=bool(mark)), cost)


choice("pair_mark", "PAIR_MARK")


@rule("more_nouns", "LINK noun")
def _more_nouns(span: Span, link: Word, noun: Noun) -> tuple[Word, Noun]:
    return link, noun


def _share_words(items: tuple[Noun, ...]) -> tuple[Noun, ...]:
    """ "The left or right door" is two doors, and "the speed and height of X" are both X's."""
    *others, last = items
    if last.determiner == "" and items[0].determiner == "no":
        last = last._replace(determiner="no")
    shared = []
    for noun in others:
        bare = not last.determiner or noun.head in words("contrast")
        if len(noun.words) == 1 and len(last.words) > 1 and not noun.tail and bare:
            if noun.head in words("contrast") or not _stands_alone(noun, last):
                if noun.head in words("contrast") and last.head[:-1] in (
                    *words("measure"),
                    "door",
                    "valve",
                    "pump",
                ):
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
    """ "Valves 1 and 2", "pump A or B"."""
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
    return -1


@rule("count", '"none|neither"')
def _none(span: Span) -> int:
    return -2


choice("members", "nouns", '"(" nouns ")"', '"," nouns ","?', '":" nouns')


@rule("nouns", 'count "of|out of" "the"? NUMBER? "of"? "the"? NAME? members', cost=-0.4)
def _some_of(
    span: Span, count: int, total: Quantity | None, kind: tuple[Token, ...] | None, group: Nouns
) -> Nouns | None:
    """ "Two of the three pressures P1, P2 and P3"."""
    size = len(group.items)
    if (total and total.value != size) or count > size or size > 6:
        return None
    if kind and not is_plural(kind[-1].key):
        return None
    op = {-1: "and", -2: "neither", 1: "or"}.get(count, "count")
    return group._replace(op=op, span=span, at_least=count, marked=True)


@rule("nouns", 'count "of|out of" "the"? NUMBER NAME', cost=0.5)
def _some_unnamed(span: Span, count: int, total: Quantity, kind: tuple[Token, ...]) -> Nouns | None:
    """ "Two of the three sensors": they are numbered."""
    if total.unit or not 1 < count <= total.value <= 5:
        return None
    stem = (*kind[:-1], _in_singular(kind[-1]))
    labels = (
        Token("number", str(n), str(n), span, Fraction(n)) for n in range(1, int(total.value) + 1)
    )
    items = tuple(Noun((*stem, label), span) for label in labels)
    return Nouns("count", items, span, span, count, marked=True)


@rule("derived", '"the"? "absolute"? DIFFERENCE "between" operand "and" operand')
@rule("derived", '"the"? "absolute"? DIFFERENCE "of" operand "from" operand')
def _difference(span: Span, _: Word, first: Noun, second: Noun) -> Calculation:
    first, second = _share_words((first, second))
    return Calculation("distance", (first, second), span)


@rule("derived", 'short_noun DIFFERENCE "between" operand "and" operand', cost=0.1)
def _difference_in(span: Span, measure: Noun, _: Word, *pair: Noun) -> Calculation | None:
    """ "The pressure difference between inlet and outlet"."""
    if not kinds.is_measure(measure):
        return None
    sides = (n if kinds.is_symbol(n) else n._replace(words=n.words + measure.words) for n in pair)
    return Calculation("distance", tuple(sides), span)


choice("operand", "noun")


@rule(
    "derived",
    '"the"? "absolute value|magnitude|modulus" "of" term',
    '"abs" "(" term ")"',
    cost=-0.2,
)
@rule("derived", "~BAR term ~BAR")
def _absolute(span: Span, operand: Value) -> Calculation:
    return Calculation("abs", (operand,), span)


@rule("derived", '"the"? "ratio of" noun "to" noun', cost=-0.8)
def _ratio(span: Span, top: Noun, bottom: Noun) -> Calculation:
    return Calculation("/", (top, bottom), span)


@rule("nouns", 'short_noun "of" nouns', cost=0.1)
def _of_each(span: Span, head: Noun, group: Nouns) -> Nouns | None:
    """ "Loss of both A and B"."""
    if (
        not group.marked
        and group.op != "or"
        and not (
            head.head in words("nominal")
            and not group.items[-1].tail
            and not any(map(kinds.is_event, group.items))
        )
    ):
        return None
    items = tuple(head._replace(tail=(("of", noun),), span=noun.span) for noun in group.items)
    return group._replace(items=items, span=span)


@rule("derived", '"the"? AGGREGATE "of" nouns', cost=-0.6)
def _aggregate(span: Span, word: Word, group: Nouns) -> Calculation | None:
    return Calculation(word.value, group.items, span) if group.op == "and" else None


@rule("happening", "EVENT_THAT condition", cost=-0.5)
def _event(span: Span, _: Word, chain: Chain) -> Happening | None:
    return Happening(chain, span, True) if all(c.finite for c in chain.clauses()) else None


@rule("happening", "CONDITION_THAT condition")
def _statement(span: Span, _: Word, chain: Chain) -> Happening:
    return Happening(chain, span, False)


@rule("restricted", "noun predicate back_time*", cost=1.2)
def _participial(
    span: Span, noun: Noun, predicate: Predicate, times: tuple[Time, ...]
) -> Restricted | None:
    """ "A pump running on battery"."""
    if predicate.verb is None or "gerund" not in predicate.verb.forms or noun.pronoun:
        return None
    return Restricted(noun, Clause(noun, predicate, span, back=times, finite=False), span)


@rule("restricted", 'noun "that|which|who" clause', cost=0.6)
def _relative(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    if clause.subject is not None or clause.modal or not clause.finite or noun.pronoun:
        return None
    return Restricted(noun, clause._replace(subject=noun), span)


@rule("restricted", "noun back_time", cost=0.8)
def _lasting(span: Span, noun: Noun, time: Time) -> Restricted | None:
    """ "An overload lasting 5 s"."""
    clause = Clause(noun, Predicate(State("", noun.span), "action", noun.span), span, back=(time,))
    return None if noun.pronoun or noun.determiner == "the" else Restricted(noun, clause, span)


@rule("restricted", 'noun "whose" clause', cost=0.6)
def _whose(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    if not isinstance(clause.subject, Noun) or clause.modal:
        return None
    owned = clause.subject._replace(words=noun.words + clause.subject.words)
    return Restricted(noun, clause._replace(subject=owned), span)


@rule("restricted", 'noun "of"? comparison back_time*', 'noun "of" exact back_time*', cost=1)
def _measured(span: Span, noun: Noun, test: Test, times: tuple[Time, ...]) -> Restricted | None:
    """ "A current above 5 A"."""
    if noun.pronoun or (
        isinstance(getattr(test, "value", None), Noun) and getattr(test, "op", "") == "to"
    ):
        return None
    return Restricted(
        noun, Clause(noun, Predicate(test, "state", test.span), span, back=times), span
    )


@rule("gerund_subject", "predicate back_time*", cost=0.7)
def _gerund_subject(span: Span, predicate: Predicate, times: tuple[Time, ...]) -> Happening | None:
    """ "Pressing the button shall …"."""
    if predicate.verb is None or "gerund" not in predicate.verb.forms or predicate.target is None:
        return None
    return Happening(alone(Clause(None, predicate, span, back=times, finite=False)), span, False)


choice("object", "noun", "nouns")


@rule("object", 'noun "that|which|who" core', cost=1.5)
def _relative_object(span: Span, noun: Noun, clause: Clause) -> Restricted | None:
    return _relative(span, noun, clause)


choice("subject", "noun", "nouns", "derived", "happening", "restricted", "gerund_subject")
choice("subject", "sum", cost=0.3)
choice("subject", "edge_subject")


@rule("edge_subject", '"a|the|any|each|every" EDGE "of|on" noun')
def _edge_subject(span: Span, edge: Word, noun: Noun) -> Happening:
    clause = Clause(noun, Predicate(State(edge.value, span), "edge", span), span, finite=False)
    return Happening(alone(clause), span, False)
