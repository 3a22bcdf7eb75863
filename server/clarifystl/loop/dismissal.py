"""A person's word that a requirement is not behaviour. It lapses when the words change.

It is stored as a waiver, since every format has a place for one:

STL waiver (proposed, "this requirement"): not behaviour [#3fa2c1]
"""

from __future__ import annotations

import re

from clarifystl.common.codes import PROPOSED
from clarifystl.documents import Requirement
from clarifystl.loop.interpretation import above_wording, fingerprint, wording_of
from clarifystl_models.analysis import Analysis, Sentence, Span, Waiver

_PHRASE = "this requirement"
_STAMP = re.compile(r"\[#([0-9a-f]+)\]")
_REASON = "A waiver says that it is not behaviour."


def _of_all_above(requirement: Requirement) -> str:
    return fingerprint(above_wording(requirement), wording_of(requirement))


def is_dismissal(waiver: Waiver) -> bool:
    return (waiver.code, waiver.phrase) == (PROPOSED, _PHRASE)


def dismissing(requirement: Requirement) -> Waiver:
    return Waiver(PROPOSED, _PHRASE, f"not behaviour [#{_of_all_above(requirement)}]")


def is_dismissed(requirement: Requirement) -> bool:
    return any(
        _of_all_above(requirement) in _STAMP.findall(waiver.reason)
        for waiver in requirement.notes.waivers
        if is_dismissal(waiver)
    )


def without_behaviour(text: str) -> Analysis:
    return Analysis(text, (Sentence(Span(0, len(text)), "not-temporal", reason=_REASON),))
