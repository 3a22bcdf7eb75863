"""A person's sign-off. It holds for as long as nothing above it changes.

Documents keep its fingerprint, so how that is computed must never change.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from clarifystl.documents import Approval, Notes, Requirement
from clarifystl.loop.interpretation import fingerprint
from clarifystl.loop.stored import Stored


class Approved(NamedTuple):
    by: str
    date: str
    reason: str
    state: Literal["current", "stale"]
    why: str = ""  # it is stale

    @property
    def summary(self) -> str:
        if self.state == "stale":
            return f"the approval by {self.by} has lapsed"
        return f"approved by {self.by} on {self.date}" if self.date else f"approved by {self.by}"


def _of_all_above(requirement: Requirement, notes: Notes) -> str:
    interpretation = notes.interpretation.text if notes.interpretation else ""
    formula = "".join(notes.formula.stl.split()) if notes.formula else ""
    waivers = sorted(f"{waiver.code} {waiver.phrase} {waiver.reason}" for waiver in notes.waivers)
    above = (requirement.lead_in, requirement.text, "|", interpretation, "|", formula, "|")
    return fingerprint(*above, *waivers, length=8)


def holds(approval: Approval, requirement: Requirement, notes: Notes) -> bool:
    return approval.fingerprints[:1] == (_of_all_above(requirement, notes),)


def signed(requirement: Requirement, notes: Notes, by: str, date: str, reason: str) -> Approval:
    return Approval(by, date, reason, (_of_all_above(requirement, notes),))


def examine_approvals(
    requirement: Requirement, notes: Notes, stored: Stored | None
) -> Approved | None:
    """The latest approval that holds, or else the latest."""
    if not notes.approvals:
        return None
    holding = [approval for approval in notes.approvals if holds(approval, requirement, notes)]
    last = (holding or notes.approvals)[-1]
    why = ""
    if not last.fingerprints:
        why = "This approval has no fingerprint, so nothing says what was approved. Approve again."
    elif not holding:
        why = f"The approval by {last.by} has lapsed: what stands above it has changed."
    elif stored is None or stored.state != "current":
        why = f"The approval by {last.by} has lapsed: its formula is no longer current."
    return Approved(last.by, last.date, last.reason, "stale" if why else "current", why)
