"""The check on a model's rewrite of a sentence: it may change only what was asked about."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher

from clarifystl_models.analysis import Span
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.quantities import Quantity, find_quantities
from clarifystl_models.engines.words import (
    COMPARISONS,
    FILLERS,
    LINKS,
    NEGATIONS,
    Word,
    overlap,
    stem,
    words,
)

# With these, a bare "0.5" or "2 s" becomes English.
_JOINING = {stem(word) for word in COMPARISONS | LINKS | {"immediately", "±"}}
# A rewrite that spells out one reading has no answer to draw on, and may put these anywhere.
_SCOPING = {stem(word) for word in ("both", "either", "immediately")}


def check_rewrite(sentence: str, asked: Span, answer: str, rewrite: str) -> str:
    """The rewrite, or RejectedError. `asked` is the phrase in doubt, which is free to go."""
    rewrite = rewrite.strip() if "\n" in sentence else " ".join(rewrite.split())
    if rewrite.casefold().rstrip(".").split() == sentence.casefold().rstrip(".").split():
        raise RejectedError("the requirement is unchanged")
    _check_quantities(sentence, asked, answer, rewrite)
    checked = [quantity.span for quantity in find_quantities(rewrite) if not quantity.optional]
    old, new = _telling(sentence), _telling(rewrite)
    old_stems, new_stems = ([stem(word.text) for word in side] for side in (old, new))
    answered = {stem(word.text) for word in words(answer)}
    # Only the words outside the phrase are matched, so the phrase's place is always a change.
    fixed = [
        None if overlap(word.span, asked) else stem_
        for word, stem_ in zip(old, old_stems, strict=True)
    ]
    matcher = SequenceMatcher[str | None](None, fixed, new_stems, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            continue
        for word in old[start:end]:
            if not overlap(word.span, asked):
                raise RejectedError(f'it drops or moves "{word.text}", which was not asked about')
        allowed = (answered or _SCOPING) | set(old_stems[start:end])
        at_the_phrase = end > start or _touches(old, start, asked)
        if at_the_phrase or answered.intersection(new_stems[new_start:new_end]):
            allowed |= _JOINING | {word for word in old_stems if word not in NEGATIONS}
        for word in new[new_start:new_end]:
            if stem(word.text) not in allowed and not any(overlap(word.span, q) for q in checked):
                raise RejectedError(f'it adds "{word.text}", which the answer does not say')
    return rewrite


def _telling(text: str) -> list[Word]:
    return [word for word in words(text) if word.text not in FILLERS]


def _touches(old: Sequence[Word], position: int, asked: Span) -> bool:
    start = old[position - 1].span.end if position else 0
    return start <= asked.end and (position == len(old) or asked.start <= old[position].span.start)


def _check_quantities(sentence: str, asked: Span, answer: str, rewrite: str) -> None:
    old, given, new = map(find_quantities, (sentence, answer, rewrite))
    for quantity in new:
        if not quantity.optional and not any(_same(known, quantity) for known in old + given):
            raise RejectedError(f'"{quantity.text}" is in neither the requirement nor the answer')
    left = list(new)
    for quantity in old:
        if not overlap(quantity.span, asked) and not quantity.optional:
            kept = next((other for other in left if _same(quantity, other)), None)
            if kept is None:
                raise RejectedError(f'it drops "{quantity.text}", which was not asked about')
            left.remove(kept)
    for quantity in given:
        if not quantity.optional and not any(_same(quantity, other) for other in new):
            raise RejectedError(f'it leaves out "{quantity.text}" from the answer')


def _same(known: Quantity, written: Quantity) -> bool:
    """A bare number may gain a unit, since "within 5" is answered by "seconds"."""
    if known.unit is None:
        return known.value == written.value
    return written.to(known.unit) == known.value
