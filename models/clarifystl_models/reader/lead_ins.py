"""The words that open a list, as conditions on each of its items."""

from __future__ import annotations

from dataclasses import dataclass

from clarifystl_models.analysis import Span
from clarifystl_models.reader.chart import TooComplexError
from clarifystl_models.reader.layout import arrange
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.parsing import parse
from clarifystl_models.reader.syntax import Modifier
from clarifystl_models.reader.tokens import Token, tokenize
from clarifystl_models.reader.vocabulary import Vocabulary

# The span of words that are not in the requirement's own text, where no answer can be written.
ELSEWHERE = Span(0, 0)


@dataclass(frozen=True, slots=True)
class LeadIn:
    text: str = ""
    modifiers: tuple[Modifier, ...] = ()
    whole: bool = True  # False if it holds a condition that could not be read

    def __add__(self, inner: LeadIn) -> LeadIn:
        text = f"{self.text} {inner.text}".strip()
        return LeadIn(text, self.modifiers + inner.modifiers, self.whole and inner.whole)


NO_LEAD_IN = LeadIn()


def read_lead_in(text: str, span: Span | None, vocabulary: Vocabulary) -> LeadIn:
    """`span` is its place in `text`, or None if `text` is a lead-in outside the requirement."""
    said = (text[slice(*span)] if span else text).strip()
    if not said:
        return NO_LEAD_IN
    tokens = tokenize(text, *span) if span else tokenize(text)
    tokens = arrange([t._replace(key=",") if t.key == ":" else t for t in tokens])[0]
    if span is None:
        tokens = [token._replace(span=ELSEWHERE) for token in tokens]

    commas = [index for index, token in enumerate(tokens) if token.key == ","]
    # What follows the conditions only announces the list: "…, the following shall hold".
    for end in (len(tokens), *reversed(commas[:4])):
        try:
            ranked = parse(tokens[:end], "lead_in", vocabulary.mark_terms).ranked
        except TooComplexError:
            break
        if ranked:
            return LeadIn(said, ranked[0][1], not _may_limit(tokens[end:]))
    return LeadIn(said, (), not _may_limit(tokens))


def _may_limit(tokens: list[Token]) -> bool:
    return any(is_in(token.key, "guard", "noun_guard", "limiting_preposition") for token in tokens)
