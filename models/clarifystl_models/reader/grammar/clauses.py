"""Clauses with their modifiers, and the sentence that joins them."""

from __future__ import annotations

from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader import kinds
from clarifystl_models.reader.chart import Costly
from clarifystl_models.reader.grammar.base import choice, rule
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse, is_plural
from clarifystl_models.reader.shapes import is_bare_noun, is_numeric, occurs
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Chain,
    Change,
    Clause,
    Defined,
    Guard,
    Happening,
    Link,
    Mark,
    Mode,
    Modifier,
    Negated,
    Noun,
    Nouns,
    Place,
    Predicate,
    Quantity,
    Range,
    Restricted,
    Same,
    State,
    Subject,
    Test,
    Tests,
    Time,
    VagueGuard,
    Value,
    Word,
    alone,
)
from clarifystl_models.reader.tokens import Token

Lead = tuple[str, Word] | Modifier


@rule("aside", "~ASIDE", "~FOR_SAFETY")
def _aside(span: Span) -> Aside:
    return Aside(span)


@rule("front", "~IT_IS_REQUIRED")
def _it_is_required(span: Span) -> Mark:
    return Mark("required", span)


@rule("filler", "FILLER", cost=0.05)
def _filler(span: Span, word: Word) -> Aside | Mark:
    return Aside(span) if word.key in ("automatically", "autonomously") else Mark(word.key, span)


choice("modifier", "time", "adverb", "guard", "aside", "filler")
choice("inset", '"," modifier ","', '"(" modifier ")"', '"-" modifier "-"')


@rule("lead", "MODAL")
def _modal(span: Span, word: Word) -> Lead:
    return "modal", word


@rule("lead", '"to"', cost=1)
def _bare_to(span: Span) -> Lead:
    """ "Pump to stop within 1 s"."""
    return "modal", Word("to", "to", span)


@rule("lead", "NEGATION")
def _negation(span: Span, word: Word) -> Lead:
    return "not", word


@rule("lead", "AUXILIARY")
def _auxiliary(span: Span, word: Word) -> Lead:
    return "auxiliary", word


@rule("lead", '"only"')
def _only(span: Span) -> Lead:
    return Mark("only", span)


@rule("lead", '~MONITORING noun "continuously|continually|constantly"? "and"', cost=-1)
def _monitoring(span: Span, noun: Noun) -> Lead:
    """ "Continuously monitor X and …" adds nothing, but may give a later "it" its meaning."""
    return Aside(span, noun)


choice("lead", "adverb", "filler", "inset", "pair")
choice("lead", "time", "guard", "aside", cost=0.7)


@rule("core", 'subject ":" MODAL predicate', cost=0.8)
def _after_colon(span: Span, subject: Subject, modal: Word, predicate: Predicate) -> Costly | None:
    """ "Standby power: shall be below 1 W"."""
    return _core(span, subject, (("modal", modal),), predicate)


@rule("core", "subject? lead* predicate")
def _core(
    span: Span, subject: Subject | None, leads: tuple[Lead, ...], predicate: Predicate
) -> Costly | None:
    modal, negation, auxiliary = "", None, ""
    middle: list[Modifier] = []
    for lead in leads:
        match lead:
            case ("modal", Word() as word) if not auxiliary:
                if word.key == "to" and (modal or subject is None):
                    return None
                modal = modal if modal and word.value != "must not" else word.value
                if word.value == "must not":
                    modal, negation = "must", word
                if "only" in word.key:
                    middle.append(Mark("only", word.span))
            case ("not", Word() as word) if negation is None:
                negation = word
            case ("auxiliary", Word() as word) if not auxiliary:
                auxiliary = "do" if word.key.startswith("d") else "have"
            case Time() | Guard() | VagueGuard() | Aside() | Mark():
                if isinstance(lead, Guard) and lead.marker.key == "should":
                    return None
                if isinstance(lead, Time) and (
                    lead.bare or (lead.kind.startswith("for") and lead.high and not modal)
                ):
                    return None
                middle.append(lead)
            case _:
                return None
    verb = predicate.verb
    assert verb is not None
    cost, finite = 0.0, True
    if auxiliary or modal:
        if ("participle" if auxiliary == "have" else "base") not in verb.forms:
            return None
    elif "gerund" in verb.forms or verb.forms == {"participle"}:
        cost, finite = 0.5, False
    elif (
        verb.forms == {"base"}
        and not analyse(verb.key.split()[0]).known
        and not is_plural(getattr(subject, "head", ""))
    ):
        if subject is not None:
            return None
    elif subject is not None:
        cost = _disagreement(subject, verb, predicate)
    test = predicate.test
    if (
        isinstance(test, Bound)
        and test.op == "reach"
        and isinstance(test.value, Noun)
        and isinstance(subject, Noun)
    ):
        cost += 0.3 * (
            not kinds.is_measure(subject) and not kinds.is_symbol(subject) and not subject.pronoun
        )
        cost -= 0.1
    clause = Clause(
        subject,
        predicate,
        span,
        modal,
        negation,
        (),
        tuple(middle),
        (),
        finite,
        auxiliary == "have",
    )
    return Costly(clause, cost + 0.3 * (subject is None))


def _disagreement(subject: Subject, verb: Word, predicate: Predicate) -> float:
    """How unlikely it is that this word is the subject's verb, and not the end of its name."""
    if verb.key == "be":
        return 0
    plural = isinstance(subject, Nouns) or (
        isinstance(subject, Noun) and (is_plural(subject.head) or subject.pronoun == "they")
    )
    if "third" in verb.forms:
        return 0.8 if plural and not isinstance(subject, Nouns) else 0
    if "base" in verb.forms and plural:
        return 0.1
    if "past" in verb.forms:
        return 0.5 if predicate.target is None else 1
    return 2.2


@rule("core", "subject lead* relation value", cost=1)
def _verb_left_out(
    span: Span, subject: Subject, leads: tuple[Lead, ...], op: str, value: Value
) -> Costly | None:
    """ "The flow shall > 60 L/min"."""
    be = Word("be", "state", span, frozenset(("base",)))
    test = Bound(op, value, span)
    said = any(isinstance(lead[0], str) and lead[0] == "modal" for lead in leads)
    return _core(span, subject, leads, Predicate(test, "state", span, be)) if said else None


@rule("core", "NEGATION MODAL subject lead* predicate")
def _negative_inversion(
    span: Span,
    never: Word,
    modal: Word,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
) -> Costly | None:
    """ "At no time shall the speed exceed …"."""
    return _core(span, subject, (("modal", modal), ("not", never), *leads), predicate)


@rule("item", 'guard ","? MODAL subject lead* predicate back*')
def _only_inversion(
    span: Span,
    guard: Modifier,
    modal: Word,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
    back: tuple[tuple[Modifier, ...], ...],
) -> Clause | None:
    """ "Only when the door is shut may the lift move"."""
    core = _core(span, subject, (("modal", modal), *leads), predicate)
    if core is None or not getattr(guard, "kind", "").startswith("only"):
        return None
    clause: Clause = core.value
    return clause._replace(front=(guard,), back=tuple(m for group in back for m in group))


@rule("inverted", "subject lead* predicate back*")
def _inverted(
    span: Span,
    subject: Subject,
    leads: tuple[Lead, ...],
    predicate: Predicate,
    back: tuple[tuple[Modifier, ...], ...],
) -> Costly | None:
    core = _core(span, subject, (("modal", Word("should", "will", span)), *leads), predicate)
    clause = core and _clause(span, core.value._replace(modal=""), back)
    return clause if clause is None or isinstance(clause, Costly) else Costly(clause, 0)


@rule("guard", "INVERSION inverted condition_next*", cost=0.3)
def _should(
    span: Span, marker: Word, first: Clause, rest: tuple[tuple[Link, Clause], ...]
) -> Guard | None:
    """ "Should the pressure rise above 5 bar, …"."""
    if (
        isinstance(first.subject, Noun)
        and kinds.opens_with_verb(first.subject)
        and not kinds.is_measure(first.subject)
    ) or (rest and rest[-1][0].op == ","):
        return None
    chain = Chain(
        (first, *(item for _, item in rest)),
        tuple(link for link, _ in rest),
        Span(first.span.start, span.end),
    )
    return Guard("when", chain, span, marker)


@rule("core", '"it" LINK_VERB WEATHER', cost=-0.3)
def _weather(span: Span, verb: Word, weather: Word) -> Clause:
    """In "it is night", nothing is referred to."""
    noun = Noun((Token("word", weather.key, weather.key, weather.span),), weather.span)
    return Clause(noun, Predicate(occurs(span), "state", span, verb), span)


@rule("core", '"there" lead* LINK_VERB object', cost=0.2)
def _there_is(span: Span, leads: tuple[Lead, ...], verb: Word, subject: Subject) -> Costly | None:
    return (
        _core(span, subject, leads, Predicate(occurs(span), "state", span, verb))
        if verb.key == "be"
        else None
    )


@rule("core", '"there" lead* LINK_VERB verbless', cost=0.2)
def _there_is_measured(
    span: Span, leads: tuple[Lead, ...], verb: Word, clause: Clause
) -> Costly | None:
    predicate = clause.predicate._replace(verb=verb)
    return _core(span, clause.subject, leads, predicate) if verb.key == "be" else None


@rule(
    "core",
    '"any|an|each|every|no" "excursion|excursions" "of|in" noun comparison lead* LAST_VERB',
    cost=-1,
)
def _excursion(
    span: Span, noun: Noun, test: Test, leads: tuple[Lead, ...], verb: Word
) -> Costly | None:
    return _core(span, noun, leads, Predicate(test, "hold", span, verb))


@rule("verbless", 'subject ":|-|of"? adverb? test', cost=0.9)
def _verbless(span: Span, subject: Subject, adverb: Time | None, test: Test) -> Costly | None:
    """ "Jitter: max. 5 ms", "lamp on"."""
    cost = 0.0
    if isinstance(subject, Noun) and (subject.pronoun or _is_lone_participle(subject)):
        return None
    if not is_numeric(test):
        inner = test.test if isinstance(test, Negated) else test
        inner = inner.items[0] if isinstance(inner, Tests) else inner
        if isinstance(inner, State):
            known = inner.word in words("plain_state") or inner.word in words("on_off")
            participle = inner.verbal and not inner.written.lower().endswith("ing")
            if (
                not known
                and not participle
                and not (inner.verbal and inner.word in words("activity"))
            ):
                return None
        elif not (isinstance(inner, Mode) and kinds.is_mode(inner.noun)):
            return None
        cost = 0.3
    elif isinstance(test, Bound) and test.op == "to":
        cost = 0.3 if test.span.start - subject.span.end > 1 else 1.2
        if isinstance(test.value, Noun) or (
            cost > 1
            and not (
                isinstance(subject, Noun)
                and subject.determiner != "the"
                and (kinds.is_measure(subject) or kinds.is_symbol(subject))
            )
        ):
            return None
    if isinstance(subject, Restricted | Happening):
        return None
    return Costly(
        Clause(
            subject,
            Predicate(test, "state", test.span),
            span,
            middle=(adverb,) if adverb else (),
            finite=False,
        ),
        cost,
    )


def _is_lone_participle(noun: Noun) -> bool:
    verb = analyse(noun.head)
    return (
        len(noun.words) == 1
        and verb.known
        and "participle" in verb.forms
        and "base" not in verb.forms
    )


@rule("verbless", "subject RELATION WORD", "subject RELATION ON_OFF", cost=0.7)
def _equals_word(span: Span, subject: Subject, relation: Word, word: Token | Word) -> Clause | None:
    """ "mode == AUTO", "valid = true"."""
    if relation.key not in ("=", "!=") or isinstance(subject, Restricted | Happening):
        return None
    state = State(word.key, word.span, False, word.text if isinstance(word, Token) else word.key)
    predicate = Predicate(state, "state", span, negated=relation.key == "!=")
    return Clause(subject, predicate, span, finite=False)


@rule("verbless", "literal RELATION subject RELATION literal", cost=0.3)
def _chained(
    span: Span, low: Value, first: Word, subject: Subject, second: Word, high: Value
) -> Clause | None:
    """ "5 <= x < 10"."""
    if first.key not in ("<", "<=") or second.key not in ("<", "<="):
        return None
    test = Range(low, high, span, first.key == "<", second.key == "<")
    return Clause(subject, Predicate(test, "state", span), span, finite=False)


@rule("verbless", '"a|an"? NUMBER NAME', cost=1.6)
def _value_first(span: Span, value: Quantity, name: tuple[Token, ...]) -> Clause | None:
    """ "A 5 ms cycle time"."""
    noun = Noun(name, Span(name[0].span.start, span.end))
    if value.unit is None or not kinds.is_measure(noun):
        return None
    return Clause(
        noun, Predicate(Bound("to", value, value.span), "state", span), span, finite=False
    )


@rule("verbless", "TERM_CONDITION")
def _defined(span: Span, chain: Chain) -> Clause:
    return Clause(None, Predicate(Defined(chain, span), "state", span), span, finite=False)


choice("core", "verbless")


@rule("back", "comma? modifier")
def _back(span: Span, comma: Mark | None, modifier: Modifier) -> tuple[Modifier, ...] | None:
    if isinstance(modifier, Mark) and modifier.kind not in (
        "again",
        "also",
        "first",
        "itself",
        "too",
        "as well",
    ):
        return None
    if (
        isinstance(modifier, Guard)
        and modifier.marker.key == "with"
        and modifier.kind == "while"
        and comma
    ):
        return None  # ", with the brake on": a condition, or a second demand?
    return (comma, modifier) if comma else (modifier,)


@rule("back", '"(" modifier ")"')
def _bracketed(span: Span, modifier: Modifier) -> tuple[Modifier, ...]:
    return (modifier,)


@rule("back", 'time ","? "or" guard whichever?', 'guard ","? "or" time whichever?', cost=-0.2)
def _time_or_event(
    span: Span, first: Modifier, second: Modifier, _: object
) -> tuple[Modifier, ...] | None:
    """ "For 5 s or until the button is pressed"."""
    kinds_said = {getattr(first, "kind", ""), getattr(second, "kind", "")}
    return (first, second, Mark("sooner", span)) if kinds_said == {"for", "until"} else None


choice(
    "whichever", '",|("? "whichever" "comes|occurs|happens|is" "first|sooner|earlier|shorter" ")"?'
)


@rule("back", "~OCCUR_VERB", cost=1.5)
def _stray_occurs(span: Span) -> tuple[Modifier, ...]:
    """ "When the button is pressed occurs", as some tools generate it."""
    return (Mark("occurs", span),)


@rule("back", '"only"', cost=0.5)
def _only_last(span: Span) -> tuple[Modifier, ...]:
    return (Mark("only", span),)


@rule(
    "back",
    '"in either direction|in magnitude|to either side|on either side|either way|in both directions|in absolute value"',
)
def _either_direction(span: Span) -> tuple[Modifier, ...]:
    return (Mark("absolute", span),)


@rule("back", '","? tail', '"(" tail ")"', cost=0.8)
def _late_tail(span: Span, tail: tuple[str, Noun]) -> tuple[Modifier, ...] | None:
    """ "… above 5 bar at the inlet", "… every second to the ground"."""
    if tail[0] == "of" or (
        tail[0] != "with" and tail[1].span.start - span.start > len(tail[0]) + 2
    ):
        return None
    describes = tail[0] == "with" and any(
        token.key in words("attribute") for token in tail[1].words
    )
    return (
        (Place(tail, span),)
        if describes or tail[0] not in ("with", "for", "as", "over", "outside", "inside")
        else None
    )


@rule("back", '"," "which" lead* LINK_VERB inner* "observed|detected" time', cost=-0.5)
def _which_is_observed(
    span: Span, _: object, __: Word, inner: object, time: Time
) -> tuple[Modifier, ...]:
    return (time,)


def _may_be_place(modifier: Modifier) -> bool:
    """In "store the log in flash memory", the last words are no condition."""
    if not isinstance(modifier, Guard) or modifier.marker.key != "in":
        return False
    noun = next(modifier.chain.clauses()).subject
    return isinstance(noun, Noun) and not (
        kinds.is_mode(noun)
        or kinds.is_measure(noun)
        or kinds.is_event(noun)
        or noun.head in words("surroundings")
    )


@rule("clause", "core back*")
def _clause(
    span: Span, core: Clause, back: tuple[tuple[Modifier, ...], ...]
) -> Clause | Costly | None:
    if not back:
        return core
    modifiers = tuple(modifier for group in back for modifier in group)
    # After a condition, a modifier more likely belongs to that condition.
    cost, nested = 0.0, False
    if core.negation is None and any(
        isinstance(m, Guard) and m.marker.key == "without" for m in modifiers
    ):
        return None
    if (
        core.predicate.target is not None
        and not is_numeric(core.predicate.test)
        and any(map(_may_be_place, modifiers))
    ):
        return None
    if any(isinstance(m, Time) and m.bare for m in modifiers):
        test = core.predicate.test
        lasts = core.predicate.aspect in ("hold", "state") or (
            isinstance(test, State) and test.word in words("activity")
        )
        if not lasts or core.predicate.verb is None:
            return None
    for modifier in modifiers:
        if isinstance(modifier, Mark):
            nested = nested and modifier.kind != ","
        elif nested and isinstance(modifier, Time | Place):
            cost += 0.5
        nested |= isinstance(modifier, Guard) or (
            isinstance(modifier, Time) and bool(modifier.anchor)
        )
    return Costly(core._replace(back=modifiers, span=span), cost)


@rule(
    "there_is_a_moment",
    '"there" lead* LINK_VERB adverb? ~A_MOMENT bounded? adverb? ","? WHICH',
    cost=-1,
)
@rule(
    "there_is_a_moment",
    '"there" lead* OCCUR_VERB adverb? ~A_MOMENT bounded? adverb? ","? WHICH',
    cost=-1,
)
def _there_is_a_moment(
    span: Span,
    leads: tuple[Lead, ...],
    verb: Word,
    _: Time | None,
    window: Time | None,
    __: Time | None,
    which: Word,
) -> Time | None:
    denied = any(
        lead[0] == "not" or (lead[0] == "modal" and getattr(lead[1], "value", "") == "must not")
        for lead in leads
    )
    if window and window.anchor:
        return None
    return (window or Time("eventually", span))._replace(
        span=span, moment="none" if denied else "some", onwards=which.value == "onwards"
    )


@rule("frame_mark", '~THE_FOLLOWING clause ":"', cost=-1.5)
def _the_following(span: Span, clause: Clause) -> Mark | None:
    """ "The following condition shall not be true:"."""
    test = clause.predicate.test
    if clause.subject is not None or clause.back or clause.predicate.target:
        return None
    if isinstance(test, Change) and isinstance(test.target, State | Same):
        return Mark(
            "falls" if isinstance(test.target, State) and test.target.word == "false" else "rises",
            span,
        )
    holds = isinstance(test, Same) or (
        isinstance(test, State) and test.word in ("true", "meet", "satisfy")
    )
    negated = clause.predicate.negated or clause.negation is not None
    return Mark("fails" if negated else "holds", span) if holds else None


@rule("frame_mark", '"the following" "holds|is true|shall hold|must hold" ":"')
def _the_following_holds(span: Span) -> Mark:
    return Mark("holds", span)


@rule("frame_mark", "~NOT_THE_CASE", cost=-1)
def _not_the_case(span: Span) -> Mark:
    return Mark("fails", span)


@rule("predicate", 'LINK_VERB "observed|detected|seen" "to" predicate', cost=-0.5)
def _observed_to(span: Span, verb: Word, main: Predicate) -> Predicate | None:
    return main._replace(span=span, verb=verb) if main.aspect == "edge" else None


@rule("front", 'modifier ",|:|-"')
def _set_off(span: Span, modifier: Modifier) -> Costly | None:
    if isinstance(modifier, Time) and modifier.bare:
        return None
    # In "if A, for 3 s, B" the time more likely belongs to the condition.
    lasting = (
        isinstance(modifier, Time) and modifier.kind in ("for", "for_over") and not modifier.frame
    )
    return Costly(modifier, 0.8 * (lasting and modifier.anchor is None))


choice("front", "front_guard", "frame_mark", "there_is_a_moment")
choice("front", "pair", cost=0.15)


@rule("front", "modifier", cost=0.15)
def _run_on(span: Span, modifier: Modifier) -> Costly | None:
    if isinstance(modifier, Guard) and modifier.marker.key == "without":
        return None
    if (isinstance(modifier, Time) and modifier.bare) or getattr(modifier, "kind", "") in (
        "until",
        "since",
        "before",
    ):
        return None
    lasting = (
        isinstance(modifier, Time) and modifier.kind in ("for", "for_over") and not modifier.moment
    )
    return Costly(modifier, 0.3 * lasting)


@rule("front", 'condition "implies|implies that|->"', cost=0.3)
@rule("front", 'measured ":|-|means|means that"', cost=0.8)
@rule("front", 'event_label ":|-"', cost=0.8)
def _colon_guard(span: Span, chain: Chain) -> Guard | None:
    """ "speed > 5: lamp on"."""
    return Guard("when", chain, span, Word(":", "when", span))


@rule("event_label", "noun_clause")
def _event_label(span: Span, clause: Clause) -> Chain | None:
    """ "Power loss: …" names a trigger; "Timing: …" is only a title."""
    noun = clause.subject
    if not isinstance(noun, Noun) or not noun.words:
        return None
    graded = noun.words[0].key in words("graded") and kinds.is_measure(noun)
    return alone(clause) if graded or kinds.is_event(noun) or kinds.is_mode(noun) else None


@rule("front", 'guard ","? "and" guard ","?', cost=0.6)
def _two_guards(span: Span, first: Modifier, second: Modifier) -> Guard | None:
    if not isinstance(first, Guard) or not isinstance(second, Guard):
        return None
    if {first.kind, second.kind} - {"when", "while", "once"}:
        return None
    chain = Chain((first.chain, second.chain), (Link("and", span, True),), span)
    return (second if first.kind == "while" else first)._replace(chain=chain, span=span)


@rule("item", "front* clause")
def _item(span: Span, front: tuple[Modifier, ...], clause: Clause) -> Clause | None:
    last = front[-1] if front else None
    if clause.subject is None and isinstance(last, Guard) and clause.span.start - last.span.end < 2:
        if (
            is_bare_noun(list(last.chain.clauses())[-1])
            and clause.predicate.verb
            and "base" not in clause.predicate.verb.forms
        ):
            return None  # the noun is this verb's subject
    # In "if A until B, C", the "until" is the condition's.
    for before, after in pairwise(front):
        if (
            (
                isinstance(before, Guard)
                and isinstance(after, Guard)
                and after.kind in ("until", "since", "before")
            )
            and after.span.start - before.span.end < 2
            and not before.marker.key.startswith("from")
        ):
            return None
    return clause._replace(front=front, span=span) if front else clause


@rule("item", 'front* noun_clause "shall hold|shall be true|is true|holds"? time', cost=1.5)
def _named_flag(
    span: Span, front: tuple[Modifier, ...], clause: Clause, time: Time
) -> Clause | None:
    """ "If a > b then limit_flag within 5 ms"."""
    named = isinstance(clause.subject, Noun) and (
        kinds.is_symbol(clause.subject) or clause.subject.head in words("indicator")
    )
    return (
        clause._replace(front=front, back=(time,), span=span)
        if named and front and not clause.back
        else None
    )


@rule("next_item", "link comma? item")
def _next_item(span: Span, link: Link, _: Mark | None, item: Clause) -> tuple[Link, Clause]:
    return link, item


@rule("next_item", '";" item', cost=0.2)
def _after_semicolon(span: Span, item: Clause) -> tuple[Link, Clause]:
    return Link(";", Span(span.start, span.start + 1), True), item


@rule("next_item", '"," item', cost=1.2)
def _after_comma(span: Span, item: Clause) -> tuple[Link, Clause]:
    return Link(",", Span(span.start, span.start + 1)), item


@rule("sentence", "opening_link? item next_item* open_end?")
def _sentence(
    span: Span,
    opening: Mark | None,
    first: Clause,
    rest: tuple[tuple[Link, Clause], ...],
    open_end: Span | None,
) -> Costly | None:
    if opening:
        first = first._replace(front=(opening, *first.front))
    items = (first, *(item for _, item in rest))
    cost, modal = 0.0, ""
    if len({item.modal == "to" for item in items if item.modal}) > 1:
        return None
    for item in items:
        verb = item.predicate.verb
        if item.subject is None and not item.modal and verb:
            # An order ("Keep …"), or a second verb of the same subject.
            wanted = "base" if modal or item is first else "third"
            if item is first and not analyse(verb.key.split()[0]).known:
                return None
            passive = "participle" in verb.forms and item is not first and _is_passive(items[0])
            if wanted not in verb.forms and not passive:
                if item is first:
                    return None
                cost += 1.5
        elif not item.finite and verb:
            cost += 0.5 if "participle" in verb.forms else 2.5
        elif modal and not item.modal:
            cost += 0.5
        if (
            verb
            and item.subject is None
            and not item.modal
            and not analyse(verb.key.split()[0]).known
        ):
            cost += 1
        if not item.modal and item.subject is not None and item is not first and not item.front:
            cost += 0.3  # more likely the second half of a condition
        if (
            modal
            and not item.modal
            and isinstance(item.subject, Noun)
            and kinds.opens_with_verb(item.subject)
        ):
            cost += 1.5  # "… and switch on the lights"
        if item.modal and item is not first and not modal:
            cost += 1.0  # the clauses before it are more likely its condition
        modal = item.modal or modal
    return Costly(Chain(items, tuple(link for link, _ in rest), span, open_end), cost)


def _is_passive(clause: Clause) -> bool:
    return clause.predicate.verb is not None and clause.predicate.verb.key == "be"


@rule("opening_link", 'LINK ","?')
def _otherwise(span: Span, word: Word) -> Mark | None:
    return Mark("otherwise", span) if word.value == "otherwise" else None


@rule("lead_in", "front*")
def _lead_in(span: Span, front: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
    return front
