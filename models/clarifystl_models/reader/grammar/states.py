"""Complements: what follows "is" or "shall be"."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.chart import Noted, alias, rule
from clarifystl_models.reader.grammar.nouns import shared_head
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Grade,
    Group,
    Mode,
    Noun,
    Opposite,
    Same,
    State,
    Test,
    Tests,
    Thing,
    Value,
    Word,
)
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

alias("complement", "comparison", "above 5 V", -0.3)
alias("complement", "grade", "too high", -0.3)
alias("complement", "state", "open")
alias("complement", "value", "5 V")
alias("complement", "mode", "in standby mode")
alias("complement", '"at" comparison', "at no less than 85 °C")
alias("complement", '"at" value', "at 5 V", 0.1)


@rule("value", "number", "5 V", -0.2)
@rule("value", "operation", "half of the rated speed", -0.2)
@rule("value", "calculation", "x + 5", -0.2)
def _equal(span: Span, value: Value) -> Test:
    if isinstance(value, Blank) and value.about:
        return Grade("near", "either", span, value.about)
    return Bound("to", value, span)


@rule("value", "NUMBER MEASURE", "zero speed", 0.3)
def _of_measure(span: Span, number: Amount, measure: Word) -> Bound:
    return Bound("to", number._replace(measure=Noun((measure.token,), measure.span)), span)


@rule("value", "name", "the set speed", 0.5)
def _named_value(span: Span, noun: Noun) -> Test | None:
    if not noun.words or (len(noun.words) == 1 and noun.head in ("true", "false")):
        return None
    first = noun.words[0]
    verb = analyse(first.key.removeprefix("re-"))
    done = "participle" in verb.forms and first.kind == "word" and first.text.islower()
    if (
        done
        and not noun.determiner
        and (
            len(noun.words) == 1
            or not kinds.is_quantity(noun)
            or kinds.is_identifier(noun.words[1])
        )
    ):
        return None  # "is stored in the log" has a verb, and no value
    if noun.determiner in ("no", "neither"):
        return Opposite(Mode("", noun._replace(determiner=""), span), span)
    if kinds.is_unspecific(noun, "limit_noun"):
        return Grade("grade", "either", span)
    return Mode("", noun, span)


@rule("adjective", "WORD", "open")
def _adjective(span: Span, word: Word) -> Noted:
    token, verb = (
        word.token,
        analyse(word.key.removeprefix("re-") if word.key.endswith("nt") else word.key),
    )
    plain = is_in(word.key, "plain_state", "signal_state", "state") and "base" in verb.forms
    if token.kind == "word" and not plain and verb.forms & {"participle", "gerund"}:
        return Noted(State(verb.lemma, span, token.text, verbal=True), ())
    known = plain or token.kind != "word" or not token.text.islower()
    return Noted(State(word.key, span, token.text), () if known else ("adjective:unknown",))


@rule("adjective", "ON_OFF", "in progress", -0.2)
def _on_off(span: Span, word: Word) -> State:
    return State(word.key, span, word.key)


@rule("adjective", "PARTICIPLE PARTICLE", "switched off", -0.3)
@rule("adjective", "GERUND PARTICLE", "shutting down", -0.3)
def _phrasal(span: Span, verb: Word, particle: Word) -> State | None:
    if is_in(verb.key, "keep_verb") and is_in(particle.key, "plain_state", "state"):
        return None  # "kept closed"
    return State(f"{verb.key} {particle.key}", span, verb.token.text, verbal=True)


@rule("state", "MANNER? adjective tail?", "fully open", 0.1)
def _state(span: Span, manner: Word | None, state: State, tail: tuple[Token, ...] | None) -> Noted:
    built = (
        state._replace(span=span, manner=(manner.token,) * bool(manner), tail=tail or ())
        if manner
        else state._replace(span=span, tail=tail or ())
    )
    return Noted(built, ("state:noun_with_tail",) if tail and tail[0].key == "of" else ())


@rule("mode", "PLACE thing", "in standby or sleep mode", 0.3)
def in_mode(span: Span, place: Word, where: Thing) -> Test | None:
    if isinstance(where, Group):
        items = [in_mode(item.span, place, item) for item in where.items]
        if None in items:
            return None
        return Tests(where.op, tuple(filter(None, items)), span, where.link or span, where.marker)
    if not isinstance(where, Noun) or not where.words or where.words[0].kind in ("number", "blank"):
        return None
    if where.determiner in ("that", "this") and len(where.words) == 1 and kinds.is_mode(where):
        return Same(span)
    if place.key == "off":
        thing = where.determiner and not kinds.is_quantity(where)
        return Opposite(Mode("on", where, span), span) if thing else None
    if place.key in ("outside", "outside of", "out of"):
        return Opposite(Mode("in", where, span), span)
    return Mode(place.key, where, span)


@rule("mode", '"in"? "a|any" MODE_NOUN OTHER_THAN thing', "in any mode other than IDLE", -1)
def _other_mode(span: Span, kind: Word, _: Word, others: Thing) -> Opposite | None:
    def headed(thing: Thing) -> Thing:
        if isinstance(thing, Group):
            return thing._replace(op="or", items=tuple(map(headed, thing.items)))
        if isinstance(thing, Noun) and not kinds.is_mode(thing):
            return thing._replace(words=(*thing.words, kind.token))
        return thing

    inside = in_mode(span, kind._replace(key="in"), headed(others))
    return inside and Opposite(inside, span)


@rule("complement", "SAME", "so", -0.5)
def _same(span: Span, _: Word) -> Same:
    return Same(span)


@rule("mode", "BESIDE name", "between stations", 1)
def _beside(span: Span, place: Word, where: Noun) -> State | None:
    tail = (*where.words, *where.tail)
    return None if kinds.is_quantity(where) or not tail else State(place.key, span, tail=tail)


@rule("complement", '"not" complement', "not ready", 0.3)
@rule("complement", '"not set to" value', "not set to 5", 0.3)
def _not(span: Span, test: Test) -> Opposite | None:
    return None if is_two_limits(test) else Opposite(test, span)


def is_two_limits(test: Test) -> bool:
    """The "not" of "not less than 2 and not more than 9" is for the first alone."""
    if not isinstance(test, Tests) or test.op != "and":
        return False
    sides = {item.op[0] if isinstance(item, Bound) else "" for item in test.items}
    return sides in ({"<"}, {">"})


@rule("alternative", "adjective", "closed", 0.1)
@rule("alternative", "value", "0", 0.1)
@rule("alternative", "grade", "too low")
@rule("alternative", "comparison", "above 5 V")
def _alternative(_: Span, test: Test) -> Test:
    return test


@rule("complement", 'PAIR_MARK? alternative ","? NOUN_LINK complement', "red or yellow", 0.3)
def _joined(span: Span, mark: Word | None, first: Test, link: Word, rest: Test) -> Noted | None:
    if link.token.text in ("&", "&&", "|", "||"):
        return None  # in a formula, each side stands alone
    items: tuple[Test, ...] = (rest,)
    if isinstance(rest, Tests):
        if rest.op != link.value:
            return None
        items = rest.items
    if isinstance(first, Bound) and isinstance(rest, Bound) and isinstance(first.value, Amount):
        unit = rest.value.unit if isinstance(rest.value, Amount) else None
        first = first._replace(value=first.value._replace(unit=first.value.unit or unit))
    if isinstance(first, Mode) and isinstance(rest, Mode):
        first = first._replace(noun=shared_head(first.noun, rest.noun)[0])
    joined = Tests(link.value, (first, *items), span, link.span, mark.key if mark else "")
    unlike = type(first) is not type(items[0]) and not kinds.is_numeric(first)
    if link.value == "or" and all(map(_is_in_capitals, joined.items)):
        return Noted(
            joined._replace(items=tuple(map(_as_value, joined.items))), ("tests:capitals",)
        )
    return Noted(joined, ("tests:unlike",) * unlike)


def _as_value(test: Test) -> Test:
    """In "IDLING or PARKED", neither word is a verb."""
    if not isinstance(test, State) or is_in(test.written.lower(), "plain_state", "logic_level"):
        return test
    token = Token("word", test.written, test.written.lower(), test.span)
    return Mode("", Noun((token,), test.span), test.span)


def _is_in_capitals(test: Test) -> bool:
    if isinstance(test, Mode):
        named = (word.text.isupper() or word.kind == "quoted" for word in test.noun.words)
        return not test.noun.tail and all(named)
    return isinstance(test, State) and not test.tail and test.written[:1].isupper()


@rule("complement", 'alternative "," complement', "red, amber or green", 0.6)
def _listed(span: Span, first: Test, rest: Test) -> Tests | None:
    first = _as_value(first) if _is_in_capitals(first) else first
    if not isinstance(rest, Tests):
        return None
    values = _is_in_capitals(first) and _is_in_capitals(rest.items[0])
    if not values and type(first) is not type(rest.items[0]):
        return None
    return rest._replace(items=(first, *rest.items), span=span)


@rule("complement", '"one of|any of|any one of" complement', "one of RED, AMBER or GREEN", -1)
def _one_of(span: Span, test: Test) -> Tests | None:
    return test._replace(op="or", span=span) if isinstance(test, Tests) else None


@rule(
    "complement",
    '"other than|anything other than|anything but|anything except" complement',
    "other than IDLE",
    -0.5,
)
def _other_than(span: Span, test: Test) -> Opposite | None:
    return None if kinds.is_numeric(test) else Opposite(test, span)
