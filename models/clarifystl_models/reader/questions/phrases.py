"""Reading a few words on their own, as an answer or a definition has them."""

from __future__ import annotations

import re
from typing import Any

from clarifystl_models.analysis import Span
from clarifystl_models.reader import fitted
from clarifystl_models.reader.grammar import chart_of
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import tokenize

# What one quantity may be measured in.
_SAME_DIMENSION = (
    {"speed", "rotation", "angle/time", "frequency"},
    {"power", "level"},
    {"time", "steps"},
)


def parse_phrase(said: str, symbol: str, span: Span | None = None) -> Any:
    """The words as one symbol of the grammar, or None. All get `span`, if one is given."""
    tokens = [token._replace(span=span or token.span) for token in tokenize(said)]
    parse = chart_of(tokens, fitted.costs()).parse(symbol, 0, len(tokens)) if tokens else None
    return parse and parse.value


def fits_dimension(given: str | None, wanted: str | None) -> bool:
    if given is None or wanted is None or given in (wanted, "ratio", f"{wanted}/time"):
        return True
    return any({given, wanted} <= kinds for kinds in _SAME_DIMENSION)


def content_words(text: str) -> set[str]:
    keys = re.findall(r"[^\W_]+(?:\.\d+)?", text.lower())
    content = {analyse(key).lemma for key in keys if not is_in(key, "answer_filler")}
    if re.search(r"\w A\b", text):  # in "valve A", it is no article
        content.add("a")
    return content
