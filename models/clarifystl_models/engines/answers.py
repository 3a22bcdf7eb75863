"""Typed answers to the questions of models: what can be done with them without an LLM."""

from __future__ import annotations

import re

from clarifystl_models import analysis
from clarifystl_models.analysis import Finding, UnsettledError
from clarifystl_models.engines.job import Job
from clarifystl_models.engines.quantities import find_quantities
from clarifystl_models.engines.words import COMPARISONS, FILLERS, LINKS, stems, words

_REWORD = "Type the whole sentence as it should read, or edit it in the document."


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
    """Puts the answer in place of the phrase, in the few cases where that is surely English."""

    def refine(self, sentence: str, finding: Finding, answer: str, job: Job) -> str:
        answer = " ".join(answer.split())
        before, after = sentence[: finding.span.start], sentence[finding.span.end :]
        phrase = [word.text for word in words(finding.phrase)]
        opening = words(answer)[0].text
        if finding.code == analysis.AMBIGUOUS_REFERENTIAL:
            fits = phrase[:1] in (["it"], ["they"], ["them"], ["this"], ["that"], ["the"])
        else:
            # A phrase with a verb or a number in it holds more than the vague words.
            plain = not find_quantities(finding.phrase) and not {"shall", "must"} & set(phrase)
            follows_verb = [word.text for word in words(before)][-1:] in (["is"], ["are"], ["be"])
            adverbial = bool(phrase) and (phrase[0] in LINKS or phrase[-1].endswith("ly"))
            if finding.code == analysis.VAGUE_NUMERICAL:
                fits = plain and follows_verb and opening in COMPARISONS | {"at"}
            else:
                fits = plain and adverbial and opening in LINKS and finding.code.startswith("vague")
        if not fits:
            raise UnsettledError(f'The answer cannot simply replace "{finding.phrase}". {_REWORD}')
        answer = answer.rstrip(".")
        return f"{before}{answer if before else answer[0].upper() + answer[1:]}{after}"


def is_whole_sentence(sentence: str, answer: str) -> bool:
    """Whether the author has retyped the sentence, which then needs no model."""
    own = stems(sentence) - stems(" ".join(FILLERS))
    modal = re.search(r"\b(shall|must|will|should)\b", answer)
    return bool(modal) and answer != sentence and len(own & stems(answer)) >= 0.7 * len(own)
