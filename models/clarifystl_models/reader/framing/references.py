"""What "it", "this signal" or "the pressure" means: the one thing that fits, or a question."""

from __future__ import annotations

from clarifystl_models.analysis import AMBIGUOUS_REFERENTIAL, Span
from clarifystl_models.reader.frame import Choice, Hole, WordsSlot
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.context import Context, Mention
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import (
    Bound,
    Calculation,
    Clause,
    Group,
    Mode,
    Near,
    Noun,
    State,
    Test,
    Thing,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.morphology import is_plural, singular

_POINTING = ("this", "that", "these", "those", "the", "said")


def remember(context: Context, clause: Clause, topic: Noun | Calculation, test: Test) -> None:
    numeric, dimension = kinds.is_numeric(test), kinds.unit_kind(test)
    found = [Mention(topic, clause, numeric, dimension)]
    other = (
        test.value if isinstance(test, Bound) else test.centre if isinstance(test, Near) else None
    )
    if (
        isinstance(other, Noun)
        and (
            (kinds.is_measure(other) and other.head != "setpoint")
            or not is_in(other.head, "limit_noun", "reference_value")
        )
        and not any(
            is_in(t.key, "reference_word")
            and t.key not in ("commanded", "demanded", "requested", "target")
            for t in other.words
        )
    ):
        found.append(Mention(other, clause, True, dimension))
    if clause.object is not None and isinstance(clause.subject, Noun):
        found.append(Mention(clause.subject, clause, False, is_topic=False))
    tail = (
        test.tail
        if isinstance(test, State) and test.tail
        else topic.tail
        if isinstance(topic, Noun)
        else ()
    )
    if (
        len(tail) > 2
        and tail[1].key == "the"
        and not numeric
        and not any(is_in(t.key, "closed") for t in tail[2:])
    ):
        place = Noun(tail[2:], Span(tail[1].span.start, tail[-1].span.end), "the")
        found.append(Mention(place, clause, False, is_topic=False))
    context.memory.mentions += [m for m in found if not isinstance(m.thing, Noun) or m.thing.words]


def resolved(context: Context, clause: Clause, noun: Noun, test: Test) -> Thing | None:
    """The noun itself if it points at nothing, and None after a question."""
    if noun.determiner in ("its", "their") and noun.words:
        return _owned(context, clause, noun)
    if "such" in noun.determiner:
        context.doubt("pointer", noun.span)
    the_enum = noun.determiner == "the" and len(noun.words) == 1 and noun.head in ("mode", "state")
    if noun.words and (the_enum or not _points_back(noun)):
        return noun
    fitting = _fitting(context, clause, noun, test)
    if noun.words and not fitting:
        if noun.determiner != "the":
            context.doubt("pointer", noun.span)
        return noun
    if noun.determiner in ("the former", "the latter") and len(fitting) > 1:
        fitting = [fitting[-2 if noun.determiner == "the former" else -1]]
    if (
        noun.determiner in ("both", "both of them", "each of them", "either of them", "one of them")
        and fitting
    ):
        return Group(
            "or" if "either" in noun.determiner or "one" in noun.determiner else "and",
            tuple(m.thing for m in fitting),
            noun.span,
            "both",
        )
    if (
        noun.determiner in ("they", "them")
        and len(fitting) > 1
        and not any(map(_is_plural, fitting))
    ):
        context.doubt("pointer", noun.span)
        return Group("and", tuple(m.thing for m in fitting), noun.span, "both")
    if len(fitting) == 1 or (fitting and context.is_waived(AMBIGUOUS_REFERENTIAL, noun.span)):
        meant = fitting[0].thing
        if (
            noun.determiner == "the"
            and not is_in(noun.head, "generic_noun")
            and not fitting[0].numeric
        ):
            return meant if fitting[0].is_topic else noun
        if meant.span > noun.span and is_in(getattr(test, "word", ""), "truth"):
            context.doubt("pointer", noun.span)  # "when it is TRUE" is of something said earlier
        context.assume(f"“{context.words(noun.span)}” means {context.phrase(meant.span)}.")
        return (
            meant._replace(limit=None, tail=meant.tail + noun.tail)
            if isinstance(meant, Noun)
            else meant
        )
    _ask(context, noun, fitting)
    return None


def resolved_value(context: Context, subject: Noun | Calculation, value: Noun) -> Noun | None:
    """A value that leans on the subject, as in "its setpoint", by its full name."""
    if value.determiner in ("its", "their") and isinstance(subject, Noun):
        return value._replace(words=subject.words + value.words)
    if not value.words:
        found = [m for m in _distinct(context.memory.mentions) if m.numeric and m.thing != subject]
        if len(found) == 1 and isinstance(found[0].thing, Noun):
            return found[0].thing
        _ask(context, value, found)
        return None
    if value.determiner in ("this", "that"):
        context.doubt("pointer", value.span)
    return value


def _points_back(noun: Noun) -> bool:
    if noun.tail or noun.determiner not in _POINTING or kinds.is_formal(noun):
        return False
    return (len(noun.words) == 1 and not is_in(noun.head, "whole_product")) or (
        noun.determiner != "the" and is_in(noun.head, "generic_noun")
    )


def _is_one_word(thing: Noun | Calculation) -> bool:
    return isinstance(thing, Noun) and len(thing.words) == 1 and not thing.tail


def _is_plural(mention: Mention) -> bool:
    return isinstance(mention.thing, Noun) and is_plural(mention.thing.head)


def _distinct(mentions: list[Mention]) -> list[Mention]:
    found: dict[object, Mention] = {}
    for mention in mentions:
        thing = mention.thing
        found.setdefault(names.name_of(thing) if isinstance(thing, Noun) else thing.span, mention)
    return list(found.values())


def _fitting(context: Context, clause: Clause, noun: Noun, test: Test) -> list[Mention]:
    earlier = _distinct([m for m in context.memory.mentions if m.thing.span != noun.span])
    if noun.words and not is_in(noun.head, "generic_noun"):
        same = [
            m
            for m in earlier
            if isinstance(m.thing, Noun) and singular(m.thing.head) == singular(noun.head)
        ]
        return [] if any(_is_one_word(m.thing) for m in same) else [m for m in same if m.is_topic]
    numeric, dimension = kinds.is_numeric(test), kinds.unit_kind(test)
    found = [m for m in earlier if (m.numeric or kinds.is_quantity(m.thing)) == numeric]
    if noun.words:
        return [m for m in found if noun.determiner != "the" or m.numeric]
    if not found and not [m for m in earlier if m.clause.test is not None]:
        return []
    kept = clause.object is not None and clause.aspect == "hold"  # "open it and keep it open"
    return _narrowed(found or ([] if numeric and earlier and not clause.verb else earlier), [
        lambda m: not (isinstance(m.thing, Noun) and is_in(m.thing.head, "person")),
        lambda m: _is_plural(m) == (noun.determiner in ("they", "them", "these", "those")),
        lambda m: not dimension or _dimension(m) in (dimension, None),
        lambda m: not _is_occurrence(m),
        lambda m: not kept or bool(m.clause.modal and m.is_topic),
        lambda m: m.clause.test is not None or m.numeric,
        lambda m: not (isinstance(test, Mode) and not m.is_topic and m.clause.subject != m.thing),
    ])  # fmt: skip


def _narrowed(found: list[Mention], filters: list) -> list[Mention]:  # type: ignore[type-arg]
    for fits in filters:
        found = [mention for mention in found if fits(mention)] or found
    return found


def _dimension(mention: Mention) -> str | None:
    own = words("unit_kind").get(mention.thing.head) if isinstance(mention.thing, Noun) else None
    return mention.dimension or own


def _is_occurrence(mention: Mention) -> bool:
    """Rain that is detected is not then closed."""
    test, thing = mention.clause.test, mention.thing
    noticed = (
        isinstance(test, State)
        and is_in(test.word, "detect_verb", "noticed_act")
        and test.word != "press"
        and mention.is_topic
    )
    return noticed or (isinstance(thing, Noun) and (kinds.is_event(thing) or kinds.is_mode(thing)))


def _owned(context: Context, clause: Clause, noun: Noun) -> Noun | None:
    """As in "its speed"."""
    things = [
        m.thing
        for m in _distinct(context.memory.mentions)
        if isinstance(m.thing, Noun) and not m.numeric and not kinds.is_mode(m.thing)
    ]
    if clause.object is not None:
        things = (
            [clause.subject] if isinstance(clause.subject, Noun) and clause.subject.words else []
        )
    if not things or (len(things) == 1 and not kinds.is_measure(noun)):
        return noun
    if len(things) > 1 and not context.is_waived(AMBIGUOUS_REFERENTIAL, noun.span):
        owned = [thing._replace(words=thing.words + noun.words) for thing in things]
        _ask(context, noun, [Mention(thing, clause, True) for thing in owned])
        return None
    return noun._replace(words=things[0].words + noun.words)


def _ask(context: Context, noun: Noun, fitting: list[Mention]) -> None:
    said = [_definite(context, mention.thing) for mention in fitting]
    choices = tuple(Choice(name, ((noun.span, name),), about=name) for name in said)
    listed = f": {' or '.join(said)}" if said else ""
    question = f"What does “{context.words(noun.span)}” mean{listed}?"
    slot = WordsSlot("noun", ((noun.span, "{}"),))
    context.ask(Hole(AMBIGUOUS_REFERENTIAL, noun.span, question, slot, choices))


def _definite(context: Context, thing: Noun | Calculation) -> str:
    if not isinstance(thing, Noun):
        return context.phrase(thing.span)
    said = " ".join(
        context.words(t.span) if t.span != thing.span else t.text
        for t in (*thing.words, *thing.tail)
    )
    return (
        said
        if not thing.determiner and (kinds.is_symbol(thing) or names.is_labelled(thing))
        else f"the {said}"
    )
