"""A clause that no rule parses is cut at its auxiliary, and the two sides name one signal."""

from __future__ import annotations

from clarifystl_models.reader.grammar.chart import Chart
from clarifystl_models.reader.grammar.syntax import Auxiliary, Clause, Noun, State, Word
from clarifystl_models.reader.grammar.terminals import leading
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.outline.brackets import span_of
from clarifystl_models.reader.text.morphology import analyse


def open_clause(chart: Chart, start: int, end: int) -> tuple[str, Clause] | None:
    """Its shape and the clause. One with a quantity stays unread, since a name would lose it."""
    tokens, marks = chart.tokens, chart.marks
    said = tokens[start:end]
    if any(t.unit or is_in(t.key, "hard_guard") or t.key in (";", ":", "than") for t in said):
        return None
    places = [n for n in range(start, end - 1) if "AUXILIARY" in marks[n] or "BE" in marks[n]]
    if not places or places[0] == start:
        return None
    at = cut = places[0]
    auxiliary: Auxiliary | None = None
    if "AUXILIARY" in marks[at]:
        at, auxiliary = marks[at]["AUXILIARY"][-1]
    linked = at < end and is_in(tokens[at].key, "be")
    at += linked
    if at < end and tokens[at].key == "not" and not (auxiliary and auxiliary.negation):
        auxiliary = Auxiliary(auxiliary.modal if auxiliary else "", "not", tokens[at].span)
        at += 1
    at += at < end - 1 and tokens[at].key == "being"
    if (
        at >= end
        or is_in(tokens[at].key, "link", "determiner")
        or any("MODAL" in here for here in marks[at:end])
    ):
        return None
    front, first = tokens[start:cut], tokens[at]
    lead = front[0].key if is_in(front[0].key, "determiner", "pronoun") else ""
    body = tuple(front[bool(lead) :])
    own = (*body[:1], *leading(body[1:], "preposition", "opens_tail"))
    subject = Noun(own, span_of(front), lead, body[len(own) :])
    verb, rest = analyse(first.key), span_of(tokens[at:end])
    verbal = not linked or bool(verb.forms & {"participle", "gerund"})
    word = verb.lemma if verbal else first.key
    state = State(word, rest, first.text, verbal, tail=tuple(tokens[at + 1 : end]))
    clause = Clause(
        span_of(said), subject, state, "state" if linked else "act",
        Word("be" if linked else word, "", first.span, first), None, auxiliary,
        predicate=span_of(tokens[at - linked : end]),
    )  # fmt: skip
    return ("statement:modal" if clause.modal == "must" else "statement"), clause
