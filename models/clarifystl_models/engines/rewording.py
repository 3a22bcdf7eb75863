"""Models reword, and the reader decides: what it leaves unread or only proposes is said anew."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from clarifystl_models.analysis import Analysis, Sentence, Span
from clarifystl_models.engines.base import Engine, Request
from clarifystl_models.engines.drift import described, drift
from clarifystl_models.engines.job import Job, RejectedError
from clarifystl_models.engines.roles import LONGEST_SENTENCE, Declined, Reworder, Task
from clarifystl_models.engines.suggestions import suggested

# The reader asks about more than these, but not in a sentence that it cannot read.
_VAGUE = re.compile(
    r"\b(?:soon|promptly|quickly|rapidly|shortly|slowly|briefly|timely|periodically|regularly"
    r"|frequently|occasionally|temporarily|a (?:short|brief|long) (?:time|while|period)|a while"
    r"|approximately|roughly|about(?= \d)|around(?= \d)|too \w+|excessive|sufficient|insufficient"
    r"|adequate|reasonable|significant|(?:if|when|where|as) (?:necessary|needed|appropriate)"
    r"|if possible|tb[dc]|etc|and/or)",
    re.IGNORECASE,
)
# A wording may have the first of each pair only if its source has the second.
_DECIDING = [
    (re.compile(added, re.IGNORECASE), re.compile(grounds, re.IGNORECASE))
    for added, grounds in (
        (
            r"\b(?:immediately|instantly|at once|at the same instant)\b",
            r"immediate|instant|at once|without (?:any )?delay|same (?:time|cycle|step)|as soon as"
            r"|simultaneous",
        ),
        (r"\beventually\b", r"eventual|at some (?:point|time|moment)|sooner or later|ultimately"),
    )
]
_GROUPING = re.compile(r"\b(?:both|either)\b", re.IGNORECASE)


def check_wording(source: Analysis, wording: str) -> None:
    """Raises RejectedError if it drops or adds a number or a negation, or settles a doubt."""
    if changes := drift(source, wording, answered=False):
        raise RejectedError(f"it {described(changes)}")
    text = source.text
    for sentence in source.sentences:
        for start, end in sentence.set_aside:
            text = text[:start] + " " * (end - start) + text[end:]
    for vague in _VAGUE.finditer(text):
        if vague[0].casefold() not in wording.casefold() and "as soon as" not in text.casefold():
            raise RejectedError(f"it drops “{vague[0]}”, which only the author can make exact")
    for added, grounds in _DECIDING:
        if (word := added.search(wording)) and not grounds.search(text):
            raise RejectedError(f"it adds “{word[0]}”, a time that only the author can give")
    mixed = all(re.search(rf"\b{link}\b", text) for link in ("and", "or"))
    if mixed and (word := _GROUPING.search(wording)) and not _GROUPING.search(text):
        raise RejectedError(f"it adds “{word[0]}”, but only the author can group “and” and “or”")


def reworded(
    reader: Engine,
    reworder: Reworder,
    requests: Sequence[Request],
    analyses: Sequence[Analysis],
    job: Job,
) -> list[Analysis]:
    """The reader's questions are surer, so a requirement waits until those are answered."""
    places = [
        (index, sentence)
        for index, analysis in enumerate(analyses)
        if analysis.status in ("unread", "proposed")
        for sentence in analysis.sentences
        if sentence.status in ("unread", "proposed")
        and sentence.span.end - sentence.span.start <= LONGEST_SENTENCE
    ]
    tasks = [_task(reader, requests[index], sentence) for index, sentence in places]
    results = list(analyses)
    for (index, old), outcome in zip(places, reworder.reword(tasks, job), strict=True):
        new = _decided(old, outcome)
        sentences = tuple(new if each is old else each for each in results[index].sentences)
        results[index] = replace(results[index], sentences=sentences)
    return results


def _task(reader: Engine, request: Request, sentence: Sentence) -> Task:
    text, lead_in, waivers = request
    start, end = sentence.span
    read: Callable[[str], Analysis] = partial(reader.read_now, lead_in=lead_in, waivers=waivers)
    set_aside = tuple(Span(span.start - start, span.end - start) for span in sentence.set_aside)
    source = Analysis(text[start:end], (replace(sentence, set_aside=set_aside),))

    def check(wording: str) -> Sentence:
        check_wording(source, wording)
        return suggested(text, sentence.span, wording, read, "a model")

    context = f"{lead_in} {text[:start]}".strip()[-LONGEST_SENTENCE:]
    return Task(source.text, context, check)


def _decided(old: Sentence, outcome: Sentence | Declined | None) -> Sentence:
    if isinstance(outcome, Declined):
        return with_reason(old, f"The model's wording was declined: {outcome.reason}.")
    # Where both agree, the author's own words need no others beside them.
    if outcome is None or (old.proposal is not None and outcome.proposal == old.proposal):
        return old
    return outcome


def with_reason(sentence: Sentence, more: str) -> Sentence:
    return replace(sentence, reason=f"{sentence.reason or ''} {more}".lstrip())
