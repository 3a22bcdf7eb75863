"""The English that is read in place of a requirement's own text, and whether it is still current.

It ends in up to two fingerprints. The first is of the source, and tells when it is stale. The
second is of itself as a person last vouched for it, and tells that its numbers and negations need
not be compared with the source's. Documents keep them, so how they are computed must never change.
"""

from __future__ import annotations

from hashlib import sha256
from typing import Literal, NamedTuple

from clarifystl.documents import Interpretation, Requirement
from clarifystl_models.engines.drift import Drift


class Interpreted(NamedTuple):
    text: str
    state: Literal["current", "stale"]
    drift: tuple[Drift, ...] = ()


def fingerprint(*texts: str, length: int = 6) -> str:
    words = " ".join(" ".join(texts).split())
    return sha256(words.encode("utf-8", "replace")).hexdigest()[:length]


def of_source(requirement: Requirement) -> str:
    return fingerprint(above_interpretation(requirement))


def is_current(note: Interpretation, requirement: Requirement) -> bool:
    return not note.fingerprints or note.fingerprints[0] == of_source(requirement)


def is_vouched_for(note: Interpretation) -> bool:
    return note.fingerprints[1:2] == (fingerprint(note.text),)


def in_force(requirement: Requirement) -> Interpretation | None:
    """A stale interpretation is not read: it speaks of a text that is gone."""
    note = requirement.notes.interpretation
    return note if note and note.text and is_current(note, requirement) else None


def wording_of(requirement: Requirement) -> str:
    """The English that is read."""
    note = in_force(requirement)
    return note.text if note else requirement.text


def above_wording(requirement: Requirement) -> str:
    """What a formula's fingerprint covers besides the English that it was read from."""
    return above_interpretation(requirement) if in_force(requirement) else requirement.lead_in


def above_interpretation(requirement: Requirement) -> str:
    return f"{requirement.lead_in} {requirement.text}"


def interpreting(requirement: Requirement, text: str, *, vouched: bool) -> Interpretation:
    own = (fingerprint(text),) if vouched else ()
    return Interpretation(text, (of_source(requirement), *own))


def stamped(requirement: Requirement) -> Interpretation | None:
    """One that was typed by hand is tied to its source once something is built on it."""
    note = requirement.notes.interpretation
    if note and note.text and not note.fingerprints:
        return interpreting(requirement, note.text, vouched=False)
    return note
