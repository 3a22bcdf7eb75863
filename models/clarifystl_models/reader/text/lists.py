"""A list and its lead-in, put into the one running sentence that the grammar reads."""

from __future__ import annotations

import re
from collections.abc import Callable

from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.tokens import Token

_LIST_PHRASE = re.compile(
    r"(?:(?P<act>do|perform|take|execute|carry out) )?"
    r"(?:(?P<which>any one|any|all|both|each|either|at least one|one or more|one) of )?"
    r"the following(?: (?!are |is |to |within |when |if |occur|hold|appl)[a-z]+){0,3}"
    r"(?P<holds> (?:(?:is|are) (?:met|true|satisfied|present|detected)"
    r"|occurs?|holds?|appl(?:y|ies)))?"
)
_IN_NAMES = ("of", "to", "for", "consecutive", "most", "this", "that", "times", "from")


def flatten_list(tokens: list[Token]) -> list[Token]:
    """Put the items of a list where its lead-in points, joined by the word that it implies."""
    lead, *items = _split(tokens, lambda token: token.kind == "item")
    if not items:
        return _flatten_inline(tokens)
    bulleted = any(token.kind == "item" and token.text.strip() for token in tokens)
    if not bulleted and (not lead or lead[-1].key != ":"):
        return [token for token in tokens if token.kind != "item"]  # only wrapped lines
    return _join(lead[:-1] if lead and lead[-1].key == ":" else lead, items) or tokens


def _flatten_inline(tokens: list[Token]) -> list[Token]:
    """A list on one line: "if any of the following occurs: A, B"."""
    keys = [token.key for token in tokens]
    colon = keys.index(":") if ":" in keys else 0
    if "following" not in keys[:colon]:
        return tokens
    separator = ";" if ";" in keys[colon:] else ","
    items = _split(tokens[colon + 1 :], lambda token: token.key == separator)
    phrase = _LIST_PHRASE.search(" ".join(keys))
    if phrase is None or len(items) < 2:
        return tokens
    # The grammar reads "the following condition holds: …" as it stands.
    explicit = re.search(r"following (?:condition\b|holds)", " ".join(keys[:colon]))
    if explicit or (phrase["holds"] and phrase["which"] in (None, "all")):
        return tokens
    return _join(tokens[:colon], items) or tokens


def _split(tokens: list[Token], separates: Callable[[Token], bool]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if separates(token):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _join(lead: list[Token], items: list[list[Token]]) -> list[Token] | None:
    """One running sentence, or None if the list does not say how its items join."""
    ops = _strip_links(items) & {"and", "or"}
    line = " ".join(token.key.replace(" ", "_") for token in lead)
    phrase = _LIST_PHRASE.search(line)
    start = end = len(lead)
    if phrase:
        start = line.count(" ", 0, phrase.start())
        end = start + phrase[0].count(" ") + 1
        if phrase["which"]:
            ops.add("and" if phrase["which"] in ("all", "both", "each") else "or")
    elif lead and lead[-1].key == "either":
        ops.add("or")
    is_condition = start > 0 and is_in(lead[start - 1].key, "guard", "noun_guard")
    if len(ops) > 1 or not all(items) or (is_condition and not ops):
        return None
    op = ops.pop() if ops else "and"
    joined: list[Token] = []
    for item in items:
        first, last = item[0].span.start, item[-1].span.end
        if joined:
            joined.append(Token("word", op, op, Span(first, first)))
        if is_condition:
            joined += [_implied("(", first), *item, _implied(")", last)]
        else:
            is_value = (
                len(item) == 1 and start > 0 and is_in(lead[start - 1].key, "be", "pair_mark")
            )
            joined += _as_name(item) if (phrase and not phrase["act"]) or is_value else item
    if not phrase and _has_open_inset(lead):
        joined.insert(0, _implied(",", lead[-1].span.end))
    if phrase and phrase["act"]:
        return lead[:start] + lead[end:] + joined
    return lead[:start] + joined + lead[end:]


def _strip_links(items: list[list[Token]]) -> set[str]:
    """Take the punctuation and the linking words off both ends of each item, and return them."""
    links = set()
    for item in items:
        for end in (-1, 0):
            while item and item[end].key in (",", ";", ".", "and", "or"):
                links.add(item.pop(end).key)
    return links


def _implied(symbol: str, at: int) -> Token:
    return Token("symbol", symbol, symbol, Span(at, at))


def _as_name(item: list[Token]) -> list[Token]:
    """One of "the following counters" is a name, even if its words could be verbs."""
    closed = (t.key for t in item if t.key in words("closed") and t.key not in _IN_NAMES)
    if any(token.kind != "word" for token in item) or any(closed):
        return item
    name = " ".join(token.text for token in item)
    return [Token("quoted", name, f'"{name.lower()}"', Span(item[0].span.start, item[-1].span.end))]


def _has_open_inset(lead: list[Token]) -> bool:
    """In "shall, on a fault:", the colon stands for the second comma."""
    keys = [token.key for token in lead]
    modal = max((n for n, key in enumerate(keys) if key in words("modal")), default=len(keys))
    return keys[modal:].count(",") == 1
