"""What a comparison is about: the quantity that a noun, its verb and its unit name together."""

from __future__ import annotations

import re

from clarifystl_models.reader import account
from clarifystl_models.reader.frame import Choice
from clarifystl_models.reader.framing import names
from clarifystl_models.reader.framing.comparisons import Comparer
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.framing.references import resolved_value
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.comparisons import MIRRORED
from clarifystl_models.reader.grammar.syntax import (
    Amount,
    Blank,
    Bound,
    Calculation,
    Clause,
    Comparison,
    Near,
    Noun,
    Spread,
)
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.questions import amounts
from clarifystl_models.reader.questions.amounts import Site
from clarifystl_models.reader.text.morphology import singular
from stl_grammar.tree import Formula

_RATES = (
    ("speed", "length/time2"),
    ("speed", "speed/time"),
    ("speed", "rotation/time"),
    ("length", "speed"),
)
_MEASURE_OF_KIND = {
    "length": "distance",
    "rotation": "speed",
    "level": "noise",
    "length/time2": "acceleration",
}
# "The maximum selectable speed" is a signal of its own, and no limit on the speed.
_CAPABILITY = re.compile("(?:ct|t|s)[ai]ble$")
_FALLS = re.compile(
    r"\b(?:low[- ]|under)(?:\w+ ){1,2}(?:alarm|warning|lamp|trip|cut|relay)|during discharge"
)
_QUALITY = re.compile(r"\b(?:better|worse)\b")


def read_comparison(
    context: Context, site: Site, subject: Noun | Calculation, test: Comparison
) -> Formula:
    clause, aspect = site.clause, site.clause.aspect
    if isinstance(subject, Noun):
        subject = _as_rate(context, _measured(context, clause, subject, test), test)
        if isinstance(test, Near):
            subject, test = _distance(context, clause, subject, test)
        if isinstance(test, Bound | Near):
            subject, test = _extreme_as_limit(context, site, subject, test)
        if isinstance(test, Bound) and _QUALITY.search(context.words(test.span)):
            if is_in(subject.head, "smaller_is_better"):
                test = test._replace(op=MIRRORED.get(test.op, test.op))
            elif not is_in(subject.head, "larger_is_better"):
                context.doubt("direction", test.span)
        if not kinds.is_quantity(subject):
            context.doubt(
                "compared thing" if kinds.amounts_in(test) else "compared things", subject.span
            )
        subject = _as_magnitude(subject)
    apart = getattr(test, "value", None)
    offset = isinstance(apart, Calculation) and apart.span == test.span and apart.op in "+-"
    if (
        isinstance(test, Bound)
        and test.op == "to"
        and offset
        and not site.demanded
        and re.search("above|below|than", context.words(test.span))
    ):
        test = test._replace(
            op=">=" if getattr(apart, "op", "") == "+" else "<="
        )  # "is 3 K above" holds at 4 K too
    if isinstance(test, Bound) and test.op == "reach":
        falls = isinstance(test.value, Noun) and any(
            t.key in ("minimum", "min", "lower", "low") for t in test.value.words
        )
        if not falls and _may_fall(context, subject, test):
            falls = True
            context.doubt("falling", test.span)
        aspect = "fall" if falls else aspect
        if not falls and not (isinstance(test.value, Amount) and test.value.value <= 0):
            context.assume(
                f"“{context.words(test.span)}” counts from below. "
                "For a falling value, write “falls to”."
            )

    def settle(value: Noun | Blank | Spread) -> Noun | None:
        if isinstance(value, Spread):
            amounts.ask_spread(context, value)
        elif isinstance(value, Blank) or amounts.lacks_number(context, value):
            amounts.ask_blank(context, site, subject, test, value)
        else:
            return resolved_value(context, subject, value)
        return None

    return Comparer(context, subject, settle).formula(test, aspect)


def _what_changes(context: Context, noun: Noun, test: Comparison) -> Noun | None:
    """In "a drop in pressure below 5 bar", it is the pressure that is below 5 bar."""
    if not (is_in(noun.head, "change_noun") or noun.head == "fall") or not noun.tail[1:]:
        return None
    said = context.words(test.span).split()[0]
    falls = noun.head in ("drop", "fall", "dip", "sag", "decrease")
    if noun.tail[0].key not in ("in", "of") or said != ("below" if falls else "above"):
        return None
    if not falls:
        context.doubt("odd subject", noun.span)  # it may be the size of the rise
    return names.owner(noun._replace(tail=(noun.tail[0]._replace(key="of"), *noun.tail[1:])))


def _may_fall(context: Context, subject: Noun | Calculation, test: Bound) -> bool:
    """Whether other words suggest it: "during descent", "the fuel level reaches 10 %"."""
    text = context.text.lower()
    if _FALLS.search(text) or any(is_in(w, "falling") for w in re.findall("[a-z]+", text)):
        return True
    value, said = test.value, context.words(subject.span).lower().split()
    little = isinstance(value, Amount) and value.unit == "%" and value.value < 50
    return little and any(is_in(word, "store") for word in said)


def _measured(context: Context, clause: Clause, noun: Noun, test: Comparison) -> Noun:
    """The name of what is measured, which the verb, the unit or a late phrase may complete."""
    noun = _what_changes(context, noun, test) or noun
    named = next((amount.measure for amount in kinds.amounts_in(test) if amount.measure), None)
    verb = clause.verb.key if clause.verb else ""
    if not kinds.is_quantity(noun) and not context.vocabulary.signal(names.as_written(noun)):
        comparative = context.words(test.span).lower().removeprefix("no ").split(" ")[0]
        added = words("measured_by").get(comparative, "")
        if named:
            account.check_name(context, named)
            noun = named
        elif (
            isinstance(limit := getattr(test, "value", None), Noun)
            and is_in(limit.head, "unit_kind")
            and all(token.key != limit.head for token in noun.words)
        ):
            noun = names.with_word(noun, limit.head)  # "a cell reaches the cut-off voltage"
        elif isinstance(limit, Noun) and limit.words[1:] and is_in(limit.head, "reference_value"):
            whole = is_in(noun.head, "whole_product")  # "the device reaches the flow target"
            noun = limit._replace(words=limit.words[:-1]) if whole else noun
        elif added or (clause.object is None and is_in(verb, "measured_verb")):
            noun = names.with_word(noun, added or _named_by_unit(verb, test))
    elif named and (named.head == noun.head or is_in(named.head, "limit_noun")):
        context.used.append(named.span)
    if (
        not noun.determiner
        and noun.words
        and is_in(singular(noun.head), "measure")
        and not is_in(noun.head, "measure")
    ):
        last = noun.words[-1]  # "at speeds above …" is about the speed
        noun = noun._replace(
            words=(*noun.words[:-1], last._replace(text=singular(last.key), key=singular(last.key)))
        )
    return noun._replace(tail=noun.tail + clause.place)


def _named_by_unit(verb: str, test: Comparison) -> str:
    kind = kinds.unit_kind(test) or ""
    name = _MEASURE_OF_KIND.get(kind, kind)
    if kind == "length" and verb in ("", "fly", "climb", "descend"):
        return "altitude"
    return name if name.isalpha() and name not in ("ratio", "other", "time", "steps") else verb


def unnamed(clause: Clause, test: Comparison) -> Noun | None:
    """In "the fan shall run above 60 °C", only the unit says what is compared."""
    name = _named_by_unit(clause.verb.key if clause.verb else "", test)
    return names.with_word(Noun((), test.span), name) if name else None


def _as_rate(context: Context, noun: Noun, test: Comparison) -> Noun:
    """A temperature that is compared with 2 K/min is its rate of change."""
    own, given = words("unit_kind").get(noun.head), kinds.unit_kind(test)
    if own is None or given is None:
        return noun
    if given == f"{own}/time" or (own, given) in _RATES:
        return names.with_word(noun, "rate")
    if (
        given != own
        and given in (*words("unit_kind").values(), "time")
        and (own, given) != ("pressure", "length")
    ):
        context.doubt("wrong unit", test.span)
    return noun


def _as_magnitude(noun: Noun) -> Noun | Calculation:
    """Both "the error magnitude" and "the absolute error" are abs(error)."""
    if len(noun.words) > 1 and noun.head == "magnitude":
        return Calculation("abs", (noun._replace(words=noun.words[:-1]),), noun.span)
    if (
        len(noun.words) > 1
        and noun.words[0].key == "absolute"
        and not is_in(noun.head, "absolute_scale")
    ):
        return Calculation("abs", (noun._replace(words=noun.words[1:]),), noun.span)
    return noun


def _extreme_as_limit(
    context: Context, site: Site, noun: Noun, test: Bound | Near
) -> tuple[Noun, Bound | Near]:
    """The entry "maximum jitter: 5 ms" is a limit on the jitter, or a signal of its own."""
    op = words("extreme").get(noun.words[0].key) if len(noun.words) > 1 else None
    if (
        not op
        or not site.demanded
        or _CAPABILITY.search(noun.words[1].key)
        or context.vocabulary.signal(names.as_written(noun))
    ):
        return noun, test
    plain = noun._replace(words=noun.words[1:])
    if isinstance(test, Bound) and test.op == op:
        return plain if not noun.determiner else noun, test
    if isinstance(test, Bound) and test.op != "to":
        return noun, test
    said, whole = context.words(test.span), context.words(noun.span)
    if site.clause.modal and (
        isinstance(test, Near) or not any(a.value for a in kinds.amounts_in(test))
    ):
        first, side = noun.words[0].span, "at most" if op == "<=" else "at least"
        limit = (
            (first._replace(end=noun.words[1].span.start), ""),
            (test.span, f"{side} {context.words(_limit_in(test).span)}"),
        )
        own = (
            (
                first._replace(end=noun.words[-1].span.end),
                f"“{' '.join(t.text for t in noun.words)}”",
            ),
        )
        choices = (
            Choice(f"a limit: {side} {said}", limit, r"limit|bound|at (?:most|least)"),
            Choice("a signal of its own", own, r"signal|own|setting|parameter"),
        )
        context.ask_which(noun.span, f"Is “{whole}” a limit, or a signal of its own?", choices)
        return noun, test
    if isinstance(test, Near):
        return noun, test
    context.assume(f"“{whole}” is a limit, and not a signal of its own.")
    return plain, test._replace(op=op)


def _limit_in(test: Bound | Near) -> Noun | Amount | Blank | Spread | Calculation:
    return test.value if isinstance(test, Bound) else test.centre or test.amount


def _distance(
    context: Context, clause: Clause, noun: Noun, test: Near
) -> tuple[Noun, Bound | Near]:
    """The two sides of a tolerance, where the sentence names only one, or names two things."""
    verb, centre = clause.verb.key if clause.verb else "", test.centre
    if test.mutual:
        context.doubt("other side", noun.span)
    if centre is None and verb in ("tracked", "accurate"):
        context.doubt("other side", noun.span)
        if len(noun.words) > 1 and is_in(noun.head, "reference_value", "reading"):
            plain = noun._replace(words=noun.words[:-1])
            first, second = (plain, noun) if verb == "tracked" else (noun, plain)
            return first, test._replace(centre=second)
        if (whole := names.owner(noun)) and is_in(noun.head, "reading"):
            return noun, test._replace(centre=whole)
        return names.with_word(noun, "error"), test
    share = isinstance(test.amount, Amount) and test.amount.unit == "%"
    if centre and share and is_in(noun.head, "difference", "error_noun"):  # itself a distance
        allowed = Calculation("percent", (test.amount, centre), test.span)
        return noun, test._replace(amount=allowed, centre=None)
    apart = is_in(noun.head, "apart_noun")
    if not isinstance(centre, Noun) or not centre.words or (kinds.is_quantity(noun) and not apart):
        return noun, test
    if (
        is_in(verb, "track_verb")
        and len(centre.words) > 1
        and is_in(centre.head, "reference_value")
    ):
        return centre._replace(words=centre.words[:-1]), test
    if (kinds.is_quantity(centre) and centre.head != "point") or kinds.unit_kind(test) != "length":
        return noun, test
    # In "the robot is within 3 m of the wall", the distance is a signal of its own.
    towards = (
        centre.words[0]._replace(kind="word", text="to", key="to"),
        *centre.words,
        *centre.tail,
    )
    noun = noun if apart else names.with_word(noun, "distance")
    return noun._replace(tail=towards), Bound(test.op, test.amount, test.span)
