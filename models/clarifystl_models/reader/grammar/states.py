"""What can be said of a subject: a state, a mode or a comparison, alone or joined."""

from __future__ import annotations

from fractions import Fraction

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.parts import Tail
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, is_plural
from clarifystl_models.reader.syntax import (
    Bound,
    Chain,
    Defined,
    Mode,
    Negated,
    Noun,
    Quantity,
    Same,
    State,
    Test,
    Tests,
    Vague,
    Word,
)
from clarifystl_models.reader.tokens import Token

# The stems of comparatives, less the letters that "-er" drops or doubles.
_COMPARED = frozenset(word.rstrip("etg") for word in words("graded")) | {"b", "wors"}
_SIGNS = {"positive": ">", "negative": "<", "non-zero": "!=", "nonzero": "!=", "non-negative": ">="}


@rule("bare_state", "MANNER? WORD PARTICLE? MANNER?")
def _word_state(
    span: Span, before: Word | None, token: Token, particle: Word | None, after: Word | None
) -> Test | Costly | None:
    if token.key in words("changed_by_some"):
        return None
    if token.key in words("graded") and not token.text.isupper() and token.key != "degraded":
        return None  # vague, unless it is written as a named value: "HIGH"
    if token.key in _SIGNS:
        return Bound(_SIGNS[token.key], Quantity(Fraction(0), None, span), span)
    verb = analyse(token.key)
    verbal = bool(verb.forms & {"participle", "gerund"}) and (verb.known or token.text.islower())
    if token.key.endswith("er") and token.key[:-2].rstrip("etg") in _COMPARED:
        return None
    if not verb.known and token.text.islower() and token.key.endswith(("ten", "ken", "den")):
        verbal = True
    if particle and not verbal:
        return None
    word = verb.lemma if verbal else token.key
    manner = tuple(adverb.key for adverb in (before, after) if adverb)
    state = State(f"{word} {particle.key}" if particle else word, span, verbal, token.text, manner)
    return state if verbal or token.key in words("plain_state") else Costly(state, 0.3)


@rule("bare_state", "MANNER? ON_OFF")
def _on_or_off(span: Span, manner: Word | None, word: Word) -> Test:
    return State(word.key, span, False, word.key, (manner.key,) if manner else ())


@rule("state", "bare_state tail*")
def _state(span: Span, state: Test, tail: tuple[Tail, ...]) -> Test | None:
    if not tail:
        return state
    if not isinstance(state, State):
        return None
    # "Shall be on in darkness" gives a condition.
    plain = state.written.lower() in words("plain_state") and not state.verbal
    if plain and any(
        p in ("outside", "inside", "over") or (p in ("in", "at", "on") and not noun.determiner)
        for p, noun in tail
    ):
        return None
    return state._replace(span=span, tail=tail)


@rule("state", 'bare_state "between" short_noun', cost=0.9)
def _state_between(span: Span, state: Test, noun: Noun) -> Test | None:
    """As in "Stuck between floors"."""
    if not isinstance(state, State) or not is_plural(noun.head) or noun.head in words("limit_noun"):
        return None
    return state._replace(span=span, tail=(("between", noun),))


@rule("state", '"off" short_noun', cost=0.5)
def _off_something(span: Span, noun: Noun) -> Test | None:
    """As in "Off the wheel"."""
    return Negated(Mode(noun, span, "on"), span) if noun.determiner in ("the", "its") else None


@rule("state", "PLACE noun", cost=0.45)
def _mode(span: Span, preposition: Word, noun: Noun) -> Test | None:
    if noun.pronoun or noun.determiner in ("no", "each", "every", "this", "that"):
        return None
    if noun.head in words("time_noun") and noun.head != "end":
        return None
    if kinds.is_unspecific(noun, "limit_noun"):
        return Vague("grade", span)
    return Mode(noun, span, preposition.key)


@rule("state", "short_noun", cost=1)
def _named_mode(span: Span, noun: Noun) -> Test | None:
    quoted = len(noun.words) == 1 and noun.words[0].kind == "quoted"
    labelled = len(noun.words) > 1 and all(
        t.text[0].isupper() or t.kind == "number" for t in noun.words
    )
    return Mode(noun, span) if (quoted or labelled) and not noun.determiner else None


@rule("quoted_state", "NAME")
def _quoted_state(span: Span, name: tuple[Token, ...]) -> Test | None:
    quoted = len(name) == 1 and name[0].kind == "quoted"
    return State(name[0].text.lower(), span, True, name[0].text) if quoted else None


choice("degree", "DEGREE")


@rule("vague", 'degree* GRADED "enough"?')
def _graded(span: Span, degree: tuple[Word, ...], word: Word) -> Test | None:
    verbal = word.key in words("changed_by_some") or word.key == "degraded"
    if verbal or (word.capitals and not degree):
        return None
    plain = State(word.key, word.span, False, word.key, tuple(d.key for d in degree))
    direction = word.value if word.value != "measure" or not degree else "either"
    return Vague("grade", span, direction, plain=plain)


@rule("vague", "DEGREE WORD", cost=0.3)
def _by_degree(span: Span, degree: Word, token: Token) -> Test | None:
    """As in "Nearly full", "badly worn"."""
    plain = State(token.key, token.span, False, token.key, (degree.key,))
    direction = {"full": "above", "empty": "below"}.get(token.key, "either")
    return Vague("grade", span, direction, plain=plain)


@rule("vague", '"as" GRADED "as" "reasonably"? "possible|practicable|practical|feasible"')
def _as_possible(span: Span, word: Word) -> Test:
    return Vague("grade", span, word.value)


@rule("vague", '"to|at" "a" "minimum|maximum"', '"under control"')
def _to_a_minimum(span: Span) -> Test:
    return Vague("grade", span)


choice(
    "restatement",
    '"(" "ie"? ","? comparison ")"',
    '","? "ie|that is|meaning|namely" ","? comparison',
)
choice("simple_test", "comparison", "state", "vague", "~vague restatement", "TERM_TEST")
choice(
    "simple_test",
    '"down to|back to|back at|back down to" comparison',
    '"at"? exact',
    '"at" comparison',
    '"at|to" "a|an" "level|value" "of"? comparison',
    cost=0.1,
)


@rule("simple_test", "TERM_CONDITION")
def _defined(span: Span, chain: Chain) -> Test:
    return Defined(chain, span)


@rule("simple_test", "SAME", cost=0.1)
def _same(span: Span, word: Word) -> Test:
    return Same(span)


@rule("one_test", '"not" simple_test', cost=0.2)
def _not(span: Span, test: Test) -> Test:
    return Negated(test, span)


choice("one_test", "simple_test")


@rule("next_test", '","? LINK one_test')
def _next_test(span: Span, link: Word, test: Test) -> tuple[Word, Test] | None:
    return (link, test) if link.key in ("and", "or", "nor", "but", "and/or") else None


choice("listed_test", '"," simple_test', cost=0.8)


@rule("test", "PAIR_MARK? one_test listed_test* next_test next_test*", cost=0.1)
def _tests(
    span: Span,
    mark: Word | None,
    first: Test,
    listed: tuple[Test, ...],
    second: tuple[Word, Test],
    more: tuple[tuple[Word, Test], ...],
) -> Costly | None:
    link, items = second[0], (first, *listed, second[1], *(test for _, test in more))
    if any(word.value != link.value for word, _ in more):
        return None
    # In "not armed and airborne", the "not" may cover both: that is for the clause to ask.
    if _says_not(first) and not any(map(_says_not, items[1:])):
        return None
    op = "neither" if mark and mark.key == "neither" else link.value
    # "… and stop", "… and the lamp": more likely the start of another clause.
    cost = sum(0.8 * _may_start_clause(test) for test in items[1:])
    return Costly(Tests(op, items, span, link.span, bool(mark)), cost)


def _says_not(test: Test) -> bool:
    return isinstance(test, Negated) and test.span.start + len("not ") == test.test.span.start


def _may_start_clause(test: Test) -> bool:
    if isinstance(test, State):
        known = test.written.lower() in words("plain_state")
        return not known and not test.verbal and analyse(test.word).known
    return isinstance(test, Bound) and test.op == "to" and isinstance(test.value, Noun)


choice("test", "simple_test")
choice("test", "one_test", cost=0.5)
