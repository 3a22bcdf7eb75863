"""What the writers of answers share: reading the parts of an answer, and fitting them in."""

from __future__ import annotations

import re

from clarifystl_models.analysis import Span
from clarifystl_models.reader.gaps import Edit
from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.parsing import parse_phrase
from clarifystl_models.reader.syntax import Chain, Noun, Quantity
from clarifystl_models.reader.tokens import tokenize


def content_words(text: str) -> set[str]:
    keys = re.findall(r"[^\W_]+(?:\.\d+)?", text.lower())
    content = {analyse(key).lemma for key in keys if key not in words("answer_filler")}
    if re.search(r"\w A\b", text):  # in "valve A", it is no article
        content.add("a")
    return content


def quantity_in(answer: str) -> tuple[str, Quantity] | None:
    """The one quantity in an answer, as written and as read."""
    if whole := parse_phrase(answer, "quantity"):
        return answer, whole
    numbers = [token for token in tokenize(answer) if token.kind == "number"]
    # These would change what the number means: "not 1 s", "twice a second".
    if len(numbers) != 1 or re.search(
        r"\b(?:twice|times|not(?! \w+ than)|as soon as|plus \D)\b", answer, re.I
    ):
        return None
    number = numbers[0]
    return answer[slice(*number.span)], Quantity(number.value, number.unit, number.span)


def as_clause(answer: str) -> str | None:
    """An answer such as "wind speed above 12 m/s", as a clause with its verb."""
    answer = re.sub(r"^(?:when|if) ", "", answer, flags=re.I)
    chain: Chain | None = parse_phrase(answer, "condition")
    if chain is None:
        return None
    clause = next(chain.clauses())
    subject, predicate = clause.subject, clause.predicate
    if subject is None or predicate.span == subject.span:
        return None
    if isinstance(subject, Noun) and subject.pronoun:
        return None
    start = predicate.span.start
    if predicate.verb is None and answer[start].isalpha():
        return f"{answer[:start]}is {answer[start:]}"
    return answer


def spaced(text: str, span: Span, new: str) -> Edit:
    touches = span.start > 0 and not text[span.start - 1].isspace() and not new.startswith(",")
    return span, f" {new}" if touches else new
