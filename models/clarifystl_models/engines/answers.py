"""Typed answers to the questions of models: what can be done with them without an LLM."""

from __future__ import annotations

import re

from clarifystl_models import analysis
from clarifystl_models.analysis import Finding, UnsettledError
from clarifystl_models.engines.job import Job
from clarifystl_models.engines.quantities import find_quantities
from clarifystl_models.engines.words import COMPARISONS, FILLERS, LINKS, stems, words

_MODAL = r"\b(shall|must|will|should)\b"


def check_answer(finding: Finding, answer: str) -> None:
    """Turn away what cannot settle the question, before any model is asked."""
    said = {word.text for word in words(answer)}
    if not said:
        raise UnsettledError("The answer is empty.")
    named = re.search(r"\w_\w", answer)  # a named quantity: T_hold, V_max
    quantities = [quantity for quantity in find_quantities(answer) if quantity.unit]
    if finding.code == analysis.VAGUE_TEMPORAL:
        exact = said & {"immediately", "eventually", "instant", "until", "once"}
        steps = said & {"units", "steps", "cycles"} and find_quantities(answer)
        # "Within 5" lacks only its unit.
        quantities += find_quantities(f"{finding.phrase} {answer}")
        timed = any(each.seconds is not None or each.to("Hz") for each in quantities)
        if not (named or exact or steps or timed):
            raise UnsettledError('The answer needs a time with its unit, such as "200 ms".')
    valued = named or find_quantities(answer) or "the" in said  # "above the set speed"
    if finding.code == analysis.VAGUE_NUMERICAL and not valued:
        raise UnsettledError('The answer needs a number, such as "above 80 °C".')


class SpliceRefiner:
    """Puts the answer into the sentence, in the few cases where the result is surely English."""

    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        answer = " ".join(answer.split()).rstrip(".")
        before, after = sentence[: finding.span.start], sentence[finding.span.end :]
        if finding.code == analysis.VAGUE_TEMPORAL and _is_last_action(before, finding, after):
            body = sentence.rstrip(". ")
            time = f"within {answer}" if answer[0].isdigit() else answer
            return f"{body} {time}{sentence[len(body) :]}"
        if not _can_replace(before, finding, answer):
            raise UnsettledError(
                f'The answer cannot simply replace "{finding.phrase}". Give it with its linking'
                ' word ("within 2 s", "above 5 V", "if ..."), or type the whole sentence.'
            )
        return f"{before}{answer if before else answer[0].upper() + answer[1:]}{after}"


def _is_adverbial(phrase: str) -> bool:
    said = [word.text for word in words(phrase)]
    return any(word in LINKS for word in said[:1]) or bool(re.fullmatch(r"\w+ly|soon", phrase))


def _is_last_action(before: str, finding: Finding, after: str) -> bool:
    """The phrase is a verb that lacks its time, and a time at the end can belong to no other."""
    rest = finding.phrase + after
    alone = "," not in rest and LINKS.isdisjoint(word.text for word in words(rest))
    is_verb = re.search(rf"{_MODAL}( be)? $", before) and not _is_adverbial(finding.phrase)
    return bool(is_verb) and alone


def _can_replace(before: str, finding: Finding, answer: str) -> bool:
    phrase, opening = finding.phrase, words(answer)[0].text
    if finding.code == analysis.AMBIGUOUS_REFERENTIAL:
        return bool(re.match(r"(?i)(it|they|them|this|that|the)\b", phrase))
    # A phrase with a modal or a number in it holds more than the vague words.
    if find_quantities(phrase) or re.search(_MODAL, phrase):
        return False
    if finding.code == analysis.VAGUE_NUMERICAL:
        return bool(re.search(r"\b(is|are|be) $", before)) and opening in COMPARISONS | {"at"}
    return finding.code.startswith("vague") and _is_adverbial(phrase) and opening in LINKS


def is_whole_sentence(sentence: str, answer: str) -> bool:
    """Whether the author has retyped the sentence, which then needs no model."""
    own = stems(sentence) - stems(" ".join(FILLERS))
    modal = re.search(_MODAL, answer)
    return bool(modal) and answer != sentence and len(own & stems(answer)) >= 0.7 * len(own)
