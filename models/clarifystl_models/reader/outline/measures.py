"""Finds the phrases of a measure, which are lifted out as times are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.chart import Chart
from clarifystl_models.reader.grammar.syntax import Amount, Time
from clarifystl_models.reader.grammar.terminals import is_time_unit
from clarifystl_models.reader.lexicon import find_phrases, is_in
from clarifystl_models.reader.text.morphology import analyse, is_plural
from clarifystl_models.reader.text.tokens import Token

_LONGEST = 13
# After a count, these make it a factor, a run or a total with no window.
_NO_WINDOW = ("as ", "in a row", "over its", "in its", "during its")
_PER = re.compile(r"(?P<number>.*?) ?(?P<what>[^\W\d]+)(?P<per> per |/)(?P<unit>\w+)")
_AT_MOST = re.compile(r"(?:(?:more|often|frequently|fewer|less) than|at most|up to|maximum of)$")
_MEASURING = re.compile(
    r"\b(?:times|twice|total|than once|most once|for at least|by (?:no )?(?:more|less|at)"
    r"|or (?:more|fewer)|(?:re)?starts|openings|closures|activations)\b"
)
_ADDS_UP = re.compile(r"\b(?:for|\w*time|on|off|run|operate|spend)\b")
_REPEATS = frozenset(("every", "each", "once", "period", "cycle", "interval", "intervals", "per"))


def split_counts(tokens: list[Token]) -> list[Token]:
    """In "deliver at most 3 boluses per hour", the number has no unit: it counts."""
    found: list[Token] = []
    for token in tokens:
        match = _PER.fullmatch(token.text) if token.kind == "number" and token.unit else None
        if not match or not is_time_unit(match["unit"]) or not _counts(found, match["what"]):
            found.append(token)
            continue
        start = token.span.start
        spans = {n: Span(start + match.start(n), start + match.end(n)) for n in _PER.groupindex}
        if is_time_unit(match["what"]):
            found.append(token._replace(span=Span(start, spans["what"].end), unit=match["what"]))
        else:
            found.append(token._replace(text=match["number"], span=spans["number"], unit=None))
            found.append(Token("word", match["what"], match["what"].lower(), spans["what"]))
        found.append(Token("word", "per", "per", spans["per"]))
        found.append(
            Token("number", match["unit"], "1", spans["unit"], token.value**0, match["unit"])
        )
    return found


def _counts(before: Sequence[Token], what: str) -> bool:
    said = " ".join(token.key for token in before[-7:])
    if is_time_unit(what):
        return bool(_ADDS_UP.search(" ".join(token.key for token in before)))
    if what == "times":
        return bool(_AT_MOST.search(said)) or (said.endswith("at least") and not _is_sent(before))
    limit = _AT_MOST.search(said)
    if not limit or units.is_unit(what) or not is_plural(what):
        return False
    return _acts([key for key in said[: limit.start()].split() if key not in ("no", "not", "a")])


def _is_sent(tokens: Sequence[Token]) -> bool:
    acts = (token.key for lead, token in pairwise(tokens) if is_in(lead.key, "before_verb", "be"))
    return any(
        is_in(analyse(key).lemma, "send_verb", "momentary_act", "pulse_verb") for key in acts
    )


def _acts(keys: Sequence[str]) -> bool:
    """Whether what follows these words is a subject or an object, and no value of a signal."""
    if not keys or keys[0] == "there" or keys[-1] == "," or is_in(keys[-1], "guard", "noun_guard"):
        return True
    verb = analyse(keys[-1])
    return not is_in(keys[-1], "closed") and not is_in(verb.lemma, "link_verb", "compare_verb")


def measure_at(chart: Chart, start: int) -> tuple[int, Time] | None:
    for symbol in ("measure", "things"):
        if chart.may_start(symbol, start):
            for end in range(min(len(chart.tokens), start + _LONGEST), start, -1):
                parse = chart.parse(symbol, start, end)
                if parse and (_stands if symbol == "measure" else _limits_things)(
                    parse.value, chart, start, end
                ):
                    return end, parse.value
    return None


def _closes(tokens: Sequence[Token], at: int) -> bool:
    key = tokens[at].key if at < len(tokens) else "."
    return key in (".", ",", ";", ")", "per") or is_in(
        key, "guard", "noun_guard", "link", "opens_time", "modal"
    )


def _stands(time: Time, chart: Chart, start: int, end: int) -> bool:
    tokens = chart.tokens
    keys = [token.key for token in tokens]
    before = keys[start - 1] if start else ""
    if time.kind == "count":
        assert time.limit is not None
        other = " ".join(keys[end : end + 3]).startswith(_NO_WINDOW)
        often = time.high and getattr(time.limit, "op", "") in (">=", "to") and "if" not in keys
        value = is_in(analyse(before).lemma, "copula", "compare_verb") or before in ("to", "of")
        return _closes(tokens, end) and not (other or often or value)
    if time.kind == "period":
        assert isinstance(time.high, Amount)
        every = is_time_unit(time.high.unit)
        if every and _REPEATS.isdisjoint(keys[start:end]):
            return False  # a length of time, and no period
        if any(is_in(analyse(key).lemma, "flash_verb") for key in keys[:start]):
            bounded = is_in(before, "relation", "closed") and before != "on"
            return _closes(tokens, end) and not bounded and keys[end : end + 1] != ["or"]
        value = is_in(analyse(before).lemma, "copula") or before in ("to", "of")
        return time.limit is not None and not value and (every or _is_sent(tokens[:start]))
    if time.kind == "total":
        return _closes(tokens, end) and (
            "for" in keys[: start + 1] or bool(time.high) or _slides_after(chart, 0)
        )
    if time.kind == "swing":
        return _slides_after(chart, 0) or not {"over", "last"}.isdisjoint(keys)
    if time.kind == "mean":
        if keys[start:end] == ["an", "average", "of"]:
            return is_in(before, "relation", "compare_word") or before == "than"
        return (
            before == "the"
            or "as" in keys[start:end]
            or not (
                (is_in(keys[end - 1], "measure_noun") and not _closes(tokens, end))
                or keys[end - 1] in ("of", "the")
            )
        )
    # "Once per hour" is a period, and "within a period of 5 s" a deadline.
    opening = [" ".join(keys[start : start + size]) for size in (2, 3)]
    if (keys[start] != "per" and not is_in(opening[0], "one_window")) or any(
        is_in(said, "sliding") for said in opening
    ):
        return True
    in_front = not start and keys[end : end + 1] == [","]
    return _needs_window(tokens[end:] if in_front else tokens[:start])


def _needs_window(before: Sequence[Token]) -> bool:
    """Whether these words count, add up or average something."""
    said = " ".join(token.key for token in before)
    limits = any(
        number.kind == "number"
        and (
            (lead.key in ("than", "most", "of", "to") and is_time_unit(number.unit or "s"))
            or (is_in(lead.key, "guard") and number.unit is None)
        )
        for lead, number in pairwise(before[:-1] if before and not before[-1].unit else before)
    )
    named = any(find_phrases(said.split(), "measure_noun"))
    return limits or named or bool(_MEASURING.search(said))


def _limits_things(time: Time, chart: Chart, start: int, end: int) -> bool:
    """As in "deliver at most 3 boluses in any hour" or "run more than 5 min in any hour"."""
    tokens = chart.tokens
    keys = [token.key for token in tokens]
    if not _acts(keys[:start]) and (time.kind != "total" or keys[start - 1] not in ("on", "off")):
        return False
    if time.kind == "total":
        return bool(start) and _slides_after(chart, end, reach=1)
    nth = is_in(keys[end - 1], "ordinal")
    if getattr(time.limit, "op", "") == "to" and not (
        start and is_in(keys[start - 1], "guard", "noun_guard")
    ):
        return False
    plural = nth or any(is_plural(key) or key == "per" for key in keys[end : end + 3])
    named = end < len(keys) and tokens[end].kind == "word" and not is_in(keys[end], "closed")
    within = not {"within", "last", "past", "previous"}.isdisjoint(keys[end : end + 9]) and is_in(
        keys[start - 1], "guard", "noun_guard"
    )
    return plural and named and (within or _slides_after(chart, end, reach=7))


def _slides_after(chart: Chart, start: int, reach: int = 250) -> bool:
    size = len(chart.tokens)
    found = (
        chart.parse("measure", at, end)
        for at in range(start, min(size, start + reach))
        if chart.may_start("measure", at)
        for end in range(at + 2, min(size, at + _LONGEST) + 1)
    )
    return any(parse and parse.value.kind == "sliding" for parse in found)
