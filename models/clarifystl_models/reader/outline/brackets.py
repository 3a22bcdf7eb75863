"""A bracket groups, says more of the requirement, or is a gloss that can be set aside."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

_ASIDE_OPENERS = ("example", "reference", "purpose", "concession")
_LIMITING = ("only", "except", "unless", "when", "if", "while", "not", "excluding", "until")


def span_of(tokens: Sequence[Token]) -> Span:
    return Span(tokens[0].span.start, tokens[-1].span.end)


def open_brackets(tokens: list[Token]) -> tuple[list[Token], list[Span], list[Doubt]]:
    """The tokens that remain, what was set aside, and which of that might have mattered."""
    kept: list[Token] = []
    asides: list[Span] = []
    doubts: list[Doubt] = []
    opened: list[int] = []
    for token in tokens:
        if token.key in ("(", "["):
            opened.append(len(kept))
        kept.append(token)
        if token.key not in (")", "]") or not opened:
            continue
        start = opened.pop()
        inside, before, span = kept[start + 1 : -1], kept[:start], span_of(kept[start:])
        if _groups(inside, before):
            continue
        if vague := _vague_words_before(inside, before):
            asides.append(span_of(vague))
            kept[start - len(vague) :] = inside[inside[0].key == "ie" :]
        elif _says_more(inside):
            kept[start:] = inside
        else:
            asides.append(span)
            del kept[start:]
            if kind := _doubt(inside, before):
                doubts.append(Doubt(kind, span))
    return kept, asides, doubts


def _groups(inside: list[Token], before: list[Token]) -> bool:
    keys = [token.key for token in inside]
    if len(inside) == 3 and keys[1] == "," and "number" in (inside[0].kind, inside[2].kind):
        return True  # an interval
    if not before:
        return not {"and", "or", "-", "+", "="}.isdisjoint(keys)
    if keys[:1] == ["±"]:
        return before[-1].kind == "number" or units.kind_of(before[-1].key) == "time"
    marker = len(keys) == 1 and (len(keys[0]) == 1 or keys[0] in ("ii", "iii", "iv"))
    if marker or _opens_aside(keys) or any(find_phrases(keys[:4], "vague_condition")):
        return False
    last = before[-1]
    is_operator = last.kind == "symbol" and last.key not in (")", "]", "#", ",", "%")
    return is_operator or is_in(last.key, "takes_bracket")


def _vague_words_before(inside: list[Token], before: list[Token]) -> list[Token]:
    """In "too low (below 11 V)", the bracket takes the place of the vague words."""
    if not any(token.kind == "number" for token in inside) or _opens_aside([t.key for t in inside]):
        return []
    keys = [token.key for token in before]
    if len(inside) == 1 and inside[0].unit:
        return _named_limit(before)
    names = ("graded", "vague_time") if len(inside) > 1 else ()
    starts = [
        start for name in names for start, end, _ in find_phrases(keys, name) if end == len(keys)
    ]
    start = min(starts, default=0)
    if not starts or is_in(keys[start - 1], "modal"):
        return []
    while start and is_in(keys[start - 1], "degree"):
        start -= 1
    return before[start:]


def _named_limit(before: list[Token]) -> list[Token]:
    """The name in "exceeds the trip level (80 °C)"."""
    keys = [token.key for token in before]
    start = next((n for n in range(len(keys) - 1, 0, -1) if is_in(keys[n], "closed")), 0)
    lead = analyse(keys[start - 1]).lemma if start else ""
    compared = lead == "than" or is_in(lead, "relation", "compare_verb")
    named = compared and keys[start] in ("the", "a", "its") and start < len(keys) - 1
    return before[start:] if named and is_in(keys[-1], "limit_noun", "measure") else []


def _says_more(inside: list[Token]) -> bool:
    """As in "(within 500 ms)", "(where necessary)" or "(and the lamps are on)"."""
    keys = [token.key for token in inside]
    if len(keys) < 2 or _opens_aside(keys):
        return False
    if any(start == 0 for start, _, _ in find_phrases(keys, "vague_condition")):
        return True
    timed = is_in(keys[0], "time_bound") and any(units.kind_of(t.unit) == "time" for t in inside)
    has_verb = any(key in ("is", "are", "has", "exceeds") for key in keys)
    joins = keys[0] in ("and", "or", "but") and (has_verb or is_in(keys[1], "guard", "negation"))
    limits = is_in(keys[0], "opens_condition") and (
        keys[0] != "only" or is_in(keys[1], "guard", "noun_guard", "setting")
    )
    timed |= any(units.kind_of(t.unit) == "time" for t in inside) and (
        any(find_phrases(keys, "peak_to_peak"))
        or not {"average", "averaged", "mean"}.isdisjoint(keys)
    )
    joins |= keys[0] == "otherwise" or (keys[0] == "with" and _is_state(keys[-1]))
    return timed or joins or limits or (keys[-1] == "only" and is_in(keys[0], "setting"))


def _is_state(key: str) -> bool:
    return is_in(key, "plain_state") or "participle" in analyse(key).forms


def _opens_aside(keys: list[str]) -> bool:
    if any(is_in(" ".join(keys[:length]), *_ASIDE_OPENERS) for length in (1, 2, 3)):
        return True
    return len(keys) > 1 and (
        keys[0] == "so" or (keys[0] == "to" and is_in(keys[1], "purpose_word"))
    )


def _doubt(inside: list[Token], before: list[Token]) -> str | None:
    """None if the bracket only gives an alias, an example or a reference, or restates a unit."""
    keys = [token.key for token in inside]
    if not inside or not before:
        return None
    if (
        (keys[0] in ("or", "and") and len(keys) > 2)
        or any(key in _LIMITING for key in keys)
        or keys[0] in ("with", "without")
        or keys[-1] == "?"
    ):
        return "limiting bracket"
    previous, named = (
        before[-1],
        [token for token in inside if not is_in(token.key, "around_alias")],
    )
    if _opens_aside(keys) or not named or (len(keys) == 1 and is_in(keys[0], "harmless_remark")):
        return None
    if units.is_unit("".join(token.text for token in inside if token.key != "in")):
        return None
    if any(token.kind in ("number", "blank") and token.unit for token in inside):
        return None if len(named) <= 3 and _restates(previous, inside[-1]) else "limiting bracket"
    if keys[0] == "or" and previous.kind == "number":
        return "limiting bracket"
    if any(is_in(key, "qualifier", "mode_noun", "surroundings") for key in keys):
        return "limiting bracket"
    if len(named) == 1 and re.search(r".[A-Z\d_]|^.$", named[0].text):
        return None
    initials = "".join(t.key[0] for t in named if t.key not in ("of", "and"))
    cites = (
        named[0].text.isupper()
        and len(named) <= 3
        and not any(key in words("relation") for key in keys)
    )
    return None if cites or initials == previous.key else "gloss"


def _restates(first: Token, second: Token) -> bool:
    if first.kind != "number" or not first.unit or not second.unit or first.unit == second.unit:
        return False
    try:
        same = units.convert(first.value, first.unit, second.unit)
    except units.UnitError:
        return False
    slack = abs(same) / 20 + (units.kind_of(first.unit) == "temperature")  # authors round
    return abs(same - second.value) <= slack
