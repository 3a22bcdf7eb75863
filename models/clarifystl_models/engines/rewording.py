"""Models reword, and the reader decides: what it is not sure of is said anew."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from clarifystl_models.analysis import QUESTION_CODES, Analysis, Sentence, Span
from clarifystl_models.engines.base import Engine, Request
from clarifystl_models.engines.drift import described, drift
from clarifystl_models.engines.job import Job, RejectedError
from clarifystl_models.engines.roles import LONGEST_SENTENCE, Declined, DoubtedError, Reworder, Task
from clarifystl_models.engines.suggestions import offering, suggested, suggestion_of

# The reader asks about more than these, but not in a sentence that it cannot read.
_VAGUE = re.compile(
    r"\b(?:soon(?! as (?!possible|practica))|promptly|quickly|rapidly|shortly|slowly|briefly|timely"
    r"|periodically|regularly|frequently|occasionally|temporarily|a while"
    r"|a (?:short|brief|long) (?:time|while|period)|approximately|roughly|about(?= \d)"
    r"|around(?= \d)|too \w+|excessive|sufficient|insufficient|adequate|reasonable"
    r"|(?<!most )(?<!least )significant|(?:if|when|where|as) (?:necessary|needed|appropriate)"
    r"|if possible|tb[dc]|etc\b|and/or)",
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
        if not re.search(rf"\b{re.escape(vague[0])}", wording, re.IGNORECASE):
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
    places = [
        (index, sentence)
        for index, analysis in enumerate(analyses)
        for sentence in analysis.sentences
        if _is_due(sentence, analysis)
        and sentence.span.end - sentence.span.start <= LONGEST_SENTENCE
    ]
    tasks = [_task(reader, requests[index], sentence) for index, sentence in places]
    results = list(analyses)
    for (index, old), outcome in zip(places, reworder.reword(tasks, job), strict=True):
        new = _decided(old, outcome)
        sentences = tuple(new if each is old else each for each in results[index].sentences)
        results[index] = replace(results[index], sentences=sentences)
    return results


def _is_due(sentence: Sentence, analysis: Analysis) -> bool:
    if _codes(sentence):  # an answer to a question about a misreading would be wasted
        return sentence.unsure
    if analysis.status not in ("unread", "proposed", "not-temporal"):
        return False  # it waits for the answers, or the requirement has its formula
    return sentence.unsure or sentence.status in ("unread", "proposed")


def _codes(sentence: Sentence) -> set[str]:
    return {finding.code for finding in sentence.findings if finding.code in QUESTION_CODES}


def _task(reader: Engine, request: Request, sentence: Sentence) -> Task:
    text, lead_in, waivers = request
    start, end = sentence.span
    read: Callable[[str], Analysis] = partial(reader.read_now, lead_in=lead_in, waivers=waivers)
    set_aside = tuple(Span(span.start - start, span.end - start) for span in sentence.set_aside)
    source = Analysis(text[start:end], (replace(sentence, set_aside=set_aside),))

    doubted: set[str] = set()

    def check(wording: str) -> Sentence:
        check_wording(source, wording)
        new = suggested(text, sentence.span, wording, read, "a model")
        if new.doubts and wording not in doubted:  # said again, it is the model's last word
            doubted.add(wording)
            raise DoubtedError(f"the reader doubts it: {'; '.join(new.doubts)}", new)
        return new

    context = f"{lead_in} {text[:start]}".strip()[-LONGEST_SENTENCE:]
    return Task(source.text, context, check)


def _decided(old: Sentence, outcome: Sentence | Declined | None) -> Sentence:
    if outcome is None:
        return old
    if isinstance(outcome, Declined):
        if old.status not in ("unread", "proposed"):
            return old
        return with_reason(old, f"The model's wording was declined: {outcome.reason}.")
    suggestion = suggestion_of(outcome)
    if suggestion and _codes(old) - _codes(outcome):
        return offering(old, suggestion)
    # Where both agree, the author's own words need no others beside them.
    return old if _gist(old) == _gist(outcome) else _still_definable(outcome, old)


def _gist(sentence: Sentence) -> object:
    asked = sorted(finding.code for finding in sentence.findings)
    return sentence.proposal or (asked, {use.name for use in sentence.signals})


def _still_definable(new: Sentence, old: Sentence) -> Sentence:
    """A definition is tried on the source, so it is offered where the source has the term too."""
    terms = {(f.code, f.span): f.term for f in old.findings if f.definable}
    findings = (
        replace(f, definable=True, term=terms[f.code, f.span]) if (f.code, f.span) in terms else f
        for f in new.findings
    )
    return replace(new, findings=tuple(findings))


def with_reason(sentence: Sentence, more: str) -> Sentence:
    return replace(sentence, reason=f"{sentence.reason or ''} {more}".lstrip())
