"""Insets are phrases that may stand almost anywhere: times, "only", "if necessary".

They are lifted out, so that the clauses can be read without them, and remember where they stood.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar import chart_of
from clarifystl_models.reader.grammar.chart import Chart, Costs
from clarifystl_models.reader.grammar.measures import MEASURES
from clarifystl_models.reader.grammar.syntax import Amount, Blank, Noun, Time
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.outline.brackets import span_of
from clarifystl_models.reader.outline.measures import measure_at, split_counts
from clarifystl_models.reader.outline.regrouping import recall, regroup
from clarifystl_models.reader.text.morphology import analyse, is_plural
from clarifystl_models.reader.text.tokens import Token

_LONGEST_TIME = 26
_STATEMENT = (("condition", "that"), ("statement", "that"))
_ADVERBS = ("filler", "vague_condition", "open_list", "inset", "either_direction")


class Inset(NamedTuple):
    at: int  # the index of the next token that remains
    span: Span
    mark: str  # "time", or the value of its class in the lexicon
    time: Time | None = None
    detached: bool = False  # a comma stands before it


def lift_insets(tokens: list[Token], costs: Costs) -> tuple[list[Token], list[Inset]]:
    tokens, recalled = recall(split_counts(regroup(tokens)))
    tokens, early = _lift(tokens, _marks(tokens) | recalled, [])
    chart = chart_of(tokens, costs)
    found: dict[int, tuple[int, str, Time | None]] = {}
    at = 0
    while at < len(tokens):
        end, time = measure_at(chart, at) or _time_at(chart, at)
        if time:
            if end < len(tokens) - 1 and time.high and _anchors(tokens, end):
                time = time._replace(anchored=True)
                tokens[end] = tokens[end]._replace(key="counted-from")
            found[at] = (end, "time", time)
        at = max(end, at + 1)
    return _lift(tokens, found, early)


def _marks(tokens: list[Token]) -> dict[int, tuple[int, str, Time | None]]:
    keys = [token.key for token in tokens]
    found: dict[int, tuple[int, str, Time | None]] = {}
    wholes = (
        phrase
        for name in ("vague_time", "guard", "modal", "ends_in_inset")
        for phrase in find_phrases(keys, name)
    )
    inside = {at for start, end, _ in wholes for at in range(start + 1, end)}
    for name in _ADVERBS:
        for start, end, value in find_phrases(keys, name):
            if start in inside:
                continue
            mark = f"vague {value}" if name == "vague_condition" else value or name
            if end > found.get(start, (0,))[0] and _stands_free(keys, start, end, mark):
                found[start] = (end, mark, None)
    for at in range(len(keys) - 2):
        if at not in found and _leaves_occasions_open(tokens[at : at + 4]):
            found[at] = (at + 3, "vague when", None)
    for at, token in enumerate(tokens):  # these may stand inside a longer phrase of time
        if token.key in ("then", "either") and at and is_in(keys[at - 1], "modal"):
            found[at] = (at + 1, "filler", None)
        if words("adverb").get(token.key) == "eventually" or (
            token.key == "once" and _is_adverb(keys, at)
        ):
            found[at] = (at + 1, "time", Time(words("adverb")[token.key], token.span))
    return found


def _leaves_occasions_open(tokens: list[Token]) -> bool:
    """As in "in tricky situations" or "with some fabrics,"."""
    opener, word, noun, after = [*(token.key for token in tokens), "."][:4]
    if word == "some" and opener in ("in", "on", "for", "with", "under"):
        return is_plural(noun) and tokens[0].text.istitle() and not is_in(after, "opens_tail")
    named = is_in(word, "closed", "surroundings", "event_noun") or not tokens[1].text.islower()
    goes_on = is_in(after, "preposition", "guard") or after in ("that", "which")
    return opener in ("in", "under") and is_in(noun, "occasions") and not (named or goes_on)


def _stands_free(keys: list[str], start: int, end: int, mark: str) -> bool:
    before, after = keys[start - 1] if start else "", keys[end] if end < len(keys) else "."
    closes = after in (".", ",", ";") or is_in(after, "guard", "link", "time_bound", "modal")
    if (
        mark == "both"
        and (is_in(before, "modal", "be", "negation") or after == "be")
        and not is_in(after, "after_both", "determiner")
        and "and" not in keys[end : end + 3]
    ):
        return True
    if mark == "etc" and keys[start] == "..." and after[:1].isdigit():
        return False
    if mark == "both":
        return is_in(after, "after_both") and (before == "," or not is_in(before, "closed"))
    if mark == "not":
        return not start and (
            after in ("until", "before") or (end > 1 and (is_in(after, "modal") or after == ","))
        )
    if mark.startswith("wrap"):
        opened = keys[start] in ("the", "all", "each", "it") or any(
            pair in _STATEMENT for pair in pairwise(keys[:start])
        )
        return opened and (mark != "wrap" or after != "of")
    if keys[start] == "back":
        return is_in(before, "be") and (
            is_in(after, "relation", "inside", "plain_state") or after == "at"
        )
    if mark == "seen":
        return before == ","
    if mark == "otherwise" and before == "unless":
        return True
    if mark == "otherwise":
        closes = closes and (keys[start] != "if" or after in (".", ",", ";"))
        return closes and before not in (",", ";", "and", "") and not is_in(after, "guard")
    if mark.startswith("vague") and (
        after == "by" or keys[start - 2 : start + 1 : 2] == ["as", "as"]
    ):
        return False  # "unless instructed by the operator", "as small as possible"
    if mark.startswith("vague") and end - start > 1:
        return (
            closes
            or not start
            or (
                is_in(after, "determiner", "preposition") and after not in ("to", "by", "for", "of")
            )
        )
    if is_in(before, "determiner") and mark != "etc":
        return False
    if mark.startswith("vague"):
        manner = is_in(after, "plain_state") or is_in(analyse(before).lemma, "activity")
        return keys[start] != "normally" or not manner
    if keys[start] in ("first", "too", "if"):
        return closes or (
            keys[start] == "first" and (is_in(before, "modal") or (before, after) == (",", "the"))
        )
    return not (keys[start:end] == ["as", "well"] and after == "as") and not (
        keys[start] == "in" and after == "to"
    )


def _time_at(chart: Chart, start: int) -> tuple[int, Time | None]:
    """The longest phrase of time that starts here, unless it is the value of a signal."""
    if not chart.may_start("time", start) and not chart.may_start("offset", start):
        return start, None
    tokens = chart.tokens
    before = tokens[start - 1].key if start else ""
    if before in ("the", "a", "an") or (before == "as" and tokens[start].key in ("soon", "early")):
        return start, None
    reach = _LONGEST_TIME if is_in(tokens[start].key, "opens_time") else 8
    for end in (
        range(min(len(tokens), start + reach), start, -1) if chart.may_start("time", start) else ()
    ):
        parse = chart.parse("time", start, end)
        if parse and _is_time(parse.value, chart, start, end):
            return end, parse.value
    compared = is_in(before, "closed", "compare_word") and before not in (
        "on",
        "off",
        "out",
        "and",
        "or",
    )
    for end in range(start + 1, min(len(tokens), start + 11)) if not compared else ():
        later = tokens[end].key in ("later", "thereafter", "afterwards")
        if (later or tokens[end].key in ("after", "following")) and (
            parse := chart.parse("offset", start, end)
        ):
            time: Time = parse.value
            return end + later, time._replace(
                span=span_of(tokens[start : end + later]), anchored=later and time.kind != "after"
            )
    return start, None


def _is_time(time: Time, chart: Chart, start: int, end: int) -> bool:
    tokens = chart.tokens
    before = tokens[start - 1].key if start else ""
    after = tokens[end].key if end < len(tokens) else "."
    closes = after in (".", ",", ";", ")", ":") or is_in(
        after, "guard", "noun_guard", "link", "opens_time"
    )
    linked = is_in(analyse(before).lemma, "copula", "keep_verb") or before in (":", "=")
    said = [token.key for token in tokens[max(0, start - 6) : start]]
    if before in ("and", "but") and said[-3:-2] in (["than"], ["least"]) and "be" in said:
        linked = "for" not in said  # "be no shorter than 1 s and no longer than 2 s"
    if (
        tokens[start].key == "between"
        and isinstance(time.high, Noun)
        and is_in(before, "difference")
    ):
        return False  # "the difference between T_in and T_out"
    if tokens[end - 1].key in ("mode", "state") and after not in (".", ",", ";"):
        return False  # "in every mode but IDLE"
    if before == "no" and tokens[start].key == "longer":
        return False
    if tokens[end - 1].key in ("that", "this", "after") and not closes:
        return False
    if time.kind == "forever" and tokens[end - 2].key == "then" and after not in (".", ";"):
        return False  # "from then on" links two clauses too
    if (
        isinstance(time.high, Blank | Noun)
        and after == "of"
        and tokens[end - 1].key in ("duration", "period", "time")
    ):
        return False
    if (
        isinstance(time.high, Blank)
        and is_in(tokens[end - 1].key, "range_noun")
        and (after in ("(", "[", "between", "from") or not closes)
    ):
        return False
    said_on = end < len(tokens) and tokens[end].kind == "word" and not is_in(after, "closed")
    if said_on and tokens[start].text.lower() == "after" and isinstance(time.high, Blank | Noun):
        return False  # "after the timeout flag is set"
    if time.high is None or time.vague:
        if time.kind == "once":  # also a guard
            return after == "." or tokens[start].key not in ("once", "before")
        if time.vague and end - start == 1 and is_in(tokens[start].key, "graded", "adjective_too"):
            return closes and not linked and not is_in(before, "degree")
        return not (tokens[start].key == "throughout" and not closes)
    if isinstance(time.high, Amount) and time.high.unit is None:
        bare = not linked and after not in ("to", "-", "and", "or") and tokens[end - 1].key != "one"
        return (closes or after == "of") and bare
    if time.kind == "rate":
        verbs = (t for b, t in pairwise(tokens[:start]) if is_in(b.key, "before_verb", "be"))
        lemmas = [analyse(verb.key).lemma for verb in verbs]
        if lemmas[-1:] == ["run"] and end - start == 2:
            return False  # a motor that runs at 45 Hz has a speed, and no period
        return any(is_in(lemma, "send_verb", "momentary_act") for lemma in lemmas) and after != "±"
    if tokens[start].kind == "number" and (linked or is_in(before, "closed")):
        return False
    if after not in (".", ",") and is_in(after, "rated_by_time") and not time.frame:
        return False  # "after the 30 s timer"
    is_value = (
        linked
        and (time.kind != "for_at_most" or tokens[start].key != "for")
        and time.kind
        in ("within", "under", "during", "exactly", "for_over", "for_at_most", "between")
        and not time.frame
    )
    return not (is_value and (closes or after == "of") and not time.moment)


def _is_adverb(keys: list[str], at: int) -> bool:
    """A "once" that opens no clause, and counts nothing: "x was once above 5"."""
    before, after = keys[at - 1] if at else "", keys[at + 1] if at + 1 < len(keys) else "."
    if not at or before in ("least", "most", "at", "than", "only") or is_in(after, "after_once"):
        return False
    looks_back = (
        not {"past", "elapsed", "last", "since"}.isdisjoint(keys)
        or ("before", "at") in pairwise(keys)
        or ("before", "less") in pairwise(keys)
    )
    return is_in(before, "auxiliary", "be") or (
        looks_back
        and not {"units", "moment", "instant", "point", "sometime", "time"}.isdisjoint(keys)
    )


def _anchors(tokens: list[Token], at: int) -> bool:
    return is_in(tokens[at].key, "anchor") and tokens[at + 1].key != ","


def _lift(
    tokens: list[Token], found: dict[int, tuple[int, str, Time | None]], earlier: list[Inset]
) -> tuple[list[Token], list[Inset]]:
    kept: list[Token] = []
    insets: list[Inset] = []
    moved = [0] * (len(tokens) + 1)
    at = 0
    while at < len(tokens):
        end, mark, time = found.get(at, (at + 1, "", None))
        if not mark:
            moved[at] = len(kept)
            kept.append(tokens[at])
            at = end
            continue
        span, detached = span_of(tokens[at:end]), bool(kept) and kept[-1].key == ","
        following = [token.key for token in tokens[end : end + 2]]
        if following[:1] == [","] and (
            detached
            or not kept
            or is_in(kept[-1].key, "guard", "link")
            or kept[-1].key in (";", ":")
        ):
            end += 1
            measured = time and time.kind in MEASURES and not is_in(following[-1], "determiner")
            if detached and (measured or _interrupts(kept, following[-1])):
                kept.pop()
        if mark == "seen":
            kept.pop()
        moved[at:end] = [len(kept)] * (end - at)
        insets.append(Inset(len(kept), span, mark, time, detached))
        at = end
    moved[-1] = len(kept)
    while insets and kept and kept[-1].key in (",", ";", "and", "otherwise", "but"):
        kept.pop()
    insets += (inset._replace(at=moved[inset.at]) for inset in earlier)
    return kept, sorted(
        (inset._replace(at=min(inset.at, len(kept))) for inset in insets),
        key=lambda inset: (inset.at, inset.span),
    )


def _interrupts(kept: list[Token], after: str) -> bool:
    """Whether a phrase between commas stands inside a clause, and not between two."""
    recent = [token.key for token in kept[-3:-1]]
    if not recent:
        return False
    after_verb = is_in(recent[0], "modal") and is_in(after, "determiner")
    return (
        after_verb
        or is_in(recent[-1], "modal", "guard", "link", "be", "negation")
        or is_in(after, "modal", "be")
    )


def front_conditions(tokens: list[Token]) -> list[Token]:
    """In "the pump shall, if it runs, stop", the condition moves to the front of its clause."""
    keys = [token.key for token in tokens]
    for at in range(1, len(keys) - 3):
        modal = is_in(keys[at], "modal") or (
            keys[at] in ("also", "not") and is_in(keys[at - 1], "modal")
        )
        if keys[at + 1] == "," and modal and "," in keys[at + 3 :]:
            close = keys.index(",", at + 3)
            if is_in(keys[at + 2], "guard", "noun_guard", "setting"):
                start = max((n + 1 for n in range(at) if keys[n] in (",", ";")), default=0)
                inset = tokens[at + 2 : close + 1]
                return [*tokens[:start], *inset, *tokens[start : at + 1], *tokens[close + 1 :]]
    return tokens
