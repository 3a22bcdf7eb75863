"""The words that open a list, as conditions on each of its items."""

from __future__ import annotations

from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.tokens import Token


def with_lead_in(lead: list[Token], item: list[Token]) -> list[Token]:
    """One running sentence, less what only announces the list: "the following shall hold"."""
    while lead and lead[-1].key in (":", ",", "."):
        lead = lead[:-1]
    keys = [token.key for token in lead]
    modal = next((n for n, key in enumerate(keys) if is_in(key, "modal")), None)
    if (
        modal is not None
        and "following" not in keys
        and not any(is_in(t.key, "modal") for t in item)
    ):
        return lead + item  # "The controller shall:"
    start = next((n for n, key in enumerate(keys) if _opens_condition(keys, n)), None)
    if start is None:
        return item
    announces = [
        n
        for n in range(start + 1, len(keys))
        if is_in(keys[n], "modal") or keys[n - 1 : n + 1] == ["the", "following"]
    ]
    end = (
        max((n for n in range(start, announces[0]) if keys[n] == ","), default=announces[0])
        if announces
        else len(keys)
    )
    last = lead[end - 1]
    return [
        *lead[start:end],
        Token("symbol", ",", ",", last.span._replace(start=last.span.end)),
        *item,
    ]


def _opens_condition(keys: list[str], at: int) -> bool:
    if keys[at] == "following" or keys[at] == "should":
        return at == 0
    if is_in(keys[at], "guard") or keys[at] in ("upon", "during", "only"):
        return True
    sets = keys[at] in ("in", "at", "under", "on", "within", "with")
    return sets and (at == 0 or any(is_in(key, "mode_noun") for key in keys[at:]))
