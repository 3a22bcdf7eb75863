"""Ready answers: the reader's own, and those that the document or the glossary already holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import (
    QUESTION_CODES,
    VAGUE_NUMERICAL,
    VAGUE_TEMPORAL,
    Finding,
    Option,
    UnsettledError,
)
from clarifystl_models.engines import Job, suggestions
from clarifystl_models.glossary import NamedValue
from clarifystl_models.units import UnitError, convert, seconds_per
from stl_grammar.printer import number_text

_MOST_OFFERS = 3  # of each kind: more would bury the question
_NEIGHBOURS = 12  # on either side; a deadline from further away is rarely about the same thing


class Held(NamedTuple):
    """An answer as it would be typed, and where it comes from."""

    answer: str
    label: str


def _sibling_deadlines(review: Review, dossier: Dossier) -> Iterator[Held]:
    if not review.has_context:
        return
    index = review.index_at(dossier.requirement.extent.start)
    near = range(
        max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS + 1, len(review.requirements))
    )
    section = dossier.requirement.section
    siblings = [review.requirements[n] for n in sorted(near, key=lambda n: abs(n - index))]
    seen = set()
    for sibling in sorted(siblings, key=lambda other: other.requirement.section != section):
        for sentence in sibling.analysis.sentences:
            for deadline in sentence.deadlines:
                if (key := deadline.replace(" ", "")) not in seen:
                    seen.add(key)
                    yield Held(deadline, f"{deadline}, as in {sibling.label}")


def _fits(constant: NamedValue, units: set[str]) -> bool:
    """A voltage is no answer to a question about a pressure, where the glossary tells."""
    for unit in units:
        try:
            if constant.unit is not None:
                convert(constant.value, constant.unit, unit)
                return True
        except UnitError:
            continue
    return not units


def _constants(review: Review, dossier: Dossier, finding: Finding) -> Iterator[Held]:
    if not review.glossary.constants:
        return
    wants_time = finding.code == VAGUE_TEMPORAL
    words = dossier.text.casefold().replace("_", " ")
    units = {
        signal.unit
        for signal in review.glossary.signals
        if signal.unit
        and any(w.casefold().replace("_", " ") in words for w in (signal.name, *signal.aliases))
    }

    def shared_words(constant: NamedValue) -> int:
        own = " ".join((constant.name, *constant.aliases)).casefold().replace("_", " ").split()
        return sum(word in words for word in set(own) if len(word) > 2)

    for constant in sorted(review.glossary.constants, key=shared_words, reverse=True):
        is_time = constant.unit is not None and seconds_per(constant.unit) is not None
        if is_time == wants_time and (wants_time or _fits(constant, units)):
            quantity = f"{number_text(constant.value)} {constant.unit or ''}".rstrip()
            yield Held(constant.name, f"{constant.name} ({quantity})")


def held_answers(review: Review, dossier: Dossier, finding: Finding) -> list[tuple[Held, Option]]:
    """Each is tried on the sentence, and offered only if it settles the question."""
    candidates: list[Held] = []
    if finding.code == VAGUE_TEMPORAL:
        candidates += islice(_sibling_deadlines(review, dossier), _MOST_OFFERS)
    if finding.code in (VAGUE_TEMPORAL, VAGUE_NUMERICAL):
        candidates += islice(_constants(review, dossier, finding), _MOST_OFFERS)
    rewrites = {option.rewrite for option in finding.options}
    offers = []
    for held in candidates:
        try:
            rewrite = review.answer(dossier, finding, held.answer, job=Job(allow_llm=False))
        except UnsettledError:
            continue
        if rewrite not in rewrites:
            rewrites.add(rewrite)
            offers.append((held, _with_formula(review, dossier, Option(held.label, rewrite))))
    return offers


def _with_formula(review: Review, dossier: Dossier, option: Option) -> Option:
    reading = review.reread(dossier, option.rewrite)
    return replace(option, formula=reading.formula or reading.proposal)


def own_options(review: Review, dossier: Dossier, finding: Finding) -> list[Option]:
    """The reader leaves the formulas of its answers until they are shown."""
    waits = finding.engine in ("builtin", suggestions.ENGINE) and finding.code in QUESTION_CODES
    return [
        _with_formula(review, dossier, option) if waits and option.formula is None else option
        for option in finding.options
    ]


def options(review: Review, dossier: Dossier, finding: Finding) -> list[Option]:
    held = (option for _, option in held_answers(review, dossier, finding))
    return [*own_options(review, dossier, finding), *held]
