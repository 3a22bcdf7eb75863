"""Verb phrases, by the class of their verb."""

from __future__ import annotations

from typing import cast

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.amounts import beyond
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.grammar.nouns import Tail
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Aside,
    Aspect,
    Blank,
    Bound,
    Chain,
    Change,
    Clause,
    Defined,
    Distance,
    Mode,
    Modifier,
    Negated,
    Noun,
    Nouns,
    Predicate,
    Quantity,
    Same,
    State,
    Subject,
    Test,
    Tests,
    Time,
    Vague,
    Value,
    Word,
)
from clarifystl_models.reader.tokens import Token

Inner = tuple[Modifier | Word, ...]
_VERDICTS = (
    "faulty",
    "unavailable",
    "unhealthy",
    "stale",
    "unusable",
    "unreliable",
    "bad",
    "dead",
    "down",
)
_COPULAS = ("be", "get", "remain", "stay", "keep", "become", "continue to be")


def _with_inner(predicate: Predicate, inner: Inner) -> Predicate | None:
    if not inner:
        return predicate
    negations = [word for word in inner if isinstance(word, Word)]
    modifiers = tuple(m for m in inner if not isinstance(m, Word))
    test = predicate.test
    both_said = isinstance(test, Tests) and isinstance(test.items[-1], Negated) and test.op == "and"
    if len(negations) + predicate.negated > 1 or (negations and both_said):
        return None
    if negations and predicate.verb and predicate.verb.key == "become":
        return predicate._replace(
            test=Negated(test, test.span), modifiers=modifiers + predicate.modifiers
        )
    negated = predicate.negated or bool(negations)
    return predicate._replace(modifiers=modifiers + predicate.modifiers, negated=negated)


choice("inner", "NEGATION", "adverb", "filler")
choice("inner", "pair", cost=0.2)
choice("inner", "inset", cost=0.3)
choice("inner", "time", cost=0.8)


@rule("predicate", 'LINK_VERB inner* "back"? test')
def _linked(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | Costly | None:
    aspect = cast(Aspect, verb.value)
    if verb.key not in ("be", "remain", "stay", "keep", "become", "get", "continue to be"):
        if isinstance(test, Same) and aspect != "hold":
            return None
        if isinstance(test, State) and not _may_follow(verb, test):
            return None
        if isinstance(test, Mode) and aspect != "hold" and verb.key != "go":
            return None
    if (
        isinstance(test, State)
        and test.word in ("prohibit", "forbid", "prevent", "disallow")
        and not test.tail
    ):
        return _with_inner(Predicate(occurs(span), "hold", span, verb, negated=True), inner)
    if (
        verb.key == "go"
        and isinstance(test, State | Vague)
        and getattr(getattr(test, "plain", test), "word", "")
        in ("high", "low", "true", "false", "active", "inactive")
    ):
        aspect = "edge"
    if isinstance(test, State) and test.written.endswith("ing"):
        test = test._replace(ongoing=True)
    if aspect in ("rise", "fall") and isinstance(test, Bound) and test.op == "to":
        test = Vague("amount", test.span, _direction(aspect), test.value)
    if verb.key == "keep" and isinstance(test, State) and not test.verbal:
        return (
            Costly(_with_inner(Predicate(test, aspect, span, verb), inner), 0.5)
            if not inner
            else None
        )
    return _with_inner(Predicate(test, aspect, span, verb), inner)


def _may_follow(verb: Word, state: State) -> bool:
    """ "Goes inactive" and "reads true", but not "switches on", which is one verb."""
    return (
        verb.value not in ("rise", "fall")
        and not state.verbal
        and state.word not in words("particle")
    )


def _direction(aspect: str) -> str:
    return {"rise": "above", "fall": "below"}.get(aspect, "either")


@rule("goal", "noun", cost=0.35)
def _goal_mode(span: Span, noun: Noun) -> Test | None:
    if kinds.is_unspecific(noun, "limit_noun"):
        return Vague("grade", span)
    return None if noun.pronoun or noun.head in words("time_noun") else Mode(noun, span)


@rule("goal", "simple_test")
def _goal_test(span: Span, test: Test) -> Test | None:
    return None if isinstance(test, State) and test.tail else test


@rule("goal", '"a|an" ~WORD? "value|level" "of"? test')
def _goal_value(span: Span, test: Test) -> Test | None:
    return test if is_numeric(test) else None


@rule("destination", '"back|up|down|over"? "to|into|at|in" goal')
def _destination(span: Span, goal: Test) -> Test:
    return goal


@rule("destination", '"from" goal "to" goal', cost=-0.3)
def _from_to(span: Span, source: Test, target: Test) -> Test:
    return Change(source, target, span)


@rule("predicate", 'LINK_VERB inner* "state|states|mode|modes"? destination', cost=-0.1)
def _moved(span: Span, verb: Word, inner: Inner, goal: Test) -> Predicate | None:
    if verb.key in ("be", "remain", "stay", "keep", "continue", "hold", "continue to be"):
        return None
    if (
        isinstance(goal, Bound)
        and kinds.is_time_unit(getattr(goal.value, "unit", None))
        and verb.value not in ("rise", "fall")
    ):
        return None
    if verb.value in ("rise", "fall") and not is_numeric(goal) and not isinstance(goal, Change):
        goal = _as_value(goal)
    return _with_inner(Predicate(goal, cast(Aspect, verb.value), span, verb), inner)


def _as_value(goal: Test) -> Test:
    return Bound("to", goal.noun, goal.span) if isinstance(goal, Mode) else goal


@rule("predicate", 'LINK_VERB inner* "being"? predicate', cost=-0.05)
def _passive(span: Span, verb: Word, inner: Inner, main: Predicate) -> Predicate | None:
    """ "Is kept below 5", "is delivering fluid". A lone participle is a state instead."""
    if verb.key not in _COPULAS or main.verb is None:
        return None
    generic = isinstance(main.test, State) and main.test.word.split()[:1] == [main.verb.key]
    if "gerund" in main.verb.forms and not (generic and main.target is None):
        aspect = "state" if main.aspect == "action" else main.aspect
        return _with_inner(main._replace(span=span, verb=verb, aspect=aspect), inner)
    if "participle" not in main.verb.forms or main.target is not None or generic:
        return None
    aspect = "edge" if verb.key == "become" else main.aspect
    return _with_inner(main._replace(span=span, verb=verb, aspect=aspect, passive=True), inner)


@rule("predicate", "COMPARE_VERB value")
def _compared(span: Span, verb: Word, value: Value) -> Predicate | None:
    if verb.value == ">=" and isinstance(value, Noun) and not _names_amount(value):
        return None  # "reaches the platform"
    op = "reach" if verb.key in ("reach", "attain", "hit", "achieve") else verb.value
    return Predicate(Bound(op, value, span), "move" if op == "reach" else "state", span, verb)


def _names_amount(noun: Noun) -> bool:
    amount = kinds.is_measure(noun) or noun.head in words("limit_noun") or noun.head == "target"
    return (amount and noun.head != "position") or kinds.is_symbol(noun)


@rule("predicate", "COMPARE_VERB comparison", "COMPARE_VERB extent", cost=0.1)
def _reached(span: Span, verb: Word, test: Test) -> Predicate | None:
    if verb.value == "==" and isinstance(test, Distance):
        return Predicate(test, "state", span, verb)
    return Predicate(test, "move", span, verb) if verb.value == ">=" else None


@rule("predicate", 'COMPARE_VERB term "by" margin', cost=-0.1)
def _exceeded_by(span: Span, verb: Word, base: Value, margin: Test) -> Predicate | None:
    test = (
        None
        if isinstance(base, Noun) and not _names_amount(base)
        else beyond(span, verb.value, base, margin)
    )
    return test and Predicate(test, "state", span, verb)


@rule("predicate", 'KEEP_VERB object? inner* "to"? test', cost=-0.1)
def _kept(
    span: Span, verb: Word, target: Subject | None, inner: Inner, test: Test
) -> Predicate | None:
    if verb.key in ("regulate", "control", "sustain") and not is_numeric(test):
        return None
    if isinstance(test, State) and not test.verbal and test.word not in words("plain_state"):
        if target is not None and test.word not in words("on_off"):
            return None
    return _with_inner(Predicate(test, "hold", span, verb, target), inner)


@rule("predicate", "PUT_VERB object? inner* destination", cost=-0.15)
@rule("predicate", 'PUT_VERB object? inner* "back"? comparison')
def _put(
    span: Span, verb: Word, target: Subject | None, inner: Inner, goal: Test
) -> Predicate | None:
    if isinstance(goal, Bound) and kinds.is_time_unit(getattr(goal.value, "unit", None)):
        if not (isinstance(target, Noun) and kinds.is_duration(target)) and verb.key not in (
            "set",
            "reset",
            "adjust",
        ):
            return None
    if verb.value in ("rise", "fall") or verb.key in ("drive", "take", "pull", "move"):
        if isinstance(goal, Mode) and _names_amount(goal.noun):
            goal = _as_value(goal)
        elif not is_numeric(goal) and verb.key != "move":
            return None
    return _with_inner(Predicate(goal, cast(Aspect, verb.value), span, verb, target), inner)


@rule("predicate", 'LIMIT_VERB object? inner* "to|at"? test', cost=-0.2)
def _limited(
    span: Span, verb: Word, target: Subject | None, inner: Inner, test: Test
) -> Predicate | None:
    if isinstance(test, Bound) and test.op == "to":
        test = test._replace(op="<=")
    elif isinstance(test, State) and not test.verbal and test.written != test.word:
        return None
    return (
        _with_inner(Predicate(test, "hold", span, verb, target), inner)
        if is_numeric(test)
        else None
    )


@rule("predicate", "LINK_VERB BOUNDED term", cost=-0.2)
def _bounded(span: Span, verb: Word, side: Word, limit: Value) -> Predicate:
    return Predicate(Bound(side.value, limit, limit.span), "hold", span, verb)


@rule("predicate", 'LIMIT_VERB object? "to|at" named', cost=-0.2)
def _limited_by_name(span: Span, verb: Word, target: Subject | None, limit: Value) -> Predicate:
    return Predicate(Bound("<=", limit, limit.span), "hold", span, verb, target)


@rule("predicate", 'PREVENT_VERB object? "from"? predicate', cost=-0.2)
def _prevented(span: Span, verb: Word, target: Subject | None, main: Predicate) -> Predicate | None:
    if main.verb is None or "gerund" not in main.verb.forms or main.negated:
        return None
    before = target.span.end if target else verb.span.end
    if main.span.start - before < len(" from ") and (verb.key != "prevent" or target is None):
        return None
    return main._replace(
        span=span, verb=verb, target=main.target or target, aspect="hold", negated=True
    )


@rule("predicate", "FORBID_VERB object?", cost=-0.1)
def _forbidden(span: Span, verb: Word, target: Subject | None) -> Predicate | None:
    return Predicate(occurs(span), "hold", span, verb, target, negated=True) if target else None


@rule("predicate", 'FIND_VERB "that" core', cost=-0.1)
@rule("predicate", "FIND_VERB core", cost=0.4)
def _found(span: Span, verb: Word, clause: Clause) -> Predicate | None:
    """ "Detects that the link is down". As a demand, the finding itself would be meant."""
    return _ensured(span, verb, clause) if "base" not in verb.forms else None


@rule("predicate", 'OFFER_VERB noun "that|which" lead* predicate', cost=-0.1)
def _alarm_that(
    span: Span, verb: Word, noun: Noun, leads: tuple[object, ...], main: Predicate
) -> Predicate | None:
    """ "Shall have an alarm that sounds when …"."""
    if leads or noun.head not in words("indicator") or main.target is not None:
        return None
    return main._replace(span=span, verb=verb, target=noun)


@rule("predicate", 'ENSURE_VERB "that"? core')
def _ensured(span: Span, verb: Word, clause: Clause) -> Predicate | None:
    main = clause.predicate
    if clause.subject is None or not clause.finite or (clause.negation and main.negated):
        return None
    return main._replace(
        span=span,
        verb=verb,
        target=main.target or clause.subject,
        negated=main.negated or bool(clause.negation),
        modifiers=clause.middle + main.modifiers,
    )


@rule("predicate", "LET_VERB object predicate", cost=0.1)
@rule("predicate", 'CAUSE_VERB object? "to" predicate', cost=-0.1)
def _caused(span: Span, verb: Word, target: Subject | None, main: Predicate) -> Predicate | None:
    if main.verb is None or "base" not in main.verb.forms:
        return None
    if target is None and verb.key in ("allow", "permit"):
        return None
    if verb.key in ("allow", "permit", "let") and isinstance(main.test, State):
        main = main._replace(test=main.test._replace(manner=("allowed", *main.test.manner)))
    return main._replace(span=span, verb=verb, target=main.target or target)


@rule("predicate", '"be|is|are" "followed by|answered by|answered with|met with" object', cost=-0.3)
def _followed(span: Span, target: Subject) -> Predicate:
    verb = Word("lead to", "", span, frozenset(("base", "third")))
    return Predicate(occurs(span), "action", span, verb, target)


@rule("predicate", 'LINK_VERB inner* "allowed|permitted" comparison', cost=-0.1)
def _allowed_at(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | None:
    """ "Is not allowed above 25 kN"."""
    predicate = _with_inner(Predicate(test, "state", span, verb), inner)
    return predicate if predicate and predicate.negated else None


@rule("predicate", 'LINK_VERB inner* "possible"')
def _possible(span: Span, verb: Word, inner: Inner) -> Predicate | None:
    """ "Door release is possible only when …"."""
    return (
        _with_inner(Predicate(occurs(span), "state", span, verb), inner)
        if verb.key == "be"
        else None
    )


@rule("predicate", "RESULT_VERB object", cost=-0.1)
def _resulted(span: Span, verb: Word, target: Subject) -> Predicate:
    return Predicate(occurs(span), "action", span, verb, target)


@rule("predicate", 'HAVE_VERB noun "of" test', "HAVE_VERB noun comparison", cost=0.1)
def _had(span: Span, verb: Word, target: Noun, test: Test) -> Predicate | None:
    if (
        not is_numeric(test)
        or target.pronoun
        or (target.head in words("indicator") and target.head not in ("signal", "light"))
    ):
        return None
    return Predicate(test, "state", span, verb, target)


def _is_timed(test: Test) -> bool:
    return isinstance(test, Bound) and kinds.is_time_unit(getattr(test.value, "unit", None))


@rule("predicate", 'TAKE_VERB relation length "to" predicate', cost=-0.3)
def _takes(span: Span, verb: Word, op: str, length: Value, main: Predicate) -> Predicate | None:
    """ "Shall take no more than 2 s to stop"."""
    if op not in ("<=", "<") or main.verb is None or "base" not in main.verb.forms:
        return None
    deadline = Time(
        "within" if op == "<=" else "under", Span(verb.span.end + 1, length.span.end), length
    )
    return main._replace(span=span, verb=verb, modifiers=(deadline, *main.modifiers))


choice("amounts", "comparison", "exact", '"at|with" comparison', '"at" exact')


@rule("amounts", "comparison next_test")
def _two_amounts(span: Span, first: Test, second: tuple[Word, Test]) -> Test:
    return Tests(second[0].value, (first, second[1]), span, second[0].span)


@rule("predicate", "VERB amounts tail*", cost=0.7)
def _measured_act(span: Span, verb: Word, test: Test, tail: tuple[Tail, ...]) -> Predicate | None:
    """ "Draw more than 2 A", "travel faster than 5 m/s": the unit says what is measured."""
    if verb.key not in words("measured_act") or not is_numeric(test) or _is_timed(test):
        return None
    return Predicate(test, "state", span, verb, tail=(("by unit", Noun((), span)), *tail))


@rule("predicate", 'HAVE_VERB comparison "of"? NAME', 'VERB comparison "of"? NAME', cost=0.6)
def _measured_noun(span: Span, verb: Word, test: Test, name: tuple[Token, ...]) -> Predicate | None:
    """ "Apply no more than 5 Nm of torque"."""
    noun = Noun(name, Span(name[0].span.start, span.end))
    return (
        Predicate(test, "state", span, verb, noun)
        if kinds.is_measure(noun) and verb.key in (*words("have_verb"), *words("measured_act"))
        else None
    )


@rule(
    "predicate",
    'DIFFER_VERB from_value? "by" margin',
    "DIFFER_VERB from_value? comparison",
    cost=-0.1,
)
def _differed(span: Span, verb: Word, centre: Value | None, margin: Test) -> Predicate | None:
    if not isinstance(margin, Bound):
        return None
    op = ">=" if margin.op == "by" else margin.op
    return Predicate(Distance(op, margin.value, centre, span), "state", span, verb)


@rule("predicate", 'DIFFER_VERB "by"? relation literal from_value', cost=-0.1)
def _strayed(span: Span, verb: Word, op: str, amount: Value, centre: Value) -> Predicate:
    return Predicate(Distance(op, amount, centre, span), "state", span, verb)


choice("from_value", '"from|with" term')
choice("tolerance", '"to"? "within" ~PLUS_MINUS? literal', '"to"? ~PLUS_MINUS literal')


@rule("predicate", "TRACK_VERB term? tolerance", cost=-0.1)
def _tracked(span: Span, verb: Word, centre: Value | None, amount: Value) -> Predicate | None:
    if isinstance(amount, Quantity | Blank) and kinds.is_time_unit(amount.unit):
        return None
    if verb.key not in ("track", "follow", "match", "agree with"):
        bare = getattr(amount, "unit", None) is None and amount.span.start - getattr(
            centre, "span", span
        ).end == len(" within ")
        if bare or not isinstance(centre, Noun):
            return None
    target = None
    if (
        isinstance(centre, Noun)
        and len(centre.words) > 1
        and centre.words[0].key in words("reference_word")
    ):
        target = centre._replace(
            words=centre.words[1:], determiner="any"
        )  # "the target speed" is the speed's
    return Predicate(
        Distance("<=", amount, centre, span),
        "state",
        span,
        verb,
        tail=(("instead", target),) if target else (),
    )


@rule("predicate", 'LINK_VERB "accurate to" "within"? band', cost=-0.3)
def _accurate_to(span: Span, verb: Word, band: Test) -> Predicate:
    return Predicate(band, "state", span, verb)


@rule("predicate", 'LINK_VERB "accurate" tolerance', 'LINK_VERB "accurate to" literal', cost=-0.2)
def _accurate(span: Span, verb: Word, amount: Value) -> Predicate:
    tail = (("part", Noun((), span, "error")),)
    return Predicate(Distance("<=", amount, None, span), "state", span, verb, tail=tail)


@rule("predicate", 'LINK_VERB "able to" predicate', cost=0.2)
def _able(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    """A capability is a behaviour only where it has a time: the meaning checks that."""
    if (
        verb.key != "be"
        or main.verb is None
        or "base" not in main.verb.forms
        or (main.aspect not in ("action", "move") and not isinstance(main.test, Distance))
    ):
        return None
    return main._replace(span=span, verb=verb)


@rule("predicate", "LINK_VERB inner* test FRACTION_OF", cost=0.2)
def _partly(span: Span, verb: Word, inner: Inner, test: Test, state: Word) -> Predicate | None:
    """ "At least 10 % open"."""
    tail = (("part", Noun((), span, state.value)),)
    return (
        _with_inner(Predicate(test, cast(Aspect, verb.value), span, verb, tail=tail), inner)
        if is_numeric(test) and not isinstance(test, Vague)
        else None
    )


@rule(
    "predicate",
    'JUDGE_VERB object? "as|to be"? bare_state',
    'JUDGE_VERB object? "as"? quoted_state',
    cost=0.1,
)
def _judged(span: Span, verb: Word, target: Subject | None, state: Test) -> Predicate | None:
    """ "Mark the sensor as failed"."""
    if not isinstance(state, State) or not (
        state.verbal or state.word in words("plain_state") or state.word in _VERDICTS
    ):
        return None
    return Predicate(
        state._replace(manner=("declared", *state.manner)) if state.verbal else state,
        "action",
        span,
        verb,
        target,
    )


@rule("predicate", "PUT_VERB object? quantity", cost=0.3)
def _changed_amount(
    span: Span, verb: Word, target: Subject | None, amount: Quantity
) -> Predicate | None:
    """ "Raise the speed 40 %": by, or to?"""
    if verb.value not in ("rise", "fall") or amount.unit is None or kinds.is_time_unit(amount.unit):
        return None
    return Predicate(
        Vague("amount", amount.span, _direction(verb.value), amount), "action", span, verb, target
    )


@rule("predicate", "APPROACH_VERB term", cost=-0.1)
def _approached(span: Span, verb: Word, centre: Value) -> Predicate:
    plain = State(
        verb.key, verb.span, True, tail=(("", centre),) if isinstance(centre, Noun) else ()
    )
    return Predicate(Vague("approach", span, centre=centre, plain=plain), "move", span, verb)


@rule("predicate", "SATISFY_VERB condition", cost=-0.3)
def _satisfied(span: Span, verb: Word, chain: Chain) -> Predicate | None:
    """ "Shall always satisfy x < 5", as restricted requirement languages have it."""
    stated = all(
        clause.subject is not None and getattr(clause.subject, "determiner", "") == ""
        for clause in chain.clauses()
    )
    return Predicate(Defined(chain, chain.span), "state", span, verb) if stated else None


@rule("predicate", 'SATISFY_VERB "if" condition "then" condition', cost=-0.5)
def _satisfied_if(span: Span, verb: Word, cause: Chain, effect: Chain) -> Predicate:
    tests = (Negated(Defined(cause, cause.span), cause.span), Defined(effect, effect.span))
    return Predicate(Tests("or", tests, span, span), "state", span, verb)


@rule("predicate", 'STEER_VERB object "to|so as to|in order to" predicate', cost=-0.5)
def _steered(span: Span, verb: Word, means: Subject, main: Predicate) -> Predicate | None:
    """ "Regulate the heater to keep the water above 80 °C": the limit is the demand."""
    if main.aspect != "hold" or main.target is None or not is_numeric(main.test):
        return None
    return main._replace(
        span=span, verb=verb, modifiers=(Aside(Span(span.start, means.span.end)), *main.modifiers)
    )


@rule("predicate", "FAIL_VERB predicate", cost=-0.2)
def _failed(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    if main.verb is None or "base" not in main.verb.forms or main.negated:
        return None
    return main._replace(span=span, verb=verb, negated=True)


@rule("region", "noun")
def _mode_region(span: Span, noun: Noun) -> Test | None:
    if kinds.is_unspecific(noun, "limit_noun"):
        return Vague("grade", span)
    return Mode(noun, span) if kinds.is_mode(noun) or (not noun.determiner and noun.words) else None


choice("region", "zone", "band")


@rule("region", '"the"? "state|mode" NAME', cost=-0.1)
@rule("goal", '"the"? "state|mode" NAME', cost=0.2)
def _named_state(span: Span, name: tuple[Token, ...]) -> Test:
    return Mode(Noun(name, span), span)


@rule("region", "exact")
def _value_region(span: Span, test: Test) -> Test | None:
    return None if isinstance(test, Bound) and isinstance(test.value, Blank) else test


@rule("predicate", "ENTER_VERB region", cost=-0.2)
def _entered(span: Span, verb: Word, region: Test) -> Predicate:
    return Predicate(region, "edge", span, verb)


@rule("predicate", "LEAVE_VERB region", cost=-0.2)
def _left(span: Span, verb: Word, region: Test) -> Predicate:
    if isinstance(region, Vague):
        return Predicate(region._replace(kind="region", span=span), "move", span, verb)
    return Predicate(Negated(region, region.span), "edge", span, verb)


@rule(
    "predicate", "TREND_VERB object? ~VAGUE_MANNER?", "~VAGUE_MANNER TREND_VERB object?", cost=-0.05
)
def _trend(span: Span, verb: Word, target: Subject | None) -> Predicate | None:
    if isinstance(target, Noun) and verb.key in ("raise", "lower", "drop", "limit"):
        if not kinds.is_measure(target) and verb.key != "limit":
            return None  # "raise the alarm", "lower the gear"
    plain = State(verb.key, verb.span, True)
    return Predicate(Vague("trend", span, verb.value, plain=plain), "action", span, verb, target)


@rule("predicate", 'TREND_VERB object? "by" margin', cost=0.2)
def _trend_by(span: Span, verb: Word, target: Subject | None, margin: Test) -> Predicate | None:
    if not isinstance(margin, Bound) or not isinstance(margin.value, Blank):
        return None
    return Predicate(Vague("trend", span, verb.value), "action", span, verb, target)


@rule("predicate", "PHASE_VERB inner* predicate", cost=-0.1)
def _phased(span: Span, verb: Word, inner: Inner, main: Predicate) -> Predicate | None:
    wanted = "base" if verb.key.endswith(" to") else "gerund"
    if main.verb is None or wanted not in main.verb.forms:
        return None
    aspect: Aspect = (
        "hold" if verb.value == "go_on" else "edge" if main.aspect == "edge" else "action"
    )
    test = main.test
    if isinstance(test, State):
        test = test._replace(ongoing=True)
    if verb.value == "stop":
        test = Negated(test, test.span)
    if verb.value != "go_on" and is_numeric(test):
        aspect = "edge"
    return _with_inner(main._replace(span=span, verb=verb, aspect=aspect, test=test), inner)


@rule("predicate", 'PHASE_VERB "not" predicate', cost=-0.3)
def _started_not(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    if verb.value != "start" or main.verb is None or "gerund" not in main.verb.forms:
        return None
    return main._replace(span=span, verb=verb, aspect="edge", test=Negated(main.test, span))


@rule("predicate", "OCCUR_VERB tail*", cost=-0.1)
def _occurred(span: Span, verb: Word, tail: tuple[Tail, ...]) -> Predicate:
    return Predicate(occurs(span)._replace(tail=tail), "action", span, verb)


@rule("predicate", "LAST_VERB inner* test", cost=0.1)
def _lingered(span: Span, verb: Word, inner: Inner, test: Test) -> Predicate | None:
    lingers = verb.key in ("linger", "sustain", "persist")
    return _with_inner(Predicate(test, "hold", span, verb), inner) if lingers else None


@rule("predicate", "LAST_VERB", cost=-0.05)
def _lasted(span: Span, verb: Word) -> Predicate:
    return Predicate(Same(span), "hold", span, verb)


@rule("predicate", "MANNER? VERB PARTICLE? object? PARTICLE? MANNER? tail*", cost=0.2)
def _acted(
    span: Span,
    before: Word | None,
    verb: Word,
    early: Word | None,
    target: Subject | None,
    late: Word | None,
    after: Word | None,
    tail: tuple[Tail, ...],
) -> Costly | None:
    if late and (early or target is None):
        return None
    particle = early or late
    cost = 0.0
    if isinstance(target, Noun | Nouns):
        first = target if isinstance(target, Noun) else target.items[0]
        if first.words and first.words[0].key in (*words("manner"), *words("particle")):
            cost += 0.6 * (not first.determiner)
        if first.head in words("time_noun") and first.determiner in ("each", "every", ""):
            cost += 2 * (len(first.words) == 1)
        cost += 1.0 * (verb.key in words("intransitive") and not particle)
    word = f"{verb.key} {particle.key}" if particle else verb.key
    if particle and word not in words("state"):
        cost += 0.7 + 1.5 * bool(target and early) if particle.key in ("on", "in", "over") else 0.1
    manner = tuple(adverb.key for adverb in (before, after) if adverb)
    state = State(word, span, True, "", manner, tail)
    return Costly(Predicate(state, "action", span, verb, target), cost)


@rule("predicate", "VERB object? manner_of_degree", cost=0.3)
def _acted_vaguely(span: Span, verb: Word, target: Subject | None, manner: Span) -> Predicate:
    plain = State(verb.key, verb.span, True)
    return Predicate(Vague("manner", manner, plain=plain), "action", span, verb, target)


@rule("manner_of_degree", "~VAGUE_MANNER", '"too|very" ~GRADED')
def _manner_of_degree(span: Span) -> Span:
    return span
