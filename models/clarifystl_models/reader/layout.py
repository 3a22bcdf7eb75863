"""Labels, slips of the pen and harmless brackets, taken out before the grammar reads."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.lists import flatten_list
from clarifystl_models.reader.tokens import Token

_ASIDE_OPENERS = ("example", "reference", "purpose", "concession")
_CONDITION_CLASSES = (
    "closed", "graded", "mode_noun", "event_noun", "surroundings", "plain_state", "contrast",
    "qualifier",
)  # fmt: skip
_BARE_ID = re.compile(r"[A-Z]{2,}[-_][\w.-]*\d")
_ID = re.compile(r"[A-Z][A-Za-z_.-]*[-_.]?\d[\w.-]*|(?i:note|requirement|req)")


def arrange(tokens: list[Token]) -> tuple[list[Token], list[Span]]:
    """The tokens to parse, and the brackets that are set aside."""
    while tokens and tokens[-1].key in (".", "!", ";", ",", "\n"):
        tokens = tokens[:-1]
    while tokens and tokens[0].kind == "item":
        tokens = tokens[1:]
    ticked = re.match(r"[-*]?\[x?\]", "".join(token.key for token in tokens[:4]))
    tokens = tokens[len(ticked[0]) :] if ticked else tokens  # a check box
    label = _label(tokens)
    tokens = _without(_is_stutter, tokens[len(label) :])
    tokens = _without(_closes_abbreviation, tokens)
    tokens, aside = _drop_harmless_brackets(tokens)
    if label:
        aside.append(Span(label[0].span.start, label[-1].span.end))
    return flatten_list(tokens), aside


def _without(is_noise: Callable[[Token, Token], bool], tokens: list[Token]) -> list[Token]:
    return tokens[:1] + [token for before, token in pairwise(tokens) if not is_noise(before, token)]


def _is_stutter(before: Token, token: Token) -> bool:
    return token.key == before.key and token.key in words("often_doubled")


def _closes_abbreviation(before: Token, token: Token) -> bool:
    """Sentences are already split, so this is a full stop as in "temp. must"."""
    return token.key == "." and before.span.end == token.span.start


def _label(tokens: list[Token]) -> list[Token]:
    """An ID or a title in front: "REQ-7: …", "Overheat protection: when …"."""
    opens_second = len(tokens) > 4 and tokens[1].text.istitle() and tokens[1].key in words("closed")
    if opens_second and _BARE_ID.fullmatch(tokens[0].text):
        return tokens[:1]  # "REQ-7 The pump …"
    end = next((n for n, token in enumerate(tokens[:6]) if token.key in (":", "]", ".")), 0)
    name, rest = [t for t in tokens[:end] if t.key != "["], [t.key for t in tokens[end + 1 :]]
    if not name or not all(map(_may_be_in_label, name)) or words("modal").keys().isdisjoint(rest):
        return []
    is_id = len(name) == 1 and _ID.fullmatch(name[0].text)
    # A title is harmless only if it cannot be the condition, and the sentence has its own.
    own = not {"when", "if", "whenever", "upon", "while", "every"}.isdisjoint(rest)
    titled = own and rest[0] not in words("modal") and not any(map(_may_be_condition, name))
    return tokens[: end + 1] if is_id or titled else []


def _may_be_in_label(token: Token) -> bool:
    return token.kind in ("word", "number") and token.key not in words("closed") and not token.unit


def _drop_harmless_brackets(tokens: list[Token]) -> tuple[list[Token], list[Span]]:
    kept: list[Token] = []
    aside: list[Span] = []
    opened: list[int] = []
    for token in tokens:
        if token.key in (")", "]") and opened:
            start = opened.pop()
            inside = kept[start + 1 :]
            if _is_harmless(inside, kept[:start]) or (
                token is tokens[-1] and inside and _is_remark(inside)
            ):
                aside.append(Span(kept[start].span.start, token.span.end))
                del kept[start:]
                continue
        elif token.key in ("(", "["):
            opened.append(len(kept))
        kept.append(token)
    return kept, aside


def _is_harmless(inside: list[Token], before: list[Token]) -> bool:
    """Whether a bracket only gives an alias, an example or a reference, or restates a unit."""
    if not inside or not before or inside[-1].key == "?":
        return False
    keys, previous = [token.key for token in inside], before[-1]
    limiting = not {"only", "except", "unless", "when", "if", "while"}.isdisjoint(keys[2:])
    if (_opens_aside(keys) and not limiting) or (
        len(keys) == 1 and keys[0] in words("harmless_remark")
    ):
        return True
    unit = "".join(token.text for token in inside if token.key != "in")
    if previous.kind != "number" and units.is_unit(unit):
        return previous.kind != "blank"  # "the speed (in km/h)"
    one_amount = len(keys) == 1 or (len(keys) == 3 and keys[1] in ("-", "to"))
    if one_amount and inside[-1].kind == "number":
        return _restates(previous, inside[-1])
    if previous.key in words("takes_bracket"):
        return False
    if _spells_out(previous, inside):
        return True
    named = [token for token in inside if token.key not in words("around_alias")]
    if _is_citation(named):
        return named[0].key not in words("closed")
    return len(named) == 1 and _is_alias(named[0])


def _opens_aside(keys: list[str]) -> bool:
    if any(is_in(" ".join(keys[:length]), *_ASIDE_OPENERS) for length in (1, 2, 3)):
        return True
    return len(keys) > 1 and (
        keys[0] == "so" or (keys[0] == "to" and keys[1] in words("purpose_word"))
    )


def _spells_out(short: Token, inside: list[Token]) -> bool:
    """As in "BMS (battery management system)"."""
    spelt = [t for t in inside if t.kind == "word" and t.key not in ("of", "and", "the")]
    initials = "".join(token.key[0] for token in spelt)
    return short.text.isupper() and len(inside) > 1 and initials == short.key


def _is_citation(named: list[Token]) -> bool:
    """As in "(ISO 26262)", "(ASIL B)"."""
    if len(named) < 2 or not named[0].text.isupper():
        return False
    if any(token.unit or token.key in words("relation") for token in named):
        return False
    numbered = named[1].kind in ("number", "symbol") or named[1].text[-1].isdigit()
    return numbered or (len(named) == 2 and len(named[1].text) == 1)


def _may_be_condition(token: Token) -> bool:
    return is_in(token.key, *_CONDITION_CLASSES) or token.key.endswith(("ed", "ing", "ly", "up"))


def _is_remark(inside: list[Token]) -> bool:
    """A few plain nouns at the very end only give the requirement a name: "(anti-collision)"."""
    nouns = [token for token in inside if token.key != ","]
    return len(nouns) <= 3 and all(
        t.kind == "word" and t.text.islower() and not _may_be_condition(t) for t in nouns
    )


def _restates(first: Token, second: Token) -> bool:
    if first.kind != "number" or not first.unit or not second.unit or first.unit == second.unit:
        return False
    try:
        same = units.convert(first.value, first.unit, second.unit)
    except units.UnitError:
        return False
    slack = abs(same) / 20 + (units.kind_of(first.unit) == "temperature")  # authors round
    return abs(same - second.value) <= slack


def _is_alias(token: Token) -> bool:
    if token.kind == "quoted":
        return " " not in token.text
    stated = token.key in words("closed") or token.key in words("graded") or token.key == "optional"
    stated |= token.key.rstrip("0123456789") in words("mode_noun")
    return token.kind == "word" and not stated and bool(re.search(r".[A-Z\d_]|^.$", token.text))


def without_remarks(tokens: list[Token]) -> list[Token]:
    """The tokens less every bracket that holds no quantity."""
    kept: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        kept.append(token)
        if token.key == "(":
            opened.append(len(kept) - 1)
        elif token.key == ")" and opened:
            start = opened.pop()
            if not any(inner.unit for inner in kept[start:]):
                del kept[start:]
    return kept
