"""A graded term that the glossary defines is an answer that was given once and for all."""

from __future__ import annotations

from clarifystl_models.analysis import Span
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Bound, Calculation, Grade, Noun, Test
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions.amounts import dimension_of, term_for
from clarifystl_models.reader.questions.phrases import fits_dimension, parse_phrase

_RELATIONS = {"above": ">", "below": "<"}


def defined_test(context: Context, subject: Noun | Calculation | None, grade: Grade) -> Test | None:
    """A bare "low" is applied only where its unit can be that of the subject."""
    if not context.vocabulary.glossary.terms:
        return None
    said, scoped = context.words(grade.span), term_for(context, subject, grade.span)
    own = context.vocabulary.meaning(scoped) or context.vocabulary.meaning(
        f"{said} {scoped.rpartition(' is ')[0]}"
    )
    meaning = own or context.vocabulary.meaning(said)
    test = _as_test(meaning, grade.direction, grade.span) if meaning else None
    if test is None or own:
        return test
    is_line = isinstance(subject, Noun) and is_in(subject.head, "logic_line")
    given, wanted = kinds.unit_kind(test), dimension_of(context, subject)
    return (
        None
        if is_line
        or not fits_dimension(given, wanted)
        or (wanted and given == "ratio" and wanted != given)
        else test
    )


def _as_test(meaning: str, direction: str, span: Span) -> Test | None:
    test: Test | None = parse_phrase(meaning, "complement", span)
    if isinstance(test, Bound) and test.op == "to":
        return test._replace(op=_RELATIONS[direction]) if direction in _RELATIONS else None
    return test if kinds.is_numeric(test) and not isinstance(test, Grade) else None
