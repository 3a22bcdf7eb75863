"""The guided form: a sentence as five fields of English, which the reader then reads."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import NamedTuple

from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import Analysis, Form, Sentence, UnsettledError
from clarifystl_models.engines import suggestions
from clarifystl_models.engines.drift import described, drift
from stl_grammar.tree import Formula


class Field(NamedTuple):
    name: str
    opening: str  # the word that the wording puts before it
    example: str


FIELDS = (
    Field("scope", "While", "the mode is run"),
    Field("trigger", "When", "the lid is open"),
    Field("response", "", "the motor shall be off"),
    Field("timing", "", "within 2 s"),
    Field("exception", "Unless", "the override is on"),
)
_TYPED_OPENING = {
    "scope": re.compile(r"^(?:while|as long as)\s+", re.IGNORECASE),
    "trigger": re.compile(r"^(?:when(?:ever)?|if)\s+", re.IGNORECASE),
    "response": re.compile(r"^then\s+", re.IGNORECASE),
    "exception": re.compile(r"^(?:unless|except (?:when|if|while))\s+", re.IGNORECASE),
}
_CAPITAL = re.compile(
    r"(?:The|An?|Each|Every|All|No|It|Within|For|Until|Immediately)\b(?= [a-z\d]|$)"
)
_MOST_SIGNALS = 200


class Tried(NamedTuple):
    """What a filled-in form would give."""

    wording: str  # of the whole requirement
    reading: Analysis  # of the form's own sentence
    complaint: str | None  # why it cannot be accepted
    difference: str  # from the source, such as: drops “5 s”

    @property
    def formula(self) -> Formula | None:
        return self.reading.formula or self.reading.proposal


def sentence_of(dossier: Dossier) -> Sentence:
    """The one that the form is for: the first that is in most need of it."""
    order = ("unread", "proposed", "vague", "ambiguous", "clear", "not-temporal")
    return min(dossier.analysis.sentences, key=lambda sentence: order.index(sentence.status))


def started(review: Review, dossier: Dossier) -> Form:
    """Filled in as far as the reader got."""
    sentence = sentence_of(dossier)
    suggestion = suggestions.suggestion_of(sentence)
    words = suggestion.label if suggestion else dossier.text[slice(*sentence.span)]
    form = sentence.form or review.engine.reader.form(words)
    return form if form and form.response else Form(response=" ".join(words.split()).rstrip("."))


def filled_in(values: Mapping[str, object]) -> Form:
    """People type the linking word too, and a capital or a full stop."""

    def tidy(name: str) -> str:
        words = " ".join(str(values.get(name) or "").split()).strip(" ,.")
        if opening := _TYPED_OPENING.get(name):
            words = opening.sub("", words)
        if name == "timing" and words[:1].isdigit() and not words.endswith(" later"):
            raise UnsettledError(f"Say “within {words}” for a deadline, or “for {words}”.")
        return words[0].lower() + words[1:] if _CAPITAL.match(words) else words

    form = Form(**{field.name: tidy(field.name) for field in fields(Form)})
    if not form.response:
        raise UnsettledError("Say what shall happen, such as “the motor shall be off”.")
    return form


def wording(dossier: Dossier, form: Form) -> str:
    start, end = sentence_of(dossier).span
    return dossier.text[:start] + form.wording() + dossier.text[end:]


def tried(review: Review, dossier: Dossier, form: Form) -> Tried:
    span = sentence_of(dossier).span
    reading = suggestions.read_in_place(
        dossier.text, span, form.wording(), lambda text: review.read_plainly(dossier, text)
    )
    source = review.read_plainly(dossier, dossier.requirement.text)
    difference = described(drift(source, reading.text))
    return Tried(reading.text, reading, suggestions.complaint(reading), difference)


def signal_names(review: Review) -> list[str]:
    """To pick from: the glossary's, or else those of the document's clear requirements."""
    names = [signal.name for signal in review.glossary.signals]
    names += [constant.name for constant in review.glossary.constants]
    if not review.glossary.signals:
        clear = (r.analysis for r in review.requirements if r.status == "clear")
        names += [use.name for analysis in clear for use in analysis.signals]
    return list(dict.fromkeys(names))[:_MOST_SIGNALS]
