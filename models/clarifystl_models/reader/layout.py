"""Brackets and lists, put into the plain running form that the grammar reads."""

from __future__ import annotations

import re

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.tokens import Token

_ASIDE_OPENERS = ("example", "reference", "purpose", "concession")
_LIST_PHRASE = re.compile(
    r"(?:(?P<act>do|perform|take|execute|carry out) )?"
    r"(?:(?P<which>any one|any|all|both|each|either|at least one|one or more|one) of )?"
    r"the following(?: (?!are |is |to |within |when |if |occur|hold|appl)[a-z]+){0,3}"
    r"(?P<holds> (?:(?:is|are) (?:met|true|satisfied|present|detected)|occurs?|holds?|appl(?:y|ies)))?"
)


def arrange(tokens: list[Token]) -> tuple[list[Token], list[Span]]:
    """The tokens to parse, and the brackets that are set aside."""
    while tokens and tokens[-1].key in (".", "!", ";", ",", "\n"):
        tokens = tokens[:-1]
    while tokens and tokens[0].kind == "item":
        tokens = tokens[1:]
    label = _label(tokens)
    tokens = tokens[len(label) :]
    tokens = [
        t
        for n, t in enumerate(tokens)
        if not (
            n and t.key == tokens[n - 1].key and t.key in ("the", "shall", "to", "of", "is", "be")
        )
    ]
    # What full stops are left close abbreviations: "temp. must".
    tokens = [
        t
        for n, t in enumerate(tokens)
        if t.key != "." or not n or tokens[n - 1].span.end != t.span.start
    ]
    tokens, aside = _drop_harmless_brackets(tokens)
    if label:
        aside.append(Span(label[0].span.start, label[-1].span.end))
    return _flatten_list(tokens), aside


def _label(tokens: list[Token]) -> list[Token]:
    """An ID or a title in front: "REQ-7: …", "Overheat protection: when …"."""
    if (
        len(tokens) > 4
        and re.fullmatch(r"[A-Z]{2,}[-_][\w.-]*\d", tokens[0].text)
        and tokens[1].text.istitle()
        and tokens[1].key in words("closed")
    ):
        return tokens[:1]
    end = next((n for n, token in enumerate(tokens[:6]) if token.key in (":", "]", ".")), 0)
    name, rest = [t for t in tokens[:end] if t.key != "["], tokens[end + 1 :]
    if (
        not name
        or not rest
        or any(t.kind not in ("word", "number") or t.key in words("closed") or t.unit for t in name)
    ):
        return []
    is_id = len(name) == 1 and re.fullmatch(
        r"[A-Z][A-Za-z_.-]*[-_.]?\d[\w.-]*|(?i:note|requirement|req)", name[0].text
    )
    # A title is harmless only if it cannot be the condition, and the sentence has its own.
    own = not {"when", "if", "whenever", "upon", "while", "every"}.isdisjoint(
        token.key for token in rest
    )
    titled = own and rest[0].key not in words("modal") and not any(map(_may_be_condition, name))
    return (
        tokens[: end + 1]
        if (is_id or titled) and any(t.key in words("modal") for t in rest)
        else []
    )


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
    if not inside or not before or any(token.key == "?" for token in inside[-1:]):
        return False
    keys, previous = [token.key for token in inside], before[-1]
    openers = {" ".join(keys[:length]) for length in (1, 2, 3)}
    if any(openers & words(name).keys() for name in _ASIDE_OPENERS):
        return True
    if keys[0] == "to" and keys[1:2] and keys[1] in words("purpose_word"):
        return True
    if keys in (["inclusive"], ["absolute"], ["gauge"], ["rms"]):
        return True
    if (
        units.is_unit("".join(t.text for t in inside if t.key != "in"))
        and previous.kind != "number"
    ):
        return previous.kind != "blank"
    if inside[-1].kind == "number" and (
        len(inside) == 1 or (len(inside) == 3 and keys[1] in ("-", "to"))
    ):
        return _restates(previous, inside[-1])
    if previous.key in ("abs", "rise", "fall", "if", "when", "and", "or", "not"):
        return False
    initials = "".join(
        t.key[0] for t in inside if t.kind == "word" and t.key not in ("of", "and", "the")
    )
    if previous.text.isupper() and len(inside) > 1 and initials == previous.key:
        return True  # "BMS (battery management system)"
    named = [t for t in inside if t.key not in ("ie", "aka", "the", "signal", "tag", "-", ",")]
    cited = (
        len(named) > 1
        and named[0].text.isupper()
        and (
            named[1].kind in ("number", "symbol")
            or named[1].text[-1].isdigit()
            or (len(named) == 2 and len(named[1].text) == 1)
        )
    )
    if cited and not any(t.unit or t.key in words("relation") for t in named):
        return named[0].key not in words("closed")
    return len(named) == 1 and _is_alias(named[0])


def _may_be_condition(token: Token) -> bool:
    classes = (
        "closed",
        "graded",
        "mode_noun",
        "event_noun",
        "surroundings",
        "plain_state",
        "contrast",
        "qualifier",
    )
    return any(token.key in words(name) for name in classes) or token.key.endswith(
        ("ed", "ing", "ly", "up")
    )


def _is_remark(inside: list[Token]) -> bool:
    """A few plain nouns after the last word only give the requirement a name: "(anti-collision)"."""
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
    return abs(same - second.value) <= abs(same) / 20 + (units.kind_of(first.unit) == "temperature")


def _is_alias(token: Token) -> bool:
    if token.kind == "quoted":
        return " " not in token.text
    stated = token.key in words("closed") or token.key in words("graded") or token.key == "optional"
    return token.kind == "word" and not stated and bool(re.search(r".[A-Z\d_]|^.$", token.text))


def _flatten_list(tokens: list[Token]) -> list[Token]:
    """Put the items of a list where its lead-in points, joined by the word that it implies."""
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "item":
            items.append([])
        else:
            items[-1].append(token)
    lead, *items = items
    if (
        items
        and not any(t.kind == "item" and t.text.strip() for t in tokens)
        and lead[-1].key != ":"
    ):
        return [token for token in tokens if token.kind != "item"]  # only wrapped lines
    keys = [token.key for token in lead]
    if not items and ":" in keys and "following" in keys[: keys.index(":")]:
        items = _inline_items(lead[keys.index(":") + 1 :])
        phrase = _LIST_PHRASE.search(" ".join(keys))
        explicit = re.search(r"following (?:condition\b|holds)", " ".join(keys[: keys.index(":")]))
        if (
            phrase is None
            or explicit
            or len(items) < 2
            or (phrase["holds"] and phrase["which"] in (None, "all"))
        ):
            return tokens
        lead = lead[: keys.index(":")]
    if not items:
        return tokens
    return _join(lead[:-1] if lead and lead[-1].key == ":" else lead, items) or tokens


def _inline_items(tokens: list[Token]) -> list[list[Token]]:
    separator = ";" if any(token.key == ";" for token in tokens) else ","
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token.key == separator:
            items.append([])
        else:
            items[-1].append(token)
    return items


def _join(lead: list[Token], items: list[list[Token]]) -> list[Token] | None:
    said = set()
    for item in items:
        for end in (-1, 0):
            while item and item[end].key in (",", ";", ".", "and", "or"):
                said.add(item.pop(end).key)
    ops = said & {"and", "or"}
    line = " ".join(token.key.replace(" ", "_") for token in lead)
    phrase = _LIST_PHRASE.search(line)
    if phrase and phrase["which"]:
        ops.add("and" if phrase["which"] in ("all", "both", "each") else "or")
    start = end = len(lead)
    if phrase:
        start = line.count(" ", 0, phrase.start())
        end = start + phrase[0].count(" ") + 1
    is_condition = start > 0 and lead[start - 1].key in (*words("guard"), *words("noun_guard"))
    if len(ops) > 1 or not all(items) or (is_condition and not ops):
        return None
    op = ops.pop() if ops else "and"
    joined: list[Token] = []
    for item in items:
        first, last = item[0].span.start, item[-1].span.end
        if joined:
            joined.append(Token("word", op, op, Span(first, first)))
        if (
            phrase
            and not phrase["act"]
            and not is_condition
            and all(t.kind == "word" and t.key not in words("closed") for t in item)
        ):
            name = " ".join(token.text for token in item)  # one of "the following counters"
            item = [Token("quoted", name, f'"{name.lower()}"', Span(first, last))]
        if is_condition:
            brackets = [
                Token("symbol", b, b, Span(at, at)) for b, at in (("(", first), (")", last))
            ]
            item = [brackets[0], *item, brackets[1]]
        joined += item
    modal = max(
        (n for n, token in enumerate(lead) if token.key in words("modal")), default=len(lead)
    )
    if not phrase and [token.key for token in lead[modal:]].count(",") == 1:
        joined.insert(0, Token("symbol", ",", ",", Span(lead[-1].span.end, lead[-1].span.end)))
    if phrase and phrase["act"]:
        return lead[:start] + lead[end:] + joined
    return lead[:start] + joined + lead[end:]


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
