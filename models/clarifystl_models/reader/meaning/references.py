"""What "it", "this signal" and "the pressure" point back to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from clarifystl_models import units
from clarifystl_models.analysis import AMBIGUOUS_REFERENTIAL
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, Slot
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.meaning.context import Context, Mention
from clarifystl_models.reader.morphology import is_plural, singular
from clarifystl_models.reader.shapes import is_numeric
from clarifystl_models.reader.syntax import (
    Aside,
    Bound,
    Calculation,
    Chain,
    Distance,
    Negated,
    Noun,
    Nouns,
    Quantity,
    Range,
    Restricted,
    State,
    Subject,
    Test,
    Tests,
    Vague,
    Value,
    all_clauses,
)

_LIMIT_NAME = re.compile(
    r"(?i:limit|threshold|setpoint|(?:^|_)(?:max|min|maximum|minimum|lim)(?:_|$))|M(?:ax|in)$"
)


def collect_mentions(chain: Chain) -> list[Mention]:
    found: list[Mention] = []
    for clause in all_clauses(chain):
        test, target = clause.predicate.test, clause.predicate.target
        if target is not None:
            found += (Mention(noun, "agent") for noun in _nouns(clause.subject))
        for noun in _nouns(target or clause.subject):
            found.append(_mention(noun, test))
            found += _in_tail(noun.tail) if isinstance(noun, Noun) else ()
        for value in _values(test):
            if isinstance(value, Noun):
                is_limit = _LIMIT_NAME.search("_".join(token.text for token in value.words))
                found.append(Mention(value, "limit" if is_limit else "number", measured_kind(test)))
        if isinstance(test, State):
            found += _in_tail(test.tail)
        asides = (m.mentions for m in clause.middle if isinstance(m, Aside) and m.mentions)
        found += (
            Mention(noun, "number") if kinds.is_measure(noun) else Mention(noun, "aside", "watched")
            for noun in asides
        )
    named = (m for m in found if isinstance(m.noun, Nouns) or m.noun.words)
    return sorted(named, key=lambda mention: mention.noun.span)


def _in_tail(tail: tuple[tuple[str, Noun], ...]) -> Iterator[Mention]:
    for preposition, noun in tail:
        if noun.determiner == "the" or (noun.words and len(noun.words[-1].text) <= 2):
            yield Mention(noun, "aside" if preposition in ("of", "in", "on", "at") else "thing")


def _nouns(subject: Subject | None) -> Iterator[Noun | Nouns]:
    match subject:
        case Noun():
            yield subject
        case Nouns():
            yield subject
            yield from subject.items
        case Restricted():
            yield subject.noun
        case Calculation():
            yield from (operand for operand in subject.operands if isinstance(operand, Noun))


def _mention(noun: Noun | Nouns, test: Test) -> Mention:
    plain = test.test if isinstance(test, Negated) else test
    if is_numeric(plain):
        thing = isinstance(plain, Vague) and isinstance(noun, Noun) and not kinds.is_measure(noun)
        return Mention(noun, "thing" if thing else "number", measured_kind(test))
    happens = isinstance(plain, State) and plain.word in ("", "detect", "receive", "press", "sense")
    return Mention(noun, "event" if happens else "thing", _family(test))


def _values(test: Test) -> Iterator[Value | None]:
    match test:
        case Bound():
            yield test.value
        case Range():
            yield from (test.high, test.low)
        case Distance():
            yield from (test.centre, test.amount)
        case Vague():
            yield test.centre
        case Negated():
            yield from _values(test.test)
        case Tests():
            for item in test.items:
                yield from _values(item)


def measured_kind(test: Test) -> str | None:
    quantities = (value for value in _values(test) if isinstance(value, Quantity) and value.unit)
    return next((units.kind_of(q.unit) or q.unit for q in quantities), None)


def _family(test: Test) -> str | None:
    """States that the same kind of thing can be in: what is on can also stop."""
    test = test.test if isinstance(test, Negated) else test
    if not isinstance(test, State):
        return None
    state = words("state").get(test.word, test.word).lstrip("!")
    if state in ("on", "running", "active", "enabled", "energised") or state in words("activity"):
        return "on"
    return "open" if state in ("open", "locked", "latched") else None


def resolve(context: Context, noun: Noun, test: Test | None) -> Noun | Nouns:
    """The noun that is meant. `test` is what is said of it, or None for one who acts."""
    if noun.determiner in ("its", "their"):
        return noun
    earlier = [m for m in context.memory.mentions if m.noun.span.end <= noun.span.start]
    points = noun.determiner in ("this", "that", "these", "those", "said")
    generic = len(noun.words) == 1 and noun.head in words("generic_noun") and not noun.tail
    if noun.pronoun or (generic and (points or noun.head not in ("unit", "device", "component"))):
        if not earlier and noun.pronoun:  # "When it is open, the door …"
            earlier = [m for m in context.memory.mentions if m.role != "aside"][:1]
        candidates = _fitting(earlier, noun, test)
        if not candidates and not noun.pronoun and not points:
            return noun
    elif (points or noun.determiner in ("the", "")) and not noun.tail and earlier:
        same = noun.words and noun.words[0].key == "same"
        short = noun._replace(words=noun.words[1:]) if same else noun
        candidates = _longer_names(earlier, short, test)
        if not candidates and (points or same) and _is_new(noun, earlier):
            candidates = _fitting(earlier, noun, test)  # "this equipment"
        if not candidates:
            return short
    elif (
        noun.determiner in ("this", "that")
        and noun.head not in words("whole_product")
        and not noun.tail
    ):
        candidates = []  # it points outside the requirement
    else:
        return noun
    return _settle(context, noun, candidates)


def _is_new(noun: Noun, earlier: list[Mention]) -> bool:
    return all(_keys(m.noun)[-1:] != (noun.head,) or m.noun is noun for m in earlier)


def _settle(context: Context, noun: Noun, candidates: list[Noun | Nouns]) -> Noun | Nouns:
    """One candidate is assumed. With more, or none, the author is asked."""
    if noun.pronoun in ("the former", "the latter") and len(candidates) == 2:
        candidates = [candidates[noun.pronoun == "the latter"]]
    if noun.pronoun.startswith(("both", "each")) and len(candidates) == 2:
        pair = tuple(c for c in candidates if isinstance(c, Noun))
        return Nouns("and", pair, noun.span, noun.span, marked=True)
    if len(candidates) == 1:
        context.assume(f"“{context.words(noun.span)}” means {_spelt(context, candidates[0])}.")
    else:
        _ask(context, noun, candidates)
    return candidates[0] if candidates else noun


def _fitting(earlier: list[Mention], noun: Noun, test: Test | None) -> list[Noun | Nouns]:
    plural = noun.pronoun in ("they", "them", "these", "those") or is_plural(noun.head)
    pool = [m for m in earlier if plural or isinstance(m.noun, Noun)]
    pool = [m for m in pool if not _is_anaphor(m.noun)]
    numeric = test is not None and is_numeric(test)
    if numeric or noun.head in ("value", "reading", "measurement", "quantity"):
        kind = measured_kind(test) if test else None
        numbers = [m for m in pool if m.role == "number"]
        numbers += [m for m in pool if m.role == "aside" and m.kind == "watched"]
        fitting = [
            m for m in numbers if m.kind == "watched" or None in (kind, m.kind) or m.kind == kind
        ]
        pool = fitting or [m for m in pool if m.role in ("thing", "agent")]
    else:
        pool = _things(pool, test)
    agreeing = [m for m in pool if _is_plural(m.noun) == plural]
    return _distinct(agreeing or pool)


def _things(pool: list[Mention], test: Test | None) -> list[Mention]:
    things = [m for m in pool if m.role in ("thing", "agent")]
    if test is None:
        definite = [
            m
            for m in things
            if m.role == "agent" or isinstance(m.noun, Nouns) or m.noun.determiner == "the"
        ]
        return definite or things or pool[:1]
    family = _family(test)
    if family and (alike := [m for m in things if m.kind == family]):
        return alike + [m for m in things if m.kind is None and m.role == "thing"]
    if things:
        return things
    if events := [m for m in pool if m.role in ("event", "aside")]:
        return events
    # "If the motor temperature …, it shall stop": the motor.
    owners = (m.noun for m in pool if isinstance(m.noun, Noun) and m.role == "number")
    return [Mention(_without_measure(noun), "thing") for noun in owners]


def _without_measure(noun: Noun) -> Noun:
    measures = len(noun.words) > 1 and kinds.is_measure(noun)
    return noun._replace(words=noun.words[:-1]) if measures else noun


def _is_anaphor(noun: Noun | Nouns) -> bool:
    return isinstance(noun, Noun) and (
        noun.determiner in ("this", "that")
        or (len(noun.words) == 1 and noun.head in ("value", "signal"))
    )


def _is_plural(noun: Noun | Nouns) -> bool:
    return isinstance(noun, Nouns) or is_plural(noun.head)


def _keys(noun: Noun | Nouns) -> tuple[str, ...]:
    if isinstance(noun, Nouns):
        return tuple(key for item in noun.items for key in (*_keys(item), noun.op))
    return (*(t.key for t in noun.words), *(key for _, part in noun.tail for key in _keys(part)))


def _distinct(mentions: list[Mention]) -> list[Noun | Nouns]:
    by_words = {_keys(m.noun): m.noun for m in reversed(mentions)}
    # "The oil pressure … the pressure" is one thing.
    longer = [keys for keys in by_words if len(keys) > 1]
    kept = [
        n for keys, n in by_words.items() if len(keys) > 1 or all(k[-1:] != keys for k in longer)
    ]
    return sorted(kept, key=lambda noun: noun.span)


def _longer_names(earlier: list[Mention], noun: Noun, test: Test | None) -> list[Noun | Nouns]:
    """Earlier names that end in this one: "the pressure" after "the oil pressure"."""
    short = tuple(singular(token.key) for token in noun.words)
    if test is None or not short or (not noun.determiner and not is_numeric(test)):
        return []
    found: list[Mention] = []
    unlike: list[Mention] = []
    for mention in earlier:
        other = mention.noun
        if not isinstance(other, Noun) or mention.role == "limit":
            continue
        full = tuple(singular(token.key) for token in other.words)
        labelled = full[:-1] == short and len(other.words[-1].text) <= 2
        if full == short and not other.tail:
            if not found:
                return []
        elif any(key in words("reference_word") for key in full):
            continue  # "the set speed" is another signal than "the speed"
        elif full[-len(short) :] == short or labelled:
            (found if _is_alike(mention, test) else unlike).append(mention)
    # After two kinds of fan, "the fan" is in doubt whatever is said of it.
    candidates = _distinct(found or (unlike if len(_distinct(unlike)) > 1 else []))
    if len(candidates) > 1 and is_plural(noun.head) and not any(map(_is_plural, candidates)):
        items = tuple(c for c in candidates if isinstance(c, Noun))
        return [Nouns("and", items, noun.span, noun.span, marked=True)]
    return candidates


def _is_alike(mention: Mention, test: Test) -> bool:
    """Whether the test could be said of what was mentioned."""
    kind = measured_kind(test)
    same_role = is_numeric(test) == (mention.role == "number")
    return same_role and (kind is None or mention.kind in (None, kind))


def _spelt(context: Context, noun: Noun | Nouns) -> str:
    if isinstance(noun, Nouns):
        return f" {noun.op} ".join(_spelt(context, item) for item in noun.items)
    said = [f'"{t.text}"' if t.kind == "quoted" else t.text for t in noun.words]
    if said[0].istitle() and said[0].isalpha() and not noun.determiner:
        said[0] = context.phrase(noun.words[0].span)
    said += (f"{preposition} {context.words(part.span)}" for preposition, part in noun.tail)
    named = not noun.determiner and (
        kinds.is_symbol(noun) or len(noun.words[-1].text) <= 2 or noun.head[-1:].isdigit()
    )
    return " ".join(said if named else ["the", *said])


def _ask(context: Context, noun: Noun, candidates: list[Noun | Nouns]) -> None:
    names = [_spelt(context, candidate) for candidate in candidates]
    choices = [Choice(name, ((noun.span, name),), about=name) for name in names]
    if noun.pronoun in ("they", "them") and len(names) == 2:
        both = f"both {names[0]} and {names[1]}"
        choices.append(Choice("both", ((noun.span, both),), r"\bboth\b|\ball\b"))
    asked = f"What does “{context.words(noun.span)}” refer to"
    question = f"{asked}: {', '.join(names[:-1])} or {names[-1]}?" if names else f"{asked}?"
    gap = Gap(AMBIGUOUS_REFERENTIAL, noun.span, question, Slot("noun", noun.span), tuple(choices))
    if choices:
        context.doubt(gap)
    else:
        context.ask(gap)


def owner_of(context: Context, noun: Noun) -> Noun:
    """A subject such as "its temperature", with the name of its owner."""
    earlier = [m for m in context.memory.mentions if m.noun.span.end <= noun.span.start]
    things = [m for m in earlier if isinstance(m.noun, Noun)]
    owners = [n for n in _distinct(_things(things, State("", noun.span))) if isinstance(n, Noun)]
    if len(owners) > 1:
        owned = " ".join(token.text for token in noun.words)
        names = [_spelt(context, owner) for owner in owners]
        span = noun.span._replace(end=noun.words[-1].span.end)
        choices = (Choice(name, ((span, f"{name} {owned}"),), about=name) for name in names)
        question = f"Whose {owned} is meant: that of {' or '.join(names)}?"
        context.doubt(Gap(AMBIGUOUS_REFERENTIAL, span, question, None, tuple(choices)))
    elif owners:
        context.assume(f"“{noun.determiner}” refers to {_spelt(context, owners[0])}.")
    return noun._replace(words=owners[0].words + noun.words) if owners else noun
